"""The arrays that the compiled learner works on."""

from typing import Annotated, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games import limits
from balancebook.engines.games.bots.features.arrays import Observation
from balancebook.engines.games.bots.features.building import Features
from balancebook.engines.jit.records import Record, Storage, Vector, blanks

SLOTS = 2**16
TABLE_CELLS = 2**19
# The table starts with these. An entry is a count and a mean for its situation, and then for each option.
CELLS_USED, NOISE = range(2)
MOST_OPTIONS = 512
MOST_MEMBERS = 32
TAPE_CELLS = 2**21
STEPS = 20_000
# In place of a banned option.
NO_BAN = 2**60
AT_RANDOM = 2**60 + 1


class TableSlot(Record):
    tag: Annotated[int, Storage(np.int32)]
    visits: Annotated[int, Storage(np.int32)]
    at: Annotated[int, Storage(np.int32)]  # in `Parameters.table`, or 0 until it has come up often
    options: Annotated[int, Storage(np.int32)]


class Parameters(NamedTuple):
    """All that one learner has learned."""

    weights: Array  # by row and feature
    centres: Array  # by choice and feature
    scales: Array
    slots: Vector[TableSlot]
    table: Array  # for the situations that keep coming up
    bans: Array  # for each site, an option that it must not take


class Weighing(Record):
    """Of the present choice."""

    considered: int  # its options, which are a sample if there are too many
    first_option: int
    stride: int
    terms: int
    rows: int
    key: int  # a hash of the situation
    entry: int  # in the table, or 0


class Workspace(NamedTuple):
    """Room to weigh options in."""

    weighing: Vector[Weighing]
    seen: Observation
    chances: Array  # of the options considered
    term_options: Array
    term_rows: Array
    term_amounts: Array
    rows: Array  # those in use
    row_scores: Array  # or, in training, their gradients
    is_used: Array


class TapeStep(Record):
    """One decision, kept until the game ends."""

    seat: int
    value_row: int
    value: float
    guess: float  # the value, by the weights alone
    surprise: float  # how much less likely its option was than usual
    taken: int
    is_exploratory: bool  # it was taken at random
    rows: int
    at: int  # on the tape: the features, and each row with its gradient
    entry: int


class TrainingCounters(Record):
    is_learning: bool
    steps: int
    tape_at: int
    decisions: int
    squares: float  # the sum of the squared advantages
    entropy: float  # the weight of its bonus
    epsilon: float  # the chance of an exploratory move at each decision


class Experience(NamedTuple):
    """What a learner in training has played since its last update."""

    counters: Vector[TrainingCounters]
    steps: Vector[TapeStep]
    tape: Array
    gradients: Array  # as the weights
    moments: Array  # by choice: the features' sums, and their squares' sums
    returns: Array  # for each seat: the return from its next step


def new_parameters(features: Features) -> Parameters:
    table = np.zeros(TABLE_CELLS, np.float32)
    table[CELLS_USED] = 2
    table[NOISE] = 1
    return Parameters(
        weights=np.zeros(features.row_count * features.count, np.float32),
        centres=np.zeros(len(features.choices) * features.count, np.float32),
        scales=np.ones(len(features.choices) * features.count, np.float32),
        slots=blanks(TableSlot, SLOTS),
        table=table,
        bans=np.full(len(features.map.sites), NO_BAN),
    )


def new_workspace(features: Features) -> Workspace:
    terms = MOST_OPTIONS * (MOST_MEMBERS + 2)
    return Workspace(
        weighing=blanks(Weighing, 1),
        seen=features.observation(),
        chances=np.zeros(MOST_OPTIONS),
        term_options=np.empty(terms, np.int64),
        term_rows=np.empty(terms, np.int64),
        term_amounts=np.empty(terms),
        rows=np.zeros(features.row_count, np.int64),
        row_scores=np.zeros(features.row_count),
        is_used=np.zeros(features.row_count, np.uint8),
    )


def new_experience(parameters: Parameters | None = None) -> Experience:
    """For those parameters to learn from. With none, it is empty and nothing is learned."""
    counters = blanks(TrainingCounters, 1)
    counters[0].is_learning = parameters is not None
    return Experience(
        counters=counters,
        steps=blanks(TapeStep, STEPS if parameters else 0),
        tape=np.zeros(TAPE_CELLS if parameters else 0, np.float32),
        gradients=np.zeros(len(parameters.weights) if parameters else 0, np.float32),
        moments=np.zeros(2 * len(parameters.centres) if parameters else 0, np.float32),
        returns=np.zeros(limits.PLAYERS + 1),
    )
