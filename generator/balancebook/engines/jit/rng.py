"""Random numbers for compiled code, by SplitMix64. A generator is an array of one 64-bit state."""

from typing import Annotated

import numpy as np

from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.records import Storage, Vector

Rng = Annotated[Vector[np.uint64], Storage(np.uint64, 1)]

STEP = np.uint64(0x9E3779B97F4A7C15)
FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MIX = np.uint64(0x94D049BB133111EB)


@inlined
def random_bits(rng: Rng) -> np.uint64:
    rng[0] += STEP
    mixed = (rng[0] ^ (rng[0] >> np.uint64(30))) * FIRST_MIX
    mixed = (mixed ^ (mixed >> np.uint64(27))) * SECOND_MIX
    return mixed ^ (mixed >> np.uint64(31))


@inlined
def skip_to(rng: Rng, seed: np.uint64, draws: int) -> None:
    """Set the generator to where it would be after this many draws from the seed."""
    rng[0] = seed + np.uint64(draws) * STEP


@inlined
def random_below(rng: Rng, count: int) -> int:
    """From 0 to `count - 1`. The count must be below 2^32."""
    return int(np.int64((random_bits(rng) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32)))


@inlined
def random_float(rng: Rng) -> float:
    """At least 0, and below 1."""
    return float(np.int64(random_bits(rng) >> np.uint64(11)) / 2.0**53)


@inlined
def random_choice(rng: Rng, cumulative_odds: Vector[float]) -> int:
    drawn = random_float(rng)
    choice = 0
    while choice < len(cumulative_odds) - 1 and drawn >= cumulative_odds[choice]:
        choice += 1
    return choice
