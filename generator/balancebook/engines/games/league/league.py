"""Every bot against itself and against every other, each by the best method that fits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from balancebook.core.errors import refuse, under
from balancebook.core.lazy import lazy
from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena, rotations
from balancebook.engines.arena.game import LineUp
from balancebook.engines.budget import OverBudget
from balancebook.engines.games import limits
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.league import pairings
from balancebook.engines.games.league.calculated import Calculated
from balancebook.engines.games.league.edges.estimates import Edges
from balancebook.engines.games.league.jobs import Jobs
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.league.losses import Losses
from balancebook.engines.games.league.matches import MORE_LEARNERS, Matches, Venue
from balancebook.engines.games.league.pairings import HeadToHead, Reply
from balancebook.engines.games.league.performance import Performance
from balancebook.engines.games.league.pooled import Details, Pooled, pooled
from balancebook.engines.games.league.programs import CompileWith, Programs
from balancebook.engines.games.league.replies import Replies
from balancebook.engines.games.league.simulated import (
    OPERATIONS_IN_DETAIL,
    Simulated,
    games_in_detail,
)
from balancebook.engines.games.league.simulator import LEARNED_BOTS, REPLY
from balancebook.engines.games.league.solvability import Unlisted, list_game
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
_GAMES_FOR_A_PILOT = 2_000
# How far a seat's share may be out. Past the second, the most learners would not make it steady.
_STEADY, _HOPELESS = 0.03, 0.06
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
    thrift: float = 1  # multiplies the budgets that do not go by the training


class _Plan(NamedTuple):
    """Where to simulate a pairing."""

    venues: list[Venue]
    deals: int  # at each
    for_a_game: int  # operations


class GameLeague:
    """Nothing is worked out until it is asked for. Seats count from 1."""

    def __init__(
        self,
        program: Program,
        settings: LeagueSettings,
        trials: Trials,
        on_work: Callable[[float], None] = lambda operations: None,
        jobs: Jobs | None = None,
        origin: "GameLeague | None" = None,
        compile_with: CompileWith | None = None,
    ) -> None:
        """With a `trials.count` of 0, slow games are played fewer times than quick ones.

        Its learners start from those of the `origin`.
        """
        self.program = program
        self.settings = settings
        self.origin = origin
        self._on_work = on_work
        self._trials = trials
        self._jobs = jobs or Jobs(trials.workers)
        self._programs = Programs(program, settings.move_cap, compile_with)
        self.arena = Arena(trials, on_work)
        self.simulator = self._programs.whole
        self.matches = Matches(
            self._programs,
            lambda: self.learners,
            self._best_bot,
            trials,
            self._jobs.within("matches"),
        )
        self._replies_charged: set[tuple[str, Aim]] = set()
        self._calculated_replies: dict[tuple[str, Aim], Value | None] = {}
        self._simulated_replies: dict[tuple[str, Aim], Reply] = {}
        self._self_play: dict[str, Performance] = {}
        self._simulated: dict[str, Pooled] = {}
        self._pairings: dict[tuple[str, str], HeadToHead] = {}
        self._pilot: int | None = None

    @lazy
    def learners(self) -> Learners:
        """They play the game as it is without any strategy."""
        return Learners(
            self._programs.for_bots(()),
            self.settings.aim,
            self.settings.training,
            self._trials,
            self._on_work,
            self._jobs.within("learners"),
            self.origin.learners if self.origin else None,
            thrift=self.settings.thrift,
        )

    @property
    def learners_of_the_whole(self) -> Learners:
        """For use with `program` and `simulator`."""
        return self.matches.learners_in(self.simulator)

    @lazy
    def losses(self) -> Losses:
        return Losses(self.learners, self._jobs.within("losses"))

    @lazy
    def edges(self) -> Edges:
        return Edges(self.learners, self._jobs.within("edges"))

    def pilot(self, number: int) -> "GameLeague":
        """With other deals and just one of the learners. It shares all that was solved or trained."""
        found = copy(self)
        stream = f"{self._trials.stream} pilot {number}"
        found.arena = Arena(replace(self._trials, stream=stream), self._on_work)
        found._pilot = number
        found._simulated = {}
        found._simulated_replies = {}
        found._self_play = {
            bot: it for bot, it in self._self_play.items() if isinstance(it, Calculated)
        }
        found._pairings = {bots: it for bots, it in self._pairings.items() if not it.wins.interval}
        return found

    @lazy
    def _listing(self) -> GameGraph | Unlisted:
        is_exact = self.settings.method == "exact"
        found = list_game(self.simulator, self.settings.aim, is_exact, self._on_work)
        if is_exact and isinstance(found, Unlisted):
            raise refuse(found.reason, 'use `method = "auto"`, or try a shorter game', ("method",))
        return found

    @property
    def graph(self) -> GameGraph | None:
        return self._listing if isinstance(self._listing, GameGraph) else None

    @lazy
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

    def _best_bot(self) -> Bot:
        assert isinstance(self.best, Best)
        return BestBot(self.best)

    def _venues(self, line_up: LineUp, reply_to: tuple[str, Aim] | None = None) -> list[Venue]:
        """Each learner plays its own deals. By default, a reply is to the learner."""
        stream = self._trials.stream
        if not LEARNED_BOTS & {*line_up}:
            return [Venue(stream)]
        search = None
        if "search" in line_up:
            search = self.settings.search_budget, self.losses.beats_random
        if REPLY in line_up:
            reply_to = reply_to or ("learner", self.settings.aim)
            if reply_to not in self._replies_charged:
                self._replies_charged.add(reply_to)
                self._on_work(self.learners.count * self.matches.work_for_a_reply(reply_to[0]))
        return [
            Venue(f"{stream} {it}", it, "", search, reply_to) for it in range(self.learners.count)
        ]

    def seating(self, line_up: LineUp) -> Seating:
        return self.matches.seated(self._venues(line_up)[0], line_up, self.simulator).seating(
            line_up
        )

    def _work_for(self, bots: set[str], for_a_game: int) -> int:
        thrift = self.settings.thrift
        least = round(thrift * _OPERATIONS_FOR_A_PAIRING)
        if not bots & {"learner", REPLY} or "search" in bots:
            return least
        share = _EFFORT_FOR_A_PAIRING
        if bots == {"learner"}:
            wanted = thrift * _GAMES_FOR_SELF_PLAY * for_a_game / self.learners.effort
            share = min(max(wanted, _EFFORT_FOR_SELF_PLAY), _MOST_EFFORT_FOR_SELF_PLAY)
        elif "random" in bots or (REPLY in bots and bots - {REPLY, "learner"}):
            share = _EFFORT_FOR_A_LESSER_PAIRING
        elif REPLY in bots:
            share /= 2
        return max(least, round(share * self.learners.effort))

    def _plan(self, line_ups: list[LineUp], reply_to: tuple[str, Aim] | None = None) -> _Plan:
        venues = self._venues(line_ups[0], reply_to)
        pilots = self.matches.each(self.matches.operations, venues, line_ups)
        for_a_game = max(pilots) // len(line_ups)
        work = self._work_for({*line_ups[0]}, for_a_game)
        usual = round(self.settings.thrift * limits.USUAL_TRIALS)
        games = self._trials.count or min(max(work // for_a_game, _FEWEST_GAMES), usual)
        if self._pilot is not None:
            # A learner plays as many games as it did, so that its own luck weighs as much as it did.
            games = -(-games // len(venues)) if venues[1:] else min(games, _GAMES_FOR_A_PILOT)
            venues = [venues[self._pilot % len(venues)]._replace(stream=self.arena.trials.stream)]
        with under("trials"):
            self.arena.plan(
                games * for_a_game, "use fewer trials, or a lower `move_cap` or `search_budget`"
            )
        self._on_work(games * for_a_game)
        return _Plan(venues, -(-games // len(line_ups) // len(venues)), for_a_game)

    def simulated(self, bot: str) -> Pooled:
        if bot not in self._simulated:
            line_ups: list[LineUp] = [[bot] * self.program.seats]
            plan = self._plan(line_ups)
            found = self._pooled(line_ups, plan)
            # More learners play themselves, while their luck in training leaves a seat's share in doubt.
            while bot == "learner" and self._wants_more_learners(found):
                name = f"after {len(found.parts)}"
                stream = f"{self._trials.stream} {name}"
                more = [Venue(f"{stream} {it}", it, name) for it in range(MORE_LEARNERS)]
                plan = plan._replace(venues=plan.venues + more)
                self._on_work(len(more) * plan.deals * plan.for_a_game)
                found = self._pooled(line_ups, plan, found.parts)
            self._simulated[bot] = found
        return self._simulated[bot]

    def _pooled(
        self, line_ups: list[LineUp], plan: _Plan, known: Sequence[Simulated] = ()
    ) -> Pooled:
        """`known` are the results at the first venues."""
        matches = self.matches
        venues = plan.venues
        work = self.settings.thrift * OPERATIONS_IN_DETAIL
        in_detail = games_in_detail(plan.deals, plan.for_a_game, work)
        found = matches.each(
            matches.self_play, venues[len(known) :], line_ups, plan.deals, in_detail
        )
        parts = [*known, *(Simulated(it, self._trials.seed) for it in found)]
        rows = [it.first_rows for it in parts]
        details = Details(
            len(parts) * in_detail,
            lambda: matches.each(matches.halfway, venues, line_ups, own=rows),
            lambda: matches.each(matches.habits, venues, line_ups, in_detail, work),
        )
        return Pooled(parts, details)

    def _wants_more_learners(self, found: Pooled) -> bool:
        def is_in_doubt(share: Value) -> bool:
            reach = float(share.ends[1] - share.ends[0]) / 2
            return _STEADY < reach < _HOPELESS and share.from_training > 0.5

        if self._pilot is not None or self.learners.starts_from_another or self.settings.thrift < 1:
            return False
        shares = (found.chance(("share", it + 1)) for it in range(self.program.seats))
        return len(found.parts) < _MOST_LEARNERS and any(map(is_in_doubt, shares))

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
                venues, deals, _ = self._plan(line_ups)
                parts = self.matches.each(self.matches.pairing, venues, line_ups, sides, aim, deals)
                found = [
                    pairings.pooled_pairing(it, aim == "win") for it in zip(*parts, strict=True)
                ]
            self._pairings |= dict(zip(orders, found, strict=True))
        return self._pairings[bot, other]

    @lazy
    def _replies(self) -> Replies | None:
        if self.settings.method == "simulate" or not self.graph:
            return None
        return Replies(self.graph, lambda: self.best, self.learners_of_the_whole)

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
            venues, deals, _ = self._plan(line_ups, (bot, aim))
            parts = self.matches.each(self.matches.reply, venues, line_ups, aim, deals)
            aims, capped = zip(*parts, strict=True)
            self._simulated_replies[bot, aim] = Reply(
                pooled(aims, aim == "win"), pooled(capped, is_chance=True)
            )
        return self._simulated_replies[bot, aim]

    def unreached(self, bots: Sequence[str]) -> tuple[list[Landmark], bool]:
        """The outermost blocks that no play reached, and whether that is every play or just these bots' games."""
        graph = None if self.settings.method == "simulate" else self.graph
        landmarks = self.program.landmarks
        seen = {it.at for it in landmarks if graph and graph.reached[it.instruction]}
        missed = {it.at: it for it in landmarks if it.at not in seen}
        work = self.settings.thrift * _OPERATIONS_FOR_A_PAIRING
        # Random play tries options that no other bot takes.
        for bot in () if graph else dict.fromkeys(["random", *bots]):
            if missed:
                line_up = [bot] * self.program.seats
                own = self._programs.for_bots(line_up).image.program.landmarks
                venues = self._venues(line_up)
                found = self.matches.each(self.matches.coverage, venues, [line_up], work)
                still = {own[it].at for it in set.intersection(*map(set, found))}
                missed = {at: it for at, it in missed.items() if at in still}
        return [it for it in missed.values() if it.within not in missed], bool(graph)
