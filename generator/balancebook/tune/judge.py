"""Judge a design's goals with other values for some params, running only what the goals need."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import under
from balancebook.core.expressions import arithmetic
from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.syntax import Node
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label
from balancebook.kinds.kind import ChanceSpec, Context, Request, Spec
from balancebook.study.analyses import read_analysis
from balancebook.study.design import Design
from balancebook.study.outcomes import Outcome
from balancebook.study.reader import NoSuchCase, Reader
from balancebook.study.scope import Scope, mentions
from balancebook.study.tables import section
from balancebook.study.verdicts import Verdict, judge, unjudged

_REMEMBERED = 500
_MORE_TRIALS = 4


class Judge:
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
        self.minded = {}
        for analysis in self.wanted:
            table = design.tables["analysis"][analysis]
            used = mentions(table)
            self.minded[analysis] = [
                n for n in names if "file" in table or used & design.scope.depending_on([n])
            ]
        self._known: dict[tuple[Any, ...], Mapping[str, Figure]] = {}
        self.effort = 0.0  # so far, in operations of about a microsecond
        self.threads = 1

    def hearing(self, params: Mapping[str, Label], is_fresh: bool = False) -> "Hearing":
        things = {name: it if isinstance(it, str) else Fraction(it) for name, it in params.items()}
        return Hearing(self, dict(params), self.design.scope.replacing(things), is_fresh)

    def figures(self, analysis: str, hearing: "Hearing") -> Mapping[str, Figure]:
        key = (
            analysis,
            hearing.is_fresh,
            *(hearing.params.get(name) for name in self.minded[analysis]),
        )
        if key not in self._known:
            if len(self._known) >= _REMEMBERED:
                del self._known[next(iter(self._known))]
            with under("analysis", analysis):
                read = read_analysis(
                    analysis, self.design.tables["analysis"][analysis], hearing.scope
                )
                context = Context(analysis, Request(frozenset(self.wanted[analysis])), self.threads)
                specs = [
                    (at, _reseeded(spec) if hearing.is_fresh else spec) for at, spec in read.specs
                ]
                reports = tuple((at, read.kind.analyse(spec, context)) for at, spec in specs)
            self._known[key] = figures = Outcome(read, reports).figures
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
class Hearing:
    """One candidate. Anything here raises DesignError if it is not a valid design."""

    judge: Judge
    params: dict[str, Label]
    scope: Scope
    is_fresh: bool  # with other seeds, and more trials
    read: dict[str, Mapping[str, Figure]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._reader = Reader(self.scope, self.judge.design.catalogue, self.read)
        self._reader.percentages = self.judge.design.scope.percentages

    def keeps(self, conditions: Iterable[Node]) -> bool:
        return all(
            arithmetic.truth(Evaluator(self.scope.look_up).evaluate(it)) for it in conditions
        )

    def figures(self, analysis: str) -> Mapping[str, Figure]:
        if analysis not in self.read:
            self.read[analysis] = self.judge.figures(analysis, self)
        return self.read[analysis]

    def verdict(self, name: str, described: bool = True) -> Verdict:
        goal = self.judge.design.goals[name]
        for expression in goal.expressions:
            for reference in expression.references:
                self.figures(reference.analysis)
        try:
            with under("goal", name):
                return judge(goal, self._reader, described=described)
        except NoSuchCase as error:
            return unjudged(goal, error.problems[0].message.replace("`", ""))

    def verdicts(self) -> dict[str, Verdict]:
        return {name: self.verdict(name) for name in self.judge.design.goals}

    def validate(self) -> None:
        """Also the parts that no goal reads."""
        for name in self.scope.definitions:
            self.scope.look_up(name)
        for name, table in section(self.judge.design.tables, "analysis").items():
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
    gap = max(-verdict.room, 0.0) / (max(map(abs, bounds), default=0.0) or 1.0)
    return max(gap / (1 + gap), 1e-9)
