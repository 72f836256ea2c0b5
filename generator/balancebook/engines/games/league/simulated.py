"""A line-up's performance, estimated from games played."""

import math
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from balancebook.core.figure import Cell
from balancebook.core.stats.distribution import Distribution, Outcome
from balancebook.core.stats.intervals import proportion, wilson_interval
from balancebook.core.stats.samples import clustered_proportion
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.games.league import options
from balancebook.engines.games.league.performance import Measure, Option, measured, measures_of
from balancebook.engines.games.league.roles import Roles, role_totals
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.play.driver import LENGTH, STATUS
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import endings, layout
from balancebook.engines.games.program import registers as r

_GAMES_IN_DETAIL = 2_000
_FEWEST_IN_DETAIL = 100
_OPERATIONS_IN_DETAIL = 400_000_000


class Habit(NamedTuple):
    """How a bot treats one option."""

    picked: Value  # when it is on offer
    times: float  # for one player in one game
    early: float  # as `picked`, in each half of a game
    late: float


def average_share(shares: Counter[Outcome], games_each: int, seed: int) -> Value:
    """From how many deals gave each share."""
    parts = math.lcm(*(it.denominator for it in shares))
    return clustered_proportion(
        Counter({int(it * parts): n for it, n in shares.items()}), parts, games_each, seed
    )


