"""A line-up's performance, worked out on the game's graph."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from operator import mul
from typing import Any

import numpy as np

from balancebook.core.figure import Cell
from balancebook.core.lazy import lazy
from balancebook.core.stats.distribution import SMALLEST_CHANCE, Distribution
from balancebook.core.value import Value
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.league.options import picked
from balancebook.engines.games.league.performance import Measure, Option, Performance, measured
from balancebook.engines.games.league.roles import Roles, role_totals
from balancebook.engines.games.program.endings import tally
from balancebook.engines.games.program.program import Aim
from balancebook.engines.games.solving import exact, flow
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.listing.explorer import strategy_fault
from balancebook.engines.games.solving.listing.graph import GameGraph

_ENDLESS = 'some games never end; `method = "simulate"` takes them as they stand at the move cap'


def policy_of(graph: GameGraph, line_up: LineUp, best: Best | None) -> Array:
    if best and set(line_up) == {"best"}:
        return best.policy
    policy = graph.even_policy()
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
        simulated: Callable[[], Performance],
    ) -> None:
        """`simulated` plays the same line-up, for what the graph cannot tell."""
        self.graph = graph
        self._line_up = line_up
        self._best = best
        self._simulated = simulated
        self.knows_who_wins = not any(it.is_ranked for it in graph.dropped)
        policy = self._policy()
        self.flow = best.flow if best and policy is best.policy else flow.follow(graph, policy)
        _check_strategies(graph, line_up, self.flow.is_reached)
        self._fractions: list[Any] | None = None
        is_exact = exact.is_possible(graph) and not self.flow.has_loops
        if is_exact and (not best or (not graph.has_loops and best.is_even)):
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
        return policy_of(self.graph, self._line_up, self._best)

    def _tally(self, measure: Measure) -> dict[Any, Any]:
        return tally(measured(self._rows, len(self._line_up), measure), self._weights)

    def _needs_whole_scores(self, measure: Measure) -> bool:
        """Whether it depends on a running score that the graph leaves out."""
        return bool(self.graph.dropped) and (measure[0] == "ask" or not self.knows_who_wins)

    def _mean_with_rewards(self, aim: Aim, seat: int) -> Value:
        nodes = self.graph.reward_nodes.tolist()
        paid = self.graph.rewards(aim, seat)
        at_the_end = Distribution.calculated(self._tally((aim, seat))).mean().ends[0]
        if self._fractions:
            visits = (exact.as_fraction(self._fractions[it]) for it in nodes)
            return Value.of(at_the_end + sum(map(mul, visits, paid)))
        return Value.of(at_the_end + math.fsum(self.flow.visits[nodes] * np.array(paid, float)))

    def chance(self, measure: Measure) -> Value:
        if self._needs_whole_scores(measure):
            return self._simulated().chance(measure)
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
        if not self._needs_whole_scores(measure):
            return Distribution.calculated(self._tally(measure))
        found = self._simulated().spread(measure)
        name, seat = measure
        is_a_sum = name == "score" or (name == "lead" and len(self._line_up) <= 2)
        if not is_a_sum or not isinstance(found, Distribution):
            return found
        mean = self._mean_with_rewards("score" if name == "score" else "lead", seat)
        return replace(found, known={"mean": mean})

    @property
    def capped(self) -> Value:
        if self._fractions:
            return Value.of(0)
        return Value.of(
            min(self.flow.endless, math.nextafter(1.0, 0.0)) if len(self._rows) else 1.0
        )

    @lazy
    def lengths(self) -> Cell:
        if self.flow.endless:
            return Value.undefined(_ENDLESS, "numeric")
        with suppress(OverBudget):
            if self._fractions:
                return exact.lengths(self.graph, self._policy())
        with suppress(OverBudget):
            return flow.lengths(self.graph, self._policy(), self.flow)
        found = self._simulated().lengths
        assert isinstance(found, Distribution)
        return replace(
            found, known={"mean": Value.of(flow.mean_length(self.graph, self._policy(), self.flow))}
        )

    @lazy
    def by_role(self) -> dict[Roles, Value]:
        if self.flow.endless or self._needs_whole_scores(("share", 1)):
            return self._simulated().by_role
        totals = role_totals(self.graph.image.program, self._rows, self._weights)
        return {
            roles: Value.of(
                Fraction(it.points, it.most) if self._fractions else it.points / it.most
            )
            for roles, it in totals.items()
        }

    @lazy
    def picked(self) -> dict[Option, Value]:
        visits = self._fractions or self.flow.visits
        return picked(self.graph, self._policy(), self.flow.visits > 0, visits)
