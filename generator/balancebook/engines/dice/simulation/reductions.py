"""Sort each trial's pool, and reduce it to a number."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.engines.arrays import Array
from balancebook.engines.dice.simulation import columns
from balancebook.engines.dice.simulation.columns import (
    Active,
    CodedColumn,
    NumberColumn,
    ScalarColumn,
    array_of,
    column_of,
    reshaped,
    tabulate,
)
from balancebook.engines.dice.simulation.pool_columns import PoolColumn, nth
from balancebook.language import objects
from balancebook.language.objects import NoValue, Object, Piece, Pool
from balancebook.language.operations import arithmetic, pools
from balancebook.language.operations.reducers import Reducer, Streak

_LARGEST_SORTING_NETWORK = 8


def _sorted_rows(array: Array) -> Array:
    """Sort each column. For a few rows, a sorting network is faster than `np.sort`."""
    if len(array) > _LARGEST_SORTING_NETWORK:
        return np.sort(array, axis=0)
    rows = list(array)
    for last in range(1, len(rows)):
        for n in range(last, 0, -1):
            rows[n - 1], rows[n] = (
                np.minimum(rows[n - 1], rows[n]),
                np.maximum(rows[n - 1], rows[n]),
            )
    return np.array(rows, array.dtype).reshape(array.shape)


def _in_order(pool: PoolColumn, ranks: list[int]) -> tuple[Array, Array]:
    """Each trial's ranks from low to high, and which of them are present."""
    codes = columns.look_up(ranks, array_of(pool.items), np.min_scalar_type(len(ranks)))
    if pool.present.all():
        return _sorted_rows(codes), pool.present
    ordered = _sorted_rows(np.where(pool.present, codes, len(ranks)))
    present = ordered < len(ranks)
    return ordered * present, present


def _read(
    pool: PoolColumn, read: Callable[[Object], Object], active: Active
) -> tuple[PoolColumn, list[Any]]:
    """The pool with coded items, and the result of `read` for each entry of their table."""
    items = columns.coded(pool.items)
    with suppress(DesignError):
        return replace(pool, items=items), list(map(read, items.table))
    # Some entry cannot be read, which matters only if a trial has it.
    places = CodedColumn(items.codes, [Fraction(n) for n in range(len(items.table))])
    found = tabulate(
        lambda n: Pool.listing([n, read(items.table[int(n)])]), [places], pool.present & active
    )
    pairs = [it.items() if isinstance(it, Pool) else [it, it] for it in found.table]
    table = [items.table[objects.whole(n)] for n, _ in pairs]
    return replace(pool, items=CodedColumn(found.codes, table)), [value for _, value in pairs]


def first_sorted(pool: PoolColumn, counts: Array, high_first: bool, active: Active) -> PoolColumn:
    pool, values = _read(pool, objects.definite, active)
    order = sorted(range(len(values)), key=values.__getitem__, reverse=high_first)
    codes, present = _in_order(pool, np.argsort(order).tolist())
    width = min(int(np.max(counts, initial=0)), pool.width)
    present = present[:width] & (np.arange(width)[:, None] < counts)
    table = columns.coded(pool.items).table
    return PoolColumn(CodedColumn(codes[:width], [table[n] for n in order]), present, True)


def _total(pool: PoolColumn, active: Active) -> ScalarColumn:
    numbers = columns.numbers_in(pool.items, pool.width)
    if numbers and numbers.magnitude * pool.width < 2**62:
        numerators = numbers.numerators if pool.present.all() else numbers.numerators * pool.present
        return NumberColumn(
            numerators.sum(0, numerators.dtype).astype(np.int64), numbers.denominator
        )
    total: ScalarColumn = column_of(arithmetic.FALSE)
    for row, present in enumerate(pool.present):
        item = reshaped(pool.items, partial(np.take, indices=row, axis=0))
        more = tabulate(
            lambda a, b: arithmetic.add(a, objects.quantity(b)), [total, item], present & active
        )
        total = columns.choose(present, more, total)
    return total


def in_order_of_face(
    pool: PoolColumn, reads_faces: bool, active: Active
) -> tuple[list[Any], Array, Array]:
    """The different faces or numbers, each trial's positions among them in order, and which are present."""
    pool, faces = _read(pool, pools.set_key if reads_faces else objects.definite, active)
    # Sorting by fractional part first makes numbers that differ by 1 neighbours.
    different = sorted(
        set(faces), key=lambda it: (1, 0, it) if isinstance(it, str) else (0, it % 1, it)
    )
    rank = {face: n for n, face in enumerate(different)}
    codes, present = np.broadcast_arrays(*_in_order(pool, [rank[face] for face in faces]))
    return different, codes.astype(np.intp), present


def _streak(pool: PoolColumn, streak: Streak, reads_faces: bool, active: Active) -> NumberColumn:
    different, codes, present = in_order_of_face(pool, reads_faces, active)
    known = set(different)
    follows = np.array([not isinstance(it, str) and it - 1 in known for it in different])
    best = run = np.zeros(1, np.int64)
    updates = (streak.on_same, streak.on_next, streak.on_other)
    carries = np.array([update != "restart" for update in updates])
    adds = np.array([update != "keep" for update in updates])
    for row, code in enumerate(codes):
        gap = code - codes[row - 1] if row else 2
        case = np.where(gap == 0, 0, np.where((gap == 1) & follows[code], 1, 2))
        run = np.where(carries[case], run, 0) + adds[case]
        best = np.maximum(best, run * present[row])
    return NumberColumn(best)


def _count(pool: PoolColumn, active: Active) -> NumberColumn:
    items = pool.items
    if isinstance(items, CodedColumn) and any(isinstance(it, Piece) for it in items.table):
        items = tabulate(pools.face_of, [items], pool.present & active)
    return NumberColumn((columns.truth(items, pool.present & active) & pool.present).sum(0))


def reduced(reducer: Reducer, pool: PoolColumn, active: Active) -> ScalarColumn:
    combines = reducer.combines
    if reducer.reads == "nothing":
        return NumberColumn(pool.sizes)
    if isinstance(combines, Streak):
        return _streak(pool, combines, reducer.reads == "face", active)
    if combines in ("sum", "mean"):
        total = _count(pool, active) if reducer.reads == "truth" else _total(pool, active)
        if combines == "sum":
            return total
        return tabulate(arithmetic.divide, [total, NumberColumn(np.maximum(pool.sizes, 1))], active)
    if np.any((pool.sizes == 0) & active):
        raise NoValue(f"`{combines}` of an empty pool")
    best = nth(first_sorted(pool, np.int64(1), combines == "max", active), np.int64(1), active)
    return columns.numbers_in(best) or tabulate(objects.definite, [best], active)
