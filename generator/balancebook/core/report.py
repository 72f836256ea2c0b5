"""What an analysis returns. It is plain data, and everything downstream reads only this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from balancebook.core.errors import Problem
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label
from balancebook.core.value import Unit, Value

T = TypeVar("T")


@dataclass(frozen=True)
class Finding:
    """Something that a designer should notice. The key stays the same while the numbers move."""

    key: str
    text: str
    tone: Literal["note", "warning"] = "note"
    gist: str = ""  # the text without its numbers, for when it recurs across a sweep
    section: str = ""  # the key of the one that has the evidence


@dataclass(frozen=True)
class Slice:
    """A figure with some or all of its axes fixed."""

    figure: str
    axes: dict[str, Label] = field(default_factory=dict)


@dataclass(frozen=True)
class Headline:
    """A slice worth following across a sweep and comparing between variants."""

    title: str
    shows: Slice
    is_asked: bool = (
        False  # it is one of the designer's asks, so a sweep charts it and looks for dips
    )


EVERY_PANEL = "*"


@dataclass(frozen=True)
class Point:
    x: Label
    y: Value
    series: str = ""
    panel: str = ""  # the reader picks one panel at a time
    shows: Slice | None = None  # lets a goal on that figure draw its band here
    name: str = ""  # shown in the tooltip
    is_named: bool = False  # the name is also written beside the point
    band: tuple[float | None, float | None] = (None, None)  # a goal that is already known


@dataclass(frozen=True)
class Chart:
    # Dots are lines that are not joined up. Points are a scatter plot.
    shape: Literal["bars", "dots", "histogram", "lines", "points"]
    alt: str  # what the picture says, for those who cannot see it
    x_title: str
    y_title: str
    unit: Unit
    points: tuple[Point, ...]
    series: tuple[str, ...] = ()  # in legend order
    neutral: str = ""  # a series to draw in grey
    picker: str = ""  # what the panels are
    first_panel: str = ""
    # A line to compare against: level at `guide_at`, or else where y equals x.
    guide: str = ""
    guide_at: float | None = None


@dataclass(frozen=True)
class Column:
    title: str
    unit: Unit = "number"


@dataclass(frozen=True)
class Compared:
    """A value, shown with how far it lies from another."""

    value: Value
    against: Value
    paired: Value | None = None  # their difference, if they were estimated on the same luck


Entry = Value | Compared | Label | None
Rows = tuple[tuple[Entry, ...], ...]


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    rows: Rows
    caption: str = ""
    title: str = ""  # to tell it from other tables in the same section
    is_folded: bool | None = None  # None: if it is long
    is_printable: bool = False  # it gets a button that prints it alone
    is_sortable: bool = False  # by any column, and so it is shown whole
    # How many comparisons of estimates to allow for. By default, as many as the table has.
    comparisons: int = 0
    # For a table that proposes a change: what the analysis's figures would be, to judge goals by.
    instead: dict[str, Figure] = field(default_factory=dict)


@dataclass(frozen=True)
class Attachment:
    """A file to download."""

    name: str
    title: str
    text: str


@dataclass(frozen=True)
class Tile:
    row: int
    column: int
    text: str
    heat: float
    is_marked: bool = False
    tip: str = ""
    panel: int = 0


@dataclass(frozen=True)
class HeatMap:
    """Coloured from one end through zero to the other, with optional text along two edges.

    With `categories`, a tile's heat is its category's position, and the last category is grey.
    """

    alt: str
    caption: str
    row_title: str
    column_title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    tiles: tuple[Tile, ...]
    ends: tuple[str, str] = ("", "")  # what the negative and the positive mean
    row_edge: tuple[str, ...] = ()
    column_edge: tuple[str, ...] = ()
    edge_title: str = ""
    categories: tuple[str, ...] = ()
    picker: str = ""
    panels: tuple[str, ...] = ()
    shows: Slice | None = None  # if it has every value of that


MOST_IN_A_HEAT_MAP = 40


def both_ends(ranked: Sequence[T]) -> list[T]:
    """As many of the first and the last as a heat map has room for."""
    half = MOST_IN_A_HEAT_MAP // 2
    return [*ranked[:half], *ranked[half:][-half:]]


@dataclass(frozen=True)
class Square:
    hands: tuple[tuple[str, tuple[str, ...]], ...]  # each owner, with their pieces
    warning: str = ""


@dataclass(frozen=True)
class Board:
    """A grid of pieces, as a player would see it."""

    row_title: str
    column_title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    squares: tuple[tuple[Square, ...], ...]
    key: tuple[tuple[str, str], ...]  # each type of piece, with its text in the legend


@dataclass(frozen=True)
class MapSpace:
    name: str
    x: float  # neighbours are about 1 apart
    y: float  # upward
    heat: float  # from 0 to 1
    tip: str


@dataclass(frozen=True)
class ShadedMap:
    """A board, with each space shaded."""

    alt: str
    caption: str
    sides: int  # of each space of a grid, or 0 for circles that links join
    spaces: tuple[MapSpace, ...]
    links: tuple[tuple[int, int], ...]
    key: str  # what the shade means


@dataclass(frozen=True)
class Snippet:
    """Text to copy."""

    title: str
    text: str


@dataclass(frozen=True)
class Marker:
    """A sign on a colour, and what it stands for."""

    name: str
    colour: str
    sign: str


@dataclass(frozen=True)
class ReplayCell:
    row: int
    column: int
    colour: str
    text: str


@dataclass(frozen=True)
class ReplayStep:
    """What changes in one move. A player is a position in `players`, or -1 for nobody."""

    caption: str
    scores: tuple[str, ...]
    lines: tuple[tuple[int, int, bool, int], ...]  # row, column, whether it runs across, player
    owners: tuple[tuple[int, int], ...]  # space, player
    icons: tuple[tuple[int, str, bool], ...]  # space, icon, whether the players cannot see it


@dataclass(frozen=True)
class Replay:
    """A game on a grid of dots, to step through."""

    alt: str
    spaces: tuple[ReplayCell, ...]
    players: tuple[Marker, ...]
    key: tuple[Marker, ...]
    steps: tuple[ReplayStep, ...]


@dataclass(frozen=True)
class WalkthroughStep:
    lines: tuple[str, ...]  # what happens
    changes: tuple[tuple[int, str], ...]  # a position in `names`, and what that now holds


@dataclass(frozen=True)
class Walkthrough:
    """A game in words, to step through."""

    alt: str
    names: tuple[tuple[str, str], ...]  # of each number and pile: its owner, and its own
    steps: tuple[WalkthroughStep, ...]


Exhibit = Chart | HeatMap | ShadedMap | Board | Replay | Walkthrough | Table | Snippet | Attachment


@dataclass(frozen=True)
class Section:
    """One question on the page, answered in words and then shown."""

    key: str
    title: str
    answer: str
    exhibits: tuple[Exhibit, ...] = ()
    names_outliers: bool = False  # what would mend them comes after it


@dataclass(frozen=True)
class Standing:
    """How a piece or a role compares with others like it."""

    figure: str
    bot: str  # whose games it is judged by
    value: Value
    expected: float  # what its like get
    excess: float  # past 1 it is too strong, and past -1 too weak, unless that may be luck
    is_out_of_line: bool
    levers: dict[str, int]  # its numbers, each with 1 if more should be stronger, or else -1


@dataclass(frozen=True)
class Playable:
    """A game for a browser to play. The first two are JSON."""

    rules: str  # as the browser runs them
    extras: str  # the bots, and how things look
    figure: str  # that a log of plays can be compared with, if any
    canonical_rules: str = ""  # a link is tied to these, or else to `rules`
    pictures: tuple[str, ...] = ()  # the files that its cards name


@dataclass(frozen=True)
class Report:
    figures: dict[str, Figure]
    question: str = ""  # stands in for a missing title
    answer: str = ""
    exhibits: tuple[Exhibit, ...] = ()
    sections: tuple[Section, ...] = ()
    findings: tuple[Finding, ...] = ()
    headlines: tuple[Headline, ...] = ()
    assumptions: tuple[str, ...] = ()
    method: tuple[str, ...] = ()
    inputs: tuple[tuple[str, str], ...] = ()
    # For a diff: figures that are one choice among equals, and those that only repeat another.
    arbitrary: tuple[str, ...] = ()
    redundant: tuple[str, ...] = ()
    # Which way it took each rule that can be read in two. These follow the answer.
    rules: tuple[str, ...] = ()
    playable: Playable | None = None
    # With keys inside the analysis. One that is `doubtful` puts the goals on its figures in doubt.
    warnings: tuple[Problem, ...] = ()
    # On request: its figures with other luck, so many times. They show which estimates err together.
    pilots: tuple[dict[str, Figure], ...] = ()
    standings: dict[str, Standing] = field(default_factory=dict)
    outliers: tuple[str, ...] = ()  # those of them that its findings name
    # What its kind charged for the work, in operations. The runner fills it in.
    effort: float = 0
