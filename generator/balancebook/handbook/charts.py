"""Draw a plot with Altair. Colours that follow the page's theme are added in the browser."""

from itertools import pairwise
from typing import Any

import altair as alt

from balancebook.handbook.plots import Plot, Row

_HEIGHT = 260
_PIXELS_FOR_A_LETTER = 6.5
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"]
_TIPS: dict[str, Any] = {"tooltip": alt.Tooltip("tip:N"), "description": alt.Description("tip:N")}


def vega_lite(plot: Plot) -> dict[str, Any]:
    rows = list(plot.rows)
    if plot.shape == "histogram":
        rows = _with_edges(rows)
    draw = {"bars": _bars, "histogram": _histogram, "lines": _lines, "points": _points}[plot.shape]
    chart = (
        alt.layer(*draw(plot), *_guide(plot), data=alt.NamedData("rows"))
        .properties(width="container", height=_HEIGHT)
        .add_params(
            alt.param(name="labels", value=list(plot.labels)),
            alt.param(name="panel", value=plot.first_panel),
        )
    )
    # The rows go in afterwards: Altair would spend far longer checking them than drawing.
    datasets = {"rows": rows, "bands": list(plot.bands), "guide": _guide_rows(plot)}
    return {**chart.to_dict(), "datasets": datasets}


def _layer(data: str = "rows", only: str = "") -> Any:
    chart = alt.Chart(alt.NamedData(data))
    shown = "(datum.panel == panel || datum.panel < 0)"
    return chart.transform_filter(f"{shown} && {only}" if only else shown)


def _x(plot: Plot, field: str = "x", **scale: Any) -> alt.X:
    if plot.labels:
        longest = max(map(len, plot.labels))
        crowded = f"width < {len(plot.labels) * (longest * 6 + 8)}"
        axis = alt.Axis(
            labelExpr="labels[datum.value]",
            labelAngle=alt.expr(f"{crowded} ? -40 : 0") if longest > 3 else 0,
            labelAlign=alt.expr(f"{crowded} ? 'right' : 'center'") if longest > 3 else "center",
            labelBaseline="top",
            labelOverlap=longest <= 3,
            labelLimit=140,
            ticks=False,
            labelPadding=6,
        )
        domain = list(range(len(plot.labels)))
        return alt.X("x:O", title=plot.x_title, axis=axis, scale=alt.Scale(domain=domain, **scale))
    places = sorted({row["x"] for row in plot.rows})
    axis = alt.Axis(grid=False, labelOverlap=True, labelFlush=False)
    if plot.shape == "lines" and len(places) <= 12:
        axis = alt.Axis(grid=False, labelOverlap=True, values=places, format=",.10~r")
    elif all(place == int(place) for place in places):
        axis = alt.Axis(grid=False, labelOverlap=True, tickMinStep=1, format=",~f")
    number_line = alt.Scale(zero=False, nice=False, padding=16, **scale)
    return alt.X(f"{field}:Q", title=plot.x_title, axis=axis, scale=number_line)


def _y(plot: Plot, field: str = "y") -> alt.Y:
    axis = alt.Axis(
        format="~%" if plot.is_chance else ",~g", tickCount=5, domain=False, ticks=False
    )
    if not plot.is_chance and all(row["y"] == int(row["y"]) for row in plot.rows):
        axis = alt.Axis(tickMinStep=1, tickCount=5, domain=False, ticks=False)
    return alt.Y(f"{field}:Q", title=plot.y_title, axis=axis, stack=None)


def _colour(plot: Plot) -> alt.Color:
    scale = alt.Scale(domain=list(range(len(plot.colours))), range=list(plot.colours))
    return alt.Color("series:N", scale=scale, legend=None)


def _bands_and_intervals(plot: Plot, band_size: Any, **place: Any) -> list[Any]:
    span = {"y": _y(plot, "low"), "y2": "high:Q", **place, **_TIPS}
    layers = []
    for is_shared in sorted({band["shared"] for band in plot.bands}):
        band = _layer("bands", "datum.shared" if is_shared else "!datum.shared")
        channels = {name: it for name, it in span.items() if name != "xOffset" or not is_shared}
        layers.append(band.mark_bar(style="goal", size=band_size).encode(**channels))
    if any("low" in row for row in plot.rows):
        layers.append(_layer(only="isValid(datum.low)").mark_rule(style="interval").encode(**span))
    return layers


