"""What `odds` and `process` share in a design file: formulas that roll, deal and ask."""

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any

from pydantic import PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problems, refuse
from balancebook.core.expressions import syntax
from balancebook.core.expressions.formula import Formula
from balancebook.core.expressions.parser import parse
from balancebook.core.expressions.tokens import check_name
from balancebook.core.strict import wrong_type
from balancebook.core.text import composed
from balancebook.kinds.fields import scope_of

NAMES = 200
_SCHEMA = {"type": ["string", "number", "boolean"]}

Formulas = dict[str, Formula]
# From the keys read so far: the analysis's own names that are in sight, and why others are not.
Sight = Callable[[Mapping[str, Any]], tuple[list[str], dict[str, str]]]


def _formula(
    raw: Any, info: ValidationInfo, own: Collection[str], unseen: dict[str, str]
) -> Formula:
    if not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "a formula", "put it in quotes")
    source, scope = str(raw).lower() if isinstance(raw, bool) else str(raw), scope_of(info)
    for name in syntax.names_in(parse(composed(source))):
        if name in unseen and name not in own and name not in scope.names:
            raise refuse(f"`{name}` cannot be used here", unseen[name])
    return scope.formula(source, own, with_chance=True)


def _in_sight(sight: Sight, info: ValidationInfo) -> tuple[list[str], dict[str, str]]:
    try:
        return sight(info.data)
    except KeyError:
        raise DesignError from None  # the key that this one rests on has its own error


def one_formula(sight: Sight) -> tuple[PlainValidator, WithJsonSchema]:
    validator = PlainValidator(lambda raw, info: _formula(raw, info, *_in_sight(sight, info)))
    return validator, WithJsonSchema(_SCHEMA)


def named_formulas(sight: Sight, in_order: bool = True) -> tuple[PlainValidator, WithJsonSchema]:
    """If `in_order`, each may use those before it."""

    def validate(raw: Any, info: ValidationInfo) -> dict[str, Formula]:
        if not isinstance(raw, dict):
            raise wrong_type(raw, "a table", f'write `{info.field_name}.NAME = "…"`')
        limits.check(len(raw), NAMES, "names")
        own, unseen = _in_sight(sight, info)
        if in_order:
            unseen = dict.fromkeys(raw, "a name can use only those above it") | unseen
        formulas, problems = {}, Problems()
        for name, written in raw.items():
            with problems.at(name):
                check_name(name)
                formulas[name] = _formula(written, info, own, unseen)
            own = [*own, *[name] * in_order]
        problems.stop_if_any()
        return formulas

    schema = WithJsonSchema({"type": "object", "additionalProperties": _SCHEMA})
    return PlainValidator(validate), schema


def conditions_among(formulas: Mapping[str, Formula], known: Collection[str] = ()) -> set[str]:
    """The names, with those already known, that stand for a yes or a no."""
    found = set(known)
    for name, formula in formulas.items():
        (found.add if is_condition(formula, found) else found.discard)(name)
    return found


def is_condition(formula: Formula, conditions: Collection[str]) -> bool:
    def test(node: syntax.Node) -> bool:
        match node:
            case syntax.Comparison() | syntax.Binary("and" | "or") | syntax.Unary("not"):
                return True
            case syntax.Conditional(_, then, otherwise):
                return test(then) and test(otherwise)
            case syntax.Name(name):
                return name in conditions and name not in formula.outer
        return isinstance(node, syntax.Constant) and node.is_truth

    return test(formula.tree)
