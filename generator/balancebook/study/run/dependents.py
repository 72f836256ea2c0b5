"""Run an analysis that reads other analyses' figures."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from balancebook.core.errors import DesignError, refuse
from balancebook.core.figure import Figure
from balancebook.core.inexact import Inexact
from balancebook.core.report import Report
from balancebook.core.stats.resampling import PAIRS, REPLICAS
from balancebook.core.value import Unsettled
from balancebook.kinds.kind import Request
from balancebook.study.figures.inputs import FigureInputs, FigureSupply, Perturbation
from balancebook.study.load.analyses import Analysis, SweepPoint, read_analysis
from balancebook.study.load.design import Design
from balancebook.study.load.doubts import words_behind
from balancebook.study.run.outcomes import AnalysisOutcome, Run, outcome_of, tasks_for
from balancebook.study.run.unsettled_inputs import allowing_for, pushes_for
from balancebook.study.scope import DesignScope

_NEARLY_ALL = 0.95

# A replica's report at each point of the sweep where it could be worked out.
Replica = list[tuple[SweepPoint, Report]]


def supply_of(
    outcome: AnalysisOutcome, wanted: Collection[str], label: str, run: Run
) -> FigureSupply:
    figures = {name: it for name, it in outcome.figures.items() if name in wanted}
    if outcome.replicas:
        return FigureSupply(figures, outcome.replicas[::2])
    estimated = [
        (point, spec)
        for (point, spec), (_, report) in zip(outcome.analysis.specs, outcome.reports, strict=True)
        if any(has_estimates(it) for name, it in report.figures.items() if name in wanted)
    ]
    if outcome.analysis.kind.Spec.GIVES_PILOTS and not all(it.pilot(0) for _, it in estimated):
        found = _own_pilots(replace(outcome.analysis, specs=tuple(estimated)), wanted, label, run)
    else:
        pilots = [
            replace(
                outcome.analysis,
                specs=tuple((at, pilot) for at, spec in estimated if (pilot := spec.pilot(number))),
            )
            for number in range(PAIRS if estimated else 0)
        ]
        found = _run_replicas(pilots, Request(frozenset(wanted)), label, run)
    return FigureSupply(
        figures, tuple(_figures(outcome.analysis, it) for it in found if any(found))
    )


def _own_pilots(analysis: Analysis, wanted: Collection[str], label: str, run: Run) -> list[Replica]:
    (reports,) = _run_replicas([analysis], Request(frozenset(wanted), pilots=True), label, run)
    return [[(point, Report(it.pilots[n])) for point, it in reports] for n in range(PAIRS)]


def has_estimates(figure: Figure) -> bool:
    return any(cell.method == "simulated" for cell in figure.cells.values())


def _figures(analysis: Analysis, replica: Replica) -> dict[str, Figure]:
    return AnalysisOutcome(analysis, tuple(replica)).figures if replica else {}


def _run_replicas(
    analyses: list[Analysis], request: Request, label: str, run: Run
) -> list[Replica]:
    results = iter(run([task for it in analyses for task in tasks_for(it, request, label)]))
    found = ([(point, next(results)) for point, _ in it.specs] for it in analyses)
    return [[(point, it) for point, it in pairs if isinstance(it, Report)] for pairs in found]


def read_dependent(
    design: Design,
    name: str,
    scope: DesignScope,
    supplies: Mapping[str, FigureSupply],
    replica: int | Perturbation | None = None,
) -> tuple[Analysis, FigureInputs]:
    inputs = FigureInputs(design.catalogue, supplies, replica)
    return read_analysis(name, design.tables["analysis"][name], scope.reading(inputs)), inputs


def run_dependent(
    design: Design,
    name: str,
    scope: DesignScope,
    supplies: Mapping[str, FigureSupply],
    request: Request,
    run: Run,
) -> AnalysisOutcome:
    """`supplies` holds the analyses that it reads. Raises DesignError."""
    analysis, inputs = read_dependent(design, name, scope, supplies)
    label = design.label(name)
    replicas = list[Replica]()
    tasks = tasks_for(analysis, request, label)
    if inputs.estimates:
        versions = [_replica(design, analysis, scope, supplies, n) for n in range(REPLICAS)]
        replicas = _run_replicas(versions, Request(request.figures), label, run)
        sampling = min(inputs.estimates.values(), key=lambda it: it.trials or 0)
        by_point = [{tuple(at.values()): it for at, it in found} for found in replicas]
        for position, (point, _) in enumerate(analysis.specs):
            reports = [it[key] for it in by_point if (key := tuple(point.values())) in it]
            seen = Counter(key for it in reports for key in {found.key for found in it.findings})
            steady = sorted(
                key for key, times in seen.items() if times >= _NEARLY_ALL * len(reports)
            )
            figures = tuple(it.figures for it in reports)
            inexact = Inexact(sampling, figures, tuple(inputs.estimates), tuple(steady))
            tasks[position] = replace(tasks[position], inexact=inexact)
    elif inputs.method != "exact":
        tasks = [replace(task, inexact=Inexact()) for task in tasks]
    outcome = outcome_of(analysis, run(tasks))
    if any(it.inexact and it.inexact.sampling and len(it.inexact.replicas) < PAIRS for it in tasks):
        source = next(iter(inputs.estimates))
        raise refuse(
            f"this works for the estimate from `{source}`, but not for most of the values near it",
            "where it needs a whole number, use `round`",
        )
    if inputs.unsettled:
        pushes = pushes_for(inputs.to_push)
        versions = [_replica(design, analysis, scope, supplies, it) for it in pushes]
        pushed = _run_replicas(versions, Request(request.figures), label, run)
        outcome = _allowing_for(outcome, pushed, _causes(design, outcome, inputs.unsettled))
        outcome = _allowing_for(outcome, [], _causes(design, outcome, inputs.too_wide))
    return replace(outcome, replicas=tuple(_figures(analysis, it) for it in replicas))


def _causes(
    design: Design, outcome: AnalysisOutcome, inputs: Mapping[tuple[str, str], Unsettled]
) -> dict[str, Unsettled]:
    """For each of its figures that reads one of these inputs, what is unsettled."""
    causes = {}
    for figure in outcome.figures:
        words = words_behind(design.tables["analysis"][outcome.analysis.id], {figure})
        for read, cause in inputs.items():
            if words.issuperset(read):
                causes[figure] = cause
    return causes


def _allowing_for(
    outcome: AnalysisOutcome, pushed: list[Replica], causes: Mapping[str, Unsettled]
) -> AnalysisOutcome:
    by_point = [{tuple(at.values()): it.figures for at, it in found} for found in pushed]
    reports = []
    for point, report in outcome.reports:
        versions = [it.get(tuple(point.values()), {}) for it in by_point]
        figures = allowing_for(report.figures, versions, causes)
        reports.append((point, replace(report, figures=figures)))
    return replace(outcome, reports=tuple(reports))


def _replica(
    design: Design,
    analysis: Analysis,
    scope: DesignScope,
    supplies: Mapping[str, FigureSupply],
    number: int | Perturbation,
) -> Analysis:
    try:
        return read_dependent(design, analysis.id, scope, supplies, number)[0]
    except DesignError:
        return replace(analysis, specs=())
