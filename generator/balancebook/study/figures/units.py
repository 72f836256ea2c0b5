"""Whether an expression over figures is a chance, a gap between chances, or a plain number."""

from balancebook.core.stats.distribution import CHANCE_STATISTICS
from balancebook.core.value import Unit
from balancebook.language.checking import types
from balancebook.language.checking.typecheck import TypeChecker
from balancebook.language.checking.types import Type
from balancebook.language.syntax import Node
from balancebook.study.figures.evaluator import FigureEvaluator
from balancebook.study.figures.references import as_reference


class _WithUnits(TypeChecker):
    """The type check again, now that the figures exist and have units."""

    def __init__(self, evaluator: FigureEvaluator) -> None:
        super().__init__(self._type_of_param)
        self.evaluator = evaluator

    def _type_of_param(self, name: str) -> Type:
        is_percentage = name in self.evaluator.percentages
        return types.UNKNOWN._replace(unit="chance") if is_percentage else types.UNKNOWN

    def check(self, node: Node) -> Type:
        if not (reference := as_reference(node, self.evaluator.catalogue)):
            return super().check(node)
        if reference.statistic in CHANCE_STATISTICS:
            return types.NUMBER._replace(unit="chance")
        return types.NUMBER._replace(unit=self.evaluator.figure(reference).unit)


def unit_of(node: Node, evaluator: FigureEvaluator) -> Unit:
    return _WithUnits(evaluator).check(node).unit
