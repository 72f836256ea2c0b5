"""Sort each trial's pool, and reduce it to a number."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from balancebook.core.errors import DesignError
from balancebook.core.expressions import arithmetic, pools, things
from balancebook.core.expressions.things import NoValue, Piece, Pool, Thing
from balancebook.engines.chance import columns
from balancebook.engines.chance.columns import (
    Active,
    Array,
    Coded,
    Column,
    Numbers,
    array_of,
    column_of,
    reshaped,
    tabulate,
)
from balancebook.engines.chance.racks import Rack, nth

_SORTED_BY_HAND = 8


def _sorted_rows(array: Array) -> Array:
    if len(array) > _SORTED_BY_HAND:
        return np.sort(array, axis=0)
    rows = list(array)
    for last in range(1, len(rows)):
        for n in range(last, 0, -1):
            rows[n - 1], rows[n] = (
                np.minimum(rows[n - 1], rows[n]),
                np.maximum(rows[n - 1], rows[n]),
            )
    return np.array(rows, array.dtype).reshape(array.shape)


def _in_order(rack: Rack, ranks: list[int]) -> tuple[Array, Array]:
    """Each trial's ranks from low to high, and which of them are there."""
    codes = columns.look_up(ranks, array_of(rack.items), np.min_scalar_type(len(ranks)))
    if rack.there.all():
        return _sorted_rows(codes), rack.there
    ordered = _sorted_rows(np.where(rack.there, codes, len(ranks)))
    there = ordered < len(ranks)
    return ordered * there, there


def _read(rack: Rack, read: Callable[[Thing], Thing], active: Active) -> tuple[Rack, list[Any]]:
    """The rack in codes, and what is read from each entry of its table."""
    items = columns.coded(rack.items)
    with suppress(DesignError):
        return replace(rack, items=items), list(map(read, items.table))
    # Some entry cannot be read, which matters only if a trial has it.
    places = Coded(items.codes, [Fraction(n) for n in range(len(items.table))])
    found = tabulate(
        lambda n: Pool.listing([n, read(items.table[int(n)])]), [places], rack.there & active
    )
    pairs = [it.items() if isinstance(it, Pool) else [it, it] for it in found.table]
    table = [items.table[things.whole(n)] for n, _ in pairs]
    return replace(rack, items=Coded(found.codes, table)), [value for _, value in pairs]


def first_sorted(rack: Rack, counts: Array, high_first: bool, active: Active) -> Rack:
    rack, values = _read(rack, things.definite, active)
    order = sorted(range(len(values)), key=values.__getitem__, reverse=high_first)
    codes, there = _in_order(rack, np.argsort(order).tolist())
    width = min(int(np.max(counts, initial=0)), rack.width)
    there = there[:width] & (np.arange(width)[:, None] < counts)
    table = columns.coded(rack.items).table
    return Rack(Coded(codes[:width], [table[n] for n in order]), there, True)


def _total(rack: Rack, active: Active) -> Column:
    numbers = columns.numbers_in(rack.items, rack.width)
    if numbers and numbers.reach * rack.width < 2**62:
        top = numbers.top if rack.there.all() else numbers.top * rack.there
        return Numbers(top.sum(0, top.dtype).astype(np.int64), numbers.bottom)
    total: Column = column_of(arithmetic.FALSE)
    for row, there in enumerate(rack.there):
        item = reshaped(rack.items, partial(np.take, indices=row, axis=0))
        more = tabulate(
            lambda a, b: arithmetic.add(a, things.quantity(b)), [total, item], there & active
        )
        total = columns.choose(there, more, total)
    return total


def _runs(rack: Rack, reducer: str, active: Active) -> Numbers:
    """`distinct`, `largest_set` and `longest_run`, from each trial's faces in order."""
    rack, faces = _read(
        rack, things.definite if reducer == "longest_run" else pools.face_of, active
    )
    # Numbers a whole step apart come together, even with fractions between them.
    different = sorted(
        set(faces), key=lambda it: (1, 0, it) if isinstance(it, str) else (0, it % 1, it)
    )
    rank = {face: n for n, face in enumerate(different)}
    codes, there = _in_order(rack, [rank[face] for face in faces])
    follows = np.array([not isinstance(it, str) and it - 1 in rank for it in different])
    codes = codes.astype(np.intp)
    best = run = np.zeros(1, np.int64)
    for row, code in enumerate(codes):
        gap = code - codes[row - 1] if row else 2
        if reducer == "distinct":
            run = run + (gap != 0)
        elif reducer == "largest_set":
            run = run * (gap == 0) + 1
        else:
            run = np.where(gap == 0, run, run * ((gap == 1) & follows[code]) + 1)
        best = np.maximum(best, run * there[row])
    return Numbers(best)


def reduced(reducer: str, rack: Rack, active: Active) -> Column:
    if reducer == "sum":
        return _total(rack, active)
    if reducer == "count":
        items = rack.items
        if isinstance(items, Coded) and any(isinstance(it, Piece) for it in items.table):
            items = tabulate(pools.face_of, [items], rack.there & active)
        return Numbers((columns.truth(items, rack.there & active) & rack.there).sum(0))
    if reducer == "mean":
        size = Numbers(np.maximum(rack.sizes, 1))
        return tabulate(arithmetic.divide, [_total(rack, active), size], active)
    if reducer not in ("min", "max"):
        return _runs(rack, reducer, active)
    if np.any((rack.sizes == 0) & active):
        raise NoValue(f"`{reducer}` of an empty pool")
    best = nth(first_sorted(rack, np.int64(1), reducer == "max", active), np.int64(1), active)
    return columns.numbers_in(best) or tabulate(things.definite, [best], active)
