"""Count several pools together, one outcome at a time.

The state between outcomes is how many pieces each hand still has room for, what each stage carries,
and the totals so far. The totals' expressions are evaluated on one outcome's pieces alone.
"""

import operator
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import groupby
from math import comb, inf
from typing import Any, NamedTuple

from balancebook.core.errors import DesignError
from balancebook.engines.dice.exact import stages
from balancebook.engines.dice.exact.closures import Compiler, ValueRow, as_object, unboxed
from balancebook.engines.dice.exact.draws import DrawContext, WeightedRows
from balancebook.engines.dice.exact.slices import SliceCompiler, as_pool
from balancebook.engines.dice.planning.steps import PoolSource, Stage, Tally, Total
from balancebook.engines.dice.resolved import PIECE, faces_of
from balancebook.language import syntax
from balancebook.language.objects import Missing, NoValue, Object, definite
from balancebook.language.operations import pools

# For each way to combine: the operation, and its starting value.
_COMBINING: dict[str, tuple[Callable[[Any, Any], Any], Any]] = {
    "sum": (operator.add, 0),
    # With two arguments, these are twice as quick as the built-in functions.
    "min": (lambda a, b: b if b < a else a, inf),
    "max": (lambda a, b: b if b > a else a, -inf),
    "list": (operator.add, ()),
}

Capacities = tuple[int, ...]
# How many pieces each cell takes, the rooms that are then left, and the ways.
Allocation = tuple[tuple[int, ...], Capacities, int]


class _BucketShare(NamedTuple):
    """The pieces of one bucket that one source may have."""

    source: int
    item: Any
    copies: int
    bucket: object  # equal for the cells of hands that are dealt from it
    outcome: Any  # None if the source need not line up


class TallyOutcomes:
    def __init__(self, tally: Tally, context: DrawContext) -> None:
        self.tally = tally
        self.context = context
        self.inputs = tally.inputs
        self.outcomes = cache(self._outcomes)
        sliced = [*(it.name for it in tally.sources), *(it.name for it in tally.stages)]
        reader = SliceCompiler(context.script, sliced, context.budget).reader
        self.stage_readers = [list(map(reader, stage.pools)) for stage in tally.stages]
        self.total_readers = [reader(total.tree) for total in tally.totals.values()]
        self.cost = 3 * len(sliced) + sum(len(syntax.walk(tree)) for tree in tally.trees)

    def _outcomes(self, inputs: ValueRow) -> WeightedRows:
        ways = _TallyCounter(self, dict(zip(self.inputs, inputs, strict=True))).ways()
        return list(ways.items()), sum(ways.values())


