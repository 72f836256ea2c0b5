"""Build a game's graph, within limits."""

import gc
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine.control import ANY_OPTION, CODE, MEMORY
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import RunningScore
from balancebook.engines.games.solving.listing import expansion
from balancebook.engines.games.solving.listing.arrays import Expansion, GraphArrays, PendingEdge
from balancebook.engines.games.solving.listing.graph import GameGraph, PathStep
from balancebook.engines.games.solving.listing.node_table import WORD, rehash
from balancebook.engines.games.solving.listing.roll_counting import RollCounter, TooManyRolls
from balancebook.engines.jit.callbacks import Callback
from balancebook.engines.jit.records import blanks

_EVENTS_ON_AN_EDGE = 10_000
_OPERATIONS_BETWEEN_PAUSES = 5_000_000
_GROWTH = 3
_EDGES_WORTH_COLLECTING = 30_000_000
_NODE_TYPES = {
    "offset": np.int64,
    "first_edge": np.int64,
    "arrival": np.int32,
    "actor": np.int8,
    "site": np.int32,
    "is_blind": np.bool_,
    "decision": np.int32,
    "latest": np.int32,
    "outcome": np.int32,
}
_EDGE_TYPES = {"target": np.int32, "value": np.int64, "length": np.int32, "observed": np.uint64}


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
        return 4_000 * self.positions


class TooManyPositions(OverBudget):
    def __init__(self, graph: GameGraph) -> None:
        self.graph = graph  # as far as it got


