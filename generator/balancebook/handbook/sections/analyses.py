"""One analysis on a game's page: its answer and one picture, with the rest in folds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.core.numbers import Label
from balancebook.core.report import Exhibit, Section, Table
from balancebook.handbook.charts import plots
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import GoalsOn, Page, Part, names_in
from balancebook.handbook.sections import quoted, sweeps, what_if
from balancebook.study.games import Study, evaluator_for
from balancebook.study.goals.verdicts import judge
from balancebook.study.load.analyses import SweepPoint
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
    sections = report.sections
    if len(outcome.reports) > 1:
        answer, exhibits = sweeps.summary(outcome, named)
        sections = ()
    elif named:
        answer, own = sweeps.of_one_figure(outcome, named)
        # An ask has a section of its own, with a better picture.
        section = next((it for it in sections if it.key == named.shows.figure), None)
        exhibits = [*(section.exhibits[:1] if section else own), *exhibits]
    key = ("analysis", name, "answer")
    if not (written := study.notes.get(key)):
        return answer, exhibits
    evaluator = evaluator_for(study.design, study.outcomes)
    read = quoted.quotations(study.design.notes[key], evaluator)
    exhibits += quoted.tables(study.design.notes[key], read, evaluator)
    if named or not read:
        return written.text, exhibits
    first = next((it for it in read if it.reference.analysis == name), read[0])
    among = [*exhibits, *(it for section in sections for it in section.exhibits)]
    is_own = first.reference.analysis == name
    picture, source = quoted.picture(first, among if is_own else [], evaluator, written.text)
    return written.text, [picture, *(it for it in exhibits if it is not source)]


def section_anchor(anchor: Markup, key: str) -> Markup:
    return Markup(f"{anchor}--{slug(key)}")


def _sections_of_a_sweep(page: Page, study: Study, name: str, anchor: Markup) -> Iterator[Part]:
    """Each leads with its first case that has a finding on it, and has a fold for every case."""
    analysis = study.outcomes[name].analysis
    reports = study.outcomes[name].reports[: cases_in_full(analysis)]
    by_key: dict[str, list[tuple[SweepPoint, Section, bool]]] = {}
    for point, report in reports if analysis.kind.has_sections_in_a_sweep else ():
        for it in report.sections:
            is_cited = any(finding.section == it.key for finding in report.findings)
            by_key.setdefault(it.key, []).append((point, it, is_cited))
    for key, cases in by_key.items():
        point, first, _ = max(cases, key=lambda it: it[2])
        answer = first.answer
        if len(cases) < len(study.outcomes[name].reports) or any(
            it.answer != answer for _, it, _ in cases
        ):
            answer = f"When {analysis.situation(point)}: {answer}"
        part = Part(section_anchor(anchor, key), first.title, answer, fold_title="Case by case")
        for point, section, _ in cases:
            own = section_anchor(anchor, f"{key} {words.situation(point)}")
            body = page.exhibits(section.exhibits, own, goals_on(study, name, point))
            part.cases.append(Part(own, f"When {analysis.situation(point)}", section.answer, body))
        part.names = names_in(it for _, section, _ in cases for it in section.exhibits)
        yield part


def section_part(page: Page, section: Section, anchor: Markup, on_points: GoalsOn) -> Part:
    inner = Part(section_anchor(anchor, section.key), section.title, section.answer)
    return page.fold_all(inner, section.exhibits, f"{anchor}-{section.key}", on_points)


def part(page: Page, study: Study, name: str, anchor: Markup, mends: Section | None = None) -> Part:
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
            found.cases.append(
                Part(Markup(), f"When {title}", report.answer, body, workings=report)
            )
        found.parts += _sections_of_a_sweep(page, study, name, anchor)
        found.parts += [section_part(page, mends, anchor, on_points)] if mends else []
        found.parts.append(what_if.for_a_sweep(page, study, outcome, anchor, on_points))
        return found
    found.workings = report
    sections = list(report.sections)
    if mends:
        cited = {it.section for it in report.findings}
        places = (n for n, it in enumerate(sections, 1) if it.names_outliers and it.key in cited)
        sections.insert(max(places), mends)
    for section in sections:
        shown = replace(section, exhibits=tuple(_with_goals_at_risk(study, name, section.exhibits)))
        found.parts.append(section_part(page, shown, anchor, on_points))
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
