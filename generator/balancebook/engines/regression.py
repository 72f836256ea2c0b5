"""Least squares in exact fractions, so that collinear columns are found without a tolerance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpz_mat

Regressor = Sequence[Fraction]


@dataclass(frozen=True)
class LeastSquaresFit:
    weights: list[Fraction | None]  # None for a column that is collinear with others
    residuals: list[Fraction]  # these are unique even when the weights are not
    rank: int


def _whole(column: Regressor) -> tuple[list[int], int]:
    scale = math.lcm(*{number.denominator for number in column})
    return [number.numerator * (scale // number.denominator) for number in column], scale


def fit(columns: Sequence[Regressor], target: Regressor) -> LeastSquaresFit:
    """The weights that bring a sum of the columns closest to the target."""
    if not columns:
        return LeastSquaresFit([], list(target), 0)
    wholes, scales = zip(*map(_whole, (*columns, target)), strict=True)
    count = len(columns)
    data = fmpz_mat(list(wholes))
    reduced, denominator, rank = (fmpz_mat(list(wholes[:-1])) * data.transpose()).rref()
    numerators = [0] * count
    known = [False] * count
    for row in reduced.tolist()[:rank]:
        used = [column for column in range(count) if row[column]]
        numerators[used[0]] = int(row[-1])
        known[used[0]] = len(used) == 1
    over = int(denominator) * scales[-1]
    gaps = fmpz_mat([[*(-n for n in numerators), int(denominator)]]) * data
    return LeastSquaresFit(
        [
            Fraction(n * s, over) if k else None
            for n, s, k in zip(numerators, scales, known, strict=False)
        ],
        [Fraction(int(gap), over) for gap in gaps.entries()],
        rank,
    )


def explained(columns: Sequence[Regressor], target: Regressor) -> Fraction | None:
    """The share of the target's variation that the columns account for, if it varies."""
    ones = [Fraction(1)] * len(target)
    left, whole = (
        sum(gap * gap for gap in fit(used, target).residuals) for used in ([ones, *columns], [ones])
    )
    return 1 - Fraction(left) / whole if whole else None
