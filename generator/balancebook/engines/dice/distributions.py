"""Turn the weights of an ask's values into a Distribution that says how it was found."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import refuse
from balancebook.core.stats.distribution import USE_A_PERCENTILE, Distribution, Outcome, as_outcome
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.dice.exact.closures import as_object
from balancebook.language import objects

_HEAVY = "its rare, huge values never stop mattering"
# Why an ask with a `given` is undefined.
IMPOSSIBLE = "what is `given` cannot happen"
TOO_RARE = Value.out_of_reach(
    "what is `given` is too rare to follow, or cannot happen", "leave that case out of the goal"
)
UNSEEN = "what is `given` happened in no trial"


def _by_outcome(weights: Mapping[Any, Any]) -> dict[Outcome, Any]:
    found: dict[Outcome, Any] = {}
    for value, weight in weights.items():
        if type(value) is str:
            hint = f"give text in every case, or ask whether it is so, as in `… == '{value}'`"
            raise refuse(
                f"expected a number or a condition, but this is {objects.describe(value)}", hint
            )
        outcome = value if type(value) is int else as_outcome(objects.definite(as_object(value)))
        found[outcome] = found.get(outcome, 0) + weight
    if max(found, default=0) > limits.ASKED or min(found, default=0) < -limits.ASKED:
        raise refuse("the result is too large: the limit is 1e70")
    return found


def seen(tallies: Mapping[Any, int], seed: int) -> Distribution:
    return Distribution.of(_by_outcome(tallies), "simulated", seed, (-OPEN_END, OPEN_END))


def counted(weights: Mapping[Any, Any], is_exact: bool = True) -> Distribution:
    """Weights are whole numbers, fractions or floats, and every value listed is possible."""
    has_float_values = float in map(type, weights)
    return Distribution.calculated(_by_outcome(weights), is_exact and not has_float_values)


def with_open_ends(spread: Distribution, earlier: Distribution) -> Distribution:
    """For a truncated tail: a statistic that differs from that of a shorter tail is undefined."""
    known = dict(spread.known)
    for name in ("min", "max", "mean", "sd"):
        here, before = (getattr(it, name)().number for it in (spread, earlier))
        is_an_end = name in ("min", "max")
        slack, reason = (
            (0.0, "it was still moving where its tail was cut off") if is_an_end else (1e-6, _HEAVY)
        )
        if here is not None and (before is None or abs(here - before) > slack * max(1, abs(here))):
            known[name] = Value.out_of_reach(reason, USE_A_PERCENTILE)
    return replace(spread, known=known)


def distance(one: Distribution, other: Distribution) -> float:
    """The most by which they differ on any one outcome."""
    a, b = (
        {o: w / it.total for o, w in zip(it.outcomes, it.weights, strict=True)}
        for it in (one, other)
    )
    return max(abs(a.get(outcome, 0) - b.get(outcome, 0)) for outcome in a.keys() | b.keys())


def share(weight: int, total: int, like: float | Fraction) -> float | Fraction:
    """`weight / total`, in the same kind of number as `like`."""
    return weight / total if isinstance(like, float) else Fraction(weight, total)
