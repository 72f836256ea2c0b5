"""One operation of the language, for a whole batch of trials."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.dice.simulation import columns, filters, groups, pool_columns, reductions
from balancebook.engines.dice.simulation.columns import (
    Active,
    CodedColumn,
    NumberColumn,
    PieceTable,
    ScalarColumn,
    column_of,
)
from balancebook.engines.dice.simulation.pool_columns import (
    Batched,
    PoolColumn,
    is_pool,
    pool_column_of,
)
from balancebook.language import objects, syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import AS_SCALAR, reducer_of, traits_of
from balancebook.language.objects import Object, Pool
from balancebook.language.operations import arithmetic
from balancebook.language.operations.groups import group_size
from balancebook.language.operations.pools import how_many_kept
from balancebook.language.syntax import Node, called


def _require_scalar(value: Batched) -> Any:
    if isinstance(value, PoolColumn):
        objects.single(Pool((), value.ordered))
    return value


def counts_in(value: Batched, read: Callable[[Object], int], active: Active) -> Array:
    """A whole number for each trial, as `read` validates it. It is 0 where the trial is inactive."""
    found = columns.tabulate(
        lambda it: Fraction(min(read(it), 10**9)), [_require_scalar(value)], active
    )
    counts = np.array([objects.whole(it) for it in found.table]).take(found.codes)
    return counts * active if np.ndim(counts) else counts


def select(first: Active, one: Batched, second: Active, other: Batched) -> Batched:
    """`one` for the trials in `first`, and `other` for those in `second`."""
    if not first.any() or not second.any():
        return one if first.any() else other
    if isinstance(one, PoolColumn) or isinstance(other, PoolColumn):
        return pool_columns.choose(first, pool_column_of(one), pool_column_of(other))
    return columns.choose(first, column_of(one), column_of(other))


def apply(node: Node, values: Sequence[Batched], active: Active) -> Batched:
    """Apply the node's operation to the values of its children."""
    template = syntax.with_children(node, [syntax.Name(str(n)) for n in range(len(values))])

    def slow_path(*parts: Object) -> Object:
        return Evaluator(lambda n: parts[int(n)]).evaluate(template)

    function = called(node)
    traits = traits_of(node)
    reducer = reducer_of(node)
    is_drawn = [isinstance(value, PoolColumn) for value in values]
    if not active.any():
        return arithmetic.FALSE
    if not any(isinstance(value, PoolColumn | NumberColumn | CodedColumn) for value in values):
        return slow_path(*values)  # type: ignore[arg-type]
    if not any(is_drawn) and any(map(is_pool, values)):
        # The evaluator's own pools know which deck they come from.
        return _as_numbers_if_plain(columns.tabulate(slow_path, values, active))  # type: ignore[arg-type]
    is_in = isinstance(node, syntax.Comparison) and node.operators[0] in syntax.MEMBERSHIP
    if is_in and is_drawn[1]:
        return _contains(node, pool_column_of(values[1]), values[0], active)
    if traits.is_look_up or is_in:
        return _look_up(slow_path, function, values, active)
    if isinstance(node, syntax.Items) and not any(map(is_pool, values)):
        return pool_columns.stacked(list(map(pool_column_of, values)), ordered=True)
    if function == "join":
        return pool_columns.stacked(list(map(pool_column_of, values)), ordered=False)
    if traits.filters and any(is_drawn):
        return (filters.only if function == "only" else filters.without)(
            values[0], values[1], active
        )
    if traits.makes_groups and is_drawn[0]:
        return _grouped(function, pool_column_of(values[0]), values[1:], active)
    if is_drawn[0] and reducer:
        return reductions.reduced(reducer, pool_column_of(values[0]), active)
    if is_drawn[0] and traits.sorts:
        counts = counts_in(values[1], how_many_kept, active)
        high_first = traits.sorts == "high first"
        return reductions.first_sorted(pool_column_of(values[0]), counts, high_first, active)
    reads_whole_arguments = reducer or (function and not traits.is_elementwise)
    if reads_whole_arguments or isinstance(node, syntax.Items | syntax.Span):
        if function == AS_SCALAR and isinstance(values[0], NumberColumn):
            return values[0]
        if function != AS_SCALAR:
            origins = [it.origin for it in values if isinstance(it, PoolColumn)]
            values = [
                pool_columns.as_objects(it, len(active), origins.count(it.origin) > 1)
                if isinstance(it, PoolColumn)
                else it
                for it in values
            ]
        return _as_numbers_if_plain(
            columns.tabulate(slow_path, list(map(_require_scalar, values)), active)
        )
    if any(map(is_pool, values)):
        return pool_columns.piece_by_piece(
            partial(_on_columns, node, slow_path, lazy=True), values, active
        )
    return _on_columns(node, slow_path, list(values), active)


