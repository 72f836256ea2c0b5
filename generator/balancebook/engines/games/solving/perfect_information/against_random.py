"""What one of two opponents gets against random play, if they keep to their equal best options."""

from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.components import SINGLE
from balancebook.engines.games.solving.perfect_information.simplex import Simplex, solve_matrix
from balancebook.engines.games.solving.perfect_information.stalling import AS_GIVEN, BY_MIXING
from balancebook.engines.games.solving.perfect_information.values import has_settled
from balancebook.engines.jit.compiler import entry, inlined, spliced


class GainArrays(NamedTuple):
    first_edge: Array
    target: Array
    actor: Array
    is_blind: Array
    is_matrix: Array
    may_pass: Array
    how: Array  # as in `stalling`
    policy: Array  # above 0 on the options that are kept
    values: Array  # to this seat, against best play
    rewards: Array  # to this seat, or empty
    gains: Array  # to this seat, against random play; they start as the values
    option_gains: Array  # room for each option of a matrix


@inlined
def _cell(it: GainArrays, node: int, row: int, column: int) -> int:
    return int(it.target[it.first_edge[it.target[it.first_edge[node] + row]] + column])


@spliced
def _at_matrix(it: GainArrays, simplex: Simplex, node: int, seat: int, scale: float) -> int:
    """Returns the work, or -1."""
    blind = it.target[it.first_edge[node]]
    is_first = it.actor[node] == seat
    own = node if is_first else blind
    other = blind if is_first else node
    first = it.first_edge[own]
    options = it.first_edge[own + 1] - first
    replies = it.first_edge[other + 1] - it.first_edge[other]
    for option in range(options):
        it.option_gains[option] = 0
        for reply in range(replies):
            cell = _cell(it, node, option, reply) if is_first else _cell(it, node, reply, option)
            simplex.payoffs[option, reply] = it.values[cell]
            it.option_gains[option] += it.gains[cell] / replies
        simplex.goals[0, option] = option == 0 and it.may_pass[own]
        simplex.goals[1, option] = it.option_gains[option] / scale
    work = solve_matrix(simplex, options, replies, 2) if it.how[own] == BY_MIXING else options
    gain = 0.0 if it.how[own] in (BY_MIXING, AS_GIVEN) else -1e300
    for option in range(options):
        if it.how[own] == BY_MIXING:
            gain += simplex.mix[option] * it.option_gains[option]
        elif it.how[own] == AS_GIVEN:
            gain += it.policy[first + option] * it.option_gains[option]
        elif it.policy[first + option] > 0:
            gain = max(gain, it.option_gains[option])
    it.gains[node] = gain
    return work


@inlined
def _at_node(it: GainArrays, node: int, seat: int) -> None:
    first = it.first_edge[node]
    last = it.first_edge[node + 1]
    gain = -1e300 if it.actor[node] == seat else 0.0
    if len(it.rewards):
        gain += it.rewards[node]
    for edge in range(first, last):
        if it.actor[node] == CHANCE:
            gain += it.policy[edge] * it.gains[it.target[edge]]
        elif it.actor[node] != seat:
            gain += it.gains[it.target[edge]] / (last - first)
        elif it.policy[edge] > 0:
            gain = max(gain, it.gains[it.target[edge]])
    it.gains[node] = gain


@entry
def find_gains(
    it: GainArrays,
    simplex: Simplex,
    seat: int,
    order: Array,
    starts: Array,
    shapes: Array,
    scale: float,
    work: int,
) -> bool:
    """Returns whether the gains settled within the work. They rise from what is sure, so none is false."""
    for component in range(len(shapes)):
        change = 0.0
        while True:
            before = change
            change = 0.0
            for place in range(starts[component], starts[component + 1]):
                node = order[place]
                if it.actor[node] < CHANCE or it.is_blind[node]:
                    continue
                earlier = it.gains[node]
                more = it.first_edge[node + 1] - it.first_edge[node]
                if it.is_matrix[node]:
                    more = _at_matrix(it, simplex, node, seat, scale)
                else:
                    _at_node(it, node, seat)
                work -= more
                if more < 0 or work < 0:
                    return False
                change = max(change, abs(it.gains[node] - earlier))
            if shapes[component] == SINGLE or has_settled(change, before, scale):
                break
    return True
