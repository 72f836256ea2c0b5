"""How a search judges a position: a prior over its options, and what each seat can expect from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.arrays import GameTraits
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.features.observation import reward
from balancebook.engines.games.bots.interface import ask
from balancebook.engines.games.bots.learner.arrays import Workspace
from balancebook.engines.games.machine.control import CODE, MEMORY, RNG, Code, Memory, run, take
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import (
    WHOLE,
    Callback,
    Handle,
    handles,
    pointer_to,
    records,
    unpacked,
)
from balancebook.engines.jit.records import Vector
from balancebook.engines.jit.rng import Rng, random_below

_FLOATS = pointer_to(np.float64)


@dataclass(frozen=True)
class LeafEvaluator:
    # Given a world at a choice, it fills in a chance for each option.
    prior: Callback
    # Given a world and how many choices it may make, it fills in a return for each seat, from 1.
    # It gives how many it made, or -1 at a fault.
    evaluate: Callback


class _RolloutState(NamedTuple):
    traits: Vector[GameTraits]
    policy: Vector[Handle]


class _PolicyState(NamedTuple):
    policy: Vector[Handle]
    space: Workspace  # in which the policy leaves its chances


def _roll_out(
    state: _RolloutState, instructions: Code, world: Memory, rng: Rng, most: int, returns: Array
) -> int:
    """A game that has not ended by then is scored as it stands."""
    traits, policy = unpacked(state)
    code = records(instructions)
    choices = 0
    while True:
        allowed = world[r.AUTOPLAYS] = 0 if policy[0].function else max(most - choices, 0)
        status = run(code, world, rng, rng)
        choices += allowed - world[r.AUTOPLAYS]
        if status == r.OVER:
            break
        if status != r.AT_CHOICE:
            return -1
        if choices >= most:
            world[r.VERDICT] = r.BY_SCORE
            world[r.PC] = world[r.SCORING]
            continue
        option = ask(policy[0], code, world, rng)
        if option < 0:
            option = random_below(rng, world[r.OPTION_COUNT])
        take(code, world, world[world[r.OPTIONS] + option])
        choices += 1
    for seat in range(1, world[r.SEATS] + 1):
        returns[seat] = reward(world, traits[0], seat)
    return choices


def _even_prior(state: _RolloutState, code: Code, world: Memory, rng: Rng, chances: Array) -> int:
    for option in range(world[r.OPTION_COUNT]):
        chances[option] = 1 / world[r.OPTION_COUNT]
    return 0


def _policy_prior(state: _PolicyState, code: Code, world: Memory, rng: Rng, chances: Array) -> int:
    policy, space = unpacked(state)
    ask(policy[0], records(code), world, rng)
    for option in range(world[r.OPTION_COUNT]):
        chances[option] = 0
    weighing = space.weighing[0]
    for option in range(weighing.considered):
        chances[weighing.first_option + option * weighing.stride] = space.chances[option]
    return 0


def _prior(function: Callable[[Any, Code, Memory, Rng, Array], int], state: Any) -> Callback:
    return Callback(function, state, (CODE, MEMORY, RNG, _FLOATS))


def rollouts(features: Features, learner: Callback | None) -> LeafEvaluator:
    """It plays the game out: as this learner would, with its policy as the prior, or else at random."""
    state = _RolloutState(features.map.traits, handles(learner))
    evaluate = Callback(_roll_out, state, (CODE, MEMORY, RNG, WHOLE, _FLOATS))
    if not learner:
        return LeafEvaluator(_prior(_even_prior, state), evaluate)
    return LeafEvaluator(
        _prior(_policy_prior, _PolicyState(state.policy, learner.state.space)), evaluate
    )
