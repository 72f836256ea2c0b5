"""The outcomes of one draw, for whatever the steps before it gave.

What is left of a deck is None when it is full. Otherwise it is how many of each sort remain, and
how many have been dealt in this step.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from balancebook.core.expressions import pools
from balancebook.core.expressions.dice import Die
from balancebook.core.expressions.syntax import Name, Node
from balancebook.core.expressions.things import Pool
from balancebook.engines.budget import Budget
from balancebook.engines.chance.closures import Row, as_thing, holds, quick
from balancebook.engines.chance.readings import Census, Counts, read
from balancebook.engines.chance.script import Script, faces_of, size_of, too_few
from balancebook.engines.chance.sorts import Sorter, Sorts
from balancebook.engines.chance.steps import WHOLE, Draw, Step

Outcomes = tuple[list[tuple[Row, int]], int]  # each with its ways, and all the ways
_REMEMBERED = 20_000


@dataclass
class Tabletop:
    """What all the draws of one calculation share."""

    script: Script
    steps: Sequence[Step]
    budget: Budget
    stops_earlier: bool = False  # exploding dice do
    may_reshuffle: bool | None = None  # None outside a process
    was_cut: bool = False
    rolled: dict[object, dict[Row, Outcomes]] = field(default_factory=dict)
    sorter: Sorter = field(init=False)

    def __post_init__(self) -> None:
        self.sorter = Sorter(self.script, self.steps, self.budget)


class Drawing:
    def __init__(self, draw: Draw, table: Tabletop) -> None:
        self.draw, self.table, script = draw, table, table.script
        self.inputs = script.inputs_of(*draw.nodes)
        deals = [it for it in table.steps if isinstance(it, Draw) and it.deck]
        sharing = [it for it in deals if it.component == draw.component] if draw.deck else [draw]
        readings = (
            it for other in sharing for hand in other.hands for it in hand.readings.values()
        )
        self._readings = list(dict.fromkeys(readings))
        views = [node for it in self._readings for node in it.nodes[:2]]
        self._sorted_by = script.inputs_of(draw.component, *views)
        self._sorts: dict[Row, Sorts] = {}
        self._outcomes: dict[Row, Outcomes] = {}
        # Both sides of an opposed roll are often the same sum. A pool has to stay its own.
        if (
            not self.inputs
            and not draw.is_deal
            and all(it.reducer != WHOLE for it in self._readings)
        ):
            alike = (draw.component, draw.hands[0].size, *draw.hands[0].readings.values())
            self._outcomes = table.rolled.setdefault(alike, {})

    def outcomes(self, inputs: Row) -> Outcomes:
        if (found := self._outcomes.get(inputs)) is None:
            ways = self._ways(dict(zip(self.inputs, inputs, strict=True)))
            found = list(ways.items()), sum(ways.values())
            if len(self._outcomes) < _REMEMBERED:
                self._outcomes[inputs] = found
        return found

    def _value(self, node: Node, known: dict[str, Any]) -> Any:
        is_known = isinstance(node, Name) and node.name in known
        return known[node.name] if is_known else quick(self.table.script.value_of(node))  # type: ignore[union-attr]

    def _ways(self, known: dict[str, Any]) -> dict[Row, int]:
        draw = self.draw
        deck = known[draw.deck[0]] if draw.deck else None
        if draw.guard and not holds(self._value(draw.guard, known)):
            return {(0,) * len(draw.hands[0].readings) + (deck,) * bool(draw.deck): 1}
        sizes = tuple(
            size_of(as_thing(self._value(it.size, known))) if it.size else 1 for it in draw.hands
        )
        sorts = self._sorts_for(known, any(sizes))
        asked = [
            (
                n,
                it,
                pools.how_many_kept(as_thing(self._value(it.keep.count, known))) if it.keep else 0,
                hand,
            )
            for n, hand in enumerate(draw.hands)
            for it in hand.readings.values()
        ]
        if draw.deck or sizes == (1,):
            found: dict[Row, int] = {}
            self.table.budget.spend(8)
            for counts, after, ways in self._hands(sorts, sizes[0], deck):
                self.table.budget.spend(2 + 2 * len(asked) * len(counts))
                row = (
                    tuple([read(sorts, it, kept, counts, hand) for _, it, kept, hand in asked])
                    + after
                )
                found[row] = found.get(row, 0) + ways
            return found
        census = Census(sorts, sorts.copies, sizes, draw.is_deal, self.table.budget)
        places = {hand.number: place for place, hand in enumerate(draw.hands)}
        for place, reading, kept, hand in asked:
            census.add((place, *(places[n] for n in reading.also)), reading, kept, hand)
        return census.outcomes()

    def _sorts_for(self, known: dict[str, Any], is_drawn: bool) -> Sorts:
        if (key := tuple([known[name] for name in self._sorted_by])) not in self._sorts:
            pool = pools.as_pool(as_thing(self._value(self.draw.component, known)))
            if isinstance(pool, Die) and pool.earlier_cut:
                self.table.was_cut = True
                pool = Pool(pool.runs[: pool.earlier_cut if self.table.stops_earlier else None])
            if is_drawn and not self.draw.is_deal:
                faces_of(pool)
            inputs = dict(zip(self._sorted_by, key, strict=True))
            self._sorts[key] = self.table.sorter.sorts(pool, self._readings, inputs)
        return self._sorts[key]

    def _hands(self, sorts: Sorts, size: int, deck: Any) -> list[tuple[Counts, Row, int]]:
        """Each hand in full, with the deck that it leaves."""
        if not self.draw.deck:
            return [([(sort, 1)], (), copies) for sort, copies in enumerate(sorts.copies)]
        left, dealt = deck or (sorts.copies, None)
        dealt, sure = dealt or [0] * len(left), {}
        if size > sum(left):
            if not self.table.may_reshuffle:
                raise too_few(size, sum(left), self.table.may_reshuffle)
            if size > (there := sum(sorts.copies) - sum(dealt)):
                raise too_few(size, there)
            sure, size = {sort: n for sort, n in enumerate(left) if n}, size - sum(left)
            dealt = [a + b for a, b in zip(dealt, left, strict=True)]
            left = [a - b for a, b in zip(sorts.copies, dealt, strict=True)]
        hands = []
        for taken, ways in self._picks(sorts, left, size):
            rest, out, counts = list(left), list(dealt), dict(sure)
            for sort, count in taken:
                rest[sort], out[sort] = rest[sort] - count, out[sort] + count
                counts[sort] = counts.get(sort, 0) + count
            after = tuple(rest), tuple(out) if self.table.may_reshuffle else None
            hands.append((sorted(counts.items()), (after,), ways))
        return hands

    def _picks(self, sorts: Sorts, left: Sequence[int], size: int) -> list[tuple[Any, int]]:
        self.table.budget.spend(len(left) * len(left) / 20)
        if size == 1:
            return [(((sort, 1),), copies) for sort, copies in enumerate(left) if copies]
        census = Census(sorts, left, (size,), True, self.table.budget)
        census.add_counts(0)
        self.table.budget.spend(len(outcomes := census.outcomes()) * len(left) / 20)
        return [(taken, ways) for (taken,), ways in outcomes.items()]
