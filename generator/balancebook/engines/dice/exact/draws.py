"""The outcomes of one draw, given the values of the steps before it.

A deck's state is None when it is full. Otherwise it is how many pieces of each bucket remain, and
how many have been dealt in this step.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from balancebook.core import limits
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.aggregates import AggregateCounter, Counts, read
from balancebook.engines.dice.exact.buckets import Bucketer, Buckets
from balancebook.engines.dice.exact.closures import ValueRow, as_object, holds, unboxed
from balancebook.engines.dice.exact.hands import two_bucket_ways
from balancebook.engines.dice.planning.steps import ONE, WHOLE, DrawStep, PlanStep
from balancebook.engines.dice.resolved import ResolvedScript, faces_of, too_few
from balancebook.engines.dice.trial import Trial
from balancebook.language.dice import Die
from balancebook.language.objects import Missing, Object, Pool
from balancebook.language.operations import pools
from balancebook.language.syntax import Name, Node

WeightedRows = tuple[list[tuple[ValueRow, int]], int]  # each row with its ways, and the total
_REMEMBERED = 20_000


@dataclass
class DrawContext:
    """What all the draws of one calculation share."""

    script: ResolvedScript
    steps: Sequence[PlanStep]
    budget: Budget
    uses_short_tail: bool = False  # cut exploding dice off sooner
    may_reshuffle: bool | None = None  # None outside a process
    was_truncated: bool = False
    rolled: dict[object, dict[ValueRow, WeightedRows]] = field(default_factory=dict)
    bucketer: Bucketer = field(init=False)
    _listed: dict[Trial, Die] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.bucketer = Bucketer(self.script, self.steps, self.budget)

    def faces(self, component: Object) -> Pool:
        """The pool to draw from: a trial's faces, and a die's with its tail cut off as is asked."""
        pool = pools.as_pool(component)
        if isinstance(pool, Trial):
            pool = self._listed.get(pool) or self._listed.setdefault(
                pool, pool.counted(self.budget)
            )
        if isinstance(pool, Die) and pool.shorter:
            self.was_truncated = True
            return pool.shorter if self.uses_short_tail else pool
        return pool


class DrawOutcomes:
    def __init__(self, draw: DrawStep, context: DrawContext) -> None:
        self.draw = draw
        self.context = context
        script = context.script
        self.inputs = script.inputs_of(*draw.nodes)
        deals = [it for it in context.steps if isinstance(it, DrawStep) and it.deck]
        sharing = [it for it in deals if it.component == draw.component] if draw.deck else [draw]
        aggregates = (
            it for other in sharing for hand in other.hands for it in hand.aggregates.values()
        )
        self._aggregates = list(dict.fromkeys(aggregates))
        self._reads_one_piece = {it.reducer for it in self._aggregates} == {ONE}
        self._only_adds_up = all(it.is_sum and not it.top_k for it in self._aggregates)
        projections = [node for it in self._aggregates for node in it.nodes[:2]]
        self._bucket_inputs = script.inputs_of(draw.component, *projections)
        self._buckets: dict[ValueRow, Buckets] = {}
        self._outcomes: dict[ValueRow, WeightedRows] = {}
        self._read: dict[ValueRow, dict[Object, Any]] = {}
        # Equal rolls, such as both sides of an opposed roll, share their outcomes. Whole pools do
        # not, because pools with one origin are taken to be the same pieces.
        if (
            not self.inputs
            and not (draw.is_deal or draw.takes_all)
            and all(it.reducer != WHOLE for it in self._aggregates)
        ):
            alike = (draw.component, draw.hands[0].size, *draw.hands[0].aggregates.values())
            self._outcomes = context.rolled.setdefault(alike, {})

    def outcomes(self, inputs: ValueRow) -> WeightedRows:
        if (found := self._outcomes.get(inputs)) is None:
            ways = self._ways(dict(zip(self.inputs, inputs, strict=True)))
            found = list(ways.items()), sum(ways.values())
            if len(self._outcomes) < _REMEMBERED:
                self._outcomes[inputs] = found
        return found

    def _value(self, node: Node, known: dict[str, Any]) -> Any:
        if isinstance(node, Name) and node.name in known:
            return known[node.name]
        return unboxed(self.context.script.value_of(node))

    def _ways(self, known: dict[str, Any]) -> dict[ValueRow, int]:
        draw = self.draw
        deck = known[draw.deck[0]] if draw.deck else None
        if draw.guard and not holds(self._value(draw.guard, known)):
            zeros = (0,) * len(draw.hands[0].aggregates)
            return {(*zeros, deck) if draw.deck else zeros: 1}
        if draw.takes_all and (sums := self._sums(known)) is not None:
            return {sums: 1}
        sizes = tuple(
            [_how_many(self._value(it.size, known)) if it.size else 1 for it in draw.hands]
        )
        buckets = self._buckets_for(known, any(sizes) and not draw.takes_all)
        if draw.counts_left:
            left = deck[0] if deck else buckets.copies
            if draw.part:
                held = buckets.copies_in(self._value(draw.part, known))
                left = _still_in(held, buckets.copies, left)
            return {(*(sum(left) for _ in draw.hands[0].aggregates), deck): 1}
        if (
            not (draw.deck or draw.takes_all)
            and len(sizes) == 1
            and len(self._aggregates) == len(draw.hands[0].aggregates)
            and (simple := self._simple(buckets, sizes[0]))
        ):
            return simple
        asked = [
            (
                n,
                it,
                pools.how_many_kept(as_object(self._value(it.top_k.count, known)))
                if it.top_k
                else 0,
                hand,
            )
            for n, hand in enumerate(draw.hands)
            for it in hand.aggregates.values()
        ]
        if draw.deck or (sizes == (1,) and not any(it.groups for it in self._aggregates)):
            part = self._value(draw.part, known) if draw.part else None
            found: dict[ValueRow, int] = {}
            self.context.budget.spend(8)
            for counts, after, ways in self._hands(buckets, sizes[0], deck, part):
                self.context.budget.spend(2 + 2 * len(asked) * len(counts))
                row = (
                    tuple([read(buckets, it, kept, counts, hand) for _, it, kept, hand in asked])
                    + after
                )
                found[row] = found.get(row, 0) + ways
            return found
        counter = AggregateCounter(
            buckets, buckets.copies, sizes, draw.is_deal, self.context.budget, self.context.script
        )
        places = {hand.number: place for place, hand in enumerate(draw.hands)}
        for place, aggregate, kept, hand in asked:
            counter.add((place, *(places[n] for n in aggregate.other_hands)), aggregate, kept, hand)
        return counter.outcomes()

    def _simple(self, buckets: Buckets, size: int) -> dict[ValueRow, int]:
        """One piece, or sums over pieces of at most two sorts. Empty for any other draw."""
        if self._reads_one_piece:
            found: dict[ValueRow, int] = {}
            for row, copies in zip(buckets.rows, buckets.copies, strict=True):
                found[row] = found.get(row, 0) + copies
            return found
        if not self._only_adds_up or not 1 <= len(buckets.copies) <= 2:
            return {}
        first = buckets.rows[0]
        last = buckets.rows[-1]
        if any(type(it) is not int for it in first + last):
            return {}
        if first == last:
            return {tuple([it * size for it in first]): 1}
        # Each piece from the second bucket moves each sum on by the same step.
        sums = [itertools.count(a * size, b - a) for a, b in zip(first, last, strict=True)]
        ways = two_bucket_ways(buckets.copies, size, self.draw.is_deal, self.context.budget)
        return {row: n for row, n in zip(zip(*sums, strict=True), ways, strict=False) if n}

    def _sums(self, known: dict[str, Any]) -> ValueRow | None:
        """The sums over a pool that was made and not drawn. Its pieces recur, so each is read once."""
        if not self._only_adds_up:
            return None
        runs = self._value(self.draw.component, known).runs
        bucketer = self.context.bucketer
        inputs = {name: known[name] for name in self._bucket_inputs[1:]}
        self.context.budget.spend(3 + len(runs) * len(self._aggregates) * 0.3)
        sums = []
        for number, aggregate in enumerate(self._aggregates):
            read = self._read.setdefault((number, *inputs.values()), {})
            if new := [run for run in runs if run[1] and run[0] not in read]:
                column = bucketer.column(
                    new, aggregate, aggregate.item, aggregate.reduction, inputs
                )
                read.update(zip((item for item, _ in new), column, strict=True))
            try:
                sums.append(unboxed(sum([read[item] * n for item, n in runs if n])))
            except TypeError:
                sums.append(next(read[it] for it, n in runs if n and isinstance(read[it], Missing)))
        return tuple(sums)

    def _buckets_for(self, known: dict[str, Any], is_drawn: bool) -> Buckets:
        if (key := tuple([known[name] for name in self._bucket_inputs])) not in self._buckets:
            pool = self.context.faces(as_object(self._value(self.draw.component, known)))
            if is_drawn and not self.draw.is_deal:
                faces_of(pool)
            classes = self.context.script.deck_classes.get(self.draw.component)
            inputs = dict(zip(self._bucket_inputs, key, strict=True))
            self._buckets[key] = self.context.bucketer.buckets(
                pool, self._aggregates, inputs, classes
            )
        return self._buckets[key]

    def _hands(
        self, buckets: Buckets, size: int, deck: Any, part: Pool | None
    ) -> list[tuple[Counts, ValueRow, int]]:
        """Each possible hand's counts, with the deck that it leaves and its ways."""
        if self.draw.takes_all:
            return [(list(enumerate(buckets.copies)), (), 1)]
        if not self.draw.deck:
            return [([(bucket, 1)], (), copies) for bucket, copies in enumerate(buckets.copies)]
        whole = buckets.copies
        may_reshuffle = self.context.may_reshuffle
        held = whole if part is None else buckets.copies_in(part)
        left, dealt = deck or (whole, None)
        dealt = dealt or [0] * len(left)
        forced = {}
        available = left if part is None else _still_in(held, whole, left)
        if size > sum(available):
            if not may_reshuffle:
                raise too_few(size, sum(available), may_reshuffle)
            forced = {bucket: n for bucket, n in enumerate(available) if n}
            dealt = [a + b for a, b in zip(dealt, available, strict=True)]
            left = [whole[n] - dealt[n] if held[n] else left[n] for n in range(len(whole))]
            available = _still_in(held, whole, left)
            if size > (present := sum(available) + sum(forced.values())):
                raise too_few(size, present)
            size -= sum(forced.values())
        hands = []
        for taken, ways in self._possible_hands(buckets, available, size):
            rest = list(left)
            out = list(dealt)
            counts = dict(forced)
            for bucket, count in taken:
                rest[bucket] = rest[bucket] - count
                out[bucket] = out[bucket] + count
                counts[bucket] = counts.get(bucket, 0) + count
            after = tuple(rest), tuple(out) if may_reshuffle else None
            hands.append((sorted(counts.items()), (after,), ways))
        return hands

    def _possible_hands(
        self, buckets: Buckets, left: Sequence[int], size: int
    ) -> list[tuple[Any, int]]:
        self.context.budget.spend(len(left) * len(left) / 20)
        if size == 1:
            return [(((bucket, 1),), copies) for bucket, copies in enumerate(left) if copies]
        counter = AggregateCounter(
            buckets, left, (size,), True, self.context.budget, self.context.script
        )
        counter.add_counts(0)
        self.context.budget.spend(len(outcomes := counter.outcomes()) * len(left) / 20)
        return [(taken, ways) for (taken,), ways in outcomes.items()]


def _how_many(size: Any) -> int:
    if type(size) is int and 0 <= size <= limits.POOL:
        return size
    return pools.how_many_drawn(as_object(size))


def _still_in(held: Sequence[int], whole: Sequence[int], left: Sequence[int]) -> list[int]:
    """How many of each bucket a part of a deck has, less those that have been dealt."""
    return [
        max(part - (every - rest), 0) for part, every, rest in zip(held, whole, left, strict=True)
    ]
