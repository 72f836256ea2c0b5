"""The arrays from which compiled code reads a seat's features."""

from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.jit.records import Record, Vector

# The first features.
CONSTANT, TURN, SEAT_NUMBER = range(3)
# How an option's value becomes a row.
LABEL, NUMBER, SEAT = range(3)
WIN, SCORE, LEAD = range(3)
# A choice's rows begin with these. Its options' own come after.
VALUE_ROW, PASS_ROW, AMOUNT_ROW, PLENTY_ROW, OPTION_ROWS = range(5)


class SiteFeatures(Record):
    choice: int
    first_row: int
    encoding: int
    rows_at: int  # for labels: where their rows are listed in `FeatureMap.label_rows`
    lowest: int  # for numbers: the range that their rows divide
    extent: int
    buckets: int
    pool: int  # for a group: as in `Site.group`
    capacity: int
    least: int
    first_scratch: int  # in `FeatureMap.scratch`
    last_scratch: int
    is_together: bool
    is_in_plain_sight: bool


class GameTraits(Record):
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


class FeatureMap(NamedTuple):
    traits: Vector[GameTraits]
    site_at: Array  # by instruction
    sites: Vector[SiteFeatures]
    terms: Array  # for each seat: a feature, and an address to add to it
    scratch: Array  # a feature, an address, and how many labels it may hold or 0
    label_rows: Array
    salts: Array  # for each feature, a multiplier for hashing
    pile_at: Array  # by address
    piles: Array  # addresses
    first_pile: Array  # by the label of a name that each player has
    # For each pile, the cumulative odds of the kinds that come to it unseen from the box.
    added: Array


class Observation(NamedTuple):
    """Room for what one seat sees at one choice."""

    features: Array
    packed: Array  # the position
