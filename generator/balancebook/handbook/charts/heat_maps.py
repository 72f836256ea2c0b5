"""Draw a heat map's layout with Altair. The browser supplies colours that suit the page's theme."""

from typing import Any

import altair as alt

from balancebook.handbook.charts.layouts import FIT, IS_CROWDED, HeatLayout


def draw(layout: HeatLayout) -> Any:
    bare: dict[str, Any] = {"domain": False, "ticks": False}
    top = alt.Axis(
        orient="top",
        labelExpr="columns[datum.value] || ''",
        labelAngle=alt.expr(f"{IS_CROWDED} ? -45 : 0"),
        labelAlign=alt.expr(f"{IS_CROWDED} ? 'left' : 'center'"),
        labelBaseline="bottom",
        labelOverlap=layout.across > 17,
        labelLimit=alt.expr(f"max(110, containerSize()[0] * 0.6 / {layout.across})"),
        **bare,
    )
    room = "clamp(containerSize()[0] * 0.45, 110, 260)" if layout.across < 5 else "110"
    side = alt.Axis(
        labelExpr="rows[datum.value] || ''",
        labelLimit=alt.expr(room),
        labelLineHeight=11,
        labelOffset=alt.expr("isArray(rows[datum.value]) ? -5 : 0"),
        **bare,
    )
    place: dict[str, Any] = {
        "x": alt.X("x:O", title=layout.column_title, axis=top, scale=_bands(layout.across)),
        "y": alt.Y("y:O", title=layout.row_title, axis=side, scale=_bands(layout.down)),
    }
    colours = alt.Scale(domain=[-1, 0, 1], range="diverging", interpolate="rgb")
    colour = alt.Color("heat:Q", scale=colours, legend=None)
    if layout.colours:
        colours = alt.Scale(domain=list(range(len(layout.colours))), range=list(layout.colours))
        colour = alt.Color("heat:N", scale=colours, legend=None)
    tiles = (
        alt.Chart(alt.NamedData("tiles")).transform_filter("datum.panel == panel").encode(**place)
    )
    squares = tiles.mark_rect(
        style="tile", cornerRadius=3, fillOpacity=0.55 if layout.colours else 1
    )
    layers = [
        squares.encode(color=colour, tooltip="tip:N", description="tip:N"),
        tiles.transform_filter("datum.marked").mark_rect(style="marked", filled=False, aria=False),
        _texts(tiles, "tiles_in_ems", aria=False),
    ]
    if layout.has_edges:
        shares = alt.Chart(alt.NamedData("edges")).encode(**place, description="text:N")
        layers.append(_texts(shares, "edges_in_ems", fontWeight="bold"))
    return alt.layer(*layers).properties(width="container", height=layout.height, autosize=FIT)


def _bands(count: int) -> alt.Scale:
    return alt.Scale(domain=list(range(count)), paddingInner=0.06)


def _texts(chart: Any, ems: str, **look: Any) -> Any:
    """Text as large as fits its tile. It is hidden if too small to read."""
    size = f"min(14, width / {ems})"
    shown = alt.expr(f"{size} >= 7 ? 1 : 0")
    return chart.mark_text(fontSize=alt.expr(size), opacity=shown, **look).encode(text="text:N")
