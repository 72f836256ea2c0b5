"""Shares and changes with their intervals. Games on one board are not independent; boards are."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from statistics import NormalDist

import numpy as np

from balancebook.core import intervals
from balancebook.core.value import Value
from balancebook.engines.territory.records import Array

# From a batch of results to a whole number for each board.
Measure = Callable[[Array], Array]


def count(numbers: Array) -> Counter[int]:
    return Counter(
        dict(zip(*(it.tolist() for it in np.unique(numbers, return_counts=True)), strict=True))
    )


def tally(batches: Iterable[Array], measures: Mapping[str, Measure]) -> dict[str, Counter[int]]:
    found: dict[str, Counter[int]] = {name: Counter() for name in measures}
    for results in batches:
        for name, measure in measures.items():
            found[name].update(count(measure(results)))
    return found


def share_by_board(boards: Counter[int], out_of: int, games: int, seed: int) -> Value:
    """Each board scores from 0 to `out_of`, over so many games.

    The interval is Wilson's, for as many independent games as would vary this much.
    """
    total = boards.total()
    share = sum(score * times for score, times in boards.items()) / (total * out_of)
    spread = sum((score / out_of - share) ** 2 * times for score, times in boards.items()) / total
    worth = min(share * (1 - share) / spread, games) if spread else 1
    interval = intervals.around_share(share * total * worth, total * worth)
    return Value(share, "simulated", interval, total * games, seed)


def mean_of(numbers: Array, seed: int, comparisons: int = 1) -> Value:
    """The interval is wide enough to hold for so many comparisons at once."""
    z = NormalDist().inv_cdf(1 - 0.025 / comparisons)
    mean, size = float(numbers.mean()), len(numbers)
    reach = max(1.0, float(np.ptp(numbers)))
    # The second term covers what is too rare to have shown in the spread.
    error = z * math.sqrt(numbers.var() / max(size - 1, 1)) + reach * intervals.UNSEEN / size
    return Value(mean, "simulated", (mean - error, mean + error), size, seed)


def is_clear(change: Value) -> bool:
    return change.number is not None and (change.ends[0] > 0 or change.ends[1] < 0)
