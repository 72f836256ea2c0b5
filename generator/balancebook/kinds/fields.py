"""The types of a Spec's keys. Each works its expressions out while it is validated."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any, Protocol, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
)

from balancebook.core import limits, words
from balancebook.core.cell_text import CellText
from balancebook.core.errors import DesignError, Problem, Problems, excerpt, refuse, under
from balancebook.core.figure import format_label
from balancebook.core.numbers import Label, Number, as_label, magnitude
from balancebook.core.validation import StrictTable, read_table, wrong_type
from balancebook.core.words import Caption
from balancebook.language import objects
from balancebook.language.formula import Formula
from balancebook.language.lexer import check_name
from balancebook.language.objects import Object, Piece, Pool
from balancebook.language.syntax import Node

T = TypeVar("T")

NUMBER_SCHEMA = {"type": ["number", "string"]}
RANGE_SCHEMA = {"type": ["number", "string", "array"], "items": NUMBER_SCHEMA}


class Scope(Protocol):
    """The params and components that a Spec is read against."""

    names: set[str]

    def evaluate(self, raw: Any) -> Object:
        """What a TOML value stands for. Text is an expression."""

    def labels(self, name: str) -> list[Any]:
        """A list param, read as names."""

    def formula(self, source: str, own: Collection[str], with_chance: bool = False) -> Formula:
        """An expression that may also use the analysis's own names, which hide the outer ones."""

    def without_figures(
        self, source: str, tree: Node, own: Collection[str]
    ) -> tuple[Node, dict[str, Object]]:
        """The tree with a new name in place of each figure, and what those names stand for."""

    @property
    def components(self) -> list[str]:
        """The names of the components."""

    def place_of(self, piece: Piece, field: str) -> Problem | None:
        """The key or the cell where a piece's field was written."""

    def read_file(self, written: str) -> tuple[str, bytes]:
        """A data file's name, as errors should show it, and its contents."""


def scope_of(info: ValidationInfo) -> Scope:
    scope: Scope = info.context  # type: ignore[assignment]  # pydantic does not type its context
    return scope


def _number(convert: Callable[[Object], T]) -> PlainValidator:
    def validate(raw: Any, info: ValidationInfo) -> T:
        if isinstance(raw, bool | list | dict):
            raise wrong_type(raw, "a number")
        return convert(scope_of(info).evaluate(raw))

    return PlainValidator(validate)


def _switch(raw: Any, info: ValidationInfo) -> bool:
    """An expression will do, so that a rule can be swept or tuned."""
    if isinstance(raw, list | dict):
        raise wrong_type(raw, "`true` or `false`")
    return raw if isinstance(raw, bool) else bool(objects.definite(scope_of(info).evaluate(raw)))


def check_not_dashed(raw: Any) -> None:
    """Where a range belongs, `1-6` is never meant as minus five."""
    if isinstance(raw, str) and (ends := re.fullmatch(r"(\d+) ?[-–] ?(\d+)", raw)):
        if len(raw) < 30 and int(ends[1]) < int(ends[2]):
            raise refuse(f"`{raw}` is a subtraction", f'for a range write "{ends[1]}..{ends[2]}"')


def _items(raw: Any, info: ValidationInfo) -> list[Any]:
    if isinstance(raw, list):
        limits.check(len(raw), limits.LIST_LENGTH, "items in a list")
        return raw
    if isinstance(raw, bool | dict):
        raise wrong_type(raw, "a list or a range", 'write `[1, 2, 3]` or `"1..3"`')
    check_not_dashed(raw)
    found = scope_of(info).evaluate(raw)
    return found.items() if isinstance(found, Pool) else [found]


def _range(raw: Any, scope: Scope) -> Object:
    if isinstance(raw, dict):
        raise wrong_type(raw, "a range", 'write `"1..6"` or `[1, 2, 3]`')
    check_not_dashed(raw)
    return scope.evaluate(raw)


def read_range(raw: Any, scope: Scope) -> list[Label]:
    return _range_labels(_range(raw, scope))


def read_choices(raw: Any, scope: Scope, by_name: bool = True) -> dict[Label, Object]:
    """A range's values or a component's different pieces, by label.

    Without `by_name`, pieces that each have a different value stand for those values.
    """
    found = _range(raw, scope)
    items = [it for it, _ in found.present()] if isinstance(found, Pool) else [found]
    pieces = [it for it in items if isinstance(it, Piece)]
    are_pieces = 0 < len(pieces) == len(items)
    try:
        if not (are_pieces and by_name):
            return {it: it if isinstance(it, str) else Fraction(it) for it in _range_labels(found)}
    except DesignError:
        if not are_pieces:
            raise
    return _by_label(pieces)


