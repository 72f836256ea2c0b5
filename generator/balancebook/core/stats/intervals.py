"""95% intervals for what a simulation saw."""

import math

from balancebook.core.value import Value

Z = 1.959963984540054
# The upper 95% limit on the expected count of an event that was never seen: -ln(0.025).
UNSEEN = 3.6888794541139363
# Wilson's lower limit is too high for 1 to 3 events, so these Poisson limits replace it.
_POISSON_LIMITS = {1: 0.0253, 2: 0.2422, 3: 0.6186}


def _lower_limit(seen: float, trials: float) -> float:
    if seen == 0:
        return 0.0
    spread = Z * math.sqrt(seen * (trials - seen) / trials + Z * Z / 4)
    wilson = (seen + Z * Z / 2 - spread) / (trials + Z * Z)
    return min(wilson, _POISSON_LIMITS.get(math.ceil(seen), math.inf) / trials)


def wilson_interval(seen: float, trials: float) -> tuple[float, float]:
    return _lower_limit(seen, trials), 1 - _lower_limit(trials - seen, trials)


def proportion(seen: int, trials: int, seed: int) -> Value:
    """The chance of an event seen so many times."""
    return Value(seen / trials, "simulated", wilson_interval(seen, trials), trials, seed)


def ranks_around(share: float, trials: int) -> tuple[int, int]:
    """The ranks, from 1, between which a percentile lies. They may fall outside the sample."""
    spread = Z * math.sqrt(trials * share * (1 - share))
    return math.floor(trials * share - spread), math.ceil(trials * share + spread) + 1
