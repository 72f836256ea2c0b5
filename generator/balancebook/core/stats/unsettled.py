"""How far a distribution's statistics could move, when some of its results are unsettled."""

from dataclasses import replace

from balancebook.core.numbers import Number
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import OPEN_END, Unsettled, Value

_ANY = float(OPEN_END)


def statistic_of(spread: Distribution, name: str, *arguments: Number) -> Value:
    value: Value = getattr(spread, name)(*arguments)
    if not (unsettled := spread.unsettled):
        return value
    if value.number is None:
        return replace(value, unsettled=Unsettled(unsettled.message, unsettled.hint))
    falling, rising = min(unsettled.below, 1.0), min(unsettled.above, 1.0)
    match name:
        case "at_least":
            below, above = falling, rising
        case "at_most":
            below, above = rising, falling
        case "exactly":
            below = above = max(falling, rising)
        case "mean":
            below, above = (_ANY if falling else 0.0), (_ANY if rising else 0.0)
        case "sd":
            below, above = float(value.ends[0]), _ANY
        case _:
            ranks = {"min": 0.0, "median": 50.0, "max": 100.0}
            rank = ranks[name] if name in ranks else float(arguments[0])
            below = _shift(spread, value, rank, -100 * falling)
            above = _shift(spread, value, rank, 100 * rising)
    if name in ("at_least", "at_most", "exactly"):
        return chance_with_room(value, replace(unsettled, below=below, above=above))
    return replace(value, unsettled=replace(unsettled, below=below, above=above))


def chance_with_room(chance: Value, unsettled: Unsettled) -> Value:
    """A chance cannot move below 0 or above 1."""
    if chance.number is None:
        return replace(chance, unsettled=unsettled)
    low, high = map(float, chance.ends)
    below, above = min(unsettled.below, low), min(unsettled.above, 1 - high)
    return replace(chance, unsettled=replace(unsettled, below=below, above=above))


def _shift(spread: Distribution, value: Value, rank: float, ranks: float) -> float:
    """How far a percentile moves if so many percent of the results cross it, one way."""
    if not ranks:
        return 0.0
    if not 0 < rank + ranks < 100 or (other := spread.percentile(rank + ranks)).number is None:
        return _ANY
    end = 1 if ranks > 0 else 0
    return abs(float(other.ends[end] - value.ends[end]))
