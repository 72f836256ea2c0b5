"""The shapes of a shaded map, for an SVG. Vega-Lite cannot keep hexes in proportion as the page narrows."""

import math
from dataclasses import dataclass

from markupsafe import Markup

from balancebook.core.errors import excerpt
from balancebook.core.report import MapSpace, ShadedMap

_UNIT = 100  # from one space to the next
# By a space's sides: how many corners are drawn, how far out they are, and the angle of the first.
_OUTLINES = {4: (4, 70, 45), 6: (6, 57, 30), 0: (20, 36, 0)}
_LONGEST_NAME = 12
_MOST_ACROSS_WITH_NAMES = 16
_PIXELS_FOR_A_SPACE = 64


@dataclass(frozen=True)
class DrawnSpace:
    name: str
    tip: str
    x: Markup
    y: Markup
    corners: Markup
    heat: int  # in percent
    size: int  # of its name, or 0 to leave that out


@dataclass(frozen=True)
class Drawing:
    box: Markup
    widest: int
    spaces: list[DrawnSpace]
    links: list[Markup]


def _numbers(*numbers: float) -> Markup:
    return Markup(" ".join(str(round(it)) for it in numbers))


def _centre(space: MapSpace) -> tuple[float, float]:
    return _UNIT * space.x, -_UNIT * space.y


def drawing_of(shaded: ShadedMap) -> Drawing:
    count, radius, first = _OUTLINES[shaded.sides]
    angles = [math.radians(first + 360 * it / count) for it in range(count)]
    xs, ys = zip(*map(_centre, shaded.spaces), strict=True)
    margin = 0.6 * _UNIT
    width, height = (max(it) - min(it) + 2 * margin for it in (xs, ys))
    longest = min(max(len(it.name) for it in shaded.spaces), _LONGEST_NAME)
    size = min(30, 170 // longest) if width < _MOST_ACROSS_WITH_NAMES * _UNIT else 0

    def drawn(space: MapSpace) -> DrawnSpace:
        x, y = _centre(space)
        corners = (
            it for a in angles for it in (x + radius * math.cos(a), y + radius * math.sin(a))
        )
        name = excerpt(space.name, _LONGEST_NAME)
        return DrawnSpace(
            name,
            space.tip,
            _numbers(x),
            _numbers(y),
            _numbers(*corners),
            round(100 * space.heat),
            size,
        )

    return Drawing(
        _numbers(min(xs) - margin, min(ys) - margin, width, height),
        round(width / _UNIT * _PIXELS_FOR_A_SPACE * (1 if shaded.sides else 1.5)),
        list(map(drawn, shaded.spaces)),
        [_numbers(xs[a], ys[a], xs[b], ys[b]) for a, b in shaded.links],
    )
