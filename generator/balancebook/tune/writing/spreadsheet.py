"""Put new values into the cells of a CSV file."""

from collections.abc import Mapping
from fractions import Fraction

from balancebook.core import words
from balancebook.core.cell_text import number_of
from balancebook.core.errors import DesignError
from balancebook.core.numbers import Label
from balancebook.language.objects import Missing
from balancebook.sheets.formats.delimited import with_cells
from balancebook.study.load.components.cells import TunedCell
from balancebook.study.load.components.definition import Component
from balancebook.study.load.components.piece_list import PieceList
from balancebook.study.load.components.pieces import Computed, TypedField


def with_values(
    component: Component, data: bytes, values: Mapping[TunedCell, Label]
) -> bytes | None:
    """The file's new bytes, or None if they would not be read as those values and the same others."""
    pieces = component.piece_list
    if (
        not pieces
        or not pieces.sheet.grid.delimiter
        or any(it.field not in pieces.columns for it in values)
    ):
        return None
    sheet = pieces.sheet
    texts = {}
    expected = [dict(entry.fields) for entry in pieces.entries]
    for cell, value in values.items():
        for position in cell.positions:
            row = sheet.rows[position]
            column = pieces.columns[cell.field]
            texts[row.line, column] = _text(
                cell.holding(value), row.cell(column), sheet.decimal_mark
            )
            expected[position] |= dict.fromkeys(
                component.fields_by_column[cell.field], cell.holding(value)
            )
    try:
        data = with_cells(data, sheet.grid, texts)
        read = PieceList(sheet.file, data, component.table, pieces.usage).entries
    except (DesignError, UnicodeError):
        return None
    return data if [_plain(it.fields) for it in read] == list(map(_plain, expected)) else None


def _text(value: Fraction | str, was: str, decimal_mark: str) -> str:
    if isinstance(value, str):
        return value if number_of(value) is None else value.replace(".", decimal_mark)
    text = f"{words.plain(value * 100)}%" if was.endswith("%") else words.plain(value)
    return text.replace(".", decimal_mark)


def _plain(fields: Mapping[str, TypedField]) -> dict[str, object]:
    """Without the places in the file that some values carry."""

    def plain(value: TypedField) -> object:
        if isinstance(value, Computed | Missing):
            return value.source if isinstance(value, Computed) else value.reason
        return value if (number := number_of(value)) is None else number

    return {name: plain(value) for name, value in fields.items()}
