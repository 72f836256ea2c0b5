"""Evaluate a script for a whole batch of trials at once."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from balancebook.core.errors import refuse, under
from balancebook.core.expressions import arithmetic, pools, syntax, things
from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.functions import ONE_VALUE
from balancebook.core.expressions.syntax import Node, called
from balancebook.core.expressions.things import Pool, Thing
from balancebook.engines.chance import columns, racks, throwing
from balancebook.engines.chance.columns import Active, Array, Coded, Column, Numbers, column_of
from balancebook.engines.chance.racks import Batched, Rack, is_pool, rack_of
from balancebook.engines.chance.readings import how_many_kept
from balancebook.engines.chance.script import DRAWS, SORTERS, Script, is_reduction, size_of

_CELLS_IN_A_BATCH = 2_000_000
_LARGEST_BATCH = 50_000


@dataclass
class Batch:
    script: Script
    rng: np.random.Generator
    trials: int
    may_reshuffle: bool | None = None
    values: dict[str, Batched] = field(default_factory=dict)
    decks: dict[Node, throwing.Deck] = field(default_factory=dict)
    cells: int = 0  # how much one trial has needed, at most

    def run(self, lines: Iterable[str], active: Active = None) -> None:
        active = np.ones(self.trials, bool) if active is None else active
        for name in lines:
            with under(*self.script.lines[name].key):
                self.values[name] = self.evaluate(self.script.lines[name].tree, active)

    def column(self, name: str, trials: Array = slice(None)) -> Column:
        """A line that is known to be one value."""
        value: Any = self.values[name]
        return columns.reshaped(
            column_of(value), lambda it: np.broadcast_to(it, self.trials)[trials]
        )

    def holds(self, name: str) -> Array:
        return columns.truth(self.column(name), True)

    def evaluate(self, node: Node, active: Active) -> Batched:
        if isinstance(node, syntax.Name) and node.name in self.values:
            return self.values[node.name]
        if self.script.is_fixed(node):
            return self.script.value_of(node)
        if not active.any():
            return arithmetic.FALSE
        match node:
            case syntax.Conditional() | syntax.Binary("and" | "or"):
                return self._branch(node, active)
            case syntax.Comparison(signs, operands) if len(signs) > 1:
                return self._chain(signs, operands, active)
        values = [self.evaluate(part, active) for part in syntax.children(node)]
        if called(node) in DRAWS:
            return self._draw(node, values, active)
        return _apply(node, values, active)

    def _branch(self, node: Node, active: Active) -> Batched:
        first, *rest = syntax.children(node)
        if is_pool(test := self.evaluate(first, active)):
            return _apply(node, [test, *(self.evaluate(part, active) for part in rest)], active)
        holds = columns.truth(test, active) & active  # type: ignore[arg-type]
        fails = active & ~holds
        if isinstance(node, syntax.Conditional):
            return _either(
                holds, self.evaluate(rest[0], holds), fails, self.evaluate(rest[1], fails)
            )
        is_and = isinstance(node, syntax.Binary) and node.operator == "and"
        open_, settled = (holds, fails) if is_and else (fails, holds)
        so_far = Fraction(is_and)
        other = _apply(node, [so_far, self.evaluate(rest[0], open_)], open_)
        return _either(open_, other, settled, 1 - so_far)

    def _chain(self, signs: Sequence[str], operands: Sequence[Node], active: Active) -> Batched:
        left, result = self.evaluate(operands[0], active), None
        for sign, operand in zip(signs, operands[1:], strict=True):
            right = self.evaluate(operand, active)
            link = _apply(syntax.Comparison((sign,), (operand, operand)), [left, right], active)
            both = syntax.Binary("and", operand, operand)
            left, result = right, link if result is None else _apply(both, [result, link], active)
            if not is_pool(result):
                active = active & columns.truth(result, active)  # type: ignore[arg-type]
        return result or arithmetic.FALSE

    def _draw(self, node: Node, values: list[Batched], active: Active) -> Batched:
        sizes = _counts(values[1], size_of, active) if values[1:] else np.int64(1)
        if called(node) == "roll":
            rack = throwing.roll(self.rng, values[0], sizes, active)
        else:
            if (component := syntax.children(node)[0]) not in self.decks:
                self.decks[component] = throwing.Deck(values[0], self.trials)
                self.cells += self.decks[component].pieces.shape[1] // 8
            rack = self.decks[component].deal(self.rng, sizes, active, self.may_reshuffle)
        self.cells += rack.width
        return rack if values[1:] else columns.reshaped(rack.items, lambda it: it[0])


def batch_size(cells: int) -> int:
    return max(1, min(_LARGEST_BATCH, _CELLS_IN_A_BATCH // (cells + 1)))


def _one(value: Batched) -> Any:
    if isinstance(value, Rack):
        things.single(Pool((), value.ordered))
    return value


def _counts(value: Batched, read: Callable[[Thing], int], active: Active) -> Array:
    found = columns.tabulate(lambda it: Fraction(min(read(it), 10**9)), [_one(value)], active)
    counts = np.array([things.whole(it) for it in found.table]).take(found.codes)
    return counts * active if np.ndim(counts) else counts


def _either(first: Active, one: Batched, second: Active, other: Batched) -> Batched:
    if not first.any() or not second.any():
        return one if first.any() else other
    if isinstance(one, Rack) or isinstance(other, Rack):
        return racks.choose(first, rack_of(one), rack_of(other))
    return columns.choose(first, column_of(one), column_of(other))


def _apply(node: Node, values: Sequence[Batched], active: Active) -> Batched:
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
        return racks.reduced(function, rack_of(values[0]), active)
    if racked[0] and function in SORTERS:
        counts = _counts(values[1], how_many_kept, active)
        return racks.first_sorted(rack_of(values[0]), counts, function == "highest", active)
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
        return racks.nth(values[0], _counts(values[1], things.whole, active), active)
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


def thing_in(value: Batched, trial: int = 0) -> Thing:
    """One trial's value."""
    if isinstance(value, Rack):
        table = columns.coded(value.items)
        codes, there = (it[:, min(trial, it.shape[1] - 1)] for it in (table.codes, value.there))
        return pools.as_pool(Pool.listing(table.table[code] for code in codes[there].tolist()))
    column = columns.coded(column_of(value))
    codes = np.atleast_1d(column.codes)
    return column.table[int(codes[min(trial, len(codes) - 1)])]
