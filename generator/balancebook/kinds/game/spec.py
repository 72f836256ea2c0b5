"""What a `game` analysis may say."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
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

from balancebook.core.errors import DesignError, Problem, Problems, refuse, suggest
from balancebook.core.report import Playable
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.build import compile_game
from balancebook.engines.games.program.program import Aim, Program
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.names import fields_read
from balancebook.engines.games.rules.story_lines import is_story
from balancebook.engines.games.story.vocabulary import Vocabulary, vocabulary_of
from balancebook.kinds.fields import (
    RANGE_SCHEMA,
    USABLE_NAMES,
    Exact,
    Names,
    Scope,
    Switch,
    Whole,
    between,
    how_many,
    scope_of,
)
from balancebook.kinds.game.declarations import Declaration, pieces_in
from balancebook.kinds.game.effects import idle_statements
from balancebook.kinds.game.fields import Source, SourceOrList
from balancebook.kinds.game.play.canonical import canonical_rules
from balancebook.kinds.game.setup import definition_of
from balancebook.kinds.how_to_play import HOW_TO_PLAY, HowToPlay
from balancebook.kinds.kind import DRAFT, ChanceSpec, FigureAxes, Slip, names_under
from balancebook.language.boards.board import Atlas, Board
from balancebook.language.boards.calls import ATLAS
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


def _boards(scope: Scope) -> list[Board]:
    with suppress(DesignError):  # a broken board has its own error
        if ATLAS in scope.names and isinstance(atlas := scope.evaluate(ATLAS), Atlas):
            return list(atlas.boards.values())
    return []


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
    how_to_play: HowToPlay = HOW_TO_PLAY
    _program: Program = PrivateAttr()
    _game: GameDefinition = PrivateAttr()
    _story_game: GameDefinition = PrivateAttr()
    _story_program: Program = PrivateAttr()
    _boards: list[Board] = PrivateAttr()
    _outer: dict[str, Object] = PrivateAttr()
    _idle: list[Problem] = PrivateAttr()
    _fields_read: set[str] = PrivateAttr()
    _canonical_rules: str = PrivateAttr()
    _thrift: float = PrivateAttr(1.0)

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
            told = definition_of(self, scope_of(info), game) if game.has_story else game
            self._game = game
            self._story_game = told
            self._story_program = compile_game(told)
            self._program = compile_game(game) if game.has_story else self._story_program
            self._idle = list(idle_statements(told))
            self._outer = game.outer
            self._fields_read = fields_read(told) | self._story_program.fields_by_name
            story = {it.at for top in told.statements() if is_story(top) for it in st.walk((top,))}
            self._canonical_rules = canonical_rules(
                game, self.rules, self.move_cap, self.program.fields_by_name, story
            )
            self._boards = _boards(scope_of(info))
            if self.no_winner and not self.program.may_run_out:
                problems.extend([self.no_winner])
        problems.stop_if_any()
        return self

    @property
    def program(self) -> Program:
        return self._program

    def program_with(self, strategies: tuple[str, ...]) -> Program:
        """Without its other strategies."""
        kept = {name: self._game.strategies[name] for name in strategies}
        return compile_game(replace(self._game, strategies=kept))

    @property
    def story_game(self) -> GameDefinition:
        """With each `say`, which `program` leaves out."""
        return self._story_game

    @property
    def story_program(self) -> Program:
        return self._story_program

    @property
    def boards(self) -> list[Board]:
        """All of the design's, whether or not the rules follow their links."""
        return self._boards

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.story_game, self.story_program, self.labels)

    def playable(self, analysed: Playable) -> Playable:
        from balancebook.kinds.game.play.playable import playable  # only a page needs it

        return playable(self, analysed)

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
    def splits_into_jobs(self) -> bool:
        return self.lineage is not None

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

    def drafted(self) -> Self:
        found = super().drafted().model_copy(update={"training": self.training * DRAFT})
        found._thrift = float(DRAFT)
        return found

    @property
    def thrift(self) -> float:
        """The share of the usual games that it plays, where `trials` does not say."""
        return self._thrift

    def hurried(self, bot: str) -> Self:
        return self.model_copy(update={"training": self.training * _HURRY, "bots": (bot,)})

    def warnings(self) -> list[Problem]:
        doubts = [self.no_winner.doubtful()] if self.no_winner else []
        return [*self.story_program.warnings, *self._idle, *doubts, *self._idle_labels()]

    def _idle_labels(self) -> Iterator[Problem]:
        game = self.story_game
        choices = (it.name for it in game.statements() if isinstance(it, st.Choice))
        scratch = (name for it in game.routines for name in game.scratch_names(it))
        known = {*self.sweep, *self.ask, *game.declared, *game.marks, *choices, *scratch}
        for name in (it for it in self.labels if it not in known):
            message = "no ask, choice or other name in this game is called this"
            yield Problem(message, suggest(name, sorted(known)), ("labels", name))

    def slips(self) -> list[Slip]:
        return [Slip(text, *it) for text, it in self.story_program.misspellings.items()]
