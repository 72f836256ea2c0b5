"""Compile `say`: log which line it is, and then each thing that it quotes."""

from dataclasses import replace

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import NOWHERE, Operand
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import sort_of
from balancebook.engines.games.compiler.singles.values import Compiled, Meld, is_pool
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st


def without_chance(frame: Frame) -> Frame:
    """The story must not use up a random number."""
    return replace(frame, roll_seers=None, look_seers=None)


def say(frame: Frame, it: st.Say, seers: Operand) -> None:
    asm = frame.asm
    lines = frame.whole.said
    asm.emit(i.NOTE, ev.SAID, seers, 0, lines.setdefault(it.prose, len(lines)), NOWHERE)
    for place, node in enumerate(it.values):

        def quote(item: Compiled, copies: Operand, place: int = place) -> None:
            if isinstance(item, Meld):
                raise refuse(
                    "a set or a run cannot be said", "say one of its fields, such as `size`"
                )
            sort = replace(sort_of(asm, item), is_slotted=False)
            is_a_number = sort.entries is None and not sort.is_seat
            number = scalars.number(asm, item) if is_a_number else None
            if number and number.bottom != 1:
                form, size, code = ev.A_FRACTION, number.bottom, number.top
            else:
                form = ev.A_SEAT if sort.is_seat else ev.A_THING
                size = copies
                code = sort.encode(asm, item)
            event = ev.QUOTED + ev.NAME_STEP * (place * ev.FORMS + form)
            asm.emit(i.NOTE, event, seers, size, code, sort.label_table(asm))

        found = value(without_chance(frame), node)
        if is_pool(found):
            streams.each(asm, streams.stream(asm, found), quote)
        else:
            quote(found, 1)
