"""Payoff tables, equilibria, and the proof that every answer must pass."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from balancebook.core.numbers import Number

_DENOMINATOR_BITS = 200
_BITS_IN_ALL = 8_000
_DIGITS_KEPT = 14

PayoffMatrix = Sequence[Sequence[Fraction]]
WholeTable = Sequence[Sequence[int]]
# How often each option is played, as the smallest whole numbers in that proportion.
Oddments = tuple[int, ...]
Equilibrium = tuple[Oddments, Oddments]
Ranges = tuple[tuple[Fraction, Fraction], ...]


@dataclass(frozen=True)
class Solution:
    """A field is None if it was too much work to find."""

    chosen: Equilibrium
    count: int | None  # of extreme equilibria
    listed: tuple[Equilibrium, ...]  # the chosen one first, and perhaps not all
    ranges: tuple[Ranges, Ranges] | None  # of each option's use, over all equilibria


def in_whole_numbers(table: PayoffMatrix) -> list[list[int]]:
    """The table scaled to whole numbers, which changes nobody's best play."""
    scale = math.lcm(*{cell.denominator for row in table for cell in row})
    return [[cell.numerator * (scale // cell.denominator) for cell in row] for row in table]


def rounding_step(payoffs: Collection[Number], options: int) -> Fraction | None:
    """What to round the payoffs to, if they are not all fractions short enough to solve exactly."""
    most_bits = max(_DENOMINATOR_BITS, _BITS_IN_ALL // options)
    common = 1
    for denominator in {0 if isinstance(it, float) else it.denominator for it in payoffs}:
        common = math.lcm(common, denominator)
        if not common or common.bit_length() > most_bits:
            largest = max(abs(float(it)) for it in payoffs) or 1.0
            return Fraction(10) ** (math.floor(math.log10(largest)) - _DIGITS_KEPT)
    return None


def rounded(payoff: Number, step: Fraction | None) -> Fraction:
    return round(Fraction(payoff) / step) * step if step else Fraction(payoff)


def transposed(table: WholeTable) -> list[list[int]]:
    return [list(column) for column in zip(*table, strict=True)]


def positive(table: WholeTable, sign: int = 1) -> list[list[int]]:
    """The table, or its negative, shifted so that its lowest payoff is 1."""
    shift = 1 - min(map(min, table)) if sign > 0 else 1 + max(map(max, table))
    return [[shift + sign * cell for cell in row] for row in table]


def smallest(weights: Sequence[int]) -> Oddments:
    divisor = math.gcd(*weights)
    return tuple(weight // divisor for weight in weights)


def shares(oddments: Oddments) -> tuple[Fraction, ...]:
    total = sum(oddments)
    return tuple(Fraction(oddment, total) for oddment in oddments)


def dot(one: Sequence[int], other: Sequence[int]) -> int:
    return sum(map(mul, one, other))


def expected(table: PayoffMatrix, equilibrium: Equilibrium) -> Fraction:
    rows, columns = equilibrium
    played = [[table[i][j] for j, y in enumerate(columns) if y] for i, x in enumerate(rows) if x]
    scale = math.lcm(*{cell.denominator for row in played for cell in row})
    weights = list(filter(None, columns))
    total = dot(list(filter(None, rows)), [dot(row, weights) for row in in_whole_numbers(played)])
    return Fraction(total, scale * sum(rows) * sum(columns))


def is_best_reply(table: WholeTable, own: Oddments, other: Oddments, sign: int = 1) -> bool:
    """Whether every row in use earns as much against the other's mix as any row could."""
    if min(*own, *other) < 0 or not any(own) or not any(other):
        return False
    earnings = [sign * dot(row, other) for row in table]
    best = max(earnings)
    return all(earned == best for earned, oddment in zip(earnings, own, strict=True) if oddment)


def prove(first: WholeTable, second: WholeTable, found: Equilibrium, sign: int = 1) -> None:
    """Raise unless neither player gains by switching. Each table has its own player's options as rows."""
    if not is_best_reply(first, *found) or not is_best_reply(second, *found[::-1], sign):
        raise RuntimeError("the solver gave an equilibrium that fails its proof")


def ranges_over(mixes: Sequence[Oddments]) -> Ranges:
    uses = zip(*map(shares, dict.fromkeys(mixes)), strict=True)
    return tuple((min(use), max(use)) for use in uses)
