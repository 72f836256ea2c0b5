"""Facts about a curve of totals: its pattern, and the cheapest way to travel along it."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from balancebook.core.numbers import Number, compare_numbers

_PATTERNS: dict[str, Callable[[int], int]] = {
    "linear": lambda n: n,
    "triangular": lambda n: n * (n + 1) // 2,
    "shifted triangular": lambda n: n * (n - 1) // 2 + 1,
    "shifted triangular, from 0": lambda n: n * (n - 1) // 2,
    "square": lambda n: n * n,
    "doubling": lambda n: 1 << (n - 1),
    "Fibonacci": lambda n: sum(math.comb(n - k, k) for k in range(n + 1)),
}
_FEWEST_FOR_A_PATTERN = 3


def rising_part(totals: Sequence[Number]) -> Sequence[Number]:
    """The totals without any repeats of the last one."""
    end = len(totals)
    while end > 1 and totals[end - 1] == totals[end - 2]:
        end -= 1
    return totals[:end]


def patterns(totals: Sequence[Number]) -> list[tuple[str, Number]]:
    """Each pattern of which the list is a multiple, with the multiplier."""
    totals = rising_part(totals)
    found = []
    if len(totals) < _FEWEST_FOR_A_PATTERN:
        return []
    for name, pattern in _PATTERNS.items():
        times = totals[1] / pattern(2)
        if times and not any(
            compare_numbers(t, times * pattern(n)) for n, t in enumerate(totals, 1)
        ):
            found.append((name, times))
    return found


def cheapest_trips(costs: Mapping[int, Number], distance: int) -> dict[int, tuple[int, ...]]:
    """For each number of turns that can cover the distance exactly, the cheapest moves."""
    # Whole numbers add far faster than fractions.
    scale = math.lcm(*(Fraction(cost).denominator for cost in costs.values()))
    moves = [
        (size, int(Fraction(cost) * scale)) for size, cost in costs.items() if size <= distance
    ]
    best: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
    trips = {}
    for turns in range(1, distance + 1):
        after: dict[int, tuple[int, tuple[int, ...]]] = {}
        for covered, (paid, taken) in best.items():
            for size, cost in moves:
                reached = covered + size
                if reached <= distance and (
                    reached not in after or paid + cost < after[reached][0]
                ):
                    after[reached] = (paid + cost, (*taken, size))
        best = after
        if distance in best:
            trips[turns] = tuple(sorted(best[distance][1], reverse=True))
    return trips
