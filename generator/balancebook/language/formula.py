"""An expression kept for later, when an analysis supplies its own names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

from balancebook.core.errors import DesignError, excerpt
from balancebook.core.figure import format_axes
from balancebook.core.numbers import Label
from balancebook.language import syntax
from balancebook.language.checking.typecheck import infer
from balancebook.language.checking.types import Type
from balancebook.language.evaluator import Evaluator
from balancebook.language.objects import Object, type_of
from balancebook.language.syntax import Node

T = TypeVar("T")


@dataclass(frozen=True)
class Formula:
    source: str
    tree: Node
    outer: dict[str, Object]  # the params and components that it uses

    def __call__(self, own: Mapping[str, Object]) -> Object:
        return Evaluator({**self.outer, **own}.__getitem__).evaluate(self.tree)

    @property
    def fields(self) -> set[str]:
        """The fields of pieces that it names."""
        return {node.name for node in syntax.walk(self.tree) if isinstance(node, syntax.Field)}

    def result_type(self, own: Mapping[str, Type]) -> Type:
        """Its type, given the types of the analysis's own names."""
        outer = self.outer
        return infer(self.tree, lambda name: type_of(outer[name]) if name in outer else own[name])

    def at(self, own: Mapping[str, Label], convert: Callable[[Object], T]) -> T:
        """Its value in one situation. An error names the formula and the situation."""
        try:
            return convert(
                self({n: v if isinstance(v, str) else Fraction(v) for n, v in own.items()})
            )
        except DesignError as error:
            where = f" in `{excerpt(self.source)}` (when {format_axes(own)})"
            raise DesignError(
                replace(p, message=p.message + where) for p in error.problems
            ) from None
