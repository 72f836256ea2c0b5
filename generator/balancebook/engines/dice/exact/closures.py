"""Compile expressions to Python functions of a row of values, with a fast path for whole numbers.

In a row, a whole number is *unboxed* to an int, and a sorted pool of whole numbers to a tuple.
Any other value is the evaluator's own object, and goes to the evaluator.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from balancebook.core.spelling import is_same_text
from balancebook.engines.budget import Budget
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.language import syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import AS_SCALAR, IS_SAME
from balancebook.language.objects import Object, Piece, Pool
from balancebook.language.operations import arithmetic
from balancebook.language.syntax import Node, called

ValueRow = tuple[Any, ...]
Closure = Callable[[ValueRow], Any]

_SURELY_SMALL = 10**100
_SURELY_FEW_BITS = 300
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


def unboxed(obj: Any) -> Any:
    if type(obj) is not Fraction:
        return obj
    numerator, denominator = obj.as_integer_ratio()
    return numerator if denominator == 1 else obj


def as_object(value: Any) -> Object:
    if type(value) is tuple:
        return Pool(tuple([(Fraction(it), 1) for it in value]), ordered=True, origin=value)
    obj: Object = Fraction(value) if type(value) is int else value
    return obj


def holds(value: Any) -> bool:
    return bool(value if type(value) is int else arithmetic.truth(as_object(value)))


def picker(names: Sequence[str], wanted: Sequence[str]) -> Callable[[ValueRow], ValueRow]:
    """A function from a row of `names` to a row of `wanted`."""
    places = [names.index(name) for name in wanted]
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Compiler:
    def __init__(self, script: ResolvedScript, names: Sequence[str], budget: Budget) -> None:
        self.script = script
        self.names = names
        self.budget = budget

    def closure(self, node: Node) -> Closure:
        if self.script.is_fixed(node):
            constant = unboxed(self.script.value_of(node))
            return lambda row: constant
        if isinstance(node, syntax.Name):
            return operator.itemgetter(self.names.index(node.name))
        parts = [self.closure(part) for part in syntax.children(node)]
        slow_path = self._slow_path(node)
        match node:
            case syntax.Conditional() | syntax.Binary("and" | "or"):
                return _branching(node, parts, slow_path)
            case syntax.Comparison(signs, _):
                return self._comparing(node, signs, parts, slow_path)
            case syntax.Binary(sign, _, _) if sign in _ON_TWO:
                return _calculating(sign, parts, slow_path)
            case syntax.Field(_, name):
                return _field(name, parts[0], slow_path)
            case syntax.Binary("^"):
                return _raising(parts, slow_path)
            case syntax.Call() if called(node) == IS_SAME:
                return lambda row: int(parts[0](row) == parts[1](row))
            case syntax.Call() if called(node) in _ON_TWO and len(parts) == 2:
                return _calculating(called(node), parts, slow_path)
        if len(parts) == 1:
            return _of_one(node, parts[0], slow_path)
        return lambda row: slow_path(*[part(row) for part in parts])

    def _slow_path(self, node: Node) -> Callable[..., Any]:
        """Apply the evaluator to the values of the node's parts. Results without pools are cached."""
        remembered: dict[ValueRow, Any] = {}
        varying: list[int] = []
        template: list[Node] = []

        def work_out(*values: Any) -> Any:
            if not template:  # built on first use, because most nodes never take the slow path
                parts = syntax.children(node)
                varying.extend(n for n, part in enumerate(parts) if not self.script.is_fixed(part))
                template.append(
                    syntax.with_children(node, [syntax.Name(str(n)) for n in range(len(parts))])
                )
            key = tuple([values[n] for n in varying])
            pieces = sum(len(value.runs) + 1 for value in key if isinstance(value, Pool))
            if not pieces and (found := remembered.get(key)) is not None:
                return found
            result = Evaluator(lambda n: as_object(values[int(n)])).evaluate(template[0])
            made = len(result.runs) if isinstance(result, Pool) else 0
            self.budget.spend(_COST_OF_THE_EVALUATOR + 5 * (pieces + made))
            if not pieces:
                remembered[key] = unboxed(result)
            return unboxed(result)

        return work_out

    def _comparing(
        self,
        node: Node,
        signs: tuple[str, ...],
        parts: list[Closure],
        slow_path: Callable[..., Any],
    ) -> Closure:
        if len(signs) > 1:
            operands = syntax.children(node)
            rest = syntax.Comparison(signs[1:], operands[1:])
            return self.closure(
                syntax.Binary("and", syntax.Comparison(signs[:1], operands[:2]), rest)
            )
        left, right = parts
        test = arithmetic.ORDERS.get(signs[0])

        def compare(row: ValueRow) -> Any:
            a = left(row)
            b = right(row)
            if test and type(a) is Piece and type(b) is int:
                a = unboxed(value) if type(value := a.fields.get("value")) is Fraction else a
            if test and type(a) is int is type(b):
                return 1 if test(a, b) else 0
            if test and type(a) is tuple is type(b) and len(a) == len(b):
                return tuple(map(int, map(test, a, b)))
            if type(a) is Piece and type(b) is str and signs[0] == "==":
                return 1 if a.label == b or is_same_text(a.label, b) else 0
            return slow_path(a, b)

        return compare


