"""What a `game` analysis may say."""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    Field,
    PlainValidator,
    PrivateAttr,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from balancebook.core.errors import Problem, Problems, refuse, suggest
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.build import compile_game
from balancebook.engines.games.program.program import Aim, Program
from balancebook.engines.games.rules.names import fields_read
from balancebook.kinds.fields import (
    RANGE_SCHEMA,
    USABLE_NAMES,
    Exact,
    Names,
    Switch,
    Whole,
    between,
    how_many,
    scope_of,
)
from balancebook.kinds.game.canonical import canonical_rules
from balancebook.kinds.game.declarations import Declaration, pieces_in
from balancebook.kinds.game.effects import idle_statements
from balancebook.kinds.game.fields import Source, SourceOrList
from balancebook.kinds.game.setup import definition_of
from balancebook.kinds.kind import ChanceSpec, FigureAxes, Slip, names_under
from balancebook.language.objects import Object, Pool

BUILT_IN_BOTS = ("random", "learner", "search", "best")
_LEAST_TRAINING = Fraction(1, 1_000)
_ROLE_FIGURES = {"role_share": ("bot", "role"), "role_beats": ("bot", "role", "other")}
# Released designs may have asks with these names. The ask then takes the figure's place.
_MAY_BE_ASKS = {"best_reply", "edge"}
_HURRY = Fraction(1, 4)
Declarations = Annotated[dict[str, Declaration], how_many(0, limits.NAMES, "names")]


def _roles(raw: Any, info: ValidationInfo) -> Pool:
    return pieces_in(raw, scope_of(info))


def _check_training(training: Fraction) -> Fraction:
    if not _LEAST_TRAINING <= training <= limits.TRAINING:
        message = f"this must be from {float(_LEAST_TRAINING)} to {limits.TRAINING:,}"
        raise refuse(message, "1 is the usual training, and 2 is twice as long")
    return training


