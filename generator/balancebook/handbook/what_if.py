"""Sliders over results that were all worked out beforehand, for a sweep or for `[tune]`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from markupsafe import Markup

from balancebook.core import histogram, words
from balancebook.core.distribution import Distribution
from balancebook.core.figure import Figure, value_of
from balancebook.core.numbers import Label
from balancebook.core.report import EVERY_PANEL, Chart, Headline, Point, Slice
from balancebook.handbook import plots
from balancebook.handbook.page import GoalsOn, Page, Part, render
from balancebook.handbook.text import script_data
from balancebook.study import verdict_words
from balancebook.study.games import Study, reader_for
from balancebook.study.outcomes import Outcome
from balancebook.study.verdicts import Verdict, judge
from balancebook.tune.nearby import Nearby

MOST_CASES = 150
_MOST_POINTS = 3_000
_MOST_BARS = 24


@dataclass(frozen=True)
class _Case:
    values: tuple[Label, ...]
    note: str
    goals: Mapping[str, tuple[str, str]] = field(
        default_factory=dict
    )  # status, and result in words
    figure: Figure | None = None


def for_params(page: Page, study: Study, nearby: Nearby, goals_on: GoalsOn) -> Part:
    cases = []
    for tried in nearby.tried.values():
        note = "That is outside the conditions in [tune]." * (not tried.is_allowed)
        note = f"That is not a valid design: {tried.fault}." if tried.fault else note
        goals = {name: (status, result) for name, (status, result, _) in tried.goals.items()}
        cases.append(_Case(tried.candidate, note, goals, tried.figure))
    body = _sliders(
        page, nearby.space.names, cases, study.verdicts, nearby.headline, goals_on, True
    )
    count = words.counted(len(cases), "design")
    is_all = len(cases) >= nearby.space.size
    which = "all" if is_all else "the nearest"
    said = f"Move a slider, and the results follow. They were worked out for {which} {count}."
    return Part(Markup("what-if"), "What if the numbers were different?", said, body)


def for_a_sweep(
    page: Page, study: Study, outcome: Outcome, anchor: Markup, goals_on: GoalsOn
) -> Part:
    swept, reader = outcome.analysis.swept, reader_for(study.design, study.outcomes)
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
        pair for pair in sizes if 0 < pair[1] <= _MOST_BARS and _is_defined(outcome, pair[0])
    ]
    headline = drawable[0][0] if drawable else None
    cases = []
    for point, report in outcome.reports[:MOST_CASES]:
        judged = {name: judge(it.goal, reader, within=point) for name, it in verdicts.items()}
        goals = {name: (it.status, verdict_words.result(it)) for name, it in judged.items()}
        figure = (
            report.figures[headline.shows.figure].sliced(headline.shows.axes) if headline else None
        )
        cases.append(_Case(tuple(point.values()), report.answer, goals, figure))
    body = _sliders(page, swept, cases, verdicts, headline, goals_on, False)
    cut = f"The sliders cover the first {MOST_CASES} cases." * (len(outcome.reports) > MOST_CASES)
    return Part(Markup(f"{anchor}--what-if"), "Try one case", cut, body)


def _is_defined(outcome: Outcome, headline: Headline) -> bool:
    cells = outcome.figures[headline.shows.figure].where(headline.shows.axes).values()
    return any(value_of(cell).number is not None for cell in cells)


def _among_its_neighbours(headline: Headline, cases: list[_Case], names: list[str]) -> Chart:
    """A lone number, marked in the row of cases that differ only in the first swept name."""
    points = []
    for number, case in enumerate(cases):
        row = [it for it in cases if it.values[1:] == case.values[1:]]
        for other in row[max(0, row.index(case) - 5) :][:11]:
            assert other.figure
            ((place, cell),) = other.figure.cells.items()
            axes = dict(
                zip((*other.figure.axis_names, *names), (*place, *other.values), strict=True)
            )
            shows = Slice(headline.shows.figure, headline.shows.axes | axes)
            series = "Chosen" if other is case else "Others"
            points.append(Point(other.values[0], value_of(cell), series, str(number), shows))
    assert cases[0].figure
    alt, x_title = (
        f"{headline.title}, for the values on the sliders.",
        words.name_in_words(names[0]),
    )
    return Chart(
        "bars",
        alt,
        x_title,
        headline.title,
        cases[0].figure.unit,
        tuple(points),
        ("Chosen", "Others"),
        "Others",
    )


def _sliders(
    page: Page,
    names: Sequence[str],
    cases: list[_Case],
    verdicts: Mapping[str, Verdict],
    headline: Headline | None,
    goals_on: GoalsOn,
    first_is_the_design: bool,
) -> Markup:
    stops = [_in_order(case.values[place] for case in cases) for place in range(len(names))]
    chart = (
        _chart(headline, cases, dict(zip(names, cases[0].values, strict=True)), first_is_the_design)
        if headline
        else None
    )
    panels = {panel: n for n, panel in enumerate(plots.panels_of(chart))} if chart else {}
    data: dict[str, Any] = {"stops": [list(map(words.label, it)) for it in stops], "cases": {}}
    for number, case in enumerate(cases):
        goals = [
            [status, verdict_words.status(replace(verdicts[name], status=status)), result]  # type: ignore[arg-type]
            for name, (status, result) in case.goals.items()
        ]
        key = ",".join(str(it.index(value)) for it, value in zip(stops, case.values, strict=True))
        data["cases"][key] = {"note": case.note, "goals": goals, "panel": panels.get(str(number))}
    controls = [
        (words.name_in_words(name), it, it.index(now), any(isinstance(stop, str) for stop in it))
        for name, it, now in zip(names, stops, cases[0].values, strict=True)
    ]
    drawn = page.chart(chart, goals_on) if chart else Markup()
    return render(
        "what_if",
        controls=controls,
        chart=drawn,
        verdicts=verdicts.values(),
        data=script_data(data),
    )


def _in_order(labels: Iterable[Label]) -> list[Label]:
    found = list(dict.fromkeys(labels))
    return found if any(isinstance(it, str) for it in found) else sorted(found)


def _chart(
    headline: Headline, cases: list[_Case], first: dict[str, Label], first_is_the_design: bool
) -> Chart | None:
    figures = {str(number): case.figure for number, case in enumerate(cases) if case.figure}
    if not figures:
        return None
    some, alt = next(iter(figures.values())), f"{headline.title}, for the values on the sliders."
    spreads = {
        panel: cell
        for panel, it in figures.items()
        if isinstance(cell := it.cells.get(()), Distribution)
    }
    if spreads:
        bars, title = histogram.bars_of(
            dict(list(spreads.items())[: _MOST_POINTS // 20]), some.title
        )
        return Chart("histogram", alt, title, "Chance", "chance", bars)

    if not first_is_the_design and all(len(it.cells) == 1 for it in figures.values()):
        return _among_its_neighbours(headline, cases, list(first))

    def points(figure: Figure, panel: str, series: str) -> list[Point]:
        found = []
        for place, cell in list(figure.cells.items())[:_MOST_BARS]:
            swept = (
                {}
                if first_is_the_design
                else dict(zip(first, cases[int(panel)].values, strict=True))
            )
            axes = {
                **headline.shows.axes,
                **dict(zip(figure.axis_names, place, strict=True)),
                **swept,
            }
            x = ", ".join(map(words.label, place)) or figure.title
            found.append(
                Point(x, value_of(cell), series, panel, Slice(headline.shows.figure, axes))
            )
        return found

    shown = points(some, EVERY_PANEL, "As designed") if first_is_the_design else []
    for panel, figure in figures.items():
        shown += points(figure, panel, "What if" * first_is_the_design)
    x_title = words.series([axis.title for axis in some.axes]) or "Figure"
    return Chart(
        "bars", alt, x_title, headline.title, some.unit, tuple(shown), neutral="As designed"
    )
