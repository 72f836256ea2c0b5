"""Estimate how many positions a game has, from how seldom random games meet, and say what makes them many."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.core import words
from balancebook.core.errors import excerpt
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import CHOOSING, ROLLING, STARTED, observer_callback
from balancebook.engines.games.machine.control import Code, Memory
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.machine.positions import hash_of, pack
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.program.program import Program, RunningScore
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.graph import GameGraph, cells_of
from balancebook.engines.jit.callbacks import Callback, records, unpacked
from balancebook.engines.jit.compiler import inlined
from balancebook.engines.jit.records import Record, Vector, blanks
from balancebook.engines.jit.rng import random_below

_POSITIONS_KEPT = 20_000
_BYTES_KEPT = 4_000_000
_CELLS_READ = 20_000_000
_MOST_NAMES = 3
# A name is named if it accounts for this much of the size, beside the one that accounts for most.
_NOTABLE = 0.25
_MOSTLY = 0.8
# Later dice are rolled fairly, so that a loop which waits for one face still ends.
_URN = 64


class _Counters(Record):
    moment: int  # CHOOSING or ROLLING
    room: int
    positions: int
    kept: int
    turn: int  # how many choices this game has had, or rolls in a row by one instruction
    last_roll: int  # that instruction
    faces: int  # of all the rolls


class _SampleState(NamedTuple):
    counters: Vector[_Counters]
    dropped: Array  # how many, and their addresses
    held: Array  # room for what those hold
    is_skipped: Array  # for each instruction
    urn: Array  # the outcomes of those rolls in a row
    rng: Array
    hashes: Array
    turns: Array
    data: Array  # the first positions, whole
    offset: Array


@inlined
def pack_without(code: Code, m: Memory, dropped: Array, held: Array, data: Array, at: int) -> int:
    """As `pack`, with these running scores at 0."""
    for place in range(1, 1 + dropped[0]):
        held[place] = m[dropped[place]]
        m[dropped[place]] = 0
    end = pack(code, m, 0, data, at)
    for place in range(1, 1 + dropped[0]):
        m[dropped[place]] = held[place]
    return end


def addresses_of(dropped: Sequence[RunningScore]) -> Array:
    return np.array([len(dropped), *(it.variable.address for it in dropped)], np.int64)


@inlined
def _spread_roll(it: _SampleState, code: Code, m: Memory) -> None:
    """Roll by Pólya's urn, which makes every handful of dice as likely as any other."""
    counters = it.counters[0]
    roll = code[m[r.PC]]
    if counters.last_roll != m[r.PC]:
        counters.last_roll = m[r.PC]
        counters.turn = 0
    counters.faces += m[roll.d] if roll.op == i.ROLL else 1
    if roll.op == i.ROLL and counters.turn < _URN:
        earlier = random_below(it.rng, counters.turn + m[roll.d])
        if earlier < counters.turn and it.urn[earlier] < m[roll.d]:
            m[r.ANSWER] = it.urn[earlier]
        it.urn[counters.turn] = m[r.ANSWER]


def _note_position(state: _SampleState, code: Code, m: Memory, moment: int, number: int) -> int:
    it = unpacked(state)
    counters = it.counters[0]
    if moment == STARTED:
        counters.turn = 0
    elif (
        moment == counters.moment
        and counters.positions < counters.room
        and not it.is_skipped[m[r.PC]]
    ):
        if moment == ROLLING:
            _spread_roll(it, records(code), m)
        start = it.offset[counters.kept]
        end = pack_without(records(code), m, it.dropped, it.held, it.data, start)
        it.hashes[counters.positions] = hash_of(it.data, start, end)
        it.turns[counters.positions] = counters.turn
        counters.positions += 1
        counters.turn += 1
        if counters.kept < _POSITIONS_KEPT and end < _BYTES_KEPT:
            counters.kept += 1
            it.offset[counters.kept] = end
    return 0


