"""Tarjan's strongly connected components, without recursion."""

from balancebook.engines.arrays import Array
from balancebook.engines.jit.compiler import entry

SINGLE, LOOPS, CLOSED = range(3)
_FINISHED = 2**31 - 1


@entry
def find_components(
    first_edge: Array,
    target: Array,
    policy: Array,
    roots: Array,
    order: Array,
    starts: Array,
    shapes: Array,
    low: Array,
    entered: Array,
    path: Array,
    cursors: Array,
) -> int:
    """Follow the edges that the policy may take. Returns how many components there are.

    Within a component, a node comes after most of those that it leads to. Nodes that are finished and
    have no component yet wait at the far end of `order`.
    """
    count = clock = 0
    waiting = len(order)
    for root in roots:
        depth = -1 if entered[root] else 0
        path[0] = root
        cursors[0] = first_edge[root]
        while depth >= 0:
            node = path[depth]
            edge = cursors[depth]
            if not entered[node]:
                clock += 1
                entered[node] = low[node] = clock
            while edge < first_edge[node + 1] and (policy[edge] == 0 or entered[target[edge]]):
                if policy[edge] > 0:
                    low[node] = min(low[node], low[target[edge]])
                edge += 1
            if edge < first_edge[node + 1]:
                cursors[depth] = edge
                depth += 1
                path[depth] = target[edge]
                cursors[depth] = first_edge[target[edge]]
                continue
            depth -= 1
            waiting -= 1
            order[waiting] = node
            if low[node] < entered[node]:
                continue
            last = waiting
            while last + 1 < len(order) and entered[order[last + 1]] > entered[node]:
                last += 1
            start = starts[count]
            size = last + 1 - waiting
            for place in range(size // 2):
                order[waiting + place], order[last - place] = (
                    order[last - place],
                    order[waiting + place],
                )
            loops = leaves = False
            for place in range(size):
                member = order[start + place] = order[waiting + place]
                for edge in range(first_edge[member], first_edge[member + 1]):
                    if policy[edge] > 0:
                        leaves |= low[target[edge]] == _FINISHED
                        loops |= low[target[edge]] != _FINISHED
            for place in range(start, start + size):
                low[order[place]] = _FINISHED
            shapes[count] = SINGLE if not loops else LOOPS if leaves else CLOSED
            starts[count + 1] = start + size
            waiting = last + 1
            count += 1
    return count
