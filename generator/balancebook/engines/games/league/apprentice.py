"""One learner part-way through its training, between two jobs."""

from typing import NamedTuple

from balancebook.engines.games.bots.learner.arrays import Policy
from balancebook.engines.games.bots.learner.bot import LearnerBot, copied
from balancebook.engines.games.bots.learner.survey import Survey
from balancebook.engines.games.bots.learner.training import Paused, Trainee
from balancebook.engines.games.bots.network.arrays import Network, copy_of
from balancebook.engines.jit.records import Vector


class Stage(NamedTuple):
    """What it knew at a checkpoint."""

    network: Network
    policy: Vector[Policy]

    def bot(self, survey: Survey) -> LearnerBot:
        """A copy, since arrays that came from another machine may be read-only and not aligned."""
        network = copy_of(self.network._replace(inputs=self.network.inputs[:].copy()), False)
        return LearnerBot(survey.features, network, copied(self.policy))


class Standing(NamedTuple):
    """What decides whether to go on. Each is as in `Trainee`."""

    work: int
    games: int
    familiarity: float
    samples_for_an_entry: float
    leans_on_its_table: bool
    mixes: bool
    has_doubts: bool


class Apprentice(NamedTuple):
    paused: Paused
    stages: tuple[Stage, ...]  # the latest last
    standing: Standing

    @staticmethod
    def of(trainee: Trainee, earlier: tuple[Stage, ...]) -> "Apprentice":
        paused = trainee.paused()
        # A network is large, so the stage shares this copy.
        stage = Stage(paused.network, trainee.policy_for_play())
        standing = Standing(*(getattr(trainee, it) for it in Standing._fields))
        return Apprentice(paused, (*earlier, stage), standing)
