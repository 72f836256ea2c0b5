"""Every bot against itself and against every other, each by the best method that fits."""

from collections.abc import Callable, Sequence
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
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.training import Trainee
from balancebook.engines.games.bots.search.bot import SearchBot
from balancebook.engines.games.league import pairings
from balancebook.engines.games.league.calculated import Calculated
from balancebook.engines.games.league.edges.estimates import Edges
from balancebook.engines.games.league.learners import Keep, Learners
from balancebook.engines.games.league.losses import Losses
from balancebook.engines.games.league.pairings import HeadToHead, Reply
from balancebook.engines.games.league.performance import Performance
from balancebook.engines.games.league.pooled import Pooled, pooled
from balancebook.engines.games.league.replies import Replies
from balancebook.engines.games.league.simulated import Simulated
from balancebook.engines.games.league.simulator import LEARNED_BOTS, REPLY, Simulator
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
# Learners are slow, and the verdicts rest on them. So these are shares of what one took to train.
_EFFORT_FOR_A_PAIRING = 0.25
_EFFORT_FOR_SELF_PLAY = 0.5
_EFFORT_FOR_A_LESSER_PAIRING = 0.04  # with `random`, or a reply to any bot but the learner
_EFFORT_FOR_A_REPLY = 0.012
_EFFORT_FOR_A_REPLY_TO_THE_LEARNER = 0.06
_GAMES_FOR_A_PILOT = 2_000
# How far a seat's share may be out. Past the second, the most learners would not make it steady.
_STEADY, _HOPELESS = 0.03, 0.06
_MORE_LEARNERS = 2  # at a time
_MOST_LEARNERS = 8
# A seat's share is then good to about a point. It plays so many if this larger share allows.
_GAMES_FOR_SELF_PLAY = 8_000
_MOST_EFFORT_FOR_SELF_PLAY = 1.3


@dataclass(frozen=True)
class LeagueSettings:
    aim: Aim
    method: Literal["auto", "exact", "simulate"]
    move_cap: int
    search_budget: int
    training: float = 1


