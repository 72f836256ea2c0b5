"""What a `territory` analysis may say."""

from fractions import Fraction
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from balancebook.core import limits
from balancebook.core.errors import Problems, refuse, suggest, under
from balancebook.engines.territory.rules import GAP, MOVES, POWER_UPS, SEATS, Rules, TerritoryBot
from balancebook.kinds.fields import (
    NO_REPEATS,
    OR_A_LIST_PARAM,
    CountedPieces,
    NameText,
    Share,
    Switch,
    Whole,
    between,
    how_many,
)
from balancebook.kinds.how_to_play import HOW_TO_PLAY, HowToPlay
from balancebook.kinds.kind import ChanceSpec, FigureAxes
from balancebook.kinds.territory.keys.boards import BoardTable, WorthTable, read_map, terrains_of
from balancebook.kinds.territory.keys.markers import MarkerTable
from balancebook.kinds.territory.keys.power_ups import FINEST_FRACTION, PowerUpTable

BUDGET = 2_000_000


Bots = Annotated[tuple[TerritoryBot, ...], OR_A_LIST_PARAM, NO_REPEATS]


class TerritorySpec(ChanceSpec):
    """Dots and Squares, with terrain and power-ups."""

    FIGURES: ClassVar[FigureAxes] = {
        "perfect_margin": (),
        "win": ("bot", "seat"),
        "draw": ("bot",),
        "capped": ("bot",),
        "beats": ("bot", "other"),
        "game_length": ("bot",),
        "margin": ("bot",),
        "comeback": ("bot",),
        "skill": (),
        "skill_at": ("slider",),
        "skill_without": ("power_up",),
        "capturer_wins": ("power_up",),
    }
    ALTERNATIVES: ClassVar = {"board": ("map", "rows columns")}

    trials: Annotated[Whole, between(1, limits.TRIALS)] = Field(
        2_000, description="Games for each pairing."
    )
    board: BoardTable = Field(description="`{ rows = 5, columns = 5 }`, or a `map`.")
    terrain: CountedPieces = Field((), description="The component that gives squares their values.")
    worth: WorthTable | None = Field(None, description="The least and most that a square is worth.")
    win_by: NameText = Field("points", description="`points`, `squares`, or a terrain's name.")
    must_capture: Switch = Field(True, description="Whether a square that can be closed must be.")
    seats: Annotated[Whole, between(2, SEATS)] = Field(2, description="How many play.")
    power_ups: Annotated[dict[str, PowerUpTable], how_many(0, POWER_UPS, "power-ups")] = Field(
        {}, description="Each power-up, under its name."
    )
    density: Share = Field(Fraction(3, 20), description="The chance that a square has a power-up.")
    chance: Share = Field(
        Fraction(1, 2), description="0 is the pure game, 0.5 the rules as written."
    )
    move_cap: Annotated[Whole, between(1, MOVES)] = Field(
        0, description="Lines after which a game is stopped."
    )
    bots: Bots = Field(("random", "greedy", "chains"), description="Who plays whom.")
    rivals: Annotated[Bots, how_many(2, 2, "bots")] = Field(
        ("chains", "greedy"), description="The stronger and the weaker bot, for measuring skill."
    )
    search_budget: Annotated[Whole, between(1, BUDGET)] = Field(
        2_000, description="Positions that `search` may look at for each line."
    )
    markers: Annotated[tuple[MarkerTable, ...], how_many(0, SEATS, "markers")] = Field(
        (), description="Each seat's colour, and initials or token."
    )
    play: Switch = Field(True, description="Whether the handbook has a page to play it on.")
    how_to_play: HowToPlay = HOW_TO_PLAY

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        rules = self.rules()
        problems = Problems()
        if rules.win_by not in (ways := ["points", "squares", *(it.name for it in rules.terrains)]):
            message = f"`{rules.win_by}` is not `points`, `squares` or a terrain"
            problems.add(message, suggest(rules.win_by, ways), ("win_by",))
        elif rules.win_by not in ways[:2] and rules.win_by not in [
            it.name for it in rules.terrains_in_use
        ]:
            problems.add(f"no square is `{rules.win_by}`", "put some on the board", ("win_by",))
        if self.worth and not rules.terrains:
            problems.add("this key does nothing here", "remove it, or add `terrain`", ("worth",))
        if rules.parts_of_a_point > FINEST_FRACTION:
            message = f"points come in fractions too fine: the limit is 1/{FINEST_FRACTION:,}"
            problems.add(message, "round them", ("terrain" if self.terrain else "power_ups",))
        taken: set[tuple[int, int]] = set()
        for power_up in rules.power_ups:
            for position, spot in enumerate(power_up.at):
                with problems.at("power_ups", power_up.name, "at", position):
                    _check_spot(rules, spot, taken)
        problems.stop_if_any()
        return self

    @property
    def also_reads_fields(self) -> tuple[str, ...]:
        return ("symbol", "colour")

    def rules(self) -> Rules:
        is_mapped = "map" in self.board.model_fields_set
        with under("terrain" if self.terrain else "worth"):
            terrains = terrains_of(self.terrain, self.worth, is_mapped)
        with under("board", "map"):
            layout = read_map(self.board.map, self.terrain) if is_mapped else ()
        return Rules(
            self.board.rows or (len(layout),),
            self.board.columns or (len(layout[0]),),
            layout,
            self.board.holes,
            terrains,
            self.win_by,
            self.must_capture,
            self.seats,
            tuple(table.as_power_up(name) for name, table in self.power_ups.items()),
            self.density,
            self.chance,
            self.move_cap,
            self.search_budget,
        )


def _check_spot(rules: Rules, spot: tuple[int, int], taken: set[tuple[int, int]]) -> None:
    row, column = spot
    where = f"row {row + 1}, column {column + 1}"
    if row >= min(rules.rows) or column >= min(rules.columns):
        size = f"{min(rules.rows)} rows and {min(rules.columns)} columns"
        raise refuse(f"{where} is off the board", f"stay within {size}")
    if rules.layout and rules.layout[row][column] == GAP:
        raise refuse(f"the map has no square at {where}", "count rows and columns from 1")
    if spot in taken:
        raise refuse(f"{where} already has a power-up", "a square holds one")
    taken.add(spot)
