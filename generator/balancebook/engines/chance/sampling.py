"""Simulate one throw or one deal many times."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from balancebook.core import limits
from balancebook.core.distribution import Distribution
from balancebook.core.errors import under
from balancebook.core.expressions import syntax
from balancebook.engines.batches import Trials
from balancebook.engines.chance import answers, columns
from balancebook.engines.chance.batch import Batch, batch_size
from balancebook.engines.chance.script import Script
from balancebook.engines.chance.throw import Throw

OPERATIONS = 20_000_000_000
OUTCOMES = 1_000_000
PILOT = 50

Sightings = dict[str, Counter[Any]]


def check_work(script: Script, cells: float, steps: float, trials: int) -> None:
    terms = sum(1 for line in script.lines.values() for _ in syntax.walk(line.tree))
    with under("trials"):
        work = int(trials * (5 * cells + steps * terms))
        limits.check(work, OPERATIONS, "operations to simulate", "use fewer trials")


def add_up(total: Sightings, more: Sightings) -> None:
    for name, sightings in more.items():
        total.setdefault(name, Counter()).update(sightings)
        with under("trials"):
            limits.check(len(total[name]), OUTCOMES, "different results", "round the ask")


def sampled(throw: Throw, trials: Trials) -> dict[str, Distribution | None]:
    script = throw.script
    deals = [
        it
        for it in script.lines
        if any(syntax.called(draw) == "deal" for draw in script.draws_in(it))
    ]
    first, wanted = (
        script.needed_for(throw.given),
        script.needed_for([*throw.asks.values(), *deals]),
    )

    def play(rng: np.random.Generator, count: int) -> tuple[Sightings, int]:
        batch = Batch(script, rng, count)
        batch.run(line for line in script.lines if line in first)
        kept = batch.holds(throw.given[0]) if throw.given else None
        if kept is not None and not kept.any():
            return {}, batch.cells
        batch.run((line for line in script.lines if line in wanted - first), kept)
        rows, size = (slice(None), count) if kept is None else (kept, int(kept.sum()))
        found = {
            ask: Counter(columns.tally(batch.column(line, rows), size))
            for ask, line in throw.asks.items()
        }
        return found, batch.cells

    cells = play(replace(trials, stream="pilot").generator(0), PILOT)[1]
    check_work(script, cells, 1, trials.count)
    total: Sightings = {}
    for sightings, _ in trials.run(play, batch_size(cells)):
        add_up(total, sightings)
    spreads: dict[str, Distribution | None] = {}
    for ask, line in throw.asks.items():
        with under(*script.lines[line].key):
            spreads[ask] = answers.seen(total[ask], trials.seed) if total else None
    return spreads
