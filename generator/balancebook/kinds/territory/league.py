"""Every bot against itself and against every other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from balancebook.core import limits
from balancebook.core.distribution import Distribution, Outcome
from balancebook.core.errors import under
from balancebook.core.intervals import share_seen
from balancebook.core.numbers import as_label
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.batches import Trials
from balancebook.engines.territory import matches, tallies
from balancebook.engines.territory.matches import LineUp
from balancebook.engines.territory.playing import CAPPED, DRAW
from balancebook.engines.territory.records import Array
from balancebook.engines.territory.rulebook import scale_of
from balancebook.engines.territory.rules import MOST_POINTS, Bot, Rules
from balancebook.kinds.kind import Context
from balancebook.kinds.territory.spec import TerritorySpec

OPERATIONS = 10**12
ENDINGS = ("wins", "draws", "losses", "capped")


class League:
    def __init__(self, spec: TerritorySpec, context: Context) -> None:
        self.spec, self.context, self.rules = spec, context, spec.rules()
        self.seats = range(1, spec.seats + 1)
        self._alone: dict[Bot, dict[str, Counter[int]]] = {}
        self._paired: dict[tuple[Bot, Bot], dict[str, Value]] = {}
        pairings = [[bot, other] for bot in spec.bots for other in spec.bots]
        self._planned = self._done = 0
        self.plan(spec.trials * matches.operations(self.rules, pairings) // 2)

    def plan(self, operations: int) -> None:
        self._planned += operations
        with under("trials"):
            hint = "use fewer trials, a smaller board or a smaller `search_budget`"
            limits.check(self._planned, OPERATIONS, "operations to play these games", hint)

    def trials(self, boards: int, work: int = 0) -> Trials:
        before, context = self._done, self.context
        self._done += work

        def on_progress(share: float) -> None:
            context.on_progress(min((before + share * work) / (self._planned or 1), 1))

        return Trials(boards, self.spec.seed, context.analysis_id, context.workers, on_progress)

    def play(self, rules: Rules, line_ups: Sequence[LineUp], boards: int) -> Iterator[Array]:
        work = boards * matches.operations(rules, line_ups)
        self.context.charge(work / 1_000)
        return matches.play(rules, line_ups, self.trials(boards, work))

    def alone(self, bot: Bot) -> dict[str, Counter[int]]:
        """With this bot in every seat."""
        if bot not in self._alone:
            measures: dict[str, tallies.Measure] = {
                "winner": lambda results: results["winner"],
                "turns": lambda results: results["turns"],
                "comeback": lambda results: results["is_comeback"][results["winner"] >= 0],
                "margin": self._margins,
            }
            batches = self.play(self.rules, [[bot] * self.spec.seats], self.spec.trials)
            self._alone[bot] = tallies.tally(batches, measures)
        return self._alone[bot]

    def _margins(self, results: Array) -> Array:
        scores = np.sort(results["score"][results["winner"] != CAPPED][:, : self.spec.seats])
        return scores[:, -1] - scores[:, -2]

    def _ended(self, bot: Bot, *winners: int) -> Value:
        seen = sum(self.alone(bot)["winner"][winner] for winner in winners)
        return share_seen(seen, self.spec.trials, self.spec.seed)

    def win(self, bot: Bot, seat: int) -> Value:
        return self._ended(bot, seat - 1)

    def draw(self, bot: Bot) -> Value:
        return self._ended(bot, DRAW)

    def capped(self, bot: Bot) -> Value:
        return self._ended(bot, CAPPED)

    def comeback(self, bot: Bot) -> Value:
        won = self.alone(bot)["comeback"]
        if not won:
            return Value.undefined("no game had a winner", "simulated")
        return share_seen(won[1], won.total(), self.spec.seed)

    def game_length(self, bot: Bot) -> Distribution:
        turns: dict[Outcome, float] = dict(self.alone(bot)["turns"].items())
        return Distribution.of(turns, "simulated", self.spec.seed, (1, OPEN_END))

    def margin(self, bot: Bot) -> Distribution | Value:
        scale = scale_of(self.rules)
        seen = self.alone(bot)["margin"].items()
        margins: dict[Outcome, float] = {as_label(Fraction(n, scale)): times for n, times in seen}
        if not margins:
            return Value.undefined("every game was stopped at the move cap", "simulated")
        return Distribution.of(margins, "simulated", self.spec.seed, (0, self._widest_margin))

    @cached_property
    def _widest_margin(self) -> int:
        """Points that compound make rare games so lopsided that only the true limit is safe."""
        repeating = [it for it in self.rules.power_ups if it.when == "held" or it.permanent]
        effects = [effect.does for power_up in repeating for effect in power_up.effects]
        compounds = self.rules.win_by == "points" and {"multiply", "divide"} & set(effects)
        return 3 * MOST_POINTS if compounds else OPEN_END

    def pairing(self, bot: Bot, other: Bot) -> dict[str, Value]:
        """How often `bot` meets each of the ENDINGS, against `other` in every other seat."""
        if (bot, other) not in self._paired:
            if bot == other:
                found = self._against_itself(bot)
            elif self.spec.seats == 2 and bot > other:
                # Two seats play one match for both orders, whichever is asked for first.
                reverse = self.pairing(other, bot)
                found = reverse | {"wins": reverse["losses"], "losses": reverse["wins"]}
            else:
                found = self._rotated(bot, other)
            self._paired[bot, other] = found
        return self._paired[bot, other]

    def _against_itself(self, bot: Bot) -> dict[str, Value]:
        """A game that is won is a win for one seat and a loss for each of the others."""
        won, seats = self._ended(bot, *range(self.spec.seats)), self.spec.seats

        def part(share: float) -> Value:
            low, high = (float(end) * share for end in won.ends)
            return Value(float(won) * share, won.method, (low, high), won.trials, won.seed)

        found = (part(1 / seats), self.draw(bot), part(1 - 1 / seats), self.capped(bot))
        return dict(zip(ENDINGS, found, strict=True))

    def _rotated(self, bot: Bot, other: Bot) -> dict[str, Value]:
        seats = self.spec.seats
        own = np.arange(seats)
        measures: dict[str, tallies.Measure] = {
            "wins": lambda results: (results["winner"] == own).sum(1),
            "draws": lambda results: (results["winner"] == DRAW).sum(1),
            "losses": lambda results: ((results["winner"] >= 0) & (results["winner"] != own)).sum(
                1
            ),
            "capped": lambda results: (results["winner"] == CAPPED).sum(1),
        }
        line_ups = matches.rotations(bot, other, seats)
        tally = tallies.tally(
            self.play(self.rules, line_ups, -(-self.spec.trials // seats)), measures
        )
        return {
            end: tallies.share_by_board(tally[end], seats, seats, self.spec.seed) for end in ENDINGS
        }
