"""A design's `[tune]` table: the values that each param may take, and the conditions to keep."""

from dataclasses import dataclass
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import Problems, refuse, suggest
from balancebook.core.numbers import Label
from balancebook.core.validation import read_table
from balancebook.kinds.fields import read_range
from balancebook.language.syntax import Node
from balancebook.study.load.scope import Scope
from balancebook.study.load.tables import TuneTable


@dataclass(frozen=True)
class TuneRanges:
    ranges: dict[str, list[Label]]  # numbers are in order
    keep: list[Node]


def read_tune_ranges(raw: Any, params: dict[str, Any], scope: Scope) -> TuneRanges:
    table, problems = read_table(TuneTable, raw), Problems()
    ranges, keep = {}, []
    with problems.at("vary"):
        limits.check(len(table.vary), limits.TUNED_PARAMS, "params to vary")
    for name, written in table.vary.items():
        with problems.at("vary", name):
            if name not in params:
                raise refuse("there is no such param", suggest(name, params))
            labels = read_range(written, scope)
            ranges[name] = labels if any(isinstance(it, str) for it in labels) else sorted(labels)
    for position, condition in enumerate(table.keep):
        with problems.at("keep", position):
            keep.append(scope.checked(condition))
    problems.stop_if_any()
    return TuneRanges(ranges, keep)
