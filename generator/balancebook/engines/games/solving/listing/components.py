"""Tarjan's strongly connected components, without recursion, and the traps among them."""

from typing import Annotated

import numpy as np

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.jit.compiler import compiled, entry, inlined
from balancebook.engines.jit.pointers import pointer
from balancebook.engines.jit.primitives import prefetch
from balancebook.engines.jit.records import Record, Storage, Vector

SINGLE, LOOPS, CLOSED = range(3)
_MOST_FETCHED = 1_000
_FINISHED = 2**31 - 1


class SearchFrame(Record):
    """A node on the path of the search."""

    edge: int  # the next to look at
    node: Annotated[int, Storage(np.int32)]
    entered: Annotated[int, Storage(np.int32)]
    loops: bool  # it has an edge within its component
    leaves: bool  # it, or a node of its component below it, has an edge out


@inlined
def _is_taken(policy: Array, edge: int) -> bool:
    return len(policy) == 0 or policy[edge] > 0


@inlined
def _next_to_enter(
    frame: SearchFrame, first_edge: Array, target: Array, policy: Array, low: Array
) -> int:
    """Take in its successors up to the first that has not been entered. Returns that one, or -1."""
    for edge in range(frame.edge, first_edge[frame.node + 1]):
        if _is_taken(policy, edge):
            lowest = low[target[edge]]
            if not lowest:
                frame.edge = edge
                return int(target[edge])
            low[frame.node] = min(low[frame.node], lowest)
            frame.leaves |= lowest == _FINISHED
            frame.loops |= lowest != _FINISHED
    return -1


@inlined
def _close(order: Array, waiting: int, size: int, start: int, low: Array) -> None:
    """Move a component's nodes to their place, with the first to finish first."""
    last = waiting + size - 1
    for place in range(size // 2):
        order[waiting + place], order[last - place] = order[last - place], order[waiting + place]
    for place in range(size):
        order[start + place] = order[waiting + place]
        low[order[start + place]] = _FINISHED


@entry
def find_components(
    first_edges: Array,
    targets: Array,
    policy: Array,
    roots: Array,
    order: Array,
    starts: Array,
    shapes: Array,
    lows: Array,
    path: Vector[SearchFrame],
) -> int:
    """Follow the edges that the policy may take, or with an empty one all. Returns how many components there are.

    Within a component, a node comes after most of those that it leads to. Nodes that are finished and
    have no component yet wait at the far end of `order`.
    """
    first_edge = pointer(first_edges)
    target = pointer(targets)
    low = pointer(lows)  # 0 until a node is entered
    count = clock = 0
    waiting = len(order)
    for root in roots:
        depth = -1
        node = -1 if low[root] else root
        while node >= 0 or depth >= 0:
            if node >= 0:
                depth += 1
                clock += 1
                frame = path[depth]
                frame.node = node
                frame.entered = low[node] = clock
                frame.edge = first_edge[node]
                frame.loops = frame.leaves = False
                for edge in range(first_edge[node], first_edge[node + 1]):
                    prefetch(first_edge, target[edge])
            frame = path[depth]
            node = _next_to_enter(frame, first_edge, target, policy, low)
            if node >= 0:
                continue
            depth -= 1
            waiting -= 1
            order[waiting] = frame.node
            if low[frame.node] < frame.entered:
                path[depth].leaves |= frame.leaves
                continue
            size = 1
            while waiting + size < len(order) and low[order[waiting + size]] >= frame.entered:
                size += 1
            _close(order, waiting, size, starts[count], low)
            shapes[count] = SINGLE if not frame.loops else LOOPS if frame.leaves else CLOSED
            starts[count + 1] = starts[count] + size
            waiting += size
            count += 1
    return count


@inlined
def fetch_edges(
    first_edge: Array, target: Array, by_edge: Array, by_node: Array, nodes: Array
) -> None:
    """A component's nodes lie scattered in memory, so it is quicker to ask for them all at once."""
    for node in nodes[:_MOST_FETCHED]:
        prefetch(pointer(first_edge), node)
        prefetch(pointer(by_node), node)
    for node in nodes[:_MOST_FETCHED]:
        prefetch(pointer(target), first_edge[node])
        prefetch(pointer(by_edge), first_edge[node])


@compiled
def mark_traps(
    first_edge: Array, target: Array, actor: Array, allowed: Array, nodes: Array, can_stay: Array
) -> int:
    """Mark those of the nodes among which the players could stay for ever, by edges that are allowed.

    No other node may be marked. Returns how many there are.
    """
    for node in nodes:
        can_stay[node] = True
    left = len(nodes)
    while left:
        before = left
        for node in nodes:
            if can_stay[node]:
                staying = ways = 0
                for edge in range(first_edge[node], first_edge[node + 1]):
                    staying += allowed[edge] > 0 and can_stay[target[edge]]
                    ways += allowed[edge] > 0
                if staying < (ways if actor[node] == CHANCE else 1):
                    can_stay[node] = False
                    left -= 1
        if left == before:
            break
    return left


@entry
def find_traps(
    first_edge: Array, target: Array, actor: Array, allowed: Array, nodes: Array, can_stay: Array
) -> int:
    return mark_traps(first_edge, target, actor, allowed, nodes, can_stay)
