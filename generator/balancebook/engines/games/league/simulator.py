"""Play a game's line-ups for the arena, and turn a fault into an error that tells its story."""

import math
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np

from balancebook.core.errors import refuse
from balancebook.core.lazy import lazy
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.games import limits
from balancebook.engines.games.bots.features.building import Features, features_of
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.survey import PlayBatch
from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.driver import CHOICES, LOGGED, STATUS
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.offers import offer_logger
from balancebook.engines.games.play.seating import NO_LIMIT, Driver, Seating
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.digest import digest_of
from balancebook.engines.games.program.program import Aim, RunningScore
from balancebook.engines.games.solving.listing.size import PositionSample, sample
from balancebook.engines.jit.callbacks import Callback

# The bots that play with a trained learner.
REPLY = "best reply"  # no strategy can have this name
LEARNED_BOTS = {"learner", "search", REPLY}
_PILOT_GAMES = 100
_PILOT_OPERATIONS = 10_000_000
_SURVEY_GAMES = 1_000
_EVENTS = 2_000_000
_OFFERS_IN_A_BATCH = 400_000
_SAMPLING_OPERATIONS = 50_000_000
_LARGEST_SAMPLE = 3_000_000  # positions
_OPERATIONS_FOR_A_POSITION = 500


class Offers(NamedTuple):
    events: Array  # those that are OFFERED
    games: Array  # which of the batch's games each is from
    rows: Array  # the games' results


def _first_seeds(count: int) -> Array:
    """They are small, so that they are easy to type."""
    return np.arange(1, count + 1, dtype=np.uint64)


