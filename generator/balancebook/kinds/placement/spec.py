"""What a `placement` analysis may say."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, ValidationInfo, field_validator

from balancebook.core.errors import Problems, suggest
from balancebook.core.validation import StrictTable
from balancebook.kinds.fields import (
    DIFFERENT_NAMES,
    Amount,
    Names,
    NameText,
    Resources,
    Whole,
    between,
    formula_over,
    how_many,
)
from balancebook.kinds.kind import FigureAxes, Spec
from balancebook.language.formula import Formula

SPACES = 60
WORKERS = 12


class SpaceTable(StrictTable):
    name: NameText = Field(description="What the space is called.")
    gives: dict[str, Amount] = Field(
        description="How many of each resource, such as `{ gold = 2 }`."
    )
    slots: Annotated[Whole, between(0)] = Field(default=1, description="How many workers fit.")


class PlacementSpec(Spec):
    """Workers take spaces in turn."""

    FIGURES: ClassVar[FigureAxes] = {
        "points": ("player",),
        "compensation": ("player",),
        "spread": (),
        "visits": ("space",),
    }

    players: Annotated[Names, how_many(2, 5, "players")] = Field(
        description="Names, in seat order."
    )
    workers: Annotated[Whole, between(1, WORKERS)] = Field(description="How many each player has.")
    order: Literal["round", "snake"] = Field(
        "round", description="With `snake`, every second round goes in reverse."
    )
    resources: Resources = Field(description="What each resource is worth, such as `{ gold = 4 }`.")
    spaces: Annotated[list[SpaceTable], DIFFERENT_NAMES, how_many(1, SPACES, "spaces")] = Field(
        description="A list of `{ name, gives, slots }`."
    )
    bonus: Annotated[Formula | None, *formula_over("resources")] = Field(
        None, description="Extra points, from how many of each resource a player ends with."
    )

    @field_validator("spaces")
    @classmethod
    def _fit_the_resources(cls, spaces: list[SpaceTable], info: ValidationInfo) -> list[SpaceTable]:
        problems = Problems()
        for position, space in enumerate(spaces):
            for name in space.gives:
                if name not in info.data.get("resources", space.gives):
                    hint = suggest(name, info.data["resources"])
                    problems.add(f"unknown resource `{name}`", hint, (position, "gives", name))
        if not any(space.slots for space in spaces):
            problems.add("no space has room for a worker", "give one `slots = 1`")
        problems.stop_if_any()
        return spaces
