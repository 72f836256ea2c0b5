"""Play seeded deals in batches, within a limit on work."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from balancebook.core import limits
from balancebook.engines.arena.game import ArenaGame, GameResults, LineUp
from balancebook.engines.trials import Trials

OPERATIONS = 10**12
_OPERATIONS_IN_A_BATCH = 20_000_000
_LARGEST_BATCH = 20_000


def rotations(bot: str, other: str, seats: int) -> list[LineUp]:
    """One bot in each seat in turn, with the other in the rest."""
    return [[bot if seat == own else other for seat in range(seats)] for own in range(seats)]


class Arena:
    def __init__(
        self, trials: Trials, on_work: Callable[[int], None] = lambda operations: None
    ) -> None:
        """`trials.count` is the number of games in a league's pairing."""
        self.trials = trials
        self._on_work = on_work
        self._planned = self._done = 0

    def plan(self, operations: int, hint: str) -> None:
        """Announce work, for the progress bar. Raises DesignError, with the hint, if it is too much."""
        self._planned += operations
        limits.check(self._planned, OPERATIONS, "operations to play these games", hint)

    def seeds(self, deals: slice) -> NDArray[np.uint64]:
        stream: Any = self.trials.generator(0).bit_generator
        seeds: NDArray[np.uint64] = stream.advance(deals.start).random_raw(deals.stop - deals.start)
        return seeds

    def play(
        self, game: ArenaGame, line_ups: Sequence[LineUp], deals: int
    ) -> Iterator[GameResults]:
        """The results of the first so many deals, a batch at a time."""
        for_a_deal = game.operations(line_ups)
        before = self._done
        work = deals * for_a_deal
        self._done += work
        self._on_work(work)

        def on_progress(share: float) -> None:
            self.trials.on_progress(min((before + share * work) / (self._planned or 1), 1))

        trials = replace(self.trials, count=deals, on_progress=on_progress)
        size = min(1 + _OPERATIONS_IN_A_BATCH // for_a_deal, _LARGEST_BATCH)
        return trials.run_all(lambda span: game.play(line_ups, self.seeds(span)), size)
