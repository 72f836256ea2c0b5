"""From the weights of an ask's values to a distribution that says how far it can be trusted."""

import math
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.distribution import Distribution, Outcome, as_outcome
from balancebook.core.errors import refuse
from balancebook.core.expressions import things
from balancebook.core.numbers import FRACTION_BITS
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.chance.closures import as_thing

# Too small for a float, but not impossible.
FAINTEST = math.ulp(0.0)
_MOST_BITS = 50_000_000
_HEAVY = "its rare, huge values never stop mattering"


def _by_outcome(weights: Mapping[Any, Any]) -> dict[Outcome, Any]:
    found: dict[Outcome, Any] = {}
    for value, weight in weights.items():
        if isinstance(value, str):
            hint = f"ask whether it is so, as in `… == '{value}'`"
            raise refuse(
                f"expected a number or a condition, but this is {things.describe(value)}", hint
            )
        outcome = value if type(value) is int else as_outcome(things.definite(as_thing(value)))
        found[outcome] = found.get(outcome, 0) + weight
    if max(found, default=0) > limits.ASKED or min(found, default=0) < -limits.ASKED:
        raise refuse("the result is too large: the limit is 1e70")
    return found


def seen(sightings: Mapping[Any, int], seed: int) -> Distribution:
    return Distribution.of(_by_outcome(sightings), "simulated", seed, (-OPEN_END, OPEN_END))


def counted(weights: Mapping[Any, Any], is_exact: bool = True) -> Distribution:
    """Weights are whole numbers, fractions or floats, and every value listed is possible."""
    found = _by_outcome(weights)
    kinds = {*map(type, weights), *map(type, found.values())}
    if Fraction in kinds and float not in kinds:
        common = math.lcm(*{weight.denominator for weight in found.values()})
        found = {outcome: int(weight * common) for outcome, weight in found.items()}
    total = sum(found.values())
    if is_exact and float not in kinds:
        if total.bit_length() <= min(FRACTION_BITS, _MOST_BITS // len(found)):
            return Distribution.of(found, "exact")
    shares = {outcome: max(float(weight / total), FAINTEST) for outcome, weight in found.items()}
    return Distribution.of(shares, "numeric")


def with_open_ends(spread: Distribution, earlier: Distribution) -> Distribution:
    """For a tail that was cut off. What differs from an earlier cut depends on the cut."""
    known = dict(spread.known)
    for name in ("min", "max", "mean", "sd"):
        here, before = (getattr(it, name)().number for it in (spread, earlier))
        is_an_end = name in ("min", "max")
        slack, reason = (
            (0.0, "it was still moving where its tail was cut off") if is_an_end else (1e-6, _HEAVY)
        )
        if here is not None and (before is None or abs(here - before) > slack * max(1, abs(here))):
            known[name] = Value.undefined(reason, "numeric")
    return replace(spread, known=known)


def distance(one: Distribution, other: Distribution) -> float:
    """The most by which they differ on any one outcome."""
    a, b = (
        {o: w / it.total for o, w in zip(it.outcomes, it.weights, strict=True)}
        for it in (one, other)
    )
    return max(abs(a.get(outcome, 0) - b.get(outcome, 0)) for outcome in a.keys() | b.keys())


def share(weight: int, total: int, like: float | Fraction) -> float | Fraction:
    return weight / total if isinstance(like, float) else Fraction(weight, total)
