"""Simulate a process: every trial of a batch takes each step together."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from balancebook.core.distribution import Distribution
from balancebook.core.errors import refuse, under
from balancebook.core.expressions.things import Thing
from balancebook.core.intervals import share_seen
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.batches import Trials
from balancebook.engines.chance import answers, columns, sampling
from balancebook.engines.chance.batch import Batch, batch_size, thing_in
from balancebook.engines.chance.columns import Array
from balancebook.engines.chance.process import Process, state_in_words
from balancebook.engines.chance.sampling import Sightings

STEPS = 20_000
# A long-run average looks at one step of each trial. The window is a whole number of most short cycles.
SETTLING, WINDOW = 300, 420
_STEPS_SEEN, _WINNERS = " steps", " winners"


class _Walk:
    def __init__(self, process: Process, rng: np.random.Generator, trials: int) -> None:
        self.process, self.numbers = process, np.arange(trials)
        self.batch = Batch(process.script, rng, trials, bool(process.reshuffle))
        self.batch.run(process.starts.values())
        self._carry_over(process.starts, np.False_)
        self.cells = self.batch.cells

    def _carry_over(self, lines: dict[str, str], reshuffled: Array) -> None:
        batch, slots = self.batch, self.process.slots
        batch.values |= {slots[name]: batch.values[line] for name, line in lines.items()}
        batch.decks = {it: deck for it, deck in batch.decks.items() if it in self.process.decks}
        for deck in batch.decks.values():
            deck.end_step(reshuffled)

    def step(self) -> None:
        process, batch = self.process, self.batch
        batch.cells = 0
        batch.run(process.step)
        self._carry_over(
            process.nexts, batch.holds(process.reshuffle) if process.reshuffle else np.False_
        )
        self.cells = max(self.cells, batch.cells)

    def is_over(self) -> Array:
        self.batch.run([self.process.until])
        return self.batch.holds(self.process.until)

    def part(self, chosen: Array) -> Batch:
        batch, trials = self.batch, np.flatnonzero(chosen)
        values: Any = {slot: batch.column(slot, trials) for slot in self.process.slots.values()}
        decks = {component: deck.of(trials) for component, deck in batch.decks.items()}
        return replace(batch, trials=len(trials), values=values, decks=decks)

    def keep(self, chosen: Array) -> None:
        self.batch, self.numbers = self.part(chosen), self.numbers[chosen]

    def state(self) -> dict[str, Any]:
        return {
            name: thing_in(self.batch.values[slot]) for name, slot in self.process.slots.items()
        }

    def to_the_end(self, sightings: Sightings | None) -> Array:
        """How many steps each trial took."""
        lengths = np.zeros(len(self.numbers), np.int64)
        for step in range(STEPS + 1):
            if (is_over := self.is_over()).any():
                lengths[self.numbers[is_over]] = step
                if sightings is not None and self.process.asks:
                    (final := self.part(is_over)).run(self.process.asks.values())
                    _note(sightings, self.process, final, np.ones(final.trials, bool))
                if is_over.all():
                    return lengths
                self.keep(~is_over)
            self.step()
        raise refuse(
            f"the process may never end: a play was still going at {state_in_words(self.state())}, "
            f"and the limit is {STEPS:,} steps",
            "check that `until` can hold, or let it stop after so many steps",
            ("until",),
        )

    def for_a_long_run(self, early: Sightings, late: Sightings) -> None:
        looks = self.batch.rng.integers(SETTLING, SETTLING + WINDOW, len(self.numbers))
        for step in range(SETTLING + WINDOW):
            self.step()
            if (is_due := looks[self.numbers] == step).any():
                _note(
                    early if step < SETTLING + WINDOW // 2 else late,
                    self.process,
                    self.batch,
                    is_due,
                )
                if is_due.all():
                    return
                self.keep(~is_due)


def _note(sightings: Sightings, process: Process, batch: Batch, chosen: Array) -> None:
    for name, line in process.asks.items():
        found = columns.tally(batch.column(line, chosen), int(chosen.sum()))
        sightings.setdefault(name, Counter()).update(found)


@dataclass(frozen=True)
class Walked:
    asks: dict[str, Distribution]
    steps: Distribution | None
    wins: list[Value]


def walked(process: Process, trials: Trials, players: int) -> Walked:
    def play(rng: np.random.Generator, count: int) -> tuple[Sightings, Sightings, int]:
        found: Sightings = {}
        late: Sightings = {}
        walk = _Walk(process, rng, count)
        if not process.until:
            walk.for_a_long_run(found, late)
            return found, late, walk.cells
        lengths = [walk.to_the_end(found)]
        lengths += [_Walk(process, rng, count).to_the_end(None) for _ in range(players - 1)]
        for name, seen in ((_STEPS_SEEN, lengths[0]), (_WINNERS, np.argmin(lengths, 0))):
            found[name] = Counter(columns.tally(columns.Numbers(seen), count))
        return found, late, walk.cells

    pilot, _, cells = play(replace(trials, stream="pilot").generator(0), sampling.PILOT)
    steps = float(SETTLING + WINDOW // 2)
    if process.until:
        steps = players * (1 + float(answers.seen(pilot[_STEPS_SEEN], 0).mean()))
    sampling.check_work(process.script, cells + steps, steps, trials.count)
    total: Sightings = {}
    later: Sightings = {}
    for found, late, _ in trials.run(play, batch_size(cells)):
        sampling.add_up(total, found)
        sampling.add_up(later, late)
    asks = {}
    for name in process.asks:
        with under("ask", name):
            halves = [half[name] for half in (total, later) if name in half]
            asks[name] = answers.seen(sum(halves, Counter()), trials.seed)
            _check_it_settles([answers.seen(half, 0).mean() for half in halves])
    if not process.until:
        return Walked(asks, None, [])
    wins = [share_seen(total[_WINNERS][seat], trials.count, trials.seed) for seat in range(players)]
    return Walked(
        asks, replace(answers.seen(total[_STEPS_SEEN], trials.seed), bounds=(0, OPEN_END)), wins
    )


def _check_it_settles(means: list[Value]) -> None:
    margins = sum(float(mean.ends[1] - mean.ends[0]) for mean in means)
    if abs(float(means[0]) - float(means[-1])) > margins:
        raise refuse(
            f"this has no long-run average: it is still drifting after {SETTLING} steps, which is the limit",
            "add `until`, or ask about one step's gain and not the running total",
        )


def one_play(
    process: Process, rng: np.random.Generator, most: int
) -> tuple[list[dict[str, Thing]], bool]:
    """The start, then each step's lets and new state, and whether it ended."""
    walk = _Walk(process, rng, 1)
    told = [walk.state()]
    while not (is_over := bool(process.until) and bool(walk.is_over()[0])) and len(told) <= most:
        walk.step()
        lets = {name: thing_in(walk.batch.values[line]) for name, line in process.lets.items()}
        told.append(lets | walk.state())
    return told, is_over
