"""Learn from a few random games what sizes of number a game deals in, and what its measures cost."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import LEVEL_BITS, SEAT, ZERO
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.arrays import LearnerState, Policy
from balancebook.engines.games.bots.learner.bot import ENDLESS_PATIENCE, LearnerBot, copied
from balancebook.engines.games.bots.network.arrays import Input, new_network
from balancebook.engines.jit.records import Vector, blanks

# Plays a game for each seed, until it has done so much work. Gives their results, and the work done.
PlayBatch = Callable[[Array, int], tuple[Array, int]]
# Seats a line-up. Its games raise DesignError at a fault.
SeatBots = Callable[[Sequence[Bot]], PlayBatch]

_GAMES = 300
_OPERATIONS = 30_000_000
_OPERATIONS_FOR_MEASURES = 150  # in each afterstate
_OPERATIONS_FOR_THE_SCORE = 3_000
_SPREAD_TO_LEARN_SLOWLY = 2_500


@dataclass(frozen=True)
class Survey:
    features: Features  # without the measures that cost too much
    inputs: Vector[Input]
    usual_rows: float  # in one position


def _plain_inputs(features: Features) -> Any:
    inputs: Any = blanks(Input, len(features.names))
    inputs["family"] = -1
    inputs["family"][list(features.families)] = list(features.families.values())
    digests = (hashlib.blake2s(repr(it).encode(), digest_size=4).digest() for it in features.names)
    inputs["salt"] = np.frombuffer(b"".join(digests), "<u4") | 1
    return inputs


def _affordable(features: Features, state: LearnerState) -> Features:
    """The cheapest measures, and the first, which is the score unless that is fixed."""
    costs = state.costs / max(state.tally[0].afterstates, 1)
    order = 1 + np.argsort(costs[1:], kind="stable")
    measures: Any = features.map.measures[:].copy()
    measures["seats"][order[np.cumsum(costs[order]) > _OPERATIONS_FOR_MEASURES]] = 0
    measures["seats"][costs > _OPERATIONS_FOR_THE_SCORE] = 0
    return replace(features, map=features.map._replace(measures=measures))


def survey_of(features: Features, seat: SeatBots) -> Survey:
    """An input's origin is its average level, so that most inputs need no row."""
    inputs = _plain_inputs(features)
    network = new_network(inputs, np.random.default_rng(0))
    network.header[0].is_growing = True
    policy = copied(blanks(Policy, 1), temperature=1, recency=1, patience=ENDLESS_PATIENCE)
    bot = LearnerBot(features, network, policy)
    state = bot.new_state(learns=True)
    play = seat([replace(bot, state=state)] * features.image.program.seats)
    play(np.arange(_GAMES, dtype=np.uint64), _OPERATIONS)
    samples: Any = state.replay.samples
    rows = state.replay.rows[: state.replay.counters[0].rows]
    shares = np.bincount(rows) / (np.count_nonzero(samples["rows"]) or 1)
    keys: Any = network.rows
    numbers, levels = np.divmod(keys["key"][: len(shares)], 2**LEVEL_BITS)
    mean, square = (
        np.bincount(numbers, shares * (levels - ZERO) ** n, len(inputs)) for n in (1, 2)
    )
    inputs["origin"] = np.where(inputs["family"] < 0, np.round(mean), 0)
    inputs["spread"] = np.sqrt(np.maximum(square - mean**2, 0))
    if not features.image.program.traits.singles_out_a_seat:
        # Left to itself, it would come to play some seats better than others, and skew their shares.
        inputs["family"][SEAT] = -1
        inputs["spread"][SEAT] = _SPREAD_TO_LEARN_SLOWLY
    return Survey(_affordable(features, state), inputs, float(shares.sum()))
