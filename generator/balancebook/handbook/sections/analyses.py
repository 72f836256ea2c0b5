"""One analysis on a game's page: its answer and one picture, with the rest in folds."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.core.numbers import Label
from balancebook.core.report import Exhibit, Table
from balancebook.handbook.charts import plots
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import GoalsOn, Page, Part
from balancebook.handbook.sections import sweeps, what_if
from balancebook.study.games import Study, evaluator_for
from balancebook.study.goals.verdicts import judge
from balancebook.study.run.outcomes import cases_in_full


def goals_on(study: Study, analysis: str, swept: dict[str, Label]) -> GoalsOn:
    verdicts = [verdict for verdict in study.verdicts.values() if verdict.analysis == analysis]
    return lambda point: plots.goals_on(point, verdicts, swept)


def lead_of(study: Study, name: str) -> tuple[str, Sequence[Exhibit]]:
    """Its answer, and the exhibits that go with that. The design's own words come first."""
    outcome = study.outcomes[name]
    named = study.headlines.get(name)
    report = outcome.reports[0][1]
    answer = report.answer
    exhibits = list(report.exhibits)
    if len(outcome.reports) > 1:
        answer, exhibits = sweeps.summary(outcome, named)
    elif named:
        answer, own = sweeps.of_one_figure(outcome, named)
        # An ask has a section of its own, with a better picture.
        section = next((it for it in report.sections if it.key == named.shows.figure), None)
        exhibits = [*(section.exhibits[:1] if section else own), *exhibits]
    written = study.notes.get(("analysis", name, "answer"))
    return written.text if written else answer, exhibits


def part(page: Page, study: Study, name: str, anchor: Markup) -> Part:
    outcome = study.outcomes[name]
    answer, exhibits = lead_of(study, name)
    point, report = outcome.reports[0]
    is_swept = len(outcome.reports) > 1
    on_points = goals_on(study, name, {} if is_swept else point)
    found = page.show_first(Part(anchor, outcome.title, answer), exhibits, on_points)
    found.notes = page.notes(study.notes.get(("analysis", name, "notes")), anchor, 3)
    found.remark = " ".join(dict.fromkeys(it for _, each in outcome.reports for it in each.rules))
    found.fold_title = "The figures, assumptions and method"
    found.names += dict.fromkeys(
        it for _, text in report.inputs for it in re.findall(r"\bd\d+\b", text)
    )
    if is_swept:
        for point, report in outcome.reports[: cases_in_full(outcome.analysis)]:
            title = outcome.analysis.situation(point)
            body = page.exhibits(
                report.exhibits, f"{anchor}-{words.situation(point)}", goals_on(study, name, point)
            )
            found.cases.append(Part(anchor, f"When {title}", report.answer, body, workings=report))
        found.parts.append(what_if.for_a_sweep(page, study, outcome, anchor, on_points))
        return found
    found.workings = report
    for section in report.sections:
        inner = Part(Markup(f"{anchor}--{slug(section.key)}"), section.title, section.answer)
        shown = list(_with_goals_at_risk(study, name, section.exhibits))
        found.parts.append(page.fold_all(inner, shown, f"{anchor}-{section.key}", on_points))
    return found


def _with_goals_at_risk(study: Study, name: str, exhibits: Iterable[Exhibit]) -> Iterable[Exhibit]:
    """A table that proposes a change says which goals that would break."""
    for exhibit in exhibits:
        if isinstance(exhibit, Table) and exhibit.instead:
            evaluator = evaluator_for(study.design, study.outcomes)
            evaluator.figures = {**evaluator.figures, name: exhibit.instead}
            met = (it.goal for it in study.verdicts.values() if it.status == "met")
            with suppress(DesignError):
                if broken := [
                    f"“{it.text}”" for it in met if judge(it, evaluator).status == "missed"
                ]:
                    goals = f"{'goals' if len(broken) > 1 else 'goal'} {words.series(broken)}"
                    exhibit = replace(
                        exhibit, caption=f"{exhibit.caption} It would break the {goals}."
                    )
        yield exhibit
