"""A power-up, as a designer writes it."""

from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from balancebook.core.errors import Problems, refuse, under
from balancebook.core.validation import StrictTable
from balancebook.engines.territory.rules import (
    ADDITIVE,
    EFFECTS,
    MOVES,
    ON_POINTS,
    PICKING,
    SIDE,
    Effect,
    EffectAction,
    EffectTarget,
    PowerUp,
    Timing,
)
from balancebook.kinds.fields import Exact, Several, Switch, Whole, between, how_many
from balancebook.kinds.territory.keys.boards import WORTH
from balancebook.kinds.territory.keys.markers import Sign

COUNT = 100
FINEST_FRACTION = 1_000

Turns = Annotated[Whole, between(1, MOVES)]
Coordinates = Annotated[Several[Annotated[Whole, between(1, SIDE)]], how_many(2, 2, "numbers")]


def _spots(raw: Any) -> Any:
    """One square needs no list around it."""
    return [raw] if isinstance(raw, list) and raw and not isinstance(raw[0], list) else raw


class EffectTable(StrictTable):
    effect: EffectAction | None = Field(None, description="What it does.")
    affects: EffectTarget | None = Field(None, description="To whom.")
    amount: Annotated[Exact, between(0, WORTH)] = Field(
        Fraction(1), description="Points, a factor, or how many squares, turns or lines."
    )
    radius: Annotated[Whole, between(0, SIDE)] = Field(
        1, description="For `clear`: 0 is its own square, and 1 the ring around it too."
    )
    pick: Literal["latest", "random"] = Field("latest", description="Which squares or lines.")

    def _refuse_idle(self, keys: dict[str, tuple[bool, str]]) -> None:
        problems = Problems()
        for key, (is_used, remedy) in keys.items():
            if key in self.model_fields_set and not is_used:
                problems.add("this key does nothing here", f"remove it, or {remedy}", (key,))
        problems.stop_if_any()

    def as_effect(self, usual_target: EffectTarget | None = None) -> Effect:
        if self.effect is None:
            raise refuse("this key is missing", 'add it, such as `effect = "add"`', ("effect",))
        self._refuse_idle(
            {
                "amount": (self.effect != "clear", "write `radius`"),
                "radius": (self.effect == "clear", 'use `effect = "clear"`'),
                "pick": (self.effect in PICKING, "use an effect that picks squares or lines"),
            }
        )
        on_lines = self.effect in ("undo", "clear")
        affects = self.affects or usual_target or ("everyone" if on_lines else "capturer")
        with under("amount"):
            return Effect(self.effect, affects, self._amount(), self.pick == "random")

    def _amount(self) -> Fraction:
        if self.effect == "clear":
            return Fraction(self.radius)
        if self.effect in ADDITIVE:
            return self.amount
        if self.effect in ON_POINTS and "amount" not in self.model_fields_set:
            return Fraction(2)
        if self.amount > COUNT:
            raise refuse(f"that is too large: the limit is {COUNT}")
        if self.effect not in ON_POINTS and self.amount.denominator > 1:
            raise refuse("squares, turns and lines come whole", "use a whole number")
        if self.amount.denominator > FINEST_FRACTION:
            raise refuse(
                f"the fraction is too fine: the limit is 1/{FINEST_FRACTION:,}", "round it"
            )
        if self.effect == "divide" and not self.amount:
            raise refuse("points cannot be divided by 0", "to wipe them out, multiply by 0")
        return self.amount


class PowerUpTable(EffectTable):
    one_of: Annotated[tuple[EffectTable, ...], how_many(2, EFFECTS, "effects")] = Field(
        (), description="In place of `effect`: several, of which one happens at random."
    )
    when: Timing = Field("now", description="At once, after a countdown, or every turn while held.")
    countdown: Turns = Field(3, description="Turns, anyone's, from its capture until it fires.")
    lasts: Turns = Field(0, description="How many times one that is held fires.")
    vanishes_after: Turns = Field(0, description="Turns until it goes, if nobody has taken it.")
    hidden: Switch = Field(False, description="Nobody knows of it until it is captured.")
    permanent: Switch = Field(False, description="It stays, to fire on each recapture.")
    weight: Annotated[Exact, between(0, 10**9)] = Field(
        Fraction(1), description="Its share of the random mix. With `at`, the default is 0."
    )
    at: Annotated[tuple[Coordinates, ...], BeforeValidator(_spots)] = Field(
        (), description="Its squares, each `[row, column]` from 1."
    )
    icon: Sign = Field("", description="A sign or an emoji, for the sample game.")

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        self._refuse_idle(
            {
                "countdown": (self.when == "countdown", 'add `when = "countdown"`'),
                "lasts": (self.when == "held", 'add `when = "held"`'),
                **dict.fromkeys(
                    ("effect", "amount", "radius", "pick"),
                    (not self.one_of, "move it into `one_of`"),
                ),
            }
        )
        self.effects()
        return self

    def effects(self) -> tuple[Effect, ...]:
        effects = []
        problems = Problems()
        for position, table in enumerate(self.one_of):
            with problems.at("one_of", position):
                effects.append(table.as_effect(self.affects))
        problems.stop_if_any()
        return tuple(effects) or (self.as_effect(),)

    def as_power_up(self, name: str) -> PowerUp:
        return PowerUp(
            name,
            self.effects(),
            self.when,
            self.countdown,
            self.lasts,
            self.vanishes_after,
            self.hidden,
            self.permanent,
            self.weight if "weight" in self.model_fields_set or not self.at else Fraction(0),
            tuple((row - 1, column - 1) for row, column in self.at),
        )
