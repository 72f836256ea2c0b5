"""A game's learners. Several are trained apart, so that the luck of training can be measured."""

import base64
import gc
import hashlib
import json
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import TypeVar

import numpy as np

from balancebook.core.stats.samples import sample_mean
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.learner import storing
from balancebook.engines.games.bots.learner.bot import LearnerBot, copied
from balancebook.engines.games.bots.learner.survey import Survey, survey_of
from balancebook.engines.games.bots.learner.training import (
    COOLING_STARTS,
    Trainee,
    untrained,
    without_hints,
)
from balancebook.engines.games.league.comparison import Comparison, compare
from balancebook.engines.games.league.pooled import pooled
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Aim
from balancebook.engines.trials import Trials

T = TypeVar("T")
# Gives the text that is kept under a key, or else makes it and keeps it.
Keep = Callable[[str, Callable[[], str]], str]

LEARNERS = 4
OPERATIONS = 10_000_000_000  # the most that one learner has, unless `training` says otherwise
_CHECKPOINTS = 10  # each after twice the work of the last
_AFTER_AN_EDIT = (0.15, 0.4)  # the least share of its first training, and the most of a full one
_TEST_SHARE = 0.06  # of the work so far, for each test
# Four times the training must gain this much to be worth going on, in standard deviations of the result.
_WORTHWHILE = 0.03
# A familiar game goes on until each entry of the table has so many results, or until this share of the budget.
_ENOUGH_RESULTS = 10
_ENOUGH_RESULTS_TO_MIX = 3_000
_ENOUGH_WORK = 0.1
_UNCHANGED = 0.02  # if more training changes the result of fewer deals, there is no mix to wait for
# So does a game in which random play nearly always ends alike, until it has played so many.
_RARE = 0.05
_ENOUGH_GAMES = 10_000
_SMALL = 0.9  # the familiarity of a game that gets no more than these shares of the budget
_FOR_A_SMALL_GAME = 0.125
_TO_MIX_IN_A_SMALL_GAME = 0.25
_STAGES = 3  # earlier copies that are kept


@dataclass(frozen=True)
class Training:
    """How it went."""

    learners: list[str]  # as `storing` has them, in base 64
    games: int  # that one learner played
    work: int
    ran_out: bool  # it was still gaining, or could not be shown not to be
    # By a share of the training: what was still to gain in the aim, and the ends of its interval.
    curve: list[tuple[float, float, float, float]]


