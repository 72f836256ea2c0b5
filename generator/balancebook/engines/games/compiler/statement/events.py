"""Compile `announce`: list the pieces that listen, and then give each its go.

Each event has one routine, its *announcer*. That pushes the owner, the piece, the actor and the event's
values, and calls one dispatcher, which goes on into the `when`.
"""

from dataclasses import replace

from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import Operand, Region, Target
from balancebook.engines.games.compiler.expression.active import (
    ActivePiece,
    Effects,
    check_has_player,
    each_in_force,
)
from balancebook.engines.games.compiler.names import marks, storage
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.names.rosters import SEAT_OR_NONE
from balancebook.engines.games.compiler.names.storage import Holder, Single
from balancebook.engines.games.compiler.pools.rows import cell_of
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.values import Slotted
from balancebook.engines.games.compiler.statement import calls
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules import statements as st


def _effects(frame: Frame, event: str) -> dict[str, Effects]:
    """By field."""
    return {it: Effects.of(frame, it, frame.game.listeners(event)) for it in frame.game.lasting}


def _piece_sort(frame: Frame) -> Sort:
    return Sort(frame.whole.memory_map.kinds, is_slotted=True)


def _most_listeners(frame: Frame, effects: dict[str, Effects]) -> int:
    memory_map = frame.whole.memory_map
    active = (it.name for it in memory_map.piles if frame.game.piles[it.name].active)
    pieces = frame.game.players + sum(memory_map.row(it, 0).capacity for it in active)
    return min(pieces * max(len(it.layers) for it in effects.values()), limits.RUNS)


def call_listeners(frame: Frame) -> None:
    """The body of an announcer."""
    asm = frame.asm
    event = frame.routine.name
    effects = _effects(frame, event)
    listeners = [it for one in effects.values() for it in one.statements]
    if not listeners:
        return
    room = _most_listeners(frame, effects)
    pieces = Runs.allocated(asm, _piece_sort(frame), room, True)
    numbers, owners, piles = (Runs.allocated(asm, Sort(), room, True) for _ in range(3))
    for it in (pieces, numbers, owners, piles):
        it.clear(asm)

    def note(found: ActivePiece) -> None:
        own = effects.get(found.field)
        for layer in own.layers if own else ():
            assert own
            with asm.when(number := asm.load(layer, found.piece.index)):
                check_has_player(frame, found, own, number)
                pieces.add(asm, found.piece, 1)
                place = asm.add(number, listeners.index(own.statements[0]) - 1)
                for runs, it in ((numbers, place), (owners, found.owner or 1), (piles, found.pile)):
                    asm.emit(i.APPEND, runs.block, runs.capacity, it, 1)

    each_in_force(frame, frame.game.listeners(event), note)
    dispatcher = frame.whole.listeners.setdefault(event, Target())
    with asm.counting(pieces.run_count) as turn:
        piece = asm.copy(asm.load(pieces.codes, turn))
        owner = asm.load(owners.codes, turn)
        skipped = Target()
        with asm.when(pile := asm.load(piles.codes, turn)):
            asm.jump_unless(slot := marks.any_slot(frame, pieces.sort.decode(asm, piece)), skipped)
            asm.emit(i.JUMP_IF_UNEQUAL, skipped, cell_of(asm, slot, layout.ITS_PILE), pile)
        values = [frame.holders[it] for it in frame.routine.parameters]
        arguments: list[Holder | Region] = [
            piece,
            asm.copy(frame.me or 0),
            *values,
            asm.copy(asm.load(numbers.codes, turn)),
        ]
        calls.call(replace(frame, me=owner), dispatcher, arguments, 1)
        asm.place(skipped)


def compile_dispatcher(frame: Frame, event: str) -> None:
    """The `when` returns in its stead."""
    asm = frame.asm
    listeners = [it for one in _effects(frame, event).values() for it in one.statements]
    with asm.scope():
        asm.place(frame.whole.listeners[event])
        asm.emit(i.POP, back := asm.cell(), 1)
        asm.emit(i.POP, number := asm.cell(), 1)
        asm.emit(i.PUSH, back, 1, note=event)
        asm.emit(i.BRANCH, number, len(listeners))
        for it in listeners:
            asm.emit(i.JUMP, frame.whole.entries.setdefault((it, True), Target()))


def receive(frame: Frame, back: Region, me: Region) -> None:
    """At the start of a `when`, pop what its announcer pushed."""
    asm = frame.asm
    listener = frame.routine
    assert isinstance(listener, st.Lasting)
    announcer = frame.game.announcers[listener.name]
    piece = Single(asm.cell(), _piece_sort(frame))
    actor = Single(asm.cell(), SEAT_OR_NONE)
    values = [
        frame.whole.learned.shapes[announcer, it].allocate(asm) for it in announcer.parameters
    ]
    calls.receive(asm, back, [piece, actor, *values], me)
    # A loop of triggers is then blamed on one of its pieces, and not on the announcer.
    asm.emit(i.CHECK, Region(r.DEPTH), 0, limits.NESTED_RULES - 3, r.TOO_DEEP)
    effects = next(
        it for it in _effects(frame, listener.name).values() if listener in it.statements
    )
    this = storage.held_in(asm, piece)
    assert isinstance(this, Slotted)
    frame.store("this", effects.narrowed(asm, this, effects.statements.index(listener)))
    for name, holder in zip(listener.parameters[1:], [actor, *values], strict=False):
        frame.store(name, storage.held_in(asm, holder))


def respond(frame: Frame, it: st.Respond) -> None:
    this = frame.holders["this"]
    assert isinstance(this, Single)
    seers: Operand = frame.roll_seers or 0
    event = ev.RESPONDED + ev.NAME_STEP * frame.asm.catalogue.label(it.event)
    frame.asm.emit(
        i.NOTE, event, seers, frame.player("`when`"), this.block, this.sort.label_table(frame.asm)
    )
