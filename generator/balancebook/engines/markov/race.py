"""Who wins a race in which each player follows the same chain alone."""

from fractions import Fraction
from typing import Any

from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value


def wins(steps: Distribution, players: int) -> list[Value]:
    """A seat wins if those before it take longer, and those after it at least as long."""
    if steps.rest**players > 1e-10:
        reason = "the race is too long to follow to its end"
        return [Value.out_of_reach(reason, "shorten it, or leave that case out")] * players
    is_exact = steps.method == "exact"
    shares = [
        Fraction(int(w), int(steps.total)) if is_exact else w / steps.total for w in steps.weights
    ]
    found: list[Any] = [0] * players
    longer: Any = Fraction(0) if is_exact else steps.rest
    for share in reversed(shares):
        for seat in range(players):
            found[seat] += share * longer**seat * (longer + share) ** (players - 1 - seat)
        longer += share
    return [Value.of(min(chance, 1.0) if not is_exact else chance) for chance in found]
