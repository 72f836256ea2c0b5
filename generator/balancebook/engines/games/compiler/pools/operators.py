"""Apply operators to values: beforehand where they are known, and piece by piece to pools."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    Emitted,
    Operand,
    Target,
)
from balancebook.engines.games.compiler.assembly.catalogue import is_plain_number
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs, elementwise, stream
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import sort_of, widest
from balancebook.engines.games.compiler.singles.tables import can_tabulate, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Indexed,
    Known,
    Ratio,
    Slotted,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language import syntax
from balancebook.language.evaluator import Evaluator
from balancebook.language.objects import Missing, Object, Piece
from balancebook.language.syntax import Node


def plainly(asm: Assembler, node: Node, parts: list[Compiled]) -> Compiled:
    """By the plain evaluator."""
    names = [str(n) for n in range(len(parts))]
    template = syntax.with_children(node, [syntax.Name(it) for it in names])

    def plain(*objects: Object) -> Object:
        return Evaluator(dict(zip(names, objects, strict=True)).__getitem__).evaluate(template)

    return tabulate(asm, template, plain, *parts)


def piece_by_piece(
    asm: Assembler, node: Node, in_play: Callable[..., Compiled], parts: list[Compiled]
) -> Compiled:
    conditions = 0
    match node:
        case syntax.Unary("not") | syntax.Conditional():
            conditions = 1
        case syntax.Binary("and" | "or"):
            conditions = 2

    def single(*given: Compiled) -> Compiled:
        items = [
            scalars.as_condition(asm, it) if n < conditions else it for n, it in enumerate(given)
        ]
        return plainly(asm, node, items) if can_tabulate(items) else in_play(*items)

    return (
        single(*parts)
        if all(isinstance(it, Known) for it in parts)
        else elementwise(asm, single, *parts)
    )


def negated(asm: Assembler, operand: Compiled) -> Compiled:
    def in_play(item: Compiled) -> Compiled:
        return Ratio(asm.compute(i.EQUAL, scalars.truth(asm, item), 0))

    return piece_by_piece(asm, syntax.Unary("not", syntax.Name("")), in_play, [operand])


def may_fail(asm: Assembler, pool: Compiled) -> bool:
    """Whether working out one of its items may meet a fault."""
    with asm.rehearsal(is_counted=False):
        items = stream(asm, pool)
        found: list[Compiled] = []
        items.walk(lambda cursor: found.append(items.item(cursor)))
        code = asm.code
    has_gaps = any(isinstance(it, Missing) for item in found for it in entries_of(item))
    return has_gaps or any(isinstance(it, Emitted) and it.op in (i.FAIL, i.CHECK) for it in code)


def lazily(asm: Assembler, function: Callable[..., Compiled], values: list[Compiled]) -> Compiled:
    """Piece by piece. The function is given a way to work out each item, and uses those that it needs."""
    parts = {n: stream(asm, it) for n, it in enumerate(values) if is_pool(it)}

    def part(place: int, cursor: Cursor) -> Compiled:
        return parts[place].item(cursor) if place in parts else values[place]

    def item(cursor: Cursor) -> Compiled:
        asm.step()
        return function(*(partial(part, n, cursor) for n in range(len(values))))

    found = streams.paired(asm, list(parts.values()))
    return replace(found, item=item, is_distinct=False, is_fixed=False)


def _both(asm: Assembler, word: str, left: Compiled, right: Compiled) -> Compiled:
    def in_play(*items: Compiled) -> Compiled:
        a, b = (asm.compute(i.UNEQUAL, scalars.truth(asm, it), 0) for it in items)
        return Ratio(asm.compute(i.MIN if word == "and" else i.MAX, a, b))

    if is_pool(right) and may_fail(asm, right):
        return lazily(asm, lambda one, other: logic(asm, word, one(), other), [left, right])
    return piece_by_piece(
        asm, syntax.Binary(word, syntax.Name(""), syntax.Name("")), in_play, [left, right]
    )


def logic(
    asm: Assembler, word: str, left: Compiled, right_side: Callable[[], Compiled]
) -> Compiled:
    settled = int(word == "or")
    if not is_pool(left):
        test = scalars.truth(asm, left)
        if isinstance(test, int) and isinstance(left, Known) and bool(test) == settled:
            return Known(Fraction(settled))
        start = len(asm.code)
        result = asm.copy(settled)
        asm.emit(i.JUMP_IF_UNEQUAL if settled else i.JUMP_IF_EQUAL, done := Target(), test, 0)
        right = right_side()
        if not is_pool(right) and not (isinstance(left, Known) and isinstance(right, Known)):
            asm.emit(i.UNEQUAL, result, scalars.truth(asm, right), 0)
            asm.place(done)
            return Ratio(result)
        del asm.code[start : start + 2]  # a pool is needed whatever the left side is
        return _both(asm, word, left, right)
    return _both(asm, word, left, right_side())


def either(
    asm: Assembler, test: Operand, then: Callable[[], Compiled], otherwise: Callable[[], Compiled]
) -> Compiled:
    """Only the side that is wanted runs."""
    second = Target()
    keep_first = Target()
    done = Target()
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


def _holder_for(asm: Assembler, *sides: Compiled) -> tuple[Compiled, Callable[[Compiled], None]]:
    if all(isinstance(it, Known | Indexed) for it in sides) and len(set(map(is_pool, sides))) == 1:
        index = asm.cell()
        starts = {id(sides[1]): len(entries_of(sides[0])), id(sides[0]): 0}

        tagged = asm.cell() if any(isinstance(it, Slotted) for it in sides) else None

        def keep_index(side: Compiled) -> None:
            asm.emit(i.ADD, index, side.index if isinstance(side, Indexed) else 0, starts[id(side)])
            if tagged:
                asm.emit(i.MOVE, tagged, side.tagged if isinstance(side, Slotted) else 0)

        entries = asm.catalogue.shared(it for side in sides for it in entries_of(side))
        return Slotted(index, entries, tagged) if tagged else Indexed(index, entries), keep_index
    if all(isinstance(it, Ratio) or scalars.is_none(it) for it in sides):
        if (seat := widest(asm, [sort_of(asm, it) for it in sides])).may_be_none:
            cell = asm.cell()
            return seat.decode(asm, cell), lambda side: asm.emit(
                i.MOVE, cell, seat.encode(asm, side)
            )
    with asm.rehearsal():
        if any(map(is_pool, sides)):
            parts = [stream(asm, it) for it in sides]
            sort = widest(asm, [streams.item_sort(asm, it) for it in parts])
        else:
            numbers = [scalars.number(asm, it) for it in sides]
    if not any(map(is_pool, sides)):
        slot = scalars.Accumulator(asm, numbers)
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
        asm,
        sort,
        max(it.capacity for it in parts),
        all(it.length is not None for it in parts),
        any(map(streams.has_an_order, parts)),
    )
    return runs.stream(asm), lambda side: runs.fill(asm, stream(asm, side))
