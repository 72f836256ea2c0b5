"""Evaluate a script for a whole batch of trials at once."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np

from balancebook.core.errors import DesignError, under
from balancebook.engines.arrays import Array
from balancebook.engines.dice.decks import deck_of
from balancebook.engines.dice.resolved import PIECE, ResolvedScript, has_draws
from balancebook.engines.dice.simulation import columns, draws, pool_columns
from balancebook.engines.dice.simulation.columns import Active, CodedColumn, ScalarColumn, column_of
from balancebook.engines.dice.simulation.operations import apply, counts_in, select
from balancebook.engines.dice.simulation.pool_columns import Batched, PoolColumn, is_pool
from balancebook.engines.dice.trial import Trial
from balancebook.language import syntax
from balancebook.language.functions import (
    DEAL_AMONG,
    EXTRA_FACES,
    FACE_COUNTS,
    STOPPING_FACES,
    is_deal,
    traits_of,
)
from balancebook.language.objects import Object, Pool
from balancebook.language.operations import arithmetic, pools
from balancebook.language.syntax import Node

_CELLS_IN_A_BATCH = 2_000_000
_LARGEST_BATCH = 50_000


@dataclass
class Batch:
    script: ResolvedScript
    rng: np.random.Generator
    trials: int
    may_reshuffle: bool | None = None
    values: dict[str, Batched] = field(default_factory=dict)
    decks: dict[Node, draws.Deck | draws.SharedDeck] = field(default_factory=dict)
    cells: int = 0  # the most array cells that one trial has needed
    running: Active | None = None  # the trials that the present line is run for

    def run(self, lines: Iterable[str], active: Active | None = None) -> None:
        active = np.ones(self.trials, bool) if active is None else active
        self.running = active
        for name in lines:
            with under(*self.script.lines[name].key):
                self.values[name] = self.evaluate(self.script.lines[name].tree, active)

    def column(self, name: str, trials: Array = slice(None)) -> ScalarColumn:
        """The values of a scalar line, for these trials."""
        value: Any = self.values[name]
        return columns.reshaped(
            column_of(value), lambda it: np.broadcast_to(it, self.trials)[trials]
        )

    def holds(self, name: str) -> Array:
        return columns.truth(self.column(name), np.ones(self.trials, bool))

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
            case syntax.Call() if syntax.called(node) == DEAL_AMONG:
                return self._deal_among(node, active)
        values = [self.evaluate(part, active) for part in syntax.children(node)]
        if traits_of(node).draws:
            return self._draw(node, values, active)
        found = apply(node, values, active)
        if traits_of(node).makes_groups and isinstance(found, PoolColumn):
            self.cells += 4 * found.width
            # So that `sets(dice).size` pairs up with `sets(dice).low`.
            return found if has_draws(node) else replace(found, origin=node)
        return found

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
        left = self.evaluate(operands[0], active)
        result = None
        for sign, operand in zip(signs, operands[1:], strict=True):
            right = self.evaluate(operand, active)
            link = apply(syntax.Comparison((sign,), (operand, operand)), [left, right], active)
            both = syntax.Binary("and", operand, operand)
            left = right
            result = link if result is None else apply(both, [result, link], active)
            if not is_pool(result):
                active = active & columns.truth(result, active)  # type: ignore[arg-type]
        return result or arithmetic.FALSE

    def _draw(self, node: Node, values: list[Batched], active: Active) -> Batched:
        component = syntax.children(node)[0]
        if "again" in self.script.type_of(component).shapes:
            return self._roll_again(values[0], values[1] if values[1:] else Fraction(1), active)
        sizes = counts_in(values[1], pools.how_many_drawn, active) if values[1:] else np.int64(1)
        if is_deal(node):
            pool = self._deal(self._deck(component, values[0]), values[0], sizes, active)
        else:
            pool = draws.roll(self.rng, values[0], sizes, active, self._play)
        self.cells += pool.width
        return pool if len(values) > 1 else columns.reshaped(pool.items, lambda it: it[0])

    def _deck(self, component: Node, value: Batched) -> draws.Deck | draws.SharedDeck:
        name = deck_of(component)
        # Two hands that are drawn between the brackets are two decks, though they are spelled alike.
        if name not in self.decks or has_draws(name):
            if name is not component:
                universe = pools.as_pool(self.script.value_of(name))
                self.decks[name] = draws.SharedDeck(universe, self.trials)
            elif has_draws(name):
                self.decks[name] = draws.Deck(value, self.trials)
            else:
                # Trials that have not reached this deal may yet reach another from the same deck.
                self.decks[name] = draws.Deck(self._for_every_trial(name, value), self.trials)
            self.cells += self.decks[name].cells
        return self.decks[name]

    def _for_every_trial(self, node: Node, value: Batched) -> Batched:
        if isinstance(node, syntax.Name):
            return value
        assert self.running is not None
        try:
            return self.evaluate(node, self.running)
        except DesignError:
            return value  # a guard keeps the other trials from it

    def _deal(
        self, deck: draws.Deck | draws.SharedDeck, value: Batched, sizes: Array, active: Active
    ) -> PoolColumn:
        if isinstance(deck, draws.SharedDeck):
            return deck.deal(self.rng, value, sizes, active, self.may_reshuffle)
        return deck.deal(self.rng, sizes, active, self.may_reshuffle)

    def _deal_among(self, node: Node, active: Active) -> PoolColumn:
        size, *counted = syntax.children(node)
        components = [syntax.children(it)[0] for it in counted]
        values = [self.evaluate(it, active) for it in components]
        wanted = counts_in(self.evaluate(size, active), pools.how_many_drawn, active) * active
        decks = list(zip(map(self._deck, components, values), values, strict=True))
        left = [
            deck.left(value) if isinstance(deck, draws.SharedDeck) else deck.left()
            for deck, value in decks
        ]
        hands = []
        for n, (deck, value) in enumerate(decks):
            others = sum(left[n + 1 :], np.zeros(self.trials, np.intp))
            short = np.maximum(wanted - left[n] - others, 0)
            share = self.rng.hypergeometric(left[n], others, wanted - short) + short
            hands.append(self._deal(deck, value, share, active))
            wanted = wanted - share
        self.cells += sum(it.width for it in hands)
        return pool_columns.stacked(hands, ordered=False)

    def _roll_again(self, die: Batched, dice: Batched, active: Active) -> PoolColumn:
        def applied(function: str, *values: Batched) -> Batched:
            return apply(syntax.call(function, *(PIECE for _ in values)), values, active)

        counts = draws.roll(
            self.rng, applied(FACE_COUNTS, die, dice), np.int64(1), active, self._play
        )
        first = columns.reshaped(counts.items, lambda it: it[0])
        parts = []
        for name, faces in (("stops", STOPPING_FACES), ("extra", EXTRA_FACES)):
            sizes = counts_in(
                apply(syntax.Field(PIECE, name), [first], active), pools.how_many_drawn, active
            )
            parts.append(draws.roll(self.rng, applied(faces, die), sizes, active, self._play))
        self.cells += sum(it.width for it in parts)
        return pool_columns.stacked(parts, ordered=False)

    def _play(self, trial: Trial, goes: int) -> CodedColumn:
        batch = Batch(
            trial.script,
            self.rng,
            goes,
            values=dict(zip(trial.slots_in, trial.inputs, strict=True)),
        )
        batch.run([trial.line])
        self.cells += math.ceil(batch.cells * goes / self.trials)
        return columns.coded(batch.column(trial.line))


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
