"""One player's choices in a tree with secrets, as sequences.

A *sequence* is one option in one situation, and stands for all of that player's choices that lead to it.
Sequence 0 is the empty one. A *plan* gives each of a player's sequences the chance that they play all of it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.imperfect_information.tree import Tree
from balancebook.engines.games.solving.ties import TIE


@dataclass(frozen=True)
class Sequences:
    nodes: Array  # of the tree, at which this seat chooses
    situation: Array  # of each of those nodes; a situation comes after its parent's
    edges: Array  # of those nodes
    sequence: Array  # of each of those edges
    last: Array  # for each node of the tree, the sequence that leads to it
    # For each situation:
    parent: Array
    first: Array
    degree: Array
    may_pass: Array
    luck: Array  # the chance that the rolls and draws allow it

    @property
    def size(self) -> int:
        return 1 + int(self.degree.sum())

    @property
    def constraints(self) -> Any:
        """Times a plan this is 1 and then zeros: a situation's options add up to the sequence before it."""
        situations = np.arange(1, len(self.first) + 1)
        rows = np.concatenate([[0], np.repeat(situations, self.degree), situations])
        columns = np.concatenate([np.arange(self.size), self.parent])
        entries = np.concatenate([np.ones(self.size), -np.ones(len(situations))])
        return sparse.csr_array((entries, (rows, columns)), (len(situations) + 1, self.size))

    def _in_order(self) -> list[tuple[int, int, int]]:
        """Each situation's parent, first sequence and the sequence after its last."""
        ends = self.first + self.degree
        return list(zip(self.parent.tolist(), self.first.tolist(), ends.tolist(), strict=True))

    @cached_property
    def depth(self) -> Array:
        """How many choices each sequence stands for."""
        found = np.zeros(self.size, np.int64)
        for parent, first, end in self._in_order():
            found[first:end] = found[parent] + 1
        return found

    @cached_property
    def random_plan(self) -> Array:
        return self.plan(np.append(1, np.repeat(1 / self.degree, self.degree)))

    def plan(self, chances: Array) -> Array:
        """From each sequence's chance within its situation."""
        found = chances.copy()
        for parent, first, end in self._in_order():
            found[first:end] *= found[parent]
        return found

    def best_reply(self, payoffs: Array) -> tuple[float, Array]:
        """Given what each sequence pays by itself: the most that can be had, and chances that get it.

        Between equal options it passes if it may, and otherwise takes each equally often.
        """
        totals = payoffs.tolist()
        chances = np.eye(1, self.size)[0]
        for situation, (parent, first, end) in reversed(list(enumerate(self._in_order()))):
            most = max(totals[first:end])
            least = most - TIE * self.luck[situation]
            kept = [it for it in range(first, end) if totals[it] >= least]
            if self.may_pass[situation] and kept[0] == first:
                kept = [first]
            chances[kept] = 1 / len(kept)
            totals[parent] += most
        return totals[0], chances

    def chances(self, plan: Array, otherwise: Array) -> Array:
        """`otherwise` serves in situations that the plan never leads to."""
        kept = np.where(plan > 1e-12, plan, 0)
        totals = np.repeat(
            np.add.reduceat(kept, np.append(0, self.first)), np.append(1, self.degree)
        )
        return np.divide(kept, totals, out=otherwise.copy(), where=totals > 0)


def sequences_of(tree: Tree, seat: int, luck: Array) -> Sequences:
    """`luck` is the chance that the rolls and draws allow each node."""
    graph = tree.graph
    nodes = np.flatnonzero(graph.actor == seat)
    _, firsts, situation = np.unique(tree.situation[nodes], return_index=True, return_inverse=True)
    examples = nodes[firsts]
    degree = graph.degree[examples]
    first = 1 + np.cumsum(degree) - degree
    edges = graph.edges_of(nodes)
    sequence = np.repeat(first[situation] - graph.first_edge[nodes], graph.degree[nodes]) + edges
    last = np.zeros(graph.size, np.int64)
    last[edges + 1] = sequence
    for level in tree.levels:
        last[1:][level] = np.where(last[1:][level], last[1:][level], last[graph.source[level]])
    return Sequences(
        nodes=nodes,
        situation=situation,
        edges=edges,
        sequence=sequence,
        last=last,
        parent=last[examples],
        first=first,
        degree=degree,
        may_pass=graph.may_pass[examples],
        luck=np.bincount(situation, luck[nodes]),
    )
