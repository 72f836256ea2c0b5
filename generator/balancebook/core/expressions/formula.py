"""An expression kept for later, when an analysis supplies its own names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

from balancebook.core.errors import DesignError, excerpt
from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.syntax import Node
from balancebook.core.expressions.things import Thing
from balancebook.core.figure import spell_axes
from balancebook.core.numbers import Label

T = TypeVar("T")


@dataclass(frozen=True)
class Formula:
    source: str
    tree: Node
    outer: dict[str, Thing]  # the params and components that it uses

    def __call__(self, own: Mapping[str, Thing]) -> Thing:
        return Evaluator({**self.outer, **own}.__getitem__).evaluate(self.tree)

    def at(self, own: Mapping[str, Label], convert: Callable[[Thing], T]) -> T:
        """Its value in one situation. An error names the formula and the situation."""
        try:
            return convert(
                self({n: v if isinstance(v, str) else Fraction(v) for n, v in own.items()})
            )
        except DesignError as error:
            where = f" in `{excerpt(self.source)}` (when {spell_axes(own)})"
            raise DesignError(
                replace(p, message=p.message + where) for p in error.problems
            ) from None
