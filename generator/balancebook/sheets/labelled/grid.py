"""Where a grid's names and values are, however they were found."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from balancebook.core.errors import Problem
from balancebook.sheets.cells.export import unescaped
from balancebook.sheets.grid import Row
from balancebook.sheets.rows.formula import DesignNames, rows_where
from balancebook.sheets.sheet import Sheet


@dataclass(frozen=True)
class CellTests:
    """What a kind takes for one of its values, and for a cell that gives none."""

    is_value: Callable[[str], bool]
    is_blank: Callable[[str], bool]

    def is_text(self, cell: str) -> bool:
        return not self.is_blank(cell) and not self.is_value(cell)


class LabelledGrid:
    """`sheet` has a heading over each of `columns`, unless `is_headed` is false."""

    def __init__(self, sheet: Sheet, name_column: int | None) -> None:
        self.sheet = sheet
        self.name_column = name_column  # of the rows' names, if they have any
        self.columns: list[int] = []  # those that hold values
        self.is_headed = True
        self.remarks: list[str] = []
        self.guesses: list[Problem] = []

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in (self.sheet.header, *self.sheet.rows))

    def heading(self, column: int) -> str:
        return str(unescaped(self.sheet.header.cell(column))) if self.is_headed else ""

    def name_of(self, row: Row) -> str:
        return "" if self.name_column is None else str(unescaped(row.cell(self.name_column)))

    def is_unused(self, column: int) -> bool:
        return not self.heading(column) and not any(self.sheet.column(column))

    def header_problem(self, message: str, hint: str, column: int | None = None) -> Problem:
        return self.sheet.problem(self.sheet.header, message, hint, column)

    def add_corner(self) -> None:
        """Some tools leave out the corner cell."""
        header = self.sheet.header
        self.sheet = replace(self.sheet, header=replace(header, cells=("", *header.cells)))

    def rows_where(self, rows: Iterable[Row], where: str, scope: DesignNames) -> list[Row]:
        """Those that `where` keeps, without the cells that `blank` lists."""
        sheet = self.sheet.with_rows(rows).emptied([self.name_column])
        return rows_where(sheet, where, self.name_column, scope, self.remarks, self.guesses)
