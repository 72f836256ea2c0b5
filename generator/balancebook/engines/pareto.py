"""Find the rows of a table that another row dominates."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np


def dominated(merits: Sequence[Sequence[Fraction]]) -> dict[int, int]:
    """Each row that another matches in every column and beats in one, with such a row."""
    ranks: Any = []
    for column in merits:
        rank = {number: position for position, number in enumerate(sorted(set(column)))}
        ranks.append([rank[number] for number in column])
    table = np.array(ranks).T
    totals = table.sum(axis=1)
    # Whatever beats a row has a larger total, so only the unbeaten so far need comparing.
    unbeaten = np.empty(len(table), int)
    size = 0
    found = {}
    for row in np.argsort(-totals, kind="stable").tolist():
        rivals = unbeaten[:size]
        better = rivals[(table[rivals] >= table[row]).all(axis=1) & (totals[rivals] > totals[row])]
        if len(better):
            found[row] = int(better[-1])
        else:
            unbeaten[size] = row
            size = size + 1
    return dict(sorted(found.items()))
