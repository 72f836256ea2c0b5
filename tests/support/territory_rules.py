"""Small games of Dots and Squares, with every sort of rule."""

from fractions import Fraction
from typing import get_args

from balancebook.engines.territory.rules import (
    Effect,
    EffectAction,
    EffectTarget,
    PowerUp,
    Rules,
    Terrain,
    Timing,
)


def any_rules(rng):
    def effect():
        does = rng.choice(get_args(EffectAction))
        amount = rng.choice(["1/2", 2, 3] if does in get_args(EffectAction)[:4] else [0, 1, 1, 2])
        return Effect(
            does, rng.choice(get_args(EffectTarget)), Fraction(amount), rng.random() < 0.4
        )

    power_ups = tuple(
        PowerUp(
            str(n),
            tuple(effect() for _ in range(rng.choice([1, 1, 3]))),
            rng.choice(get_args(Timing)),
            countdown=rng.randint(1, 3),
            lasts=rng.choice([0, 1, 2]),
            vanishes_after=rng.choice([0, 0, 14]),
            hidden=rng.random() < 0.5,
            permanent=rng.random() < 0.4,
            weight=Fraction(1),
        )
        for n in range(4)
    )
    terrains = (
        Terrain("a", Fraction(0), 1),
        Terrain("b", Fraction(3, 2), 2),
        Terrain("c", Fraction(4), 1),
    )
    return Rules(
        (2, 3), (2, 3, 4), (), Fraction(rng.choice([0, 1]), 5), terrains, rng.choice(["points", "points", "squares", "b"]),
        rng.random() < 0.5, rng.randint(2, 4), power_ups, Fraction(1, 2), Fraction(rng.randint(1, 4), 4), budget=300,
    )  # fmt: skip
