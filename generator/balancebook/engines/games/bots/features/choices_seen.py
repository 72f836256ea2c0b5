"""Keep track of the choices that each seat has made in the open, which hint at what it holds.

A choice between a few labels has a count for each. A choice of a number has the last one.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import A_NUMBER, A_PASS
from balancebook.engines.games.bots.interface import STARTED, STOPPED
from balancebook.engines.games.machine.control import Code, Memory
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.callbacks import unpacked
from balancebook.engines.jit.records import Record, Vector

_MOST_LABELS = 16


class Noted(Record):
    choice: int  # the label of its name
    option: int  # a label, A_NUMBER or A_PASS


class ChoicesSeen(NamedTuple):
    first: Array  # where they are kept in memory, seat by seat
    noted: Vector[Noted]


def choices_seen(program: Program, first: int) -> tuple[ChoicesSeen, list[Hashable]]:
    """With a name for each. There are none unless a player has a pile of their own to hide."""
    options: dict[str, dict[int, None]] = defaultdict(dict)
    seers = (program.memory[it.address + layout.SEERS] for it in program.piles)
    if program.seats > 1 and any(0 < it < ev.EVERYONE for it in seers):
        for site in (it for it in program.sites.values() if it.is_announced and not it.group):
            own = (A_NUMBER,) if site.labels is None else site.labels
            options[site.name] |= dict.fromkeys((*own, *[A_PASS] * site.may_pass))
    kept = [(name, it) for name, own in options.items() if len(own) <= _MOST_LABELS for it in own]
    noted = np.array([(program.labels.index(name), it) for name, it in kept], Noted.dtype)
    names: list[Hashable] = [(name, program.labels[it] if it >= 0 else it) for name, it in kept]
    return ChoicesSeen(np.array([first], np.int64), noted), names


def note_choices(state: ChoicesSeen, code: Code, m: Memory, moment: int, number: int) -> int:
    """An observer."""
    first, noted = unpacked(state)
    for cell in range(m[r.SEATS] * len(noted) if moment == STARTED else 0):
        m[first[0] + cell] = 0
    end = min(m[r.LOG_AT], m[r.LOG_END]) if moment == STOPPED else number
    for at in range(number, end, ev.EVENT_WIDTH):
        if m[at] == ev.CHOSE and m[at + 1] == ev.EVERYONE:
            option = A_PASS if m[at + 3] == layout.PASS else m[at + 3] if m[at + 4] else A_NUMBER
            for place in range(len(noted)):
                if noted[place].choice == m[at + 5] and noted[place].option == option:
                    cell = first[0] + (m[at + 2] - 1) * len(noted) + place
                    m[cell] = m[at + 3] if option == A_NUMBER else m[cell] + 1
    return 0
