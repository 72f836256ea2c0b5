"""Compile the statements that set a name, or an item of a list."""

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.expression import counted_rolls
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Ratio,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st
from balancebook.language import syntax
from balancebook.language.objects import Piece


def assign(frame: Frame, it: st.Assign) -> None:
    asm = frame.asm
    if readings := frame.readings.get(st.name_set_by(it)):
        counted_rolls.store(frame, it, readings, value)
        return
    base, index = st.indexed(it.target)
    assert isinstance(base, syntax.Name | syntax.Field)
    name = base.name
    seat = None
    target = base
    if isinstance(base, syntax.Field):
        owner = value(frame, base.owner)
        if any(isinstance(entry, Piece) for entry in entries_of(owner)):
            raise refuse(
                "a piece's fields never change",
                "keep the number in a name under `table` or `player`",
            )
        if is_pool(owner):
            raise refuse(
                "only one player's name can be set at a time",
                f"write `each player: {name} …`, or `for p in others: p.{name} …`",
            )
        frame.check_personal(name)
        seat = frame.seat(owner)
        frame = frame.binding(" seat", Ratio(seat, is_seat=True))
        target = syntax.Field(syntax.Name(" seat"), name)
    elif frame.is_declared(name):
        seat = frame.owner(name)
    elif name not in frame.scratch:
        raise refuse(f"`{name}` cannot be set", "use another name")
    if frame.game.pile(name) and (seat or name not in frame.scratch):
        frame.store_declared(name, seat, Ratio(0))
    place = Ratio(scalars.whole(asm, value(frame, index))) if index else None
    sign, amount = st.increase_of(it) or ("", it.value)
    found = value(frame, amount)
    if sign:
        # The old value is read last. Held across a roll, it would be part of the solver's position.
        old = syntax.call("nth", target, syntax.Name(" place")) if place else target
        adding = frame.binding(" amount", found).binding(" place", place or found)
        found = value(adding, syntax.Binary(sign, old, syntax.Name(" amount")))
    if seat or name not in frame.scratch:
        frame.store_declared(name, seat, found, place)
    elif place is None:
        frame.store(name, found)
    else:
        _set_item(frame, name, place, found)


def _set_item(frame: Frame, name: str, place: Compiled, new: Compiled) -> None:
    asm = frame.asm
    holder = frame.holders.get(name)
    if not isinstance(holder, Runs) or not holder.is_list or is_pool(new):
        raise refuse(
            f"`{name}` is not a list of single things",
            f"start it as one, such as `{name} = [0, 0, 0]`",
        )
    frame.whole.learned.shape_for(asm, frame.routine, name, streams.stream(asm, new))
    asm.emit(
        i.PUT,
        holder.codes,
        streams.checked_index(asm, place, holder.run_count),
        holder.sort.encode(asm, new),
    )
