"""The interface between the arena and a game."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

LineUp = Sequence[str]
# A structured array with a row for each deal and a column for each line-up. It may have other
# fields besides these:
#   winner       the seat from 0, or DRAW or CAPPED
#   score        each seat's, in whole numbers; entries past the last seat are ignored
#   turns        the game's length
#   is_comeback  whether the winner was behind at halfway
GameResults = NDArray[Any]

DRAW = -1
CAPPED = -2


class ArenaGame(Protocol):
    """All that `Arena` needs. The results may be any array with a row for each deal."""

    def operations(self, line_ups: Sequence[LineUp]) -> int:
        """About the most work that these line-ups take on one deal."""

    def play(self, line_ups: Sequence[LineUp], seeds: NDArray[np.uint64]) -> GameResults:
        """Play every line-up on every seed's deal. It may be called from several threads at once."""


class LeagueGame(ArenaGame, Protocol):
    @property
    def seats(self) -> int: ...

    @property
    def score_scale(self) -> int:
        """How many units of `score` make one point."""

    @property
    def widest_margin(self) -> int:
        """A bound on the winning margin, in points, or OPEN_END to judge from the games played."""
