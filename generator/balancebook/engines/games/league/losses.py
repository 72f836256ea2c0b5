"""What a game's learners lose when one of them plays differently."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from balancebook.core.lazy import lazy
from balancebook.core.stats.samples import sample_mean
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner import arrays
from balancebook.engines.games.bots.learner.bot import LearnerBot, copied
from balancebook.engines.games.bots.learner.training import Trainee, in_each_seat
from balancebook.engines.games.league import options
from balancebook.engines.games.league.jobs import Jobs
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.league.performance import Option
from balancebook.engines.games.league.pooled import pooled
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.play.offers import SEAT_SHIFT
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.endings import aim_of

T = TypeVar("T")

_DEALS = 1_000
_FEWEST_DEALS = 10
_FEWEST_DEALS_IN_A_DRAFT = 3
_LEAST_EFFORT = 500_000_000
# As shares of a learner's training.
_FOR_A_TRIAL = 0.01
_FOR_ALL_OPTIONS = 0.05
_TO_DO_WITHOUT = 0.03
_FOR_ALL_TO_DO_WITHOUT = 0.06
_FEWEST_GAMES_TO_LEARN_FROM = 200
_OPERATIONS_AT_RANDOM = 50_000_000


class Loss(NamedTuple):
    """How much worse a player does than the learner would have in its place, on the same deals."""

    share: Value  # of the wins
    aim: Value
    capped: Value  # the shares of both players' games that were stopped, added up


@dataclass(frozen=True)
class _Usual:
    """One learner's games against itself."""

    seeds: Array
    results: Array  # by deal and seat, as `_results` gives them
    taken: dict[Option, Array]  # by deal and seat
    work: float  # of one game


