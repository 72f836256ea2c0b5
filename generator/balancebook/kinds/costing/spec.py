"""What a `costing` analysis may say."""

from fractions import Fraction
from typing import Annotated, ClassVar, TypeVar

from pydantic import Field, ValidationInfo, field_validator

from balancebook.core import limits
from balancebook.core.errors import Problems, excerpt, refuse, suggest
from balancebook.core.validation import StrictTable
from balancebook.kinds.fields import Amount, Component, Exact, Name, Names, Share, between, how_many
from balancebook.kinds.kind import FigureAxes, Spec

STATS = 40

Stats = TypeVar("Stats", tuple[str, ...], dict[str, Fraction])


class CostingThresholds(StrictTable):
    outlier: Annotated[Exact, between(0)] | None = Field(
        default=None,
        description="A piece further than this from the curve, in cost, is an outlier.",
    )
    collinear: Share = Field(
        default=Fraction(9, 10),
        description="A stat that the others explain this well is collinear.",
    )
    pieces_per_weight: Annotated[Exact, between(0)] = Field(
        default=Fraction(3),
        description="With fewer pieces than this for each weight, they are too few.",
    )


def _check_numbers(field: str, info: ValidationInfo) -> None:
    for piece, _ in info.data.get("pieces", ()):
        number = piece.get(field)
        if not isinstance(number, Fraction):
            hint = (
                "give a number, or leave it blank for 0" if isinstance(number, str) else "round it"
            )
            raise refuse(f"`{piece.label}` has `{excerpt(str(number))}` as its `{field}`", hint)
        if abs(number) > limits.AMOUNT:
            raise refuse(
                f"`{piece.label}` has too large a `{field}`: the limit is {limits.AMOUNT:,}"
            )


class CostingSpec(Spec):
    """A card list against its cost curve."""

    FIGURES: ClassVar[FigureAxes] = {"base": (), "weight": ("stat",), "overpriced": ("piece",)}

    pieces: Component = Field(alias="from", description="The component that lists the cards.")
    cost: Name = Field(description="The field that holds each piece's cost.")
    stats: Annotated[Names, how_many(1, STATS, "stats")] = Field(
        description="The fields that the cost pays for."
    )
    drawbacks: Names = Field((), description="The stats of which less is better.")
    weights: dict[str, Amount] = Field({}, description="Your own cost for a point of any stat.")
    base: Amount | None = Field(None, description="Your own cost for a piece with no stats.")
    thresholds: CostingThresholds = Field(
        default_factory=CostingThresholds, description="What the findings call out."
    )

    @field_validator("pieces")
    @classmethod
    def _are_there(cls, pieces: Component) -> Component:
        if not (present := tuple((piece, count) for piece, count in pieces if count)):
            raise refuse("there are no pieces", "give at least one a `count` above 0")
        return present

    @field_validator("cost")
    @classmethod
    def _is_a_number(cls, cost: str, info: ValidationInfo) -> str:
        _check_numbers(cost, info)
        return cost

    @field_validator("stats")
    @classmethod
    def _are_numbers(cls, stats: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        problems = Problems()
        for position, stat in enumerate(stats):
            with problems.at(position):
                if stat == info.data.get("cost"):
                    raise refuse(f"`{stat}` is the cost", "leave it out of `stats`")
                _check_numbers(stat, info)
        problems.stop_if_any()
        return stats

    @field_validator("drawbacks", "weights")
    @classmethod
    def _are_stats(cls, names: Stats, info: ValidationInfo) -> Stats:
        problems, stats = Problems(), info.data.get("stats", names)
        for name in names:
            if name not in stats:
                problems.add(f"`{name}` is not one of `stats`", suggest(name, stats))
        problems.stop_if_any()
        return names
