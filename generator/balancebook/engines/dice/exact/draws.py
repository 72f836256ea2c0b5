"""The outcomes of one draw, given the values of the steps before it.

A deck's state is None when it is full. Otherwise it is how many pieces of each bucket remain, and
how many have been dealt in this step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.aggregates import AggregateCounter, Counts, read
from balancebook.engines.dice.exact.buckets import Bucketer, Buckets
from balancebook.engines.dice.exact.closures import Row, as_object, holds, unboxed
from balancebook.engines.dice.planning.steps import WHOLE, Draw, Step
from balancebook.engines.dice.script import Script, faces_of, size_of, too_few
from balancebook.language import pools
from balancebook.language.dice import Die
from balancebook.language.objects import Pool
from balancebook.language.syntax import Name, Node

Outcomes = tuple[list[tuple[Row, int]], int]  # each row with its ways, and the total
_REMEMBERED = 20_000


@dataclass
class DrawContext:
    """What all the draws of one calculation share."""

    script: Script
    steps: Sequence[Step]
    budget: Budget
    uses_short_tail: bool = False  # cut exploding dice off sooner
    may_reshuffle: bool | None = None  # None outside a process
    was_truncated: bool = False
    rolled: dict[object, dict[Row, Outcomes]] = field(default_factory=dict)
    bucketer: Bucketer = field(init=False)

    def __post_init__(self) -> None:
        self.bucketer = Bucketer(self.script, self.steps, self.budget)


class DrawOutcomes:
    def __init__(self, draw: Draw, context: DrawContext) -> None:
        self.draw, self.context, script = draw, context, context.script
        self.inputs = script.inputs_of(*draw.nodes)
        deals = [it for it in context.steps if isinstance(it, Draw) and it.deck]
        sharing = [it for it in deals if it.component == draw.component] if draw.deck else [draw]
        aggregates = (
            it for other in sharing for hand in other.hands for it in hand.aggregates.values()
        )
        self._aggregates = list(dict.fromkeys(aggregates))
        projections = [node for it in self._aggregates for node in it.nodes[:2]]
        self._bucket_inputs = script.inputs_of(draw.component, *projections)
        self._buckets: dict[Row, Buckets] = {}
        self._outcomes: dict[Row, Outcomes] = {}
        # Equal rolls, such as both sides of an opposed roll, share their outcomes. Whole pools do
        # not, because pools with one origin are taken to be the same pieces.
        if (
            not self.inputs
            and not draw.is_deal
            and all(it.reducer != WHOLE for it in self._aggregates)
        ):
            alike = (draw.component, draw.hands[0].size, *draw.hands[0].aggregates.values())
            self._outcomes = context.rolled.setdefault(alike, {})

    def outcomes(self, inputs: Row) -> Outcomes:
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

    def _ways(self, known: dict[str, Any]) -> dict[Row, int]:
        draw = self.draw
        deck = known[draw.deck[0]] if draw.deck else None
        if draw.guard and not holds(self._value(draw.guard, known)):
            zeros = (0,) * len(draw.hands[0].aggregates)
            return {(*zeros, deck) if draw.deck else zeros: 1}
        sizes = tuple(
            size_of(as_object(self._value(it.size, known))) if it.size else 1 for it in draw.hands
        )
        buckets = self._buckets_for(known, any(sizes))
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
        if draw.deck or sizes == (1,):
            found: dict[Row, int] = {}
            self.context.budget.spend(8)
            for counts, after, ways in self._hands(buckets, sizes[0], deck):
                self.context.budget.spend(2 + 2 * len(asked) * len(counts))
                row = (
                    tuple([read(buckets, it, kept, counts, hand) for _, it, kept, hand in asked])
                    + after
                )
                found[row] = found.get(row, 0) + ways
            return found
        counter = AggregateCounter(
            buckets, buckets.copies, sizes, draw.is_deal, self.context.budget
        )
        places = {hand.number: place for place, hand in enumerate(draw.hands)}
        for place, aggregate, kept, hand in asked:
            counter.add((place, *(places[n] for n in aggregate.other_hands)), aggregate, kept, hand)
        return counter.outcomes()

    def _buckets_for(self, known: dict[str, Any], is_drawn: bool) -> Buckets:
        if (key := tuple([known[name] for name in self._bucket_inputs])) not in self._buckets:
            pool = pools.as_pool(as_object(self._value(self.draw.component, known)))
            if isinstance(pool, Die) and pool.short_tail:
                self.context.was_truncated = True
                if self.context.uses_short_tail:
                    pool = Pool(pool.runs[: pool.short_tail])
            if is_drawn and not self.draw.is_deal:
                faces_of(pool)
            inputs = dict(zip(self._bucket_inputs, key, strict=True))
            self._buckets[key] = self.context.bucketer.buckets(pool, self._aggregates, inputs)
        return self._buckets[key]

    def _hands(self, buckets: Buckets, size: int, deck: Any) -> list[tuple[Counts, Row, int]]:
        """Each possible hand's counts, with the deck that it leaves and its ways."""
        if not self.draw.deck:
            return [([(bucket, 1)], (), copies) for bucket, copies in enumerate(buckets.copies)]
        left, dealt = deck or (buckets.copies, None)
        dealt, forced = dealt or [0] * len(left), {}
        if size > sum(left):
            if not self.context.may_reshuffle:
                raise too_few(size, sum(left), self.context.may_reshuffle)
            if size > (present := sum(buckets.copies) - sum(dealt)):
                raise too_few(size, present)
            forced, size = {bucket: n for bucket, n in enumerate(left) if n}, size - sum(left)
            dealt = [a + b for a, b in zip(dealt, left, strict=True)]
            left = [a - b for a, b in zip(buckets.copies, dealt, strict=True)]
        hands = []
        for taken, ways in self._possible_hands(buckets, left, size):
            rest, out, counts = list(left), list(dealt), dict(forced)
            for bucket, count in taken:
                rest[bucket], out[bucket] = rest[bucket] - count, out[bucket] + count
                counts[bucket] = counts.get(bucket, 0) + count
            after = tuple(rest), tuple(out) if self.context.may_reshuffle else None
            hands.append((sorted(counts.items()), (after,), ways))
        return hands

    def _possible_hands(
        self, buckets: Buckets, left: Sequence[int], size: int
    ) -> list[tuple[Any, int]]:
        self.context.budget.spend(len(left) * len(left) / 20)
        if size == 1:
            return [(((bucket, 1),), copies) for bucket, copies in enumerate(left) if copies]
        counter = AggregateCounter(buckets, left, (size,), True, self.context.budget)
        counter.add_counts(0)
        self.context.budget.spend(len(outcomes := counter.outcomes()) * len(left) / 20)
        return [(taken, ways) for (taken,), ways in outcomes.items()]
