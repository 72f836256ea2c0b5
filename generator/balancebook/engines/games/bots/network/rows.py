"""Find the row for a value of an input. While a network is growing, it is made when first needed.

A number goes by its *level*. Each level's row builds on the one nearer the input's origin, and shares
a slope with the rest, which is a thermometer code at the cost of one row. A code's row builds on the
one that its family has for that code.
"""

import math

import numpy as np

from balancebook.engines.games.bots.constants import (
    COARSE,
    COARSENING,
    EXACT,
    FIXED_ROWS,
    GRAINS,
    LEVEL_BITS,
    NO_ROW,
    ZERO,
)
from balancebook.engines.games.bots.network.arrays import (
    MOST_ROWS,
    NEAR,
    ROW_BITS,
    SLOT_BITS,
    Network,
)
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.lanes import WIDTH, Lanes, filled, load, rounded, store
from balancebook.engines.jit.rng import FIRST_MIX, STEP

SLOPE = ZERO - 1  # in place of a level
_USUAL_SPREADS = 3
_WIDER_THAN_A_FLAG = 0.6  # the spread of 0s and 1s is at most a half
_SHARING_RATE = 0.5  # of a row that also learns through another


@compiled
def _high_level(size: int) -> int:
    level = 0
    while size >= EXACT:
        level += EXACT // 2
        size >>= 1
    level += size
    return level if level < COARSE else COARSE + (level - COARSE) // COARSENING


@inlined
def level_of(value: int) -> int:
    if -EXACT < value < EXACT:
        return value
    return _high_level(value) if value > 0 else -_high_level(-value)


@inlined
def key_of(number: int, level: int) -> int:
    return int((number << LEVEL_BITS) + ZERO + level)


@inlined
def _slot_for(network: Network, key: int) -> int:
    slot = int(np.int64(np.uint64(key) * STEP >> np.uint64(64 - SLOT_BITS)))
    while network.slots[slot] >> ROW_BITS != key and network.slots[slot]:
        slot = (slot + 1) & (2**SLOT_BITS - 1)
    return slot


def index_rows(network: Network) -> None:
    """Fill in the hash table, as `_slot_for` would. A row with no key stays only for others to build on."""
    for number in range(FIXED_ROWS, network.header[0].rows):
        if key := int(network.rows[number].key):
            slot = key * int(STEP) % 2**64 >> 64 - SLOT_BITS
            while network.slots[slot]:
                slot = (slot + 1) % 2**SLOT_BITS
            network.slots[slot] = key << ROW_BITS | number


@inlined
def _found(network: Network, number: int, level: int) -> int:
    return int(network.slots[_slot_for(network, key_of(number, level))] & (MOST_ROWS - 1))


@inlined
def inherited(network: Network, row: int) -> Lanes:
    it = network.rows[np.uint64(row)]  # type: ignore[call-overload]
    return load(network.weights, it.parent) + load(network.weights, it.shared) * filled(it.multiple)


@inlined
def grained(lanes: Lanes) -> Lanes:
    return rounded(lanes * filled(GRAINS)) * filled(1 / GRAINS)


@compiled
def _made(
    network: Network, key: int, parent: int, shared: int, multiple: float, rate: float
) -> int:
    """Or the parent, if there is no room."""
    header = network.header[0]
    slot = _slot_for(network, key)
    if network.slots[slot] or not header.is_growing or header.rows == MOST_ROWS:
        return int(network.slots[slot] & (MOST_ROWS - 1)) or parent
    number = header.rows
    header.rows += 1
    network.slots[slot] = key << ROW_BITS | number
    row = network.rows[number]
    row.key = key
    row.parent = parent
    row.shared = shared
    row.multiple = multiple
    row.rate = rate
    bits = np.uint64(header.seed + key)
    for cell in range(number * WIDTH, (number + 1) * WIDTH):
        bits = (bits ^ bits >> np.uint64(29)) * FIRST_MIX + STEP
        network.own[cell] = (np.int64(bits) / 2**63) * rate * header.first_weight
    store(network.weights, number, grained(inherited(network, number) + load(network.own, number)))
    return number


@compiled
def _nearest(network: Network, number: int, level: int) -> int:
    """It makes the row, and those that it builds on. Failing that, it gives the nearest that there is."""
    it = network.inputs[number]
    if it.family >= 0:
        family = _made(network, key_of(it.family, level), NO_ROW, NO_ROW, 0.0, 1.0)
        return _made(network, key_of(number, level), family, NO_ROW, 0.0, _SHARING_RATE)
    step = 1 if level > it.origin else -1
    known = level
    while known != it.origin and not _found(network, number, known):
        known -= step
    row = _found(network, number, known)
    for onward in range(known + step, level + step, step):
        distance = abs(onward - it.origin)
        spread = max(it.spread, distance / _USUAL_SPREADS, 1.0)
        slope = NO_ROW
        rate = 1.0
        if distance > 1 or it.spread > _WIDER_THAN_A_FLAG:
            slope = _made(network, key_of(number, SLOPE), NO_ROW, NO_ROW, 0.0, 1.0)
            rate = _SHARING_RATE / math.sqrt(spread)
        row = _made(network, key_of(number, onward), row, slope, step / spread, rate)
    return row


@inlined
def row_for(network: Network, number: int, value: int) -> int:
    it = network.inputs[np.uint64(number)]  # type: ignore[call-overload]
    level = level_of(value) if it.family < 0 else value
    if level == it.origin:
        return NO_ROW
    # The hash table is too large for the processor's cache, so the usual levels have a short cut.
    offset = level - it.origin + (NEAR // 2 if it.origin else 1)
    is_near = 0 <= offset < NEAR
    if is_near and network.near[number * NEAR + offset]:
        return int(np.int64(network.near[number * NEAR + offset]))
    row = _found(network, number, level)
    if not row:
        return _nearest(network, number, level)
    if is_near:
        network.near[number * NEAR + offset] = row
    return row
