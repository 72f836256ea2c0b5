"""A process's figures, solved from its chain of states."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from flint import fmpq
from scipy.sparse import csgraph

from balancebook.core import words
from balancebook.core.errors import DesignError, refuse, under
from balancebook.core.numbers import common_step
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice import distributions
from balancebook.engines.dice.chains.forecast import is_too_large
from balancebook.engines.dice.chains.state_space import StateSpace
from balancebook.engines.dice.exact.closures import holds, unboxed
from balancebook.engines.dice.process import Process
from balancebook.engines.dice.resolved import has_draws
from balancebook.engines.markov import absorption
from balancebook.engines.markov.graph import Chain, Graph
from balancebook.engines.markov.rewards import totals_at_ends
from balancebook.engines.markov.solvers import (
    EXACT_EDGES,
    NEGLIGIBLE,
    FloatSolver,
    RationalSolver,
    Solver,
    arrivals,
    unexplored_chance,
)
from balancebook.engines.markov.stationary import edge_frequencies, steady_part

T = TypeVar("T")

_FIRST_LOOK = 20_000
_GLANCE = 2_000
# A cut-off tail may be much of an event that is rarer than this.
_RAREST_GIVEN = 1e-8
_SOONER = 1e-12

# Each value, with its chance.
Chances = list[tuple[Any, Any]]


class ProcessSolution:
    """Raises OverBudget if the chain is too large, unless the rest is reached with negligible chance."""

    def __init__(
        self, process: Process, states: int, budget: Budget, uses_short_tail: bool = False
    ) -> None:
        self.process = process
        self._states = states
        self._budget = budget.left
        self._uses_short_tail = uses_short_tail
        self._totals = dict[object, tuple[int, Any]]()
        self._arriving: dict[type, list[Any]] = {}
        self.space = StateSpace(process, budget, uses_short_tail)
        if (counters := process.counters()) and not self._is_small():
            plain = self.space
            self.space = StateSpace(process, budget, uses_short_tail, counters)
            self._explore(budget)
            gains = (
                it
                for row in (*self.space.labels, *(it[1] for it in self.space.starts))
                for it in row
            )
            if all(type(it) in (int, Fraction) for it in gains):
                return
            self.space = plain
        self._explore(budget)

    @property
    def chain(self) -> Chain:
        return self.space.chain

    def _is_small(self) -> bool:
        """Whether it may be solved in fractions with its counters in the state."""
        chain = self.chain
        while len(chain.targets) <= EXACT_EDGES and len(chain.totals) < min(
            chain.size, _FIRST_LOOK
        ):
            self.space.explore(len(chain.totals) + 100)
        return chain.is_complete

    def _explore(self, budget: Budget) -> None:
        chain = self.chain
        most = _FIRST_LOOK
        if self.process.decks and not self.process.reshuffle:
            self.space.explore(_GLANCE)
            with suppress(DesignError):  # it is reported when its state is expanded
                if chain.size > _GLANCE and is_too_large(self.space, self._states, budget):
                    raise OverBudget
        while True:
            self.space.explore(min(most, self._states))
            self.graph = Graph(chain)
            self._check_it_ends()
            if chain.is_complete or (chain.ends and unexplored_chance(self.graph) < NEGLIGIBLE):
                return
            if not self.process.until and (steady := steady_part(chain)):
                self.graph = steady
                return
            if most >= self._states or len(chain.totals) == chain.size:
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

    @property
    def _lacks_a_tail(self) -> bool:
        return self.space.context.was_truncated or not self.chain.is_complete

    @cached_property
    def _fractions(self) -> RationalSolver:
        if self._lacks_a_tail:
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

    def steps_given(self) -> Distribution | Value:
        """The length of the plays in which `given` holds."""
        ends = self.chain.ends
        line = self.process.given
        found = [self.space.asked_at(state, line) for state in ends]
        shares = [
            Fraction(
                sum(w for row, w in zip(rows, weights, strict=True) if holds(row[0])), sum(weights)
            )
            for rows, weights in found
        ]
        if reason := self._why_not_given(self._best(lambda it: self._at_the_end(it, line))):
            return reason

        def work(solver: Solver) -> Distribution:
            counted = solver.zeros()
            if isinstance(solver, FloatSolver):
                counted[ends] = list(map(float, shares))
                return absorption.numeric_steps_given(solver, counted)
            counted[ends] = [fmpq(*it.as_integer_ratio()) for it in shares]
            if spread := absorption.exact_steps(solver, counted):
                return spread
            raise OverBudget

        spread = self._best(work)
        earlier = self._earlier and self._earlier.steps_given()
        return (
            distributions.with_open_ends(spread, earlier)
            if isinstance(earlier, Distribution)
            else spread
        )

    def _why_not_given(self, asked: Chances) -> Value | None:
        if self.process.given and self._lacks_a_tail and sum(it for _, it in asked) < _RAREST_GIVEN:
            return distributions.TOO_RARE
        return None if asked else Value.undefined(distributions.IMPOSSIBLE)

    def ask(self, name: str, needs_ends: bool) -> Distribution | Value:
        line = self.process.asks[name]

        def spread_of(pairs: Chances) -> Distribution:
            weights: dict[Any, Any] = {}
            for value, chance in pairs:
                weights[value] = weights.get(value, 0) + chance
            with under("ask", name):
                return distributions.counted(weights, not self.space.context.was_truncated)

        read = self.process.script.needed_for([line])
        counters = [n for n, it in enumerate(self.space.counters) if self.process.slots[it] in read]
        has_limit = self.chain.is_complete and not self.graph.has_loops
        if counters:
            asked = self._with_counter(line, counters[0], 0 if has_limit else NEGLIGIBLE)
        elif self.process.until:
            asked = self._best(lambda solver: self._at_the_end(solver, line))
        else:
            place = list(self.process.asks).index(name)
            asked = [(self.space.labels[edge][place], it) for edge, it in self._frequencies.items()]
        if reason := self._why_not_given(asked):
            return reason
        spread = spread_of(asked)
        if needs_ends and counters and not has_limit:
            sooner = self._with_counter(line, counters[0], _SOONER)
            spread = distributions.with_open_ends(spread, spread_of(sooner or asked[:1]))
        if needs_ends and not self.chain.is_complete:
            spread = distributions.with_open_ends(
                spread, spread_of(asked[: (3 * len(asked) + 3) // 4])
            )
        if (
            needs_ends
            and self._earlier
            and isinstance(earlier := self._earlier.ask(name, True), Distribution)
        ):
            spread = distributions.with_open_ends(spread, earlier)
        return spread

    def _asked_at(self, state: int, line: str, chance: Any, total: Any = 0) -> Chances:
        rows, weights = self.space.asked_at(state, line, total)
        ways = sum(weights)
        return [
            (row[0], chance * distributions.share(weight, ways, chance))
            for row, weight in zip(rows, weights, strict=True)
            if not self.process.given or holds(row[1])
        ]

    def _at_the_end(self, solver: Solver, line: str) -> Chances:
        ends = self.chain.ends
        if (kind := type(solver)) not in self._arriving:
            self._arriving[kind] = solver.numbers(arrivals(solver, self.graph.has_edges)[ends])
        pairs = zip(ends, self._arriving[kind], strict=True)
        return [it for state, chance in pairs for it in self._asked_at(state, line, chance)]

    def _with_counter(self, line: str, counter: int, enough: float) -> Chances:
        gains = [row[counter] for row in self.space.labels]
        starts = [(state, row[counter], weight) for state, row, weight in self.space.starts]
        step = common_step([Fraction(it) for it in {*gains, *(it[1] for it in starts)}]) or 1
        units = {it: int(it / step) for it in {*gains, *(it[1] for it in starts)}}
        if max(map(abs, units.values())) > 2**40:
            raise OverBudget
        if (counter, enough) not in self._totals:
            ways = sum(self.chain.start.values())
            begun = [(state, units[total], weight / ways) for state, total, weight in starts]
            steps = np.array([units[it] for it in gains], np.int64)
            self._totals[counter, enough] = totals_at_ends(
                FloatSolver(self.graph), begun, steps, enough
            )
        low, chances = self._totals[counter, enough]
        rows = dict(zip(self.chain.ends, chances, strict=True))
        if not self.process.given and self._reads_only_counters(line):
            rows = {self.chain.ends[0]: chances.sum(0)}
        return [
            found
            for state, row in rows.items()
            for n in np.flatnonzero(row).tolist()
            for found in self._asked_at(
                state, line, float(row[n]), unboxed(Fraction((low + n) * step))
            )
        ]

    def _reads_only_counters(self, line: str) -> bool:
        script = self.process.script
        read = script.needed_for([line])
        is_drawn = any(has_draws(script.lines[it].tree) for it in read if it in script.lines)
        return not is_drawn and read.isdisjoint(self.process.slots[it] for it in self.space.names)

    @cached_property
    def _frequencies(self) -> dict[int, Any]:
        return self._best(edge_frequencies)
