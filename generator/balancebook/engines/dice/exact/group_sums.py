"""A sum over every group of a hand, such as Cribbage's fifteens, built up one bucket at a time.

The state is the sum so far, and the groups begun that could still add to it. A group is known only
by the fields that the sum reads, so most hands share a state.
"""

from collections.abc import Sequence
from functools import cache
from math import comb
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import Compiler, as_object, holds, unboxed
from balancebook.engines.dice.planning.steps import Aggregate
from balancebook.engines.dice.resolved import PIECE, ResolvedScript
from balancebook.language import syntax
from balancebook.language.objects import Missing, definite
from balancebook.language.operations import groups

# A group's size, total, low and high, with 0 for each that does not matter.
PieceGroup = tuple[Any, ...]
State = tuple[Any, frozenset[tuple[PieceGroup, int]]]


class GroupSum:
    start: State = (0, frozenset())

    def __init__(
        self,
        script: ResolvedScript,
        aggregate: Aggregate,
        values: Sequence[Any],
        hand: int,
        budget: Budget,
    ) -> None:
        assert aggregate.groups
        size = aggregate.groups.size
        gain = aggregate.groups.gain
        self.values = values
        self.budget = budget
        self.is_count = aggregate.reducer == "count"
        self.size = size and groups.group_size(script.value_of(size))
        self.most = min(self.size or hand, hand)
        read = {it.name for it in syntax.walk(gain) if isinstance(it, syntax.Field)}
        self.reads = [it in read for it in groups.FIELDS]
        self.reads[0] |= bool(self.size)
        numbers = [it for it in values if not isinstance(it, Missing)]
        self.reach = self.most * max(map(abs, numbers), default=0)
        self.closure = Compiler(script, [PIECE.name], budget).closure(gain)
        self.gain = cache(self._gain)
        self.can_gain = cache(self._can_gain)
        self.moves = cache(self._moves)

    def _gain(self, group: PieceGroup) -> Any:
        if self.size and group[0] != self.size:
            return 0
        self.budget.spend(15)
        try:
            found = self.closure((groups.group(*group),))
            return int(holds(found)) if self.is_count else unboxed(definite(as_object(found)))
        except DesignError as error:
            return Missing.of(error)

    def _grown(self, group: PieceGroup | None, bucket: int, more: int) -> PieceGroup | None:
        """None if no hand could hold it."""
        value = self.values[bucket]
        reads = self.reads
        size, total, low, high = group or (0, 0, value, value)
        size = size + more * reads[0]
        total = total + more * value * reads[1]
        if size > self.most or abs(total) > self.reach:
            return None
        return size, total, min(low, value) if reads[2] else 0, max(high, value) if reads[3] else 0

    def _can_gain(self, group: PieceGroup, bucket: int) -> bool:
        """Whether pieces from this bucket on could make it a group that adds something."""
        self.budget.spend(2)
        for later in range(bucket, len(self.values)):
            if not isinstance(self.values[later], Missing) and (
                grown := self._grown(group, later, 1)
            ):
                if self.gain(grown) != 0 or (grown != group and self.can_gain(grown, later)):
                    return True
        return False

    def _moves(
        self, group: PieceGroup | None, bucket: int, copies: int
    ) -> tuple[Any, list[tuple[PieceGroup, int]]]:
        """What one such group adds with these pieces, and the groups that it leaves begun."""
        gained = 0
        begun = [(group, 1)] if group else []
        for more in range(1, copies + 1):
            if grown := self._grown(group, bucket, more):
                if isinstance(gain := self.gain(grown), Missing):
                    return gain, []
                gained += gain * comb(copies, more)
                begun.append((grown, comb(copies, more)))
        return gained, [it for it in begun if self.can_gain(it[0], bucket + 1)]

    def fold(self, state: State, bucket: int, copies: int) -> State:
        total, begun = state
        if isinstance(total, Missing) or isinstance(self.values[bucket], Missing):
            return total if isinstance(total, Missing) else self.values[bucket], frozenset()
        self.budget.spend(1 + len(begun) * 0.7)
        found: dict[PieceGroup, int] = {}
        for group, times in ((None, 1), *begun):
            gained, onward = self.moves(group, bucket, copies)
            if type(gained) is Missing:
                return gained, frozenset()
            total += gained * times
            for grown, ways in onward:
                found[grown] = found.get(grown, 0) + ways * times
        return total, frozenset(found.items())

    @staticmethod
    def finish(state: State) -> Any:
        return unboxed(state[0])
