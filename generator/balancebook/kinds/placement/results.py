"""A round of worker placement under best play, and its figures."""

from fractions import Fraction
from functools import cached_property

from balancebook.core.errors import refuse, under
from balancebook.core.figure import Axis, Figure
from balancebook.core.numbers import as_label
from balancebook.core.value import Value
from balancebook.engines.budget import OverBudget
from balancebook.engines.placement.lookahead import (
    MOVES,
    Holding,
    Lookahead,
    PlacementBoard,
    PlayedRound,
    Points,
)
from balancebook.kinds.kind import Recipes, Request, make_figures
from balancebook.kinds.placement.spec import PlacementSpec
from balancebook.language import objects


def spread(play: PlayedRound) -> Points:
    return max(play.points) - min(play.points)


class Results:
    def __init__(self, spec: PlacementSpec) -> None:
        self.spec = spec
        self.players = spec.players
        self.spaces = [space.name for space in spec.spaces]
        self.board = PlacementBoard(
            tuple(
                tuple(as_label(space.gives.get(name, Fraction(0))) for name in spec.resources)
                for space in spec.spaces
            ),
            tuple(space.slots for space in spec.spaces),
            tuple(spec.resources.values()),
            self._bonus if spec.bonus else None,
        )
        self.other_order = "snake" if spec.order == "round" else "round"
        self.lookahead = self._lookahead(spec.order)
        self.turns = self.lookahead.turns

    @cached_property
    def play(self) -> PlayedRound:
        try:
            return self.lookahead.play()
        except OverBudget:
            raise refuse(
                f"with a bonus this is too much to look ahead through: the limit is {MOVES:,} moves",
                "use fewer workers or spaces, or give alike spaces `slots`",
                ("bonus",),
            ) from None

    def _lookahead(self, order: str) -> Lookahead:
        turns = self.board.turns(len(self.players), self.spec.workers, order == "snake")
        return Lookahead(self.board, len(self.players), turns)

    def _bonus(self, holding: Holding) -> Fraction:
        assert self.spec.bonus
        with under("bonus"):
            return self.spec.bonus.at(
                dict(zip(self.spec.resources, holding, strict=True)), objects.exact
            )

    @cached_property
    def other_play(self) -> PlayedRound | None:
        """In the other turn order, if that is a different game and within the budget."""
        lookahead = self._lookahead(self.other_order)
        try:
            return None if lookahead.turns == self.turns else lookahead.play()
        except OverBudget:
            return None

    def behind(self, seat: int) -> Points:
        return max(self.play.points) - self.play.points[seat]

    def figures(self, request: Request) -> dict[str, Figure]:
        play = self.play
        seats = list(enumerate(self.players))
        recipes: Recipes = {
            "points": (
                "Points",
                "number",
                lambda: {(p,): Value.of(play.points[s]) for s, p in seats},
            ),
            "compensation": (
                "Points behind the leader",
                "number",
                lambda: {(player,): Value.of(self.behind(seat)) for seat, player in seats},
            ),
            "spread": (
                "Gap from best seat to worst",
                "number",
                lambda: {(): Value.of(spread(play))},
            ),
            "visits": (
                "Workers placed",
                "number",
                lambda: {
                    (name,): Value.of(play.line.count(n)) for n, name in enumerate(self.spaces)
                },
            ),
        }
        axes = [Axis("player", "Seat"), Axis("space", "Space")]
        return make_figures(recipes, PlacementSpec.FIGURES, axes, request)
