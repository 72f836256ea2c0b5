"""Decide which deals share a deck, however each one spells it.

A pool that comes from components knows the slot of each of its runs. Deals whose pools may hold the same
slot are rewritten to deal from a *part of* one *universe*, which holds every slot of theirs. Any other
pool, such as a hand, is a deck of its own for one step.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.engines.dice.script import Script, has_draws
from balancebook.language import pools, syntax
from balancebook.language.decks import part_of
from balancebook.language.functions import PART_OF, is_deal, traits_of
from balancebook.language.objects import Object, Piece, Pool, Slot, contents, field_among
from balancebook.language.syntax import Name, Node, call, called


@dataclass
class _Reach:
    """What a deck's expression may hold."""

    pools: list[Pool] = field(default_factory=list)  # it is one of these, or part of one
    functions: set[str] = field(default_factory=set)  # those that pick the part

    def runs(self) -> dict[Slot, tuple[Object, int]]:
        found: dict[Slot, tuple[Object, int]] = {}
        for pool in self.pools:
            for slot, (item, copies) in zip(pool.slots, pool.runs, strict=True):
                if copies > found.get(slot, (item, 0))[1]:
                    found[slot] = item, copies
        return found

    def as_pool(self) -> Pool:
        runs = self.runs()
        return Pool(tuple(runs.values()), deck=tuple(runs))


def _reach(script: Script, node: Node) -> _Reach | None:
    """None unless all its pieces come from constant pools."""
    if script.is_fixed(node):
        obj = script.value_of(node)
        return _Reach([obj]) if isinstance(obj, Pool) and obj.deck else None
    if isinstance(node, Name):
        return _reach(script, script.lines[node.name].tree) if node.name in script.lines else None
    parts, traits = syntax.children(node), traits_of(node)
    if traits.filters or traits.sorts:
        found = _reach(script, parts[0])
        return found and _Reach(found.pools, found.functions | {called(node)})
    if called(node) in ("get", "nth") and all(map(script.is_fixed, (parts[0], *parts[2:]))):
        table, *defaults = map(script.value_of, (parts[0], *parts[2:]))
        held = [it for it in (*list(contents(table))[1:], *defaults) if isinstance(it, Pool)]
        return (
            _Reach(held)
            if all(it.deck for it in held) and held and not script.may_be_pool(parts[1])
            else None
        )
    is_choice = isinstance(node, syntax.Conditional) and not script.may_be_pool(node.test)
    if not is_choice and called(node) != "join":
        return None
    reaches = [_reach(script, it) for it in (parts[1:] if is_choice else parts)]
    if len(known := [it for it in reaches if it]) < len(reaches):
        return None
    held = [pool for it in known for pool in it.pools]
    if not is_choice:
        held.insert(0, pools.join(*(it.as_pool() for it in known)))
    return _Reach(held, set[str]().union(*(it.functions for it in known)))


def _followed(script: Script, node: Node) -> Node:
    """The node, or the name that it is only another name for."""
    while isinstance(node, Name) and node.name in script.lines:
        if not isinstance(tree := script.lines[node.name].tree, Name):
            break
        node = tree
    return node


def _is_dealt_from(script: Script, node: Node, slots: set[Slot]) -> bool:
    """Whether all its pieces were dealt from these slots, and so have left the deck already."""
    if isinstance(node, Name) and node.name in script.lines:
        return _is_dealt_from(script, script.lines[node.name].tree, slots)
    parts = syntax.children(node)
    if is_deal(node):
        if reach := _reach(script, parts[0]):
            return not slots.isdisjoint(reach.runs())
        return _is_dealt_from(script, parts[0], slots)
    if traits_of(node).filters or traits_of(node).sorts or called(node) == "nth":
        return _is_dealt_from(script, parts[0], slots)
    if called(node) == "join" or isinstance(node, syntax.Items | syntax.Conditional):
        held = parts[1:] if isinstance(node, syntax.Conditional) else parts
        return all(_is_dealt_from(script, it, slots) for it in held)
    return False


