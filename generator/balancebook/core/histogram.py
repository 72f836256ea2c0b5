"""A distribution as few enough bars to read."""

import math
from collections.abc import Mapping
from fractions import Fraction

from balancebook.core import words
from balancebook.core.numbers import as_label, common_step
from balancebook.core.report import Point
from balancebook.core.stats.distribution import Distribution, Outcome

MOST_BARS = 60
# A long thin tail is left off the picture, so that the bulk can be seen.
_TAIL = Fraction(1, 2)  # in percent


def round_width(least: Fraction) -> Fraction:
    """The first of 1, 2, 5, 10 and so on, or of their tenths, that is at least so wide."""
    power = Fraction(10) ** (len(str(least.numerator)) - len(str(least.denominator)) - 1)
    return next(power * n for n in (1, 2, 5, 10, 20, 50, 100, 200) if power * n >= least)


def bulk_of(spread: Distribution) -> list[Outcome]:
    """The outcomes worth drawing."""
    if len(spread.outcomes) <= MOST_BARS // 2:
        return list(spread.outcomes)
    ends = (spread.percentile(p).number for p in (_TAIL, 100 - _TAIL))
    low, high = (float(spread.outcomes[-1] if end is None else end) for end in ends)
    return [outcome for outcome in spread.outcomes if low <= float(outcome) <= high]


def bars_of(spreads: Mapping[str, Distribution], title: str) -> tuple[tuple[Point, ...], str]:
    """A panel for each distribution, all with bars of one width, and the title for their axis."""
    bulks = {panel: bulk_of(spread) for panel, spread in spreads.items()}
    width = _width(sorted({outcome for bulk in bulks.values() for outcome in bulk}))
    points = []
    for panel, spread in spreads.items():
        if width is None:
            points += [Point(at, spread.exactly(at), panel=panel) for at in bulks[panel]]
            continue
        for at in dict.fromkeys(math.floor(outcome / width) * width for outcome in bulks[panel]):
            name = f"From {words.label(at)} to under {words.label(at + width)}"
            points.append(
                Point(as_label(at), spread.between(at, at + width), panel=panel, name=name)
            )
    return tuple(points), f"{title}, in groups of {words.label(width)}" if width else title


def _width(shown: list[Outcome]) -> Fraction | None:
    """None when each outcome can have a bar of its own."""
    if len(shown) <= MOST_BARS // 2:
        return None
    extent = Fraction(shown[-1] - shown[0])
    step = common_step([Fraction(outcome - shown[0]) for outcome in shown[:1_000]])
    if extent <= MOST_BARS * step:
        return None
    # The width is a multiple of the step. Otherwise bars would hold unequal numbers of outcomes.
    step = step if extent <= len(shown) * step * 10 else Fraction(1)
    return step * round_width(extent / step / MOST_BARS)
