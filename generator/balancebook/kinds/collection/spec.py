"""What a `collection` analysis may say."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import Field, field_validator

from balancebook.core import limits
from balancebook.core.errors import refuse
from balancebook.kinds.fields import USABLE_NAMES, ItemWords, Whole, between, formula_over, how_many
from balancebook.kinds.kind import FigureAxes, Spec, names_under
from balancebook.language.formula import Formula

HANDS = 100_000
TYPES = 16


class CollectionSpec(Spec):
    """Several sets scored together."""

    FIGURES: ClassVar[FigureAxes] = {
        "score": (),
        **dict.fromkeys(("best", "worst", "specialised", "spread_out"), ("n",)),
    }

    supply: Annotated[
        dict[str, Annotated[Whole, between(0, 1_000)]], USABLE_NAMES, how_many(1, TYPES, "types")
    ] = Field(description="The most of each type that a player can hold, such as `{ gear = 4 }`.")
    score: Annotated[Formula, *formula_over("supply")] = Field(
        description="A formula in how many of each type are held."
    )
    words: ItemWords = Field(default_factory=ItemWords, description="The game's own words.")

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        return {**cls.FIGURES, "score": names_under(table, "supply")}

    @field_validator("supply")
    @classmethod
    def _few_enough(cls, supply: dict[str, int]) -> dict[str, int]:
        if "n" in supply:
            raise refuse("`n` is already an axis of this kind", "rename it", ("n",))
        hands = math.prod(most + 1 for most in supply.values())
        limits.check(hands, HANDS, "different hands", "lower the supply, or drop a type")
        return supply
