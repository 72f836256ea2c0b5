"""The residual of a sparse system, to about twice the precision of a float.

It uses only float64, because `np.longdouble` is no longer than that on some machines. Products are
made exact by Dekker's splitting, and sums by the extraction of Rump, Ogita and Oishi.
"""

from typing import Any

import numpy as np

from balancebook.engines.arrays import Array

_SPLITTER = 2.0**27 + 1


def _halves(numbers: Array) -> tuple[Array, Array]:
    """Two parts of 26 bits, so that the product of any two parts is exact."""
    scaled = _SPLITTER * numbers
    high = scaled - (scaled - numbers)
    return high, numbers - high


def two_sum(first: Array, second: Array) -> tuple[Array, Array]:
    """The rounded sum, and what rounding lost."""
    total = first + second
    part = total - first
    return total, (first - (total - part)) + (second - part)


class Residual:
    def __init__(self, matrix: Any, right: Array) -> None:
        self.matrix = matrix.tocoo()
        self.right = right
        self.halves = _halves(self.matrix.data)

    def _row_sums(self, terms: Array) -> Array:
        return np.bincount(self.matrix.row, terms, len(self.right))

    def of(self, solution: Array, remainder: Array) -> Array:
        """`right - matrix @ (solution + remainder)`, where the remainder is tiny."""
        columns = self.matrix.col
        high, low = self.halves
        other_high, other_low = (it[columns] for it in _halves(solution))
        products = self.matrix.data * solution[columns]
        lost = high * other_high - products + high * other_low + low * other_high + low * other_low
        # Rounded to the last place of a larger power of two, a row's terms add up with no error.
        anchors = np.ldexp(4.0, np.frexp(self._row_sums(abs(products)))[1])[self.matrix.row]
        leading = (anchors + products) - anchors
        trailing = self._row_sums(products - leading + lost) + self.matrix @ remainder
        return (self.right - self._row_sums(leading)) - trailing
