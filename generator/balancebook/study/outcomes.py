"""An analysis's reports, with its sweep folded into one set of figures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from balancebook.core import words
from balancebook.core.errors import DesignError, Problems
from balancebook.core.figure import Axis, Figure
from balancebook.core.report import Finding, Report
from balancebook.kinds.kind import Request
from balancebook.study.analyses import Analysis, SweepPoint, across_sweep
from balancebook.study.design import Design
from balancebook.study.runner import Runner, Task

# A page shows this many points of a sweep in full.
POINTS_SHOWN = 6


@dataclass(frozen=True)
class Outcome:
    analysis: Analysis
    reports: tuple[tuple[SweepPoint, Report], ...]

    @property
    def title(self) -> str:
        return self.analysis.title or self.reports[0][1].question or self.analysis.id

    @cached_property
    def figures(self) -> dict[str, Figure]:
        swept = tuple(Axis(name, name_in_words(name)) for name in self.analysis.swept)
        merged: dict[str, Figure] = {}
        for point, report in self.reports:
            for name, figure in report.figures.items():
                if name not in merged:
                    merged[name] = replace(figure, axes=figure.axes + swept, cells={})
                merged[name].cells.update(
                    {(*place, *point.values()): cell for place, cell in figure.cells.items()}
                )
        return merged

    @cached_property
    def findings(self) -> list[Finding]:
        """Of a sweep's findings, those that hold at every point, and each warning's first case."""
        sightings: dict[str, list[tuple[SweepPoint, Finding]]] = {}
        for point, report in self.reports:
            for finding in report.findings:
                sightings.setdefault(finding.key, []).append((point, finding))
        kept = []
        for (point, finding), *others in sightings.values():
            if len(others) + 1 == len(self.reports) and all(f == finding for _, f in others):
                kept.append(finding)
            elif finding.tone == "warning":
                also = f" This also comes up in {words.counted(len(others), 'other case')}."
                text = f"When {point_in_words(point)}: {finding.text}{also * bool(others)}"
                kept.append(replace(finding, text=text))
        return kept


def name_in_words(name: str) -> str:
    return words.capital(name.replace("_", " ").strip() or name)


def point_in_words(point: SweepPoint) -> str:
    return words.series([f"{name} = {words.label(label)}" for name, label in point.items()])


def run_analyses(
    designs: Iterable[Design],
    runner: Runner,
    request_for: Callable[[Design, Analysis], Request | None],
) -> list[dict[str, Outcome]]:
    """Each design's outcomes. An analysis that fails adds to its design's problems instead."""
    plans: list[tuple[Design, list[Analysis]]] = []
    tasks = []
    for design in designs:
        plans.append((design, []))
        for analysis in design.analyses.values():
            if request := request_for(design, analysis):
                plans[-1][1].append(analysis)
                label = f"{design.source.path.stem}: {analysis.id}"
                for position, (_, spec) in enumerate(analysis.specs):
                    page = request.page and position < POINTS_SHOWN
                    tasks.append(Task(label, analysis.id, spec, replace(request, page=page)))
    results = iter(runner.run(tasks))
    outcomes: list[dict[str, Outcome]] = []
    for design, analyses in plans:
        outcomes.append({})
        problems = Problems()
        for analysis in analyses:
            found = [(point, next(results)) for point, _ in analysis.specs]
            with problems.at("analysis", analysis.id):
                if failed := [(point, it) for point, it in found if isinstance(it, DesignError)]:
                    raise DesignError(across_sweep(failed, len(found)))
                reports = tuple((point, it) for point, it in found if isinstance(it, Report))
                outcomes[-1][analysis.id] = Outcome(analysis, reports)
        design.problems += problems.found
    return outcomes