class _Explorer:
    def __init__(
        self,
        image: Image,
        most: GraphLimits,
        dropped: Sequence[RunningScore],
        observes: bool,
        counts_rolls: bool,
    ) -> None:
        program = image.program
        self.image = image
        self.most = most
        self.dropped = tuple(dropped)
        self.machine = image.machine(_EVENTS_ON_AN_EDGE if program.has_hidden_piles else 0)
        self.machine.memory[r.STOPS_AT_CHANCE] = 1
        self.machine.memory[r.COUNTS_ROLLS] = counts_rolls
        self.rolls = RollCounter(program)
        self._progress = blanks(Expansion, 1)
        self.progress = progress = self._progress[0]
        progress.ending_width = program.ending_width
        progress.first_declared = program.declared[0]
        progress.observes = observes
        progress.counts_rolls = counts_rolls and bool(program.counted_rolls)
        # How many entries a node or an edge has, in the arrays where that is not one.
        self._widths = {"decision": len(program.strategies), "observed": 4 if observes else 0}
        self._widths |= dict.fromkeys(("latest", "outcome"), int(progress.counts_rolls))
        types = {"data": np.uint8, "slots": np.int64, "batch": PendingEdge.dtype}
        self.arrays: dict[str, Any] = {
            name: np.zeros(1, it) for name, it in (types | _NODE_TYPES | _EDGE_TYPES).items()
        }
        self._saved = np.empty(len(image.memory), np.int64)
        self._options = np.empty(limits.OPTIONS, np.int64)

    def _lengthen(self, name: str, size: int) -> None:
        size *= self._widths.get(name, 1)
        if len(old := self.arrays[name]) < size:
            # Memory that is never written is never taken.
            self.arrays[name] = np.zeros(size, old.dtype)
            self.arrays[name][: len(old)] = old

    def _room(self, has: int, needs: int, most: int) -> int:
        if needs > most:
            raise TooManyPositions(self.graph())
        return has if has >= needs + has // 16 else min(max(int(_GROWTH * needs), 4_000), most)

    def _make_room(self) -> None:
        progress = self.progress
        most = self.most
        if progress.positions > most.positions or progress.work > most.operations:
            raise TooManyPositions(self.graph())
        batch = expansion.BATCH + progress.wanted_edges
        longest = self.image.longest_position
        progress.node_room = self._room(
            progress.node_room, progress.nodes + batch + 1, most.nodes + batch
        )
        progress.edge_room = self._room(
            progress.edge_room, progress.edges + batch, most.edges + batch
        )
        progress.data_room = self._room(
            progress.data_room, progress.data_reached + 1, most.bytes + longest
        )
        if len(self.arrays["target"]) < progress.edge_room > _EDGES_WORTH_COLLECTING:
            gc.collect()  # an earlier game's graph may be waiting in a cycle of references
        for name in _NODE_TYPES:
            self._lengthen(name, progress.node_room + 1)
        for name in _EDGE_TYPES:
            self._lengthen(name, progress.edge_room)
        self._lengthen("data", (progress.data_room + longest + 2 * WORD) // WORD * WORD)
        self._lengthen("batch", batch)
        if progress.slot_count < 3 * (progress.nodes + batch):
            progress.slot_count = 1 << int(5 * (progress.nodes + batch)).bit_length()
            slots = np.zeros(progress.slot_count, np.int64)
            rehash(self.arrays["slots"], slots)
            self.arrays["slots"] = slots

    def _expand(self) -> int:
        """Until it next needs Python."""
        progress = self.progress
        pairs = (n for it in self.dropped for n in (it.variable.address, bool(it.weight)))
        state = expansion.ExpansionState(
            self._progress,
            GraphArrays(words=self.arrays["data"].view(np.int64), **self.arrays),
            self.rolls.outcomes,
            np.array([len(self.dropped), *pairs], np.int64),
            self._saved,
            self._options,
            np.zeros(1, np.uint64),
        )
        before = progress.work
        progress.pause_at = before + max(_OPERATIONS_BETWEEN_PAUSES, before // 4)
        progress.stop_at = self.most.operations
        callback = Callback(expansion.expand, state, (CODE, MEMORY), "the solver")
        status = callback(self.image.code, self.machine.memory)
        self.image.native.count(int(progress.work - before))
        return status

    def graph(self) -> GameGraph:
        progress = self.progress
        nodes = progress.nodes
        edges = progress.edges
        arrays = self.arrays
        strategies = len(self.image.program.strategies)
        arrays["first_edge"][progress.expanded : nodes + 1] = edges
        return GameGraph(
            image=self.image,
            dropped=self.dropped,
            counts_rolls=bool(self.machine.memory[r.COUNTS_ROLLS]),
            roll_rows=self.rolls.outcomes.rows,
            data=arrays["data"],
            slots=arrays["slots"],
            first_edge=arrays["first_edge"][: nodes + 1],
            **{
                it: arrays[it][:nodes]
                for it in ("offset", "arrival", "actor", "site", "is_blind", "outcome")
            },
            decision=arrays["decision"][: nodes * strategies].reshape(nodes, strategies),
            **{it: arrays[it][:edges] for it in ("target", "value", "length")},
            observed=arrays["observed"][: self._widths["observed"] * edges].reshape(-1, 2, 2),
            first_length=int(progress.first_length),
            positions=int(progress.positions),
            has_secrets=bool(progress.has_secrets),
            is_approximate=self.image.program.is_approximate or self.rolls.is_approximate,
            reached=self.image.reached,
        )

    def run(self) -> GameGraph:
        status = expansion.FULL
        while status not in (expansion.DONE, expansion.FAULTED):
            if status == expansion.NEEDS_ROLL:
                self.rolls.add(int(self.machine.memory[r.PC]), self.machine.memory)
            self._make_room()
            status = self._expand()
        graph = self.graph()
        if status == expansion.FAULTED:
            node = int(self.progress.generated)
            last = graph.step(node, int(self.progress.faulty_outcome)) if graph.size else []
            raise replayed(graph, [*graph.path_to(node), *last]).fault()
        if graph.positions > self.most.positions:
            raise TooManyPositions(graph)
        return graph


def explore(
    image: Image, most: GraphLimits, dropped: Sequence[RunningScore] = (), observes: bool = False
) -> GameGraph:
    """Raises TooManyPositions, and DesignError if any play meets a fault.

    Positions leave out the `dropped` scores. With `observes`, each edge has what the seats see on it.
    """
    if not observes:
        with suppress(TooManyRolls):
            return _Explorer(image, most, dropped, observes, counts_rolls=True).run()
    return _Explorer(image, most, dropped, observes, counts_rolls=False).run()


def replayed(graph: GameGraph, path: list[PathStep], bot: str = "random") -> Match:
    program = graph.image.program
    seating = Seating(graph.image, [simple_bots(program)[bot]] * program.seats, len(path) + 1)
    match = Match(seating, is_scripted=True, counts_rolls=graph.counts_rolls)
    for step in path:
        if isinstance(step, int):
            match.take(step)
        else:
            match.take_readings(step)
    return match


def strategy_fault(graph: GameGraph, node: int, strategy: str) -> DesignError:
    return replayed(graph, [*graph.path_to(node), ANY_OPTION], strategy).fault()
