"""A bag, its containers and the counts taken, as both engines read them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from balancebook.core.numbers import as_label, common_step


@dataclass(frozen=True)
class PieceType:
    name: str
    value: Fraction
    count: int


@dataclass(frozen=True)
class Deal:
    piece_types: tuple[PieceType, ...]
    containers: tuple[int, ...]
    taken: tuple[int, ...]
    weights: tuple[Fraction, ...] | None = None
    taken_odds: tuple[Fraction, ...] | None = None

    @cached_property
    def pieces(self) -> int:
        return sum(piece_type.count for piece_type in self.piece_types)

    @cached_property
    def dealt(self) -> int:
        return sum(self.containers)

    @cached_property
    def by_name(self) -> dict[str, int]:
        counts: dict[str, int] = {}
        for piece_type in self.piece_types:
            counts[piece_type.name] = counts.get(piece_type.name, 0) + piece_type.count
        return counts

    @cached_property
    def step(self) -> Fraction:
        """Every value is a whole number of steps, so the engines can work in whole numbers."""
        return common_step(
            [piece_type.value for piece_type in self.piece_types if piece_type.count]
        )

    @cached_property
    def by_steps(self) -> dict[int, int]:
        """How many pieces there are of each value, in steps, lowest first."""
        counts: dict[int, int] = {}
        for piece_type in sorted(self.piece_types, key=lambda piece_type: piece_type.value):
            if piece_type.count:
                steps = int(piece_type.value / self.step)
                counts[steps] = counts.get(steps, 0) + piece_type.count
        return counts

    def in_values(self, by_steps: dict[int, float]) -> dict[int | Fraction, float]:
        step = as_label(self.step)
        if step == 1:
            return dict(by_steps.items())
        return {steps * step: weight for steps, weight in by_steps.items()}
