"""Text from a designer's table that stands for a number, or that stands where a number belongs."""

import re
from fractions import Fraction
from typing import Self

from balancebook.core.errors import Problem

_TERM = r"(\d*d[1-9]\d*|\d+)"
_SIGN = r"[-+\u2212\u2013]"
_DICE = re.compile(rf"{_SIGN}?{_TERM}(\s*{_SIGN}\s*{_TERM})*", re.IGNORECASE)


class CellText(str):
    """`Yes`, `$3` or `4+`: it equals its own text, and is its `number` wherever one is needed.

    With no number, it is text in a column of numbers, and `problems` say where to find it.
    """

    number: Fraction | None
    problems: tuple[Problem, ...]

    def __new__(
        cls, text: str, number: Fraction | None = None, problems: tuple[Problem, ...] = ()
    ) -> Self:
        cell = super().__new__(cls, text)
        cell.number = number
        cell.problems = problems
        return cell

    def __eq__(self, other: object) -> bool:
        # The engines merge equal values, and `x` may be a yes in one column and not in another.
        if isinstance(other, CellText) and self.number != other.number:
            return False
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


# An empty cell equals both '' and 0.
BLANK = CellText("", Fraction(0))


def number_of(obj: object) -> Fraction | None:
    """The number that a cell's text stands for. None for any other object."""
    return obj.number if isinstance(obj, CellText) else None


def is_amount(obj: object) -> bool:
    """Whether it is a number with a sign beside it, such as `$3`, as opposed to a yes, no or dash."""
    return isinstance(obj, CellText) and obj.number is not None and any(map(str.isdigit, obj))


def holds_dice(cell: object) -> bool:
    """Whether it is text such as `D6+1`, which a design may `roll`."""
    return isinstance(cell, str) and "d" in cell.lower() and bool(_DICE.fullmatch(cell.strip()))
