"""A game's learners, and what they lose when one of them plays differently."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from balancebook.core.stats.samples import sample_mean
from balancebook.core.value import Value
from balancebook.engines.arena.arena import rotations
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import layout
from balancebook.engines.games.bots.layout import Brain
from balancebook.engines.games.bots.learner import (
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
from balancebook.engines.games.play.player import PUPIL_NAME, Player
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.rules.definition import Aim
from balancebook.engines.trials import Trials

T = TypeVar("T")
LEARNERS = 4
_DEALS = 1_000
_OPERATIONS_FOR_A_TRIAL = 8_000_000
_FEWEST_DEALS = 20
_POSITIONS_FOR_FULL_STUDY = 200
_LEAST_STUDY = 0.1
_FULL_COURSES = 10  # with more options than this, each gets less work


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
        self._seating = simulator.seating(["random"] * self._program.seats)

    def _each(self, work: Callable[[int], T]) -> list[T]:
        return list(self._trials.run_all(lambda span: work(span.start), 1))

    @cached_property
    def _length_of_study(self) -> float:
        """A game with few positions needs only this share of the usual training."""
        return min(
            max(self._simulator.least_positions / _POSITIONS_FOR_FULL_STUDY, _LEAST_STUDY), 1.0
        )

    @cached_property
    def trained(self) -> list[Learner]:
        outline = self._simulator.outline(self._aim)
        course = SELF_PLAY.shortened(self._length_of_study)
        self._on_work(LEARNERS * course.operations)
        return self._each(
            lambda n: self_taught(
                outline, self._seating, course, self._trials.generator(n), self._simulator.played
            )
        )

    def _results(self, number: int, pupil: Brain, deals: int, operations: float) -> Array:
        """For each deal that the work allows: the pupil's share, its aim and whether the game was stopped.

        Each is averaged over the seats.
        """
        seeds = self._trials.generator(LEARNERS + number).integers(0, 2**53, deals, np.uint64)
        found = []
        for seat, line_up in enumerate(rotations(PUPIL_NAME, "learner", self._program.seats), 1):
            player = Player(
                replace(self._seating, line_up=line_up, minds=self.trained[number].minds(pupil))
            )
            rows = self._simulator.played(player, seeds[:_FEWEST_DEALS])
            player.table.most_work = int(operations / self._program.seats)
            if len(seeds) > _FEWEST_DEALS:
                rows = np.concatenate([rows, self._simulator.played(player, seeds[_FEWEST_DEALS:])])
            aims = [np.divide(*aim_of(rows, it, seat)) for it in ("win", self._aim)]
            found.append(np.stack([*aims, rows[:, STATUS] == i.CAPPED], 1))
            seeds = seeds[: len(rows)]
        return np.mean([it[: len(seeds)] for it in found], 0)

    @cached_property
    def _usual(self) -> list[Array]:
        trained = self.trained
        return self._each(
            lambda n: self._results(n, trained[n].brain, _DEALS, _OPERATIONS_FOR_A_TRIAL)
        )

    @cached_property
    def usual_aim(self) -> Value:
        """A learner's average, among learners."""
        return pooled([sample_mean(it[:, 1], self._trials.seed) for it in self._usual])

    def _loss(self, pupil: Callable[[int], Brain], effort: float = 1) -> Loss:
        usual = self._usual

        def of_one(number: int) -> list[Value]:
            results = self._results(
                number, pupil(number), len(usual[number]), 2 * effort * _OPERATIONS_FOR_A_TRIAL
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
                layout.AT_RANDOM if choice in (None, it.name) else layout.NO_BAN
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
        bans = np.full(len(self._program.sites), layout.NO_BAN)
        for number, site in enumerate(self._program.sites.values()):
            labels = [self._program.labels[it] for it in site.labels or () if not site.group]
            if site.name != choice:
                continue
            if label in labels:
                bans[number] = labels.index(str(label))
            elif label == "Pass" or (isinstance(label, int) and not labels):
                bans[number] = i.PASS if label == "Pass" else label
        return bans

    def without(self, options: Sequence[Option], taken: set[Option]) -> dict[Option, Loss]:
        """It learns to do without each option that it has `taken`, and has no need to for the rest."""
        effort = min(1.0, _FULL_COURSES / max(len(taken), 1))
        course = DOING_WITHOUT.shortened(effort * max(self._length_of_study, 0.3))

        def loss(option: Option) -> Loss:
            def pupil(number: int) -> Brain:
                learner = self.trained[number]
                bans = self._bans(option)
                if option not in taken:
                    return learner.banned(bans)
                return learner.taught_without(
                    bans,
                    self._seating,
                    course,
                    self._trials.generator(2 * LEARNERS + number),
                    self._simulator.played,
                )

            self._on_work(LEARNERS * course.operations * (option in taken))
            return self._loss(pupil, min(1.0, 2 * _FULL_COURSES / len(options)))

        return {it: loss(it) for it in options}

    def scores_without(self, option: Option) -> bool:
        """Whether random play that may not take an option ever gets anywhere."""
        learner = self.trained[0]
        blank = learner.banned(self._bans(option))._replace(
            weights=0 * learner.brain.weights, slots=np.zeros_like(learner.brain.slots)
        )
        player = Player(
            replace(
                self._seating,
                line_up=[PUPIL_NAME] * self._program.seats,
                minds=learner.minds(blank),
            )
        )
        player.table.most_work = _OPERATIONS_FOR_A_TRIAL
        rows = self._simulator.played(player, np.arange(_DEALS, dtype=np.uint64))
        return (
            len(
                np.unique(
                    np.concatenate(
                        [np.divide(*aim_of(rows, it, 1)) for it in ("win", "score")]
                    ).reshape(2, -1),
                    axis=1,
                ).T
            )
            > 1
        )
