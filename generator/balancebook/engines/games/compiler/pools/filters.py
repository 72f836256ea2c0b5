"""Keep some of a pool's pieces: `only` and `without`, as `language.filters` does them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.core.spelling import straightened
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Target,
)
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import Runs, collected, stream
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Indexed,
    Meld,
    Ratio,
    Stream,
    entries_of,
    index_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language.objects import Missing, Object, Piece, Space
from balancebook.language.operations.filters import likeness, removal_order

# What a thing is matched by, or None if it cannot match.
MatchKey = Callable[[Object], Hashable]
Matcher = Callable[[Assembler, Compiled, Compiled], Operand]


def only(asm: Assembler, pool: Stream, condition: Compiled, origin: Hashable) -> Stream:
    tests = stream(asm, condition) if is_pool(condition) else None
    if tests and tests.origin != pool.origin and None in (pool.length, tests.length):
        raise refuse(
            "the condition of `only` is about another pool",
            "name one pool twice, as in `only(hand, hand.cost > 2)`",
        )
    both = streams.paired(asm, [pool, tests]) if tests else pool

    def copies(cursor: Cursor) -> Operand:
        def holds() -> Operand:
            return scalars.truth(asm, tests.item(cursor) if tests else condition)

        if (present := both.copies(cursor)) == 1:
            return asm.compute(i.UNEQUAL, holds(), 0)
        kept = asm.copy(0)
        with asm.when(present), asm.when(holds()):
            asm.emit(i.MOVE, kept, present)
        return kept

    found = replace(pool, copies=copies, size=None, is_fixed=False)
    return found if pool.length is None else collected(asm, found).stream(asm, origin)


def _plain(obj: Object) -> Hashable:
    found = likeness(obj)
    return None if isinstance(found, tuple) else found


def _name(obj: Object) -> Hashable:
    return straightened(obj.label) if isinstance(obj, Piece) and _plain(obj) is None else None


def _value(obj: Object) -> Hashable:
    return obj.fields.get("value") if isinstance(obj, Piece) and _plain(obj) is None else None


def _keys_match(
    asm: Assembler, one: Compiled, key: MatchKey, other: Compiled, other_key: MatchKey
) -> Operand:
    """Not 0 if the keys are equal. It is the constant 0 if they never can be."""
    for side in (one, other):
        if isinstance(side, Meld):
            raise scalars.not_single(side)
    if isinstance(one, Ratio) and isinstance(other, Ratio):
        return (
            0
            if None in (key(Fraction(0)), other_key(Fraction(0)))
            else scalars.order(asm, "==", one, other)
        )
    if isinstance(one, Ratio):
        return _keys_match(asm, other, other_key, one, key)
    if isinstance(other, Ratio):
        if other_key(Fraction(0)) is None:
            return 0
        has_number = tabulate(
            asm, ("has a number", key), lambda it: Fraction(isinstance(key(it), Fraction)), one
        )
        number = tabulate(
            asm,
            ("number", key),
            lambda it: n if isinstance(n := key(it), Fraction) else Fraction(0),
            one,
        )
        is_possible = load_whole(asm, has_number)
        return is_possible and asm.multiply(is_possible, scalars.order(asm, "==", number, other))
    sides = [asm.catalogue.shared(entries_of(it)) for it in (one, other)]

    def in_common() -> dict[Hashable, Fraction]:
        own, theirs = (
            [by(it) for it in side if not isinstance(it, Missing)]
            for by, side in zip((key, other_key), sides, strict=True)
        )
        shared = set(theirs) - {None}
        return {it: Fraction(n) for n, it in enumerate(own) if it in shared}

    numbers = asm.catalogue.remembered((key, other_key, *map(id, sides)), sides, in_common)
    if not numbers:
        return 0
    left = tabulate(asm, (id(numbers), "left"), lambda it: numbers.get(key(it), Fraction(-1)), one)
    right = tabulate(
        asm, (id(numbers), "right"), lambda it: numbers.get(other_key(it), Fraction(-2)), other
    )
    return asm.compute(i.EQUAL, load_whole(asm, left), load_whole(asm, right))


def is_alike(asm: Assembler, one: Compiled, other: Compiled) -> Operand:
    return _keys_match(asm, one, likeness, other, likeness)


def picks_out(asm: Assembler, plain: Compiled, piece: Compiled) -> Operand:
    """Whether a number or a name stands for a piece that has more to it than that."""
    by_name, by_value = (_keys_match(asm, piece, key, plain, _plain) for key in (_name, _value))
    return asm.add(by_name, by_value)


def _space(obj: Object) -> Hashable:
    return _name(obj) if isinstance(obj, Space) else None


def _card(obj: Object) -> Hashable:
    return None if isinstance(obj, Space) else _name(obj)


def is_namesake(asm: Assembler, one: Compiled, other: Compiled) -> Operand:
    """Whether one is a space, and the other a card of its name."""
    return asm.add(
        *(_keys_match(asm, a, _space, b, _card) for a, b in ((one, other), (other, one)))
    )


def _stands_for(asm: Assembler, one: Compiled, other: Compiled) -> Operand:
    found = asm.add(picks_out(asm, one, other), picks_out(asm, other, one))
    return asm.add(found, is_namesake(asm, one, other))


def _removal_ranks(asm: Assembler, rest: Runs) -> ConstantTable | None:
    if not (entries := rest.sort.entries):
        return None

    def work() -> ConstantTable:
        order = [removal_order(it) for it in entries]
        ranks = {it: n for n, it in enumerate(sorted(order))}
        return ConstantTable(tuple(ranks[it] for it in order))

    return asm.catalogue.remembered(("removal", id(entries)), entries, work)


def _index_of(asm: Assembler, runs: Runs, run: Operand) -> Operand:
    found = runs.stream(asm).item(run)
    assert isinstance(found, Indexed)
    return found.index


def _cancel(asm: Assembler, rest: Runs, removed: Runs, matches: Matcher) -> None:
    """Take matching copies out of both."""
    ranks = _removal_ranks(asm, rest)
    with asm.counting(removed.run_count) as place:
        item = removed.stream(asm).item(place)
        again = Target()
        done = Target()
        asm.place(again)
        asm.jump_unless(wanted := asm.load(removed.counts, place), done)
        first = asm.copy(-1)
        lowest = asm.copy(limits.NUMBER - 1)
        with asm.counting(rest.run_count) as run, asm.when(asm.load(rest.counts, run)):
            rank = asm.load(ranks, _index_of(asm, rest, run)) if ranks else 0
            with (
                asm.when(asm.compute(i.LESS, rank, lowest)),
                asm.when(matches(asm, rest.stream(asm).item(run), item)),
            ):
                asm.emit(i.MOVE, first, run)
                asm.emit(i.MOVE, lowest, rank)
        asm.emit(i.JUMP_IF_LESS, done, first, 0)
        taken = asm.compute(i.MIN, wanted, there := asm.load(rest.counts, first))
        asm.emit(i.PUT, rest.counts, first, asm.subtract(there, taken))
        asm.emit(i.PUT, removed.counts, place, asm.subtract(wanted, taken))
        asm.emit(i.JUMP, again)
        asm.place(done)


def _less_the_alike(asm: Assembler, pool: Stream, removed: Stream) -> Stream | None:
    """With no search, for a part of a component, such as a board. None if pieces may match in other ways."""
    if not pool.is_distinct or pool.length is not None or pool.pile:
        return None
    own, theirs = (streams.item_sort(asm, it) for it in (pool, removed))
    if not own.entries or not theirs.entries or own.is_slotted or theirs.is_slotted:
        return None
    with asm.rehearsal():
        if _stands_for(asm, own.decode(asm, asm.cell()), theirs.decode(asm, asm.cell())) != 0:
            return None
    sort = Sort(asm.catalogue.in_order(own.entries, theirs.entries))
    asm.emit(i.CLEAR, gone := asm.cell(len(sort.entries or ())), gone.size)

    def count(item: Compiled, copies: Operand) -> None:
        place = sort.encode(asm, item)
        asm.emit(i.PUT, gone, place, asm.add(asm.load(gone, place), copies))

    streams.each(asm, removed, count)

    def copies_left(cursor: Cursor) -> Operand:
        found = asm.copy(0)
        with asm.when(copies := pool.copies(cursor)):
            left = asm.subtract(copies, asm.load(gone, sort.encode(asm, pool.item(cursor))))
            asm.emit(i.MAX, found, left, 0)
        return found

    return replace(pool, copies=copies_left, size=None, is_fixed=False)


def without(
    asm: Assembler, pool: Stream, removed: Stream, origin: Hashable, alike: Sequence[Matcher]
) -> Stream:
    """`alike` are the ways in which pieces match, the closest first."""
    if found := _less_the_alike(asm, pool, removed):
        return found
    rest = collected(asm, pool)
    wanted = collected(asm, removed, is_list=False)
    for matches in (*alike, _stands_for):
        with asm.rehearsal():
            is_possible = (
                matches(asm, rest.sort.decode(asm, asm.cell()), wanted.sort.decode(asm, asm.cell()))
                != 0
            )
        if is_possible:
            _cancel(asm, rest, wanted, matches)

    def copies_left(cursor: Cursor) -> Operand:
        found = asm.copy(0)
        with asm.when(pool.copies(cursor)):
            code = rest.sort.encode(asm, pool.item(cursor))
            asm.emit(i.FIND, run := asm.cell(), rest.codes, rest.run_count, code)
            asm.emit(i.MOVE, found, asm.load(rest.counts, run))
        return found

    if pool.is_distinct and pool.length is None:
        return replace(pool, copies=copies_left, size=None, is_fixed=False)
    found = replace(
        rest.stream(asm, origin), copies=lambda run: asm.load(rest.counts, index_of(run)), size=None
    )
    return found if pool.length is None else collected(asm, found).stream(asm, origin)
