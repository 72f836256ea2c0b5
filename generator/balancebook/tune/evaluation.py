"""Judge a design's goals with other values for some params, running only what the goals need."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import DesignError, under
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label, as_label
from balancebook.core.report import Report
from balancebook.kinds.kind import ChanceSpec, Context, Request, Spec
from balancebook.language.evaluator import Evaluator
from balancebook.language.operations import arithmetic
from balancebook.language.syntax import Constant, Node
from balancebook.study.figures.evaluator import FigureEvaluator, NoSuchCase
from balancebook.study.figures.inputs import FigureInputs, FigureSupply
from balancebook.study.figures.references import Reference
from balancebook.study.files.tables import section
from balancebook.study.games import Game
from balancebook.study.goals.verdicts import Verdict, judge, unjudged
from balancebook.study.load.analyses import SweepPoint, read_analysis
from balancebook.study.load.components.pieces import TypedField
from balancebook.study.load.design import Design
from balancebook.study.run.dependents import run_dependent, supply_of
from balancebook.study.run.outcomes import AnalysisOutcome, Run, outcome_of, tasks_for
from balancebook.study.run.runner import Runner, Task
from balancebook.study.scope import DesignScope
from balancebook.tune.reach import names_reaching

_REMEMBERED = 500
_REPORTS_REMEMBERED = 50_000
_MORE_TRIALS = 4


def scope_with(design: Design, params: Mapping[str, Label]) -> DesignScope:
    """The design's scope with other values for the params and cells in `[tune]`."""
    cells = design.tune_ranges.cells if design.tune_ranges else {}
    values = {name: it if isinstance(it, str) else Fraction(it) for name, it in params.items()}
    edits: dict[str, dict[tuple[str, str], TypedField]] = {}
    for name in (it for it in params if it in cells):
        cell = cells[name]
        edits.setdefault(cell.component, {})[cell.piece, cell.field] = cell.holding(params[name])
    components = (design.components[name].with_cells(it) for name, it in edits.items())
    return design.scope.replacing(values, [it.definition(design.source.name) for it in components])


