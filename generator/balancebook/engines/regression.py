"""Least squares in exact fractions, which can tell a weight that is unknowable from one that is small."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpz_mat

Column = Sequence[Fraction]


@dataclass(frozen=True)
class Fit:
    weights: list[Fraction | None]  # None where other columns could stand in for it
    residuals: list[Fraction]  # the same whichever of those stand in
    rank: int


def _whole(column: Column) -> tuple[list[int], int]:
    scale = math.lcm(*{number.denominator for number in column})
    return [number.numerator * (scale // number.denominator) for number in column], scale


def fit(columns: Sequence[Column], target: Column) -> Fit:
    """The weights that bring a sum of the columns closest to the target."""
    if not columns:
        return Fit([], list(target), 0)
    wholes, scales = zip(*map(_whole, (*columns, target)), strict=True)
    count = len(columns)
    data = fmpz_mat(list(wholes))
    reduced, denominator, rank = (fmpz_mat(list(wholes[:-1])) * data.transpose()).rref()
    numerators, known = [0] * count, [False] * count
    for row in reduced.tolist()[:rank]:
        used = [column for column in range(count) if row[column]]
        numerators[used[0]], known[used[0]] = int(row[-1]), len(used) == 1
    over = int(denominator) * scales[-1]
    gaps = fmpz_mat([[*(-n for n in numerators), int(denominator)]]) * data
    return Fit(
        [
            Fraction(n * s, over) if k else None
            for n, s, k in zip(numerators, scales, known, strict=False)
        ],
        [Fraction(int(gap), over) for gap in gaps.entries()],
        rank,
    )


def explained(columns: Sequence[Column], target: Column) -> Fraction | None:
    """The share of the target's variation that the columns account for, if it varies."""
    ones = [Fraction(1)] * len(target)
    left, whole = (
        sum(gap * gap for gap in fit(used, target).residuals) for used in ([ones, *columns], [ones])
    )
    return 1 - Fraction(left) / whole if whole else None


def outclassed(merits: Sequence[Column]) -> dict[int, int]:
    """Each row that another matches in every column and beats in one, with such a row."""
    ranks: Any = []
    for column in merits:
        rank = {number: position for position, number in enumerate(sorted(set(column)))}
        ranks.append([rank[number] for number in column])
    table = np.array(ranks).T
    totals = table.sum(axis=1)
    # Whatever beats a row has a larger total, so only the unbeaten so far need comparing.
    unbeaten, size, found = np.empty(len(table), int), 0, {}
    for row in np.argsort(-totals, kind="stable").tolist():
        rivals = unbeaten[:size]
        better = rivals[(table[rivals] >= table[row]).all(axis=1) & (totals[rivals] > totals[row])]
        if len(better):
            found[row] = int(better[-1])
        else:
            unbeaten[size], size = row, size + 1
    return dict(sorted(found.items()))
