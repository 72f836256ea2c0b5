"""How far inside each bound a candidate lies, case by case. A negative margin is a miss."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, product

from balancebook.core.errors import DesignError
from balancebook.language import objects, syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.syntax import Node
from balancebook.study.figures.evaluator import FigureEvaluator
from balancebook.study.figures.references import Expression, is_reduction, unnamed_axes
from balancebook.study.goals.verdicts import Verdict
from balancebook.study.scope import DesignScope

Margins = dict[Hashable, float]

_MOST_PAIRS = 2_500
_STRICTLY = 1e-4
_SIDES = {"<": (1,), "<=": (1,), ">": (-1,), ">=": (-1,), "==": (1, -1)}


def of_a_goal(verdict: Verdict, evaluator: FigureEvaluator) -> Margins:
    """In proportion to the goal's bounds, so that goals can be weighed against each other."""
    goal = verdict.goal
    found = Margins()
    if verdict.value.number is None:
        return found
    scale = max((abs(float(it)) for it in (verdict.min, verdict.max) if it), default=0.0) or 1.0
    if goal.rising or goal.falling:
        found[goal.id] = verdict.headroom / scale
    for sign, bound in ((1, verdict.max), (-1, verdict.min)):
        if bound:
            limit = min(sign * float(end) for end in bound.ends)
            for key, term in _terms(goal.value, sign, evaluator).items():
                found[goal.id, sign, key] = (limit - term) / scale
    return found


def _terms(value: Expression, sign: int, evaluator: FigureEvaluator) -> dict[Hashable, float]:
    """Numbers of which the largest is the worst case of `sign` times the value.

    A search can follow each of them smoothly, where their `max` would jump from one to another.
    """

    def of(tree: Node, sign: int) -> dict[Hashable, float]:
        return _terms(replace(value, tree=tree), sign, evaluator)

    def has_axes(tree: Node) -> bool:
        return bool(unnamed_axes(tree, evaluator.catalogue))

    match value.tree:
        case syntax.Call(syntax.Name(name), (inner,)) if is_reduction(value.tree) and has_axes(
            inner
        ):
            if name == ("max" if sign > 0 else "min"):
                return of(inner, sign)
        case syntax.Call(syntax.Name("abs"), (inner,)) if sign > 0:
            return {(side, key): it for side in (1, -1) for key, it in of(inner, side).items()}
        case syntax.Binary("-", left, right) if not (has_axes(left) and has_axes(right)):
            first = of(left, sign)
            second = of(right, -sign)
            if len(first) * len(second) <= _MOST_PAIRS:
                return {(a, b): first[a] + second[b] for a, b in product(first, second)}
    values = ((case, evaluator.value(value, case)) for case in evaluator.cases(value.tree))
    return {
        tuple(case.values()): max(sign * float(end) for end in it.ends)
        for case, it in values
        if it.number is not None
    }


def of_conditions(conditions: Iterable[Node], scope: DesignScope) -> Margins:
    """Only a comparison of numbers has a margin."""
    found = Margins()
    evaluator = Evaluator(scope.look_up)
    for comparison in (it for tree in conditions for it in _comparisons(tree)):
        try:
            numbers = [
                float(objects.definite(evaluator.evaluate(it))) for it in comparison.operands
            ]
        except DesignError:
            continue
        for place, (left, right) in enumerate(pairwise(numbers)):
            operator = comparison.operators[place]
            for sign in _SIDES.get(operator, ()):
                found[comparison, place, sign] = sign * (right - left) - _STRICTLY * (
                    "=" not in operator
                )
    return found


def _comparisons(tree: Node) -> Iterator[syntax.Comparison]:
    if isinstance(tree, syntax.Comparison):
        yield tree
    elif isinstance(tree, syntax.Binary) and tree.operator == "and":
        yield from (it for part in (tree.left, tree.right) for it in _comparisons(part))
