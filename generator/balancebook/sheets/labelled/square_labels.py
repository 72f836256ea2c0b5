"""Find the row and the column of a square grid that name its options."""

from collections import Counter
from collections.abc import Sequence

from balancebook.sheets.grid import Row
from balancebook.sheets.labelled.grid import CellTests
from balancebook.sheets.labelled.labels import name_key

_ROWS_BEFORE_HEADER = 30
_COLUMNS_BEFORE_NAMES = 8


def header_by_names(rows: Sequence[Row], tests: CellTests) -> tuple[int, int] | None:
    """The row and the column that have the most names in common."""
    best = 0
    found = None
    codes = _words_among_results(rows[:_ROWS_BEFORE_HEADER], tests)
    for position, header in enumerate(rows[:_ROWS_BEFORE_HEADER]):
        below = rows[position + 1 :]
        for side in range(min(_COLUMNS_BEFORE_NAMES, len(header.cells))):
            names = {name_key(row.cell(side)) for row in below} - {""}
            shared = names.intersection(map(name_key, header.cells[side:])) - codes
            count = sum(_is_named(it, tests) for it in shared)
            if count < sum(map(tests.is_value, header.cells[side + 1 :])):
                count = 0
            # Options that are only numbered must be all that the header has.
            is_numbered = names == set(
                map(name_key, header.cells[side + 1 :])
            ) and not tests.is_value(header.cell(side))
            if is_numbered and not any(header.cells[:side]) and len(names) == len(below):
                count = len(names)
            if count > best and 3 * count >= len(names):
                best = count
                found = (position, side)
    return found


def _words_among_results(rows: Sequence[Row], tests: CellTests) -> set[str]:
    """Such as `never`. A name stands in few columns of the rows that have results."""
    with_results = (row for row in rows if any(map(tests.is_value, row.cells)))
    places = {
        (name_key(it), n)
        for row in with_results
        for n, it in enumerate(row.cells)
        if tests.is_text(it)
    }
    return {key for key, count in Counter(key for key, _ in places).items() if count > 2}


def _is_named(key: str, tests: CellTests) -> bool:
    """A single letter may be a name, or a W, an L or an X."""
    return tests.is_text(key) or (len(key) == 1 and key in "abcdefgh")


def header_by_shape(rows: Sequence[Row], tests: CellTests) -> tuple[int, int | None]:
    """The header's position, or the one above the first row if there is none, and the names' column."""
    data = [
        n
        for n, row in enumerate(rows)
        if row.filled > 1 and any(map(tests.is_value, row.cells[1:]))
    ]
    data = data[1:] if data[1:] and _counts_up(rows[data[0]], tests) else data
    if not data:
        return -1, None
    columns = [[rows[n].cell(it) for n in data] for it in range(_COLUMNS_BEFORE_NAMES)]
    texts = [len({it for it in cells if _is_named(it.casefold(), tests)}) for cells in columns]
    first_result = next(
        (n for n, cells in enumerate(columns) if n and any(map(tests.is_value, cells))),
        len(columns),
    )
    side = max(range(first_result), key=texts.__getitem__)
    start = data[0]
    # The first row of a triangle has a name and no results.
    while (
        start
        and rows[start - 1].cell(side)
        and not any(map(tests.is_text, rows[start - 1].cells[side + 1 :]))
    ):
        if rows[start - 1].filled == 1 or _counts_up(rows[start - 1], tests):
            break
        start -= 1
    return start - 1, side if 2 * texts[side] > len(data) else None


def names_on_the_right(header: Row, body: Sequence[Row], tests: CellTests) -> int | None:
    """The column, after some results, that mostly repeats the headings."""
    headings = {it for it in map(name_key, header.cells) if _is_named(it, tests)}
    for column in range(max((len(row.cells) for row in body), default=0)):
        if 2 * len(headings & {name_key(row.cell(column)) for row in body}) > len(headings):
            return column
    return None


def _counts_up(row: Row, tests: CellTests) -> bool:
    """Whether it numbers the columns, as a tournament's cross table does."""
    numbers = [it for it in row.cells if tests.is_value(it)]
    return len(numbers) > 2 and numbers == [str(n + 1) for n in range(len(numbers))]
