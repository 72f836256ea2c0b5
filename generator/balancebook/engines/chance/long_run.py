"""Simulate a long-run average, by a number of very long games."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from balancebook.core.distribution import Distribution
from balancebook.core.errors import refuse, under
from balancebook.core.intervals import Z
from balancebook.core.numbers import Number
from balancebook.engines.batches import Trials
from balancebook.engines.chance import answers, columns, sampling
from balancebook.engines.chance.batch import batch_size
from balancebook.engines.chance.columns import Array
from balancebook.engines.chance.process import Process
from balancebook.engines.chance.walking import Walk

# Each half of what is watched is a whole number of most short cycles.
SETTLING, HALF = 4_000, 4_200
_TRIALS_FOR_A_GAME, _FEWEST_GAMES = 250, 100
_BLOCK = 100
# A drift of this much of a deviation, if it is not luck, means that there is no average to find.
_DRIFT = 0.25


def games_for(trials: int) -> int:
    return max(_FEWEST_GAMES, trials // _TRIALS_FOR_A_GAME)


def long_run(process: Process, trials: Trials) -> dict[str, Distribution]:
    def play(rng: np.random.Generator, count: int) -> tuple[sampling.Sightings, dict[str, Array]]:
        walk, seen = Walk(process, rng, count), {name: Counter[Any]() for name in process.asks}
        means = {name: np.zeros((2, count)) for name in process.asks}
        for _ in range(SETTLING):
            walk.step()
        for block in range(2 * HALF // _BLOCK):
            watched: dict[str, list[columns.Column]] = {name: [] for name in process.asks}
            for _ in range(_BLOCK):
                walk.step()
                for name, line in process.asks.items():
                    watched[name].append(walk.batch.column(line))
            for name, found in watched.items():
                arrays, like = columns.unify(found)
                column = columns.coded(columns.reshaped(like, lambda _: np.concatenate(arrays)))  # noqa: B023
                seen[name].update(columns.tally(column, _BLOCK * count))
                values = np.array(
                    [it if isinstance(it, Number) else 0 for it in column.table], float
                )
                means[name][block * _BLOCK // HALF] += (
                    values[column.codes].reshape(_BLOCK, count).sum(0) / HALF
                )
        return seen, means

    games, steps = replace(trials, count=games_for(trials.count)), SETTLING + 2 * HALF
    (first := Walk(process, trials.generator(0), 1)).step()
    sampling.check_work(process.script, first.cells * steps, steps, games.count)
    total: sampling.Sightings = {}
    halves: dict[str, list[Array]] = {name: [] for name in process.asks}
    for seen, means in games.run(play, batch_size(first.cells + _BLOCK * len(process.asks))):
        sampling.add_up(total, seen)
        for name, mean in means.items():
            halves[name].append(mean)
    found = {}
    for name in process.asks:
        with under("ask", name):
            found[name] = _discounted(
                answers.seen(total[name], trials.seed), np.hstack(halves[name]), trials.count
            )
    return found


def _discounted(spread: Distribution, halves: Array, trials: int) -> Distribution:
    """Steps of one game are not independent. This counts them as the trials that they are worth."""
    swing, games = float(spread.sd()), halves.shape[1]
    drift, luck = (
        abs(np.diff(halves, axis=0).mean()),
        np.diff(halves, axis=0).std() / math.sqrt(games),
    )
    if drift > max(2 * Z * luck, _DRIFT * swing):
        raise refuse(
            f"this is still drifting after {SETTLING:,} steps, which is the limit for a long-run average",
            "add `until`, or ask about one step's gain and not the running total",
        )
    # Some drift may be hiding behind the luck, and a cycle may have been cut short.
    doubt = halves.mean(0).var() / games + drift**2
    worth = max(1.0, min(trials, swing**2 / doubt if doubt else trials))
    running = np.rint(np.cumsum([0, *spread.weights]) * (worth / spread.total))
    counts = dict(zip(spread.outcomes, np.diff(running).astype(int).tolist(), strict=True))
    return Distribution.of(counts, "simulated", spread.seed, spread.bounds)
