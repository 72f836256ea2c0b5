"""Merge into buckets the pieces that no aggregate can tell apart."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from balancebook.core.errors import DesignError
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import Closure, Compiler, ValueRow, as_object, unboxed
from balancebook.engines.dice.planning.choice import every_step
from balancebook.engines.dice.planning.steps import (
    WHOLE,
    Aggregate,
    Compute,
    DrawStep,
    PlanStep,
    Tally,
)
from balancebook.engines.dice.resolved import PIECE, ResolvedScript
from balancebook.language import objects, syntax
from balancebook.language.functions import JOIN_DRAWN, traits_of
from balancebook.language.objects import Missing, NoValue, Object, Piece, Pool
from balancebook.language.operations import arithmetic, filters, groups, pools
from balancebook.language.operations.reducers import Reducer, Streak
from balancebook.language.syntax import Node

# Pieces are ranked by their number, as `max` compares them.
_RANKING = Reducer("number", "max")
_LONG_LIST = 30


class Buckets(NamedTuple):
    copies: list[int]
    rows: list[ValueRow]  # for each bucket, every aggregate's projection and then every rank
    items: dict[Aggregate, Sequence[Any]]  # each aggregate's projection of each bucket
    ranks: dict[Aggregate, Sequence[Any]]
    # Whether the buckets are in descending order of rank. None if no one order suits every TopK.
    high_first: bool | None
    # For a deck that is dealt from in parts: the positions of each bucket's runs in it.
    members: list[list[int]]

    def copies_in(self, part: Pool) -> list[int]:
        return [sum([part.runs[n][1] for n in positions]) for positions in self.members]


class Bucketer:
    """Buckets a pool. It keeps apart whole pieces that differ in a field that some step reads."""

    def __init__(self, script: ResolvedScript, steps: Sequence[PlanStep], budget: Budget) -> None:
        self.script = script
        self.budget = budget
        later = [node for tree in _later_trees(script, steps) for node in syntax.walk(tree)]
        self.fields = {node.name for node in later if isinstance(node, syntax.Field)}
        self.fields |= {*map(objects.fold, self.fields), *map(objects.field_name, self.fields)}
        tallies = (step for step in every_step(list(steps)) if isinstance(step, Tally))
        self.sorts_later = any(traits_of(node).sorts for node in later) or any(
            it.high_first is not None for it in tallies
        )
        # Beside `sets` and the like, `.size` is no reason to keep dice as pieces.
        makes_groups = any(traits_of(node).makes_groups for node in later)
        is_joined = any(syntax.called(node) in ("join", JOIN_DRAWN) for node in later)
        self._of_groups = set(groups.FIELDS) if makes_groups and not is_joined else set()
        self.compares_names = script.compares_names()
        self._representatives: dict[object, Piece] = {}
        # By a projection's identity: its closure, and whether it reads a field.
        self._closures: dict[object, tuple[Closure, bool]] = {}

    def representatives(self, pool: Pool) -> list[tuple[Any, int]]:
        """The pool's runs, unboxed, with those merged that later steps cannot tell apart."""
        self.budget.spend(2 * len(pool.runs))
        runs = list(pool.present())
        items = [self._representative(it) if type(it) is Piece else unboxed(it) for it, _ in runs]
        keeps_order = self.sorts_later and Piece in map(type, items)
        members = _alike(items, range(len(items)), keeps_order)
        return [(items[it[0]], sum([runs[n][1] for n in it])) for it in members]

    def buckets(
        self,
        pool: Pool,
        aggregates: list[Aggregate],
        inputs: dict[str, Any],
        classes: list[Hashable] | None = None,
    ) -> Buckets:
        """Runs whose `classes` differ are kept apart."""
        kept = [aggregate for aggregate in aggregates if aggregate.top_k]
        runs = list(pool.runs) if classes else _alike_in_fields(pool, aggregates)
        self.budget.spend(len(runs) * (1 + 2 * len(aggregates)))
        columns = [
            self.column(runs, it, it.item, _RANKING if it.groups else it.reduction, inputs)
            for it in aggregates
        ]
        columns += [
            self.column(runs, it, it.top_k.rank, _RANKING, inputs) for it in kept if it.top_k
        ]
        rows = list(zip(*columns, strict=True)) if columns else [()] * len(runs)
        order = list(range(len(rows)))
        high_first = _one_order(rows, aggregates, kept)
        if high_first is not None:
            order.sort(key=lambda n: rows[n][-1], reverse=high_first)
        elif (
            not kept
            and not self._orders_pieces(aggregates)
            and (column := _first_needing_order(aggregates)) is not None
        ):
            if not any(isinstance(row[column], Missing) for row in rows):
                order.sort(
                    key=lambda n: rows[n][column], reverse=aggregates[column].reducer == "max"
                )
        keeps_order = kept or (
            self.sorts_later and any(type(it) is Piece for row in rows for it in row)
        )
        keys = list(zip(rows, classes, strict=True)) if classes else rows
        members = _alike(keys, order, bool(keeps_order))
        rows = [rows[it[0]] for it in members]
        copies = [n for _, n in runs]
        tables = list(zip(*rows, strict=True)) or [()] * len(columns)
        return Buckets(
            [copies[it[0]] if len(it) == 1 else sum([copies[n] for n in it]) for it in members],
            rows,
            dict(zip(aggregates, tables, strict=False)),
            dict(zip(kept, tables[len(aggregates) :], strict=True)),
            high_first,
            members,
        )

    def _orders_pieces(self, aggregates: list[Aggregate]) -> bool:
        """Whether a later step sorts this hand, and so needs its pieces in the order listed."""
        return self.sorts_later and any(it.reducer == WHOLE for it in aggregates)

    def column(
        self,
        runs: list[tuple[Object, int]],
        aggregate: Aggregate,
        item: Node,
        reducer: Reducer | None,
        inputs: dict[str, Any],
    ) -> list[Any]:
        """The projection `item` of each run of pieces, as the reducer reads it."""
        if (key := (id(item), *inputs)) not in self._closures:
            closure = Compiler(self.script, [PIECE.name, *inputs], self.budget).closure(item)
            self._closures[key] = closure, any(type(it) is syntax.Field for it in syntax.walk(item))
        look, reads_field = self._closures[key]
        convert = self._converter(reducer)
        others = tuple(inputs.values())
        needs_pieces = self.compares_names or self.script.compares_pieces or reads_field
        # A projection such as `[piece]` hands the piece on to steps that may read its fields.
        needs_pieces |= reducer is None and bool(self.fields)
        is_bare = item == PIECE
        if is_bare and reducer is not None and reducer.reads == "number":
            needs_pieces = False
        if not needs_pieces and (numbers := _whole_values(runs)):
            if is_bare and (reducer is None or reducer.reads != "truth"):
                return numbers
            with suppress(DesignError):  # the loop below finds which pieces it is for
                return [convert(look((it, *others))) for it in numbers]
        is_a_number = not needs_pieces and not is_bare
        column = []
        mistakes = []
        for piece, _ in runs:
            if aggregate.zero_fields and isinstance(piece, Piece):
                piece = pools.with_fields(piece, aggregate.zero_fields)
            if is_a_number and type(piece) is Piece:
                piece = piece.fields.get("value", piece)
            try:
                column.append(convert(look((unboxed(piece), *others))))
            except DesignError as error:
                # It is an error only if this piece is drawn, and no condition skips it.
                column.append(Missing.of(error))
                if not isinstance(error, NoValue):
                    mistakes.append(error)
        if runs and len(mistakes) == len(runs):
            raise mistakes[0]
        return column

    def _converter(self, reducer: Reducer | None) -> Callable[[Any], Any]:
        if reducer is None:
            return lambda it: self._representative(it) if type(it) is Piece else it
        if reducer.reads == "truth":
            return lambda it: int(
                it != 0 if type(it) is int else arithmetic.truth(pools.face_of(as_object(it))) != 0
            )
        read = pools.set_key if reducer.reads == "face" else objects.definite
        return lambda it: it if type(it) is int else unboxed(read(as_object(it)))

    def _representative(self, piece: Piece) -> Any:
        """One object for all pieces that later steps cannot tell apart: a number where possible."""
        reads_fields = self.fields and any(
            it in piece.fields or it not in self._of_groups for it in self.fields
        )
        if self.script.compares_pieces:
            likeness = filters.likeness(piece)
            if isinstance(likeness, tuple) or reads_fields or self.compares_names:
                return self._representatives.setdefault((likeness, *piece.fields), piece)
        has_value = "value" in piece.fields
        if (
            has_value
            and not reads_fields
            and not self.compares_names
            and not isinstance(piece.fields["value"], str | Missing)
        ):
            return unboxed(piece.fields["value"])
        label = piece.label if self.compares_names or not has_value else ""
        asked = tuple(
            (name, it)
            for name, it in piece.fields.items()
            if name in self.fields or name == "value"
        )
        return self._representatives.setdefault((label, asked), piece)


