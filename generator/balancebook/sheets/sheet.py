"""A table that was read from a file: a header, and rows of cells."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from balancebook.core.errors import Problem, refuse
from balancebook.sheets.number_formats import has_separator, interpretations

# What a spreadsheet calls a row or column that only adds up the others.
TOTALS = ("total", "totals", "sum", "grand_total", "subtotal", "summe", "gesamt", "somme", "合計")


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]  # trimmed, without the empty ones at the end

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True)
class Sheet:
    file: str
    delimiter: str
    header: Row
    rows: tuple[Row, ...]

    def problem(self, row: Row, message: str, hint: str = "", column: str = "") -> Problem:
        return Problem(message, hint, (column,) if column else (), self.file, row.line)

    def number(self, cell: str) -> Fraction | None:
        """The number in a cell, or None for text. A cell that reads two ways is an error."""
        meanings = interpretations(cell)
        if len(set(meanings.values())) <= 1:
            return next(iter(meanings.values()), None)
        if self._decimal_marks in ({"."}, {","}):
            return meanings[next(iter(self._decimal_marks))]
        if "." in cell and self.delimiter != ";" and "," not in self._decimal_marks:
            return meanings["."]
        raise refuse(
            f"`{cell}` could be a decimal, or a number with a thousands separator",
            f"write {max(meanings.values())} without the separator, or the decimal as {cell}0",
        )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The decimal marks in those cells that can be read in only one way."""
        meanings = (
            interpretations(cell) for row in self.rows for cell in row.cells if has_separator(cell)
        )
        return {next(iter(meaning)) for meaning in meanings if len(meaning) == 1}
