"""The types of the keys that only a game has."""

from fractions import Fraction
from typing import Annotated, Any

from pydantic import PlainValidator, WithJsonSchema

from balancebook.core.errors import refuse
from balancebook.core.validation import wrong_type
from balancebook.core.words import plain
from balancebook.kinds.fields import NUMBER_SCHEMA, RANGE_SCHEMA


def _source(raw: Any) -> str:
    if isinstance(raw, bool) or not isinstance(raw, str | int | Fraction):
        raise wrong_type(raw, "an expression", "put it in quotes")
    return raw if isinstance(raw, str) else plain(raw)


def _source_or_list(raw: Any) -> str | tuple[str, ...]:
    if raw == []:
        raise refuse("the list is empty", "add an entry, or remove the key")
    return tuple(map(_source, raw)) if isinstance(raw, list) else _source(raw)


# These stay as text until the rules are read, because they use the game's own names.
Source = Annotated[str, PlainValidator(_source), WithJsonSchema(NUMBER_SCHEMA)]
SourceOrList = Annotated[
    str | tuple[str, ...], PlainValidator(_source_or_list), WithJsonSchema(RANGE_SCHEMA)
]
