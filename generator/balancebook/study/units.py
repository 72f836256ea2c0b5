"""Whether an expression is a chance, a gap between chances, or a plain number."""

from fractions import Fraction

from balancebook.core.distribution import CHANCE_STATISTICS
from balancebook.core.expressions import syntax
from balancebook.core.expressions.syntax import Node
from balancebook.core.value import Unit
from balancebook.study.reader import Reader
from balancebook.study.references import as_reference

_KEEP_THE_UNIT = ("min", "max", "sum", "mean", "abs", "clamp")


def unit_of(node: Node, reader: Reader) -> Unit:
    if reference := as_reference(node, reader.catalogue):
        if reference.statistic in CHANCE_STATISTICS:
            return "chance"
        return reader.figure(reference).unit
    units = [unit_of(child, reader) for child in syntax.children(node)]
    match node:
        case syntax.Binary("-", left, _) if "chance" in units:
            # One less a chance is the chance of the opposite.
            while isinstance(left, syntax.Binary) and left.operator == "-":
                left = left.left
            return "chance" if left == syntax.Constant(Fraction(1)) else "chance gap"
        case syntax.Binary("*", syntax.Constant(Fraction() as share), _) | syntax.Binary(
            "*", _, syntax.Constant(Fraction() as share)
        ) if share <= 1:
            return _first_special(units)
        case syntax.Name(name) if name in reader.percentages:
            return "chance"
        case syntax.Binary("+" | "-") | syntax.Unary("+" | "-"):
            return _first_special(units)
        case syntax.Call(syntax.Name(name)) if name in _KEEP_THE_UNIT:
            return _first_special(units)
        case syntax.Conditional():
            return _first_special(units[1:])
        case syntax.Binary("*") if units == ["chance", "chance"]:
            return "chance"
        case syntax.Binary("/" | "^") if units[1] == "number":
            return units[0]
    return "number"


def _first_special(units: list[Unit]) -> Unit:
    return next((unit for unit in units if unit != "number"), "number")
