"""Read a component's pieces from a spreadsheet."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, Problems, refuse
from balancebook.language.objects import fold
from balancebook.sheets.reader import read_sheet
from balancebook.sheets.sheet import TOTALS, Row, Sheet

OWN_FIELDS = ("name", "value", "count")
_TRUTHS = {"true": True, "false": False}
_DATE = re.compile(r"\d+-\d+(-\d+)?|\d+/\d+/\d+")


@dataclass(frozen=True)
class Entry:
    """One type of piece as it was written. `place` gives a problem that piece's key or line."""

    fields: dict[str, Any]
    place: Callable[[Problem], Problem]


def read_pieces(file: str, data: bytes) -> tuple[list[Entry], list[Problem]]:
    """The pieces, and warnings about them."""
    sheet = read_sheet(data, file, lambda row: any(fold(cell) in OWN_FIELDS for cell in row.cells))
    limits.check(len(sheet.rows), limits.COMPONENT_ROWS, f"rows in `{file}`")
    columns = [fold(cell) for cell in sheet.header.cells]
    problems = Problems()
    for column in sorted({name for name in columns if name and columns.count(name) > 1}):
        problems.extend(
            [sheet.problem(sheet.header, "two columns have this name", "rename one", column)]
        )
    # The first cell is skipped, because in a file with no header it is usually a name.
    cells = sheet.header.cells[1:] if len(columns) > 1 else columns
    if all(not cell or cell.lstrip("-")[:1].isdigit() for cell in cells):
        if not any(column in OWN_FIELDS for column in columns):
            hint = "start the file with the columns' names, such as `name,value,count`"
            problems.extend([sheet.problem(sheet.header, "there is no header row", hint)])
    rows = [row for row in sheet.rows if [fold(cell) for cell in row.cells] != columns]
    entries = [_row(sheet, row, columns, problems) for row in rows]
    strays = list(_stray_rows(sheet, rows, entries))
    problems.extend(problem for problem, is_sure in strays if is_sure)
    problems.stop_if_any()
    return entries, [problem for problem, _ in strays]


def _stray_rows(
    sheet: Sheet, rows: list[Row], entries: list[Entry]
) -> Iterator[tuple[Problem, bool]]:
    """Yield a problem if the last row looks like a total or a note, with True if that is certain."""
    if len(rows) < 2:
        return
    last, name = rows[-1], fold(str(entries[-1].fields.get("name", ""))).rstrip(":")
    adds_up = _adds_up(entries)
    is_unnamed = not name and "name" in entries[-2].fields
    if fold(next(filter(None, last.cells))).rstrip(":") in TOTALS or (
        adds_up and (is_unnamed or name.startswith(TOTALS))
    ):
        yield (
            sheet.problem(last, "this row is a total, not a piece", "delete it from the file"),
            True,
        )
    elif adds_up and len(rows) > 2:
        yield (
            sheet.problem(last, "this row adds up those above", "delete it if it is a total"),
            False,
        )
    elif last.filled == 1 < rows[-2].filled and last.line > rows[-2].line + 1:
        yield (
            sheet.problem(last, "this row looks like a note", "delete it, or fill in its cells"),
            True,
        )


def _adds_up(entries: list[Entry]) -> bool:
    """Whether every number in the last row is its column's sum, with or without the counts."""
    *others, last = (entry.fields for entry in entries)

    def number(fields: dict[str, Any], name: str, default: int) -> Any:
        return found if isinstance(found := fields.get(name), Fraction) else default

    def sums(name: str) -> tuple[Any, Any]:
        plain = sum(number(fields, name, 0) for fields in others)
        return plain, sum(number(fields, name, 0) * number(fields, "count", 1) for fields in others)

    numbers = {name: found for name, found in last.items() if isinstance(found, Fraction) and found}
    return bool(numbers) and all(found in sums(name) for name, found in numbers.items())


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
            if column in ("value", "count") and _DATE.fullmatch(cell):
                raise refuse(f"`{cell}` looks like a date or a range", "give one number")
            number = None if column == "name" else sheet.number(cell)
        except DesignError as error:
            problems.extend(place(problem.under(column)) for problem in error.problems)
            continue
        plain = cell if column == "name" else _TRUTHS.get(cell.lower(), cell)
        fields[column] = plain if number is None else number
    return Entry(fields, place)
