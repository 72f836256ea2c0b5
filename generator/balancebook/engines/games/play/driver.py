"""Play games between bots, in compiled code."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.bans import leads_to_ban, rule_out
from balancebook.engines.games.bots.gradient import explore, learn, record
from balancebook.engines.games.bots.layout import Brain, Desk, View
from balancebook.engines.games.bots.policy import observe, sampled, weigh_options
from balancebook.engines.games.bots.recall import recall_events, start_recall
from balancebook.engines.games.bots.search import search
from balancebook.engines.games.machine.interpreter import (
    Code,
    Memory,
    consult,
    log,
    random_outcome,
    run,
    take,
)
from balancebook.engines.games.machine.positions import Bytes, hash_of, pack
from balancebook.engines.games.program import instructions as i
from balancebook.engines.jit.compiler import announced_entry, inlined, spliced
from balancebook.engines.jit.pointers import pointer, pointers
from balancebook.engines.jit.records import Record, Vector
from balancebook.engines.jit.rng import Rng, random_below, random_bits, random_float

# A seat's bot is one of these, or the number of a strategy.
RANDOM, BEST, PERSON, LEARNER, PUPIL, SEARCH = range(-1, -7, -1)


class Guide(NamedTuple):
    """How `best` plays: a graph to follow beside the game, with a weight on each option."""

    first_edge: Array
    target: Array
    weight: Array


def no_guide() -> Guide:
    return Guide(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0))


class Table(Record):
    """How games are to be played, and how far the present one has got."""

    move_cap: int
    ending_width: int
    is_all_random: bool  # and nothing is logged, so the interpreter need not stop at a choice
    keeps_log: bool
    recalls: bool  # some bot keeps track of hidden pieces
    learns: bool  # the pupil is in training
    looks_ahead: bool  # some bot makes up worlds
    minds_bans: bool  # the pupil could be left with only its banned option
    logs_options: bool
    logs_positions: bool
    most_work: int  # for all the games of one call
    is_stepping: bool  # stop before each choice
    is_scripted: bool  # and before each roll or draw
    is_resuming: bool  # go on with the game that stopped
    has_answer: bool  # for the choice that it stopped at
    answer: int  # the option to take, or -1 for the bot's own
    choices: int
    status: int  # why it stopped
    recalled: int  # where the events start that no bot has taken in
    node: int  # in the guide
    games: int  # how many have been played
    work: int


# A game's row of results is its ending, and then these.
STATUS = -4
LENGTH = -3
CHOICES = -2
LOGGED = -1
EXTRA_COLUMNS = 4


@inlined
def _by_weight(guide: Guide, node: int, rng: Rng) -> int:
    first = guide.first_edge[node]
    ticket = random_float(rng)
    option = 0
    for edge in range(first, guide.first_edge[node + 1]):
        if guide.weight[edge] > 0:
            option = edge - first
            ticket -= guide.weight[edge]
            if ticket < 0:
                break
    return option


@inlined
def _follow_chance(code: Code, m: Memory, chance: Rng, guide: Guide, table: Table) -> None:
    """The guide has no edge for an outcome that cannot happen."""
    it = code[m[i.PC]]
    m[i.ANSWER] = edge = random_outcome(it, m, chance)
    if it.op == i.DRAW:
        for outcome in range(m[i.ANSWER]):
            edge -= m[it.b + m[it.c] + 1 + outcome] == 0
    table.node = guide.target[guide.first_edge[table.node] + edge]


@spliced
def _thought_out(
    code: Code, m: Memory, bot: int, view: View, brain: Brain, desk: Desk, rng: Rng, table: Table
) -> int:
    """The option that a learner or a search takes."""
    thought = desk.thought[0]
    learns = table.learns and bot == PUPIL
    option = search(code, m, view, brain, desk, rng) if bot == SEARCH else -1
    if option < 0:
        observe(code, m, view, desk)
        weigh_options(code, m, view, brain, desk, rng, learns)
        while True:
            taken = sampled(desk, rng)
            is_a_slip = False
            if learns:
                taken, is_a_slip = explore(desk, taken, rng)
            option = thought.first_option + taken * thought.stride
            if not (
                table.minds_bans
                and bot == PUPIL
                and leads_to_ban(code, m, view, brain, desk, rng, option)
                and rule_out(desk, taken)
            ):
                break
        if learns:
            record(m, view, brain, desk, m[code[m[i.PC]].b], taken, is_a_slip)
    return option


@spliced
def _play_on(
    code: Code,
    m: Memory,
    bots: Vector[int],
    chance: Rng,
    whims: Rng,
    guide: Guide,
    table: Table,
    spare: Bytes,
    view: View,
    usual: Brain,
    other: Brain,
    desk: Desk,
    moves: Vector[int],
) -> int:
    status = table.status
    while True:
        allowed = m[i.AUTOPLAYS] = table.move_cap - table.choices if table.is_all_random else 0
        if status != i.AT_CHANCE:
            table.recalled = m[i.LOG_AT]
        status = run(code, m, chance, whims)
        # A player cannot tell where the machine stops for a roll, so that must not split the events.
        if status != i.AT_CHANCE:
            if table.recalls:
                recall_events(m, view, table.recalled)
            if not table.keeps_log:
                m[i.LOG_AT] = table.recalled
        table.choices += allowed - m[i.AUTOPLAYS]
        if status == i.AT_CHANCE and not table.is_scripted:
            _follow_chance(code, m, chance, guide, table)
            continue
        if status != i.AT_CHOICE:
            return status
        if table.choices >= table.move_cap:
            m[i.VERDICT] = i.ALL_LOSE
            m[i.PC] = m[i.SCORING]
            return i.FAULTED if run(code, m, chance, whims) == i.FAULTED else i.CAPPED
        if table.is_stepping and not table.has_answer:
            return i.AT_CHOICE
        if table.logs_positions:
            hashed = hash_of(spare, 0, pack(code, m, 0, spare, 0))
            log(m, i.SEEN, 0, int(np.int64(hashed)), 0, 0, 0)
        bot = bots[m[code[m[i.PC]].b] - 1]
        count = m[i.OPTION_COUNT]
        option = table.answer if table.has_answer else -1
        table.has_answer = False
        if option < 0 and bot >= 0:
            option = consult(code, m, chance, bot)
        if option < -1:
            return i.FAULTED
        if (
            table.looks_ahead
            and view.sites[view.site_at[m[i.PC]]].is_together
            and not m[code[m[i.PC]].c]
        ):
            for cell in range(m[i.STACK_TOP]):
                desk.root[cell] = m[cell]
        if option < 0 and bot <= LEARNER and count > 1:
            option = _thought_out(
                code, m, bot, view, other if bot == PUPIL else usual, desk, whims, table
            )
        if option < 0:
            option = (
                _by_weight(guide, table.node, whims) if bot == BEST else random_below(whims, count)
            )
        if table.logs_options:
            for place in range(count):
                log(m, i.OFFERED, 0, m[i.PC], m[m[i.OPTIONS] + place], int(place == option), place)
        if len(guide.target):
            table.node = guide.target[guide.first_edge[table.node] + option]
        moves[table.choices] = option
        table.choices += 1
        take(code, m, m[m[i.OPTIONS] + option])


@announced_entry("the game engine")
def play_games(
    code: Code,
    memory: Memory,
    start: Memory,
    bots: Vector[int],
    seeds: Vector[np.uint64],
    stops: Vector[int],
    results: Array,
    chance: Rng,
    whims: Rng,
    guide: Guide,
    table: Table,
    spare: Bytes,
    view_arrays: View,
    usual_arrays: Brain,
    other_arrays: Brain,
    desk_arrays: Desk,
    moves: Vector[int],
) -> None:
    """Play a game for each seed, from the memory in `start`, until one meets a fault or the work runs out.

    Rolls and bots have separate random numbers, so that line-ups on one seed get much the same luck.
    A game is scored as it stands after as many turns as its `stops` says, unless that is -1.
    `moves` gets the options that the last game took, unless the interpreter took them at random.
    """
    m = pointer(memory)
    view = pointers(view_arrays)
    desk = pointers(desk_arrays)
    usual = pointers(usual_arrays)
    other = pointers(other_arrays)
    for game in range(len(seeds)):
        if not table.is_resuming:
            logged = m[i.LOG_AT]
            for cell in range(len(start)):
                m[cell] = start[cell]
            m[i.LOG_AT] = logged
            m[i.STOPS_AT_LENGTH] = stops[game]
            m[i.STOPS_AT_CHANCE] = len(guide.target) > 0 or table.is_scripted
            chance[0] = seeds[game]
            whims[0] = random_bits(chance)
            table.status = i.AT_CHOICE
            table.choices = table.node = desk.thought[0].work = 0
            if table.recalls:
                start_recall(m, view)
        status = _play_on(
            code,
            m,
            pointer(bots),
            pointer(chance),
            pointer(whims),
            guide,
            table,
            pointer(spare),
            view,
            usual,
            other,
            desk,
            pointer(moves),
        )
        table.status = status
        if table.learns and status != i.FAULTED:
            learn(m, view, other, desk)
        width = table.ending_width
        for cell in range(width):
            results[game, cell] = m[i.ENDING + cell]
        results[game, width] = status
        results[game, width + 1] = m[i.LENGTH]
        results[game, width + 2] = table.choices
        results[game, width + 3] = m[i.LOG_AT] - m[i.LOG]
        table.games = game + 1
        table.work += m[i.WORK] + desk.thought[0].work + len(start) // 4
        if (
            status == i.FAULTED
            or table.work > table.most_work
            or (m[i.LOG_AT] > m[i.LOG_END] > 0 and not table.is_stepping)
        ):
            break
