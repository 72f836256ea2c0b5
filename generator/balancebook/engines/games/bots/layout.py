"""The arrays that the compiled bots work on."""

from typing import Annotated, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.jit.records import Record, Storage, Vector

# The first features.
CONSTANT, TURN, SEAT_NUMBER = range(3)
# How an option's value becomes a row.
LABEL, NUMBER, SEAT = range(3)
WIN, SCORE, LEAD = range(3)
# A choice's rows begin with these. Its options' own come after.
VALUE_ROW, PASS_ROW, AMOUNT_ROW, PLENTY_ROW, OPTION_ROWS = range(5)
SLOTS = 2**16
TABLE_CELLS = 2**19
# The table starts with these. An entry is a count and a mean for its situation, and then for each option.
CELLS_USED, NOISE = range(2)
MOST_OPTIONS = 512
MOST_MEMBERS = 32
# In place of a banned option.
NO_BAN = 2**60
AT_RANDOM = 2**60 + 1


class SiteView(Record):
    choice: int
    first_row: int
    encoding: int
    rows_at: int  # for labels: where their rows are listed in `View.label_rows`
    lowest: int  # for numbers: the range that their rows divide
    extent: int
    buckets: int
    pool: int  # for a group: as in `Site.group`
    capacity: int
    least: int
    first_scratch: int  # in `View.scratch`
    last_scratch: int
    is_together: bool
    is_in_plain_sight: bool


class Sizes(Record):
    features: int
    terms: int  # for each seat
    piles: int
    recall: int  # where the seats' recall starts in memory, or 0 if nothing is hidden
    recall_width: int
    group: int  # where a group may be built in memory
    is_open: bool  # nothing is hidden, and nobody chooses at the same time as another
    has_turns: bool
    callers_hide_scratch: bool
    aim: int
    centre: float  # of the aim's values
    spread: float


class View(NamedTuple):
    sizes: Vector[Sizes]
    site_at: Array  # by instruction
    sites: Vector[SiteView]
    terms: Array  # for each seat: a feature, and an address to add to it
    scratch: Array  # a feature, an address, and how many labels it may hold or 0
    label_rows: Array
    salts: Array  # for each feature, a multiplier for hashing
    pile_at: Array  # by address
    piles: Array  # addresses
    first_pile: Array  # by the label of a name that each player has
    added: (
        Array  # for each pile, the cumulative odds of the kinds that come to it unseen from the box
    )


class Slot(Record):
    tag: Annotated[int, Storage(np.int32)]
    visits: Annotated[int, Storage(np.int32)]
    at: Annotated[int, Storage(np.int32)]  # in `Brain.table`, or 0 until it has come up often
    options: Annotated[int, Storage(np.int32)]


class Brain(NamedTuple):
    weights: Array  # by row and feature
    centres: Array  # by choice and feature
    scales: Array
    slots: Vector[Slot]
    table: Array  # for the situations that keep coming up
    bans: Array  # for each site, an option that it must not take


class Step(Record):
    """One decision, kept until the game ends."""

    seat: int
    value_row: int
    value: float
    guess: float  # the value, by the weights alone
    surprise: float  # how much less likely its option was than usual
    taken: int
    is_a_slip: bool  # it was taken at random, to explore
    rows: int
    at: int  # on the tape: the features, and each row with its slope
    entry: int


class Thought(Record):
    """Counters for one machine."""

    work: int
    considered: int  # the options of this choice, which are a sample if there are too many
    first_option: int
    stride: int
    terms: int
    rows: int
    key: int  # a hash of the situation
    entry: int  # in the table, or 0
    # In training:
    steps: int
    tape_at: int
    decisions: int
    squares: float  # the sum of the squared advantages
    entropy: float
    slips: float  # the chance of one at each decision
    # In search:
    budget: int
    most_work: int
    has_policy: bool
    searches: int
    simulations: int
    branches: int


class Node(Record):
    key: int
    search: int
    visits: int
    total: float
    first: int
    options: int


class Branch(Record):
    visits: int
    total: float
    prior: float


class Desk(NamedTuple):
    """Room to work in, for one machine."""

    thought: Vector[Thought]
    seen: Array  # the features
    packed: Array  # the position
    chances: Array  # of the options considered
    term_options: Array
    term_rows: Array
    term_amounts: Array
    rows: Array  # those in use
    row_scores: Array  # or, in training, their slopes
    is_used: Array
    # In training:
    steps: Vector[Step]
    tape: Array
    slopes: Array  # as the weights
    moments: Array  # by choice: the features' sums, and their squares' sums
    returns: Array  # for each seat: the return from its next step
    # In search:
    world: Array
    root: Array  # the position at the start of a `together`
    unseen: Array
    nodes: Vector[Node]
    branches: Vector[Branch]
    path: Array