class GameLeague:
    """Nothing is worked out until it is asked for. Seats count from 1."""

    def __init__(
        self,
        program: Program,
        settings: LeagueSettings,
        trials: Trials,
        on_work: Callable[[float], None] = lambda operations: None,
        keep: Keep = lambda key, make: make(),
        origin: "GameLeague | None" = None,
    ) -> None:
        """With a `trials.count` of 0, slow games are played fewer times than quick ones.

        Its learners start from those of the `origin`.
        """
        self.program = program
        self.settings = settings
        self._on_work = on_work
        self.arena = Arena(trials, on_work)
        self.simulator = Simulator(Image(program), settings.move_cap)
        self.learners: Learners = Learners(
            self.simulator,
            settings.aim,
            settings.training,
            trials,
            on_work,
            keep,
            origin.learners if origin else None,
        )
        self.losses = Losses(self.learners)
        self._trained_replies: dict[tuple[str, Aim], list[Bot]] = {}
        self._calculated_replies: dict[tuple[str, Aim], Value | None] = {}
        self._simulated_replies: dict[tuple[str, Aim], Reply] = {}
        self._self_play: dict[str, Performance] = {}
        self._simulated: dict[str, Pooled] = {}
        self._pairings: dict[tuple[str, str], HeadToHead] = {}
        self._pilot: int | None = None

    @cached_property
    def edges(self) -> Edges:
        return Edges(self.learners)

    def _arena_for(self, name: str) -> Arena:
        """With deals of its own."""
        trials = self.arena.trials
        return Arena(replace(trials, stream=f"{trials.stream} {name}"), self._on_work)

    def pilot(self, number: int) -> "GameLeague":
        """With other deals and just one of the learners. It shares all that was solved or trained."""
        found = copy(self)
        found.arena = self._arena_for(f"pilot {number}")
        found._pilot = number
        found._simulated = {}
        found._simulated_replies = {}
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
        is_guided = self.losses.beats_random
        found = []
        for number, it in enumerate(self.learners.trained):
            arena = self._arena_for(str(number))
            search = SearchBot(it, self.settings.search_budget, is_guided)
            found.append((arena, self.simulator.with_bots({"learner": it, "search": search})))
        return found

    def _places(
        self, line_up: LineUp, replies: Sequence[Bot] = ()
    ) -> list[tuple[Arena, Simulator]]:
        """Those that can seat these bots. By default, a reply is to the learner."""
        has_learners = LEARNED_BOTS & {*line_up}
        found = self._with_learners if has_learners else [(self.arena, self.simulator)]
        if REPLY in line_up:
            replies = replies or self._replies_to("learner", self.settings.aim)
            found = [
                (arena, it.with_bots({REPLY: bot}))
                for (arena, it), bot in zip(found, replies, strict=True)
            ]
        if "best" not in line_up:
            return found
        assert isinstance(self.best, Best)
        return [(arena, it.with_bots({"best": BestBot(self.best)})) for arena, it in found]

    def seating(self, line_up: LineUp) -> Seating:
        return self._places(line_up)[0][1].seating(line_up)

    def _work_for(self, bots: set[str], for_a_game: int) -> int:
        if not bots & {"learner", REPLY} or "search" in bots:
            return _OPERATIONS_FOR_A_PAIRING
        share = _EFFORT_FOR_A_PAIRING
        if bots == {"learner"}:
            wanted = _GAMES_FOR_SELF_PLAY * for_a_game / self.learners.effort
            share = min(max(wanted, _EFFORT_FOR_SELF_PLAY), _MOST_EFFORT_FOR_SELF_PLAY)
        elif "random" in bots or (REPLY in bots and bots - {REPLY, "learner"}):
            share = _EFFORT_FOR_A_LESSER_PAIRING
        elif REPLY in bots:
            share /= 2
        return max(_OPERATIONS_FOR_A_PAIRING, round(share * self.learners.effort))

    def _venues(
        self, line_ups: list[LineUp], replies: Sequence[Bot] = ()
    ) -> tuple[list[tuple[Arena, Simulator]], int]:
        """Where to simulate a pairing, and how many deals in each place."""
        venues = self._places(line_ups[0], replies)
        pilots = self.learners.each(lambda it: venues[it][1].operations(line_ups), len(venues))
        for_a_game = max(pilots) // len(line_ups)
        work = self._work_for({*line_ups[0]}, for_a_game)
        games = self.arena.trials.count or min(
            max(work // for_a_game, _FEWEST_GAMES), limits.USUAL_TRIALS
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
            found = Pooled([Simulated(*it, line_up, games) for it in venues])
            self._simulated[bot] = self._steadied(found, games) if bot == "learner" else found
        return self._simulated[bot]

    def _steadied(self, found: Pooled, games: int) -> Pooled:
        """More learners play themselves, while their luck in training leaves a seat's share in doubt."""
        line_up = ["learner"] * self.program.seats

        def is_in_doubt(share: Value) -> bool:
            reach = float(share.ends[1] - share.ends[0]) / 2
            return _STEADY < reach < _HOPELESS and share.from_training > 0.5

        if self._pilot is not None or self.learners.starts_from_another:
            return found
        while len(found.parts) < _MOST_LEARNERS and any(
            is_in_doubt(found.chance(("share", it + 1))) for it in range(self.program.seats)
        ):
            name = f"after {len(found.parts)}"
            more = [
                Simulated(
                    self._arena_for(f"{name} {number}"),
                    self.simulator.with_bots({"learner": it}),
                    line_up,
                    games,
                )
                for number, it in enumerate(self.learners.others(_MORE_LEARNERS, name).trained)
            ]
            found = Pooled(found.parts + more)
        return found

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
                found = [
                    pairings.pooled_pairing(it, aim == "win") for it in zip(*parts, strict=True)
                ]
            self._pairings |= dict(zip(orders, found, strict=True))
        return self._pairings[bot, other]

    def _replies_to(self, bot: str, aim: Aim) -> list[Bot]:
        """Each learner, trained on against that bot."""
        learners = self.learners
        share = _EFFORT_FOR_A_REPLY_TO_THE_LEARNER if bot == "learner" else _EFFORT_FOR_A_REPLY
        work = share * learners.effort
        if bot == "search":  # it is too slow to train against
            return [replace(it, name=REPLY) for it in learners.trained]
        if (bot, aim) not in self._trained_replies:
            places = self._places([bot, "learner"])

            def train(number: int) -> Bot:
                rng = learners.generator(f"reply to {bot} for {aim}", number)
                rival = places[number][1].seating([bot]).bots[0]
                seat = self.simulator.for_training
                trainee = Trainee(
                    learners.survey, learners.trained[number], seat, work, rng, rival, aim
                )
                trainee.train()
                return replace(trainee.as_it_is(), name=REPLY)

            self._on_work(len(places) * work)
            self._trained_replies[bot, aim] = learners.each(train)
        return self._trained_replies[bot, aim]

    @cached_property
    def _replies(self) -> Replies | None:
        if self.settings.method == "simulate" or not self.graph:
            return None
        return Replies(self.graph, lambda: self.best, self.learners)

    def calculated_reply(self, bot: str, aim: Aim) -> Value | None:
        """What one player can get of an aim, taking each seat in turn against this bot."""
        key = bot if self.program.seats > 1 else "", aim
        if key not in self._calculated_replies:
            self._calculated_replies[key] = self._replies.to(bot, aim) if self._replies else None
        return self._calculated_replies[key]

    def trained_reply(self, bot: str, aim: Aim) -> Reply:
        """What a learner gets that is trained to beat this bot."""
        seats = self.program.seats
        bot = bot if seats > 1 else "learner"
        if (bot, aim) not in self._simulated_replies:
            line_ups = rotations(REPLY, bot, seats)
            venues, deals = self._venues(line_ups, self._replies_to(bot, aim))
            parts = [pairings.simulated_reply(*it, line_ups, aim, deals) for it in venues]
            aims, capped = zip(*parts, strict=True)
            self._simulated_replies[bot, aim] = Reply(
                pooled(aims, aim == "win"), pooled(capped, is_chance=True)
            )
        return self._simulated_replies[bot, aim]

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
