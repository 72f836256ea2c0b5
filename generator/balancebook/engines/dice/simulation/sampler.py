"""Simulate a Query, and keep any simulation within the limits on work and memory."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from balancebook.core import limits
from balancebook.core.errors import under
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.dice import distributions
from balancebook.engines.dice.query import Query
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.engines.dice.simulation import columns
from balancebook.engines.dice.simulation.batch import Batch, batch_size
from balancebook.engines.trials import Trials
from balancebook.language import syntax
from balancebook.language.functions import is_deal

OPERATIONS = 20_000_000_000
OUTCOMES = 1_000_000
PILOT = 50

Tallies = dict[str, Counter[Any]]


def check_work(script: ResolvedScript, cells: float, steps: float, trials: int) -> None:
    terms = sum(1 for line in script.lines.values() for _ in syntax.walk(line.tree))
    with under("trials"):
        work = int(trials * (5 * cells + steps * terms))
        limits.check(work, OPERATIONS, "operations to simulate", "use fewer trials")


def add_up(total: Tallies, more: Tallies) -> None:
    for name, tallies in more.items():
        total.setdefault(name, Counter()).update(tallies)
        with under("trials"):
            limits.check(len(total[name]), OUTCOMES, "different results", "round the ask")


def simulate_query(query: Query, trials: Trials) -> dict[str, Distribution | None]:
    script = query.script
    deals = [it for it in script.lines if any(map(is_deal, script.draws_in(it)))]
    first = script.before_given(query.given, deals)
    wanted = script.needed_for([*query.asks.values(), *deals])

    def play(rng: np.random.Generator, count: int) -> tuple[Tallies, int]:
        batch = Batch(script, rng, count)
        batch.run(line for line in script.lines if line in first)
        kept = batch.holds(query.given[0]) if query.given else None
        if kept is not None and not kept.any():
            return {}, batch.cells
        batch.run((line for line in script.lines if line in wanted - first), kept)
        rows, size = (slice(None), count) if kept is None else (kept, int(kept.sum()))
        found = {
            ask: Counter(columns.tally(batch.column(line, rows), size))
            for ask, line in query.asks.items()
        }
        return found, batch.cells

    cells = play(replace(trials, stream="pilot").generator(0), PILOT)[1]
    check_work(script, cells, 1, trials.count)
    total: Tallies = {}
    for tallies, _ in trials.run(play, batch_size(cells)):
        add_up(total, tallies)
    spreads: dict[str, Distribution | None] = {}
    for ask, line in query.asks.items():
        with under(*script.lines[line].key):
            spreads[ask] = distributions.seen(total[ask], trials.seed) if total else None
    return spreads
