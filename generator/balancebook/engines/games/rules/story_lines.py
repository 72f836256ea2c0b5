"""`say`, which changes nothing but the story.

A game is compiled without it for bots, solvers and links, and once more with it to tell the story.
"""

import re
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar

from balancebook.core.errors import refuse
from balancebook.core.live_text import split_live_text
from balancebook.engines.games.program.location import Location
from balancebook.engines.games.rules import statements as st
from balancebook.language import syntax
from balancebook.language.syntax import Node

StatementT = TypeVar("StatementT", bound=st.Statement)
SAY = re.compile(r"""say\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|\u201c([^\u201d]*)\u201d)""")


def read_say(at: Location, expression: Callable[[str], Node]) -> st.Say:
    if not (found := SAY.fullmatch(at.text)):
        raise refuse("`say` takes one line in quotes", 'write `say "{{ me }} lays {{ card }}."`')
    text = re.sub(r"\\(.)", r"\1", found[found.lastindex or 0])
    prose, sources = split_live_text(text)
    return st.Say(at, prose, tuple(expression(it.strip()) for it in sources))


def is_story(it: st.Statement) -> bool:
    """Whether it is a `say`, or an `if` that only chooses among some."""
    if not isinstance(it, st.If):
        return isinstance(it, st.Say)
    tests = (part for one in it.branches if one.condition for part in syntax.walk(one.condition))
    if any(syntax.called(part) == "roll" for part in tests):
        return False
    return all(is_story(inner) for one in it.branches for inner in one.body)


def first_to_act(block: st.Block) -> st.Statement | None:
    return next((it for it in block if not is_story(it)), None)


def without_story(block: tuple[StatementT, ...]) -> tuple[StatementT, ...]:
    def stripped(it: StatementT) -> StatementT:
        parts = {field.name: getattr(it, field.name) for field in fields(it)}
        blocks: dict[str, Any] = {
            name: without_story(part)
            for name, part in parts.items()
            if isinstance(part, tuple) and part and isinstance(part[0], st.Statement)
        }
        return replace(it, **blocks)

    return tuple(stripped(it) for it in block if not is_story(it))
