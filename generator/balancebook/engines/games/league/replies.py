"""The most that one player can get against a bot in every other seat, where that can be calculated."""

from collections.abc import Callable
from contextlib import suppress

from balancebook.core.lazy import lazy
from balancebook.core.numbers import Number
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.bots.constants import MOST_OPTIONS
from balancebook.engines.games.league import learned_policy
from balancebook.engines.games.league.calculated import policy_of
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.league.pooled import pooled
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import Aim
from balancebook.engines.games.solving import reply
from balancebook.engines.games.solving.best import Best
from balancebook.engines.games.solving.imperfect_information.tree import Tree, unfolded
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.explorer import GraphLimits, explore
from balancebook.engines.games.solving.listing.graph import GameGraph


class Replies:
    def __init__(
        self, graph: GameGraph, best: Callable[[], Best | str], learners: Learners
    ) -> None:
        self._graph = graph
        self._best = best
        self._learners = learners
        self._seats = range(1, graph.image.program.seats + 1)

    @lazy
    def _tree(self) -> Tree | None:
        """For a game with secrets."""
        if isinstance(best := self._best(), Best):
            return best.tree
        if not self._graph.has_loops and len(self._seats) <= 2:
            with suppress(OverBudget):
                room = GraphLimits(limits.POSITIONS // 8)
                return unfolded(
                    explore(self._graph.image, room, observes=True), limits.POSITIONS // 8
                )
        return None

    def _average(self, policy: Array, aim: Aim, is_even: bool) -> Number:
        if self._graph.has_secrets:
            assert self._tree
            return sum(reply.in_tree(self._tree, policy, aim, it) for it in self._seats) / len(
                self._seats
            )
        return sum(
            reply.in_graph(self._graph, policy, aim, it, is_even) for it in self._seats
        ) / len(self._seats)

    @property
    def _knows_the_learner(self) -> bool:
        """Whether a position or a history is all that its chances depend on."""
        graph = self._graph
        memory = graph.image.program.memory
        if graph.degree[graph.actor > CHANCE].max(initial=0) > MOST_OPTIONS:
            return False
        piles = (it.address for it in graph.image.program.piles)
        recalls_an_order = any(
            memory[it + layout.ROW] and not memory[it + layout.SEERS] for it in piles
        )
        recalls_choices = len(self._learners.survey.features.map.choices_seen.noted) > 0
        return graph.has_secrets or not (recalls_an_order or recalls_choices)

    def _to_the_learner(self, aim: Aim) -> Value:
        def to_one(number: int) -> Value:
            learner = self._learners.trained[number]
            if self._graph.has_secrets:
                assert self._tree
                policy = learned_policy.in_tree(self._tree, learner)
            else:
                policy = learned_policy.in_graph(self._graph, learner)
            found = float(self._average(policy, aim, is_even=False))
            return Value(found, "simulated", (found, found), seed=self._learners.seed)

        return pooled(self._learners.each(to_one), is_chance=aim == "win")

    def to(self, bot: str, aim: Aim) -> Value | None:
        """On average over the seats. It is None if it cannot be calculated."""
        graph = self._graph
        if bot == "search" or graph.dropped or (graph.has_secrets and not self._tree):
            return None
        with suppress(OverBudget):
            if bot == "learner" and len(self._seats) > 1:
                return self._to_the_learner(aim) if self._knows_the_learner else None
            if len(self._seats) == 1:
                bot = "random"  # there is no other seat for it to take
            best = self._best() if bot == "best" else None
            assert not isinstance(best, str)
            graph = self._tree.graph if graph.has_secrets and self._tree else graph
            strategies = graph.image.program.strategies
            # A strategy that may meet a fault has no policy there.
            if (
                bot in strategies
                and (graph.decision[graph.actor > CHANCE, strategies.index(bot)] < -1).any()
            ):
                return None
            policy = policy_of(graph, [bot] * len(self._seats), best)
            found = self._average(
                policy, aim, is_even=not best or (not graph.has_loops and best.is_even)
            )
            return Value.of(
                min(max(found, 0.0), 1.0) if isinstance(found, float) and aim == "win" else found
            )
        return None
