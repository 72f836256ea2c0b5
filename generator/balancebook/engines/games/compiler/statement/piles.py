"""Compile the statements that move pieces."""

from dataclasses import replace
from fractions import Fraction
from functools import partial

from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.core.spelling import is_same_text
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    LIVE,
    NOWHERE,
    Assembler,
    Operand,
    Region,
    Target,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries, is_plain_number
from balancebook.engines.games.compiler.boards.graph import possible
from balancebook.engines.games.compiler.expression import places
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names import marks
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import filters, pool_functions, rolls, streams
from balancebook.engines.games.compiler.pools.operators import either
from balancebook.engines.games.compiler.pools.rows import cell_of
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.tables import guard, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    Slotted,
    Stream,
    entries_of,
    is_pool,
)
from balancebook.engines.games.compiler.statement.assignments import set_to
from balancebook.engines.games.compiler.statement.transfers import End, Mover
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.short_cuts.readings import is_a_roll
from balancebook.language import syntax
from balancebook.language.objects import NONE, Missing, Object, Piece, Pool, exact, is_none
from balancebook.language.syntax import Node

_NO_SUCH_PIECE = (
    "the pile has no such piece to move",
    "test for it first with `in`; to move several pieces, write `draw N from PILE to PILE`",
)


def _one_drawn(frame: Frame, mover: Mover) -> Compiled:
    """The pile has a piece."""
    asm = frame.asm
    source = mover.source
    kind = asm.cell()
    to = mover.destination
    if to.address and frame.game.declared[to.name].is_personal:
        asm.emit(i.NOTE, ev.DEALT, 0, to.address, source.address, NOWHERE)
    else:
        asm.emit(i.NOTE, ev.TURNED_UP, 0, frame.me or 0, source.address, NOWHERE)
    if source.row and source.pile.is_ordered:
        slot = source.row.slot(
            asm, 0 if source.is_bottom else asm.subtract(source.row.size(asm), 1)
        )
        if source.pile.is_lazy:
            source.row.settle(asm, slot, ev.EVERYONE)  # the move shows whether it is a secret
    elif source.row and source.pile.marks:
        asm.emit(i.ROLL, place := asm.cell(), 0, 0, source.row.size(asm), LIVE)
        slot = source.row.slot(asm, place)
    else:
        asm.emit(i.DRAW, kind, Region(0), source.address, len(mover.kinds), LIVE)
        if mover.is_plain:
            mover.transfer(kind, 1)
            return Indexed(kind, mover.kinds)
        return mover.one(kind, mover.located(kind, None))
    return mover.one(cell_of(asm, slot, layout.KIND), slot)


def draw(frame: Frame, it: st.Draw) -> None:
    asm = frame.asm
    source = End.named(frame, it.source, it.from_bottom)
    destination = End.destination(frame, it.destination, it.to_bottom)
    refill = it.refill and End.named(frame, it.refill)
    count = scalars.count(asm, value(frame, it.count), "draw") if it.count else 1
    mover = Mover(frame, source, destination)
    mover.how = layout.BY_PLACE
    if destination.keeper and count != 1:
        mover.begin_several(has_order=True)  # it raises
    drawn = None
    if it.name and it.count:
        drawn = mover.note_arrivals(count if isinstance(count, int) else len(mover.kinds), False)
    empty = Target()
    pieces = []

    def once(cursor: object) -> None:
        if refill:
            with asm.when(asm.compute(i.EQUAL, asm.load(Region(0), source.address), 0)):
                Mover(frame, refill, replace(source, is_bottom=False)).every_piece(
                    keeps_order=False
                )
        size = asm.load(Region(0), source.address)
        if it.name and not it.count:
            hint = f"test its `size` first, or write `draw 1 … as {it.name}`, which gives a pool"
            asm.check(
                asm.compute(i.EQUAL, size, 0),
                0,
                0,
                "the pile is empty, so there is nothing to keep",
                hint,
            )
        else:
            if destination.keeper:
                with asm.when(asm.compute(i.EQUAL, size, 0)):
                    set_to(frame, destination.keeper, Known(NONE))
            asm.jump_unless(size, empty)
        pieces.append(_one_drawn(frame, mover))

    if count == 1:
        once(0)
    else:
        streams.counter(asm, count)(once)
    asm.place(empty)
    if it.name:
        frame.store(it.name, drawn.stream(asm) if drawn else pieces[0])


