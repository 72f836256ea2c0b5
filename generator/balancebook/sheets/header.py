"""Find a table's headings, below any title."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import zip_longest

from balancebook.sheets.cells.number_formats import looks_numeric
from balancebook.sheets.grid import Row

# Recognises a header for certain.
IsHeader = Callable[[Row], bool]
_ROWS_BEFORE_HEADER = 30


def split_at_header(rows: Sequence[Row], is_header: IsHeader) -> tuple[Row, Sequence[Row]]:
    """The header, and the rows below it."""
    start = _position(rows, is_header)
    header = rows[start]
    body = rows[start + 1 :]
    if len(body) > 1 and _completes(header, body[0], body[1:]):
        pairs = zip_longest(header.cells, body[0].cells, fillvalue="")
        return replace(body[0], cells=tuple(lower or upper for upper, lower in pairs)), body[1:]
    return header, body


def has_numbers(row: Row) -> bool:
    return any(map(looks_numeric, row.cells))


def _position(rows: Sequence[Row], is_header: IsHeader) -> int:
    """Skip title rows, which are narrower than the table beneath them."""
    top = rows[:_ROWS_BEFORE_HEADER]
    widths = sorted(len(row.cells) for row in rows[: 3 * _ROWS_BEFORE_HEADER])
    usual = widths[len(widths) // 2]
    wide = [position for position, row in enumerate(top) if len(row.cells) >= usual] or [0]
    certain = [position for position, row in enumerate(top) if is_header(row)]
    start = next((position for position in certain if position in wide), (certain or wide)[0])
    if not has_numbers(top[start]):
        return start
    # Data can pass for a header, if notes beside it make it wide or a card is called Count.
    width = max(_first_run(top[start]), 2)
    return max((n for n in range(start) if _could_head(top[n], width)), default=start)


def _could_head(row: Row, width: int) -> bool:
    """Whether it has a word over each of so many columns. The last heading may be blank."""
    run = _first_run(row)
    lacks_only_the_last = run == width - 1 > 2 and row.width >= width
    return (run >= width or lacks_only_the_last) and not has_numbers(row)


def _first_run(row: Row) -> int:
    """How many cells are filled before the first gap."""
    pattern = "".join("x" if cell else " " for cell in row.cells)
    return len(pattern.split()[0])


def _completes(header: Row, row: Row, below: Sequence[Row]) -> bool:
    """Whether the row is a second line of headings, under one that spans several columns."""
    if has_numbers(row) or has_numbers(header):
        return False
    for column, cell in enumerate(row.cells):
        is_spanned = (
            column
            and header.cell(column) in ("", header.cell(column - 1))
            and row.cells[column - 1]
        )
        if cell and is_spanned and _is_mostly_numbers(below, column):
            if _is_mostly_numbers(below, column - 1):
                return True
    return False


def _is_mostly_numbers(rows: Sequence[Row], column: int) -> bool:
    sample = rows[:_ROWS_BEFORE_HEADER]
    return 2 * sum(looks_numeric(row.cell(column)) for row in sample) > len(sample)
