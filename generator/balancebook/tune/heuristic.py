"""Search a space too large to try whole: the nearest designs, differential evolution, then descent."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import numpy as np
from scipy.optimize import differential_evolution

from balancebook.tune.scorer import ParallelScorer
from balancebook.tune.space import Candidate, SearchSpace, with_value

_LOOKED_AT = 200_000
_GENERATIONS = 300
_PAIRED_MOVES = 200
_NO_DESIGN = 1e6


class _Spent(Exception):
    pass


class HeuristicSearch:
    def __init__(self, space: SearchSpace, scorer: ParallelScorer, budget: int) -> None:
        self.space = space
        self.scorer = scorer
        self.budget = budget
        self.scores = scorer.scores
        self.reach = (
            float(
                sum(
                    max(
                        space.change(with_value(space.present, n, it))
                        for it in (values[0], values[-1])
                    )
                    for n, values in enumerate(space.ranges)
                )
            )
            or 1.0
        )

    def explore(self) -> float:
        """Search, and return the total change below which every design was tried."""
        nearby = list(
            islice(
                self.space.nearest_first(_LOOKED_AT), max(1, (self.budget - len(self.scores)) // 4)
            )
        )
        self.scorer.run(nearby)
        sure = float(self.space.change(nearby[-1])) if nearby else 0.0
        if not any(score.passes for score in self.scores.values()):
            self._evolve(self.budget * 7 // 10)
        self._descend()
        return sure

    def _cost(self, candidate: Candidate) -> float:
        """Any solution beats any miss. Among solutions, the nearer is better."""
        if broken := self.space.broken_conditions(candidate):
            return _NO_DESIGN + broken
        if not (score := self.scores[candidate]).is_judged:
            return _NO_DESIGN
        if score.passes:
            return float(self.space.change(candidate)) / self.reach - 2
        return sum(score.shortfalls.values())

    def _try(self, candidates: list[Candidate], until: int) -> None:
        new = [
            it
            for it in dict.fromkeys(candidates)
            if it not in self.scores and not self.space.broken_conditions(it)
        ]
        room = max(until - len(self.scores), 0)
        self.scorer.run(new[:room])
        if len(new) > room:
            raise _Spent

    def _evolve(self, until: int) -> None:
        ranges = self.space.ranges

        def costs(places: Any) -> list[float]:
            candidates = [
                tuple(it[int(n)] for it, n in zip(ranges, column, strict=True))
                for column in np.rint(places).T
            ]
            self._try(candidates, until)
            return list(map(self._cost, candidates))

        settings: dict[str, Any] = {
            "popsize": max(2, min(12, until // (15 * len(ranges)))),
            "maxiter": _GENERATIONS,
            "integrality": [True] * len(ranges),
            "vectorized": True,
            "updating": "deferred",
            "polish": False,
            "tol": 0,
            "rng": 0,
        }
        with suppress(_Spent):
            evolve: Any = differential_evolution
            evolve(costs, [(0, len(values) - 1) for values in ranges], **settings)

    def _descend(self) -> None:
        """Try the neighbours of the best candidate whose neighbours are still untried."""
        done: set[Candidate] = set()
        costs: dict[Candidate, float] = {}
        with suppress(_Spent):
            while waiting := [it for it in self.scores if it not in done]:
                costs |= {it: self._cost(it) for it in waiting if it not in costs}
                done.add(best := min(waiting, key=costs.__getitem__))
                self._try(list(self._neighbours(best)), self.budget)

    def _neighbours(self, candidate: Candidate) -> Iterator[Candidate]:
        space = self.space
        moves = []
        for place, values in enumerate(space.ranges):
            at = values.index(candidate[place])
            home = min(
                range(len(values)),
                key=lambda n: space.change(with_value(space.present, place, values[n])),
            )
            moves += [(place, value) for value in space.steps(candidate, place)]
            strides = [at + sign * 4**n for n in range(1, 9) for sign in (1, -1)]
            for n in (home, (home + at) // 2, *strides):
                if 0 <= n < len(values):
                    yield with_value(candidate, place, values[n])
        yield from (with_value(candidate, *move) for move in moves)
        # Pairs of steps are needed where `keep` fixes a total, which no single step preserves.
        pairs = (with_value(with_value(candidate, *a), *b) for a, b in combinations(moves, 2))
        yield from islice((it for it in pairs if not space.broken_conditions(it)), _PAIRED_MOVES)