def _from_the_box(frame: Frame, item: Compiled) -> Compiled:
    """The kind of a piece that is added, as a number."""
    asm = frame.asm
    learned = frame.whole.learned
    _check_is_not_a_value(item)

    def as_piece(obj: Object) -> Object:
        if not isinstance(obj, str):
            return obj
        if found := asm.catalogue.named(obj):
            return found
        hint = (
            suggest(obj, dict.fromkeys(it.label for it in asm.catalogue.pieces))
            or "list it in a component"
        )
        raise refuse(f"no piece is `{excerpt(obj)}`", hint)

    if not isinstance(item, Known | Indexed):
        absent = refuse(
            f"a pile has room only for the numbers from 0 to {limits.ADDED_NUMBERS}, and those on the game's dice",
            "list the numbers in a component, and add `piece(component, n)`",
        )
        known = {
            it for it in map(asm.catalogue.identity, learned.kinds) if isinstance(it, Fraction)
        }
        usual = set(map(Fraction, range(limits.ADDED_NUMBERS + 1)))
        item = scalars.among(asm, item, sorted(usual | learned.numbers | known), Missing.of(absent))
    pieces = tabulate(asm, "as a piece", as_piece, item)
    if not all(isinstance(it, Piece | Fraction | Missing) for it in entries_of(pieces)):
        raise refuse("only pieces and numbers can go in a pile", "add them one list at a time")
    learned.admit(asm.catalogue.shared(entries_of(pieces)))
    return Ratio(Sort(learned.kinds).encode(asm, pieces))


def _names_another(asm: Assembler, item: Compiled, piece: Compiled) -> Operand:
    return asm.add(filters.picks_out(asm, item, piece), filters.is_namesake(asm, item, piece))


def _can_pick_out_another(asm: Assembler, item: Compiled, kinds: Entries) -> bool:
    with asm.rehearsal():
        return (
            not isinstance(item, Slotted)
            and _names_another(asm, item, Indexed(asm.cell(), kinds)) != 0
        )


def _transfer(mover: Mover, item: Compiled, copies: Operand) -> None:
    """A piece moves itself. Failing that, a name or a number moves the first pieces that have it."""
    asm = mover.asm
    kinds = mover.kinds
    _check_is_not_a_value(item)
    scalars.check_is_something(asm, item, "`none` cannot be moved")
    if isinstance(item, Known) and isinstance(item.obj, str):
        named = [it for it in kinds if isinstance(it, Piece) and is_same_text(it.label, item.obj)]
        if not named:
            labels = dict.fromkeys(it.label for it in kinds if isinstance(it, Piece))
            raise refuse(
                f"no pile ever holds `{excerpt(item.obj)}`",
                suggest(item.obj, labels) or "give a pile a `holds`",
            )
        if len(named) == 1:
            item = Known(named[0])
    is_number = not any(isinstance(it, Piece | str) for it in entries_of(item))
    if is_number and all(isinstance(it, Piece) and "value" not in it.fields for it in kinds):
        hint = "name a piece; to move several, write `draw N from PILE to PILE`"
        raise refuse("this is a number, and no piece in a pile has a `value`", hint)
    if isinstance(item, Known | Indexed):
        if not _can_pick_out_another(asm, item, kinds):
            mover.transfer(Sort(kinds).encode(asm, item), copies, item)
            return
        guard(asm, item)
    if isinstance(item, Ratio) and kinds and all(map(is_plain_number, kinds)):
        _transfer_number(mover, item, copies)
        return
    wanted = asm.copy(copies)
    pile = streams.of_pile(asm, "", mover.source.address, kinds, None)

    def take(matches: filters.Matcher, kind: Operand) -> None:
        with asm.when(wanted), asm.when(matches(asm, item, pile.item(kind))):
            taken = asm.compute(i.MIN, wanted, pile.copies(kind))
            mover.transfer(kind, taken, item)
            asm.emit(i.SUBTRACT, wanted, wanted, taken)

    for matches in (filters.is_alike, _names_another):
        pile.walk(partial(take, matches))
    asm.check(wanted, 0, 0, *_NO_SUCH_PIECE)


def _transfer_number(mover: Mover, item: Ratio, copies: Operand) -> None:
    """Where each kind is nothing but its number, that gives the kind with no search of the pile."""
    asm = mover.asm
    kind = scalars.among(asm, item, map(exact, mover.kinds), Fraction(0)).index
    asm.check(kind, 0, len(mover.kinds) - 1, *_NO_SUCH_PIECE)
    asm.check(copies, 0, asm.load(Region(1), asm.add(mover.source.address, kind)), *_NO_SUCH_PIECE)
    mover.transfer(kind, copies)


