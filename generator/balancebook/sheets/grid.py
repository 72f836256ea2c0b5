"""A file's cells as text, before any is given a meaning."""

import re
from dataclasses import dataclass


class SavedNumber(str):
    """A number from a workbook or JSON. Its point is certainly a decimal point."""


class SavedError(str):
    """A cell of a workbook or JSON that has no usable value. Its text says what it holds."""


# Spreadsheets word their errors in the user's language, and show `####` in a column that is too narrow.
_ERROR = re.compile(
    r"#[¡¿]?[A-ZÀ-ÝА-Я][A-ZÀ-ÝА-Я/0_.]+[!?]|#(N/[ABD]|NV|Н/Д|GETTING_DATA)|Err:\d+|#{4,}"  # noqa: RUF001
)


def shows_an_error(cell: str) -> bool:
    """Whether it is a formula's error, which a CSV saves as plain text."""
    return isinstance(cell, SavedError) or bool(_ERROR.fullmatch(cell))


@dataclass(frozen=True)
class Row:
    line: int  # in a text file
    number: int  # as a spreadsheet numbers it, which differs once a cell has a line break
    cells: tuple[str, ...]  # trimmed, without the empty ones at the end
    width: int = 0  # how many cells a text file gave it, with the empty ones

    @staticmethod
    def of(line: int, number: int, record: list[str]) -> "Row":
        cells = [it.strip().strip("\u200b\ufeff") if type(it) is str else it for it in record]
        while cells and not cells[-1]:
            cells.pop()
        return Row(line, number, tuple(cells), len(record))

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Grid:
    rows: tuple[Row, ...]  # without the empty ones
    content: str  # it changes whenever a cell does
    delimiter: str = ""  # of a text file
    encoding: str = ""
    tab: str = ""  # which sheet, if the file has several
    is_records: bool = False  # from JSON: the first row is the header, and rows have no lines


def address(column: int, row: int) -> str:
    """A cell's name in a spreadsheet, such as B3. Columns count from 0, and rows from 1."""
    letters = ""
    while column >= 0:
        column, letter = divmod(column, 26)
        letters = chr(ord("A") + letter) + letters
        column = column - 1
    return f"{letters}{row}"
