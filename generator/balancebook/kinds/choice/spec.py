"""What a `choice` analysis may say."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from balancebook.core import limits
from balancebook.core.errors import refuse
from balancebook.core.validation import StrictTable
from balancebook.kinds.fields import USABLE_NAMES, Labels, Share, formula_over, how_many
from balancebook.kinds.kind import FigureAxes, Spec, names_under
from balancebook.language.formula import Formula

OPTIONS = 30
SITUATION_NAMES = 12


class ChoiceThresholds(StrictTable):
    hardly_ever: Share = Field(
        default=Fraction(1, 10),
        description="An option that is best less often is hardly ever best.",
    )


class ChoiceSpec(Spec):
    """Which use of a card pays, situation by situation."""

    FIGURES: ClassVar[FigureAxes] = {"payoff": ("option",), "share": ("option",), "tied": ()}

    situations: Annotated[
        dict[str, Labels], USABLE_NAMES, how_many(1, SITUATION_NAMES, "names")
    ] = Field(description='A range for each thing that varies, such as `{ price = "1..6" }`.')
    options: Annotated[
        dict[str, Annotated[Formula, *formula_over("situations")]], how_many(1, OPTIONS, "options")
    ] = Field(description="A formula for what each option pays.")
    where: Annotated[Formula | None, *formula_over("situations")] = Field(
        None, description="A condition that picks out the situations that can happen."
    )
    thresholds: ChoiceThresholds = Field(
        default_factory=ChoiceThresholds, description="What the findings call hardly ever."
    )

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        return {**cls.FIGURES, "payoff": ("option", *names_under(table, "situations"))}

    @field_validator("situations")
    @classmethod
    def _are_not_option(cls, situations: dict[str, Labels]) -> dict[str, Labels]:
        if "option" in situations:
            raise refuse("`option` is already an axis of this kind", "rename it", ("option",))
        return situations

    @field_validator("options")
    @classmethod
    def _few_enough(cls, options: dict[str, Formula], info: ValidationInfo) -> dict[str, Formula]:
        payoffs = len(options) * math.prod(map(len, info.data["situations"].values()))
        limits.check(payoffs, limits.COMBINATIONS, "payoffs to work out", "narrow the situations")
        return options
