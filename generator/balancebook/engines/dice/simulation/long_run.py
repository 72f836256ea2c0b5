"""Simulate a long-run average, by a number of very long games."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from balancebook.core.errors import refuse, under
from balancebook.core.numbers import Number
from balancebook.core.stats import batch_means
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.arrays import Array
from balancebook.engines.dice import distributions
from balancebook.engines.dice.process import Process
from balancebook.engines.dice.simulation import columns, sampler
from balancebook.engines.dice.simulation.batch import batch_size
from balancebook.engines.dice.simulation.process_runs import ProcessBatch
from balancebook.engines.trials import Trials

# Steps to discard, and steps in each half of a run. HALF is a multiple of most short cycles' lengths.
SETTLING = 4_000
HALF = 4_200
_TRIALS_FOR_A_GAME = 250
_FEWEST_GAMES = 100
_BLOCK = 100


def games_for(trials: int) -> int:
    return max(_FEWEST_GAMES, trials // _TRIALS_FOR_A_GAME)


def long_run(process: Process, trials: Trials) -> dict[str, Distribution]:
    def play(rng: np.random.Generator, count: int) -> tuple[sampler.Tallies, dict[str, Array]]:
        runs = ProcessBatch(process, rng, count)
        seen = {name: Counter[Any]() for name in process.asks}
        means = {name: np.zeros((2, count)) for name in process.asks}
        for _ in range(SETTLING):
            runs.step()
        for block in range(2 * HALF // _BLOCK):
            watched: dict[str, list[columns.ScalarColumn]] = {name: [] for name in process.asks}
            for _ in range(_BLOCK):
                runs.step()
                for name, line in process.asks.items():
                    watched[name].append(runs.batch.column(line))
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

    games = replace(trials, count=games_for(trials.count))
    steps = SETTLING + 2 * HALF
    (first := ProcessBatch(process, trials.generator(0), 1)).step()
    sampler.check_work(process.script, first.cells * steps, steps, games.count)
    total: sampler.Tallies = {}
    halves: dict[str, list[Array]] = {name: [] for name in process.asks}
    for seen, means in games.run(play, batch_size(first.cells + _BLOCK * len(process.asks))):
        sampler.add_up(total, seen)
        for name, mean in means.items():
            halves[name].append(mean)
    found = {}
    for name in process.asks:
        with under("ask", name):
            seen_steps = distributions.seen(total[name], trials.seed)
            means_of_halves = np.hstack(halves[name])
            if batch_means.is_drifting(seen_steps, means_of_halves):
                raise refuse(
                    f"this is still drifting after {SETTLING:,} steps, which is the limit for a long-run average",
                    "add `until`, or ask about one step's gain and not the running total",
                )
            found[name] = batch_means.at_effective_size(seen_steps, means_of_halves, trials.count)
    return found
