"""Set a machine up to play with one line-up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.games import (
    BEST,
    EXTRA_COLUMNS,
    PERSON,
    RANDOM,
    Guide,
    Table,
    no_guide,
    play_games,
)
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.jit.records import blank

_BOTS = {"random": RANDOM, "best": BEST, "person": PERSON}


@dataclass(frozen=True)
class Seating:
    """Who plays a game, and for how long."""

    image: Image
    line_up: Sequence[str]
    move_cap: int
    guide: Guide | None = None  # if `best` plays

    @property
    def bots(self) -> Array:
        strategies = self.image.program.strategies
        return np.array(
            [strategies.index(it) if it in strategies else _BOTS[it] for it in self.line_up],
            np.int64,
        )


class Player:
    """Plays on one machine, so it serves one thread."""

    def __init__(self, seating: Seating, events: int = 0) -> None:
        image = seating.image
        self.seating, self.machine = seating, image.machine(events)
        self._start = self.machine.memory[: image.program.declared[1]].copy()
        self._rngs = np.zeros(1, np.uint64), np.zeros(1, np.uint64)
        self._spare = np.empty(image.longest_position, np.uint8)
        self.table = blank(Table)
        self.table.move_cap, self.table.ending_width = seating.move_cap, image.program.ending_width
        self.table.is_all_random = set(seating.line_up) == {"random"} and not events
        self.table.most_work = 2**62

    def play(self, seeds: Array, stops: Array = None) -> Array:
        """A row for each game that was played. The last may have met a fault."""
        machine, table = self.machine, self.table
        results = np.empty((len(seeds), table.ending_width + EXTRA_COLUMNS), np.int64)
        stops = (
            np.full(len(seeds), -1, np.int64)
            if stops is None
            else np.ascontiguousarray(stops, np.int64)
        )
        table.games = 0
        guide = self.seating.guide or no_guide()
        play_games(
            machine.code,
            machine.memory,
            self._start,
            self.seating.bots,
            np.ascontiguousarray(seeds),
            stops,
            results,
            *self._rngs,
            guide,
            table,
            self._spare,
        )
        return results[: table.games]
