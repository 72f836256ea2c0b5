"""Judge a design's goals with other values for some params, running only what the goals need."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import under
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label
from balancebook.kinds.kind import ChanceSpec, Context, Request, Spec
from balancebook.language import arithmetic
from balancebook.language.evaluator import Evaluator
from balancebook.language.syntax import Node
from balancebook.study.figures.evaluator import FigureEvaluator, NoSuchCase
from balancebook.study.goals.verdicts import Verdict, judge, unjudged
from balancebook.study.load.analyses import read_analysis
from balancebook.study.load.design import Design
from balancebook.study.load.scope import Scope, mentions
from balancebook.study.load.tables import section
from balancebook.study.run.outcomes import AnalysisOutcome

_REMEMBERED = 500
_MORE_TRIALS = 4


class CandidateEvaluator:
    def __init__(
        self, design: Design, names: Iterable[str], also: Iterable[tuple[str, str]] = ()
    ) -> None:
        self.design, names = design, list(names)
        read = [
            (r.analysis, r.figure)
            for goal in design.goals.values()
            for e in goal.expressions
            for r in e.references
        ]
        self.wanted: dict[str, set[str]] = {}
        for analysis, figure in (*read, *also):
            self.wanted.setdefault(analysis, set()).add(figure)
        self.params_used = {}
        for analysis in self.wanted:
            table = design.tables["analysis"][analysis]
            also_read = (
                name.strip()
                for _, spec in design.analyses[analysis].specs
                for name in spec.also_reads
            )
            used = mentions(table).union(also_read)
            self.params_used[analysis] = [
                n for n in names if "file" in table or used & design.scope.depending_on([n])
            ]
        self._known: dict[tuple[Any, ...], Mapping[str, Figure]] = {}
        self.effort = 0.0  # so far, in operations of about a microsecond
        self.threads = 1

    def evaluation(self, params: Mapping[str, Label], is_reseeded: bool = False) -> "Evaluation":
        values = {name: it if isinstance(it, str) else Fraction(it) for name, it in params.items()}
        return Evaluation(self, dict(params), self.design.scope.replacing(values), is_reseeded)

    def figures(self, analysis: str, evaluation: "Evaluation") -> Mapping[str, Figure]:
        key = (
            analysis,
            evaluation.is_reseeded,
            *(evaluation.params.get(name) for name in self.params_used[analysis]),
        )
        if key not in self._known:
            if len(self._known) >= _REMEMBERED:
                del self._known[next(iter(self._known))]
            with under("analysis", analysis):
                read = read_analysis(
                    analysis, self.design.tables["analysis"][analysis], evaluation.scope
                )
                context = Context(analysis, Request(frozenset(self.wanted[analysis])), self.threads)
                specs = [
                    (at, _reseeded(spec) if evaluation.is_reseeded else spec)
                    for at, spec in read.specs
                ]
                reports = tuple((at, read.kind.analyse(spec, context)) for at, spec in specs)
            self._known[key] = figures = AnalysisOutcome(read, reports).figures
            self.effort += (
                sum(context.effort)
                + 500 * len(specs)
                + 20 * sum(len(it.cells) for it in figures.values())
            )
        return self._known[key]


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
    scope: Scope
    is_reseeded: bool  # with other seeds, and more trials
    read: dict[str, Mapping[str, Figure]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._figures = FigureEvaluator(self.scope, self.evaluator.design.catalogue, self.read)
        self._figures.percentages = self.evaluator.design.scope.percentages

    def keeps(self, conditions: Iterable[Node]) -> bool:
        return all(
            arithmetic.truth(Evaluator(self.scope.look_up).evaluate(it)) for it in conditions
        )

    def figures(self, analysis: str) -> Mapping[str, Figure]:
        if analysis not in self.read:
            self.read[analysis] = self.evaluator.figures(analysis, self)
        return self.read[analysis]

    def verdict(self, name: str, described: bool = True) -> Verdict:
        goal = self.evaluator.design.goals[name]
        for expression in goal.expressions:
            for reference in expression.references:
                self.figures(reference.analysis)
        try:
            with under("goal", name):
                return judge(goal, self._figures, described=described)
        except NoSuchCase as error:
            return unjudged(goal, error.problems[0].message.replace("`", ""))

    def verdicts(self) -> dict[str, Verdict]:
        return {name: self.verdict(name) for name in self.evaluator.design.goals}

    def validate(self) -> None:
        """Raise DesignError if any part of the design is invalid, even one that no goal reads."""
        for name in self.scope.definitions:
            self.scope.look_up(name)
        for name, table in section(self.evaluator.design.tables, "analysis").items():
            with under("analysis", name):
                read_analysis(name, table, self.scope)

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
