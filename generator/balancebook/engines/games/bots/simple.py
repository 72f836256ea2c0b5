"""The bots that do not think: random play, and a designer's strategy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import Agent, Bot, chooser_callback
from balancebook.engines.games.machine.control import Code, Memory, consult
from balancebook.engines.games.program.program import Program
from balancebook.engines.jit.callbacks import records, unpacked
from balancebook.engines.jit.rng import Rng


@dataclass(frozen=True)
class RandomBot:
    """It also holds a person's seat, since a match is told each of their moves."""

    name: str = "random"

    def agent(self) -> Agent:
        return Agent()


class _StrategyState(NamedTuple):
    number: Array


def _follow_strategy(state: _StrategyState, code: Code, m: Memory, rng: Rng) -> int:
    return consult(records(code), m, rng, unpacked(state).number[0])


@dataclass(frozen=True)
class StrategyBot:
    name: str
    number: int

    def agent(self) -> Agent:
        state = _StrategyState(np.array([self.number], np.int64))
        return Agent(chooser_callback(_follow_strategy, state))


def simple_bots(program: Program) -> dict[str, Bot]:
    strategies = (StrategyBot(name, n) for n, name in enumerate(program.strategies))
    bots: list[Bot] = [RandomBot(), RandomBot("person"), *strategies]
    return {it.name: it for it in bots}
