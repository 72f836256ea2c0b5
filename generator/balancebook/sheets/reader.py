"""Read a CSV file as spreadsheets really export it."""

import csv
import io
import re
from collections.abc import Callable

from balancebook.core.errors import DesignError, Problem, excerpt
from balancebook.core.text import decode
from balancebook.sheets.sheet import Row, Sheet

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 30


def read_sheet(data: bytes, file: str, is_header: Callable[[Row], bool]) -> Sheet:
    """Find the delimiter and the header row. `is_header` recognises a header for certain."""
    # A table copied from a chat or a wiki may come with its code fence.
    text = re.sub(r"(?m)^```\w*$", "", decode(data, file, or_windows=True))
    delimiters = _DELIMITERS
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        delimiters, text = declared[1], "\n" + text[declared.end() :]
    sheets, failures = [], []
    for delimiter in delimiters:
        try:
            rows = _rows(text, delimiter, file)
        except DesignError as failure:
            failures.append(failure)
            continue
        if rows:
            start = _header_position(rows, is_header)
            sheets.append(Sheet(file, delimiter, rows[start], tuple(rows[start + 1 :])))
    best = max(sheets, key=lambda sheet: _plausibility(sheet, is_header), default=None)
    if failures and (best is None or not (len(best.header.cells) > 1 or is_header(best.header))):
        raise failures[0]
    if best is None:
        raise DesignError([Problem("the file is empty", "add a header row", file=file, line=1)])
    return best


def _rows(text: str, delimiter: str, file: str) -> list[Row]:
    # Strict, so that an unclosed quote cannot swallow the rows after it. Padding would trip it.
    text = re.sub(rf'(?<=") +(?={re.escape(delimiter)}|$)', "", text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for record in reader:
            cells = [cell.strip().strip("\u200b\ufeff") for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(line, tuple(cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        message = f"the row cannot be read ({excerpt(str(error))})"
        hint = 'close every quote, and write a quote inside a cell as ""'
        raise DesignError([Problem(message, hint, file=file, line=line)]) from None
    return rows


def _header_position(rows: list[Row], is_header: Callable[[Row], bool]) -> int:
    """Skip title rows, which are narrower than the table beneath them."""
    top = rows[:_ROWS_BEFORE_HEADER]
    widths = sorted(len(row.cells) for row in rows[: 3 * _ROWS_BEFORE_HEADER])
    usual = widths[len(widths) // 2]
    wide = [position for position, row in enumerate(top) if len(row.cells) >= usual] or [0]
    certain = [position for position, row in enumerate(top) if is_header(row)]
    return next((position for position in certain if position in wide), (certain or wide)[0])


def _plausibility(sheet: Sheet, is_header: Callable[[Row], bool]) -> tuple[bool, bool, int, int]:
    width = len(sheet.header.cells)
    overflowing = sum(len(row.cells) > width for row in sheet.rows)
    return is_header(sheet.header), width > 1, -overflowing, width
