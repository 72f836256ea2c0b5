"""Intervals for results that were calculated from estimates, by a parametric bootstrap.

The calculation is repeated on *replicas*: inputs that have been moved as luck might have moved them.
Replicas come in pairs that move opposite ways.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from balancebook.core.numbers import Number
from balancebook.core.stats.distribution import Distribution, Outcome
from balancebook.core.stats.intervals import Z
from balancebook.core.value import Value

PAIRS = 20
REPLICAS = 2 * PAIRS
_T = 2.093  # Student's t at 95%, for that many pairs


def standardised(deviations: Sequence[float]) -> list[float]:
    """The deviations scaled to a mean square of 1. Empty if they are all zero."""
    scale = math.sqrt(sum(it * it for it in deviations) / len(deviations))
    return [it / scale for it in deviations] if scale else []


def moved(value: Value, errors: float, is_chance: bool) -> float:
    """An estimate moved by so many standard errors. An interval may be lopsided, so each side has its own."""
    low, high = map(float, value.ends)
    reach = high - float(value) if errors > 0 else float(value) - low
    number = float(value) + errors * reach / Z
    if is_chance:
        return min(max(number, 0.0), 1.0)
    return max(number, 0.0) if low >= 0 else number


def _reach(deviations: list[float]) -> float:
    """How far the interval goes on the side where the deviations are positive."""
    reach = _T * math.sqrt(2 * sum(it * it for it in deviations if it > 0) / len(deviations))
    *_, second, furthest = sorted([0.0, *deviations])
    # Replicas that share the furthest value have met a limit, such as a share of 0.
    return furthest if second == furthest else max(reach, second)


@dataclass(frozen=True)
class Sampling:
    """The simulation, or the games played, that the estimates came from."""

    trials: int | None
    seed: int | None

    def widened(self, value: Value, replicas: Iterable[Value], is_chance: bool) -> Value:
        """The value as an estimate. Any interval of its own is added to the replicas' spread."""
        if value.number is None:
            return replace(value, method="simulated")
        number = float(value)
        low, high = map(float, value.ends)
        deviations = [float(it) - number for it in replicas if it.number is not None] or [0.0]
        low = number - math.hypot(number - low, _reach([-it for it in deviations]))
        high = number + math.hypot(high - number, _reach(deviations))
        interval = (max(low, 0.0), min(high, 1.0)) if is_chance else (low, high)
        if value.trials and value.trials <= (self.trials or value.trials):
            return replace(value, number=number, method="simulated", interval=interval)
        return Value(number, "simulated", interval, self.trials, self.seed, "", value.unsettled)


@dataclass(frozen=True)
class Resampled(Distribution):
    """A distribution whose every statistic allows for the spread between its replicas."""

    versions: tuple[Distribution, ...] = ()  # as calculated, and then its replicas
    sampling: Sampling = Sampling(None, None)

    @staticmethod
    def around(versions: Sequence[Distribution], sampling: Sampling) -> "Resampled":
        it = versions[0]
        parts = (it.seed, it.bounds, it.known, it.rest, it.unsettled, tuple(versions), sampling)
        return Resampled(it.outcomes, it.weights, "simulated", *parts)

    def _widened(
        self, statistic: Callable[[Distribution], Value], is_chance: bool = False
    ) -> Value:
        value, *replicas = map(statistic, self.versions)
        return self.sampling.widened(value, replicas, is_chance)

    @cached_property
    def total(self) -> float:
        return self.versions[0].total

    def exactly(self, n: Number | int) -> Value:
        return self._widened(lambda it: it.exactly(n), is_chance=True)

    def at_least(self, n: Number | int) -> Value:
        return self._widened(lambda it: it.at_least(n), is_chance=True)

    def at_most(self, n: Number | int) -> Value:
        return self._widened(lambda it: it.at_most(n), is_chance=True)

    def above(self, n: Number | int) -> Value:
        return self._widened(lambda it: it.above(n), is_chance=True)

    def below(self, n: Number | int) -> Value:
        return self._widened(lambda it: it.below(n), is_chance=True)

    def between(self, low: Number | int, high: Number | int) -> Value:
        return self._widened(lambda it: it.between(low, high), is_chance=True)

    def running(self, outcomes: Iterable[Outcome]) -> Iterator[tuple[Outcome, Value, Value, Value]]:
        return ((it, self.exactly(it), self.at_least(it), self.at_most(it)) for it in outcomes)

    def mean(self) -> Value:
        return self._widened(Distribution.mean)

    def sd(self) -> Value:
        return self._widened(Distribution.sd)

    def min(self) -> Value:
        return self._widened(Distribution.min)

    def max(self) -> Value:
        return self._widened(Distribution.max)

    def percentile(self, p: Number | int) -> Value:
        return self._widened(lambda it: it.percentile(p))
