"""A game's nodes and edges."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.control import Code, Memory
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.machine.positions import Bytes, unpack
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.endings import distinct
from balancebook.engines.games.program.program import Aim, RunningScore
from balancebook.engines.games.solving.listing.arrays import CHANCE, ENDING, REWARD
from balancebook.engines.games.solving.listing.components import (
    SearchFrame,
    find_components,
    find_traps,
)
from balancebook.engines.jit.compiler import entry
from balancebook.engines.jit.pointers import pointer
from balancebook.engines.jit.records import blanks

# The place of an option or an outcome, or a counted roll's readings.
PathStep = int | list[int]
_EVERY_EDGE = np.zeros(0)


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


@entry
def _read_cells(
    code: Code,
    m: Memory,
    ending_width: int,
    data: Bytes,
    offsets: Array,
    addresses: Array,
    found: Array,
) -> None:
    for row in range(len(offsets)):
        unpack(code, pointer(m), ending_width, pointer(data), offsets[row])
        for column in range(len(addresses)):
            found[row, column] = m[addresses[column]]


def cells_of(image: Image, data: Array, offsets: Array, addresses: Array) -> Array:
    """A row for each packed position, with what it holds at these addresses."""
    found = np.empty((len(offsets), len(addresses)), np.int64)
    _read_cells(
        image.code,
        image.machine().memory,
        image.program.ending_width,
        data,
        np.ascontiguousarray(offsets),
        np.array(addresses, np.int64),
        found,
    )
    return found


@dataclass(frozen=True)
class GameGraph:
    """Node 0 is the start. The arrays are described in `GraphArrays`."""

    image: Image
    dropped: tuple[RunningScore, ...]  # those that positions leave out
    counts_rolls: bool
    roll_rows: Array  # as in `Outcomes`
    data: Array
    slots: Array
    offset: Array
    first_edge: Array
    arrival: Array
    outcome: Array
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
    is_approximate: bool  # some weights were rounded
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
        found[found] = self.value[self.first_edge[:-1][found]] == layout.PASS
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
        found[self.target[rows]] = self.source_of(rows)
        return found

    @cached_property
    def endings(self) -> Array:
        return np.flatnonzero(self.actor == ENDING)

    @cached_property
    def ending_rows(self) -> Array:
        return self.cells(self.endings, r.ENDING + np.arange(self.image.program.ending_width))

    def cells(self, nodes: Array, addresses: Array) -> Array:
        return cells_of(self.image, self.data, self.offset[nodes], addresses)

    @cached_property
    def reward_nodes(self) -> Array:
        return np.flatnonzero(self.site == REWARD)

    def rewards(self, aim: Aim, seat: int) -> list[Fraction]:
        """What each reward node adds to a seat's score or lead."""
        if not len(self.reward_nodes):
            return []
        seats = self.image.program.seats
        signs = {seat: 1, 3 - seat: -1} if aim == "lead" and seats == 2 else {seat: 1, 0: 1}
        weights = [it.weight * signs.get(it.variable.seat, 0) for it in self.dropped]
        cells = self.cells(self.reward_nodes, [it.variable.address for it in self.dropped])
        rows, codes = distinct(*cells.T)
        amounts = [sum(map(mul, weights, row), Fraction(0)) for row in rows]
        return [amounts[it] for it in codes.tolist()]

    @cached_property
    def can_stand_for_the_game(self) -> bool:
        """Rewards suit neither secrets, nor play that players could keep going for ever."""
        if not len(self.reward_nodes):
            return True
        if self.has_secrets or not self.has_loops:
            return not self.has_secrets
        can_stay = np.zeros(self.size, bool)
        order = self.components.order
        return not find_traps(
            self.first_edge, self.target, self.actor, self.even_policy(), order, can_stay
        )

    def source_of(self, edges: Array) -> Array:
        """For a few edges, where `source` would be large."""
        return np.searchsorted(self.first_edge, edges, "right") - 1

    def edges_of(self, nodes: Array) -> Array:
        degree = self.degree[nodes]
        return np.repeat(self.first_edge[nodes] - np.cumsum(degree) + degree, degree) + np.arange(
            degree.sum()
        )

    def even_policy(self) -> Array:
        """Chance as it falls, and every option equally often. It is as large as the graph, so it is not kept."""
        weights = np.empty(len(self.target))
        _share_out(self.first_edge, self.actor, self.value, weights)
        return weights

    def components_under(self, policy: Array, roots: Array = None) -> Components:
        order = np.empty(self.size, np.int32)
        starts = np.zeros(self.size + 1, np.int32)
        shapes = np.empty(self.size, np.int8)
        roots = np.zeros(1, np.int64) if roots is None else roots
        low = np.zeros(self.size, np.int32)
        path = blanks(SearchFrame, self.size)
        count = find_components(
            self.first_edge, self.target, policy, roots, order, starts, shapes, low, path
        )
        return Components(order[: starts[count]], starts[: count + 1], shapes[:count])

    @cached_property
    def components(self) -> Components:
        return self.components_under(_EVERY_EDGE)

    @cached_property
    def has_loops(self) -> bool:
        return bool(self.components.shapes.any())

    def step(self, node: int, outcome: int) -> list[PathStep]:
        """What a match must be told to leave the node that way. It does not stop at a reward."""
        if self.site[node] == REWARD:
            return []
        if self.site[node] not in self.image.program.counted_rolls:
            return [outcome]
        return [self.roll_rows[outcome + 2 :][: self.roll_rows[outcome + 1]].tolist()]

    def path_to(self, node: int) -> list[PathStep]:
        """A shortest way from the start."""
        path: list[PathStep] = []
        while node:
            edge = self.arrival[node]
            source = int(self.source_of(edge))
            is_counted = self.site[source] in self.image.program.counted_rolls
            outcome = self.outcome[node] if is_counted else edge - self.first_edge[source]
            path += self.step(source, int(outcome))
            node = source
        return path[::-1]
