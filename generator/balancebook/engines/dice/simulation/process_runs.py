"""Simulate a process: every trial of a batch takes each step together."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from balancebook.core import words
from balancebook.core.errors import refuse, under
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.intervals import proportion
from balancebook.core.value import OPEN_END, Value
from balancebook.engines.arrays import Array
from balancebook.engines.dice import distributions
from balancebook.engines.dice.process import Process
from balancebook.engines.dice.simulation import columns, sampler
from balancebook.engines.dice.simulation.batch import Batch, batch_size, object_in
from balancebook.engines.dice.simulation.sampler import Tallies
from balancebook.engines.trials import Trials
from balancebook.language.objects import Object

STEPS = 20_000
_STEPS_SEEN = " steps"
_STEPS_GIVEN = " steps given"
_WINNERS = " winners"
_NEVER_GIVEN = Value.undefined(distributions.UNSEEN, "simulated")


class ProcessBatch:
    def __init__(self, process: Process, rng: np.random.Generator, trials: int) -> None:
        self.process = process
        self.numbers = np.arange(trials)
        self.batch = Batch(process.script, rng, trials, bool(process.reshuffle))
        self.batch.run(process.starts.values())
        self._advance_state(process.starts, np.False_)
        self.cells = self.batch.cells

    def _advance_state(self, lines: dict[str, str], reshuffled: Array) -> None:
        batch = self.batch
        slots = self.process.slots
        batch.values |= {slots[name]: batch.values[line] for name, line in lines.items()}
        batch.decks = {it: deck for it, deck in batch.decks.items() if it in self.process.decks}
        for deck in batch.decks.values():
            deck.end_step(reshuffled)

    def step(self) -> None:
        process = self.process
        batch = self.batch
        batch.cells = 0
        batch.run(process.step)
        self._advance_state(
            process.nexts, batch.holds(process.reshuffle) if process.reshuffle else np.False_
        )
        self.cells = max(self.cells, batch.cells)

    def is_over(self) -> Array:
        self.batch.run([self.process.until])
        return self.batch.holds(self.process.until)

    def part(self, chosen: Array) -> Batch:
        batch = self.batch
        trials = np.flatnonzero(chosen)
        values: Any = {slot: batch.column(slot, trials) for slot in self.process.slots.values()}
        decks = {component: deck.of(trials) for component, deck in batch.decks.items()}
        return replace(batch, trials=len(trials), values=values, decks=decks)

    def keep(self, chosen: Array) -> None:
        self.batch = self.part(chosen)
        self.numbers = self.numbers[chosen]

    def state(self) -> dict[str, Any]:
        return {
            name: object_in(self.batch.values[slot]) for name, slot in self.process.slots.items()
        }

    def to_the_end(self, tallies: Tallies | None, suspect: str) -> Array:
        """Run every trial to its end, and return their lengths. The asks are added to `tallies`."""
        lengths = np.zeros(len(self.numbers), np.int64)
        for step in range(STEPS + 1):
            if (is_over := self.is_over()).any():
                lengths[self.numbers[is_over]] = step
                if tallies is not None:
                    _tally_ends(tallies, self.process, self.part(is_over), step)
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


def _tally_ends(tallies: Tallies, process: Process, batch: Batch, step: int) -> None:
    kept = np.ones(batch.trials, bool)
    first = set[str]()
    if process.given:
        first = process.script.before_given([process.given], process.ask_lines)
        batch.run(line for line in process.ask_lines if line in first)
        kept = batch.holds(process.given)
    if count := int(kept.sum()):
        batch.run((line for line in process.ask_lines if line not in first), kept)
        tallies.setdefault(_STEPS_GIVEN, Counter())[step] += count
        for name, line in process.asks.items():
            tallies.setdefault(name, Counter()).update(
                columns.tally(batch.column(line, kept), count)
            )


@dataclass(frozen=True)
class ProcessSample:
    asks: Mapping[str, Distribution | Value]
    steps: Distribution | None
    wins: list[Value]
    steps_given: Distribution | Value = _NEVER_GIVEN


def simulate_process(
    process: Process, trials: Trials, players: int, suspect: str = ""
) -> ProcessSample:
    """`suspect` describes a state that may never lead to an end, for the error if a trial does not."""

    def play(rng: np.random.Generator, count: int) -> tuple[Tallies, int]:
        found: Tallies = {}
        runs = ProcessBatch(process, rng, count)
        lengths = [runs.to_the_end(found, suspect)]
        lengths += [
            ProcessBatch(process, rng, count).to_the_end(None, suspect) for _ in range(players - 1)
        ]
        for name, seen in ((_STEPS_SEEN, lengths[0]), (_WINNERS, np.argmin(lengths, 0))):
            found[name] = Counter(columns.tally(columns.NumberColumn(seen), count))
        return found, runs.cells

    pilot, cells = play(replace(trials, stream="pilot").generator(0), sampler.PILOT)
    steps = players * (1 + float(distributions.seen(pilot[_STEPS_SEEN], 0).mean()))
    sampler.check_work(process.script, cells + steps, steps, trials.count)
    total: Tallies = {}
    for found, _ in trials.run(play, batch_size(cells)):
        sampler.add_up(total, found)
    wins = [proportion(total[_WINNERS][seat], trials.count, trials.seed) for seat in range(players)]

    def lengths_in(name: str) -> Distribution:
        return replace(distributions.seen(total[name], trials.seed), bounds=(0, OPEN_END))

    if _STEPS_GIVEN not in total:
        return ProcessSample(
            dict.fromkeys(process.asks, _NEVER_GIVEN), lengths_in(_STEPS_SEEN), wins
        )
    asks = {}
    for name in process.asks:
        with under("ask", name):
            asks[name] = distributions.seen(total[name], trials.seed)
    return ProcessSample(asks, lengths_in(_STEPS_SEEN), wins, lengths_in(_STEPS_GIVEN))


def one_play(
    process: Process, rng: np.random.Generator, most: int
) -> tuple[list[dict[str, Object]], bool]:
    """One trial: its start, then each step's lets and new state. Also whether it ended in time."""
    runs = ProcessBatch(process, rng, 1)
    states = [runs.state()]
    while not (is_over := bool(process.until) and bool(runs.is_over()[0])) and len(states) <= most:
        runs.step()
        lets = {name: object_in(runs.batch.values[line]) for name, line in process.lets.items()}
        states.append(lets | runs.state())
    return states, is_over
