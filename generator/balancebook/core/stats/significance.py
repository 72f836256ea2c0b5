"""Did it really change? This is the only rule, for pages, findings and the diff alike.

Any exact change is real. A change between estimates is real when its interval leaves out zero, once
the interval is widened for the number of comparisons made together (Bonferroni).
"""

import math
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

from balancebook.core.numbers import TOLERANCE
from balancebook.core.stats.intervals import Z
from balancebook.core.value import Value, weakest

# The chance that noise alone is called real, anywhere among the comparisons made together.
FALSE_ALARMS = 0.05


@dataclass(frozen=True)
class Change:
    size: Value  # after less before, with its 95% interval
    is_real: bool

    @property
    def direction(self) -> int:
        """1 for a real rise, -1 for a real fall, and otherwise 0."""
        if not self.is_real or self.size.number is None:
            return 0
        return 1 if self.size.number > 0 else -1


def change_between(
    before: Value, after: Value, comparisons: int = 1, paired: Value | None = None
) -> Change:
    """`paired` is the difference with its own interval, for estimates that are not independent."""
    size = paired or difference(after, before)
    if size.number is None:
        return Change(size, is_real=(before.number is None) != (after.number is None))
    if size.method == "exact":
        return Change(size, is_real=size.number != 0)
    low, high = size.ends
    reach_toward_zero = size.number - low if size.number > 0 else high - size.number
    noise = float(reach_toward_zero) * _widening(comparisons)
    rounding = TOLERANCE * max(1.0, abs(float(before)))
    return Change(size, is_real=abs(float(size)) > noise + rounding)


@cache
def _widening(comparisons: int) -> float:
    return NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / max(comparisons, 1)) / Z


def difference(after: Value, before: Value, correlation: float = 0.0) -> Value:
    """After less before. The interval is built from the two intervals, by Newcombe's method.

    Estimates made with the same seed tend to err together, and then it is wider than it need be.
    """
    method = weakest([after.method, before.method])
    if after.number is None or before.number is None:
        return Value.undefined(after.reason or before.reason, method)
    if method != "simulated":
        return Value(after.number - before.number, method)

    def combined(one: float, other: float) -> float:
        return math.sqrt(max(one * one + other * other - 2 * correlation * one * other, 0.0))

    after_below, after_above = _reaches(after)
    before_below, before_above = _reaches(before)
    size = float(after) - float(before)
    sampled = after if after.trials else before
    interval = (
        size - combined(after_below, before_above),
        size + combined(after_above, before_below),
    )
    return Value(size, method, interval, sampled.trials, sampled.seed)


def _reaches(value: Value) -> tuple[float, float]:
    low, high = value.ends
    return float(value) - float(low), float(high) - float(value)


def gap_between_shares(lower: Value, higher: Value, comparisons: int = 1) -> Change:
    """For two events of which at most one happens in each trial, such as two seats' wins.

    When one is seen more often by luck, the other is seen less often, which widens the interval.
    """
    correlation = 0.0
    if higher.method == "simulated" and higher.number is not None and lower.number is not None:
        a = float(higher)
        b = float(lower)
        correlation = -1.0 if a + b >= 1 else -math.sqrt(a * b / ((1 - a) * (1 - b)))
    return change_between(lower, higher, comparisons, difference(higher, lower, correlation))
