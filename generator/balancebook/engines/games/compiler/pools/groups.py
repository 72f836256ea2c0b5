"""Groups of a pool's pieces: for `sets`, `runs` and `groups`, and for a choice of several pieces."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from balancebook.engines.games import limits
from balancebook.engines.games.compiler.assembly.assembler import Assembler, Operand, Region, Target
from balancebook.engines.games.compiler.pools import pool_functions
from balancebook.engines.games.compiler.pools.streams import Runs, counter, one_copy
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Indexed,
    Meld,
    Ratio,
    Stream,
    index_of,
    region_of,
)
from balancebook.engines.games.program import instructions as i


def sets(asm: Assembler, pool: Stream, origin: Hashable) -> Stream:
    faces = pool_functions.faces(asm, pool)
    alike = faces.stream(asm)

    def item(run: Cursor) -> Compiled:
        def size() -> Ratio:
            return Ratio(alike.copies(run))

        def face() -> Ratio:
            return scalars.number(asm, alike.item(run))

        def has_numbers() -> Operand:
            if not isinstance(found := alike.item(run), Indexed):
                return 1
            return load_whole(
                asm,
                tabulate(asm, "is no text", lambda it: Fraction(not isinstance(it, str)), found),
            )

        def total() -> Ratio:
            return scalars.multiply(asm, size(), face())

        return Meld({"size": size, "total": total, "low": face, "high": face}, has_numbers)

    return Stream(origin, alike.walk, item, one_copy, faces.capacity, size=faces.run_count)


def runs(asm: Assembler, pool: Stream, origin: Hashable) -> Stream:
    numbers = pool_functions.numbers(asm, pool)
    one = numbers.sort.bottom

    def has(code: Operand) -> Operand:
        asm.emit(i.FIND, place := asm.cell(), numbers.codes, numbers.run_count, code)
        return asm.compute(i.LESS, place, numbers.run_count)

    def item(run: Cursor) -> Compiled:
        low = asm.load(numbers.codes, index_of(run))
        high = asm.copy(low)
        size = asm.copy(1)
        again = Target()
        asm.place(again)
        with asm.when(has(asm.add(high, one))):
            asm.emit(i.ADD, high, high, one)
            asm.emit(i.ADD, size, size, 1)
            asm.emit(i.JUMP, again)
        return Meld(
            {
                "size": lambda: Ratio(size),
                "total": lambda: Ratio(
                    asm.compute(i.DIVIDE, asm.multiply(asm.add(low, high), size), 2), one
                ),
                "low": lambda: Ratio(low, one),
                "high": lambda: Ratio(high, one),
            }
        )

    def starts_a_row(run: Cursor) -> Operand:
        return asm.subtract(1, has(asm.subtract(asm.load(numbers.codes, index_of(run)), one)))

    return Stream(origin, counter(asm, numbers.run_count), item, starts_a_row, numbers.capacity)


@dataclass(frozen=True)
class GroupWalk:
    """Goes through the different groups of a pool in order. `place` counts them from 0."""

    pool: Runs
    group: Runs
    place: Region
    largest: Operand

    @staticmethod
    def begun(asm: Assembler, pool: Runs, least: Operand, largest: Operand) -> "GroupWalk":
        group = pool.twin(asm)
        group.load(asm, pool.block)
        asm.emit(i.CLEAR, group.counts, pool.run_count)
        asm.emit(i.SUBTRACT, group.size, least, 1)
        return GroupWalk(pool, group, asm.copy(-1), largest)

    def each(
        self, asm: Assembler, body: Callable[[Runs], None], last: Operand | None = None
    ) -> None:
        """Go on to the end, or to the group in this place."""
        again = Target()
        done = Target()
        asm.place(again)
        if last is not None:
            asm.emit(i.JUMP_IF_AT_MOST, done, last, self.place)
        asm.emit(i.NEXT_GROUP, self.group.block, self.pool.block, self.largest, done)
        asm.emit(i.ADD, self.place, self.place, 1)
        message = f"there are too many groups to go through: the limit is {limits.GROUPS:,}"
        asm.check(
            self.place, 0, limits.GROUPS, message, "use smaller groups, or take one piece at a time"
        )
        body(self.group)
        asm.emit(i.JUMP, again)
        asm.place(done)


def groups(asm: Assembler, pool: Stream, k: Compiled | None, origin: Hashable) -> Stream:
    numbers = pool_functions.numbers(asm, pool)
    sizes = (1, limits.NUMBER) if k is None else (pool_functions.group_size(asm, k),) * 2

    def item(cursor: Cursor) -> Compiled:
        group = replace(numbers, block=region_of(cursor))
        members = group.stream(asm)
        return Meld(
            {
                "size": lambda: Ratio(group.size),
                "total": partial(pool_functions.total, asm, members),
                "low": partial(pool_functions.extreme, asm, members, "min"),
                "high": partial(pool_functions.extreme, asm, members, "max"),
            }
        )

    def ways(cursor: Cursor) -> Operand:
        """A product of binomial coefficients."""
        group = replace(numbers, block=region_of(cursor))
        found = asm.copy(1)
        with (
            asm.counting(numbers.run_count) as run,
            asm.counting(asm.load(group.counts, run)) as taken,
        ):
            more = asm.multiply(found, asm.subtract(asm.load(numbers.counts, run), taken))
            asm.emit(i.DIVIDE, found, more, asm.add(taken, 1))
        return found

    return Stream(
        origin,
        lambda body: GroupWalk.begun(asm, numbers, *sizes).each(asm, lambda it: body(it.block)),
        item,
        ways,
        limits.USUAL_RUNS,
    )


def distinct(asm: Assembler, pool: Stream) -> Compiled:
    return Ratio(pool_functions.faces(asm, pool).run_count)


def largest(asm: Assembler, found: Stream) -> Compiled:
    """The size of the largest group, or 0."""
    most = asm.copy(0)

    def compare(cursor: Cursor) -> None:
        with asm.when(found.copies(cursor)):
            group = found.item(cursor)
            assert isinstance(group, Meld)
            asm.emit(i.MAX, most, most, scalars.number(asm, group.fields["size"]()).top)

    found.walk(compare)
    return Ratio(most)