class GameSpec(ChanceSpec):
    """A whole game, with players who decide."""

    GIVES_PILOTS: ClassVar[bool] = True
    FIGURES: ClassVar[FigureAxes] = {
        "win": ("bot", "seat"),
        "draw": ("bot",),
        "capped": ("bot",),
        "share": ("bot", "seat"),
        "score": ("bot", "seat"),
        "lead": ("bot", "seat"),
        "margin": ("bot",),
        "game_length": ("bot",),
        "beats": ("bot", "other"),
        "skill": (),
        "comeback": ("bot",),
        "leader_wins": ("bot",),
        "picked": ("bot", "choice", "option"),
        "worth": ("choice", "option"),
        "best_reply": ("bot",),
        "edge": ("piece",),
    }

    trials: Annotated[Whole, between(1, limits.TRIALS)] = Field(
        0, description="Games for each pairing, when simulating."
    )
    players: Annotated[Whole, between(1, limits.PLAYERS)] = Field(description="How many play.")
    table: Declarations = Field({}, description="The numbers, lists and piles on the table.")
    player: Declarations = Field({}, description="Those that each player has.")
    roles: Annotated[Pool | None, PlainValidator(_roles), WithJsonSchema(RANGE_SCHEMA)] = Field(
        None, description="A component, of which each player is dealt one piece as `role`."
    )
    rules: str = Field(description="The rules, one statement to a line.")
    score: SourceOrList = Field("0", description="One player's score. A list adds tie-breakers.")
    team: Source = Field("", description="Players for whom this is equal are one side.")
    aim: Aim = Field("win", description="What a player plays for: `win`, `score` or `lead`.")
    bots: Names = Field((), description="Who plays.")
    strategy: Annotated[
        dict[str, dict[str, SourceOrList]], how_many(0, limits.STRATEGIES, "strategies")
    ] = Field({}, description="Bots of your own: for each choice, a list or an expression.")
    ask: Annotated[dict[str, Source], USABLE_NAMES, how_many(0, limits.NAMES, "asks")] = Field(
        {}, description="Conditions and numbers about the final position."
    )
    move_cap: Annotated[Whole, between(1, limits.MOVE_CAP)] = Field(
        10_000, description="Choices after which a simulated game is stopped."
    )
    search_budget: Annotated[Whole, between(1, limits.MOVE_CAP)] = Field(
        1_000, description="Choices that `search` may simulate for each of its own."
    )
    training: Annotated[Exact, AfterValidator(_check_training)] = Field(
        Fraction(1), description="Multiplies how long the learner may train."
    )
    play: Switch = Field(True, description="Whether the handbook has a page to play it on.")
    _program: Program = PrivateAttr()
    _outer: dict[str, Object] = PrivateAttr()
    _idle: list[Problem] = PrivateAttr()
    _fields_read: set[str] = PrivateAttr()
    _canonical_rules: str = PrivateAttr()

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        asks = dict.fromkeys(names_under(table, "ask"), ("bot",))
        return {**asks, **cls.FIGURES, **(_ROLE_FIGURES if table.get("roles") else {})} | asks

    @model_validator(mode="after")
    def _compiles(self, info: ValidationInfo) -> Self:
        problems = Problems()
        for name in self.ask.keys() & self.figure_axes({"roles": self.roles}).keys() - _MAY_BE_ASKS:
            problems.add(f"`{name}` is already a figure of a game", "rename it", ("ask", name))
        for name in self.strategy.keys() & {*BUILT_IN_BOTS, "person"}:
            problems.add(f"`{name}` is already a player", "rename it", ("strategy", name))
        known = [*BUILT_IN_BOTS, *self.strategy]
        for position, name in enumerate(self.bots):
            if name not in known:
                problems.add(f"there is no bot `{name}`", suggest(name, known), ("bots", position))
        if "bots" in self.model_fields_set and not self.bots:
            problems.add("nobody plays", "name a bot, or remove the key", ("bots",))
        with problems.at():
            game = definition_of(self, scope_of(info))
            self._program = compile_game(game)
            self._idle = list(idle_statements(game))
            self._outer = game.outer
            self._fields_read = fields_read(game) | self.program.fields_by_name
            self._canonical_rules = canonical_rules(
                game, self.rules, self.move_cap, self.program.fields_by_name
            )
            if self.no_winner and not self.program.may_run_out:
                problems.extend([self.no_winner])
        problems.stop_if_any()
        return self

    @property
    def program(self) -> Program:
        return self._program

    @property
    def no_winner(self) -> Problem | None:
        """What is wrong, if rivals play to win and nothing but `lose` could decide a game."""
        at = self.program.lone_lose
        is_contest = self.players > 1 and not self.team and self.aim == "win"
        if not at or not is_contest or (self.program.may_run_out and self.score != "0"):
            return None
        instead = (
            "`as left: win`"
            if self.players == 2
            else "`end`, with a `score` that is lowest for the loser"
        )
        return at.problem(
            "nobody can win this game, because `lose` ends it with every player beaten",
            f'if just this player loses, write {instead}; if all play as one side, add `team = "1"`',
        )

    @property
    def also_reads(self) -> Mapping[str, Object]:
        return self._outer

    @property
    def also_reads_fields(self) -> set[str]:
        return self._fields_read

    @property
    def shows_faces(self) -> bool:
        return self.play

    @property
    def canonical_rules(self) -> str:
        return self._canonical_rules

    @property
    def lineage(self) -> Hashable:
        """A learner's knowledge holds for the same rules with other numbers."""
        if self.bots and not {"learner", "search"} & {*self.bots}:
            return None
        return self.rules, self.players, self.aim, self.team, self.seed, self.training

    def pilot(self, number: int) -> Self | None:
        """There is no quick way to solve a game or train a learner."""
        is_quick = self.bots and set(self.bots) <= {"random", *self.strategy}
        return super().pilot(number) if is_quick else None

    def hurried(self) -> Self:
        return self.model_copy(update={"training": self.training * _HURRY})

    def warnings(self) -> list[Problem]:
        doubts = [self.no_winner.doubtful()] if self.no_winner else []
        return [*self.program.warnings, *self._idle, *doubts]

    def slips(self) -> list[Slip]:
        return [Slip(text, *it) for text, it in self.program.misspellings.items()]
