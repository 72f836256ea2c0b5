"""How many pieces the first side holds, for each number of containers that it takes."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import lru_cache
from typing import Any

from balancebook.core.numbers import Number, common_step
from balancebook.engines.split.deal import Deal
from balancebook.engines.split.piles import PYTHON_STEP

HoldingWeights = dict[int, dict[int, Number]]

_FRACTION_STEP = 25 * PYTHON_STEP
_MOST_BITS = 3_000


def holdings(deal: Deal, budget: float) -> HoldingWeights | None:
    """Fractions where the budget allows, else floats, else None."""
    weights = deal.weights
    if weights is None or len(set(weights)) == 1:
        return _evenly(deal.containers, deal.taken)
    step = common_step(list(weights))
    groups = Counter(zip(deal.containers, (int(weight / step) for weight in weights), strict=True))
    steps = _states(list(groups.values()), max(deal.taken)) * len(groups)
    if steps * _FRACTION_STEP <= budget and (found := _by_weight(deal, groups, exact=True)):
        return found
    return _by_weight(deal, groups, exact=False) if steps * 2 * PYTHON_STEP <= budget else None


@lru_cache(maxsize=8)  # `tune` tries many bags in the same containers
def _evenly(containers: tuple[int, ...], counts: tuple[int, ...]) -> HoldingWeights:
    most = max(counts)
    ways: list[Counter[int]] = [Counter({0: 1}), *(Counter() for _ in range(most))]
    for seen, size in enumerate(containers):
        for taken in range(min(seen, most - 1), -1, -1):
            for held, number in ways[taken].items():
                ways[taken + 1][held + size] += number
    every = {taken: math.comb(len(containers), taken) for taken in counts}
    return {
        taken: {held: Fraction(number, every[taken]) for held, number in ways[taken].items()}
        for taken in counts
    }


def _states(counts: list[int], most: int) -> int:
    """The number of ways to have taken fewer than `most` from groups of these sizes."""
    ways = [1] + [0] * most
    for count in counts:
        ways = [sum(ways[max(0, taken - count) : taken + 1]) for taken in range(most + 1)]
    return sum(ways[:most])


def _by_weight(deal: Deal, groups: Counter[tuple[int, int]], exact: bool) -> HoldingWeights | None:
    """Take containers one by one. Those alike in size and weight need not be told apart."""
    sizes, weights = zip(*groups, strict=True)
    states: dict[tuple[int, ...], Any] = {tuple(groups.values()): Fraction(1) if exact else 1.0}
    found: HoldingWeights = {}
    for taken in range(max(deal.taken) + 1):
        if taken:
            after: dict[tuple[int, ...], Any] = defaultdict(int)
            for left, chance in states.items():
                shares = [count * weight for count, weight in zip(left, weights, strict=True)]
                every = sum(shares)
                for group, share in enumerate(shares):
                    if share:
                        fewer = (*left[:group], left[group] - 1, *left[group + 1 :])
                        after[fewer] += chance * (
                            Fraction(share, every) if exact else share / every
                        )
            states = after
        by_held: dict[int, Any] = defaultdict(int)
        for left, chance in states.items():
            held = deal.dealt - sum(count * size for count, size in zip(left, sizes, strict=True))
            by_held[held] += chance
            if exact and by_held[held].denominator.bit_length() > _MOST_BITS:
                return None
        if taken in deal.taken:
            found[taken] = dict(by_held)
    return found
