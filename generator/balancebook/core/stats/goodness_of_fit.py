"""Test whether logged plays differ from a model's prediction by more than luck."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from statistics import NormalDist, fmean, variance

from balancebook.core.stats import intervals
from balancebook.core.value import Value

# A true model is flagged in one log of twenty. With several cases, that chance is shared between
# the test of all the plays together and the tests of each case.
_LEVEL = 0.05
_POOLED_LEVEL = 0.04
_PER_CASE_LEVEL = 0.025
_POWER = 0.8
_LEAST_VARIANCE_FOR_NORMAL = 100  # from here on, a count is taken to be normally distributed
_MOST_PLAYS = 100_000


@dataclass(frozen=True)
class ModelSpread:
    """The spread of one play's number in the model. Each part is None where it is not known."""

    sd: float | None = None
    least: float | None = None
    most: float | None = None


_UNKNOWN = ModelSpread()


@dataclass(frozen=True)
class Sample:
    """The plays of one case."""

    outcomes: Sequence[float]
    predicted: Value
    is_chance: bool
    spread: ModelSpread = _UNKNOWN

    def rules_out(self, outcome: float) -> bool:
        if self.is_chance:
            return self.variance == 0 and outcome != float(self.predicted)
        least = self.spread.least
        most = self.spread.most
        slack = 1e-9 * (1 + abs(outcome))
        return (least is not None and outcome < least - slack) or (
            most is not None and outcome > most + slack
        )

    @property
    def size(self) -> int:
        return len(self.outcomes)

    @property
    def standard_error(self) -> float:
        """The standard error of a simulated prediction."""
        low, high = self.predicted.ends
        return float(high - low) / (2 * intervals.Z)

    @property
    def chance(self) -> float:
        """The middle of the prediction's interval, which is not 0 for an event that was never seen."""
        return min(max(float(sum(self.predicted.ends)) / 2, 0.0), 1.0)

    @cached_property
    def variance(self) -> float | None:
        """The variance of one play: the model's, or else the log's."""
        if self.is_chance:
            return self.chance * (1 - self.chance)
        if self.spread.sd is not None:
            return self.spread.sd**2
        return variance(self.outcomes) if self.size > 1 else None

    @property
    def observed(self) -> Value:
        mean = fmean(self.outcomes)
        if self.is_chance:
            return intervals.proportion(round(sum(self.outcomes)), self.size, 0)
        if self.variance is None:
            return Value.of(mean)
        error = _critical_value(_LEVEL, [self]) * math.sqrt(self.variance / self.size)
        return Value(mean, "simulated", (mean - error, mean + error), self.size, 0)


@dataclass(frozen=True)
class Fit:
    observed: float
    predicted: float
    is_estimated: bool
    is_significant: bool  # over all the plays
    outlying_cases: list[int]  # cases that stand out by themselves
    more_plays: int | None  # how many more it would take to tell a gap of this size from luck

    @property
    def is_flagged(self) -> bool:
        return self.is_significant or bool(self.outlying_cases)


def assess_fit(samples: Sequence[Sample]) -> Fit:
    plays = sum(it.size for it in samples)
    is_one_case = len(samples) == 1
    observed = math.fsum(outcome for it in samples for outcome in it.outcomes) / plays
    predicted = math.fsum(it.size * float(it.predicted) for it in samples) / plays
    level = _LEVEL if is_one_case else _POOLED_LEVEL
    outliers = [
        n
        for n, it in enumerate(samples)
        if not is_one_case and _is_significant([it], _PER_CASE_LEVEL / len(samples))
    ]
    more = None
    gap = abs(observed - predicted)
    if gap and (spread := sum(it.size * (it.variance or 0) for it in samples) / plays):
        needed = (
            spread
            * ((NormalDist().inv_cdf(1 - level / 2) + NormalDist().inv_cdf(_POWER)) / gap) ** 2
        )
        extra = max(1, math.ceil(needed - plays))
        more = round(extra, 2 - len(str(extra))) if needed < _MOST_PLAYS else None
    return Fit(
        observed,
        predicted,
        any(it.standard_error for it in samples),
        _is_significant(samples, level),
        outliers,
        more,
    )


def _is_significant(samples: Sequence[Sample], level: float) -> bool:
    if any(it.rules_out(outcome) for it in samples for outcome in set(it.outcomes)):
        return True
    samples = [it for it in samples if it.variance is not None]
    seen = math.fsum(outcome for it in samples for outcome in it.outcomes)
    spread = sum(it.size * (it.variance or 0) for it in samples)
    standard_error = sum(it.size * it.standard_error for it in samples)
    if (
        samples
        and samples[0].is_chance
        and spread < _LEAST_VARIANCE_FOR_NORMAL
        and standard_error**2 < spread / 4 + 0.01
    ):
        return _mid_p(samples, round(seen)) < level
    gap = abs(seen - math.fsum(it.size * float(it.predicted) for it in samples))
    noise = _critical_value(level, samples) * math.sqrt(spread + standard_error**2)
    return bool(samples) and gap > noise + 1e-9 * (1 + abs(seen))


def _critical_value(level: float, samples: Sequence[Sample]) -> float:
    """From the normal distribution, or from Student's where the variance comes from the log."""
    freedom = sum(it.size - 1 for it in samples if not it.is_chance and it.spread.sd is None)
    if not freedom:
        return NormalDist().inv_cdf(1 - level / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - level / 2))


def _mid_p(samples: Sequence[Sample], seen: int) -> float:
    """The two-sided mid-p value of the total count of successes. Each sample's count is binomial."""
    import numpy as np
    from scipy.special import bdtr  # the binomial CDF; `scipy.stats` is far slower to import

    cumulative = (bdtr(np.arange(it.size + 1), it.size, it.chance) for it in samples)
    chances = reduce(np.convolve, (np.diff(it, prepend=0) for it in cumulative))
    below = float(chances[:seen].sum() + chances[seen] / 2)
    return 2 * min(below, 1 - below)
