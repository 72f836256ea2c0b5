"""Find the square part of a zero-sum table that decides it, and every best mix from that.

One player's best mixes are the z ≥ 0 with table · z ≤ 1 that have the largest sum. The variables
are the table's columns, numbered from 0, and then a slack for each row.
"""

from collections.abc import Sequence
from typing import Any

from flint import fmpz_mat

from balancebook.engines.budget import Budget
from balancebook.engines.matrix.game import WholeTable, dot
from balancebook.engines.matrix.tableau import Tableau

# The rows that bind, and as many columns that are played.
Kernel = tuple[list[int], list[int]]


def _in_floating_point(table: Sequence[Sequence[float]]) -> Any:
    import highspy
    import numpy as np

    cells = np.array(table, dtype=float)
    rows, columns = cells.shape
    program = highspy.HighsLp()
    program.num_col_ = columns
    program.num_row_ = rows
    program.col_cost_ = -np.ones(columns)
    program.col_lower_ = np.zeros(columns)
    program.col_upper_ = np.full(columns, np.inf)
    program.row_lower_ = np.full(rows, -np.inf)
    program.row_upper_ = np.ones(rows)
    program.a_matrix_.start_ = np.arange(columns + 1) * rows
    program.a_matrix_.index_ = np.tile(np.arange(rows), columns)
    # A shift leaves the kernel alone, and this one keeps the numbers well scaled.
    program.a_matrix_.value_ = (1 + cells / cells.max()).T.ravel()
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, setting in (("output_flag", False), ("presolve", "off"), ("threads", 1)):
        solver.setOptionValue(option, setting)
    solver.passModel(program)
    solver.run()
    return solver


def guessed_mix(table: Sequence[Sequence[float]]) -> list[float]:
    """One best mix of the columns, in floating point. No cell may be negative."""
    weights: list[float] = _in_floating_point(table).getSolution().col_value
    total = sum(weights)
    return [max(weight, 0.0) / total for weight in weights]


def guessed_kernel(table: WholeTable) -> Kernel | None:
    """The kernel by a floating-point LP, which is quick and nearly always right."""
    import highspy

    basis = _in_floating_point(table).getBasis()
    basic = highspy.HighsBasisStatus.kBasic
    binding = [i for i, status in enumerate(basis.row_status) if status != basic]
    played = [j for j, status in enumerate(basis.col_status) if status == basic]
    return (binding, played) if basis.valid and len(binding) == len(played) > 0 else None


def best_corner(table: WholeTable, budget: Budget) -> Tableau:
    columns = len(table[0])
    origin = Tableau.at_origin(table, range(columns), range(columns, columns + len(table)))
    return origin.maximised(dict.fromkeys(range(columns), 1), budget)


def exact_kernel(table: WholeTable, budget: Budget) -> Kernel:
    corner = best_corner(table, budget)
    columns = len(table[0])
    binding = sorted(variable - columns for variable in corner.free if variable >= columns)
    return binding, sorted(variable for variable in corner.basic if variable < columns)


def _solved(square: fmpz_mat, sides: Sequence[Sequence[int]]) -> tuple[list[list[int]], int]:
    """The solution for each column of `sides`, as whole numbers over one denominator."""
    numerators, denominator = square.solve(fmpz_mat(sides)).numer_denom()  # type: ignore[attr-defined]
    return [[int(entry) for entry in row] for row in numerators.tolist()], int(denominator)


def best_mixes(table: WholeTable, kernel: Kernel) -> Tableau | None:
    """A tableau whose points are exactly the best mixes, or None if the kernel was wrong."""
    binding, played = kernel
    columns = len(table[0])
    square = fmpz_mat([[table[i][j] for j in played] for i in binding])
    try:
        solution, denominator = _solved(square.transpose(), [[1]] * len(played))
    except ZeroDivisionError:
        return None
    prices = [row[0] for row in solution]
    binding_columns = zip(*(table[i] for i in binding), strict=True)
    losses = [dot(prices, column) - denominator for column in binding_columns]
    if min(*prices, *losses) < 0:
        return None
    # A variable with a reduced cost of 0 leads to other mixes that are just as good.
    free = [j for j, loss in enumerate(losses) if loss == 0 and j not in played]
    free += [columns + i for i, price in zip(binding, prices, strict=True) if price == 0]
    sides = [
        [row[v] if v < columns else int(v - columns == i) for v in free] + [1]
        for i, row in enumerate(table)
    ]
    rows, scale = _solved(square, [sides[i] for i in binding])
    if free:
        # Pivoting divides exactly only at the scale of the determinant.
        determinant = abs(int(square.det()))
        rows = [[a * determinant // scale for a in row] for row in rows]
        scale = determinant
    slack = sorted(set(range(len(table))) - set(binding))
    by_column = list(zip(*rows, strict=True))
    for i in slack:
        used = [table[i][j] for j in played]
        rows.append([a * scale - dot(used, c) for a, c in zip(sides[i], by_column, strict=True)])
    if min(row[-1] for row in rows) < 0:
        return None
    basic = (*played, *(columns + i for i in slack))
    return Tableau(rows, basic, tuple(free), scale, basic)
