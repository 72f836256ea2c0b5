"""Count the ways to take two piles from a bag, by what the piles add up to."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

PileSizes = tuple[int, int]
# For each pair of pile sizes, the number of ways to reach each total.
WaysBySizes = dict[PileSizes, dict[int, float]]

# Long counts are kept as several 48-bit digits. A piece at most triples a digit, so
# nine pieces fit in an int64 between carries, and the first 36 need no carry at all.
_DIGIT_BITS = 48
_PIECES_PER_CARRY = 9
_PIECES_IN_ONE_DIGIT = 4 * _PIECES_PER_CARRY
_MOST_CELLS = 16_000_000
_MOST_BITS = 3_000
_FLOAT_BITS = 1_000
# The cost of one operation in Python, in operations on an array's elements.
PYTHON_STEP = 200


@dataclass(frozen=True)
class Piles:
    """Each type of piece adds `first` to the total in one pile, `second` in the other."""

    counts: Sequence[int]
    first: Sequence[int]
    second: Sequence[int]
    sizes: Sequence[PileSizes]

    @cached_property
    def largest(self) -> PileSizes:
        return max(size for size, _ in self.sizes), max(size for _, size in self.sizes)

    @cached_property
    def smallest(self) -> PileSizes:
        return min(size for size, _ in self.sizes), min(size for _, size in self.sizes)

    @cached_property
    def width(self) -> int:
        rows, columns = self.largest
        first = top_sum(zip(self.first, self.counts, strict=True), rows)
        return first + top_sum(zip(self.second, self.counts, strict=True), columns) + 1

    @cached_property
    def bits(self) -> int:
        """The bits in the largest count that the table will hold."""
        pieces = sum(self.counts)
        rows, columns = self.largest
        # The count peaks where the two piles and the rest are as even as the sizes allow.
        small, large = sorted((rows, columns))
        small = min(small, pieces // 3)
        large = min(large, (pieces - small) // 2)
        return (math.comb(pieces, small) * math.comb(pieces - small, large)).bit_length()

    @property
    def digits(self) -> int:
        """The top digit is never carried from, so it may fill an int64."""
        return 1 + max(0, math.ceil((self.bits - 63) / _DIGIT_BITS))

    def table_cost(self, exact: bool) -> float:
        """The operations that `by_table` needs."""
        rows, columns = self.largest
        cells = (rows + 1) * (columns + 1) * self.width * (self.digits if exact else 1)
        if cells > _MOST_CELLS or self.bits > (_MOST_BITS if exact else _FLOAT_BITS):
            return math.inf
        reading = len(self.sizes) * self.width * PYTHON_STEP
        return sum(self.counts) * (cells + 20 * PYTHON_STEP) + reading


def top_sum(runs: Iterable[tuple[int, int]], how_many: int) -> int:
    """The total of the highest few pieces, given (value, count) pairs."""
    total = 0
    for value, count in sorted(runs, reverse=True):
        kept = min(count, how_many)
        total += value * kept
        how_many -= kept
    return total


def by_table(piles: Piles, exact: bool) -> WaysBySizes:
    """A dense table over the total and both piles' sizes, with a shift-and-add for each piece.

    The total comes first, so that a shift is one offset in contiguous memory. A spare row and
    column catch the piles that grow too large.
    """
    rows, columns = (size + 1 for size in piles.largest)
    shape = (piles.width, columns + 1 if columns > 1 else 1, rows + 1)
    total_step = shape[1] * shape[2]
    scratch, *digits = np.zeros(
        (1 + (piles.digits if exact else 1), *shape), np.int64 if exact else float
    )
    digits[0][0, 0, 0] = 1
    placed = 0
    pieces = sum(piles.counts)
    reach = 1
    # Small pieces go first, which keeps the filled part of the table short for longest.
    for first, second, count in sorted(zip(piles.first, piles.second, piles.counts, strict=True)):
        shifts = [first * total_step + 1]
        if columns > 1:
            shifts.append(second * total_step + shape[2])
        for _ in range(count):
            reach = min(reach + max(first, second), piles.width)
            for n in range(1 if placed < _PIECES_IN_ONE_DIGIT else len(digits)):
                _add_shifted(digits[n][:reach].reshape(-1), shifts, scratch[:reach].reshape(-1))
                scratch[:reach, columns:] = scratch[:reach, :, rows:] = 0
                digits[n], scratch = scratch, digits[n]
            placed += 1
            if _PIECES_IN_ONE_DIGIT <= placed < pieces and placed % _PIECES_PER_CARRY == 0:
                _carry([digit[:reach] for digit in digits], scratch[:reach])
    return {(n, m): _read_row([digit[:, m, n] for digit in digits]) for n, m in piles.sizes}


def _add_shifted(before: NDArray[Any], shifts: list[int], after: NDArray[Any]) -> None:
    """Fill `after` with `before` plus each shifted copy of it, in one pass for each shift."""
    first, *others = shifts
    after[:first] = before[:first]
    np.add(before[first:], before[:-first], out=after[first:])
    for shift in others:
        after[shift:] += before[:-shift]


def _carry(digits: list[NDArray[Any]], scratch: NDArray[Any]) -> None:
    for lower, higher in pairwise(digits):
        higher += np.right_shift(lower, _DIGIT_BITS, out=scratch)
        lower &= (1 << _DIGIT_BITS) - 1


def _read_row(digits: list[NDArray[Any]]) -> dict[int, float]:
    (totals,) = reduce(np.logical_or, digits).nonzero()
    counts = digits[-1][totals].tolist()
    for digit in reversed(digits[:-1]):
        lower = digit[totals].tolist()
        counts = [(a << _DIGIT_BITS) + b for a, b in zip(counts, lower, strict=True)]
    return dict(zip(totals.tolist(), counts, strict=True))


def by_piece_type(piles: Piles, budget: float) -> WaysBySizes | None:
    """Follow only the totals that occur, one type of piece at a time. This suits values that lie far apart.

    It gives up, with None, once it has spent its budget of operations.
    """
    if piles.bits > _MOST_BITS:
        return None
    rows, columns = piles.largest
    fewest_first, fewest_second = piles.smallest
    fewest = min(map(sum, piles.sizes))
    most = max(map(sum, piles.sizes))
    left = sum(piles.counts)
    ways: WaysBySizes = {(0, 0): {0: 1}}
    for first, second, count in zip(piles.first, piles.second, piles.counts, strict=True):
        left -= count
        after: WaysBySizes = defaultdict(lambda: defaultdict(int))
        for (row, column), totals in ways.items():
            for i in range(max(0, fewest_first - left - row), min(count, rows - row) + 1):
                least = max(0, fewest_second - left - column, fewest - left - row - i - column)
                for j in range(
                    least, min(count - i, columns - column, most - row - i - column) + 1
                ):
                    budget -= (len(totals) + 5) * PYTHON_STEP
                    if budget < 0:
                        return None
                    picks = math.comb(count, i) * math.comb(count - i, j)
                    shift = i * first + j * second
                    target = after[row + i, column + j]
                    for total, number in totals.items():
                        target[total + shift] += number * picks
        ways = after
    return {sizes: dict(ways[sizes]) for sizes in piles.sizes}
