"""Run designs' analyses: first all those that read no other, and then the rest in order of need."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from balancebook.core.errors import Problems
from balancebook.kinds.kind import Request
from balancebook.study.figures.inputs import FigureSupply
from balancebook.study.files.tables import section
from balancebook.study.load.design import Design
from balancebook.study.run.dependents import run_dependent, supply_of
from balancebook.study.run.outcomes import AnalysisOutcome, outcome_of, tasks_for
from balancebook.study.run.runner import Runner

OutcomesByAnalysis = dict[str, AnalysisOutcome]


def run_analyses(
    designs: Sequence[Design], runner: Runner, request_for: Callable[[Design, str], Request | None]
) -> list[OutcomesByAnalysis]:
    """Each design's outcomes. An analysis that fails adds to its design's problems instead."""
    requests = [_requests(design, request_for) for design in designs]
    plans = [
        {
            name: tasks_for(
                analysis, wanted[name], design.label(name), partial(design.as_written, name)
            )
            for name, analysis in design.analyses.items()
            if name in wanted and name not in design.needs
        }
        for design, wanted in zip(designs, requests, strict=True)
    ]
    results = iter(runner.run([it for plan in plans for tasks in plan.values() for it in tasks]))
    every = []
    for design, wanted, plan in zip(designs, requests, plans, strict=True):
        problems = Problems()
        outcomes = OutcomesByAnalysis()
        for name, tasks in plan.items():
            with problems.at("analysis", name):
                outcomes[name] = outcome_of(design.analyses[name], [next(results) for _ in tasks])
        design.problems += problems.found
        _run_dependents(design, wanted, outcomes, runner)
        design.warnings += [warning for it in outcomes.values() for warning in it.warnings]
        every.append(
            {it: outcomes[it] for it in section(design.tables, "analysis") if it in outcomes}
        )
    return every


def _requests(
    design: Design, request_for: Callable[[Design, str], Request | None]
) -> dict[str, Request]:
    """With the figures that the requested analyses read."""
    names = section(design.tables, "analysis")
    requests = {name: it for name in names if (it := request_for(design, name))}
    for name, figures in design.figures_behind(requests).items():
        request = requests.get(name, Request(frozenset()))
        if request.figures is not None:
            requests[name] = replace(request, figures=request.figures | figures)
    return requests


def _run_dependents(
    design: Design, requests: dict[str, Request], outcomes: OutcomesByAnalysis, runner: Runner
) -> None:
    problems = Problems()
    supplies = dict[str, FigureSupply]()
    read = design.figures_behind(requests)
    for name, needs in design.needs.items():
        if name not in requests or not needs.keys() <= outcomes.keys():
            continue
        for it in needs.keys() - supplies.keys():
            supplies[it] = supply_of(outcomes[it], read[it], design.label(it), runner.run)
        with problems.at("analysis", name):
            outcomes[name] = run_dependent(
                design, name, design.scope, supplies, requests[name], runner.run
            )
            design.settle(outcomes[name].analysis)
    design.problems += problems.found
