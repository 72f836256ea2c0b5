"""Count the ways to fill hands by dynamic programming over the buckets, without listing any hand.

All the sums are packed into one whole number, each in its own digits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import comb, factorial
from typing import Any, NamedTuple

from balancebook.engines.budget import Budget

_DENSEST_POLYNOMIAL = 1_000_000
_MOST_PACKED = 200
# Totals are kept as digits if that takes at most so many bits, and so many digits for each bucket and piece.
_DENSEST_BITS = 100_000
_DENSITY = 20


class SumTerm(NamedTuple):
    """One hand's part of the packed total."""

    hand: int
    window: tuple[int, int]  # the pieces that count, by their position in bucket order
    gains: Sequence[int]  # what one piece of each bucket adds


class FoldTerm(NamedTuple):
    hands: tuple[int, ...]
    fold: Callable[[Any, int, int], Any]  # (state, bucket, copies) -> the next state
    start: Any
    sees_gaps: bool = False  # it may also be told of a bucket that gave no piece, to forget more


@dataclass
class HandCounter:
    copies: Sequence[int]
    sizes: tuple[int, ...]
    is_deal: bool
    budget: Budget
    sum_terms: list[SumTerm] = field(default_factory=list)
    fold_terms: list[FoldTerm] = field(default_factory=list)

    def ways(self) -> dict[tuple[Any, ...], dict[int, int]]:
        """The number of ways, by the folds' final states and then by the packed total."""
        bits = sum(self.sizes) * sum(self.copies).bit_length()
        self._cost = (
            0.25
            + bits / 2_000
            + max((it.gains[-1].bit_length() for it in self.sum_terms if it.gains), default=0)
            / 2_000
        )
        if not self.is_deal and not self.fold_terms and (powered := self._by_polynomial()):
            return {(): powered}
        if (
            len(self.sizes) == 1
            and self.fold_terms
            and not self.sum_terms
            and self.sizes[0] <= _MOST_PACKED
        ):
            return self._by_folds()
        if len(self.sizes) == 1 and not self.fold_terms:
            return {(): sums} if (sums := self._by_sums()) else {}
        self._done = (0,) * len(self.sizes)
        self._states = {(self.sizes, tuple(it.start for it in self.fold_terms)): {0: 1}}
        later = sum(self.copies)
        for bucket, copies in enumerate(self.copies):
            later -= copies
            # Fuller hands go first, so that no state takes from this bucket twice.
            for state in sorted(self._states, key=lambda state: sum(state[0])):
                if state[0] != self._done and copies:
                    self._take(state, bucket, later)
        return {folds: sums for (room, folds), sums in self._states.items() if room == self._done}

    def _by_sums(self) -> dict[int, int]:
        """For one hand. Pieces past every window change no total, so they are counted in one step."""
        read = max([it.window[1] for it in self.sum_terms], default=0)
        highest = sum(
            [max(it.gains, default=0) * (it.window[1] - it.window[0]) for it in self.sum_terms]
        )
        width = self.sizes[0] * (sum(self.copies) + 1).bit_length() + 1
        if (
            read > 1
            and highest * width < _DENSEST_BITS
            and highest < _DENSITY * len(self.copies) * read
        ):
            return self._by_dense_sums(read, width)
        # For each number of pieces so far, the ways to make each total.
        by_used: list[dict[int, int]] = [{0: 1}, *({} for _ in range(read))]
        for used, gains, shares in self._turns(read, by_used):
            sums = by_used[used]
            for count, ways in shares:
                before = len(into := by_used[used + count])
                _add_shifted(sums, into, gains[used + count] - gains[used], ways)
                self.budget.spend(1 + len(sums) * self._cost + len(into) - before)
        return by_used[read]

    def _by_dense_sums(self, read: int, width: int) -> dict[int, int]:
        """The same, with the ways to make each total as digits of one number, `width` bits each."""
        by_used = [1] + [0] * read
        for used, gains, shares in self._turns(read, by_used):
            sums = by_used[used]
            self.budget.spend(len(shares) * (1 + sums.bit_length() * (width + 100) / 500_000))
            for count, ways in shares:
                by_used[used + count] += sums * ways << (gains[used + count] - gains[used]) * width
        sums = by_used[read]
        mask = (1 << width) - 1
        totals = range(sums.bit_length() // width + 1)
        return {total: ways for total in totals if (ways := sums >> total * width & mask)}

    def _turns(
        self, read: int, by_used: Sequence[object]
    ) -> Iterator[tuple[int, list[int], list[tuple[int, int]]]]:
        """For each bucket and each number of pieces that a hand has by then: the gains and the shares."""
        (size,) = self.sizes
        later = sum(self.copies)
        for bucket, copies in enumerate(self.copies if read else ()):
            later -= copies
            # What the first so many places would gain, if this bucket filled them.
            gains = [0] * (read + 1)
            for term in self.sum_terms:
                first, last = term.window
                gain = term.gains[bucket]
                for used in range(first + 1, read + 1) if gain else ():
                    gains[used] += gain * ((used if used < last else last) - first)
            # Fuller hands go first, so that none takes from this bucket twice.
            for used in range(read - 1, -1, -1) if copies else ():
                if by_used[used]:
                    yield used, gains, self._shares(size - used, read - used, copies, later)

    def _shares(self, room: int, unread: int, copies: int, later: int) -> list[tuple[int, int]]:
        """How many of the places still to be read a bucket takes, with the ways. Taking all ends the hand."""
        if self.is_deal:
            fewest = max(1, room - later)
            shares = [(n, comb(copies, n)) for n in range(fewest, min(unread - 1, copies) + 1)]
            ending = sum(
                comb(copies, n) * comb(later, room - n)
                for n in range(unread, min(room, copies) + 1)
            )
            return [*shares, (unread, ending)]
        if not later:
            return [(unread, copies**room)]
        # The hand ends in every way but those that take fewer, which Horner's rule adds up.
        shares = []
        ways = 1
        fewer = 1
        for count in range(1, unread):
            ways = ways * (copies * (room - count + 1)) // count
            shares.append((count, ways))
            fewer = fewer * later + ways
        shares.append((unread, (copies + later) ** room - fewer * later ** (room - unread + 1)))
        return shares

    def _by_folds(self) -> dict[tuple[Any, ...], dict[int, int]]:
        """For one hand. Each state's ways, by how many pieces it has, are the digits of one number.

        That is a generating polynomial. For dice it is exponential, scaled to keep it whole.
        """
        (size,) = self.sizes
        terms = self.fold_terms
        scale = 1 if self.is_deal else factorial(size)
        width = 1 + (sum(self.copies) ** size * scale).bit_length()
        mask = (1 << width * (size + 1)) - 1
        term = _together(terms)
        states = {term.start: scale}
        fold = term.fold
        for bucket, copies in enumerate(self.copies):
            most = min(size, copies) if self.is_deal else size
            self.budget.spend(len(states) * (most + 1) * (1 + len(terms) + width * size / 3_000))
            factors = [(n, copies - n + 1 if self.is_deal else copies) for n in range(1, most + 1)]
            before = states
            states = {}
            known = states.get
            for state, ways in before.items():
                after = fold(state, bucket, 0) if term.sees_gaps else state
                states[after] = known(after, 0) + ways
                for count, factor in factors:
                    if not (ways := ((ways << width) & mask) * factor // count):
                        break
                    after = fold(state, bucket, count)
                    states[after] = known(after, 0) + ways
        return {
            state if len(terms) > 1 else (state,): {0: full}
            for state, ways in states.items()
            if (full := ways >> width * size)
        }

    def _take(self, state: Any, bucket: int, later: int) -> None:
        room, folds = state
        sums = self._states[state]
        cost = self._cost
        for taken, ways in self._choices(room, self.copies[bucket], later):
            gain = 0
            for sum_terms in self.sum_terms:
                used = self.sizes[sum_terms.hand] - room[sum_terms.hand]
                first, last = sum_terms.window
                gain += sum_terms.gains[bucket] * max(
                    0, min(used + taken[sum_terms.hand], last) - max(used, first)
                )
            left = tuple([had - took for had, took in zip(room, taken, strict=True)])
            after = folds and tuple(
                it.fold(was, bucket, count) if (count := sum([taken[n] for n in it.hands])) else was
                for it, was in zip(self.fold_terms, folds, strict=True)
            )
            self.budget.spend(3 + len(sums) * cost)
            size = len(into := self._states.setdefault((left, after), {}))
            _add_shifted(sums, into, gain, ways)
            self.budget.spend(len(into) - size)  # for the memory

    def _choices(
        self, room: tuple[int, ...], copies: int, later: int
    ) -> Iterator[tuple[tuple[int, ...], int]]:
        """How many pieces of one bucket each hand takes, at least one in all, with the ways."""
        if not self.is_deal:
            for count in range(1 if later else room[0], room[0] + 1):
                yield (count,), comb(room[0], count) * copies**count
            return
        fewest = max(1, sum(room) - later)
        ranges = [range(max(0, it - later), min(it, copies) + 1) for it in room]
        for taken in product(*ranges):
            self.budget.spend(0.3)
            if fewest <= sum(taken) <= copies:
                ways = 1
                left = copies
                for count in taken:
                    ways = ways * comb(left, count)
                    left = left - count
                yield taken, ways

    def _by_polynomial(self) -> dict[int, int]:
        """Sums of dice, as a power of one die's generating polynomial. Empty where that is slower."""
        (size,) = self.sizes
        buckets = len(self.copies)
        if size < 4 or buckets < 2 or any(it.window != (0, size) for it in self.sum_terms):
            return {}
        gains = [sum(it.gains[bucket] for it in self.sum_terms) for bucket in range(buckets)]
        if buckets == 2 and gains[0] != gains[1]:
            low, high = gains
            by_hits = two_bucket_ways(self.copies, size, False, self.budget)
            return {low * (size - n) + high * n: ways for n, ways in enumerate(by_hits) if ways}
        length = max(gains) * size + 1
        if length > min(_DENSEST_POLYNOMIAL, 10 * comb(min(size, 50) + buckets - 1, min(size, 50))):
            return {}
        self.budget.spend(4 * length * self._cost)
        from flint import fmpz_poly

        die = [0] * (max(gains) + 1)
        for gain, copies in zip(gains, self.copies, strict=True):
            die[gain] += copies
        return {
            total: int(ways) for total, ways in enumerate((fmpz_poly(die) ** size).coeffs()) if ways
        }


def _together(terms: list[FoldTerm]) -> FoldTerm:
    """One hand's folds as one. For several, its state is a tuple of theirs."""
    if len(terms) == 1:
        return terms[0]

    def fold(states: tuple[Any, ...], bucket: int, count: int) -> tuple[Any, ...]:
        pairs = zip(terms, states, strict=True)
        return tuple(
            [it.fold(was, bucket, count) if count or it.sees_gaps else was for it, was in pairs]
        )

    start = tuple(it.start for it in terms)
    return FoldTerm(terms[0].hands, fold, start, any(it.sees_gaps for it in terms))


def two_bucket_ways(copies: Sequence[int], size: int, is_deal: bool, budget: Budget) -> list[int]:
    """The ways for a hand to have none, one, two and so on from the second of two buckets."""
    miss, hit = copies
    fewest = max(size - miss, 0) if is_deal else 0 if miss else size
    most = min(size, hit) if is_deal else size
    budget.spend((most - fewest + 1) * (3 + size * (miss + hit).bit_length() / 500))
    ways = [0] * (size + 1)
    if is_deal:
        ways[fewest] = comb(hit, fewest) * comb(miss, size - fewest)
    else:
        ways[fewest] = hit**fewest * miss ** (size - fewest)
    # Each follows from the one before, which is quicker than working it out afresh.
    for n in range(fewest, most):
        hits, misses = (hit - n, miss - (size - n) + 1) if is_deal else (hit, miss)
        ways[n + 1] = ways[n] * (hits * (size - n)) // (misses * (n + 1))
    return ways


def _add_shifted(sums: dict[int, int], into: dict[int, int], gain: int, ways: int) -> None:
    """Add `sums` to `into`, with each total raised by `gain` and each weight times `ways`."""
    if ways:
        known = into.get
        for total, weight in sums.items():
            into[total + gain] = known(total + gain, 0) + weight * ways
