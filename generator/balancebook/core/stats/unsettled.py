"""How far a distribution's statistics could move, when some of its results are unsettled."""

from collections.abc import Sequence
from dataclasses import replace

from balancebook.core.numbers import Number
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import OPEN_END, Unsettled, Value

_ANY = float(OPEN_END)


def statistic_of(spread: Distribution, name: str, *arguments: Number) -> Value:
    value: Value = getattr(spread, name)(*arguments)
    if not (unsettled := spread.unsettled) or value.unsettled:
        return value
    if value.number is None:
        return replace(value, unsettled=unsettled.unbounded())
    found = _with_room(spread, value, replace(unsettled, pushed=()), name, *arguments)
    return moved_by(found, [getattr(it, name)(*arguments) for it in unsettled.pushed])


def moved_by(value: Value, pushed: Sequence[Value]) -> Value:
    """Add the room that pushing its inputs shows. The pushes are in pairs, the first of them all."""
    if not pushed or not (own := value.unsettled):
        return value
    if value.number is None or any(it.number is None for it in pushed):
        is_same = value.number is None and all(it.number is None for it in pushed)
        return replace(value, unsettled=None if is_same else own.unbounded())

    def reach(sign: int) -> float:
        moves = [max(sign * (float(it) - float(value)), 0.0) for it in pushed]
        together, *apart = map(max, moves[::2], moves[1::2])
        return max(together, sum(apart))

    room = replace(own, below=own.below + reach(-1), above=own.above + reach(1))
    return replace(value, unsettled=room)


def _with_room(
    spread: Distribution, value: Value, unsettled: Unsettled, name: str, *arguments: Number
) -> Value:
    falling = min(unsettled.below, 1.0)
    rising = min(unsettled.above, 1.0)
    match name:
        case "at_least":
            below = falling
            above = rising
        case "at_most":
            below = rising
            above = falling
        case "exactly":
            below = above = max(falling, rising)
        case "mean" if spread.method == "simulated" and not value.interval and unsettled.above <= 1:
            below = above = 0.0  # it was calculated, though the rest was simulated
        case "mean":
            below = _ANY if falling else 0.0
            above = _ANY if rising else 0.0
        case "sd":
            below, above = (float(value.ends[0]), _ANY) if falling or rising else (0.0, 0.0)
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
    below = min(unsettled.below, low)
    above = min(unsettled.above, 1 - high)
    return replace(chance, unsettled=replace(unsettled, below=below, above=above))


def _shift(spread: Distribution, value: Value, rank: float, ranks: float) -> float:
    """How far a percentile moves if so many percent of the results cross it, one way."""
    if not ranks:
        return 0.0
    if not 0 < rank + ranks < 100 or (other := spread.percentile(rank + ranks)).number is None:
        return _ANY
    end = 1 if ranks > 0 else 0
    return abs(float(other.ends[end] - value.ends[end]))