def _bars(plot: Plot) -> list[Any]:
    series = len(plot.colours)
    place: dict[str, Any] = {"x": _x(plot, paddingInner=0.2, paddingOuter=0.1)}
    side_by_side = len({(row["x"], row["panel"]) for row in plot.rows}) < len(plot.rows)
    side_by_side |= any(row["panel"] < 0 for row in plot.rows)
    if side_by_side:
        offsets = alt.Scale(domain=list(range(series)), paddingInner=0.08)
        place["xOffset"] = alt.XOffset("series:O", scale=offsets)
    bars = _layer().mark_bar().encode(y=_y(plot), color=_colour(plot), **place, **_TIPS)
    longest = max(len(row["text"]) for row in plot.rows)
    room = (longest * _PIXELS_FOR_A_LETTER + 2) * len(plot.labels) * (series if side_by_side else 1)
    labels = (
        _layer()
        .mark_text(
            dy=-4, baseline="bottom", aria=False, opacity=alt.expr(f"width >= {room} ? 1 : 0")
        )
        .encode(y=_y(plot, "top"), text="text:N", **place)
    )
    return [bars, *_bands_and_intervals(plot, alt.Undefined, **place), labels]


def _with_edges(rows: list[Row]) -> list[Row]:
    places = sorted({row["x"] for row in rows})
    gap = min((b - a for a, b in pairwise(places)), default=1)
    half = 0.43 * max(gap, (places[-1] - places[0]) / 200) if places else 0
    return [{**row, "left": row["x"] - half, "right": row["x"] + half, "zero": 0} for row in rows]


def _histogram(plot: Plot) -> list[Any]:
    rows = _with_edges(list(plot.rows))
    # One scale for every panel, so that switching shows the bulk of the games moving.
    domain = [min(row["left"] for row in rows), max(row["right"] for row in rows)]
    bars = _layer().mark_rect()
    x = _x(plot, "left", domain=domain)
    return [bars.encode(x=x, x2="right:Q", y=_y(plot), y2="zero:Q", color=_colour(plot), **_TIPS)]


def _guide(plot: Plot) -> list[Any]:
    guide = alt.Chart(alt.NamedData("guide"))
    if plot.guide_at is not None:
        return [guide.mark_rule(style="guide", aria=False).encode(y=_y(plot))]
    return [
        guide.mark_line(style="guide", aria=False).encode(x=_x(plot), y=_y(plot))
    ] * plot.has_guide


def _guide_rows(plot: Plot) -> list[Row]:
    if plot.guide_at is not None:
        return [{"y": plot.guide_at}]
    return [{"x": x, "y": x} for x in (pick(row["x"] for row in plot.rows) for pick in (min, max))]


def _points(plot: Plot) -> list[Any]:
    place = {"x": _x(plot), "y": _y(plot)}
    dots = _layer().mark_point(filled=True, size=60 if len(plot.rows) < 200 else 20, opacity=0.85)
    middle = sum(pick(row["x"] for row in plot.rows) for pick in (min, max)) / 2
    # Names point inward, so that none is cut off at an edge.
    names = _layer(only="isValid(datum.name)").mark_text(
        align=alt.expr(f"datum.x > {middle} ? 'right' : 'left'"),
        dx=alt.expr(f"datum.x > {middle} ? -7 : 7"),
        dy=-6,
        aria=False,
    )
    return [
        dots.encode(color=_colour(plot), shape=_shape(plot), **place, **_TIPS),
        names.encode(text="name:N", **place),
    ]


def _shape(plot: Plot) -> alt.Shape:
    """Shapes tell the series apart where colours cannot."""
    series = list(range(len(plot.colours)))
    shapes = alt.Scale(domain=series, range=[_SHAPES[n % len(_SHAPES)] for n in series])
    return alt.Shape("series:N", scale=shapes, legend=None)


def _lines(plot: Plot) -> list[Any]:
    place = {"x": _x(plot), "y": _y(plot), "color": _colour(plot)}
    crowded = len({row["x"] for row in plot.rows}) > 40
    dots = _layer().mark_point(filled=True, size=14 if crowded else 70, opacity=1)
    return [
        *_bands_and_intervals(plot, 22, x=_x(plot)),
        _layer().mark_line(strokeWidth=2, aria=False).encode(**place),
        dots.encode(shape=_shape(plot), **place, **_TIPS),
    ]
