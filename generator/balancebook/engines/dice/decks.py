"""Decide which deals share a deck, however each one spells it.

A pool that comes from components knows the slot of each of its runs. Deals whose pools may hold the same
slot are rewritten to deal from a *part of* one *universe*, which holds every slot of theirs. Any other
pool, such as a hand, is a deck of its own for one step.
"""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from balancebook.engines.dice.deck_sources import (
    DeckContents,
    deals_in,
    dealt_from,
    reach_of,
    sources_of,
)
from balancebook.engines.dice.mixed_decks import split_deals
from balancebook.engines.dice.resolved import ResolvedScript, has_draws
from balancebook.language import syntax
from balancebook.language.decks import part_of
from balancebook.language.functions import (
    PART_OF,
    is_deal,
)
from balancebook.language.objects import Object, Piece, Pool, Slot, field_among
from balancebook.language.operations import pools
from balancebook.language.syntax import Node, call, called


def share_decks(script: ResolvedScript) -> None:
    """Rewrite the script's deals, once all its lines have been added."""
    spelled = {deal.arguments[0]: None for deal in deals_in(script)}
    if any(called(it) == PART_OF for it in spelled):
        return
    if len(spelled) < 2 and all(map(script.is_fixed, spelled)):
        return
    if not script.deals_among and not all(reach_of(script, it) for it in spelled):
        split_deals(script)
        spelled = {deal.arguments[0]: None for deal in deals_in(script)}
    decks = {it: dealt_from(script, it) for it in spelled}
    reaches = {deck: found for deck in decks.values() if (found := reach_of(script, deck))}
    shared: dict[Node, Node] = {}
    for group in _overlapping(reaches):
        values = {script.value_of(it) if script.is_fixed(it) else None for it in group}
        if len(values) == 1 and None not in values:
            shared |= dict.fromkeys(group, group[0])
        else:
            universe = _universe(script, [reaches[it] for it in group])
            shared |= {it: call(PART_OF, universe, it) for it in group}

    def rewritten(node: Node) -> Node:
        if not has_draws(node):
            return node
        parts = list(syntax.children(node))
        if is_deal(node) and parts[0] in decks:
            parts[0] = shared.get(decks[parts[0]], decks[parts[0]])
        return syntax.with_children(node, list(map(rewritten, parts)))

    for name, line in script.lines.items():
        script.lines[name] = replace(line, tree=rewritten(line.tree))


def _overlapping(reaches: dict[Node, DeckContents]) -> list[list[Node]]:
    groups: list[tuple[list[Node], set[Slot]]] = []
    for deck, reach in reaches.items():
        decks = [deck]
        slots = set(reach.runs())
        for other in [it for it in groups if not it[1].isdisjoint(slots)]:
            groups.remove(other)
            decks = other[0] + decks
            slots = other[1] | slots
        groups.append((decks, slots))
    return [decks for decks, _ in groups]


def _universe(script: ResolvedScript, reaches: list[DeckContents]) -> Node:
    whole = DeckContents([pool for it in reaches for pool in it.pools])
    # In each deck's own order, which decides ties in `highest`.
    decks = list({slot[0]: None for slot in whole.runs()})
    runs = dict(
        sorted(whole.runs().items(), key=lambda it: (decks.index(it[0][0]), it[0][2], it[0][1]))
    )
    for pool in whole.pools:  # a piece in a joined pool has more fields
        for slot, (item, copies) in zip(pool.slots, pool.runs, strict=True):
            if copies and isinstance(item, Piece) and isinstance(held := runs[slot][0], Piece):
                runs[slot] = pools.with_fields(held, item.fields), runs[slot][1]
    universe = Pool(tuple(runs.values()), deck=tuple(runs))
    parts = [part_of(universe, pool).runs for pool in whole.pools]
    functions = set[str]().union(*(it.functions for it in reaches))

    def class_of(position: int) -> Hashable:
        item, copies = universe.runs[position]
        held = [part[position][1] for part in parts]
        if functions - {"only"} or any(0 < it < copies for it in held):
            return position  # a part may have just some of its copies
        return *map(bool, held), _as_read(script, item) if functions else None

    name = script.constant(universe)
    script.deck_classes[name] = list(map(class_of, range(len(runs))))
    return name


def _as_read(script: ResolvedScript, item: Object) -> Hashable:
    """All that a condition can tell of a piece."""
    if not isinstance(item, Piece) or script.compares_pieces or script.compares_names():
        return item
    read = (field_among(name, item.fields) or "" for name in sorted({*script.fields, "value"}))
    return tuple(map(item.fields.get, read))


def deck_of(component: Node) -> Node:
    """The deck that a deal takes its pieces out of."""
    return syntax.children(component)[0] if called(component) == PART_OF else component


def unshared_deals(script: ResolvedScript, is_repeated: bool) -> Iterator[str]:
    """The lines with a deal that is not taken out of every deck that it might seem to be."""
    sources = {
        deal.arguments[0]: sources_of(script, deal.arguments[0]) for deal in deals_in(script)
    }
    for line in script.lines:
        for deck in (it.arguments[0] for it in script.draws_in(line) if is_deal(it)):
            if not script.is_fixed(deck_of(deck)):
                others = (it for other, it in sources.items() if other != deck)
                is_made = is_repeated and not all(map(script.is_drawn, sources[deck]))
                if is_made or any(not it.isdisjoint(sources[deck]) for it in others):
                    yield line
