"""Count the ways to fill hands, a sort of piece at a time, without listing any roll or deal.

Whatever adds up rides in one whole number, each total in its own digits.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import comb
from typing import Any

from balancebook.engines.budget import Budget

_DENSEST_POLYNOMIAL = 1_000_000


@dataclass(frozen=True)
class Adding:
    hand: int
    window: tuple[int, int]  # which pieces count, by their place in the order of the sorts
    gains: Sequence[int]  # for each piece of each sort


@dataclass(frozen=True)
class Folding:
    hands: tuple[int, ...]
    fold: Callable[[Any, int, int], Any]  # from what it was, a sort and how many of it there are
    start: Any


@dataclass
class Filling:
    copies: Sequence[int]
    sizes: tuple[int, ...]
    is_deal: bool
    budget: Budget
    adding: list[Adding] = field(default_factory=list)
    folding: list[Folding] = field(default_factory=list)

    def ways(self) -> dict[tuple[Any, ...], dict[int, int]]:
        """For each end of the folds, and each sum, the number of ways."""
        bits = sum(self.sizes) * sum(self.copies).bit_length()
        self._cost = (
            0.25
            + bits / 2_000
            + max((it.gains[-1].bit_length() for it in self.adding if it.gains), default=0) / 2_000
        )
        if not self.is_deal and not self.folding and (powered := self._by_polynomial()):
            return {(): powered}
        # Once the pieces that count are in, it no longer matters what the rest are.
        spare = 0
        if len(self.sizes) == 1 and not self.folding:
            spare = self.sizes[0] - max((it.window[1] for it in self.adding), default=0)
        self._done = (0,) * len(self.sizes)
        self._states = {(self.sizes, tuple(it.start for it in self.folding)): {0: 1}}
        later = sum(self.copies)
        for sort, copies in enumerate(self.copies):
            later -= copies
            # Fuller hands go first, so that nothing takes from this sort twice.
            for state in sorted(self._states, key=lambda state: sum(state[0])):
                if state[0] != self._done and copies:
                    self._take(state, sort, later, spare)
        return {folds: sums for (room, folds), sums in self._states.items() if room == self._done}

    def _take(self, state: Any, sort: int, later: int, spare: int) -> None:
        (room, folds), sums, cost = state, self._states[state], self._cost
        finishing: dict[int, int] = {}
        for taken, ways in self._choices(room, self.copies[sort], later):
            gain = 0
            for adding in self.adding:
                used = self.sizes[adding.hand] - room[adding.hand]
                first, last = adding.window
                gain += adding.gains[sort] * max(
                    0, min(used + taken[adding.hand], last) - max(used, first)
                )
            left = tuple([had - took for had, took in zip(room, taken, strict=True)])
            if spare and left[0] <= spare:
                rest = comb(later, left[0]) if self.is_deal else later ** left[0]
                finishing[gain] = finishing.get(gain, 0) + ways * rest
                continue
            after = folds and tuple(
                it.fold(was, sort, count) if (count := sum([taken[n] for n in it.hands])) else was
                for it, was in zip(self.folding, folds, strict=True)
            )
            self.budget.spend(3 + len(sums) * cost)
            size = len(into := self._states.setdefault((left, after), {}))
            _pour(sums, into, gain, ways)
            self.budget.spend(len(into) - size)  # for the memory
        for gain, ways in finishing.items():
            self.budget.spend(room[0] + len(sums) * cost)
            _pour(sums, self._states.setdefault((self._done, folds), {}), gain, ways)

    def _choices(
        self, room: tuple[int, ...], copies: int, later: int
    ) -> Iterator[tuple[tuple[int, ...], int]]:
        """How many of one sort each hand takes, not all none, and in how many ways."""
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
        """Dice that only add up are a power of one die's polynomial."""
        (size,), sorts = self.sizes, len(self.copies)
        if size < 4 or sorts < 2 or any(it.window != (0, size) for it in self.adding):
            return {}
        gains = [sum(it.gains[sort] for it in self.adding) for sort in range(sorts)]
        if sorts == 2 and gains[0] != gains[1]:
            (miss, hit), (low, high) = self.copies, gains
            self.budget.spend(size * (2 + 4 * self._cost))
            return {
                low * (size - n) + high * n: comb(size, n) * hit**n * miss ** (size - n)
                for n in range(size + 1)
            }
        length = max(gains) * size + 1
        if length > min(_DENSEST_POLYNOMIAL, 10 * comb(min(size, 50) + sorts - 1, min(size, 50))):
            return {}
        self.budget.spend(4 * length * self._cost)
        from flint import fmpz_poly

        die = [0] * (max(gains) + 1)
        for gain, copies in zip(gains, self.copies, strict=True):
            die[gain] += copies
        return {
            total: int(ways) for total, ways in enumerate((fmpz_poly(die) ** size).coeffs()) if ways
        }


def _pour(sums: dict[int, int], into: dict[int, int], gain: int, ways: int) -> None:
    if ways:
        known = into.get
        for total, weight in sums.items():
            into[total + gain] = known(total + gain, 0) + weight * ways
