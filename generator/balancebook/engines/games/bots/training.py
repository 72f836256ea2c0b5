"""Train a brain by playing games, within a budget of operations."""

import math
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.layout import CONSTANT, NOISE, Brain, Desk
from balancebook.engines.games.bots.minds import Minds
from balancebook.engines.games.bots.view import Outline
from balancebook.engines.games.play.player import Player, Seating

_RATE = 0.03
_FIRST_BATCH = 20
_FIRST_ENTROPY = 0.1
_LAST_ENTROPY = 0.01
_SLIPS_IN_A_GAME = 2.0
_MOST_SLIPS = 0.3
_MOMENTUM = 0.8
_MEMORY = 0.99
_UPDATES_BETWEEN_RESCALING = 10
# Plays a batch, and raises DesignError at a fault.
Play = Callable[[Player, Array], Array]


@dataclass(frozen=True)
class Course:
    operations: int
    games: int
    decisions: int
    updates: int
    start: float = 0.0  # how far through the schedule of rates it begins

    def shortened(self, share: float) -> "Course":
        """Fewer updates too, but not so few that the weights cannot move."""
        operations, games, decisions = (
            round(share * it) for it in (self.operations, self.games, self.decisions)
        )
        return Course(
            operations, games, decisions, math.ceil(share**0.5 * self.updates), self.start
        )


def copy_of(brain: Brain) -> Brain:
    return deepcopy(brain)


def _rescale(outline: Outline, brain: Brain, desk: Desk) -> None:
    """Centre and scale the features as they now come, and change the weights so that play stays the same."""
    features = outline.view.sizes[0].features
    weights = brain.weights.reshape(-1, features)
    moments = desk.moments.reshape(-1, 2, features).astype(float)
    for rows, (sums, squares), centres, scales in zip(
        outline.choices.values(),
        moments,
        *(it.reshape(-1, features) for it in (brain.centres, brain.scales)),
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
    desk.moments[:] = 0


def train(
    outline: Outline, seatings: list[Seating], course: Course, rng: np.random.Generator, play: Play
) -> Iterator[int]:
    """The pupil of these seatings learns, in each by turns. Yields the games played, after each update."""
    minds = seatings[0].minds
    assert isinstance(minds, Minds)
    brain = minds.other
    player = Player(seatings[0])
    desk = player.desk
    table = player.table
    thought = player.desk.thought[0]
    table.learns = True
    mean = np.zeros_like(brain.weights)
    square = np.zeros_like(brain.weights)
    games = 0
    # Many features each moving by the full rate would throw the scores about.
    rate = _RATE * min(1.0, (16 / len(outline.features)) ** 0.5)
    most = max(course.games // course.updates // len(seatings), 1)
    batch = min(most, _FIRST_BATCH)
    for update in range(1, course.updates + 1):
        done = course.start + (1 - course.start) * update / course.updates
        thought.entropy = _FIRST_ENTROPY * (_LAST_ENTROPY / _FIRST_ENTROPY) ** done
        before = games
        for place, seating in enumerate(seatings, 1):
            table.most_work = (
                course.operations
                * ((update - 1) * len(seatings) + place)
                // (course.updates * len(seatings))
            )
            if table.work < table.most_work:
                player.seating = seating
                games += len(play(player, rng.integers(0, 2**53, batch, np.uint64)))
        if thought.decisions:
            wanted = (
                course.decisions
                / course.updates
                / len(seatings)
                * (games - before)
                / thought.decisions
            )
            batch = min(max(round(wanted), 1), most)
            thought.slips = min(
                _SLIPS_IN_A_GAME * (games - before) / thought.decisions, _MOST_SLIPS
            )
            slopes = desk.slopes / thought.decisions
            mean += (1 - _MOMENTUM) * (slopes - mean)
            square += (1 - _MEMORY) * (slopes**2 - square)
            size = np.sqrt(square / (1 - _MEMORY**update)) + 1e-4
            brain.weights[:] += rate * (1.1 - done) * mean / size
            noise = (thought.squares / thought.decisions) ** 0.5 + 1e-3
            brain.table[NOISE] += 0.3 * (noise - brain.table[NOISE])
            desk.slopes[:] = 0
            thought.squares = 0.0
            thought.decisions = 0
        if update % _UPDATES_BETWEEN_RESCALING == 0 or update < 5:
            _rescale(outline, brain, desk)
        yield games
