"""Averages over long runs, whose steps are not independent."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.intervals import Z

# A smaller drift than this many standard deviations is only allowed for in the interval.
_LARGEST_DRIFT = 0.25

# Each run's mean over its first half (row 0) and its second (row 1).
HalfMeans = NDArray[Any]


def is_drifting(steps: Distribution, halves: HalfMeans) -> bool:
    """Whether the mean is still clearly moving, so that there is no long-run average to estimate."""
    changes = halves[1] - halves[0]
    standard_error = changes.std() / math.sqrt(len(changes))
    return bool(
        abs(changes.mean()) > max(2 * Z * standard_error, _LARGEST_DRIFT * float(steps.sd()))
    )


def at_effective_size(steps: Distribution, halves: HalfMeans, most: int) -> Distribution:
    """The steps' counts, scaled down to the number of independent trials that they are worth."""
    # The drift is added, because a small one can hide in the noise and a cycle can be cut short.
    squared_error = halves.mean(0).var() / halves.shape[1] + (halves[1] - halves[0]).mean() ** 2
    size = max(1.0, min(most, float(steps.sd()) ** 2 / squared_error if squared_error else most))
    running = np.rint(np.cumsum([0, *steps.weights]) * (size / steps.total))
    counts = dict(zip(steps.outcomes, np.diff(running).astype(int).tolist(), strict=True))
    return Distribution.of(counts, "simulated", steps.seed, steps.bounds)
