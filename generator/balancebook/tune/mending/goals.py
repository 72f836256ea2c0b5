"""Meet a goal on `edge` or `role_share` by changing one piece, where `[tune]` says nothing."""

import math
from collections.abc import Sequence
from dataclasses import replace

from balancebook.core.errors import DesignError
from balancebook.core.figure import value_of
from balancebook.core.report import Report
from balancebook.kinds.kind import Request
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.load.design import Design
from balancebook.study.load.tune_ranges import TuneRanges
from balancebook.study.run.outcomes import tasks_for
from balancebook.study.run.runner import Runner
from balancebook.tune.evaluation import CandidateEvaluator, Evaluation
from balancebook.tune.mending.levers import Lever, levers_of
from balancebook.tune.mending.search import Change, smallest_change
from balancebook.tune.search import RankedDesign, SearchResult

# Each figure, with the axis that names its piece.
_AXES = {"edge": "piece", "role_share": "role"}


def goals_on_pieces(design: Design) -> list[str]:
    """Those that `tune` can work on with no `vary`."""
    if design.tune_ranges and design.tune_ranges.ranges:
        return []
    return [
        name
        for name, goal in design.goals.items()
        for it in goal.value.references[:1]
        if _AXES.get(it.figure) in (design.catalogue.get(it.analysis) or {}).get(it.figure, ())
        and it.analysis not in design.needs
    ]


def _gap(verdict: Verdict, side: int) -> float:
    """How far its interval reaches past the bound on this side."""
    bound = verdict.max if side > 0 else verdict.min
    if verdict.value.number is None or not bound:
        return math.inf
    return side * (float(verdict.value.ends[side > 0]) - float(bound))


def _piece_at_fault(evaluation: Evaluation, verdict: Verdict, side: int) -> str:
    reference = verdict.goal.value.references[0]
    axis = _AXES[reference.figure]
    figures = evaluation.figure_evaluator
    figure = figures.figure(reference)
    fixed = {**figures.fixed_axes(reference), **verdict.case}
    place = figure.axis_names.index(axis)
    values = {
        str(at[place]): float(value_of(cell))
        for at, cell in figure.cells.items()
        if value_of(cell).number is not None
        and all(fixed.get(name, it) == it for name, it in zip(figure.axis_names, at, strict=True))
    }
    return max(values, key=lambda it: side * values[it], default="")


def _levers(design: Design, verdict: Verdict, piece: str, runner: Runner) -> list[Lever]:
    reference = verdict.goal.value.references[0]
    analysis = design.analyses[reference.analysis]
    request = Request(frozenset([reference.figure]), standings=True)
    task = tasks_for(
        analysis, request, design.label(analysis.id), lambda: design.as_written(analysis.id)
    )[0]
    (report,) = runner.run([task])
    standing = report.standings.get(piece) if isinstance(report, Report) else None
    return levers_of(
        design, piece, standing.levers if standing else {}, task.spec.also_reads_fields
    )


def search_pieces(design: Design, runner: Runner) -> tuple[Design, SearchResult]:
    """With the design whose `tune_ranges` has the cells that were varied."""
    design = replace(design, tune_ranges=TuneRanges())
    evaluation = CandidateEvaluator(design, runner).evaluation({})
    verdicts = evaluation.verdicts()
    found = SearchResult({}, tried=1, is_exhaustive=False, piece="")
    unmet = [verdicts[it] for it in goals_on_pieces(design) if verdicts[it].status != "met"]
    if not unmet or unmet[0].value.number is None:
        is_met = all(it.status == "met" for it in verdicts.values())
        (found.solutions if is_met else found.closest).append(RankedDesign({}, 0, verdicts))
        found.met = int(is_met)
        return design, found
    goal = unmet[0].goal.id
    side = 1 if 0 < _gap(unmet[0], 1) < math.inf else -1
    evaluation.verdict(goal)
    found.piece = _piece_at_fault(evaluation, unmet[0], side)
    levers = _levers(design, unmet[0], found.piece, runner)
    cells = {it.cell.name: it.cell for it in levers}
    present = {name: it.present for name, it in cells.items()}
    found.present = {**present}
    design = replace(
        design, tune_ranges=TuneRanges({name: [it] for name, it in present.items()}, cells)
    )
    evaluator = CandidateEvaluator(design, runner)

    def changed(change: Change, is_reseeded: bool = False) -> Evaluation:
        return evaluator.evaluation({**present, change.lever.cell.name: change.value}, is_reseeded)

    def gap_with(change: Change) -> float:
        runner.progress("Trying changes", found.tried, found.tried + len(levers))
        found.tried += 1
        try:
            return _gap(changed(change).verdict(goal), side)
        except DesignError:
            return math.inf

    def gaps(changes: Sequence[Change]) -> list[float]:
        return list(map(gap_with, changes))

    change = smallest_change(levers, -side, _gap(unmet[0], side), gaps)
    if not change:
        found.closest.append(RankedDesign(present, 0, verdicts))
        return design, found
    # The fewest steps may have passed by luck, so one more is tried if fresh seeds say so.
    further = change.steps + (1 if change.steps > 0 else -1)
    for steps in (change.steps, further)[: 1 + (abs(further) <= change.lever.room(further))]:
        fresh = changed(Change(change.lever, steps), is_reseeded=True)
        verdicts = fresh.verdicts()
        is_met = all(it.status == "met" for it in verdicts.values())
        ranked = RankedDesign(fresh.params, abs(steps * change.lever.step), verdicts, is_met)
        (found.solutions if is_met else found.closest).append(ranked)
        found.met = int(is_met)
        if is_met or _gap(verdicts[goal], side) <= 0:
            break
    found.closest = [] if found.solutions else found.closest
    return design, found
