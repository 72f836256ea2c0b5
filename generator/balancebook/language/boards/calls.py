"""Hand the atlas to each call of a board's function."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.language import syntax
from balancebook.language.functions import function_for, traits_of, with_atlas
from balancebook.language.removal import is_a_test
from balancebook.language.syntax import Node

# The atlas's name in a scope. The space keeps it apart from a designer's names.
ATLAS = "the boards"


def needs_atlas(tree: Node) -> bool:
    return any(traits_of(it).needs_atlas for it in syntax.walk(tree))


def is_a_field(node: Node) -> bool:
    return isinstance(node, syntax.Field)


def check_is_given_pieces(node: syntax.Call) -> None:
    """A condition would be read as the spaces that are numbered 0 and 1."""
    name = syntax.called(node)
    if any(map(is_a_test, node.arguments[: 1 if name in ("step", "turned") else 3])):
        hint = "give those that meet it, as in `only(board, CONDITION)`"
        raise refuse(f"`{name}` needs spaces or links, but this is a condition", hint)


def nearest_in_filters(tree: Node) -> Iterator[tuple[str, str]]:
    """A message and a hint for each `only(land, distance(at, land) < 2)`, which keeps all or none."""
    for node in syntax.walk(tree):
        if syntax.called(node) == "only" and len(syntax.children(node)) == 2:
            pool, condition = syntax.children(node)
            name = pool.name if isinstance(pool, syntax.Name) else "POOL"
            for part in syntax.walk(condition):
                function = syntax.called(part)
                if function in ("distance", "joined") and pool in syntax.children(part)[:2]:
                    message = f"`{function}` gives one answer here, for the nearest of `{name}`"
                    yield message, f"to go space by space, give it `{name}.name`"


def given_atlas(node: Node, is_cells: Callable[[Node], bool] = is_a_field) -> Node:
    """This one call with the atlas, and then a bit for each of its ends that is a field."""
    if not isinstance(node, syntax.Call) or not traits_of(node).needs_atlas:
        return node
    function_for(node)
    check_is_given_pieces(node)
    fields = sum(is_cells(it) << place for place, it in enumerate(node.arguments[:2]))
    hidden = syntax.Name(ATLAS), syntax.Constant(Fraction(fields))
    return syntax.call(with_atlas(syntax.called(node)), *hidden, *node.arguments)


def all_given_atlas(tree: Node) -> Node:
    return given_atlas(syntax.mapped(tree, all_given_atlas))
