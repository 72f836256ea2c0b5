"""Draw a chart's layout with Altair. Colours that follow the page's theme are added in the browser."""

from typing import Any

import altair as alt

from balancebook.handbook.charts.layouts import FIT, IS_CROWDED, ChartLayout

_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down"]
_MOST_LABELS = 24  # that a phone has room for
_TIPS: dict[str, Any] = {"tooltip": alt.Tooltip("tip:N"), "description": alt.Description("tip:N")}


def draw(layout: ChartLayout) -> Any:
    marks = {
        "bars": _bars,
        "dots": _lines,
        "histogram": _histogram,
        "lines": _lines,
        "points": _points,
    }
    # The last layer has the labels, which go over the guide.
    *under, over = marks[layout.shape](layout)
    layers = [*under, *_guide(layout), over]
    return alt.layer(*layers, data=alt.NamedData("rows")).properties(
        width="container", height=layout.height, autosize=FIT
    )


def _layer(data: str = "rows", only: str = "") -> Any:
    chart = alt.Chart(alt.NamedData(data))
    shown = "(datum.panel == panel || datum.panel < 0)"
    return chart.transform_filter(f"{shown} && {only}" if only else shown)


def _x(layout: ChartLayout, field: str = "x", **scale: Any) -> alt.X:
    if layout.labels:
        is_long = layout.has_long_labels
        crowded = IS_CROWDED
        # Slanted labels need more room than upright ones.
        is_packed = f"containerSize()[0] < {60 + 19 * layout.labels}"
        axis = alt.Axis(
            labelExpr="labels[datum.value]",
            labelAngle=alt.expr(f"{is_packed} ? -90 : {crowded} ? -40 : 0") if is_long else 0,
            labelAlign=alt.expr(f"{crowded} ? 'right' : 'center'") if is_long else "center",
            labelBaseline=alt.expr(f"{is_packed} ? 'middle' : 'top'") if is_long else "top",
            labelOverlap=not is_long or layout.labels > _MOST_LABELS,
            labelLimit=140,
            ticks=False,
            labelPadding=6,
        )
        places = alt.Scale(domain=list(range(layout.labels)), **scale)
        return alt.X("x:O", title=layout.x_title, axis=axis, scale=places)
    ticks: dict[str, Any] = {
        "each": {"values": alt.expr("ticks"), "format": ",.10~r"},
        "whole": {"tickMinStep": 1, "format": ",~f"},
        "any": {"labelFlush": False},
    }
    axis = alt.Axis(grid=False, labelOverlap=True, **ticks[layout.x_ticks])
    number_line = alt.Scale(zero=False, nice=False, padding=16, **scale)
    return alt.X(f"{field}:Q", title=layout.x_title, axis=axis, scale=number_line)


def _y(layout: ChartLayout, field: str = "y") -> alt.Y:
    ticks: dict[str, Any] = {"format": "~%" if layout.is_chance else ",.12~r"}
    axis = alt.Axis(
        tickCount=5,
        domain=False,
        ticks=False,
        **{"tickMinStep": 1} if layout.has_whole_y else ticks,
    )
    # A scale from zero would hide a near miss. Bars need one, and lines do not.
    is_zoomed = layout.shape in ("lines", "dots") and bool(layout.bands)
    scale = alt.Scale(zero=False, padding=12) if is_zoomed else alt.Undefined
    return alt.Y(f"{field}:Q", title=layout.y_title, axis=axis, scale=scale, stack=None)


def _colour(layout: ChartLayout) -> alt.Color:
    scale = alt.Scale(domain=list(range(len(layout.colours))), range=list(layout.colours))
    return alt.Color("series:N", scale=scale, legend=None)


