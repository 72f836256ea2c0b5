"""The values in floats, and then the choice between equal options that `ties` describes."""

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.games.solving.perfect_information import options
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
    UNSETTLED,
    WITH_TRAPS,
    ValueArrays,
    find_values,
)
from balancebook.engines.games.solving.ties import TIE


class OpenGame:
    """`values` has the endings', and is filled in. A team's seats must all count as the first."""

    def __init__(self, graph: GameGraph, values: Array, rewards: Array, work: int) -> None:
        self.graph = graph
        self.values = values
        self.rewards = rewards
        self.work = work
        self.scale = float(max(np.abs(values).max(), np.abs(rewards).max(initial=0))) or 1.0
        self.tie = max(TIE, 10 * SETTLED * self.scale)
        self.simplex = new_simplex(graph.widest_matrix)
        self.policy = graph.even_policy()
        self.how = np.full(graph.size, EVENLY, np.int8)

    def find_values(self) -> None:
        """Raises OverBudget."""
        graph = self.graph
        problem = ValueArrays(
            graph.first_edge,
            graph.target,
            graph.actor,
            graph.is_blind,
            graph.may_pass,
            self.policy,
            self.values,
            self.rewards,
            np.zeros(graph.size),
            np.zeros(graph.size),
            np.zeros(graph.size, bool),
        )
        components = graph.components
        found = find_values(problem, self.simplex, *components, self.scale, self.tie, self.work)
        if found == UNSETTLED:
            raise OverBudget
        self._has_traps = found == WITH_TRAPS

    def best_policy(self, are_opponents: bool) -> Array:
        """After `find_values`. Raises OverBudget and Stalls."""
        graph = self.graph
        self._keep_equal_options()
        if self._has_traps:
            avoid_stalling(graph, self.values[:, 0], self.tie, self.policy, self.how, self.simplex)
        self._pass_where_equal()
        is_tied = self._kept() > 1
        for seat in (1, 2) if are_opponents else ():
            self._keep_best_against_random(seat, is_tied)
        options.share_out(graph.first_edge, graph.actor, self.how == EVENLY, self.policy)
        blind = graph.edges_of(np.flatnonzero(graph.is_blind))
        paid = self.policy[blind] * self.values[graph.target[blind], 0]
        np.add.at(self.values[:, 0], graph.source_of(blind), paid)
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
        lowest = highest = np.zeros(0)
        start_of_choice = np.zeros(0, np.int64)
        if graph.widest_matrix:
            by_edge = self.values[graph.target, 0]
            lowest = self._over_replies(np.minimum, np.inf, by_edge)
            highest = self._over_replies(np.maximum, -np.inf, by_edge)
            start_of_choice = graph.start_of_choice
        arrays = options.OptionArrays(graph.first_edge, graph.target, graph.actor, self.policy)
        options.keep_equal(arrays, self.values, start_of_choice, lowest, highest, self.tie)
        self.how[(graph.actor > CHANCE) & (self._kept() == 0)] = BY_MIXING

    def _kept(self) -> Array:
        """How many options each choice has left."""
        found = np.zeros(self.graph.size, np.int32)
        options.count_kept(self.graph.first_edge, self.graph.actor, self.policy, found)
        return found

    def _pass_where_equal(self) -> None:
        graph = self.graph
        (nodes,) = np.nonzero(graph.may_pass & (self.how == EVENLY))
        nodes = nodes[self.policy[graph.first_edge[nodes]] > 0]
        self.policy[graph.edges_of(nodes)] = 0
        self.policy[graph.first_edge[nodes]] = 1

    def _keep_best_against_random(self, seat: int, is_tied: Array) -> None:
        graph = self.graph
        is_own = graph.actor == seat
        tied = np.flatnonzero(is_own & (self.how == EVENLY) & is_tied)
        mixing = np.flatnonzero(is_own & (self.how == BY_MIXING))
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
            self.rewards[:, 0] * (1 if seat == 1 else -1),
            gains,
            np.zeros(graph.widest_matrix),
        )
        if not find_gains(pairing, self.simplex, seat, *graph.components, self.scale, self.work):
            raise OverBudget
        edges = graph.edges_of(tied)
        sources = np.repeat(tied, graph.degree[tied])
        if not graph.widest_matrix:
            self.policy[edges[gains[graph.target[edges]] < gains[sources] - self.tie]] = 0
            return
        by_edge = gains[graph.target]
        replies = self._over_replies(np.add, 0, np.ones(len(by_edge)))
        by_edge = self._over_replies(np.add, 0, by_edge) / replies
        best = gains[graph.start_of_choice[sources]]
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
