"""The operations of a tally that carry something from one outcome to the next.

Each takes its state and this outcome's slices, and gives its next state and a slice of its own.
"""

from math import inf
from typing import Any

from balancebook.core.errors import refuse
from balancebook.engines.dice.exact.closures import as_object, unboxed
from balancebook.engines.dice.exact.slices import PoolSlice
from balancebook.engines.dice.planning.steps import Stage
from balancebook.language.objects import definite
from balancebook.language.operations import arithmetic, groups

# The outcome after the last, which has no pieces.
END = object()


def _number(item: Any) -> Any:
    return item if type(item) is int else unboxed(definite(as_object(item)))


def advance(
    stage: Stage, state: Any, given: list[PoolSlice], outcome: Any, high_first: bool
) -> tuple[Any, PoolSlice]:
    if stage.count:
        return _sorted(state, given[0], high_first)
    if stage.function == "runs":
        return _runs(state or frozenset(), given[0], outcome, high_first)
    return _compared(stage.function, state or 0, given, outcome, high_first)


def _sorted(wanted: float, pieces: PoolSlice, high_first: bool) -> tuple[float, PoolSlice]:
    """Its state is how many more are wanted, or infinity if all are."""
    kept = []
    for item, n in sorted(
        [it for it in pieces if it[1]], key=lambda it: _number(it[0]), reverse=high_first
    ):
        if wanted:
            kept.append((item, int(min(n, wanted))))
            wanted -= kept[-1][1]
    return wanted, kept


def _runs(
    open_rows: frozenset[Any], pieces: PoolSlice, outcome: Any, high_first: bool
) -> tuple[frozenset[Any], PoolSlice]:
    """A run is given out once the outcomes have passed the number that would lengthen it."""
    still_open = set[Any]()
    ended = []
    for low, size in groups.rows_of({*open_rows, *(_number(it) for it, n in pieces if n)}):
        if outcome is not END and (
            outcome is None or (low - 1 < outcome if high_first else low + size > outcome)
        ):
            still_open.update(low + n for n in range(size))
        else:
            ended.append((groups.run_of(low, size), 1))
    return frozenset(still_open), ended or [(groups.NO_GROUP, 0)]


def _compared(
    sign: str, lead: int, given: list[PoolSlice], outcome: Any, high_first: bool
) -> tuple[int, PoolSlice]:
    """Pieces that are still unpaired come from earlier outcomes, so only the left's lead in them matters."""
    if outcome is END and lead:
        message = (
            f"one of these pools has {abs(lead):,} more than the other, so they cannot pair up"
        )
        raise refuse(message, "take the same number from each")
    earlier = inf if high_first else -inf
    left = [earlier] * lead
    right = [earlier] * -lead
    for side, pieces in zip((left, right), given, strict=True):
        for item, n in pieces:
            side += [_number(item)] * n
    return len(left) - len(right), [
        (int(it), 1) for it in map(arithmetic.ORDERS[sign], left, right)
    ]
