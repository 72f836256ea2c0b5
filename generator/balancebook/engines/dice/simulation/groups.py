"""`sets`, `runs` and `groups`, for every trial of a batch."""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import Any

import numpy as np

from balancebook.core import limits
from balancebook.engines.arrays import Array
from balancebook.engines.dice.simulation import columns, reductions
from balancebook.engines.dice.simulation.columns import (
    Active,
    CodedColumn,
    NumberColumn,
    ScalarColumn,
    tabulate,
)
from balancebook.engines.dice.simulation.pool_columns import PoolColumn
from balancebook.language import objects
from balancebook.language.objects import Object
from balancebook.language.operations import arithmetic, groups


def _pool(
    make: Callable[..., Object], fields: list[ScalarColumn], present: Array, active: Active
) -> PoolColumn:
    """A row for each place where a group may be. Where there is none, its fields are those of the first."""
    first = np.unravel_index(present.argmax(), present.shape) if present.any() else None
    if first is None:
        return PoolColumn(
            CodedColumn(np.zeros((1, 1), np.intp), [groups.NO_GROUP]), np.zeros((1, 1), bool)
        )

    def filled(array: Array) -> Array:
        array = np.broadcast_to(array, present.shape)
        return np.where(present, array, array[first])

    return PoolColumn(
        tabulate(make, [columns.reshaped(it, filled) for it in fields], present & active), present
    )


def _sizes(continues: Array, counts: Array, present: Array) -> tuple[Array, Array]:
    """Down sorted rows: the size of the group so far at each, and whether the group ends there."""
    sizes = np.array(counts, np.int64)
    for row in range(1, len(sizes)):
        sizes[row] += np.where(continues[row], sizes[row - 1], 0)
    goes_on = np.zeros_like(continues)
    goes_on[:-1] = (continues & present)[1:]
    return sizes, present & ~goes_on


def sets(pool: PoolColumn, active: Active) -> PoolColumn:
    faces, codes, present = reductions.in_order_of_face(pool, True, active)
    is_same = np.diff(codes, axis=0, prepend=-1) == 0
    sizes, ends = _sizes(is_same, np.ones(codes.shape), present)
    fields: list[ScalarColumn] = [CodedColumn(codes, faces), NumberColumn(sizes)]
    return _pool(lambda face, size: groups.set_of(face, int(size)), fields, ends, active)


def runs(pool: PoolColumn, active: Active) -> PoolColumn:
    numbers, codes, present = reductions.in_order_of_face(pool, False, active)
    follows = np.array([it - 1 in numbers for it in numbers])
    gaps = np.diff(codes, axis=0, prepend=-2)
    sizes, ends = _sizes((gaps == 0) | ((gaps == 1) & follows[codes]), gaps != 0, present)
    fields: list[ScalarColumn] = [CodedColumn(codes, numbers), NumberColumn(sizes)]
    return _pool(lambda high, size: groups.run_of(high - size + 1, int(size)), fields, ends, active)


def every_group(pool: PoolColumn, sizes: Array | None, active: Active) -> PoolColumn:
    ordered = reductions.first_sorted(pool, np.int64(pool.width), False, active)
    width = int(np.max(ordered.sizes, initial=0))
    wanted = range(1, width + 1) if sizes is None else np.unique(sizes * active).tolist()
    count = sum(comb(width, size) for size in wanted if size)
    hint = "give a size, as in `groups(pool, 2)`, or use fewer pieces"
    limits.check(count, limits.POOL, "groups in a simulated pool", hint)
    rows = [it for size in wanted if size for it in combinations(range(width), size)]
    numbers = tabulate(objects.definite, [ordered.items], ordered.present & active)

    def at(place: int) -> ScalarColumn:
        """Each group's piece at this place, or its last."""
        return columns.reshaped(
            numbers, lambda it: it[[row[min(place, len(row) - 1)] for row in rows]]
        )

    size = np.array([len(row) for row in rows], np.int64).reshape(-1, 1)
    present = ordered.present[[row[-1] for row in rows]] & (
        True if sizes is None else size == sizes
    )
    if not rows:
        return _pool(groups.group, [], present, active)
    total = at(0)
    for place in range(1, int(size.max())):
        more: Any = columns.calculate("+", total, at(place)) or tabulate(
            arithmetic.add, [total, at(place)], present & active
        )
        total = columns.choose(size > place, more, total)

    def group(size: Fraction, *numbers: Object) -> Object:
        return groups.group(int(size), *numbers)

    shape = np.broadcast_shapes(present.shape, np.shape(columns.array_of(total)))
    return _pool(
        group,
        [NumberColumn(size), total, at(0), at(width)],
        np.broadcast_to(present, shape),
        active,
    )
