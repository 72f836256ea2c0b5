"""Find whether a routine needs a current player, from its text."""

from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import SEAT_NAMES, GameDefinition
from balancebook.language import syntax


def needs_player(game: GameDefinition, routine: st.Routine) -> bool:
    personal = {name for name, it in game.declared.items() if it.is_personal}
    own_names = personal | (set(SEAT_NAMES) - game.declared.keys() - game.outer.keys())
    done = {routine}
    waiting = [routine]
    while waiting:
        here = waiting.pop()
        inside = list(st.walk((here,)))
        given_one = {
            it
            for outer in inside
            if isinstance(outer, st.Seats | st.As)
            for it in st.walk(outer.body)
        }
        for it in (it for it in inside if it not in given_one):
            nodes = [it.first] if isinstance(it, st.Seats) else st.expressions_in(it)
            parts = [part for node in nodes if node for part in syntax.walk(node)]
            names = {part.name for part in parts if isinstance(part, syntax.Name)}
            is_own = isinstance(it, st.Choice | st.Do) or (
                isinstance(it, st.Jump) and it.word == "win"
            )
            if (
                is_own
                or (isinstance(it, st.Eliminate) and not it.seats)
                or names & own_names - game.scratch_names(here)
            ):
                return True
            called = {*map(syntax.called, parts), it.rule if isinstance(it, st.Follow) else ""}
            more = {game.rules[name] for name in called & game.rules.keys()} - done
            done |= more
            waiting += more
    return False
