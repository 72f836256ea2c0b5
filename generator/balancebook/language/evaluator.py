"""Work out what a parsed expression stands for."""

import re
from collections.abc import Callable, Iterable
from copy import copy
from fractions import Fraction
from functools import partial

from balancebook.core import limits
from balancebook.core.errors import DesignError, closest, refuse
from balancebook.core.words import plain
from balancebook.language import syntax
from balancebook.language.functions import FUNCTIONS, function_for, function_names
from balancebook.language.objects import Object, Pool, die, exact, quantity
from balancebook.language.operations import arithmetic, filters, pools
from balancebook.language.syntax import Node

_DIE = re.compile(r"d([1-9][0-9]{0,11})")


def unknown_name(name: str, known: Iterable[str]) -> DesignError:
    meant = closest(name, [it for it in known if " " not in it])
    is_a_function = name in function_names(with_chance=False) and name != "d"
    if is_a_function and not FUNCTIONS[name].needs_atlas:
        return refuse(f"`{name}` is a function", f"write `{FUNCTIONS[name].usage}`")
    hint = (
        f"did you mean `{meant}`?"
        if meant
        else f"define it under `[params]`, or for text write `'{name}'`"
    )
    return refuse(f"unknown name `{name}`", hint)


def is_standard_die(name: str) -> bool:
    return _DIE.fullmatch(name) is not None


def standard_die(name: str) -> Pool | None:
    """`d6`, `d20` and so on."""
    return die(int(match[1])) if (match := _DIE.fullmatch(name)) else None


class Evaluator:
    """Evaluates checked trees, asking `look_up` for each name."""

    def __init__(self, look_up: Callable[[str], Object]) -> None:
        self.look_up = look_up
        self.bound: dict[str, Object] = {}

    def evaluate(self, node: Node) -> Object:
        match node:
            case syntax.Constant(value):
                return value
            case syntax.Name(name):
                return self.look_up(name)
            case syntax.Binary("and" | "or"):
                return self._logic(node)
            case syntax.Binary(operator, left, right):
                return _calculate(operator, self.evaluate(left), self.evaluate(right))
            case syntax.Call(_, arguments, _):
                return function_for(node).run(*map(self.evaluate, arguments))
            case syntax.Comparison():
                return self._chain(node)
            case syntax.Field(owner, name):
                return pools.field_of(self.evaluate(owner), name)
            case syntax.Unary("not", operand):
                return pools.each(arithmetic.negate, self.evaluate(operand))
            case syntax.Unary(operator, operand):
                return _calculate(operator, arithmetic.FALSE, self.evaluate(operand))
            case syntax.Conditional():
                return self._conditional(node)
            case syntax.Items(items):
                return Pool.listing(map(self.evaluate, items))
            case syntax.Span():
                return self._span(node)
            case syntax.Each():
                return self._each(node)
            case syntax.Bound(name):
                if name not in self.bound:
                    raise unknown_name(name, ())
                return self.bound[name]

    def _each(self, node: syntax.Each) -> Pool:
        runs: list[tuple[Object, int]] = []
        inner = copy(self)
        for item, copies in pools.as_pool(self.evaluate(node.pool)).present():
            inner.bound = {**self.bound, node.name: item}
            if filters.holds(inner.evaluate(node.condition)):
                pools.face_of(found := inner.evaluate(node.formula))  # it must be one thing
                runs.append((found, copies))
        return Pool(tuple(runs))

    def _logic(self, node: syntax.Binary) -> Object:
        left = self.evaluate(node.left)
        settled = arithmetic.FALSE if node.operator == "and" else arithmetic.TRUE
        if _certain_truth(left) == settled:
            return settled
        combine = arithmetic.both if node.operator == "and" else arithmetic.either
        return pools.each(combine, left, self.evaluate(node.right))

    def _chain(self, node: syntax.Comparison) -> Object:
        result: Object = arithmetic.TRUE
        left = self.evaluate(node.operands[0])
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            right = self.evaluate(operand)
            if sign in syntax.MEMBERSHIP:
                link = pools.each(partial(pools.contains, right), left)
                link = link if sign == "in" else pools.each(arithmetic.negate, link)
            else:
                link = pools.each(partial(arithmetic.compare, sign), left, right)
            result = (
                link if result is arithmetic.TRUE else pools.each(arithmetic.both, result, link)
            )
            if result == arithmetic.FALSE:
                break
            left = right
        return result

    def _conditional(self, node: syntax.Conditional) -> Object:
        test = self.evaluate(node.test)
        if (verdict := _certain_truth(test)) is not None:
            return self.evaluate(node.then if verdict else node.otherwise)
        branches = self.evaluate(node.then), self.evaluate(node.otherwise)
        return pools.each(arithmetic.choose, test, *branches)

    def _span(self, node: syntax.Span) -> Pool:
        first, last, step = (exact(self.evaluate(part)) for part in syntax.children(node))
        if step == 1 and (last - first).denominator != 1:
            raise refuse(
                f"the range {plain(first)}..{plain(last)} cannot go in steps of 1",
                "`round` its ends, or give the step: `0..1 by 0.25`",
            )
        if last < first:
            raise refuse(
                f"the range {plain(first)}..{plain(last)} is reversed", "put the smaller end first"
            )
        if step <= 0:
            raise refuse(f"a range cannot go by {plain(step)}", "use a step above 0")
        length = (last - first) // step + 1
        limits.check(length, limits.LIST_LENGTH, "values in a range", "narrow it, or add `by`")
        return Pool.listing(first + step * index for index in range(length))


def _calculate(sign: str, left: Object, right: Object) -> Object:
    operate = arithmetic.OPERATORS[sign]
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return operate(left, right)
    return pools.each(lambda a, b: operate(quantity(a), quantity(b)), left, right)


def _certain_truth(obj: Object) -> Fraction | None:
    """1 or 0, or None for a pool or for an estimate whose interval allows both."""
    if isinstance(obj, Pool):
        return None
    low, high = arithmetic.ends(arithmetic.truth(obj))
    return Fraction(low) if low == high else None
