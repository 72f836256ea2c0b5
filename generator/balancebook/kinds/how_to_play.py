"""`how_to_play`: Markdown in which `{{ expression }}` stands for a param of the case that is played."""

from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field, PlainValidator, ValidationInfo, WithJsonSchema

from balancebook.core import words
from balancebook.core.errors import DesignError, refuse
from balancebook.core.live_text import FilledNotes, split_live_text
from balancebook.core.validation import wrong_type
from balancebook.kinds.fields import scope_of
from balancebook.language import syntax
from balancebook.language.objects import Object, Piece, Pool
from balancebook.language.parser import parse


def _in_words(obj: Object) -> str:
    if isinstance(obj, Pool):
        return words.series([_in_words(it) for it, _ in obj.present()], most=50)
    if isinstance(obj, Piece):
        return obj.label
    if not isinstance(obj, str | Fraction):
        raise refuse("this is not a number or text", "name a param, or one entry of a table")
    return obj if isinstance(obj, str) else words.amount(obj)


def _value(source: str, info: ValidationInfo) -> Object:
    scope = scope_of(info)
    if source == "players" and source not in scope.names and source in info.data:
        return Fraction(info.data[source])
    for part in syntax.walk(parse(source)):
        owner = part.owner if isinstance(part, syntax.Field) else None
        if syntax.called(part) in ("roll", "deal") or (
            isinstance(owner, syntax.Name) and owner.name not in scope.names
        ):
            raise refuse(
                f"`{source}` is not a param", "name a param here, and put figures in `notes`"
            )
    return scope.evaluate(source)


def _read(raw: Any, info: ValidationInfo) -> FilledNotes:
    if not isinstance(raw, str):
        raise wrong_type(raw, "text", "put it in quotes")
    prose, sources = split_live_text(raw)
    filled = []
    for source in sources:
        try:
            filled.append(_in_words(_value(source.strip(), info)))
        except DesignError as error:
            raise DesignError(replace(it, quote=source.strip()) for it in error.problems) from None
    return FilledNotes(prose, tuple(filled))


HowToPlay = Annotated[FilledNotes | None, PlainValidator(_read), WithJsonSchema({"type": "string"})]
HOW_TO_PLAY = Field(
    None, exclude=True, description="For playtesters: Markdown, with {{ live params }}."
)
