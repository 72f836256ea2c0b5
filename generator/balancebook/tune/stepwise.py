"""Search many values at once, by sequential linear programming in whole steps.

Around a *centre*, one step each way in each value gives a `LinearModel` of every margin. It proposes
the least change that it expects to do. The proposal is judged for real, the model is corrected, and
the best design so far becomes the next centre.
"""

import math

from balancebook.tune.linear_model import LinearModel
from balancebook.tune.scorer import ParallelScorer
from balancebook.tune.space import Candidate, SearchSpace, with_value

_PROPOSALS = 8


class StepwiseSearch:
    def __init__(self, space: SearchSpace, scorer: ParallelScorer, budget: int) -> None:
        self.space = space
        self.scorer = scorer
        self.budget = budget
        self.scores = scorer.scores

    def explore(self) -> None:
        """A proposal may go as many steps as `reach`, which is halved whenever none does better."""
        centre = next(self.space.nearest_first(1, keeping=False))
        reach = max(map(len, self.space.ranges))
        self.scorer.run([centre], "margins")
        while reach and self.scores[centre].margins and self._probe(centre):
            if self.scores[centre].passes and not self.space.change(centre):
                return
            margins = {it: score.margins or {} for it, score in self.scores.items()}
            furthest = self._propose(LinearModel(self.space, centre, reach, margins))
            best = min((it for it, score in self.scores.items() if score.margins), key=self._rank)
            if best == centre:
                reach = min(reach, furthest) // 2
            centre = best

    def _probe(self, centre: Candidate) -> bool:
        """False if the budget does not allow it."""
        steps = [
            with_value(centre, place, value)
            for place in range(len(centre))
            for value in self.space.neighbours(centre, place)
        ]
        if len({*self.scores, *steps}) >= self.budget:
            return False
        self.scorer.run(steps, "margins")
        return True

    def _propose(self, model: LinearModel) -> int:
        """Returns the most steps that any proposal moved one value."""
        furthest = 0
        for _ in range(min(_PROPOSALS, self.budget - len(self.scores))):
            costs = (model.cost(it) for it, score in self.scores.items() if score.passes)
            if (candidate := model.proposal(min(costs, default=math.inf), self.scores)) is None:
                break
            self.scorer.run([candidate], "margins")
            model.correct(candidate, self.scores[candidate].margins or {})
            moves = zip(self.space.ranges, candidate, model.centre, strict=True)
            furthest = max(furthest, *(abs(it.index(a) - it.index(b)) for it, a, b in moves))
        return furthest

    def _rank(self, candidate: Candidate) -> tuple[object, ...]:
        score = self.scores[candidate]
        miss = -sum(min(it, 0.0) for it in (score.margins or {}).values())
        return not score.passes, 0.0 if score.passes else miss, self.space.nearness(candidate)
