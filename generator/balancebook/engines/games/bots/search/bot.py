"""The search as a `Bot`."""

from dataclasses import dataclass, replace

import numpy as np

from balancebook.engines.games import limits
from balancebook.engines.games.bots.interface import Agent, chooser_callback
from balancebook.engines.games.bots.learner.bot import LearnerBot
from balancebook.engines.games.bots.search import root, tree
from balancebook.engines.games.bots.search.evaluators import evaluator
from balancebook.engines.games.bots.worlds import new_world, world_observers
from balancebook.engines.jit.callbacks import handles
from balancebook.engines.jit.records import blanks

_MOST_EDGES = 2_000_000


@dataclass(frozen=True, eq=False)
class SearchBot:
    learner: LearnerBot  # it chooses wherever the search cannot look ahead
    budget: int
    is_guided: bool = True  # by the learner's network; otherwise it plays out at random
    most_work: int = 10 * limits.OPERATIONS_IN_A_GAME
    name: str = "search"

    def agent(self) -> Agent:
        features = self.learner.features
        learner = self.learner.agent()
        judge = evaluator(self.learner, self.is_guided)
        counters = blanks(tree.SearchCounters, 1)
        counters[0].budget = self.budget
        counters[0].most_work = self.most_work
        counters[0].error = judge.error
        edges = min(64 * self.budget, _MOST_EDGES) + limits.OPTIONS
        state = tree.SearchState(
            feature_map=features.map,
            world=new_world(features),
            callbacks=handles(judge.identify, judge.rate, judge.finish, learner.choose),
            counters=counters,
            # Each node has at least two edges, so the table never fills.
            nodes=blanks(tree.SearchNode, 1 << edges.bit_length()),
            edges=blanks(tree.SearchEdge, edges),
            path=blanks(tree.SearchStep, tree.DEEPEST),
            candidates=blanks(tree.Candidate, root.MOST_CANDIDATES),
            utilities=np.empty(limits.OPTIONS),
            chances=np.empty(limits.OPTIONS),
            returns=np.zeros(limits.PLAYERS + 1),
            luck=np.zeros(1, np.uint64),
        )
        return replace(
            learner,
            choose=chooser_callback(root.search, state, "the search"),
            observers=(*learner.observers, *world_observers(features, state.world)),
            helpers=(learner.choose, judge),
        )
