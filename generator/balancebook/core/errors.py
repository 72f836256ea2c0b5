"""Problems in a designer's input: what is wrong, where, and how to mend it."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

Key = tuple[str | int, ...]
# At the start of a key, this cancels the part that is next put before it.
UP = "\0"


@dataclass(frozen=True)
class Problem:
    message: str
    hint: str = ""
    key: Key = ()
    # Once the file is set the key is complete, and `under` no longer adds to it.
    file: str = ""
    line: int | None = None
    quote: str = ""  # text that marks the line, within a string of many lines
    offset: int | None = None  # which line of that string it is, from 0
    cell: str = ""  # its place in a table file, in words; it is shown in place of the key
    is_doubtful: bool = False  # a warning of a guess that could change a figure
    affects: tuple[str, ...] = ()  # if the guess can change only these fields or figures
    story: str = field(default="", compare=False)  # sentences on how it came about
    missing: str = field(default="", compare=False)  # the path of a file that would mend it

    def under(self, *key: str | int, file: str = "") -> "Problem":
        if self.file:
            return self
        if key and self.key[:1] == (UP,):
            return replace(self, key=(*key[:-1], *self.key[1:]), file=file)
        return replace(self, key=(*key, *self.key), file=file)

    def doubtful(self, *affects: str) -> "Problem":
        """As a warning that puts goals in doubt: see `study/load/doubts.py`."""
        return replace(self, is_doubtful=True, affects=affects)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        within = self.cell or format_key(self.key)
        text = ": ".join(part for part in (place, within, self.message) if part)
        text = f"{text}; {self.hint}" if self.hint else text
        return f"{text}{'' if text.endswith('?') else '.'} {self.story}" if self.story else text


class DesignError(ValueError):
    """Bad input. It holds no problems when they have been reported elsewhere."""

    def __init__(self, problems: Iterable[Problem] = ()) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse(message: str, hint: str = "", key: Key = ()) -> DesignError:
    return DesignError([Problem(message, hint, key)])


@contextmanager
def under(*key: str | int, file: str = "") -> Iterator[None]:
    """Place any problem raised inside at this key."""
    try:
        yield
    except DesignError as error:
        error.problems = tuple(problem.under(*key, file=file) for problem in error.problems)
        raise


def beside(error: DesignError) -> DesignError:
    """For problems that are at their own keys, which are beside the present key and not under it."""
    return DesignError(replace(it, key=(UP, *it.key)) if it.key else it for it in error.problems)


class Problems:
    """Gathers problems, so that one run reports them all."""

    def __init__(self) -> None:
        self.found: list[Problem] = []
        self.failed = False

    def add(self, message: str, hint: str = "", key: Key = ()) -> None:
        self.extend([Problem(message, hint, key)])

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.found.append(problem)
            self.failed = True

    def record(self, error: DesignError) -> None:
        """An error with no problems of its own still counts as a failure."""
        self.extend(error.problems)
        self.failed = True

    @contextmanager
    def at(self, *key: str | int, file: str = "") -> Iterator[None]:
        """Record any problem raised inside at this key, and carry on after the block."""
        try:
            yield
        except DesignError as error:
            self.extend(p.under(*key, file=file) for p in error.problems)
            self.failed = True

    def stop_if_any(self) -> None:
        if self.failed:
            raise DesignError(self.found)


def condensed(problems: Iterable[Problem]) -> list[Problem]:
    """Report three or more problems in one file once, if only their quotes and numbers differ."""
    groups: dict[tuple[str, str], list[Problem]] = {}
    for problem in dict.fromkeys(problems):
        pattern = re.sub(r"`[^`]*`|\d+", "", problem.message)
        groups.setdefault((problem.file, pattern), []).append(problem)
    found = []
    for first, *others in groups.values():
        if len(others) < 2:
            found += [first, *others]
            continue
        places = ", ".join(it.cell or f"line {it.line}" for it in others[:2])
        such_as = "the next being" if len(others) > 2 else "in"
        more = f" (and {len(others):,} more like it, {such_as} {places})"
        found.append(replace(first, message=first.message + more))
    return found


def format_key(key: Key) -> str:
    """Spell a key as in TOML. List positions count from 1, as `nth` does."""
    text = ""
    for part in key:
        if isinstance(part, int):
            text += f"[{part + 1}]"
        else:
            bare = part.replace("-", "").replace("_", "").isalnum() and part.isascii()
            text += ("." if text else "") + (part if bare else f'"{part}"')
    return text


def toml_string(text: str) -> str:
    """For a line that the designer may paste into a design."""
    return json.dumps(text, ensure_ascii=False)


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    folded = {choice.casefold(): choice for choice in choices}
    matches = difflib.get_close_matches(word.casefold()[:100], folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint that names the nearest choice, or else lists them."""
    choices = list(choices)
    if match := closest(word, choices):
        return f"did you mean `{match}`?"
    return f"choose from {listing(choices)}" if choices else ""


def listing(choices: Iterable[object], most: int = 60) -> str:
    names = [f"`{choice}`" for choice in choices]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def excerpt(text: str, most: int = 60) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"
