"""Who can see the value of an expression, as far as the text of the rules shows."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from balancebook.core.errors import DesignError
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.statements import Routine
from balancebook.language import syntax
from balancebook.language.syntax import Node

# A seat is so many places to the left of some anchor, such as the player of one `take turns`.
Seat = tuple[Hashable, int]
# The seats that are sure to see a value. None is everyone.
Seers = frozenset[Seat] | None
NOBODY: Seers = frozenset()
FIRST_SEAT = "the first seat"
_AN_OWNER: Seat = ("the owner of an active piece", 0)
_PLACES = " places"  # after a pile's name, for a `show` of part of it
_DEEPEST = 30
_KEEP_SOME = ("only", "without", "highest", "lowest", "nth")


def marks_of(name: str) -> str:
    """Among the names, this says who knows the marks of the piece that the name holds."""
    return f"marks of {name}"


def _top(pile: Node, depth: Fraction) -> Node:
    return syntax.call("top", pile, syntax.Constant(depth))


def _shallower(key: tuple[str, Seat | None]) -> tuple[str, Seat] | None:
    """For a `show` of the top of a pile, the key for one place fewer."""
    match key:
        case name, (
            (syntax.Call(syntax.Name("top"), (pile, syntax.Constant(Fraction() as depth))), me),
            _,
        ):
            return name, ((_top(pile, depth - 1), me), 0)
    return None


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

    def without_marks(self) -> "Knowledge":
        """A piece may have moved to where its marks are hidden."""
        names = {name: it for name, it in self.names.items() if not name.startswith(marks_of(""))}
        return replace(self, names=names)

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
        if not self.game.is_pile(node):
            return None
        node = st.indexed(node)[0]
        if isinstance(node, syntax.Name) and node.name not in self.scratch:
            return node.name, self.me if self.game.declared[node.name].is_personal else None
        if isinstance(node, syntax.Field) and self.game.declared[node.name].is_personal:
            return node.name, self.seat(node.owner)
        return None

    def place_in_pile(self, node: Node) -> tuple[Node, Node] | None:
        found = self.game.place_in_pile(node)
        return found if found and self.pile_of(found[0]) else None

    def whole_pile(self, node: Node) -> Node:
        """`deck`, for `top(deck, 3)`."""
        return (self.place_in_pile(node) or (node,))[0]

    def shown_as(self, node: Node) -> list[tuple[str, Seat | None]]:
        """The keys under which a `show` of this is known. Any one of them lets it be read."""
        if place := self.place_in_pile(node):
            name = f"{st.pile_name(node)}{_PLACES}"
            depth = self.game.constant(place[1], self.scratch)
            top = (
                _top(place[0], depth) if isinstance(depth, Fraction) else syntax.call("top", *place)
            )
            return [(name, ((it, self.me), 0)) for it in dict.fromkeys([node, top])]
        pile = self.pile_of(node)
        if pile and self.game.declared[pile[0]].per:
            return [(pile[0], ((node, self.me), 0))]
        return [pile] if pile else []

    def after_a_show(self, node: Node, seers: Seers) -> Knowledge:
        keys = self.shown_as(node)[:1]
        place = self.place_in_pile(node)
        if place and isinstance(depth := self.game.constant(place[1], self.scratch), Fraction):
            if syntax.called(node) == "top" or depth == 1:
                for less in range(1, min(int(depth), _DEEPEST) + 1):
                    keys += self.shown_as(_top(place[0], Fraction(less)))
        shown = self.known.shown
        more = {it: self.either(seers, shown.get(it, NOBODY)) for it in keys}
        return replace(self.known, shown=shown | more)

    def shown_to(self, node: Node) -> Seers:
        found = NOBODY
        for key in self.shown_as(node):
            found = self.either(found, self.known.shown.get(key, NOBODY))
        return found

    def watchers(self, node: Node) -> Seers:
        """Those who always see into a pile."""
        name, owner = self.pile_of(self.whole_pile(node)) or ("", None)
        if not (pile := self.game.pile(name)) or pile.seen_by == "everyone":
            return None
        return (
            self.either(frozenset([owner]), NOBODY) if pile.seen_by == "owner" and owner else NOBODY
        )

    def witnesses(self, source: Node | None, destination: Node | None) -> Seers:
        """Those who see a piece move. Nobody sees into the box."""
        return self.either(*(self.watchers(it) if it else NOBODY for it in (source, destination)))

    def after_a_move(
        self, piles: Iterable[Node | None], seers: Seers, takes_one: bool = False
    ) -> Knowledge:
        """Those who were shown one of these piles still know it only if they saw what moved.

        The first is the source. If one piece leaves it, they know one place fewer from its top.
        """
        source, *others = (st.pile_name(it) for it in piles)
        names = {source, *others}
        shown = {}
        for key, knowers in self.known.shown.items():
            name = key[0].removesuffix(_PLACES)
            if name not in names:
                shown[key] = knowers
            elif name == key[0]:
                # They do not see where pieces that arrive together are put.
                if not (self.game.piles[name].is_ordered and name in others):
                    shown[key] = both(knowers, seers)
            elif takes_one and name == source and (shallower := _shallower(key)):
                shown[shallower] = both(knowers, seers)
        return replace(self.known, shown=shown).without_marks()

    def of_marks(self, node: Node) -> Seers:
        """Who knows the marks of these pieces, where some pile hides them."""
        if self.pile_of(node) or isinstance(node, syntax.Bound):
            return None
        if isinstance(node, syntax.Name):
            is_a_name = node.name in self.scratch
            return self.known.names.get(marks_of(node.name), NOBODY) if is_a_name else None
        parts = syntax.children(node)
        return both(*map(self.of_marks, parts[:1] if syntax.called(node) in _KEEP_SOME else parts))

    def seers(self, node: Node | None) -> Seers:
        if node is None:
            return None
        if self.pile_of(node):
            contents = self.either(self.watchers(node), self.shown_to(node))
            return both(contents, self.of_size(node))
        if place := self.place_in_pile(node):
            contents = self.either(self.seers(place[0]), self.shown_to(node))
            return both(contents, self.of_size(place[0]), self.seers(place[1]))
        if isinstance(node, syntax.Name):
            return self.known.names.get(node.name)
        name = syntax.called(node)
        parts = syntax.children(node)
        if name in self.game.rules:
            return self._of_function(name, parts)
        seers = both(*map(self.of_size if name == "size" else self.seers, parts))
        secret = self.game.secret_marks
        if secret and isinstance(node, syntax.Each):
            return both(seers, self.of_marks(node.pool))
        if (secret and name == "owner") or (isinstance(node, syntax.Field) and node.name in secret):
            return both(seers, self.of_marks(parts[0]))
        return seers

    def of_size(self, node: Node) -> Seers:
        if self.pile_of(node):
            pile, index = st.indexed(node)
            return both(self.seers(index), *map(self.seers, syntax.children(pile)))
        if syntax.called(node) == "top" and (place := self.place_in_pile(node)):
            return both(self.of_size(place[0]), self.seers(place[1]))
        if isinstance(node, syntax.Name) and node.name in self.known.sizes:
            return self.known.sizes[node.name]
        if isinstance(node, syntax.Field) or syntax.called(node) == "join":
            return both(*map(self.of_size, syntax.children(node)))
        return self.seers(node)

    def _of_function(self, name: str, arguments: tuple[Node, ...]) -> Seers:
        rule = self.game.rules[name]
        if len(arguments) != len(rule.parameters):
            raise DesignError  # the check of names reports it
        seen = [(self.seers(it), self.of_size(it), self._of_any_marks(it)) for it in arguments]
        key = (name, self.me, *seen)
        if key not in self.calls:
            self.calls[key] = None
            adjusted = (
                replace(self, me=self.me if it.is_own else _AN_OWNER)._inside(
                    it, [(None,) * 3] * 2 + seen
                )
                for it in self.game.adjustments(name)
            )
            self.calls[key] = both(self._inside(rule, seen), *adjusted)
        return self.calls[key]

    def _of_any_marks(self, node: Node) -> Seers:
        return self.of_marks(node) if self.game.secret_marks else None

    def _inside(self, rule: Routine, seen: Sequence[tuple[Seers, ...]]) -> Seers:
        """`seen` says who sees each argument, its size and its marks."""
        given = dict(zip(rule.parameters, seen, strict=False))
        names = {name: it[0] for name, it in given.items()}
        names |= {marks_of(name): it[2] for name, it in given.items()}
        known = Knowledge(names, self.known.shown, {name: it[1] for name, it in given.items()})
        return replace(self, scratch=frozenset(given), known=known).seers(rule.formula)

    def hidden_part(self, node: Node) -> str:
        """The name that the current player cannot see, in an expression that has one."""
        if place := self.place_in_pile(node):
            if self.can_see(self.seers(place[1])):
                depth = self.game.constant(place[1], self.scratch)
                return f"top({self.hidden_part(place[0])}, {depth or '…'})"
        for part in syntax.children(node)[bool(self.pile_of(node) and st.indexed(node)[1]) :]:
            if not self.can_see(self.seers(part)):
                return self.hidden_part(part)
        if self.pile_of(node) and st.indexed(node)[1]:
            return f"{st.pile_name(node)}[…]"
        if isinstance(node, syntax.Field) and isinstance(node.owner, syntax.Name):
            return f"{node.owner.name}.{node.name}"
        return (
            node.name
            if isinstance(node, syntax.Name | syntax.Field)
            else f"{syntax.called(node)}(…)"
        )
