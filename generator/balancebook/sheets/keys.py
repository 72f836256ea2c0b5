"""The keys that go with `file`, wherever a design names a table file."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from balancebook.core.errors import excerpt, refuse
from balancebook.core.validation import StrictTable


def _text_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        hint = 'use one such as "utf-8", "windows-1250" or "shift_jis"'
        raise refuse(f"there is no encoding `{excerpt(name)}`", hint) from None
    return name


def _digits_as_text(raw: Any) -> Any:
    return str(raw) if type(raw) is int else raw


# A sheet or a column may be called 2026.
Heading = Annotated[str, BeforeValidator(_digits_as_text)]
Columns = dict[str, Heading]


class SheetKeys(StrictTable):
    """`columns` is not among these, because a matrix gives it a second meaning."""

    sheet: Heading = Field(default="", description="Which sheet of a workbook to read.")
    header: list[Heading] = Field(default=[], description="Headings for a file that has none.")
    where: str = Field(default="", description="Keep only the rows for which this holds.")
    encoding: Annotated[str, AfterValidator(_text_encoding)] = Field(
        default="", description="The file's text encoding, if it is guessed wrong."
    )
