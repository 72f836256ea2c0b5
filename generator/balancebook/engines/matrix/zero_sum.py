"""Solve a game in which whatever one player wins the other loses."""

from fractions import Fraction
from itertools import islice, product

from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.matrix import kernel
from balancebook.engines.matrix.game import (
    Oddments,
    Ranges,
    Solution,
    WholeTable,
    positive,
    prove,
    ranges_over,
    shares,
    smallest,
    transposed,
)
from balancebook.engines.matrix.tableau import Tableau

WORK = 200_000_000
LISTING_WORK = 6_000_000
RANGES_WORK = 40_000_000
MOST_LISTED = 200
# Below this many cells, loading a floating-point solver costs more than it saves.
_SMALL = 400


def solve(table: WholeTable, survey: bool = True) -> Solution:
    """The table holds what the row player wins. Without `survey`, other equilibria are ignored."""
    budget = Budget(WORK)
    by_column = transposed(table)
    sizes = (len(table), len(by_column))
    faces = best_faces(table, budget)
    rows, columns = (_earliest(face, n, budget) for face, n in zip(faces, sizes, strict=True))
    prove(table, by_column, (rows, columns), -1)
    if not survey:
        return Solution((rows, columns), None, ((rows, columns),), None)
    corners = [_corners(face, n) for face, n in zip(faces, sizes, strict=True)]
    row_mixes = corners[0] or [rows]
    column_mixes = corners[1] or [columns]
    listed = tuple(islice(product(row_mixes, column_mixes), MOST_LISTED))
    for equilibrium in listed[1:]:
        prove(table, by_column, equilibrium, -1)
    budget = Budget(RANGES_WORK)
    try:
        first, second = (
            ranges_over(found) if found else _ranges(face, n, budget)
            for found, face, n in zip(corners, faces, sizes, strict=True)
        )
    except OverBudget:
        return Solution((rows, columns), None, listed, None)
    count = len(row_mixes) * len(column_mixes) if all(corners) else None
    return Solution((rows, columns), count, listed, (first, second))


def best_faces(table: WholeTable, budget: Budget) -> list[Tableau]:
    """For each player, a tableau whose points are their best mixes."""
    for_rows = positive(transposed(table), -1)
    for_columns = positive(table)

    def faces(found: kernel.Kernel) -> list[Tableau]:
        both = kernel.best_mixes(for_rows, found[::-1]), kernel.best_mixes(for_columns, found)
        return [face for face in both if face]

    is_large = len(for_rows) * len(for_columns) > _SMALL
    guess = kernel.guessed_kernel(for_columns) if is_large else None
    if guess and len(found := faces(guess)) == 2:
        return found
    return faces(kernel.exact_kernel(for_columns, budget))


def _mix(corner: Tableau, options: int) -> Oddments:
    return smallest(corner.point(range(options)))


def _earliest(face: Tableau, options: int, budget: Budget) -> Oddments:
    """The best mix that plays the first option most, then the second, and so on."""
    for option in range(options):
        if face.free:
            face = face.best_face({option: 1}, budget)
    return _mix(face, options)


def _corners(face: Tableau, options: int) -> list[Oddments] | None:
    try:
        mixes = [_mix(corner, options) for _, corner in face.corners(Budget(LISTING_WORK))]
    except OverBudget:
        return None
    return sorted(mixes, key=shares, reverse=True) if len(mixes) > 1 else mixes


def _ranges(face: Tableau, options: int, budget: Budget) -> Ranges:
    """Each option's least and most use, by one LP each, for when the corners are too many to list."""
    ends: list[Fraction] = []
    for option, direction in product(range(options), (-1, 1)):
        face = face.maximised({option: direction}, budget)
        point = face.point(range(options))
        ends.append(Fraction(point[option], sum(point)))
    return tuple(zip(ends[0::2], ends[1::2], strict=True))
