"""Have learners play under watch, and make each piece's figures of the sums."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.core.lazy import lazy
from balancebook.core.stats.intervals import UNSEEN, Z, proportion
from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import AMOUNT, WIN
from balancebook.engines.games.league.edges.watcher import Watcher
from balancebook.engines.games.league.edges.ways import Way, WayTables, ways_of, without
from balancebook.engines.games.league.jobs import Jobs, packed, unpacked
from balancebook.engines.games.league.learners import Learners
from balancebook.engines.games.league.pooled import STUDENTS_T
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.endings import aim_of
from balancebook.engines.games.program.program import Aim

# For each learner: a share of its training, but no less than so much work, and no more than so many games.
_EFFORT = 0.1
_LEAST_WORK = 300_000_000
_MOST_GAMES = 40_000
_FEWEST_GAMES = 80
_BATCHES = 8  # their spread gives the noise
_PILOT_GAMES = 40
_PILOT_WORK = 50_000_000
_EXPERIMENTS = 0.5  # for each ordinary game
_ENOUGH_OCCASIONS = 20
# How far the ratings are taken to be out, unless the games show more. The first is in standard deviations
# of the result. The others are shares of an edge: for each piece alone, and for all of a way together.
_RATINGS_ERROR = 0.02
_OWN_SCALE = 0.2
_SHARED_SCALE = 0.4
_TINY = 1e-18


@dataclass(frozen=True)
class PieceRecord:
    label: int
    way: Way
    edge: Value
    # Half of its interval, without the errors that grow with an edge. A gap from its like is tested by this.
    luck: float
    offered: float  # times, for one player in one game
    taken: float
    copies: float  # that a player gets, who gets it at all
    result: Value  # of a player who gets it at least once


class _Plan(NamedTuple):
    usual: float  # a seat's average result
    spread: float
    reach: int  # the choices that an experiment may come to
    games: int  # in a batch


class _Played(NamedTuple):
    """One learner's sums, for the slots in use."""

    slots: Array
    sums: Array  # by batch and slot
    games: int  # the ordinary ones
    capped: int  # of those


