"""Advice, and a bot that follows nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import Agent, chooser_callback
from balancebook.engines.games.league.advice.facts import (
    NOT_ADVISED,
    Fact,
    FactTables,
    code_of,
    fact_at,
)
from balancebook.engines.games.machine.control import ANY_OPTION, Code, Memory, chooser
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.records import Record, Vector
from balancebook.engines.jit.rng import Rng, random_below

NO_BOUND = 2**60
ALWAYS = -1


class Tip(NamedTuple):
    """Take this option, if the fact lies between these."""

    option: int  # as `code_of` has it
    fact: int = ALWAYS
    low: int = -NO_BOUND
    high: int = NO_BOUND


class Fallback(NamedTuple):
    """If no tip applies, take the option with the most of a field, or with no field the highest number."""

    sign: int = 0  # or -1 for the least, or 0 for any option
    field: str = ""


@dataclass(frozen=True)
class Advice:
    choice: str
    facts: list[Fact]
    tips: tuple[Tip, ...]
    fallback: Fallback


def ranks_by(program: Program, fallback: Fallback) -> Array:
    """For each label."""
    amounts = program.traits.amounts
    found = (amounts.get(it, {}).get(fallback.field, 0) for it in range(len(program.labels)))
    return fallback.sign * np.array(list(map(float, found)))


class _TipRecord(Record):
    choice: int
    option: int
    fact: int
    low: int
    high: int


class _FallbackRecord(Record):
    sign: int
    first_rank: int  # or -1 to go by the number


class _State(NamedTuple):
    tables: FactTables
    tips: Vector[_TipRecord]
    fallbacks: Vector[_FallbackRecord]
    ranks: Array


def _follow(state: _State, code: Code, m: Memory, rng: Rng) -> int:
    it = unpacked(state)
    choice = it.tables.sites[m[r.PC]].choice
    if choice == NOT_ADVISED:
        return ANY_OPTION
    seat = chooser(records(code), m)
    fallback = it.fallbacks[choice]
    best = -np.inf
    taken = ties = 0
    for option in range(m[r.OPTION_COUNT]):
        own = code_of(it.tables, m, option)
        rank = 0.0
        if fallback.sign and own == layout.PASS:
            rank = -1e17
        elif fallback.sign:
            is_by_number = fallback.first_rank < 0
            rank = fallback.sign * own if is_by_number else it.ranks[fallback.first_rank + own]
        for place in range(len(it.tips)):
            tip = it.tips[place]
            if tip.choice == choice and tip.option == own:
                if (
                    tip.fact == ALWAYS
                    or tip.low <= fact_at(it.tables, m, seat, tip.fact) <= tip.high
                ):
                    rank = 1e18 * (len(it.tips) - place)
                    break
        if rank > best:
            best = rank
            ties = 0
        if rank == best:
            ties += 1
            taken = option if random_below(rng, ties) == 0 else taken
    return taken


@dataclass(frozen=True, eq=False)
class Follower:
    state: _State
    name: str = "learner"  # since no seed that a person could type would replay its games

    @staticmethod
    def of(program: Program, tables: FactTables, advice: Sequence[Advice]) -> "Follower":
        labels = len(program.labels)
        tips = [(n, *tip) for n, it in enumerate(advice) for tip in it.tips]
        fallbacks = [
            (it.fallback.sign, n * labels if it.fallback.field else -1)
            for n, it in enumerate(advice)
        ]
        return Follower(
            _State(
                tables,
                np.array(tips, _TipRecord.dtype),
                np.array(fallbacks, _FallbackRecord.dtype),
                np.concatenate([ranks_by(program, it.fallback) for it in advice]),
            )
        )

    def agent(self) -> Agent:
        return Agent(chooser_callback(_follow, self.state))
