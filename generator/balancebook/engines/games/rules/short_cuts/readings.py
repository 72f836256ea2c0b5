"""Find rolls of which the rules read only a few numbers, such as their sum.

Each such number is a *reading*. The solver counts a roll by its readings, and not die by die.
"""

from collections.abc import Collection, Iterator

from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition, expressions_in_plan
from balancebook.language import syntax
from balancebook.language.syntax import Node

_REDUCERS = ("sum", "count", "size", "distinct", "largest_set", "longest_run", "min", "max")
_LONGEST_READING = 200  # parts, with its formulas written out


def is_a_roll(game: GameDefinition, node: Node) -> bool:
    """Of several dice."""
    is_built_in = syntax.called(node) == "roll" and "roll" not in game.rules
    return is_built_in and len(syntax.children(node)) == 2


def reduces(game: GameDefinition, node: Node) -> bool:
    """Whether it makes one number of a pool."""
    if isinstance(node, syntax.Comparison):
        return len(node.operators) == 1 and node.operators[0] in syntax.MEMBERSHIP
    name = syntax.called(node)
    return name in _REDUCERS and name not in game.rules and len(syntax.children(node)) == 1


def written_out(game: GameDefinition, node: Node) -> Node | None:
    """With no call of a formula, or None if that is long or cannot be written."""
    parts = 0

    def expanded(part: Node, bound: dict[str, Node]) -> Node:
        nonlocal parts
        parts += 1
        if isinstance(part, syntax.Each) or game.adjustments(syntax.called(part)):
            parts = _LONGEST_READING + 1
        if parts > _LONGEST_READING:
            return part
        if isinstance(part, syntax.Name):
            parts += len(syntax.walk(bound.get(part.name, part)))
            return bound.get(part.name, part)
        inner = [expanded(it, bound) for it in syntax.children(part)]
        if (rule := game.rules.get(syntax.called(part))) and rule.formula:
            return expanded(rule.formula, dict(zip(rule.parameters, inner, strict=True)))
        return syntax.with_children(part, inner)

    found = expanded(node, {})
    return found if parts <= _LONGEST_READING else None


def _expressions(game: GameDefinition, routine: st.Routine, name: str) -> Iterator[Node]:
    """Those that could read the scratch name."""
    for it in st.walk(routine.body):
        if isinstance(it, st.Assign) and st.name_set_by(it) == name:
            yield it.value
        else:
            yield from st.expressions_in(it)
        if isinstance(it, st.Choice):
            for plans in game.strategies.values():
                yield from expressions_in_plan(plans.get(it.name, ()))


def _is_one_roll(game: GameDefinition, it: st.Assign) -> bool:
    has_inner_rolls = any(map(game.may_roll, syntax.children(it.value)))
    return not it.operator and is_a_roll(game, it.value) and not has_inner_rolls


def readings_of(
    game: GameDefinition, routine: st.Routine, name: str, scratch: Collection[str]
) -> tuple[list[st.Assign], list[Node]] | None:
    """The rolls that set a scratch name, and its readings. None if it is set or read in any other way."""
    setters = [it for it in st.walk(routine.body) if st.name_set_by(it) == name]
    rolls = [it for it in setters if isinstance(it, st.Assign) and _is_one_roll(game, it)]
    is_a_choice = any(isinstance(it, st.Choice) and it.name == name for it in st.walk(routine.body))
    if not rolls or rolls != setters or is_a_choice or name in routine.parameters:
        return None
    constants = game.outer.keys() - {*scratch, *game.declared}

    def is_a_reading(node: Node) -> bool:
        may_reduce = reduces(game, node) or syntax.called(node) in game.rules
        whole = written_out(game, node) if may_reduce else None
        if not whole or game.may_roll(whole):
            return False
        return set(syntax.names_in(whole)) <= {name, *constants}

    found: dict[Node, None] = {}
    waiting = list(_expressions(game, routine, name))
    while waiting:
        node = waiting.pop(0)
        if node == syntax.Name(name):
            return None
        if name in syntax.names_in(node):
            if is_a_reading(node):
                found[node] = None
            else:
                waiting += syntax.children(node)
    return (rolls, list(found)) if found else None
