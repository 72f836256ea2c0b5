"""Whether what happened at the table is within a model's ordinary luck."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist, fmean, variance

from balancebook.core import intervals
from balancebook.core.value import Value

# One log in twenty from a true model is flagged. With several cases, some of that goes to them.
_LEVEL, _LEVEL_OF_THE_WHOLE, _LEVEL_OF_THE_CASES = 0.05, 0.04, 0.025
_POWER = 0.8
_NEAR_ENOUGH_TO_NORMAL = 100  # the variance of a count
_MOST_PLAYS = 100_000


@dataclass(frozen=True)
class Spread:
    """What the model says of one play's number, where it knows."""

    swing: float | None = None
    least: float | None = None
    most: float | None = None


_UNKNOWN = Spread()


@dataclass(frozen=True)
class Sample:
    """The plays of one case."""

    outcomes: Sequence[float]
    predicted: Value
    is_chance: bool
    spread: Spread = _UNKNOWN

    def rules_out(self, outcome: float) -> bool:
        if self.is_chance:
            return self.variance == 0 and outcome != float(self.predicted)
        least, most, slack = self.spread.least, self.spread.most, 1e-9 * (1 + abs(outcome))
        return (least is not None and outcome < least - slack) or (
            most is not None and outcome > most + slack
        )

    @property
    def size(self) -> int:
        return len(self.outcomes)

    @property
    def doubt(self) -> float:
        """The standard error of a simulated prediction."""
        low, high = self.predicted.ends
        return float(high - low) / (2 * intervals.Z)

    @cached_property
    def variance(self) -> float | None:
        """Of one play: the model's, or else as seen."""
        if self.is_chance:
            chance = min(max(float(sum(self.predicted.ends)) / 2, 0.0), 1.0)
            return chance * (1 - chance)
        if self.spread.swing is not None:
            return self.spread.swing**2
        return variance(self.outcomes) if self.size > 1 else None

    @property
    def observed(self) -> Value:
        mean = fmean(self.outcomes)
        if self.is_chance:
            return intervals.share_seen(round(sum(self.outcomes)), self.size, 0)
        if self.variance is None:
            return Value.of(mean)
        error = _limit(_LEVEL, [self]) * math.sqrt(self.variance / self.size)
        return Value(mean, "simulated", (mean - error, mean + error), self.size, 0)


@dataclass(frozen=True)
class Verdict:
    observed: float
    predicted: float
    is_estimated: bool
    is_clear: bool  # over all the plays
    odd_ones: list[int]  # cases that stand out by themselves
    more_plays: int | None  # to tell a gap of this size from luck

    @property
    def is_flagged(self) -> bool:
        return self.is_clear or bool(self.odd_ones)


def weigh(samples: Sequence[Sample]) -> Verdict:
    plays, is_alone = sum(it.size for it in samples), len(samples) == 1
    observed = math.fsum(outcome for it in samples for outcome in it.outcomes) / plays
    predicted = math.fsum(it.size * float(it.predicted) for it in samples) / plays
    level = _LEVEL if is_alone else _LEVEL_OF_THE_WHOLE
    odd = [
        n
        for n, it in enumerate(samples)
        if not is_alone and _is_beyond([it], _LEVEL_OF_THE_CASES / len(samples))
    ]
    more, gap = None, abs(observed - predicted)
    if gap and (spread := sum(it.size * (it.variance or 0) for it in samples) / plays):
        needed = (
            spread
            * ((NormalDist().inv_cdf(1 - level / 2) + NormalDist().inv_cdf(_POWER)) / gap) ** 2
        )
        extra = max(1, math.ceil(needed - plays))
        more = round(extra, 2 - len(str(extra))) if needed < _MOST_PLAYS else None
    return Verdict(
        observed, predicted, any(it.doubt for it in samples), _is_beyond(samples, level), odd, more
    )


def _is_beyond(samples: Sequence[Sample], level: float) -> bool:
    if any(it.rules_out(outcome) for it in samples for outcome in set(it.outcomes)):
        return True
    samples = [it for it in samples if it.variance is not None]
    seen = math.fsum(outcome for it in samples for outcome in it.outcomes)
    spread = sum(it.size * (it.variance or 0) for it in samples)
    doubt = sum(it.size * it.doubt for it in samples)
    if (
        samples
        and samples[0].is_chance
        and spread < _NEAR_ENOUGH_TO_NORMAL
        and doubt**2 < spread / 4 + 0.01
    ):
        return _mid_p(samples, round(seen)) < level
    gap = abs(seen - math.fsum(it.size * float(it.predicted) for it in samples))
    return bool(samples) and gap > _limit(level, samples) * math.sqrt(spread + doubt**2) + 1e-9 * (
        1 + abs(seen)
    )


def _limit(level: float, samples: Sequence[Sample]) -> float:
    """In standard errors: the normal's, or Student's where the spread comes from the plays."""
    freedom = sum(it.size - 1 for it in samples if not it.is_chance and it.spread.swing is None)
    if not freedom:
        return NormalDist().inv_cdf(1 - level / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - level / 2))


def _mid_p(samples: Sequence[Sample], seen: int) -> float:
    """The chance of a count this far out on either side, with the count itself weighing half."""
    counts = {0: 1.0}
    for sample in samples:
        before, counts = counts, {}
        for more, chance in _binomial(sample).items():
            for count, share in before.items():
                counts[count + more] = counts.get(count + more, 0.0) + share * chance
        counts = {count: share for count, share in counts.items() if share > 1e-15}
    below = (
        sum(share for count, share in counts.items() if count < seen) + counts.get(seen, 0.0) / 2
    )
    return 2 * min(below, 1 - below)


def _binomial(sample: Sample) -> dict[int, float]:
    size, chance = sample.size, float(sum(sample.predicted.ends)) / 2
    if not 0 < chance < 1:
        return {size * (chance >= 1): 1.0}
    logs = (
        math.lgamma(size + 1)
        - math.lgamma(n + 1)
        - math.lgamma(size - n + 1)
        + n * math.log(chance)
        + (size - n) * math.log1p(-chance)
        for n in range(size + 1)
    )
    return {n: math.exp(log) for n, log in enumerate(logs) if log > -40}
