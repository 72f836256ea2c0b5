"""The functions that take a whole pool. Each emits the code for what `language.pools` does."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from functools import partial

from balancebook.core import words
from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand, Target
from balancebook.engines.games.compiler.pools import streams, tallies
from balancebook.engines.games.compiler.pools.operators import either
from balancebook.engines.games.compiler.pools.streams import Body, Runs, collected, each, stream
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.tables import can_tabulate, load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Nested,
    Ratio,
    Stream,
    entries_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.language import objects
from balancebook.language.objects import Lookup, Missing, Object, Piece
from balancebook.language.operations import arithmetic, builtins, filters, pools


def _slot_for(asm: Assembler, pool: Stream) -> scalars.Accumulator:
    with asm.rehearsal():
        numbers = [scalars.number(asm, it) for it in streams.samples(asm, pool)]
    slot = scalars.Accumulator(asm, numbers)
    slot.put(Ratio(0))
    return slot


def mapped(pool: Stream, change: Callable[[Compiled], Compiled]) -> Stream:
    return replace(pool, item=lambda cursor: change(pool.item(cursor)), is_distinct=False)


def total(asm: Assembler, pool: Stream) -> Ratio:
    if found := tallies.total(asm, pool):
        return found
    slot = _slot_for(asm, pool)

    def add(item: Compiled, copies: Operand) -> None:
        part = scalars.multiply(asm, scalars.number(asm, item), Ratio(copies))
        slot.put(scalars.combine(asm, i.ADD, slot.value, part))

    each(asm, pool, add)
    return slot.value


def size(asm: Assembler, pool: Stream) -> Ratio:
    if pool.size is not None:
        return Ratio(pool.size)
    return total(asm, replace(pool, item=lambda cursor: Ratio(1)))


def count(asm: Assembler, pool: Stream) -> Ratio:
    return total(
        asm, mapped(pool, lambda it: Ratio(asm.compute(i.UNEQUAL, scalars.truth(asm, it), 0)))
    )


def mean(asm: Assembler, pool: Stream) -> Ratio:
    return scalars.divide(asm, total(asm, pool), Ratio(asm.compute(i.MAX, size(asm, pool).top, 1)))


def check_has_any(asm: Assembler, size: Operand, name: str) -> None:
    hint = f"guard it, as in `{name}(pool) if size(pool) else 0`"
    asm.check(size, 1, limits.NUMBER, f"`{name}` of an empty pool", hint)


def extreme(asm: Assembler, pool: Stream, name: str) -> Ratio:
    slot = _slot_for(asm, pool)
    has_any = asm.copy(0)

    def compare(item: Compiled, copies: Operand) -> None:
        found = scalars.number(asm, item)
        is_better = scalars.order(asm, "<" if name == "min" else ">", found, slot.value)
        with asm.when(asm.compute(i.AT_MOST, has_any, is_better)):
            slot.put(found)
            asm.emit(i.MOVE, has_any, 1)

    each(asm, pool, compare)
    check_has_any(asm, has_any, name)
    return slot.value


def any_of(asm: Assembler, pool: Stream, test: Callable[[Compiled], Operand]) -> Operand:
    passing = mapped(pool, lambda it: Ratio(asm.compute(i.UNEQUAL, test(it), 0)))
    if tally := tallies.total(asm, passing):
        return asm.compute(i.UNEQUAL, tally.top, 0)
    found = asm.copy(1)
    done = Target()

    def look(item: Compiled, copies: Operand) -> None:
        with asm.when(test(item)):
            asm.emit(i.JUMP, done)

    each(asm, pool, look)
    asm.emit(i.MOVE, found, 0)
    asm.place(done)
    return found


def first_sorted(asm: Assembler, pool: Stream, how_many: Compiled, high_first: bool) -> Stream:
    sort = whole = streams.item_sort(asm, pool)
    if entries := sort.entries:
        values = entries_of(tabulate(asm, "exact", objects.exact, Indexed(0, entries)))
        ranks = [
            (it if isinstance(it, Fraction) else 0, -n if high_first else n)
            for n, it in enumerate(values)
        ]
        sort = Sort(asm.catalogue.shared(entries[abs(n)] for _, n in sorted(ranks)))

    def checked(item: Compiled) -> Compiled:
        scalars.number(asm, item)
        return item

    every = collected(asm, mapped(pool, checked), False, sort)
    wanted = scalars.count(asm, how_many, "keep")
    room = wanted if isinstance(wanted, int) else limits.USUAL_RUNS
    kept = Runs.allocated(asm, whole if whole.is_slotted else sort, room, True)
    kept.clear(asm)
    pieces = streams.in_order(asm, pool) if whole.is_slotted else None

    def keep(item: Compiled, copies: Operand) -> None:
        kept.add(asm, item, asm.compute(i.MIN, copies, asm.subtract(wanted, kept.size)))

    def keep_if_it_is(code: Operand, item: Compiled, copies: Operand) -> None:
        with asm.when(asm.compute(i.EQUAL, sort.encode(asm, item), code)):
            keep(item, copies)

    with asm.counting(every.run_count) as step:
        run = asm.subtract(asm.subtract(every.run_count, 1), step) if high_first else step
        code = asm.load(every.codes, run)
        if pieces:
            each(asm, pieces, partial(keep_if_it_is, code))
        else:
            keep(sort.decode(asm, code), asm.load(every.counts, run))
    return kept.stream(asm)


def join(asm: Assembler, parts: list[Stream]) -> Stream:
    def walk(body: Body) -> None:
        for part in parts:
            part.walk(lambda cursor: body(Nested(part, cursor)))  # noqa: B023  # it is called at once

    sizes: Operand | None = 0
    for part in parts:
        sizes = None if sizes is None or part.size is None else asm.add(sizes, part.size)
    origin = tuple(it.origin for it in parts)
    found = streams.made_of_others(asm, origin, walk, sum(it.capacity for it in parts))
    return replace(found, size=sizes)


def nth(asm: Assembler, items: Compiled, place: Compiled) -> Compiled:
    pool = stream(asm, items)
    if pool.length is None or not is_pool(items):
        hint = (
            "sort it first, as in `highest(pool, 3)[2]`"
            if is_pool(items)
            else "declare it as one, such as `[0, 0, 0]`"
        )
        raise refuse(
            f"only a list has numbered items, and this is {'a pool' if is_pool(items) else 'one value'}",
            hint,
        )
    return streams.elementwise(asm, lambda it: streams.item_at(asm, pool, it), place)


def looked_up(
    asm: Assembler, name: Hashable, function: Callable[..., Object], table: Compiled, key: Compiled
) -> Compiled:
    """`get` or `piece`, with no default. An entry that is not there is `Missing`."""
    if not isinstance(table, Known | Indexed):
        raise refuse(
            "only a param or a component can be looked up in",
            "write `list[i]`, or `only(pile, pile == 'Name')`",
        )
    if not isinstance(key, Known | Indexed):
        keys: list[object] = []
        for obj in entries_of(table):
            if isinstance(obj, Lookup):
                keys += obj.entries
            elif isinstance(obj, objects.Pool):
                keys += [it.fields.get("value") for it, _ in obj.runs if isinstance(it, Piece)]
        absent = Missing.of(
            refuse(
                "nothing is listed under that number",
                "add it, or give a default: `get(table, key, 0)`",
            )
        )
        key = scalars.among(
            asm, key, dict.fromkeys(it for it in keys if isinstance(it, Fraction)), absent
        )
    if can_tabulate([table, key]):
        return tabulate(asm, name, function, table, key)
    assert isinstance(table, Indexed)
    assert isinstance(key, Indexed)
    if len(table.entries) * len(key.entries) > limits.OPTIONS:
        raise refuse("the tables are too large to look up in play", "use smaller ones")
    rows = [entries_of(tabulate(asm, name, function, Known(it), key)) for it in table.entries]
    index = asm.add(asm.multiply(table.index, len(key.entries)), key.index)
    return Indexed(index, asm.catalogue.shared(it for row in rows for it in row))


def get(
    asm: Assembler, table: Compiled, key: Compiled, default: Compiled | None = None
) -> Compiled:
    found = looked_up(asm, "get", builtins.get, table, key)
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


def field_named(asm: Assembler, piece: Compiled, name: Compiled) -> Compiled:
    """`card[gem]`. A pile may mix components, so a field that only some of its pieces have is 0 in the others."""
    pieces = [it for it in entries_of(piece) if isinstance(it, Piece)]
    fields = {it: None for one in pieces for it in one.fields}
    if not isinstance(name, Known | Indexed):
        raise refuse(
            "a piece has no numbered items", "give a field's name, or a piece of that name"
        )

    def spelling(obj: Object) -> Object:
        label = obj.label if isinstance(obj, Piece) else words.label(objects.single(obj))  # type: ignore[arg-type]
        if not (found := objects.field_among(label, fields)):
            raise refuse(f"no piece has a field `{excerpt(label)}`", suggest(label, fields))
        return found

    def cell(obj: Object, field: Object) -> Object:
        lacks_it = isinstance(obj, Piece) and field not in obj.fields
        return Fraction(0) if lacks_it else pools.field_of(obj, str(field))

    spelled = tabulate(asm, ("spelling", *fields), spelling, name)
    named = asm.catalogue.in_order(entries_of(spelled))
    asm.catalogue.fields_by_name.update(map(str, named))
    place = Sort(named).encode(asm, spelled)
    field = Known(named[place]) if isinstance(place, int) and named else Indexed(place, named)
    return looked_up(asm, "cell", cell, piece, field)


def piece(asm: Assembler, component: Compiled, name: Compiled) -> Compiled:
    return streams.elementwise(
        asm, lambda it: looked_up(asm, "piece", filters.piece, component, it), name
    )


def faces(asm: Assembler, pool: Stream) -> Runs:
    """A run for each different value, or for each name where the pieces have no value."""

    def face(item: Compiled) -> Compiled:
        return (
            tabulate(asm, "face", pools.set_key, item)
            if isinstance(item, Known | Indexed)
            else item
        )

    return collected(asm, mapped(pool, face), False)


def numbers(asm: Assembler, pool: Stream) -> Runs:
    return collected(asm, mapped(pool, lambda it: scalars.number(asm, it)), False)


def group_size(asm: Assembler, k: Compiled) -> Operand:
    found = scalars.whole(asm, k)
    asm.check(found, 1, limits.NUMBER, f"a group cannot have {THE_NUMBER} pieces", "use 1 or more")
    return found
