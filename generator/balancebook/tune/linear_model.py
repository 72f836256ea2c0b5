"""Predict a candidate's margins from single steps, and find the least change that should keep them all."""

import math
from collections.abc import Container, Mapping

import numpy as np
from scipy.optimize import linprog

from balancebook.core.numbers import Label
from balancebook.engines.arrays import Array
from balancebook.tune.margins import Margins
from balancebook.tune.space import Candidate, SearchSpace, gap_between, with_value

# Costs are in steps. A miss of this size weighs as much as one.
_MISS_PER_STEP = 1e-5
# Among changes of the same size, this prefers the one that touches fewer values.
_TOUCH = 0.01
_TOO_DEAR = 1e7
_MOST_MOVES = 1_000
_MOST_PAIRED = 120


class LinearModel:
    def __init__(
        self, space: SearchSpace, centre: Candidate, reach: int, known: Mapping[Candidate, Margins]
    ) -> None:
        """`known` has the margins at the centre and at each of its neighbours."""
        self.space = space
        self.centre = centre
        self._keys = list(known[centre])
        self._base = self._as_array(known[centre])
        gaps = (gap_between(*values[:2]) for values in space.ranges if len(values) > 1)
        self._step = float(min(gaps, default=1))
        # For each place: the values within reach, and what each step from the centre does.
        self._values: list[list[Label]] = []
        self._steps: list[dict[Label, Array]] = []
        for place, values in enumerate(space.ranges):
            found = {
                it: known[with_value(centre, place, it)] for it in space.neighbours(centre, place)
            }
            steps = {
                it: np.nan_to_num(self._as_array(margins) - self._base)
                for it, margins in found.items()
                if margins
            }
            self._steps.append(steps)
            if space.has_names(place):
                self._values.append([centre[place], *steps])
                continue
            # It goes no further past a step that is not a valid design.
            at = values.index(centre[place])
            sides = {values.index(it) for it in steps}
            start = at - reach * (at - 1 in sides)
            end = at + reach * (at + 1 in sides)
            self._values.append(values[max(start, 0) : end + 1])

    def _as_array(self, margins: Margins) -> Array:
        """With NaN for any that is undefined."""
        return np.array([margins.get(key, math.nan) for key in self._keys])

    def _effect(self, place: int, value: Label) -> Array:
        now = self.centre[place]
        steps = self._steps[place]
        if value == now:
            return np.zeros(len(self._keys))
        step = value if value in steps else min(steps, key=lambda it: gap_between(it, value))
        return steps[step] * float(gap_between(value, now) / gap_between(step, now))

    def _cost(self, place: int, value: Label) -> float:
        gap = float(gap_between(value, self.space.present[place]))
        return gap / self._step + _TOUCH * bool(gap)

    def cost(self, candidate: Candidate) -> float:
        return sum(self._cost(*move) for move in enumerate(candidate))

    def _predicted(self, candidate: Candidate) -> Array:
        return self._base + np.sum([self._effect(*move) for move in enumerate(candidate)], axis=0)

    def correct(self, candidate: Candidate, margins: Margins) -> None:
        """Shift the model so that it is right at this candidate."""
        self._base = self._base + np.nan_to_num(
            self._as_array(margins) - self._predicted(candidate)
        )

    def proposal(self, cheaper_than: float, tried: Container[Candidate]) -> Candidate | None:
        """An integer program would take minutes, so this rounds the linear one and improves on that."""
        candidate = self._relaxed()
        for _ in range(_MOST_MOVES):
            if (better := self._improved(candidate, cheaper_than, tried)) is None:
                break
            candidate = better
        return None if candidate in tried or self.cost(candidate) >= cheaper_than else candidate

    def _relaxed(self) -> Candidate:
        """The variables weigh each place's breakpoints, and then give each margin's miss."""
        moves = [
            (place, value)
            for place, values in enumerate(self._values)
            for value in values
            if self.space.has_names(place)
            or value in (values[0], values[-1], self.centre[place], self.space.present[place])
        ]
        effects = np.array([self._effect(*it) for it in moves]).T
        count = len(self._keys)
        places = np.array([place for place, _ in moves] + [-1] * count)
        weights = linprog(
            [*(self._cost(*it) for it in moves), *[1 / _MISS_PER_STEP] * count],
            A_ub=-np.hstack([effects, np.eye(count)]),
            b_ub=self._base,
            A_eq=places == np.arange(len(self.centre))[:, None],
            b_eq=np.ones(len(self.centre)),
        ).x
        if weights is None:
            return self.centre
        mixes: list[dict[Label, float]] = [{} for _ in self.centre]
        for (place, value), weight in zip(moves, weights, strict=False):
            mixes[place][value] = weight
        return tuple(self._rounded(place, mix) for place, mix in enumerate(mixes))

    def _rounded(self, place: int, mix: dict[Label, float]) -> Label:
        if self.space.has_names(place):
            return max(mix, key=mix.__getitem__)
        mean = sum(float(value) * weight for value, weight in mix.items())
        return min(self._values[place], key=lambda it: abs(float(it) - mean))

    def _improved(
        self, candidate: Candidate, cheaper_than: float, tried: Container[Candidate]
    ) -> Candidate | None:
        """The best untried candidate within two steps, if it is better. Two steps can keep a total."""
        # The first move changes nothing, so that a pair with it is a single step.
        moves = [(0, candidate[0])] + [
            (place, value)
            for place, values in enumerate(self._values)
            for value in dict.fromkeys(
                [*self.space.neighbours(candidate, place), self.space.present[place]]
            )
            if value in values and value != candidate[place]
        ]
        effects = np.array([self._effect(n, it) - self._effect(n, candidate[n]) for n, it in moves])
        costs = np.array([self._cost(n, it) - self._cost(n, candidate[n]) for n, it in moves])
        margins = self._predicted(candidate) + effects
        cost = self.cost(candidate) + costs

        def badness(margins: Array, cost: Array) -> Array:
            excess = np.maximum(cost - cheaper_than + _TOUCH / 2, 0)
            found: Array = (
                cost + _TOO_DEAR * excess - np.minimum(margins, 0).sum(axis=1) / _MISS_PER_STEP
            )
            return found

        alone = badness(margins, cost)
        firsts = np.argsort(alone, kind="stable")[:_MOST_PAIRED]
        paired = np.array([badness(margins + effects[it], cost + costs[it]) for it in firsts])
        to_beat = math.inf if candidate in tried else alone[0] - 1e-6
        for flat in np.argsort(paired, axis=None, kind="stable"):
            row, second = divmod(int(flat), len(moves))
            if paired[row, second] >= to_beat:
                break
            steps = [moves[it] for it in (firsts[row], second) if it]
            found = tuple(dict(steps).get(place, it) for place, it in enumerate(candidate))
            if len(dict(steps)) == len(steps) and found not in tried:
                return found
        return None
