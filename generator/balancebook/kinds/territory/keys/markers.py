"""How players are drawn. Every colour is pale enough to carry dark lettering."""

from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, model_validator

from balancebook.core import limits
from balancebook.core.errors import refuse
from balancebook.core.report import Marker
from balancebook.core.validation import StrictTable
from balancebook.kinds.fields import NameText

Colour = Literal[
    "blue", "orange", "green", "pink", "red", "yellow", "purple", "teal",
    "sky", "lime", "brown", "magenta", "gold", "mint", "grey", "white",
]  # fmt: skip
_CODES = (
    "#62a8ee #f5a11f #4fbf73 #f5a3cd #f4736b #f8ea5a #b48df0 #35bdb8 "
    "#aee0fa #bde557 #c0946b #e873e0 #d9b53a #a6efcf #aeb3bb #ffffff"
)
COLOURS: dict[str, str] = dict(zip(get_args(Colour), _CODES.split(), strict=True))


def _at_most(characters: int) -> AfterValidator:
    def validate(text: str) -> str:
        limits.check(len(text), characters, "characters", "it has to fit in a square")
        return text

    return AfterValidator(validate)


Sign = Annotated[NameText, _at_most(8)]  # one emoji may be several characters


class MarkerTable(StrictTable):
    name: NameText = Field("", description="What to call the player.")
    colour: Colour | None = Field(None, description="One of 16 colours.")
    initials: Annotated[NameText, _at_most(3)] = Field("", description="Up to three letters.")
    token: Sign = Field("", description="A sign or an emoji.")

    @model_validator(mode="after")
    def _has_one_sign(self) -> Self:
        if self.initials and self.token:
            raise refuse("a marker has room for one sign", "keep `initials` or `token`", ("token",))
        return self


def markers_for(tables: tuple[MarkerTable, ...], seats: int) -> tuple[Marker, ...]:
    """A seat with no marker gets a spare colour. One with no sign shows its number."""
    spare = (name for name in COLOURS if all(table.colour != name for table in tables))
    markers = []
    for seat, table in enumerate([*tables, *[MarkerTable.model_construct()] * seats][:seats], 1):
        colour = str(table.colour or "") or next(spare)
        sign = table.initials or table.token or str(seat)
        markers.append(Marker(table.name or f"Seat {seat}", COLOURS[colour], sign))
    return tuple(markers)
