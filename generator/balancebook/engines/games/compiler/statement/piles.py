"""Compile the statements that move and show pieces."""

from fractions import Fraction
from functools import partial
from itertools import pairwise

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
from balancebook.engines.games.compiler.expression.expressions import value
from balancebook.engines.games.compiler.names.frame import Frame
from balancebook.engines.games.compiler.pools import filters, pool_functions, rolls, streams
from balancebook.engines.games.compiler.pools.streams import Runs
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.tables import guard, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.games.rules import statements as st
from balancebook.engines.games.rules.readings import is_a_roll
from balancebook.language import syntax
from balancebook.language.objects import Missing, Object, Piece, Pool, exact
from balancebook.language.syntax import Node

BOX = 0
_NO_SUCH_PIECE = (
    "the pile has no such piece to move",
    "test for it first with `in`; to move several pieces, write `draw N from PILE to PILE`",
)


def place_of_pile(frame: Frame, node: Node) -> Operand:
    """The address of a pile that a statement names."""
    name = st.pile_name(node)
    piles = [it for it in frame.game.declared if frame.game.pile(it)]
    if name not in piles or (isinstance(node, syntax.Name) and not frame.is_declared(name)):
        hint = "name the pile alone, and put any condition after `where`"
        if name in frame.game.outer and name not in frame.game.declared:
            hint = f'a component never changes, so declare a pile of it: `table.pile = {{ holds = "{name}" }}`'
        elif name in frame.game.declared:
            hint = f"for a number write `{name} += 1`; for pieces declare it as `{name} = {{}}`"
        elif name:
            hint = suggest(name, piles) or "declare one, as in `player.hand = {}`"
        raise refuse(f"`{name}` is not a pile" if name else "expected the name of a pile", hint)
    if isinstance(node, syntax.Field):
        frame.check_personal(name)
        return frame.whole.memory_map.address(frame.asm, name, frame.seat(value(frame, node.owner)))
    return frame.whole.memory_map.address(frame.asm, name, frame.owner(name))


def draw(frame: Frame, it: st.Draw) -> None:
    asm = frame.asm
    kinds = frame.whole.memory_map.kinds
    source = place_of_pile(frame, it.source)
    destination = place_of_pile(frame, it.destination)
    refill = it.refill and place_of_pile(frame, it.refill)
    count = scalars.count(asm, value(frame, it.count), "draw") if it.count else 1
    drawn = Runs.allocated(asm, Sort(kinds), count if isinstance(count, int) else len(kinds), False)
    if it.name and it.count:
        drawn.clear(asm)
    empty = Target()
    kind = asm.cell()

    def once(cursor: object) -> None:
        if refill:
            with asm.when(asm.compute(i.EQUAL, asm.load(Region(0), source), 0)):
                asm.emit(i.TRANSFER_ALL, refill, source)
        size = asm.load(Region(0), source)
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
            asm.jump_unless(size, empty)
        asm.emit(i.DRAW, kind, Region(0), source, len(kinds), LIVE)
        asm.emit(i.TRANSFER, source, destination, kind, 1)
        if it.name and it.count:
            drawn.add(asm, Indexed(kind, kinds), 1)

    if count == 1:
        once(0)
    else:
        streams.counter(asm, count)(once)
    asm.place(empty)
    if it.name:
        frame.store(it.name, drawn.stream(asm) if it.count else Indexed(kind, kinds))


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


def _can_pick_out_another(asm: Assembler, item: Compiled, kinds: Entries) -> bool:
    with asm.rehearsal():
        return filters.picks_out(asm, item, Indexed(asm.cell(), kinds)) != 0


def _transfer(
    frame: Frame, item: Compiled, copies: Operand, source: Operand, destination: Operand
) -> None:
    """A piece moves itself. Failing that, a name or a number moves the first pieces that have it."""
    asm = frame.asm
    kinds = frame.whole.memory_map.kinds
    _check_is_not_a_value(item)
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
            asm.emit(i.TRANSFER, source, destination, Sort(kinds).encode(asm, item), copies)
            return
        guard(asm, item)
    if isinstance(item, Ratio) and kinds and all(map(is_plain_number, kinds)):
        _transfer_number(frame, item, copies, source, destination)
        return
    wanted = asm.copy(copies)
    pile = streams.of_pile(asm, "", source, kinds, None)

    def take(matches: filters.Matcher, kind: Operand) -> None:
        with asm.when(wanted), asm.when(matches(asm, item, pile.item(kind))):
            taken = asm.compute(i.MIN, wanted, pile.copies(kind))
            asm.emit(i.TRANSFER, source, destination, kind, taken)
            asm.emit(i.SUBTRACT, wanted, wanted, taken)

    for matches in (filters.is_alike, filters.picks_out):
        pile.walk(partial(take, matches))
    asm.check(wanted, 0, 0, *_NO_SUCH_PIECE)


