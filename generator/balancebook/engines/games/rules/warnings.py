"""Warn of statements that can have no effect on play, or that may not mean what they seem to."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from balancebook.core.errors import Problem, closest
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.engines.games.rules.names import expressions_of
from balancebook.engines.games.rules.statements import Routine, Statement
from balancebook.language import syntax
from balancebook.language.boards.calls import nearest_in_filters


def never_reached(
    game: GameDefinition, reached: Container[Statement], dead: Container[Statement]
) -> Iterator[Problem]:
    """The first of each stretch. `dead` statements follow one that leaves their block."""
    hint = "move it above the statement that leaves the block, or change its indent"
    for routine in game.routines:
        for before, it in pairwise(st.walk(routine.body)):
            if it in dead and before in reached and it not in reached:
                yield it.at.problem("play can never get here", hint).doubtful()


def never_read(game: GameDefinition, read: dict[Routine, set[str]]) -> Iterator[Problem]:
    for routine, names in read.items():
        unread = game.scratch_names(routine) - names - set(routine.parameters)
        for it in st.walk(routine.body):
            name = st.name_set_by(it)
            if name in unread and isinstance(it, st.Assign | st.Draw):
                unread.remove(name)
                message = f"`{name}` is set and never read"
                if meant := closest(name, [*game.declared, *sorted(names)], cutoff=0.7):
                    hint = f"did you mean `{meant}`? If not, remove it or give it another name"
                    yield it.at.problem(message, hint).doubtful()
                else:
                    hint = "check its spelling; to keep it all game, declare it under `table` or `player`"
                    yield it.at.problem(message, hint)


def backward_signs(game: GameDefinition) -> Iterator[Problem]:
    """`x=-1` is a usual way to set a name, but `x =-1` and `x=+1` may be meant to change it."""
    for it in game.statements():
        is_set = isinstance(it, st.Assign) and not it.operator
        if is_set and (found := re.match(r"([^=]*?)(\s=-|\s*=\+)(.+)", it.at.text)):
            name = found[1]
            sign = found[2][-1]
            amount = found[3]
            hint = f"to change it write `{name} {sign}= {amount}`; if it is right, write `{name} = {sign}{amount}`"
            yield it.at.problem(f"this sets `{name}` to {sign}{amount}", hint).doubtful()


def pools_mistaken(game: GameDefinition) -> Iterator[Problem]:
    """Where one thing stands for a pool that was likely meant piece by piece."""
    for tree, at, _ in expressions_of(game):
        yield from (at.problem(*it).doubtful() for it in nearest_in_filters(tree))
    is_built_in = "players" not in game.declared and "players" not in game.outer
    for it in game.statements():
        if is_built_in and isinstance(it, st.ChooseFrom) and it.source == syntax.Name("players"):
            message = "`players` is how many there are, so this has one option"
            yield it.at.problem(
                message, "to choose a player, write `everyone` or `others`"
            ).doubtful()
