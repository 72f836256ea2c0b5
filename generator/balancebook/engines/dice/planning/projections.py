"""A drawn pool that no step has needed as a value yet, and operations on each of its pieces."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from balancebook.engines.dice.planning.steps import DrawStep, TopK
from balancebook.engines.dice.resolved import PIECE
from balancebook.language import syntax
from balancebook.language.functions import traits_of
from balancebook.language.syntax import Binary, Node


@dataclass(frozen=True)
class Projection:
    """One draw's pieces, with an expression applied to each."""

    draw: DrawStep
    item: Node = PIECE
    top_k: TopK | None = None
    zero_fields: frozenset[str] = frozenset()
    keep: tuple[Node, ...] = ()  # the conditions of any `only`


@dataclass(frozen=True)
class Drawn:
    projections: tuple[Projection, ...]  # several, after a `join`
    is_pool: bool
    terms: int = 1  # the size of the projections' expressions


Lowered = Node | Drawn


def all_of(conditions: Sequence[Node]) -> Node:
    return reduce(lambda a, b: Binary("and", a, b), conditions)


def parts_read_whole(node: Node) -> list[int] | None:
    """The positions of its tables and lists, or None if the node does not work piece by piece."""
    if isinstance(node, syntax.Comparison):
        return [n for n, sign in enumerate(node.operators, 1) if sign in syntax.MEMBERSHIP]
    if traits_of(node).is_look_up:
        return [0]
    is_operator = isinstance(node, syntax.Field | syntax.Unary | Binary | syntax.Conditional)
    return [] if is_operator or traits_of(node).is_elementwise else None


def project(node: Node, parts: Sequence[Node | Drawn]) -> Drawn | None:
    """The node applied to each piece, if every drawn part is of the same pieces.

    For `only`, the pieces stay as they are, and its condition is added to those that keep them.
    """
    drawn = [part for part in parts if isinstance(part, Drawn)]
    sources = {tuple((it.draw, it.top_k) for it in part.projections) for part in drawn}
    if len(sources) > 1:
        return None
    projections = []
    for n, first in enumerate(drawn[0].projections):
        items = [part.projections[n].item if isinstance(part, Drawn) else part for part in parts]
        zero_fields = first.zero_fields.union(*(part.projections[n].zero_fields for part in drawn))
        keep = [it for part in drawn for it in part.projections[n].keep]
        if syntax.called(node) == "only":
            item = items[0]
            keep = [*keep, syntax.call("count", items[1])]
        else:
            item = syntax.with_children(node, items)
        projections.append(
            Projection(first.draw, item, first.top_k, zero_fields, tuple(dict.fromkeys(keep)))
        )
    return Drawn(tuple(projections), drawn[0].is_pool, 1 + sum(part.terms for part in drawn))
