"""Carry what is unsettled about the figures that an analysis reads into its own figures.

It is run again with each such input *pushed* to each end of what it could be, and with them all pushed
together. Where that cannot be done, the figures that read those inputs could be anything.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from balancebook.core.figure import Cell, Figure, Place
from balancebook.core.stats.unsettled import moved_by
from balancebook.core.value import Unsettled, Value
from balancebook.study.figures.inputs import Perturbation

_MOST_INPUTS = 40


def pushes_for(inputs: Collection[str]) -> list[Perturbation]:
    """In pairs, down and up. The first pair pushes every input. Empty if there are none, or too many."""
    names = ["", *inputs] if len(inputs) > 1 else [""]
    pushes = [Perturbation(name, is_up) for name in names for is_up in (False, True)]
    return pushes if 0 < len(inputs) <= _MOST_INPUTS else []


def allowing_for(
    figures: Mapping[str, Figure],
    pushed: Sequence[Mapping[str, Figure]],
    causes: Mapping[str, Unsettled],
) -> dict[str, Figure]:
    """`pushed` has the figures for each push, or none. `causes` is by the figures that read one."""
    found = dict(figures)
    for name in figures.keys() & causes.keys():
        cause = causes[name].unbounded()
        cells = {
            place: _cell(cell, [_cell_of(it, name, place) for it in pushed], cause)
            for place, cell in figures[name].cells.items()
        }
        found[name] = replace(figures[name], cells=cells)
    return found


def _cell_of(figures: Mapping[str, Figure], name: str, place: Place) -> Cell | None:
    return figures[name].cells.get(place) if name in figures else None


def _cell(cell: Cell, pushed: list[Cell | None], unbounded: Unsettled) -> Cell:
    alike = [it for it in pushed if it and isinstance(it, Value) == isinstance(cell, Value)]
    if not pushed or len(alike) < len(pushed):
        return replace(cell, unsettled=unbounded)
    own = cell.unsettled or replace(unbounded, below=0.0, above=0.0)
    if isinstance(cell, Value):
        return moved_by(replace(cell, unsettled=own), [it for it in alike if isinstance(it, Value)])
    versions = tuple(it for it in alike if not isinstance(it, Value))
    return replace(cell, unsettled=replace(own, pushed=versions))
