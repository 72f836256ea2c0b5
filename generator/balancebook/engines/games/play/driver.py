"""The compiled loop that plays games. It knows bots only through their callbacks."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import interface
from balancebook.engines.games.machine.control import (
    AT_A_FAULT,
    Code,
    Memory,
    chooser,
    random_outcome,
    run,
    take,
)
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Handle, call
from balancebook.engines.jit.compiler import entry, inlined, spliced
from balancebook.engines.jit.pointers import pointer
from balancebook.engines.jit.primitives import copy_cells
from balancebook.engines.jit.records import Record, Vector
from balancebook.engines.jit.rng import Rng, random_below, random_bits

# A game's row of results is its ending, and then these.
STATUS, LENGTH, CHOICES, LOGGED = range(-4, 0)
EXTRA_COLUMNS = 4
# Where a game stops for its caller.
AT_THE_END, AT_EACH_CHOICE, AT_EACH_STEP = range(3)
NO_ANSWER = -3


class DriverState(Record):
    """How games are to be played, and how far the present one has got."""

    move_cap: int
    stops: int
    is_all_random: bool  # and nothing is watched, so the interpreter need not stop at a choice
    keeps_log: bool
    most_work: int  # for all the games of one call
    is_resuming: bool  # go on with the game that stopped
    answer: int  # for the choice that it stopped at: an option's place, ANY_OPTION for the bot's own, or NO_ANSWER
    choices: int
    status: int  # why it stopped
    first_event: int  # where those begin that no observer has been told of
    games: int  # how many this call has played
    work: int  # and what they took


class DriverArrays(NamedTuple):
    bots: Vector[Handle]
    observers: Vector[Handle]
    chance_rng: Rng
    choice_rng: Rng
    moves: Vector[int]  # the options that the last game took, unless it was all random


@inlined
def _notify(observers: Vector[Handle], code: Code, m: Memory, moment: int, number: int) -> None:
    for place in range(len(observers)):
        call(observers[place].function, observers[place].state, code, m, moment, number)


@spliced
def _run_to_a_choice(code: Code, m: Memory, seats: DriverArrays, state: DriverState) -> int:
    """A player cannot tell where the machine stops for a roll, so that must not split the events."""
    if state.status != r.AT_CHANCE:
        state.first_event = m[r.LOG_AT]
    allowed = m[r.AUTOPLAYS] = state.move_cap - state.choices if state.is_all_random else 0
    status = run(code, m, seats.chance_rng, seats.choice_rng)
    while status == r.AT_CHANCE and state.stops != AT_EACH_STEP:
        m[r.ANSWER] = random_outcome(code[m[r.PC]], m, seats.chance_rng)
        _notify(seats.observers, code, m, interface.ROLLING, m[r.ANSWER])
        status = run(code, m, seats.chance_rng, seats.choice_rng)
    state.choices += allowed - m[r.AUTOPLAYS]
    if status != r.AT_CHANCE:
        _notify(seats.observers, code, m, interface.STOPPED, state.first_event)
        if not state.keeps_log:
            m[r.LOG_AT] = state.first_event
    return status


@spliced
def _play_on(code: Code, m: Memory, seats: DriverArrays, state: DriverState) -> int:
    while True:
        state.status = _run_to_a_choice(code, m, seats, state)
        if state.status != r.AT_CHOICE:
            return state.status
        if state.choices >= state.move_cap:
            m[r.VERDICT] = r.ALL_LOSE
            m[r.PC] = m[r.SCORING]
            status = run(code, m, seats.chance_rng, seats.choice_rng)
            return r.FAULTED if status == r.FAULTED else r.CAPPED
        option = state.answer
        if option == NO_ANSWER and state.stops != AT_THE_END:
            return r.AT_CHOICE
        state.answer = NO_ANSWER
        if option < 0:
            option = interface.ask(
                seats.bots[chooser(code, m) - 1], code, m, pointer(seats.choice_rng)
            )
        if option == AT_A_FAULT:
            return r.FAULTED
        if option < 0:
            option = random_below(seats.choice_rng, m[r.OPTION_COUNT])
        _notify(seats.observers, code, m, interface.CHOOSING, option)
        seats.moves[state.choices] = option
        state.choices += 1
        take(code, m, m[m[r.OPTIONS] + option])


@entry
def play_games(
    code: Code,
    memory: Memory,
    start: Memory,
    seats: DriverArrays,
    state: DriverState,
    seeds: Vector[np.uint64],
    lengths: Vector[int],
    results: Array,
) -> None:
    """Play a game for each seed, from the memory in `start`, until one meets a fault or the work runs out.

    Rolls and bots have separate random numbers, so that line-ups on one seed get much the same luck.
    A game is scored as it stands after as many turns as its `lengths` says, unless that is -1.
    """
    m = pointer(memory)
    width = results.shape[1] - EXTRA_COLUMNS
    state.games = state.work = 0
    for game in range(len(seeds)):
        if not state.is_resuming:
            logged = m[r.LOG_AT]
            copy_cells(m, 0, pointer(start), 0, len(start))
            m[r.LOG_AT] = logged
            m[r.STOPS_AT_LENGTH] = lengths[game]
            seats.chance_rng[0] = seeds[game]
            seats.choice_rng[0] = random_bits(seats.chance_rng)
            state.status = r.AT_CHOICE
            state.choices = 0
            _notify(seats.observers, code, m, interface.STARTED, 0)
        status = _play_on(code, m, seats, state)
        if status == r.OVER or status == r.CAPPED:
            _notify(seats.observers, code, m, interface.ENDED, 0)
        for cell in range(width):
            results[game, cell] = m[r.ENDING + cell]
        results[game, STATUS] = status
        results[game, LENGTH] = m[r.LENGTH]
        results[game, CHOICES] = state.choices
        results[game, LOGGED] = m[r.LOG_AT] - m[r.LOG]
        state.games += 1
        state.work += m[r.WORK] + m[r.BOTS_WORK] + len(start) // 16
        has_lost_events = m[r.LOG_AT] > m[r.LOG_END] > 0 and state.stops == AT_THE_END
        if status == r.FAULTED or state.work > state.most_work or has_lost_events:
            break
