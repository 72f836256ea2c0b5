"""Estimates from arrays of simulated results."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balancebook.core.stats import intervals
from balancebook.core.value import Value


def tally(numbers: NDArray[Any]) -> dict[int, int]:
    """How often each whole number occurs."""
    if not numbers.size:
        return {}
    low = int(numbers.min())
    high = int(numbers.max())
    if numbers.dtype in (object, bool) or high - low > numbers.size:
        outcomes, counts = np.unique(numbers, return_counts=True)
        return dict(zip(outcomes.tolist(), counts.tolist(), strict=True))
    counts = np.bincount(numbers.reshape(-1) - low)
    (outcomes,) = counts.nonzero()
    return dict(zip((outcomes + low).tolist(), counts[outcomes].tolist(), strict=True))


def clustered_proportion(clusters: Counter[int], out_of: int, trials_each: int, seed: int) -> Value:
    """A share, from clusters of trials that are not independent within a cluster.

    Each cluster scores from 0 to `out_of`, and `clusters` counts those scores. The interval is
    Wilson's, for the number of independent trials that would vary as much.
    """
    total = clusters.total()
    share = sum(score * times for score, times in clusters.items()) / (total * out_of)
    variance = sum((score / out_of - share) ** 2 * n for score, n in clusters.items()) / total
    effective_each = min(share * (1 - share) / variance, trials_each) if variance else 1
    interval = intervals.wilson_interval(share * total * effective_each, total * effective_each)
    return Value(share, "simulated", interval, total * trials_each, seed)


def sample_mean(numbers: NDArray[Any], seed: int) -> Value:
    mean = float(numbers.mean())
    size = len(numbers)
    error = intervals.Z * math.sqrt(numbers.var() / max(size - 1, 1))
    # This allows for results too rare to have shown in the variance.
    error += max(1.0, float(np.ptp(numbers))) * intervals.UNSEEN / size
    return Value(mean, "simulated", (mean - error, mean + error), size, seed)
