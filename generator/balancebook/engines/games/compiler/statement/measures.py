"""Compile the measures that bots are given. `rules/measures.py` finds them."""

from contextlib import suppress
from dataclasses import replace

from balancebook.core.errors import DesignError
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import Region, Target, TooLarge
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame, Pass
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Ratio, is_pool
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules.measures import measures_of
from balancebook.language.syntax import Node

_MOST = 24
_MOST_TRIED = 100
_MOST_INSTRUCTIONS = 1_000  # in one
_ROOM_TO_SPARE = 250_000  # instructions, with those that are only rehearsed


def _compile(whole: Pass, measure: Node, is_personal: bool) -> bool:
    """Returns whether it is one number, and varies."""
    asm = whole.asm
    found = value(
        Frame(whole, whole.game.main, me=asm.copy(Region(r.DETAIL)) if is_personal else None),
        measure,
    )
    if is_pool(found):
        return False
    number = found if isinstance(found, Ratio) else scalars.number(asm, found)
    bottom = 1 if isinstance(number.bottom, int) else number.bottom
    asm.emit(i.DECIDE, asm.compute(i.DIVIDE, number.top, bottom))
    return not isinstance(number.top, int)


def _is_usable(whole: Pass, measure: Node, is_personal: bool) -> bool:
    trial = replace(whole, problems=[], misspellings={})
    with suppress(DesignError, TooLarge, RecursionError), whole.asm.rehearsal(is_counted=False):
        whole.asm.steps = 0
        varies = _compile(trial, measure, is_personal)
        return varies and not trial.problems and len(whole.asm.code) <= _MOST_INSTRUCTIONS
    return False


def compile_measures(whole: Pass) -> None:
    """After the rest has compiled. One that cannot be is left out, so no design fails for it."""
    asm = whole.asm
    if asm.emitted > limits.INSTRUCTIONS - _ROOM_TO_SPARE:
        return
    for measure in measures_of(whole.game)[:_MOST_TRIED]:
        usable = (it for it in (False, True) if _is_usable(whole, measure, it))
        if len(whole.measures) < _MOST and (is_personal := next(usable, None)) is not None:
            asm.place(entry := Target())
            whole.measures.append((entry, is_personal))
            with asm.scope(whole.game.main.at):
                _compile(replace(whole, misspellings={}), measure, is_personal)
