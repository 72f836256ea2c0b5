"""Make streams, loop over them, pair them up, and collect them in regions of runs."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import accumulate

from balancebook.core.errors import refuse
from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Region,
    Target,
    fits,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort, sort_of, widest
from balancebook.engines.games.compiler.singles.tables import guard
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Indexed,
    Known,
    Nested,
    Ratio,
    Slotted,
    Stream,
    entries_of,
    index_of,
    is_pool,
    region_of,
)
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program.program import THE_NUMBER
from balancebook.language.dice import Again, Die
from balancebook.language.objects import Lookup, Missing, Piece, Pool
from balancebook.language.operations import pools

Body = Callable[[Cursor], None]
_MOST_WEIGHT = 2**52


def one_copy(cursor: Cursor) -> Operand:
    return 1


def has_an_order(pool: Stream) -> bool:
    return pool.keeps_order or (pool.length is not None and pool.capacity > 1)


def counter(asm: Assembler, limit: Operand) -> Callable[[Body], None]:
    def walk(body: Body) -> None:
        with asm.counting(limit) as index:
            body(index)

    return walk


def repeated(asm: Assembler, times: Operand, emit: Callable[[], None]) -> None:
    with nullcontext() if times == 1 else asm.counting(times):
        emit()


def listing(
    asm: Assembler,
    length: Operand,
    item: Callable[[Operand], Compiled],
    capacity: int,
    origin: Hashable = None,
) -> Stream:
    walk = counter(asm, length)
    return Stream(
        origin or object(), walk, lambda at: item(index_of(at)), one_copy, capacity, length, length
    )


def made_of_others(
    asm: Assembler, origin: Hashable, walk: Callable[[Body], None], capacity: int
) -> Stream:
    """`walk` gives `Nested` cursors."""

    def item(at: Cursor) -> Compiled:
        assert isinstance(at, Nested)
        return at.pool.item(at.cursor)

    def copies(at: Cursor) -> Operand:
        assert isinstance(at, Nested)
        return asm.multiply(at.pool.copies(at.cursor), at.times)

    return Stream(origin, walk, item, copies, capacity)


def deferred(asm: Assembler, compile_pool: Callable[[], Compiled]) -> Compiled:
    """A pool that is worked out only where it is walked."""
    with asm.rehearsal(is_counted=False):
        sample = compile_pool()
    if not isinstance(sample, Stream):
        return compile_pool()

    def walk(body: Body) -> None:
        pool = stream(asm, compile_pool())
        pool.walk(lambda cursor: body(Nested(pool, cursor)))

    return made_of_others(asm, object(), walk, sample.capacity)


def span(asm: Assembler, first: Operand, last: Operand, step: Operand) -> Stream:
    asm.check(step, 1, limits.NUMBER, f"a range cannot go by {THE_NUMBER}", "use a step above 0")
    step = max(step, 1) if isinstance(step, int) else step
    first, step = (it if isinstance(it, int) else asm.copy(it) for it in (first, step))
    length = asm.compute(
        i.MAX, asm.add(asm.compute(i.DIVIDE, asm.subtract(last, first), step), 1), 0
    )
    capacity = min(length, limits.RUNS) if isinstance(length, int) else limits.USUAL_RUNS
    found = listing(
        asm, length, lambda index: Ratio(asm.add(first, asm.multiply(index, step))), capacity
    )
    return replace(found, is_distinct=True, is_fixed=True)


def of_pile(
    asm: Assembler, name: str, address: Operand, kinds: Entries, origin: Hashable
) -> Stream:
    def walk(body: Body) -> None:
        kind = asm.copy(-1)
        again = Target()
        done = Target()
        asm.place(again)
        asm.emit(i.NEXT_KIND, kind, address, done, asm.cell(), found := Target())
        asm.place(found)
        body(kind)
        asm.emit(i.JUMP, again)
        asm.place(done)

    def copies(kind: Cursor) -> Operand:
        return Region(region_of(kind).address + 1)  # where NEXT_KIND put them

    size = asm.load(Region(0), address)
    return Stream(
        origin,
        walk,
        lambda kind: Indexed(index_of(kind), kinds),
        copies,
        len(kinds),
        size=size,
        is_distinct=True,
        pile=(name, address),
    )


def runs_in(asm: Assembler, pool: Pool) -> tuple[Entries, tuple[int, ...]]:
    """Its items and their copies. A die's chances are scaled down if they are too large to store."""
    asm.is_approximate |= isinstance(pool, Die) and (bool(pool.shorter) or pool.size > _MOST_WEIGHT)

    def work() -> tuple[Entries, tuple[int, ...]]:
        if pool.ordered:
            return tuple(pool.items()), (1,) * pool.size
        copies = [n for _, n in pool.runs]
        if isinstance(pool, Die) and pool.size > _MOST_WEIGHT:
            copies = [n and max(n * _MOST_WEIGHT // pool.size, 1) for n in copies]
        fits(sum(copies))
        return asm.catalogue.shared(it for it, _ in pool.runs), tuple(copies)

    return asm.catalogue.remembered(("runs", id(pool)), pool, work)


def _of_known(asm: Assembler, pool: Pool) -> Stream:
    items, copies = runs_in(asm, pool)
    found = listing(asm, len(items), lambda index: Indexed(index, items), len(items))
    if pool.ordered:
        return replace(found, origin=pool.origin, is_fixed=True)
    is_distinct = all(isinstance(it, Piece) for it in items) and len(
        asm.catalogue.in_order(items)
    ) == len(items)
    table = ConstantTable(copies)
    return Stream(
        pool.origin,
        found.walk,
        found.item,
        lambda index: asm.load(table, index_of(index)),
        len(items),
        None,
        sum(copies),
        is_distinct,
        is_fixed=True,
    )


def _of_indexed(asm: Assembler, value: Indexed) -> Stream:
    """One of several known pools, such as a row of a list of lists."""
    guard(asm, value)
    members = [
        Pool((), True) if isinstance(it, Missing) else pools.as_pool(it) for it in value.entries
    ]
    if any(isinstance(it, Again) for it in members):
        raise refuse("which `again` die this is depends on play", "roll each in its own `if`")
    parts = [runs_in(asm, it) for it in members]
    items = asm.catalogue.shared(it for part, _ in parts for it in part)
    lengths = tuple(len(part) for part, _ in parts)
    start, length = (
        asm.load(ConstantTable(it), value.index) for it in ((0, *accumulate(lengths))[:-1], lengths)
    )
    found = listing(asm, length, lambda index: Indexed(asm.add(start, index), items), max(lengths))
    origin = (value.index, *(it.origin for it in members))
    if all(it.ordered for it in members):
        return replace(found, origin=origin)
    table = ConstantTable(tuple(n for _, copies in parts for n in copies))
    return Stream(
        origin,
        found.walk,
        found.item,
        lambda index: asm.load(table, asm.add(start, index_of(index))),
        found.capacity,
    )


def stream(asm: Assembler, value: Compiled) -> Stream:
    """One piece or number is a list of one."""
    if isinstance(value, Stream):
        return value
    if any(isinstance(it, Lookup) for it in entries_of(value)):
        raise refuse(
            "expected a pool or a list, but this is a look-up table", "write `get(table, key)`"
        )
    if isinstance(value, Known) and isinstance(value.obj, Pool):
        return _of_known(asm, value.obj)
    if isinstance(value, Indexed) and is_pool(value):
        return _of_indexed(asm, value)
    if isinstance(value, Known):
        guard(asm, value)
    return Stream("one", lambda body: body(0), lambda _: value, one_copy, 1, 1, 1, is_distinct=True)


def each(asm: Assembler, pool: Stream, body: Callable[[Compiled, Operand], None]) -> None:
    """Emit the body for each run that has copies."""

    def step(cursor: Cursor) -> None:
        with asm.when(copies := pool.copies(cursor)):
            body(pool.item(cursor), copies)

    pool.walk(step)


def samples(asm: Assembler, pool: Stream) -> list[Compiled]:
    """What its items are like. Their cells mean nothing."""
    found: list[Compiled] = []
    with asm.rehearsal():
        pool.walk(lambda cursor: found.append(pool.item(cursor)))
    return found


def item_sort(asm: Assembler, pool: Stream) -> Sort:
    return widest(asm, [sort_of(asm, it) for it in samples(asm, pool)])


def paired(asm: Assembler, parts: Sequence[Stream]) -> Stream:
    """A stream whose cursors suit all of these. Its items are the first one's."""
    first, *others = parts
    if all(it.origin == first.origin for it in others):
        counters = list(dict.fromkeys(it.copies for it in parts))

        def fewest(cursor: Cursor) -> Operand:
            found = counters[0](cursor)
            for copies in counters[1:]:
                found = asm.compute(i.MIN, found, copies(cursor))
            return found

        return (
            first
            if len(counters) == 1
            else replace(first, copies=fewest, size=None, is_fixed=False)
        )
    pools.check_pairing(
        [it.length is not None for it in parts],
        [it.length for it in parts if isinstance(it.length, int)],
    )
    for other in others:
        assert first.length is not None
        assert other.length is not None
        message = f"a list of {THE_NUMBER} cannot pair up with one of another length"
        asm.check(
            first.length, other.length, other.length, message, "take the same number from each"
        )
    return first


def elementwise(asm: Assembler, function: Callable[..., Compiled], *values: Compiled) -> Compiled:
    """Apply a function to single values, and piece by piece to any that are pools."""
    parts = {n: stream(asm, it) for n, it in enumerate(values) if is_pool(it)}
    if not parts:
        return function(*values)

    def item(cursor: Cursor) -> Compiled:
        asm.step()
        return function(
            *(parts[n].item(cursor) if n in parts else it for n, it in enumerate(values))
        )

    found = replace(paired(asm, list(parts.values())), item=item, is_distinct=False, is_fixed=False)
    samples(asm, found)  # a mistake must show even if nothing reads the items
    return found


@dataclass(frozen=True)
class Runs:
    """A pool that is held in memory. Unless it is or may be a list, its runs are in the order of their codes."""

    block: Region
    sort: Sort
    is_list: bool
    keeps_order: bool = False  # it is given both lists and other pools

    @staticmethod
    def allocated(
        asm: Assembler, sort: Sort, capacity: int, is_list: bool, keeps_order: bool = False
    ) -> "Runs":
        if sort.entries is not None and not (is_list or keeps_order or sort.is_slotted):
            capacity = min(capacity, len(sort.entries))
        block = asm.cell(layout.COUNTS + 2 * min(max(capacity, 1), limits.RUNS))
        asm.runs += (block,)
        return Runs(block, sort, is_list, keeps_order and not is_list)

    def twin(self, asm: Assembler) -> "Runs":
        """Another of the same sort and capacity."""
        block = asm.cell(self.block.size)
        asm.runs += (block,)
        return replace(self, block=block)

    @property
    def capacity(self) -> int:
        return (self.block.size - layout.COUNTS) // 2

    @property
    def is_sorted(self) -> bool:
        """Tagged pieces have no order that is the same in every play."""
        return not (self.is_list or self.keeps_order or self.sort.is_slotted)

    @property
    def run_count(self) -> Region:
        return self.block.part(layout.RUN_COUNT)

    @property
    def size(self) -> Region:
        return self.block.part(layout.SIZE)

    @property
    def counts(self) -> Region:
        return self.block.part(layout.COUNTS, self.capacity)

    @property
    def codes(self) -> Region:
        return self.block.part(layout.COUNTS + self.capacity, self.capacity)

    def clear(self, asm: Assembler) -> None:
        asm.emit(i.EMPTY, self.block)

    def load(self, asm: Assembler, source: Region, offset: Operand = 0) -> None:
        """Copy runs of the same capacity."""
        self.clear(asm)
        asm.emit(i.COPY_RUNS, self.block, 0, source, offset, self.capacity)

    def add(self, asm: Assembler, item: Compiled, copies: Operand) -> None:
        code = self.sort.encode(asm, item)
        if self.is_list and copies != 1:
            with asm.counting(copies):
                asm.emit(i.APPEND, self.block, self.capacity, code, 1)
        else:
            asm.emit(
                i.INSERT if self.is_sorted else i.APPEND,
                self.block,
                self.capacity,
                code,
                copies,
            )

    def fill(self, asm: Assembler, pool: Stream) -> None:
        if self.keeps_order and not has_an_order(pool) and not self.sort.is_slotted:
            pool = collected(asm, pool, False).stream(asm)
        self.clear(asm)
        each(asm, pool, lambda item, copies: self.add(asm, item, copies))

    def stream(self, asm: Assembler, origin: Hashable = None) -> Stream:
        found = listing(
            asm,
            self.run_count,
            lambda run: self.sort.decode(asm, asm.load(self.codes, run)),
            self.capacity,
            origin or self.block,
        )
        if self.is_list:
            return found
        return Stream(
            found.origin,
            found.walk,
            found.item,
            lambda run: asm.load(self.counts, index_of(run)),
            self.capacity,
            size=self.size,
            is_distinct=self.is_sorted,
            keeps_order=self.keeps_order,
        )


def collected(
    asm: Assembler, pool: Stream, is_list: bool | None = None, sort: Sort | None = None
) -> Runs:
    keeps_order = is_list is None and pool.keeps_order
    is_list = pool.length is not None if is_list is None else is_list
    runs = Runs.allocated(asm, sort or item_sort(asm, pool), pool.capacity, is_list, keeps_order)
    runs.fill(asm, pool)
    return runs


def is_slotted(asm: Assembler, value: Compiled) -> bool:
    items = samples(asm, stream(asm, value)) if is_pool(value) else [value]
    return any(isinstance(it, Slotted) for it in items)


def without_slots(pool: Stream) -> Stream:
    """Its pieces as they would be in a plain pile."""

    def item(cursor: Cursor) -> Compiled:
        found = pool.item(cursor)
        return Indexed(found.index, found.entries) if isinstance(found, Slotted) else found

    return replace(pool, item=item, is_one_row=False)


def in_order(asm: Assembler, pool: Stream) -> Stream:
    """A copy. Unless it has an order, its pieces come in their components' order, and then by their marks."""
    runs = collected(asm, pool)
    if runs.sort.is_slotted and not has_an_order(pool) and not pool.is_one_row:
        asm.emit(i.SORT_RUNS, runs.block, runs.capacity)
    return runs.stream(asm)


def flattened(asm: Assembler, outer: Stream, origin: Hashable) -> Stream:
    """A stream of pools as one pool."""

    def walk(body: Body) -> None:
        def within(item: Compiled, copies: Operand) -> None:
            inner = stream(asm, item)
            inner.walk(lambda cursor: body(Nested(inner, cursor, copies)))

        each(asm, outer, within)

    with asm.rehearsal():
        capacity = sum(stream(asm, it).capacity for it in samples(asm, outer)) * outer.capacity
    return made_of_others(asm, origin, walk, capacity)


def item_at(asm: Assembler, pool: Stream, place: Compiled) -> Compiled:
    assert pool.length is not None
    return pool.item(checked_index(asm, place, pool.length))


def checked_index(asm: Assembler, place: Compiled, length: Operand) -> Region:
    """From 0, for a place in a list that counts from 1."""
    found = scalars.whole(asm, place)
    size = f"a list of {length:,}" if isinstance(length, int) else "the list"
    asm.check(found, 1, length, f"{size} has no item {THE_NUMBER}", "items count from 1")
    index = asm.subtract(found, 1)
    return index if isinstance(index, Region) else asm.copy(index)
