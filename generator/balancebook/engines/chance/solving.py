"""What a process comes to, worked out from its chain of states."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy.sparse import csgraph

from balancebook.core import words
from balancebook.core.distribution import Distribution
from balancebook.core.errors import refuse, under
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.chance import answers, lengths
from balancebook.engines.chance.chain import Chain
from balancebook.engines.chance.columns import Array
from balancebook.engines.chance.flows import NEGLIGIBLE, Floats, Flows, Fractions, Graph
from balancebook.engines.chance.process import Process

T = TypeVar("T")

_FIRST_LOOK = 20_000
_STEPS_TO_SETTLE = 100


class Solution:
    """Raises OverBudget if the chain is too large, unless the part left out hardly ever matters."""

    def __init__(
        self, process: Process, states: int, budget: Budget, stops_earlier: bool = False
    ) -> None:
        self.process, self._states, self._budget = process, states, budget.left
        self.chain = chain = Chain(process, budget, stops_earlier)
        self._stops_earlier, most = stops_earlier, _FIRST_LOOK
        while True:
            chain.explore(min(most, states))
            self.graph = Graph(chain)
            self._check_it_ends()
            if chain.is_whole or (chain.ends and self._lost() < NEGLIGIBLE):
                return
            if most >= states or len(chain.totals) == len(chain.states):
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
        return words.settings(self.chain.values_in(int(lost[0]))) if len(lost) else ""

    def _check_it_ends(self) -> None:
        for state in np.flatnonzero(self.graph.is_trapped)[: bool(self.process.until)].tolist():
            where = words.settings(self.chain.values_in(state))
            fate = "can fail to end" if self.chain.ends or not self.chain.is_whole else "never ends"
            raise refuse(
                f"the process {fate}: "
                + (f"once {where}, " if where else "")
                + "`until` can never hold",
                "let `until` cover that case, and use an `ask` for how often it happens",
                ("until",),
            )

    def _lost(self) -> float:
        flows, graph = Floats(self.graph), self.graph
        # Most chains that are not yet whole lose far too much, which a few steps will show.
        chances, is_open = flows.start, ~graph.goes_on & ~graph.is_end
        for _ in range(min(self.chain.depths[-1] + 1, 300)):
            if (lost := (chances := flows.after(chances))[is_open].sum()) >= NEGLIGIBLE:
                return float(lost)
        try:
            arriving = flows.start + flows.after(flows.visits(graph.goes_on, flows.start))
        except OverBudget:
            return 1.0
        return float(arriving[is_open].sum())

    def _best(self, work: Callable[[Flows], T]) -> T:
        try:
            return work(self._fractions)
        except OverBudget:
            return work(Floats(self.graph))

    @cached_property
    def _fractions(self) -> Fractions:
        return Fractions(self.graph)

    @cached_property
    def _earlier(self) -> "Solution | None":
        """With exploding dice cut off sooner."""
        if not self.chain.table.was_cut or self._stops_earlier:
            return None
        return Solution(self.process, self._states, Budget(self._budget), stops_earlier=True)

    @cached_property
    def steps(self) -> Distribution:
        def work(flows: Flows) -> Distribution:
            if isinstance(flows, Floats):
                return lengths.in_floats(flows)
            if spread := lengths.in_fractions(flows):
                return spread
            raise OverBudget

        spread = lengths.in_floats(Floats(self.graph)) if self.graph.has_loops else self._best(work)
        return answers.with_open_ends(spread, self._earlier.steps) if self._earlier else spread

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
                return answers.counted(weights, not self.chain.table.was_cut)

        spread = spread_of(asked)
        if needs_ends and not self.chain.is_whole:
            spread = answers.with_open_ends(spread, spread_of(asked[: (3 * len(asked) + 3) // 4]))
        if needs_ends and self._earlier:
            spread = answers.with_open_ends(spread, self._earlier.ask(name, True))
        return spread

    def _at_the_end(self, flows: Flows) -> list[tuple[Any, Any]]:
        ends = self.chain.ends
        arriving = flows.start + flows.after(flows.visits(self.graph.goes_on, flows.start))
        found = []
        for state, chance in zip(ends, flows.numbers(arriving[ends]), strict=True):
            rows, weights = self.chain.asks_at(state)
            total = sum(weights)
            found += [
                (row, chance * answers.share(w, total, chance))
                for row, w in zip(rows, weights, strict=True)
            ]
        return found

    def _in_the_long_run(self, flows: Flows) -> list[tuple[Any, Any]]:
        """Each group that is never left is entered with some chance, and then goes round and round."""
        graph, trapped = self.graph, self.graph.is_trapped
        arriving = flows.start + flows.after(flows.visits(~trapped, flows.start))
        anchors, is_anchor = flows.nothing(), self._anchors()
        anchors[is_anchor] += 1
        visits = anchors + flows.visits(trapped & ~is_anchor, flows.after(anchors))
        entered, lap, groups = flows.nothing(), flows.nothing(), graph.groups[trapped]
        np.add.at(entered, groups, arriving[trapped])
        np.add.at(lap, groups, visits[trapped])
        visits[trapped] *= entered[groups] / lap[groups]
        edges = np.flatnonzero(trapped[graph.sources])
        chances = flows.numbers(visits[graph.sources[edges]] * flows.chances[edges])
        return [
            (self.chain.asked[edge], it) for edge, it in zip(edges.tolist(), chances, strict=True)
        ]

    def _anchors(self) -> Array:
        """A much visited state in each group, from which to count laps."""
        graph, floats = self.graph, Floats(self.graph)
        chances = graph.is_trapped.astype(float)
        for _ in range(_STEPS_TO_SETTLE):
            chances = (chances + floats.after(chances)) / 2
        order = np.lexsort((-chances.round(9), graph.groups))
        is_anchor = np.zeros(graph.size, bool)
        is_anchor[order[np.unique(graph.groups[order], return_index=True)[1]]] = True
        return is_anchor & graph.is_trapped
