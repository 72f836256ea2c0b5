"""Rows with no name, in a list whose other rows have names.

Such a row may be a piece, the rest of the text in the row above, or a place kept for a piece that is not
yet designed. It *lacks* the columns that every named piece fills and that it leaves blank.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from balancebook.language.objects import fold
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row
from balancebook.sheets.rows.roles import (
    Role,
    RowDecision,
    Ruling,
    is_empty_result,
    looks_like_a_heading,
)
from balancebook.sheets.sheet import Sheet

_FEWEST_LACKING = 3
_CATEGORY = re.compile(r"[^\s\d=]+( [^\s\d=]+)?")


def with_nameless_rows(
    sheet: Sheet, columns: Mapping[str, int], rulings: Sequence[Ruling], are_pieces: bool
) -> list[Ruling]:
    """The rulings, revised for the rows with no name. `are_pieces` if the design says that they are."""
    if "name" not in columns:
        return list(rulings)
    by_row = {it.row.number: it for it in rulings}
    judge = _NamelessRowClassifier(
        sheet, columns, {it.row.number for it in rulings if it.is_left_out}
    )
    for position, row in enumerate(sheet.rows):
        earlier = by_row.get(row.number)
        if row.cell(columns["name"]) or not judge.named or not judge.filled(row):
            continue
        ruling = earlier
        if not (earlier and earlier.role == "total") and (
            judged := judge.ruling(position, earlier)
        ):
            ruling = by_row[row.number] = Ruling(row, "", *judged)
        if are_pieces and ruling and judge.may_be_a_piece(ruling):
            del by_row[row.number]
    return sorted(by_row.values(), key=lambda it: it.row.number)


class _NamelessRowClassifier:
    def __init__(self, sheet: Sheet, columns: Mapping[str, int], left_out: set[int]) -> None:
        self.sheet = sheet
        self.name = columns["name"]
        self.value = columns.get("value")
        block = sheet.block_around(self.name)
        self.columns = [it for it in (block if block[1:] else sheet.headed) if it != self.name]
        pieces = [it for it in sheet.rows if it.cell(self.name) and it.number not in left_out]
        self.named = {it.number for it in pieces}
        whole = [it for it in pieces if it.filled > 1]
        self.usual = {it for it in self.columns if whole and all(row.cell(it) for row in whole)}
        self.uses = Counter((it, row.cell(it)) for row in sheet.rows for it in self.columns)
        self.continued = set(self.named)  # the rows that text may run on from

    def filled(self, row: Row) -> list[int]:
        return [it for it in self.columns if row.cell(it)]

    def ruling(self, position: int, earlier: Ruling | None) -> tuple[Role, RowDecision] | None:
        row = self.sheet.rows[position]
        filled = [it for it in self.filled(row) if not is_empty_result(row.cells[it])]
        lacking = len(self.usual.difference(self.filled(row)))
        if not filled or self.value in filled:
            return None
        if any(looks_numeric(row.cells[it]) for it in filled):
            is_doubtful = lacking > len(filled) and not earlier
            return ("unfinished", "probably data") if is_doubtful else None
        is_beneath = position > 0 and self.sheet.rows[position - 1].number == row.number - 1
        is_sure = earlier is not None and earlier.verdict == "out"
        if is_sure and (not is_beneath or self._heads_rows(position, filled[0])):
            return None
        is_left_out = earlier is not None and earlier.is_left_out
        if not (lacking or is_left_out):
            return None
        has_prose = not all(self._is_category(row, it) for it in filled)
        if has_prose and row.number - 1 in self.continued and filled[0] > self.name:
            self.continued.add(row.number)
            has_words = any(" " in row.cells[it] for it in filled)
            if is_left_out or (has_words and self._names_are_usual):
                return "run-on", "probably out"
        is_bare = lacking >= max(_FEWEST_LACKING, 2 * len(filled))
        return "unfinished", "probably out" if is_left_out or is_bare else "probably data"

    def may_be_a_piece(self, ruling: Ruling) -> bool:
        if ruling.verdict != "out":
            return ruling.role != "run-on"
        return all(self._is_category(ruling.row, it) for it in self.filled(ruling.row))

    @property
    def _names_are_usual(self) -> bool:
        return 3 * len(self.named) > len(self.sheet.rows)

    def _is_category(self, row: Row, column: int) -> bool:
        """Whether it is a word or two that other rows have too, as a rarity is."""
        cell = row.cells[column]
        return bool(_CATEGORY.fullmatch(cell)) and self.uses[column, cell] > 1

    def _heads_rows(self, position: int, column: int) -> bool:
        """Whether it is a section's heading, written in the column that the sections go by."""
        cell = self.sheet.rows[position].cells[column]
        below = self.sheet.rows[position + 1 : position + 2]
        if any(it.number in self.named and fold(it.cell(column)) == fold(cell) for it in below):
            is_new = self.sheet.rows[position - 1].cell(column) != cell
            return is_new and bool(_CATEGORY.fullmatch(cell))
        return looks_like_a_heading(cell)
