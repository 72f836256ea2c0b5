"""Recognise a total or an average, by its label and by its numbers."""

import math
import re
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Literal

from balancebook.core.errors import DesignError
from balancebook.language.objects import definite, field_name
from balancebook.sheets.grid import Row
from balancebook.sheets.sheet import Sheet


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Headings for how many of a piece there are.
COPIES = "qty|qnty|quantity|quantities|copies|anzahl|aantal|antal|cantidad|quantit[éeà]|quantidade|qté|枚数"
_TOTALS = _words(
    "total totals subtotal subtotals sum summe gesamt zwischensumme somme totale totaal suma summa "
    "合計 小計 合计 итого"
)
_AVERAGES = _words("average averages avg mean durchschnitt mittelwert moyenne promedio 平均")
# These are also names, so they count only next to a total.
_STATISTICS = _words(
    "min max minimum maximum median mode range sd std dev stdev standard deviation variance"
)
_GENERIC = _words(
    "grand whole sub sous all overall of in the per no number count size deck card cards piece pieces "
    "copies qty weighted"
)

# "total" and "average" say only that. "mixed" has other words too, as Total War does.
LabelKind = Literal["total", "average", "statistic", "generic", "mixed", ""]


def label_kind(text: str, headings: Collection[str]) -> LabelKind:
    """`headings` are the words of the table's header, as in `Average cost`."""
    words = [word for word in field_name(text).split("_") if word]
    if not words:
        return ""
    telling = [it for it in words if it in _TOTALS or it not in (*_GENERIC, *headings)]
    if not telling:
        return "generic"
    kinds: dict[LabelKind, frozenset[str]] = {
        "total": _TOTALS,
        "average": _AVERAGES,
        "statistic": _STATISTICS,
    }
    for kind, vocabulary in kinds.items():
        if vocabulary.issuperset(telling):
            return kind
    if re.search("sub.?total", text, re.IGNORECASE):
        return "total"
    return "" if {words[0], words[-1]}.isdisjoint(_TOTALS | _AVERAGES) else "mixed"


class RunningSums:
    """The column sums of any run of the rows added so far, with and without their counts."""

    def __init__(self, sheet: Sheet, columns: Sequence[int], count: int | None) -> None:
        self.sheet = sheet
        self.columns = columns
        self.count = count
        self.rows: list[Row] = []
        # For each column, after each row: its sum, its sum by count, how many numbers, and their counts.
        self._prefixes: dict[int, list[tuple[float, ...]]] = {}

    def number(self, row: Row, column: int) -> float | None:
        try:
            value = self.sheet.value(row, column)
            return None if value is None else float(definite(value))
        except DesignError:
            return None

    def matches(self, row: Row, start: int, as_average: bool = False) -> list[bool]:
        """For each of the row's numbers but 0, whether it sums up the rows from `start` on."""
        found = []
        for column in self.columns:
            if number := self.number(row, column):
                prefixes = self._prefixes_of(column)
                plain, weighted, cells, copies = (
                    end - before for end, before in zip(prefixes[-1], prefixes[start], strict=True)
                )
                results = [plain, weighted]
                slack = 0.0
                if as_average and cells and copies:
                    # A CSV holds an average as it was shown, which may be rounded.
                    results += [plain / cells, weighted / copies]
                    slack = 0.0 if number.is_integer() else 0.05
                found.append(any(math.isclose(number, it, abs_tol=slack) for it in results))
        return found

    def has_several_terms(self, row: Row, start: int) -> bool:
        """Whether one of the row's numbers has two or more above it, from `start` on."""
        columns = (self._prefixes_of(it) for it in self.columns if self.number(row, it))
        return any(prefixes[-1][2] - prefixes[start][2] > 1 for prefixes in columns)

    def is_sum(self, row: Row, column: int, others: Sequence[Row]) -> bool:
        return self.number(row, column) == sum(self.number(it, column) or 0 for it in others)

    def _prefixes_of(self, column: int) -> list[tuple[float, ...]]:
        prefixes = self._prefixes.setdefault(column, [(0.0,) * 4])
        terms = (self._terms(row, column) for row in self.rows[len(prefixes) - 1 :])
        prefixes[-1:] = accumulate(terms, _added, initial=prefixes[-1])
        return prefixes

    def _terms(self, row: Row, column: int) -> tuple[float, ...]:
        if (number := self.number(row, column)) is None:
            return (0.0,) * 4
        copies = None if self.count is None else self.number(row, self.count)
        copies = 1.0 if copies is None else copies
        return number, number * copies, 1.0, copies


def _added(first: tuple[float, ...], second: tuple[float, ...]) -> tuple[float, ...]:
    return tuple(a + b for a, b in zip(first, second, strict=True))
