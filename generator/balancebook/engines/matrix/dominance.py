"""Options that another option beats, whatever the opponent does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from balancebook.engines.matrix.game import WholeTable


@dataclass(frozen=True)
class Beaten:
    option: int
    by: int
    how: Literal["always", "at best equal", "identical"]


def _ranks(table: WholeTable) -> NDArray[Any]:
    """Only order matters here, and ranks fit in an array however long the payoffs are."""
    rank = {cell: n for n, cell in enumerate(sorted({cell for row in table for cell in row}))}
    return np.array([[rank[cell] for cell in row] for row in table], np.int32)


def beaten(table: WholeTable) -> Iterator[Beaten]:
    """The table has one player's options as rows, and that player's payoffs."""
    ranks = _ranks(table)
    for option, row in enumerate(ranks):
        no_worse = (ranks >= row).all(axis=1)
        same = (ranks == row).all(axis=1)
        if len(better := np.flatnonzero((ranks > row).all(axis=1))):
            yield Beaten(option, int(max(better, key=lambda i: ranks[i].sum())), "always")
        elif len(better := np.flatnonzero(no_worse & ~same)):
            yield Beaten(option, int(max(better, key=lambda i: ranks[i].sum())), "at best equal")
        elif (twin := int(same.argmax())) != option:
            yield Beaten(option, twin, "identical")


def undominated(first: WholeTable, second: WholeTable) -> tuple[list[int], list[int]]:
    """Each player's rows that survive the iterated removal of strictly dominated options."""
    ranks = (_ranks(first), _ranks(second))
    kept = [list(range(len(first))), list(range(len(second)))]
    player = 0
    unchanged = 0
    while unchanged < 2:
        part = ranks[player][np.ix_(kept[player], kept[1 - player])]
        pairs = zip(kept[player], part, strict=True)
        left = [option for option, row in pairs if not (part > row).all(axis=1).any()]
        unchanged = unchanged + 1 if left == kept[player] else 0
        kept[player] = left
        player = 1 - player
    return kept[0], kept[1]


def saddle_points(table: WholeTable) -> list[tuple[int, int]]:
    """Cells that are the lowest of their row and the highest of their column."""
    ranks = _ranks(table)
    is_saddle = (ranks == ranks.min(axis=1, keepdims=True)) & (ranks == ranks.max(axis=0))
    return [(int(i), int(j)) for i, j in np.argwhere(is_saddle)]
