"""A line-up's performance, worked out on the game's graph."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from balancebook.core.figure import Cell
from balancebook.core.stats.distribution import SMALLEST_CHANCE, Distribution
from balancebook.core.value import Value
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.league import options
from balancebook.engines.games.league.performance import Measure, Option, measured
from balancebook.engines.games.program.endings import tally
from balancebook.engines.games.solving import exact, flow
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.expansion import CHANCE
from balancebook.engines.games.solving.explorer import strategy_fault
from balancebook.engines.games.solving.graph import GameGraph

_ENDLESS = 'some games never end; `method = "simulate"` takes them as they stand at the move cap'


def _policy(graph: GameGraph, line_up: LineUp, best: Best | None) -> Array:
    policy = graph.even_policy.copy()
    strategies = graph.image.program.strategies
    for seat, bot in enumerate(line_up, 1):
        if bot in strategies:
            decision = graph.decision[:, strategies.index(bot)]
            is_decided = (graph.actor == seat) & (decision >= 0)
            policy[np.repeat(is_decided, graph.degree)] = 0
            policy[graph.first_edge[:-1][is_decided] + decision[is_decided]] = 1
        elif bot == "best":
            assert best
            np.copyto(policy, best.policy, where=np.repeat(graph.actor == seat, graph.degree))
    return policy


def _check_strategies(graph: GameGraph, line_up: LineUp, is_reached: Array) -> None:
    """A strategy's mistake counts only where it may have to choose."""
    strategies = graph.image.program.strategies
    for seat, bot in enumerate(line_up, 1):
        if bot in strategies:
            for node in np.flatnonzero(
                is_reached & (graph.actor == seat) & (graph.decision[:, strategies.index(bot)] < -1)
            ):
                raise strategy_fault(graph, int(node), bot)


class Calculated:
    """Raises OverBudget where floats cannot follow the line-up's loops."""

    def __init__(
        self,
        graph: GameGraph,
        line_up: LineUp,
        best: Best | None,
        simulated_lengths: Callable[[], Cell],
    ) -> None:
        self.graph = graph
        self._line_up = line_up
        self._best = best
        self._simulated_lengths = simulated_lengths
        policy = self._policy()
        self.flow = flow.follow(graph, policy)
        _check_strategies(graph, line_up, self.flow.is_reached)
        self._fractions: list[Any] | None = None
        is_approximate = self.flow.has_loops or (best and (graph.has_loops or not best.is_even))
        if exact.is_possible(graph) and not is_approximate:
            with suppress(OverBudget):
                self._fractions = exact.visits(graph, policy)
        is_reached = self.flow.is_reached[graph.endings]
        self._rows = graph.ending_rows[is_reached]
        ends = graph.endings[is_reached]
        self._weights = np.maximum(self.flow.visits[ends], SMALLEST_CHANCE)
        if self._fractions:
            chances = [self._fractions[node] for node in ends.tolist()]
            common = math.lcm(*{int(it.q) for it in chances})
            self._weights = np.array([int((it * common).p) for it in chances], object)

    def _policy(self) -> Array:
        """It is as large as the graph, so it is not kept."""
        return _policy(self.graph, self._line_up, self._best)

    def _tally(self, measure: Measure) -> dict[Any, Any]:
        return tally(measured(self._rows, len(self._line_up), measure), self._weights)

    def chance(self, measure: Measure) -> Value:
        weights = self._tally(measure)
        if self.flow.endless:
            if measure[0] == "ask":
                return Value.undefined(_ENDLESS, "numeric")
            unfinished = Fraction(1, 2) if measure[0] == "ahead" else 0
            weights[unfinished] += self.flow.endless
        found = Distribution.calculated(weights).mean()
        # Rounding must not turn a chance just under 1 into 1.
        return (
            Value.of(math.nextafter(1.0, 0.0))
            if float(found) >= 1 and found.method != "exact" and len(weights) > 1
            else found
        )

    def spread(self, measure: Measure) -> Cell:
        if self.flow.endless:
            return Value.undefined(_ENDLESS, "numeric")
        return Distribution.calculated(self._tally(measure))

    @property
    def capped(self) -> Value:
        if self._fractions:
            return Value.of(0)
        return Value.of(
            min(self.flow.endless, math.nextafter(1.0, 0.0)) if len(self._rows) else 1.0
        )

    @cached_property
    def lengths(self) -> Cell:
        if self.flow.endless:
            return Value.undefined(_ENDLESS, "numeric")
        with suppress(OverBudget):
            if self._fractions:
                return exact.lengths(self.graph, self._policy())
        with suppress(OverBudget):
            return flow.lengths(self.graph, self._policy(), self.flow)
        found = self._simulated_lengths()
        assert isinstance(found, Distribution)
        return replace(
            found, known={"mean": Value.of(flow.mean_length(self.graph, self._policy(), self.flow))}
        )

    @cached_property
    def picked(self) -> dict[Option, Value]:
        graph = self.graph
        policy = self._policy()
        edges = graph.edges_of(np.flatnonzero((graph.actor > CHANCE) & (self.flow.visits > 0)))
        nodes = graph.source[edges]
        names, codes = options.named(graph.image.program, graph.site[nodes], graph.value[edges])
        # Several options at one choice may have one name, and that is one offer.
        offers, places = np.unique(nodes.astype(np.int64) * len(names) + codes, return_inverse=True)
        at, codes = np.divmod(offers, max(len(names), 1))
        if not self._fractions:
            visits = self.flow.visits[at]
            shares = np.bincount(codes, visits * np.bincount(places, policy[edges])) / np.bincount(
                codes, visits
            )
            return {
                name: Value.of(min(share, 1.0))
                for name, share in zip(names, shares.tolist(), strict=True)
            }
        is_taken = policy[edges] > 0
        parts = (
            np.bincount(places, is_taken).astype(int),
            np.bincount(nodes, is_taken).astype(int)[at],
        )
        offered: list[Any] = [0] * len(names)
        taken = offered.copy()
        for node, code, part, out_of in zip(
            *(it.tolist() for it in (at, codes, *parts)), strict=True
        ):
            offered[code] += self._fractions[node]
            taken[code] += self._fractions[node] * part / out_of
        return {
            name: Value.of(exact.as_fraction(a / b))
            for name, a, b in zip(names, taken, offered, strict=True)
        }
