"""A chart as plain numbers, with the goals' bands on it. Drawing it is left to `xy_charts`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from balancebook.core import words
from balancebook.core.errors import excerpt
from balancebook.core.numbers import Label
from balancebook.core.report import EVERY_PANEL, Chart, Point
from balancebook.core.text import one_line
from balancebook.study.goals import verdict_words
from balancebook.study.goals.verdicts import Verdict

# The style sheet gives these a value for each theme.
COLOURS = tuple(f"var(--bb-series-{n})" for n in range(1, 9))
GREY = "var(--bb-neutral)"
_PIECE_COLOURS = ("#9fd0f5", "#f6c667", "#8fdcc0", "#ebb3d3", "#f5a97f", "#c9b8e8", "#d4d7dc")
_NAMED_COLOURS = {
    "black": "#9a9fa8",
    "blue": "#8fc3f2",
    "brown": "#cfa983",
    "gold": "#f2c94c",
    "green": "#8fd69b",
    "grey": "#d4d7dc",
    "orange": "#f7b26b",
    "pink": "#f5bcd9",
    "purple": "#c9aef0",
    "red": "#f59a93",
    "silver": "#d4d7dc",
    "white": "#ffffff",
    "yellow": "#f7e463",
}

Datum = dict[str, Any]


@dataclass(frozen=True)
class Plot:
    """Series, panels and labels are numbered, so that a designer's text is never a field or a key."""

    shape: str
    x_title: str
    y_title: str
    is_chance: bool
    labels: tuple[str, ...]  # empty when x is a number line
    colours: tuple[str, ...]
    first_panel: int
    rows: tuple[Datum, ...]
    bands: tuple[Datum, ...]
    has_guide: bool
    guide_at: float | None


def axis_title(text: str) -> str:
    """Vega looks titles up in a plain object, and fails on one such as `constructor`."""
    title = one_line(text)
    return title + "\u200b" if title.isidentifier() else title


def series_of(chart: Chart) -> list[str]:
    return list(dict.fromkeys([*chart.series, *(point.series for point in chart.points)]))


def panels_of(chart: Chart) -> list[str]:
    return list(dict.fromkeys(it.panel for it in chart.points if it.panel != EVERY_PANEL))


def colours_of(chart: Chart) -> list[str]:
    names = series_of(chart)
    coloured = [name for name in names if not name or name != chart.neutral]
    return [COLOURS[coloured.index(n) % len(COLOURS)] if n in coloured else GREY for n in names]


def category_colours(categories: int) -> list[str]:
    return [*(COLOURS[n % len(COLOURS)] for n in range(categories - 1)), GREY]


def piece_colour(name: str, position: int) -> str:
    """A piece that is named after a colour gets that colour."""
    return _NAMED_COLOURS.get(name.lower(), _PIECE_COLOURS[position % len(_PIECE_COLOURS)])


def goals_on(point: Point, verdicts: Iterable[Verdict], swept: dict[str, Label]) -> list[Verdict]:
    """The goals with a band that applies to this point."""
    if point.shows is None:
        return []
    axes = {**swept, **point.shows.axes}
    return [
        verdict
        for verdict in verdicts
        if verdict.covers
        and verdict.covers.figure == point.shows.figure
        and all(axes.get(axis) == label for axis, label in verdict.covers.axes.items())
    ]


def plot(chart: Chart, goals: list[list[Verdict]]) -> Plot:
    """`goals` has a list for each of the chart's points."""
    xs = list(dict.fromkeys(point.x for point in chart.points))
    by_label = chart.shape == "bars" or any(isinstance(x, str) for x in xs)
    x_at = {x: position if by_label else float(x) for position, x in enumerate(xs)}
    series_at = {name: position for position, name in enumerate(series_of(chart))}
    panel_at = {name: position for position, name in enumerate(panels_of(chart))}
    has_backdrop = any(point.panel == EVERY_PANEL for point in chart.points)
    rows = []
    bands = []
    for point, verdicts in zip(chart.points, goals, strict=True):
        place = {
            "x": x_at[point.x],
            "series": series_at[point.series],
            "panel": panel_at.get(point.panel, -1),
        }
        if point.y.number is None:
            continue
        row = {**place, "y": float(point.y), "tip": _tip(chart, point, verdicts)}
        row["text"] = words.marked(words.rough(point.y, chart.unit), point.y)
        if point.is_named:
            row["name"] = excerpt(point.name, 24)
        if point.y.interval:
            row["low"], row["high"] = point.y.interval
            if point.y.number in (0, 1):
                row["text"] = ""  # an estimate must not read as impossible or certain
        rows.append(row)
        # A goal that is the same in every panel is drawn once, across all series.
        if not has_backdrop or point.panel == EVERY_PANEL:
            bands += [{**place, **it} for it in _bands(verdicts)]
        if point.band != (None, None):
            bands.append({**place, "low": point.band[0], "high": point.band[1], "tip": "The goal"})
    _close_open_ends(rows, bands, chart)
    return Plot(
        chart.shape,
        axis_title(chart.x_title),
        axis_title(chart.y_title),
        chart.unit != "number",
        tuple(one_line(words.label(x)) for x in xs) if by_label else (),
        tuple(colours_of(chart)),
        panel_at.get(chart.first_panel, 0),
        tuple(rows),
        tuple(_merged(bands, 1 if has_backdrop else len(series_at))),
        bool(chart.guide),
        chart.guide_at,
    )


