"""Follow a deck's expression back to the components and hands that its pieces come from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from balancebook.engines.dice.resolved import ResolvedScript, has_draws
from balancebook.language import syntax
from balancebook.language.functions import (
    DEAL_AMONG,
    ONLY_PIECE,
    PART_OF,
    REST_OF,
    is_deal,
    traits_of,
)
from balancebook.language.objects import Object, Pool, Slot, contents
from balancebook.language.operations import pools
from balancebook.language.removal import piecewise_parts
from balancebook.language.syntax import Name, Node, call, called


@dataclass
class DeckContents:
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


def reach_of(script: ResolvedScript, node: Node) -> DeckContents | None:
    """None unless all its pieces come from constant pools."""
    if script.is_fixed(node):
        obj = script.value_of(node)
        return DeckContents([obj]) if isinstance(obj, Pool) and obj.deck else None
    if isinstance(node, Name):
        return reach_of(script, script.lines[node.name].tree) if node.name in script.lines else None
    parts = syntax.children(node)
    traits = traits_of(node)
    if traits.filters or traits.sorts:
        found = reach_of(script, parts[0])
        return found and DeckContents(found.pools, found.functions | {called(node)})
    if called(node) in ("get", "nth") and all(map(script.is_fixed, (parts[0], *parts[2:]))):
        table, *defaults = map(script.value_of, (parts[0], *parts[2:]))
        held = [it for it in (*list(contents(table))[1:], *defaults) if isinstance(it, Pool)]
        return (
            DeckContents(held)
            if all(it.deck for it in held) and held and not script.may_be_pool(parts[1])
            else None
        )
    is_choice = isinstance(node, syntax.Conditional) and not script.may_be_pool(node.test)
    if not is_choice and called(node) != "join":
        return None
    reaches = [reach_of(script, it) for it in (parts[1:] if is_choice else parts)]
    if len(known := [it for it in reaches if it]) < len(reaches):
        return None
    held = [pool for it in known for pool in it.pools]
    if not is_choice:
        held.insert(0, pools.join(*(it.as_pool() for it in known)))
    return DeckContents(held, set[str]().union(*(it.functions for it in known)))


def _followed(script: ResolvedScript, node: Node) -> Node:
    """The node, or the name that it is only another name for."""
    while isinstance(node, Name) and node.name in script.lines:
        if not isinstance(tree := script.lines[node.name].tree, Name):
            break
        node = tree
    return node


def written(script: ResolvedScript, node: Node) -> Node:
    """What a name stands for, if writing that again would draw nothing afresh."""
    node = _followed(script, node)
    if isinstance(node, Name) and node.name in script.lines:
        tree = script.lines[node.name].tree
        return node if has_draws(tree) else tree
    return node


def joined_decks(script: ResolvedScript, node: Node) -> list[Node]:
    """The pools that a deck is joined from. Any other deck gives just itself."""
    tree = written(script, node)
    parts = syntax.children(tree)
    if reach_of(script, node):
        return [node]
    if called(tree) == "join":
        pooled = (it if script.may_be_pool(it) else script.folded(call("join", it)) for it in parts)
        if len(parts) == 1 and not script.may_be_pool(parts[0]):
            return [tree]
        return [deck for it in pooled for deck in joined_decks(script, it)]
    if isinstance(tree, Name) and tree.name in script.lines:
        return _beside_draws(script, tree)
    if has_draws(tree):
        return [node]
    if called(tree) == "without":
        return _less_part_of_a_hand(script, tree) or [node]
    if called(tree) == "only" and len(decks := joined_decks(script, parts[0])) > 1:
        whole = _followed(script, parts[0])
        tests = [_about(script, parts[1], whole, deck) for deck in decks]
        if all(test != parts[1] for test in tests):
            return [script.folded(call("only", *pair)) for pair in zip(decks, tests, strict=True)]
    return [node]


def _beside_draws(script: ResolvedScript, name: Name) -> list[Node]:
    """For a name that joins components with something drawn, which cannot be written again."""
    tree = script.lines[name.name].tree
    joined = syntax.children(tree) if called(tree) == "join" else ()
    shared = [it for it in joined if not has_draws(it) and reach_of(script, it)]
    if not shared:
        return [name]
    script.compares_pieces = True
    return [*shared, call(REST_OF, name, script.folded(call("join", *shared)))]


def _less_part_of_a_hand(script: ResolvedScript, node: Node) -> list[Node]:
    """The decks of `without(join(deck, hand), kept)`, where `kept` is some of that hand."""
    pool, removed = syntax.children(node)
    decks = joined_decks(script, pool)
    sources = sources_of(script, removed)
    owners = [it for it in decks if not reach_of(script, it) and sources == {_followed(script, it)}]
    if len(decks) < 2 or len(owners) != 1:
        return []
    return [call("without", it, removed) if it in owners else it for it in decks]


def _about(script: ResolvedScript, test: Node, whole: Node, part: Node) -> Node:
    """A condition on each piece of a pool, as one on each piece of a part of it."""
    if _followed(script, test) == whole:
        return part
    tree = written(script, test)
    if not script.may_be_pool(test) or not (inner := piecewise_parts(tree)):
        return test
    parts = [_about(script, it, whole, part) if it in inner else it for it in syntax.children(tree)]
    return script.folded(syntax.with_children(tree, parts))


def _is_dealt_from(script: ResolvedScript, node: Node, slots: set[Slot]) -> bool:
    """Whether all its pieces were dealt from these slots, and so have left the deck already."""
    if isinstance(node, Name) and node.name in script.lines:
        return _is_dealt_from(script, script.lines[node.name].tree, slots)
    parts = syntax.children(node)
    if is_deal(node):
        if reach := reach_of(script, parts[0]):
            return not slots.isdisjoint(reach.runs())
        decks = joined_decks(script, parts[0])
        if len(decks) == 1:
            return _is_dealt_from(script, parts[0], slots)
        return any(_is_dealt_from(script, call("deal", it), slots) for it in decks)
    if called(node) == ONLY_PIECE:
        return _is_dealt_from(script, parts[0], slots)
    if called(node) == DEAL_AMONG:
        return any(_is_dealt_from(script, it, slots) for it in parts[1:])
    if traits_of(node).filters or traits_of(node).sorts or called(node) == "nth":
        return _is_dealt_from(script, parts[0], slots)
    if called(node) == "join" or isinstance(node, syntax.Items | syntax.Conditional):
        held = parts[1:] if isinstance(node, syntax.Conditional) else parts
        return all(_is_dealt_from(script, it, slots) for it in held)
    return False


def _less_dealt(script: ResolvedScript, node: Node, is_inline: bool = True) -> Node:
    """The deck, with `without(deck, hand)` as `deck`: the hand must not be taken out a second time."""
    if isinstance(node, Name) and node.name in script.lines:
        tree = script.lines[node.name].tree
        found = _less_dealt(script, tree, is_inline=False)
        return node if found is tree or has_draws(found) else found
    parts = list(syntax.children(node))
    if called(node) == "without" and (reach := reach_of(script, parts[0])):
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


def dealt_from(script: ResolvedScript, node: Node) -> Node:
    """Only a shared deck loses the hands dealt from it. Any other still needs its `without`."""
    node = _followed(script, node)
    simpler = _less_dealt(script, node)
    if reach_of(script, simpler):
        return simpler
    tree = written(script, node)
    if called(tree) == "without":
        hand, removed = syntax.children(tree)
        hand = dealt_from(script, hand)
        if not has_draws(tree) and _is_dealt_from_hand(script, removed, hand):
            return hand
    return node


def _is_dealt_from_hand(script: ResolvedScript, node: Node, hand: Node) -> bool:
    if isinstance(node, Name) and node.name in script.lines:
        return _is_dealt_from_hand(script, script.lines[node.name].tree, hand)
    parts = syntax.children(node)
    if is_deal(node):
        return dealt_from(script, parts[0]) == hand
    is_several = called(node) == "join" or isinstance(node, syntax.Items)
    return is_several and all(_is_dealt_from_hand(script, it, hand) for it in parts)


def deals_in(script: ResolvedScript) -> Iterator[syntax.Call]:
    return (draw for line in script.lines for draw in script.draws_in(line) if is_deal(draw))


def sources_of(script: ResolvedScript, node: Node) -> set[Node]:
    """The hands and constant pools that its pieces come from."""
    node = _followed(script, node)
    tree = (
        script.lines[node.name].tree
        if isinstance(node, Name) and node.name in script.lines
        else node
    )
    parts = syntax.children(tree)
    traits = traits_of(tree)
    if called(tree) == PART_OF:
        return sources_of(script, parts[1])
    if called(tree) == REST_OF:
        return {it for it in sources_of(script, parts[0]) if not reach_of(script, it)}
    if traits.filters or traits.sorts:
        parts = parts[:1]
    elif isinstance(tree, syntax.Conditional):
        parts = parts[1:]
    elif called(tree) != "join":
        return {node}
    return set[Node]().union(*(sources_of(script, it) for it in parts if script.may_be_pool(it)))
