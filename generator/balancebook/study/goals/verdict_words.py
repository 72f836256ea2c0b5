"""A verdict in plain words, the same on a page and in a terminal."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

from balancebook.core import words
from balancebook.study.goals.verdicts import Verdict


def status(verdict: Verdict) -> str:
    if verdict.is_watched_miss:
        return "Missed (watch only)"
    if verdict.is_in_doubt:
        return "In doubt"
    return {"met": "Met", "missed": "Missed", "inconclusive": "Too close to call"}[verdict.status]


def target(verdict: Verdict) -> str:
    low, high = (
        words.bound(bound.number, verdict.unit) if bound and bound.number is not None else ""
        for bound in (verdict.min, verdict.max)
    )
    parts = []
    if low and high:
        parts.append(f"exactly {low}" if low == high else f"{low} to {high}")
    elif low or high:
        parts.append(f"at least {low}" if low else f"at most {high}")
    if axis := verdict.goal.rising or verdict.goal.falling:
        way = "falls" if verdict.goal.rising else "rises"
        parts.append(f"it never {way} as {_title(verdict, axis)} goes up")
    return " and ".join(parts)


def result(verdict: Verdict) -> str:
    """The worst value, with enough digits that a near miss does not look like a hit."""
    value = verdict.value
    unit = verdict.unit
    if value.number is None:
        return "undefined"
    before = verdict.earlier[1] if verdict.earlier else None
    others = [v.number for v in (verdict.min, verdict.max, before) if v and v.number is not None]
    extra = 0 if value.interval else words.places_to_tell_apart(value.number, others, unit)
    if verdict.status == "inconclusive" and not verdict.doubt and value.interval and not before:
        return words.with_range(value, unit)
    if value.interval and any(words.rough(value, unit) == words.bound(it, unit) for it in others):
        extra = 1
    opening = f"{words.say(before, unit, extra)} → " if before else ""
    return opening + words.say(value, unit, extra)


def where(verdict: Verdict) -> str:
    """Which case the result is for or why there is none, and any reason to doubt it."""
    caveat = f"(but {words.in_quotes(doubt(verdict))})" if verdict.doubt else ""
    return " ".join(filter(None, (case(verdict), caveat)))


def doubt(verdict: Verdict) -> str:
    """What is in doubt, and what would settle it. Empty if nothing is."""
    if not (found := verdict.doubt):
        return ""
    place = ", ".join(filter(None, (PurePath(found.file).name, found.cell))) if found.cell else ""
    message = f"in {place}, {found.message}" if place else found.message
    return f"{message}; {found.hint}" if found.hint else message


def doubt_sentence(verdict: Verdict) -> str:
    text = words.in_quotes(doubt(verdict))
    return f"But {text}" + ("" if text.endswith("?") else ".")


def to_settle(verdict: Verdict) -> str:
    """What would help with a goal that is too close to call."""
    value = verdict.value
    if value.interval and value.from_training:
        low, high = value.interval
        if value.from_training * (high - low) / 2 >= abs(verdict.headroom):
            return (
                "learners that are trained apart differ by this much, so more `trials` will not "
                "help: widen the goal's range, or set it on a strategy or on `best`"
            )
    return "raise `trials`"


def case(verdict: Verdict) -> str:
    if verdict.value.number is None:
        return f"({verdict.value.reason})"
    left_out = f"leaving out {words.counted(verdict.undefined_cases, 'undefined case')}"
    if verdict.cases < 2:
        return left_out if verdict.undefined_cases else ""
    labels = {axis: words.label(label) for axis, label in verdict.case.items()}
    if verdict.earlier:
        axis = verdict.goal.rising or verdict.goal.falling
        labels[axis] = f"{words.label(verdict.earlier[0])} → {labels[axis]}"
    worst = ", ".join(f"{_title(verdict, axis)}: {label}" for axis, label in labels.items())
    return f"at worst ({worst}), {left_out}" if verdict.undefined_cases else f"at worst ({worst})"


def _title(verdict: Verdict, axis: str) -> str:
    return words.lower_first(verdict.axis_titles.get(axis, axis))


def tally(verdicts: Iterable[Verdict]) -> str:
    counts = Counter("in doubt" if verdict.is_in_doubt else verdict.status for verdict in verdicts)
    if not (total := counts.total()):
        return "No goals set"
    if counts["met"] == total:
        return {1: "The goal is met", 2: "Both goals met"}.get(total, f"All {total} goals met")
    parts = [f"{counts['met']} of {words.counted(total, 'goal')} met"]
    if counts["missed"]:
        parts.append(f"{counts['missed']} missed")
    if counts["inconclusive"]:
        parts.append(f"{counts['inconclusive']} too close to call")
    if counts["in doubt"]:
        parts.append(f"{counts['in doubt']} in doubt")
    return ", ".join(parts)