def _tip(chart: Chart, point: Point, verdicts: list[Verdict]) -> str:
    is_measured = chart.shape == "points" and not isinstance(point.x, str)
    x = words.amount(Fraction(point.x)) if is_measured else words.label(point.x)
    is_plain_chance = chart.unit == "chance" and not point.y.interval
    value = (
        words.chance_and_odds(point.y) if is_plain_chance else words.with_range(point.y, chart.unit)
    )
    parts = [
        f"{chart.x_title}: {x}",
        f"{point.series or chart.y_title}: {value}",
    ]
    parts += [f"Goal: {verdict_words.target(verdict)}" for verdict in verdicts]
    return one_line(" · ".join(filter(None, [point.name, *parts])))


def _band(verdict: Verdict) -> Datum:
    return {
        "low": float(verdict.min) if verdict.min else None,
        "high": float(verdict.max) if verdict.max else None,
        "tip": one_line(f"Goal: {verdict.goal.text} ({verdict_words.target(verdict)})"),
    }


def _bands(verdicts: list[Verdict]) -> list[Datum]:
    """Goals on one figure make one band, where they are all met. So a miss never ends inside a band."""
    bands = [_band(it) for it in verdicts if it.min or it.max]
    low = max((it["low"] for it in bands if it["low"] is not None), default=None)
    high = min((it["high"] for it in bands if it["high"] is not None), default=None)
    if len(bands) < 2 or (low is not None and high is not None and low > high):
        return bands
    return [{"low": low, "high": high, "tip": " · ".join(it["tip"] for it in bands)}]


def _merged(bands: list[Datum], series: int) -> Iterator[Datum]:
    """A band that every series has at one place is drawn once, across them all."""
    alike: dict[tuple[Any, ...], list[Datum]] = {}
    for band in bands:
        alike.setdefault((band["x"], band["panel"], band["low"], band["high"]), []).append(band)
    for group in alike.values():
        is_shared = len({band["series"] for band in group}) == series
        if is_shared:
            yield {**group[0], "shared": True}
        else:
            yield from ({**band, "shared": False} for band in group)


def _close_open_ends(rows: list[Datum], bands: list[Datum], chart: Chart) -> None:
    """A goal with one bound runs to the edge of what is drawn. Labels sit above any band."""
    ends: list[float] = [
        band[end] for band in bands for end in ("low", "high") if band[end] is not None
    ]
    heights = [*ends, *(row["y"] for row in rows)] or [0.0]
    heights += [0.0] if chart.shape == "bars" else []
    room = (max(heights) - min(heights) or abs(heights[0])) / 10
    bottom = min(heights) - room * (chart.shape != "bars")
    top = max(heights) + room
    if chart.unit == "chance":
        bottom = max(bottom, 0.0)
        top = min(top, 1.0)
    tops: dict[tuple[Any, ...], float] = {}
    for band in bands:
        place = (band["x"], band["series"], band["panel"])
        tops[place] = max(tops.get(place, 0.0), band["high"] or 0.0)
        band["low"] = bottom if band["low"] is None else band["low"]
        band["high"] = top if band["high"] is None else band["high"]
    for row in rows:
        band_top = tops.get(
            (row["x"], row["series"], row["panel"]), tops.get((row["x"], 0, -1), 0.0)
        )
        row["top"] = max(row.get("high", 0.0), row["y"], band_top)
