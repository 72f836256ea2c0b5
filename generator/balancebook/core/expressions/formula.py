"""An expression kept for later, when an analysis supplies its own names."""

from collections.abc import Mapping
from dataclasses import dataclass

from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.syntax import Node
from balancebook.core.expressions.things import Thing


@dataclass(frozen=True)
class Formula:
    source: str
    tree: Node
    outer: dict[str, Thing]  # the params and components that it uses

    def __call__(self, own: Mapping[str, Thing]) -> Thing:
        return Evaluator({**self.outer, **own}.__getitem__).evaluate(self.tree)
