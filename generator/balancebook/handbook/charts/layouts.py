"""A picture in two parts: the layout that Altair draws, and the numbers that go into it.

Most edits change only the numbers, so the drawing is reused and Altair is never started.
"""

import math
import textwrap
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from balancebook.core.report import HeatMap
from balancebook.core.text import one_line
from balancebook.handbook.charts.plots import Datum, Plot, axis_title, category_colours

# This tests the container, because Vega's `width` depends on the room that the labels take.
IS_CROWDED = "containerSize()[0] < room_for_labels"
FIT = {"type": "fit", "contains": "padding"}
_PIXELS_FOR_A_LETTER = 6.5
_PIXELS_FOR_AN_AXIS = 60
_WIDEST_LABEL = 110
_LETTERS_IN_A_LINE = 18
_LINES_OF_NAMES = 17  # that fit in a chart's height


@dataclass(frozen=True)
class ChartLayout:
    shape: str
    x_title: str
    y_title: str
    is_chance: bool
    colours: tuple[str, ...]
    labels: int  # 0 when x is a number line
    has_long_labels: bool
    x_ticks: str  # "each", "whole" or "any"
    has_whole_y: bool
    is_side_by_side: bool
    is_crowded: bool
    bands: tuple[bool, ...]  # has False if some band is for one series, and True if some is for all
    has_intervals: bool
    guide: str  # "level", "diagonal" or ""

    @property
    def height(self) -> int:
        """With its axes. It is fixed, so that the page does not move as charts are drawn."""
        return 360 if self.has_long_labels else 320


@dataclass(frozen=True)
class HeatLayout:
    row_title: str
    column_title: str
    across: int
    down: int
    has_edges: bool
    colours: tuple[str, ...]  # of its categories, if it has any

    @property
    def height(self) -> int:
        return self.down * (40 if self.down <= 7 else 26) + 100


@dataclass(frozen=True)
class Picture:
    layout: ChartLayout | HeatLayout
    params: dict[str, Any]
    datasets: dict[str, list[Datum]]


def of_a_plot(plot: Plot) -> Picture:
    rows = _spread_names(list(plot.rows)) if plot.shape == "points" else list(plot.rows)
    places = sorted({row["x"] for row in plot.rows})
    is_side_by_side = plot.shape == "bars" and (
        len({(row["x"], row["panel"]) for row in rows}) < len(rows) or rows[0]["panel"] < 0
    )
    longest = max(map(len, plot.labels), default=0)
    x_ticks = "whole" if all(place == int(place) for place in places) else "any"
    if plot.shape == "lines" and len(places) <= 12:
        x_ticks = "each"
    guide_shape = "diagonal" if plot.has_guide else ""
    if plot.guide_at is not None:
        guide_shape = "level"
    layout = ChartLayout(
        plot.shape,
        plot.x_title,
        plot.y_title,
        plot.is_chance,
        plot.colours,
        len(plot.labels),
        longest > 3,
        x_ticks,
        not plot.is_chance and all(row["y"] == int(row["y"]) for row in rows),
        is_side_by_side,
        len(rows) >= 200 if plot.shape == "points" else len(places) > 40,
        tuple(sorted({band["shared"] for band in plot.bands})),
        any("low" in row for row in rows),
        guide_shape,
    )
    half = 0.0
    if plot.shape == "histogram":
        gap = min((b - a for a, b in pairwise(places)), default=1)
        half = 0.43 * max(gap, (places[-1] - places[0]) / 200)
        rows = [
            {**row, "left": row["x"] - half, "right": row["x"] + half, "zero": 0} for row in rows
        ]
    bars = len(plot.labels) * (len(plot.colours) if is_side_by_side else 1)
    params = {
        "labels": list(plot.labels),
        "panel": plot.first_panel,
        "ticks": places if x_ticks == "each" else [],
        "ends": [places[0] - half, places[-1] + half],
        "room_for_labels": _PIXELS_FOR_AN_AXIS + len(plot.labels) * (longest * 6 + 8),
        "room_for_values": bars * (_longest_text(rows) * _PIXELS_FOR_A_LETTER + 2),
    }
    guide = (
        [{"y": plot.guide_at}]
        if layout.guide == "level"
        else [{"x": x, "y": x} for x in (places[0], places[-1])]
    )
    return Picture(layout, params, {"rows": rows, "bands": list(plot.bands), "guide": guide})


def of_a_heat_map(heat_map: HeatMap) -> Picture:
    rows, columns = (
        [one_line(name) for name in names] for names in (heat_map.rows, heat_map.columns)
    )
    hottest = 1 if heat_map.categories else max(abs(tile.heat) for tile in heat_map.tiles) or 1
    tiles = [
        {
            "x": tile.column,
            "y": tile.row,
            "heat": tile.heat / hottest,
            "text": tile.text,
            "marked": tile.is_marked,
            "panel": tile.panel,
            "tip": one_line(
                tile.tip or f"{rows[tile.row]} against {columns[tile.column]}: {tile.text}"
            ),
        }
        for tile in heat_map.tiles
    ]
    # The edges are one more column and one more row.
    edges = [{"x": len(columns), "y": y, "text": it} for y, it in enumerate(heat_map.row_edge)]
    edges += [{"x": x, "y": len(rows), "text": it} for x, it in enumerate(heat_map.column_edge)]
    columns += [heat_map.edge_title] if heat_map.row_edge else []
    rows += [heat_map.edge_title] if heat_map.column_edge else []
    across = len(columns)
    down = len(rows)
    colours = category_colours(len(heat_map.categories)) if heat_map.categories else []
    titles = axis_title(heat_map.row_title), axis_title(heat_map.column_title)
    params = {
        "rows": list(map(_in_two_lines, rows)),
        "columns": columns,
        "panel": 0,
        "room_for_labels": _PIXELS_FOR_AN_AXIS / 2
        + _widest(rows)
        + across * (_widest(columns) + 8),
        "tiles_in_ems": across * 0.62 * _longest_text(tiles),
        "edges_in_ems": across * 0.62 * _longest_text(edges),
    }
    layout = HeatLayout(*titles, across, down, bool(edges), tuple(colours))
    return Picture(layout, params, {"tiles": tiles, "edges": edges})


def _in_two_lines(label: str) -> str | list[str]:
    """A long label keeps both its ends, since labels that begin alike often differ only at the end."""
    first, *rest = textwrap.wrap(label, _LETTERS_IN_A_LINE) or [""]
    second = " ".join(rest)
    if len(second) > _LETTERS_IN_A_LINE:
        second = "…" + second[1 - _LETTERS_IN_A_LINE :]
    return [first, second] if second else first


def _spread_names(rows: list[Datum]) -> list[Datum]:
    """Names are moved down until none prints over another."""
    heights = [0, *(row["y"] for row in rows)]
    line = (max(heights) - min(heights)) / _LINES_OF_NAMES
    ceiling = math.inf
    found = []
    for row in sorted(rows, key=lambda it: -it["y"]):
        if "name" in row:
            ceiling = min(row["y"], ceiling - line)
        found.append({**row, "name_y": ceiling if "name" in row else row["y"]})
    return found


def _widest(labels: list[str]) -> float:
    return min(max(map(len, labels)) * _PIXELS_FOR_A_LETTER, _WIDEST_LABEL)


def _longest_text(rows: list[Datum]) -> int:
    return max([1, *(len(row["text"]) for row in rows)])
