"""The arrays that hold a network."""

from typing import Annotated, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import BIAS, FIRST_HEAD, FIXED_ROWS, HEADS
from balancebook.engines.jit import pages
from balancebook.engines.jit.lanes import WIDTH, blank_rows
from balancebook.engines.jit.records import Record, Storage, Vector, blanks

Small = Annotated[int, Storage(np.int32)]
Single = Annotated[float, Storage(np.float32)]
ByHead = Annotated[Vector[float], Storage(np.float64, HEADS)]
ROW_BITS = 16
MOST_ROWS = 2**ROW_BITS
ENTRY_BITS = 17
PROBES = 4  # places in the table that a position may have
SLOT_BITS = ROW_BITS + 1
NEAR = 16  # levels around an input's origin


class Input(Record):
    origin: Small  # the level that needs no row
    family: Small  # for a code, the input that it shares rows with, which may be itself; else -1
    spread: Single  # of its levels
    # A position's hash is the sum of its inputs times these.
    salt: Annotated[int, Storage(np.uint32)]


class Row(Record):
    """Its weights are its own, plus its parent's, plus a multiple of those that it shares."""

    key: int  # its input and level
    parent: Small
    shared: Small
    multiple: Single
    rate: Single  # how fast it learns, against the others
    square: Single  # the running mean of its squared gradient
    stamp: Small  # of the last batch that used it


class Entry(Record):
    tag: Annotated[int, Storage(np.uint32)]  # the position's hash
    count: Single  # about as many results as the means still rest on
    means: Annotated[Vector[float], Storage(np.float32, HEADS)]


class Header(Record):
    rows: int
    version: int  # it goes up when the weights change
    is_growing: bool
    seed: int
    prior: float  # how many results in the table the network is worth
    centres: ByHead  # of what each head predicts
    scales: ByHead
    first_weight: float  # the largest that a new row may have


class Network(NamedTuple):
    header: Vector[Header]
    inputs: Vector[Input]
    slots: Array  # a hash table, of each row's key and number
    near: Array  # for each input, the rows of NEAR levels, or 0 where they have not been looked up
    rows: Vector[Row]
    own: Array  # each row's own weights
    weights: Array
    table: Vector[Entry]


def new_network(inputs: Vector[Input], rng: np.random.Generator) -> Network:
    header = blanks(Header, 1)
    header[0].rows = FIXED_ROWS
    header[0].seed = int(rng.integers(2**62))
    header[0].scales[:] = 1
    header[0].prior = 20
    rows = blanks(Row, MOST_ROWS)
    for row in range(FIXED_ROWS):
        rows[row].rate = 1
    own = blank_rows(MOST_ROWS)
    by_row = own.reshape(-1, WIDTH)
    by_row[BIAS] = rng.normal(0.1, 0.2, WIDTH)
    by_row[FIRST_HEAD:FIXED_ROWS] = rng.normal(0, 0.5 / WIDTH**0.5, (HEADS, WIDTH))
    slots = pages.zeros(2**SLOT_BITS, np.int64)
    return Network(
        header,
        inputs,
        slots,
        np.zeros(len(inputs) * NEAR, np.uint16),
        rows,
        own,
        blank_rows(MOST_ROWS),
        blanks(Entry, 2**ENTRY_BITS + PROBES),
    )


def copy_of(network: Network, is_growing: bool) -> Network:
    """One that is not growing has no room for more rows."""
    used = network.header[0].rows
    room = MOST_ROWS if is_growing else used
    found = Network(
        network.header[:].copy(),
        network.inputs,
        pages.zeros(len(network.slots), np.int64),
        network.near.copy(),
        blanks(Row, room),
        blank_rows(room),
        blank_rows(room),
        blanks(Entry, len(network.table)),
    )
    found.header[0].is_growing = is_growing
    found.slots[:] = network.slots
    found.table[:] = network.table[:]
    found.rows[:used] = network.rows[:used]
    found.own[: used * WIDTH] = network.own[: used * WIDTH]
    found.weights[: used * WIDTH] = network.weights[: used * WIDTH]
    return found