def read_options(raw: Any, scope: Scope, most: int) -> dict[str, Object]:
    """What a player may pick, by name: a list, a range or a component."""
    found = _range(raw, scope)
    is_a_param = isinstance(raw, str) and raw in scope.names and raw not in scope.components
    typed = scope.labels(raw) if is_a_param and isinstance(found, Pool) else raw
    if (
        isinstance(typed, list)
        and isinstance(found, Pool)
        and all(isinstance(it, str) for it in typed)
    ):
        # A name stays as it was typed, even if a param has the same name. It then has that value too.
        names = _no_repeats(list(map(_label, typed)))
        options: dict[str, Object] = {
            name: CellText(name, it) if isinstance(it, Fraction) else name
            for name, it in zip(names, found.items(), strict=True)
        }
    else:
        options = {_label(name): it for name, it in read_choices(raw, scope).items()}
    limits.check(len(options), most, "options")
    return options


def _by_label(pieces: list[Piece]) -> dict[Label, Object]:
    """A piece with no name has its value as its label."""
    found: dict[Label, Piece] = {}
    for piece in pieces:
        value = piece.fields.get("value")
        is_unnamed = isinstance(value, Fraction) and piece.label == words.plain(value)
        label = as_label(value) if is_unnamed and isinstance(value, Fraction) else piece.label
        if found.setdefault(label, piece).fields != piece.fields:
            message = f"two different pieces are called {format_label(label)}"
            raise refuse(message, "give each a name of its own")
    if any(isinstance(label, str) for label in found):
        return {piece.label: piece for piece in found.values()}
    return dict(found)


def _range_labels(found: Object) -> list[Label]:
    labels: dict[Label, None] = {}
    for position, item in enumerate(found.items() if isinstance(found, Pool) else [found]):
        with under(position):
            label = item if isinstance(item, str) else as_label(objects.exact(item))
            if label in labels:
                raise refuse(f"{format_label(label)} is listed twice", "list it once")
        labels[label] = None
    if not labels:
        raise refuse("the range is empty", "give at least one value")
    return list(labels)


def _label(raw: Any) -> str:
    if isinstance(raw, bool) or not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "a name", "put it in quotes")
    text = raw.strip() if isinstance(raw, str) else words.plain(raw)
    if not text:
        raise refuse("a name cannot be blank")
    return text


def _labels(raw: Any, info: ValidationInfo) -> Any:
    return scope_of(info).labels(raw) if isinstance(raw, str) else raw


def _component(raw: Any, info: ValidationInfo) -> tuple[tuple[Piece, int], ...]:
    if not isinstance(raw, str):
        raise wrong_type(raw, "the name of a component", "define it under `[components.NAME]`")
    found = scope_of(info).evaluate(raw)
    runs = found.runs if isinstance(found, Pool) else ((found, 1),)
    pieces = tuple((item, copies) for item, copies in runs if isinstance(item, Piece))
    if len(pieces) < len(runs):
        raise refuse(f"`{excerpt(raw)}` is not a component", "define it under `[components.NAME]`")
    return pieces


def _no_repeats(items: Sequence[Any]) -> Sequence[Any]:
    for item, times in Counter(items).items():
        if times > 1:
            second = [position for position, other in enumerate(items) if other == item][1]
            raise refuse(f"`{words.label(item)}` is listed twice", "list it once", (second,))
    return items


def _different_names(tables: list[Any]) -> list[Any]:
    try:
        _no_repeats([table.name for table in tables])
    except DesignError as error:
        raise DesignError(replace(p, key=(*p.key, "name")) for p in error.problems) from None
    return tables


def _usable_names(table: dict[str, T]) -> dict[str, T]:
    problems = Problems()
    for name in table:
        with problems.at(name):
            check_name(name)
    problems.stop_if_any()
    return table


