"""The ways that each counted roll can go, as compiled code looks them up."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.machine.control import Memory
from balancebook.engines.jit.compiler import inlined


class Outcomes(NamedTuple):
    """Both are lists of rows of whole numbers."""

    # How many rolls are known. Each has its instruction, how many inputs, those, and where its rows are.
    keys: Array
    # For each roll: how many ways, and then each way's weight, how many readings, and those.
    # A roll that could not be counted has one way, with no readings.
    rows: Array


def no_outcomes() -> Outcomes:
    return Outcomes(np.zeros(1, np.int64), np.zeros(0, np.int64))


@inlined
def find_roll(known: Outcomes, m: Memory, pc: int, inputs: int) -> int:
    """Where its rows are, or -1."""
    at = 1
    for _ in range(known.keys[0]):
        count = known.keys[at + 1]
        same = 0
        while (
            same < count and known.keys[at] == pc and known.keys[at + 2 + same] == m[inputs + same]
        ):
            same += 1
        if known.keys[at] == pc and same == count:
            return int(known.keys[at + 2 + count])
        at += 3 + count
    return -1
