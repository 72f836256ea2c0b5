"""Tell from the rules what each choice is for, and what its pieces cost."""

from collections.abc import Iterator

from balancebook.engines.games.program.program import ChoicePurpose, Purpose
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language import syntax
from balancebook.language.syntax import Node


def passed_piles(game: GameDefinition) -> frozenset[str]:
    """A player only holds these for a while, and does not own what is in them."""
    return frozenset(it.name for it in game.statements() if isinstance(it, st.PassPile))


def _fields_of(name: str, node: Node, game: GameDefinition) -> Iterator[str]:
    """Those that are read of this name, here or in the formulas that it is given to."""
    for part in syntax.walk(node):
        if isinstance(part, syntax.Field) and part.owner == syntax.Name(name):
            yield part.name
        elif (rule := game.rules.get(syntax.called(part))) and rule.formula:
            for parameter, given in zip(rule.parameters, syntax.children(part), strict=False):
                if given == syntax.Name(name):
                    yield from _fields_of(parameter, rule.formula, game)


def _is_used(choice: st.ChooseFrom, routine: st.Routine) -> bool:
    """Whether the rules do anything with the chosen piece, besides the choice's own move."""
    others = (it for it in st.walk(routine.body) if it is not choice)
    nodes = (node for it in others for node in st.expressions_in(it))
    return any(choice.name in syntax.names_in(it) for it in nodes)


def _purpose(choice: st.ChooseFrom, routine: st.Routine, game: GameDefinition) -> Purpose:
    def is_kept(name: str) -> bool:
        return name in game.piles and game.declared[name].is_personal and name not in passed

    passed = passed_piles(game)
    parts = list(syntax.walk(choice.source))
    is_own = any(isinstance(it, syntax.Name) and is_kept(it.name) for it in parts)
    is_a_rivals = any(isinstance(it, syntax.Field) and is_kept(it.name) for it in parts)
    goes_to_a_player = is_kept(st.pile_name(choice.destination))
    if is_a_rivals:
        return "take" if goes_to_a_player else "other"
    if not is_own:
        return "take"
    return "play" if goes_to_a_player or _is_used(choice, routine) else "other"


def purposes_of(game: GameDefinition) -> dict[str, ChoicePurpose]:
    """By the name of the choice. Of several with one name, the first counts."""
    found: dict[str, ChoicePurpose] = {}
    for routine in game.routines:
        for it in st.walk(routine.body):
            if isinstance(it, st.ChooseLabel):
                found.setdefault(it.name, ChoicePurpose("act"))
            elif isinstance(it, st.ChooseFrom):
                fields = _fields_of(it.name, it.where, game) if it.where else ()
                purpose = ChoicePurpose(_purpose(it, routine, game), tuple(dict.fromkeys(fields)))
                found.setdefault(it.name, purpose)
    return found
