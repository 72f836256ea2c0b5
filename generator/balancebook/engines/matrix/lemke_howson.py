"""One equilibrium of a large general-sum game, along Lemke and Howson's paths.

A path's length depends on the label that is dropped, so each is tried briefly before any at length.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np
from flint import fmpz_mat

from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.matrix.game import Equilibrium, Oddments, smallest
from balancebook.engines.matrix.tableau import Tableau

WORK = 200_000_000
_FLOAT_WORK = 4_000_000_000
_PIVOT_OVERHEAD = 20_000
_GUESSES = 3


class _FloatTableau:
    """A floating-point tableau. It is quick, but its result must be checked exactly."""

    def __init__(self, origin: Tableau) -> None:
        self.cells = np.array(origin.rows, dtype=float)
        self.cells[:, :-1] = 1 + self.cells[:, :-1] / self.cells[:, :-1].max()
        # Perturbing the right-hand side breaks the ties that rounding would otherwise decide.
        self.cells[:, -1] += 1e-8 * np.sqrt(np.arange(len(origin.rows)) + 2)
        self.basic = list(origin.basic)
        self.free = list(origin.free)

    def enter(self, variable: int, budget: Budget) -> int:
        cells = self.cells
        column = self.free.index(variable)
        budget.spend(cells.size + _PIVOT_OVERHEAD)
        factors = cells[:, column].copy()
        row = int(
            np.where(factors > 1e-10, cells[:, -1] / np.maximum(factors, 1e-10), np.inf).argmin()
        )
        cells[:, column] = 0
        cells[row, column] = 1
        chosen = cells[row] / max(factors[row], 1e-10)
        cells -= np.outer(factors, chosen)
        cells[row] = chosen
        self.basic[row], self.free[column] = variable, self.basic[row]
        return self.free[column]


class _ExactTableau:
    def __init__(self, origin: Tableau) -> None:
        self.corner = origin

    @property
    def basic(self) -> tuple[int, ...]:
        return self.corner.basic

    def enter(self, variable: int, budget: Budget) -> int:
        column = self.corner.free.index(variable)
        self.corner = self.corner.pivot(self.corner.leaving(column), column, budget)
        return self.corner.free[column]


def candidates(for_rows: Tableau, for_columns: Tableau) -> Iterator[Equilibrium]:
    """Candidates from floating-point paths, which may be wrong, and then one from an exact path."""
    for kind, work, tries in ((_FloatTableau, _FLOAT_WORK, _GUESSES), (_ExactTableau, WORK, 1)):
        ends = _path_ends(kind, (for_rows, for_columns), Budget(work))
        try:
            for _, (row_basis, column_basis) in zip(range(tries), ends, strict=False):
                if (x := _mix_at(for_rows, row_basis)) and (
                    y := _mix_at(for_columns, column_basis)
                ):
                    yield x, y
        except OverBudget:
            # Exact paths are as long as floating-point ones, so they are tried only on small tables.
            if kind is _ExactTableau or for_rows.cost > _PIVOT_OVERHEAD / 10:
                raise


def _path_ends(
    kind: type[_FloatTableau | _ExactTableau], origins: tuple[Tableau, Tableau], budget: Budget
) -> Iterator[tuple[set[int], set[int]]]:
    for attempt in count(3):
        for dropped in (*origins[0].free, *origins[1].free):
            corners = [kind(origin) for origin in origins]
            entering = dropped
            first = 1 if dropped in origins[1].free else 0
            for step in range(3**attempt):
                entering = corners[(first + step) % 2].enter(entering, budget)
                if entering == dropped:
                    yield set(corners[0].basic), set(corners[1].basic)
                    break


def _mix_at(origin: Tableau, basis: set[int]) -> Oddments | None:
    played = [column for column, variable in enumerate(origin.free) if variable in basis]
    binding = [
        row for row, slack in zip(origin.rows, origin.basic, strict=True) if slack not in basis
    ]
    if not played:
        return None
    try:
        square = fmpz_mat([[row[column] for column in played] for row in binding])
        solved, _ = square.solve(fmpz_mat([[1]] * len(played))).numer_denom()  # type: ignore[attr-defined]
    except ZeroDivisionError:
        return None
    weights = dict(zip(played, map(int, solved.entries()), strict=True))
    return smallest([weights.get(column, 0) for column in range(len(origin.free))])
