"""The search as a `Bot`."""

from dataclasses import dataclass, replace

import numpy as np

from balancebook.engines.games import limits
from balancebook.engines.games.bots.interface import Agent, chooser_callback
from balancebook.engines.games.bots.learner.bot import LearnerBot
from balancebook.engines.games.bots.search import tree
from balancebook.engines.games.bots.search.evaluators import rollouts
from balancebook.engines.games.bots.worlds import new_world, world_observers
from balancebook.engines.jit.callbacks import handles
from balancebook.engines.jit.records import blanks

_MOST_EDGES = 2_000_000


@dataclass(frozen=True, eq=False)
class SearchBot:
    learner: LearnerBot  # it chooses wherever the search cannot look ahead
    budget: int
    is_guided: bool = True  # by the learner; otherwise it plays out at random
    most_work: int = limits.OPERATIONS_IN_A_GAME
    name: str = "search"

    def agent(self) -> Agent:
        features = self.learner.features
        learner = self.learner.agent()
        evaluator = rollouts(features, learner.choose if self.is_guided else None)
        counters = blanks(tree.SearchCounters, 1)
        counters[0].budget = self.budget
        counters[0].most_work = self.most_work
        edges = min(32 * self.budget, _MOST_EDGES) + limits.OPTIONS
        # Each node takes a choice from the budget and at least two edges, so the table never fills.
        nodes = 1 << min(3 * self.budget + 2 * limits.PLAYERS, edges).bit_length()
        state = tree.SearchState(
            feature_map=features.map,
            seen=features.observation(),
            world=new_world(features),
            callbacks=handles(evaluator.prior, evaluator.evaluate, learner.choose),
            counters=counters,
            nodes=blanks(tree.SearchNode, nodes),
            edges=blanks(tree.SearchEdge, edges),
            path=blanks(tree.SearchStep, tree.DEEPEST),
            priors=np.empty(limits.OPTIONS),
            returns=np.zeros(limits.PLAYERS + 1),
        )
        return replace(
            learner,
            choose=chooser_callback(tree.search, state, "the search"),
            observers=(*learner.observers, *world_observers(features, state.world)),
            helpers=(learner.choose, evaluator),
        )
