"""An analysis's reports, with its sweep folded into one set of figures."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem
from balancebook.core.figure import Axis, Figure
from balancebook.core.report import Finding, Playable, Report
from balancebook.kinds.kind import Request, Spec
from balancebook.study.load.analyses import Analysis, SweepPoint, across_sweep
from balancebook.study.run.cache import digest
from balancebook.study.run.dips import dips
from balancebook.study.run.runner import Task

_SHORT_SWEEP = 6

Run = Callable[[Sequence[Task]], list[Report | DesignError]]


@dataclass(frozen=True)
class AnalysisOutcome:
    analysis: Analysis
    reports: tuple[tuple[SweepPoint, Report], ...]
    replicas: tuple[Mapping[str, Figure], ...] = ()  # their figures, if it read estimates

    @property
    def title(self) -> str:
        return self.analysis.title or self.reports[0][1].question or self.analysis.id

    @cached_property
    def figures(self) -> dict[str, Figure]:
        if not self.analysis.swept:
            return self.reports[0][1].figures
        swept = tuple(Axis(it, self.analysis.caption(it).title(it)) for it in self.analysis.swept)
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
        occurrences: dict[str, list[tuple[SweepPoint, Finding]]] = {}
        for point, report in self.reports:
            for finding in report.findings:
                occurrences.setdefault(finding.key, []).append((point, finding))
        kept = []
        for (point, finding), *others in occurrences.values():
            if len(others) + 1 == len(self.reports) and all(f == finding for _, f in others):
                kept.append(finding)
            elif finding.tone == "warning":
                points = [point, *(other for other, _ in others)]
                kept.append(replace(finding, text=self._pooled(finding, points)))
        headlines = {it.title: it for _, report in self.reports for it in report.headlines}
        for headline in headlines.values():
            if headline.is_asked:
                kept += dips(headline, self.figures[headline.shows.figure], self.analysis)
        return kept

    @property
    def warnings(self) -> list[Problem]:
        found = [(point, DesignError(it.warnings)) for point, it in self.reports]
        return [it.under("analysis", self.analysis.id) for it in across_sweep(found, len(found))]

    def _pooled(self, finding: Finding, points: list[SweepPoint]) -> str:
        """Say how widely a warning holds, and for which swept values it always does."""
        first = f"{self.analysis.situation(points[0])}: {finding.text}"
        if len(points) == 1:
            return f"When {first}"
        every = [point for point, _ in self.reports]
        if len(points) == len(every):
            spread = f"In all {len(every):,} cases"
        else:
            spread = f"In {len(points):,} of the {len(every):,} cases"
            seen = {tuple(point.values()) for point in points}
            spared = [point for point in every if tuple(point.values()) not in seen]
            always = []
            for name in self.analysis.swept:
                labels = dict.fromkeys(point[name] for point in points)
                if sure := [it for it in labels if all(point[name] != it for point in spared)]:
                    values = words.series(list(map(words.label, sure)), "or")
                    always.append(f"{self.analysis.caption(name).named(name)} is {values}")
            if always:
                spread += f" (always when {words.series(always, 'or')})"
        return f"{spread}, {finding.gist}" if finding.gist else f"{spread}, such as when {first}"


def data_code(playable: Playable) -> str:
    """Links from 0.2.0 hold this, which covers a whole game's compiled code."""
    return digest(playable.rules)[:10]


def rules_code(playable: Playable) -> str:
    """What a link and a log name the rules by."""
    return (
        digest(playable.canonical_rules)[:12] if playable.canonical_rules else data_code(playable)
    )


def cases_in_full(analysis: Analysis) -> int:
    """How many of a sweep's cases get their own exhibits. The rest are reached by the sliders."""
    return len(analysis.specs) if len(analysis.specs) <= _SHORT_SWEEP else 1


def tasks_for(
    analysis: Analysis,
    request: Request,
    label: str,
    as_written: Callable[[], Analysis | None] = lambda: None,
) -> list[Task]:
    """`as_written` gives the design's own analysis, if this is a variant of it or has other settings."""
    in_full = cases_in_full(analysis)
    without_page = replace(request, page=False, page_later=False)
    firsts: dict[Hashable, Spec] = {}
    if any(spec.lineage is not None for _, spec in analysis.specs):
        for _, spec in (*(as_written() or analysis).specs, *analysis.specs):
            firsts.setdefault(spec.lineage, spec)
        firsts.pop(None, None)

    def origins(spec: Spec) -> tuple[Spec, ...]:
        first = firsts.get(spec.lineage, spec)
        return () if first is spec else (first,)

    return [
        Task(
            label,
            analysis.id,
            spec,
            request if position < in_full else without_page,
            origins=origins(spec),
        )
        for position, (_, spec) in enumerate(analysis.specs)
    ]


def outcome_of(analysis: Analysis, results: Sequence[Report | DesignError]) -> AnalysisOutcome:
    """`results` are those of its tasks. Raises DesignError if any failed."""
    found = [(point, it) for (point, _), it in zip(analysis.specs, results, strict=True)]
    if failed := [(point, it) for point, it in found if isinstance(it, DesignError)]:
        raise DesignError(across_sweep(failed, len(found)))
    return AnalysisOutcome(analysis, tuple((at, it) for at, it in found if isinstance(it, Report)))
