"""Every way that the readings of some hands can come out."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise
from math import comb, gcd
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.core.expressions.functions import FUNCTIONS
from balancebook.core.expressions.things import Missing, Pool
from balancebook.core.numbers import common_step
from balancebook.engines.budget import Budget
from balancebook.engines.chance.closures import Row, as_thing, quick
from balancebook.engines.chance.hands import Adding, Filling, Folding
from balancebook.engines.chance.sorts import Sorts
from balancebook.engines.chance.steps import ONE, WHOLE, Reading

Counts = list[tuple[int, int]]  # each sort that is there, and how many
_Decoder = Callable[[tuple[Any, ...], int], Any]


def read(sorts: Sorts, reading: Reading, kept: int, counts: Counts, origin: object) -> Any:
    """One reading of one hand that is known in full."""
    items = sorts.items[reading]
    if reading.reducer == ONE:
        return items[counts[0][0]]
    if reading.keep:
        ranks, best = sorts.ranks[reading], []
        if failed := [ranks[sort] for sort, _ in counts if isinstance(ranks[sort], Missing)]:
            return failed[0]
        for sort, count in sorted(
            counts, key=lambda it: ranks[it[0]], reverse=reading.keep.high_first
        ):
            best += [(sort, min(count, kept))] * (kept > 0)
            kept -= count
        counts, origin = best, object()
    if all(type(items[sort]) is int for sort, _ in counts):
        if reading.reducer in ("sum", "count"):
            return sum(items[sort] * count for sort, count in counts)
        if reading.reducer == WHOLE and reading.keep:
            return tuple(items[sort] for sort, count in counts for _ in range(count))
    # An empty hand still says what fields its pieces would have.
    runs = [(as_thing(items[sort]), n) for sort, n in counts or [(0, 0)][: len(items)]]
    pool = Pool(tuple(runs), bool(reading.keep), origin)
    try:
        return pool if reading.reducer == WHOLE else quick(FUNCTIONS[reading.reducer].run(pool))
    except DesignError as error:
        return Missing(error.problems[0].message)


class Census:
    """Add the readings, and then ask for the outcomes."""

    def __init__(
        self,
        sorts: Sorts,
        copies: Sequence[int],
        sizes: tuple[int, ...],
        is_deal: bool,
        budget: Budget,
    ) -> None:
        self.sorts, self.filling = sorts, Filling(copies, sizes, is_deal, budget)
        self._decoders: list[_Decoder] = []
        self._counters: dict[object, Callable[[int], Counts]] = {}
        self._place, self._cost = 1, 1.0

    def add(self, hands: tuple[int, ...], reading: Reading, kept: int, origin: object) -> None:
        size = sum(self.filling.sizes[hand] for hand in hands)
        items, sorts = self.sorts.items[reading], self.sorts
        window, is_windowed = (0, size), reading.keep is None or sorts.high_first is not None
        if reading.keep and is_windowed:
            first = reading.keep.high_first == sorts.high_first
            window = (0, min(kept, size)) if first else (max(size - kept, 0), size)
        is_rational = all(type(item) in (int, Fraction) for item in items)
        if reading.reducer in ("sum", "count") and is_rational and is_windowed and items:
            self._decoders.append(self._sum(hands, window, items))
        elif not reading.keep and size and (fold := _fold(reading.reducer, items)):
            place, finish = len(self.filling.folding), fold[2]
            self.filling.folding.append(Folding(hands, *fold[:2]))
            self._decoders.append(lambda folds, _: finish(folds[place]))
        else:
            counts = self._counter(hands, window)
            self._cost += 4 + 2 * min(size, len(items)) * (1 if reading.reducer == WHOLE else 3)
            self._decoders.append(
                lambda _, total: read(sorts, reading, kept, counts(total), origin)
            )

    def add_counts(self, hand: int) -> None:
        counts = self._counter((hand,), (0, self.filling.sizes[hand]))
        self._cost += 5
        self._decoders.append(lambda _, total: tuple(counts(total)))

    def outcomes(self) -> dict[Row, int]:
        found: dict[Row, int] = {}
        decoders = self._decoders
        for folds, sums in self.filling.ways().items():
            self.filling.budget.spend(len(sums) * self._cost)
            for total, ways in sums.items():
                row = tuple([decode(folds, total) for decode in decoders])
                found[row] = found.get(row, 0) + ways
        return found

    def _digits(
        self, hands: tuple[int, ...], window: tuple[int, int], gains: list[int], base: int
    ) -> int:
        place, self._place = self._place, self._place * base
        self.filling.adding += [
            Adding(it, window, [gain * place for gain in gains]) for it in hands
        ]
        return place

    def _sum(
        self, hands: tuple[int, ...], window: tuple[int, int], items: Sequence[Any]
    ) -> _Decoder:
        least, pieces = min(items), window[1] - window[0]
        above = [item - least for item in items]
        is_whole = all(type(item) is int for item in items)
        step = (gcd(*above) or 1) if is_whole else common_step(list(map(Fraction, above)))
        gains = [int(gain // step) for gain in above]
        base, floor = max(gains) * pieces + 1, least * pieces
        place = self._digits(hands, window, gains, base)
        if is_whole:
            return lambda _, total: total // place % base * step + floor
        return lambda _, total: quick(total // place % base * step + floor)

    def _expect_hands(self, pieces: int) -> None:
        filling = self.filling
        sorts, pieces = sum(map(bool, filling.copies)), min(pieces, 50)
        if not filling.is_deal:
            filling.budget.expect(5 * comb(max(sorts + pieces - 1, 0), pieces))
        elif pieces == max(filling.sizes):
            filling.budget.expect(5 * comb(sorts, pieces))

    def _counter(self, hands: tuple[int, ...], window: tuple[int, int]) -> Callable[[int], Counts]:
        if (hands, window) not in self._counters:
            width, sorts = max(1, (window[1] - window[0]).bit_length()), len(self.sorts.copies)
            self._expect_hands(window[1] - window[0])
            self.filling.budget.spend(sorts * sorts * width / 1_000)
            base = 1 << width * sorts
            place = self._digits(hands, window, [1 << width * sort for sort in range(sorts)], base)

            def counts(total: int) -> Counts:
                digits, found = total // place % base, []
                while digits:
                    sort = (digits.bit_length() - 1) // width
                    found.append((sort, digits >> sort * width))
                    digits &= (1 << sort * width) - 1
                return found[::-1]

            self._counters[hands, window] = counts
        return self._counters[hands, window]


def _fold(
    reducer: str, items: Sequence[Any]
) -> tuple[Callable[[Any, int, int], Any], Any, Callable[[Any], Any]] | None:
    """How to update a reading as each sort arrives, where it starts, and how to finish it."""
    if reducer in (ONE, WHOLE, "sum", "count") or any(isinstance(it, Missing) for it in items):
        return None
    if reducer in ("min", "max"):
        pick, worst = (min, max(items)) if reducer == "min" else (max, min(items))
        return lambda was, sort, _: pick(was, items[sort]), worst, quick
    if len(set(items)) < len(items):
        return None
    if reducer == "distinct":
        return lambda was, *_: was + 1, 0, quick
    if reducer == "largest_set":
        return lambda was, _, count: max(was, count), 0, quick
    if any(type(a) is not int or type(b) is not int or a > b for a, b in pairwise(items)):
        return None

    def extend(was: tuple[Any, int, int], sort: int, _: int) -> tuple[Any, int, int]:
        run = was[1] + 1 if was[0] == items[sort] - 1 else 1
        return items[sort], run, max(run, was[2])

    return extend, (None, 0, 0), lambda was: was[2]