class CandidateEvaluator:
    def __init__(
        self, design: Design, runner: Runner, also: Iterable[tuple[str, str]] = ()
    ) -> None:
        """`also` are analyses and figures that are wanted beside those that the goals read."""
        assert design.tune_ranges
        self.design = design
        self.runner = runner
        read = [
            (r.analysis, r.figure)
            for goal in design.goals.values()
            for e in goal.expressions
            for r in e.references
        ]
        self.wanted: dict[str, set[str]] = {}
        for analysis, figure in (*read, *also):
            self.wanted.setdefault(analysis, set()).add(figure)
        self._supplied = design.figures_behind(self.wanted)
        for analysis, figures in self._supplied.items():
            self.wanted.setdefault(analysis, set()).update(figures)
        self.reaching = names_reaching(design, design.tune_ranges.ranges, design.tune_ranges.cells)
        self._known: dict[tuple[Any, ...], AnalysisOutcome] = {}
        self._supplies: dict[tuple[Any, ...], FigureSupply] = {}
        self._reports: dict[str, Report] = {}
        self._memos: dict[str, dict[Any, Any]] = {}
        # What `reuse` was given: whole outcomes, and reports by cache key.
        self._studied: dict[tuple[Any, ...], AnalysisOutcome] = {}
        self._studied_reports: dict[str, Report] = {}
        self.computed = 0  # reports so far
        self.effort = 0.0  # so far, in operations of about a microsecond
        self.threads = runner.jobs

    def evaluation(self, params: Mapping[str, Label], is_reseeded: bool = False) -> "Evaluation":
        return Evaluation(self, dict(params), scope_with(self.design, params), is_reseeded)

    def reuse(self, game: Game, runner: Runner, present: Mapping[str, Label]) -> None:
        """Compute nothing that the runner gave for this game. `present` are the design's own params."""
        evaluation = self.evaluation(present)
        for name, outcome in game.study.outcomes.items():
            self._studied[self._key(name, evaluation)] = outcome
        for study in (game.study, *game.variants):
            for name in study.outcomes:
                self._studied_reports |= runner.given.get(study.design.label(name), {})

    def _key(self, analysis: str, evaluation: "Evaluation") -> tuple[Any, ...]:
        return (
            analysis,
            evaluation.is_reseeded,
            *map(evaluation.params.get, self.reaching[analysis]),
        )

    def outcome(
        self, analysis: str, evaluation: "Evaluation", only: SweepPoint | None = None
    ) -> AnalysisOutcome:
        """`only` fixes some swept names, and the other cases may then be left out."""
        design = self.design
        if studied := self._studied.get(self._key(analysis, evaluation)):
            return studied
        only = only if self.reaching[analysis] and analysis not in design.needs else None
        key = (*self._key(analysis, evaluation), *(only or {}).items())
        if key in self._known:
            # It goes to the back of the queue, so that what no change reaches is never forgotten.
            return self._known.setdefault(key, self._known.pop(key))
        request = Request(frozenset(self.wanted[analysis]))
        run = self._runner(analysis, evaluation)
        supplies = {it: self._supply(it, evaluation) for it in design.needs.get(analysis, ())}
        with under("analysis", analysis):
            if analysis in design.needs:
                outcome = run_dependent(design, analysis, evaluation.scope, supplies, request, run)
                if analysis not in design.analyses:
                    design.settle(outcome.analysis)  # its doubts are known only now
            else:
                read = design.analyses[analysis]
                if self.reaching[analysis]:
                    read = read_analysis(
                        analysis, design.tables["analysis"][analysis], evaluation.scope
                    )
                specs = tuple(it for it in read.specs if (only or {}).items() <= it[0].items())
                read = replace(read, specs=specs or read.specs)
                outcome = outcome_of(
                    read,
                    run(
                        tasks_for(
                            read,
                            request,
                            design.label(analysis),
                            partial(design.as_written, analysis),
                        )
                    ),
                )
        if (
            len(self._known) >= _REMEMBERED
            or sum(len(it.reports) for it in self._known.values()) > _REPORTS_REMEMBERED
        ):
            self._supplies.pop(oldest := next(iter(self._known)), None)
            del self._known[oldest]
        self._known[key] = outcome
        return outcome

    def _supply(self, analysis: str, evaluation: "Evaluation") -> FigureSupply:
        outcome = self.outcome(analysis, evaluation)
        key = self._key(analysis, evaluation)
        if key not in self._supplies:
            run = self._runner(analysis, evaluation)
            label = self.design.label(analysis)
            read = self._supplied
            if key in self._studied:  # its pilots are cached for all that the design reads
                read = self.design.figures_behind(self.design.needs)
            self._supplies[key] = supply_of(outcome, read[analysis], label, run)
        return self._supplies[key]

    def _runner(self, analysis: str, evaluation: "Evaluation") -> Run:
        is_swept = "sweep" in self.design.tables["analysis"][analysis]

        def run(tasks: Sequence[Task]) -> list[Report | DesignError]:
            if evaluation.is_reseeded:
                tasks = [replace(task, spec=_reseeded(task.spec), origins=()) for task in tasks]
            if not self.reaching[analysis] or self._key(analysis, evaluation) in self._studied:
                return self._quiet_runner().run(tasks)
            paced = list(map(self.runner.paced, tasks))
            return [self._report(it, is_one_of_many=is_swept or len(tasks) > 1) for it in paced]

        return run

    def _quiet_runner(self) -> Runner:
        own = self.runner
        return Runner(own.cache, self.threads, pace=own.pace, cluster=own.cluster)

    def _report(self, task: Task, is_one_of_many: bool) -> Report | DesignError:
        """A change often leaves most cases of a sweep as they were, so those are remembered."""
        self.effort += 500
        if self._studied_reports:
            for key in task.cache_keys:
                if key in self._studied_reports:
                    return self._studied_reports[key]
        key = task.cache_keys[0] if is_one_of_many else ""
        if key in self._reports:
            return self._reports[key]
        memo = self._memos.setdefault(task.analysis_id, {})
        context = Context(
            task.analysis_id,
            task.request,
            self.threads,
            memo=memo,
            keep=self.runner.cache.kept,
            cluster=self.runner.cluster,
        )
        try:
            report = task.report(context)
        except DesignError as error:
            return error
        self.computed += 1
        self.effort += sum(context.effort) + 20 * sum(
            len(it.cells) for it in report.figures.values()
        )
        if len(self._reports) >= _REPORTS_REMEMBERED:
            self._reports.clear()
        if key:
            self._reports[key] = report
        return report


