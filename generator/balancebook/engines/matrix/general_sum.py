"""Solve a game in which both players may gain or lose together.

An equilibrium is a corner of each player's polytope, such that every option is either unplayed or a
best reply. Options are labelled from 0: the rows, then the columns.
"""

from collections.abc import Iterator

from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.matrix.dominance import undominated
from balancebook.engines.matrix.game import (
    Equilibrium,
    Oddments,
    Solution,
    WholeTable,
    is_best_reply,
    positive,
    prove,
    ranges_over,
    shares,
    smallest,
    transposed,
)
from balancebook.engines.matrix.lemke_howson import candidates
from balancebook.engines.matrix.tableau import Tableau

# A 12 by 12 game has at most 24,752 corners for each player, which the budget covers.
SURE_SIZE = 12
MOST_CORNERS = 60_000
MOST_EQUILIBRIA = 100_000
_LISTING_WORK = 20_000_000


def solve(first: WholeTable, second: WholeTable) -> Solution:
    """Both tables have the first player's options as rows."""
    by_column = transposed(second)
    rows, columns = undominated(first, by_column)
    row_labels = range(len(rows))
    column_labels = range(len(rows), len(rows) + len(columns))
    tables = (
        positive([[by_column[j][i] for i in rows] for j in columns]),
        positive([[first[i][j] for j in columns] for i in rows]),
    )
    origins = (
        Tableau.at_origin(tables[0], row_labels, column_labels),
        Tableau.at_origin(tables[1], column_labels, row_labels),
    )

    def in_full(kept: list[int], oddments: Oddments, options: int) -> Oddments:
        by_option = dict(zip(kept, oddments, strict=True))
        return tuple(by_option.get(option, 0) for option in range(options))

    def is_equilibrium(mixes: Equilibrium) -> bool:
        return is_best_reply(tables[1], *mixes) and is_best_reply(tables[0], *mixes[::-1])

    small, large = sorted((len(rows), len(columns)))
    is_worth_trying = small <= SURE_SIZE // 2 or small + large <= 2 * SURE_SIZE + 4
    every = _every_equilibrium(*origins) if is_worth_trying else None
    some = every or [
        _pure_equilibrium(tables[1], tables[0])
        or next(filter(is_equilibrium, candidates(*origins)))
    ]
    found = [(in_full(rows, x, len(first)), in_full(columns, y, len(by_column))) for x, y in some]
    for equilibrium in found:
        prove(first, by_column, equilibrium)
    if not every:
        return Solution(found[0], None, tuple(found), None)
    as_shares = {mix: shares(mix) for equilibrium in found for mix in equilibrium}
    found.sort(key=lambda pair: (as_shares[pair[0]], as_shares[pair[1]]), reverse=True)
    ranges = ranges_over([x for x, _ in found]), ranges_over([y for _, y in found])
    return Solution(found[0], len(found), tuple(found), ranges)


def _corners(origin: Tableau) -> list[tuple[int, Oddments]]:
    """Each corner but the origin: the labels that it lacks, and its mix."""
    corners = origin.corners(_Pivots(min(MOST_CORNERS, _LISTING_WORK // origin.cost)))
    points = ((lacking, corner.point(origin.free)) for lacking, corner in corners)
    return [(lacking, smallest(point)) for lacking, point in points if any(point)]


class _Pivots(Budget):
    """Counts each pivot as 1, so that SURE_SIZE holds however long the payoffs are."""

    def spend(self, operations: float) -> None:
        super().spend(1)


def _bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _every_equilibrium(for_rows: Tableau, for_columns: Tableau) -> list[Equilibrium] | None:
    try:
        row_corners = _corners(for_rows)
        column_corners = _corners(for_columns)
    except OverBudget:
        return None
    everyone = (1 << len(column_corners)) - 1
    having = [everyone] * (len(for_rows.free) + len(for_rows.basic))
    for position, (lacking, _) in enumerate(column_corners):
        for label in _bits(lacking):
            having[label] ^= 1 << position
    found: list[Equilibrium] = []
    for lacking, mix in row_corners:
        partners = everyone
        for label in _bits(lacking):
            partners &= having[label]
        found += [(mix, column_corners[position][1]) for position in _bits(partners)]
        if len(found) > MOST_EQUILIBRIA:
            return None
    return found


def _pure_equilibrium(first: WholeTable, by_column: WholeTable) -> Equilibrium | None:
    first_best = [max(column) for column in transposed(first)]
    second_best = [max(row) for row in transposed(by_column)]
    for i, row in enumerate(first):
        for j, payoff in enumerate(row):
            if payoff == first_best[j] and by_column[j][i] == second_best[i]:
                rows = tuple(int(option == i) for option in range(len(first)))
                return rows, tuple(int(option == j) for option in range(len(row)))
    return None
