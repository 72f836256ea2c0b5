"""A line-up's performance, estimated from games played."""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from balancebook.core.figure import Cell
from balancebook.core.lazy import lazy
from balancebook.core.stats.distribution import Distribution, Outcome
from balancebook.core.stats.intervals import proportion, wilson_interval
from balancebook.core.stats.samples import clustered_proportion
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.games.league import options
from balancebook.engines.games.league.jobs import packed, unpacked
from balancebook.engines.games.league.performance import Measure, Option, measured, measures_of
from balancebook.engines.games.league.roles import Roles, role_totals
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.play.driver import LENGTH, STATUS
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import endings, layout
from balancebook.engines.games.program import registers as r

_GAMES_IN_DETAIL = 2_000
_FEWEST_IN_DETAIL = 100
OPERATIONS_IN_DETAIL = 400_000_000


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


def games_in_detail(games: int, for_a_game: int, work: float) -> int:
    """How many of them are played again, for the halfway scores and the habits."""
    return min(games, _GAMES_IN_DETAIL, max(int(work // for_a_game), _FEWEST_IN_DETAIL))


# How often each measure had each outcome; the roles' totals; and the first games' results, packed.
Tallies = tuple[dict[Measure, dict[Outcome, int]], dict[Roles, list[int]], str]


def tallies(
    arena: Arena, simulator: Simulator, line_up: LineUp, games: int, in_detail: int
) -> Tallies:
    program = simulator.image.program
    found: dict[Measure, Counter[Outcome]] = defaultdict(Counter)
    by_roles: dict[Roles, Array] = defaultdict(lambda: np.zeros(3, np.int64))
    first_rows: list[Array] = []
    for batch in arena.play(simulator, [line_up], games):
        rows = batch[:, 0]
        if (room := in_detail - sum(map(len, first_rows))) > 0:
            first_rows.append(rows[:room].copy())
        is_capped = rows[:, STATUS] == r.CAPPED
        for measure in measures_of(program):
            counted = rows[~is_capped] if measure[0] == "margin" else rows
            found[measure].update(endings.tally(measured(counted, len(line_up), measure)))
        found["capped", 0].update(endings.tally(endings.whole(is_capped)))
        found["length", 0].update(endings.tally(endings.whole(rows[:, LENGTH])))
        if program.roles:
            for roles, it in role_totals(program, rows, np.ones(len(rows), np.int64)).items():
                by_roles[roles] += it
    totals = {roles: it.tolist() for roles, it in by_roles.items()}
    return dict(found), totals, packed(np.concatenate(first_rows))


class Simulated:
    """One learner's games against itself, or those of a bot that needs no learner."""

    def __init__(self, found: Tallies, seed: int) -> None:
        counts, self._role_totals, self.first_rows = found
        self._tallies = defaultdict(Counter, {name: Counter(it) for name, it in counts.items()})
        self._seed = seed

    @lazy
    def by_role(self) -> dict[Roles, Value]:
        """Seats in one game are not independent, so the interval counts games."""
        found = {}
        for roles, (points, most, games) in self._role_totals.items():
            interval = wilson_interval(points / most * games, games)
            found[roles] = Value(points / most, "simulated", interval, games, self._seed)
        return found

    def chance(self, measure: Measure) -> Value:
        return average_share(self._tallies[measure], 1, self._seed)

    def spread(self, measure: Measure) -> Cell:
        if not self._tallies[measure]:
            return Value.undefined("every game was stopped at the move cap", "simulated")
        lowest = 0 if measure[0] == "length" else -OPEN_END
        return Distribution.of(self._tallies[measure], "simulated", self._seed, (lowest, OPEN_END))


def halfway(
    arena: Arena, simulator: Simulator, line_up: LineUp, first_rows: str
) -> tuple[Value, Value]:
    """The share of winners who trailed, and of lone leaders who won.

    Each game is played again, and scored as it stood after half of its turns.
    """
    seats = range(1, len(line_up) + 1)
    (rows,) = unpacked(first_rows)
    games = len(rows)
    if (rows[:, layout.SIDES] < 2).all():
        return (Value.undefined("there is nobody to trail", "simulated"),) * 2
    driver = Driver(simulator.seating(line_up))
    half = driver.play(arena.seeds(slice(0, games)), lengths=rows[:, LENGTH] // 2)
    if half[-1, STATUS] == r.FAULTED:
        return (Value.undefined("the score cannot be worked out halfway through", "simulated"),) * 2
    won = np.stack([endings.of_seat(rows, n, layout.WON) for n in seats]) > 0
    leads = np.stack([endings.of_seat(half, n, layout.LEAD) for n in seats])
    # A game that was cut off was not lost by its leader.
    is_finished = rows[:, STATUS] != r.CAPPED

    def share(seen: Array, among: Array, otherwise: str) -> Value:
        if not among.any():
            return Value.undefined(otherwise, "simulated")
        return proportion(int(seen.any(0).sum()), int(among.any(0).sum()), arena.trials.seed)

    return (
        share(won & (leads < 0), won, "no game had a winner"),
        share(
            won & (leads > 0),
            (leads > 0) & is_finished,
            "nobody led a finished game at halfway",
        ),
    )


def habits(
    arena: Arena, simulator: Simulator, line_up: LineUp, games: int, work: float
) -> dict[Option, Habit]:
    sums: dict[Option, Array] = defaultdict(lambda: np.zeros(8))
    seeds = arena.seeds(slice(0, games))
    played = 0
    seating = simulator.seating(line_up)
    for events, game, _ in simulator.offers(seating, seeds, work):
        if not len(events):
            continue
        names, codes = options.named(simulator.image.program, events[:, 2], events[:, 3])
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
    return {
        name: _habit(played, len(line_up), arena.trials.seed, *it.tolist())
        for name, it in sums.items()
    }


def _habit(
    played: int,
    seats: int,
    seed: int,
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
        min(share * (1 - share) / variance, offered) if variance > 1e-15 and games > 30 else games
    )
    picked = Value(share, "simulated", wilson_interval(share * effective, effective), played, seed)
    early = taken_early / offered_early if offered_early else share
    late = (taken - taken_early) / (offered - offered_early) if offered > offered_early else share
    return Habit(picked, taken / played / seats, early, late)
