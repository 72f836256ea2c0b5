"""An observer that logs each choice's options, and which was taken."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import CHOOSING, observer_callback
from balancebook.engines.games.machine.control import Code, Memory, chooser, log
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Callback, records

# Nobody sees such an event, and the seat that chose is above the bits for those who do.
SEAT_SHIFT = 9


class _NoState(NamedTuple):
    nothing: Array


def _log_offers(state: _NoState, code: Code, m: Memory, moment: int, taken: int) -> int:
    for place in range(m[r.OPTION_COUNT] if moment == CHOOSING else 0):
        log(
            m,
            ev.OFFERED,
            chooser(records(code), m) << SEAT_SHIFT,
            m[r.PC],
            m[m[r.OPTIONS] + place],
            int(place == taken),
            place,
        )
    return 0


def offer_logger() -> Callback:
    return observer_callback(_log_offers, _NoState(np.zeros(0)))