class Edges:
    def __init__(self, learners: Learners, jobs: Jobs) -> None:
        self._jobs = jobs
        self._learners = learners
        self._simulator = learners.simulator
        self._program = learners.simulator.image.program
        self.aim: Aim = learners.aim if self._simulator.has_one_side else "win"
        self._ways, self._tables = ways_of(self._program)

    def _watcher(self, number: int, tables: WayTables) -> tuple[Watcher, Driver]:
        head = WIN if self.aim == "win" else AMOUNT
        watcher = Watcher.of(self._learners.trained[number], tables, len(self._ways), head)
        return watcher, Driver(self._simulator.seating_of([watcher] * self._program.seats))

    def _pilot(self, tables: WayTables) -> tuple[Watcher, Array, float]:
        """With each seat's results, and the work of one game."""
        watcher, driver = self._watcher(0, tables)
        seeds = np.arange(_PILOT_GAMES, dtype=np.uint64)
        rows = self._simulator.played(driver, seeds, _PILOT_WORK)
        seats = range(1, self._program.seats + 1)
        results = np.array([np.divide(*aim_of(rows, self.aim, it)) for it in seats])
        return watcher, results, 1 + driver.work / len(rows)

    def _owners(self, slots: Array, compared: Array, taken: Array) -> dict[int, int]:
        """For each label, the slot of the way that gives its edge."""
        ways, labels = np.divmod(slots, len(self._program.labels))
        use = np.bincount(ways, taken)

        def preference(place: int) -> tuple[float, ...]:
            way = ways[place]
            enough = min(compared[place], _ENOUGH_OCCASIONS)
            return enough, -self._ways[way].precedence, use[way], -way

        return {int(labels[it]): it for it in sorted(range(len(slots)), key=preference)}

    @lazy
    def _tables_in_use(self) -> WayTables:
        """Without any way whose pieces all have a better one."""
        sums = self._pilot(self._tables)[0].state.sums[:]
        (slots,) = np.nonzero(sums["offered"])
        owners = self._owners(
            slots, sums["compared"][slots] * _ENOUGH_OCCASIONS, sums["taken"][slots]
        )
        ways = slots // len(self._program.labels)
        return without(self._tables, sorted({*ways} - {ways[it] for it in owners.values()}))

    def _trial_run(self) -> tuple[float, float, int, float]:
        watcher, results, work = self._pilot(self._tables_in_use)
        reach = int(watcher.state.watch[0].most_occasions)
        return float(results.mean()), float(results.std()), reach, work

    @lazy
    def _plan(self) -> _Plan:
        budget = self._learners.share_of_effort(_EFFORT, _LEAST_WORK)
        ((usual, spread, reach, work),) = self._jobs.each(self._trial_run, [()], self._learners.key)
        games = min(max(budget / work, _FEWEST_GAMES), _MOST_GAMES)
        self._learners.on_work(self._learners.count * games * work)
        return _Plan(usual, spread, reach, int(games / _BATCHES / (1 + _EXPERIMENTS * bool(reach))))

    @property
    def spread(self) -> float:
        """The standard deviation of a seat's result."""
        return 0.5 if self.aim == "win" else self._plan.spread

    def _watching(self, number: int, usual: float, reach: int, games: int) -> tuple[str, int]:
        experiments = round(_EXPERIMENTS * games) if reach else 0
        watcher, driver = self._watcher(number, self._tables_in_use)
        watch, sums = watcher.state.watch[0], watcher.state.sums[:]
        watch.usual = usual
        watch.reach = reach
        watch.experiments = experiments / games
        rng = self._learners.generator("edges", number)
        batches = []
        capped = 0
        for _ in range(_BATCHES):
            watch.is_an_experiment = False
            rows = self._simulator.played(driver, rng.integers(0, 2**53, games, np.uint64))
            capped += int((rows[:, STATUS] == r.CAPPED).sum())
            if experiments:
                watch.is_an_experiment = True
                self._simulator.played(driver, rng.integers(0, 2**53, experiments, np.uint64))
            (used,) = np.nonzero(sums["offered"] + abs(sums["correction"]))
            batches.append((used, sums[used]))
            sums[used] = 0
        slots = np.unique(np.concatenate([used for used, _ in batches]))
        found = np.zeros((_BATCHES, len(slots)), sums.dtype)
        for row, (used, part) in zip(found, batches, strict=True):
            row[np.searchsorted(slots, used)] = part
        return packed(slots, found), capped

    @lazy
    def _played(self) -> list[_Played]:
        usual, _, reach, games = self._plan
        calls = [(it, usual, reach, games) for it in range(self._learners.count)]
        found = []
        for text, capped in self._jobs.each(self._watching, calls, self._learners.key):
            slots, sums = unpacked(text)
            found.append(_Played(slots, sums, _BATCHES * games, capped))
        return found

    @property
    def capped(self) -> Value:
        played = self._played
        games = sum(it.games for it in played)
        return proportion(sum(it.capped for it in played), games, self._learners.seed)

    @lazy
    def pieces(self) -> list[PieceRecord]:
        """Each piece, space and labelled option that a learner was offered or might have drawn."""
        has_draws = any(
            it[0] == i.NOTE and self._program.memory[it[1]] in (ev.DEALT, ev.TURNED_UP)
            for it in self._program.code
        )
        if not has_draws and not any(it.is_a_choice for it in self._ways):
            return []
        played = self._played
        slots = np.unique(np.concatenate([it.slots for it in played]))
        sums = np.zeros((len(played), _BATCHES, len(slots)), played[0].sums.dtype)
        for own, it in zip(sums, played, strict=True):
            own[:, np.searchsorted(slots, it.slots)] = it.sums
        compared, taken, offered = (sums[it].sum((0, 1)) for it in ("compared", "taken", "offered"))
        places = [it for it in self._owners(slots, compared, taken).values() if offered[it]]
        games = sum(it.games for it in played)
        turns = games * self._program.seats
        ways, labels = np.divmod(slots, len(self._program.labels))
        found = []
        for way in np.unique(ways[places]):
            own = sorted(it for it in places if ways[it] == way)
            edges = self._edges(sums[..., own], games)
            found += [
                PieceRecord(
                    int(labels[it]),
                    self._ways[way],
                    *edge,
                    float(offered[it] / turns),
                    float(taken[it] / turns),
                    float(max(taken[it] / max(sums["holders"][..., it].sum(), 1), 1)),
                    self._result(sums[..., it]),
                )
                for it, edge in zip(own, edges, strict=True)
            ]
        return found

    def _edges(self, sums: Array, games: int) -> list[tuple[Value, float]]:
        """For the pieces of one way, from their sums by learner and batch. Each comes with its `luck`."""
        weights = sums["weight"]
        is_known = sums["compared"].sum((0, 1)) >= _ENOUGH_OCCASIONS
        least = (_RATINGS_ERROR * self.spread) ** 2
        rated, _ = _ratio(sums["rated"], weights)
        correction, noise = _ratio(sums["correction"], weights)
        # Ratings tend to be too timid or too bold for all the pieces alike.
        precision = is_known / (noise + least + (_OWN_SCALE * rated) ** 2 + _TINY)
        scale_variance = 1 / ((precision * rated**2).sum() + _SHARED_SCALE**-2)
        scale = (precision * rated * correction).sum() * scale_variance
        left = correction - scale * rated
        # The rest of their error is taken to be small, unless the games clearly show more.
        total = max((precision**2).sum(), _TINY)
        shown = (precision**2 * (left**2 - noise)).sum() / total
        shown -= 2 * math.sqrt(2 * ((precision**2 * noise) ** 2).sum()) / total
        least = max(least, shown)
        bias = np.maximum(least + (_OWN_SCALE * rated) ** 2, left**2 - 9 * noise)
        trust = bias / (bias + noise + _TINY)
        both = (1 + (1 - trust) * scale) * sums["rated"] + trust * sums["correction"]
        edges, variance = _ratio(both, weights)
        reaches = Z * np.sqrt(variance + (1 - trust) ** 2 * (bias + scale_variance * rated**2))
        luck = Z * np.sqrt(variance + (1 - trust) ** 2 * least)
        seed = self._learners.seed
        unknown = Value.undefined("it seldom or never comes up beside anything else", "simulated")
        return [
            (
                Value(it, "simulated", (it - reach, it + reach), games, seed) if known else unknown,
                own,
            )
            for it, reach, own, known in zip(
                edges.tolist(), reaches.tolist(), luck.tolist(), is_known, strict=True
            )
        ]

    def _result(self, sums: Array) -> Value:
        count = int(sums["holders"].sum())
        if count < _ENOUGH_OCCASIONS:
            return Value.undefined("a learner seldom or never has it", "simulated")
        mean, variance = map(float, _ratio(sums["results"], sums["holders"]))
        reach = Z * math.sqrt(variance) + UNSEEN * 2 * self.spread / count
        ends = mean - reach, mean + reach
        if self.aim == "win":
            ends = max(ends[0], 0.0), min(ends[1], 1.0)
        return Value(mean, "simulated", ends, count, self._learners.seed)


def _ratio(tops: Array, bottoms: Array) -> tuple[Array, Array]:
    """Of sums by learner and batch, with its variance. That allows for how far the learners differ."""
    learners, batches = tops.shape[:2]
    total = np.maximum(bottoms.sum((0, 1)), 1e-300)
    ratio = tops.sum((0, 1)) / total
    errors = (tops - ratio * bottoms) / total
    noise = errors.var(1, ddof=1).sum(0) * batches
    between = errors.sum(1).var(0, ddof=1) * learners
    # A few learners say little of their spread, so what it adds to the noise gets Student's allowance.
    return ratio, noise + np.maximum(between - noise, 0) * (STUDENTS_T[learners] / Z) ** 2
