"""Find the points that a linear fit does not explain, by backward elimination.

Each point is judged by its *deleted residual*: its distance from the fit to the other points, which
it cannot pull toward itself. Points are ranked by their *standardised residual*, which allows for a
point unlike the others being harder to predict. The worst is set aside, and the rest are fitted again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from balancebook.engines.arrays import Array

_ROUNDING = 1e-9
_MOST_ROUNDS = 40


@dataclass(frozen=True)
class Residuals:
    deleted: Array
    standardised: Array  # sizes, with no sign
    is_forced: Array  # the fit must pass through the point, so nothing is known of it
    freedom: int  # how many more points there are than weights


# How badly each point fits, where over 1 is an outlier. It is given their residuals, their
# positions, and the residuals of the others once the worst are left out.
OutlierScore = Callable[[Residuals, Array, Residuals], Array]


@dataclass(frozen=True)
class Judgement:
    gaps: list[float]  # deleted residuals, each from the fit that the point was last in
    outliers: list[int]  # in the order found
    others: list[int]  # the worst first
    forced: list[int]
    rest: Residuals  # of the points that are left


def residuals(terms: Array, target: Array) -> Residuals:
    basis = np.zeros((len(target), 0))
    if terms.size:
        vectors, sizes, _ = np.linalg.svd(terms, full_matrices=False)
        basis = vectors[:, sizes > sizes[0] * _ROUNDING]
    slack = 1 - (basis**2).sum(axis=1)
    is_forced = slack < _ROUNDING
    plain = target - basis @ (basis.T @ target)
    plain[is_forced | (abs(plain) < abs(target).max(initial=0) * _ROUNDING)] = 0
    slack[is_forced] = 1
    return Residuals(
        plain / slack, abs(plain) / np.sqrt(slack), is_forced, len(target) - basis.shape[1]
    )


def judge(
    columns: Sequence[Sequence[Fraction]], target: Sequence[Fraction], score: OutlierScore
) -> Judgement:
    """At most a quarter of the points are set aside. Any left that still fit badly are outliers too."""
    y = np.array(target, float)
    terms = np.array(columns, float).reshape(len(columns), len(y)).T
    terms /= np.maximum(abs(terms).max(axis=0), 1e-300)
    kept = np.arange(len(y))
    gaps = np.zeros(len(y))
    outliers = list[int]()
    batch = 1 + len(y) // (4 * _MOST_ROUNDS)
    while True:
        found = residuals(terms[kept], y[kept])
        gaps[kept] = found.deleted
        order = np.argsort(-found.standardised.round(9), kind="stable")
        rest = np.delete(kept, order[:batch])
        can_refit = found.freedom > 1 and 4 * (len(outliers) + batch) <= len(y)
        scores = score(found, kept, found).round(9)
        if can_refit:
            # A bad point inflates the typical residual, so the worst are scored without themselves.
            alone = score(found, kept, residuals(terms[rest], y[rest])).round(9)
            scores[order[:batch]] = alone[order[:batch]]
        worst = [it for it in order[np.argsort(-scores[order], kind="stable")] if scores[it] > 1]
        outliers += kept[worst[:batch] if can_refit else worst].tolist()
        if not (can_refit and worst):
            others = kept[order[scores[order] <= 1]].tolist()
            return Judgement(gaps.tolist(), outliers, others, kept[found.is_forced].tolist(), found)
        kept = np.delete(kept, worst[:batch])
