"""A goal as written, checked against the figures that the design will have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from balancebook.core.errors import Problem, Problems, suggest
from balancebook.core.validation import read_table
from balancebook.study.figures.references import Expression
from balancebook.study.files.tables import GoalTable


@dataclass(frozen=True)
class Goal:
    id: str
    text: str
    value: Expression
    min: Expression | None
    max: Expression | None
    rising: str
    falling: str
    level: Literal["must", "watch"]
    doubt: Problem | None = None  # a doubtful reading that it rests on

    @property
    def expressions(self) -> list[Expression]:
        return [expression for expression in (self.value, self.min, self.max) if expression]


def read_goal(name: str, raw: Any, read: Callable[[str, bool], Expression]) -> Goal:
    problems = Problems()
    with problems.at():
        table = read_table(GoalTable, raw)
    expressions = {}
    for key in ("value", "min", "max"):
        # A mistake in one key must not hide those in the others.
        if (
            isinstance(raw, dict)
            and key in raw
            and (not problems.failed or isinstance(raw[key], str))
        ):
            with problems.at(key):
                expressions[key] = read(str(raw[key]), key != "value")
    problems.stop_if_any()
    value = expressions["value"]
    if len(expressions) == 1 and not table.rising and not table.falling:
        problems.add("this goal has no target", "add `min`, `max`, `rising` or `falling`")
    if table.rising and table.falling:
        problems.add("a goal is either rising or falling", "make two goals", ("falling",))
    for key, axis in (("rising", table.rising), ("falling", table.falling)):
        if axis and axis not in value.free_axes:
            hint = suggest(axis, value.free_axes) or "leave that axis unnamed in `value`"
            problems.add(f"`value` has no unnamed axis `{axis}`", hint, (key,))
    problems.stop_if_any()
    low = expressions.get("min")
    high = expressions.get("max")
    text = table.text or value.source
    return Goal(name, text, value, low, high, table.rising, table.falling, table.level)
