"""Compiled operations on a region of runs."""

from balancebook.engines.games.program.layout import COUNTS, RUN_COUNT, SIZE
from balancebook.engines.jit.compiler import compiled, inlined
from balancebook.engines.jit.records import Vector


@compiled
def add_run(
    m: Vector[int], block: int, capacity: int, item: int, copies: int, is_sorted: bool
) -> int:
    """Returns how many runs it looked at, or -1 if there is no room."""
    counts = block + COUNTS
    items = block + COUNTS + capacity
    runs = m[block + RUN_COUNT]
    place = runs
    while is_sorted and place > 0 and m[items + place - 1] > item:
        place -= 1
    if is_sorted and place > 0 and m[items + place - 1] == item:
        m[counts + place - 1] += copies
    elif runs == capacity:
        return -1
    else:
        for run in range(runs, place, -1):
            m[items + run] = m[items + run - 1]
            m[counts + run] = m[counts + run - 1]
        m[items + place] = item
        m[counts + place] = copies
        m[block + RUN_COUNT] += 1
    m[block + SIZE] += copies
    return runs - place


@compiled
def next_group(m: Vector[int], group: int, pool: int, largest: int) -> bool:
    """Smaller groups come first, and among equals those with more of the earlier items.

    The group has the pool's items. To start at some size, it has no counts and a size of one less.
    """
    runs = m[pool + RUN_COUNT]
    taken = 0
    room = 0
    run = runs - 1
    while run >= 0 and not (room > taken and m[group + COUNTS + run] > 0):
        taken += m[group + COUNTS + run]
        room += m[pool + COUNTS + run]
        run -= 1
    if run >= 0:
        m[group + COUNTS + run] -= 1
        wanted = taken + 1
    else:
        wanted = m[group + SIZE] + 1
        if wanted > largest or wanted > m[pool + SIZE]:
            return False
        m[group + SIZE] = wanted
    for later in range(run + 1, runs):
        m[group + COUNTS + later] = min(wanted, m[pool + COUNTS + later])
        wanted -= m[group + COUNTS + later]
    return True


@inlined
def copy_runs(m: Vector[int], to: int, room: int, runs: int, capacity: int) -> None:
    """Into a region whose capacity is `room`."""
    for run in range(m[runs + RUN_COUNT]):
        m[to + COUNTS + run] = m[runs + COUNTS + run]
        m[to + COUNTS + room + run] = m[runs + COUNTS + capacity + run]
    m[to + RUN_COUNT] = m[runs + RUN_COUNT]
    m[to + SIZE] = m[runs + SIZE]
