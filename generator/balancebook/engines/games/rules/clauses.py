"""Cut rules into clauses, nested by their colons and indents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from balancebook.core import limits as core_limits
from balancebook.core.errors import DesignError, Problems
from balancebook.engines.games import limits
from balancebook.engines.games.program.location import Location

_STRAIGHT = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_CURLY = r"\u2018(?:(?<=\w)\u2019(?=\w)|[^\u2019])*\u2019|\u201c[^\u201d]*\u201d"
_QUOTED = f"{_STRAIGHT}|{_CURLY}"
_TAB_WIDTH = 4
_OTHER_TAB_WIDTHS = (2, 3, 8)
_MARK = re.compile(rf"{_QUOTED}|[#:;()\[\]]")
_LABEL = re.compile("['\"\u2018\u201c]")
_ELSE = re.compile(r"else\b|elif\b(?!\s*[-+]?=)")
_TAKES_ELSE = re.compile(r"(if|elif|may|choose|pick)\b")
_TAKES_LABELS = re.compile(r"(may\s+)?choose\s+\w+$")


@dataclass
class Clause:
    """The text up to a colon, a semicolon or the end of a line."""

    at: Location
    has_colon: bool
    block: list["Clause"] = field(default_factory=list)


@dataclass
class _Line:
    number: int
    indent: int
    text: str


def without_comment(line: str) -> str:
    return line[: next((it.start() for it in _MARK.finditer(line) if it[0] == "#"), None)]


def _lines(text: str, tab_width: int) -> Iterator[_Line]:
    """Without comments and blank lines. A line goes on for as long as a bracket is open."""
    unfinished = None
    depth = 0
    for number, typed in enumerate(text.replace("\r\n", "\n").split("\n")):
        typed = without_comment(typed)
        for mark in _MARK.finditer(typed):
            depth += (mark[0] in "([") - (mark[0] in ")]")
        if unfinished:
            unfinished.text += f" {typed.strip()}"
        elif typed.strip():
            spaced = typed.expandtabs(tab_width)
            unfinished = _Line(number, len(spaced) - len(spaced.lstrip()), typed.strip())
        if unfinished and depth <= 0:
            yield unfinished
            unfinished = None
            depth = 0
    if unfinished:
        yield unfinished


def _cut(line: _Line, at: Location) -> Iterator[Clause]:
    start = 0
    for mark in _MARK.finditer(f"{line.text};"):
        if mark[0] in ":;":
            text = line.text[start : mark.start()].strip()
            if text or mark[0] == ":":
                yield Clause(replace(at, text=text, line=line.number), mark[0] == ":")
            start = mark.end()


def _nest(clauses: list[Clause], block: list[Clause]) -> int:
    """Add one line's clauses to a block. Returns how deep its last colon is.

    All that follows a colon is its block, until an `else` or the next label closes it.
    """
    opened: list[Clause] = []
    for clause in clauses:
        heads = [it.at.text for it in opened]
        if _ELSE.match(clause.at.text):
            takers = [n for n, head in enumerate(heads) if _TAKES_ELSE.match(head)]
            del opened[takers[-1] if takers else len(opened) :]
        elif _LABEL.match(clause.at.text):
            takers = [n for n, head in enumerate(heads) if _TAKES_LABELS.match(head)]
            del opened[takers[-1] + 1 if takers else 0 :]
        (opened[-1].block if opened else block).append(clause)
        if clause.has_colon:
            opened.append(clause)
        if len(opened) > limits.INDENTS:
            break
    return len(opened)


def _nested(text: str, at: Location, tab_width: int) -> list[Clause]:
    top: list[Clause] = []
    problems = Problems()
    # Each open block's indent, its clauses, and how deep it is.
    blocks: list[tuple[int, list[Clause], int]] = []
    above = None
    depth = 0
    for line in _lines(text, tab_width):
        if not (clauses := list(_cut(line, at))):
            continue
        if not blocks:
            blocks.append((line.indent, top, 0))
        elif above and above.has_colon and line.indent > blocks[-1][0]:
            blocks.append((line.indent, above.block, depth))
        elif above and line.indent > blocks[-1][0]:
            hint = f"end `{above.at.text}` with a colon if this belongs under it, or line this up with it"
            problems.record(
                clauses[0].at.error("the line is indented further than the one above", hint)
            )
            blocks.append((line.indent, [], depth))
        while len(blocks) > 1 and line.indent < blocks[-1][0]:
            blocks.pop()
        if line.indent != blocks[-1][0]:
            hint = "start it in the same column as the other lines of its block"
            problems.record(clauses[0].at.error("the line is not lined up with any above it", hint))
        above = clauses[-1]
        depth = blocks[-1][2] + _nest(clauses, blocks[-1][1])
        if depth > limits.INDENTS:
            message = f"blocks are nested too deeply: the limit is {limits.INDENTS}"
            raise DesignError(
                [*problems.found, above.at.problem(message, "move some into a `rule`")]
            )
    problems.stop_if_any()
    return top


def _depths(clauses: list[Clause], depth: int = 0) -> Iterator[tuple[Location, int]]:
    for clause in clauses:
        yield clause.at, depth
        yield from _depths(clause.block, depth + 1)


def read_clauses(text: str, at: Location) -> list[Clause]:
    """Raises DesignError for every line that is wrongly indented, or that editors would show differently."""
    core_limits.check(text.count("\n") + text.count(";"), limits.LINES, "lines of rules")
    clauses = _nested(text, at, _TAB_WIDTH)
    readings = []
    for width in _OTHER_TAB_WIDTHS if "\t" in text else ():
        with suppress(DesignError):
            readings.append([depth for _, depth in _depths(_nested(text, at, width))])
    for (place, depth), *others in zip(_depths(clauses), *readings, strict=True):
        if any(it != depth for it in others):
            raise place.error(
                "which block the line belongs to depends on how wide a tab is",
                "indent every line with spaces alone",
            )
    return clauses