@dataclass(frozen=True)
class PositionSample:
    """The positions of some random games, at their choices or at their rolls."""

    image: Image
    is_of_rolls: bool
    games: int
    faces: int
    hashes: Array
    turns: Array  # each one's place in its game
    data: Array
    offset: Array

    def least_rolls(self) -> float:
        """The Chao1 estimate for each die of a handful, added up. Early dice meet far more often."""
        _, firsts, times = np.unique(self.hashes, return_index=True, return_counts=True)
        places = np.minimum(self.turns[firsts], _URN)
        once, twice = (np.bincount(places, times == n) for n in (1, 2))
        return len(times) + float((once**2 / (2 * twice + 2)).sum())

    def least_positions(self, only_late: bool = False) -> float:
        """The Chao1 estimate. All games start alike, so `only_late` compares just their second halves."""
        starts = np.flatnonzero(self.turns == 0)
        lengths = np.diff(starts, append=len(self.turns))
        is_late = self.turns >= np.repeat(lengths // 2, lengths)
        hashes = np.sort(self.hashes[is_late] if only_late else self.hashes)
        times = np.diff(np.flatnonzero(np.diff(hashes, prepend=hashes[:1] + 1)), append=len(hashes))
        once = int((times == 1).sum())
        twice = int((times == 2).sum())
        # Two games that meet may stay together, so no meeting at all counts as one of that length.
        return len(times) + once**2 / (2 * twice + 2 + len(self.turns) / max(len(starts), 1))


def sample(
    image: Image,
    dropped: Sequence[RunningScore],
    is_of_rolls: bool,
    most: int,
    play: Callable[[Callback], int],
) -> PositionSample:
    """`play` plays random games with this observer, and says how many."""
    program = image.program
    counters = blanks(_Counters, 1)
    counters[0].room = most
    counters[0].moment = ROLLING if is_of_rolls else CHOOSING
    # The solver takes a counted roll in one step.
    counted = {program.locations[pc] for pc in program.counted_rolls if is_of_rolls}
    state = _SampleState(
        counters,
        addresses_of(dropped),
        addresses_of(dropped),
        np.array([it in counted for it in program.locations]),
        np.zeros(_URN, np.int64),
        np.ones(1, np.uint64),
        np.empty(most, np.uint64),
        np.empty(most, np.int32),
        np.empty(_BYTES_KEPT + image.longest_position, np.uint8),
        np.zeros(_POSITIONS_KEPT + 1, np.int64),
    )
    games = play(observer_callback(_note_position, state))
    count = counters[0].positions
    offset = state.offset[: counters[0].kept]
    return PositionSample(
        image=image,
        is_of_rolls=is_of_rolls,
        games=games,
        faces=counters[0].faces,
        hashes=state.hashes[:count],
        turns=state.turns[:count],
        data=state.data,
        offset=offset,
    )


def _different(rows: Array) -> int:
    salts = np.random.default_rng(0).integers(1, 2**62, rows.shape[1])
    return len(np.unique(rows @ salts))


def _declared(program: Program) -> Iterator[tuple[str, Array]]:
    for it in program.numbers:
        yield it.name, it.address + np.arange(it.length or 1)
    for it in program.piles:
        yield it.name, it.address + np.arange(1 + len(program.kinds))


def _values_by_name(image: Image, data: Array, offset: Array) -> dict[str, list[int]]:
    """For each name, how many different values each copy of it has in these positions at choices."""
    program = image.program
    most = max(min(_POSITIONS_KEPT, _CELLS_READ // program.memory[r.STACK]), 1)
    offset = offset[:: -(-len(offset) // most) or 1]
    cells = cells_of(image, data, offset, np.arange(program.memory[r.STACK]))
    found = defaultdict(list)
    for name, addresses in _declared(program):
        found[name].append(_different(cells[:, addresses]))
    for pc, site in program.sites.items():
        here = cells[cells[:, r.PC] == program.code[pc][4]]
        for name, address, size in site.live_names:
            rows = here[:, address : address + (size if size > 0 else layout.COUNTS - 2 * size)]
            if size < 0:
                is_used = np.arange(-size) < rows[:, [layout.RUN_COUNT]]
                rows = rows[:, layout.COUNTS :] * np.tile(is_used, 2)
            found[name] = [max(_different(rows), *found[name], 0)]
    return found


def _names_in_words(image: Image, data: Array, offset: Array) -> str:
    values = _values_by_name(image, data, offset)
    shares = {name: sum(math.log(max(it, 1)) for it in counts) for name, counts in values.items()}
    names = sorted(shares, key=lambda it: -shares[it])[:_MOST_NAMES]
    named = [
        f"`{it}` ({max(values[it]):,} or more)"
        for it in names
        if shares[it] > _NOTABLE * shares[names[0]]
    ]
    return f"most come from the different values of {words.series(named)}" if named else ""


def _roll_in_words(program: Program, pc: int) -> str:
    text = excerpt(program.locations[pc].text)
    if program.code[pc][0] == i.DRAW:
        return f"most come from what can be drawn in `{text}`"
    return (
        f"most come from what can be rolled in `{text}`. A roll costs far less if it is read where "
        "it is made, as in `hits = count(roll(d10, 20) >= 8)`"
    )


def why_large(evidence: PositionSample | GameGraph) -> str:
    """From random games, or from as much of the graph as was listed."""
    image = evidence.image
    if isinstance(evidence, PositionSample):
        if not evidence.is_of_rolls:
            return _names_in_words(image, evidence.data, evidence.offset)
        rolls = cells_of(image, evidence.data, evidence.offset, np.array([r.PC]))[:, 0]
        return _roll_in_words(image.program, int(np.bincount(rolls).argmax()))
    is_chance = (evidence.actor == CHANCE) & (evidence.site >= 0)
    edges = np.bincount(evidence.site[is_chance], 1 + evidence.degree[is_chance], 1)
    pc = int(edges.argmax())
    is_one_roll = edges[pc] > _MOSTLY * (evidence.size + len(evidence.target))
    if is_one_roll and evidence.size > 10 * evidence.positions:
        return _roll_in_words(image.program, pc)
    return _names_in_words(image, evidence.data, evidence.offset[evidence.actor > CHANCE])
