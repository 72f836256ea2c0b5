"""A line-up's performance, estimated from games played."""

import math
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from balancebook.core.figure import Cell
from balancebook.core.stats.distribution import Distribution, Outcome
from balancebook.core.stats.intervals import proportion, wilson_interval
from balancebook.core.stats.samples import clustered_proportion
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.game import LineUp
from balancebook.engines.games.league import options
from balancebook.engines.games.league.performance import Measure, Option, measured, measures_of
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.machine import endings
from balancebook.engines.games.machine import instructions as i
from balancebook.engines.games.machine.games import LENGTH, STATUS
from balancebook.engines.games.machine.player import Player

_GAMES_IN_DETAIL = 5_000


def average_share(shares: Counter[Outcome], games_each: int, seed: int) -> Value:
    """From how many deals gave each share."""
    parts = math.lcm(*(it.denominator for it in shares))
    return clustered_proportion(
        Counter({int(it * parts): n for it, n in shares.items()}), parts, games_each, seed
    )


class Simulated:
    def __init__(self, arena: Arena, simulator: Simulator, line_up: LineUp, games: int) -> None:
        self._arena, self._simulator, self._line_up, self._games = arena, simulator, line_up, games
        self._program, self._seed = simulator.image.program, arena.trials.seed

    @cached_property
    def _tallies(self) -> dict[Measure, Counter[Outcome]]:
        found: dict[Measure, Counter[Outcome]] = defaultdict(Counter)
        for batch in self._arena.play(self._simulator, [self._line_up], self._games):
            rows = batch[:, 0]
            is_capped = rows[:, STATUS] == i.CAPPED
            for measure in measures_of(self._program):
                counted = rows[~is_capped] if measure[0] == "margin" else rows
                found[measure].update(endings.tally(measured(counted, len(self._line_up), measure)))
            found["capped", 0].update(endings.tally(endings.whole(is_capped)))
            found["length", 0].update(endings.tally(endings.whole(rows[:, LENGTH])))
        return found

    def chance(self, measure: Measure) -> Value:
        return average_share(self._tallies[measure], 1, self._seed)

    def spread(self, measure: Measure) -> Cell:
        if not self._tallies[measure]:
            return Value.undefined("every game was stopped at the move cap", "simulated")
        lowest = 0 if measure[0] == "length" else -OPEN_END
        return Distribution.of(self._tallies[measure], "simulated", self._seed, (lowest, OPEN_END))

    @property
    def capped(self) -> Value:
        return self.chance(("capped", 0))

    @property
    def lengths(self) -> Cell:
        return self.spread(("length", 0))

    @cached_property
    def comeback(self) -> Value:
        """Each game is played again, and scored as it stood after half of its turns."""
        seats, games = range(1, len(self._line_up) + 1), min(self._games, _GAMES_IN_DETAIL)
        if len(seats) < 2:
            return Value.undefined("one player has nobody to trail", "simulated")
        rows = np.concatenate(list(self._arena.play(self._simulator, [self._line_up], games)))[:, 0]
        (won,) = np.nonzero(rows[:, i.WINNERS] == 1)
        if not len(won):
            return Value.undefined("no game had a winner", "simulated")
        player = Player(self._simulator.seating(self._line_up))
        halfway = player.play(self._arena.seeds(slice(0, games))[won], rows[won, LENGTH] // 2)
        if halfway[-1, STATUS] == i.FAULTED:
            return Value.undefined("the score cannot be worked out halfway through", "simulated")
        trailed = sum(
            endings.of_seat(rows[won], n, i.WON) * (endings.of_seat(halfway, n, i.LEAD) < 0)
            for n in seats
        )
        return proportion(int(np.count_nonzero(trailed)), len(won), self._seed)

    @cached_property
    def picked(self) -> dict[Option, Value]:
        """Choices in one game are not independent, so the interval goes by how much the games differ."""
        sums: dict[Option, np.ndarray] = defaultdict(lambda: np.zeros(6))
        seeds, played = self._arena.seeds(slice(0, min(self._games, _GAMES_IN_DETAIL))), 0
        for events, game in self._simulator.logs(self._line_up, seeds, i.OFFERED):
            if not len(events):
                continue
            names, codes = options.named(self._program, events[:, 2], events[:, 3])
            choice = np.cumsum(events[:, 5] == 0)
            offers = np.unique(choice * len(names) + codes, return_index=True)[1]
            pairs, places = np.unique(game * len(names) + codes, return_inverse=True)
            taken, offered = np.bincount(places, events[:, 4]), np.bincount(places[offers])
            parts = (taken, offered, taken**2, taken * offered, offered**2, offered > 0)
            totals = np.stack([np.bincount(pairs % len(names), it) for it in parts], 1)
            for name, row in zip(names, totals, strict=True):
                sums[name] += row
            played += int(game[-1]) + 1
        return {name: self._ratio(played, *it.tolist()) for name, it in sums.items()}

    def _ratio(self, played: int, taken: float, offered: float, *squares: float) -> Value:
        share, games = taken / offered, squares[3]
        variance = (squares[0] - 2 * share * squares[1] + share**2 * squares[2]) / offered**2
        effective = (
            min(share * (1 - share) / variance, offered)
            if variance > 1e-15 and games > 30
            else games
        )
        return Value(
            share, "simulated", wilson_interval(share * effective, effective), played, self._seed
        )
