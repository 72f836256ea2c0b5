"""A figure: one named result, with a value for each combination of its axes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.numbers import Label
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Unit, Unsettled, Value
from balancebook.core.words import NO_CAPTION, Caption, plain

Cell = Value | Distribution
Place = tuple[Label, ...]


@dataclass(frozen=True)
class Axis:
    name: str
    title: str
    # For a count, such as "exactly n": the value at any whole number that is not listed.
    beyond: Value | None = None
    levels_off: bool = False  # past its last label, the figure stays as it is there


@dataclass(frozen=True)
class Figure:
    title: str
    unit: Unit
    axes: tuple[Axis, ...]
    cells: dict[Place, Cell]
    caption: Caption = NO_CAPTION  # of the ask that it answers

    @property
    def axis_names(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.axes)

    def labels(self, axis: str) -> list[Label]:
        position = self.axis_names.index(axis)
        return list(dict.fromkeys(place[position] for place in self.cells))

    def where(self, fixed: Mapping[str, Label]) -> dict[Place, Cell]:
        """The cells with these labels, keyed by the remaining axes."""
        names = self.axis_names
        tests = [(names.index(name), label) for name, label in fixed.items()]
        free = [position for position, name in enumerate(names) if name not in fixed]
        return {
            tuple(place[position] for position in free): cell
            for place, cell in self.cells.items()
            if all(place[position] == label for position, label in tests)
        }

    def reaching(self, fixed: Mapping[str, Label]) -> list[Cell]:
        """The cells with these labels. It is quick when every axis is fixed."""
        if len(fixed) < len(self.axes):
            return list(self.where(fixed).values())
        cell = self.cells.get(tuple(fixed[name] for name in self.axis_names))
        return [] if cell is None else [cell]

    def title_of(self, axis: str) -> str:
        return next((known.title for known in self.axes if known.name == axis), axis)

    def case_in_words(self, case: Mapping[str, Label]) -> str:
        """Such as `side: Pirates, chests opened: 2`."""
        return ", ".join(
            f"{words.lower_first(self.title_of(axis))}: {words.label(at)}"
            for axis, at in case.items()
        )

    def doubted(self, unsettled: Unsettled) -> "Figure":
        cells = {place: replace(cell, unsettled=unsettled) for place, cell in self.cells.items()}
        return replace(self, cells=cells)

    def sliced(self, fixed: Mapping[str, Label]) -> "Figure":
        axes = tuple(axis for axis in self.axes if axis.name not in fixed)
        return replace(self, axes=axes, cells=self.where(fixed))


def value_of(cell: Cell) -> Value:
    """The cell's value, which for a distribution is its mean."""
    return cell.mean() if isinstance(cell, Distribution) else cell


def format_label(label: Label) -> str:
    """A label as it is typed in an expression."""
    if not isinstance(label, str):
        return plain(Fraction(label))
    return "'" + label.replace("\\", "\\\\").replace("'", "\\'") + "'"


def full_name(figure: str, axes: Mapping[str, Label]) -> str:
    """Such as `chests.tie(taken=3)`."""
    return f"{figure}({format_axes(axes)})" if axes else figure


def format_axes(axes: Mapping[str, Label]) -> str:
    return ", ".join(f"{name}={format_label(label)}" for name, label in axes.items())
