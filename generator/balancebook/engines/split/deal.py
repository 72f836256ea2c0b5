"""The question that both engines answer."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from balancebook.core.numbers import as_label, common_step


@dataclass(frozen=True)
class Sort:
    name: str
    value: Fraction
    count: int


@dataclass(frozen=True)
class Deal:
    sorts: tuple[Sort, ...]
    containers: tuple[int, ...]
    taken: tuple[int, ...]
    weights: tuple[Fraction, ...] | None = None
    taken_odds: tuple[Fraction, ...] | None = None

    @cached_property
    def pieces(self) -> int:
        return sum(sort.count for sort in self.sorts)

    @cached_property
    def dealt(self) -> int:
        return sum(self.containers)

    @cached_property
    def by_name(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for sort in self.sorts:
            counts[sort.name] = counts.get(sort.name, 0) + sort.count
        return counts

    @cached_property
    def step(self) -> Fraction:
        """Every value is a whole number of steps, so the engines can work in whole numbers."""
        return common_step([sort.value for sort in self.sorts if sort.count])

    @cached_property
    def by_steps(self) -> dict[int, int]:
        """How many pieces there are of each value, in steps, lowest first."""
        counts: dict[int, int] = {}
        for sort in sorted(self.sorts, key=lambda sort: sort.value):
            if sort.count:
                steps = int(sort.value / self.step)
                counts[steps] = counts.get(steps, 0) + sort.count
        return counts

    def in_values(self, by_steps: dict[int, float]) -> dict[int | Fraction, float]:
        step = as_label(self.step)
        if step == 1:
            return dict(by_steps.items())
        return {steps * step: weight for steps, weight in by_steps.items()}
