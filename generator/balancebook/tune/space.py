"""The designs that `[tune]` allows, and how far each is from the present one."""

import heapq
import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product
from typing import Any

from balancebook.core.errors import DesignError, under
from balancebook.core.numbers import Label, as_label
from balancebook.engines.budget import Budget
from balancebook.engines.dice.exact.closures import Compiler, holds
from balancebook.engines.dice.script import Script
from balancebook.language import syntax
from balancebook.language.formula import Formula
from balancebook.language.objects import NoValue, Object
from balancebook.study.load.design import Design

Candidate = tuple[Label, ...]  # a value for each varied param or cell


class SearchSpace:
    def __init__(self, design: Design) -> None:
        assert design.tune_ranges
        scope = design.scope
        self.names = list(design.tune_ranges.ranges)
        self.ranges = list(design.tune_ranges.ranges.values())
        self._has_names = [any(isinstance(it, str) for it in values) for values in self.ranges]
        self.size = math.prod(map(len, self.ranges))
        self.cells = cells = design.tune_ranges.cells
        # A param that is now a list has no place in its range, so every value is one step from it.
        self.present: tuple[Any, ...] = tuple(
            cells[it].present if it in cells else _label_of(scope.look_up(it)) for it in self.names
        )
        self.titles = [
            cells[it].title if it in cells else design.caption(it).named(it) for it in self.names
        ]
        changed = {*self.names, *(cell.component for cell in cells.values())}
        derived = scope.depending_on(changed).difference(self.names)
        self.conditions = design.tune_ranges.keep
        self.slow_conditions = []
        script = Script()
        lines = []
        for name in self.names:
            script.bind(name, f"param {name}")
        for position, tree in enumerate(design.tune_ranges.keep):
            if not derived.isdisjoint(names := syntax.names_in(tree)):
                self.slow_conditions.append(tree)
                continue
            outer = {name: scope.look_up(name) for name in names if name not in self.names}
            lines.append(
                script.lines[script.add(("tune", "keep", position), Formula("", tree, outer), True)]
            )
        compiler = Compiler(script, [f"param {name}" for name in self.names], Budget(math.inf))
        self._conditions = [(line.key, compiler.closure(line.tree)) for line in lines]

    def params(self, candidate: Candidate) -> dict[str, Label]:
        return dict(zip(self.names, candidate, strict=True))

    def broken_conditions(self, candidate: Candidate) -> int:
        """How many conditions of `keep` fail, among those that read only the varied params."""
        broken = 0
        for key, condition in self._conditions:
            try:
                if not holds(condition(candidate)):
                    broken += 1
            except NoValue:
                broken += 1
            except DesignError:
                with under(*key):
                    raise
        return broken

    def change(self, candidate: Candidate) -> Fraction | int:
        return sum(map(gap_between, candidate, self.present))

    def nearness(self, candidate: Candidate) -> tuple[Any, ...]:
        """Least total change first, and then the fewest params touched."""
        touched = sum(a != b for a, b in zip(candidate, self.present, strict=True))
        return (
            self.change(candidate),
            touched,
            [str(it) if isinstance(it, str) else "" for it in candidate],
            [0 if isinstance(it, str) else it for it in candidate],
        )

    def everything(self) -> list[Candidate]:
        return sorted(
            (it for it in product(*self.ranges) if not self.broken_conditions(it)),
            key=self.nearness,
        )

    def nearest_first(self, most_looked_at: int, keeping: bool = True) -> Iterator[Candidate]:
        """The candidates in order of total change, without listing the whole space."""
        ranked = [
            sorted(it, key=lambda value: gap_between(value, now))
            for it, now in zip(self.ranges, self.present, strict=True)
        ]

        def entry(ranks: tuple[int, ...], first: int) -> tuple[Any, ...]:
            candidate = tuple(values[rank] for values, rank in zip(ranked, ranks, strict=True))
            return self.change(candidate), ranks, first, candidate

        waiting = [entry((0,) * len(ranked), 0)]
        for _ in range(most_looked_at):
            if not waiting:
                return
            _, ranks, first, candidate = heapq.heappop(waiting)
            if not keeping or not self.broken_conditions(candidate):
                yield candidate
            # Raising only this place and later ones reaches each candidate once.
            for place in range(first, len(ranks)):
                if ranks[place] + 1 < len(ranked[place]):
                    heapq.heappush(
                        waiting, entry(with_value(ranks, place, ranks[place] + 1), place)
                    )

    def has_names(self, place: int) -> bool:
        return self._has_names[place]

    def neighbours(self, candidate: Candidate, place: int) -> list[Label]:
        """Names have no order, so each is one step from every other."""
        if self.has_names(place):
            return [it for it in self.ranges[place] if it != candidate[place]]
        return self.steps(candidate, place)

    def steps(self, candidate: Candidate, place: int) -> list[Label]:
        """The values next below and next above, where there are any."""
        values = self.ranges[place]
        now = candidate[place]
        if now in values:
            at = values.index(now)
            return [*values[max(at - 1, 0) : at], *values[at + 1 : at + 2]]
        with suppress(TypeError):
            return [*[it for it in values if it < now][-1:], *[it for it in values if it > now][:1]]  # type: ignore[operator]
        return values[:1]


def _label_of(obj: Object) -> Label | None:
    if isinstance(obj, Fraction | float):
        return as_label(obj)
    return obj if isinstance(obj, str) else None


def with_value(candidate: tuple[Any, ...], place: int, value: Any) -> tuple[Any, ...]:
    return (*candidate[:place], value, *candidate[place + 1 :])


def gap_between(value: Any, now: Any) -> Fraction | int:
    if isinstance(value, str) or isinstance(now, str | None):
        return int(value != now)
    gap: Fraction | int = abs(value - now)
    return gap
