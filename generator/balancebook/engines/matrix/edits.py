"""The fewest small whole-number edits that make a zero-sum table exactly fair."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product

from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.matrix import kernel
from balancebook.engines.matrix.game import WholeTable, dot, positive, transposed

WORK = 4_000_000
_SMALL_EDIT = 3
_TEST_COST = 6

# A row, a column, and what to add there.
PayoffEdit = tuple[int, int, int]


@dataclass(frozen=True)
class Edits:
    edits: tuple[PayoffEdit, ...]
    reach: int  # the most that the search would change a cell by
    is_fewest: bool


@dataclass(frozen=True)
class _Guarantee:
    """A mix that wins against every reply. While it still does, the table is not fair."""

    player: int
    mix: list[int]
    margins: list[int]

    def survives(self, edits: tuple[PayoffEdit, ...]) -> bool:
        changed: dict[int, int] = {}
        for row, column, change in edits:
            own, reply, gain = (column, row, -change) if self.player else (row, column, change)
            changed[reply] = changed.get(reply, self.margins[reply]) + gain * self.mix[own]
        lost = sum(self.margins[reply] <= 0 for reply in changed)
        return lost == self.weak_spots and min(changed.values()) > 0

    @cached_property
    def weak_spots(self) -> int:
        return sum(margin <= 0 for margin in self.margins)


def edited(table: WholeTable, edits: tuple[PayoffEdit, ...]) -> list[list[int]]:
    rows = [list(row) for row in table]
    for row, column, change in edits:
        rows[row][column] += change
    return rows


def fair_edits(table: WholeTable, value: Fraction) -> Edits:
    """Search by the number of cells, then by the total change. `value` is the table's own."""
    reach = max(_SMALL_EDIT, math.ceil(2 * abs(value)))
    budget = Budget(WORK)
    known = list[_Guarantee]()
    try:
        for edits in _candidates(table, reach, budget):
            if _ruled_out(edits, known, budget):
                continue
            if (guarantee := _guarantee(table, edits, budget)) is None:
                return Edits(edits, reach, is_fewest=True)
            known.insert(0, guarantee)
    except OverBudget:
        pass
    return Edits(_forced_saddle(table), reach, is_fewest=False)


def _ruled_out(edits: tuple[PayoffEdit, ...], known: list[_Guarantee], budget: Budget) -> bool:
    """A mix found for an earlier candidate rules out most others, which saves solving them."""
    for position, guarantee in enumerate(known):
        budget.spend(_TEST_COST)
        if guarantee.survives(edits):
            known.insert(0, known.pop(position))
            return True
    return False


def _candidates(table: WholeTable, reach: int, budget: Budget) -> Iterator[tuple[PayoffEdit, ...]]:
    cells = list(product(range(len(table)), range(len(table[0]))))
    for how_many in range(1, len(cells) + 1):
        budget.spend((2 * reach) ** how_many)
        changes = [change for size in range(1, reach + 1) for change in (-size, size)]
        for amounts in sorted(product(changes, repeat=how_many), key=lambda a: sum(map(abs, a))):
            for places in combinations(cells, how_many):
                yield tuple((*place, a) for place, a in zip(places, amounts, strict=True))


def _guarantee(
    table: WholeTable, edits: tuple[PayoffEdit, ...], budget: Budget
) -> _Guarantee | None:
    """Solve the edited table. None means that it is fair."""
    changed = edited(table, edits)
    by_column = transposed(changed)
    budget.spend(10 * len(changed) * len(by_column))
    columns = kernel.best_corner(positive(changed), budget).point(range(len(by_column)))
    most = max(dot(row, columns) for row in changed)
    if most < 0:
        return _Guarantee(1, columns, [-dot(row, columns) for row in table])
    if most > 0:
        rows = kernel.best_corner(positive(by_column, -1), budget).point(range(len(changed)))
        return _Guarantee(0, rows, [dot(column, rows) for column in transposed(table)])
    return None


def _forced_saddle(table: WholeTable) -> tuple[PayoffEdit, ...]:
    """Edits that always work: they make a saddle point at 0, by clearing one row's losses and one column's gains."""
    losses = [
        [(i, j, -cell) for j, cell in enumerate(row) if cell < 0] for i, row in enumerate(table)
    ]
    gains = [
        [(i, j, -cell) for i, cell in enumerate(column) if cell > 0]
        for j, column in enumerate(transposed(table))
    ]

    def least(choices: list[list[PayoffEdit]]) -> list[PayoffEdit]:
        return min(choices, key=lambda edits: (len(edits), sum(abs(edit[2]) for edit in edits)))

    return tuple(sorted(least(losses) + least(gains)))
