"""Reports to JSON and back, with nothing lost. Only the report's own classes can be rebuilt."""

import json
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from typing import Any

from balancebook.core import figure, report, value
from balancebook.core.cell_text import CellText
from balancebook.core.errors import Problem
from balancebook.core.stats import distribution, resampling
from balancebook.core.words import Caption

_CLASSES: dict[str, Any] = {
    name: member
    for module in (value, distribution, resampling, figure, report)
    for name, member in vars(module).items()
    if is_dataclass(member)
} | {"CellText": CellText, "Caption": Caption, "Problem": Problem}


@cache
def _compared(kind: Any) -> list[str]:
    return [field.name for field in fields(kind) if field.compare]


def encode(obj: Any) -> Any:
    """Plain JSON data for any nest of dataclasses, tuples, dicts, numbers and text."""
    if obj is None or type(obj) in (str, int, float, bool):
        return obj
    if type(obj) is Fraction:
        return {"/": [obj.numerator, obj.denominator]}
    if type(obj) is CellText:
        return {"CellText": [str(obj), encode(obj.number)]}
    if isinstance(obj, tuple | list):
        return [encode(item) for item in obj]
    if isinstance(obj, dict):
        return {"dict": [[encode(key), encode(item)] for key, item in obj.items()]}
    if is_dataclass(obj):
        kind: Any = type(obj)
        return {kind.__name__: [encode(getattr(obj, name)) for name in _compared(kind)]}
    raise TypeError(f"a {type(obj).__name__} does not survive JSON")


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return tuple([decode(it) if type(it) in (list, dict) else it for it in data])
    if not isinstance(data, dict):
        return data
    ((tag, parts),) = data.items()
    if tag == "/":
        return Fraction(*parts)
    if tag == "dict":
        return dict(decode(parts))
    return _CLASSES[tag](*decode(parts))


def dumps(obj: Any) -> str:
    return json.dumps(encode(obj), separators=(",", ":"), allow_nan=False)


def load_report(text: str) -> report.Report:
    loaded = decode(json.loads(text))
    if not isinstance(loaded, report.Report):
        raise ValueError("not a report")
    return loaded
