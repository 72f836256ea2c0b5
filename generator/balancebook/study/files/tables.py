"""The tables of a design file that belong to no kind."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, WithJsonSchema

from balancebook.core.errors import refuse
from balancebook.core.validation import StrictTable, wrong_type
from balancebook.kinds.fields import NUMBER_SCHEMA, RANGE_SCHEMA, Captions
from balancebook.language.boards.grids import Tiling
from balancebook.sheets.keys import HeadingsByField, SheetKeys

# An analysis's keys that only word its page.
PROSE = ("title", "notes", "answer", "headline", "labels", "how_to_play")
SOURCES = ("values", "pieces", "file")
# The other keys that give a board its spaces.
BOARD_SOURCES = ("grid", "hexagon", "map", "corners_of", "edges_of")


def section(tables: Mapping[str, Any], name: str) -> dict[str, Any]:
    """A section of the wrong type is reported by the outline, and read here as empty."""
    found = tables.get(name)
    return found if isinstance(found, dict) else {}


def without_prose(analysis: Mapping[str, Any]) -> dict[str, Any]:
    return {key: it for key, it in analysis.items() if key not in PROSE}


def _formula(raw: Any) -> str:
    if isinstance(raw, bool) or not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "a number or an expression")
    return str(raw)


def _format(raw: Any) -> int:
    if type(raw) is not int or raw != 1:
        raise refuse("this is not a format number", "write `format = 1`, or leave it out")
    return raw


ExpressionText = Annotated[str, PlainValidator(_formula), WithJsonSchema(NUMBER_SCHEMA)]
Range = Annotated[Any, WithJsonSchema(RANGE_SCHEMA)]
_PIECE_SCHEMA = {
    "type": "object",
    "properties": {"name": NUMBER_SCHEMA, "count": NUMBER_SCHEMA},
    "additionalProperties": {"type": ["number", "string", "boolean"]},
}


class Outline(StrictTable):
    """A Balancebook design: one game, the questions asked of it, and its goals."""

    format: Annotated[int, PlainValidator(_format), WithJsonSchema({"const": 1})] = Field(
        1, description="The version of the design format."
    )
    title: str = Field("", description="The game's name.")
    summary: str = Field("", description="The game in a sentence or two of plain text.")
    notes: str = Field("", description="Markdown, with {{ live figures }}.")
    params: dict[str, Any] = Field({}, description="Named numbers, lists and look-up tables.")
    labels: Captions = Field({}, description="What the page calls each param and ask.")
    components: dict[str, Any] = Field({}, description="Dice, decks, bags and card lists.")
    analysis: dict[str, Any] = Field({}, description="The questions to answer.")
    goal: dict[str, Any] = Field({}, description="What the design should achieve.")
    variant: dict[str, Any] = Field({}, description="Other versions of the game, to compare.")
    tune: dict[str, Any] = Field({}, description="The params that may vary, and their limits.")
    playtest: dict[str, Any] = Field({}, description="Logs of real plays.")


def _grid(raw: Any) -> bool | tuple[str, str]:
    if raw is True:
        return True
    if not isinstance(raw, list) or len(raw) != 2:
        raise wrong_type(
            raw, "columns and rows", "write `grid = [7, 6]`, or with `file`, `grid = true`"
        )
    return _formula(raw[0]), _formula(raw[1])


def _fields(raw: Any) -> tuple[str, ...]:
    """One may be given without the brackets."""
    names = raw if isinstance(raw, list) else [raw]
    if not names or not all(isinstance(it, str) and it for it in names):
        raise wrong_type(
            raw, "a list of fields", 'write their names in quotes, as in `["north", "south"]`'
        )
    return tuple(names)


_FieldNames = Annotated[
    tuple[str, ...], PlainValidator(_fields), WithJsonSchema({"type": ["array", "string"]})
]


class BoardKeys(StrictTable):
    grid: Annotated[
        bool | tuple[str, str],
        PlainValidator(_grid),
        WithJsonSchema({"type": ["array", "boolean"]}),
    ] = Field(
        False, description="A board's columns and rows, or `true` for a grid drawn in `file`."
    )
    shape: Literal["squares", "hexes", "rhombus"] = Field("squares", description="A grid's spaces.")
    diagonals: bool = Field(False, strict=True, description="Squares also touch at their corners.")
    hexagon: ExpressionText = Field("", description="Hexes in a hexagon, with this many to a side.")
    map: str = Field("", description="A grid drawn as text, with `.` for no space.")
    legend: dict[str, Annotated[Any, WithJsonSchema(_PIECE_SCHEMA)]] = Field(
        {}, description="The fields of the spaces that have each symbol."
    )
    links: str = Field("", description="The component that has a row for each link.")
    ends: _FieldNames = Field((), description="The two fields of a link that name its spaces.")
    length: str = Field("", description="The field of a link that gives its length.")
    neighbours: _FieldNames = Field(
        (),
        description='The fields that name the neighbours of a space, or "columns" for a table of marks.',
    )
    corners_of: str = Field("", description="The grid whose corners are this board's spaces.")
    edges_of: str = Field("", description="The grid whose edges are this board's spaces.")

    @property
    def tiling(self) -> Tiling | None:
        if self.hexagon:
            return "rhombus"
        if not self.grid and not self.map:
            return None
        return "diagonals" if self.diagonals else self.shape

    @property
    def is_board(self) -> bool:
        return bool(
            self.tiling or self.links or self.neighbours or self.corners_of or self.edges_of
        )

    @property
    def is_plain_grid(self) -> bool:
        """Whether nothing about it was typed that could be misread."""
        return bool(
            isinstance(self.grid, tuple) or self.hexagon or self.corners_of or self.edges_of
        )


class ComponentTable(SheetKeys, BoardKeys):
    """A die, deck, bag, card list or board. Give one of `values`, `pieces` and `file`, or a grid."""

    values: Range = Field(None, description="One piece for each of these values.")
    pieces: list[Annotated[Any, WithJsonSchema(_PIECE_SCHEMA)]] = Field(
        [], description="Each sort of piece: its name, value, count and any other fields."
    )
    file: str = Field("", description="A spreadsheet with a row for each sort of piece.")
    columns: HeadingsByField = Field(
        {}, description="The heading for a field, as in `count = 'Num'`."
    )
    face: list[str] | None = Field(
        None, description="The fields that a card shows. By default, those read, and `text`."
    )
    edits: dict[str, Annotated[Any, WithJsonSchema(_PIECE_SCHEMA)]] = Field(
        {}, alias="set", description="Cells to change, as in `set.Goblin.points = 3`."
    )


class GoalTable(StrictTable):
    """A design goal. Give `min` or `max` or both, or else `rising` or `falling`."""

    text: str = Field("", description="The goal in plain words.")
    value: ExpressionText = Field(description="The figure to judge, such as `chests.tie`.")
    min: ExpressionText = Field("", description="The least that it may be.")
    max: ExpressionText = Field("", description="The most that it may be.")
    rising: str = Field("", description="An axis along which it never falls.")
    falling: str = Field("", description="An axis along which it never rises.")
    level: Literal["must", "watch"] = Field(
        "must", description="A `watch` goal never fails `check`."
    )


class PlaytestTable(SheetKeys):
    """A log of real plays, to hold against a figure."""

    title: str = Field("", description="A heading for the page.")
    file: str = Field(description="A spreadsheet with a row for each play.")
    columns: HeadingsByField = Field(
        {}, description="The heading for a name, as in `winner = 'Who won?'`."
    )
    figure: ExpressionText = Field(description="What the design predicts, such as `chests.tie`.")
    outcome: ExpressionText = Field(
        description="What happened, from the columns: `winner == 'Pirates'`."
    )
    axes: dict[str, ExpressionText] = Field({}, description="Each unnamed axis, from the columns.")
    version: str = Field("version", description="The column that names the handbook's version.")
    generated: bool = Field(False, strict=True, description="A program made this log up.")


class TuneTable(StrictTable):
    """The space of designs to search."""

    vary: dict[str, Range] = Field(
        {}, description="A range for each param or cell that may change."
    )
    keep: list[ExpressionText] = Field([], description="Conditions that every design must meet.")
