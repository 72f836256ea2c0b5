"""A trained learner as plain data, for its twin in JavaScript.

Long arrays are *packed*: each number is its gap from the one before, in as few bytes as it needs, in base 64.
"""

import base64
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import GRAINS
from balancebook.engines.games.bots.learner.bot import LearnerBot
from balancebook.engines.jit.lanes import WIDTH

_BITS = 7  # of a number in each byte
_MOST_BYTES = 8


def _as_text(numbers: Array) -> str:
    folded = np.where(numbers < 0, -2 * numbers - 1, 2 * numbers)[:, None]
    rests = folded >> _BITS * np.arange(_MOST_BYTES + 1)
    cells = rests[:, :-1] % 2**_BITS + 2**_BITS * (rests[:, 1:] > 0)
    is_needed = (rests[:, :-1] > 0) | (np.arange(_MOST_BYTES) == 0)
    return base64.b64encode(cells[is_needed].astype(np.uint8).tobytes()).decode()


def _packed(numbers: Any) -> str:
    return _as_text(np.diff(np.ravel(numbers).astype(np.int64), prepend=0))


def _columns(records: Any, *names: str) -> dict[str, str]:
    return {it: _packed(records[it]) for it in names or records.dtype.names}


def _fields(record: Any) -> dict[str, Any]:
    return {it: record[it].tolist() for it in record.dtype.names}


def _weights(network: Any) -> str:
    """Each row's gap from its parent's, in grains, which is small. They are not packed as gaps again."""
    used = network.header[0].rows
    grains = np.round(network.weights[: used * WIDTH] * GRAINS).astype(np.int64).reshape(-1, WIDTH)
    return _as_text((grains - grains[network.rows["parent"][:used]]).ravel())


def exported(learner: LearnerBot) -> dict[str, Any]:
    feature_map: Any = learner.features.map
    network: Any = learner.network
    entries = np.sort(network.table[network.table["count"] > 0], order="tag")
    numbers = np.column_stack([entries["count"], entries["means"]]).astype("<f4")
    arrays = (
        "site_at",
        "stop_at",
        "terms_at",
        "row_at",
        "parts_at",
        "recodings",
        "kinds",
        "counted_piles",
    )
    return {
        "width": WIDTH,
        "dimensions": _fields(feature_map.dimensions[0]),
        "header": {it: network.header[0][it].tolist() for it in ("prior", "centres", "scales")},
        "policy": _fields(learner.policy[0]),
        "arrays": {it: _packed(getattr(feature_map, it)) for it in arrays}
        | {"relatives": _packed(feature_map.relatives.astype("<i8").view("<u4"))},
        "records": {
            **{
                it: _columns(getattr(feature_map, it))
                for it in ("sites", "rows", "terms", "parts", "measures")
            },
            "noted": _columns(feature_map.choices_seen.noted),
            "inputs": _columns(network.inputs, "origin", "family", "salt"),
            "weighted": _columns(network.rows[: network.header[0].rows], "key", "parent"),
        },
        "weights": _weights(network),
        "tags": _packed(entries["tag"]),
        "entries": base64.b64encode(numbers.tobytes()).decode(),
    }