def _transfer_number(
    frame: Frame, item: Ratio, copies: Operand, source: Operand, destination: Operand
) -> None:
    """Where each kind is nothing but its number, that gives the kind with no search of the pile."""
    asm = frame.asm
    kinds = frame.whole.memory_map.kinds
    kind = scalars.among(asm, item, map(exact, kinds), Fraction(0)).index
    asm.check(kind, 0, len(kinds) - 1, *_NO_SUCH_PIECE)
    asm.check(copies, 0, asm.load(Region(1), asm.add(source, kind)), *_NO_SUCH_PIECE)
    asm.emit(i.TRANSFER, source, destination, kind, copies)


def _check_is_not_a_value(item: Compiled) -> None:
    if not isinstance(item, Known | Indexed | Ratio):
        raise scalars.not_single(item)
    if isinstance(item, Ratio) and item.was_a_piece:
        raise scalars.only_its_value()


def _transfer_any(frame: Frame, what: Compiled, source: Operand, destination: Operand) -> None:
    asm = frame.asm
    if source == BOX and not is_pool(what):
        asm.emit(i.TRANSFER, BOX, destination, scalars.whole(asm, _from_the_box(frame, what)), 1)
    elif source == BOX:
        kinds = pool_functions.mapped(
            streams.stream(asm, what), lambda it: _from_the_box(frame, it)
        )
        added = streams.collected(asm, kinds, is_list=False).stream(asm)
        streams.each(
            asm,
            added,
            lambda kind, n: asm.emit(i.TRANSFER, BOX, destination, scalars.whole(asm, kind), n),
        )
    elif is_pool(what):
        # The pool may be worked out from the pile that it leaves.
        moved = streams.collected(asm, streams.stream(asm, what), is_list=False).stream(asm)
        streams.each(
            asm, moved, lambda item, copies: _transfer(frame, item, copies, source, destination)
        )
    else:
        _transfer(frame, what, 1, source, destination)


def pick(frame: Frame, chosen: Compiled, source: Operand, destination: Operand) -> None:
    asm = frame.asm
    sort = Sort(frame.whole.memory_map.kinds)
    streams.each(
        asm,
        streams.stream(asm, chosen),
        lambda piece, copies: asm.emit(
            i.TRANSFER, source, destination, sort.encode(asm, piece), copies
        ),
    )


def _add_die_by_die(frame: Frame, what: Node, destination: Operand) -> Target | None:
    """A short cut for the solver. Returns where it goes on, which is to be placed after the ordinary code.

    With each die put straight in the pile, it does not matter which were there before the roll.
    """
    asm = frame.asm
    if not is_a_roll(frame.game, what) or any(map(frame.game.may_roll, syntax.children(what))):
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
    _transfer_any(frame, value(frame, syntax.call("roll", die)), BOX, destination)
    asm.emit(i.JUMP, again)
    asm.place(ordinary)
    return done


def move(frame: Frame, it: st.Move) -> None:
    source, destination = (
        place_of_pile(frame, pile) if pile else BOX for pile in (it.source, it.destination)
    )
    if it.what is None:
        frame.asm.emit(i.TRANSFER_ALL, source, destination)
        return
    done = None if it.source else _add_die_by_die(frame, it.what, destination)
    _transfer_any(frame, value(frame, it.what), source, destination)
    if done:
        frame.asm.place(done)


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
    pile = place_of_pile(frame, it.pile)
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
    asm.emit(i.SHOW, pile, seers)


def pass_on(frame: Frame, it: st.PassPile) -> None:
    asm = frame.asm
    game = frame.game
    personal = [
        name for name, declared in game.declared.items() if declared.is_personal and game.pile(name)
    ]
    if it.name not in personal:
        raise refuse(
            f"`{it.name}` is not a pile that each player has",
            suggest(it.name, personal) or "declare it under `player`",
        )
    first, step = frame.whole.memory_map.places[it.name]
    piles = [Region(first + step * n) for n in range(game.players)]
    for one, other in pairwise(piles[::-1] if it.direction == "left" else piles):
        asm.emit(i.SWAP, one.address, other.address)
    event = ev.PASSED + ev.NAME_STEP * asm.catalogue.label(it.name)
    asm.emit(i.NOTE, event, ev.EVERYONE, 0, 1 if it.direction == "left" else -1, NOWHERE)
    for pile in piles:
        if (seers := frame.whole.memory_map.memory[pile.address + layout.SEERS]) not in (
            0,
            ev.EVERYONE,
        ):
            asm.emit(i.SHOW, pile.address, seers)