def _later_trees(script: ResolvedScript, steps: Sequence[PlanStep]) -> Iterator[Node]:
    """The expressions that may be given whole pieces which an earlier step drew."""
    for step in every_step(list(steps)):
        if isinstance(step, Tally):
            yield from step.trees
        elif isinstance(step, Compute) or (
            isinstance(step, DrawStep) and not script.is_fixed(step.component)
        ):
            yield from filter(None, step.nodes)


def _alike(keys: Sequence[Any], order: Iterable[int], keeps_order: bool) -> list[list[int]]:
    """The positions of equal keys, taken in this order.

    Of two pieces of equal rank the one listed first is kept, so then only neighbours may merge.
    """
    if keeps_order:
        return [list(run) for _, run in groupby(order, keys.__getitem__)]
    found: dict[Any, list[int]] = {}
    for position in order:
        found.setdefault(keys[position], []).append(position)
    return list(found.values())


def _whole_values(runs: list[tuple[Object, int]]) -> list[int]:
    """The value of each run, or nothing unless all are whole numbers."""
    values = [unboxed(it.fields.get("value") if type(it) is Piece else it) for it, _ in runs]
    return values if set(map(type, values)) == {int} else []


def _alike_in_fields(pool: Pool, aggregates: list[Aggregate]) -> list[tuple[Object, int]]:
    """A long list of cards as a short one, if only some fields are read. A sweep does this once."""
    if len(pool.runs) < _LONG_LIST or any(it.top_k for it in aggregates):
        return list(pool.present())
    nodes = [node for it in aggregates for node in syntax.walk(it.item)]
    read = [it.name for it in nodes if isinstance(it, syntax.Field) and it.owner == PIECE]
    if len(read) < nodes.count(PIECE) or not all(it.reduction for it in aggregates):
        return list(pool.present())

    def merge() -> list[tuple[Object, int]]:
        found: dict[Any, tuple[Object, int]] = {}
        for item, copies in pool.present():
            key: Any = item
            if isinstance(item, Piece):
                key = tuple(
                    item.fields.get(objects.field_among(it, item.fields) or "") for it in read
                )
            first, before = found.get(key, (item, 0))
            found[key] = first, before + copies
        return list(found.values())

    return pool.remembered((_alike_in_fields, *read), merge)


def _first_needing_order(aggregates: list[Aggregate]) -> int | None:
    for position, aggregate in enumerate(aggregates):
        combines = aggregate.reduction.combines if aggregate.reduction else None
        if aggregate.groups or (isinstance(combines, Streak) and combines.needs_order):
            return position
    # In order, the highest is simply the first piece.
    return next((n for n, it in enumerate(aggregates) if it.reducer in ("min", "max")), None)


def _one_order(
    rows: list[ValueRow], aggregates: list[Aggregate], kept: list[Aggregate]
) -> bool | None:
    """The direction in which to sort the buckets, if one suits every aggregate with a TopK."""
    ranks = [row[len(aggregates) :] for row in rows]
    if not kept or any(len(set(rank)) > 1 or isinstance(rank[0], Missing) for rank in ranks):
        return None
    ways = {aggregate.top_k.high_first for aggregate in kept if aggregate.top_k}
    # Read from the other end, pieces of equal rank come in reverse, which matters only if they differ.
    shown = {(row[-1], *(row[aggregates.index(aggregate)] for aggregate in kept)) for row in rows}
    return max(ways) if len(ways) == 1 or len(shown) == len(set(ranks)) else None
