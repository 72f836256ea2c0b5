"""Write down what a learner thinks of each choice in some games."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import WIN
from balancebook.engines.games.bots.interface import (
    STARTED,
    Agent,
    Bot,
    chooser_callback,
    observer_callback,
)
from balancebook.engines.games.bots.learner.bot import LearnerBot, Rater
from balancebook.engines.games.league.advice.facts import (
    MOST_FACTS,
    NOT_ADVISED,
    FactTables,
    code_of,
    fact_at,
)
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.machine.control import Code, Memory, chooser
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.callbacks import Handle, call, handles, records, unpacked
from balancebook.engines.jit.records import Record, Vector, blanks
from balancebook.engines.jit.rng import Rng

_DECISIONS = 40_000
_OPTIONS = 400_000


class Decision(Record):
    game: int  # from 0
    turn: int
    seat: int
    site: int  # its instruction
    chance: float  # of winning, as the learner rates its option
    stake: float  # the utility that a random option would give up


class Option(Record):
    decision: int
    code: int
    utility: float


class _Counts(Record):
    games: int
    decisions: int
    options: int
    whole_games: int  # that there was room for


class _State(NamedTuple):
    counts: Vector[_Counts]
    learner: Rater
    actor: Vector[Handle]  # who really chooses, if another bot does
    tables: FactTables
    decisions: Vector[Decision]
    options: Vector[Option]  # of the choices that are advised
    facts: Array


class Transcript(NamedTuple):
    decisions: Array
    options: Array
    facts: Array  # by decision
    rows: Array  # the results of the games that are there whole


def _choose(state: _State, code: Code, m: Memory, rng: Rng) -> int:
    it = unpacked(state)
    counts = it.counts[0]
    option = call(it.learner.choose[0].function, it.learner.choose[0].state, code, m, rng)
    node = it.learner.nodes[0]
    if counts.decisions == _DECISIONS or counts.options + m[r.OPTION_COUNT] > _OPTIONS:
        counts.whole_games = min(counts.whole_games, counts.games - 1)
    elif m[r.OPTION_COUNT] > 1:
        decision = it.decisions[counts.decisions]
        decision.game = counts.games - 1
        decision.turn = m[r.LENGTH]
        decision.seat = chooser(records(code), m)
        decision.site = m[r.PC]
        taken = it.learner.ratings[(option - node.first) // node.stride]
        decision.chance = taken.heads[WIN]
        is_advised = it.tables.sites[m[r.PC]].choice != NOT_ADVISED
        for place in range(node.count):
            decision.stake += (taken.utility - it.learner.ratings[place].utility) / node.count
            if is_advised:
                listed = it.options[counts.options]
                listed.decision = counts.decisions
                listed.code = code_of(it.tables, m, node.first + place * node.stride)
                listed.utility = it.learner.ratings[place].utility
                counts.options += 1
        for fact in range(MOST_FACTS if is_advised else 0):
            it.facts[counts.decisions * MOST_FACTS + fact] = fact_at(
                it.tables, m, decision.seat, fact
            )
        counts.decisions += 1
    if it.actor[0].function:
        return call(it.actor[0].function, it.actor[0].state, code, m, rng)
    return option


def _observe(state: _State, code: Code, m: Memory, moment: int, number: int) -> int:
    unpacked(state).counts[0].games += moment == STARTED
    return 0


@dataclass(frozen=True, eq=False)
class _Scribe:
    state: _State
    inner: Agent
    name: str = "learner"

    def agent(self) -> Agent:
        observers = (*self.inner.observers, observer_callback(_observe, self.state))
        choose = chooser_callback(_choose, self.state)
        return Agent(choose, observers, self.inner.cells, self.inner.reads_log)


def transcribe(
    simulator: Simulator,
    learner: LearnerBot,
    tables: FactTables,
    seeds: Array,
    work: float,
    actor: Bot | None = None,
) -> Transcript:
    """An `actor` makes the first seat's choices, or those of all if they are one side. Only those are then written."""
    rater, inner = learner.watched()
    acting = actor.agent().choose if actor else None
    state = _State(
        blanks(_Counts, 1),
        rater,
        handles(acting),
        tables,
        blanks(Decision, _DECISIONS),
        blanks(Option, _OPTIONS),
        np.zeros(_DECISIONS * MOST_FACTS, np.float32),
    )
    counts = state.counts[0]
    counts.whole_games = len(seeds)
    scribe: Bot = _Scribe(state, inner)
    rival = learner if actor and not simulator.has_one_side else scribe
    seating = simulator.seating_of([scribe, *[rival] * (simulator.image.program.seats - 1)])
    rows = simulator.played(Driver(seating), seeds, int(work))
    return Transcript(
        state.decisions[: counts.decisions],
        state.options[: counts.options],
        state.facts.reshape(-1, MOST_FACTS)[: counts.decisions].copy(),
        rows[: counts.whole_games],
    )
