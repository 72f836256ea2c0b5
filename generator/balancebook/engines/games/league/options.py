"""Number the options of a game's choices by their names, and work out how often a policy takes each."""

from collections import defaultdict
from typing import Any

import numpy as np

from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.league.performance import Option
from balancebook.engines.games.play.naming import option_in_words
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.endings import distinct
from balancebook.engines.games.program.program import Program
from balancebook.engines.games.solving.exact import as_fraction
from balancebook.engines.games.solving.listing.arrays import CHANCE
from balancebook.engines.games.solving.listing.graph import GameGraph

_EDGES_AT_A_TIME = 2_000_000


def named(program: Program, sites: Array, values: Array) -> tuple[list[Option], Array]:
    """The different options, in the order of the rules, and which one each offer is. Groups go by their size."""
    is_group = np.isin(sites, [pc for pc, site in program.sites.items() if site.group]) & (
        values != layout.PASS
    )
    pairs, codes = distinct(sites, np.where(is_group, values % layout.GROUP_STEP, values))
    numbers: dict[Option, int] = {}
    places = []
    for pc, value in pairs:
        site = program.sites[pc]
        is_number = value != layout.PASS and (site.labels is None or bool(site.group))
        label = value if is_number else option_in_words(program, site, value)
        places.append(numbers.setdefault((site.name, label), len(numbers)))
    return list(numbers), np.array(places, np.int64)[codes]


def _add_offers(
    graph: GameGraph, policy: Array, nodes: Array, visits: Any, totals: dict[Option, list[Any]]
) -> None:
    """To each option's totals: the visits at which it is on offer, and those at which it is taken."""
    edges = graph.edges_of(nodes)
    sources = np.repeat(np.arange(len(nodes)), graph.degree[nodes])
    names, codes = named(graph.image.program, graph.site[nodes][sources], graph.value[edges])
    # Several options at one choice may have one name, and that is one offer.
    offers, places = np.unique(sources * len(names) + codes, return_inverse=True)
    at, codes = np.divmod(offers, len(names))
    if isinstance(visits, np.ndarray):
        offered = visits[nodes[at]]
        taken = offered * np.bincount(places, policy[edges])
        for name, one, other in zip(
            names, np.bincount(codes, offered), np.bincount(codes, taken), strict=True
        ):
            totals[name][0] += one
            totals[name][1] += other
        return
    is_taken = policy[edges] > 0
    parts = np.bincount(places, is_taken).astype(int)
    wholes = np.bincount(sources, is_taken).astype(int)[at]
    for node, code, part, whole in zip(
        *(it.tolist() for it in (nodes[at], codes, parts, wholes)), strict=True
    ):
        totals[names[code]][0] += visits[node]
        totals[names[code]][1] += visits[node] * part / whole


def picked(graph: GameGraph, policy: Array, is_visited: Array, visits: Any) -> dict[Option, Value]:
    """`visits` is an array of floats, or a list of fractions if the policy takes its options equally often."""
    (nodes,) = np.nonzero((graph.actor > CHANCE) & is_visited)
    nodes = nodes[np.argsort(graph.site[nodes], kind="stable")]
    parts = 1 + int(graph.degree[nodes].sum()) // _EDGES_AT_A_TIME
    totals: dict[Option, list[Any]] = defaultdict(lambda: [0, 0])
    for part in filter(len, np.array_split(nodes, parts)):
        _add_offers(graph, policy, part, visits, totals)
    shares = {name: taken / offered for name, (offered, taken) in totals.items()}
    if isinstance(visits, np.ndarray):
        return {name: Value.of(min(float(it), 1.0)) for name, it in shares.items()}
    return {name: Value.of(as_fraction(it)) for name, it in shares.items()}