class Simulator:
    def __init__(self, image: Image, move_cap: int) -> None:
        self.image = image
        self.move_cap = move_cap
        self._bots = simple_bots(image.program)
        self._pilots: dict[tuple[str, ...], tuple[int, float]] = {}
        self._samples: dict[tuple[tuple[RunningScore, ...], bool], PositionSample] = {}
        self._random = ["random"] * image.program.seats

    @lazy
    def key(self) -> str:
        """All that its games depend on."""
        return f"{digest_of(self.image.program)} {self.move_cap}"

    def with_bots(self, bots: Mapping[str, Bot]) -> "Simulator":
        found = copy(self)
        found._bots = {**self._bots, **bots}
        found._pilots = {}
        return found

    def seating_of(self, bots: Sequence[Bot]) -> Seating:
        return Seating(self.image, bots, self.move_cap)

    def seating(self, line_up: LineUp) -> Seating:
        return self.seating_of([self._bots[it] for it in line_up])

    def played(self, driver: Driver, seeds: Array, most_work: int = NO_LIMIT) -> Array:
        rows = driver.play(seeds, most_work)
        if rows[-1, STATUS] != r.FAULTED:
            return rows
        seed = int(seeds[len(rows) - 1])
        match = Match(driver.seating, seed)
        # A learner in training would not make the same moves again.
        match.play_out(driver.moves)
        names = [it.name for it in driver.seating.bots]
        if LEARNED_BOTS & {*names}:
            raise match.fault()
        raise match.fault(
            f"To see it all, use `balancebook play` with `--seats {','.join(names)} --seed {seed}`."
        )

    def for_training(self, bots: Sequence[Bot]) -> PlayBatch:
        driver = Driver(self.seating_of(bots))
        return lambda seeds, most_work: (self.played(driver, seeds, most_work), driver.work)

    def pilot(self, line_up: LineUp) -> tuple[int, float]:
        """The average work and number of choices in a game."""
        if (key := tuple(line_up)) not in self._pilots:
            driver = Driver(self.seating(line_up))
            rows = self.played(driver, _first_seeds(_PILOT_GAMES), _PILOT_OPERATIONS)
            self._pilots[key] = 1 + driver.work // len(rows), float(rows[:, CHOICES].mean())
        return self._pilots[key]

    def operations(self, line_ups: Sequence[LineUp]) -> int:
        return sum(self.pilot(it)[0] for it in line_ups)

    def play(self, line_ups: Sequence[LineUp], seeds: Array) -> Array:
        """A row of results for each seed and line-up."""
        found = []
        for line_up in line_ups:
            most_work = 20 * len(seeds) * self.pilot(line_up)[0] + 2 * limits.OPERATIONS_IN_A_GAME
            found.append(self.played(Driver(self.seating(line_up)), seeds, most_work))
            if len(found[-1]) < len(seeds):
                raise refuse(
                    "a few games take far more work than the rest", "lower `move_cap`", ("rules",)
                )
        return np.stack(found, 1)

    def landmarks_missed(self, line_up: LineUp, most_work: float) -> list[int]:
        """Their places in the program's list. It plays until there is none, or the work is done."""
        program = self.image.program
        image = Image(program)  # with no marks from other games
        driver = Driver(Seating(image, self.seating(line_up).bots, self.move_cap))
        played = work = 0
        missed = list(range(len(program.landmarks)))
        while missed and work < most_work and played < limits.USUAL_TRIALS:
            seeds = _first_seeds(2 * played + _PILOT_GAMES)[played:]
            played += len(self.played(driver, seeds, int(most_work - work)))
            work += 1 + driver.work
            reached = image.reached
            seen = {it.at for it in program.landmarks if reached[it.instruction]}
            missed = [it for it in missed if program.landmarks[it].at not in seen]
        return missed

    def offers(self, seating: Seating, seeds: Array, most_work: float) -> Iterator[Offers]:
        """A batch of whole games at a time."""
        driver = Driver(seating, _OFFERS_IN_A_BATCH, [offer_logger()])
        logged = work = 0
        while len(seeds) and work < most_work and logged < 10 * _EVENTS:
            rows = self.played(driver, seeds, int(most_work - work))
            ends = rows[:, LOGGED] // ev.EVENT_WIDTH
            events = driver.machine.take_events()
            work += driver.work
            logged += ends[-1]
            if ends[-1] > len(events) and len(ends) > 1:
                ends = ends[:-1]  # the log filled up, so that game is played again
            (places,) = np.nonzero(events[: ends[-1], 0] == ev.OFFERED)
            yield Offers(events[places], np.searchsorted(ends, places, "right"), rows[: len(ends)])
            seeds = seeds[len(ends) :]

    @lazy
    def random_games(self) -> Array:
        driver = Driver(self.seating(self._random))
        return self.played(driver, _first_seeds(_PILOT_GAMES), _PILOT_OPERATIONS)

    @property
    def has_one_side(self) -> bool:
        return bool((self.random_games[:, layout.SIDES] == 1).all())

    def features(self, aim: Aim) -> Features:
        driver = Driver(self.seating(self._random), _EVENTS)
        self.played(driver, _first_seeds(_SURVEY_GAMES), _PILOT_OPERATIONS)
        return features_of(self.image, aim, self.has_one_side, driver.machine.take_events())

    def _sample(
        self, dropped: Sequence[RunningScore], is_of_rolls: bool, games: int, most_work: int
    ) -> PositionSample:
        def play(observer: Callback) -> int:
            driver = Driver(self.seating(self._random), observers=[observer])
            if not is_of_rolls:
                return len(self.played(driver, _first_seeds(games), most_work))
            # The observer loads the dice, so a fault cannot be replayed. Listing will find it.
            driver.start[r.STOPS_AT_CHANCE] = 1
            return len(driver.play(_first_seeds(games), most_work))

        self.image.native.count(min(games * self.pilot(self._random)[0], most_work))
        return sample(self.image, dropped, is_of_rolls, _LARGEST_SAMPLE, play)

    def small_sample(
        self, dropped: tuple[RunningScore, ...] = (), is_of_rolls: bool = False
    ) -> PositionSample:
        if (key := (dropped, is_of_rolls)) not in self._samples:
            games = math.ceil(10_000 / math.sqrt(1 + self.pilot(self._random)[1]))
            self._samples[key] = self._sample(dropped, is_of_rolls, games, _SAMPLING_OPERATIONS)
        return self._samples[key]

    def larger_sample(
        self, dropped: tuple[RunningScore, ...], is_of_rolls: bool, positions: int
    ) -> PositionSample:
        small = self.small_sample(dropped, is_of_rolls)
        games = math.ceil(positions / (1 + len(small.hashes) / small.games))
        return self._sample(dropped, is_of_rolls, games, _OPERATIONS_FOR_A_POSITION * positions)
