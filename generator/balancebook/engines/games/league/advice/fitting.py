"""Find a short decision list that gives up little, by the learner's ratings."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.league.advice.follower import ALWAYS, NO_BOUND, Fallback, Tip
from balancebook.engines.games.program import layout

_MOST_TIPS = 10
_MOST_OPTIONS = 16  # that a tip may name
_SELDOM = 0.03  # an option that is on offer less often is not worth remembering
_MOST_LEVELS = 8  # of a fact, that a condition may name
# As shares of what random play gives up: what a tip must save, and what its condition must save besides.
_FOR_A_TIP = 0.004
_FOR_A_CONDITION = 0.008


class Examples(NamedTuple):
    """Some decisions at one choice. The first three are by option, with each decision's together."""

    decisions: Array  # from 0
    codes: Array
    regrets: Array
    facts: Array  # by decision


def _means(examples: Examples, among: Array) -> Array:
    """For each decision, the average regret of these options, or NaN."""
    size = len(examples.facts)
    counts = np.bincount(examples.decisions, among, size)
    totals = np.bincount(examples.decisions, among * examples.regrets, size)
    return np.divide(totals, counts, out=np.full(size, np.nan), where=counts > 0)


def _by_rank(examples: Examples, ranks: Array) -> Array:
    ranks = np.where(examples.codes == layout.PASS, -np.inf, ranks)
    best = np.full(len(examples.facts), -np.inf)
    np.maximum.at(best, examples.decisions, ranks)
    return _means(examples, ranks == best[examples.decisions])


def _conditions(facts: Array) -> Iterator[tuple[int, int, int]]:
    yield ALWAYS, -NO_BOUND, NO_BOUND
    for fact, column in enumerate(facts.T):
        levels = np.unique(column).astype(int).tolist()
        if is_fine := len(levels) > _MOST_LEVELS:
            shares = np.linspace(0, 1, 2 * _MOST_LEVELS)
            levels = np.unique(np.quantile(column, shares, method="nearest")).astype(int).tolist()
        for place, level in enumerate(levels):
            if place:
                yield fact, level, NO_BOUND
            if place < len(levels) - 1:
                yield fact, -NO_BOUND, level
            if 0 < place < len(levels) - 1 and not is_fine:
                yield fact, level, level


class _Fitter:
    def __init__(self, examples: Examples, otherwise: Array, scale: float) -> None:
        self._facts = examples.facts
        self._otherwise = otherwise
        self._scale = scale
        liked, counts = np.unique(examples.codes[examples.regrets == 0], return_counts=True)
        options = liked[np.argsort(-counts, kind="stable")[:_MOST_OPTIONS]].tolist()
        regrets = {it: _means(examples, examples.codes == it) for it in options}
        self._regrets = {
            it: own for it, own in regrets.items() if np.isfinite(own).mean() > _SELDOM
        }
        self._conditions = list(_conditions(examples.facts))
        self._holding = np.array([self._holds(*it) for it in self._conditions], np.float32)

    def _holds(self, fact: int, low: int, high: int) -> Array:
        if fact == ALWAYS:
            return np.ones(len(self._facts), bool)
        return (low <= self._facts[:, fact]) & (self._facts[:, fact] <= high)

    def _followed(self, tips: list[Tip]) -> tuple[Array, Array]:
        """For each decision: the regret, and the place of the tip that applies."""
        regrets = self._otherwise.copy()
        places = np.full(len(regrets), len(tips))
        for place, (option, *condition) in reversed(list(enumerate(tips))):
            applies = self._holds(*condition) & ~np.isnan(self._regrets[option])
            regrets[applies] = self._regrets[option][applies]
            places[applies] = place
        return regrets, places

    def cost(self, tips: list[Tip]) -> float:
        length = sum(_FOR_A_TIP + _FOR_A_CONDITION * (it.fact != ALWAYS) for it in tips)
        return float(self._followed(tips)[0].sum()) + self._scale * length

    def _with_one_more(self, tips: list[Tip]) -> list[Tip]:
        regrets, places = self._followed(tips)
        trials = [(place, it) for place in range(len(tips) + 1) for it in self._regrets]
        savings = np.array(
            [
                np.nan_to_num(regrets - self._regrets[it]) * (places >= place)
                for place, it in trials
            ],
            np.float32,
        )
        gains = self._holding @ savings.T
        gains[1:] -= self._scale * _FOR_A_CONDITION
        condition, trial = np.unravel_index(gains.argmax(), gains.shape)
        place, option = trials[trial]
        return [*tips[:place], Tip(option, *self._conditions[condition]), *tips[place:]]

    def _neighbours(self, tips: list[Tip]) -> Iterator[list[Tip]]:
        if len(tips) < _MOST_TIPS and self._regrets:
            yield self._with_one_more(tips)
        for place in range(len(tips)):
            yield (fewer := tips[:place] + tips[place + 1 :])
            yield self._with_one_more(fewer)

    def tips(self) -> list[Tip]:
        """By local search: add a tip, drop one or replace one, for as long as any of those helps."""
        tips: list[Tip] = []
        while better := next(
            ([it] for it in self._neighbours(tips) if self.cost(it) < self.cost(tips) * 0.999), None
        ):
            (tips,) = better
        return tips


def fitted(examples: Examples, ranks: Mapping[Fallback, Array]) -> tuple[list[Tip], Fallback]:
    """`ranks` has each option's, for each fallback that may be used."""
    at_random = _means(examples, np.ones(len(examples.codes), bool))
    scale = float(at_random.sum())
    regrets = {fallback: _by_rank(examples, it) for fallback, it in ranks.items()}
    ranked = sorted(regrets, key=lambda it: regrets[it].sum())[:1]
    found = []
    for fallback in (Fallback(), *ranked):
        fitter = _Fitter(examples, regrets.get(fallback, at_random), scale)
        tips = fitter.tips()
        found.append((fitter.cost(tips) + scale * _FOR_A_TIP * abs(fallback.sign), tips, fallback))
    return min(found, key=lambda it: it[0])[1:]
