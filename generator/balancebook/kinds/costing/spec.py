"""What a `costing` analysis may say."""

from fractions import Fraction
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import Field, ValidationInfo, field_validator, model_validator

from balancebook.core import limits
from balancebook.core.cell_text import is_amount
from balancebook.core.errors import Problems, excerpt, refuse, suggest
from balancebook.core.validation import StrictTable
from balancebook.kinds.fields import (
    Amount,
    CountedPieces,
    Exact,
    Names,
    NameText,
    Share,
    between,
    how_many,
)
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.language.objects import Piece, Quantity, field_among, interpreted
from balancebook.sheets.cells.marks import DASHES

STATS = 40

Stats = TypeVar("Stats", tuple[str, ...], dict[str, Fraction])


class CostingThresholds(StrictTable):
    outlier: Annotated[Exact, between(0)] | None = Field(
        default=None,
        description="A piece further than this from the curve, in cost, is an outlier.",
    )
    share: Annotated[Exact, between(0)] | None = Field(
        default=None,
        description="A piece that is off by more than this share of its cost is an outlier.",
    )
    collinear: Share = Field(
        default=Fraction(9, 10),
        description="A stat that the others explain this well is collinear.",
    )
    pieces_per_weight: Annotated[Exact, between(0)] = Field(
        default=Fraction(3),
        description="With fewer pieces than this for each weight, they are too few.",
    )


def _number_in(piece: Piece, field: str, is_cost: bool) -> Quantity | str:
    """An `x` may tick a stat, but a cost of `X` is never a yes."""
    value = piece.get(field)
    return value if is_cost and not is_amount(value) else interpreted(value)


def _check_numbers(field: str, info: ValidationInfo) -> None:
    present = (piece for piece, count in info.data.get("pieces", ()) if count)
    values = [(it.label, _number_in(it, field, info.field_name == "cost")) for it in present]
    if values and all(isinstance(value, str) for _, value in values):
        label, text = values[0]
        message = (
            f"`{label}` has `{excerpt(str(text))}` as its `{field}`, and no piece has a number"
        )
        raise refuse(message, "name a field that holds numbers")
    for label, value in values:
        if isinstance(value, float):
            raise refuse(f"`{label}` has `{value}` as its `{field}`", "round it")
        if isinstance(value, Fraction) and abs(value) > limits.AMOUNT:
            raise refuse(f"`{label}` has too large a `{field}`: the limit is {limits.AMOUNT:,}")


class CostingSpec(Spec):
    """A card list against its cost curve."""

    FIGURES: ClassVar[FigureAxes] = {
        "base": (),
        "weight": ("stat",),
        "overpriced": ("piece",),
        "off_by": ("piece",),
    }

    pieces: CountedPieces = Field(alias="from", description="The component that lists the cards.")
    cost: NameText = Field(description="The field that holds each piece's cost.")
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
    def _are_there(cls, pieces: CountedPieces) -> CountedPieces:
        if not any(count for _, count in pieces):
            raise refuse("there are no pieces", "give at least one a `count` above 0")
        return pieces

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

    @model_validator(mode="after")
    def _can_be_fitted(self) -> Self:
        reasons = [self.why_left_out(piece) for piece, count in self.pieces if count]
        if all(reasons):
            message = f"every piece is left out, the first because {reasons[0]}"
            raise refuse(message, "give some a number for the cost and each stat", ("from",))
        return self

    @property
    def also_reads_fields(self) -> tuple[str, ...]:
        return (self.cost, *self.stats)

    def why_left_out(self, piece: Piece) -> str:
        """Empty if the piece has a cost, and a number for each stat."""
        cost = piece.get(self.cost)
        if field_among(self.cost, piece.blanks) or cost in DASHES:
            return f"it has no {self.cost}"
        if all(piece.get(stat) in DASHES for stat in self.stats) and len(self.stats) > 1:
            return "it has a dash for every stat"
        for field in (self.cost, *self.stats):
            if isinstance(text := _number_in(piece, field, field == self.cost), str):
                return f"its {field} is “{excerpt(text, 20)}”"
        return ""

    @field_validator("drawbacks", "weights")
    @classmethod
    def _are_stats(cls, names: Stats, info: ValidationInfo) -> Stats:
        problems = Problems()
        stats = info.data.get("stats", names)
        for name in names:
            if name not in stats:
                problems.add(f"`{name}` is not one of `stats`", suggest(name, stats))
        problems.stop_if_any()
        return names
