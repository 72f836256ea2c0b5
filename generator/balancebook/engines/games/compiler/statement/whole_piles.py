"""Compile `shuffle`, `show` and `pass`, which take no piece out of its pile."""

from dataclasses import replace
from itertools import pairwise

from balancebook.core.errors import refuse, suggest
from balancebook.engines.games.compiler.assembly.assembler import (
    NOWHERE,
    Operand,
)
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import pool_functions, streams
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.values import (
    Ratio,
)
from balancebook.engines.games.compiler.statement import transfers
from balancebook.engines.games.compiler.statement.transfers import End
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st
from balancebook.language import syntax
from balancebook.language.syntax import Node


def shuffle(frame: Frame, it: st.Shuffle) -> None:
    end = End.named(frame, it.pile)
    if not end.row or not end.pile.is_ordered:
        hint = "leave it out, since every `draw` from it is at random, or declare it with `ordered = true`"
        raise refuse(f"`{end.name}` has no order to shuffle", hint)
    frame.asm.emit(i.NOTE, ev.SHUFFLED, ev.EVERYONE, 0, end.address, NOWHERE)
    transfers.shuffle(frame, end, end.row.size(frame.asm))


def _check_can_be_shown(frame: Frame, node: Node) -> None:
    name = st.pile_name(node)
    if name in frame.game.declared and not frame.game.pile(name):
        raise refuse("only a pile can be shown", f"leave this out, as everyone sees `{name}`")
    if not name or (isinstance(node, syntax.Name) and name in frame.scratch):
        raise refuse(
            "only a pile can be shown",
            'declare `player.shown = { seen_by = "owner" }`, `move` the piece to `shown`, '
            "write `show shown to …`, and `move` it back",
        )


def show(frame: Frame, it: st.Show) -> None:
    _check_can_be_shown(frame, it.pile)
    asm = frame.asm
    place = frame.game.place_in_pile(it.pile)
    end = End.named(frame, place[0] if place else it.pile)
    seats = pool_functions.mapped(
        streams.stream(asm, value(frame, it.seats)), lambda seat: Ratio(frame.seat(seat))
    )
    seers = asm.copy(0)
    different = streams.collected(asm, seats, is_list=False).stream(asm)
    streams.each(
        asm,
        different,
        lambda seat, _: asm.emit(i.ADD, seers, seers, frame.seat_bit(scalars.whole(asm, seat))),
    )
    if place and not end.pile.is_ordered:
        raise refuse(
            f"`{end.name}` has no order", "declare it with `ordered = true`, or show all of it"
        )
    if place:
        assert end.row
        transfers.show_slots(
            frame, end.row, value(replace(frame, look_seers=seers), it.pile), seers
        )
    else:
        _show_whole(frame, end, seers)


def _show_whole(frame: Frame, end: End, seers: Operand) -> None:
    asm = frame.asm
    if not end.pile.is_ordered:
        asm.emit(i.SHOW, end.address, seers)
    if end.row:
        transfers.show_slots(frame, end.row, end.row.slots(asm, end.row.size(asm)), seers)


def _swap(frame: Frame, name: str, one: Operand, other: Operand) -> None:
    piles = [frame.whole.memory_map.address(frame.asm, name, it) for it in (one, other)]
    for it in piles:
        frame.guard(name, it)
    frame.asm.emit(i.SWAP, *piles)
    if frame.game.piles[name].has_slots:
        frame.asm.emit(i.SWAP_ROWS, *piles)


def pass_on(frame: Frame, it: st.PassPile) -> None:
    asm = frame.asm
    game = frame.game
    personal = [
        name
        for name, declared in game.declared.items()
        if declared.is_personal and game.pile(name) and not declared.per
    ]
    if it.name not in personal:
        raise refuse(
            f"`{it.name}` is not a pile that each player has",
            suggest(it.name, personal) or "declare it under `player`",
        )
    seats = range(1, game.players + 1)
    in_turn = seats[::-1] if it.direction == "left" else seats
    sitting_out: Operand = 0
    if game.can_eliminate:
        last = asm.copy(0)
        for seat in in_turn:
            is_out = asm.compute(i.UNEQUAL, frame.went_out(seat), 0)
            sitting_out = asm.add(sitting_out, asm.multiply(is_out, frame.seat_bit(seat)))
            with asm.when(asm.subtract(1, is_out)):
                with asm.when(last):
                    _swap(frame, it.name, last, seat)
                asm.emit(i.MOVE, last, seat)
    else:
        for one, other in pairwise(in_turn):
            _swap(frame, it.name, one, other)
    event = ev.PASSED + ev.NAME_STEP * asm.catalogue.label(it.name)
    asm.emit(i.NOTE, event, ev.EVERYONE, sitting_out, 1 if it.direction == "left" else -1, NOWHERE)
    for seat in seats if game.piles[it.name].seen_by == "owner" else ():
        end = End.at(frame, it.name, frame.whole.memory_map.address(asm, it.name, seat))
        _show_whole(frame, end, frame.seat_bit(seat))
