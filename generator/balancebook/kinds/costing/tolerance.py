"""How far a piece may lie from the cost curve before it is an outlier."""

from fractions import Fraction

import numpy as np

from balancebook.core.numbers import common_step
from balancebook.engines.arrays import Array
from balancebook.engines.outliers import Residuals
from balancebook.kinds.costing.spec import CostingThresholds

_TYPICAL_GAPS = 3
_SHARE = Fraction(3, 4)
# In steps of cost: half of one, and a little for the error in the curve itself.
_ROUNDING = 0.6
_TINY = 1e-12


class Tolerance:
    def __init__(self, thresholds: CostingThresholds, costs: list[Fraction]) -> None:
        self.own = thresholds.outlier
        # A designer's own threshold is the only one, unless they give both.
        default = _SHARE if self.own is None else None
        self.share = default if thresholds.share is None else thresholds.share
        self.costs = abs(np.array(costs, float))
        self.step = float(common_step(costs))

    def in_cost(self, others: Residuals) -> float:
        """By default it is well past the typical gap, and past rounding."""
        if self.own is not None:
            return float(self.own)
        sizes = others.standardised[~others.is_forced]
        typical = float(np.median(sizes)) if len(sizes) else 0.0
        # Few pieces give a poor idea of what is typical.
        usual = _TYPICAL_GAPS * typical * (1 + 2 / max(others.freedom, 1))
        # This cap makes outliers of pieces that are all far off by a similar amount.
        gross = float(np.median(self.costs)) / 2
        return max(min(usual, gross) if gross else usual, self.step * _ROUNDING)

    def scores(self, found: Residuals, pieces: Array, others: Residuals) -> Array:
        sizes = found.standardised if self.own is None else abs(found.deleted)
        by_size: Array = sizes / max(self.in_cost(others), _TINY)
        if self.share is None:
            return by_size
        costs = self.costs[pieces]
        # A free piece has no share to be off by, and a cheap one cannot move by less than a step.
        allowed = np.where(costs > 0, np.maximum(float(self.share) * costs, self.step), np.inf)
        return np.maximum(by_size, found.standardised / np.maximum(allowed, _TINY))
