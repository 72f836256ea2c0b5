"""What a `split` analysis may say."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from balancebook.core import limits, words
from balancebook.core.errors import refuse, suggest
from balancebook.core.spelling import as_spelled_in
from balancebook.core.validation import StrictTable
from balancebook.kinds.fields import (
    NO_REPEATS,
    CountedPieces,
    Exact,
    Names,
    NameText,
    Several,
    Whole,
    between,
    how_many,
)
from balancebook.kinds.kind import ChanceSpec, FigureAxes
from balancebook.language import objects
from balancebook.language.objects import Piece

BAG = 100_000
DEALT = 1_000
CONTAINERS = 200
PIECE_VALUE = 10**15
DRAW = "draw"

Count = Annotated[Whole, between(0)]
Weights = Several[Annotated[Exact, between(0, 10**15)]]


class Words(StrictTable):
    container: NameText = Field(
        default="container", description="Such as `chest`, or `staff/staves`."
    )
    taken: NameText = Field(
        default="taken", description="What the first side has done to one: `opened`."
    )
    score: NameText = Field(default="point", description="What values are counted in: `doubloon`.")


class SplitSpec(ChanceSpec):
    """A bag dealt into containers that two sides divide."""

    FIGURES: ClassVar[FigureAxes] = {
        "win": ("side", "taken"),
        "tie": ("taken",),
        "upset": ("taken",),
        "lead": ("taken",),
        "score": ("side", "taken"),
        "found": ("piece", "taken"),
        "in_play": ("piece", "n"),
        "overall": ("side",),
    }

    bag: CountedPieces = Field(alias="from", description="The component that is dealt.")
    containers: Annotated[Several[Count], how_many(1, CONTAINERS, "containers")] = Field(
        description="How many pieces go in each container, such as `[3, 3, 4]`."
    )
    sides: Annotated[Names, how_many(2, 2, "sides")] = Field(description="The two sides' names.")
    taken: Annotated[Several[Count], NO_REPEATS, how_many(1, CONTAINERS + 1, "counts")] = Field(
        description='How many containers the first side gets, such as `"0..5"`.'
    )
    ties: NameText = Field(DRAW, description="The side that wins on level totals, or `draw`.")
    weights: Weights = Field((), description="How likely each container is to be taken next.")
    taken_odds: Weights = Field((), description="How likely each value of `taken` is.")
    words: Words = Field(default_factory=Words, description="The game's own words, for the page.")

    @property
    def log_columns(self) -> Mapping[str, tuple[str, ...]]:
        winners = (*self.sides, DRAW) if self.ties == DRAW else self.sides
        return {self.words.taken: tuple(map(str, self.taken)), "winner": winners}

    @field_validator("bag")
    @classmethod
    def _has_values(cls, bag: tuple[tuple[Piece, int], ...]) -> tuple[tuple[Piece, int], ...]:
        pieces = sum(count for _, count in bag)
        if not pieces:
            raise refuse("the bag is empty", "give at least one piece a `count` above 0")
        limits.check(pieces, BAG, "pieces in the bag")
        if "value" not in bag[0][0].fields:
            raise refuse("its pieces have no `value`", "give them a `value` to add up")
        for piece, _ in bag:
            if abs(objects.exact(piece)) > PIECE_VALUE:
                raise refuse(f"`{piece.label}` is worth too much: the limit is {PIECE_VALUE:,}")
        return bag

    @field_validator("containers")
    @classmethod
    def _can_be_filled(cls, sizes: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        limits.check(sum(sizes), DEALT, "pieces dealt")
        if not sum(sizes):
            raise refuse("every container is empty", "deal at least one piece")
        if "bag" in info.data and (pieces := sum(n for _, n in info.data["bag"])) < sum(sizes):
            raise refuse(
                f"the containers hold {sum(sizes):,} pieces, but the bag has only {pieces:,}",
                "add pieces, or make the containers smaller",
            )
        return sizes

    @field_validator("taken")
    @classmethod
    def _are_there(cls, taken: tuple[int, ...], info: ValidationInfo) -> tuple[int, ...]:
        if "containers" in info.data and max(taken) > (most := len(info.data["containers"])):
            raise refuse(
                f"cannot take {max(taken):,} of {words.counted(most, 'container')}",
                f'stay within `"0..{most}"`',
            )
        rows = len(taken) * len(info.data.get("bag", ()))
        limits.check(rows, limits.COMBINATIONS, "pairs of a sort of piece and a count taken")
        return taken

    @field_validator("ties")
    @classmethod
    def _names_a_side(cls, ties: str, info: ValidationInfo) -> str:
        ties = as_spelled_in(ties, info.data.get("sides", ()))
        if "sides" in info.data and ties not in (choices := (*info.data["sides"], DRAW)):
            raise refuse(f"`{ties}` is neither a side nor `draw`", suggest(ties, choices))
        return ties

    @field_validator("sides")
    @classmethod
    def _are_not_draw(cls, sides: tuple[str, ...]) -> tuple[str, ...]:
        if DRAW in sides:
            raise refuse("`draw` is the word for level totals in `ties`", "rename that side")
        return sides

    @field_validator("weights", "taken_odds")
    @classmethod
    def _match(cls, weights: tuple[Fraction, ...], info: ValidationInfo) -> tuple[Fraction, ...]:
        weighed = "containers" if info.field_name == "weights" else "taken"
        if weighed in info.data and len(weights) != (needed := len(info.data[weighed])):
            raise refuse(
                f"the list has {words.counted(len(weights), 'weight')}",
                f"give {needed}: one for each value of `{weighed}`",
            )
        positive = [weight for weight in weights if weight]
        if not positive:
            raise refuse("every weight is 0", "make at least one larger")
        if min(positive) * 10**15 < max(positive):
            raise refuse("the weights are too far apart: the limit is a factor of 1e15")
        if weighed == "containers" and (most := max(info.data.get("taken", [0]))) > len(positive):
            raise refuse(
                f"{most} containers are taken, but only {len(positive)} have a weight above 0",
                "raise a weight, or take fewer",
            )
        return weights
