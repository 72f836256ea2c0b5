"""Warn of statements that can have no effect on play."""

from collections.abc import Container, Iterator
from itertools import pairwise

from balancebook.core.errors import Problem, closest
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import Definition
from balancebook.engines.games.rules.statements import Routine, Statement


def never_reached(
    game: Definition, reached: Container[Statement], dead: Container[Statement]
) -> Iterator[Problem]:
    """The first of each stretch. `dead` statements follow one that leaves their block."""
    hint = "move it above the statement that leaves the block, or change its indent"
    for routine in game.routines:
        for before, it in pairwise(st.walk(routine.body)):
            if it in dead and before in reached and it not in reached:
                yield it.at.problem("play can never get here", hint)


def never_read(game: Definition, read: dict[Routine, set[str]]) -> Iterator[Problem]:
    for routine, names in read.items():
        unread = game.scratch_names(routine) - names - set(routine.parameters)
        for it in st.walk(routine.body):
            name = st.name_set_by(it)
            if name in unread and isinstance(it, st.Assign | st.Draw):
                unread.remove(name)
                hint = (
                    "check its spelling; to keep it all game, declare it under `table` or `player`"
                )
                if meant := closest(name, game.declared, cutoff=0.7):
                    hint = f"did you mean `{meant}`?"
                yield it.at.problem(f"`{name}` is set and never read", hint)
