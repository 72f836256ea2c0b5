"""What goes on a game's page, in the order that its template lays out."""

from collections.abc import Iterator

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.numbers import Label
from balancebook.core.report import Column, Point, Table
from balancebook.handbook.charts import plots
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import GoalsOn, Page, Part, render
from balancebook.handbook.sections import files, playtests, sweeps, variants, what_if, what_matters
from balancebook.handbook.sections.variants import Version
from balancebook.study.games import Game, Study
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.playtests.evidence import Published
from balancebook.study.run.outcomes import AnalysisOutcome, cases_in_full
from balancebook.tune.nearby import Nearby

_OWN_ANCHORS = ("goals", "findings", "variants", "notes", "what-if", "what-matters")


def anchor_of(analysis: str) -> Markup:
    name = slug(analysis)
    return Markup(f"{name}-analysis" if name in _OWN_ANCHORS else name)


def answer_of(outcome: AnalysisOutcome) -> str:
    return sweeps.summary(outcome)[0] if len(outcome.reports) > 1 else outcome.reports[0][1].answer


def game_files(
    game: Game, page: Page, sheet: str, nearby: Nearby | None, published: Published
) -> dict[str, bytes]:
    study = game.study
    later = list(playtests.parts(game, page, published))
    if nearby and study.verdicts:
        later.append(what_matters.part(page, study, nearby))
    if nearby and len(nearby.tried) > 1 and (study.verdicts or nearby.headline):
        later.append(what_if.for_params(page, study, nearby, _goals_on(study, nearby.analysis, {})))
    if game.variants:
        later.append(_variants(page, variants.versions(game)))
    if read := files.part(game):
        later.append(read)
    return page.files(
        "game",
        study.design.title,
        study=study,
        sheet=page.link(sheet),
        notes=page.notes(study.notes.get(("notes",)), "notes", 2),
        anchor_of=anchor_of,
        findings={
            name: [f for own, f in study.findings() if own == name] for name in study.outcomes
        },
        analyses=[_analysis(page, study, name, anchor_of(name)) for name in study.outcomes],
        later=later,
        files=read,
        guesses=files.guesses(game),
    )


def _goals_on(study: Study, analysis: str, swept: dict[str, Label]) -> GoalsOn:
    verdicts = [verdict for verdict in study.verdicts.values() if verdict.analysis == analysis]
    return lambda point: plots.goals_on(point, verdicts, swept)


def _analysis(page: Page, study: Study, name: str, anchor: Markup) -> Part:
    outcome = study.outcomes[name]
    point, report = outcome.reports[0]
    part = Part(anchor, outcome.title, workings=report)
    part.notes = page.notes(study.notes.get(("analysis", name, "notes")), anchor, 3)
    if len(outcome.reports) == 1:
        goals_on = _goals_on(study, name, point)
        part.answer = " ".join((report.answer, *report.rules))
        part.body = page.exhibits(report.exhibits, anchor, goals_on)
        for section in report.sections:
            inner = Markup(f"{anchor}--{slug(section.key)}")
            body = page.exhibits(section.exhibits, f"{anchor}-{section.key}", goals_on)
            part.parts.append(Part(inner, section.title, section.answer, body))
        return part
    summary, exhibits = sweeps.summary(outcome)
    rules = dict.fromkeys(rule for _, it in outcome.reports for rule in it.rules)
    part.answer = " ".join((summary, *rules))
    part.body = page.exhibits(exhibits, anchor, _goals_on(study, name, {}))
    part.workings = None
    for point, report in outcome.reports[: cases_in_full(outcome.analysis)]:
        title = words.situation(point)
        body = page.exhibits(report.exhibits, f"{anchor}-{title}", _goals_on(study, name, point))
        part.cases.append(Part(anchor, f"When {title}", report.answer, body, workings=report))
    part.parts.append(what_if.for_a_sweep(page, study, outcome, anchor, _goals_on(study, name, {})))
    return part


def _variants(page: Page, compared: list[Version]) -> Part:
    base = compared[0].study
    listed = [
        (
            version,
            variants.changes(base, version.study),
            variants.new_findings(base, version.study),
            _variant_notes(page, version),
        )
        for version in compared[1:]
    ]
    bodies = [render("variant_list", listed=listed), _goal_table(page, compared)]
    for component, table in variants.component_tables(compared):
        bodies.append(page.table(table, f"variants-{component}"))
    part = Part(Markup("variants"), "How do the variants compare?", _best_version(compared))
    part.body = Markup("\n\n").join(bodies)
    part.parts = [*_comparisons(page, compared)]
    for version in compared[1:]:
        for name in [name for name in version.study.outcomes if name not in base.outcomes]:
            anchor = Markup(f"variants--{slug(version.study.design.variant or '')}--{slug(name)}")
            own = _analysis(page, version.study, name, anchor)
            title = f"Only in {version.tag}: {own.title}"
            part.parts.append(Part(anchor, title, own.answer, own.body))
    return part


def _variant_notes(page: Page, version: Version) -> Markup:
    anchor = f"variants--{slug(version.study.design.variant or '')}"
    return page.notes(version.study.notes.get(("notes",)), anchor, 4)


def _best_version(compared: list[Version]) -> str:
    if not any(version.study.verdicts for version in compared):
        return f"The design is set beside {words.counted(len(compared) - 1, 'variant')}."
    passing = [
        "the design" if version is compared[0] else f"variant {version.tag}"
        for version in compared
        if version.study.verdicts
        and all(verdict.status == "met" for verdict in version.study.verdicts.values())
    ]
    if not passing:
        return "No version meets all its goals."
    if len(passing) == 1:
        return f"Only {passing[0]} meets all its goals."
    return f"{words.capital(words.series(passing))} meet all their goals."


def _goal_table(page: Page, compared: list[Version]) -> Markup:
    goals: dict[str, Verdict] = {}
    for version in compared:
        goals |= {n: verdict for n, verdict in version.study.verdicts.items() if n not in goals}
    if not goals:
        return Markup()
    rows = [(goals[name], [v.study.verdicts.get(name) for v in compared]) for name in goals]
    columns = ("Goal", "Version", "Status", "Result", "Target")
    facts = (verdict_words.status, verdict_words.result, verdict_words.target)
    download = tuple(
        (verdict.goal.text, version.name, *(fact(verdict) for fact in facts))
        for _, verdicts in rows
        for version, verdict in zip(compared, verdicts, strict=True)
        if verdict
    )
    body = render("goal_table", compared=compared, rows=rows)
    table = Table(
        tuple(map(Column, columns)),
        download,
        "Goals: ✓ met, ✗ missed, ? too close to call or in doubt",
        is_folded=False,
    )
    return page.table(table, "variants-goals", body)


def _comparisons(page: Page, compared: list[Version]) -> Iterator[Part]:
    studies = {version.name: version.study for version in compared}
    comparisons = list(variants.comparisons(compared))
    titles = [comparison.title for comparison in comparisons]
    for comparison in comparisons:
        several = titles.count(comparison.title) > 1
        name = comparison.analysis

        def goals_on(point: Point, name: str = name) -> list[Verdict]:
            return _goals_on(studies[point.series], name, {})(point)

        anchor = Markup(f"variants--{slug(name)}--{slug(comparison.title.lower())}")
        exhibits = [exhibit for exhibit in (comparison.chart, comparison.table) if exhibit]
        title = f"{comparison.title} ({name.replace('_', ' ')})" if several else comparison.title
        yield Part(anchor, title, body=page.exhibits(exhibits, anchor, goals_on))
