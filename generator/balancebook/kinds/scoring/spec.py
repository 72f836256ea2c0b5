"""What a `scoring` analysis may say."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core.errors import Problems, refuse
from balancebook.core.numbers import Number
from balancebook.core.validation import wrong_type
from balancebook.kinds.fields import (
    NO_REPEATS,
    RANGE_SCHEMA,
    Amount,
    ItemWords,
    Several,
    Whole,
    between,
    how_many,
    payout,
    scope_of,
)
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.language.formula import Formula
from balancebook.language.objects import Pool
from balancebook.language.syntax import names_in

SIZES = 1_000
CURVES = 24
DISTANCE = 300

# A formula in n, or the totals from n = 1.
Curve = Formula | tuple[Number, ...]


def _curve(raw: Any, info: ValidationInfo) -> Curve:
    scope = scope_of(info)
    if isinstance(raw, bool | dict):
        raise wrong_type(raw, "a formula in `n`, or a list", 'write `"n^2"` or `[1, 3, 6]`')
    if not isinstance(raw, list):
        if not isinstance(raw, str):
            raw = str(scope.evaluate(raw))
        formula = scope.formula(raw, ["n"])
        if "n" in names_in(formula.tree) or not isinstance(listed := formula({}), Pool):
            return formula
        raw = listed.items()
    if not raw:
        raise refuse("the list is empty", "give the total for one item, two items, and so on")
    problems = Problems()
    totals = []
    for position, total in enumerate(raw):
        with problems.at(position):
            totals.append(payout(scope.evaluate(total)))
    problems.stop_if_any()
    return tuple(totals)


class ScoringSpec(Spec):
    """Reward and cost curves."""

    FIGURES: ClassVar[FigureAxes] = {
        **dict.fromkeys(("total", "gain", "per_item", "in_two", "in_three"), ("curve", "n")),
        "overtakes": ("curve", "other"),
        "reach": ("curve",),
        "cheapest": ("curve", "turns"),
    }

    sizes: Annotated[
        Several[Annotated[Whole, between(0, 10**9)]], NO_REPEATS, how_many(1, SIZES, "sizes")
    ] = Field(description='The sizes to look at, such as `"1..7"`.')
    curves: Annotated[
        dict[str, Annotated[Curve, PlainValidator(_curve), WithJsonSchema(RANGE_SCHEMA)]],
        how_many(1, CURVES, "curves"),
    ] = Field(description="For each curve, a formula in `n` or a list of totals from n = 1.")
    role: Literal["reward", "cost"] = Field("reward", description="Whether it is won or paid.")
    budget: Amount | None = Field(None, description="The most that a player can pay.")
    distance: Annotated[Whole, between(1, DISTANCE)] | None = Field(
        None, description="How far to travel, in moves of the sizes listed."
    )
    words: ItemWords = Field(default_factory=ItemWords, description="The game's own words.")
