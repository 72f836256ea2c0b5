"""What a `process` analysis may say."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from balancebook.core.errors import Problem, Problems, suggest
from balancebook.core.validation import StrictTable
from balancebook.kinds.chance_fields import (
    Formulas,
    deck_warnings,
    named_formulas,
    one_formula,
    text_outcomes,
)
from balancebook.kinds.fields import NameText, Whole, between
from balancebook.kinds.kind import ChanceSpec, FigureAxes, names_under
from balancebook.language.formula import Formula

if TYPE_CHECKING:
    from balancebook.engines.dice.process import Process

PLAYERS = 20
_IN_A_STEP = "it is drawn afresh each step, so keep it in the state with `start` and `next`"


def _state(read: Mapping[str, Any]) -> tuple[list[str], dict[str, str]]:
    return [*read["start"]], dict.fromkeys(read.get("let", ()), _IN_A_STEP)


def _step(read: Mapping[str, Any]) -> tuple[list[str], dict[str, str]]:
    return [*read["start"], *read["let"]], {}


StartFormulas = Annotated[Formulas, *named_formulas(lambda read: ([], {}), in_order=False)]
Lets = Annotated[Formulas, *named_formulas(_state)]
NextFormulas = Annotated[Formulas, *named_formulas(_step, in_order=False)]
Until = Annotated[Formula | None, *one_formula(_state)]
Reshuffle = Annotated[Formula | None, *one_formula(_step)]
Asks = Annotated[Formulas, *named_formulas(lambda read: (_state if read["until"] else _step)(read))]
Given = Annotated[
    Formula | None, *one_formula(lambda read: ([*read["start"], *read["ask"]], _state(read)[1]))
]


class Words(StrictTable):
    step: NameText = Field(default="step", description="What one step is called: `turn`.")


class ProcessSpec(ChanceSpec):
    """Steps until something happens."""

    READS_NAMED_FIELDS: ClassVar[bool] = True

    start: StartFormulas = Field(
        {}, description="The state before the first step: `{ square = 0 }`."
    )
    let: Lets = Field({}, description="What is rolled or dealt afresh each step.")
    next: NextFormulas = Field({}, description="The new state, all worked out from the old.")
    until: Until = Field(None, description="It ends when this holds, tested before each step.")
    reshuffle: Reshuffle = Field(None, description="Dealt pieces go back when this holds.")
    ask: Asks = Field({}, description="On the final state, or with no `until` on an average step.")
    given: Given = Field(None, description="A condition on the final state that the asks assume.")
    players: Annotated[Whole, between(1, PLAYERS)] = Field(
        1, description="How many race, in seat order."
    )
    words: Words = Field(default_factory=Words, description="The game's own words, for the page.")

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        return {**dict.fromkeys(names_under(table, "ask"), ()), "steps": (), "wins": ("seat",)}

    @cached_property
    def outcomes(self) -> dict[str, tuple[str, ...]]:
        return text_outcomes(self.ask, [self.start, self.let, self.next])

    @property
    def more_axes(self) -> FigureAxes:
        return dict.fromkeys(self.outcomes, ("outcome",))

    def process(self) -> "Process":
        from balancebook.engines.dice.process import Process

        return Process(
            self.start,
            self.let,
            self.next,
            self.ask,
            self.until,
            self.reshuffle,
            self.given,
            self.outcomes,
        )

    def warnings(self) -> list[Problem]:
        formulas = [
            it for table in (self.start, self.let, self.next, self.ask) for it in table.values()
        ]
        is_repeated = not self.reshuffle or self.reshuffle.source not in ("true", "1")
        return deck_warnings(formulas, lambda: self.process().script, is_repeated)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        problems = Problems()
        for name in self.next.keys() - self.start.keys():
            hint = suggest(name, self.start) or "give it a value in `start`"
            problems.add(f"`{name}` is not in `start`", hint, ("next", name))
        for name in self.let.keys() & self.start.keys():
            problems.add(
                f"`{name}` is already in `start`",
                "rename it, or change it with `next`",
                ("let", name),
            )
        for name in self.ask.keys() & {"steps", "wins"}:
            problems.add(
                f"`{name}` is already a figure of every process", "rename this ask", ("ask", name)
            )
        if not self.until and (not self.ask or self.players > 1):
            hint = "add it to say when the process ends"
            if self.players == 1:
                hint += ", or add an `ask`"
            problems.add("this key is missing", hint, ("until",))
        elif self.given and not self.until:
            problems.add(
                "without `until` there is no final state", "add `until`, or remove this", ("given",)
            )
        problems.found.sort(key=lambda problem: problem.key)
        problems.stop_if_any()
        return self