def _calculating(sign: str, parts: list[Closure], slow_path: Callable[..., Any]) -> Closure:
    left, right = parts
    operate = _ON_TWO[sign]
    divides = sign in ("//", "%")

    def calculate(row: ValueRow) -> Any:
        a = left(row)
        b = right(row)
        if type(a) is int is type(b) and (b or not divides):
            if -_SURELY_SMALL < (result := operate(a, b)) < _SURELY_SMALL:
                return result
        return slow_path(a, b)

    return calculate


def _raising(parts: list[Closure], slow_path: Callable[..., Any]) -> Closure:
    left, right = parts

    def power(row: ValueRow) -> Any:
        a = left(row)
        b = right(row)
        if type(a) is int is type(b) and a and 0 <= b * a.bit_length() < _SURELY_FEW_BITS:
            return a**b
        return slow_path(a, b)

    return power


def _branching(node: Node, parts: list[Closure], slow_path: Callable[..., Any]) -> Closure:
    first = parts[0]
    second = parts[1]
    last = parts[-1]
    sign = node.operator if isinstance(node, syntax.Binary) else ""

    def branch(row: ValueRow) -> Any:
        if type(test := first(row)) is not int:
            if isinstance(test, Pool | tuple):
                return slow_path(test, *[part(row) for part in parts[1:]])
            test = arithmetic.truth(test)
        if not sign:
            return second(row) if test else last(row)
        if bool(test) == (sign == "or"):
            return 1 if test else 0
        other = second(row)
        if type(other) is int:
            return 1 if other else 0
        return slow_path(int(bool(test)), other)

    return branch


def _field(name: str, owner: Closure, slow_path: Callable[..., Any]) -> Closure:
    def read(row: ValueRow) -> Any:
        if type(piece := owner(row)) is not Piece:
            return slow_path(piece)
        found = piece.fields.get(name)
        return unboxed(found if type(found) is Fraction else piece.get(name))

    return read


def _of_one(node: Node, part: Closure, slow_path: Callable[..., Any]) -> Closure:
    on_a_tuple = _ON_A_TUPLE.get(called(node))
    is_count = called(node) == "count"
    is_scalar = called(node) == AS_SCALAR
    is_not = getattr(node, "operator", "") == "not"

    def apply(row: ValueRow) -> Any:
        kind = type(value := part(row))
        if kind is int and is_scalar:
            return value
        if kind is int and is_count:
            return 1 if value else 0
        if kind is int and is_not:
            return 0 if value else 1
        if kind is tuple and on_a_tuple and value:
            return on_a_tuple(value)
        return slow_path(value)

    return apply
