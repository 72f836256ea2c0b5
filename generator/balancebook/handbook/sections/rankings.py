"""Put a sweep's cases in order, and say which come first and last."""

from collections.abc import Callable, Sequence
from math import comb
from statistics import fmean

from balancebook.core import words
from balancebook.core.numbers import Label
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Unit, Value
from balancebook.study.figures.evaluator import Case

Values = list[tuple[Case, Value]]

_MOST_NAMED = 3


def has_names(values: Values, axis: str) -> bool:
    return any(isinstance(case[axis], str) for case, _ in values)


def average(values: Sequence[Value]) -> Value:
    """A sweep's estimates share their luck, so its interval is as wide as theirs are on average."""
    if all(it.method == "exact" for it in values):
        return Value.of(sum(it.ends[0] for it in values) / len(values))
    mean = fmean(map(float, values))
    if not (sampled := [it for it in values if it.interval]):
        return Value.of(mean)
    low, high = (fmean(it.ends[end] for it in values) for end in (0, 1))
    return Value(mean, "simulated", (low, high), sampled[0].trials, sampled[0].seed)


def averages(values: Values, axis: str) -> dict[Label, Value]:
    """For each label on the axis. Names go highest first, and numbers stay as they were swept."""
    groups: dict[Label, list[Value]] = {}
    for case, value in values:
        if value.number is not None:
            groups.setdefault(case[axis], []).append(value)
    found = {label: average(group) for label, group in groups.items()}
    if not has_names(values, axis):
        return found
    return dict(sorted(found.items(), key=lambda it: -float(it[1])))


def extremes(values: Values, unit: Unit, situation: Callable[[Case], str]) -> str:
    """Such as `highest when a = 1, at 5, and lowest when a = 2 or 3, at 4`. Empty if none differ."""
    comparisons = comb(len(values), 2)

    def end(pick: Callable[..., tuple[Case, Value]]) -> tuple[list[Case], Value]:
        best, value = pick(values, key=lambda pair: float(pair[1]))
        alike = (
            it for it, other in values if not change_between(value, other, comparisons).is_real
        )
        return [best, *(it for it in alike if it != best)], value

    highest = end(max)
    lowest = end(min)
    if lowest[0][0] in highest[0]:
        return ""
    return (
        f"highest {_when(*highest, unit, situation)}, and lowest {_when(*lowest, unit, situation)}"
    )


def _when(cases: list[Case], value: Value, unit: Unit, situation: Callable[[Case], str]) -> str:
    first, *others = cases
    at = f"at {words.say(value, unit)}"
    if not others:
        return f"when {situation(first)}, {at}"
    if len(first) == 1 and len(cases) <= _MOST_NAMED and not value.interval:
        (axis,) = first
        labels = words.series([words.label(it[axis]) for it in cases], "or")
        return f"when {situation({axis: labels})}, {at}"
    alike = "too close to call" if value.interval else "the same"
    verb = "is" if len(others) == 1 else "are"
    return (
        f"when {situation(first)}, {at} ({words.counted(len(others), 'other case')} {verb} {alike})"
    )
