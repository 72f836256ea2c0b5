"""Keep what a learner knows as bytes, and give it to the same game or to an edited one.

An input is known by its salt, which comes from its name. What is read back is checked, since compiled
code trusts a network's row numbers.
"""

import io
import zlib
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import FIXED_ROWS, GRAINS, LEVEL_BITS
from balancebook.engines.games.bots.learner.arrays import Policy
from balancebook.engines.games.bots.learner.bot import LearnerBot
from balancebook.engines.games.bots.learner.survey import Survey
from balancebook.engines.games.bots.network.arrays import copy_of, new_network
from balancebook.engines.games.bots.network.fitting import fitter
from balancebook.engines.games.bots.network.replay import new_replay
from balancebook.engines.games.bots.network.rows import index_rows
from balancebook.engines.jit.lanes import WIDTH

_SLIGHT = 0.05  # an entry of the table that would count for less than this is left out


def stored(bot: LearnerBot) -> bytes:
    network: Any = bot.network
    used = network.header[0].rows
    counts = network.table["count"]
    places = np.flatnonzero(counts > _SLIGHT * network.header[0].prior)
    file = io.BytesIO()
    np.savez(
        file,
        header=network.header,
        policy=bot.policy[:],
        inputs=network.inputs,
        rows=network.rows[:used],
        own=np.round(network.own[: used * WIDTH] * GRAINS).astype(np.int32),
        places=places,
        entries=network.table[places],
    )
    return zlib.compress(file.getvalue(), 1)  # higher levels take seconds


def _new_numbers(old: Array, new: Array) -> Array:
    """Of each old input, or -1 if it has gone."""
    if np.array_equal(old["salt"], new["salt"]):
        return np.arange(len(old))
    numbers = dict(zip(new["salt"].tolist(), range(len(new)), strict=True))
    return np.array([numbers.get(it, -1) for it in old["salt"].tolist()])


def restored(data: bytes, survey: Survey) -> LearnerBot:
    kept = np.load(io.BytesIO(zlib.decompress(data)))
    old = kept["inputs"]
    inputs: Any = survey.inputs[:].copy()
    numbers = _new_numbers(old, inputs)
    is_kept = (numbers >= 0) & ((old["family"] < 0) == (inputs["family"][numbers] < 0))
    # Rows are counted from an input's origin, so that must stay.
    inputs["origin"][numbers[is_kept]] = old["origin"][is_kept].clip(-2_000, 2_000)
    rows = kept["rows"]
    built_on = np.maximum(rows["parent"].view(np.uint32), rows["shared"].view(np.uint32))
    if (built_on >= np.maximum(np.arange(len(rows)), 1)).any():
        raise ValueError("a row of the network builds on a later one")
    network: Any = new_network(inputs, np.random.default_rng(0))
    network.header[:] = kept["header"]
    network.header[0].rows = len(rows)
    network.rows[: len(rows)] = rows
    network.rows["stamp"][: len(rows)] = 0
    own = network.rows[FIXED_ROWS : len(rows)]
    before, levels = np.divmod(own["key"], 2**LEVEL_BITS)
    own["key"] = np.where(
        is_kept[before] & (levels > 0), (numbers[before] << LEVEL_BITS) + levels, 0
    )
    index_rows(network)
    network.own[: len(rows) * WIDTH] = kept["own"] / GRAINS
    network.table[kept["places"]] = kept["entries"]
    fitter(network, new_replay(is_used=False), np.random.default_rng(0))[1]()
    policy = np.zeros(1, Policy.dtype)
    policy[:] = kept["policy"]
    return LearnerBot(survey.features, copy_of(network, is_growing=False), policy)
