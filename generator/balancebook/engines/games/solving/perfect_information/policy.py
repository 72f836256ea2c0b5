"""The values in floats, and then the choice between equal options that `ties` describes."""

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.expansion import CHANCE
from balancebook.engines.games.solving.graph import GameGraph
from balancebook.engines.games.solving.perfect_information.against_random import (
    GainArrays,
    find_gains,
)
from balancebook.engines.games.solving.perfect_information.matrices import even_mix, sides_of
from balancebook.engines.games.solving.perfect_information.simplex import new_simplex
from balancebook.engines.games.solving.perfect_information.stalling import (
    BY_MIXING,
    EVENLY,
    avoid_stalling,
)
from balancebook.engines.games.solving.perfect_information.values import (
    SETTLED,
    ValueArrays,
    find_values,
)
from balancebook.engines.games.solving.ties import TIE


def _per_node(function: np.ufunc, by_edge: Array, degree: Array) -> Array:
    """Reduce each node's edges, which lie side by side."""
    return function.reduceat(by_edge, np.cumsum(degree) - degree)


class OpenGame:
    """`values` has the endings', and is filled in. A team's seats must all count as the first."""

    def __init__(self, graph: GameGraph, values: Array, work: int) -> None:
        self.graph = graph
        self.values = values
        self.work = work
        self.scale = float(np.abs(values).max()) or 1.0
        self.tie = max(TIE, 10 * SETTLED * self.scale)
        self.simplex = new_simplex(graph.widest_matrix)
        self.policy = graph.even_policy.copy()
        self.how = np.full(graph.size, EVENLY, np.int8)
        (self.choices,) = np.nonzero(graph.actor > CHANCE)
        self.edges = graph.edges_of(self.choices)
        self.degree = graph.degree[self.choices]

    def find_values(self) -> None:
        """Raises OverBudget."""
        graph = self.graph
        problem = ValueArrays(
            graph.first_edge,
            graph.target,
            graph.actor,
            graph.is_blind,
            graph.may_pass,
            graph.even_policy,
            self.values,
            np.zeros(graph.size),
            np.zeros(graph.size, bool),
        )
        components = graph.components
        if not find_values(problem, self.simplex, *components, self.scale, self.tie, self.work):
            raise OverBudget

    def best_policy(self, are_opponents: bool) -> Array:
        """After `find_values`. Raises OverBudget and Stalls."""
        graph = self.graph
        self._keep_equal_options()
        if graph.has_loops:
            avoid_stalling(graph, self.values[:, 0], self.tie, self.policy, self.how, self.simplex)
        self._pass_where_equal()
        for seat in (1, 2) if are_opponents else ():
            self._keep_best_against_random(seat)
        is_even = np.repeat(self.how[self.choices] == EVENLY, self.degree)
        self.policy[self.edges[is_even]] = self.policy[self.edges[is_even]] > 0
        totals = _per_node(np.add, self.policy[self.edges], self.degree)
        self.policy[self.edges] /= np.repeat(totals, self.degree)
        blind = graph.edges_of(np.flatnonzero(graph.is_blind))
        paid = self.policy[blind] * self.values[graph.target[blind], 0]
        np.add.at(self.values[:, 0], graph.source[blind], paid)
        return self.policy

    def _over_replies(self, function: np.ufunc, start: float, by_edge: Array) -> Array:
        """For each option of a `together`, reduce over the other player's. Other edges stay as they are."""
        graph = self.graph
        found = by_edge.copy()
        rows = graph.edges_of(np.flatnonzero(graph.is_matrix))
        blind = graph.target[rows]
        cells = graph.edges_of(blind)
        row = np.repeat(rows, graph.degree[blind])
        first_blind = graph.target[graph.first_edge[graph.source[row]]]
        column = graph.first_edge[first_blind] + cells - graph.first_edge[graph.target[row]]
        found[rows] = found[column] = start
        function.at(found, row, by_edge[cells])
        function.at(found, column, by_edge[cells])
        found[cells] = found[column]
        return found

    def _keep_equal_options(self) -> None:
        """In a `together`, those that are sure of the value by themselves. With none, the player must mix."""
        graph = self.graph
        width = self.values.shape[1]
        source = graph.source[self.edges]
        own = np.minimum(graph.actor[source], width) - 1
        sign = np.where(graph.actor[source] > width, -1, 1)
        paid = self.values[graph.target[self.edges], own]
        wanted = self.values[source, own]
        if graph.widest_matrix:
            by_edge = self.values[graph.target, 0]
            lowest = self._over_replies(np.minimum, np.inf, by_edge)[self.edges]
            highest = self._over_replies(np.maximum, -np.inf, by_edge)[self.edges]
            paid = np.where(sign > 0, lowest, highest)
            wanted = self.values[graph.start_of_choice[source], 0]
        is_equal = sign * (wanted - paid) <= self.tie
        self.policy[self.edges] = is_equal
        self.how[self.choices[~_per_node(np.logical_or, is_equal, self.degree)]] = BY_MIXING

    def _pass_where_equal(self) -> None:
        graph = self.graph
        (nodes,) = np.nonzero(graph.may_pass & (self.how == EVENLY))
        nodes = nodes[self.policy[graph.first_edge[nodes]] > 0]
        self.policy[graph.edges_of(nodes)] = 0
        self.policy[graph.first_edge[nodes]] = 1

    def _keep_best_against_random(self, seat: int) -> None:
        graph = self.graph
        is_own = graph.actor[self.choices] == seat
        kept = _per_node(np.add, (self.policy[self.edges] > 0).astype(int), self.degree)
        tied = self.choices[is_own & (self.how[self.choices] == EVENLY) & (kept > 1)]
        mixing = self.choices[is_own & (self.how[self.choices] == BY_MIXING)]
        if not len(tied) and not len(mixing):
            return
        values = self.values[:, 0] * (1 if seat == 1 else -1)
        gains = values.copy()
        pairing = GainArrays(
            graph.first_edge,
            graph.target,
            graph.actor,
            graph.is_blind,
            graph.is_matrix,
            graph.may_pass,
            self.how,
            self.policy,
            values,
            gains,
            np.zeros(graph.widest_matrix),
        )
        if not find_gains(pairing, self.simplex, seat, *graph.components, self.scale, self.work):
            raise OverBudget
        by_edge = gains[graph.target]
        if graph.widest_matrix:
            replies = self._over_replies(np.add, 0, np.ones(len(by_edge)))
            by_edge = self._over_replies(np.add, 0, by_edge) / replies
        edges = graph.edges_of(tied)
        best = gains[graph.start_of_choice[graph.source[edges]]]
        self.policy[edges[by_edge[edges] < best - self.tie]] = 0
        self._mix(seat, np.unique(graph.start_of_choice[mixing]), values, by_edge)

    def _mix(self, seat: int, matrices: Array, values: Array, gains_by_edge: Array) -> None:
        mixes: dict[tuple[tuple[int, ...], bytes], Array] = {}
        for node in matrices.tolist():
            side = sides_of(self.graph, node)[int(self.graph.actor[node] != seat)]
            payoffs = values[side.cells]
            passing = np.eye(1, len(payoffs))[0] * self.graph.may_pass[side.nodes[0]]
            goals = [passing, gains_by_edge[side.edges[0]] / self.scale]
            key = payoffs.shape, np.column_stack([payoffs, *goals]).tobytes()
            if key not in mixes:
                mixes[key] = even_mix(self.simplex, payoffs, goals)
            self.policy[side.edges] = mixes[key]