def _grouped(
    function: str, pool: PoolColumn, size: Sequence[Batched], active: Active
) -> PoolColumn:
    if function == "groups":
        return groups.every_group(
            pool, counts_in(size[0], group_size, active) if size else None, active
        )
    return groups.sets(pool, active) if function == "sets" else groups.runs(pool, active)


def _on_columns(
    node: Node,
    slow_path: Callable[..., Object],
    values: list[Any],
    active: Active,
    lazy: bool = False,
) -> ScalarColumn:
    parts = list(map(column_of, values))
    if isinstance(node, syntax.Field) and isinstance(
        table := getattr(parts[0], "table", None), PieceTable
    ):
        if field := table.field(node.name, columns.array_of(parts[0])):
            return field
    sign = (
        node.operators[0]
        if isinstance(node, syntax.Comparison)
        else getattr(node, "operator", called(node))
    )
    if sign in ("and", "or", "not") and all(isinstance(part, NumberColumn) for part in parts):
        truths = [columns.array_of(part) != 0 for part in parts]
        logic: Any = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}[sign]
        return columns.flags(logic(*truths))
    if isinstance(node, syntax.Conditional) and isinstance(parts[0], NumberColumn):
        return columns.choose(parts[0].numerators != 0, *parts[1:])
    if sign == "abs" and isinstance(parts[0], NumberColumn):
        return NumberColumn(np.abs(parts[0].numerators), parts[0].denominator)
    if (
        sign == "clamp"
        and (in_order := columns.calculate("<=", parts[1], parts[2]))
        and np.all(in_order.numerators)
    ):
        raised = columns.calculate("max", parts[0], parts[1])
        if clamped := raised and columns.calculate("min", raised, parts[2]):
            return clamped
    if len(parts) > 1 and (found := _calculated(sign, parts)):
        return found
    return _as_numbers_if_plain(columns.tabulate(slow_path, values, active, lazy))


def _calculated(sign: str, parts: list[ScalarColumn]) -> ScalarColumn | None:
    result = parts[0]
    for part in parts[1:]:
        if (calculated := columns.calculate(sign, result, part)) is None:
            return None
        result = calculated
    return result


def _as_numbers_if_plain(column: CodedColumn) -> ScalarColumn:
    """A column of pieces stays coded, because their fields may be read later."""
    is_plain = all(isinstance(it, Fraction) for it in column.table)
    return (is_plain and columns.numbers_in(column)) or column


def _look_up(
    slow_path: Callable[..., Object], function: str, values: Sequence[Batched], active: Active
) -> Batched:
    """`get`, `nth` and `in`, which read one of their parts whole."""
    if function == "nth" and isinstance(values[0], PoolColumn):
        return pool_columns.nth(values[0], counts_in(values[1], objects.whole, active), active)
    at = 0 if function else 1
    table = _require_scalar(values[at])
    others = [*values[:at], *values[at + 1 :]]

    def look_up(keys: list[Any], active: Active, lazy: bool = False) -> ScalarColumn:
        return _as_numbers_if_plain(
            columns.tabulate(slow_path, [*keys[:at], table, *keys[at:]], active, lazy)
        )

    if is_pool(others[0]):
        return pool_columns.piece_by_piece(partial(look_up, lazy=True), others, active)
    return look_up(list(map(_require_scalar, others)), active)


def _contains(node: Node, pool: PoolColumn, sought: Batched, active: Active) -> Batched:
    equals = syntax.Comparison(("==",), syntax.children(node))
    is_negated = isinstance(node, syntax.Comparison) and node.operators[0] != "in"

    def search(keys: list[Any], active: Active) -> ScalarColumn:
        found = np.False_
        for row, present in enumerate(pool.present):
            item = columns.reshaped(pool.items, partial(np.take, indices=row, axis=0))
            compare = partial(arithmetic.compare, "==")
            match = _on_columns(equals, compare, [keys[0], item], active & present)
            found = found | (columns.truth(match, active) & present)
        return columns.flags(found != is_negated)

    return (
        pool_columns.piece_by_piece(search, [sought], active)
        if is_pool(sought)
        else search([sought], active)
    )
