"""When options count as equal, and how to share a chance out among them.

Between equal options `best` first drops any that would stall. It then passes if it may. One of two
opponents keeps those that do best against random play. What is left is taken as evenly as it can be.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from balancebook.engines.arrays import Array

TIE = 1e-9
_MOST_STEPS = 500
_NO_GAIN = 1e-13


def most_even(corner: Array, lowest: Callable[[Array], Array]) -> Array:
    """The one point of a polytope of chances that is nearest the origin, by Wolfe's method.

    `corner` is any point of it. `lowest` gives a point at which these costs come to the least.
    """
    corners = corner[:, None]
    point = corner
    for _ in range(_MOST_STEPS):
        corner = lowest(point)
        if point @ (point - corner) <= _NO_GAIN * (point @ point):
            break
        corners = np.column_stack([corners, corner])
        # Weights that come nearest to adding up to 1 are in proportion to those that do so exactly.
        system = np.vstack([corners, np.ones(corners.shape[1])])
        weights = nnls(system, np.eye(1, len(system), len(point))[0], maxiter=100 * _MOST_STEPS)[0]
        nearer = corners @ weights / weights.sum()
        if nearer @ nearer >= point @ point:
            break
        corners = corners[:, weights > 0]
        point = nearer
    return point
