"""Train a learner by playing games, within a budget of operations."""

import math
from copy import deepcopy
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from balancebook.engines.games.bots.constants import AMOUNT, PROGRESS, WIN
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.arrays import Policy, Tally
from balancebook.engines.games.bots.learner.bot import ENDLESS_PATIENCE, LearnerBot, copied
from balancebook.engines.games.bots.learner.survey import SeatBots, Survey
from balancebook.engines.games.bots.network.arrays import Network, copy_of, new_network
from balancebook.engines.games.bots.network.fitting import BATCH, fitter
from balancebook.engines.games.bots.network.replay import SAMPLES, Replay
from balancebook.engines.games.program.program import Aim
from balancebook.engines.jit.records import Vector, blanks

# From this far through training, the learning rate falls to its last share.
COOLING_STARTS = 0.4
_LAST_RATE = 0.02
_RATE = 0.0015
# Beyond these, the rate falls as the square root of how many there are.
_SAMPLES_TO_SLOW_DOWN = 100_000
_RATE_AGAINST_A_RIVAL = 0.5  # it starts out good, and has little time
_FIRST_WEIGHT = 0.015
_USUAL_ROWS = 200  # in a position, for those figures
_FEWEST_ROWS = 8
_SAMPLES_IN_A_ROUND = (500, 2_500)
_ROUNDS = 500  # between those limits
_MOST_GAMES_IN_A_ROUND = 2_000
# Old targets hold a learner back, and too few make it forget. So it replays this share, within limits.
_SHARE_REPLAYED = 0.1
_SAMPLES_REPLAYED = (5_000, 50_000)
_REPLAYS = 2  # of each sample, on average
_SAMPLES_FOR_A_REVIEW = 4_000


class _Schedule(NamedTuple):
    """Each goes from its first value to its last as training goes on, and is for a whole game."""

    moves_at_random: tuple[float, float]
    cost_of_mixing: tuple[float, float]
    trace_decay: tuple[float, float] = (0.7, 0.7)


# Where positions are new, odd moves make it ready for rivals who play in other ways.
_AMONG_RIVALS = _Schedule((3, 0.3), (0.04, 0.002))
_ON_ONE_SIDE = _Schedule((0.6, 0.2), (0.04, 0.002))
# Where they are familiar, it must get out of its rut, or with secrets find a mix that settles.
_FAMILIAR = _Schedule((8, 5), (0.15, 0.003), (0.5, 0.5))
_FAMILIAR_WITH_SECRETS = _Schedule((0.6, 0.12), (0.03, 0.009), (0.85, 0.85))
_TEMPERATURES = (1e-4, 0.05)
_LARGEST_EPSILON = 0.3
_AVERAGING_STARTS = 0.15
# The weights of the hints. A win counts for 1, and so do two standard deviations of any other aim.
_LEAD_AS_A_HINT = 0.15
_PROGRESS_AS_A_HINT = 0.05
_WIN_AS_A_HINT = 10
_IMPORTANCE = (1.0, 0.4, 0.3)  # of each head's errors
_LIGHT_PRIOR = 20
_OLD_RESULTS = 3  # the most that an entry of the table counts for, after a change
_PATIENCE = 5  # times the usual number of choices, and _LEAST_PATIENCE more
_LEAST_PATIENCE = 50
_COUNTERS = ("games", "familiarity", "hints", "_played", "_is_new", "_round", "_reviewed")


def _between(first: float, last: float, share: float) -> float:
    return float(first * (last / first) ** share)


def _boost(survey: Survey) -> float:
    """The fewer rows a position has, the more each must do."""
    return math.sqrt(_USUAL_ROWS / max(survey.usual_rows, _FEWEST_ROWS))


def _mixture(aim: Aim, is_one_side: bool, hints: float, done: float) -> tuple[float, float, float]:
    """A lead tells of a win with less luck in it, and a chance of winning keeps a bold plan in view."""
    fading = hints * _between(1, 0.6, done)
    if aim == "win":
        return (
            1,
            _LEAD_AS_A_HINT * fading,
            _PROGRESS_AS_A_HINT * fading * ((1 - done) ** 2 if is_one_side else 1),
        )
    if aim == "lead" and not is_one_side:
        return _WIN_AS_A_HINT * hints, 0.5, _PROGRESS_AS_A_HINT * fading
    return 0, 0.5, 0


def without_hints(bot: LearnerBot) -> LearnerBot:
    mixture = _mixture(bot.features.aim, is_one_side=False, hints=0, done=1)
    return replace(bot, policy=copied(bot.policy, mixture=mixture))


def untrained(survey: Survey, rng: np.random.Generator) -> LearnerBot:
    network = new_network(survey.inputs, rng)
    network.header[0].first_weight = _FIRST_WEIGHT * _boost(survey) ** 2
    policy = copied(
        blanks(Policy, 1), temperature=_TEMPERATURES[1], hints=1, patience=ENDLESS_PATIENCE
    )
    return LearnerBot(survey.features, network, policy)


