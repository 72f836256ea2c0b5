"""A learner's chance of taking each option of a listed game, so that a reply to it can be calculated."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots import interface, recall
from balancebook.engines.games.bots.interface import Agent, chooser_callback, observer_callback
from balancebook.engines.games.bots.learner.bot import LearnerBot, Rater, rate
from balancebook.engines.games.bots.recall import RecallMap
from balancebook.engines.games.machine.control import ANY_OPTION, CODE, MEMORY, Code, Memory, run
from balancebook.engines.games.machine.positions import unpack
from balancebook.engines.games.play.seating import Driver, Seating
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.solving.imperfect_information.tree import Tree
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.graph import GameGraph
from balancebook.engines.jit.callbacks import Callback, records, unpacked
from balancebook.engines.jit.pointers import further
from balancebook.engines.jit.rng import Rng


class _Positions(NamedTuple):
    rater: Rater
    notes: RecallMap
    nodes: Array  # how many, and then which
    data: Array
    offset: Array
    first_edge: Array
    policy: Array
    utilities: Array
    rng: Array


def _rate_positions(state: _Positions, instructions: Code, m: Memory) -> int:
    it = unpacked(state)
    code = records(instructions)
    for place in range(1, it.nodes[0] + 1):
        node = it.nodes[place]
        unpack(code, m, 0, it.data, it.offset[node])
        m[r.WORK] = m[r.STATEMENTS] = 0
        run(code, m, it.rng, it.rng)
        if it.notes.sizes[0].first:
            recall.know_everything(m, it.notes)
        chances = further(it.policy, it.first_edge[node])
        rate(it.rater, code, m, it.rng, it.utilities, chances)
    return 0


def in_graph(graph: GameGraph, learner: LearnerBot) -> Array:
    """Nothing may be secret, or left out of its positions."""
    policy = graph.even_policy()
    nodes = np.flatnonzero((graph.actor > CHANCE) & (graph.degree > 1))
    rater, _kept = learner.rater()
    state = _Positions(
        rater=rater,
        notes=learner.features.map.recall,
        nodes=np.append(len(nodes), nodes),
        data=graph.data,
        offset=graph.offset.astype(np.int64),
        first_edge=graph.first_edge.astype(np.int64),
        policy=policy,
        utilities=np.empty(graph.degree.max()),
        rng=np.zeros(1, np.uint64),
    )
    memory = graph.image.machine(bot_cells=learner.features.bot_cells).memory
    Callback(_rate_positions, state, (CODE, MEMORY))(graph.image.code, memory)
    return policy


class _Paths(NamedTuple):
    """One game is played for each situation, by a way that leads to it."""

    rater: Rater
    steps: Array  # for each: the place of every option or outcome on the way, and then -1 less its first edge
    at: Array  # the next step, and whether this game has got there
    policy: Array
    utilities: Array


def _choose_on_path(state: _Paths, code: Code, m: Memory, rng: Rng) -> int:
    it = unpacked(state)
    if it.at[1]:
        return ANY_OPTION
    step = int(it.steps[it.at[0]])
    it.at[0] += 1
    it.at[1] = step < 0
    if step < 0 and m[r.OPTION_COUNT] > 1:
        chances = further(it.policy, -1 - step)
        rate(it.rater, code, m, rng, it.utilities, chances)
    return max(step, 0)


def _load_the_dice(state: _Paths, code: Code, m: Memory, moment: int, number: int) -> int:
    """The tree has no edge for an outcome that cannot happen."""
    it = unpacked(state)
    if moment == interface.STARTED:
        it.at[1] = 0
    elif moment == interface.ROLLING and not it.at[1]:
        here = records(code)[m[r.PC]]
        outcome = -1
        for _ in range(it.steps[it.at[0]] + 1):
            outcome += 1
            while here.op != i.ROLL and not m[here.b + m[here.c] + 1 + outcome]:
                outcome += 1
        m[r.ANSWER] = outcome
        it.at[0] += 1
    return 0


class _PathBot(NamedTuple):
    made: Agent
    name: str = "learner"

    def agent(self) -> Agent:
        return self.made


def _steps_to(graph: GameGraph, nodes: Array) -> Array:
    columns = [-1 - graph.first_edge[nodes]]
    are_used = [np.ones(len(nodes), bool)]
    while nodes.any():
        edges = np.maximum(nodes - 1, 0)
        columns.append(edges - graph.first_edge[graph.source[edges]])
        are_used.append(nodes > 0)
        nodes = graph.source[edges]
    return np.stack(columns[::-1], 1)[np.stack(are_used[::-1], 1)].astype(np.int64)


def in_tree(tree: Tree, learner: LearnerBot) -> Array:
    graph = tree.graph
    policy = graph.even_policy()
    nodes = np.flatnonzero(graph.actor > CHANCE)
    _, firsts, situation = np.unique(tree.situation[nodes], return_index=True, return_inverse=True)
    examples = nodes[firsts]
    rater, _kept = learner.rater()
    utilities = np.empty(graph.degree.max())
    state = _Paths(rater, _steps_to(graph, examples), np.zeros(2, np.int64), policy, utilities)
    features = learner.features
    observers = (*features.recall_observers, observer_callback(_load_the_dice, state))
    agent = Agent(
        chooser_callback(_choose_on_path, state),
        observers,
        features.bot_cells,
        reads_log=True,
        sees_chance=True,
    )
    seating = Seating(
        graph.image, [_PathBot(agent)] * graph.image.program.seats, len(tree.levels) + 1
    )
    Driver(seating).play(np.zeros(len(examples), np.uint64))
    policy[graph.edges_of(nodes)] = policy[graph.edges_of(examples[situation])]
    return policy
