"""A file's own ways to say that nothing is there, from the keys `blank` and `blank_is`."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from balancebook.core import words
from balancebook.core.errors import DesignError, toml_string
from balancebook.core.numbers import lone_number
from balancebook.language.objects import fold
from balancebook.sheets.cells.number_formats import interpretations
from balancebook.sheets.grid import SavedNumber


def _numbers_in(cell: str) -> set[Fraction | None]:
    """What the cell could be as a number, so that `-2` also matches `−2,0`."""
    try:
        if isinstance(cell, SavedNumber):
            return {lone_number(cell)}
        return set(interpretations(cell).values())
    except DesignError:
        return set()


@dataclass(frozen=True)
class Blanks:
    written: tuple[str, ...] = ()  # the cells that count as empty
    number: Fraction | None = None  # what an empty number cell means

    @cached_property
    def _texts(self) -> set[str]:
        return set(map(fold, self.written))

    @cached_property
    def _numbers(self) -> set[Fraction | None]:
        return {it for text in self.written if len(found := _numbers_in(text)) == 1 for it in found}

    def matches(self, cell: str) -> bool:
        """Whether `blank` lists this cell."""
        if not self.written:
            return False
        numbers = _numbers_in(cell) if self._numbers else set()
        return fold(cell) in self._texts or (bool(numbers) and numbers <= self._numbers)

    @property
    def filler(self) -> str:
        """The cell to read in place of an empty number cell, or "" if `blank_is` is not given."""
        return "" if self.number is None else SavedNumber(words.plain(self.number))

    def line_with(self, cell: str) -> str:
        """The line for a design, with this cell added. A table has only one `blank`."""
        items = (it if _is_whole(it) else toml_string(it) for it in (*self.written, cell))
        return f"`blank = [{', '.join(items)}]`"


def _is_whole(text: str) -> bool:
    digits = text.removeprefix("-")
    return digits.isascii() and digits.isdigit() and len(digits) < 10 and str(int(text)) == text
