"""Build a game's graph, within limits."""

from dataclasses import dataclass

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.machine.machine import Image, Machine
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.player import Seating
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.solving.expansion import (
    DONE,
    FAULTED,
    Expansion,
    Store,
    expand,
    rehash,
)
from balancebook.engines.games.solving.graph import GameGraph
from balancebook.engines.jit.records import blank

_EVENTS_ON_AN_EDGE = 10_000


@dataclass(frozen=True)
class GraphLimits:
    """How large a graph may be. The other limits follow from the positions."""

    positions: int

    @property
    def nodes(self) -> int:
        return 5 * self.positions

    @property
    def edges(self) -> int:
        return 16 * self.positions

    @property
    def bytes(self) -> int:
        return 200 * self.positions

    @property
    def operations(self) -> int:
        return 3_000 * self.positions


def _longer(array: Array, size: int) -> Array:
    if len(array) >= size:
        return array
    found = np.zeros(size, array.dtype)
    found[: len(array)] = array
    return found


def _enlarged(
    store: Store, progress: Expansion, room: GraphLimits, strategies: int, observes: bool
) -> Store:
    def enough(has: int, needs: int, most: int) -> int:
        if needs > most:
            raise OverBudget
        return has if has >= needs else min(max(3 * needs, 1_000), most)

    if progress.positions > room.positions or progress.work > room.operations:
        raise OverBudget
    wanted = progress.nodes + progress.wanted_edges + 1
    nodes = enough(len(store.actor), wanted, room.nodes)
    edges = enough(len(store.target), progress.edges + progress.wanted_edges, room.edges)
    size = enough(
        len(store.data),
        store.offset[progress.nodes] + progress.longest_position,
        room.bytes + progress.longest_position,
    )
    slots = store.slots
    if len(slots) < 2 * wanted:
        rehash(store.slots, slots := np.zeros(1 << int(4 * wanted).bit_length(), np.uint64))
    sizes = (
        size,
        0,
        nodes + 1,
        nodes + 1,
        nodes,
        nodes,
        nodes,
        nodes * strategies,
        edges,
        edges,
        edges,
        4 * edges * observes,
        1,
    )
    return Store(*map(_longer, store, sizes))._replace(slots=slots)


def _graph(image: Image, machine: Machine, store: Store, progress: Expansion) -> GameGraph:
    nodes = progress.nodes
    edges = progress.edges
    strategies = len(image.program.strategies)
    store.first_edge[progress.expanded : nodes + 1] = edges
    return GameGraph(
        image,
        store.data,
        store.offset[:nodes],
        store.first_edge[: nodes + 1],
        store.actor[:nodes],
        store.site[:nodes],
        store.is_blind[:nodes],
        store.decision[: nodes * strategies].reshape(nodes, strategies),
        store.target[:edges],
        store.value[:edges],
        store.length[:edges],
        store.observed[: 4 * edges].reshape(-1, 2, 2),
        int(progress.first_length),
        int(progress.positions),
        bool(progress.has_secrets),
        machine.reached,
    )


def replayed(image: Image, path: list[int], bot: str = "random") -> Match:
    match = Match(Seating(image, [bot] * image.program.seats, limits.MOVE_CAP), is_scripted=True)
    for option in path:
        match.take(option)
    return match


def strategy_fault(graph: GameGraph, node: int, strategy: str) -> DesignError:
    return replayed(graph.image, [*graph.path_to(node), -1], strategy).fault()


def explore(image: Image, room: GraphLimits, observes: bool = False) -> GameGraph:
    """Raises OverBudget if the game is too large, and DesignError if any play meets a fault."""
    program = image.program
    progress = blank(Expansion)
    machine = image.machine(_EVENTS_ON_AN_EDGE if program.has_hidden_piles else 0)
    machine.memory[i.STOPS_AT_CHANCE] = 1
    progress.ending_width = program.ending_width
    progress.longest_position = image.longest_position
    progress.first_declared = program.declared[0]
    progress.most_work = room.operations
    types = (
        np.uint8,
        np.uint64,
        np.int64,
        np.int64,
        np.int8,
        np.int32,
        bool,
        np.int32,
        np.int32,
        np.int64,
        np.int32,
        np.uint64,
        np.uint64,
    )
    store = Store(*(np.zeros(0, it) for it in types))._replace(offset=np.zeros(1, np.int64))
    saved = np.empty(len(image.memory), np.int64)
    status = None
    while status not in (DONE, FAULTED):
        store = _enlarged(store, progress, room, len(program.strategies), observes)
        status = expand(machine.code, machine.memory, saved, store, progress)
    graph = _graph(image, machine, store, progress)
    if status == FAULTED:
        path = [*graph.path_to(progress.expanded), progress.faulty_edge] if progress.nodes else []
        raise replayed(image, path).fault()
    if graph.positions > room.positions:
        raise OverBudget
    return graph
