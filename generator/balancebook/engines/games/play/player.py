"""Set a machine up to play with one line-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.layout import AT_RANDOM, NO_BAN
from balancebook.engines.games.bots.minds import Minds, new_desk, no_minds
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.driver import (
    BEST,
    EXTRA_COLUMNS,
    LEARNER,
    PERSON,
    PUPIL,
    RANDOM,
    SEARCH,
    Guide,
    Table,
    no_guide,
    play_games,
)
from balancebook.engines.jit.records import blank

# The space keeps a pupil apart from any strategy. It is a learner with a brain of its own.
PUPIL_NAME = "pupil "
_EVENTS_TO_RECALL = 20_000
_BOTS = {
    "random": RANDOM,
    "best": BEST,
    "person": PERSON,
    "learner": LEARNER,
    PUPIL_NAME: PUPIL,
    "search": SEARCH,
}


@dataclass(frozen=True)
class Seating:
    """Who plays a game, and for how long."""

    image: Image
    line_up: Sequence[str]
    move_cap: int
    guide: Guide | None = None  # if `best` plays
    minds: Minds | None = None  # if a learner or a search does

    @cached_property
    def bots(self) -> Array:
        strategies = self.image.program.strategies
        return np.array(
            [strategies.index(it) if it in strategies else _BOTS[it] for it in self.line_up],
            np.int64,
        )


def _may_be_cornered(seating: Seating) -> bool:
    """Whether one choice could lead the pupil to another that offers only what it is barred from."""
    if not seating.minds or PUPIL_NAME not in seating.line_up:
        return False
    sites = seating.image.program.sites.values()
    return any(
        ban not in (NO_BAN, AT_RANDOM) and not site.is_together and not site.may_pass
        for ban, site in zip(seating.minds.other.bans.tolist(), sites, strict=True)
    )


class Player:
    """Plays on one machine, so it serves one thread."""

    def __init__(self, seating: Seating, events: int = 0) -> None:
        image = seating.image
        recalls = bool(seating.minds) and image.program.has_hidden_piles
        searches = "search" in seating.line_up
        minds_bans = _may_be_cornered(seating)
        self.seating = seating
        self.machine = image.machine(events or _EVENTS_TO_RECALL * recalls)
        self._minds = seating.minds or no_minds()
        self._guide = seating.guide or no_guide()
        self.desk = new_desk(self._minds, image, searches, searches or minds_bans)
        self._moves = np.empty(seating.move_cap, np.int32)
        self._start = self.machine.memory[: image.program.declared[1]].copy()
        self._rngs = np.zeros(1, np.uint64), np.zeros(1, np.uint64)
        self._spare = np.empty(image.longest_position, np.uint8)
        self.table = blank(Table)
        self.table.move_cap = seating.move_cap
        self.table.ending_width = image.program.ending_width
        self.table.is_all_random = set(seating.line_up) == {"random"} and not events
        self.table.keeps_log = bool(events)
        self.table.recalls = recalls
        self.table.looks_ahead = searches or minds_bans
        self.table.minds_bans = minds_bans
        self.table.most_work = 2**62

    @property
    def moves(self) -> list[int]:
        """The options that the last game took. Random play in every seat leaves no record."""
        return [] if self.table.is_all_random else self._moves[: self.table.choices].tolist()

    def play(self, seeds: Array, stops: Array = None) -> Array:
        """A row for each game that was played. The last may have met a fault."""
        machine = self.machine
        table = self.table
        results = np.empty((len(seeds), table.ending_width + EXTRA_COLUMNS), np.int64)
        stops = (
            np.full(len(seeds), -1, np.int64)
            if stops is None
            else np.ascontiguousarray(stops, np.int64)
        )
        table.games = 0
        play_games(
            machine.code,
            machine.memory,
            self._start,
            self.seating.bots,
            np.ascontiguousarray(seeds),
            stops,
            results,
            *self._rngs,
            self._guide,
            table,
            self._spare,
            self._minds.view,
            self._minds.usual,
            self._minds.other,
            self.desk,
            self._moves,
        )
        return results[: table.games]
