"""What the compiler makes. It is plain data."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from balancebook.core.errors import Problem
from balancebook.engines.games.program.location import Location
from balancebook.language.objects import Object, Piece
from balancebook.language.syntax import Node

Aim = Literal["win", "score", "lead"]
# What a choice is for: to take a piece or a space, to play one's own piece, or to act by a label.
Purpose = Literal["take", "play", "act", "other"]
# In a fault's message, this stands for the number that it is about.
THE_NUMBER = "\0"


@dataclass(frozen=True)
class Variable:
    """A name that a player can see, and its cells."""

    name: str
    address: int
    seat: int = 0  # whose it is, or 0
    length: int | None = None  # of a list
    # For each thing that it may hold, unless it holds numbers.
    labels: tuple[int, ...] | None = None
    holds_seats: bool = False  # with 0 for none
    items: tuple[int, ...] | None = None  # with `per`, the label of each of its cells
    item: str = ""  # with `per`, the piece whose pile this is
    marks: tuple[int, ...] = ()  # of a pile: their places in `Program.marks`


@dataclass(frozen=True, kw_only=True)
class Site:
    """One choice in the rules."""

    name: str
    at: Location
    labels: tuple[int, ...] | None  # as a `Variable`'s, for an option or a member of a group
    is_seat: bool
    scratch: tuple[Variable, ...]  # those that the player sees, and that are still to be read
    pools: tuple[Variable, ...] = ()  # likewise those that hold runs, with their capacity as length
    # For a choice of a group: the pool's address and capacity, and the least size's address.
    group: tuple[int, int, int] | None = None
    # Where the options are pieces with slots: the address of the first of them, tagged.
    pieces: int = 0
    is_together: bool = False
    secrets_from: int = 0  # if so, the scratch cells from here on hold what the others chose
    may_pass: bool = False
    is_announced: bool = False  # everyone is told what was chosen
    # The labels of what its pile starts with, if it chooses one piece from a pile.
    stock: tuple[int, ...] = ()
    # Every scratch name that is still to be read, with its address and size, or minus its capacity.
    live_names: tuple[tuple[str, int, int], ...] = ()
    top_prize: str = ""  # the piece that adds most to the score, if the choice has a price
    # Apart from the hidden piles, the player knows all that the routine's cells hold here.
    is_in_plain_sight: bool = False
    # The same, but for what the others have picked in a `together`, which a look-ahead does not read.
    allows_look_ahead: bool = False


@dataclass(frozen=True)
class CountedRoll:
    """A roll of several dice, and the numbers that the rules read of it."""

    die: Node
    count: Node
    name: str  # that the readings know the dice by
    readings: tuple[Node, ...]
    constants: dict[str, Object]
    inputs: tuple[
        str, ...
    ]  # the names whose values are known only in play, in the order of their cells


@dataclass(frozen=True)
class RunningScore:
    """A declared number that nothing but the ending reads."""

    variable: Variable
    weight: Fraction  # what a point of it adds to its owner's score, or on the table to everyone's
    is_ranked: bool  # the score or a tie-breaker reads it


@dataclass(frozen=True)
class Landmark:
    """The start of a block, which some play ought to reach."""

    instruction: int
    at: Location
    within: Location | None  # the landmark that it lies inside


@dataclass(frozen=True)
class Traits:
    """What the rules tell of a game's pieces and spaces, each of which goes by its label."""

    amounts: dict[int, dict[str, Fraction]]  # the fields that the rules read as numbers
    classes: dict[int, dict[str, str]]  # and those by which they sort pieces
    neighbours: dict[int, tuple[int, ...]]
    lines: tuple[tuple[int, ...], ...]  # straight across a grid
    seat_numbers: frozenset[str]  # the declared numbers that are ever set to a seat
    singles_out_a_seat: bool  # by its number, so that seats may have different things to do


@dataclass(frozen=True)
class ChoicePurpose:
    purpose: Purpose
    tested: tuple[str, ...] = ()  # the fields of an option that its `where` reads


@dataclass(frozen=True)
class BoardShape:
    name: str
    spaces: tuple[str, ...]
    links: tuple[tuple[int, int], ...]
    places: tuple[tuple[float, float], ...]  # of the spaces, if the design gives them
    sides: int  # of each space of a grid, or else 0


@dataclass(frozen=True)
class Program:
    seats: int
    code: list[tuple[int, ...]]
    memory: list[int]  # as a game begins, up to the options
    first_constant: int
    locations: list[Location]  # of each instruction
    faults: list[tuple[Problem, ...]]
    sites: dict[int, Site]  # by their CHOOSE instruction
    counted_rolls: dict[int, CountedRoll]  # by their instruction
    running_scores: tuple[RunningScore, ...]
    strategies_read: dict[str, frozenset[str]]  # the names that each reads
    labels: list[str]
    kinds: tuple[int, ...]  # the label of each kind that a pile may hold
    pieces: dict[int, Piece]  # by their labels
    said: tuple[tuple[str, ...], ...]  # for each line of `say`, the text around what it quotes
    numbers: tuple[Variable, ...]
    piles: tuple[Variable, ...]
    marks: tuple[Variable, ...]  # each has its place in a slot as its address
    roles: tuple[str, ...]  # an ending has each seat's, from 1
    fields_by_name: frozenset[str]  # those that `card[gem]` may read
    declared: tuple[int, int]  # the first address of the declared names, and the first after them
    traits: Traits
    purposes: dict[str, ChoicePurpose]  # by the name of the choice
    passed_piles: frozenset[str]
    boards: tuple[BoardShape, ...]
    scored_piles: tuple[tuple[str, str], ...]  # each with the field that the score adds up
    scored_cells: frozenset[int]  # of the numbers that it adds up
    scoring_names: tuple[str, ...]  # of the statements that SCORED numbers
    # Where each measure's code begins, and whether it is of a seat, which is given in DETAIL. It ends in DECIDE.
    measures: dict[int, bool]
    ending_width: int
    strategies: tuple[str, ...]
    asks: dict[str, bool]  # whether each is a condition
    landmarks: tuple[Landmark, ...]
    warnings: tuple[Problem, ...]
    # By text that no piece has: the warning, and the text meant.
    misspellings: dict[str, tuple[Problem, str]]
    callers_hide_scratch: bool  # a rule that waits on another may hold a name that is hidden
    lone_lose: Location | None  # a `lose`, if no statement ends the game in any other way
    may_run_out: bool  # play may get past the last line
    has_turns: bool
    has_hidden_piles: bool
    is_approximate: bool  # an exploding die's tail was cut off

    @property
    def has_verdict(self) -> bool:
        """A game for one may have only a score."""
        verdicts = ("win", "lose", "eliminate")
        return self.seats > 1 or any(it.at.text in verdicts for it in self.landmarks)

    @property
    def has_secrets(self) -> bool:
        return self.has_hidden_piles or any(it.is_together for it in self.sites.values())
