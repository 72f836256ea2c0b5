"""How a search judges positions: by a learner's network, or by playing on at random."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import PROGRESS
from balancebook.engines.games.bots.features.arrays import Dimensions
from balancebook.engines.games.bots.learner.bot import LearnerBot, Rater, hash_of_view, rate
from balancebook.engines.games.bots.learner.results import utility_of_ending
from balancebook.engines.games.bots.network.arrays import Header
from balancebook.engines.games.machine.control import CODE, MEMORY, RNG, Code, Memory, run
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import WHOLE, Callback, pointer_to, records, unpacked
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import Rng

_FLOATS = pointer_to(np.float64)
_NETWORK_ERROR = 0.025


@dataclass(frozen=True)
class Evaluator:
    """Each callback is given a world."""

    # At a choice, it gives a hash of what that seat sees.
    identify: Callback
    # At a choice, it fills in each option's utility, and its chance of being taken.
    rate: Callback
    # It may make so many more choices at random. Then it fills in each seat's utility, from 1, if the
    # game is over or it has no faith in its ratings. It gives how many it made, or -1 at a fault.
    finish: Callback
    error: float  # how far out its ratings may be, or 0 if they say nothing
    helper: Callback


class _State(NamedTuple):
    rater: Rater
    dimensions: Vector[Dimensions]
    header: Vector[Header]


def _identify(state: _State, code: Code, world: Memory, rng: Rng) -> int:
    return hash_of_view(unpacked(state).rater, code, world, rng)


def _rate(
    state: _State, code: Code, world: Memory, rng: Rng, utilities: Array, chances: Array
) -> int:
    rate(unpacked(state).rater, code, world, rng, utilities, chances)
    return 0


def _rate_alike(
    state: _State, code: Code, world: Memory, rng: Rng, utilities: Array, chances: Array
) -> int:
    for option in range(world[r.OPTION_COUNT]):
        utilities[option] = 0
        chances[option] = 1 / world[r.OPTION_COUNT]
    return 0


def _finish(
    state: _State, instructions: Code, world: Memory, rng: Rng, most: int, utilities: Array
) -> int:
    """A game that has not ended by then is scored as it stands."""
    rater, dimensions, header = unpacked(state)
    code = records(instructions)
    world[r.AUTOPLAYS] = most
    world[r.LOG_END] = 0
    status = run(code, world, rng, rng)
    choices = most - world[r.AUTOPLAYS]
    world[r.AUTOPLAYS] = 0
    if status == r.AT_CHOICE:
        world[r.VERDICT] = r.BY_SCORE
        world[r.PC] = world[r.SCORING]
        status = run(code, world, rng, rng)
    if status != r.OVER:
        return -1
    for seat in range(1, world[r.SEATS] + 1):
        utilities[seat] = utility_of_ending(
            dimensions[0], header[0], rater.policy[0], world, seat, world[r.LENGTH]
        )
    return choices


def evaluator(learner: LearnerBot, uses_network: bool) -> Evaluator:
    rater, helper = learner.rater()
    if learner.features.map.dimensions[0].is_one_side:
        # How long a game has left is no measure between positions of different turns.
        rater.policy[0].mixture[PROGRESS] = 0
    state = _State(rater, learner.features.map.dimensions, learner.network.header)
    return Evaluator(
        identify=Callback(_identify, state, (CODE, MEMORY, RNG)),
        rate=Callback(
            _rate if uses_network else _rate_alike, state, (CODE, MEMORY, RNG, _FLOATS, _FLOATS)
        ),
        finish=Callback(_finish, state, (CODE, MEMORY, RNG, WHOLE, _FLOATS)),
        error=_NETWORK_ERROR if uses_network else 0.0,
        helper=helper,
    )
