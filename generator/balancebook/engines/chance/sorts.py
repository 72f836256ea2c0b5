"""Merge the pieces that no reading can tell apart."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.core.expressions import arithmetic, pools, syntax, things
from balancebook.core.expressions.syntax import Node, called
from balancebook.core.expressions.things import Missing, NoValue, Piece, Pool, Thing
from balancebook.engines.budget import Budget
from balancebook.engines.chance.closures import Compiler, Row, as_thing, quick
from balancebook.engines.chance.script import SORTERS, Script
from balancebook.engines.chance.steps import ONE, PIECE, WHOLE, Compute, Reading, Step

_RANK = "rank"


@dataclass(frozen=True)
class Sorts:
    copies: list[int]
    items: dict[Reading, Sequence[Any]]  # what each reading makes of each sort
    ranks: dict[Reading, Sequence[Any]]
    # True or False if the sorts run from high to low or the reverse, in a way that suits every keep.
    high_first: bool | None


class Sorter:
    """Knows what the steps will ask of a piece that reaches them whole."""

    def __init__(self, script: Script, steps: Sequence[Step], budget: Budget) -> None:
        self.script, self.budget = script, budget
        later = [
            node
            for step in steps
            if isinstance(step, Compute) or not script.is_fixed(step.component)
            for tree in step.nodes
            if tree
            for node in syntax.walk(tree)
        ]
        self.fields = {node.name for node in later if isinstance(node, syntax.Field)}
        self.fields |= {*map(things.fold, self.fields)}
        self.sorts_later = any(called(node) in SORTERS for node in later)
        self.minds_names = script.minds_names()
        self._stand_ins: dict[object, Piece] = {}

    def sorts(self, pool: Pool, readings: list[Reading], inputs: dict[str, Any]) -> Sorts:
        runs = list(pool.present())
        self.budget.spend(len(runs) * (1 + 2 * len(readings)))
        kept = [reading for reading in readings if reading.keep]
        columns = [self._column(runs, it, it.item, it.reducer, inputs) for it in readings]
        columns += [self._column(runs, it, it.keep.rank, _RANK, inputs) for it in kept if it.keep]
        rows = list(zip(*columns, strict=True)) if columns else [()] * len(runs)
        pairs = list(zip(rows, (copies for _, copies in runs), strict=True))
        high_first = _one_order(rows, readings, kept)
        if high_first is not None:
            pairs.sort(key=lambda pair: pair[0][-1], reverse=high_first)
        elif not kept and "longest_run" in (reducers := [it.reducer for it in readings]):
            column = reducers.index("longest_run")
            if not any(isinstance(row[column], Missing) for row in rows):
                pairs.sort(key=lambda pair: pair[0][column])
        if kept or (self.sorts_later and any(type(it) is Piece for row in rows for it in row)):
            # Between equals the piece listed first is kept, so only neighbours may merge.
            merged = [
                (row, sum(n for _, n in run)) for row, run in groupby(pairs, lambda it: it[0])
            ]
        else:
            totals: dict[Row, int] = {}
            for row, copies in pairs:
                totals[row] = totals.get(row, 0) + copies
            merged = list(totals.items())
        tables = [[row[n] for row, _ in merged] for n in range(len(columns))]
        return Sorts(
            [copies for _, copies in merged],
            dict(zip(readings, tables, strict=False)),
            dict(zip(kept, tables[len(readings) :], strict=True)),
            high_first,
        )

    def _column(
        self,
        runs: list[tuple[Thing, int]],
        reading: Reading,
        item: Node,
        use: str,
        inputs: dict[str, Any],
    ) -> list[Any]:
        look = Compiler(self.script, [PIECE.name, *inputs], self.budget).closure(item)
        convert, others = self._converter(use), tuple(inputs.values())
        is_a_number = not self.minds_names and not any(
            isinstance(it, syntax.Field) for it in syntax.walk(item)
        )
        blanks = dict.fromkeys(reading.blanks, Fraction(0))
        column, mistakes = [], []
        for piece, _ in runs:
            if blanks and isinstance(piece, Piece):
                piece = Piece(piece.label, blanks | piece.fields)
            if is_a_number and item != PIECE and type(piece) is Piece:
                piece = piece.fields.get("value", piece)
            try:
                column.append(convert(look((quick(piece), *others))))
            except DesignError as error:
                # It is an error only if this piece turns up, and is not set aside.
                column.append(Missing(error.problems[0].message))
                mistakes += [error] * (not isinstance(error, NoValue))
        if runs and len(mistakes) == len(runs):
            raise mistakes[0]
        return column

    def _converter(self, use: str) -> Callable[[Any], Any]:
        if use in (ONE, WHOLE):
            return lambda it: self._stand_in(it) if type(it) is Piece else it
        if use == "count":
            return lambda it: int(
                it != 0 if type(it) is int else arithmetic.truth(pools.face_of(as_thing(it))) != 0
            )
        read = pools.face_of if use in ("distinct", "largest_set") else things.definite
        return lambda it: it if type(it) is int else quick(read(as_thing(it)))

    def _stand_in(self, piece: Piece) -> Any:
        """One for all the pieces that are alike in what will be asked: a bare number, if it will do."""
        has_value = "value" in piece.fields
        if (
            has_value
            and not self.fields
            and not self.minds_names
            and type(piece.get("value")) is not str
        ):
            return quick(piece.fields["value"])
        label = piece.label if self.minds_names or not has_value else ""
        asked = tuple(
            (name, it)
            for name, it in piece.fields.items()
            if name in self.fields or name == "value"
        )
        return self._stand_ins.setdefault((label, asked), piece)


def _one_order(rows: list[Row], readings: list[Reading], kept: list[Reading]) -> bool | None:
    ranks = [row[len(readings) :] for row in rows]
    if not kept or any(len(set(rank)) > 1 or isinstance(rank[0], Missing) for rank in ranks):
        return None
    ways = {reading.keep.high_first for reading in kept if reading.keep}
    # From the far end, equals come in the wrong order. That matters only if they differ.
    shown = {(row[-1], *(row[readings.index(reading)] for reading in kept)) for row in rows}
    return max(ways) if len(ways) == 1 or len(shown) == len(set(ranks)) else None
