"""The joint distribution of the aggregates of one draw's hands.

Each aggregate is encoded for `HandCounter` in the cheapest way that fits it: as a sum, as a fold
over the buckets, or else as the count of every bucket, from which it is computed afterward.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import comb, gcd
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.core.numbers import common_step
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.buckets import Buckets
from balancebook.engines.dice.exact.closures import ValueRow, as_object, unboxed
from balancebook.engines.dice.exact.group_sums import GroupSum
from balancebook.engines.dice.exact.hands import FoldTerm, HandCounter, SumTerm
from balancebook.engines.dice.planning.steps import ONE, WHOLE, Aggregate
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Missing, Pool
from balancebook.language.operations.reducers import Streak

Counts = list[tuple[int, int]]  # each bucket that a hand has pieces from, and how many
# From the folds' final states and the packed total to one aggregate's value.
_Decoder = Callable[[tuple[Any, ...], int], Any]
# The update for each bucket, the starting state, and the value of a final state.
_Fold = tuple[Callable[[Any, int, int], Any], Any, Callable[[Any], Any]]


def read(buckets: Buckets, aggregate: Aggregate, kept: int, counts: Counts, origin: object) -> Any:
    """One aggregate of a hand whose counts are known. `kept` is the k of its TopK."""
    items = buckets.items[aggregate]
    if aggregate.reducer == ONE:
        return items[counts[0][0]]
    if aggregate.top_k:
        ranks = buckets.ranks[aggregate]
        best = []
        if failed := [ranks[bucket] for bucket, _ in counts if isinstance(ranks[bucket], Missing)]:
            return failed[0]
        for bucket, count in sorted(
            counts, key=lambda it: ranks[it[0]], reverse=aggregate.top_k.high_first
        ):
            if kept > 0:
                best.append((bucket, min(count, kept)))
            kept -= count
        counts = best
        origin = object()
    if all(type(items[bucket]) is int for bucket, _ in counts):
        if aggregate.is_sum:
            return sum(items[bucket] * count for bucket, count in counts)
        if aggregate.reducer == WHOLE and aggregate.top_k:
            return tuple(items[bucket] for bucket, count in counts for _ in range(count))
    if not counts and items:
        # An empty hand keeps one run of no copies, so that its fields can still be checked.
        counts = [(0, 0)]
    runs = [(as_object(items[bucket]), n) for bucket, n in counts]
    pool = Pool(tuple(runs), bool(aggregate.top_k), origin)
    try:
        return (
            pool if aggregate.reducer == WHOLE else unboxed(FUNCTIONS[aggregate.reducer].run(pool))
        )
    except DesignError as error:
        return Missing.of(error)


class AggregateCounter:
    """Add each aggregate, and then call `outcomes` for a row of their values with its ways."""

    def __init__(
        self,
        buckets: Buckets,
        copies: Sequence[int],
        sizes: tuple[int, ...],
        is_deal: bool,
        budget: Budget,
        script: ResolvedScript,
    ) -> None:
        self.script = script
        self.buckets = buckets
        self.hand_counter = HandCounter(copies, sizes, is_deal, budget)
        self._decoders: list[_Decoder] = []
        self._counters: dict[object, Callable[[int], Counts]] = {}
        self._place = 1
        self._cost = 1.0

    def add(self, hands: tuple[int, ...], aggregate: Aggregate, kept: int, origin: object) -> None:
        size = sum(self.hand_counter.sizes[hand] for hand in hands)
        items = self.buckets.items[aggregate]
        buckets = self.buckets
        window = (0, size)
        is_windowed = aggregate.top_k is None or buckets.high_first is not None
        if aggregate.top_k and is_windowed:
            first = aggregate.top_k.high_first == buckets.high_first
            window = (0, min(kept, size)) if first else (max(size - kept, 0), size)
        is_rational = all(type(item) in (int, Fraction) for item in items)
        if aggregate.groups:
            self._add_fold(hands, self._over_groups(aggregate, size))
        elif (
            is_rational
            and len(hands) == 1
            and size
            and (end := _end_holding(aggregate, items, size))
        ):
            self._decoders.append(self._sum(hands, end, items))
        elif aggregate.is_sum and is_rational and is_windowed and items:
            self._decoders.append(self._sum(hands, window, items))
        elif not aggregate.top_k and size and (fold := _fold(aggregate, items)):
            self._add_fold(hands, fold, sees_gaps=aggregate.reducer == "longest_run")
        else:
            counts = self._counter(hands, window)
            self._cost += 4 + 2 * min(size, len(items)) * (1 if aggregate.reducer == WHOLE else 3)
            self._decoders.append(
                lambda _, total: read(buckets, aggregate, kept, counts(total), origin)
            )

    def _add_fold(self, hands: tuple[int, ...], fold: _Fold, sees_gaps: bool = False) -> None:
        place = len(self.hand_counter.fold_terms)
        finish = fold[2]
        self.hand_counter.fold_terms.append(FoldTerm(hands, *fold[:2], sees_gaps))
        self._decoders.append(lambda folds, _: finish(folds[place]))

    def _over_groups(self, aggregate: Aggregate, size: int) -> _Fold:
        sums = GroupSum(
            self.script, aggregate, self.buckets.items[aggregate], size, self.hand_counter.budget
        )
        return sums.fold, sums.start, sums.finish

    def add_counts(self, hand: int) -> None:
        """Also give how many pieces of each bucket this hand has."""
        counts = self._counter((hand,), (0, self.hand_counter.sizes[hand]))
        self._cost += 5
        self._decoders.append(lambda _, total: tuple(counts(total)))

    def outcomes(self) -> dict[ValueRow, int]:
        found: dict[ValueRow, int] = {}
        decoders = self._decoders
        for folds, sums in self.hand_counter.ways().items():
            self.hand_counter.budget.spend(len(sums) * self._cost)
            if (
                len(decoders) == 1 and not folds and self._cost == 1
            ):  # one sum, so no two rows are alike
                return {(decoders[0](folds, total),): ways for total, ways in sums.items()}
            for total, ways in sums.items():
                row = tuple([decode(folds, total) for decode in decoders])
                found[row] = found.get(row, 0) + ways
        return found

    def _digits(
        self, hands: tuple[int, ...], window: tuple[int, int], gains: list[int], base: int
    ) -> int:
        """Reserve a digit of this base in the packed total, and return its place value."""
        place = self._place
        self._place = self._place * base
        self.hand_counter.sum_terms += [
            SumTerm(it, window, [gain * place for gain in gains]) for it in hands
        ]
        return place

    def _sum(
        self, hands: tuple[int, ...], window: tuple[int, int], items: Sequence[Any]
    ) -> _Decoder:
        least = min(items)
        pieces = window[1] - window[0]
        above = [item - least for item in items]
        is_whole = all(type(item) is int for item in items)
        step = (gcd(*above) or 1) if is_whole else common_step(list(map(Fraction, above)))
        gains = [int(gain // step) for gain in above]
        base = max(gains) * pieces + 1
        floor = least * pieces
        place = self._digits(hands, window, gains, base)
        if is_whole:
            return lambda _, total: total // place % base * step + floor
        return lambda _, total: unboxed(total // place % base * step + floor)

    def _expect_hands(self, pieces: int) -> None:
        hand_counter = self.hand_counter
        buckets = sum(map(bool, hand_counter.copies))
        pieces = min(pieces, 50)
        if not hand_counter.is_deal:
            hand_counter.budget.expect(5 * comb(max(buckets + pieces - 1, 0), pieces))
        elif pieces == max(hand_counter.sizes):
            hand_counter.budget.expect(5 * comb(buckets, pieces))

    def _counter(self, hands: tuple[int, ...], window: tuple[int, int]) -> Callable[[int], Counts]:
        if (hands, window) not in self._counters:
            width = max(1, (window[1] - window[0]).bit_length())
            buckets = len(self.buckets.copies)
            self._expect_hands(window[1] - window[0])
            self.hand_counter.budget.spend(buckets * buckets * width / 1_000)
            base = 1 << width * buckets
            place = self._digits(
                hands, window, [1 << width * bucket for bucket in range(buckets)], base
            )

            def counts(total: int) -> Counts:
                digits = total // place % base
                found = []
                while digits:
                    bucket = (digits.bit_length() - 1) // width
                    found.append((bucket, digits >> bucket * width))
                    digits &= (1 << bucket * width) - 1
                return found[::-1]

            self._counters[hands, window] = counts
        return self._counters[hands, window]


def _end_holding(aggregate: Aggregate, items: Sequence[Any], size: int) -> tuple[int, int] | None:
    """Where the buckets are in order, the lowest or highest piece is the first or last of the hand."""
    if aggregate.reducer not in ("min", "max") or aggregate.top_k or not items:
        return None
    for is_rising in (True, False):
        if list(items) == sorted(items, reverse=not is_rising):
            return (size - 1, size) if is_rising == (aggregate.reducer == "max") else (0, 1)
    return None


def _fold(aggregate: Aggregate, items: Sequence[Any]) -> _Fold | None:
    """None if the aggregate cannot be updated one bucket at a time."""
    reduction = aggregate.reduction
    if reduction is None or any(isinstance(it, Missing) for it in items):
        return None
    if isinstance(reduction.combines, Streak):
        return _streak_fold(reduction.combines, items) if len(set(items)) == len(items) else None
    if reduction.combines in ("min", "max"):
        pick, worst = (min, max(items)) if reduction.combines == "min" else (max, min(items))
        return lambda was, bucket, _: pick(was, items[bucket]), worst, unboxed
    return None


def _streak_fold(streak: Streak, items: Sequence[Any]) -> _Fold | None:
    """Each bucket has a different value. The state is kept small, because states multiply the work."""
    counts_copies = streak.on_same == "grow"
    if not streak.needs_order and streak.on_other == "grow":
        return lambda was, _, copies: was + (copies if counts_copies else 1), 0, unboxed
    if not streak.needs_order and counts_copies:
        return lambda was, _, copies: copies if copies > was else was, 0, unboxed
    is_ascending = all(type(a) is int is type(b) and a < b for a, b in pairwise(items))
    if not is_ascending or (streak.on_next, streak.on_other) != ("grow", "restart"):
        return None

    def extend(was: tuple[Any, int, int], bucket: int, copies: int) -> tuple[Any, int, int]:
        previous, run, best = was
        if not copies:
            return None, 0, best
        run = (run if previous == items[bucket] - 1 else 0) + (copies if counts_copies else 1)
        return items[bucket], run, run if run > best else best

    return extend, (None, 0, 0), lambda was: was[2]
