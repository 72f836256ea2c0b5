"""What goes on a game's page, in the order that its template lays out."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.report import Column, Point, Table
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import Page, Part, goal_anchor, render
from balancebook.handbook.sections import (
    analyses,
    files,
    goal_charts,
    playtests,
    variants,
    what_if,
    what_matters,
)
from balancebook.handbook.sections.mends import MendSections
from balancebook.handbook.sections.variants import Version
from balancebook.study.evidence import PublishedFigures
from balancebook.study.games import Game, evaluator_for
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.public.columns import FieldsByComponent
from balancebook.study.public.games import columns_of
from balancebook.tune.nearby import Nearby

_OWN_ANCHORS = ("goals", "findings", "variants", "notes", "what-if", "what-matters", "goal-charts")
# A name inside a sentence, such as that of the game which a design models. The search ranks these first.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z0-9][A-Za-z0-9]*(?: [A-Z][A-Za-z]*)+")


def anchor_of(analysis: str) -> Markup:
    name = slug(analysis)
    return Markup(f"{name}-analysis" if name in _OWN_ANCHORS else name)


def game_files(
    game: Game,
    page: Page,
    sheet: str,
    play_pages: dict[str, str],
    nearby: Nearby | None,
    published: PublishedFigures,
    mends: MendSections,
) -> dict[str, bytes]:
    """`play_pages` has the path of each, by its analysis."""
    study = game.study
    page.uncharted = dict(study.verdicts)
    parts = [
        analyses.part(page, study, name, anchor_of(name), mends.get((None, name)))
        for name in study.outcomes
    ]
    later = list(filter(None, [goal_charts.part(page, study)]))
    goal_links = {it: goal_anchor(it) for it in study.verdicts if it not in page.uncharted}
    evaluator = evaluator_for(study.design, study.outcomes)
    later += playtests.parts(game, page, published)
    if nearby and study.verdicts:
        later.append(what_matters.part(page, study, nearby))
    if nearby and len(nearby.tried) > 1 and (study.verdicts or nearby.headline):
        later.append(
            what_if.for_params(page, study, nearby, analyses.goals_on(study, nearby.analysis, {}))
        )
    if game.variants:
        later.append(_variants(page, variants.versions(game), columns_of(game), mends))
    if read := files.part(game):
        later.append(read)
    anchors = {inner.anchor for it in parts for inner in it.parts}

    def evidence(analysis: str, key: str) -> Markup:
        anchor = analyses.section_anchor(anchor_of(analysis), key)
        return anchor if key and anchor in anchors else Markup()

    return page.files(
        "game",
        study.design.title,
        {"tags": names} if (names := _NAME.findall(study.design.summary)) else {},
        goal_links=goal_links,
        measures={
            name: goal_charts.measure_of(it, evaluator)
            for name, it in study.verdicts.items()
            if it.unit == "number"
        },
        study=study,
        sheet=page.link(sheet),
        play_pages={name: page.link(it) for name, it in play_pages.items()},
        notes=page.notes(study.notes.get(("notes",)), "notes", 2),
        anchor_of=anchor_of,
        findings={
            name: [f for own, f in study.findings() if own == name] for name in study.outcomes
        },
        analyses=parts,
        evidence=evidence,
        later=later,
        files=read,
        guesses=files.guesses(game),
    )


def _variants(
    page: Page, compared: list[Version], columns: FieldsByComponent, mends: MendSections
) -> Part:
    base = compared[0].study
    listed = [
        (
            version,
            variants.changes(base, version.study, columns),
            variants.new_findings(base, version.study),
            _variant_notes(page, version),
        )
        for version in compared[1:]
    ]
    bodies = [render("sections/variant_list", listed=listed), _goal_table(page, compared)]
    pieces = [
        page.table(it, f"variants-{name}")
        for name, it in variants.component_tables(compared, columns)
    ]
    part = Part(Markup("variants"), "How do the variants compare?", _best_version(compared))
    part.body = Markup("\n\n").join(bodies)
    part.folded = Markup("\n\n").join(pieces)
    part.fold_title = "The pieces in each"
    part.names = [version.study.design.title for version in compared[1:]]
    part.parts = [*_comparisons(page, compared)]
    for version in compared[1:]:
        for name in [name for name in version.study.outcomes if name not in base.outcomes]:
            anchor = Markup(f"variants--{slug(version.study.design.variant or '')}--{slug(name)}")
            own = analyses.part(page, version.study, name, anchor)
            title = f"Only in {version.tag}: {own.title}"
            part.parts.append(replace(own, title=title, parts=[]))
        variant = version.study.design.variant or ""
        for name in version.study.outcomes:
            if section := mends.get((variant, name)):
                section = replace(
                    section, title=f"In {version.tag}: {words.lower_first(section.title)}"
                )
                anchor = Markup(f"variants--{slug(variant)}--{slug(name)}")
                part.parts.append(analyses.section_part(page, section, anchor, lambda point: []))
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
        verdicts = (it for version in compared for it in version.study.verdicts.values())
        clearly = "clearly " if any(it.status == "inconclusive" for it in verdicts) else ""
        return f"No version {clearly}meets all its goals."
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
    body = render("sections/goal_table", compared=compared, rows=rows)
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
            return analyses.goals_on(studies[point.series], name, {})(point)

        anchor = Markup(f"variants--{slug(name)}--{slug(comparison.key.lower())}")
        exhibits = [exhibit for exhibit in (comparison.chart, comparison.table) if exhibit]
        title = comparison.title
        if several:
            title += f", for “{next(it.outcomes[name] for it in studies.values() if name in it.outcomes).title}”"
        yield page.fold_all(Part(anchor, title, comparison.answer), exhibits, anchor, goals_on)
