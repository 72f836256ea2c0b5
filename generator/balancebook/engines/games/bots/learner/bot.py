"""A learner as a `Bot`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.arrays import FeatureMap
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.features.observation import observe
from balancebook.engines.games.bots.interface import (
    ENDED,
    Agent,
    chooser_callback,
    observer_callback,
)
from balancebook.engines.games.bots.learner import bans
from balancebook.engines.games.bots.learner.arrays import (
    AT_RANDOM,
    NO_BAN,
    Experience,
    Parameters,
    Workspace,
    new_experience,
    new_workspace,
)
from balancebook.engines.games.bots.learner.gradient import explore, learn, record
from balancebook.engines.games.bots.learner.policy import sampled, weigh_options
from balancebook.engines.games.bots.worlds import World, new_world, world_observers
from balancebook.engines.games.machine.control import ANY_OPTION, Code, Memory, chooser
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.rng import Rng


class LearnerState(NamedTuple):
    feature_map: FeatureMap
    parameters: Parameters
    space: Workspace
    experience: Experience
    world: World  # these are for looking ahead to a banned option
    path: Array
    may_be_cornered: Array


def _choose(state: LearnerState, instructions: Code, m: Memory, rng: Rng) -> int:
    if m[r.OPTION_COUNT] == 1:
        return ANY_OPTION
    feature_map, parameters, space, experience, world, path, may_be_cornered = unpacked(state)
    code = records(instructions)
    weighing = space.weighing[0]
    learns = experience.counters[0].is_learning
    weighing.key = observe(code, m, feature_map, space.seen)
    weigh_options(code, m, feature_map, parameters, space, rng, learns)
    while True:
        taken = sampled(space, rng)
        is_exploratory = False
        if learns:
            taken, is_exploratory = explore(space, experience, taken, rng)
        option = weighing.first_option + taken * weighing.stride
        if not may_be_cornered[0]:
            break
        if not bans.leads_to_ban(code, m, feature_map, parameters.bans, world, path, rng, option):
            break
        if not bans.rule_out(space, taken):
            break
    if learns:
        record(
            m, feature_map, parameters, space, experience, chooser(code, m), taken, is_exploratory
        )
    return option


def _learn_at_the_end(state: LearnerState, code: Code, m: Memory, moment: int, number: int) -> int:
    if moment == ENDED:
        own = unpacked(state)
        learn(m, own.feature_map, own.parameters, own.experience)
    return 0


@dataclass(frozen=True, eq=False)
class LearnerBot:
    features: Features
    parameters: Parameters
    experience: Experience | None = None  # if it is in training, on one thread
    name: str = "learner"

    @property
    def _may_be_cornered(self) -> bool:
        """Whether one choice could lead to another that offers only what it is barred from."""
        sites = self.features.image.program.sites.values()
        return any(
            ban not in (NO_BAN, AT_RANDOM) and not site.is_together and not site.may_pass
            for ban, site in zip(self.parameters.bans.tolist(), sites, strict=True)
        )

    def agent(self) -> Agent:
        features = self.features
        looks_ahead = self._may_be_cornered
        world = new_world(features) if looks_ahead else World(*np.zeros((3, 0), np.int64))
        state = LearnerState(
            features.map,
            self.parameters,
            new_workspace(features),
            self.experience or new_experience(),
            world,
            np.zeros(bans.PATH_CELLS, np.int64),
            np.array([looks_ahead], np.int64),
        )
        observers = [*features.recall_observers]
        observers += world_observers(features, world) if looks_ahead else ()
        observers += [observer_callback(_learn_at_the_end, state)] if self.experience else []
        return Agent(
            chooser_callback(_choose, state, "the learner"),
            tuple(observers),
            features.bot_cells,
            reads_log=bool(features.recall_observers),
        )
