"""Read a component's pieces from a spreadsheet."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, Problems
from balancebook.core.expressions.things import fold
from balancebook.core.sheet import Row, Sheet, read_sheet

OWN_FIELDS = ("name", "value", "count")
_TRUTHS = {"true": True, "false": False}
_TOTALS = {"total", "totals", "sum", "grand_total", "subtotal"}


@dataclass(frozen=True)
class Entry:
    """One sort of piece as written, and how to say where."""

    fields: dict[str, Any]
    place: Callable[[Problem], Problem]


def read_pieces(file: str, data: bytes) -> list[Entry]:
    sheet = read_sheet(data, file, lambda row: any(fold(cell) in OWN_FIELDS for cell in row.cells))
    limits.check(len(sheet.rows), limits.COMPONENT_ROWS, f"rows in `{file}`")
    columns = [fold(cell) for cell in sheet.header.cells]
    problems = Problems()
    for column in sorted({name for name in columns if name and columns.count(name) > 1}):
        problems.extend(
            [sheet.problem(sheet.header, "two columns have this name", "rename one", column)]
        )
    if all(
        not cell or cell.lstrip("-")[:1].isdigit() for cell in sheet.header.cells[1:] or columns
    ):
        if not any(column in OWN_FIELDS for column in columns):
            hint = "start the file with the columns' names, such as `name,value,count`"
            problems.extend([sheet.problem(sheet.header, "there is no header row", hint)])
    rows = [row for row in sheet.rows if [fold(cell) for cell in row.cells] != columns]
    entries = [_row(sheet, row, columns, problems) for row in rows]
    problems.extend(_stray_rows(sheet, rows))
    problems.stop_if_any()
    return entries


def _stray_rows(sheet: Sheet, rows: list[Row]) -> Iterator[Problem]:
    """A total or a footnote under the table would be dealt as one more piece."""
    if len(rows) < 2:
        return
    last = rows[-1]
    if fold(next(cell for cell in last.cells if cell)).rstrip(":") in _TOTALS:
        yield sheet.problem(last, "this row is a total, not a piece", "delete it from the file")
    elif last.filled == 1 < rows[-2].filled and last.line > rows[-2].line + 1:
        yield sheet.problem(last, "this row looks like a note", "delete it, or fill in its cells")


def _row(sheet: Sheet, row: Row, columns: list[str], problems: Problems) -> Entry:
    fields: dict[str, Any] = {}

    def place(problem: Problem) -> Problem:
        return replace(problem, file=sheet.file, line=row.line)

    if len(row.cells) > len(columns):
        message = f"this row has {len(row.cells)} cells, but the header has {len(columns)}"
        hint = f"name every column, and put quotes round a cell with `{sheet.delimiter}` in it"
        problems.extend([sheet.problem(row, message, hint)])
    for column, cell in zip(columns, row.cells, strict=False):
        if not cell or not column:
            continue
        try:
            number = None if column == "name" else sheet.number(cell)
        except DesignError as error:
            problems.extend(place(problem.under(column)) for problem in error.problems)
            continue
        plain = cell if column == "name" else _TRUTHS.get(cell.lower(), cell)
        fields[column] = plain if number is None else number
    return Entry(fields, place)
