"""The geometry of squares and hexes. Columns and rows count from 1, at the bottom left."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from string import ascii_lowercase
from typing import Literal

from balancebook.core.errors import refuse
from balancebook.language.objects import Direction, FieldValue, Missing

# "diagonals" are squares that also touch at their corners.
Tiling = Literal["squares", "diagonals", "hexes", "rhombus"]
Square = tuple[int, int]  # a column and a row
Point = tuple[int, int]

_COMPASS = {
    "N": (0, 1),
    "NE": (1, 1),
    "E": (1, 0),
    "SE": (1, -1),
    "S": (0, -1),
    "SW": (-1, -1),
    "W": (-1, 0),
    "NW": (-1, 1),
}
_SLANTED = {"NE": (0, 1), "E": (1, 0), "SE": (1, -1), "SW": (0, -1), "W": (-1, 0), "NW": (-1, 1)}
_OFFSETS: dict[Tiling, dict[str, Square]] = {
    "squares": {it: _COMPASS[it] for it in "NESW"},
    "diagonals": _COMPASS,
    "hexes": _SLANTED,
    "rhombus": _SLANTED,
}
# From a space's centre, clockwise. Each corner is listed with the edge that follows it.
_SQUARE_OUTLINE = (("NW", -1, 1, "N"), ("NE", 1, 1, "E"), ("SE", 1, -1, "S"), ("SW", -1, -1, "W"))
_HEX_OUTLINE = (
    *(("N", 0, 2, "NE"), ("NE", 1, 1, "E"), ("SE", 1, -1, "SE")),
    *(("S", 0, -2, "SW"), ("SW", -1, -1, "W"), ("NW", -1, 1, "NW")),
)


def name_of(square: Square) -> str:
    """Such as `c2`. After `z` comes `aa`."""
    column, row = square
    letters = ""
    while column:
        column, letter = divmod(column - 1, len(ascii_lowercase))
        letters = ascii_lowercase[letter] + letters
    return f"{letters}{row}"


def hexagon(side: int) -> list[Square]:
    """The middle of a rhombus, row by row."""
    lines = range(1, 2 * side)
    return [(column, row) for row in lines for column in lines if side < column + row < 3 * side]


@cache
def directions_of(tiling: Tiling) -> tuple[Direction, ...]:
    """Clockwise."""
    hint = "write `step(space, direction)`"
    uneven = Missing.of(refuse("a step between hexes differs from row to row", hint))
    ring = tuple(_OFFSETS[tiling])
    found = []
    for name, (dx, dy) in _OFFSETS[tiling].items():
        across: FieldValue = uneven if tiling == "hexes" and dy else Fraction(dx)
        fields: dict[str, FieldValue] = {"name": name, "dx": across, "dy": Fraction(dy)}
        found.append(Direction(name, fields, ring=ring))
    return tuple(found)


def beside(tiling: Tiling, square: Square, direction: str) -> Square:
    column, row = square
    dx, dy = _OFFSETS[tiling][direction]
    if tiling == "hexes":
        # Against a rhombus, each second row up starts one space further left.
        dx += (row + dy - 1) // 2 - (row - 1) // 2
    return column + dx, row + dy


def centre(tiling: Tiling, square: Square) -> tuple[float, float]:
    """Where to draw it, with neighbours 1 apart."""
    column, row = square
    if tiling in ("squares", "diagonals"):
        return column, row
    return column + (row if tiling == "rhombus" else 1 - row % 2) / 2, row * math.sqrt(3) / 2


def place_of(tiling: Tiling, corner: Point) -> tuple[float, float]:
    """Where to draw one of `outline`'s corners, on the scale of `centre`."""
    x, y = corner
    return x / 2, y / 2 if tiling in ("squares", "diagonals") else y * math.sqrt(3) / 6


def outline(tiling: Tiling, square: Square) -> Iterator[tuple[str, Point, str]]:
    """Each corner's compass point and place, and the compass point of the edge that follows it."""
    column, row = square
    if tiling in ("squares", "diagonals"):
        middle = 2 * column, 2 * row
    else:
        middle = 2 * column + (row if tiling == "rhombus" else 1 - row % 2), 3 * row
    corners = _SQUARE_OUTLINE if tiling in ("squares", "diagonals") else _HEX_OUTLINE
    for corner, dx, dy, edge in corners:
        yield corner, (middle[0] + dx, middle[1] + dy), edge
