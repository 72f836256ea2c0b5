"""Check that a board's keys go together."""

from balancebook.core.errors import refuse
from balancebook.study.files.tables import BOARD_SOURCES, ComponentTable


def check_board_keys(table: ComponentTable) -> None:
    given = table.model_fields_set
    is_drawn = bool(table.map) or table.grid is True
    is_listed = given.isdisjoint(BOARD_SOURCES)
    # Each key, whether it may be given, and what it goes with.
    rules = (
        (
            "shape",
            table.grid or table.map or (table.hexagon and table.shape == "hexes"),
            "`grid` or `map`",
        ),
        ("diagonals", (table.grid or table.map) and table.shape == "squares", "a grid of squares"),
        ("legend", is_drawn, "`map`, or with `file` and `grid = true`"),
        ("links", is_listed or table.tiling, "spaces that are listed, or a grid"),
        ("ends", table.links, "`links`"),
        ("length", table.links, "`links`"),
        (
            "neighbours",
            is_listed and not table.links,
            "spaces that are listed, and have no `links`",
        ),
        ("columns", not is_drawn, "a sheet that has a row for each piece"),
        ("header", not is_drawn, "a sheet that has a row for each piece"),
    )
    for key, is_allowed, partner in rules:
        if key in given and not is_allowed:
            raise refuse(f"this goes with {partner}", "remove it", (key,))
    for key in ("map", "hexagon", "links", "corners_of", "edges_of"):
        if key in given and not getattr(table, key).strip():
            raise refuse("this is empty", "fill it in, or remove it", (key,))
    if ("ends" in given and len(set(table.ends)) != len(table.ends)) or len(table.ends) not in (
        0,
        2,
    ):
        raise refuse("a link has two ends", 'write `ends = ["from", "to"]`', ("ends",))
