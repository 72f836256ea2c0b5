"""Combine the results of learners that were trained apart, so that intervals allow for the luck of training."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import NamedTuple

from balancebook.core.figure import Cell
from balancebook.core.lazy import lazy
from balancebook.core.stats.distribution import Distribution, Outcome
from balancebook.core.value import Value
from balancebook.engines.games.league.performance import Measure, Option
from balancebook.engines.games.league.roles import Roles
from balancebook.engines.games.league.simulated import Habit, Simulated

# Student's t at 95%, by the number of learners.
STUDENTS_T = {2: 12.71, 3: 4.303, 4: 3.182, 5: 2.776, 6: 2.571, 7: 2.447, 8: 2.365}


def pooled(values: Sequence[Value], is_chance: bool = False) -> Value:
    """The spread between learners is added to each one's own noise, because a few can agree by luck."""
    known = [it for it in values if it.number is not None]
    if len(known) < 2:
        return next((it for it in values if it.number is None), values[0])
    numbers = list(map(float, known))
    mean = fmean(numbers)
    between = STUDENTS_T[len(known)] * stdev(numbers) / math.sqrt(len(known))
    below, above = (
        math.hypot(
            between, math.hypot(*(float(it.ends[end]) - float(it) for it in known)) / len(known)
        )
        for end in (0, 1)
    )
    interval = (
        (max(mean - below, 0.0), min(mean + above, 1.0))
        if is_chance
        else (mean - below, mean + above)
    )
    # Part of the spread between learners is only the noise of their games.
    noise_squared = max(below, above) ** 2 - between**2
    training = math.sqrt(max(between**2 - (STUDENTS_T[len(known)] / 1.96) ** 2 * noise_squared, 0))
    trials = sum(it.trials or 0 for it in known)
    share = training / max(below, above) if training else 0.0
    return Value(mean, "simulated", interval, trials, known[0].seed, from_training=share)


def _merged(cells: Sequence[Cell]) -> Cell:
    spreads = [it for it in cells if isinstance(it, Distribution)]
    if len(spreads) < 2:
        return cells[0]
    counts = Counter[Outcome]()
    for it in spreads:
        counts.update(dict(zip(it.outcomes, map(int, it.weights), strict=True)))
    known = {
        "mean": pooled([it.mean() for it in spreads]),
        "sd": pooled([it.sd() for it in spreads]),
    }
    return replace(
        Distribution.of(counts, "simulated", spreads[0].seed, spreads[0].bounds), known=known
    )


class Details(NamedTuple):
    """What is found by playing some of a part's games again, when it is asked for."""

    games: int
    halfway: Callable[[], Sequence[tuple[Value, Value]]]
    habits: Callable[[], Sequence[dict[Option, Habit]]]


class Pooled:
    """One line-up's simulated performance. With a single part it is that part's."""

    def __init__(self, parts: list[Simulated], details: Details) -> None:
        self.parts = parts
        self._details = details

    def _chance(self, read: Callable[[Simulated], Value]) -> Value:
        return pooled(list(map(read, self.parts)), is_chance=True)

    def chance(self, measure: Measure) -> Value:
        return self._chance(lambda it: it.chance(measure))

    def spread(self, measure: Measure) -> Cell:
        return _merged([it.spread(measure) for it in self.parts])

    @property
    def capped(self) -> Value:
        return self.chance(("capped", 0))

    @property
    def lengths(self) -> Cell:
        return self.spread(("length", 0))

    @property
    def games_in_detail(self) -> int:
        return self._details.games

    @lazy
    def _halfway(self) -> Sequence[tuple[Value, Value]]:
        return self._details.halfway()

    @property
    def comeback(self) -> Value:
        return pooled([it[0] for it in self._halfway], is_chance=True)

    @property
    def leader_wins(self) -> Value:
        return pooled([it[1] for it in self._halfway], is_chance=True)

    @lazy
    def by_role(self) -> dict[Roles, Value]:
        tables = [it.by_role for it in self.parts]
        return {
            roles: pooled([it[roles] for it in tables if roles in it], is_chance=True)
            for table in tables
            for roles in table
        }

    @lazy
    def _habits(self) -> dict[Option, list[Habit]]:
        parts = self._details.habits()
        options = {option: None for it in parts for option in it}
        return {option: [Habit(*it[option]) for it in parts if option in it] for option in options}

    @lazy
    def picked(self) -> dict[Option, Value]:
        return {
            option: pooled([it.picked for it in found], is_chance=True)
            for option, found in self._habits.items()
        }

    @lazy
    def habits(self) -> dict[Option, Habit]:
        return {
            option: Habit(
                self.picked[option],
                *(fmean(part) for part in zip(*(it[1:] for it in found), strict=True)),
            )
            for option, found in self._habits.items()
        }
