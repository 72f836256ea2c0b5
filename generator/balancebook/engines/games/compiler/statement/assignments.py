"""Compile the statements that set a name, an item of a list, or a mark."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from balancebook.core.errors import closest, refuse, suggest
from balancebook.engines.games.compiler.assembly.assembler import NOWHERE, Operand
from balancebook.engines.games.compiler.expression import counted_rolls, places
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names import marks, rosters
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import sort_of
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Known,
    Ratio,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st
from balancebook.language import syntax
from balancebook.language.objects import Piece
from balancebook.language.syntax import Node

# The space keeps these apart from a designer's names.
_AMOUNT = syntax.Name(" amount")
_OLD = syntax.Name(" old")


def assign(frame: Frame, it: st.Assign) -> None:
    if readings := frame.readings.get(st.name_set_by(it)):
        counted_rolls.store(frame, it, readings, value)
        return
    if (number := frame.whole.score_sources.statements.get(it)) is not None:
        frame.asm.emit(i.NOTE, ev.SCORED, 0, 0, number, NOWHERE)
    sign, amount = st.increase_of(it) or ("", it.value)
    _set(frame, it.target, sign, amount)


def set_to(frame: Frame, target: Node, found: Compiled) -> None:
    _set(frame.binding(_AMOUNT.name, found), target, "", _AMOUNT)


def _changed(frame: Frame, sign: str, old: Compiled, amount: Compiled) -> Compiled:
    if not sign:
        return amount
    adding = frame.binding(_AMOUNT.name, amount).binding(_OLD.name, old)
    return value(adding, syntax.Binary(sign, _OLD, _AMOUNT))


def _piece_by_piece(
    frame: Frame, pieces: Compiled, amounts: Compiled, change: Callable[[Compiled, Compiled], None]
) -> None:
    """Each piece and its amount are worked out before anything changes."""
    asm = frame.asm
    if not is_pool(pieces):
        change(pieces, amounts)
        return
    pool = streams.stream(asm, pieces)
    own = streams.stream(asm, amounts) if is_pool(amounts) else None
    both = streams.paired(asm, [pool, own]) if own else pool
    if not own and not isinstance(amounts, Known):
        sort = sort_of(asm, amounts)
        amounts = sort.decode(asm, asm.copy(sort.encode(asm, amounts)))
    if pool.is_fixed and not own:
        streams.each(
            asm,
            pool,
            lambda it, copies: streams.repeated(asm, copies, partial(change, it, amounts)),
        )
        return
    # With `keeps_order` no two runs merge, so those of the two stay in step.
    parts = [replace(both, item=it.item) for it in (pool, own) if it]
    kept = [
        Runs.allocated(asm, streams.item_sort(asm, it), it.capacity, False, True) for it in parts
    ]
    for it in kept:
        it.clear(asm)

    def note(cursor: Cursor) -> None:
        with asm.when(copies := both.copies(cursor)):
            for runs, part in zip(kept, parts, strict=True):
                runs.add(asm, part.item(cursor), copies)

    both.walk(note)
    with asm.counting(kept[0].run_count) as run, asm.counting(asm.load(kept[0].counts, run)):
        change(kept[0].stream(asm).item(run), kept[1].stream(asm).item(run) if own else amounts)


def _set_marks(frame: Frame, pieces: Compiled, mark: str, sign: str, amount: Node) -> None:
    def change(piece: Compiled, found: Compiled) -> None:
        new = _changed(frame, sign, marks.read(frame, piece, mark), found) if sign else found
        marks.write(frame, piece, mark, marks.encoded(frame, mark, new))

    _piece_by_piece(frame, pieces, value(frame, amount), change)


def _set_per_piece(
    frame: Frame, name: str, seat: Operand | None, index: Node, sign: str, amount: Node
) -> None:
    asm = frame.asm
    declared = frame.game.declared[name]

    def change(piece: Compiled, found: Compiled) -> None:
        assert declared.per
        base, offset = frame.whole.memory_map.place(asm, name, seat)
        offset = asm.add(offset, rosters.place_of(asm, declared.per, piece))
        new = _changed(
            frame, sign, rosters.decoded(asm, declared.one_of, asm.load(base, offset)), found
        )
        asm.emit(i.SET, base, offset, rosters.encoded(asm, declared.one_of, new, name))

    _piece_by_piece(frame, value(frame, index), value(frame, amount), change)


def _set(frame: Frame, whole_target: Node, sign: str, amount: Node) -> None:
    asm = frame.asm
    base, index = st.indexed(whole_target)
    assert isinstance(base, syntax.Name | syntax.Field)
    name = base.name
    seat = None
    target = base
    if isinstance(base, syntax.Field):
        owner = value(frame, base.owner)
        is_a_mark = name in frame.game.marks and (
            name not in frame.game.declared or streams.is_slotted(asm, owner)
        )
        if is_a_mark and not index:
            _set_marks(frame, owner, name, sign, amount)
            return
        if any(isinstance(entry, Piece) for entry in entries_of(owner)):
            hint = suggest(name, frame.game.marks) if closest(name, frame.game.marks) else ""
            raise refuse(
                "a piece's fields never change",
                hint
                or "give its pile `marks`, or keep the number in a name under `table` or `player`",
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
    is_declared = bool(seat) or name not in frame.scratch
    if frame.game.pile(name) and is_declared:
        frame.store_declared(name, seat, Ratio(0))
    if is_declared and index and frame.game.declared[name].per:
        _set_per_piece(frame, name, seat, index, sign, amount)
        return
    place = Ratio(scalars.whole(asm, value(frame, index))) if index else None
    found = value(frame if is_declared else places.with_order(frame, amount), amount)
    if sign:
        # The old value is read last. Held across a roll, it would be part of the solver's position.
        old = syntax.call("nth", target, syntax.Name(" place")) if place else target
        found = _changed(frame, sign, value(frame.binding(" place", place or found), old), found)
    if is_declared:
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