def formula_over(key: str) -> tuple[PlainValidator, WithJsonSchema]:
    """An expression that may use the names in an earlier key's table."""

    def validate(raw: Any, info: ValidationInfo) -> Formula:
        if isinstance(raw, bool) or not isinstance(raw, str | int | Fraction):
            raise wrong_type(raw, "a formula", "put it in quotes")
        if key not in info.data:
            raise DesignError
        return scope_of(info).formula(str(raw), info.data[key])

    return PlainValidator(validate), WithJsonSchema(NUMBER_SCHEMA)


def payout(obj: Object) -> Number:
    """A formula's result, which may be irrational, and must be small enough to add up and draw."""
    if magnitude(number := objects.definite(obj)) > limits.PAYOUT:
        raise refuse("the result is too large: the limit is 1e100")
    return number


def between(least: int, most: int | None = None) -> AfterValidator:
    def validate(number: Fraction | int) -> Fraction | int:
        if number < least:
            raise refuse(f"{excerpt(words.plain(number))} is too small", f"use {least:,} or more")
        if most is not None and number > most:
            raise refuse(f"{words.amount(number)} is too large: the limit is {most:,}")
        return number

    return AfterValidator(validate)


def how_many(fewest: int, most: int, what: str) -> AfterValidator:
    def validate(items: Sequence[Any]) -> Sequence[Any]:
        if len(items) < fewest or len(items) > most == fewest:
            bound = "exactly" if fewest == most else "at least"
            raise refuse(f"there are {len(items):,} {what}", f"give {bound} {fewest}")
        limits.check(len(items), most, what)
        return items

    return AfterValidator(validate)


Whole = Annotated[int, _number(objects.whole), WithJsonSchema(NUMBER_SCHEMA)]
Exact = Annotated[Fraction, _number(objects.exact), WithJsonSchema(NUMBER_SCHEMA)]
Switch = Annotated[
    bool, PlainValidator(_switch), WithJsonSchema({"type": ["boolean", "number", "string"]})
]
Amount = Annotated[Exact, between(-limits.AMOUNT, limits.AMOUNT)]
Share = Annotated[Exact, between(0, 1)]
# A range whose values may also be text.
Labels = Annotated[
    tuple[Label, ...],
    PlainValidator(lambda raw, info: tuple(read_range(raw, scope_of(info)))),
    WithJsonSchema(RANGE_SCHEMA),
]
USABLE_NAMES = AfterValidator(_usable_names)
# What each resource is worth.
Resources = Annotated[dict[str, Amount], USABLE_NAMES]
# A list, a range, a list param or one number.
Several = Annotated[tuple[T, ...], BeforeValidator(_items), WithJsonSchema(RANGE_SCHEMA)]
NameText = Annotated[str, PlainValidator(_label), WithJsonSchema(NUMBER_SCHEMA)]
NO_REPEATS = AfterValidator(_no_repeats)
DIFFERENT_NAMES = AfterValidator(_different_names)
OR_A_LIST_PARAM = BeforeValidator(_labels)
NameList = Annotated[
    tuple[NameText, ...],
    OR_A_LIST_PARAM,
    WithJsonSchema({"type": ["array", "string"], "items": NUMBER_SCHEMA}),
]
Names = Annotated[NameList, NO_REPEATS]
# Each type of piece, with how many there are.
CountedPieces = Annotated[
    tuple[tuple[Piece, int], ...], PlainValidator(_component), WithJsonSchema({"type": "string"})
]


class ItemWords(StrictTable):
    item: NameText = Field(
        default="item", description="What is counted: `card`, or `staff/staves`."
    )
    score: NameText = Field(default="point", description="What it pays or costs: `carrot`.")


class CaptionTable(StrictTable):
    label: str = Field("", description="What the page calls it: `buying a Gold`.")
    unit: str = Field("", description="What it is counted in: `coin`, or `staff/staves`.")


def _caption(raw: Any) -> Caption:
    if raw is False:
        return Caption(is_hidden=True)
    if not isinstance(raw, str | dict):
        raise wrong_type(raw, "text", 'write `"a label"`, `{ label = "…", unit = "…" }` or `false`')
    table = read_table(CaptionTable, {"label": raw} if isinstance(raw, str) else raw)
    return Caption(table.label.strip(), table.unit.strip())


_CAPTION_SCHEMA = {
    "type": ["string", "object", "boolean"],
    "properties": {"label": {"type": "string"}, "unit": {"type": "string"}},
    "additionalProperties": False,
}
Captions = dict[str, Annotated[Caption, PlainValidator(_caption), WithJsonSchema(_CAPTION_SCHEMA)]]