class _TallyCounter:
    def __init__(self, plan: TallyOutcomes, known: dict[str, Any]) -> None:
        tally = plan.tally
        context = plan.context
        self.plan = plan
        self.tally = tally
        self.context = context
        self.known = known
        self.budget = context.budget
        self.values = dict(known)
        self._choosers: dict[object, Callable[[Capacities], list[Allocation]]] = {}
        self.totals = list(tally.totals.values())
        self.rooms = tuple(
            pools.how_many_drawn(self.evaluate(it.size)) if it.size else 0 for it in tally.sources
        )
        self.examples: dict[int, list[tuple[Any, int]]] = {}
        self.cells = [cell for n, it in enumerate(tally.sources) for cell in self._cells_of(n, it)]

    def evaluate(self, node: syntax.Node) -> Object:
        if isinstance(node, syntax.Name) and node.name in self.known:
            return as_object(self.known[node.name])
        return self.context.script.value_of(node)

    def _cells_of(self, number: int, source: PoolSource) -> list[_BucketShare]:
        pool = self.context.faces(self.evaluate(source.component))
        if self.rooms[number] and not source.is_deal:
            faces_of(pool)
        runs = self.context.bucketer.representatives(pool)
        # A pool with no pieces at an outcome keeps a run of none, so that its fields can be checked.
        self.examples[number] = [(unboxed(item), 0) for item, _ in (runs or pool.runs)[:1]]
        outcome_of: Callable[[Object], Any] = lambda item: None  # noqa: E731
        if (tree := self.tally.outcomes.get(source.name)) is not None:
            outcome_of = self._outcome_reader(tree)
        owner = source.component if source.is_deal else source.name
        return [
            _BucketShare(number, it, copies, (owner, n), outcome_of(it))
            for n, (it, copies) in enumerate(runs)
        ]

    def _outcome_reader(self, tree: syntax.Node) -> Callable[[Object], Any]:
        closure = Compiler(self.context.script, [PIECE.name, *self.known], self.budget).closure(
            tree
        )

        def outcome_of(item: Object) -> Any:
            try:
                return unboxed(pools.set_key(as_object(closure((item, *self.known.values())))))
            except DesignError as error:
                return Missing.of(error)

        return outcome_of

    def _by_outcome(self) -> list[tuple[Any, list[_BucketShare]]]:
        """The cells of each outcome. Those that need not line up come first, a bucket at a time."""
        free: dict[object, list[_BucketShare]] = {}
        for cell in self.cells:
            if cell.outcome is None:
                free.setdefault(cell.bucket, []).append(cell)
        found: list[tuple[Any, list[_BucketShare]]] = [(None, cells) for cells in free.values()]
        lined_up = [cell for cell in self.cells if cell.outcome is not None]
        are_texts = {isinstance(cell.outcome, str) for cell in lined_up}
        if len(are_texts) > 1 or any(isinstance(cell.outcome, Missing) for cell in lined_up):
            return [*found, (None, lined_up)]  # a name may stand for a piece that has a value
        lined_up.sort(key=lambda cell: cell.outcome, reverse=bool(self.tally.high_first))
        return found + [
            (it, list(cells)) for it, cells in groupby(lined_up, lambda cell: cell.outcome)
        ]

    def _start_of(self, stage: Stage) -> Any:
        if not stage.count:
            return None
        wanted = pools.how_many_kept(self.evaluate(stage.count))
        named = set(syntax.names_in(stage.pools[0]))
        rooms = (
            room
            for it, room in zip(self.tally.sources, self.rooms, strict=True)
            if it.name in named and it.size
        )
        is_bare = isinstance(stage.pools[0], syntax.Name)
        return inf if is_bare and 0 < sum(rooms) <= wanted else wanted

    def ways(self) -> dict[ValueRow, int]:
        combine, starts = zip(*(_COMBINING[it.combines] for it in self.totals), strict=True)
        # A lone total is kept bare, which is quicker than a tuple of one.
        is_lone = len(starts) == 1
        add = combine[0] if is_lone else lambda a, b: tuple(map(operator.call, combine, a, b))
        start = starts[0] if is_lone else starts
        carried = (*map(self._start_of, self.tally.stages), (None,) * len(starts))
        states: dict[ValueRow, dict[Capacities, dict[Any, int]]] = {
            carried: {self.rooms: {start: 1}}
        }
        outcomes = self._by_outcome()
        if self.tally.stages or not outcomes:
            outcomes.append((stages.END, []))
        last = {cell.source: cell for _, cells in outcomes for cell in cells}
        for outcome, cells in outcomes:
            choices = self._chooser(cells, last)
            before = states
            states = {}
            for carried, by_rooms in before.items():
                effects: dict[ValueRow, tuple[dict[Capacities, dict[Any, int]], Any]] = {}
                for rooms, sofar in by_rooms.items():
                    possible = choices(rooms)
                    pairs = sofar.items()
                    self.budget.spend(len(possible) * (0.7 + len(sofar) * len(starts) * 0.4))
                    for counts, left, ways in possible:
                        if (effect := effects.get(counts)) is None:
                            after, gains = self._effect(outcome, cells, counts, carried)
                            gained = None if gains == starts else gains[0] if is_lone else gains
                            effect = effects[counts] = states.setdefault(after, {}), gained
                        onward, gained = effect
                        if (into := onward.get(left)) is None:
                            into = onward[left] = {}
                        for totals, weight in pairs:
                            if gained is not None:
                                totals = add(totals, gained)
                            into[totals] = into.get(totals, 0) + weight * ways
        found: dict[ValueRow, int] = {}
        for carried, by_rooms in states.items():
            for totals, weight in by_rooms.get((0,) * len(self.rooms), {}).items():
                row = tuple(
                    map(_result, self.totals, (totals,) if is_lone else totals, carried[-1])
                )
                found[row] = found.get(row, 0) + weight
        return found

    def _chooser(
        self, cells: list[_BucketShare], last: dict[int, _BucketShare]
    ) -> Callable[[Capacities], list[Allocation]]:
        """Outcomes whose cells have the same copies have the same choices."""
        buckets = [cell.bucket for cell in cells]
        shape = tuple(
            (it.source, it.copies, buckets.index(it.bucket), last[it.source] is it) for it in cells
        )
        return self._choosers.setdefault(
            shape, cache(lambda rooms: self._choices(cells, rooms, last))
        )

    def _choices(
        self, cells: list[_BucketShare], rooms: Capacities, last: dict[int, _BucketShare]
    ) -> list[Allocation]:
        choices: list[Allocation] = [((), rooms, 1)]
        for position, cell in enumerate(cells):
            source = self.tally.sources[cell.source]
            at = cell.source
            if source.size is None:
                choices = [((*counts, cell.copies), left, ways) for counts, left, ways in choices]
                continue
            rivals = [
                n for n in range(position) if source.is_deal and cells[n].bucket == cell.bucket
            ]
            before = choices
            choices = []
            for counts, left, ways in before:
                room = left[at]
                head = left[:at]
                tail = left[at + 1 :]
                copies = cell.copies - sum([counts[n] for n in rivals]) if rivals else cell.copies
                most = min(room, copies) if source.is_deal else room
                for n in range(room if last[at] is cell else 0, most + 1):
                    more = comb(copies, n) if source.is_deal else comb(room, n) * copies**n
                    choices.append((counts + (n,), head + (room - n,) + tail, ways * more))  # noqa: RUF005
            self.budget.spend(2 * len(choices))
        return choices

    def _effect(
        self, outcome: Any, cells: list[_BucketShare], counts: ValueRow, carried: ValueRow
    ) -> tuple[ValueRow, ValueRow]:
        """What is carried on, and what each total gains, given this outcome's pieces."""
        self.budget.spend(self.plan.cost)
        tally = self.tally
        values = self.values
        slices: list[list[tuple[Any, int]]] = [[] for _ in tally.sources]
        for cell, n in zip(cells, counts, strict=True):
            slices[cell.source].append((cell.item, n))
        for number, source in enumerate(tally.sources):
            values[source.name] = slices[number] or self.examples[number]
        *states, failures = carried
        for position, stage in enumerate(tally.stages):
            try:
                given = [reader(values) for reader in self.plan.stage_readers[position]]
                states[position], values[stage.name] = stages.advance(
                    stage, states[position], given, outcome, bool(tally.high_first)
                )
            except DesignError as error:
                values[stage.name] = [(Missing.of(error), 1)]
        gains = []
        for position, total in enumerate(self.totals):
            try:
                gains.append(_gain(total, self.plan.total_readers[position](values)))
            except DesignError as error:
                # It is an error only if the result is used.
                gains.append(_COMBINING[total.combines][1])
                failure = failures[position] or Missing.of(error)
                failures = (*failures[:position], failure, *failures[position + 1 :])
        return (*states, failures), tuple(gains)


def _gain(total: Total, found: Any) -> Any:
    if type(found) is not list:
        return found
    if total.combines == "list":
        return tuple([run for run in found if run[1]])
    combine, best = _COMBINING[total.combines]
    for item, n in found:
        if n:
            best = combine(best, item if type(item) is int else unboxed(definite(as_object(item))))
    return best


def _result(total: Total, value: Any, failure: Missing | None) -> Any:
    if failure:
        return failure
    if total.combines == "list":
        return replace(as_pool(list(value)), ordered=True)
    if value in (inf, -inf):
        return Missing.of(NoValue(f"`{total.combines}` of an empty pool"))
    return unboxed(value)
