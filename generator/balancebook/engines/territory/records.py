"""What compiled code works on. Records have names, copy in one step and need no allocation."""

from typing import Any, TypeAlias

import numpy as np

from balancebook.engines.territory.rules import EFFECTS, POWER_UPS, SEATS, SIDE, TERRAINS

Rulebook: TypeAlias = Any
Board: TypeAlias = Any
Game: TypeAlias = Any
Mind: TypeAlias = Any
Array: TypeAlias = Any

SQUARES = SIDE * SIDE
LINES = 2 * SIDE * (SIDE + 1)
EVENTS = 64
# What lies beyond a line at the edge. It never has a side drawn.
OUTSIDE = SQUARES
NOBODY = NOTHING = -1
DRAWN_AT_RANDOM = -2

# How a square's power-up stands.
HIDDEN, SHOWN, COUNTING, WORKING = range(4)
# These follow the order of the words in `rules`.
RANDOM, GREEDY, CHAINS, SEARCH = range(4)
CAPTURER, OPPONENTS, EVERYONE, NEIGHBOURS = range(4)
NOW, COUNTDOWN, HELD = range(3)
ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)
GIVE_SQUARES, REMOVE_SQUARES, GIVE_TURNS, COST_TURNS, UNDO, CLEAR = range(4, 10)


def _record(*groups: tuple[str, str, int | tuple[int, ...]]) -> np.dtype[Any]:
    fields = [(name, kind, shape or ()) for names, kind, shape in groups for name in names.split()]
    return np.dtype(fields, align=True)


RULEBOOK = _record(
    ("seats move_cap budget most_points heights widths level_terrain power_ups", "i8", 0),
    ("must_capture counts_points", "?", 0),
    ("variety holes density", "f8", 0),
    ("height width", "i8", SIDE),
    ("layout placed", "i2", SQUARES),  # by spot
    ("terrain_worth", "i8", TERRAINS + 1),
    ("terrain_odds", "f8", TERRAINS + 1),  # running totals
    ("power_odds", "f8", POWER_UPS),
    ("when countdown lasts vanishes_after first_effect effects bonus", "i8", POWER_UPS),
    ("hidden permanent is_chancy is_bonus is_left_out", "i1", POWER_UPS),
    ("does affects amount per", "i8", POWER_UPS * EFFECTS),
    ("at_random", "i1", POWER_UPS * EFFECTS),
)

# Squares are numbered in reading order; lines too, those that run across first.
BOARD = _record(
    ("rows columns squares lines present move_cap", "i8", 0),
    ("seed", "u8", 0),
    ("luck", "u8", 1),
    ("spot", "u2", SQUARES),  # where it would be on the largest board
    ("terrain", "i2", SQUARES),  # NOTHING for a hole
    ("worth", "i8", SQUARES),
    ("edges", "u2", (SQUARES, 4)),
    ("first second", "u2", LINES),  # the squares beside a line
)

GAME = _record(
    (
        "mover moves turns last_line open ripe closed events",
        "i8",
        0,
    ),  # a ripe square has three sides
    ("luck", "u8", 1),
    ("score extra skips", "i8", SEATS),
    ("sides", "i1", SQUARES + 1),
    ("owner power state holder", "i1", SQUARES),
    ("taken_at timer", "i2", SQUARES),
    ("drawn_by", "i1", LINES),
    ("drawn_at", "i2", LINES),  # 0 for a line that captured
    ("open_lines place", "u2", LINES),  # the lines not drawn, and where each is in that list
    ("first_holder", "i1", POWER_UPS),
    ("event_effect event_holder", "i2", EVENTS),  # what the last line set off
)

# A bot's own random numbers and scrap paper.
MIND = _record(
    ("luck", "u8", 1),
    ("lines options", "i2", LINES),
    ("merit", "f8", LINES),
    ("seen", "i1", SQUARES + 1),
    ("trail chain_start chain_length", "i2", SQUARES),
    ("chain_worth", "i8", SQUARES),
    ("chain_is_loop", "i1", SQUARES),
    ("needs gains", "i8", (32, 2)),
)


def blank(record: np.dtype[Any]) -> Any:
    return np.zeros(1, record)[0]
