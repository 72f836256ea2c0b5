"""The average results of the positions that keep coming up, which correct the network where it errs.

A small game is learned outright this way. Its slow averages also settle a mixed strategy, as in smooth
fictitious play, where the network alone would go round in circles.
"""

import numpy as np

from balancebook.engines.games.bots.network.arrays import ENTRY_BITS, PROBES, Network
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.rng import STEP

TAG_MASK = 2**32 - 1
_WEAR = 0.1  # of a count, each time that another position wants its place


@inlined
def _first_place(tag: int) -> int:
    return int(np.int64(np.uint64(tag) * STEP >> np.uint64(64 - ENTRY_BITS)))


@inlined
def entry_for(network: Network, hashed: int) -> int:
    """Or -1."""
    tag = hashed & TAG_MASK
    for place in range(_first_place(tag), _first_place(tag) + PROBES):
        if network.table[place].tag == tag and network.table[place].count:
            return place
    return -1


@inlined
def new_entry(network: Network, hashed: int) -> int:
    """Or -1, if the places that it could have are in more use."""
    tag = hashed & TAG_MASK
    least = _first_place(tag)
    for place in range(least, least + PROBES):
        if network.table[place].count < network.table[least].count:
            least = place
    if network.table[least].count > 1:
        network.table[least].count -= _WEAR
        return -1
    network.table[least].tag = tag
    network.table[least].count = network.table[least].means[0] = 0
    return least
