"""Count several pools together, one outcome at a time.

The state between outcomes is how many pieces each hand still has room for, what each stage carries,
and the totals so far. The totals' expressions are evaluated on one outcome's pieces alone.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from math import comb, inf
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.engines.dice.exact import stages
from balancebook.engines.dice.exact.closures import Compiler, Row, as_object, unboxed
from balancebook.engines.dice.exact.draws import DrawContext, Outcomes
from balancebook.engines.dice.planning.steps import PIECE, Source, Tally, Total
from balancebook.engines.dice.script import faces_of
from balancebook.language import pools, syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.objects import Missing, NoValue, Object, Pool, definite

_COST_OF_A_TERM = 6
# For each way to combine: the operation, and its starting value.
_COMBINING: dict[str, tuple[Callable[[Any, Any], Any], Any]] = {
    "sum": (operator.add, 0),
    "min": (min, inf),
    "max": (max, -inf),
    "list": (operator.add, ()),
}

Rooms = tuple[int, ...]
# How many pieces each cell takes, the rooms that are then left, and the ways.
Choice = tuple[tuple[int, ...], Rooms, int]


@dataclass(frozen=True)
class _Cell:
    """The pieces of one bucket that one source may have."""

    source: int
    item: Object
    copies: int
    bucket: object  # equal for the cells of hands that are dealt from it
    outcome: Any  # None if the source need not line up


class TallyOutcomes:
    def __init__(self, tally: Tally, context: DrawContext) -> None:
        self.tally, self.context, self.inputs = tally, context, tally.inputs
        self.outcomes = cache(self._outcomes)

    def _outcomes(self, inputs: Row) -> Outcomes:
        ways = _Count(self.tally, self.context, dict(zip(self.inputs, inputs, strict=True))).ways()
        return list(ways.items()), sum(ways.values())


class _Count:
    def __init__(self, tally: Tally, context: DrawContext, known: dict[str, Any]) -> None:
        self.tally, self.context, self.known, self.budget = tally, context, known, context.budget
        self.names = {**context.script.fixed, **{name: as_object(it) for name, it in known.items()}}
        self.evaluate = Evaluator(self.names.__getitem__).evaluate
        self.totals = list(tally.totals.values())
        self.cost = _COST_OF_A_TERM * sum(len(syntax.walk(tree)) for tree in tally.trees)
        self.rooms = tuple(
            pools.how_many_drawn(self.evaluate(it.size)) if it.size else 0 for it in tally.sources
        )
        self.cells = [cell for n, it in enumerate(tally.sources) for cell in self._cells_of(n, it)]
        # A pool with no pieces at an outcome keeps a run of none, so that its fields can be checked.
        self.examples = {cell.source: cell.item for cell in self.cells}

    def _cells_of(self, number: int, source: Source) -> list[_Cell]:
        pool = self.context.faces(self.evaluate(source.component))
        if self.rooms[number] and not source.is_deal:
            faces_of(pool)
        runs = self.context.bucketer.representatives(pool)
        outcome_of: Callable[[Object], Any] = lambda item: None  # noqa: E731
        if (tree := self.tally.outcomes.get(source.name)) is not None:
            outcome_of = self._outcome_reader(tree)
        owner = source.component if source.is_deal else source.name
        return [
            _Cell(number, it, copies, (owner, n), outcome_of(it))
            for n, (it, copies) in enumerate(runs)
        ]

    def _outcome_reader(self, tree: syntax.Node) -> Callable[[Object], Any]:
        closure = Compiler(self.context.script, [PIECE.name, *self.known], self.budget).closure(
            tree
        )

        def outcome_of(item: Object) -> Any:
            try:
                return unboxed(
                    pools.set_key(as_object(closure((unboxed(item), *self.known.values()))))
                )
            except DesignError as error:
                return Missing.of(error)

        return outcome_of

    def _by_outcome(self) -> list[tuple[Any, list[_Cell]]]:
        """The cells of each outcome. Those that need not line up come first, a bucket at a time."""
        free: dict[object, list[_Cell]] = {}
        for cell in self.cells:
            if cell.outcome is None:
                free.setdefault(cell.bucket, []).append(cell)
        found: list[tuple[Any, list[_Cell]]] = [(None, cells) for cells in free.values()]
        lined_up = [cell for cell in self.cells if cell.outcome is not None]
        are_texts = {isinstance(cell.outcome, str) for cell in lined_up}
        if len(are_texts) > 1 or any(isinstance(cell.outcome, Missing) for cell in lined_up):
            return [*found, (None, lined_up)]  # a name may stand for a piece that has a value
        lined_up.sort(key=lambda cell: cell.outcome, reverse=bool(self.tally.high_first))
        return found + [
            (it, list(cells)) for it, cells in groupby(lined_up, lambda cell: cell.outcome)
        ]

    def ways(self) -> dict[Row, int]:
        combine, starts = zip(*(_COMBINING[it.combines] for it in self.totals), strict=True)
        carried = (*(stages.start(it) for it in self.tally.stages), (None,) * len(starts))
        states: dict[tuple[Rooms, Row], dict[Row, int]] = {(self.rooms, carried): {starts: 1}}
        outcomes = self._by_outcome()
        if self.tally.stages or not outcomes:
            outcomes.append((stages.END, []))
        last = {cell.source: cell for _, cells in outcomes for cell in cells}
        for outcome, cells in outcomes:
            choices = cache(lambda rooms, cells=cells: self._choices(cells, rooms, last))
            effects: dict[Row, dict[Row, tuple[Row, Row | None]]] = {}
            before, states = states, {}
            for (rooms, carried), sofar in before.items():
                known = effects.setdefault(carried, {})
                self.budget.spend(len(choices(rooms)) * (1 + len(sofar) * len(starts) * 0.6))
                for counts, left, ways in choices(rooms):
                    if counts not in known:
                        after, gains = self._effect(outcome, cells, counts, carried)
                        known[counts] = after, None if gains == starts else gains
                    after, gained = known[counts]
                    into = states.setdefault((left, after), {})
                    for totals, weight in sofar.items():
                        if gained:
                            totals = tuple(map(operator.call, combine, totals, gained))
                        into[totals] = into.get(totals, 0) + weight * ways
        found: dict[Row, int] = {}
        for (rooms, carried), sofar in states.items():
            for totals, weight in sofar.items() if not any(rooms) else ():
                row = tuple(map(_result, self.totals, totals, carried[-1]))
                found[row] = found.get(row, 0) + weight
        return found

    def _choices(self, cells: list[_Cell], rooms: Rooms, last: dict[int, _Cell]) -> list[Choice]:
        choices: list[Choice] = [((), rooms, 1)]
        for position, cell in enumerate(cells):
            source, at = self.tally.sources[cell.source], cell.source
            if source.size is None:
                choices = [((*counts, cell.copies), left, ways) for counts, left, ways in choices]
                continue
            rivals = [
                n for n in range(position) if source.is_deal and cells[n].bucket == cell.bucket
            ]
            before, choices = choices, []
            for counts, left, ways in before:
                room, copies = left[at], cell.copies - sum([counts[n] for n in rivals])
                most = min(room, copies) if source.is_deal else room
                for n in range(room if last[at] is cell else 0, most + 1):
                    more = comb(copies, n) if source.is_deal else comb(room, n) * copies**n
                    choices.append(
                        ((*counts, n), (*left[:at], room - n, *left[at + 1 :]), ways * more)
                    )
            self.budget.spend(2 * len(choices))
        return choices

    def _effect(
        self, outcome: Any, cells: list[_Cell], counts: Row, carried: Row
    ) -> tuple[Row, Row]:
        """What is carried on, and what each total gains, given this outcome's pieces."""
        self.budget.spend(self.cost)
        tally, names = self.tally, self.names
        for number, source in enumerate(tally.sources):
            runs = [
                (it.item, n)
                for it, n in zip(cells, counts, strict=True)
                if n and it.source == number
            ]
            if not runs and number in self.examples:
                runs = [(self.examples[number], 0)]
            names[source.name] = Pool(tuple(runs), origin=source.name)
        *states, failures = carried
        for position, stage in enumerate(tally.stages):
            try:
                given = [self.evaluate(it) for it in (*stage.pools, stage.count) if it]
                states[position], names[stage.name] = stages.advance(
                    stage, states[position], given, outcome, bool(tally.high_first)
                )
            except DesignError as error:
                names[stage.name] = Pool.listing([Missing.of(error)])
        gains, failed = [], list(failures)
        for position, total in enumerate(self.totals):
            try:
                gains.append(_gain(total, self.evaluate(total.tree)))
            except DesignError as error:
                # It is an error only if the result is used.
                gains.append(_COMBINING[total.combines][1])
                failed[position] = failed[position] or Missing.of(error)
        return (*states, tuple(failed)), tuple(gains)


def _gain(total: Total, found: Object) -> Any:
    if total.combines == "sum":
        return unboxed(found)
    present = list(pools.as_pool(found).present())
    if total.combines == "list":
        return tuple(present)
    combine, start = _COMBINING[total.combines]
    for item, _ in present:
        start = combine(start, unboxed(definite(item)))
    return start


def _result(total: Total, value: Any, failure: Missing | None) -> Any:
    if failure:
        return failure
    if total.combines == "list":
        return Pool(value, ordered=True)
    if value in (inf, -inf):
        return Missing.of(NoValue(f"`{total.combines}` of an empty pool"))
    return unboxed(value)
