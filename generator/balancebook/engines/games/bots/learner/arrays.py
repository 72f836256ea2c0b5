"""The arrays that the compiled learner works on."""

from typing import NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.constants import DEEPEST_CHOICE, HEADS, MOST_OPTIONS
from balancebook.engines.games.bots.features.arrays import Changes, FeatureMap, HeldInput
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.games.bots.network.arrays import ByHead, Network
from balancebook.engines.games.bots.network.replay import Replay, new_replay
from balancebook.engines.jit import pages
from balancebook.engines.jit.lanes import blank_rows
from balancebook.engines.jit.primitives import STRETCH
from balancebook.engines.jit.records import Record, Vector, blanks

FURTHEST = 6  # choices of its own that it looks ahead, for a banned option
# In place of a banned option.
NO_BAN = 2**60
AT_RANDOM = 2**60 + 1
BANNED = -1e30  # as a utility


class Policy(Record):
    """How it chooses between options, and what it learns from them."""

    mixture: ByHead  # what each head's output adds to the utility
    aim: int  # the head that it is really after; the others are hints
    temperature: float
    patience: int  # choices in a game, after which it may be going round in circles
    plays_average: bool  # as in `mixing`
    may_be_cornered: bool  # one choice could lead to another that has only a banned option
    only_looks: bool  # it finds the situation's hash, and rates nothing
    # In training:
    hints: float  # 1, or 0 if they were found to mislead
    epsilon: float  # the chance of a move at random
    trace_decay: (
        float  # how much of a target comes from the rest of the game, and not the next rating
    )
    recency: float  # what a result adds to a count in the table; below 1, old ones fade
    move_weight: float  # of each move in the average strategy


class Tally(Record):
    """Of its play since this was last cleared."""

    decisions: int
    samples: int
    regret: float  # the utility that it expects to have given up by mixing
    afterstates: int
    # Over results that had an entry in the table: their squared gaps from it, and how far they bore it out.
    repeats: int
    noise: float
    bias: float


class Rating(Record):
    utility: float
    heads: ByHead
    is_an_afterstate: bool  # and not an ending, or a choice that was looked through
    chance: float
    weight: float  # in the average strategy
    hashed: int
    guess: float  # as in `Sample`


class Node(Record):
    """A choice whose options are being rated."""

    first: int  # they are an even sample if there are too many
    stride: int
    count: int
    done: int
    hashed: int
    group: int  # the place of the group that was last built


class SeatView(Record):
    version: int  # of the network that its sum is for, or -1 to begin with
    active: int  # how many inputs have rows
    choices: int  # in this game
    hashed: int


class Views(NamedTuple):
    """What each seat saw at its last choice."""

    seats: Vector[SeatView]
    memories: Array
    inputs: Vector[HeldInput]
    active: Array
    sums: Array


class LearnerState(NamedTuple):
    feature_map: FeatureMap
    network: Network
    policy: Vector[Policy]
    bans: Array  # for each site, an option that it must not take
    views: Views
    changes: Changes
    nodes: Vector[Node]
    ratings: Vector[Rating]  # MOST_OPTIONS for each node
    worlds: Array  # a memory for each node, and one more
    sums: Array  # for each node
    room: Array  # for a number for each head
    path: Array  # for `bans`
    tally: Vector[Tally]
    costs: Array  # the work that each measure has taken
    replay: Replay


def new_state(
    features: Features, network: Network, policy: Vector[Policy], bans: Array, learns: bool
) -> LearnerState:
    image = features.image
    seats = image.program.seats
    dimensions = features.map.dimensions[0]
    views = Views(
        seats=blanks(SeatView, seats),
        memories=np.zeros(seats * dimensions.last_cell + STRETCH, np.int64),
        inputs=blanks(HeldInput, seats * dimensions.inputs),
        active=np.zeros(seats * dimensions.inputs, np.int32),
        sums=blank_rows(seats),
    )
    for it in views.seats:
        it.version = -1
    worlds = pages.zeros((DEEPEST_CHOICE + 1) * dimensions.memory, np.int64)
    worlds.reshape(DEEPEST_CHOICE + 1, -1)[:, : len(image.memory)] = image.memory
    return LearnerState(
        feature_map=features.map,
        network=network,
        policy=policy,
        bans=bans,
        views=views,
        changes=features.no_changes(),
        nodes=blanks(Node, DEEPEST_CHOICE),
        ratings=blanks(Rating, DEEPEST_CHOICE * MOST_OPTIONS),
        worlds=worlds,
        sums=blank_rows(DEEPEST_CHOICE),
        room=np.zeros(HEADS),
        path=np.zeros(2 * FURTHEST, np.int64),
        tally=blanks(Tally, 1),
        costs=np.zeros(len(features.map.measures), np.int64),
        replay=new_replay(learns),
    )
