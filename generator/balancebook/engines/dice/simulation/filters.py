"""`only` and `without`, for every trial of a batch."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.dice.simulation import columns, pool_columns
from balancebook.engines.dice.simulation.columns import Active, CodedColumn, column_of, tabulate
from balancebook.engines.dice.simulation.pool_columns import (
    Batched,
    PoolColumn,
    is_pool,
    pool_column_of,
)
from balancebook.language.objects import Missing, Object, Pool
from balancebook.language.operations import filters


def only(pool: Batched, condition: Batched, active: Active) -> Batched:
    whole = pool_column_of(pool)
    if not is_pool(condition):
        return _keeping(pool, whole, _holds(column_of(condition), active), active)  # type: ignore[arg-type]
    tests = pool_column_of(condition)
    if tests.origin != whole.origin and not (whole.ordered and tests.ordered):
        raise filters.not_about_this_pool()
    paired = pool_columns.piece_by_piece(
        lambda both, active: columns.flags(_holds(both[1], active)), [whole, tests], active
    )
    kept = np.zeros((whole.width, len(active)), bool)
    kept[: paired.width] = paired.present & (columns.array_of(paired.items) != 0)
    return _keeping(pool, whole, kept, active)


def _holds(column: columns.ScalarColumn, active: Active) -> Array:
    if isinstance(column, CodedColumn):
        column = tabulate(lambda it: Fraction(filters.holds(it)), [column], active)
    return columns.truth(column, active)


def without(pool: Batched, removed: Batched, active: Active) -> Batched:
    whole = pool_column_of(pool)
    others = pool_column_of(removed)
    ours = columns.coded(whole.items)
    theirs = columns.coded(others.items)
    kept = np.broadcast_to(whole.present, (whole.width, len(active))).copy()
    wanted = np.broadcast_to(others.present, (others.width, len(active))).copy()
    if not whole.width:
        return pool
    codes = np.broadcast_to(ours.codes, kept.shape)
    trials = np.arange(len(active))
    # As in the evaluator, like pieces go first, and then those that a number or a name stands for.
    other_codes = np.broadcast_to(theirs.codes, wanted.shape)
    order = np.argsort(_ranks(theirs)[other_codes], axis=0, kind="stable")
    ranks = _ranks(ours)[codes]
    for is_match in (_are_alike, filters.stands_for):
        matches = _matches(ours, theirs, is_match)
        for rows in order if matches.any() else ():
            fits = matches[codes, other_codes[rows, trials]] & kept & wanted[rows, trials]
            best = np.where(fits, ranks, len(ours.table)).argmin(0)
            found = fits.any(0)
            kept[best[found], trials[found]] = False
            wanted[rows[found], trials[found]] = False
    return _keeping(pool, whole, kept, active)


def _are_alike(one: Object, other: Object) -> bool:
    return filters.likeness(one) == filters.likeness(other)


def _readable(column: CodedColumn) -> list[Object]:
    return [Fraction(0) if isinstance(it, Missing) else it for it in column.table]


def _ranks(column: CodedColumn) -> Array:
    return np.unique(list(map(filters.removal_order, _readable(column))), return_inverse=True)[1]


def _matches(
    ours: CodedColumn, theirs: CodedColumn, is_match: Callable[[Object, Object], bool]
) -> Array:
    return np.array([[is_match(a, b) for b in _readable(theirs)] for a in _readable(ours)])


def _keeping(pool: Batched, whole: PoolColumn, kept: Array, active: Active) -> Batched:
    found = replace(whole, present=whole.present & kept)
    if not isinstance(pool, PoolColumn) and is_pool(pool):
        return _as_parts(columns.coded(column_of(pool)), found.present, len(active))
    return pool_columns.packed(found, len(active)) if whole.ordered else found


def _as_parts(choices: CodedColumn, present: Array, trials: int) -> CodedColumn:
    """Part of a component stays the evaluator's own pool, which knows whose pieces it has."""
    keys = np.vstack(
        [
            np.broadcast_to(choices.codes, (1, trials)),
            np.broadcast_to(present, (len(present), trials)),
        ]
    )
    cases, places = np.unique(keys, axis=1, return_inverse=True)
    table: list[Object] = []
    for code, *mask in cases.T.tolist():
        pool = choices.table[code]
        flags = iter(mask)
        pool = pool if isinstance(pool, Pool) else Pool.listing([pool])
        table.append(
            filters.with_copies(pool, [sum(next(flags) for _ in range(n)) for _, n in pool.runs])
        )
    return CodedColumn(places.reshape(-1), table)
