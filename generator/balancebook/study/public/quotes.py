"""Take private text out of warnings and errors. Whatever they quote from a file is between backticks."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from balancebook.core.errors import Problem, excerpt
from balancebook.language.objects import fold
from balancebook.sheets.keys import SheetKeys
from balancebook.study.files.project import DATA_SUFFIXES

_ASK_CHECK = "run `balancebook check` for advice"
_QUOTE = re.compile(r"`([^`]*)`")
_HEADING = re.compile(r" ?\((.*)\)$")
# Hints suggest these, so a hint made of them gives nothing away.
_ADVICE_WORDS = ("columns", "column", "rows", "row", "set", "name", "count", "winner", "0")


def texts_in(raw: Any) -> Iterator[str]:
    """A TOML value's keys and strings, and each text that its expressions quote."""
    if isinstance(raw, str):
        yield raw
        yield from (found[2] for found in re.finditer(r"""(['"])(.*?)\1""", raw))
    elif isinstance(raw, dict):
        for key, item in raw.items():
            yield key
            yield from texts_in(item)
    elif isinstance(raw, list):
        for item in raw:
            yield from texts_in(item)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


class Censor:
    def __init__(self, public: Iterable[str] = (), private_fields: Collection[str] = ()) -> None:
        self._texts = {fold(excerpt(it)) for it in public}
        self._private_fields = private_fields
        self._words = {*SheetKeys.model_fields, *_ADVICE_WORDS, *self._texts}

    def allows(self, text: str) -> bool:
        return fold(excerpt(text)) in self._texts

    def hint(self, hint: str) -> str:
        """For a problem in the design, whose hint may name a column that would have been right."""
        quoted = _words(" ".join(_QUOTE.findall(hint)))
        return hint if quoted.isdisjoint(self._private_fields) else _ASK_CHECK

    def problem(self, problem: Problem) -> Problem:
        if problem.file.lower().endswith(DATA_SUFFIXES):
            return self.guess(problem)
        return replace(problem, hint=self.hint(problem.hint))

    def guess(self, problem: Problem) -> Problem:
        """For a problem that may quote any cell."""
        # The first step drops the places of further problems, which have their headings.
        message = re.sub(r"( more like it),.*", r"\1)", problem.message)
        message = _QUOTE.sub(lambda it: it[0] if self.allows(it[1]) else "`…`", message)
        cell = _HEADING.sub(lambda it: it[0] if self.allows(it[1]) else "", problem.cell)
        quotes = _QUOTE.findall(problem.hint)
        is_plain = all(self.allows(it) or _words(it) <= self._words for it in quotes)
        hint = problem.hint if is_plain else _ASK_CHECK
        return replace(problem, message=message, hint=hint, cell=cell, story="")

    def error(self, problem: Problem) -> Problem:
        """For a design that could not be read, whose hints may list columns, sheets or entries."""
        return replace(self.problem(problem), hint="")
