"""Change the rules, play the same deals again, and measure what moves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from balancebook.core.stats.intervals import proportion
from balancebook.core.stats.samples import clustered_proportion, sample_mean, tally
from balancebook.core.stats.significance import Change, change_between
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena, rotations
from balancebook.engines.arena.game import CAPPED, DRAW, GameResults, LeagueGame, LineUp

# "skill" is how often the stronger rival finishes ahead of the weaker, with level scores as half.
# The others have the stronger rival in every seat.
ExperimentMeasure = Literal["skill", "first seat wins", "draws", "turns"]

_FEWEST_DEALS = 100
_USUAL_DEALS = 2_000
_MOST_DEALS = 50_000
_OPERATIONS_FOR_A_DEAL = 200_000
_OFTEN_CAPPED = 0.1


class PairedEffect(Enum):
    """What a change of rules does to skill."""

    MORE_SKILL = auto()
    MORE_LUCK = auto()
    NONE_CLEAR = auto()
    # With either of these, skill could not be measured.
    OFTEN_CAPPED = auto()
    WEAKER_BOT_LEADS = auto()


def deals_for_experiments(game: LeagueGame, rivals: Sequence[str], trials: int) -> int:
    """There are many experiments, so each gets fewer deals than a league, and fewer still if slow."""
    wanted = min(max(_USUAL_DEALS, trials // 10), _MOST_DEALS)
    affordable = wanted * _OPERATIONS_FOR_A_DEAL // game.operations([rivals] * 2)
    return min(trials, wanted, max(_FEWEST_DEALS, affordable))


@dataclass(frozen=True)
class Experiment:
    """One set of rules, played between two rivals and by the stronger one against itself."""

    arena: Arena
    game: LeagueGame
    stronger: str
    weaker: str
    deals: int

    @cached_property
    def self_play(self) -> GameResults:
        """One result for each deal, with the stronger rival in every seat."""
        return self._play([[self.stronger] * self.game.seats])[:, 0]

    def value(self, measure: ExperimentMeasure) -> Value:
        seed = self.arena.trials.seed
        if measure == "skill":
            deals = Counter(tally(self._skill_points))
            return clustered_proportion(deals, self._most_skill_points, self.game.seats, seed)
        if measure == "turns":
            return sample_mean(self._by_deal(measure), seed)
        return proportion(int(self._by_deal(measure).sum()), self.deals, seed)

    def change_from(
        self, before: "Experiment", measure: ExperimentMeasure, comparisons: int
    ) -> Change:
        """The two must have the same arena and deals, so that they can be compared deal by deal."""
        differences = self._by_deal(measure) - before._by_deal(measure)
        paired = sample_mean(differences, self.arena.trials.seed)
        return change_between(before.value(measure), self.value(measure), comparisons, paired)

    def effect_on_skill(self, before: "Experiment", comparisons: int) -> PairedEffect:
        both = (self, before)
        if any((it.self_play["winner"] == CAPPED).mean() > _OFTEN_CAPPED for it in both):
            return PairedEffect.OFTEN_CAPPED
        if any(it.value("skill").ends[1] < 0.5 for it in both):
            return PairedEffect.WEAKER_BOT_LEADS
        change = self.change_from(before, "skill", comparisons)
        if not change.is_real:
            return PairedEffect.NONE_CLEAR
        return PairedEffect.MORE_SKILL if change.direction > 0 else PairedEffect.MORE_LUCK

    def _play(self, line_ups: Sequence[LineUp]) -> GameResults:
        return np.concatenate(list(self.arena.play(self.game, line_ups, self.deals)))

    @property
    def _most_skill_points(self) -> int:
        return 2 * self.game.seats * (self.game.seats - 1)

    def capped(self, games: GameResults) -> Value:
        """The share of some of its games that were stopped."""
        return proportion(
            int((games["winner"] == CAPPED).sum()), games.size, self.arena.trials.seed
        )

    @cached_property
    def _between_rivals(self) -> tuple[Any, Value]:
        results = self._play(rotations(self.stronger, self.weaker, self.game.seats))
        return self._points_in(results), self.capped(results)

    @property
    def _skill_points(self) -> Any:
        return self._between_rivals[0]

    @property
    def capped_between_rivals(self) -> Value:
        return self._between_rivals[1]

    def _points_in(self, results: GameResults) -> Any:
        """For each deal: 2 for each weaker player that the stronger one led, and 1 for each level."""
        seats = self.game.seats
        scores = results["score"][..., :seats]
        own = np.diagonal(scores, axis1=1, axis2=2)[..., None]
        is_finished = (results["winner"] != CAPPED)[..., None]
        return np.where(is_finished, np.sign(own - scores), 0).sum((1, 2)) + seats * (seats - 1)

    def _by_deal(self, measure: ExperimentMeasure) -> NDArray[np.float64]:
        if measure == "skill":
            found = self._skill_points / self._most_skill_points
        elif measure == "turns":
            found = self.self_play["turns"]
        else:
            found = self.self_play["winner"] == (DRAW if measure == "draws" else 0)
        return np.asarray(found, float)
