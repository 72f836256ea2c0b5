"""Figures are only as exact as the inputs that they were calculated from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from balancebook.core.figure import Cell, Figure, Place, value_of
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.resampling import Resampled, Sampling
from balancebook.core.value import Value


@dataclass(frozen=True)
class Inexact:
    """Inputs that were rounded or, with `sampling`, estimated."""

    sampling: Sampling | None = None
    replicas: tuple[Mapping[str, Figure], ...] = ()  # the figures that each replica gave
    sources: tuple[str, ...] = ()  # the analyses that made the estimates
    steady: tuple[str, ...] = ()  # the keys of the findings that nearly every replica has

    def applied(self, figures: Mapping[str, Figure]) -> dict[str, Figure]:
        return {
            name: replace(it, cells={place: self._cell(name, it, place) for place in it.cells})
            for name, it in figures.items()
        }

    def _cell(self, name: str, figure: Figure, place: Place) -> Cell:
        cell = figure.cells[place]
        if not self.sampling:
            return as_numeric(cell)
        others = [
            found
            for replica in self.replicas
            if name in replica and (found := replica[name].cells.get(place)) is not None
        ]
        if isinstance(cell, Distribution):
            spreads = [it for it in others if isinstance(it, Distribution)]
            return Resampled.around([cell, *spreads], self.sampling)
        return self.sampling.widened(cell, map(value_of, others), figure.unit == "chance")


def as_numeric(cell: Cell) -> Cell:
    if cell.method != "exact":
        return cell
    if isinstance(cell, Value):
        return _as_float(cell)
    shares = tuple(int(weight) / int(cell.total) for weight in cell.weights)
    known = {name: _as_float(it) for name, it in cell.known.items()}
    return replace(cell, weights=shares, method="numeric", known=known)


def _as_float(value: Value) -> Value:
    return replace(value, number=None if value.number is None else float(value), method="numeric")
