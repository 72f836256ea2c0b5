"""Who can see the value of an expression, as far as the text of the rules shows."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.core.errors import DesignError
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language import syntax
from balancebook.language.syntax import Node

# A seat is so many places to the left of some anchor, such as the player of one `take turns`.
Seat = tuple[Hashable, int]
# The seats that are sure to see a value. None is everyone.
Seers = frozenset[Seat] | None
NOBODY: Seers = frozenset()
FIRST_SEAT = "the first seat"


def both(*parts: Seers) -> Seers:
    """Those who see every part."""
    hidden = [it for it in parts if it is not None]
    return frozenset.intersection(*hidden) if hidden else None


@dataclass(frozen=True)
class Knowledge:
    """What holds at one place in a routine, on every path that leads there."""

    names: dict[str, Seers] = field(default_factory=dict)  # the scratch names that are set
    shown: dict[tuple[str, Seat | None], Seers] = field(default_factory=dict)  # by pile and owner
    sizes: dict[str, Seers] = field(
        default_factory=dict
    )  # of pools, where more see it than see the pieces

    def with_name(self, name: str, seers: Seers) -> "Knowledge":
        sizes = {other: it for other, it in self.sizes.items() if other != name}
        return replace(self, names={**self.names, name: seers}, sizes=sizes)

    def with_size(self, name: str, seers: Seers) -> "Knowledge":
        if self.names.get(name) == seers:
            return self
        return replace(self, sizes={**self.sizes, name: seers})

    def without_anchors(self, stale: Iterable[Hashable]) -> "Knowledge":
        """These anchors now stand for other seats."""
        anchors = set(stale)

        def kept(seers: Seers) -> Seers:
            return seers and frozenset(it for it in seers if it[0] not in anchors)

        shown = {
            (pile, owner): kept(seers)
            for (pile, owner), seers in self.shown.items()
            if not owner or owner[0] not in anchors
        }
        names, sizes = (
            {name: kept(it) for name, it in part.items()} for part in (self.names, self.sizes)
        )
        return Knowledge(names, shown, sizes)

    def named_anchors(self) -> set[Hashable]:
        seats = [
            it
            for seers in (*self.names.values(), *self.shown.values(), *self.sizes.values())
            for it in seers or ()
        ]
        seats += [owner for _, owner in self.shown if owner]
        return {anchor for anchor, _ in seats if isinstance(anchor, tuple)}


def merged(*paths: Knowledge | None) -> Knowledge | None:
    """Where paths meet. None is a path that play never takes."""
    if not any(paths):
        return None
    first, *others = filter(None, paths)
    names = first.names
    shown = first.shown
    sizes = first.sizes
    for other in others:
        sizes = {
            name: both(sizes.get(name, names[name]), other.sizes.get(name, other.names[name]))
            for name in {*sizes, *other.sizes}
            if name in names and name in other.names
        }
        names = {
            name: both(it, other.names[name]) for name, it in names.items() if name in other.names
        }
        shown = {
            pile: both(it, other.shown[pile]) for pile, it in shown.items() if pile in other.shown
        }
    return Knowledge(names, shown, {name: it for name, it in sizes.items() if it != names[name]})


@dataclass(frozen=True)
class Viewpoint:
    game: GameDefinition
    scratch: frozenset[str]
    me: Seat | None
    known: Knowledge
    # Functions that are being looked into, and what each call came to.
    calls: dict[Hashable, Seers] = field(default_factory=dict)

    def can_see(self, seers: Seers) -> bool:
        return seers is None or self.me in seers or (bool(seers) and self.game.players == 1)

    def is_built_in(self, name: str) -> bool:
        return not (name in self.scratch or name in self.game.declared or name in self.game.outer)

    def seat(self, node: Node) -> Seat:
        players = self.game.players
        if syntax.called(node) == "seat" and len(parts := syntax.children(node)) == 1:
            return self.seat(parts[0])
        if isinstance(node, syntax.Name) and self.me and self.is_built_in(node.name):
            if (step := {"me": 0, "left": 1, "right": -1}.get(node.name)) is not None:
                return self.me[0], (self.me[1] + step) % players
        if isinstance(number := self.game.constant(node, self.scratch), Fraction):
            return FIRST_SEAT, int(number - 1) % players
        return (node, self.me), 0

    def seats(self, node: Node) -> Seers:
        if isinstance(node, syntax.Name) and self.is_built_in(node.name):
            if node.name == "everyone":
                return None
            if node.name == "others" and self.me:
                return frozenset((self.me[0], n) for n in range(self.game.players)) - {self.me}
        return frozenset([self.seat(node)])

    def either(self, one: Seers, other: Seers) -> Seers:
        if one is None or other is None:
            return None
        anchors = [anchor for anchor, _ in one | other]
        is_everyone = any(anchors.count(it) == self.game.players for it in anchors)
        return None if is_everyone else one | other

    def pile_of(self, node: Node) -> tuple[str, Seat | None] | None:
        """The name and the owner, if this is a pile."""
        if isinstance(node, syntax.Name) and node.name not in self.scratch:
            if self.game.pile(node.name):
                return node.name, self.me if self.game.declared[node.name].is_personal else None
        if isinstance(node, syntax.Field) and self.game.pile(node.name):
            if self.game.declared[node.name].is_personal:
                return node.name, self.seat(node.owner)
        return None

    def watchers(self, node: Node) -> Seers:
        """Those who always see into a pile."""
        name, owner = self.pile_of(node) or ("", None)
        if not (pile := self.game.pile(name)) or pile.seen_by == "everyone":
            return None
        return (
            self.either(frozenset([owner]), NOBODY) if pile.seen_by == "owner" and owner else NOBODY
        )

    def witnesses(self, source: Node | None, destination: Node | None) -> Seers:
        """Those who see a piece move. Nobody sees into the box."""
        return self.either(*(self.watchers(it) if it else NOBODY for it in (source, destination)))

    def after_a_move(self, piles: Iterable[Node | None], seers: Seers) -> Knowledge:
        """Those who were shown one of these piles still know it only if they saw what moved."""
        names = {pile[0] for node in piles if node and (pile := self.pile_of(node))}
        shown = {
            pile: both(it, seers) if pile[0] in names else it
            for pile, it in self.known.shown.items()
        }
        return replace(self.known, shown=shown)

    def seers(self, node: Node | None) -> Seers:
        if node is None:
            return None
        if pile := self.pile_of(node):
            contents = self.either(self.watchers(node), self.known.shown.get(pile, NOBODY))
            return both(contents, *map(self.seers, syntax.children(node)))
        if isinstance(node, syntax.Name):
            return self.known.names.get(node.name)
        name = syntax.called(node)
        parts = syntax.children(node)
        if name in self.game.rules:
            return self._of_function(name, parts)
        return both(*map(self.of_size if name == "size" else self.seers, parts))

    def of_size(self, node: Node) -> Seers:
        if self.pile_of(node):
            return both(*map(self.seers, syntax.children(node)))
        if isinstance(node, syntax.Name) and node.name in self.known.sizes:
            return self.known.sizes[node.name]
        if isinstance(node, syntax.Field) or syntax.called(node) == "join":
            return both(*map(self.of_size, syntax.children(node)))
        return self.seers(node)

    def _of_function(self, name: str, arguments: tuple[Node, ...]) -> Seers:
        rule = self.game.rules[name]
        if len(arguments) != len(rule.parameters):
            raise DesignError  # the check of names reports it
        names = dict(zip(rule.parameters, map(self.seers, arguments), strict=True))
        sizes = dict(zip(rule.parameters, map(self.of_size, arguments), strict=True))
        key = (name, *names.values(), *sizes.values())
        if key not in self.calls:
            self.calls[key] = None
            known = Knowledge(names, self.known.shown, sizes)
            inner = replace(self, scratch=frozenset(names), known=known)
            self.calls[key] = inner.seers(rule.formula)
        return self.calls[key]

    def hidden_part(self, node: Node) -> str:
        """The name that the current player cannot see, in an expression that has one."""
        for part in syntax.children(node):
            if not self.can_see(self.seers(part)):
                return self.hidden_part(part)
        if isinstance(node, syntax.Field) and isinstance(node.owner, syntax.Name):
            return f"{node.owner.name}.{node.name}"
        return (
            node.name
            if isinstance(node, syntax.Name | syntax.Field)
            else f"{syntax.called(node)}(…)"
        )
