"""Search many values at once, by sequential linear programming in whole steps.

Around a *centre*, one step each way in each value gives a linear `Model` of every margin. An integer
program then proposes the least change that the model says will do. The proposal is judged for real,
the model is corrected, and the best design so far becomes the next centre.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from balancebook.core.numbers import Label
from balancebook.engines.arrays import Array
from balancebook.tune.scorer import ParallelScorer
from balancebook.tune.space import Candidate, SearchSpace, gap_between, with_value

_STRIDES = (1, 2, 3, 4, 6, 8, 11, 15, 20, 30, 45, 70, 100, 300, 1_000, 10_000)
_PROPOSALS, _NODES = 8, 40
# A miss of this size weighs as much as one step of change.
_MISS_PER_STEP = 1e-5
# Among changes of the same size, this prefers the one that touches fewer values.
_TOUCH = 0.01


@dataclass(frozen=True)
class _Choice:
    place: int
    value: Label
    effect: Array  # on each margin


class StepwiseSearch:
    def __init__(self, space: SearchSpace, scorer: ParallelScorer, budget: int) -> None:
        self.space, self.scorer, self.budget, self.scores = space, scorer, budget, scorer.scores
        gaps = (gap_between(*values[:2]) for values in space.ranges if len(values) > 1)
        self.step = float(min(gaps, default=1))

    def explore(self) -> None:
        centre, reach = next(self.space.nearest_first(1, keeping=False)), _STRIDES[-1]
        self.scorer.run([centre], "margins")
        while reach and self.scores[centre].margins and self._probe(centre):
            if self.scores[centre].passes and self._cost(centre) == 0:
                return
            furthest = self._propose(Model(self, centre, reach))
            best = min((it for it, score in self.scores.items() if score.margins), key=self._rank)
            if best != centre:
                centre = best
            elif self.scores[centre].passes and furthest <= 1:
                return
            else:
                reach = min(reach, furthest) // 2

    def _probe(self, centre: Candidate) -> bool:
        """False if the budget does not allow it."""
        steps = [
            with_value(centre, n, it)
            for n in range(len(centre))
            for it in self.neighbours(centre, n)
        ]
        if len({*self.scores, *steps}) >= self.budget:
            return False
        self.scorer.run(steps, "margins")
        return True

    def neighbours(self, centre: Candidate, place: int) -> list[Label]:
        """Names have no order, so each is a step from every other."""
        values = self.space.ranges[place]
        if any(isinstance(it, str) for it in values):
            return [it for it in values if it != centre[place]]
        return self.space.steps(centre, place)

    def _propose(self, model: "Model") -> int:
        """Returns the most steps that any proposal moved one value."""
        furthest = 0
        for _ in range(min(_PROPOSALS, self.budget - len(self.scores))):
            costs = (self._cost(it) for it, score in self.scores.items() if score.passes)
            if (candidate := model.proposal(min(costs, default=math.inf))) is None:
                break
            self.scorer.run([candidate], "margins")
            model.correct(candidate)
            moves = zip(self.space.ranges, candidate, model.centre, strict=True)
            furthest = max(furthest, *(abs(it.index(a) - it.index(b)) for it, a, b in moves))
        return furthest

    def cost_of(self, place: int, value: Label) -> float:
        gap = float(gap_between(value, self.space.present[place]))
        return gap / self.step + _TOUCH * bool(gap)

    def _cost(self, candidate: Candidate) -> float:
        return sum(self.cost_of(*it) for it in enumerate(candidate))

    def _rank(self, candidate: Candidate) -> tuple[bool, float, float]:
        score = self.scores[candidate]
        miss = -sum(min(it, 0.0) for it in (score.margins or {}).values())
        return not score.passes, 0.0 if score.passes else miss, self._cost(candidate)


class Model:
    def __init__(self, search: StepwiseSearch, centre: Candidate, reach: int) -> None:
        self.search, self.centre = search, centre
        self.keys = list(search.scores[centre].margins or ())
        self.base = self._margins(centre)
        self.choices = [it for place in range(len(centre)) for it in self._choices(place, reach)]
        self.effects = np.array([it.effect for it in self.choices]).T
        self.costs = np.array([search.cost_of(it.place, it.value) for it in self.choices])
        self.tried = [self._picked(centre)]

    def _margins(self, candidate: Candidate) -> Array:
        """With NaN for any that is undefined."""
        found = self.search.scores[candidate].margins or {}
        return np.array([found.get(key, math.nan) for key in self.keys])

    def _choices(self, place: int, reach: int) -> Iterator[_Choice]:
        values, now = self.search.space.ranges[place], self.centre[place]
        yield _Choice(place, now, np.zeros(len(self.keys)))
        for step in self.search.neighbours(self.centre, place):
            effect = self._margins(with_value(self.centre, place, step)) - self.base
            if np.isnan(effect).all():
                continue
            effect = np.nan_to_num(effect)
            if (
                isinstance(step, str)
                or isinstance(now, str)
                or any(isinstance(it, str) for it in values)
            ):
                yield _Choice(place, step, effect)
                continue
            start = values.index(now)
            beyond = values[start + 1 :] if step > now else values[:start][::-1]
            for stride, value in enumerate(beyond[:reach], 1):
                if stride in _STRIDES or value == self.search.space.present[place]:
                    yield _Choice(
                        place,
                        value,
                        effect * float(gap_between(value, now) / gap_between(step, now)),
                    )

    def _picked(self, candidate: Candidate) -> Array:
        return np.array([float(candidate[it.place] == it.value) for it in self.choices])

    def correct(self, candidate: Candidate) -> None:
        """Shift the model so that it is right at this candidate, and do not propose that again."""
        self.tried.append(picked := self._picked(candidate))
        found = self._margins(candidate) - self.effects @ picked
        self.base = np.where(np.isnan(found), self.base, found)

    def proposal(self, cheaper_than: float) -> Candidate | None:
        """The variables are one for each choice, and then how far each margin falls short."""
        choices, margins, places = len(self.choices), len(self.keys), len(self.centre)
        one_each = np.array([it.place for it in self.choices]) == np.arange(places)[:, None]

        def on_choices(rows: Array, least: float, most: float) -> LinearConstraint:
            return LinearConstraint(np.pad(rows, ((0, 0), (0, margins))), least, most)

        constraints = [
            on_choices(one_each.astype(float), 1, 1),
            on_choices(np.array(self.tried), 0, places - 1),
            on_choices(self.costs[None, :], 0, cheaper_than - _TOUCH / 2),
            LinearConstraint(
                sparse.hstack([sparse.csr_array(self.effects), sparse.eye_array(margins)]),
                -self.base,
            ),
        ]
        found = milp(
            np.concatenate([self.costs, np.full(margins, 1 / _MISS_PER_STEP)]),
            constraints=constraints,
            integrality=np.repeat([1, 0], [choices, margins]),
            bounds=Bounds(0, np.repeat([1, np.inf], [choices, margins])),
            options={"node_limit": _NODES},
        )
        if found.x is None:
            return None
        return tuple(
            it.value for it, amount in zip(self.choices, found.x, strict=False) if amount > 0.5
        )
