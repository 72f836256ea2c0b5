"""What the games that were stopped at the move cap leave unsettled about a figure."""

from dataclasses import dataclass, replace
from typing import TypeVar

from balancebook.core import words
from balancebook.core.figure import Cell
from balancebook.core.stats.unsettled import chance_with_room
from balancebook.core.value import Unsettled, Value

C = TypeVar("C", bound=Cell)
_HINT = "raise `move_cap`, or give the rules an end that every game reaches"


@dataclass(frozen=True)
class CutOff:
    capped: Value  # the share of the games
    games: str  # which games, such as "between random bots"

    @property
    def _share(self) -> float:
        """The most that it may be, allowing for luck. A solved game has no cap."""
        return float(self.capped.ends[1]) if self.capped.interval and self.capped.number else 0.0

    def _unsettled(self) -> Unsettled:
        some = "all" if self.capped.number == 1 else f"{words.rough(self.capped, 'chance')} of"
        return Unsettled(f"{some} the games {self.games} were stopped at the move cap", _HINT)

    def _with(self, cell: C, below: float, above: float) -> C:
        if not self._share:
            return cell
        unsettled = replace(self._unsettled(), below=below, above=above)
        if isinstance(cell, Value):
            return chance_with_room(cell, unsettled)  # type: ignore[return-value]
        return replace(cell, unsettled=unsettled)

    def may_rise(self, cell: C) -> C:
        """For a chance or a distribution to which going on could only add, such as wins or turns."""
        return self._with(cell, 0.0, self._share)

    def may_move(self, cell: C) -> C:
        """For a chance or a distribution over all the games."""
        return self._with(cell, self._share, self._share)

    def among_some(self, chance: Value, games: int) -> Value:
        """For a chance among just some of so many games, which its `trials` counts."""
        stopped = self._share * games
        room = stopped / max((chance.trials or 0) - stopped, stopped, 1)
        return self._with(chance, room, room)

    def gap(self, value: Value) -> Value:
        """For a difference between two shares of the games."""
        if not self._share:
            return value
        room = replace(self._unsettled(), below=self._share, above=self._share)
        return replace(value, unsettled=room)

    def unbounded(self, value: Value, is_chance: bool = False) -> Value:
        """For an average that one game could outweigh, if it went on for long enough."""
        if is_chance:
            return self._with(value, 1.0, 1.0)
        return replace(value, unsettled=self._unsettled()) if self._share else value
