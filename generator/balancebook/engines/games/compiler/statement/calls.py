"""Follow rules and effects.

A caller pushes its live cells, because every routine uses the same ones. Then come the current player,
if there is one, the arguments, and where to return to.
"""

from collections.abc import Sequence
from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import (
    RESTORE,
    SAVE,
    Assembler,
    ConstantTable,
    Region,
    Target,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names import storage
from balancebook.engines.games.compiler.names.frame import Frame, Pass
from balancebook.engines.games.compiler.names.storage import Holder
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    Slotted,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.definition import effect_text
from balancebook.engines.games.rules.statements import Routine


def _argument(whole: Pass, routine: Routine, name: str, argument: Compiled) -> Holder:
    holder = whole.learned.shape_for(whole.asm, routine, name, argument).allocate(whole.asm)
    storage.put(whole.asm, holder, argument, name)
    return holder


def _push(asm: Assembler, it: Holder | Region, note: object) -> None:
    if isinstance(it, Runs):
        asm.emit(i.PUSH_RUNS, it.block, it.capacity, note=note)
    else:
        asm.emit(i.PUSH, it if isinstance(it, Region) else it.block, 1, note=note)


def receive(asm: Assembler, back: Region, parameters: list[Holder], me: Region | None) -> None:
    """At the start of a routine, pop what its caller pushed for it."""
    asm.emit(i.POP, back, 1)
    for it in reversed(parameters):
        if isinstance(it, Runs):
            asm.emit(i.POP_RUNS, it.block, it.capacity)
        else:
            asm.emit(i.POP, it.block, 1)
    if me:
        asm.emit(i.POP, me, 1)


def call(
    frame: Frame, entry: Target, arguments: Sequence[Holder | Region], statements: int
) -> None:
    asm = frame.asm
    note = (object(), frame.unseen(frame.routine))
    pushed = arguments if frame.me is None else [asm.copy(frame.me), *arguments]
    asm.emit(SAVE, note=note)
    for it in pushed:
        _push(asm, it, note)
    asm.emit(i.CALL, entry, statements)
    asm.emit(RESTORE, note=note)


def follow(frame: Frame, routine: Routine, arguments: list[Compiled]) -> None:
    whole = frame.whole
    named = zip(routine.parameters, arguments, strict=True)
    blocks = [_argument(whole, routine, *it) for it in named]
    entry = whole.entries.setdefault((routine, frame.me is not None), Target())
    call(frame, entry, blocks, st.weight(routine.body))


def do(frame: Frame, it: st.Do) -> None:
    """Each `do` calls one shared dispatcher, so that the code does not grow with `do`s times effects."""
    asm = frame.asm
    piece = value(frame, it.piece)
    if isinstance(piece, Ratio) and piece.was_a_piece:
        raise scalars.only_its_value()
    if is_pool(piece) or not isinstance(piece, Known | Indexed):
        hint = "name a piece that was drawn or picked"
        if is_pool(piece):
            hint = f"write `for card in POOL: do card.{it.field}`"
        raise refuse("`do` needs one piece", hint)
    has_effect = tabulate(
        asm,
        ("has an effect", it.field),
        lambda entry: Fraction(bool(effect_text(entry, it.field))),
        piece,
    )
    entries = asm.catalogue.shared(entries_of(piece))
    key = it.field, id(entries), frame.me is not None, isinstance(piece, Slotted)
    entry, _ = frame.whole.dispatchers.setdefault(key, (Target(), entries))
    with asm.when(load_whole(asm, has_effect)):
        index = asm.copy(piece.index if isinstance(piece, Indexed) else 0)
        if isinstance(piece, Slotted):
            asm.emit(i.TAG, index, index, piece.tagged)
        call(frame, entry, [index], 0)


def compile_dispatcher(
    whole: Pass, field: str, has_player: bool, is_slotted: bool, entry: Target, entries: Entries
) -> None:
    """It is given a place in `entries`, and goes on into that piece's effect, which returns in its stead."""
    asm = whole.asm
    users = dict[str, list[int]]()
    for place, piece in enumerate(entries):
        if text := effect_text(piece, field):
            users.setdefault(text, []).append(place)
    which = [0] * len(entries)
    among_users = [0] * len(entries)
    for number, places in enumerate(users.values()):
        for rank, place in enumerate(places):
            which[place] = number
            among_users[place] = rank
    with asm.scope():
        asm.place(entry)
        back = asm.cell()
        index = asm.cell()
        labels = [Target() for _ in users]
        asm.emit(i.POP, back, 1)
        asm.emit(i.POP, index, 1)
        if is_slotted:
            tagged = asm.copy(index)
            asm.emit(i.UNTAG, index, tagged)
        user = asm.load(ConstantTable(tuple(among_users)), index)
        asm.emit(i.BRANCH, asm.load(ConstantTable(tuple(which)), index), len(labels))
        for label in labels:
            asm.emit(i.JUMP, label)
        for label, (text, places) in zip(labels, users.items(), strict=True):
            routine = whole.game.effects[field][text]
            possible = asm.catalogue.shared(entries[it] for it in places)
            asm.place(label)
            with whole.compiling(routine.at):
                this = Known(possible[0]) if len(possible) == 1 else Indexed(user, possible)
                if is_slotted:
                    this = Slotted(user, possible, tagged)
                _push(asm, _argument(whole, routine, "this", this), label)
                _push(asm, back, label)
                asm.emit(
                    i.LOOP,
                    whole.entries.setdefault((routine, has_player), Target()),
                    st.weight(routine.body),
                )
