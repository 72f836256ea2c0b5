"""The types of the keys that only a game has."""

from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field, PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core import limits as core_limits
from balancebook.core.errors import refuse
from balancebook.core.validation import StrictTable, read_table, wrong_type
from balancebook.core.words import plain
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import fits
from balancebook.engines.games.rules.definition import Pile, SeenBy
from balancebook.kinds.fields import NUMBER_SCHEMA, RANGE_SCHEMA, check_not_dashed, scope_of
from balancebook.language import objects
from balancebook.language.objects import Object, Piece, Pool


def _as_piece(item: Object) -> Object:
    return (
        Piece(str(item), {"name": str(item)}) if isinstance(item, str) else _number_or_piece(item)
    )


def _number_or_piece(item: Object) -> Object:
    return item if isinstance(item, Piece) else objects.exact(item)


def _holds(raw: Any, info: ValidationInfo) -> Pool:
    if isinstance(raw, bool | dict | int | Fraction):
        raise wrong_type(raw, "a component, a list or a range", 'write `"cards"` or `"1..10"`')
    check_not_dashed(raw)
    found = scope_of(info).evaluate(raw)
    runs = found.runs if isinstance(found, Pool) else ((found, 1),)
    if any(isinstance(item, Pool) for item, _ in runs):
        raise refuse("a pile holds pieces, and this is a list of pools", 'write `"join(a, b)"`')
    slots = found.slots if isinstance(found, Pool) else ()
    return Pool(tuple((_as_piece(item), copies) for item, copies in runs), deck=slots or "")


class PileTable(StrictTable):
    holds: Annotated[Pool, PlainValidator(_holds), WithJsonSchema(RANGE_SCHEMA)] = Field(
        Pool(()), description="What it starts with."
    )
    seen_by: SeenBy = Field("everyone", description="`everyone`, `owner` or `nobody`.")


def _start(raw: Any, info: ValidationInfo) -> int | tuple[int, ...] | Pile:
    scope = scope_of(info)
    if isinstance(raw, dict):
        table = read_table(PileTable, raw, scope)
        return Pile(table.holds, table.seen_by, "seen_by" in table.model_fields_set)
    check_not_dashed(raw)
    found = scope.evaluate(raw)
    if isinstance(found, str):
        raise wrong_type(raw, "a number", "a declared name holds numbers, and a pile holds pieces")
    if not isinstance(found, Pool):
        return fits(objects.whole(found))
    if not found.ordered or any(isinstance(it, str | Piece) for it, _ in found.runs):
        spelled = f'"{raw}"' if isinstance(raw, str) else "[…]"
        raise refuse("these are pieces, so they need a pile", f"write `{{ holds = {spelled} }}`")
    if not found.size:
        raise refuse("the list is empty, and a list cannot grow", "for an empty pile write `{}`")
    core_limits.check(found.size, limits.LIST_ITEMS, "items in a list")
    return tuple(fits(objects.whole(it)) for it in found.items())


def _source(raw: Any) -> str:
    if isinstance(raw, bool) or not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "an expression", "put it in quotes")
    return raw if isinstance(raw, str) else plain(raw)


def _source_or_list(raw: Any) -> str | tuple[str, ...]:
    if raw == []:
        raise refuse("the list is empty", "add an entry, or remove the key")
    return tuple(map(_source, raw)) if isinstance(raw, list) else _source(raw)


_PILE_SCHEMA = {
    "type": "object",
    "properties": {"holds": RANGE_SCHEMA, "seen_by": {"enum": ["everyone", "owner", "nobody"]}},
    "additionalProperties": False,
}
# What a declared name starts as.
Start = Annotated[
    int | tuple[int, ...] | Pile,
    PlainValidator(_start),
    WithJsonSchema({"anyOf": [RANGE_SCHEMA, {"type": "boolean"}, _PILE_SCHEMA]}),
]
# These stay as text until the rules are read, because they use the game's own names.
Source = Annotated[str, PlainValidator(_source), WithJsonSchema(NUMBER_SCHEMA)]
SourceOrList = Annotated[
    str | tuple[str, ...], PlainValidator(_source_or_list), WithJsonSchema(RANGE_SCHEMA)
]
