"""A game's learners, and what they lose when one of them plays differently."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from balancebook.core.stats.samples import sample_mean
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.learner import arrays
from balancebook.engines.games.bots.learner.arrays import Parameters
from balancebook.engines.games.bots.learner.bot import LearnerBot
from balancebook.engines.games.bots.learner.learner import (
    DOING_WITHOUT,
    SELF_PLAY,
    STAGES,
    Learner,
    self_taught,
)
from balancebook.engines.games.league.performance import Option
from balancebook.engines.games.league.pooled import pooled
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Aim
from balancebook.engines.trials import Trials

T = TypeVar("T")
LEARNERS = 4
_DEALS = 1_000
_OPERATIONS_FOR_A_TRIAL = 8_000_000
_FEWEST_DEALS = 20
_POSITIONS_FOR_FULL_TRAINING = 200
_LEAST_TRAINING = 0.1
_FULL_SCHEDULES = 10  # with more options than this, each gets less work


class Loss(NamedTuple):
    """How much worse a player does than the learner would have in its place, on the same deals."""

    share: Value  # of the wins
    aim: Value
    capped: Value  # the shares of both players' games that were stopped, added up


class Learners:
    """Several are trained apart, so that the luck of training can be measured."""

    def __init__(
        self, simulator: Simulator, aim: Aim, trials: Trials, on_work: Callable[[float], None]
    ) -> None:
        self._simulator = simulator
        self._aim = aim
        self._on_work = on_work
        self._trials = replace(trials, count=LEARNERS, stream=f"{trials.stream} learners")
        self._program = simulator.image.program

    def _each(self, work: Callable[[int], T]) -> list[T]:
        return list(self._trials.run_all(lambda span: work(span.start), 1))

    @cached_property
    def _training_share(self) -> float:
        """A game with few positions needs only this share of the usual training."""
        positions = self._simulator.small_sample().least_positions(only_late=True)
        return min(max(positions / _POSITIONS_FOR_FULL_TRAINING, _LEAST_TRAINING), 1.0)

    @cached_property
    def trained(self) -> list[Learner]:
        features = self._simulator.features(self._aim)
        schedule = SELF_PLAY.shortened(self._training_share)
        self._on_work(LEARNERS * schedule.operations)
        return self._each(
            lambda n: self_taught(
                features, self._simulator.for_training, schedule, self._trials.generator(n)
            )
        )

    def _results(self, number: int, other: Parameters, deals: int, operations: float) -> Array:
        """For each deal that the work allows: the other player's share, its aim and whether the game was stopped.

        Each is averaged over the seats.
        """
        seeds = self._trials.generator(LEARNERS + number).integers(0, 2**53, deals, np.uint64)
        found = []
        learner = self.trained[number]
        for seat, bots in enumerate(learner.against_itself(LearnerBot(learner.features, other)), 1):
            driver = Driver(self._simulator.seating_of(bots))
            rows = self._simulator.played(driver, seeds[:_FEWEST_DEALS])
            most_work = int(operations / self._program.seats) - driver.work
            if len(seeds) > _FEWEST_DEALS:
                more = self._simulator.played(driver, seeds[_FEWEST_DEALS:], most_work)
                rows = np.concatenate([rows, more])
            aims = [np.divide(*aim_of(rows, it, seat)) for it in ("win", self._aim)]
            found.append(np.stack([*aims, rows[:, STATUS] == r.CAPPED], 1))
            seeds = seeds[: len(rows)]
        return np.mean([it[: len(seeds)] for it in found], 0)

    @cached_property
    def _usual(self) -> list[Array]:
        trained = self.trained
        return self._each(
            lambda n: self._results(n, trained[n].parameters, _DEALS, _OPERATIONS_FOR_A_TRIAL)
        )

    @cached_property
    def usual_aim(self) -> Value:
        """A learner's average, among learners."""
        return pooled([sample_mean(it[:, 1], self._trials.seed) for it in self._usual])

    def _loss(self, other: Callable[[int], Parameters], effort: float = 1) -> Loss:
        usual = self._usual

        def of_one(number: int) -> list[Value]:
            results = self._results(
                number, other(number), len(usual[number]), 2 * effort * _OPERATIONS_FOR_A_TRIAL
            )
            before = usual[number][: len(results)]
            share, aim, _ = (before - results).T
            capped = before[:, 2] + results[:, 2]
            return [sample_mean(it, self._trials.seed) for it in (share, aim, capped)]

        self._on_work(LEARNERS * effort * _OPERATIONS_FOR_A_TRIAL)
        return Loss(*map(pooled, zip(*self._each(of_one), strict=True)))

    def at_random(self, choice: str | None = None) -> Loss:
        """By making one choice at random, or by default all of them."""
        bans = np.array(
            [
                arrays.AT_RANDOM if choice in (None, it.name) else arrays.NO_BAN
                for it in self._program.sites.values()
            ],
            np.int64,
        )
        return self._loss(lambda n: self.trained[n].banned(bans))

    @cached_property
    def gain(self) -> Value:
        """In its aim, over random play."""
        return self.at_random().aim

    @property
    def beats_random(self) -> bool:
        return bool(self._program.sites) and self.gain.ends[0] > 0

    @cached_property
    def progress(self) -> dict[float, Value]:
        """What it would lose by stopping at each share of its training."""

        def stopped(stage: int) -> Value:
            return self._loss(lambda n: self.trained[n].earlier[stage]).aim

        return {0.0: self.gain} | {share: stopped(n) for n, share in enumerate(STAGES)}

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

    def without(self, options: Sequence[Option], taken: set[Option]) -> dict[Option, Loss]:
        """It learns to do without each option that it has `taken`, and has no need to for the rest."""
        effort = min(1.0, _FULL_SCHEDULES / max(len(taken), 1))
        schedule = DOING_WITHOUT.shortened(effort * max(self._training_share, 0.3))

        def loss(option: Option) -> Loss:
            def other(number: int) -> Parameters:
                learner = self.trained[number]
                bans = self._bans(option)
                if option not in taken:
                    return learner.banned(bans)
                rng = self._trials.generator(2 * LEARNERS + number)
                return learner.taught_without(bans, self._simulator.for_training, schedule, rng)

            self._on_work(LEARNERS * schedule.operations if option in taken else 0)
            return self._loss(other, min(1.0, 2 * _FULL_SCHEDULES / len(options)))

        return {it: loss(it) for it in options}

    def scores_without(self, option: Option) -> bool:
        """Whether random play that may not take an option ever gets anywhere."""
        learner = self.trained[0]
        blank = learner.banned(self._bans(option))._replace(
            weights=0 * learner.parameters.weights, slots=np.zeros_like(learner.parameters.slots)
        )
        seating = self._simulator.seating_of(
            [LearnerBot(learner.features, blank)] * self._program.seats
        )
        seeds = np.arange(_DEALS, dtype=np.uint64)
        rows = self._simulator.played(Driver(seating), seeds, _OPERATIONS_FOR_A_TRIAL)
        return any(np.ptp(np.divide(*aim_of(rows, it, 1))) > 0 for it in ("win", "score"))
