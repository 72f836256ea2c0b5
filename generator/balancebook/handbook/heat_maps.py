"""Draw a heat map with Altair. The browser supplies colours that suit the page's theme."""

from typing import Any

import altair as alt

from balancebook.core.report import HeatMap
from balancebook.core.text import one_line
from balancebook.core.words import percent
from balancebook.handbook.plots import axis_title, category_colours

_PIXELS_FOR_A_LETTER = 6.5


def vega_lite(heat_map: HeatMap) -> dict[str, Any]:
    rows, columns = (
        [one_line(name) for name in names] for names in (heat_map.rows, heat_map.columns)
    )
    tiles = [
        {
            "x": tile.column,
            "y": tile.row,
            "heat": tile.heat,
            "text": tile.text,
            "marked": tile.is_marked,
            "panel": tile.panel,
            "tip": one_line(
                tile.tip or f"{rows[tile.row]} against {columns[tile.column]}: {tile.text}"
            ),
        }
        for tile in heat_map.tiles
    ]
    # The shares sit in one more column and one more row.
    edges = [_edge(len(columns), y, share) for y, share in enumerate(heat_map.row_shares)]
    edges += [_edge(x, len(rows), share) for x, share in enumerate(heat_map.column_shares)]
    across, down = len(columns) + bool(edges), len(rows) + bool(edges)
    slanted = f"width < {across * (max(map(len, columns)) * _PIXELS_FOR_A_LETTER + 8)}"
    bare: dict[str, Any] = {"domain": False, "ticks": False, "labelLimit": 110}
    top = alt.Axis(
        orient="top",
        labelExpr="columns[datum.value] || ''",
        labelAngle=alt.expr(f"{slanted} ? -45 : 0"),
        labelAlign=alt.expr(f"{slanted} ? 'left' : 'center'"),
        labelBaseline="bottom",
        labelOverlap=len(columns) > 16,
        **bare,
    )
    side = alt.Axis(labelExpr="rows[datum.value] || ''", **bare)
    place: dict[str, Any] = {
        "x": alt.X("x:O", title=axis_title(heat_map.column_title), axis=top, scale=_bands(across)),
        "y": alt.Y("y:O", title=axis_title(heat_map.row_title), axis=side, scale=_bands(down)),
    }
    hottest = max(abs(tile.heat) for tile in heat_map.tiles) or 1
    colours = alt.Scale(domain=[-hottest, 0, hottest], range="diverging", interpolate="rgb")
    colour = alt.Color("heat:Q", scale=colours, legend=None)
    if count := len(heat_map.categories):
        colours = alt.Scale(domain=list(range(count)), range=category_colours(count))
        colour = alt.Color("heat:N", scale=colours, legend=None)
    squares = (
        alt.Chart(alt.NamedData("tiles")).transform_filter("datum.panel == panel").encode(**place)
    )
    layers = [
        squares.mark_rect(cornerRadius=3, fillOpacity=0.55 if count else 1).encode(
            color=colour,
            tooltip="tip:N",
            description="tip:N",
        ),
        squares.transform_filter("datum.marked").mark_rect(
            style="marked", filled=False, aria=False
        ),
        _texts(squares, tiles, across, aria=False),
    ]
    if edges:
        shares = alt.Chart(alt.NamedData("edges")).encode(**place, description="text:N")
        layers.append(_texts(shares, edges, across, fontWeight="bold"))
    chart = (
        alt.layer(*layers)
        .properties(width="container", height=down * (44 if down <= 7 else 26))
        .add_params(alt.param(name="rows", value=rows), alt.param(name="columns", value=columns))
        .add_params(alt.param(name="panel", value=0))
    )
    return {**chart.to_dict(), "datasets": {"tiles": tiles, "edges": edges}}


def _edge(x: int, y: int, share: float) -> dict[str, Any]:
    return {"x": x, "y": y, "text": percent(share)}


def _bands(count: int) -> alt.Scale:
    return alt.Scale(domain=list(range(count)), paddingInner=0.06)


def _texts(chart: Any, rows: list[dict[str, Any]], across: int, **look: Any) -> Any:
    """As large as fits. Where that is too small to read, the tooltips and the table serve."""
    size = f"min(14, width / {across * 0.62 * max(len(row['text']) for row in rows):.2f})"
    shown = alt.expr(f"{size} >= 7 ? 1 : 0")
    return chart.mark_text(fontSize=alt.expr(size), opacity=shown, **look).encode(text="text:N")
