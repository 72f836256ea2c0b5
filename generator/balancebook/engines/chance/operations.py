"""One operation of the language, for a whole batch of trials."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from balancebook.core.errors import refuse
from balancebook.core.expressions import arithmetic, syntax, things
from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.functions import ONE_VALUE
from balancebook.core.expressions.pools import how_many_kept
from balancebook.core.expressions.syntax import Node, called
from balancebook.core.expressions.things import Pool, Thing
from balancebook.engines.chance import columns, racks, reducing
from balancebook.engines.chance.columns import Active, Array, Coded, Column, Numbers, column_of
from balancebook.engines.chance.racks import Batched, Rack, is_pool, rack_of
from balancebook.engines.chance.script import SORTERS, is_reduction


def _one(value: Batched) -> Any:
    if isinstance(value, Rack):
        things.single(Pool((), value.ordered))
    return value


def counts_in(value: Batched, read: Callable[[Thing], int], active: Active) -> Array:
    found = columns.tabulate(lambda it: Fraction(min(read(it), 10**9)), [_one(value)], active)
    counts = np.array([things.whole(it) for it in found.table]).take(found.codes)
    return counts * active if np.ndim(counts) else counts


def either(first: Active, one: Batched, second: Active, other: Batched) -> Batched:
    if not first.any() or not second.any():
        return one if first.any() else other
    if isinstance(one, Rack) or isinstance(other, Rack):
        return racks.choose(first, rack_of(one), rack_of(other))
    return columns.choose(first, column_of(one), column_of(other))


def apply(node: Node, values: Sequence[Batched], active: Active) -> Batched:
    """One operation, on values that are already known."""
    template = syntax.with_children(node, [syntax.Name(str(n)) for n in range(len(values))])

    def in_full(*parts: Thing) -> Thing:
        return Evaluator(lambda n: parts[int(n)]).evaluate(template)

    function, racked = called(node), [isinstance(value, Rack) for value in values]
    if not active.any():
        return arithmetic.FALSE
    if not any(isinstance(value, Rack | Numbers | Coded) for value in values):
        return in_full(*values)  # type: ignore[arg-type]
    is_in = isinstance(node, syntax.Comparison) and node.operators[0].endswith("in")
    if is_in and racked[1]:
        return _contains(node, rack_of(values[1]), values[0], active)
    if function in ("nth", "get") or is_in:
        return _look_up(in_full, function, values, active)
    if isinstance(node, syntax.Items) and not any(map(is_pool, values)):
        return racks.stacked(list(map(rack_of, values)), ordered=True)
    if function == "join":
        return racks.stacked(list(map(rack_of, values)), ordered=False)
    if racked[0] and is_reduction(node):
        return reducing.reduced(function, rack_of(values[0]), active)
    if racked[0] and function in SORTERS:
        counts = counts_in(values[1], how_many_kept, active)
        return reducing.first_sorted(rack_of(values[0]), counts, function == "highest", active)
    if (
        function in (ONE_VALUE, "d", "explode", "reroll", *SORTERS)
        or is_reduction(node)
        or isinstance(node, syntax.Items | syntax.Span)
    ):
        if function == ONE_VALUE and isinstance(values[0], Numbers):
            return values[0]
        if any(racked) and function != ONE_VALUE:
            raise refuse(
                "this use of a rolled or dealt pool cannot be simulated",
                "reduce it to a number first",
            )
        return _tidied(columns.tabulate(in_full, list(map(_one, values)), active))
    if any(map(is_pool, values)):
        return racks.piece_by_piece(partial(_on_columns, node, in_full, lazy=True), values, active)
    return _on_columns(node, in_full, list(values), active)


def _on_columns(
    node: Node, in_full: Callable[..., Thing], values: list[Any], active: Active, lazy: bool = False
) -> Column:
    parts = list(map(column_of, values))
    sign = (
        node.operators[0]
        if isinstance(node, syntax.Comparison)
        else getattr(node, "operator", called(node))
    )
    if sign in ("and", "or", "not") and all(isinstance(part, Numbers) for part in parts):
        truths = [columns.array_of(part) != 0 for part in parts]
        logic: Any = {"and": np.logical_and, "or": np.logical_or, "not": np.logical_not}[sign]
        return columns.flags(logic(*truths))
    if isinstance(node, syntax.Conditional) and isinstance(parts[0], Numbers):
        return columns.choose(parts[0].top != 0, *parts[1:])
    if sign == "abs" and isinstance(parts[0], Numbers):
        return Numbers(np.abs(parts[0].top), parts[0].bottom)
    if (
        sign == "clamp"
        and (in_order := columns.calculate("<=", parts[1], parts[2]))
        and np.all(in_order.top)
    ):
        raised = columns.calculate("max", parts[0], parts[1])
        if clamped := raised and columns.calculate("min", raised, parts[2]):
            return clamped
    if len(parts) > 1:
        found = reduce(lambda a, b: a and columns.calculate(sign, a, b), parts)  # type: ignore[arg-type, return-value]
        if found:
            return found
    return _tidied(columns.tabulate(in_full, values, active, lazy))


def _tidied(column: Coded) -> Column:
    """As numbers, unless that would lose the pieces."""
    is_plain = all(isinstance(it, Fraction) for it in column.table)
    return (is_plain and columns.numbers_in(column)) or column


def _look_up(
    in_full: Callable[..., Thing], function: str, values: Sequence[Batched], active: Active
) -> Batched:
    """`get`, `nth` and `in`, which read one of their parts whole."""
    if function == "nth" and isinstance(values[0], Rack):
        return racks.nth(values[0], counts_in(values[1], things.whole, active), active)
    at = 0 if function else 1
    table, others = _one(values[at]), [*values[:at], *values[at + 1 :]]

    def look_up(keys: list[Any], active: Active, lazy: bool = False) -> Column:
        return _tidied(columns.tabulate(in_full, [*keys[:at], table, *keys[at:]], active, lazy))

    if is_pool(others[0]):
        return racks.piece_by_piece(partial(look_up, lazy=True), others, active)
    return look_up(list(map(_one, others)), active)


def _contains(node: Node, rack: Rack, sought: Batched, active: Active) -> Batched:
    equals = syntax.Comparison(("==",), syntax.children(node))
    is_negated = isinstance(node, syntax.Comparison) and node.operators[0] != "in"

    def search(keys: list[Any], active: Active) -> Column:
        found = np.False_
        for row, there in enumerate(rack.there):
            item = columns.reshaped(rack.items, partial(np.take, indices=row, axis=0))
            compare = partial(arithmetic.compare, "==")
            match = _on_columns(equals, compare, [keys[0], item], active & there)
            found = found | (columns.truth(match, active) & there)
        return columns.flags(found != is_negated)

    return (
        racks.piece_by_piece(search, [sought], active)
        if is_pool(sought)
        else search([sought], active)
    )
