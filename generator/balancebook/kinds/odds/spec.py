"""What an `odds` analysis may say."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from balancebook.kinds.chance_fields import NAMES, Formulas, named_formulas, one_formula
from balancebook.kinds.fields import how_many
from balancebook.kinds.kind import ChanceSpec, FigureAxes, names_under
from balancebook.language.formula import Formula

Lets = Annotated[Formulas, *named_formulas(lambda read: ([], {}))]
Asks = Annotated[Formulas, *named_formulas(lambda read: ([*read["let"]], {}))]
Given = Annotated[Formula | None, *one_formula(lambda read: ([*read["let"], *read["ask"]], {}))]


class OddsSpec(ChanceSpec):
    """One throw or one deal."""

    let: Lets = Field({}, description='Name what is rolled or dealt: `let.dice = "roll(d6, 4)"`.')
    ask: Annotated[Asks, how_many(1, NAMES, "asks")] = Field(
        description='A condition or a number to work out: `ask.total = "sum(dice)"`.'
    )
    given: Given = Field(None, description="A condition that all the asks assume.")

    @classmethod
    def figure_axes(cls, table: Mapping[str, Any]) -> FigureAxes:
        return dict.fromkeys(names_under(table, "ask"), ())
