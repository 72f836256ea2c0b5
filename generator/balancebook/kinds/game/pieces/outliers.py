"""Set each member of a family against its like, by a median and a median absolute deviation."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.engines.arrays import Array

_FEWEST_ALIKE = 4
_LIKE = 0.15  # as a share of the family
_FEWEST_KIN = 3
_FEWEST_IN_USE = 4
_FEWEST_FOR_A_TREND = 4
_MAD_TO_SD = 1.4826
_STRAYS = 0.1  # how many of a normal family would be out of line on each side
# Pieces that have no cost are not meant to be equal.
_FEWEST_DEVIATIONS = {False: 3.5, True: 2.5}


@dataclass(frozen=True)
class Member:
    name: str
    value: Value
    least: float  # no smaller gap is out of line
    cost: float | None = None
    numbers: Hashable = None  # equal for pieces that differ only in name and colour
    scores: bool = False  # the score adds it up
    is_in_use: bool = True  # one that nobody takes is no measure of what is too strong


@dataclass(frozen=True)
class Comparison:
    """Of one member with its like."""

    member: Member
    expected: float  # what its like get, at its cost
    bar: float  # the gap from that at which it is out of line
    is_clear: bool  # the gap is more than luck
    is_with_the_dearer: bool = False  # `expected` is the best of those that cost more

    @property
    def excess(self) -> float:
        """Over 1 is too strong, and under -1 too weak."""
        return (float(self.member.value) - self.expected) / self.bar

    @property
    def side(self) -> int:
        return int(np.sign(self.excess)) if self.is_clear and abs(self.excess) > 1 else 0


def _slope(costs: Array, values: Array) -> float:
    """Theil and Sen's, which a few outliers cannot sway."""
    if len(costs) < _FEWEST_FOR_A_TREND or len({*costs}) < 3:
        return 0.0
    one, other = np.nonzero(costs[:, None] > costs)
    return float(np.median((values[one] - values[other]) / (costs[one] - costs[other])))


def _compared(
    member: Member, others: Sequence[Member], slope: float, comparisons: int
) -> Comparison:
    own = member.cost or 0
    costs = np.array([it.cost or 0 for it in others])
    values = np.array([float(it.value) for it in others]) + slope * (own - costs)
    gaps = abs(costs - own)
    count = min(max(_FEWEST_ALIKE, round(_LIKE * len(others))), len(others))
    like = values[gaps <= np.sort(gaps)[count - 1]]
    expected = float(np.median(like))
    is_kin = np.array([it.numbers == member.numbers for it in others])
    # What its very closest do is no accident, as when the cheapest can be played first.
    for is_same in (gaps == 0, is_kin & (is_kin.sum() >= _FEWEST_KIN)):
        if is_same.any():
            expected = float(np.median([float(member.value), expected, np.median(values[is_same])]))
    spread = _MAD_TO_SD * float(np.median(abs(like - np.median(like))))
    # In a larger family, the furthest member lies further out by chance.
    deviations = NormalDist().inv_cdf(1 - _STRAYS / (len(others) + 1))
    deviations = max(deviations, _FEWEST_DEVIATIONS[member.cost is not None])
    is_clear = change_between(Value.of(expected), member.value, comparisons).is_real
    return Comparison(member, expected, max(member.least, deviations * spread), is_clear)


def _or_with_the_dearer(
    usual: Comparison, family: Sequence[Member], comparisons: int
) -> Comparison:
    """A piece that is far too cheap may drive its like out of use, and then has none to stand out from.

    One that only scores is no rival to one that does not.
    """
    member = usual.member
    own = member.cost or 0
    rivals = [it for it in family if it is not member and (member.scores or not it.scores)]
    dearer = [it for it in rivals if (it.cost or 0) > own]
    is_best = all(float(it.value) < float(member.value) for it in rivals if it.cost == member.cost)
    if usual.side > 0 or not is_best or sum(not it.is_in_use for it in dearer) < _FEWEST_ALIKE:
        return usual
    best = max(float(it.value) for it in dearer)
    is_clear = change_between(Value.of(best), member.value, comparisons).is_real
    found = Comparison(member, best, member.least, is_clear, is_with_the_dearer=True)
    return found if found.side > 0 or found.excess > max(usual.excess, 0) else usual


def compare_family(family: Sequence[Member], comparisons: int) -> list[Comparison]:
    """Those that are too strong are no measure for the rest."""

    def against(pool: Sequence[Member]) -> list[Comparison]:
        costs = np.array([it.cost or 0 for it in pool])
        slope = _slope(costs, np.array([float(it.value) for it in pool]))
        return [
            _compared(member, others, slope, comparisons)
            if (others := [it for it in pool if it is not member])
            else Comparison(member, float(member.value), member.least, is_clear=False)
            for member in family
        ]

    in_use = [it for it in family if it.is_in_use]
    if len(in_use) < _FEWEST_IN_USE:
        in_use = list(family)
    strong = {it.member.name for it in against(in_use) if it.side > 0}
    above, below = (
        against([it for it in pool if it.name not in strong]) for pool in (in_use, family)
    )
    # Only the first round may call a member too strong, or each that was named would expose the next.
    found = [
        replace(high, is_clear=high.is_clear and high.member.name in strong)
        if high.excess > 0 or low.excess > 0
        else low
        for high, low in zip(above, below, strict=True)
    ]
    return [_or_with_the_dearer(it, family, comparisons) for it in found]
