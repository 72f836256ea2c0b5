"""Answer single expressions, running only the analyses that they need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from balancebook.core.errors import DesignError, Problem, Problems, excerpt, suggest
from balancebook.core.value import Unit, Value
from balancebook.kinds.kind import Request
from balancebook.study.figures.units import unit_of
from balancebook.study.files.project import Project
from balancebook.study.files.source import read_source
from balancebook.study.files.tables import section
from balancebook.study.games import evaluator_for, in_order, located
from balancebook.study.load.design import Design, read_design
from balancebook.study.load.text_doubts import doubts_in
from balancebook.study.run.runner import Runner
from balancebook.study.run.schedule import run_analyses


@dataclass(frozen=True)
class Answer:
    expression: str
    value: Value | str
    unit: Unit


def open_design(file: Path, variant: str | None, settings: Mapping[str, Any]) -> Design:
    source = read_source(Project.holding(file), file)
    variants = section(source.tables, "variant")
    if variant is not None and variant not in variants:
        hint = suggest(variant, variants) or "this design has none"
        raise DesignError([Problem(f"there is no variant `{variant}`", hint, file=source.name)])
    return read_design(source, variant, settings)


def problems_of(design: Design, which: str = "problems") -> list[Problem]:
    if design.variant is None:
        return located(design, [], which)
    found = (design.source.locate(problem, design.variant) for problem in getattr(design, which))
    return in_order(found, design.source.name)


def answer(design: Design, sources: Sequence[str], runner: Runner) -> list[Answer]:
    problems = Problems()
    problems.extend(problems_of(design))
    expressions = []
    for source in sources:
        with problems.at(file=_place(source)):
            expressions.append(design.expression(source))
    problems.stop_if_any()
    for expression in expressions:
        for doubt in doubts_in(expression, design.scope):
            design.warnings.append(
                Problem(doubt.message, doubt.hint, file=_place(expression.source))
            )
    references = [reference for expression in expressions for reference in expression.references]

    def request_for(_: Design, analysis: str) -> Request | None:
        figures = frozenset(r.figure for r in references if r.analysis == analysis)
        return Request(figures) if figures else None

    (outcomes,) = run_analyses([design], runner, request_for)
    problems.extend(problems_of(design))
    problems.stop_if_any()
    evaluator = evaluator_for(design, outcomes, expressions, runner)
    answers = []
    for expression in expressions:
        with problems.at(file=_place(expression.source)):
            value = evaluator.value_or_text(expression)
            if not isinstance(value, str) and value.number is not None:
                design.warnings += _if_unsettled(value, expression.source)
            answers.append(Answer(expression.source, value, unit_of(expression.tree, evaluator)))
    problems.stop_if_any()
    return answers


def _if_unsettled(value: Value, source: str) -> list[Problem]:
    if not (found := value.unsettled) or not (found.below or found.above):
        return []
    return [Problem(f"this may be further off: {found.message}", found.hint, file=_place(source))]


def _place(source: str) -> str:
    return f"`{excerpt(source)}`"
