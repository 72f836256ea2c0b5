"""Write the statements that come before a game's own: deal the roles, and work out what names start as."""

from collections.abc import Iterator, Mapping

from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import ROLE, Declared, KeyExpression, Pile
from balancebook.language import syntax
from balancebook.language.objects import Object
from balancebook.language.syntax import Name

# A space in a name keeps it apart from the designer's.
OTHER_ROLES = "other roles"
_THIS = "this one"


def _for_each_player(it: st.Statement) -> st.Statement:
    return st.Seats(it.at, "each player", None, None, (it,))


def dealing_roles(at: Location) -> st.Statement:
    return _for_each_player(st.Draw(at, None, Name(OTHER_ROLES), Name(ROLE), None, ""))


def is_filled_in_play(declared: Declared) -> bool:
    pile = declared.start
    return isinstance(pile, Pile) and bool(declared.formula or (pile.has_slots and pile.holds.size))


def objects_for(declared: Mapping[str, Declared]) -> Iterator[tuple[str, Object]]:
    """The names that `starting` uses, with what they stand for."""
    for name, it in declared.items():
        if it.formula or is_filled_in_play(it):
            if isinstance(it.start, Pile) and not it.formula:
                yield f"start of {name}", it.start.holds
            if it.per:
                yield f"each of {name}", it.per.pool


def starting(
    name: str, declared: Declared, written: KeyExpression | None, at: Location
) -> st.Statement:
    """`written` is its formula, if it has one."""
    value = written.tree if written else Name(f"start of {name}")
    target: syntax.Node = Name(name)
    if declared.per:
        value = syntax.substituted(value, "this", Name(_THIS))
        target = syntax.call("nth", target, Name(_THIS))
    found: st.Statement = st.Assign(at, target, "", value)
    if isinstance(declared.start, Pile):
        found = st.Move(at, value, None, target, is_set_up=True)
    if declared.per:
        found = st.For(at, _THIS, Name(f"each of {name}"), (found,))
    return _for_each_player(found) if declared.is_personal else found
