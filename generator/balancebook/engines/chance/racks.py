"""One pool for each trial of a batch: a row for each piece, and a column for each trial."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from balancebook.core import limits
from balancebook.core.expressions import arithmetic, pools
from balancebook.core.expressions.things import Pool, Thing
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
)


@dataclass(frozen=True)
class Rack:
    """If it is ordered, the pieces that are there come first."""

    items: Column
    there: Array  # like the items, it has one column if all trials are alike
    ordered: bool = False
    origin: object = field(default_factory=object)

    @property
    def width(self) -> int:
        return len(self.there)

    @property
    def sizes(self) -> Array:
        return self.there.sum(0)


Batched = Thing | Numbers | Coded | Rack


def is_pool(value: Batched) -> bool:
    return isinstance(value, Rack | Pool) or (
        isinstance(value, Coded) and any(isinstance(it, Pool) for it in value.table)
    )


def rack_of(value: Batched) -> Rack:
    if isinstance(value, Rack):
        return value
    if not is_pool(value):
        return Rack(
            reshaped(column_of(value), lambda it: np.reshape(it, (1, -1))),
            np.ones((1, 1), bool),
            True,
        )
    column = columns.coded(column_of(value))
    choices = [pools.as_pool(it) for it in column.table]
    limits.check(max(pool.size for pool in choices), limits.POOL, "pieces in a simulated pool")
    sizes = np.array([pool.size for pool in choices])
    places, codes = np.arange(sizes.max())[:, None], np.atleast_1d(column.codes)
    there = places < sizes[codes]
    table = [item for pool in choices for item in pool.items()] or [arithmetic.FALSE]
    items = Coded(np.where(there, places + (np.cumsum(sizes) - sizes)[codes], 0), table)
    return Rack(
        items,
        there,
        all(pool.ordered for pool in choices),
        choices[0].origin if len(choices) == 1 else object(),
    )


def _cut(rack: Rack, width: int) -> Rack:
    """With rows dropped, or with empty ones added."""

    def fit(array: Array) -> Array:
        return (
            array[:width]
            if len(array) >= width
            else np.pad(array, ((0, width - len(array)), (0, 0)))
        )

    return replace(rack, items=reshaped(rack.items, fit), there=fit(rack.there))


def piece_by_piece(
    apply: Callable[[list[Any], Active], Column], values: Sequence[Batched], active: Active
) -> Rack:
    racks = {n: rack_of(value) for n, value in enumerate(values) if is_pool(value)}
    first = next(iter(racks.values()))
    if any(rack.origin is not first.origin for rack in racks.values()):
        for rack in racks.values():
            differs = np.flatnonzero((rack.sizes != first.sizes) & active)[:1]
            sizes = [np.broadcast_to(it.sizes, len(active))[differs].sum() for it in (first, rack)]
            pools.check_pairing([it.ordered for it in racks.values()], sizes)
        width = min(rack.width for rack in racks.values())
        racks = {n: _cut(rack, width) for n, rack in racks.items()}
        first = replace(next(iter(racks.values())), origin=object())
    items = apply(
        [racks[n].items if n in racks else it for n, it in enumerate(values)], first.there & active
    )
    shape = np.broadcast_shapes(np.shape(array_of(items)), first.there.shape)
    return replace(first, items=reshaped(items, lambda it: np.broadcast_to(it, shape)))


def choose(test: Array, then: Rack, otherwise: Rack) -> Rack:
    a, b = (_cut(rack, max(then.width, otherwise.width)) for rack in (then, otherwise))
    origin = a.origin if a.origin is b.origin else object()
    there = np.where(test, a.there, b.there)
    return Rack(columns.choose(test, a.items, b.items), there, a.ordered and b.ordered, origin)


def stacked(racks: Sequence[Rack], ordered: bool) -> Rack:
    def stack(arrays: Sequence[Array]) -> Array:
        trials = max(array.shape[1] for array in arrays)
        return np.concatenate([np.broadcast_to(array, (len(array), trials)) for array in arrays])

    limits.check(sum(rack.width for rack in racks), limits.POOL, "pieces in a simulated pool")
    arrays, like = columns.unify([rack.items for rack in racks])
    if isinstance(like, Coded) and not ordered:
        like = Coded(0, [item for item, _ in pools.join(Pool.listing(like.table)).runs])
    return Rack(reshaped(like, lambda _: stack(arrays)), stack([it.there for it in racks]), ordered)


def nth(rack: Rack, places: Array, active: Active) -> Column:
    if not rack.ordered:
        raise pools.not_a_list("a pool of pieces")
    sizes, places = np.broadcast_arrays(rack.sizes, places, active)[:2]
    for trial in np.flatnonzero(((places < 1) | (places > sizes)) & active)[:1]:
        raise pools.no_such_item(sizes[trial], places[trial])
    rows, trials = np.clip(places - 1, 0, max(rack.width - 1, 0)), np.arange(len(active))
    items = _cut(rack, max(rack.width, 1)).items
    return reshaped(items, lambda it: np.broadcast_to(it, (len(it), len(trials)))[rows, trials])
