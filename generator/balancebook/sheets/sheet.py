"""A table that was read from a file: a header, and rows of cells."""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

from balancebook.core.cell_text import CellText
from balancebook.core.errors import DesignError, Problem, excerpt, refuse
from balancebook.core.numbers import lone_number
from balancebook.language.objects import FieldValue, Missing, field_name, fold
from balancebook.sheets.cells.blanks import Blanks
from balancebook.sheets.cells.marks import marks_in
from balancebook.sheets.cells.number_formats import bare_amount, has_separator, interpretations
from balancebook.sheets.formats.survey import UNSAVED
from balancebook.sheets.grid import Grid, Row, SavedError, SavedNumber, address

_TRUTHS = ("true", "false")


@dataclass(frozen=True)
class Sheet:
    file: str
    grid: Grid
    header: Row  # its number is 0 if it is not a row of the file
    rows: tuple[Row, ...]
    assigned: dict[str, int] = field(default_factory=dict)  # the fields that `columns` names
    blanks: Blanks = field(default_factory=Blanks)

    def with_rows(self, rows: Iterable[Row]) -> "Sheet":
        return replace(self, rows=tuple(rows))

    def without_header(self) -> "Sheet":
        return replace(self, header=Row(0, 0, ()))

    def emptied(self, names: Container[int | None] = ()) -> "Sheet":
        """Without the cells that `blank` lists, except in the columns of `names`.

        Rows are judged first, as one that is emptied could pass for a heading.
        """
        if not self.blanks.written:
            return self

        def row_of(row: Row) -> Row:
            cells = [
                "" if self.blanks.matches(cell) and column not in names else cell
                for column, cell in enumerate(row.cells)
            ]
            return replace(Row.of(row.line, row.number, cells), width=row.width)

        return self.with_rows(map(row_of, self.rows))

    @cached_property
    def headed(self) -> list[int]:
        """The columns that have a heading."""
        return [column for column, heading in enumerate(self.header.cells) if heading]

    @cached_property
    def fields(self) -> dict[str, int]:
        """Each field's column. Headings that differ only in punctuation keep it in their fields."""
        found: dict[str, int] = {}
        plain = {fold(heading) for heading in self.header.cells}
        for column in self.headed:
            heading = self.header.cells[column]
            name = field_name(heading)
            if name != fold(heading) and (name in plain or name in found):
                name = fold(heading)
            found.setdefault(name, column)
        return found | self.assigned

    def column(self, column: int) -> list[str]:
        return [row.cell(column) for row in self.rows]

    def block_around(self, column: int) -> list[int]:
        """The headed columns that no empty column parts from this one. A side table lies beyond."""
        unheaded = set(range(len(self.header.cells))) - set(self.headed)
        gaps = [it for it in unheaded if not any(self.column(it))]
        left = max((gap for gap in gaps if gap < column), default=-1)
        right = min((gap for gap in gaps if gap > column), default=len(self.header.cells))
        return [it for it in self.headed if left < it < right]

    def twin_problem(self, column: int) -> Problem | None:
        """Set if a later column of the same table has the same heading and other cells."""
        heading = fold(self.header.cell(column))
        twins = [it for it in self.headed if it > column and fold(self.header.cells[it]) == heading]
        for twin in twins:
            if twin in self.block_around(column) and self.column(twin) != self.column(column):
                return self.problem(self.header, "two columns have this name", "rename one", twin)
        return None

    def problem(self, row: Row, message: str, hint: str = "", column: int | None = None) -> Problem:
        return self.place(Problem(message, hint), row, column)

    def place(self, problem: Problem, row: Row, column: int | None = None) -> Problem:
        """Locate a problem at a row or a cell, unless it already has a file."""
        if problem.file:
            return problem
        heading = "" if column is None else excerpt(self.header.cell(column), 30)
        if self.grid.is_records:
            where = f"record {row.number}" if row.number else "every record"
        elif column is not None and row.number:
            where = f"cell {address(column, row.number)}"
        else:
            where = "" if self.grid.delimiter or not row.number else f"row {row.number}"
        if heading:
            where = f"{where} ({heading})".lstrip()
        if self.grid.tab:
            where = f"sheet {self.grid.tab}, {where}".removesuffix(", ")
        line = None if self.grid.is_records else row.line or None
        return replace(problem, key=(), file=self.file, line=line, cell=where)

    def value(self, row: Row, column: int) -> FieldValue | None:
        """What a cell means, or None if it is blank. A cell that cannot be read gives Missing."""
        if not (cell := row.cell(column)):
            return None
        try:
            if (number := self.number(cell, column)) is not None:
                return number
            if (amount := self._amount(cell, column)) is not None:
                return CellText(cell, amount)
        except DesignError as error:
            return Missing.of(DesignError(self.place(it, row, column) for it in error.problems))
        if (mark := self._marks(column).get(cell)) is None:
            return cell
        return mark if cell.lower() in _TRUTHS else CellText(cell, mark)

    def not_a_number(self, row: Row, column: int, hint: str = "give a number") -> CellText:
        """A cell's text, which names its cell if it is used as a number."""
        message = f"expected a number, but this is the text `{excerpt(row.cells[column])}`"
        return CellText(row.cells[column], None, (self.problem(row, message, hint, column),))

    def number(self, cell: str, column: int, is_money: bool = False) -> Fraction | None:
        """The plain number in a cell, or None for text. A cell that reads two ways is an error."""
        if isinstance(cell, SavedError):
            hint = "mend it, and save the file"
            if cell is UNSAVED:
                hint = "open the file in a spreadsheet, let it calculate, and save it"
            raise refuse(f"this cell holds {cell}", hint)
        if isinstance(cell, SavedNumber):
            return lone_number(cell)
        meanings = interpretations(cell)
        if len(set(meanings.values())) <= 1:
            return next(iter(meanings.values()), None)
        in_column = self._decimal_marks.get(column, set())
        in_file = set[str]().union(*self._decimal_marks.values())
        for marks in (in_column, in_file):
            if len(marks) == 1:
                return meanings[next(iter(marks))]
        if is_money:  # a price does not have three decimal places
            return max(meanings.values(), key=abs)
        if "." in cell and self.grid.delimiter != ";" and "," not in in_file:
            return meanings["."]
        raise refuse(
            f"`{cell}` could be a decimal, or a number with a thousands separator",
            f"write {max(meanings.values(), key=abs)} without the separator, or the decimal as {cell}0",
        )

    def _amount(self, cell: str, column: int) -> Fraction | None:
        bare, is_money = bare_amount(cell)
        try:
            return None if bare == cell else self.number(bare, column, is_money)
        except DesignError:
            return None  # it is still good as text

    @cached_property
    def _marks_by_column(self) -> dict[int, dict[str, Fraction]]:
        return {}

    def _marks(self, column: int) -> dict[str, Fraction]:
        if column not in self._marks_by_column:
            self._marks_by_column[column] = marks_in(self.column(column))
        return self._marks_by_column[column]

    @property
    def decimal_mark(self) -> str:
        """The one to write in this file."""
        marks = set[str]().union(*self._decimal_marks.values())
        return "," if marks == {","} or (not marks and self.grid.delimiter == ";") else "."

    @cached_property
    def _decimal_marks(self) -> dict[int, set[str]]:
        """For each column, the decimal marks in those cells that can be read in only one way."""
        found: dict[int, set[str]] = {}
        for row in self.rows:
            for column, cell in enumerate(row.cells):
                if type(cell) is str and has_separator(cell):
                    with suppress(DesignError):
                        if len(meanings := interpretations(cell)) == 1:
                            found.setdefault(column, set()).update(meanings)
        return found
