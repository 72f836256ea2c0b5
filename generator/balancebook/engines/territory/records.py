"""The records that the compiled game works on."""

from typing import Annotated

import numpy as np

from balancebook.engines.jit.records import Matrix, Record, Storage, Vector
from balancebook.engines.jit.rng import Rng
from balancebook.engines.territory.rules import EFFECTS, POWER_UPS, SEATS, SIDE, TERRAINS

SQUARES = SIDE * SIDE
LINES = 2 * SIDE * (SIDE + 1)
EVENTS = 64
# The square beyond a line at the edge. Its count of sides is always 0.
OUTSIDE = SQUARES
NOBODY = NOTHING = -1
DRAWN_AT_RANDOM = -2

# The states of a square's power-up.
HIDDEN, SHOWN, COUNTING, WORKING = range(4)
# These are the positions of the words in Bot, Target, Timing and Action, in `rules`.
RANDOM, GREEDY, CHAINS, SEARCH = range(4)
CAPTURER, OPPONENTS, EVERYONE, NEIGHBOURS = range(4)
NOW, COUNTDOWN, HELD = range(3)
ADD, SUBTRACT, MULTIPLY, DIVIDE = range(4)
GIVE_SQUARES, REMOVE_SQUARES, GIVE_TURNS, COST_TURNS, UNDO, CLEAR = range(4, 10)


BySeat = Annotated[Vector[int], Storage(np.int64, SEATS)]
ByPowerUp = Annotated[Vector[int], Storage(np.int64, POWER_UPS)]
FlagsByPowerUp = Annotated[Vector[bool], Storage(np.int8, POWER_UPS)]
ByEffect = Annotated[Vector[int], Storage(np.int64, POWER_UPS * EFFECTS)]
BytesBySquare = Annotated[Vector[int], Storage(np.int8, SQUARES)]
ShortsBySquare = Annotated[Vector[int], Storage(np.int16, SQUARES)]
LongsBySquare = Annotated[Vector[int], Storage(np.int64, SQUARES)]
ShortsByLine = Annotated[Vector[int], Storage(np.int16, LINES)]
# Indexing by an unsigned number is faster, because numba need not handle a negative one.
IndicesByLine = Annotated[Vector[int], Storage(np.uint16, LINES)]
ByEvent = Annotated[Vector[int], Storage(np.int16, EVENTS)]


class PackedRules(Record):
    """`Rules` as numbers. Points are scaled to whole numbers."""

    seats: int
    move_cap: int
    budget: int
    most_points: int
    heights: int  # how many entries of `height` are used
    widths: int
    level_terrain: int  # the terrain of a square that the chance slider leaves out of the draw
    power_ups: int
    must_capture: bool
    counts_points: bool
    variety: float
    holes: float
    density: float
    height: Annotated[Vector[int], Storage(np.int64, SIDE)]
    width: Annotated[Vector[int], Storage(np.int64, SIDE)]
    layout: ShortsBySquare  # the terrain of each spot
    placed: ShortsBySquare  # the power-up of each spot
    terrain_worth: Annotated[Vector[int], Storage(np.int64, TERRAINS + 1)]
    terrain_odds: Annotated[Vector[float], Storage(np.float64, TERRAINS + 1)]  # cumulative
    power_odds: Annotated[Vector[float], Storage(np.float64, POWER_UPS)]  # cumulative
    when: ByPowerUp
    countdown: ByPowerUp
    lasts: ByPowerUp
    vanishes_after: ByPowerUp
    first_effect: ByPowerUp
    effects: ByPowerUp  # how many
    bonus: ByPowerUp
    hidden: FlagsByPowerUp
    permanent: FlagsByPowerUp
    is_chancy: FlagsByPowerUp
    is_bonus: FlagsByPowerUp
    is_left_out: FlagsByPowerUp
    does: ByEffect
    affects: ByEffect
    amount: ByEffect  # the numerator
    per: ByEffect  # the denominator
    at_random: Annotated[Vector[bool], Storage(np.int8, POWER_UPS * EFFECTS)]


class BoardState(Record):
    """What stays the same through a game.

    Squares are numbered in reading order. So are lines, with those that run across first.
    """

    rows: int
    columns: int
    squares: int
    lines: int
    present: int  # how many squares are not holes
    move_cap: int
    seed: Annotated[np.uint64, Storage(np.uint64)]
    rng: Rng
    spot: Annotated[Vector[int], Storage(np.uint16, SQUARES)]
    terrain: ShortsBySquare  # NOTHING for a hole
    worth: LongsBySquare
    edges: Annotated[Matrix[int], Storage(np.uint16, (SQUARES, 4))]  # each square's lines
    first: IndicesByLine  # the square on one side of each line
    second: IndicesByLine  # the square on the other side, or OUTSIDE


class Position(Record):
    """What changes as a game is played."""

    mover: int
    moves: int
    turns: int
    last_line: int
    open: int  # how many lines are not drawn
    capturable: int  # how many squares have three sides
    closed: int
    events: int  # how many effects the last line set off
    rng: Rng  # for the effects
    score: BySeat
    extra: BySeat  # extra lines to draw
    skips: BySeat  # turns to miss
    sides: Annotated[Vector[int], Storage(np.int8, SQUARES + 1)]
    owner: BytesBySquare
    power: BytesBySquare  # the power-up on each square, with its state and holder below
    state: BytesBySquare
    holder: BytesBySquare
    taken_at: ShortsBySquare
    timer: ShortsBySquare
    drawn_by: Annotated[Vector[int], Storage(np.int8, LINES)]
    drawn_at: ShortsByLine  # 0 for a line that captured
    open_lines: IndicesByLine
    place: IndicesByLine  # where each line is in `open_lines`
    first_holder: Annotated[Vector[int], Storage(np.int8, POWER_UPS)]
    event_effect: ByEvent
    event_holder: ByEvent


class Scratch(Record):
    """The bots' random numbers and working memory."""

    rng: Rng
    lines: ShortsByLine
    options: ShortsByLine
    merit: Annotated[Vector[float], Storage(np.float64, LINES)]  # of each option
    seen: Annotated[Vector[bool], Storage(np.int8, SQUARES + 1)]
    trail: ShortsBySquare  # the squares of the chain that is being traced
    chain_start: ShortsBySquare
    chain_length: ShortsBySquare
    chain_worth: LongsBySquare
    chain_is_loop: Annotated[Vector[bool], Storage(np.int8, SQUARES)]
    # For the endgame, on each side of each open line: the square's open lines as bits, and its worth.
    needs: Annotated[Matrix[int], Storage(np.int64, (32, 2))]
    gains: Annotated[Matrix[int], Storage(np.int64, (32, 2))]


class TerritoryResult(Record):
    """How one game went: the fields that the arena reads, and two more."""

    score: BySeat
    lines: Annotated[int, Storage(np.int16)]
    turns: Annotated[int, Storage(np.int16)]
    winner: Annotated[int, Storage(np.int8)]
    is_comeback: bool
    first_holder: Annotated[Vector[int], Storage(np.int8, POWER_UPS)]
