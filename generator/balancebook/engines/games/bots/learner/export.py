"""A trained learner as plain data, for its twin in JavaScript."""

from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.learner.arrays import (
    NOISE,
    Parameters,
)
from balancebook.engines.games.bots.learner.learner import Learner
from balancebook.engines.games.program.program import Program

_PLACES = 3
# A table's entry that moves no score by this much is left out, to keep the page small.
_SLIGHT = 0.01


def exported(learner: Learner, program: Program) -> dict[str, Any]:
    feature_map = learner.features.map
    parameters = learner.parameters
    return {
        "traits": _fields(feature_map.traits[0]),
        "sites": {pc: _fields(feature_map.sites[feature_map.site_at[pc]]) for pc in program.sites},
        **{it: getattr(feature_map, it).tolist() for it in ("terms", "scratch", "label_rows")},
        "salts": list(map(str, feature_map.salts.tolist())),
        **{it: _shortened(getattr(parameters, it)) for it in ("weights", "centres", "scales")},
        "table": _table(parameters),
    }


def _fields(record: Any) -> dict[str, Any]:
    return dict(zip(record.dtype.names, record.item(), strict=True))


def _shortened(numbers: Array) -> list[float]:
    return [float(f"{it:.5g}") for it in numbers.tolist()]


def _table(parameters: Parameters) -> dict[int, list[float]]:
    """For each slot in use: its tag, and what `weigh_options` adds to each option's score."""
    slots: Any = parameters.slots
    found = {}
    table = parameters.table.tolist()
    for slot in np.flatnonzero(slots["at"]).tolist():
        tag, _, at, options = slots[slot].item()
        bonuses = []
        for cell in range(at + 2, at + 2 + 2 * options, 2):
            gap = (table[cell + 1] - table[at + 1]) / table[NOISE]
            bonuses.append(round(table[cell] * gap * abs(gap) / 2, _PLACES))
        if max(bonuses) - min(bonuses) >= _SLIGHT:
            found[slot] = [tag, *bonuses]
    return found
