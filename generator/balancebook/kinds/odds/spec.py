"""What an `odds` analysis may say."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field

from balancebook.core.errors import Problem
from balancebook.kinds.chance_fields import (
    NAMES,
    Formulas,
    deck_warnings,
    named_formulas,
    one_formula,
    text_outcomes,
)
from balancebook.kinds.fields import how_many
from balancebook.kinds.kind import ChanceSpec, FigureAxes, names_under
from balancebook.language.formula import Formula

if TYPE_CHECKING:
    from balancebook.engines.dice.query import Query

Lets = Annotated[Formulas, *named_formulas(lambda read: ([], {}))]
Asks = Annotated[Formulas, *named_formulas(lambda read: ([*read["let"]], {}))]
Given = Annotated[Formula | None, *one_formula(lambda read: ([*read["let"], *read["ask"]], {}))]


class OddsSpec(ChanceSpec):
    """One throw or one deal."""

    READS_NAMED_FIELDS: ClassVar[bool] = True

    let: Lets = Field({}, description='Name what is rolled or dealt: `let.dice = "roll(d6, 4)"`.')
    ask: Annotated[Asks, how_many(1, NAMES, "asks")] = Field(
        description='A condition, number or text to work out: `ask.total = "sum(dice)"`.'
    )
    given: Given = Field(None, description="A condition that all the asks assume.")

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        return dict.fromkeys(names_under(table, "ask"), ())

    @cached_property
    def outcomes(self) -> dict[str, tuple[str, ...]]:
        return text_outcomes(self.ask, [self.let])

    @property
    def more_axes(self) -> FigureAxes:
        return dict.fromkeys(self.outcomes, ("outcome",))

    def query(self) -> "Query":
        from balancebook.engines.dice.query import Query

        return Query(self.let, self.ask, self.given, self.outcomes)

    def warnings(self) -> list[Problem]:
        formulas = [*self.let.values(), *self.ask.values(), self.given]
        return deck_warnings(formulas, lambda: self.query().script, is_repeated=False)
