"""A chart for each goal whose figure is in none of the page's other charts."""

from dataclasses import replace

from markupsafe import Markup

from balancebook.core.figure import Axis, Figure
from balancebook.core.report import Column, Rows, Table
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import Page, Part
from balancebook.handbook.sections import quoted
from balancebook.study.figures.evaluator import FigureEvaluator
from balancebook.study.figures.references import as_reference
from balancebook.study.games import Study, evaluator_for
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict

_MOST_CASES = 500


def measure_of(verdict: Verdict, evaluator: FigureEvaluator) -> str:
    """What its number is of, if that is one figure."""
    reference = as_reference(verdict.goal.value.tree, evaluator.catalogue)
    return quoted.title_of(reference, evaluator) if reference and verdict.cases else ""


def _part(page: Page, verdict: Verdict, evaluator: FigureEvaluator) -> Part:
    goal = verdict.goal
    cases = evaluator.cases(goal.value.tree)[:_MOST_CASES]
    values = [(it, evaluator.value(goal.value, it)) for it in cases if it != verdict.case]
    values.insert(
        cases.index(verdict.case) if verdict.case in cases else 0, (verdict.case, verdict.value)
    )
    axes = tuple(Axis(it, verdict.axis_titles.get(it, it)) for it in verdict.case)
    title = measure_of(verdict, evaluator) or "The goal's figure"
    figure = Figure(title, verdict.unit, axes, {tuple(at.values()): it for at, it in values})
    said = " ".join(filter(None, [verdict_words.result(verdict), verdict_words.case(verdict)]))
    target = verdict_words.target(verdict)
    answer = f"{verdict_words.status(verdict)}. It is {said}" + (
        f", and the goal is {target}." if verdict.min or verdict.max else "."
    )
    chart = quoted.chart_of(title, figure, "", values, answer)
    worst = next(it for it in chart.points if it.y is verdict.value)
    chart = replace(chart, first_panel=worst.panel)
    columns = (*(Column(it.title) for it in axes), Column(title, verdict.unit))
    rows: Rows = tuple((*map(quoted.named, case.values()), value) for case, value in values)
    part = Part(Markup(f"goals--{slug(goal.id)}"), goal.text, answer)
    return page.fold_all(part, [chart, Table(columns, rows)], part.anchor, lambda point: [verdict])


def part(page: Page, study: Study) -> Part | None:
    """Call it once the analyses' own charts are on the page."""
    evaluator = evaluator_for(study.design, study.outcomes)
    waiting = [it for it in page.uncharted.values() if it.cases and it.goal.value.references]
    if not waiting:
        return None
    said = "Each of these has a chart of its own, as none above holds its figure."
    found = Part(Markup("goal-charts"), "How do the other goals stand?", said)
    found.parts = [_part(page, it, evaluator) for it in waiting]
    return found
