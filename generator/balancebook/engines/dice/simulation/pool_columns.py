"""One pool for each trial of a batch: a row for each piece, and a column for each trial."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from balancebook.core import limits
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
)
from balancebook.language.objects import Object, Pool
from balancebook.language.operations import arithmetic, pools


@dataclass(frozen=True)
class PoolColumn:
    """In an ordered pool, the rows that are present come first."""

    items: ScalarColumn
    present: Array  # a mask; like `items`, it has one column if all trials are alike
    ordered: bool = False
    origin: object = field(default_factory=object)

    @property
    def width(self) -> int:
        return len(self.present)

    @property
    def sizes(self) -> Array:
        return self.present.sum(0)


class _RowsOf(NamedTuple):
    """The origin of a column that was made from one fixed pool."""

    origin: object
    copies: tuple[int, ...]


Batched = Object | NumberColumn | CodedColumn | PoolColumn


def is_pool(value: Batched) -> bool:
    return isinstance(value, PoolColumn | Pool) or (
        isinstance(value, CodedColumn) and any(isinstance(it, Pool) for it in value.table)
    )


def pool_column_of(value: Batched) -> PoolColumn:
    if isinstance(value, PoolColumn):
        return value
    if not is_pool(value):
        return PoolColumn(
            reshaped(column_of(value), lambda it: np.reshape(it, (1, -1))),
            np.ones((1, 1), bool),
            True,
        )
    column = columns.coded(column_of(value))
    choices = [pools.as_pool(it) for it in column.table]
    limits.check(max(pool.size for pool in choices), limits.POOL, "pieces in a simulated pool")
    sizes = np.array([pool.size for pool in choices])
    places = np.arange(sizes.max())[:, None]
    codes = np.atleast_1d(column.codes)
    present = places < sizes[codes]
    table = [item for pool in choices for item in pool.items()] or [arithmetic.FALSE]
    items = CodedColumn(np.where(present, places + (np.cumsum(sizes) - sizes)[codes], 0), table)
    return PoolColumn(
        items,
        present,
        all(pool.ordered for pool in choices),
        # Its rows are its pieces, so it pairs up only with a pool that has as many of each.
        _RowsOf(choices[0].origin, tuple(n for _, n in choices[0].runs))
        if len(choices) == 1
        else object(),
    )


def _cut(pool: PoolColumn, width: int) -> PoolColumn:
    """With rows dropped, or with empty ones added."""

    def fit(array: Array) -> Array:
        return (
            array[:width]
            if len(array) >= width
            else np.pad(array, ((0, width - len(array)), (0, 0)))
        )

    return replace(pool, items=reshaped(pool.items, fit), present=fit(pool.present))


def piece_by_piece(
    apply: Callable[[list[Any], Active], ScalarColumn], values: Sequence[Batched], active: Active
) -> PoolColumn:
    operands = {n: pool_column_of(value) for n, value in enumerate(values) if is_pool(value)}
    first = next(iter(operands.values()))
    if any(pool.origin != first.origin for pool in operands.values()):
        for pool in operands.values():
            # The sizes in the first trial where they differ, or both 0 if there is none.
            differs = np.flatnonzero((pool.sizes != first.sizes) & active)[:1]
            sizes = [np.broadcast_to(it.sizes, len(active))[differs].sum() for it in (first, pool)]
            pools.check_pairing([it.ordered for it in operands.values()], sizes)
        width = min(pool.width for pool in operands.values())
        operands = {n: _cut(pool, width) for n, pool in operands.items()}
        first = replace(next(iter(operands.values())), origin=object())
    elif len(operands) > 1:  # after `only`, just the pieces that are in both pair up
        first = replace(
            first, present=reduce(np.logical_and, (it.present for it in operands.values()))
        )
    items = apply(
        [operands[n].items if n in operands else it for n, it in enumerate(values)],
        first.present & active,
    )
    shape = np.broadcast_shapes(np.shape(array_of(items)), first.present.shape)
    return replace(first, items=reshaped(items, lambda it: np.broadcast_to(it, shape)))


def choose(test: Array, then: PoolColumn, otherwise: PoolColumn) -> PoolColumn:
    a, b = (_cut(pool, max(then.width, otherwise.width)) for pool in (then, otherwise))
    origin = a.origin if a.origin == b.origin else object()
    present = np.where(test, a.present, b.present)
    return PoolColumn(
        columns.choose(test, a.items, b.items), present, a.ordered and b.ordered, origin
    )


def stacked(operands: Sequence[PoolColumn], ordered: bool) -> PoolColumn:
    def stack(arrays: Sequence[Array]) -> Array:
        trials = max(array.shape[1] for array in arrays)
        return np.concatenate([np.broadcast_to(array, (len(array), trials)) for array in arrays])

    limits.check(sum(pool.width for pool in operands), limits.POOL, "pieces in a simulated pool")
    arrays, like = columns.unify([pool.items for pool in operands])
    if isinstance(like, CodedColumn) and not ordered:
        like = CodedColumn(0, [item for item, _ in pools.join(Pool.listing(like.table)).runs])
    items = reshaped(like, lambda _: stack(arrays))
    present = stack([it.present for it in operands])
    return PoolColumn(items, present, ordered, tuple(it.origin for it in operands))


def packed(pool: PoolColumn, trials: int) -> PoolColumn:
    """The pool with the pieces that are present first."""
    if not pool.width:
        pool = replace(pool_column_of(arithmetic.FALSE), present=np.zeros((1, 1), bool))
    shape = pool.width, trials
    order = np.argsort(~np.broadcast_to(pool.present, shape), axis=0, kind="stable")

    def moved(array: Array) -> Array:
        return np.take_along_axis(np.broadcast_to(array, shape), order, 0)

    return PoolColumn(reshaped(pool.items, moved), moved(pool.present), pool.ordered)


def as_objects(pool: PoolColumn, trials: int, is_paired: bool) -> CodedColumn:
    """Each different hand as the evaluator's own pool. This is slow, but any function can take it.

    A pool that must pair up with another, or with its component, keeps a run for each row.
    """
    origin = pool.origin
    if isinstance(origin, _RowsOf) and set(origin.copies) == {1}:
        origin = origin.origin
        is_paired = True
    items = columns.coded(pool.items)
    codes = np.where(pool.present, items.codes, -1) + np.zeros((pool.width, trials), np.intp)
    hands, places = np.unique(
        codes if pool.ordered or is_paired else np.sort(codes, 0), axis=1, return_inverse=True
    )
    keeps_gaps = is_paired and not pool.ordered
    table = [
        Pool(
            tuple((items.table[max(n, 0)], int(n >= 0)) for n in hand if n >= 0 or keeps_gaps)
            or ((items.table[0], 0),),
            pool.ordered,
            origin,
        )
        for hand in hands.T.tolist()
    ]
    return CodedColumn(places.reshape(-1), table)


def nth(pool: PoolColumn, places: Array, active: Active) -> ScalarColumn:
    if not pool.ordered:
        raise pools.not_a_list(Pool(()))
    sizes, places = np.broadcast_arrays(pool.sizes, places, active)[:2]
    if len(failed := np.flatnonzero(((places < 1) | (places > sizes)) & active)):
        raise pools.no_such_item(sizes[failed[0]], places[failed[0]])
    rows = np.clip(places - 1, 0, max(pool.width - 1, 0))
    trials = np.arange(len(active))
    items = _cut(pool, max(pool.width, 1)).items
    return reshaped(items, lambda it: np.broadcast_to(it, (len(it), len(trials)))[rows, trials])
