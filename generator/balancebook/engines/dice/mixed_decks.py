"""Deal from a component and a hand that are joined, as when cards are shuffled back in.

Such a deal becomes a *deal among* its decks. That draws how many pieces come from each, and then
deals them, so every piece leaves the deck that it was in.
"""

from dataclasses import replace
from fractions import Fraction

from balancebook.engines.dice.deck_sources import (
    deals_in,
    dealt_from,
    joined_decks,
    reach_of,
    sources_of,
    written,
)
from balancebook.engines.dice.resolved import ResolvedScript, has_draws
from balancebook.language import syntax
from balancebook.language.functions import (
    DEAL_AMONG,
    LEFT_IN,
    ONLY_PIECE,
)
from balancebook.language.syntax import Node, call, called


def _as_one(script: ResolvedScript, decks: list[Node]) -> Node:
    return script.folded(call("join", *decks)) if decks[1:] else decks[0]


def split_deals(script: ResolvedScript) -> None:
    """Make each deal from a `join` with a hand in it a deal among its decks."""
    sources = {
        deal.arguments[0]: sources_of(script, deal.arguments[0]) for deal in deals_in(script)
    }

    def decks_of(deck: Node) -> list[Node]:
        parts = joined_decks(script, deck)
        shared = [it for it in parts if reach_of(script, it)]
        others = (it for other, it in sources.items() if other != deck)
        is_alone = not shared and all(it.isdisjoint(sources_of(script, deck)) for it in others)
        hands = [dealt_from(script, it) for it in parts if it not in shared]
        if is_alone or script.type_of(deck).item or len(set(hands)) < len(hands):
            return [deck]
        # A component comes first, because only it can be reshuffled when they all run short.
        return [*([_as_one(script, shared)] if shared else []), *hands]

    def split(node: Node) -> Node:
        if not has_draws(node):
            return node
        parts = [split(it) for it in syntax.children(node)]
        if called(node) != "deal":
            return syntax.with_children(node, parts)
        return dealing(syntax.children(node)[0], parts[1:]) or syntax.with_children(node, parts)

    def dealing(deck: Node, size: list[Node]) -> Node | None:
        """None if it is a plain deal."""
        choice = written(script, deck)
        if isinstance(choice, syntax.Conditional) and not script.may_be_pool(choice.test):
            sides = (choice.then, choice.otherwise)
            deals = [dealing(it, size) for it in sides]
            if not any(deals):
                return None
            both = (
                it or call("deal", split(side), *size)
                for it, side in zip(deals, sides, strict=True)
            )
            return syntax.Conditional(split(choice.test), *both)
        if len(decks := decks_of(deck)) < 2:
            return None
        script.deals_among = True
        wanted = size[0] if size else syntax.Constant(Fraction(1))
        hand = call(DEAL_AMONG, wanted, *(call(LEFT_IN, split(it)) for it in decks))
        return hand if size else call(ONLY_PIECE, hand)

    trees = {name: split(line.tree) for name, line in script.lines.items()}
    for name, tree in trees.items():
        script.lines[name] = replace(script.lines[name], tree=tree)