def _check_is_not_a_value(item: Compiled) -> None:
    if not isinstance(item, Known | Indexed | Ratio):
        raise scalars.not_single(item)
    if isinstance(item, Ratio) and item.was_a_piece:
        raise scalars.only_its_value()


def _from_wherever(mover: Mover, item: Compiled, copies: Operand) -> None:
    """For a statement that has no `from`."""
    asm = mover.asm
    frame = mover.frame
    hint = "say which pile, with `from`"
    if not isinstance(item, Slotted):
        raise refuse("only a piece that has marks can be moved with no `from`", hint)
    slot = marks.any_slot(frame, item)
    asm.check(slot, 1, limits.CELLS, "this piece has gone to a pile that has no marks", hint)
    pile = cell_of(asm, slot, layout.ITS_PILE)
    for name in (name for name, it in frame.game.piles.items() if it.has_slots):
        _, first, *others = frame.whole.memory_map.listed([name]).values
        with (
            asm.when(asm.compute(i.AT_MOST, first, pile)),
            asm.when(asm.compute(i.AT_MOST, pile, max([first, *others]))),
        ):
            mover.source = End.at(frame, name, pile)
            mover.transfer(Sort(mover.kinds).encode(asm, item), 1, item)


def _in_the_source_s_order(mover: Mover, pool: Stream) -> Stream:
    """Of those that are alike, the topmost."""
    frame = mover.frame
    asm = mover.asm
    row = mover.source.row
    assert row
    wanted = streams.collected(
        asm, pool, False, Sort(mover.kinds, is_slotted=streams.is_slotted(asm, pool))
    )
    left = asm.copy(wanted.size)
    found = Runs.allocated(asm, Sort(mover.kinds, is_slotted=True), row.capacity, True)
    found.clear(asm)
    done = Target()

    def look(piece: Compiled, _: Operand) -> None:
        assert isinstance(piece, Slotted)
        assert piece.slot is not None
        asm.jump_unless(left, done)
        frame.look_at(row, piece)
        piece = row.piece_in(asm, piece.slot)
        taken = Target()
        with (
            asm.counting(wanted.run_count) as run,
            asm.when(copies := asm.load(wanted.counts, run)),
        ):
            other = wanted.stream(asm).item(run)
            own = marks.any_slot(frame, other)
            is_it = either(
                asm,
                own,
                lambda: Ratio(asm.compute(i.EQUAL, own, piece.slot or 0)),
                lambda: Ratio(filters.is_alike(asm, piece, other)),
            )
            with asm.when(scalars.truth(asm, is_it)):
                asm.emit(i.PUT, wanted.counts, run, asm.subtract(copies, 1))
                asm.emit(i.SUBTRACT, left, left, 1)
                found.add(asm, piece, 1)
                asm.emit(i.JUMP, taken)
        asm.place(taken)

    streams.each(asm, row.slots(asm, row.size(asm)), look)
    asm.place(done)
    asm.check(left, 0, 0, *_NO_SUCH_PIECE)
    return found.stream(asm)


def _transfer_any(
    mover: Mover, what: Compiled, finds_source: bool = False, is_set_up: bool = False
) -> None:
    asm = mover.asm
    frame = mover.frame
    is_added = not mover.source.address and not finds_source

    def transfer(item: Compiled, copies: Operand) -> None:
        if is_added:
            mover.transfer(scalars.whole(asm, item), copies)
        else:
            (_from_wherever if finds_source else _transfer)(mover, item, copies)

    if not is_pool(what):
        transfer(_from_the_box(frame, what) if is_added else what, 1)
        return
    pool = streams.stream(asm, what)
    is_ordered = mover.destination.pile.is_ordered
    has_order = is_ordered and pool.length is not None and not is_set_up
    are_pieces = all(isinstance(it, Piece | Missing) for it in possible(asm, pool))
    if is_ordered and mover.source.pile.is_ordered and not has_order and are_pieces:
        pool = _in_the_source_s_order(mover, pool)
        has_order = True
    if is_added:
        pool = pool_functions.mapped(pool, lambda it: _from_the_box(frame, it))
    # The pool may be worked out from the pile that it leaves.
    moved = streams.collected(asm, pool, is_list=has_order).stream(asm)
    mover.begin_several(has_order)
    streams.each(asm, moved, transfer)
    mover.end_several()


