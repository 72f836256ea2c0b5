"""The one pass that checks an expression's names, calls and types, and finds its type."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from balancebook.core.errors import DesignError, Problem, Problems, refuse
from balancebook.core.value import Unit
from balancebook.language import syntax
from balancebook.language.checking import types
from balancebook.language.checking.types import Parameter, Type
from balancebook.language.functions import function_for, reducer_of, traits_of
from balancebook.language.removal import is_a_test
from balancebook.language.syntax import Node

TypeOfName = Callable[[str], Type]


class TypeChecker:
    """Visits every node, also in branches that a run would not reach.

    An unknown name or a bad call goes in `errors`. An operand that cannot have a fitting type goes
    in `mismatches`: evaluating it would fail, but a design may never evaluate it.
    """

    def __init__(self, type_of_name: TypeOfName, with_chance: bool = False) -> None:
        """`type_of_name` raises DesignError for an unknown name."""
        self.type_of_name = type_of_name
        self.with_chance = with_chance
        self.errors = Problems()
        self.mismatches: list[Problem] = []

    def check(self, node: Node) -> Type:
        if type(node) is syntax.Constant:
            return _type_of_constant(node)
        if type(node) is syntax.Bound:
            return types.UNKNOWN
        try:
            if type(node) is syntax.Name:
                return self.type_of_name(node.name)
            if type(node) is syntax.Call:
                function_for(node, self.with_chance)
        except DesignError as error:
            self.errors.record(error)
            return self.check_parts_only(node)
        if _removes_a_condition(node):
            hint = "say which to keep, as in `only(hand, hand.cost <= 2)`"
            self.errors.record(refuse("`without` takes away pieces, but this is a condition", hint))
        operands = list(map(self.check, syntax.children(node)))
        for operand, parameter in zip(operands, parameters_of(node), strict=True):
            if operand.shapes.isdisjoint(parameter.accepts):
                self.mismatches.append(_mismatch(node, operand, parameter))
        result = _result(node, operands)
        units = [operand.unit for operand in operands]
        if units.count("number") == len(units):
            return result
        return result._replace(unit=_unit(node, units))

    def check_parts_only(self, node: Node) -> Type:
        """For a node that is itself at fault. Its parts may have faults of their own."""
        for child in syntax.children(node):
            self.check(child)
        return types.UNKNOWN


def _removes_a_condition(node: Node) -> bool:
    """`without(dice, dice < 3)` would take away the 1s and 0s that the condition gives."""
    if syntax.called(node) != "without":
        return False
    pool, removed = syntax.children(node)
    return is_a_test(removed) and pool in syntax.walk(removed)


def infer(tree: Node, type_of_name: TypeOfName) -> Type:
    """The type of a tree that has already passed the check, by the same rules but with no unit."""
    if type(tree) is syntax.Constant:
        return _type_of_constant(tree)
    if type(tree) is syntax.Name:
        return type_of_name(tree.name)
    if reducer_of(tree):
        return types.NUMBER  # whatever it reduces, so its argument need not be visited
    return _result(tree, [infer(child, type_of_name) for child in syntax.children(tree)])


def _type_of_constant(node: syntax.Constant) -> Type:
    if node.is_truth:
        return types.TRUTH
    return types.TEXT if isinstance(node.value, str) else types.NUMBER


def parameters_of(node: Node) -> Sequence[Parameter]:
    """What each of the node's children may be."""
    match node:
        case syntax.Call(_, arguments):
            return traits_of(node).parameters_for(len(arguments))
        case syntax.Binary(operator):
            return [types.VALUES if operator in ("and", "or") else types.NUMBERS] * 2
        case syntax.Comparison(signs):
            return [_left_of(signs[0]), *map(_right_of, signs)]
        case syntax.Field():
            return [types.PIECES]
        case syntax.Unary(operator):
            return [types.VALUES if operator == "not" else types.NUMBERS]
        case syntax.Conditional():
            return [types.VALUES, types.ANYTHING, types.ANYTHING]
        case syntax.Items(items):
            return [types.STORABLE] * len(items)
        case syntax.Span():
            return [types.ONE_NUMBER] * 3
        case syntax.Each():
            return [types.VALUES, types.ONE_VALUE, types.ONE_VALUE]
    return []


