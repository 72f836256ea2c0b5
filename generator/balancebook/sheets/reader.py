"""Read a CSV file as spreadsheets really export it."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from balancebook.core.errors import DesignError, Problem, excerpt, refuse
from balancebook.core.numbers import lone_number
from balancebook.core.text import decode, one_line

# What a spreadsheet calls a row or column that only adds up the others.
TOTALS = ("total", "totals", "sum", "grand_total", "subtotal", "summe", "gesamt", "somme", "合計")

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 30
_FORMULA = re.compile(r"(^|;\s*)(?=[-=+@\uff0b\uff0d\uff1d\uff20])")
_SPACED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([ \u00a0\u202f'\u2019]\d{3})+([.,]\d+)?")
_POINT_STYLE = re.compile(r"[+-]?([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?([eE][+-]?\d+)?\s*%?")
_COMMA_STYLE = re.compile(r"[+-]?([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?([eE][+-]?\d+)?\s*%?")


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
        readings = _readings(cell)
        if len(set(readings.values())) <= 1:
            return next(iter(readings.values()), None)
        if self._decimal_marks in ({"."}, {","}):
            return readings[next(iter(self._decimal_marks))]
        if "." in cell and self.delimiter != ";" and "," not in self._decimal_marks:
            return readings["."]
        raise refuse(
            f"`{cell}` could be a decimal, or a number with a thousands separator",
            f"write {max(readings.values())} without the separator, or the decimal as {cell}0",
        )

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that the cells which read only one way use."""
        readings = (_readings(cell) for row in self.rows for cell in row.cells if _has_mark(cell))
        return {next(iter(reading)) for reading in readings if len(reading) == 1}


def spreadsheet_text(text: str) -> str:
    """An apostrophe stops a formula, also where a semicolon would be read as a new cell."""
    return _FORMULA.sub(r"\1'", one_line(text))


def _has_mark(cell: str) -> bool:
    return "." in cell or "," in cell


def _readings(cell: str) -> dict[str, Fraction]:
    """What the cell means with a decimal point, and with a decimal comma."""
    # Accounting formats put a negative number in brackets, which an expression would drop.
    cell = re.sub(r"^\((.*)\)$", r"-\1", cell.replace("\N{MINUS SIGN}", "-"))
    if _SPACED_THOUSANDS.fullmatch(cell):
        cell = re.sub(r"[^-+\d.,]", "", cell)
    spellings = {}
    if _POINT_STYLE.fullmatch(cell):
        spellings["."] = cell.replace(",", "")
    if _has_mark(cell) and _COMMA_STYLE.fullmatch(cell):
        spellings[","] = cell.replace(".", "").replace(",", ".")
    numbers = {mark: lone_number(text) for mark, text in spellings.items()}
    return {mark: number for mark, number in numbers.items() if number is not None}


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
