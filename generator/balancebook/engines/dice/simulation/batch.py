"""Evaluate a script for a whole batch of trials at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from balancebook.core.errors import under
from balancebook.engines.arrays import Array
from balancebook.engines.dice.script import Script, size_of
from balancebook.engines.dice.simulation import columns, draws
from balancebook.engines.dice.simulation.columns import Active, Column, column_of
from balancebook.engines.dice.simulation.operations import apply, counts_in, select
from balancebook.engines.dice.simulation.pool_columns import Batched, PoolColumn, is_pool
from balancebook.language import arithmetic, pools, syntax
from balancebook.language.functions import is_deal, traits_of
from balancebook.language.objects import Object, Pool
from balancebook.language.syntax import Node

_CELLS_IN_A_BATCH = 2_000_000
_LARGEST_BATCH = 50_000


@dataclass
class Batch:
    script: Script
    rng: np.random.Generator
    trials: int
    may_reshuffle: bool | None = None
    values: dict[str, Batched] = field(default_factory=dict)
    decks: dict[Node, draws.Deck] = field(default_factory=dict)
    cells: int = 0  # the most array cells that one trial has needed

    def run(self, lines: Iterable[str], active: Active = None) -> None:
        active = np.ones(self.trials, bool) if active is None else active
        for name in lines:
            with under(*self.script.lines[name].key):
                self.values[name] = self.evaluate(self.script.lines[name].tree, active)

    def column(self, name: str, trials: Array = slice(None)) -> Column:
        """The values of a scalar line, for these trials."""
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
        if traits_of(node).draws:
            return self._draw(node, values, active)
        return apply(node, values, active)

    def _branch(self, node: Node, active: Active) -> Batched:
        first, *rest = syntax.children(node)
        if is_pool(test := self.evaluate(first, active)):
            return apply(node, [test, *(self.evaluate(part, active) for part in rest)], active)
        holds = columns.truth(test, active) & active  # type: ignore[arg-type]
        fails = active & ~holds
        if isinstance(node, syntax.Conditional):
            return select(
                holds, self.evaluate(rest[0], holds), fails, self.evaluate(rest[1], fails)
            )
        is_and = isinstance(node, syntax.Binary) and node.operator == "and"
        undecided, settled = (holds, fails) if is_and else (fails, holds)
        so_far = Fraction(is_and)
        other = apply(node, [so_far, self.evaluate(rest[0], undecided)], undecided)
        return select(undecided, other, settled, 1 - so_far)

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
        sizes = counts_in(values[1], size_of, active) if len(values) > 1 else np.int64(1)
        if not is_deal(node):
            pool = draws.roll(self.rng, values[0], sizes, active)
        else:
            if (component := syntax.children(node)[0]) not in self.decks:
                self.decks[component] = draws.Deck(values[0], self.trials)
                self.cells += self.decks[component].pieces.shape[1] // 8
            pool = self.decks[component].deal(self.rng, sizes, active, self.may_reshuffle)
        self.cells += pool.width
        return pool if len(values) > 1 else columns.reshaped(pool.items, lambda it: it[0])


def batch_size(cells: int) -> int:
    return max(1, min(_LARGEST_BATCH, _CELLS_IN_A_BATCH // (cells + 1)))


def object_in(value: Batched) -> Object:
    """The first trial's value."""
    if isinstance(value, PoolColumn):
        table = columns.coded(value.items)
        codes, present = (it[:, 0] for it in (table.codes, value.present))
        return pools.as_pool(Pool.listing(table.table[code] for code in codes[present].tolist()))
    column = columns.coded(column_of(value))
    return column.table[int(np.atleast_1d(column.codes)[0])]
