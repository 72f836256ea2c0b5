"""A game's learners. Several are trained apart, so that the luck of training can be measured."""

import base64
import gc
import hashlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, TypeVar

import numpy as np

from balancebook.core.lazy import lazy
from balancebook.core.stats.samples import sample_mean
from balancebook.core.threads import map_on_threads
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
from balancebook.engines.games.league.apprentice import Apprentice, Standing
from balancebook.engines.games.league.comparison import Comparison, compare
from balancebook.engines.games.league.jobs import Jobs
from balancebook.engines.games.league.pooled import pooled
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Aim
from balancebook.engines.trials import Trials

T = TypeVar("T")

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
    _teacher: "Learners | None" = None  # those that were trained, if these were only moved

    def __init__(
        self,
        simulator: Simulator,
        aim: Aim,
        training: float,
        trials: Trials,
        on_work: Callable[[float], None] = lambda operations: None,
        jobs: Jobs | None = None,
        origin: "Learners | None" = None,
        count: int = LEARNERS,
        thrift: float = 1,
    ) -> None:
        """With an `origin`, they start from what that game's learners know. `thrift` is as in `LeagueSettings`."""
        self.simulator = simulator
        self.aim = aim
        self.on_work = on_work
        self.seed = trials.seed
        self.count = count
        self.thrift = thrift
        self._budget = training * OPERATIONS
        self._trials = replace(trials, stream=f"{trials.stream} learners")
        self._jobs = jobs or Jobs(trials.workers)
        self._given_origin = origin
        self._others: dict[str, Learners] = {}

    def others(self, count: int, name: str) -> "Learners":
        """More of them, with luck of their own."""
        trials = replace(self._trials, stream=f"{self._trials.stream} {name}")
        training = self._budget / OPERATIONS
        jobs = self._jobs.within("others", count, name)
        found = Learners(
            self.simulator, self.aim, training, trials, self.on_work, jobs, None, count, self.thrift
        )
        return self._others.setdefault(name, found)

    def moved_to(self, simulator: Simulator) -> "Learners":
        """The same learners, in the game as it is compiled with some strategies."""
        if simulator is self.simulator:
            return self
        found = Learners(
            simulator, self.aim, self._budget / OPERATIONS, self._trials, count=self.count
        )
        found._trials = self._trials
        found._teacher = self
        return found

    def each(self, work: Callable[[int], T]) -> list[T]:
        """For each learner's number, on this machine."""
        return map_on_threads(work, range(self.count), self._trials.workers)

    def generator(self, purpose: str, number: int) -> np.random.Generator:
        return replace(self._trials, stream=f"{self._trials.stream} {purpose}").generator(number)

    @lazy
    def survey(self) -> Survey:
        return survey_of(self.simulator.features(self.aim), self.simulator.for_training)

    @lazy
    def _own_key(self) -> str:
        """All that training depends on, when it starts from nothing."""
        settings = (self.aim, self._budget, self.count, self.seed, self._trials.stream)
        return hashlib.sha256(ascii((self.simulator.key, settings)).encode()).hexdigest()

    @property
    def key(self) -> str:
        """All that they, and experiments with them, depend on."""
        return f"{self._own_key} {self._origin and self._origin.key} {self.thrift}"

    @lazy
    def _origin(self) -> "Learners | None":
        origin = self._given_origin
        return origin if origin and origin._own_key != self._own_key else None

    @property
    def starts_from_another(self) -> bool:
        return self._origin is not None

    @lazy
    def training(self) -> Training:
        if self._teacher:
            return self._teacher.training
        before = self._origin.training if self._origin else None
        text = self._jobs.shared(
            f"learners {self.key}", lambda: json.dumps(vars(self._train(before)))
        )
        found = Training(**json.loads(text))
        self.on_work(len(found.learners) * found.work)
        return found

    @lazy
    def trained(self) -> list[LearnerBot]:
        """They are always read back, so that they play the same whether or not they were kept."""
        return [
            storing.restored(base64.b64decode(it), self.survey) for it in self.training.learners
        ]

    def _comparison(
        self, number: int, rival: int | None, work: float, own: Apprentice
    ) -> Comparison:
        """Of its latest stage with another. With none, of that stage without its hints and with them."""
        bot = own.stages[-1].bot(self.survey)
        pair = (
            (without_hints(bot), bot)
            if rival is None
            else (bot, own.stages[rival].bot(self.survey))
        )
        # Temperatures fall with time, which must not pass for learning.
        policy = bot.policy[0]
        cold = policy.temperature * (1 if policy.plays_average else 0.1)
        first, second = (replace(it, policy=copied(it.policy, temperature=cold)) for it in pair)
        rng = self.generator(f"test {round(work)}", number)
        return compare(self.simulator, self.aim, first, second, rng, _TEST_SHARE * work)

    def _for_each(self, method: Callable[..., T], held: Sequence[Any], *arguments: Any) -> list[T]:
        return self._jobs.together(
            lambda it: self._jobs.call(method, it, *arguments, held=held[it]), range(len(held))
        )

    @lazy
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

    def _has_settled(self, held: Sequence[Any], first: Standing, stages: int) -> bool:
        is_early = first.work < _ENOUGH_WORK * self._budget
        is_familiar = first.familiarity > 0.5
        results = first.samples_for_an_entry * OPERATIONS / self._budget
        has_few_results = is_familiar and first.leans_on_its_table and results < _ENOUGH_RESULTS
        # It may not yet have met the rare result that there is to learn from.
        has_few_games = (
            np.mean(self._at_random != np.median(self._at_random)) < _RARE
            and first.games < _ENOUGH_GAMES * self._budget / OPERATIONS
        )
        if stages < _STAGES or (is_early and (has_few_results or has_few_games)):
            return False
        comparisons = self._for_each(self._comparison, held, -_STAGES, first.work)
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

    def _training(
        self,
        number: int,
        budget: float,
        until: float,
        keeps_hints: bool = True,
        own: Apprentice | None = None,
    ) -> Apprentice:
        """One learner goes on to a checkpoint."""
        survey = self.survey
        seat = self.simulator.for_training
        if own:
            trainee = Trainee.resumed(survey, own.paused, seat, budget)
        else:
            rng = self.generator("training", number)
            start = untrained(survey, rng)
            if self._origin:
                start = storing.restored(
                    base64.b64decode(self._origin.training.learners[number]), survey
                )
            trainee = Trainee(survey, start, seat, budget, rng)
        trainee.hints *= keeps_hints
        trainee.train(until)
        # At the very end, all the stages are still needed for the curve.
        kept = _STAGES if until >= budget else _STAGES - 1
        return Apprentice.of(trainee, own.stages[-kept:] if own else ())

    def _standing(self, number: int, own: Apprentice) -> Standing:
        return own.standing

    def _stored(self, number: int, own: Apprentice) -> str:
        return base64.b64encode(storing.stored(own.stages[-1].bot(self.survey))).decode()

    def _train(self, before: Training | None) -> Training:
        gc.collect()  # an earlier game's large arrays may be held by cycles
        least, most = (
            (before.work * _AFTER_AN_EDIT[0], self._budget * _AFTER_AN_EDIT[1])
            if before
            else (0, self._budget)
        )
        held: list[Any] = [None] * self.count

        def train(*arguments: Any) -> list[Standing]:
            def one(number: int) -> None:
                held[number] = self._jobs.hold(
                    self._training, number, *arguments, held=held[number]
                )

            self._jobs.together(one, range(self.count))
            return self._for_each(self._standing, held)

        stages = 0
        ran_out = True
        for halvings in reversed(range(_CHECKPOINTS)):
            budget = most / 2**halvings
            if 2 ** (_STAGES - 1) * budget >= least:
                first = train(most, budget * COOLING_STARTS, True)[0]
                stages = min(stages + 1, _STAGES)
                if self._has_settled(held, first, stages):
                    ran_out = False
                    break
                share = _TO_MIX_IN_A_SMALL_GAME if first.mixes else _FOR_A_SMALL_GAME
                if first.familiarity > _SMALL and budget >= share * self._budget:
                    break
        gain, error = self._gain(self._for_each(self._comparison, held, None, first.work))
        standings = train(budget, budget, not gain > 2 * error)
        curve = []
        for halvings in range(stages):
            found = self._for_each(self._comparison, held, -2 - halvings, budget / 6)
            value = pooled([sample_mean(it.aim, self.seed) for it in found])
            curve.append((COOLING_STARTS / 2**halvings, float(value), *map(float, value.ends)))
        return Training(
            learners=self._for_each(self._stored, held),
            games=round(fmean(it.games for it in standings)) + (before.games if before else 0),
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
        return max(share * self.effort, min(least * self.thrift, self._budget / 4))

    @property
    def effort(self) -> float:
        """What one learner's training took, or would have from nothing. Experiments with it go by this."""
        if self._teacher:
            return self._teacher.effort
        return max(self.training.work, self._origin.effort if self._origin else 0)
