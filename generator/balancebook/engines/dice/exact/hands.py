"""Count the ways to fill hands by dynamic programming over the buckets, without listing any hand.

All the sums are packed into one whole number, each in its own digits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import comb, factorial
from typing import Any

from balancebook.engines.budget import Budget

_DENSEST_POLYNOMIAL = 1_000_000
_MOST_PACKED = 200


@dataclass(frozen=True)
class SumTerm:
    """One hand's part of the packed total."""

    hand: int
    window: tuple[int, int]  # the pieces that count, by their position in bucket order
    gains: Sequence[int]  # what one piece of each bucket adds


@dataclass(frozen=True)
class FoldTerm:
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
        (size,), later = self.sizes, sum(self.copies)
        read = max((it.window[1] for it in self.sum_terms), default=0)
        # For each number of pieces so far, the ways to make each total.
        by_used: list[dict[int, int]] = [{0: 1}, *({} for _ in range(read))]
        for bucket, copies in enumerate(self.copies if read else ()):
            later -= copies
            # What the first so many places would gain, if this bucket filled them.
            gains = [0] * (read + 1)
            for term in self.sum_terms:
                (first, last), gain = term.window, term.gains[bucket]
                for used in range(first + 1, read + 1) if gain else ():
                    gains[used] += gain * (min(used, last) - first)
            # Fuller hands go first, so that none takes from this bucket twice.
            for used in range(read - 1, -1, -1) if copies else ():
                if sums := by_used[used]:
                    for count, ways in self._shares(size - used, read - used, copies, later):
                        before = len(into := by_used[used + count])
                        _add_shifted(sums, into, gains[used + count] - gains[used], ways)
                        self.budget.spend(1 + len(sums) * self._cost + len(into) - before)
        return by_used[read]

    def _shares(self, room: int, unread: int, copies: int, later: int) -> list[tuple[int, int]]:
        """How many of the places still to be read a bucket takes, with the ways. Taking all ends the hand."""
        fewest = max(1, room - later) if self.is_deal else 1 if later else room
        if self.is_deal:
            shares = [(n, comb(copies, n)) for n in range(fewest, min(unread - 1, copies) + 1)]
            ending = sum(
                comb(copies, n) * comb(later, room - n)
                for n in range(unread, min(room, copies) + 1)
            )
        else:
            shares = [(n, comb(room, n) * copies**n) for n in range(fewest, unread)]
            # Every way, less those that take fewer.
            fewer = sum(comb(room, n) * copies**n * later ** (room - n) for n in range(unread))
            ending = (copies + later) ** room - fewer
        return [*shares, (unread, ending)]

    def _by_folds(self) -> dict[tuple[Any, ...], dict[int, int]]:
        """For one hand. Each state's ways, by how many pieces it has, are the digits of one number.

        That is a generating polynomial. For dice it is exponential, scaled to keep it whole.
        """
        (size,), terms = self.sizes, self.fold_terms
        scale = 1 if self.is_deal else factorial(size)
        width = 1 + (sum(self.copies) ** size * scale).bit_length()
        mask, states = (1 << width * (size + 1)) - 1, {tuple(it.start for it in terms): scale}
        for bucket, copies in enumerate(self.copies):
            most = min(size, copies) if self.is_deal else size
            self.budget.spend(len(states) * (most + 1) * (1 + len(terms) + width * size / 3_000))
            before, states = states, {}
            for folds, ways in before.items():
                for count in range(most + 1):
                    if count:
                        ways = (
                            ((ways << width) & mask)
                            * (copies - count + 1 if self.is_deal else copies)
                            // count
                        )
                    if not ways:
                        break
                    after = tuple(
                        [
                            it.fold(was, bucket, count) if count or it.sees_gaps else was
                            for it, was in zip(terms, folds, strict=True)
                        ]
                    )
                    states[after] = states.get(after, 0) + ways
        return {
            folds: {0: full} for folds, ways in states.items() if (full := ways >> width * size)
        }

    def _take(self, state: Any, bucket: int, later: int) -> None:
        (room, folds), sums, cost = state, self._states[state], self._cost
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
                ways, left = 1, copies
                for count in taken:
                    ways, left = ways * comb(left, count), left - count
                yield taken, ways

    def _by_polynomial(self) -> dict[int, int]:
        """Sums of dice, as a power of one die's generating polynomial. Empty where that is slower."""
        (size,), buckets = self.sizes, len(self.copies)
        if size < 4 or buckets < 2 or any(it.window != (0, size) for it in self.sum_terms):
            return {}
        gains = [sum(it.gains[bucket] for it in self.sum_terms) for bucket in range(buckets)]
        if buckets == 2 and gains[0] != gains[1]:
            (miss, hit), (low, high) = self.copies, gains
            self.budget.spend(size * (2 + 4 * self._cost))
            return {
                low * (size - n) + high * n: comb(size, n) * hit**n * miss ** (size - n)
                for n in range(size + 1)
            }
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


def _add_shifted(sums: dict[int, int], into: dict[int, int], gain: int, ways: int) -> None:
    """Add `sums` to `into`, with each total raised by `gain` and each weight times `ways`."""
    if ways:
        known = into.get
        for total, weight in sums.items():
            into[total + gain] = known(total + gain, 0) + weight * ways
