"""Seat the bots of a line-up, and play their games as jobs."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from balancebook.core.value import Value
from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.game import LineUp
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner import storing
from balancebook.engines.games.bots.learner.training import Trainee
from balancebook.engines.games.bots.search.bot import SearchBot
from balancebook.engines.games.league import pairings, simulated
from balancebook.engines.games.league.jobs import Jobs
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.league.performance import Option
from balancebook.engines.games.league.programs import Programs
from balancebook.engines.games.league.simulator import LEARNED_BOTS, REPLY, Simulator
from balancebook.engines.games.program.program import Aim
from balancebook.engines.trials import Trials

T = TypeVar("T")

MORE_LEARNERS = 2  # at a time
_EFFORT_FOR_A_REPLY = 0.012
_EFFORT_FOR_A_REPLY_TO_THE_LEARNER = 0.06


class Venue(NamedTuple):
    """Whose deals are played, and by which learner."""

    stream: str
    learner: int = 0
    extra: str = ""  # the name of some more learners, if it is one of those
    search: tuple[int, bool] | None = None  # its budget, and whether the learner guides it
    reply_to: tuple[str, Aim] | None = None


class Matches:
    def __init__(
        self,
        programs: Programs,
        learners: Callable[[], Learners],
        best: Callable[[], Bot],
        trials: Trials,
        jobs: Jobs,
    ) -> None:
        self._programs = programs
        self._learners = learners
        self._best = best
        self._trials = trials
        self._jobs = jobs
        self._moved: dict[tuple[int, str], Learners] = {}
        self._replies: dict[tuple[Any, ...], Bot] = {}

    def learners_in(self, simulator: Simulator, extra: str = "") -> Learners:
        learners = self._learners().others(MORE_LEARNERS, extra) if extra else self._learners()
        return self._moved.setdefault((id(simulator), extra), learners.moved_to(simulator))

    def seated(
        self, venue: Venue, line_up: LineUp, simulator: Simulator | None = None
    ) -> Simulator:
        simulator = simulator or self._programs.for_bots(line_up)
        bots: dict[str, Bot] = {"best": self._best()} if "best" in line_up else {}
        if LEARNED_BOTS & {*line_up}:
            learners = self.learners_in(simulator, venue.extra)
            bots["learner"] = learner = learners.trained[venue.learner]
            if venue.search:
                bots["search"] = SearchBot(learner, *venue.search)
            if venue.reply_to:
                bots[REPLY] = self._reply(learners, venue.learner, *venue.reply_to)
        return simulator.with_bots(bots) if bots else simulator

    def work_for_a_reply(self, bot: str) -> float:
        """`search` is too slow to train against."""
        share = _EFFORT_FOR_A_REPLY_TO_THE_LEARNER if bot == "learner" else _EFFORT_FOR_A_REPLY
        return 0 if bot == "search" else share * self._learners().effort

    def _training_a_reply(self, number: int, bot: str, aim: Aim) -> str:
        """The learner, trained on against that bot."""
        simulator = self._programs.for_bots([bot])
        learners = self.learners_in(simulator)
        rival = self.seated(Venue("", number), [bot, "learner"]).seating([bot]).bots[0]
        rng = learners.generator(f"reply to {bot} for {aim}", number)
        work = self.work_for_a_reply(bot)
        start = learners.trained[number]
        trainee = Trainee(learners.survey, start, simulator.for_training, work, rng, rival, aim)
        trainee.train()
        return base64.b64encode(storing.stored(trainee.as_it_is())).decode()

    def _stored_reply(self, number: int, bot: str, aim: Aim) -> str:
        jobs = self._jobs_for([bot])
        key = f"reply {self._key([bot, 'learner'])} {number} {bot} {aim}"
        return jobs.shared(key, lambda: jobs.call(self._training_a_reply, number, bot, aim))

    def _reply(self, learners: Learners, number: int, bot: str, aim: Aim) -> Bot:
        key = id(learners), number, bot, aim
        if key not in self._replies:
            found = learners.trained[number]
            if bot != "search":
                data = base64.b64decode(self._stored_reply(number, bot, aim))
                found = storing.restored(data, learners.survey)
            self._replies[key] = replace(found, name=REPLY)
        return self._replies[key]

    def _jobs_for(self, bots: Sequence[str]) -> Jobs:
        """Only this machine has solved the game."""
        return self._jobs.here if "best" in bots else self._jobs

    def _key(self, bots: Sequence[str]) -> str:
        learners = self._learners().key if LEARNED_BOTS & {*bots} else ""
        return f"{self._programs.for_bots(bots).key} {self._trials.seed} {learners}"

    def each(
        self,
        method: Callable[..., T],
        venues: Sequence[Venue],
        line_ups: Sequence[LineUp],
        *arguments: Any,
        own: Sequence[Any] = (),
    ) -> list[T]:
        """One of the jobs below, at each venue. Each may have a last argument of its `own`."""
        bots = line_ups[0]
        if LEARNED_BOTS & {*bots}:
            # What the jobs need is made first, so that it is sent with them.
            for extra in {it.extra for it in venues}:
                self.learners_in(self._programs.for_bots(()), extra).training  # noqa: B018
            if "best" not in bots:
                wanted = [it for it in venues if it.reply_to and it.reply_to[0] != "search"]
                self._jobs.together(lambda it: self._stored_reply(it.learner, *it.reply_to), wanted)
        calls = [(it, line_ups, *arguments, *own[n : n + 1]) for n, it in enumerate(venues)]
        return self._jobs_for(bots).each(method, calls, self._key(bots))

    def _place(self, venue: Venue, line_ups: Sequence[LineUp]) -> tuple[Arena, Simulator]:
        return Arena(replace(self._trials, stream=venue.stream)), self.seated(venue, line_ups[0])

    def operations(self, venue: Venue, line_ups: list[LineUp]) -> int:
        return self.seated(venue, line_ups[0]).operations(line_ups)

    def self_play(
        self, venue: Venue, line_ups: list[LineUp], games: int, in_detail: int
    ) -> simulated.Tallies:
        return simulated.tallies(*self._place(venue, line_ups), line_ups[0], games, in_detail)

    def halfway(self, venue: Venue, line_ups: list[LineUp], rows: str) -> tuple[Value, Value]:
        return simulated.halfway(*self._place(venue, line_ups), line_ups[0], rows)

    def habits(
        self, venue: Venue, line_ups: list[LineUp], games: int, work: float
    ) -> dict[Option, simulated.Habit]:
        return simulated.habits(*self._place(venue, line_ups), line_ups[0], games, work)

    def pairing(
        self,
        venue: Venue,
        line_ups: list[LineUp],
        sides: list[pairings.SeatsTaken],
        aim: Aim,
        deals: int,
    ) -> list[pairings.HeadToHead]:
        return pairings.simulated(*self._place(venue, line_ups), line_ups, sides, aim, deals)

    def reply(self, venue: Venue, line_ups: list[LineUp], aim: Aim, deals: int) -> pairings.Reply:
        return pairings.simulated_reply(*self._place(venue, line_ups), line_ups, aim, deals)

    def coverage(self, venue: Venue, line_ups: list[LineUp], work: float) -> list[int]:
        return self.seated(venue, line_ups[0]).landmarks_missed(line_ups[0], work)
