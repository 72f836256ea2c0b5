"""Solve a small zero-sum matrix in floats, in compiled code. `engines.matrix` is too slow for every position."""

from balancebook.engines.arrays import Array
from balancebook.engines.jit.compiler import compiled, spliced

TIE = 1e-9
_TINY = 1e-12


@spliced
def _saddle(table: Array, rows: int, columns: int, mix: Array, tie: float) -> bool:
    """Take the first pure options that are as good as any mix, if there are such."""
    floor, ceiling = -1e300, 1e300
    for row in range(rows):
        mix[row] = 1e300
        for column in range(columns):
            mix[row] = min(mix[row], table[row, column])
        floor = max(floor, mix[row])
    for column in range(columns):
        mix[rows + column] = -1e300
        for row in range(rows):
            mix[rows + column] = max(mix[rows + column], table[row, column])
        ceiling = min(ceiling, mix[rows + column])
    if ceiling - floor > tie:
        return False
    has_row = has_column = False
    for row in range(rows):
        mix[row] = not has_row and mix[row] >= floor - tie
        has_row |= mix[row] > 0
    for place in range(rows, rows + columns):
        mix[place] = not has_column and mix[place] <= ceiling + tie
        has_column |= mix[place] > 0
    return True


@spliced
def _pivot(tableau: Array, rows: int, columns: int, row: int, column: int) -> None:
    pivot = tableau[row, column]
    for other in range(rows + 1):
        if other != row:
            factor = tableau[other, column] / pivot
            for place in range(columns + 1):
                tableau[other, place] -= factor * tableau[row, place]
            tableau[other, column] = -factor
    for place in range(columns + 1):
        tableau[row, place] /= pivot
    tableau[row, column] = 1 / pivot


@spliced
def _simplex(tableau: Array, rows: int, columns: int, names: Array, mix: Array) -> int:
    """By Bland's rule, on entries from 1 to 2. Returns how many pivots it took."""
    for place in range(rows + columns):
        names[place], mix[place] = place, 0
    pivots = 0
    while pivots < 100 * (rows + columns):
        column = row = -1
        for place in range(columns):
            if tableau[rows, place] < -_TINY and (
                column < 0 or names[rows + place] < names[rows + column]
            ):
                column = place
        if column < 0:
            break
        least = 1e300
        for place in range(rows):
            if tableau[place, column] > 1e-10:
                ratio = tableau[place, columns] / tableau[place, column]
                if ratio < least - _TINY or (ratio < least + _TINY and names[place] < names[row]):
                    row, least = place, ratio
        if row < 0:
            break
        _pivot(tableau, rows, columns, row, column)
        names[row], names[rows + column] = names[rows + column], names[row]
        pivots += 1
    for place in range(rows + columns):
        if (names[place] < rows) != (place < rows):
            share = tableau[place, columns] if place < rows else tableau[rows, place - rows]
            mix[names[place]] = share / tableau[rows, columns] if share > _TINY else 0
    return pivots


@compiled
def solve_matrix(
    table: Array, rows: int, columns: int, tableau: Array, names: Array, mix: Array, tie: float
) -> int:
    """Rows want it high. `mix` gets the rows' chances and then the columns'. Returns the work, or -1 if it failed."""
    if _saddle(table, rows, columns, mix, tie):
        return rows * columns
    low, high = 1e300, -1e300
    for row in range(rows):
        for column in range(columns):
            low, high = min(low, table[row, column]), max(high, table[row, column])
    for row in range(rows):
        for column in range(columns):
            tableau[row, column], tableau[rows, column] = (
                1 + (table[row, column] - low) / (high - low),
                -1,
            )
        tableau[row, columns] = 1
    tableau[rows, columns] = 0
    pivots = _simplex(tableau, rows, columns, names, mix)
    # The mixes prove themselves: neither side can do better against the other's.
    floor, ceiling = 1e300, -1e300
    for column in range(columns):
        paid = 0.0
        for row in range(rows):
            paid += mix[row] * (table[row, column] - low)
        floor = min(floor, paid)
    for row in range(rows):
        paid = 0.0
        for column in range(columns):
            paid += mix[rows + column] * (table[row, column] - low)
        ceiling = max(ceiling, paid)
    return (
        (pivots + 4) * rows * columns
        if abs(ceiling - floor) <= 1e-10 * (high - low) and floor > 0
        else -1
    )
