"""Play a game's line-ups for the arena, and turn a fault into an error that tells its story."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from balancebook.core.errors import refuse
from balancebook.engines.arena.game import LineUp
from balancebook.engines.arrays import Array
from balancebook.engines.games import limits
from balancebook.engines.games.bots.minds import Minds
from balancebook.engines.games.bots.survey import survey
from balancebook.engines.games.bots.view import Outline, outline
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.driver import CHOICES, LOGGED, STATUS, Guide
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.player import PUPIL_NAME, Player, Seating
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules.definition import Aim

THINKERS = {"learner", "search", PUPIL_NAME}
_PILOT_GAMES = 100
_PILOT_OPERATIONS = 10_000_000
_EVENTS = 2_000_000
_SAMPLING_OPERATIONS = 50_000_000


class Simulator:
    def __init__(self, image: Image, move_cap: int, guide: Callable[[], Guide]) -> None:
        self.image = image
        self._move_cap = move_cap
        self._guide = guide
        self.reached = np.zeros(len(image.code), bool)  # by any game so far
        self._minds: Minds | None = None
        self._pilots: dict[tuple[str, ...], tuple[int, float]] = {}

    def with_minds(self, minds: Minds) -> "Simulator":
        found = copy(self)
        found._minds = minds
        found._pilots = {}
        return found

    def seating(self, line_up: LineUp) -> Seating:
        return Seating(
            self.image,
            line_up,
            self._move_cap,
            self._guide() if "best" in line_up else None,
            self._minds if THINKERS & {*line_up} else None,
        )

    def played(self, player: Player, seeds: Array) -> Array:
        rows = player.play(seeds)
        self.reached[player.machine.reached] = True
        if rows[-1, STATUS] == i.FAULTED:
            seed = int(seeds[len(rows) - 1])
            match = Match(player.seating, seed)
            # A learner in training would not make the same moves again.
            match.play_out(player.moves)
            if player.seating.minds:
                raise match.fault()
            seats = ",".join(player.seating.line_up)
            raise match.fault(
                f"To see it all, use `balancebook play` with `--seats {seats} --seed {seed}`."
            )
        return rows

    def pilot(self, line_up: LineUp) -> tuple[int, float]:
        """The average work and number of choices in a game. Its seeds are small, so that they are easy to type."""
        if (key := tuple(line_up)) not in self._pilots:
            player = Player(self.seating(line_up))
            player.table.most_work = _PILOT_OPERATIONS
            rows = self.played(player, np.arange(1, _PILOT_GAMES + 1, dtype=np.uint64))
            self._pilots[key] = (
                1 + int(player.table.work) // len(rows),
                float(rows[:, CHOICES].mean()),
            )
        return self._pilots[key]

    def operations(self, line_ups: Sequence[LineUp]) -> int:
        return sum(self.pilot(it)[0] for it in line_ups)

    def play(self, line_ups: Sequence[LineUp], seeds: Array) -> Array:
        """A row of results for each seed and line-up."""
        found = []
        for line_up in line_ups:
            player = Player(self.seating(line_up))
            player.table.most_work = (
                20 * len(seeds) * self.pilot(line_up)[0] + 2 * limits.OPERATIONS_IN_A_GAME
            )
            found.append(self.played(player, seeds))
            if len(found[-1]) < len(seeds):
                raise refuse(
                    "a few games take far more work than the rest", "lower `move_cap`", ("rules",)
                )
        return np.stack(found, 1)

    def logs(self, line_up: LineUp, seeds: Array, event: int) -> Iterator[tuple[Array, Array]]:
        """A batch at a time: the OFFERED or SEEN events of whole games, and which of the batch's games each is from."""
        player = Player(self.seating(line_up), _EVENTS)
        player.table.logs_options = event == i.OFFERED
        player.table.logs_positions = event == i.SEEN
        player.table.most_work = _SAMPLING_OPERATIONS
        logged = 0
        while len(seeds) and player.table.work < _SAMPLING_OPERATIONS and logged < 10 * _EVENTS:
            ends = self.played(player, seeds)[:, LOGGED] // i.EVENT_WIDTH
            events = player.machine.take_events()
            logged = logged + ends[-1]
            if ends[-1] > len(events) and len(ends) > 1:
                ends = ends[:-1]  # the log filled up, so that game is played again
            (places,) = np.nonzero(events[: ends[-1], 0] == event)
            yield events[places], np.searchsorted(ends, places, "right")
            seeds = seeds[len(ends) :]

    def has_one_side(self) -> bool:
        player = Player(self.seating(["random"] * self.image.program.seats))
        player.table.most_work = _PILOT_OPERATIONS
        return bool(
            (
                self.played(player, np.arange(1, _PILOT_GAMES + 1, dtype=np.uint64))[:, i.SIDES]
                == 1
            ).all()
        )

    def outline(self, aim: Aim) -> Outline:
        player = Player(self.seating(["random"] * self.image.program.seats), _EVENTS)
        player.table.logs_options = True
        player.table.most_work = _PILOT_OPERATIONS
        rows = self.played(player, np.arange(1, 1_001, dtype=np.uint64))
        return outline(
            self.image, aim, survey(self.image.program, aim, player.machine.take_events(), rows)
        )

    @cached_property
    def least_positions(self) -> float:
        """Chao's estimate of how many positions there are at least, from how seldom random games meet.

        All games start alike, so only their second halves are compared.
        """
        line_up = ["random"] * self.image.program.seats
        games = math.ceil(10_000 / math.sqrt(1 + self.pilot(line_up)[1]))
        late = []
        for events, game in self.logs(line_up, np.arange(1, games + 1, dtype=np.uint64), i.SEEN):
            middle = (np.searchsorted(game, game) + np.searchsorted(game, game, "right")) // 2
            late.append(events[np.arange(len(game)) >= middle, 2])
        times = np.unique(np.concatenate(late), return_counts=True)[1]
        once = int((times == 1).sum())
        twice = int((times == 2).sum())
        # Two games that meet may stay together, so no meeting at all counts as one of that length.
        return len(times) + once**2 / (2 * twice + 2 + self.pilot(line_up)[1])
