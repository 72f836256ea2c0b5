"""Every bot against itself and against every other, each by the best method that fits."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Literal

import numpy as np

from balancebook.core.errors import refuse, under
from balancebook.core.stats.distribution import Outcome
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena, rotations
from balancebook.engines.arena.game import LineUp
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.program import Landmark, Program
from balancebook.engines.games.league.calculated import Calculated
from balancebook.engines.games.league.performance import Performance, measured
from balancebook.engines.games.league.simulated import Simulated, average_share
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.machine.endings import tally
from balancebook.engines.games.machine.games import Guide
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.rules.definition import Aim
from balancebook.engines.games.solving.best import Best, Unsolved, find_best
from balancebook.engines.games.solving.explorer import Room, explore
from balancebook.engines.games.solving.graph import Graph
from balancebook.engines.trials import Trials

Method = Literal["auto", "exact", "simulate"]
_FEWEST_GAMES, _OPERATIONS_FOR_A_PAIRING = 20, 1_000_000_000
# The estimate of a game's size is rough, so only one far past the limit is believed.
_FAR_PAST = 4


class League:
    """Nothing is worked out until it is asked for. Seats count from 1."""

    def __init__(
        self,
        program: Program,
        aim: Aim,
        method: Method,
        move_cap: int,
        trials: Trials,
        on_work: Callable[[float], None] = lambda operations: None,
    ) -> None:
        """With a `trials.count` of 0, slow games are played fewer times than quick ones."""
        self.program, self.aim, self.method, self._on_work = program, aim, method, on_work
        self.arena, self.simulator = (
            Arena(trials, on_work),
            Simulator(Image(program), move_cap, self._guide),
        )
        self.room = Room(limits.POSITIONS * (limits.WHEN_EXACT if method == "exact" else 1))
        self._calculated: dict[tuple[str, ...], Calculated | None] = {}
        self._simulated: dict[str, Simulated] = {}
        self._rotated: dict[tuple[str, str], dict[str, Value]] = {}

    @cached_property
    def graph(self) -> Graph | None:
        if self.simulator.least_positions() <= _FAR_PAST * self.room.positions:
            with suppress(OverBudget):
                graph = explore(self.simulator.image, self.room)
                self._on_work(1_000 * len(graph.target))
                return graph
            self._on_work(self.room.operations)
        if self.method == "exact":
            message = (
                f"the game is too large to solve: the limit is {self.room.positions:,} positions"
            )
            raise refuse(message, 'use `method = "auto"`, or try a shorter game', ("method",))
        return None

    @cached_property
    def best(self) -> Best | str:
        """Or the reason that there is none."""
        if not self.graph:
            return f"the game is too large to solve: the limit is {self.room.positions:,} positions"
        try:
            return find_best(self.graph, self.aim, self.room)
        except Unsolved as reason:
            return str(reason)

    def _guide(self) -> Guide:
        assert isinstance(self.best, Best)
        return self.best.guide

    def games(self, line_ups: list[LineUp]) -> int:
        """How many to simulate for a pairing."""
        for_a_game = self.simulator.operations(line_ups) // len(line_ups)
        games = self.arena.trials.count or min(
            max(_OPERATIONS_FOR_A_PAIRING // for_a_game, _FEWEST_GAMES), limits.USUAL_TRIALS
        )
        with under("trials"):
            self.arena.plan(games * for_a_game, "use fewer trials, or a lower `move_cap`")
        return games

    def simulated(self, bot: str) -> Simulated:
        if bot not in self._simulated:
            line_up = [bot] * self.program.seats
            self._simulated[bot] = Simulated(
                self.arena, self.simulator, line_up, self.games([line_up])
            )
        return self._simulated[bot]

    def _calculate(self, line_up: LineUp) -> Calculated | None:
        if self.method == "simulate" or not self.graph:
            return None
        if (key := tuple(line_up)) not in self._calculated:
            best = self.best if "best" in line_up else None
            assert not isinstance(best, str)
            try:
                self._calculated[key] = Calculated(
                    best.graph if best else self.graph,
                    line_up,
                    best,
                    lambda: self.simulated(key[0]).lengths,
                )
            except OverBudget:
                if self.method == "exact":
                    raise refuse(
                        "play goes round too often to be followed",
                        'use `method = "auto"`',
                        ("method",),
                    ) from None
                self._calculated[key] = None
        return self._calculated[key]

    def self_play(self, bot: str) -> Performance:
        return self._calculate([bot] * self.program.seats) or self.simulated(bot)

    def beats(self, bot: str, other: str) -> Value:
        if bot == other or self.program.seats == 1:
            return self.self_play(bot).chance(("any seat wins", 0))
        return self._pairing(bot, other)["win"]

    def finishes_ahead(self, bot: str, other: str) -> Value:
        if self.program.seats == 1:
            return Value.undefined("one player has nobody to finish ahead of")
        return self._pairing(bot, other)["ahead"]

    def _pairing(self, bot: str, other: str) -> dict[str, Value]:
        """`bot` takes each seat in turn, with `other` in the rest."""
        if (bot, other) not in self._rotated:
            seats = self.program.seats
            # With two seats one match serves both orders, whichever is asked for first.
            bot_first = seats > 2 or bot < other
            line_ups = rotations(*((bot, other) if bot_first else (other, bot)), seats)
            views = {(bot, other): list(range(1, seats + 1))[:: 1 if bot_first else -1]}
            if seats == 2:
                views[other, bot] = views[bot, other][::-1]
            self._rotated |= self._calculated_views(line_ups, views) or self._simulated_views(
                line_ups, views
            )
        return self._rotated[bot, other]

    def _calculated_views(
        self, line_ups: list[LineUp], views: dict[tuple[str, str], list[int]]
    ) -> dict[tuple[str, str], dict[str, Value]]:
        """A view gives the bot's seat in each line-up."""
        chances: dict[tuple[tuple[str, str], str], list[Value]] = {
            (it, name): [] for it in views for name in ("win", "ahead")
        }
        for place, line_up in enumerate(line_ups):
            if not (found := self._calculate(line_up)):
                return {}
            for (view, name), values in chances.items():
                values.append(found.chance((name, views[view][place])))
            del self._calculated[tuple(line_up)]  # it is large, and nothing else reads it
        return {
            view: {
                name: Value.of(sum(it.ends[0] for it in chances[view, name]) / len(line_ups))
                for name in ("win", "ahead")
            }
            for view in views
        }

    def _simulated_views(
        self, line_ups: list[LineUp], views: dict[tuple[str, str], list[int]]
    ) -> dict[tuple[str, str], dict[str, Value]]:
        seats = len(line_ups)
        by_deal = {(view, name): Counter[Outcome]() for view in views for name in ("win", "ahead")}
        for batch in self.arena.play(self.simulator, line_ups, -(-self.games(line_ups) // seats)):
            for (view, name), counts in by_deal.items():
                tops, bottoms = zip(
                    *(
                        measured(batch[:, n], seats, (name, seat))
                        for n, seat in enumerate(views[view])
                    ),
                    strict=True,
                )
                counts.update(tally((np.sum(tops, 0), np.sum(bottoms, 0))))
        seed = self.arena.trials.seed
        return {
            view: {
                name: average_share(by_deal[view, name], seats, seed) for name in ("win", "ahead")
            }
            for view in views
        }

    def unreached(self) -> tuple[list[Landmark], bool]:
        """The outermost blocks that no play reached, and whether that is every play or just those simulated."""
        graph = None if self.method == "simulate" else self.graph
        if not graph:
            self.simulated("random").capped  # noqa: B018  # it tries options that no strategy takes
        reached = graph.reached if graph else self.simulator.reached
        seen = {it.at for it in self.program.landmarks if reached[it.instruction]}
        missed = {it.at: it for it in self.program.landmarks if it.at not in seen}
        return [it for it in missed.values() if it.within not in missed], bool(graph)