class Losses:
    def __init__(self, learners: Learners, jobs: Jobs) -> None:
        self._jobs = jobs
        self._usual_games: dict[int, _Usual] = {}
        self._learners = learners
        self._simulator = learners.simulator
        self._program = learners.simulator.image.program

    @property
    def _effort(self) -> float:
        return max(self._learners.effort, _LEAST_EFFORT * self._learners.thrift)

    @property
    def _fewest_deals(self) -> int:
        return _FEWEST_DEALS if self._learners.thrift == 1 else _FEWEST_DEALS_IN_A_DRAFT

    def _results(self, rows: Array, seat: int) -> Array:
        """For each game: the seat's share, its aim and whether the game was stopped."""
        aims = [np.divide(*aim_of(rows, it, seat)) for it in ("win", self._learners.aim)]
        return np.stack([*aims, rows[:, STATUS] == r.CAPPED], 1)

    def _play_as_usual(self, number: int) -> _Usual:
        seats = self._program.seats
        simulator = self._simulator.with_bots({"learner": self._learners.trained[number]})
        work = simulator.operations([["learner"] * seats])
        deals = int(np.clip(_FOR_A_TRIAL * self._effort / work, _FEWEST_DEALS, _DEALS))
        seeds = self._learners.generator("deals", number).integers(0, 2**53, deals, np.uint64)
        taken: dict[Option, Array] = {}
        batches = list[Array]()
        for events, games, rows in simulator.offers(
            simulator.seating(["learner"] * seats), seeds, 20 * deals * work
        ):
            is_taken = events[:, 4] > 0
            events = events[is_taken]
            games = games[is_taken] + sum(map(len, batches))
            names, codes = (
                options.named(self._program, events[:, 2], events[:, 3])
                if len(events)
                else ([], games)
            )
            for code, name in enumerate(names):
                found = taken.setdefault(name, np.zeros((deals, seats), bool))
                found[games[codes == code], (events[codes == code, 1] >> SEAT_SHIFT) - 1] = True
            batches.append(rows)
        rows = np.concatenate(batches)
        results = np.stack([self._results(rows, it + 1) for it in range(seats)], 1)
        return _Usual(
            seeds[: len(rows)], results, {name: it[: len(rows)] for name, it in taken.items()}, work
        )

    def _usual(self, number: int) -> _Usual:
        if number not in self._usual_games:
            self._usual_games[number] = self._play_as_usual(number)
        return self._usual_games[number]

    def _each(self, method: Callable[..., T], *calls: tuple[Any, ...]) -> list[list[T]]:
        """For each call, each learner's result."""
        count = self._learners.count
        self._learners.training  # noqa: B018 (it is sent with the jobs)
        every = [(number, *call) for call in calls for number in range(count)]
        found = self._jobs.each(method, every, self._learners.key)
        return [found[start : start + count] for start in range(0, len(found), count)]

    def _usual_play(self, number: int) -> tuple[Value, float]:
        usual = self._usual(number)
        return sample_mean(usual.results[..., 1].mean(1), self._learners.seed), usual.work

    @lazy
    def _usual_figures(self) -> list[tuple[Value, float]]:
        """Each learner's average aim, and the work of one of its games."""
        return self._each(self._usual_play, ())[0]

    @lazy
    def usual_aim(self) -> Value:
        """A learner's average, among learners."""
        return pooled([aim for aim, _ in self._usual_figures])

    def _loss_of_one(self, number: int, other: Bot, may_differ: Array, work: float) -> list[Value]:
        """Only the deals and seats that `may_differ` are played again."""
        usual = self._usual(number)
        cost = may_differ.sum(1).cumsum() * usual.work
        deals = max(int(np.searchsorted(cost, work, "right")), self._fewest_deals)
        before = usual.results[:deals]
        after = before.copy()
        line_ups = in_each_seat(other, self._learners.trained[number], self._program.seats)
        for seat, bots in enumerate(line_ups):
            (again,) = np.nonzero(may_differ[:deals, seat])
            if len(again):
                driver = Driver(self._simulator.seating_of(bots))
                rows = self._simulator.played(
                    driver, usual.seeds[again], int(20 * len(again) * usual.work)
                )
                after[again[: len(rows)], seat] = self._results(rows, seat + 1)
                deals = min(deals, again[len(rows)]) if len(rows) < len(again) else deals
        share, aim, _ = (before - after)[:deals].mean(1).T
        capped = (before + after)[:deals, :, 2].mean(1)
        return [sample_mean(it, self._learners.seed) for it in (share, aim, capped)]

    def _loss(self, by_learner: list[list[Value]], work: float) -> Loss:
        self._learners.on_work(len(by_learner) * work)
        return Loss(*map(pooled, zip(*by_learner, strict=True)))

    def _in_every_deal(self, number: int) -> Array:
        return np.ones(self._usual(number).results.shape[:2], bool)

    def _choosing_at_random(self, number: int, choice: str | None, work: float) -> list[Value]:
        sites = self._program.sites.values()
        bans = np.array(
            [arrays.AT_RANDOM if choice in (None, it.name) else arrays.NO_BAN for it in sites],
            np.int64,
        )
        careless = self._learners.trained[number].banned(bans)
        return self._loss_of_one(number, careless, self._in_every_deal(number), work)

    def at_random(self, *choices: str | None) -> list[Loss]:
        """By making each of these choices at random. None stands for all of them."""
        work = _FOR_A_TRIAL * self._effort
        found = self._each(self._choosing_at_random, *((it, work) for it in choices))
        return [self._loss(it, work) for it in found]

    def by(self, bot: Bot) -> Loss:
        """By playing as this bot does."""
        work = _FOR_A_TRIAL * 3 * self._effort
        found = self._learners.each(
            lambda n: self._loss_of_one(n, bot, self._in_every_deal(n), work)
        )
        return self._loss(found, work)

    @lazy
    def gain(self) -> Value:
        """In its aim, over random play."""
        return self.at_random(None)[0].aim

    @property
    def beats_random(self) -> bool:
        return bool(self._program.sites) and self.gain.ends[0] > 0

    def _bans(self, option: Option) -> Array:
        (choice, label) = option
        bans = np.full(len(self._program.sites), arrays.NO_BAN)
        for number, site in enumerate(self._program.sites.values()):
            labels = [self._program.labels[it] for it in site.labels or () if not site.group]
            if site.name != choice:
                continue
            if label in labels:
                bans[number] = labels.index(str(label))
            elif label == "Pass" or (isinstance(label, int) and not labels):
                bans[number] = layout.PASS if label == "Pass" else label
        return bans

    def _taught(self, number: int, barred: LearnerBot, work: float) -> LearnerBot:
        """It plays on against the learner as it was."""
        learners = self._learners
        rng = learners.generator("doing without", number)
        trainee = Trainee(
            learners.survey,
            barred,
            self._simulator.for_training,
            work,
            rng,
            learners.trained[number],
        )
        trainee.train()
        return trainee.as_it_is()

    def _worth(self, number: int, option: Option, to_learn: float, to_try: float) -> list[Value]:
        barred = self._learners.trained[number].banned(self._bans(option))
        everywhere = self._in_every_deal(number)
        if to_learn:
            return self._loss_of_one(
                number, self._taught(number, barred, to_learn), everywhere, to_try
            )
        may_differ = self._usual(number).taken.get(option, ~everywhere)
        return self._loss_of_one(number, barred, may_differ, to_try)

    def without(self, wanted: Sequence[Option], taken: set[Option]) -> dict[Option, Loss]:
        """It learns to do without each option that it has `taken`, if the work allows enough games."""
        to_learn = self._effort * min(_TO_DO_WITHOUT, _FOR_ALL_TO_DO_WITHOUT / max(len(taken), 1))
        to_try = self._effort * min(_FOR_A_TRIAL * 3, _FOR_ALL_OPTIONS / max(len(taken), 1))
        if to_learn <= _FEWEST_GAMES_TO_LEARN_FROM * self._usual_figures[0][1]:
            to_learn = 0
        found = self._each(self._worth, *((it, to_learn * (it in taken), to_try) for it in wanted))
        return {
            option: self._loss(it, to_try + to_learn if option in taken else 0)
            for option, it in zip(wanted, found, strict=True)
        }

    def scores_without(self, option: Option) -> bool:
        """Whether random play that may not take an option ever gets anywhere."""
        barred = self._learners.trained[0].banned(self._bans(option))
        policy = copied(barred.policy, temperature=1e9, plays_average=False)
        seating = self._simulator.seating_of([replace(barred, policy=policy)] * self._program.seats)
        seeds = np.arange(_DEALS, dtype=np.uint64)
        rows = self._simulator.played(Driver(seating), seeds, _OPERATIONS_AT_RANDOM)
        return any(np.ptp(np.divide(*aim_of(rows, it, 1))) > 0 for it in ("win", "score"))
