"""Go round the table, in the usual order or by a formula."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from balancebook.engines.games.compiler.assembly.assembler import Operand, Region
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import Ratio
from balancebook.engines.games.program import instructions as i
from balancebook.language.syntax import Node


def _usual_seat(frame: Frame, first: Operand, step: Operand) -> Operand:
    asm = frame.asm
    place = (
        step
        if first == 1
        else asm.compute(i.REMAINDER, asm.add(step, asm.subtract(first, 1)), frame.game.players)
    )
    return asm.add(place, 1)


def seats_by(frame: Frame, first: Operand, key: Node) -> Region:
    """The lowest first, and equals in the usual order."""
    asm = frame.asm
    players = frame.game.players
    seats, tops, bottoms = (asm.cell(players) for _ in range(3))
    for it in (seats, tops, bottoms):
        asm.emit(i.CLEAR, it, players)
    with asm.counting(players) as step:
        seat = _usual_seat(frame, first, step)
        asm.emit(i.PUT, bottoms, step, 1)
        with asm.when(asm.compute(i.EQUAL, frame.went_out(seat), 0)):
            found = scalars.number(asm, value(replace(frame, me=seat), key))
            asm.emit(i.PUT, tops, step, found.top)
            asm.emit(i.PUT, bottoms, step, found.bottom)
    with asm.counting(players) as step:
        place = asm.copy(0)
        own = Ratio(asm.load(tops, step), asm.load(bottoms, step))
        with asm.counting(players) as other:
            theirs = Ratio(asm.load(tops, other), asm.load(bottoms, other))
            is_level_and_earlier = asm.multiply(
                scalars.order(asm, "==", theirs, own), asm.compute(i.LESS, other, step)
            )
            asm.emit(
                i.ADD,
                place,
                place,
                asm.add(scalars.order(asm, "<", theirs, own), is_level_and_earlier),
            )
        asm.emit(i.PUT, seats, place, _usual_seat(frame, first, step))
    return seats


@contextmanager
def round_the_table(frame: Frame, first: Operand, order: Region | None = None) -> Iterator[Operand]:
    """A loop that gives each seat."""
    with frame.asm.counting(frame.game.players) as step:
        yield frame.asm.load(order, step) if order else _usual_seat(frame, first, step)
