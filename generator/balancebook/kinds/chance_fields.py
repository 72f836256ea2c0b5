"""What `odds` and `process` share in a design file: formulas that roll, deal and ask."""

from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any

from pydantic import PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problems, refuse
from balancebook.core.text import composed
from balancebook.core.validation import wrong_type
from balancebook.kinds.fields import scope_of
from balancebook.language import syntax
from balancebook.language.formula import Formula
from balancebook.language.lexer import check_name
from balancebook.language.parser import parse
from balancebook.language.types import Type

NAMES = 200
_SCHEMA = {"type": ["string", "number", "boolean"]}

Formulas = dict[str, Formula]
# From the keys read so far to the own names that a formula may use, and a hint for each that it may not.
VisibleNames = Callable[[Mapping[str, Any]], tuple[list[str], dict[str, str]]]


def _formula(
    raw: Any, info: ValidationInfo, own: Collection[str], hidden: dict[str, str]
) -> Formula:
    if not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "a formula", "put it in quotes")
    source, scope = str(raw).lower() if isinstance(raw, bool) else str(raw), scope_of(info)
    for name in syntax.names_in(parse(composed(source))):
        if name in hidden and name not in own and name not in scope.names:
            raise refuse(f"`{name}` cannot be used here", hidden[name])
    return scope.formula(source, own, with_chance=True)


def _visible_names(visible: VisibleNames, info: ValidationInfo) -> tuple[list[str], dict[str, str]]:
    try:
        return visible(info.data)
    except KeyError:
        raise DesignError from None  # an earlier key that this one needs has its own error


def one_formula(visible: VisibleNames) -> tuple[PlainValidator, WithJsonSchema]:
    validator = PlainValidator(
        lambda raw, info: _formula(raw, info, *_visible_names(visible, info))
    )
    return validator, WithJsonSchema(_SCHEMA)


def named_formulas(
    visible: VisibleNames, in_order: bool = True
) -> tuple[PlainValidator, WithJsonSchema]:
    """If `in_order`, each may use those before it."""

    def validate(raw: Any, info: ValidationInfo) -> dict[str, Formula]:
        if not isinstance(raw, dict):
            raise wrong_type(raw, "a table", f'write `{info.field_name}.NAME = "…"`')
        limits.check(len(raw), NAMES, "names")
        own, hidden = _visible_names(visible, info)
        if in_order:
            hidden = dict.fromkeys(raw, "a name can use only those above it") | hidden
        formulas, problems = {}, Problems()
        for name, written in raw.items():
            with problems.at(name):
                check_name(name)
                formulas[name] = _formula(written, info, own, hidden)
            if in_order:
                own = [*own, name]
        problems.stop_if_any()
        return formulas

    schema = WithJsonSchema({"type": "object", "additionalProperties": _SCHEMA})
    return PlainValidator(validate), schema


def types_in_order(formulas: Formulas, earlier: Mapping[str, Type]) -> dict[str, Type]:
    """The earlier names' types, with those of formulas that may each use the ones before it."""
    found = dict(earlier)
    for name, formula in formulas.items():
        found[name] = formula.result_type(found)
    return found
