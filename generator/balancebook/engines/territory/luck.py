"""Random numbers (SplitMix64). The board, the effects and the bots each have a stream."""

import numpy as np

from balancebook.engines.territory.compiling import inlined
from balancebook.engines.territory.records import Array

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@inlined
def bits(luck: Array) -> Array:
    luck[0] += _STEP
    mixed = (luck[0] ^ (luck[0] >> np.uint64(30))) * _FIRST
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND
    return mixed ^ (mixed >> np.uint64(31))


@inlined
def skip_to(luck: Array, seed: Array, draws: int) -> None:
    luck[0] = seed + np.uint64(draws) * _STEP


@inlined
def below(luck: Array, count: int) -> Array:
    return np.int64((bits(luck) >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))


@inlined
def share(luck: Array) -> Array:
    """From 0 up to, but never, 1."""
    return np.int64(bits(luck) >> np.uint64(11)) / 2.0**53


@inlined
def weighted(luck: Array, running_odds: Array) -> int:
    drawn, choice = share(luck), 0
    while choice < len(running_odds) - 1 and drawn >= running_odds[choice]:
        choice += 1
    return choice
