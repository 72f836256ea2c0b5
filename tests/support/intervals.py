"""Hold estimates and their 95% intervals against the truth."""

import math
from statistics import fmean

Z = 1.96
# One estimate in a thousand is further than this many standard errors from the truth.
RARELY = 3.3


def errors_off(value, interval, truth):
    """How many standard errors away the truth is, going by that side of the interval."""
    gap = float(truth) - value
    reach = interval[gap > 0] - value
    if abs(gap) < 1e-9:
        return 0.0
    return Z * gap / abs(reach) if reach else math.inf


def is_near(figure, truth, widest):
    """For `eval`'s JSON. `widest` stops a wide interval from excusing a wrong estimate."""
    low, high = figure["interval"]
    return abs(errors_off(figure["value"], (low, high), truth)) < RARELY and high - low <= widest


def typical_error(estimates, truths):
    """Near 1 if the intervals are right, less if they are too wide, and more if too narrow."""
    pairs = zip(estimates, truths, strict=True)
    return math.sqrt(fmean(errors_off(float(it), it.ends, truth) ** 2 for it, truth in pairs))


def coverage(estimates, truths):
    pairs = zip(estimates, truths, strict=True)
    return fmean(it.ends[0] - 1e-9 <= truth <= it.ends[1] + 1e-9 for it, truth in pairs)
