"""A game's nodes and edges."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.solving.components import find_components
from balancebook.engines.games.solving.expansion import CHANCE, ENDING, read_cells
from balancebook.engines.jit.compiler import entry


class Components(NamedTuple):
    """The nodes that can be reached. A component comes after all those that it leads to."""

    order: Array
    starts: Array  # where each component starts in the order, and then where the last one ends
    shapes: Array  # whether each is a single step, loops, or loops and is never left


@entry
def _share_out(first_edge: Array, actor: Array, value: Array, weights: Array) -> None:
    for node in range(len(actor)):
        first = first_edge[node]
        last = first_edge[node + 1]
        total = 0
        for edge in range(first, last):
            total += value[edge] if actor[node] == CHANCE else 1
        for edge in range(first, last):
            weights[edge] = (value[edge] if actor[node] == CHANCE else 1) / total


@dataclass(frozen=True)
class GameGraph:
    """Node 0 is the start. The arrays are described in `expansion.Store`."""

    image: Image
    data: Array
    offset: Array
    first_edge: Array
    actor: Array
    site: Array
    is_blind: Array
    decision: Array
    target: Array
    value: Array
    length: Array
    observed: Array
    first_length: int
    positions: int
    has_secrets: bool  # some seat does not see some roll or move
    reached: Array  # a mask of the instructions that ran

    @property
    def size(self) -> int:
        return len(self.actor)

    @cached_property
    def degree(self) -> Array:
        return np.diff(self.first_edge)

    @cached_property
    def source(self) -> Array:
        return np.repeat(np.arange(self.size, dtype=np.int32), self.degree)

    @cached_property
    def may_pass(self) -> Array:
        """A mask of the choices whose first option is Pass."""
        found = self.actor > CHANCE
        found[found] = self.value[self.first_edge[:-1][found]] == i.PASS
        return found

    @cached_property
    def is_matrix(self) -> Array:
        """A mask of the choices that another player answers blind."""
        found = self.actor > CHANCE
        found[found] = self.is_blind[self.target[self.first_edge[:-1][found]]]
        return found

    @cached_property
    def widest_matrix(self) -> int:
        return int(self.degree[self.is_matrix | self.is_blind].max(initial=0))

    @cached_property
    def start_of_choice(self) -> Array:
        """For a blind choice between two players, the first choice of its `together`. Others are their own."""
        found = np.arange(self.size)
        rows = self.edges_of(np.flatnonzero(self.is_matrix))
        found[self.target[rows]] = self.source[rows]
        return found

    @cached_property
    def endings(self) -> Array:
        return np.flatnonzero(self.actor == ENDING)

    @cached_property
    def ending_rows(self) -> Array:
        return self.cells(self.endings, i.ENDING + np.arange(self.image.program.ending_width))

    def cells(self, nodes: Array, addresses: Array) -> Array:
        """A row for each node, with what it holds at these addresses."""
        machine = self.image.machine()
        found = np.empty((len(nodes), len(addresses)), np.int64)
        width = self.image.program.ending_width
        read_cells(
            machine.code,
            machine.memory,
            width,
            self.data,
            self.offset[nodes],
            np.array(addresses, np.int64),
            found,
        )
        return found

    def edges_of(self, nodes: Array) -> Array:
        degree = self.degree[nodes]
        return np.repeat(self.first_edge[nodes] - np.cumsum(degree) + degree, degree) + np.arange(
            degree.sum()
        )

    @cached_property
    def even_policy(self) -> Array:
        """Chance as it falls, and every option equally often."""
        weights = np.empty(len(self.target))
        _share_out(self.first_edge, self.actor, self.value, weights)
        return weights

    def components_under(self, policy: Array, roots: Array = None) -> Components:
        order = np.empty(self.size, np.int32)
        starts = np.zeros(self.size + 1, np.int32)
        shapes = np.empty(self.size, np.int8)
        marks = np.zeros((3, self.size), np.int32)
        roots = np.zeros(1, np.int64) if roots is None else roots
        count = find_components(
            self.first_edge,
            self.target,
            policy,
            roots,
            order,
            starts,
            shapes,
            marks[0],
            marks[1],
            marks[2],
            np.empty(self.size, np.int64),
        )
        return Components(order[: starts[count]], starts[: count + 1], shapes[:count])

    @cached_property
    def components(self) -> Components:
        return self.components_under(self.even_policy)

    @cached_property
    def has_loops(self) -> bool:
        return bool(self.components.shapes.any())

    @cached_property
    def _arrivals(self) -> Array:
        """The first edge into each node, which lies on a shortest way to it."""
        found = np.full(max(self.size, self.target.max(initial=0) + 1), len(self.target))
        np.minimum.at(found, self.target, np.arange(len(self.target)))
        return found

    def path_to(self, node: int) -> list[int]:
        """Which option or outcome is taken at each step from the start."""
        path = []
        while node:
            edge = self._arrivals[node]
            node = int(self.source[edge])
            path.append(int(edge - self.first_edge[node]))
        return path[::-1]
