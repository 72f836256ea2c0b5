"""Expressions as Python functions of a row of values. Whole numbers take a short cut.

In a row, a whole number is an int, and a sorted pool of them a tuple. All else is as the
evaluator has it, and is left to the evaluator.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from balancebook.core.expressions import arithmetic, syntax
from balancebook.core.expressions.evaluator import Evaluator
from balancebook.core.expressions.functions import ONE_VALUE
from balancebook.core.expressions.syntax import Node, called
from balancebook.core.expressions.things import Piece, Pool, Thing
from balancebook.engines.budget import Budget
from balancebook.engines.chance.script import Script

Row = tuple[Any, ...]
Closure = Callable[[Row], Any]

_SURELY_SMALL = 10**100
_COST_OF_THE_EVALUATOR = 10
_ON_TWO: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "min": min,
    "max": max,
}
_ON_A_TUPLE: dict[str, Callable[[tuple[int, ...]], int]] = {
    "sum": sum,
    "min": min,
    "max": max,
    "count": lambda items: len(items) - items.count(0),
}


def quick(thing: Any) -> Any:
    return thing.numerator if type(thing) is Fraction and thing.denominator == 1 else thing


def as_thing(value: Any) -> Thing:
    if type(value) is tuple:
        return Pool.listing(map(Fraction, value))
    thing: Thing = Fraction(value) if type(value) is int else value
    return thing


def holds(value: Any) -> bool:
    return bool(value if type(value) is int else arithmetic.truth(as_thing(value)))


def picker(names: Sequence[str], wanted: Sequence[str]) -> Callable[[Row], Row]:
    places = [names.index(name) for name in wanted]
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Compiler:
    def __init__(self, script: Script, names: Sequence[str], budget: Budget) -> None:
        self.script, self.names, self.budget = script, names, budget

    def closure(self, node: Node) -> Closure:
        if self.script.is_fixed(node):
            constant = quick(self.script.value_of(node))
            return lambda row: constant
        if isinstance(node, syntax.Name):
            return operator.itemgetter(self.names.index(node.name))
        parts, in_full = [self.closure(part) for part in syntax.children(node)], self._in_full(node)
        match node:
            case syntax.Conditional() | syntax.Binary("and" | "or"):
                return _branching(node, parts, in_full)
            case syntax.Comparison(signs, _):
                return self._comparing(node, signs, parts, in_full)
            case syntax.Binary(sign, _, _) if sign in _ON_TWO:
                return _calculating(sign, parts, in_full)
            case syntax.Call() if called(node) in _ON_TWO and len(parts) == 2:
                return _calculating(called(node), parts, in_full)
        if len(parts) == 1:
            return _of_one(node, parts[0], in_full)
        return lambda row: in_full(*[part(row) for part in parts])

    def _in_full(self, node: Node) -> Callable[..., Any]:
        """The evaluator's answer for the node's parts, remembered unless a pool is among them."""
        parts, budget = syntax.children(node), self.budget
        remembered: dict[Row, Any] = {}
        varying: list[int] = []
        template: list[Node] = []

        def work_out(*values: Any) -> Any:
            if not template:  # most nodes never get this far
                varying.extend(n for n, part in enumerate(parts) if not self.script.is_fixed(part))
                template.append(
                    syntax.with_children(node, [syntax.Name(str(n)) for n in range(len(parts))])
                )
            key = tuple([values[n] for n in varying])
            pieces = sum(len(value.runs) + 1 for value in key if isinstance(value, Pool))
            if not pieces and (found := remembered.get(key)) is not None:
                return found
            result = Evaluator(lambda n: as_thing(values[int(n)])).evaluate(template[0])
            made = len(result.runs) if isinstance(result, Pool) else 0
            budget.spend(_COST_OF_THE_EVALUATOR + 5 * (pieces + made))
            if not pieces:
                remembered[key] = quick(result)
            return quick(result)

        return work_out

    def _comparing(
        self, node: Node, signs: tuple[str, ...], parts: list[Closure], in_full: Callable[..., Any]
    ) -> Closure:
        if len(signs) > 1:
            operands = syntax.children(node)
            rest = syntax.Comparison(signs[1:], operands[1:])
            return self.closure(
                syntax.Binary("and", syntax.Comparison(signs[:1], operands[:2]), rest)
            )
        (left, right), test = parts, arithmetic.ORDERS.get(signs[0])

        def compare(row: Row) -> Any:
            a, b = left(row), right(row)
            if test and type(a) is int is type(b):
                return 1 if test(a, b) else 0
            if test and type(a) is tuple is type(b) and len(a) == len(b):
                return tuple(map(int, map(test, a, b)))
            return in_full(a, b)

        return compare


def _calculating(sign: str, parts: list[Closure], in_full: Callable[..., Any]) -> Closure:
    (left, right), operate, divides = parts, _ON_TWO[sign], sign in ("//", "%")

    def calculate(row: Row) -> Any:
        a, b = left(row), right(row)
        if type(a) is int is type(b) and (b or not divides):
            if -_SURELY_SMALL < (result := operate(a, b)) < _SURELY_SMALL:
                return result
        return in_full(a, b)

    return calculate


def _branching(node: Node, parts: list[Closure], in_full: Callable[..., Any]) -> Closure:
    first, second, last = parts[0], parts[1], parts[-1]
    sign = node.operator if isinstance(node, syntax.Binary) else ""

    def branch(row: Row) -> Any:
        if type(test := first(row)) is not int:
            if isinstance(test, Pool | tuple):
                return in_full(test, *[part(row) for part in parts[1:]])
            test = arithmetic.truth(test)
        if not sign:
            return second(row) if test else last(row)
        if bool(test) == (sign == "or"):
            return 1 if test else 0
        other = second(row)
        return (1 if other else 0) if type(other) is int else in_full(int(bool(test)), other)

    return branch


def _of_one(node: Node, part: Closure, in_full: Callable[..., Any]) -> Closure:
    on_a_tuple = _ON_A_TUPLE.get(called(node))
    is_one_value, is_not = called(node) == ONE_VALUE, getattr(node, "operator", "") == "not"
    field = node.name if isinstance(node, syntax.Field) else ""

    def apply(row: Row) -> Any:
        kind = type(value := part(row))
        if kind is int and (is_one_value or is_not):
            return value if is_one_value else 0 if value else 1
        if kind is tuple and on_a_tuple and value:
            return on_a_tuple(value)
        return quick(value.get(field)) if kind is Piece and field else in_full(value)

    return apply
