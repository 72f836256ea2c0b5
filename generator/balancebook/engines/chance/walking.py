"""Simulate a process: every trial of a batch takes each step together."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from balancebook.core import words
from balancebook.core.distribution import Distribution
from balancebook.core.errors import refuse, under
from balancebook.core.expressions.things import Thing
from balancebook.core.intervals import share_seen
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.batches import Trials
from balancebook.engines.chance import answers, columns, sampling
from balancebook.engines.chance.batch import Batch, batch_size, thing_in
from balancebook.engines.chance.columns import Array
from balancebook.engines.chance.process import Process
from balancebook.engines.chance.sampling import Sightings

STEPS = 20_000
_STEPS_SEEN, _WINNERS = " steps", " winners"


class Walk:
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

    def to_the_end(self, sightings: Sightings | None, suspect: str) -> Array:
        """How many steps each trial took."""
        lengths = np.zeros(len(self.numbers), np.int64)
        for step in range(STEPS + 1):
            if (is_over := self.is_over()).any():
                lengths[self.numbers[is_over]] = step
                if sightings is not None and self.process.asks:
                    (final := self.part(is_over)).run(self.process.asks.values())
                    _note(sightings, self.process, final)
                if is_over.all():
                    return lengths
                self.keep(~is_over)
            self.step()
        where = (
            f"it seems to be lost once {suspect}"
            if suspect
            else f"it got to {words.settings(self.state())}"
        )
        raise refuse(
            f"the process may never end: {where}, and the limit is {STEPS:,} steps",
            "check that `until` can hold, as with `>=` in place of `==`",
            ("until",),
        )


def _note(sightings: Sightings, process: Process, batch: Batch) -> None:
    for name, line in process.asks.items():
        found = columns.tally(batch.column(line), batch.trials)
        sightings.setdefault(name, Counter()).update(found)


@dataclass(frozen=True)
class Walked:
    asks: dict[str, Distribution]
    steps: Distribution | None
    wins: list[Value]


def walked(process: Process, trials: Trials, players: int, suspect: str = "") -> Walked:
    """`suspect` is a state that the process is thought to stick in."""

    def play(rng: np.random.Generator, count: int) -> tuple[Sightings, int]:
        found: Sightings = {}
        walk = Walk(process, rng, count)
        lengths = [walk.to_the_end(found, suspect)]
        lengths += [Walk(process, rng, count).to_the_end(None, suspect) for _ in range(players - 1)]
        for name, seen in ((_STEPS_SEEN, lengths[0]), (_WINNERS, np.argmin(lengths, 0))):
            found[name] = Counter(columns.tally(columns.Numbers(seen), count))
        return found, walk.cells

    pilot, cells = play(replace(trials, stream="pilot").generator(0), sampling.PILOT)
    steps = players * (1 + float(answers.seen(pilot[_STEPS_SEEN], 0).mean()))
    sampling.check_work(process.script, cells + steps, steps, trials.count)
    total: Sightings = {}
    for found, _ in trials.run(play, batch_size(cells)):
        sampling.add_up(total, found)
    asks = {}
    for name in process.asks:
        with under("ask", name):
            asks[name] = answers.seen(total[name], trials.seed)
    wins = [share_seen(total[_WINNERS][seat], trials.count, trials.seed) for seat in range(players)]
    lengths = replace(answers.seen(total[_STEPS_SEEN], trials.seed), bounds=(0, OPEN_END))
    return Walked(asks, lengths, wins)


def one_play(
    process: Process, rng: np.random.Generator, most: int
) -> tuple[list[dict[str, Thing]], bool]:
    """The start, then each step's lets and new state, and whether it ended."""
    walk = Walk(process, rng, 1)
    told = [walk.state()]
    while not (is_over := bool(process.until) and bool(walk.is_over()[0])) and len(told) <= most:
        walk.step()
        lets = {name: thing_in(walk.batch.values[line]) for name, line in process.lets.items()}
        told.append(lets | walk.state())
    return told, is_over
