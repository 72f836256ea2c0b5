"""Read `without(pool, condition)` as `only(pool, not condition)`.

A condition on a pool is a pool of 1s and 0s, which `without` would take for pieces to remove.
The two are told apart by how they were written, as a hand of numbers may also be all 1s and 0s.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from balancebook.language import syntax
from balancebook.language.functions import traits_of
from balancebook.language.objects import Object, Piece, contents, field_among, interpreted
from balancebook.language.syntax import Node, called


@dataclass
class Removals:
    definition_of: Callable[[str], Node | None]  # the expression that a name stands for
    objects: Callable[[], Iterable[Object]]  # those that hold the pieces

    def rewritten(self, tree: Node) -> Node:
        return self.as_filter(syntax.mapped(tree, self.rewritten))

    def as_filter(self, node: Node) -> Node:
        if called(node) != "without" or len(parts := syntax.children(node)) != 2:
            return node
        pool, removed = parts
        if self._is_condition(pool) or self._sources(pool).isdisjoint(self._sources(removed)):
            return node
        holds_pieces = not piecewise_parts(self._followed(pool))
        if self._is_condition(removed) or (holds_pieces and self._is_yes_or_no(removed)):
            return syntax.call("only", pool, syntax.Unary("not", removed))
        return node

    def _followed(self, node: Node) -> Node:
        while isinstance(node, syntax.Name) and (tree := self.definition_of(node.name)):
            node = tree
        return node

    def _is_condition(self, node: Node) -> bool:
        tree = self._followed(node)
        if isinstance(tree, syntax.Conditional):
            return self._is_condition(tree.then) and self._is_condition(tree.otherwise)
        return is_a_test(tree)

    def _is_yes_or_no(self, node: Node) -> bool:
        """Whether it is a field that is 1 or 0 for every piece, as a column of ticks is."""
        field = self._followed(node)
        if not isinstance(field, syntax.Field) or field.name == "value":
            return False
        pieces = (it for obj in self.objects() for it in contents(obj) if isinstance(it, Piece))
        cells = [it.fields[name] for it in pieces if (name := field_among(field.name, it.fields))]
        numbers = (interpreted(it) if isinstance(it, str) else it for it in cells)
        return bool(cells) and all(it in (0, 1) for it in numbers)

    def _sources(self, node: Node) -> set[Node]:
        """The pools that it is worked out from, piece by piece."""
        found = set() if _draws_afresh(node) else {node}
        if isinstance(node, syntax.Name) and (tree := self.definition_of(node.name)):
            return found | self._sources(tree)
        parts = syntax.children(node)[:1] if traits_of(node).filters else piecewise_parts(node)
        return found.union(*(self._sources(it) for it in parts if type(it) is not syntax.Constant))


def is_a_test(node: Node) -> bool:
    match node:
        case syntax.Comparison() | syntax.Binary("and" | "or") | syntax.Unary("not"):
            return True
    return called(node) == syntax.IS


def _draws_afresh(node: Node) -> bool:
    return any(traits_of(it).draws for it in syntax.walk(node))


def piecewise_parts(node: Node) -> tuple[Node, ...]:
    """The children that it works on piece by piece, where they are pools."""
    parts = syntax.children(node)
    traits = traits_of(node)
    match node:
        case syntax.Comparison((sign, *_)) if sign in syntax.MEMBERSHIP:
            return parts[:1]
        case syntax.Call() if traits.is_look_up:
            return parts[1:]
        case syntax.Call():
            is_reduction = traits.reducer and len(parts) == 1
            return parts if traits.is_elementwise and not is_reduction else ()
        case syntax.Items() | syntax.Span() | syntax.Each():
            return ()
    return parts