def _left_of(sign: str) -> Parameter:
    return types.NUMBERS if sign in ("<", "<=", ">", ">=") else types.VALUES


def _right_of(sign: str) -> Parameter:
    return types.A_COLLECTION if sign in syntax.MEMBERSHIP else _left_of(sign)


def _result(node: Node, operands: list[Type]) -> Type:
    match node:
        case syntax.Call():
            return traits_of(node).result(operands)
        case syntax.Binary("and" | "or"):
            return _short_circuit(operands[:1], operands)
        case syntax.Comparison(signs):
            # The collection after `in` is searched whole, so it does not make the result a pool.
            compared = [operands[0]]
            for sign, operand in zip(signs, operands[1:], strict=True):
                compared.append(types.SCALAR if sign in syntax.MEMBERSHIP else operand)
            return _short_circuit(compared[:2], compared)
        case syntax.Unary("not"):
            return types.elementwise(types.TRUTH, operands)
        case syntax.Binary() | syntax.Unary():
            return types.elementwise(types.NUMBER, operands)
        case syntax.Field():
            return types.elementwise(types.SCALAR, operands)._replace(item=operands[0].item_type)
        case syntax.Conditional():
            test, then, otherwise = operands
            return types.elementwise(types.union(then, otherwise), [test])
        case syntax.Each():
            return types.POOL
    return types.holding(types.POOL, operands)


def _short_circuit(always_evaluated: list[Type], operands: list[Type]) -> Type:
    result = types.elementwise(types.TRUTH, operands)
    if len(always_evaluated) == len(operands):
        return result
    return types.union(types.elementwise(types.TRUTH, always_evaluated), result)


def _unit(node: Node, units: list[Unit]) -> Unit:
    """Whether arithmetic on chances gives a chance, a gap between chances, or a plain number."""
    match node:
        case syntax.Binary("-", left) if "chance" in units:
            # 1 - p is the chance of the opposite event.
            while isinstance(left, syntax.Binary) and left.operator == "-":
                left = left.left
            return "chance" if left == syntax.Constant(Fraction(1)) else "chance gap"
        case syntax.Binary("*", left, right) if _is_a_share(left) or _is_a_share(right):
            return _first_special(units)
        case syntax.Binary("*") if units == ["chance", "chance"]:
            return "chance"
        case syntax.Binary("+" | "-") | syntax.Unary("+" | "-"):
            return _first_special(units)
        case syntax.Binary("/" | "^") if units[1] == "number":
            return units[0]
        case syntax.Call() if traits_of(node).keeps_unit:
            return _first_special(units)
        case syntax.Conditional():
            return _first_special(units[1:])
    return "number"


def _is_a_share(node: Node) -> bool:
    return isinstance(node, syntax.Constant) and not isinstance(node.value, str) and node.value <= 1


def _first_special(units: list[Unit]) -> Unit:
    return next((unit for unit in units if unit != "number"), "number")


def _mismatch(node: Node, given: Type, parameter: Parameter) -> Problem:
    hint = "correct or remove that part"
    match node:
        case syntax.Call():
            name = f"`{syntax.called(node).strip()}`"
            hint = f"write `{traits_of(node).usage}`"
        case syntax.Binary(operator) | syntax.Unary(operator) | syntax.Comparison((operator,)):
            name = f"`{operator}`"
        case syntax.Comparison():
            name = "a comparison"
        case syntax.Field(_, field):
            name = f"`.{field}`"
        case syntax.Conditional():
            name = "`if`"
        case syntax.Each():
            name = "`for`"
        case _:
            name = "a list or range"
    return Problem(f"{name} needs {parameter.wanted}, but is given {types.describe(given)}", hint)
