"""The chance of each outcome of a number, and the figures that follow from it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from balancebook.core.numbers import FRACTION_BITS, Number, as_label, square_root
from balancebook.core.stats import intervals
from balancebook.core.value import OPEN_END, Method, Unsettled, Value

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
USE_A_PERCENTILE = "use a percentile, as in `.percentile(p=99)`"  # for a tail with no known end


# The chance given to an outcome that is possible, but too rare for a float to hold.
SMALLEST_CHANCE = math.ulp(0.0)
_MOST_BITS = 50_000_000  # in all the weights of an exact distribution


def as_outcome(number: Number | int) -> Outcome:
    """Floats are rounded to 12 digits, so that two calculations of one irrational number are equal."""
    if isinstance(number, int):
        return number
    return as_label(float(f"{number:.12g}") if isinstance(number, float) else number)


@dataclass(frozen=True)
class Distribution:
    """Weights are whole numbers (exact), chances (numeric) or counts (simulated), and never zero."""

    outcomes: tuple[Outcome, ...]
    weights: tuple[float, ...]
    method: Method
    seed: int = 0
    # The least and most that are possible, which a simulation may not have seen.
    bounds: tuple[Outcome, Outcome] | None = None
    # For a truncated tail: those of the mean, sd, min and max that the weights would get wrong.
    known: dict[str, Value] = field(default_factory=dict)
    rest: float = 0.0  # the chance of an outcome past the last, if it is not negligible
    unsettled: Unsettled | None = None

    @staticmethod
    def of(
        weights: Mapping[Outcome, float],
        method: Method,
        seed: int = 0,
        bounds: tuple[Outcome, Outcome] | None = None,
    ) -> "Distribution":
        outcomes = tuple(sorted(outcome for outcome, weight in weights.items() if weight))
        return Distribution(outcomes, tuple(weights[o] for o in outcomes), method, seed, bounds)

    @staticmethod
    def calculated(weights: Mapping[Outcome, Any], is_exact: bool = True) -> "Distribution":
        """From whole, fractional or float weights. It is exact unless they are floats, or very long."""
        kinds = set(map(type, weights.values()))
        if Fraction in kinds and float not in kinds:
            common = math.lcm(*{weight.denominator for weight in weights.values()})
            weights = {outcome: int(weight * common) for outcome, weight in weights.items()}
        total = sum(weights.values())
        if is_exact and float not in kinds:
            if total.bit_length() <= min(FRACTION_BITS, _MOST_BITS // len(weights)):
                return Distribution.of(weights, "exact")
        shares = {it: max(float(weight / total), SMALLEST_CHANCE) for it, weight in weights.items()}
        return Distribution.of(shares, "numeric")

    def negated(self) -> "Distribution":
        outcomes = tuple(-outcome for outcome in reversed(self.outcomes))
        bounds = (-self.bounds[1], -self.bounds[0]) if self.bounds else None
        return Distribution(outcomes, self.weights[::-1], self.method, self.seed, bounds)

    @cached_property
    def total(self) -> float:
        if self.method == "numeric":
            return math.fsum(self.weights) + self.rest
        return sum(self.weights)

    def exactly(self, n: Number | int) -> Value:
        return self._chance(n, self._before(n), self._after(n))

    def at_least(self, n: Number | int) -> Value:
        return self._chance(n, self._before(n), None)

    def at_most(self, n: Number | int) -> Value:
        return self._chance(n, 0, self._after(n))

    def above(self, n: Number | int) -> Value:
        return self._chance(n, self._after(n), None)

    def below(self, n: Number | int) -> Value:
        return self._chance(n, 0, self._before(n))

    def between(self, low: Number | int, high: Number | int) -> Value:
        """The chance of at least `low` and less than `high`."""
        return self._chance(high, self._before(low), self._before(high))

    def running(self, outcomes: Iterable[Outcome]) -> Iterator[tuple[Outcome, Value, Value, Value]]:
        """Some outcomes, each with its chance of exactly, at least and at most that."""
        below = [0, *accumulate(self.weights)]
        above = [*accumulate(reversed(self.weights), initial=self.rest or 0)][::-1]
        for outcome in outcomes:
            at = self._before(outcome)
            parts = (self.weights[at], above[at], below[at + 1])
            alls = (len(self.weights) == 1 and not self.rest, at == 0, not above[at + 1])
            exactly, least, most = map(self._share, parts, alls)
            yield outcome, exactly, least, most

    def _share(self, weight: float, is_all: bool) -> Value:
        if self.method == "simulated":
            return intervals.proportion(int(weight), int(self.total), self.seed)
        if self.method == "exact":
            return Value.of(Fraction(int(weight), int(self.total)))
        # Rounding must not turn a chance just under 1 into 1.
        return Value.of(1.0 if is_all else min(weight / self.total, math.nextafter(1.0, 0.0)))

    def _before(self, n: Number | int) -> int:
        return bisect_left(self.outcomes, as_outcome(n))

    def _after(self, n: Number | int) -> int:
        return bisect_right(self.outcomes, as_outcome(n))

    def _not_followed(self) -> Value:
        reason = f"the tail was followed only to {self.outcomes[-1]:,}"
        return Value.out_of_reach(reason, "ask about its mean, or a nearer part of it")

    def _chance(self, furthest: Number | int, start: int, stop: int | None) -> Value:
        if self.rest and furthest > self.outcomes[-1]:
            return self._not_followed()
        part = self.weights[start:stop]
        weight = math.fsum(part) if self.method == "numeric" else sum(part)
        if self.rest and stop is None:
            weight += self.rest
        return self._share(
            weight, len(part) == len(self.weights) and (stop is None or not self.rest)
        )

    def _moment(self, power: int, centre: Number | int = 0) -> Number:
        pairs = zip(self.outcomes, self.weights, strict=True)
        if self.method == "numeric":
            total = self.total
            return math.fsum(float(o - centre) ** power * (w / total) for o, w in pairs)
        # The sum is kept in whole numbers, because long fractions are slow to add.
        top, bottom = Fraction(centre).as_integer_ratio()
        moment = sum((o * bottom - top) ** power * int(w) for o, w in pairs)
        return Fraction(moment, int(self.total) * bottom**power)

    def mean(self) -> Value:
        return self.known.get("mean") or self._mean

    @cached_property
    def _mean(self) -> Value:
        mean = self._moment(1)
        if self.method != "simulated":
            return Value.of(mean)
        trials = self.total
        error = intervals.Z * math.sqrt(self._moment(2, mean) / max(trials - 1, 1))
        # The interval also allows for an extreme outcome that was too rare to be seen.
        below, above = (gap * intervals.UNSEEN / trials for gap in self._room_around(mean))
        low, high = self._bounds()
        return self._estimate(
            mean, max(low, mean - max(error, below)), min(high, mean + max(error, above))
        )

    def sd(self) -> Value:
        if "sd" in self.known:
            return self.known["sd"]
        mean = self._moment(1)
        variance = self._moment(2, mean)
        if self.method != "simulated":
            return Value.of(square_root(variance))
        trials = self.total
        error = intervals.Z * math.sqrt((self._moment(4, mean) - variance**2) / trials)
        error += float(variance) * (intervals.Z**2 + 2) / trials  # from estimating the mean
        unseen = max(self._room_around(mean)) ** 2 * intervals.UNSEEN / trials
        low = max(variance - error, 0.0)
        high = variance + max(error, unseen)
        return self._estimate(math.sqrt(variance), math.sqrt(low), math.sqrt(high))

    def min(self) -> Value:
        least = self.outcomes[0]
        return self.known.get("min") or self._outcome(least, self._bounds()[0], least)

    def max(self) -> Value:
        most = self.outcomes[-1]
        return self.known.get("max") or self._outcome(most, most, self._bounds()[1])

    def median(self) -> Value:
        return self.percentile(50)

    def percentile(self, p: Number | int) -> Value:
        """The smallest outcome reached with at least this cumulative chance."""
        if p >= 100 or p <= 0:
            return self.max() if p else self.min()
        running = list(accumulate(self.weights))
        needed = Fraction(p) / 100 * (Fraction(running[-1]) + Fraction(self.rest))
        if self.method == "numeric":
            needed *= 1 - Fraction(1, 10**12)
        if needed > running[-1]:
            return self._not_followed()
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
        if high >= OPEN_END:
            # With no known bound, allow for the range seen again on each side.
            return (max(float(self.outcomes[-1] - self.outcomes[0]), 1.0),) * 2
        return float(mean - low), float(high - mean)

    def _outcome(self, outcome: Outcome, low: Outcome, high: Outcome) -> Value:
        if self.method == "simulated":
            return self._estimate(outcome, low, high)
        return Value.of(outcome if self.method == "exact" else float(outcome))

    def _estimate(self, number: Number, low: Number, high: Number) -> Value:
        interval = (float(low), float(high))
        return Value(float(number), "simulated", interval, int(self.total), self.seed)
