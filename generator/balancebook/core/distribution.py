"""The chance of each outcome of a number, and the figures that follow from it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from balancebook.core import intervals
from balancebook.core.numbers import Number, square_root
from balancebook.core.value import Method, Value

Outcome = int | Fraction

# Each statistic, with the argument that it takes.
STATISTICS: dict[str, str | None] = {
    "mean": None,
    "sd": None,
    "min": None,
    "max": None,
    "median": None,
    "percentile": "p",
    "exactly": "n",
    "at_least": "n",
    "at_most": "n",
}
CHANCE_STATISTICS = ("exactly", "at_least", "at_most")


@dataclass(frozen=True)
class Distribution:
    """Weights are ways (exact), chances (numeric) or sightings (simulated), and never zero."""

    outcomes: tuple[Outcome, ...]
    weights: tuple[float, ...]
    method: Method
    seed: int = 0
    # A simulation may miss the extremes, so it says what they cannot pass.
    bounds: tuple[Outcome, Outcome] | None = None

    @staticmethod
    def of(
        weights: Mapping[Outcome, float],
        method: Method,
        seed: int = 0,
        bounds: tuple[Outcome, Outcome] | None = None,
    ) -> "Distribution":
        outcomes = tuple(sorted(outcome for outcome, weight in weights.items() if weight))
        return Distribution(outcomes, tuple(weights[o] for o in outcomes), method, seed, bounds)

    def negated(self) -> "Distribution":
        outcomes = tuple(-outcome for outcome in reversed(self.outcomes))
        bounds = (-self.bounds[1], -self.bounds[0]) if self.bounds else None
        return Distribution(outcomes, self.weights[::-1], self.method, self.seed, bounds)

    @property
    def total(self) -> float:
        return math.fsum(self.weights) if self.method == "numeric" else sum(self.weights)

    def exactly(self, n: Number | int) -> Value:
        return self._chance(bisect_left(self.outcomes, n), bisect_right(self.outcomes, n))

    def at_least(self, n: Number | int) -> Value:
        return self._chance(bisect_left(self.outcomes, n), len(self.outcomes))

    def at_most(self, n: Number | int) -> Value:
        return self._chance(0, bisect_right(self.outcomes, n))

    def above(self, n: Number | int) -> Value:
        return self._chance(bisect_right(self.outcomes, n), len(self.outcomes))

    def below(self, n: Number | int) -> Value:
        return self._chance(0, bisect_left(self.outcomes, n))

    def between(self, low: Number | int, high: Number | int) -> Value:
        """The chance of at least `low` and less than `high`."""
        return self._chance(bisect_left(self.outcomes, low), bisect_left(self.outcomes, high))

    def _chance(self, start: int, stop: int) -> Value:
        part = self.weights[start:stop]
        if self.method == "simulated":
            return intervals.share_seen(int(sum(part)), int(self.total), self.seed)
        if self.method == "exact":
            return Value.of(Fraction(int(sum(part)), int(self.total)))
        if len(part) == len(self.weights):
            return Value.of(1.0)
        # Rounding must not turn the likely into the certain.
        return Value.of(min(math.fsum(part) / self.total, math.nextafter(1.0, 0.0)))

    def _moment(self, power: int, centre: Number | int = 0) -> Number:
        pairs = zip(self.outcomes, self.weights, strict=True)
        if self.method == "numeric":
            total = self.total
            return math.fsum(float(o - centre) ** power * (w / total) for o, w in pairs)
        return Fraction(sum((o - centre) ** power * int(w) for o, w in pairs)) / int(self.total)

    def mean(self) -> Value:
        mean = self._moment(1)
        if self.method != "simulated":
            return Value.of(mean)
        trials = self.total
        error = intervals.Z * math.sqrt(self._moment(2, mean) / max(trials - 1, 1))
        # An extreme too rare to have been seen may still pull the mean.
        below, above = (gap * intervals.UNSEEN / trials for gap in self._room_around(mean))
        low, high = self._bounds()
        return self._estimate(
            mean, max(low, mean - max(error, below)), min(high, mean + max(error, above))
        )

    def sd(self) -> Value:
        mean = self._moment(1)
        variance = self._moment(2, mean)
        if self.method != "simulated":
            return Value.of(square_root(variance))
        trials = self.total
        error = intervals.Z * math.sqrt((self._moment(4, mean) - variance**2) / trials)
        error += float(variance) * (intervals.Z**2 + 2) / trials  # from estimating the mean
        unseen = max(self._room_around(mean)) ** 2 * intervals.UNSEEN / trials
        low, high = max(variance - error, 0.0), variance + max(error, unseen)
        return self._estimate(math.sqrt(variance), math.sqrt(low), math.sqrt(high))

    def min(self) -> Value:
        return self._outcome(self.outcomes[0], self._bounds()[0], self.outcomes[0])

    def max(self) -> Value:
        return self._outcome(self.outcomes[-1], self.outcomes[-1], self._bounds()[1])

    def median(self) -> Value:
        return self.percentile(50)

    def percentile(self, p: Number | int) -> Value:
        """The smallest outcome reached with at least this cumulative chance."""
        if p >= 100:
            return self.max()
        running = list(accumulate(self.weights))
        needed = Fraction(p) / 100 * Fraction(running[-1])
        if self.method == "numeric":
            needed *= 1 - Fraction(1, 10**12)
        outcome = self.outcomes[bisect_left(running, needed)]
        if self.method != "simulated":
            return self._outcome(outcome, outcome, outcome)
        first, last = intervals.ranks_around(float(p) / 100, int(running[-1]))
        low, high = self._bounds()
        return self._outcome(
            outcome,
            self.outcomes[bisect_left(running, first)] if first >= 1 else low,
            self.outcomes[bisect_left(running, last)] if last <= running[-1] else high,
        )

    def _bounds(self) -> tuple[Outcome, Outcome]:
        return self.bounds or (self.outcomes[0], self.outcomes[-1])

    def _room_around(self, mean: Number) -> tuple[float, float]:
        low, high = self._bounds()
        return float(mean - low), float(high - mean)

    def _outcome(self, outcome: Outcome, low: Outcome, high: Outcome) -> Value:
        if self.method == "simulated":
            return self._estimate(outcome, low, high)
        return Value.of(outcome if self.method == "exact" else float(outcome))

    def _estimate(self, number: Number, low: Number, high: Number) -> Value:
        interval = (float(low), float(high))
        return Value(float(number), "simulated", interval, int(self.total), self.seed)