class Paused(NamedTuple):
    """A trainee between two rounds, as plain data that can go to another machine."""

    network: Network
    policy: Vector[Policy]
    replay: Replay  # only as much as is in use
    tally: Vector[Tally]
    fit: tuple[int, float, int]
    rng: np.random.Generator
    counters: dict[str, Any]


class Trainee:
    """It plays a round of games, fits its network to the latest positions, and so on."""

    def __init__(
        self,
        survey: Survey,
        start: LearnerBot,
        seat: SeatBots,
        budget: float,
        rng: np.random.Generator,
        rival: Bot | None = None,
        aim: Aim | None = None,
        is_resumed: bool = False,
    ) -> None:
        """With a rival, it takes each seat in turn. Otherwise it plays itself."""
        self.budget = budget
        self.games = 0
        self.familiarity = 0.0  # the share of its positions that it has met before
        self.hints = float(start.policy[0].hints)
        self._played = 0
        self._rng = rng
        self._features = features = survey.features
        self._aim = aim or features.aim
        self._rate = _RATE * _boost(survey) * (_RATE_AGAINST_A_RIVAL if rival else 1)
        seats = features.image.program.seats
        self._is_one_side = bool(features.map.dimensions[0].is_one_side)
        # Against a rival who does not change, there is no call to mix.
        self.mixes = features.image.program.has_secrets and not self._is_one_side and not rival
        self._own_seats = 1 if rival else seats
        self._is_new = not start.network.header[0].version
        self._bot = replace(
            start,
            network=copy_of(start.network, is_growing=True),
            policy=copied(start.policy, plays_average=False),
        )
        self._header = self._bot.network.header[0]
        self._policy = self._bot.policy[0]
        self._state = self._bot.new_state(learns=True)
        self._fit, self._fitter = fitter(self._bot.network, self._state.replay, rng)
        self._fit.importance[:] = _IMPORTANCE
        self._fitter()
        if not self._is_new and not is_resumed:
            self._loosen_table()
        bot = replace(self._bot, state=self._state)
        line_ups = in_each_seat(bot, rival, seats) if rival else [[bot] * seats]
        self._line_ups = cycle(list(map(seat, line_ups)))
        self._round = 2
        self._reviewed = 0

    def paused(self) -> Paused:
        """It must not train afterward."""
        counters, samples, rows = self._state.replay
        replay = Replay(counters, samples[: counters[0].samples], rows[: counters[0].rows])
        fit = self._fit.stamp, self._fit.usual_square, self._fit.work
        network = copy_of(self._bot.network, is_growing=False)
        own = {it: getattr(self, it) for it in _COUNTERS}
        return Paused(network, self._bot.policy, replay, self._state.tally, fit, self._rng, own)

    @staticmethod
    def resumed(survey: Survey, paused: Paused, seat: SeatBots, budget: float) -> "Trainee":
        """One that plays itself. `paused` is left as it was."""
        network = paused.network._replace(inputs=paused.network.inputs[:].copy())
        start = LearnerBot(survey.features, network, paused.policy)
        found = Trainee(survey, start, seat, budget, deepcopy(paused.rng), is_resumed=True)
        state = found._state
        arrays: tuple[Any, ...] = (*state.replay, state.tally)
        saved: tuple[Any, ...] = (*paused.replay, paused.tally)
        for own, kept in zip(arrays, saved, strict=True):
            own[: len(kept)] = kept
        found._fit.stamp, found._fit.usual_square, found._fit.work = paused.fit
        vars(found).update(paused.counters)
        return found

    def _loosen_table(self) -> None:
        """What it learned before holds only until a few results say otherwise."""
        table: Any = self._bot.network.table
        used = np.flatnonzero(table["count"])
        table["count"][used] = np.minimum(table["count"][used], _OLD_RESULTS)
        if self.mixes:
            table["count"][used] = 0

    @property
    def work(self) -> int:
        return self._played + self._fit.work

    @property
    def samples(self) -> int:
        return self._state.replay.counters[0].samples

    @property
    def has_doubts(self) -> bool:
        """If not, each option that it has taken ended the game."""
        return self._state.replay.counters[0].rows > 0

    @property
    def leans_on_its_table(self) -> bool:
        return self.mixes or self._header.prior < _LIGHT_PRIOR

    @property
    def samples_for_an_entry(self) -> float:
        """Of the table."""
        table: Any = self._bot.network.table
        return self.samples / (int(np.count_nonzero(table["count"])) or 1)

    @property
    def _decisions_in_a_game(self) -> float:
        return max(self._state.tally[0].decisions / max(self.games, 1), 1)

    def _scheduled(self, done: float) -> list[float]:
        new = _ON_ONE_SIDE if self._is_one_side else _AMONG_RIVALS
        familiar = _FAMILIAR_WITH_SECRETS if self.mixes else _FAMILIAR
        return [
            _between(_between(*one, done), _between(*other, done), self.familiarity)
            for one, other in zip(new, familiar, strict=True)
        ]

    def _set_policy(self, done: float) -> None:
        """Hints help while results are scarce, and would skew play in a game that it can learn outright."""
        policy = self._policy
        hints = self.hints * (1 - self.familiarity) ** 2
        policy.mixture[:] = _mixture(self._aim, self._is_one_side, hints, done)
        policy.hints = self.hints
        policy.aim = WIN if self._aim == "win" else AMOUNT
        moves, _, policy.trace_decay = self._scheduled(done)
        policy.epsilon = min(moves / self._decisions_in_a_game, _LARGEST_EPSILON)
        policy.recency = 0.5 if self.mixes else 0.15
        policy.move_weight = max(done - _AVERAGING_STARTS, 0) * self.mixes
        if self.games:
            policy.patience = _LEAST_PATIENCE + round(
                _PATIENCE * self._decisions_in_a_game / self._own_seats
            )

    def _set_temperature(self, done: float, games: int) -> None:
        """It mixes as much as it can, at a set cost for each game."""
        tally = self._state.tally[0]
        _, wanted, _ = self._scheduled(done)
        regret = tally.regret / games / self._own_seats
        tally.regret = 0
        change = min(max(wanted / (regret or wanted / 2), 0.5), 2) ** 0.3
        self._policy.temperature = float(np.clip(self._policy.temperature * change, *_TEMPERATURES))

    def _review(self) -> None:
        """Rescale the heads to the latest results, and weigh the table against the network."""
        header = self._header
        tally = self._state.tally[0]
        kept = self._state.replay.counters[0].samples
        samples: Any = self._state.replay.samples
        targets = samples["target"][np.arange(max(kept - _SAMPLES_FOR_A_REVIEW, 0), kept) % SAMPLES]
        share = 1.0 if self._is_new else 0.2
        for head in (AMOUNT, PROGRESS):
            header.centres[head] += share * (targets[:, head].mean() - header.centres[head])
            header.scales[head] += share * (max(targets[:, head].std(), 0.5) - header.scales[head])
        self._is_new = False
        self._reviewed = kept
        self.familiarity = tally.repeats / max(tally.samples, 1)
        if tally.repeats > 100:
            scale = 1 if self._aim == "win" else 2 * header.scales[AMOUNT]
            least_bias = scale * (0.003 + 0.15 * self.mixes * self.familiarity**8)
            header.prior = max(tally.noise / max(tally.bias, tally.repeats * least_bias**2), 0.3)
        tally.samples = tally.repeats = 0
        tally.noise = tally.bias = 0.0

    def train(self, until: float = math.inf) -> None:
        counters = self._state.replay.counters[0]
        while self.work < (end := min(until, self.budget)):
            done = self.work / self.budget
            self._set_policy(done)
            before = counters.samples
            seeds = self._rng.integers(0, 2**53, self._round, np.uint64)
            rows, work = next(self._line_ups)(seeds, int(end - self.work))
            self._played += work
            self.games += len(rows)
            new = counters.samples - before
            wanted = np.clip(counters.samples / _ROUNDS, *_SAMPLES_IN_A_ROUND)
            self._round = min(math.ceil(wanted * len(rows) / max(new, 1)), _MOST_GAMES_IN_A_ROUND)
            self._set_temperature(done, len(rows))
            if counters.samples - self._reviewed >= (
                200 if self._is_new else _SAMPLES_FOR_A_REVIEW
            ):
                self._review()
            heat = min((1 - done) / (1 - COOLING_STARTS), 1)
            self._fit.rate = (
                self._rate
                / math.sqrt(1 + counters.samples / _SAMPLES_TO_SLOW_DOWN)
                * (_LAST_RATE + (1 - _LAST_RATE) * heat)
            )
            self._fit.window = int(np.clip(_SHARE_REPLAYED * counters.samples, *_SAMPLES_REPLAYED))
            self._fit.batches = math.ceil(_REPLAYS * new / BATCH)
            self._fitter()

    def policy_for_play(self) -> Vector[Policy]:
        plays_average = self._policy.move_weight > 0
        return copied(self._bot.policy, epsilon=0, move_weight=0, plays_average=plays_average)

    def as_it_is(self) -> LearnerBot:
        network = copy_of(self._bot.network, is_growing=False)
        return replace(self._bot, network=network, policy=self.policy_for_play())


def in_each_seat(bot: Bot, rival: Bot, seats: int) -> list[list[Bot]]:
    return [[bot if seat == own else rival for seat in range(seats)] for own in range(seats)]
