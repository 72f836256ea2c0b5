"""Evaluate a script for a whole batch of trials at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from balancebook.core.errors import under
from balancebook.core.expressions import arithmetic, pools, syntax
from balancebook.core.expressions.syntax import Node, called
from balancebook.core.expressions.things import Pool, Thing
from balancebook.engines.chance import columns, throwing
from balancebook.engines.chance.columns import Active, Array, Column, column_of
from balancebook.engines.chance.operations import apply, counts_in, either
from balancebook.engines.chance.racks import Batched, Rack, is_pool
from balancebook.engines.chance.script import DRAWS, Script, size_of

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
        return apply(node, values, active)

    def _branch(self, node: Node, active: Active) -> Batched:
        first, *rest = syntax.children(node)
        if is_pool(test := self.evaluate(first, active)):
            return apply(node, [test, *(self.evaluate(part, active) for part in rest)], active)
        holds = columns.truth(test, active) & active  # type: ignore[arg-type]
        fails = active & ~holds
        if isinstance(node, syntax.Conditional):
            return either(
                holds, self.evaluate(rest[0], holds), fails, self.evaluate(rest[1], fails)
            )
        is_and = isinstance(node, syntax.Binary) and node.operator == "and"
        open_, settled = (holds, fails) if is_and else (fails, holds)
        so_far = Fraction(is_and)
        other = apply(node, [so_far, self.evaluate(rest[0], open_)], open_)
        return either(open_, other, settled, 1 - so_far)

    def _chain(self, signs: Sequence[str], operands: Sequence[Node], active: Active) -> Batched:
        left, result = self.evaluate(operands[0], active), None
        for sign, operand in zip(signs, operands[1:], strict=True):
            right = self.evaluate(operand, active)
            link = apply(syntax.Comparison((sign,), (operand, operand)), [left, right], active)
            both = syntax.Binary("and", operand, operand)
            left, result = right, link if result is None else apply(both, [result, link], active)
            if not is_pool(result):
                active = active & columns.truth(result, active)  # type: ignore[arg-type]
        return result or arithmetic.FALSE

    def _draw(self, node: Node, values: list[Batched], active: Active) -> Batched:
        sizes = counts_in(values[1], size_of, active) if values[1:] else np.int64(1)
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


def thing_in(value: Batched) -> Thing:
    """The first trial's value."""
    if isinstance(value, Rack):
        table = columns.coded(value.items)
        codes, there = (it[:, 0] for it in (table.codes, value.there))
        return pools.as_pool(Pool.listing(table.table[code] for code in codes[there].tolist()))
    column = columns.coded(column_of(value))
    return column.table[int(np.atleast_1d(column.codes)[0])]
