"""Read rows of endings, as the solver and the simulator both give them. Seats count from 1."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np

from balancebook.core.numbers import as_label
from balancebook.core.stats import samples
from balancebook.core.stats.distribution import Outcome
from balancebook.engines.arrays import Array
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Aim

# A fraction for each row: the tops, and the bottoms.
Fractions = tuple[Array, Array]


def of_seat(rows: Array, seat: int, cell: int) -> Array:
    return rows[..., layout.SEAT_CELLS + (seat - 1) * layout.SEAT_WIDTH + cell]


def whole(numbers: Array) -> Fractions:
    return numbers.astype(np.int64), np.ones(numbers.shape, np.int64)


def aim_of(rows: Array, aim: Aim, seat: int) -> Fractions:
    if aim == "win":
        return (of_seat(rows, seat, layout.PLACE) == 0).astype(np.int64), np.maximum(
            rows[..., layout.WINNERS], 1
        )
    cell = layout.SCORE if aim == "score" else layout.LEAD
    return of_seat(rows, seat, cell), of_seat(rows, seat, cell + 1)


def margin(rows: Array) -> Fractions:
    return rows[..., layout.MARGIN], rows[..., layout.MARGIN + 1]


def answer(rows: Array, seats: int, ask: int) -> Fractions:
    cell = layout.SEAT_CELLS + seats * layout.SEAT_WIDTH + 2 * ask
    return rows[..., cell], rows[..., cell + 1]


def ahead_of_others(rows: Array, seats: int, seat: int) -> Fractions:
    """The share of the other seats that this one finishes ahead of, with level as half."""
    own = of_seat(rows, seat, layout.PLACE)
    points = sum(
        1 + np.sign(of_seat(rows, other, layout.PLACE) - own)
        for other in range(1, seats + 1)
        if other != seat
    )
    return points, np.full(own.shape, 2 * (seats - 1))


def distinct(*columns: Array) -> tuple[list[list[int]], Array]:
    """The different rows across some columns, and which of them each row is."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        places = ranks(column)
        codes = ranks(codes * (places.max(initial=0) + 1) + places)
    examples = np.zeros(codes.max(initial=-1) + 1, np.int64)
    examples[codes] = np.arange(len(codes))
    return np.stack([it[examples] for it in columns], 1).tolist(), codes


def ranks(numbers: Array) -> Array:
    """Each number's place among the different ones. Numbers that lie close together need no sort."""
    if not len(numbers) or int(numbers.max()) - int(numbers.min()) > 4 * len(numbers):
        return np.unique(numbers, return_inverse=True)[1]
    shifted = numbers - numbers.min()
    return (np.cumsum(np.bincount(shifted) > 0) - 1)[shifted]


def constant_sum(one: Fractions, other: Fractions) -> Fraction | None:
    totals = {Fraction(a, b) + Fraction(c, d) for a, b, c, d in distinct(*one, *other)[0]}
    return None if len(totals) > 1 else next(iter(totals), Fraction(0))


def tally(column: Fractions, weights: Array = None) -> Counter[Outcome]:
    """The total weight of each outcome. The weights are floats, Python's whole numbers, or by default 1 each."""
    if weights is None and (column[1] == 1).all():
        return Counter(samples.tally(column[0]))
    pairs, codes = distinct(*column)
    totals: Any = np.bincount(codes) if weights is None else np.zeros(len(pairs), weights.dtype)
    if weights is not None:
        np.add.at(totals, codes, weights)
    found = Counter[Outcome]()
    for (top, bottom), total in zip(pairs, totals.tolist(), strict=True):
        found[top if bottom == 1 else as_label(Fraction(top, bottom))] += total
    return found
