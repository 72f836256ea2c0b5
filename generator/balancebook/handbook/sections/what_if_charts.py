"""A chart with a panel for each place that the sliders can stop."""

from collections.abc import Mapping
from dataclasses import dataclass

from balancebook.core import histogram, words
from balancebook.core.figure import Figure, value_of
from balancebook.core.numbers import Label
from balancebook.core.report import EVERY_PANEL, Chart, Headline, Point, Slice
from balancebook.core.stats.distribution import Distribution

_MOST_POINTS = 3_000
MOST_BARS = 24


@dataclass(frozen=True)
class SliderCase:
    values: tuple[Label, ...]
    note: str
    goals: Mapping[str, tuple[str, str]]  # status, and result in words
    figure: Figure | None


def _among_its_neighbours(
    headline: Headline, cases: list[SliderCase], names: list[str], x_title: str, alt: str
) -> Chart:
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


def chart_of(
    headline: Headline,
    cases: list[SliderCase],
    first: dict[str, Label],
    first_is_the_design: bool,
    x_title: str,
) -> Chart | None:
    figures = {str(number): case.figure for number, case in enumerate(cases) if case.figure}
    if not figures:
        return None
    some = next(iter(figures.values()))
    alt = f"{headline.title}, for the values on the sliders."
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
        return _among_its_neighbours(headline, cases, list(first), x_title, alt)

    def points(figure: Figure, panel: str, series: str) -> list[Point]:
        found = []
        for place, cell in list(figure.cells.items())[:MOST_BARS]:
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
        shown += points(figure, panel, "What if" if first_is_the_design else "")
    x_title = words.series([axis.title for axis in some.axes]) or "Figure"
    return Chart(
        "bars", alt, x_title, headline.title, some.unit, tuple(shown), neutral="As designed"
    )