def _bands_and_intervals(layout: ChartLayout, band_size: Any, **place: Any) -> list[Any]:
    span = {"y": _y(layout, "low"), "y2": "high:Q", **place, **_TIPS}
    layers = []
    for is_shared in layout.bands:
        band = _layer("bands", "datum.shared" if is_shared else "!datum.shared")
        channels = {name: it for name, it in span.items() if name != "xOffset" or not is_shared}
        layers.append(band.mark_bar(style="goal", size=band_size).encode(**channels))
    if layout.has_intervals:
        layers.append(_layer(only="isValid(datum.low)").mark_rule(style="interval").encode(**span))
    return layers


def _bars(layout: ChartLayout) -> list[Any]:
    place: dict[str, Any] = {"x": _x(layout, paddingInner=0.2, paddingOuter=0.1)}
    if layout.is_side_by_side:
        offsets = alt.Scale(domain=list(range(len(layout.colours))), paddingInner=0.08)
        place["xOffset"] = alt.XOffset("series:O", scale=offsets)
    bars = _layer().mark_bar().encode(y=_y(layout), color=_colour(layout), **place, **_TIPS)
    fits = alt.expr("width >= room_for_values ? 1 : 0")
    values = _layer().mark_text(dy=-4, baseline="bottom", aria=False, opacity=fits)
    return [
        bars,
        *_bands_and_intervals(layout, alt.Undefined, **place),
        values.encode(y=_y(layout, "top"), text="text:N", **place),
    ]


def _histogram(layout: ChartLayout) -> list[Any]:
    # All panels share one scale, so that they can be compared.
    x = _x(layout, "left", domain=alt.expr("ends"))
    bars = _layer().mark_rect()
    return [
        bars.encode(x=x, x2="right:Q", y=_y(layout), y2="zero:Q", color=_colour(layout), **_TIPS)
    ]


def _guide(layout: ChartLayout) -> list[Any]:
    if not layout.guide:
        return []
    guide = alt.Chart(alt.NamedData("guide"))
    if layout.guide == "level":
        return [guide.mark_rule(style="guide", aria=False).encode(y=_y(layout))]
    return [guide.mark_line(style="guide", aria=False).encode(x=_x(layout), y=_y(layout))]


def _points(layout: ChartLayout) -> list[Any]:
    place = {"x": _x(layout), "y": _y(layout)}
    size = alt.expr("isValid(datum.name) ? 60 : 20") if layout.is_crowded else 60
    dots = _layer().mark_point(filled=True, size=size, opacity=1)
    # Names point inward, so that none is cut off at an edge.
    is_on_the_right = "2 * datum.x > ends[0] + ends[1]"
    names = _layer().mark_text(
        text=alt.expr("datum.name || ''"),
        align=alt.expr(f"{is_on_the_right} ? 'right' : 'left'"),
        dx=alt.expr(f"{is_on_the_right} ? -7 : 7"),
        dy=-6,
        aria=False,
    )
    return [
        dots.encode(color=_colour(layout), shape=_shape(layout), **place, **_TIPS),
        names.encode(x=_x(layout), y=_y(layout, "name_y")),
    ]


def _shape(layout: ChartLayout) -> alt.Shape:
    """Shapes tell the series apart where colours cannot."""
    series = list(range(len(layout.colours)))
    shapes = alt.Scale(domain=series, range=[_SHAPES[n % len(_SHAPES)] for n in series])
    return alt.Shape("series:N", scale=shapes, legend=None)


def _lines(layout: ChartLayout) -> list[Any]:
    place = {"x": _x(layout), "y": _y(layout), "color": _colour(layout)}
    dots = _layer().mark_point(filled=True, size=14 if layout.is_crowded else 70, opacity=1)
    line = _layer().mark_line(strokeWidth=2, aria=False).encode(**place)
    is_joined = layout.shape == "lines"
    return [
        *_bands_and_intervals(layout, 22 if is_joined else alt.Undefined, x=_x(layout)),
        *([line] if is_joined else []),
        dots.encode(shape=_shape(layout), **place, **_TIPS),
    ]