class Learners:
    def __init__(
        self,
        simulator: Simulator,
        aim: Aim,
        training: float,
        trials: Trials,
        on_work: Callable[[float], None] = lambda operations: None,
        keep: Keep = lambda key, make: make(),
        origin: "Learners | None" = None,
        count: int = LEARNERS,
    ) -> None:
        """With an `origin`, they start from what that game's learners know."""
        self.simulator = simulator
        self.aim = aim
        self.on_work = on_work
        self.seed = trials.seed
        self._budget = training * OPERATIONS
        self._trials = replace(trials, stream=f"{trials.stream} learners")
        self._keep = keep
        self._given_origin = origin
        self._count = count

    def others(self, count: int, name: str) -> "Learners":
        """More of them, with luck of their own."""
        trials = replace(self._trials, stream=f"{self._trials.stream} {name}")
        training = self._budget / OPERATIONS
        return Learners(
            self.simulator, self.aim, training, trials, self.on_work, self._keep, count=count
        )

    def each(self, work: Callable[[int], T], count: int = 0) -> list[T]:
        """For each learner's number, on several threads."""
        trials = replace(self._trials, count=count or len(self.trained))
        return list(trials.run_all(lambda span: work(span.start), 1))

    def generator(self, purpose: str, number: int) -> np.random.Generator:
        return replace(self._trials, stream=f"{self._trials.stream} {purpose}").generator(number)

    @cached_property
    def survey(self) -> Survey:
        return survey_of(self.simulator.features(self.aim), self.simulator.for_training)

    @cached_property
    def _key(self) -> str:
        """All that training depends on, when it starts from nothing."""
        program = self.simulator.image.program
        sites = [replace(it, at=None) for it in program.sites.values()]  # type: ignore[arg-type]
        traits = replace(program.traits, seat_numbers=sorted(program.traits.seat_numbers))  # type: ignore[arg-type]
        game = (program.code, program.memory, program.labels, program.kinds, sites, traits)
        names = (program.numbers, program.piles, program.marks, program.callers_hide_scratch)
        settings = (
            self.aim,
            self._budget,
            self._count,
            self.simulator.move_cap,
            self.seed,
            self._trials.stream,
        )
        return hashlib.sha256(ascii((game, names, settings)).encode()).hexdigest()

    @cached_property
    def _origin(self) -> "Learners | None":
        origin = self._given_origin
        return origin if origin and origin._key != self._key else None

    @property
    def starts_from_another(self) -> bool:
        return self._origin is not None

    @cached_property
    def training(self) -> Training:
        if self._origin:
            found = self._train(self._origin.training)
        else:
            text = self._keep(f"learners {self._key}", lambda: json.dumps(vars(self._train(None))))
            found = Training(**json.loads(text))
        self.on_work(len(found.learners) * found.work)
        return found

    def _restored(self, training: Training) -> list[LearnerBot]:
        return [storing.restored(base64.b64decode(it), self.survey) for it in training.learners]

    @cached_property
    def trained(self) -> list[LearnerBot]:
        """They are always read back, so that they play the same whether or not they were kept."""
        return self._restored(self.training)

    def _compare(
        self, bots: Sequence[LearnerBot], others: Sequence[LearnerBot], work: float
    ) -> list[Comparison]:
        def one(number: int) -> Comparison:
            rng = self.generator(f"test {round(work)}", number)
            # Temperatures fall with time, which must not pass for learning.
            policy = bots[number].policy[0]
            cold = policy.temperature * (1 if policy.plays_average else 0.1)
            bot, other = (
                replace(it[number], policy=copied(it[number].policy, temperature=cold))
                for it in (bots, others)
            )
            return compare(self.simulator, self.aim, bot, other, rng, _TEST_SHARE * work)

        return self.each(one, len(bots))

    @cached_property
    def _at_random(self) -> Array:
        """The aim, in some random games."""
        return np.divide(*aim_of(self.simulator.random_games, self.aim, 1))

    def _gain(self, comparisons: Sequence[Comparison]) -> tuple[float, float]:
        """In standard deviations of the first result that varies, and its standard error. With none, it is NaN."""
        for result in range(len(comparisons[0].gains)):
            gains = np.concatenate([it.gains[result] for it in comparisons])
            spread = np.concatenate([it.results[result] for it in comparisons]).std()
            if spread or gains.any():
                # Good play may always end the same way.
                spread = max(spread, gains.std() / 2, 0 if result else self._at_random.std())
                return gains.mean() / spread, gains.std() / spread / math.sqrt(
                    len(gains)
                ) + 1 / len(gains)
        return math.nan, math.nan

    def _has_settled(
        self, trainees: Sequence[Trainee], stages: Sequence[Sequence[LearnerBot]]
    ) -> bool:
        first = trainees[0]
        is_early = first.work < _ENOUGH_WORK * self._budget
        is_familiar = first.familiarity > 0.5
        results = first.samples_for_an_entry * OPERATIONS / self._budget
        has_few_results = is_familiar and first.leans_on_its_table and results < _ENOUGH_RESULTS
        # It may not yet have met the rare result that there is to learn from.
        has_few_games = (
            np.mean(self._at_random != np.median(self._at_random)) < _RARE
            and first.games < _ENOUGH_GAMES * self._budget / OPERATIONS
        )
        if len(stages) < _STAGES or (is_early and (has_few_results or has_few_games)):
            return False
        comparisons = self._compare(stages[-1], stages[0], first.work)
        if is_early and is_familiar and first.mixes and results < _ENOUGH_RESULTS_TO_MIX:
            # A mix takes long to settle, and gains nothing against itself meanwhile.
            return fmean(np.mean(it.aim != 0) for it in comparisons) < _UNCHANGED
        gain, error = self._gain(comparisons)
        if math.isnan(gain):  # nothing has made any difference yet
            return is_familiar or not is_early or not first.has_doubts
        if is_familiar:  # a loss shows that its habits are still changing
            gain = abs(gain)
        # Early tests are many and small, and a wrong stop there would cost most.
        return gain + error * (3 if is_early and not is_familiar else 1) < _WORTHWHILE

    def _train(self, before: Training | None) -> Training:
        gc.collect()  # an earlier game's large arrays may be held by cycles
        survey = self.survey
        count = len(before.learners) if before else self._count
        rngs = [self.generator("training", it) for it in range(count)]
        starts = self._restored(before) if before else [untrained(survey, it) for it in rngs]
        least, most = (
            (before.work * _AFTER_AN_EDIT[0], self._budget * _AFTER_AN_EDIT[1])
            if before
            else (0, self._budget)
        )
        trainees = [
            Trainee(survey, start, self.simulator.for_training, most, rng)
            for start, rng in zip(starts, rngs, strict=True)
        ]

        def train(until: float) -> list[LearnerBot]:
            self.each(lambda number: trainees[number].train(until), count)
            return [it.as_it_is() for it in trainees]

        stages = deque[list[LearnerBot]](maxlen=_STAGES)
        ran_out = True
        for halvings in reversed(range(_CHECKPOINTS)):
            budget = most / 2**halvings
            if 2 ** (_STAGES - 1) * budget >= least:
                stages.append(train(budget * COOLING_STARTS))
                if self._has_settled(trainees, stages):
                    ran_out = False
                    break
                share = _TO_MIX_IN_A_SMALL_GAME if trainees[0].mixes else _FOR_A_SMALL_GAME
                if trainees[0].familiarity > _SMALL and budget >= share * self._budget:
                    break
        gain, error = self._gain(
            self._compare(list(map(without_hints, stages[-1])), stages[-1], trainees[0].work)
        )
        for it in trainees:
            it.budget = budget
            it.hints *= not gain > 2 * error
        trained = train(budget)
        curve = []
        for halvings, earlier in enumerate(reversed(stages)):
            found = self._compare(trained, earlier, budget / 6)
            value = pooled([sample_mean(it.aim, self.seed) for it in found])
            curve.append((COOLING_STARTS / 2**halvings, float(value), *map(float, value.ends)))
        return Training(
            learners=[base64.b64encode(storing.stored(it)).decode() for it in trained],
            games=round(fmean(it.games for it in trainees)) + (before.games if before else 0),
            work=round(budget),
            ran_out=ran_out,
            curve=curve[::-1],  # type: ignore[arg-type]
        )

    @property
    def progress(self) -> dict[float, Value]:
        """What a learner would lose by stopping at each share of its training."""
        return {
            share: Value(gain, "simulated", (low, high), seed=self.seed)
            for share, gain, low, high in self.training.curve
        }

    def share_of_effort(self, share: float, least: float) -> float:
        """A learner that was quick to train still gets the `least` work, unless `training` is very low."""
        return max(share * self.effort, min(least, self._budget / 4))

    @property
    def effort(self) -> float:
        """What one learner's training took, or would have from nothing. Experiments with it go by this."""
        return max(self.training.work, self._origin.training.work if self._origin else 0)
