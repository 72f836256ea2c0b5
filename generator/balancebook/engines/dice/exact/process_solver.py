"""A process's figures, solved from its chain of states."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csgraph

from balancebook.core import words
from balancebook.core.errors import refuse, under
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice import distributions
from balancebook.engines.dice.exact.state_space import StateSpace
from balancebook.engines.dice.process import Process
from balancebook.engines.markov import absorption
from balancebook.engines.markov.graph import Graph
from balancebook.engines.markov.solvers import (
    NEGLIGIBLE,
    FloatSolver,
    RationalSolver,
    Solver,
    arrivals,
    unexplored_chance,
)
from balancebook.engines.markov.stationary import edge_frequencies

T = TypeVar("T")

_FIRST_LOOK = 20_000


class ProcessSolution:
    """Raises OverBudget if the chain is too large, unless the rest is reached with negligible chance."""

    def __init__(
        self, process: Process, states: int, budget: Budget, uses_short_tail: bool = False
    ) -> None:
        self.process, self._states, self._budget = process, states, budget.left
        self.space = StateSpace(process, budget, uses_short_tail)
        self.chain = chain = self.space.chain
        self._uses_short_tail, most = uses_short_tail, _FIRST_LOOK
        while True:
            self.space.explore(min(most, states))
            self.graph = Graph(chain)
            self._check_it_ends()
            if chain.is_complete or (chain.ends and unexplored_chance(self.graph) < NEGLIGIBLE):
                return
            if most >= states or len(chain.totals) == chain.size:
                raise OverBudget(self._suspect())
            most *= 4

    def _suspect(self) -> str:
        """The first state from which no end was found, if others have one."""
        graph = self.graph
        if not self.chain.ends:
            return ""
        backward = graph.matrix(np.ones(len(graph.targets))).T
        steps = csgraph.dijkstra(backward, indices=self.chain.ends, unweighted=True, min_only=True)
        lost = np.flatnonzero(np.isinf(steps[: graph.size // 10]))
        return words.settings(self.space.values_in(int(lost[0]))) if len(lost) else ""

    def _check_it_ends(self) -> None:
        if self.process.until and self.graph.is_recurrent.any():
            where = words.settings(self.space.values_in(int(self.graph.is_recurrent.argmax())))
            fate = (
                "can fail to end" if self.chain.ends or not self.chain.is_complete else "never ends"
            )
            raise refuse(
                f"the process {fate}: "
                + (f"once {where}, " if where else "")
                + "`until` can never hold",
                "let `until` cover that case, and use an `ask` for how often it happens",
                ("until",),
            )

    def _best(self, work: Callable[[Solver], T]) -> T:
        try:
            return work(self._fractions)
        except OverBudget:
            return work(FloatSolver(self.graph))

    @cached_property
    def _fractions(self) -> RationalSolver:
        if self.space.context.was_truncated:
            raise OverBudget  # the weights leave out a tail, so no fraction would be exact
        return RationalSolver(self.graph)

    @cached_property
    def _earlier(self) -> "ProcessSolution | None":
        """The same process with exploding dice cut off sooner, if it has any."""
        if not self.space.context.was_truncated or self._uses_short_tail:
            return None
        return ProcessSolution(
            self.process, self._states, Budget(self._budget), uses_short_tail=True
        )

    @cached_property
    def steps(self) -> Distribution:
        def work(solver: Solver) -> Distribution:
            if isinstance(solver, FloatSolver):
                return absorption.numeric_steps(solver)
            if spread := absorption.exact_steps(solver):
                return spread
            raise OverBudget

        spread = (
            absorption.numeric_steps(FloatSolver(self.graph))
            if self.graph.has_loops
            else self._best(work)
        )
        return (
            distributions.with_open_ends(spread, self._earlier.steps) if self._earlier else spread
        )

    @cached_property
    def _asked(self) -> list[tuple[Any, Any]]:
        """The asks' values together, each with its chance."""
        return self._best(self._at_the_end if self.process.until else self._in_the_long_run)

    def ask(self, name: str, needs_ends: bool) -> Distribution:
        place, asked = list(self.process.asks).index(name), self._asked

        def spread_of(pairs: list[tuple[Any, Any]]) -> Distribution:
            weights: dict[Any, Any] = {}
            for values, chance in pairs:
                weights[values[place]] = weights.get(values[place], 0) + chance
            with under("ask", name):
                return distributions.counted(weights, not self.space.context.was_truncated)

        spread = spread_of(asked)
        if needs_ends and not self.chain.is_complete:
            spread = distributions.with_open_ends(
                spread, spread_of(asked[: (3 * len(asked) + 3) // 4])
            )
        if needs_ends and self._earlier:
            spread = distributions.with_open_ends(spread, self._earlier.ask(name, True))
        return spread

    def _at_the_end(self, solver: Solver) -> list[tuple[Any, Any]]:
        ends = self.chain.ends
        arriving = arrivals(solver, self.graph.has_edges)
        found = []
        for state, chance in zip(ends, solver.numbers(arriving[ends]), strict=True):
            rows, weights = self.space.asks_at(state)
            total = sum(weights)
            found += [
                (row, chance * distributions.share(w, total, chance))
                for row, w in zip(rows, weights, strict=True)
            ]
        return found

    def _in_the_long_run(self, solver: Solver) -> list[tuple[Any, Any]]:
        return [(self.space.asked[edge], share) for edge, share in edge_frequencies(solver).items()]
