"""Compile an expression to a value."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from balancebook.core.cell_text import is_amount
from balancebook.core.errors import closest, excerpt, refuse, suggest
from balancebook.engines.games.compiler import (
    filters,
    groups,
    pool_functions,
    rolls,
    scalars,
    streams,
)
from balancebook.engines.games.compiler.assembler import Assembler, Label, Operand, Table
from balancebook.engines.games.compiler.catalogue import is_plain_number
from balancebook.engines.games.compiler.frame import Frame
from balancebook.engines.games.compiler.sorts import sort_of, widest
from balancebook.engines.games.compiler.streams import Runs, elementwise, stream
from balancebook.engines.games.compiler.tables import can_tabulate, load_whole, tabulate
from balancebook.engines.games.compiler.values import (
    Group,
    Indexed,
    Known,
    Number,
    Stream,
    Value,
    entries_of,
    is_pool,
)
from balancebook.engines.games.machine import instructions as i
from balancebook.language import arithmetic, builtins, pools, syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.functions import FUNCTIONS
from balancebook.language.objects import Lookup, Missing, Object, Piece, Pool, field_among
from balancebook.language.syntax import Node

_MOST_NOTICED = 200


def value(frame: Frame, node: Node) -> Value:
    asm = frame.asm
    asm.step()
    match node:
        case syntax.Constant(constant):
            return Known(constant)
        case syntax.Name(name):
            return frame.look_up(name)
        case syntax.Field():
            return _field(frame, node)
        case syntax.Call():
            return _call(frame, node)
        case syntax.Binary("and" | "or"):
            return _logic(
                asm, node.operator, value(frame, node.left), partial(value, frame, node.right)
            )
        case syntax.Comparison(signs, operands):
            return _chain(frame, value(frame, operands[0]), signs, operands[1:])
        case syntax.Conditional():
            return _conditional(frame, node)
    parts = [value(frame, it) for it in syntax.children(node)]
    match node:
        case syntax.Binary(sign):
            return _piece_by_piece(asm, node, partial(scalars.calculate, asm, sign), parts)
        case syntax.Unary("not"):
            return _negated(asm, parts[0])
        case syntax.Unary(sign):
            return _piece_by_piece(
                asm, node, partial(scalars.calculate, asm, sign, Number(0)), parts
            )
        case syntax.Span():
            first, last, step = (scalars.whole(asm, it) for it in parts)
            if isinstance(first, int) and isinstance(last, int) and last - first < _MOST_NOTICED:
                frame.whole.learned.notice(map(Fraction, range(first, last + 1)))
            return streams.span(asm, first, last, step)
    if all(isinstance(it, Known) for it in parts):
        return _plainly(asm, node, parts)
    if any(map(is_pool, parts)):
        raise refuse(
            "a list that is worked out in play holds only single things", "write `join(a, b)`"
        )
    items = Runs.allocated(asm, widest(asm, [sort_of(asm, it) for it in parts]), len(parts), True)
    items.clear(asm)
    for part in parts:
        items.add(asm, part, 1)
    return items.stream(asm, _origin(frame, node))


def condition(frame: Frame, node: Node) -> Operand:
    return scalars.truth(frame.asm, value(frame, node))


def _plainly(asm: Assembler, node: Node, parts: list[Value]) -> Value:
    """By the plain evaluator."""
    names = [str(n) for n in range(len(parts))]
    template = syntax.with_children(node, [syntax.Name(it) for it in names])

    def plain(*objects: Object) -> Object:
        return Evaluator(dict(zip(names, objects, strict=True)).__getitem__).evaluate(template)

    return tabulate(asm, template, plain, *parts)


def _piece_by_piece(
    asm: Assembler, node: Node, in_play: Callable[..., Value], parts: list[Value]
) -> Value:
    def single(*items: Value) -> Value:
        return _plainly(asm, node, list(items)) if can_tabulate(items) else in_play(*items)

    return (
        single(*parts)
        if all(isinstance(it, Known) for it in parts)
        else elementwise(asm, single, *parts)
    )


def _negated(asm: Assembler, operand: Value) -> Value:
    def in_play(item: Value) -> Value:
        return Number(asm.compute(i.EQUAL, scalars.truth(asm, item), 0))

    return _piece_by_piece(asm, syntax.Unary("not", syntax.Name("")), in_play, [operand])


def _both(asm: Assembler, word: str, left: Value, right: Value) -> Value:
    def in_play(*items: Value) -> Value:
        a, b = (asm.compute(i.UNEQUAL, scalars.truth(asm, it), 0) for it in items)
        return Number(asm.compute(i.MIN if word == "and" else i.MAX, a, b))

    return _piece_by_piece(
        asm, syntax.Binary(word, syntax.Name(""), syntax.Name("")), in_play, [left, right]
    )


def _chain(frame: Frame, left: Value, signs: tuple[str, ...], operands: tuple[Node, ...]) -> Value:
    """As with `and`, nothing is worked out after a link that fails."""
    right = value(frame, operands[0])
    link = _compared(frame, signs[0], left, right)
    if len(signs) == 1:
        return link
    return _logic(frame.asm, "and", link, partial(_chain, frame, right, signs[1:], operands[1:]))


def _logic(asm: Assembler, word: str, left: Value, right_side: Callable[[], Value]) -> Value:
    settled = int(word == "or")
    if not is_pool(left):
        test = scalars.truth(asm, left)
        if isinstance(test, int) and isinstance(left, Known) and bool(test) == settled:
            return Known(Fraction(settled))
        start = len(asm.code)
        result = asm.copy(settled)
        asm.emit(i.JUMP_IF_UNEQUAL if settled else i.JUMP_IF_EQUAL, done := Label(), test, 0)
        right = right_side()
        if not is_pool(right) and not (isinstance(left, Known) and isinstance(right, Known)):
            asm.emit(i.UNEQUAL, result, scalars.truth(asm, right), 0)
            asm.place(done)
            return Number(result)
        del asm.code[start : start + 2]  # a pool is needed whatever the left side is
        return _both(asm, word, left, right)
    return _both(asm, word, left, right_side())


def either(
    asm: Assembler, test: Operand, then: Callable[[], Value], otherwise: Callable[[], Value]
) -> Value:
    """Only the side that is wanted runs."""
    second, keep_first, done = Label(), Label(), Label()
    asm.jump_unless(test, second)
    one = then()
    asm.emit(i.JUMP, keep_first)
    asm.place(second)
    other = otherwise()
    result, keep = _holder_for(asm, one, other)
    keep(other)
    asm.emit(i.JUMP, done)
    asm.place(keep_first)
    keep(one)
    asm.place(done)
    return result


def _holder_for(asm: Assembler, *sides: Value) -> tuple[Value, Callable[[Value], None]]:
    if all(isinstance(it, Known | Indexed) for it in sides) and len(set(map(is_pool, sides))) == 1:
        index, starts = asm.cell(), {id(sides[1]): len(entries_of(sides[0])), id(sides[0]): 0}

        def keep_index(side: Value) -> None:
            asm.emit(i.ADD, index, side.index if isinstance(side, Indexed) else 0, starts[id(side)])

        return Indexed(
            index, asm.catalogue.shared(it for side in sides for it in entries_of(side))
        ), keep_index
    with asm.rehearsal():
        if any(map(is_pool, sides)):
            parts = [stream(asm, it) for it in sides]
            sort = widest(asm, [streams.item_sort(asm, it) for it in parts])
        else:
            numbers = [scalars.number(asm, it) for it in sides]
    if not any(map(is_pool, sides)):
        slot = scalars.Slot(asm, numbers)
        has_pieces = any(
            not is_plain_number(it)
            for side in sides
            for it in entries_of(side)
            if isinstance(it, Piece)
        )
        result = replace(
            slot.value,
            is_seat=all(it.is_seat for it in numbers),
            was_a_piece=has_pieces or any(it.was_a_piece for it in numbers),
        )
        return result, lambda side: slot.put(scalars.number(asm, side))
    if not all(map(is_pool, sides)):
        raise refuse(
            "one side of this `if` is a pool, and the other is not",
            "make both pools, as with `[x]` or `[]`",
        )
    runs = Runs.allocated(
        asm, sort, max(it.capacity for it in parts), all(it.length is not None for it in parts)
    )
    return runs.stream(asm), lambda side: runs.fill(asm, stream(asm, side))


def _conditional(frame: Frame, node: syntax.Conditional) -> Value:
    asm, test = frame.asm, value(frame, node.test)
    then, otherwise = (partial(value, frame, it) for it in (node.then, node.otherwise))
    if is_pool(test):

        def in_play(item: Value, one: Value, other: Value) -> Value:
            return either(asm, scalars.truth(asm, item), lambda: one, lambda: other)

        return _piece_by_piece(asm, node, in_play, [test, then(), otherwise()])
    holds = scalars.truth(asm, test)
    if isinstance(holds, int):
        return then() if holds else otherwise()
    return _made_by(frame, node, either(asm, holds, then, otherwise))


def _check_text(frame: Frame, written: Value, other: Value) -> None:
    """Warn of text that no piece has, which would quietly never match."""
    if not isinstance(written, Known) or (isinstance(other, Known) and not is_pool(other)):
        return
    items = [it for it, _ in written.obj.runs] if isinstance(written.obj, Pool) else [written.obj]
    if not (texts := [it for it in items if type(it) is str]):
        return
    asm = frame.asm
    with asm.rehearsal():
        entries = [
            it for sample in streams.samples(asm, stream(asm, other)) for it in entries_of(sample)
        ]
    known = {
        it.label if isinstance(it, Piece) else it for it in entries if isinstance(it, Piece | str)
    }
    are_pieces = any(isinstance(it, Piece) for it in entries)
    for text in texts:
        if known and text and text not in known and not (are_pieces and asm.catalogue.named(text)):
            hint = suggest(text, sorted(known - {""}))
            if are_pieces and not closest(text, known):
                for piece in (it for it in entries if isinstance(it, Piece)):
                    hint = next(
                        (
                            f"compare its field, as in `card.{f} == '{text}'`"
                            for f, it in piece.fields.items()
                            if it == text
                        ),
                        hint,
                    )
            problem = asm.at.problem(f"nothing here is ever `{excerpt(text)}`", hint)
            frame.whole.slips.setdefault(text, (problem, closest(text, known, cutoff=0.8) or ""))


def _equal(asm: Assembler, left: Value, right: Value) -> Value:
    for name, piece in ((left, right), (right, left)):
        # Rules may name hundreds of pieces, and the evaluator would try each name on every one.
        if isinstance(name, Known) and type(name.obj) is str and isinstance(piece, Indexed):
            if not is_amount(name.obj) and all(isinstance(it, Piece) for it in piece.entries):
                matches = (it.label == name.obj for it in piece.entries if isinstance(it, Piece))
                return Number(asm.load(Table(tuple(map(int, matches))), piece.index))
    has_pieces = all(
        any(isinstance(it, Piece) for it in entries_of(side)) for side in (left, right)
    )
    if can_tabulate([left, right]) and not has_pieces:
        return _plainly(asm, syntax.Comparison(("==",), ()), [left, right])
    return Number(scalars.equal(asm, left, right))


def _compared(frame: Frame, sign: str, left: Value, right: Value) -> Value:
    asm, node = frame.asm, syntax.Comparison((sign,), ())
    if sign not in ("==", "!=", *syntax.MEMBERSHIP):
        return _piece_by_piece(
            asm, node, lambda a, b: Number(scalars.order(asm, sign, a, b)), [left, right]
        )
    _check_text(frame, left, right)
    _check_text(frame, right, left)
    if isinstance(left, Known) and isinstance(right, Known):
        if not isinstance(plain := _plainly(asm, node, [left, right]), Known) or not isinstance(
            plain.obj, Missing
        ):
            return plain
    if sign in syntax.MEMBERSHIP:
        if isinstance(right, Known) and isinstance(right.obj, Lookup):
            right = tabulate(asm, "keys", lambda it: Pool.listing(it.entries), right)
        if not is_pool(right):
            raise refuse("`in` needs a pool or a list", "write `x in [1, 2]`, or `==`")
        members = stream(asm, right)

        def is_member(item: Value) -> Value:
            return Number(
                pool_functions.any_of(
                    asm, members, lambda it: scalars.truth(asm, _equal(asm, item, it))
                )
            )

        found = elementwise(asm, is_member, left)
    else:
        found = elementwise(asm, partial(_equal, asm), left, right)
    return _negated(asm, found) if sign in ("!=", "not in") else found


def _piece_field(asm: Assembler, owner: Value, name: str) -> Value:
    """A pile may mix components, so a field that only some of its pieces have is 0 in the others."""
    is_shared = any(
        isinstance(it, Piece) and field_among(name, it.fields) for it in entries_of(owner)
    )

    def field(obj: Object) -> Object:
        if isinstance(obj, Fraction) and (name == "value" or is_shared):
            return obj if name == "value" else Fraction(0)
        if is_shared and isinstance(obj, Piece) and not field_among(name, obj.fields):
            return Fraction(0)
        return pools.field_of(obj, name)

    return tabulate(asm, ("field", name, is_shared), field, owner)


def _field(frame: Frame, node: syntax.Field) -> Value:
    asm, name, owner = frame.asm, node.name, value(frame, node.owner)
    origin = (
        frame.me
        if isinstance(owner, Number) and owner.top == frame.me
        else _origin(frame, node.owner)
    )

    def single(item: Value) -> Value:
        if isinstance(item, Group):
            if name not in item.fields:
                raise refuse(f"a group has no field `{name}`", suggest(name, item.fields))
            return item.fields[name]()
        entries = entries_of(item)
        is_a_seat = name in frame.game.declared or (name == "won" and frame.is_ask)
        if isinstance(item, Known | Indexed) and not (
            is_a_seat and entries and all(isinstance(it, Fraction | Missing) for it in entries)
        ):
            found = _piece_field(asm, item, name)
            if entries_of(found) and all(
                isinstance(it, Missing) and it.is_mistake for it in entries_of(found)
            ):
                load_whole(asm, found)
            return found
        if name == "value" and not is_a_seat:
            return item
        if name == "won" and frame.is_ask and name not in frame.game.declared:
            return frame.has_won(frame.seat(item))
        if isinstance(item, Number) and item.was_a_piece and not is_a_seat:
            raise scalars.only_its_value()
        frame.check_personal(name)
        return frame.declared(name, frame.seat(item), origin)

    if isinstance(owner, Known) and isinstance(owner.obj, Pool):
        if all(isinstance(it, Piece) for it, _ in owner.obj.runs):
            return single(owner)
    found = elementwise(asm, single, owner)
    if is_pool(owner) and any(map(is_pool, streams.samples(asm, stream(asm, found)))):
        return streams.flattened(asm, stream(asm, found), _origin(frame, node))
    return found


def _origin(frame: Frame, node: Node) -> Hashable:
    """Equal wherever one expression is sure to give one pool."""
    return object() if frame.game.may_roll(node) else (node, frame.token, frame.me)


def _made_by(frame: Frame, node: Node, found: Value) -> Value:
    """A pool that this expression builds pairs up with the same expression written again."""
    return replace(found, origin=_origin(frame, node)) if isinstance(found, Stream) else found


def _get(asm: Assembler, table: Value, key: Value, default: Value | None = None) -> Value:
    found = pool_functions.looked_up(asm, "get", builtins.get, table, key)
    if default is None or not all(isinstance(it, Lookup) for it in entries_of(table)):
        return found
    entries = entries_of(found)
    if isinstance(found, Known):
        return default if isinstance(found.obj, Missing) else found
    assert isinstance(found, Indexed)
    has_it = asm.catalogue.shared(
        arithmetic.FALSE if isinstance(it, Missing) else arithmetic.TRUE for it in entries
    )
    if isinstance(default, Known):
        return Indexed(
            found.index,
            asm.catalogue.shared(default.obj if isinstance(it, Missing) else it for it in entries),
        )
    if all(isinstance(it, Missing) for it in entries):
        return default
    return either(
        asm, load_whole(asm, Indexed(found.index, has_it)), lambda: found, lambda: default
    )


def _roll(frame: Frame, die: Node, dice: Node | None = None) -> Value:
    asm, seers = frame.asm, frame.roll_seers
    if seers is None:
        raise refuse(
            "nothing can be rolled here",
            "roll in a statement before it, as in `n = roll(d6)`, and use `n`",
        )
    maker = "" if syntax.called(die) in frame.game.rules else syntax.called(die)
    if maker == "trial":
        roller = rolls.Roller(partial(value, frame, syntax.children(die)[0]))
    elif maker == "d" and not isinstance(sides := value(frame, syntax.children(die)[0]), Known):
        roller = rolls.numbered_die(asm, sides, seers)
    else:
        faces = value(frame, die)
        if not is_pool(faces) and not any(isinstance(it, Missing) for it in entries_of(faces)):
            raise refuse(
                "`roll` needs a die or a pool",
                "write `roll(d6)`, `roll(d6, 2)` or `roll(d(sides))`",
            )
        if (
            isinstance(faces, Known)
            and isinstance(faces.obj, Pool)
            and len(faces.obj.runs) <= _MOST_NOTICED
        ):
            frame.whole.learned.notice(it for it, _ in faces.obj.runs)
        roller = rolls.die_of(asm, faces, seers)
    return rolls.roll(asm, roller, value(frame, dice) if dice else None)


def _call(frame: Frame, node: syntax.Call) -> Value:
    asm, name = frame.asm, syntax.called(node)
    if name == "roll" and name not in frame.game.rules:
        return _roll(frame, *node.arguments)
    if name == "trial" and name not in frame.game.rules:
        raise refuse("a `trial` can only be rolled", "write `roll(trial(…), 3)`")
    parts = [value(frame, it) for it in node.arguments]
    if rule := frame.game.rules.get(name):
        assert rule.formula
        bound = dict(zip(rule.parameters, parts, strict=True))
        return value(replace(frame, scratch=frozenset(), bound=bound, token=object()), rule.formula)
    if name == "seat":

        def wrapped(item: Value) -> Value:
            place = asm.compute(
                i.REMAINDER, asm.subtract(scalars.whole(asm, item), 1), frame.game.players
            )
            return Number(asm.add(place, 1), is_seat=True)

        return elementwise(asm, wrapped, parts[0])
    function = FUNCTIONS[name]
    if function.is_elementwise and not (function.reducer and len(parts) == 1):
        return _piece_by_piece(
            asm, node, lambda *items: scalars.function(asm, name, list(items)), parts
        )
    is_look_up = function.is_look_up and not all(isinstance(it, Known) for it in parts)
    if (
        can_tabulate(parts)
        and not is_look_up
        and (
            function.needs_chance
            or name == "d"
            or function.reducer
            or all(isinstance(it, Known) for it in parts)
        )
    ):
        return _plainly(asm, node, parts)
    return _pool_function(frame, node, parts)


def _pool_function(frame: Frame, node: syntax.Call, parts: list[Value]) -> Value:
    asm, name, (first, *others) = frame.asm, syntax.called(node), parts
    match name:
        case "nth":
            return pool_functions.nth(asm, first, others[0])
        case "get":
            return elementwise(asm, lambda key: _get(asm, first, key, *others[1:]), others[0])
        case "piece":
            return pool_functions.piece(asm, first, others[0])
        case "d" | "explode" | "again" | "reroll":
            raise refuse(
                f"`{name}` needs a die and numbers that do not change in play",
                "use params, or roll in a loop of your own",
            )
    pool = stream(asm, first)
    match name:
        case "sum":
            return pool_functions.total(asm, pool)
        case "mean" | "count" | "size":
            reduce: Callable[..., Value] = getattr(pool_functions, name)
            return reduce(asm, pool)
        case "min" | "max":
            return pool_functions.extreme(asm, pool, name)
        case "highest" | "lowest":
            kept = pool_functions.first_sorted(asm, pool, others[0], name == "highest")
            return _made_by(frame, node, kept)
        case "join":
            return pool_functions.join(asm, [pool, *(stream(asm, it) for it in others)])
        case "only":
            return filters.only(asm, pool, others[0], _origin(frame, node))
        case "without":
            return filters.without(asm, pool, stream(asm, others[0]), _origin(frame, node))
        case "distinct":
            return groups.distinct(asm, pool)
        case "groups":
            return groups.groups(asm, pool, others[0] if others else None, _origin(frame, node))
    found = (groups.sets if name in ("sets", "largest_set") else groups.runs)(
        asm, pool, _origin(frame, node)
    )
    return found if name in ("sets", "runs") else groups.largest(asm, found)


def place_of_pile(frame: Frame, node: Node) -> Operand:
    """The address of a pile that a statement names."""
    name = node.name if isinstance(node, syntax.Name | syntax.Field) else ""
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
        return frame.whole.layout.address(frame.asm, name, frame.seat(value(frame, node.owner)))
    return frame.whole.layout.address(frame.asm, name, frame.owner(name))
