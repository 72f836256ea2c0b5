"""Train a learner by playing games, within a budget of operations."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.arrays import CONSTANT
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.arrays import NOISE, Experience
from balancebook.engines.games.bots.learner.bot import LearnerBot

_RATE = 0.03
_FIRST_BATCH = 20
_FIRST_ENTROPY = 0.1
_LAST_ENTROPY = 0.01
_EXPLORATORY_MOVES_IN_A_GAME = 2.0
_LARGEST_EPSILON = 0.3
_MOMENTUM = 0.8
_MEMORY = 0.99
_UPDATES_BETWEEN_RESCALING = 10
# Plays a game for each seed, until it has done so much work. Gives the games played and the work done.
PlayBatch = Callable[[Array, int], tuple[int, int]]
# Seats a line-up. Its games raise DesignError at a fault.
SeatBots = Callable[[Sequence[Bot]], PlayBatch]


@dataclass(frozen=True)
class TrainingSchedule:
    operations: int
    games: int
    decisions: int
    updates: int
    start: float = 0.0  # how far through the schedule of rates it begins

    def shortened(self, share: float) -> "TrainingSchedule":
        """Fewer updates too, but not so few that the weights cannot move."""
        return TrainingSchedule(
            operations=round(share * self.operations),
            games=round(share * self.games),
            decisions=round(share * self.decisions),
            updates=math.ceil(share**0.5 * self.updates),
            start=self.start,
        )


def _rescale(trainee: LearnerBot, experience: Experience) -> None:
    """Centre and scale the features as they now come, and change the weights so that play stays the same."""
    features = trainee.features.count
    parameters = trainee.parameters
    weights = parameters.weights.reshape(-1, features)
    for rows, (sums, squares), centres, scales in zip(
        trainee.features.choices.values(),
        experience.moments.reshape(-1, 2, features).astype(float),
        parameters.centres.reshape(-1, features),
        parameters.scales.reshape(-1, features),
        strict=True,
    ):
        if sums[CONSTANT] < 20:
            continue
        means = sums / sums[CONSTANT]
        # A feature is a whole number, so one that hardly varies is not blown up.
        spreads = np.sqrt(np.maximum(squares / sums[CONSTANT] - means**2, 0) + (0.5 * scales) ** 2)
        means[CONSTANT] = 0
        spreads[CONSTANT] = 1
        own = weights[rows.start : rows.stop]
        own[:, CONSTANT] += (own * means).sum(1)
        own *= spreads
        centres += means / scales
        scales /= spreads
    experience.moments[:] = 0


def train(
    trainee: LearnerBot,
    line_ups: Sequence[PlayBatch],
    schedule: TrainingSchedule,
    rng: np.random.Generator,
) -> Iterator[int]:
    """It plays in each line-up by turns. Yields the games played, after each update."""
    parameters = trainee.parameters
    experience = trainee.experience
    assert experience
    counters = experience.counters[0]
    mean = np.zeros_like(parameters.weights)
    square = np.zeros_like(parameters.weights)
    games = work = batches = 0
    # Many features each moving by the full rate would throw the scores about.
    rate = _RATE * min(1.0, (16 / len(trainee.features.names)) ** 0.5)
    all_batches = schedule.updates * len(line_ups)
    most = max(schedule.games // all_batches, 1)
    batch = min(most, _FIRST_BATCH)
    for update in range(1, schedule.updates + 1):
        done = schedule.start + (1 - schedule.start) * update / schedule.updates
        counters.entropy = _FIRST_ENTROPY * (_LAST_ENTROPY / _FIRST_ENTROPY) ** done
        before = games
        for play in line_ups:
            batches += 1
            if (allowed := schedule.operations * batches // all_batches - work) > 0:
                more_games, more_work = play(rng.integers(0, 2**53, batch, np.uint64), allowed)
                games += more_games
                work += more_work
        if counters.decisions:
            games_for_a_decision = (games - before) / counters.decisions
            wanted = schedule.decisions / all_batches * games_for_a_decision
            batch = min(max(round(wanted), 1), most)
            counters.epsilon = min(
                _EXPLORATORY_MOVES_IN_A_GAME * games_for_a_decision, _LARGEST_EPSILON
            )
            gradients = experience.gradients / counters.decisions
            mean += (1 - _MOMENTUM) * (gradients - mean)
            square += (1 - _MEMORY) * (gradients**2 - square)
            size = np.sqrt(square / (1 - _MEMORY**update)) + 1e-4
            parameters.weights[:] += rate * (1.1 - done) * mean / size
            noise = (counters.squares / counters.decisions) ** 0.5 + 1e-3
            parameters.table[NOISE] += 0.3 * (noise - parameters.table[NOISE])
            experience.gradients[:] = 0
            counters.squares = 0.0
            counters.decisions = 0
        if update % _UPDATES_BETWEEN_RESCALING == 0 or update < 5:
            _rescale(trainee, experience)
        yield games
