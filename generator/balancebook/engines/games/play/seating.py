"""Set a machine up to play with one line-up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play import driver
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Callback, handles
from balancebook.engines.jit.records import blank

_EVENTS_TO_RECALL = 20_000
NO_LIMIT = 2**62


@dataclass(frozen=True)
class Seating:
    """Who plays a game, and for how long."""

    image: Image
    bots: Sequence[Bot]
    move_cap: int


class Driver:
    """Plays on one machine, so it serves one thread."""

    def __init__(
        self,
        seating: Seating,
        events: int = 0,
        observers: Sequence[Callback] = (),
        stops: int = driver.AT_THE_END,
    ) -> None:
        """It keeps a log with room for this many events."""
        self.seating = seating
        self.agents = {bot: bot.agent() for bot in dict.fromkeys(seating.bots)}
        agents = self.agents.values()
        self._observers = [
            *dict.fromkeys(it for agent in agents for it in agent.observers),
            *observers,
        ]
        room = events or (_EVENTS_TO_RECALL if any(it.reads_log for it in agents) else 0)
        self.machine = seating.image.machine(room, max(it.cells for it in agents))
        self.start = self.machine.memory[: seating.image.program.declared[1]].copy()
        self.start[r.STOPS_AT_CHANCE] = stops == driver.AT_EACH_STEP or any(
            it.sees_chance for it in agents
        )
        self.seats = driver.DriverArrays(
            bots=handles(*(self.agents[it].choose for it in seating.bots)),
            observers=handles(*self._observers),
            chance_rng=np.zeros(1, np.uint64),
            choice_rng=np.zeros(1, np.uint64),
            moves=np.empty(seating.move_cap, np.int32),
        )
        self.state = blank(driver.DriverState)
        self.state.move_cap = seating.move_cap
        self.state.stops = stops
        self.state.answer = driver.NO_ANSWER
        self.state.keeps_log = bool(events)
        is_watched = bool(events or self._observers)
        self.state.is_all_random = not is_watched and not any(it.choose for it in agents)

    @property
    def moves(self) -> list[int]:
        """The options that the last game took. Random play in every seat leaves no record."""
        return [] if self.state.is_all_random else self.seats.moves[: self.state.choices].tolist()

    @property
    def work(self) -> int:
        """Of the last call of `play`."""
        return int(self.state.work)

    def play(self, seeds: Array, most_work: int = NO_LIMIT, lengths: Array = None) -> Array:
        """A row for each game that was played. The last may have met a fault."""
        image = self.seating.image
        results = np.empty(
            (len(seeds), image.program.ending_width + driver.EXTRA_COLUMNS), np.int64
        )
        self.state.most_work = most_work
        driver.play_games(
            image.code,
            self.machine.memory,
            self.start,
            self.seats,
            self.state,
            np.ascontiguousarray(seeds),
            np.ascontiguousarray(np.full(len(seeds), -1) if lengths is None else lengths, np.int64),
            results,
        )
        if self.state.stops == driver.AT_THE_END:
            image.native.count(self.work)
        return results[: self.state.games]
