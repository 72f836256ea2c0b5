"""The arrays in which a graph is built."""

from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.jit.records import Record, Vector

# A node's actor is a seat, or one of these.
CHANCE = 0
ENDING = -1
# The site of a *reward*: a chance node with one edge, on which running scores are paid out.
REWARD = -1


class PendingEdge(Record):
    """An edge whose target has not been looked up."""

    source: int
    value: int
    outcome: int
    length: int
    # Of its target:
    start: int  # in the data
    end: int
    tag: int  # half of a hash
    actor: int
    site: int
    likely: int  # the node that it will probably turn out to be


class GraphArrays(NamedTuple):
    """Each has room to spare. Python makes them longer whenever `expand` finds one full."""

    data: Array  # every node's packed position
    words: Array  # the same memory, eight bytes at a time
    slots: Array  # a hash table: a tag, and a node's number plus 1
    batch: Vector[PendingEdge]
    # For each node:
    offset: Array  # in `data`
    first_edge: Array
    arrival: Array  # the first edge into it, which lies on a shortest way there
    actor: Array
    site: Array  # the instruction that it stops at
    is_blind: Array  # an earlier choice in its `together` has not been shown
    decision: Array  # of each strategy: an option's place, ANY_OPTION or AT_A_FAULT
    latest: Array  # if rolls are counted: the last edge into it from one
    outcome: Array  # if its first edge is from a counted roll: where that way's row is
    # For each edge:
    target: Array
    value: Array  # an option, or an outcome's weight
    length: Array  # the turns that begin on it
    observed: (
        Array  # if wanted, for each of two seats: a hash of what it sees, and the hash's scale
    )


class Expansion(Record):
    """How far it has got."""

    ending_width: int
    first_declared: int
    observes: bool
    counts_rolls: bool
    # It stops short of these.
    node_room: int
    edge_room: int
    data_room: int
    slot_count: int
    pause_at: int  # operations, after which it stops between two nodes
    stop_at: int  # and even within one
    nodes: int
    generated: int  # the nodes whose edges are made or in the batch
    expanded: int  # and those whose edges are made
    edges: int
    pending: int
    data_end: int
    data_reached: int  # the furthest that a batch has come
    positions: int
    work: int
    first_length: int
    wanted_edges: int  # of the node that did not fit
    roll_rows: int  # where those of the present counted roll are
    faulty_outcome: int
    has_secrets: bool
