"""The replay buffer: the latest positions that a learner chose, with how they turned out."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.network.arrays import ByHead
from balancebook.engines.jit import pages
from balancebook.engines.jit.records import Record, Vector, blanks

SAMPLES = 2**16
ROWS_KEPT = 2**23


class Sample(Record):
    """A position that an option led to."""

    at: int  # where its rows begin, counting all that were ever kept
    rows: int  # or 0 if there is nothing to learn of it
    hashed: int
    seat: int
    turn: int
    is_exploratory: bool
    guess: float  # of the aim, by the network without its table
    predicted: ByHead
    regret: ByHead  # how much more was predicted for the best option
    target: ByHead


class ReplayCounters(Record):
    samples: int  # ever kept
    rows: int
    finished: int  # the samples that have their targets


class Replay(NamedTuple):
    """Two rings."""

    counters: Vector[ReplayCounters]
    samples: Vector[Sample]
    rows: Array


def new_replay(is_used: bool = True) -> Replay:
    return Replay(
        blanks(ReplayCounters, 1),
        blanks(Sample, SAMPLES if is_used else 0),
        pages.zeros(ROWS_KEPT if is_used else 0, np.uint16),
    )
