"""The arrays from which compiled code reads a seat's inputs."""

from typing import Annotated, NamedTuple

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.features.choices_seen import ChoicesSeen
from balancebook.engines.games.bots.recall import RecallMap
from balancebook.engines.jit.records import Record, Storage, Vector

Small = Annotated[int, Storage(np.int32)]


class Term(Record):
    """What a value adds to the inputs: each part of a list adds an amount at an offset from a base."""

    cell: Small  # for a scratch name its address, and for a slot which of its cells
    capacity: Small  # of a scratch name that holds runs
    recoding: Small  # where in `FeatureMap.recodings` the value is looked up, or 0
    highest: Small  # value that is listed there; the lowest is -1
    first: Small
    stride: Small  # how far the base moves for each step of the value
    parts: Small  # the list
    by_value: Small  # 1 if each value has a list of its own, from that one on
    by_kind: Small  # likewise for each kind of piece in a slot
    is_amount: Small  # the parts are multiplied by the value
    sets: Small  # for runs: the input for how many sets they make, before that for the largest


class Part(Record):
    offset: Small
    amount: Small


class SiteTerms(Record):
    """For one seat at one choice."""

    choice: int  # its code
    option: (
        int  # the term for an option, or for a member of a group; those for scratch names follow
    )
    end: int
    is_labelled: bool
    kinds_at: int  # where the kinds of piece that its labels name are in `FeatureMap.kinds`
    pool: int  # for a group: as in `Site.group`
    capacity: int
    least: int
    is_together: bool
    is_in_plain_sight: bool
    allows_look_ahead: bool


class RowTerms(Record):
    """For one seat and one pile that has slots."""

    pile: int
    end: int  # the address past its row
    first_term: int
    last_term: int


class Measure(Record):
    """As in `Program`."""

    instruction: int
    seats: int  # for how many it is worked out, from the one that looks; 0 if it costs too much


class Dimensions(Record):
    inputs: int
    sites: int
    first_cell: int  # of the declared names
    last_cell: int
    memory: int  # the cells that a machine needs to look ahead
    group: int  # where a group may be built there
    relations: int
    first_choice_seen: int  # the input
    is_one_side: bool
    callers_hide_scratch: bool
    is_for_a_score: bool  # and not for a lead


class FeatureMap(NamedTuple):
    dimensions: Vector[Dimensions]
    recall: RecallMap
    choices_seen: ChoicesSeen
    site_at: Array  # by instruction
    stop_at: Array  # likewise, a code for where a look-ahead stops, which few edits change
    sites: Vector[SiteTerms]  # by seat and site
    terms_at: Array  # by seat and address: where its terms begin
    row_at: Array  # by seat and address: its place in `rows` from 1, or 0
    rows: Vector[RowTerms]
    terms: Vector[Term]
    parts_at: Array  # by list
    parts: Vector[Part]
    recodings: Array
    pile_ends: Array  # for each pile, the address past its index and tallies
    measures: Vector[Measure]
    kinds: Array  # or -1 for a label that is none
    relatives: Array  # as `relatives` gives them
    counted_piles: Array  # by seat: how many, and each one's address and first input for relatives


class HeldInput(Record):
    """As a seat last saw it."""

    value: int
    row: Small  # of the network
    place: Small  # among those that have rows


class Changes(NamedTuple):
    """To the inputs, not yet taken in."""

    amounts: Array  # by input
    is_listed: Array
    listed: Array  # how many, and then the inputs
