"""Notes: Markdown in which `{{ expression }}` stands for a live figure."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from balancebook.core import words
from balancebook.core.errors import DesignError, Problems
from balancebook.core.live_text import FilledNotes, split_live_text
from balancebook.study.figures.evaluator import FigureEvaluator
from balancebook.study.figures.references import Expression
from balancebook.study.figures.units import unit_of


@dataclass(frozen=True)
class Notes:
    """`expressions[i]` goes between `prose[i]` and `prose[i + 1]`."""

    prose: tuple[str, ...]
    expressions: tuple[Expression, ...]


def _mark(problems: Problems, error: DesignError, source: str) -> None:
    problems.failed = True
    quote = source.strip().partition("\n")[0]
    problems.extend(replace(problem, quote=quote) for problem in error.problems)


def read_notes(text: str, read: Callable[[str], Expression]) -> Notes:
    prose, sources = split_live_text(text)
    problems = Problems()
    expressions = []
    for source in sources:
        try:
            expressions.append(read(source.strip()))
        except DesignError as error:
            _mark(problems, error, source)
    problems.stop_if_any()
    return Notes(prose, tuple(expressions))


def fill(notes: Notes, evaluator: FigureEvaluator) -> FilledNotes:
    problems = Problems()
    figures = []
    for expression in notes.expressions:
        try:
            found = evaluator.value_or_text(expression)
            unit = unit_of(expression.tree, evaluator)
            figures.append(found if isinstance(found, str) else words.say(found, unit))
        except DesignError as error:
            _mark(problems, error, expression.source)
    problems.stop_if_any()
    return FilledNotes(notes.prose, tuple(figures))
