"""Hand the atlas to each call of a board's function."""

from collections.abc import Callable
from fractions import Fraction

from balancebook.language import syntax
from balancebook.language.functions import function_for, traits_of, with_atlas
from balancebook.language.syntax import Node

# The atlas's name in a scope. The space keeps it apart from a designer's names.
ATLAS = "the boards"


def needs_atlas(tree: Node) -> bool:
    return any(traits_of(it).needs_atlas for it in syntax.walk(tree))


def is_a_field(node: Node) -> bool:
    return isinstance(node, syntax.Field)


def given_atlas(node: Node, is_cells: Callable[[Node], bool] = is_a_field) -> Node:
    """This one call with the atlas, and then a bit for each of its ends that is a field."""
    if not isinstance(node, syntax.Call) or not traits_of(node).needs_atlas:
        return node
    function_for(node)
    fields = sum(is_cells(it) << place for place, it in enumerate(node.arguments[:2]))
    hidden = syntax.Name(ATLAS), syntax.Constant(Fraction(fields))
    return syntax.call(with_atlas(syntax.called(node)), *hidden, *node.arguments)


def all_given_atlas(tree: Node) -> Node:
    return given_atlas(syntax.mapped(tree, all_given_atlas))
