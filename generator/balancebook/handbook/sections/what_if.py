"""Sliders over results that were all worked out beforehand, for a sweep or for `[tune]`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from markupsafe import Markup

from balancebook.core import words
from balancebook.core.figure import value_of
from balancebook.core.numbers import Label
from balancebook.core.report import Headline
from balancebook.handbook.charts import plots
from balancebook.handbook.markdown.escape import script_data
from balancebook.handbook.markdown.page import GoalsOn, Page, Part, render
from balancebook.handbook.sections.what_if_charts import MOST_BARS, SliderCase, chart_of
from balancebook.study.games import Study, evaluator_for
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict, judge
from balancebook.study.run.outcomes import AnalysisOutcome
from balancebook.tune.nearby import Nearby

MOST_CASES = 150


def for_params(page: Page, study: Study, nearby: Nearby, goals_on: GoalsOn) -> Part:
    cases = []
    for tried in nearby.tried.values():
        note = ""
        if tried.fault:
            note = f"That is not a valid design: {tried.fault}."
        elif not tried.is_allowed:
            note = "That is outside the limits that the design sets for tuning."
        goals = {name: (it.status, it.in_words) for name, it in tried.goals.items()}
        cases.append(SliderCase(tried.candidate, note, goals, tried.figure))
    body = _sliders(
        page,
        "what-if",
        dict(zip(nearby.space.names, nearby.space.titles, strict=True)),
        cases,
        study.verdicts,
        nearby.headline,
        goals_on,
        True,
    )
    count = words.counted(len(cases), "design")
    is_all = len(cases) >= nearby.space.size
    which = "all" if is_all else "the nearest"
    said = f"Move a slider, and the results follow. They were worked out for {which} {count}"
    said += "." if is_all else ", so moving one slider far may move another back."
    return Part(Markup("what-if"), "What if the numbers were different?", said, body)


def for_a_sweep(
    page: Page, study: Study, outcome: AnalysisOutcome, anchor: Markup, goals_on: GoalsOn
) -> Part:
    swept = outcome.analysis.swept
    evaluator = evaluator_for(study.design, study.outcomes)
    verdicts = {
        name: verdict
        for name, verdict in study.verdicts.items()
        if any(it.analysis == outcome.analysis.id for it in verdict.goal.value.references)
        and set(swept)
        & set(verdict.goal.value.free_axes) - {verdict.goal.rising, verdict.goal.falling}
        and verdict.cases
    }
    first = outcome.reports[0][1]
    sizes = [
        (it, len(first.figures[it.shows.figure].where(it.shows.axes))) for it in first.headlines
    ]
    drawable = [
        pair for pair in sizes if 0 < pair[1] <= MOST_BARS and _is_defined(outcome, pair[0])
    ]
    headline = drawable[0][0] if drawable else None
    cases = []
    for point, report in outcome.reports[:MOST_CASES]:
        judged = {name: judge(it.goal, evaluator, within=point) for name, it in verdicts.items()}
        goals = {name: (it.status, verdict_words.result(it)) for name, it in judged.items()}
        figure = (
            report.figures[headline.shows.figure].sliced(headline.shows.axes) if headline else None
        )
        cases.append(SliderCase(tuple(point.values()), report.answer, goals, figure))
    titles = {name: outcome.analysis.caption(name).title(name) for name in swept}
    body = _sliders(page, anchor, titles, cases, verdicts, headline, goals_on, False)
    cut = (
        f"The sliders cover the first {MOST_CASES} cases."
        if len(outcome.reports) > MOST_CASES
        else ""
    )
    return Part(
        Markup(f"{anchor}--what-if"), "Try one case", cut, folded=body, fold_title="Choose a case"
    )


def _is_defined(outcome: AnalysisOutcome, headline: Headline) -> bool:
    cells = outcome.figures[headline.shows.figure].where(headline.shows.axes).values()
    return any(value_of(cell).number is not None for cell in cells)


def _sliders(
    page: Page,
    owner: str,
    names: Mapping[str, str],
    cases: list[SliderCase],
    verdicts: Mapping[str, Verdict],
    headline: Headline | None,
    goals_on: GoalsOn,
    first_is_the_design: bool,
) -> Markup:
    """`names` gives each one's title."""
    stops = [_in_order(case.values[place] for case in cases) for place in range(len(names))]
    chart = (
        chart_of(
            headline,
            cases,
            dict(zip(names, cases[0].values, strict=True)),
            first_is_the_design,
            next(iter(names.values())),
        )
        if headline
        else None
    )
    panels = {panel: n for n, panel in enumerate(plots.panels_of(chart))} if chart else {}
    data: dict[str, Any] = {
        "stops": [list(map(words.label, it)) for it in stops],
        "titles": list(map(words.capital, names.values())),
        "keys": [f"{owner}.{it}" for it in names],
        "cases": {},
    }
    for number, case in enumerate(cases):
        goals = [
            [status, verdict_words.status(replace(verdicts[name], status=status)), result]  # type: ignore[arg-type]
            for name, (status, result) in case.goals.items()
        ]
        key = ",".join(str(it.index(value)) for it, value in zip(stops, case.values, strict=True))
        data["cases"][key] = {"note": case.note, "goals": goals, "panel": panels.get(str(number))}
    controls = [
        (words.capital(names[name]), it, it.index(now), any(isinstance(stop, str) for stop in it))
        for name, it, now in zip(names, stops, cases[0].values, strict=True)
    ]
    drawn = page.chart(chart, goals_on) if chart else Markup()
    return render(
        "sections/what_if",
        controls=controls,
        chart=drawn,
        verdicts=verdicts.values(),
        data=script_data(data),
    )


def _in_order(labels: Iterable[Label]) -> list[Label]:
    found = list(dict.fromkeys(labels))
    return found if any(isinstance(it, str) for it in found) else sorted(found)