class Simulated:
    def __init__(self, arena: Arena, simulator: Simulator, line_up: LineUp, games: int) -> None:
        self._arena = arena
        self._simulator = simulator
        self._line_up = line_up
        self._games = games
        self._program = simulator.image.program
        self._seed = arena.trials.seed
        self._role_totals: dict[Roles, Array] = defaultdict(lambda: np.zeros(3, np.int64))
        self._first_rows: list[Array] = []  # the results of the games in detail

    @cached_property
    def _tallies(self) -> dict[Measure, Counter[Outcome]]:
        found: dict[Measure, Counter[Outcome]] = defaultdict(Counter)
        for batch in self._arena.play(self._simulator, [self._line_up], self._games):
            rows = batch[:, 0]
            if (room := self.games_in_detail - sum(map(len, self._first_rows))) > 0:
                self._first_rows.append(rows[:room].copy())
            is_capped = rows[:, STATUS] == r.CAPPED
            for measure in measures_of(self._program):
                counted = rows[~is_capped] if measure[0] == "margin" else rows
                found[measure].update(endings.tally(measured(counted, len(self._line_up), measure)))
            found["capped", 0].update(endings.tally(endings.whole(is_capped)))
            found["length", 0].update(endings.tally(endings.whole(rows[:, LENGTH])))
            if self._program.roles:
                for roles, it in role_totals(
                    self._program, rows, np.ones(len(rows), np.int64)
                ).items():
                    self._role_totals[roles] += it
        return found

    @cached_property
    def by_role(self) -> dict[Roles, Value]:
        """Seats in one game are not independent, so the interval counts games."""
        self.chance(("capped", 0))  # it plays the games
        found = {}
        for roles, totals in self._role_totals.items():
            points, most, games = totals.tolist()
            interval = wilson_interval(points / most * games, games)
            found[roles] = Value(points / most, "simulated", interval, games, self._seed)
        return found

    @property
    def games_in_detail(self) -> int:
        affordable = _OPERATIONS_IN_DETAIL // self._simulator.operations([self._line_up])
        return min(self._games, _GAMES_IN_DETAIL, max(affordable, _FEWEST_IN_DETAIL))

    def chance(self, measure: Measure) -> Value:
        return average_share(self._tallies[measure], 1, self._seed)

    def spread(self, measure: Measure) -> Cell:
        if not self._tallies[measure]:
            return Value.undefined("every game was stopped at the move cap", "simulated")
        lowest = 0 if measure[0] == "length" else -OPEN_END
        return Distribution.of(self._tallies[measure], "simulated", self._seed, (lowest, OPEN_END))

    @cached_property
    def halfway(self) -> tuple[Value, Value]:
        """The share of winners who trailed, and of lone leaders who won.

        Each game is played again, and scored as it stood after half of its turns.
        """
        seats = range(1, len(self._line_up) + 1)
        games = self.games_in_detail
        self.chance(("capped", 0))  # it plays the games
        rows = np.concatenate(self._first_rows)
        if (rows[:, layout.SIDES] < 2).all():
            return (Value.undefined("there is nobody to trail", "simulated"),) * 2
        driver = Driver(self._simulator.seating(self._line_up))
        half = driver.play(self._arena.seeds(slice(0, games)), lengths=rows[:, LENGTH] // 2)
        if half[-1, STATUS] == r.FAULTED:
            return (
                Value.undefined("the score cannot be worked out halfway through", "simulated"),
            ) * 2
        won = np.stack([endings.of_seat(rows, n, layout.WON) for n in seats]) > 0
        leads = np.stack([endings.of_seat(half, n, layout.LEAD) for n in seats])
        # A game that was cut off was not lost by its leader.
        is_finished = rows[:, STATUS] != r.CAPPED

        def share(seen: Array, among: Array, otherwise: str) -> Value:
            if not among.any():
                return Value.undefined(otherwise, "simulated")
            return proportion(int(seen.any(0).sum()), int(among.any(0).sum()), self._seed)

        return (
            share(won & (leads < 0), won, "no game had a winner"),
            share(
                won & (leads > 0),
                (leads > 0) & is_finished,
                "nobody led a finished game at halfway",
            ),
        )

    @cached_property
    def habits(self) -> dict[Option, Habit]:
        sums: dict[Option, Array] = defaultdict(lambda: np.zeros(8))
        seeds = self._arena.seeds(slice(0, self.games_in_detail))
        played = 0
        seating = self._simulator.seating(self._line_up)
        for events, game, _ in self._simulator.offers(seating, seeds, _OPERATIONS_IN_DETAIL):
            if not len(events):
                continue
            names, codes = options.named(self._program, events[:, 2], events[:, 3])
            choice = np.cumsum(events[:, 5] == 0)
            first = choice[np.searchsorted(game, game)]
            last = choice[np.searchsorted(game, game, "right") - 1]
            is_early = 2 * choice <= first + last
            # Several options at one choice may have one name, and that is one offer.
            is_offer = np.zeros(len(events), bool)
            is_offer[np.unique(choice * len(names) + codes, return_index=True)[1]] = True
            pairs, places = np.unique(game * len(names) + codes, return_inverse=True)
            taken, offered, *early = (
                np.bincount(places, it)
                for it in (events[:, 4], is_offer, events[:, 4] * is_early, is_offer * is_early)
            )
            parts = (*early, taken, offered, taken**2, taken * offered, offered**2, offered > 0)
            for name, row in zip(
                names,
                np.stack([np.bincount(pairs % len(names), it) for it in parts], 1),
                strict=True,
            ):
                sums[name] += row
            played += int(game[-1]) + 1
        return {name: self._habit(played, *it.tolist()) for name, it in sums.items()}

    def _habit(
        self,
        played: int,
        taken_early: float,
        offered_early: float,
        taken: float,
        offered: float,
        *squares: float,
    ) -> Habit:
        """Choices in one game are not independent, so the interval goes by how much the games differ."""
        share = taken / offered
        games = squares[3]
        variance = (squares[0] - 2 * share * squares[1] + share**2 * squares[2]) / offered**2
        effective = (
            min(share * (1 - share) / variance, offered)
            if variance > 1e-15 and games > 30
            else games
        )
        picked = Value(
            share, "simulated", wilson_interval(share * effective, effective), played, self._seed
        )
        early = taken_early / offered_early if offered_early else share
        late = (
            (taken - taken_early) / (offered - offered_early) if offered > offered_early else share
        )
        return Habit(picked, taken / played / len(self._line_up), early, late)
