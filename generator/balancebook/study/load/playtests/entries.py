"""What the cells of a playtest log mean. Many people fill one in, so their spelling varies."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import takewhile

from balancebook.core.cell_text import BLANK, CellText, number_of
from balancebook.core.errors import DesignError, Problem, closest, excerpt
from balancebook.language.objects import Object, fold
from balancebook.sheets.cells.marks import DASHES, NO, YES, marks_only_yes
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row, SavedNumber, shows_an_error
from balancebook.sheets.header import has_numbers
from balancebook.sheets.reading import guess_in_words
from balancebook.sheets.rows.roles import RowDecision, Ruling, rule_on_rows, without
from balancebook.sheets.rows.totals import label_kind
from balancebook.sheets.sheet import Sheet

_UNKNOWN = {"", "?", "??", "n/a", "#n/a", "na", "tbd", "unknown", *DASHES}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "x"), YES) | dict.fromkeys(("no", "n", "false"), NO)


def _folded(text: str) -> str:
    return fold(unicodedata.normalize("NFKC", text))


def _is_unknown(cell: str) -> bool:
    """A CSV holds a formula's error as text, which would pass for a side's name."""
    return _folded(cell) in _UNKNOWN or (type(cell) is str and shows_an_error(cell))


class LogEntries:
    def __init__(self, sheet: Sheet, texts: Iterable[str]) -> None:
        """`texts` are those that the design compares cells with. People type `pirates` for `Pirates`."""
        self.texts = {_folded(text): text for text in texts}
        rulings = rule_on_rows(sheet, None, None, self.texts)
        labels = Counter(next(filter(None, row.cells)) for row in sheet.rows)
        self.rulings = [it for it in rulings if _is_telling(it, labels[it.label])]
        self.rulings += _tally_beneath(without(sheet, self.rulings))
        self.written = without(sheet, self.rulings)
        self.sheet = self.written.emptied()
        self.guesses = [
            sheet.problem(it.row, guess_in_words(it, "a play"), "delete it unless it is a play")
            for it in self.rulings
            if it.verdict != "out"
        ]
        self.is_ticked = cache(self._is_ticked)
        self.holds_numbers = cache(self._holds_numbers)
        self._most_filled = max((row.filled for row in self.sheet.rows), default=0)

    def heading(self, field: str) -> str:
        return self.sheet.header.cells[self.sheet.fields[field]]

    def check_distinct(self, fields: Iterable[str]) -> None:
        twins = (self.sheet.twin_problem(self.sheet.fields[field]) for field in fields)
        if problems := list(filter(None, twins)):
            raise DesignError(problems)

    def _is_ticked(self, field: str) -> bool:
        """Whether the column has a mark for yes, and nothing for no."""
        return marks_only_yes(self.sheet.column(self.sheet.fields[field]))

    def _holds_numbers(self, field: str) -> bool:
        """An empty column does too, unless the design looks for text."""
        cells = [it for it in self.sheet.column(self.sheet.fields[field]) if not _is_unknown(it)]
        numbers = (looks_numeric(it) or isinstance(it, SavedNumber) for it in cells)
        return all(numbers) and bool(cells or not self.texts)

    def is_absent(self, row: Row, field: str) -> bool:
        """Whether it is an empty number cell, which `blank_is` can give a meaning."""
        cell = row.cell(self.sheet.fields[field])
        return (not cell or cell in DASHES) and self.holds_numbers(field)

    def is_played(self, row: Row, fields: Iterable[str]) -> bool:
        """A row with only its number and its date was prepared, and has no scores to leave out."""
        if any(not _is_unknown(row.cell(self.sheet.fields[it])) for it in fields):
            return True
        known = sum(not _is_unknown(it) for it in row.cells)
        return known > 0 if self._most_filled <= 2 else 2 * known > self._most_filled

    def lacking(self, row: Row, fields: Sequence[str]) -> list[str]:
        """The fields that say nothing in this row."""
        # A row with only its number was prepared, and not yet played.
        is_begun = row.filled > 1 or self._most_filled <= 2
        has_default = self.sheet.blanks.number is not None and self.is_played(row, fields)
        return [
            field
            for field in fields
            if _is_unknown(cell := row.cell(self.sheet.fields[field]))
            and _folded(cell) not in self.texts
            and not (is_begun and self.is_ticked(field))
            and not (has_default and self.is_absent(row, field))
        ]

    def value(self, row: Row, field: str) -> Object:
        column = self.sheet.fields[field]
        if self.sheet.blanks.number is not None and self.is_absent(row, field):
            return CellText(row.cell(column), self.sheet.blanks.number)
        found = self.sheet.value(row, column)
        folded = _folded(row.cell(column))
        if found is None:
            return BLANK
        number = number_of(found)
        number = _ANSWERS.get(folded) if number is None else number
        if folded in self.texts:
            return self.texts[folded] if number is None else CellText(self.texts[folded], number)
        if number is not None and folded in _ANSWERS:
            return number
        if not isinstance(found, str) or (plain := unicodedata.normalize("NFKC", found)) == found:
            return self.sheet.not_a_number(row, column) if type(found) is str else found
        return plain if (number := self.sheet.number(plain, column)) is None else number

    def column(self, rows: Iterable[Row], field: str) -> list[Object]:
        return [self.value(row, field) for row in rows]

    def texts_in(
        self, rows: Sequence[Row], fields: Iterable[str]
    ) -> tuple[list[tuple[str, int]], list[Problem]]:
        """How often each text was entered, and a warning for each that looks like a slip."""
        seen = Counter[str]()
        spellings = dict[str, str]()
        slips = []
        meant_by = cache(self._meant_by)
        for field in fields:
            for row in rows:
                if isinstance(text := self.value(row, field), str) and text:
                    seen[spellings.setdefault(_folded(text), str(text))] += 1
                    if meant := meant_by(str(text)):
                        message = f"`{excerpt(text)}` is not `{meant}`"
                        hint = "mend it if it is a slip"
                        slips.append(
                            self.sheet.problem(row, message, hint, self.sheet.fields[field])
                        )
        return seen.most_common(), slips

    def near_misses(self, texts: Iterable[str]) -> dict[str, str]:
        """Those that look meant for one of the design's texts, each with that text."""
        return {text: meant for text in texts if (meant := self._meant_by(text))}

    def _meant_by(self, text: str) -> str | None:
        if (folded := _folded(text)) in self.texts:
            return None
        within = (
            it
            for key, it in self.texts.items()
            if key in re.split(r"\W+", folded) or key.startswith(folded)
        )
        return next(within, None) or closest(text, self.texts.values(), cutoff=0.8)


def _tally_beneath(sheet: Sheet) -> list[Ruling]:
    """The last rows, if they have a label where every play has its number or its date."""
    first = sheet.headed[0]
    plays = list(takewhile(lambda row: row.cell(first)[:1].isdigit(), sheet.rows))
    rest = sheet.rows[len(plays) :]
    is_tally = all(row.cell(first)[:1].isalpha() and has_numbers(row) for row in rest)
    if len(plays) < max(2, len(rest)) or not is_tally or not rest:
        return []
    verdict: RowDecision = (
        "probably out" if rest[0].number > plays[-1].number + 1 else "probably data"
    )
    return [Ruling(row, row.cells[first], "total", verdict) for row in rest]


def _is_telling(ruling: Ruling, times: int) -> bool:
    """A play's numbers may add up those above by chance, and its one cell may be a winner's name."""
    if ruling.role == "total":
        leads_row = ruling.label == next(filter(None, ruling.row.cells))
        says_so = label_kind(ruling.label, ()) in ("total", "average", "statistic")
        return ruling.verdict == "out" or (leads_row and says_so and times == 1)
    if ruling.role == "filler":
        return ruling.is_left_out
    return ruling.verdict == "out" and (times <= 1 or not ruling.label)
