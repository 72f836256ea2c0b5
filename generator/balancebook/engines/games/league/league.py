"""Every bot against itself and against every other, each by the best method that fits."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from balancebook.core.errors import refuse, under
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena, rotations
from balancebook.engines.arena.game import LineUp
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.bots.search.bot import SearchBot
from balancebook.engines.games.league import pairings
from balancebook.engines.games.league.calculated import Calculated
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.league.pairings import HeadToHead
from balancebook.engines.games.league.performance import Performance
from balancebook.engines.games.league.pooled import Pooled
from balancebook.engines.games.league.simulated import Simulated
from balancebook.engines.games.league.simulator import LEARNED_BOTS, Simulator
from balancebook.engines.games.league.solvability import Unlisted, list_game
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program.program import Aim, Landmark, Program
from balancebook.engines.games.solving.best import Best, Unsolved, find_best
from balancebook.engines.games.solving.best_bot import BestBot
from balancebook.engines.games.solving.listing.explorer import GraphLimits
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.trials import Trials

_FEWEST_GAMES = 40
_OPERATIONS_FOR_A_PAIRING = 400_000_000
_GAMES_FOR_A_PILOT = 2_000


@dataclass(frozen=True)
class LeagueSettings:
    aim: Aim
    method: Literal["auto", "exact", "simulate"]
    move_cap: int
    search_budget: int


class GameLeague:
    """Nothing is worked out until it is asked for. Seats count from 1."""

    def __init__(
        self,
        program: Program,
        settings: LeagueSettings,
        trials: Trials,
        on_work: Callable[[float], None] = lambda operations: None,
    ) -> None:
        """With a `trials.count` of 0, slow games are played fewer times than quick ones."""
        self.program = program
        self.settings = settings
        self._on_work = on_work
        self.arena = Arena(trials, on_work)
        self.simulator = Simulator(Image(program), settings.move_cap)
        self.learners = Learners(self.simulator, settings.aim, trials, on_work)
        self._self_play: dict[str, Performance] = {}
        self._simulated: dict[str, Pooled] = {}
        self._pairings: dict[tuple[str, str], HeadToHead] = {}
        self._pilot: int | None = None

    def pilot(self, number: int) -> "GameLeague":
        """With other deals and just one of the learners. It shares all that was solved or trained."""
        found = copy(self)
        trials = self.arena.trials
        found.arena = Arena(
            replace(trials, stream=f"{trials.stream} pilot {number}"), self._on_work
        )
        found._pilot = number
        found._simulated = {}
        found._self_play = {
            bot: it for bot, it in self._self_play.items() if isinstance(it, Calculated)
        }
        found._pairings = {bots: it for bots, it in self._pairings.items() if not it.wins.interval}
        return found

    @cached_property
    def _listing(self) -> GameGraph | Unlisted:
        is_exact = self.settings.method == "exact"
        found = list_game(self.simulator, self.settings.aim, is_exact, self._on_work)
        if is_exact and isinstance(found, Unlisted):
            raise refuse(found.reason, 'use `method = "auto"`, or try a shorter game', ("method",))
        return found

    @property
    def graph(self) -> GameGraph | None:
        return self._listing if isinstance(self._listing, GameGraph) else None

    @cached_property
    def best(self) -> Best | str:
        """Or the reason that there is none."""
        if isinstance(self._listing, Unlisted):
            return self._listing.reason
        is_large = self.settings.method == "exact" or self._listing.positions > limits.POSITIONS
        most = GraphLimits(limits.MOST_POSITIONS if is_large else limits.POSITIONS)
        try:
            return find_best(self._listing, self.settings.aim, most)
        except Unsolved as reason:
            return str(reason)

    @cached_property
    def _with_learners(self) -> list[tuple[Arena, Simulator]]:
        """Each learner plays its own deals."""
        trials = self.arena.trials
        is_guided = self.learners.beats_random
        found = []
        for number, it in enumerate(self.learners.trained):
            arena = Arena(replace(trials, stream=f"{trials.stream} {number}"), self._on_work)
            search = SearchBot(it.bot, self.settings.search_budget, is_guided)
            found.append((arena, self.simulator.with_bots({"learner": it.bot, "search": search})))
        return found

    def _places(self, line_up: LineUp) -> list[tuple[Arena, Simulator]]:
        """Those that can seat these bots."""
        has_learners = LEARNED_BOTS & {*line_up}
        found = self._with_learners if has_learners else [(self.arena, self.simulator)]
        if "best" not in line_up:
            return found
        assert isinstance(self.best, Best)
        return [(arena, it.with_bots({"best": BestBot(self.best)})) for arena, it in found]

    def seating(self, line_up: LineUp) -> Seating:
        return self._places(line_up)[0][1].seating(line_up)

    def _venues(self, line_ups: list[LineUp]) -> tuple[list[tuple[Arena, Simulator]], int]:
        """Where to simulate a pairing, and how many deals in each place."""
        venues = self._places(line_ups[0])
        for_a_game = max(simulator.operations(line_ups) for _, simulator in venues) // len(line_ups)
        games = self.arena.trials.count or min(
            max(_OPERATIONS_FOR_A_PAIRING // for_a_game, _FEWEST_GAMES), limits.USUAL_TRIALS
        )
        if self._pilot is not None:
            # A learner plays as many games as it did, so that its own luck weighs as much as it did.
            games = -(-games // len(venues)) if venues[1:] else min(games, _GAMES_FOR_A_PILOT)
            venues = [(self.arena, venues[self._pilot % len(venues)][1])]
        with under("trials"):
            self.arena.plan(
                games * for_a_game, "use fewer trials, or a lower `move_cap` or `search_budget`"
            )
        return venues, -(-games // len(line_ups) // len(venues))

    def simulated(self, bot: str) -> Pooled:
        if bot not in self._simulated:
            line_up = [bot] * self.program.seats
            venues, games = self._venues([line_up])
            self._simulated[bot] = Pooled([Simulated(*it, line_up, games) for it in venues])
        return self._simulated[bot]

    def _calculated(self, line_up: LineUp) -> Calculated | None:
        if LEARNED_BOTS & {*line_up} or self.settings.method == "simulate" or not self.graph:
            return None
        dropped = {it.variable.name for it in self.graph.dropped}
        if any(dropped & self.program.strategies_read.get(it, set()) for it in line_up):
            return None
        best = self.best if "best" in line_up else None
        assert not isinstance(best, str)
        with suppress(OverBudget):
            graph = best.graph if best else self.graph
            return Calculated(graph, line_up, best, lambda: self.simulated(line_up[0]))
        if self.settings.method == "exact":
            raise refuse(
                "play goes round too often to be followed", 'use `method = "auto"`', ("method",)
            )
        return None

    def self_play(self, bot: str) -> Performance:
        if bot not in self._self_play:
            self._self_play[bot] = self._calculated([bot] * self.program.seats) or self.simulated(
                bot
            )
        return self._self_play[bot]

    def beats(self, bot: str, other: str) -> Value:
        if bot == other or self.program.seats == 1:
            return self.self_play(bot).chance(("any seat wins", 0))
        return self.pairing(bot, other).wins

    def pairing(self, bot: str, other: str) -> HeadToHead:
        """`bot` takes each seat in turn, with `other` in the rest."""
        seats = self.program.seats
        aim = self.settings.aim
        if (bot, other) not in self._pairings:
            # With two seats one match serves both orders, whichever is asked for first.
            orders = sorted([(bot, other), (other, bot)]) if seats == 2 else [(bot, other)]
            line_ups = rotations(*orders[0], seats)
            sides = [tuple(range(1, seats + 1)), (2, 1)][: len(orders)]
            found = pairings.calculated(self._calculated, line_ups, sides, aim)
            if not found:
                venues, deals = self._venues(line_ups)
                parts = [pairings.simulated(*it, line_ups, sides, aim, deals) for it in venues]
                found = list(map(pairings.pooled_pairing, zip(*parts, strict=True)))
            self._pairings |= dict(zip(orders, found, strict=True))
        return self._pairings[bot, other]

    def unreached(self) -> tuple[list[Landmark], bool]:
        """The outermost blocks that no play reached, and whether that is every play or just those simulated."""
        graph = None if self.settings.method == "simulate" else self.graph
        if not graph:
            self.simulated("random").chance(
                ("capped", 0)
            )  # it tries options that no other bot takes
        reached = graph.reached if graph else self.simulator.image.reached
        seen = {it.at for it in self.program.landmarks if reached[it.instruction]}
        missed = {it.at: it for it in self.program.landmarks if it.at not in seen}
        return [it for it in missed.values() if it.within not in missed], bool(graph)
