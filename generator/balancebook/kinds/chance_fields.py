"""What `odds` and `process` share in a design file: formulas that roll, deal and ask."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from pydantic import PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core import limits
from balancebook.core.cell_text import number_of
from balancebook.core.errors import DesignError, Problem, Problems, refuse
from balancebook.core.text import composed
from balancebook.core.validation import wrong_type
from balancebook.kinds.fields import scope_of
from balancebook.language import syntax
from balancebook.language.checking.text_check import Possible, TextChecker
from balancebook.language.checking.types import Type
from balancebook.language.formula import Formula
from balancebook.language.functions import is_deal, reducer_of
from balancebook.language.lexer import check_name
from balancebook.language.objects import Object, Piece, contents
from balancebook.language.parser import parse
from balancebook.sheets.cells.marks import DASHES

if TYPE_CHECKING:
    from balancebook.engines.dice.resolved import ResolvedScript

NAMES = 200
_NUMERIC = (syntax.Comparison, syntax.Binary, syntax.Unary)
_SCHEMA = {"type": ["string", "number", "boolean"]}

Formulas = dict[str, Formula]
# From the keys read so far to the own names that a formula may use, and a hint for each that it may not.
VisibleNames = Callable[[Mapping[str, Any]], tuple[list[str], dict[str, str]]]


def _formula(
    raw: Any, info: ValidationInfo, own: Collection[str], hidden: dict[str, str]
) -> Formula:
    if not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "a formula", "put it in quotes")
    source = str(raw).lower() if isinstance(raw, bool) else str(raw)
    scope = scope_of(info)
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
        formulas = {}
        problems = Problems()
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


def deck_warnings(
    formulas: Sequence[Formula | None], script_of: Callable[[], "ResolvedScript"], is_repeated: bool
) -> list[Problem]:
    """A warning for each deal whose pieces stay in another deck that they came from."""
    deals = [(it, node) for it in formulas if it for node in syntax.walk(it.tree) if is_deal(node)]
    decks = ((formula, syntax.children(deal)[0]) for formula, deal in deals)
    if all(isinstance(deck, syntax.Name) and deck.name in it.outer for it, deck in decks):
        return []
    from balancebook.engines.dice.decks import unshared_deals

    try:
        script = script_of()
    except DesignError:
        return []  # running it reports this
    message = "this deck is made afresh, so its pieces may also come up in another deal or step"
    hint = (
        "deal from a component or part of one, as in `deal(only(deck, deck.value <= n))`, or deal once from a hand;"
        " to shuffle some of a hand back in, deal from `join(deck, returned)`"
    )
    return [
        Problem(message, hint, script.lines[line].key).doubtful()
        for line in unshared_deals(script, is_repeated)
    ]


def text_outcomes(asks: Formulas, others: Sequence[Formulas]) -> dict[str, tuple[str, ...]]:
    """For each ask that can only give text, the texts, in the order in which they were written."""
    if all(isinstance(it.tree, _NUMERIC) or reducer_of(it.tree) for it in asks.values()):
        return {}
    named = [pair for table in (*others, asks) for pair in table.items()]
    outer = {name: obj for _, formula in named for name, obj in formula.outer.items()}
    checker = TextChecker(lambda name: Possible.of(outer[name]))
    # A param keeps its name, because a formula may read it before an own name hides it.
    checker.learn([(f"own {name}", _with_own_names(it.tree, it)) for name, it in named])
    found = {}
    for name, formula in asks.items():
        if texts := _texts(checker.possible(_with_own_names(formula.tree, formula))):
            nodes = (
                node for it in (formula, *(it for _, it in named)) for node in syntax.walk(it.tree)
            )
            typed = [node.value for node in nodes if isinstance(node, syntax.Constant)]
            listed = (it for obj in outer.values() for it in _texts_within(obj))
            found[name] = tuple({str(it): None for it in (*typed, *listed, "0") if it in texts})
    return found


def _with_own_names(node: syntax.Node, formula: Formula) -> syntax.Node:
    if isinstance(node, syntax.Name):
        return node if node.name in formula.outer else syntax.Name(f"own {node.name}")
    return syntax.with_children(
        node, [_with_own_names(it, formula) for it in syntax.children(node)]
    )


def _texts(possible: Possible) -> set[str]:
    """Empty if it may be a number, such as a piece's value or a `Yes`. A blank is the text 0."""
    texts = {*possible.typed, *possible.cells, *(piece.label for piece in possible.pieces)}
    has_numbers = possible.has_numbers or any("value" in it.fields for it in possible.pieces)
    has_numbers |= any(number_of(it) is not None and it not in DASHES for it in texts)
    if has_numbers or possible.is_unknown or texts <= DASHES:
        return set()
    return {*map(str, texts), *(["0"] if possible.has_blanks else [])}


def _texts_within(obj: Object) -> Iterator[str]:
    for it in contents(obj):
        values = (it.label, *it.fields.values()) if isinstance(it, Piece) else (it,)
        yield from (value for value in values if isinstance(value, str))
