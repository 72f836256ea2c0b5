"""Compiled passes over each choice's options. NumPy would need several copies of a large graph's edges."""

from typing import NamedTuple

from balancebook.engines.arrays import Array
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.jit.compiler import entry


class OptionArrays(NamedTuple):
    first_edge: Array
    target: Array
    actor: Array
    policy: Array


@entry
def keep_equal(
    it: OptionArrays,
    values: Array,
    start_of_choice: Array,
    lowest: Array,
    highest: Array,
    tie: float,
) -> None:
    """Set each option to 1 if it is sure of its choice's value, and otherwise to 0.

    The three arrays are empty unless players choose together. Two have each option's range over the replies.
    """
    width = values.shape[1]
    for node in range(len(it.actor)):
        if it.actor[node] > CHANCE:
            own = min(it.actor[node], width) - 1
            sign = -1 if it.actor[node] > width else 1
            wanted = values[start_of_choice[node] if len(lowest) else node, own]
            for edge in range(it.first_edge[node], it.first_edge[node + 1]):
                paid = values[it.target[edge], own]
                if len(lowest):
                    paid = lowest[edge] if sign > 0 else highest[edge]
                it.policy[edge] = sign * (wanted - paid) <= tie


@entry
def count_kept(first_edge: Array, actor: Array, policy: Array, kept: Array) -> None:
    for node in range(len(actor)):
        if actor[node] > CHANCE:
            for edge in range(first_edge[node], first_edge[node + 1]):
                kept[node] += policy[edge] > 0


@entry
def share_out(first_edge: Array, actor: Array, is_even: Array, policy: Array) -> None:
    """Make each choice's chances add up to 1."""
    for node in range(len(actor)):
        if actor[node] > CHANCE:
            total = 0.0
            for edge in range(first_edge[node], first_edge[node + 1]):
                if is_even[node]:
                    policy[edge] = policy[edge] > 0
                total += policy[edge]
            for edge in range(first_edge[node], first_edge[node + 1]):
                policy[edge] /= total
