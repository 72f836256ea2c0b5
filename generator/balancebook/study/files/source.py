"""A design file as it was typed: its TOML, and the line that each problem belongs to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli

from balancebook.core import limits, numbers
from balancebook.core.errors import DesignError, Key, Problem, Problems, refuse, under
from balancebook.core.text import decode
from balancebook.core.validation import Unreadable
from balancebook.study.files.project import Project, shown
from balancebook.study.files.toml_lines import key_lines

FORMAT = 1

_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_MOST_SYNTAX_ERRORS = 20


@dataclass(frozen=True)
class DesignFile:
    project: Project
    path: Path
    text: str
    tables: dict[str, Any]
    problems: tuple[Problem, ...]  # with values that TOML allows and designs do not

    @cached_property
    def name(self) -> str:
        return shown(self.path)

    @cached_property
    def _lines(self) -> dict[Key, int]:
        return key_lines(self.text)

    def locate(self, problem: Problem, variant: str | None = None) -> Problem:
        """Give a problem its line: in the variant if that sets the key, else in the design."""
        if problem.line or problem.file not in ("", self.name):
            return problem
        key = problem.key
        message = problem.message
        if variant is not None and key[:1] != ("variant",):
            own = self._known_part(("variant", variant, *key))
            overridden = len(own) - 2 >= len(self._known_part(key))
            # A list is replaced whole, so the design's line for an item in it would mislead.
            if overridden or (*own, 0) in self._lines:
                key = ("variant", variant, *key)
            else:
                message += f" (with variant `{variant}`)"
        line = self._lines.get(self._known_part(key), 1)
        if problem.quote:
            line += _lines_down(problem, self.text.split("\n")[line - 1 :])
        return replace(problem, message=message, key=key, file=self.name, line=line)

    def _known_part(self, key: Key) -> Key:
        while key and key not in self._lines:
            key = key[:-1]
        return key


def _lines_down(problem: Problem, below: list[str]) -> int:
    """How far into a string of many lines the problem is. `below` starts at the string's key."""
    if problem.offset is None:
        return next((n for n, text in enumerate(below) if problem.quote in text), 0)
    if not (opening := re.search("(?:\"{3}|'{3})(.*)", below[0])):
        return 0
    # TOML drops a line break straight after the opening quotes.
    expected = problem.offset + (opening[1].strip() in ("", "\\"))
    # A backslash at the end of a line joins it to the next, and a `\\n` adds one.
    matching = [n for n, text in enumerate(below) if problem.quote in text]
    if "\\" in "".join(below[1:expected]) and matching:
        return min(matching, key=lambda n: abs(n - expected))
    return expected


def read_source(project: Project, path: Path) -> DesignFile:
    name = shown(path)
    text = decode(project.read(path), name)
    with under(file=name):
        tables = parse_toml(text, name)
    problems = Problems()
    _check_values(tables, (), problems)
    source = DesignFile(project, path, text, tables, tuple(problems.found))
    version = tables.get("format", FORMAT)
    if type(version) is int and version > FORMAT:
        message = f"this design is in format {version}, and this Balancebook reads format {FORMAT}"
        raise DesignError([source.locate(Problem(message, "upgrade Balancebook", ("format",)))])
    return source


def _decimal(spelled: str) -> Fraction | DesignError:
    """An error is returned and not raised, so that it can be reported later with its key."""
    try:
        return numbers.parse_decimal(spelled)
    except DesignError as error:
        return error


def parse_toml(text: str, name: str = "") -> dict[str, Any]:
    try:
        return tomli.loads(text, parse_float=_decimal)
    except tomli.TOMLDecodeError:
        raise DesignError(_syntax_problems(text, name)) from None
    except RecursionError:
        raise _too_deep() from None
    except ValueError:
        raise numbers.too_long() from None


def _syntax_problems(text: str, name: str) -> Iterator[Problem]:
    """Report the first error, and go on to the next while the bad line can be left out safely."""
    lines = text.split("\n")
    for _ in range(_MOST_SYNTAX_ERRORS):
        try:
            tomli.loads("\n".join(lines))
        except tomli.TOMLDecodeError as error:
            match = _PLACE.fullmatch(str(error))
            message, line, column = match.groups() if match else (str(error), None, None)
            number = int(line) if line else _last_statement(lines)
            typed = lines[number - 1]
            where = f" at column {column}" if column else ""
            message = f"this is not valid TOML: {message[:1].lower()}{message[1:]}{where}"
            yield Problem(message, _syntax_hint(message, typed), file=name, line=number)
            if not line or not re.fullmatch(r"""[\w."' -]+[=:]((?!\"\"\"|''')[^\[{])*""", typed):
                return
            lines[number - 1] = ""
        except (RecursionError, ValueError):
            return
        else:
            return


def _last_statement(lines: list[str]) -> int:
    """The line that opened whatever is still open at the end of the file."""
    for number in range(len(lines), max(0, len(lines) - 300), -1):
        try:
            tomli.loads("\n".join(lines[: number - 1]))
        except (ValueError, RecursionError):
            continue
        return number
    return len(lines)


def _syntax_hint(message: str, line: str) -> str:
    if "overwrite" in message or "twice" in message or "uplicate" in message:
        return "this name is already used above, so merge the two or rename one"
    if re.search("[\u2018\u2019\u201c\u201d]", line):
        return "use straight quotes, not curly ones"
    if "\u00a0" in line:
        return "replace the no-break space with a plain one"
    if "unclosed" in message or "unterminated" in message or "illegal character" in message:
        return "look for a missing comma, bracket or quote here or on the line above"
    if "\\" in line:
        return "write a backslash as `\\\\`, or use `/` in a path"
    if not line.partition("=")[0].isascii():
        return "put a name with accents or in another script in quotes"
    if re.search(r"=\s*-?\d+,\d+\s*$", line):
        return "write decimals with a point"
    if "=" in line:
        return 'put text, ranges, percentages and formulas in quotes, as in `max = "5%"`'
    return "write each line as `key = value` or `[heading]`"


def _too_deep() -> DesignError:
    return refuse(f"lists and tables are nested too deeply: the limit is {limits.NESTING} levels")


def _check_values(holder: Any, key: Key, problems: Problems) -> None:
    for part, raw in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
        try:
            if isinstance(raw, dict | list):
                if len(key) >= limits.NESTING:
                    raise _too_deep()
                _check_values(raw, (*key, part), problems)
            elif isinstance(raw, DesignError):
                raise raw
            elif isinstance(raw, int):
                numbers.checked(Fraction(raw))
            elif not isinstance(raw, str | Fraction):
                raise refuse("a date or time means nothing here", "put it in quotes if it is text")
        except DesignError as error:
            problems.extend(problem.under(*key, part) for problem in error.problems)
            holder[part] = Unreadable()