def _reseeded(spec: Spec) -> Spec:
    if not isinstance(spec, ChanceSpec):
        return spec
    seed = int.from_bytes(hashlib.sha256(f"after {spec.seed}".encode()).digest()[:4], "big")
    return spec.model_copy(
        update={"seed": seed, "trials": min(_MORE_TRIALS * spec.trials, limits.TRIALS)}
    )


@dataclass
class Evaluation:
    """One candidate. Anything here raises DesignError if it is not a valid design."""

    evaluator: CandidateEvaluator
    params: dict[str, Label]
    scope: DesignScope
    is_reseeded: bool  # with other seeds, and more trials
    read: dict[str, Mapping[str, Figure]] = field(default_factory=dict)

    @property
    def figure_evaluator(self) -> FigureEvaluator:
        """Over the figures that the latest verdict read."""
        design = self.evaluator.design
        return FigureEvaluator(
            self.scope.look_up, design.catalogue, self.read, design.scope.percentages
        )

    def keeps(self, conditions: Iterable[Node]) -> bool:
        return all(
            arithmetic.truth(Evaluator(self.scope.look_up).evaluate(it)) for it in conditions
        )

    def figures(self, analysis: str, only: SweepPoint | None = None) -> Mapping[str, Figure]:
        self.read[analysis] = self.evaluator.outcome(analysis, self, only).figures
        return self.read[analysis]

    def _cases_read(self, analysis: str, references: list[Reference]) -> SweepPoint:
        """The swept names that every reference gives the same number."""
        swept = section(self.evaluator.design.tables["analysis"][analysis], "sweep")
        shared = set.intersection(*(set(it.axes) for it in references if it.analysis == analysis))
        return {
            name: as_label(node.value)
            for name, node in sorted(shared, key=lambda it: it[0])
            if name in swept and isinstance(node, Constant) and not isinstance(node.value, str)
        }

    def verdict(self, name: str, described: bool = True) -> Verdict:
        goal = self.evaluator.design.goals[name]
        references = [it for expression in goal.expressions for it in expression.references]
        for analysis in dict.fromkeys(it.analysis for it in references):
            self.figures(analysis, self._cases_read(analysis, references))
        goal = self.evaluator.design.goals[name]  # running may have put it in doubt
        try:
            with under("goal", name):
                return judge(goal, self.figure_evaluator, described=described)
        except NoSuchCase as error:
            return unjudged(goal, error.problems[0].message.replace("`", ""))

    def verdicts(self) -> dict[str, Verdict]:
        return {name: self.verdict(name) for name in self.evaluator.design.goals}

    def validate(self) -> None:
        """Raise DesignError if any part of the design is invalid, even one that no goal reads."""
        for name in self.scope.definitions:
            self.scope.look_up(name)
        design = self.evaluator.design
        for name, table in section(design.tables, "analysis").items():
            if self.evaluator.reaching[name]:
                try:
                    with under("analysis", name):
                        read_analysis(
                            name, table, self.scope.reading(FigureInputs(design.catalogue))
                        )
                except DesignError as error:
                    if error.problems:  # it has none if all that it lacks is another's figures
                        raise

    def is_simulated(self, verdicts: Iterable[Verdict]) -> bool:
        values = (it for verdict in verdicts for it in (verdict.value, verdict.min, verdict.max))
        cells = (
            it
            for figures in self.read.values()
            for figure in figures.values()
            for it in figure.cells.values()
        )
        return any(it and it.method == "simulated" for it in (*values, *cells))


def shortfall(verdict: Verdict) -> float:
    """0 if the goal is met. Otherwise how far off it is, from just above 0 toward 1."""
    if verdict.status == "met":
        return 0.0
    if verdict.value.number is None:
        return 1.0
    bounds = [
        float(it) for it in (verdict.min, verdict.max, (verdict.earlier or (0, None))[1]) if it
    ]
    gap = max(-verdict.headroom, 0.0) / (max(map(abs, bounds), default=0.0) or 1.0)
    return max(gap / (1 + gap), 1e-9)
