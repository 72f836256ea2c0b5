"""How each role fares, from rows of endings."""

import math
from collections.abc import Iterable
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.program import endings, layout
from balancebook.engines.games.program.program import Program

# One role for its share of the wins, or two for how often the first finishes ahead.
Roles = tuple[str, ...]


class RoleTotal(NamedTuple):
    """The figure is `points` out of `most`. Each has the type of the weights."""

    points: Any
    most: Any
    games: Any  # in which it came up, however many seats had the role


def _totals(
    parts: Iterable[tuple[Array, Array]], size: int, best: int, weights: Array
) -> list[RoleTotal]:
    """Each part has, for every row, which total it adds to and its points."""
    points, most, games = (np.zeros(size, weights.dtype) for _ in range(3))
    earlier: list[Array] = []
    for places, earned in parts:
        np.add.at(points, places, weights * earned.astype(weights.dtype))
        np.add.at(most, places, weights * best)
        is_first = np.all([places != it for it in earlier] or [places == places], axis=0)
        np.add.at(games, places[is_first], weights[is_first])
        earlier.append(places)
    return list(map(RoleTotal, points.tolist(), most.tolist(), games.tolist()))


def role_totals(program: Program, rows: Array, weights: Array) -> dict[Roles, RoleTotal]:
    seats = range(1, program.seats + 1)
    count = len(program.roles)
    dealt = {it: rows[:, program.ending_width - program.seats + it - 1] - 1 for it in seats}
    places = {it: endings.of_seat(rows, it, layout.PLACE) for it in seats}
    scale = math.lcm(*seats)
    wins = (endings.aim_of(rows, "win", it) for it in seats)
    shares = (
        (dealt[it], top * scale // bottom) for it, (top, bottom) in zip(seats, wins, strict=True)
    )
    meetings = (
        (dealt[a] * count + dealt[b], 1 + np.sign(places[b] - places[a]))
        for a, b in permutations(seats, 2)
    )
    keys = [*product(program.roles), *product(program.roles, repeat=2)]
    totals = _totals(shares, count, scale, weights) + _totals(meetings, count**2, 2, weights)
    return {key: it for key, it in zip(keys, totals, strict=True) if it.most}
