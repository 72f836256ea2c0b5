"""Foresee that a process has too many states, without finding them all."""

import heapq
import random
from collections import Counter

from balancebook.engines.budget import Budget
from balancebook.engines.dice.chains.state_space import StateSpace
from balancebook.engines.dice.exact.closures import ValueRow
from balancebook.engines.markov.solvers import NEGLIGIBLE

_SAMPLE = 200
_DEEPEST = 30
# A sample of a sample is more alike than the whole, so each depth's estimate falls further short.
# These make up for it, as measured on decks whose states can be counted by formula.
_SHORTFALL = 1.4
_MOST_SHORTFALL = 8
_STEPS_TO_PRICE = 1_000


def is_too_large(space: StateSpace, states: int, budget: Budget) -> bool:
    """Whether a deck that runs down has more states than this, or than the budget would pay for.

    It follows a sample of the states at each depth. How seldom their successors coincide gives
    Chao's estimate of the next depth's size. The seed is fixed, so any machine decides alike.
    """
    rng = random.Random(0)
    before = budget.left
    expanded = 0
    level = {space.states[number]: 1.0 for number in space.chain.start}  # each with its chance
    parents = Counter(level)
    seen = set(level)
    size = float(len(level))
    total = 0.0
    with_ends = 0.0
    shortfall = 1.0
    for _ in range(_DEEPEST):
        # A state with many parents is easily found, so the others are favoured.
        sample = heapq.nlargest(_SAMPLE, level, lambda it: rng.random() ** parents[it] ** 3)  # noqa: B023
        if len(sample) < len(level):
            shortfall = min(shortfall * _SHORTFALL, _MOST_SHORTFALL)
        parents = Counter[ValueRow]()
        chances = dict[ValueRow, float]()
        for state in sample:
            following, weights = space.successors(state)
            parents.update({it for it in following if it not in seen and not space.is_over(it)})
            ways = sum(weights)
            for it, weight in zip(following, weights, strict=True):
                chances[it] = chances.get(it, 0) + level[state] * weight / ways
        level = {
            it: chance for it, chance in chances.items() if it in parents and chance > NEGLIGIBLE
        }
        if not level:
            return False
        seen.update(level)
        times = Counter(parents[it] for it in level)
        unseen = times[1] * (times[1] - 1) / (2 * (times[2] + 1))
        size = min(len(level) + unseen, len(level) * size / len(sample))
        total += size * shortfall
        with_ends += size * shortfall * len(chances) / len(level)
        # The first depths' steps may be remembered, and so cost less than the rest will.
        if (expanded := expanded + len(sample)) < _STEPS_TO_PRICE:
            before = budget.left
        priced = max(expanded - _STEPS_TO_PRICE + _SAMPLE, 1)
        if with_ends > states or total * (before - budget.left) / priced > budget.left:
            return True
    return False