def _brought(mover: Mover, what: Compiled, finds_source: bool = False) -> Compiled:
    """Move these pieces, and give them as they now are."""
    asm = mover.asm
    if not mover.destination.keeps_names:
        _transfer_any(mover, what, finds_source)
        return what
    arrivals = mover.note_arrivals(1, is_list=streams.stream(asm, what).length is not None)
    _transfer_any(mover, what, finds_source)
    if is_pool(what):
        return arrivals.stream(asm)
    assert isinstance(what, Known | Indexed | Ratio)
    tagged = asm.load(arrivals.codes, 0)
    if isinstance(what, Ratio) or not all(
        isinstance(it, Piece | Missing) or is_none(it) for it in entries_of(what)
    ):
        return what
    return Slotted(
        what.index if isinstance(what, Indexed) else 0,
        asm.catalogue.shared(entries_of(what)),
        tagged,
    )


def source_of(frame: Frame, node: Node) -> End:
    """A `pick` may be from the top of a pile."""
    is_part = syntax.called(node) == "top" and "top" not in frame.game.rules
    return End.named(frame, syntax.children(node)[0] if is_part else node)


def pick(frame: Frame, it: st.ChooseFrom, chosen: Compiled) -> Compiled:
    asm = frame.asm
    source = source_of(frame, it.source)
    destination = End.destination(frame, it.destination, it.to_bottom)
    mover = Mover(frame, source, destination, frame.seat_bit(frame.player("a choice")))
    if not mover.is_plain:
        return _brought(mover, chosen)
    sort = Sort(mover.kinds)
    streams.each(
        asm,
        streams.stream(asm, chosen),
        lambda piece, copies: mover.transfer(sort.encode(asm, piece), copies),
    )
    return chosen


def _add_die_by_die(frame: Frame, what: Node, destination: End) -> Target | None:
    """A short cut for the solver. Returns where it goes on, which is to be placed after the ordinary code.

    With each die put straight in the pile, it does not matter which were there before the roll.
    """
    asm = frame.asm
    if not is_a_roll(frame.game, what) or any(map(frame.game.may_roll, syntax.children(what))):
        return None
    if destination.row or destination.keeper:
        return None
    die, dice = syntax.children(what)
    if not isinstance(frame.game.constant(die, frame.scratch), Pool):
        return None
    ordinary = Target()
    again = Target()
    done = Target()
    asm.emit(i.JUMP_IF_EQUAL, ordinary, Region(r.COUNTS_ROLLS), 0)
    left = asm.copy(rolls.number_of_dice(asm, value(frame, dice)))
    asm.place(again)
    asm.emit(i.JUMP_IF_AT_MOST, done, left, 0)
    asm.emit(i.SUBTRACT, left, left, 1)
    _transfer_any(Mover(frame, End(), destination), value(frame, syntax.call("roll", die)))
    asm.emit(i.JUMP, again)
    asm.place(ordinary)
    return done


def move(frame: Frame, it: st.Move, informed: Operand) -> None:
    """`informed` are the seats that know what it asks for."""
    asm = frame.asm
    source = End.named(frame, it.source)
    destination = End.destination(frame, it.destination, it.to_bottom)
    mover = Mover(frame, source, destination, informed, ev.SET_UP if it.is_set_up else 0)
    if it.what is None or (it.what == it.source and source.row):
        mover.every_piece()
        return
    is_added = not it.source and not it.finds_source
    done = _add_die_by_die(frame, it.what, destination) if is_added and not it.is_set_up else None
    place = frame.game.place_in_pile(it.what)
    if place and place[0] == it.source:
        mover.how = layout.BY_PLACE
        frame = replace(frame, look_seers=ev.EVERYONE)  # the move shows whether it is a secret
    what = value(
        places.with_order(frame, it.what) if destination.pile.is_ordered else frame, it.what
    )
    name = it.what.name if isinstance(it.what, syntax.Name) else ""
    if (
        name in frame.scratch
        and name not in frame.bound
        and destination.keeps_names
        and not (is_added and is_pool(what))
    ):
        # A piece that is copied stays what its name means.
        is_new = asm.compute(i.EQUAL, marks.any_slot(frame, what), 0) if is_added else 1
        brought = _brought(mover, what, it.finds_source)
        with asm.when(is_new):
            frame.store(name, brought)
    else:
        _transfer_any(mover, what, it.finds_source, it.is_set_up)
    if done:
        asm.place(done)
