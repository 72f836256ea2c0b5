"""The keys that go with `file`, wherever a design names a table file."""

from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from balancebook.core import words
from balancebook.core.errors import excerpt, refuse
from balancebook.core.text import composed
from balancebook.core.validation import StrictTable, wrong_type


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        hint = 'use one such as "utf-8", "windows-1250" or "shift_jis"'
        raise refuse(f"there is no encoding `{excerpt(name)}`", hint) from None
    return name


def _digits_as_text(raw: Any) -> Any:
    return str(raw) if type(raw) is int else raw


def _cells(raw: Any) -> tuple[str, ...]:
    """One cell may be given without the brackets."""
    cells = raw if isinstance(raw, list) else [raw]
    for position, cell in enumerate(cells):
        if isinstance(cell, bool) or not isinstance(cell, str | int | Fraction):
            key = (position,) if cells is raw else ()
            raise wrong_type(cell, "a number or text", 'write `blank = [-2, "n/a"]`', key)
    return tuple(composed(words.typed(it)).strip() for it in cells)


def _number(raw: Any) -> Fraction:
    if isinstance(raw, bool) or not isinstance(raw, int | Fraction):
        hint = "write `blank_is = 0`; to list the cells that count as empty, use `blank`"
        raise wrong_type(raw, "a number", hint)
    return Fraction(raw)


_CELL_SCHEMA = {"type": ["number", "string"]}
_CELLS_SCHEMA = {"anyOf": [{"type": "array", "items": _CELL_SCHEMA}, _CELL_SCHEMA]}

# A sheet or a column may be called 2026.
Heading = Annotated[str, BeforeValidator(_digits_as_text)]
HeadingsByField = dict[str, Heading]


class SheetKeys(StrictTable):
    """`columns` is not among these, because a matrix gives it a second meaning."""

    sheet: Heading = Field(default="", description="Which sheet of a workbook to read.")
    header: list[Heading] = Field(default=[], description="Headings for a file that has none.")
    where: str = Field(default="", description="Keep only the rows for which this holds.")
    encoding: Annotated[str, AfterValidator(_text_encoding)] = Field(
        default="", description="The file's text encoding, if it is guessed wrong."
    )
    blank: Annotated[tuple[str, ...], PlainValidator(_cells), WithJsonSchema(_CELLS_SCHEMA)] = (
        Field(default=(), description="The cells that mean that nothing is there, such as `n/a`.")
    )
    blank_is: Annotated[
        Fraction | None, PlainValidator(_number), WithJsonSchema({"type": "number"})
    ] = Field(default=None, description="What an empty number cell means.")
