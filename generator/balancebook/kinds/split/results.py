"""The figures of a split, each by the best engine that its method and budget allow."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from balancebook.core.errors import refuse, under
from balancebook.core.figure import Axis, Figure
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.core.words import capital, plural
from balancebook.engines.split.deal import Deal, PieceType
from balancebook.engines.split.exact import ExactCounter, blend_chances
from balancebook.engines.split.simulation import Simulation
from balancebook.engines.trials import Trials
from balancebook.kinds.kind import Context, Recipes, make_figures
from balancebook.kinds.split.spec import SplitSpec
from balancebook.language.objects import exact

# In operations, so that every machine chooses the same method.
BUDGETS = {"auto": 500_000_000, "exact": 10_000_000_000, "simulate": 0}

T = TypeVar("T")


class Results:
    def __init__(self, spec: SplitSpec, context: Context) -> None:
        self.spec = spec
        self.context = context
        self.first, self.second = spec.sides
        piece_types = tuple(
            PieceType(piece.label, exact(piece), count) for piece, count in spec.bag
        )
        self.deal = Deal(
            piece_types, spec.containers, spec.taken, spec.weights or None, spec.taken_odds or None
        )
        self.counter = ExactCounter(self.deal, BUDGETS[spec.method])

    def trials(self, count: int) -> Trials:
        return self.context.trials(self.spec, count)

    @cached_property
    def simulation(self) -> Simulation:
        wants = self.context.request.wants
        watch_pieces = wants("found", "in_play") and (
            self.spec.method == "simulate" or self.counter.holdings is None
        )
        self.context.charge(self.spec.trials * self.deal.dealt / 100)
        with under("trials"):
            return Simulation(
                self.deal, self.trials(self.spec.trials), wants("score"), watch_pieces
            )

    def _best(self, count: Callable[[], T | None], sample: Callable[[Simulation], T]) -> T:
        if self.spec.method != "simulate" and (counted := count()) is not None:
            self.context.charge(self.counter.spent / 500)
            self.counter.spent = 0
            return counted
        if self.spec.method == "exact":
            raise refuse(
                f"this deal is too large to count: the limit is {BUDGETS['exact']:,} operations",
                'use `method = "auto"`, which simulates it',
                ("method",),
            )
        return sample(self.simulation)

    @cached_property
    def leads(self) -> dict[int, Distribution]:
        return self._best(self.counter.leads, Simulation.leads)

    @cached_property
    def scores(self) -> dict[int, tuple[Distribution, Distribution]]:
        return self._best(self.counter.scores, Simulation.scores)

    @cached_property
    def found(self) -> dict[tuple[str, int], Value]:
        return self._best(self.counter.found, Simulation.found)

    @cached_property
    def in_play(self) -> dict[tuple[str, int], Value]:
        return self._best(self.counter.in_play, Simulation.in_play)

    @property
    def simulated(self) -> bool:
        return self.leads[self.spec.taken[0]].method == "simulated"

    def _wins(self, side: str, lead: Distribution) -> Value:
        if side == self.first:
            return lead.at_least(0) if self.spec.ties == side else lead.above(0)
        return lead.at_most(0) if self.spec.ties == side else lead.below(0)

    def win(self, side: str, taken: int) -> Value:
        return self._wins(side, self.leads[taken])

    def tie(self, taken: int) -> Value:
        return self.leads[taken].exactly(0)

    def underdog(self, taken: int) -> str | None:
        """The side with fewer containers."""
        left = len(self.spec.containers) - taken
        if taken == left:
            return None
        return self.first if taken < left else self.second

    def upset(self, taken: int) -> Value:
        if underdog := self.underdog(taken):
            return self.win(underdog, taken)
        reason = f"both sides hold the same number of {plural(self.spec.words.container)}"
        return Value.undefined(reason, self.leads[taken].method)

    def overall(self, side: str) -> Value:
        if not self.spec.taken_odds:
            return Value.undefined("`overall` needs `taken_odds`: how likely each count taken is")
        if self.simulated:
            return self._wins(side, self.simulation.overall_lead())
        wins = (self.win(side, taken).ends[0] for taken in self.spec.taken)
        return Value.of(blend_chances(zip(self.spec.taken_odds, wins, strict=True)))

    @property
    def taken_title(self) -> str:
        return f"{capital(plural(self.spec.words.container))} {self.spec.words.taken}"

    def figures(self) -> dict[str, Figure]:
        sides = self.spec.sides
        counts = self.spec.taken
        axes = [
            Axis("side", "Side"),
            Axis("taken", self.taken_title),
            Axis("piece", "Piece"),
            Axis("n", "Number dealt", beyond=Value.of(0)),
        ]
        recipes: Recipes = {
            "win": (
                "Chance of winning",
                "chance",
                lambda: {(side, n): self.win(side, n) for side in sides for n in counts},
            ),
            "tie": (
                "Chance of level totals",
                "chance",
                lambda: {(n,): self.tie(n) for n in counts},
            ),
            "upset": (
                "Chance of an upset",
                "chance",
                lambda: {(n,): self.upset(n) for n in counts},
            ),
            "lead": (
                f"Lead for {self.first}",
                "number",
                lambda: {(n,): self.leads[n] for n in counts},
            ),
            "score": (
                "Total",
                "number",
                lambda: {(sides[i], n): self.scores[n][i] for i in (0, 1) for n in counts},
            ),
            "found": ("Chance of finding one", "chance", lambda: dict(self.found.items())),
            "in_play": ("Chance of being dealt", "chance", lambda: dict(self.in_play.items())),
            "overall": (
                "Overall chance of winning",
                "chance",
                lambda: {(side,): self.overall(side) for side in sides},
            ),
        }
        return make_figures(recipes, SplitSpec.FIGURES, axes, self.context.request)
