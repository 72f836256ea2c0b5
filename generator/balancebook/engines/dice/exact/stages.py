"""The operations of a tally that carry something from one outcome to the next."""

from fractions import Fraction
from math import inf
from typing import Any

from balancebook.core.errors import DesignError
from balancebook.engines.dice.planning.steps import Stage
from balancebook.language import arithmetic, groups, pools
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Missing, Object, Pool, definite

# The outcome after the last, which has no pieces.
END = object()


def start(stage: Stage) -> Any:
    if stage.function == "runs":
        return frozenset()
    return 0 if stage.count else (0, 0)


def advance(
    stage: Stage, state: Any, given: list[Object], outcome: Any, high_first: bool
) -> tuple[Any, Pool]:
    """The next state, and the stage's pieces at this outcome."""
    if stage.count:
        return _sorted(stage.function, state, *given)
    if stage.function == "runs":
        return _runs(state, given[0], outcome, high_first)
    return _compared(stage.function, state, given, outcome, high_first)


def _sorted(function: str, taken: int, pool: Object, count: Object) -> tuple[int, Pool]:
    kept = pools.as_pool(
        FUNCTIONS[function].run(pool, Fraction(pools.how_many_kept(count) - taken))
    )
    return taken + kept.size, kept


def _runs(
    open_rows: frozenset[Any], pool: Object, outcome: Any, high_first: bool
) -> tuple[frozenset[Any], Pool]:
    """A run is given out once the outcomes have passed the number that would lengthen it."""
    still_open, ended = set[Any](), []
    for low, size in groups.rows_of({*open_rows, *groups.numbers_in(pool)}):
        can_grow = outcome is not END and (
            outcome is None or (low - 1 < outcome if high_first else low + size > outcome)
        )
        if can_grow:
            still_open.update(low + n for n in range(size))
        else:
            ended.append((groups.run_of(low, size), 1))
    return frozenset(still_open), groups.pool_of(ended)


def _compared(
    sign: str, sizes: tuple[int, int], given: list[Object], outcome: Any, high_first: bool
) -> tuple[tuple[int, int], Pool]:
    """Pieces that are still unpaired come from earlier outcomes, so only their number matters."""
    if outcome is END:
        try:
            pools.check_pairing([True], list(sizes))
        except DesignError as error:
            return sizes, Pool.listing([Missing.of(error)])
    earlier, paired = inf if high_first else -inf, min(sizes)
    left, right = (
        [*[earlier] * (size - paired), *map(definite, pools.as_pool(pool).items())]
        for size, pool in zip(sizes, given, strict=True)
    )
    results = map(Fraction, map(arithmetic.ORDERS[sign], left, right))
    return (paired + len(left), paired + len(right)), Pool.listing(results)
