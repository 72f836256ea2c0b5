"""One learner: trained by self-play, and then taught to do without something."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.arrays import Parameters, new_experience, new_parameters
from balancebook.engines.games.bots.learner.bot import LearnerBot
from balancebook.engines.games.bots.learner.training import SeatBots, TrainingSchedule, train

SELF_PLAY = TrainingSchedule(
    operations=600_000_000, games=300_000, decisions=1_000_000, updates=400
)
DOING_WITHOUT = TrainingSchedule(
    operations=40_000_000, games=15_000, decisions=35_000, updates=50, start=0.5
)
_OLD_EVIDENCE = 30  # the most results that the table keeps from before a ban
# The shares of its training at which a copy is kept, to show whether it was still improving.
STAGES = (0.1, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Learner:
    features: Features
    parameters: Parameters
    earlier: tuple[Parameters, ...]  # at each stage
    games: int

    @cached_property
    def bot(self) -> LearnerBot:
        return LearnerBot(self.features, self.parameters)

    def against_itself(self, other: Bot) -> list[list[Bot]]:
        """The other in each seat in turn."""
        seats = range(self.features.image.program.seats)
        return [[other if seat == own else self.bot for seat in seats] for own in seats]

    def banned(self, bans: Array) -> Parameters:
        """As it is, with something that it must not do at each site."""
        return self.parameters._replace(bans=bans)

    def taught_without(
        self, bans: Array, seat: SeatBots, schedule: TrainingSchedule, rng: np.random.Generator
    ) -> Parameters:
        """It plays on against the learner as it was."""
        parameters = deepcopy(self.banned(bans))
        counts = parameters.table[2::2]
        np.minimum(counts, _OLD_EVIDENCE, out=counts)
        trainee = LearnerBot(self.features, parameters, new_experience(parameters))
        for _ in train(trainee, list(map(seat, self.against_itself(trainee))), schedule, rng):
            pass
        return parameters


def self_taught(
    features: Features, seat: SeatBots, schedule: TrainingSchedule, rng: np.random.Generator
) -> Learner:
    parameters = new_parameters(features)
    trainee = LearnerBot(features, parameters, new_experience(parameters))
    play = seat([trainee] * features.image.program.seats)
    stages = [round(it * schedule.updates) for it in STAGES]
    earlier = []
    games = 0
    for update, games in enumerate(train(trainee, [play], schedule, rng), 1):  # noqa: B007
        if update in stages:
            earlier.append(deepcopy(parameters))
    return Learner(features, parameters, tuple(earlier), games)
