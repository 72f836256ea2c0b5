"""Drop the equal options with which best play would go round for ever.

A player who is ahead must reach an ending whatever the other does. Where they are level, both head
for an ending if there is one. A node is *safe* once play from it is known to move on. This is an
attractor: nodes become safe in rounds, and where a round would find none, every player who has an
option that leads to safety gives up the others.
"""

from collections import defaultdict

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.components import find_traps
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.games.solving.perfect_information.matrices import (
    MatrixSide,
    sides_of,
    widest_mix,
)
from balancebook.engines.games.solving.perfect_information.simplex import Simplex

# How a player settles a choice. In a `together` they may have to mix.
EVENLY, BY_MIXING, AS_GIVEN = range(3)
# A smaller chance of moving on is left over from values that were still creeping toward their limit.
_REMOTE = 1e-7


class Stalls(Exception):
    """A player who is ahead has no best option that ends the game."""


class _Attractor:
    def __init__(
        self,
        graph: GameGraph,
        values: Array,
        tie: float,
        policy: Array,
        how: Array,
        simplex: Simplex,
    ) -> None:
        self.graph = graph
        self.values = values
        self.tie = tie
        self.policy = policy
        self.how = how
        self.simplex = simplex
        self.leader = np.where(np.abs(values) > tie, np.sign(values), 0).astype(np.int8)
        self.is_safe = np.ones(graph.size, bool)

    def moves_on(self, node: int, targets: Array) -> Array:
        """Play that stays for ever stays at one value, so a change of leader is as good as safety."""
        leader = self.leader[node]
        return self.is_safe[targets] | ((self.leader[targets] != leader) & bool(leader))

    def kept_edges(self, node: int) -> Array:
        first, last = self.graph.first_edge[node : node + 2]
        return first + np.flatnonzero(self.policy[first:last])

    def successors(self, node: int) -> Array:
        if self.graph.is_matrix[node]:
            return sides_of(self.graph, node)[0].cells.ravel()
        return self.graph.target[self.kept_edges(node)]

    def is_safe_anyway(self, node: int) -> bool:
        onward = self.moves_on(node, self.successors(node))
        return bool(onward.any() if self.graph.actor[node] == CHANCE else onward.all())

    def narrowed(self, node: int) -> bool:
        """Keep only the options that move on, if that is for this player to want. Returns whether it did."""
        if self.graph.is_matrix[node]:
            return self.narrowed_matrix(node)
        sign = 1 if self.graph.actor[node] == 1 else -1
        edges = self.kept_edges(node)
        onward = self.moves_on(node, self.graph.target[edges])
        if self.leader[node] == -sign or not onward.any():
            return False
        self.policy[edges[~onward]] = 0
        return True

    def narrowed_matrix(self, node: int) -> bool:
        sides = [it for it in sides_of(self.graph, node) if self.leader[node] != -it.sign]
        has_narrowed = False
        for side in sides:
            is_sure = self.moves_on(node, side.cells).all(1) & (self.policy[side.edges[0]] > 0)
            if self.how[side.nodes[0]] == EVENLY and is_sure.any():
                self.policy[side.edges] = is_sure
                has_narrowed = True
        return has_narrowed or self.mixed_widely(node, sides)

    def mixed_widely(self, node: int, sides: list[MatrixSide]) -> bool:
        """If any best mixes move on, those that use the most options do."""
        payoffs = [it.sign * self.values[it.cells] for it in sides]
        mixes = [widest_mix(self.simplex, it) for it in payoffs]
        onward = mixes[0] @ self.moves_on(node, sides[0].cells) > _REMOTE
        if len(sides) > 1:
            moves_on = (onward & (mixes[1] > 0)).any()
        else:
            paid = mixes[0] @ payoffs[0]
            moves_on = onward[paid <= paid.min() + self.tie].all()
        if moves_on:
            for side, mix in zip(sides, mixes, strict=True):
                self.policy[side.edges] = mix
                self.how[side.nodes] = AS_GIVEN
        return bool(moves_on)

    def settle(self, nodes: list[int]) -> None:
        """The nodes lie in one component, and all that they lead to outside it is settled."""
        predecessors = defaultdict(list)
        for node in nodes:
            for successor in set(self.successors(node).tolist()):
                predecessors[successor].append(node)
        waiting = list(nodes)
        stuck = set[int]()
        while waiting:
            node = waiting.pop()
            if self.is_safe[node]:
                pass
            elif self.is_safe_anyway(node):
                self.is_safe[node] = True
                waiting += predecessors[node]
            elif self.graph.actor[node] > CHANCE:
                stuck.add(node)
            if not waiting:
                # All are narrowed before any counts as safe, so their order does not matter.
                freed = [it for it in stuck if not self.is_safe[it] and self.narrowed(it)]
                self.is_safe[freed] = True
                waiting = [it for node in freed for it in predecessors[node]]
                stuck.clear()


def avoid_stalling(
    graph: GameGraph, values: Array, tie: float, policy: Array, how: Array, simplex: Simplex
) -> None:
    """`policy` is above 0 on every equal option. It and `how` are changed in place. Raises Stalls."""
    allowed = policy
    if graph.widest_matrix:
        allowed = np.where((graph.is_matrix | graph.is_blind)[graph.source], 1.0, policy)
    can_stay = np.zeros(graph.size, bool)
    order = graph.components.order
    if not find_traps(graph.first_edge, graph.target, graph.actor, allowed, order, can_stay):
        return
    can_stay &= ~graph.is_blind
    attractor = _Attractor(graph, values, tie, policy, how, simplex)
    attractor.is_safe[can_stay] = False
    order, starts, _ = graph.components_under(allowed, np.flatnonzero(can_stay))
    (places,) = np.nonzero(can_stay[order])
    breaks = np.flatnonzero(np.diff(np.searchsorted(starts, places, "right"))) + 1
    for nodes in np.split(order[places], breaks):
        attractor.settle(nodes.tolist())
    if attractor.leader[~attractor.is_safe].any():
        raise Stalls
