"""What an `efficiency` analysis may say."""

from fractions import Fraction
from typing import Annotated, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from balancebook.core import limits
from balancebook.core.errors import Problems, refuse, suggest
from balancebook.core.spelling import as_spelled_in
from balancebook.core.validation import StrictTable
from balancebook.core.words import counted
from balancebook.kinds.fields import (
    DIFFERENT_NAMES,
    Exact,
    NameList,
    NameText,
    Several,
    Share,
    between,
    how_many,
)
from balancebook.kinds.kind import FigureAxes, Spec

ACTIONS = 500
COSTS = 1_000

NonNegativeAmount = Annotated[Exact, between(0, limits.AMOUNT)]


class Units(StrictTable):
    cost: NameText = Field(default="resource", description="What is spent, such as `card`.")
    reward: NameText = Field(default="point", description="What is won.")


class Action(StrictTable):
    name: NameText = Field(description="What the action is called.")
    cost: Annotated[Several[NonNegativeAmount], how_many(1, COSTS, "costs")] = Field(
        description='What it may cost: a number, a list, or a range such as `"0..3"`.'
    )
    reward: NonNegativeAmount = Field(description="What it wins.")
    odds: Several[NonNegativeAmount] = Field(default=(), description="How likely each cost is.")

    @field_validator("odds")
    @classmethod
    def _match(cls, odds: tuple[Fraction, ...], info: ValidationInfo) -> tuple[Fraction, ...]:
        if len(odds) != (needed := len(info.data.get("cost", odds))):
            raise refuse(
                f"the list has {counted(len(odds), 'weight')}", f"give {needed}: one for each cost"
            )
        if not any(odds):
            raise refuse("every weight is 0", "make at least one larger")
        return odds

    @property
    def chances(self) -> list[tuple[Fraction, Fraction]]:
        """Each cost that can happen, with its chance."""
        odds = self.odds or (Fraction(1),) * len(self.cost)
        every = sum(odds)
        return [
            (cost, weight / every) for cost, weight in zip(self.cost, odds, strict=True) if weight
        ]


class EfficiencyThresholds(StrictTable):
    narrow: Share = Field(
        default=Fraction(3, 10), description="Less room for cleverness than this is narrow."
    )


class EfficiencySpec(Spec):
    """What an action costs for each point."""

    FIGURES: ClassVar[FigureAxes] = {
        **dict.fromkeys(("best", "worst", "margin", "break_even"), ("action",)),
        **dict.fromkeys(("plan_best", "plan_worst"), ("plan",)),
        "room": (),
    }

    units: Units = Field(default_factory=Units, description="The words for what is spent and won.")
    actions: Annotated[list[Action], DIFFERENT_NAMES, how_many(1, ACTIONS, "actions")] = Field(
        description="A list of `{ name, cost, reward }`."
    )
    baseline: NameText = Field("", description="The plain action that the others must beat.")
    plans: dict[str, Annotated[NameList, how_many(1, COSTS, "actions")]] = Field(
        {}, description="For each plan, the actions that it takes."
    )
    thresholds: EfficiencyThresholds = Field(
        default_factory=EfficiencyThresholds, description="What the findings call narrow."
    )

    @field_validator("baseline")
    @classmethod
    def _is_an_action(cls, name: str, info: ValidationInfo) -> str:
        names = [action.name for action in info.data.get("actions", ())]
        name = as_spelled_in(name, names)
        if names and name not in names:
            raise refuse(f"there is no action `{name}`", suggest(name, names))
        return name

    @field_validator("plans")
    @classmethod
    def _take_actions(cls, plans: dict[str, NameList], info: ValidationInfo) -> dict[str, NameList]:
        problems = Problems()
        for plan, steps in plans.items():
            for position, step in enumerate(steps):
                with problems.at(plan, position):
                    cls._is_an_action(step, info)
        problems.stop_if_any()
        return plans
