"""What the driver needs of a bot."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from balancebook.engines.games.machine.control import (
    ANY_OPTION,
    CODE,
    MEMORY,
    RNG,
    Code,
    Memory,
)
from balancebook.engines.jit.callbacks import WHOLE, Callback, Handle, call
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.rng import Rng

# The moments that an observer is told of, each with a number.
(
    STARTED,
    STOPPED,  # at a choice or the end; where the new events begin in the log
    ROLLING,  # the outcome, if some agent `sees_chance`
    CHOOSING,  # the place of the option that is about to be taken
    ENDED,
) = range(5)


@dataclass(frozen=True)
class Agent:
    """A bot at work on one machine. It adds the work that it does to BOTS_WORK."""

    choose: Callback | None = None  # with none, it takes each option equally often
    observers: tuple[Callback, ...] = ()
    cells: int = 0  # how many of the bots' own cells it needs in memory
    reads_log: bool = False
    sees_chance: bool = False
    helpers: tuple[object, ...] = ()  # what its callbacks call, which must be kept alive


class Bot(Protocol):
    @property
    def name(self) -> str: ...

    def agent(self) -> Agent:
        """For one machine. Other threads may be using others."""


def chooser_callback(
    function: Callable[[Any, Code, Memory, Rng], int], state: Any, what: str = ""
) -> Callback:
    """At a choice, the function gives an option's place, ANY_OPTION or AT_A_FAULT."""
    return Callback(function, state, (CODE, MEMORY, RNG), what)


def observer_callback(
    function: Callable[[Any, Code, Memory, int, int], int], state: Any
) -> Callback:
    """The function is given each moment and its number. What it returns is ignored."""
    return Callback(function, state, (CODE, MEMORY, WHOLE, WHOLE))


@inlined
def ask(bot: Handle, code: Code, m: Memory, rng: Rng) -> int:
    return call(bot.function, bot.state, code, m, rng) if bot.function else ANY_OPTION
