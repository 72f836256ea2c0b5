"""TOML tables checked by pydantic, with its errors put in a designer's words."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from balancebook.core.errors import DesignError, Key, Problem, closest, excerpt, suggest
from balancebook.core.words import lower_first, plain

_EXPECTED = {
    "string_type": ("text", "put it in quotes"),
    "list_type": ("a list", "write it in square brackets"),
    "tuple_type": ("a list", "write it in square brackets"),
    "dict_type": ("a table", "write it as `{ key = value }`, or under its own `[heading]`"),
    "model_type": ("a table", "write it as `{ key = value }`, or under its own `[heading]`"),
    "bool_type": ("`true` or `false`", "write it without quotes"),
    "bool_parsing": ("`true` or `false`", "write it without quotes"),
}


class Unreadable:
    """Replaces a value that was already refused, so that the rest of the file can be checked."""


class StrictTable(BaseModel):
    """A table in which an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    @model_validator(mode="wrap")
    @classmethod
    def _explain(cls, data: Any, handler: Callable[[Any], Self]) -> Self:
        try:
            return handler(data)
        except ValidationError as error:
            keys = {field.alias or name: field for name, field in cls.model_fields.items()}
            descriptions = {key: field.description or "" for key, field in keys.items()}
            raise DesignError(_problems(error, descriptions)) from None


T = TypeVar("T", bound=StrictTable)


def read_table(model: type[T], data: Any, context: object = None) -> T:
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        raise DesignError(_problems(error, {})) from None


def what_it_is(raw: Any) -> str:
    if isinstance(raw, bool):
        return f"`{str(raw).lower()}`"
    if isinstance(raw, str):
        return f"the text `{excerpt(raw)}`"
    if isinstance(raw, int | Fraction):
        return f"the number {excerpt(plain(raw))}"
    return "a table" if isinstance(raw, dict) else "a list"


def wrong_type(raw: Any, expected: str, hint: str = "", key: Key = ()) -> DesignError:
    if isinstance(raw, Unreadable):
        return DesignError()
    return DesignError([Problem(f"expected {expected}, but this is {what_it_is(raw)}", hint, key)])


def _problems(error: ValidationError, descriptions: Mapping[str, str]) -> Iterator[Problem]:
    details = error.errors(include_url=False)
    unknown = [str(detail["loc"][-1]) for detail in details if detail["type"] == "extra_forbidden"]
    # A misspelt key is one mistake, not an unknown key and a missing one.
    misspelt = {closest(key, descriptions) for key in unknown}
    for detail in details:
        if detail["type"] != "missing" or detail["loc"][-1] not in misspelt:
            yield from _explained(detail, descriptions)


def _explained(detail: ErrorDetails, descriptions: Mapping[str, str]) -> list[Problem]:
    key = detail["loc"]
    kind = detail["type"]
    given = detail["input"]
    facts = detail.get("ctx", {})
    if isinstance(inner := facts.get("error"), DesignError):
        return [problem.under(*key) for problem in inner.problems]
    if kind == "extra_forbidden":
        return [Problem("unknown key", suggest(str(key[-1]), descriptions), key)]
    if kind == "missing":
        about = descriptions.get(str(key[-1]), "").rstrip(".")
        return [Problem("this key is missing", f"add it: {lower_first(about)}", key)]
    if kind == "literal_error" and not isinstance(given, Unreadable):
        choices = facts["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return [Problem(f"{what_it_is(given)} is not allowed", suggest(str(given), choices), key)]
    expected = _EXPECTED.get(kind, (detail["msg"].removeprefix("Input should be "), ""))
    return list(wrong_type(given, *expected, key).problems)