def _less_dealt(script: Script, node: Node, is_inline: bool = True) -> Node:
    """The deck, with `without(deck, hand)` as `deck`: the hand must not be taken out a second time."""
    if isinstance(node, Name) and node.name in script.lines:
        tree = script.lines[node.name].tree
        found = _less_dealt(script, tree, is_inline=False)
        return node if found is tree or has_draws(found) else found
    parts = list(syntax.children(node))
    if called(node) == "without" and (reach := _reach(script, parts[0])):
        if _is_dealt_from(script, parts[1], set(reach.runs())):
            deck = _less_dealt(script, parts[0], is_inline)
            if not (is_inline and has_draws(parts[1])):
                return deck
            # The hand must still be dealt.
            always = syntax.Comparison(
                (">=",), (call("size", parts[1]), syntax.Constant(Fraction(0)))
            )
            return syntax.Conditional(always, deck, deck)
    if traits_of(node).filters:
        changed = [_less_dealt(script, parts[0], is_inline), *parts[1:]]
    elif called(node) == "join" or isinstance(node, syntax.Conditional):
        changed = [
            _less_dealt(script, it, is_inline) if script.may_be_pool(it) else it for it in parts
        ]
    else:
        return node
    return node if changed == parts else script.folded(syntax.with_children(node, changed))


def _dealt_from(script: Script, node: Node) -> Node:
    """Only a shared deck loses the hands dealt from it. Any other still needs its `without`."""
    node = _followed(script, node)
    simpler = _less_dealt(script, node)
    return simpler if _reach(script, simpler) else node


def _deals(script: Script) -> Iterator[syntax.Call]:
    return (draw for line in script.lines for draw in script.draws_in(line) if is_deal(draw))


def share_decks(script: Script) -> None:
    """Rewrite the script's deals, once all its lines have been added."""
    spelled = {deal.arguments[0]: None for deal in _deals(script)}
    if any(called(it) == PART_OF for it in spelled):
        return
    if len(spelled) < 2 and all(map(script.is_fixed, spelled)):
        return
    decks = {it: _dealt_from(script, it) for it in spelled}
    reaches = {deck: found for deck in decks.values() if (found := _reach(script, deck))}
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


def _overlapping(reaches: dict[Node, _Reach]) -> list[list[Node]]:
    groups: list[tuple[list[Node], set[Slot]]] = []
    for deck, reach in reaches.items():
        decks, slots = [deck], set(reach.runs())
        for other in [it for it in groups if not it[1].isdisjoint(slots)]:
            groups.remove(other)
            decks, slots = other[0] + decks, other[1] | slots
        groups.append((decks, slots))
    return [decks for decks, _ in groups]


def _universe(script: Script, reaches: list[_Reach]) -> Node:
    whole = _Reach([pool for it in reaches for pool in it.pools])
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


def _as_read(script: Script, item: Object) -> Hashable:
    """All that a condition can tell of a piece."""
    if not isinstance(item, Piece) or script.compares_pieces or script.compares_names():
        return item
    read = (field_among(name, item.fields) or "" for name in sorted({*script.fields, "value"}))
    return tuple(map(item.fields.get, read))


def deck_of(component: Node) -> Node:
    """The deck that a deal takes its pieces out of."""
    return syntax.children(component)[0] if called(component) == PART_OF else component


def unshared_deals(script: Script, is_repeated: bool) -> Iterator[str]:
    """The lines with a deal that is not taken out of every deck that it might seem to be."""
    sources = {deal.arguments[0]: _sources(script, deal.arguments[0]) for deal in _deals(script)}
    for line in script.lines:
        for deck in (it.arguments[0] for it in script.draws_in(line) if is_deal(it)):
            if not script.is_fixed(deck_of(deck)):
                others = (it for other, it in sources.items() if other != deck)
                is_made = is_repeated and not all(map(script.is_drawn, sources[deck]))
                if is_made or any(not it.isdisjoint(sources[deck]) for it in others):
                    yield line


def _sources(script: Script, node: Node) -> set[Node]:
    """The hands and constant pools that its pieces come from."""
    node = _followed(script, node)
    tree = (
        script.lines[node.name].tree
        if isinstance(node, Name) and node.name in script.lines
        else node
    )
    parts, traits = syntax.children(tree), traits_of(tree)
    if called(tree) == PART_OF:
        return _sources(script, parts[1])
    if traits.filters or traits.sorts:
        parts = parts[:1]
    elif isinstance(tree, syntax.Conditional):
        parts = parts[1:]
    elif called(tree) != "join":
        return {node}
    return set[Node]().union(*(_sources(script, it) for it in parts if script.may_be_pool(it)))
