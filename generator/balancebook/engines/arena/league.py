"""Every bot against itself and against every other."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from balancebook.core.numbers import as_label
from balancebook.core.stats.distribution import Distribution, Outcome
from balancebook.core.stats.intervals import proportion
from balancebook.core.stats.samples import clustered_proportion, tally
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.arena.arena import Arena, rotations
from balancebook.engines.arena.game import CAPPED, DRAW, GameResults, LeagueGame

# From a batch of results to the whole numbers that are counted.
_Measure = Callable[[GameResults], NDArray[Any]]


class Pairing(NamedTuple):
    """How often one bot's games against another end in each way."""

    wins: Value
    draws: Value
    losses: Value
    capped: Value


class League:
    """Each match is played when one of its figures is first asked for. Seats count from 1."""

    def __init__(self, arena: Arena, game: LeagueGame) -> None:
        self.arena = arena
        self.game = game
        self.seats = range(1, game.seats + 1)
        self._games = arena.trials.count
        self._seed = arena.trials.seed
        self._self_play: dict[str, dict[str, Counter[int]]] = {}
        self._pairings: dict[tuple[str, str], Pairing] = {}

    def operations(self, bots: Sequence[str]) -> int:
        """About how much work a whole league of these bots is."""
        return self._games * self.game.operations([[a, b] for a in bots for b in bots]) // 2

    def win(self, bot: str, seat: int) -> Value:
        return self._ended(bot, seat - 1)

    def draw(self, bot: str) -> Value:
        return self._ended(bot, DRAW)

    def capped(self, bot: str) -> Value:
        return self._ended(bot, CAPPED)

    def comeback(self, bot: str) -> Value:
        won = self._tallies(bot)["comeback"]
        if not won:
            return Value.undefined("no game had a winner", "simulated")
        return proportion(won[True], won.total(), self._seed)

    def game_length(self, bot: str) -> Distribution:
        turns: dict[Outcome, float] = dict(self._tallies(bot)["turns"].items())
        return Distribution.of(turns, "simulated", self._seed, (1, OPEN_END))

    def margin(self, bot: str) -> Distribution | Value:
        scale = self.game.score_scale
        seen = self._tallies(bot)["margin"].items()
        margins: dict[Outcome, float] = {as_label(Fraction(n, scale)): times for n, times in seen}
        if not margins:
            return Value.undefined("every game was stopped at the move cap", "simulated")
        return Distribution.of(margins, "simulated", self._seed, (0, self.game.widest_margin))

    def pairing(self, bot: str, other: str) -> Pairing:
        """`bot` takes each seat in turn, with `other` in the rest."""
        if (bot, other) not in self._pairings:
            if bot == other:
                found = self._against_itself(bot)
            elif self.game.seats == 2 and bot > other:
                # With two seats one match serves both orders, whichever is asked for first.
                reverse = self.pairing(other, bot)
                found = reverse._replace(wins=reverse.losses, losses=reverse.wins)
            else:
                found = self._rotated(bot, other)
            self._pairings[bot, other] = found
        return self._pairings[bot, other]

    def _tallies(self, bot: str) -> dict[str, Counter[int]]:
        """Of the games with this bot in every seat."""
        if bot not in self._self_play:
            measures: dict[str, _Measure] = {
                "winner": lambda results: results["winner"],
                "turns": lambda results: results["turns"],
                "comeback": lambda results: results["is_comeback"][results["winner"] >= 0],
                "margin": self._margins,
            }
            batches = self.arena.play(self.game, [[bot] * self.game.seats], self._games)
            self._self_play[bot] = _tally_all(batches, measures)
        return self._self_play[bot]

    def _margins(self, results: GameResults) -> NDArray[Any]:
        scores = np.sort(results["score"][results["winner"] != CAPPED][:, : self.game.seats])
        margins: NDArray[Any] = scores[:, -1] - scores[:, -2]
        return margins

    def _ended(self, bot: str, *winners: int) -> Value:
        seen = sum(self._tallies(bot)["winner"][winner] for winner in winners)
        return proportion(seen, self._games, self._seed)

    def _against_itself(self, bot: str) -> Pairing:
        """A game that has a winner is a win for one seat, and a loss for each of the others."""
        seats = self.game.seats
        won = self._ended(bot, *range(seats))

        def part(share: float) -> Value:
            low, high = (float(end) * share for end in won.ends)
            return Value(float(won) * share, won.method, (low, high), won.trials, won.seed)

        return Pairing(part(1 / seats), self.draw(bot), part(1 - 1 / seats), self.capped(bot))

    def _rotated(self, bot: str, other: str) -> Pairing:
        seats = self.game.seats
        own_seat = np.arange(seats)

        def losses(results: GameResults) -> Any:
            return ((results["winner"] >= 0) & (results["winner"] != own_seat)).sum(1)

        measures: dict[str, _Measure] = {
            "wins": lambda results: (results["winner"] == own_seat).sum(1),
            "draws": lambda results: (results["winner"] == DRAW).sum(1),
            "losses": losses,
            "capped": lambda results: (results["winner"] == CAPPED).sum(1),
        }
        deals = math.ceil(self._games / seats)
        batches = self.arena.play(self.game, rotations(bot, other, seats), deals)
        by_deal = _tally_all(batches, measures)
        return Pairing(
            *(
                clustered_proportion(by_deal[end], seats, seats, self._seed)
                for end in Pairing._fields
            )
        )


def _tally_all(
    batches: Iterable[GameResults], measures: Mapping[str, _Measure]
) -> dict[str, Counter[int]]:
    found: dict[str, Counter[int]] = {name: Counter() for name in measures}
    for results in batches:
        for name, measure in measures.items():
            found[name].update(tally(measure(results)))
    return found
