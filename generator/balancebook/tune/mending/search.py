"""Find the fewest steps of one lever that close a gap, by false position."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from balancebook.core.numbers import Label
from balancebook.tune.mending.levers import Lever

_MOST_LEVERS = 5
_MOST_ROUNDS = 4


class Change(NamedTuple):
    lever: Lever
    steps: int  # toward stronger, or if negative toward weaker

    @property
    def value(self) -> Label:
        return self.lever.value(self.steps)


# For each change, how far the piece still is from where it should be: 0 or less once it is there.
# It is infinite if the design would not be valid.
Gaps = Callable[[Sequence[Change]], list[float]]


@dataclass
class _Bracket:
    """`short` steps are too few, and `enough` are enough."""

    lever: Lever
    direction: int
    short: int
    short_gap: float
    enough: int
    enough_gap: float

    @property
    def guess(self) -> int:
        share = self.short_gap / (self.short_gap - self.enough_gap)
        steps = math.ceil(self.short + share * (self.enough - self.short))
        return min(max(steps, self.short + 1), self.enough)


def smallest_change(
    levers: Sequence[Lever], direction: int, gap: float, gaps: Gaps
) -> Change | None:
    """With `direction` 1, the piece should be stronger. `gap` is the present one."""
    levers = levers[:_MOST_LEVERS]
    brackets: list[_Bracket] = []
    for way in (direction, -direction):
        ends = [Change(it, way * it.room(way)) for it in levers if it.room(way)]
        found = dict(zip(ends, gaps(ends), strict=True))
        brackets = [
            _Bracket(it.lever, way, 0, gap, abs(it.steps), left)
            for it, left in found.items()
            if left <= 0
        ]
        if brackets:
            break
        # More of a number may be a drawback. That is worth trying where less did no good.
        helped = {it.lever for it, left in found.items() if left < gap}
        levers = [it for it in levers if it not in helped]
    if not brackets:
        return None
    for _ in range(_MOST_ROUNDS):
        fewest = min(it.enough for it in brackets)
        hopeful = sorted((it for it in brackets if it.short + 1 < fewest), key=lambda it: it.guess)
        hopeful = [it for it in hopeful if it.guess <= fewest][:2]
        trials = [min(it.guess, fewest - 1) for it in hopeful]
        changes = [
            Change(it.lever, it.direction * n) for it, n in zip(hopeful, trials, strict=True)
        ]
        for it, steps, left in zip(hopeful, trials, gaps(changes), strict=True):
            if left <= 0:
                it.enough, it.enough_gap = steps, left
            else:
                it.short, it.short_gap = steps, min(left, gap)
    best = min(brackets, key=lambda it: it.enough)
    return Change(best.lever, best.direction * best.enough)
