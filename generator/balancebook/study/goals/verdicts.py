"""Judge a goal in every case that it covers, and keep the worst."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal

from balancebook.core.errors import Problem, refuse, under
from balancebook.core.numbers import TOLERANCE, Label, Number
from balancebook.core.report import Slice
from balancebook.core.value import Unit, Unsettled, Value
from balancebook.core.words import plain
from balancebook.study.figures.evaluator import Case, FigureEvaluator
from balancebook.study.figures.references import as_reference
from balancebook.study.figures.units import unit_of
from balancebook.study.goals.goal import Goal

Status = Literal["met", "inconclusive", "missed"]
_BEST_FIRST: tuple[Status, ...] = ("met", "inconclusive", "missed")


@dataclass(frozen=True)
class Verdict:
    goal: Goal
    status: Status
    value: Value  # in the worst case
    unit: Unit = "number"
    case: Case = field(default_factory=dict)
    min: Value | None = None
    max: Value | None = None
    # For a rising or falling goal, the earlier step that the worst case is compared with.
    earlier: tuple[Label, Value] | None = None
    headroom: float = 0.0  # how far inside the target the worst case lies
    cases: int = 0
    undefined_cases: int = 0
    axis_titles: dict[str, str] = field(default_factory=dict)
    # Set when the goal's value is one figure with no arithmetic, so that a chart can show its band.
    analysis: str = ""
    covers: Slice | None = None
    doubt: Problem | None = None  # a guess, or unfinished games, that could change the verdict

    @property
    def fails(self) -> bool:
        return self.status == "missed" and self.goal.level != "watch"

    @property
    def is_watched_miss(self) -> bool:
        return self.status == "missed" and not self.fails

    @property
    def is_in_doubt(self) -> bool:
        return self.status == "inconclusive" and self.doubt is not None


@dataclass(frozen=True)
class _Test:
    status: Status
    headroom: Number  # how far inside the target the value lies
    unsettled: Unsettled | None  # if it could change the status
    value: Value
    case: Case
    earlier: tuple[Label, Value] | None = None


def unjudged(goal: Goal, reason: str) -> Verdict:
    return Verdict(goal, "missed", Value.undefined(reason))


def _in_order(lower: Value, upper: Value) -> tuple[Status, Number]:
    """Whether one value is no more than another, and by how much."""
    lower_low, lower_high = lower.ends
    upper_low, upper_high = upper.ends
    assert lower.number is not None
    assert upper.number is not None
    headroom = upper.number - lower.number
    if lower.method == upper.method == "exact":
        return "met" if headroom >= 0 else "missed", headroom
    slack = TOLERANCE * max(1.0, min(abs(float(lower)), abs(float(upper))))
    if lower_high <= upper_low + slack:
        return "met", headroom
    return ("missed" if lower_low > upper_high + slack else "inconclusive"), headroom


def _tested(lower: Value, upper: Value) -> tuple[Status, Number, Unsettled | None]:
    """As `_in_order`, over all that the values could be."""
    status, headroom = _in_order(lower, upper)
    causes = [it for it in (lower.unsettled, upper.unsettled) if it]
    if causes and _in_order(lower.widest, upper.widest)[0] != status:
        cause = max(causes, key=lambda it: it.below + it.above)
        stands = status == "missed" and cause.is_a_guess
        return "missed" if stands else "inconclusive", headroom, cause
    return status, headroom, None


def judge(
    goal: Goal, evaluator: FigureEvaluator, within: Case | None = None, described: bool = True
) -> Verdict:
    """`within` fixes some axes, except the one along which the goal must rise or fall."""
    with under("min"):
        low = evaluator.value(goal.min) if goal.min else None
    with under("max"):
        high = evaluator.value(goal.max) if goal.max else None
    for bound in (low, high):
        if bound and bound.number is None:
            return unjudged(goal, f"its bound is undefined: {bound.reason}")
    if low and high and _in_order(low, high)[0] == "missed":
        if not any(bound and bound.references for bound in (goal.min, goal.max)):
            raise refuse("`min` is above `max`, so nothing could meet this", "swap them", ("min",))
    with under("value"):
        cases = evaluator.cases(goal.value.tree)
        for axis in (within or {}).keys() - {goal.rising, goal.falling}:
            cases = [it for it in cases if within and it.get(axis, within[axis]) == within[axis]]
        values = [(case, evaluator.value(goal.value, case)) for case in cases]
    defined = [(case, value) for case, value in values if value.number is not None]
    if defined:
        tests = [*_band_tests(defined, low, high), *_trend_tests(defined, goal)]
        tests = tests or [_Test("met", 0.0, None, value, case) for case, value in defined[:1]]
        worst = max(tests, key=_gravity)
        verdict = Verdict(
            goal,
            worst.status,
            worst.value,
            case=worst.case,
            earlier=worst.earlier,
            headroom=float(worst.headroom),
            doubt=_as_doubt(worst.unsettled),
        )
    elif values:
        value = values[0][1]
        # Had its games been finished, it might have had a value.
        if value.unsettled and value.method == "simulated":
            verdict = Verdict(goal, "inconclusive", value, doubt=_as_doubt(value.unsettled))
        else:
            verdict = Verdict(goal, "missed", value)
    else:
        verdict = unjudged(goal, "no combination of its axes exists")
    doubt = goal.doubt or verdict.doubt or impossible_bound(goal, evaluator, low, high)
    if verdict.status == "met":
        left_out = (it.unsettled for _, it in values if it.number is None)
        doubt = doubt or _as_doubt(next(filter(None, left_out), None))
    # A miss stands, so that a warning never turns a failing check into a passing one.
    status = "inconclusive" if doubt and verdict.status == "met" else verdict.status
    verdict = replace(verdict, status=status, doubt=doubt)
    undefined = len(values) - len(defined)
    verdict = replace(verdict, cases=len(defined), undefined_cases=undefined, min=low, max=high)
    return _described(verdict, evaluator) if described else verdict


def _gravity(test: _Test) -> tuple[int, bool, Number]:
    return _BEST_FIRST.index(test.status), bool(test.unsettled), -test.headroom


def _as_doubt(unsettled: Unsettled | None) -> Problem | None:
    return Problem(unsettled.message, unsettled.hint) if unsettled else None


def impossible_bound(
    goal: Goal, evaluator: FigureEvaluator, low: Value | None, high: Value | None
) -> Problem | None:
    """A warning if a chance has a bound above 1, which was probably meant as a percentage."""
    for key, bound in (("min", low), ("max", high)):
        if bound and bound.number is not None and bound.number > 1:
            reference = as_reference(goal.value.tree, evaluator.catalogue)
            if reference and unit_of(goal.value.tree, evaluator) == "chance":
                hint = f'for a percentage write "{plain(bound.ends[0])}%"'
                return Problem("a chance is never above 1", hint, ("goal", goal.id, key))
    return None


def _described(verdict: Verdict, evaluator: FigureEvaluator) -> Verdict:
    goal = verdict.goal
    unit = unit_of(goal.value.tree, evaluator)
    if unit == "number" and any(e.source.strip().endswith("%") for e in goal.expressions[1:]):
        unit = "chance"
    figures = [evaluator.figure(reference) for reference in goal.value.references]
    titles = {axis.name: axis.title for figure in figures for axis in figure.axes}
    verdict = replace(verdict, unit=unit, axis_titles=titles)
    reference = as_reference(goal.value.tree, evaluator.catalogue)
    if reference and reference.statistic in ("", "mean") and verdict.cases:
        covers = Slice(reference.figure, evaluator.fixed_axes(reference))
        return replace(verdict, analysis=reference.analysis, covers=covers)
    return verdict


def _band_tests(
    values: list[tuple[Case, Value]], low: Value | None, high: Value | None
) -> Iterator[_Test]:
    for case, value in values:
        if low:
            yield _Test(*_tested(low, value), value, case)
        if high:
            yield _Test(*_tested(value, high), value, case)


def _trend_tests(values: list[tuple[Case, Value]], goal: Goal) -> Iterator[_Test]:
    if not (axis := goal.rising or goal.falling):
        return
    lines: dict[tuple[Label, ...], list[tuple[Case, Value]]] = {}
    for case, value in values:
        rest = tuple(label for name, label in case.items() if name != axis)
        lines.setdefault(rest, []).append((case, value))
    for line in lines.values():
        if not any(isinstance(case[axis], str) for case, _ in line):
            line.sort(key=lambda step: Fraction(step[0][axis]))
        # Each step is also compared with the best so far, because small falls within intervals add up.
        best = previous = line[0]
        for case, value in line[1:]:
            for earlier_case, earlier in (previous, best):
                pair = (earlier, value) if goal.rising else (value, earlier)
                yield _Test(*_tested(*pair), value, case, (earlier_case[axis], earlier))
            previous = (case, value)
            further = (
                value.ends[0] >= best[1].ends[0]
                if goal.rising
                else (value.ends[1] <= best[1].ends[1])
            )
            best = previous if further else best
