"""Read any table file as a Sheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import median_low

from balancebook.core import limits
from balancebook.core.errors import Problem, Problems, excerpt, refuse, suggest, under
from balancebook.language.objects import field_name, fold
from balancebook.sheets.cells.blanks import Blanks
from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.formats.delimited import read_delimited
from balancebook.sheets.formats.records import read_records
from balancebook.sheets.formats.tabs import empty_file
from balancebook.sheets.formats.workbooks import read_workbook
from balancebook.sheets.grid import Grid, Row
from balancebook.sheets.header import IsHeader, has_numbers, split_at_header
from balancebook.sheets.keys import SheetKeys
from balancebook.sheets.sheet import Sheet

_WORKBOOKS = (".xlsx", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".json", *_WORKBOOKS)
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_RULED_LINE = re.compile(r":?([-=_*])\1{2,}:?")


def read_sheet(
    file: str, data: bytes, keys: SheetKeys, columns: Mapping[str, str], is_header: IsHeader
) -> Sheet:
    """`columns` gives a heading for some fields. Problems with a key are placed at that key."""
    named = set(map(fold, columns.values()))

    def is_certain(row: Row) -> bool:
        return is_header(row) or not named.isdisjoint(map(fold, row.cells))

    if file.lower().endswith(_WORKBOOKS) or data.startswith(_WORKBOOK_SIGNATURES):
        sheet = _sheet(file, read_workbook(data, file, keys.sheet), keys, is_certain)
    elif file.lower().endswith(".json"):
        sheet = _sheet(file, read_records(data, file, keys.encoding, keys.sheet), keys, is_certain)
    elif keys.sheet:
        raise refuse(f"`{file}` is not a workbook, so it has no sheets", "remove this", ("sheet",))
    else:
        sheet = _best_delimited(file, data, keys, is_certain)
    with under("file"):
        limits.check(len(sheet.rows), limits.COMPONENT_ROWS, f"rows in `{file}`")
        limits.check(len(sheet.rows) * len(sheet.headed), limits.SHEET_CELLS, f"cells in `{file}`")
    problems = Problems()
    assigned = {}
    for name, heading in columns.items():
        with problems.at("columns", name):
            assigned[field_name(name)] = _column_headed(sheet, heading, name)
    problems.stop_if_any()
    return replace(sheet, assigned=assigned, blanks=Blanks(keys.blank, keys.blank_is))


def _sheet(file: str, grid: Grid, keys: SheetKeys, is_header: IsHeader) -> Sheet:
    rows = [row for row in grid.rows if not is_ruled_line(row)] or list(grid.rows)
    if grid.is_records:
        if keys.header:
            raise refuse("records have their own names", "rename them with `columns`", ("header",))
        return Sheet(file, grid, rows[0], tuple(rows[1:]))
    if keys.header:
        header = Row.of(0, 0, keys.header)
        body = _without_own_header(rows)
    else:
        header, below = split_at_header(rows, is_header)
        body = list(below)
    # A long table may repeat its header.
    headings = list(map(fold, header.cells))
    if not all(map(looks_numeric, header.cells[1:] or header.cells)):
        body = [
            r for r in body if len(r.cells) != len(headings) or [*map(fold, r.cells)] != headings
        ]
    return Sheet(file, grid, header, tuple(body))


def is_ruled_line(row: Row) -> bool:
    return row.filled > 1 and all(_RULED_LINE.fullmatch(cell) for cell in row.cells if cell)


def _without_own_header(rows: list[Row]) -> list[Row]:
    """`header` may be given to replace the file's: words over every column, and numbers below."""
    first, *others = rows
    numeric = [
        column
        for column in range(len(first.cells))
        if others and all(looks_numeric(row.cell(column)) for row in others)
    ]
    is_header = numeric and not has_numbers(first) and all(len(first.cells[n]) > 2 for n in numeric)
    return others if is_header else rows


def _best_delimited(file: str, data: bytes, keys: SheetKeys, is_header: IsHeader) -> Sheet:
    def plausibility(sheet: Sheet) -> tuple[int, ...]:
        width = len(sheet.header.cells)
        if keys.header:
            usual = median_low(row.width for row in sheet.grid.rows)
            return (-abs(usual - width), usual)
        overflowing = sum(len(row.cells) > max(width, sheet.header.width) for row in sheet.rows)
        numbers = sum(looks_numeric(cell) for row in sheet.rows[:5] for cell in row.cells)
        return is_header(sheet.header), width > 1, -overflowing, width, numbers

    grids, failures = read_delimited(data, file, keys.encoding)
    sheets = [_sheet(file, grid, keys, is_header) for grid in grids]
    best = max(sheets, key=plausibility, default=None)
    if best is None:
        raise failures[0] if failures else empty_file(file)
    if failures and all(len(row.cells) == 1 for row in best.grid.rows):
        if keys.header or not is_header(best.header):
            raise failures[0]
    return best


def _column_headed(sheet: Sheet, heading: str, field: str) -> int:
    for spelling in (str, fold, field_name):
        for column in sheet.headed:
            if spelling(sheet.header.cells[column]) == spelling(heading):
                return column
    hint = suggest(heading, [sheet.header.cells[column] for column in sheet.headed])
    if field_name(field) in sheet.fields:
        hint = f'the field comes first: write `{field_name(heading)} = "{field}"`'
    raise refuse(f"`{sheet.file}` has no column `{excerpt(heading)}`", hint)


@dataclass(frozen=True)
class Overflow:
    """A row of text that is longer than the header.

    The extra cells may be a remark, or may mean that a cell with no quotes was split in two.
    """

    row: Row
    problem: Problem
    is_error: bool
    # The columns after its last number. An earlier split would have moved that number.
    unsure: list[int]


def overflows(sheet: Sheet) -> Iterator[Overflow]:
    header = sheet.header
    long = [row for row in sheet.rows if row.width > header.width and row.cell(len(header.cells))]
    if not long or not (sheet.grid.delimiter or not header.number):
        return
    fitting = [row for row in sheet.rows if len(row.cells) <= len(header.cells)]
    sorts = [{looks_numeric(row.cell(n)) for row in fitting if row.cell(n)} for n in sheet.headed]
    hint = f"name every column, and put quotes round a cell with `{sheet.grid.delimiter}` in it"
    if not header.number:
        hint = 'give `header` a name for every column, or "" to skip one'
    for row in long:
        is_shifted = looks_numeric(row.cells[len(header.cells)]) or any(
            sort and row.cells[column] and looks_numeric(row.cells[column]) not in sort
            for column, sort in zip(sheet.headed, sorts, strict=True)
        )
        message = f"this row has {len(row.cells)} cells, but the header has {len(header.cells)}"
        if not is_shifted:
            message += ", so the rest is taken for a remark"
        last = max((it for it in sheet.headed if looks_numeric(row.cells[it])), default=-1)
        unsure = [it for it in sheet.headed if it > last]
        yield Overflow(row, sheet.problem(row, message, hint), is_shifted, unsure)
