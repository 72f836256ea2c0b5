"""Groups of a pool's pieces: for `sets`, `runs` and `groups`, and for a choice of several pieces."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from balancebook.engines.games import limits
from balancebook.engines.games.compiler import pool_functions, scalars
from balancebook.engines.games.compiler.assembler import Assembler, Cell, Label, Operand
from balancebook.engines.games.compiler.streams import Body, Runs, counter, one_copy
from balancebook.engines.games.compiler.tables import load_whole, tabulate
from balancebook.engines.games.compiler.values import Cursor, Group, Indexed, Number, Stream, Value
from balancebook.engines.games.machine import instructions as i


def sets(asm: Assembler, pool: Stream, origin: Hashable) -> Stream:
    faces = pool_functions.faces(asm, pool)
    alike = faces.stream(asm)

    def item(run: Cursor) -> Value:
        def size() -> Number:
            return Number(alike.copies(run))

        def face() -> Number:
            return scalars.number(asm, alike.item(run))

        def has_numbers() -> Operand:
            if not isinstance(found := alike.item(run), Indexed):
                return 1
            return load_whole(
                asm,
                tabulate(asm, "is no text", lambda it: Fraction(not isinstance(it, str)), found),
            )

        def total() -> Number:
            return scalars.multiply(asm, size(), face())

        return Group({"size": size, "total": total, "low": face, "high": face}, has_numbers)

    return Stream(origin, alike.walk, item, one_copy, faces.capacity, size=faces.run_count)


def runs(asm: Assembler, pool: Stream, origin: Hashable) -> Stream:
    numbers = pool_functions.numbers(asm, pool)
    one = numbers.sort.bottom

    def has(code: Operand) -> Operand:
        asm.emit(i.FIND, place := asm.cell(), numbers.codes, numbers.run_count, code)
        return asm.compute(i.LESS, place, numbers.run_count)

    def item(run: Cursor) -> Value:
        low = asm.load(numbers.codes, run)
        high, size, again = asm.copy(low), asm.copy(1), Label()
        asm.place(again)
        with asm.when(has(asm.add(high, one))):
            asm.emit(i.ADD, high, high, one)
            asm.emit(i.ADD, size, size, 1)
            asm.emit(i.JUMP, again)
        return Group(
            {
                "size": lambda: Number(size),
                "total": lambda: Number(
                    asm.compute(i.DIVIDE, asm.multiply(asm.add(low, high), size), 2), one
                ),
                "low": lambda: Number(low, one),
                "high": lambda: Number(high, one),
            }
        )

    def starts_a_row(run: Cursor) -> Operand:
        return asm.subtract(1, has(asm.subtract(asm.load(numbers.codes, run), one)))

    return Stream(origin, counter(asm, numbers.run_count), item, starts_a_row, numbers.capacity)


@dataclass(frozen=True)
class GroupWalk:
    """Goes through the different groups of a pool in order. `place` counts them from 0."""

    pool: Runs
    group: Runs
    place: Cell
    largest: Operand

    @staticmethod
    def begun(asm: Assembler, pool: Runs, least: Operand, largest: Operand) -> "GroupWalk":
        group = replace(pool, block=asm.cell(pool.block.size))
        group.clear(asm)
        asm.emit(i.COPY, group.codes, 0, pool.codes, 0, pool.capacity)
        asm.emit(i.MOVE, group.run_count, pool.run_count)
        asm.emit(i.SUBTRACT, group.size, least, 1)
        return GroupWalk(pool, group, asm.copy(-1), largest)

    def each(self, asm: Assembler, body: Body, last: Operand | None = None) -> None:
        """Go on to the end, or to the group in this place."""
        again, done = Label(), Label()
        asm.place(again)
        if last is not None:
            asm.emit(i.JUMP_IF_AT_MOST, done, last, self.place)
        asm.emit(
            i.NEXT_GROUP, self.group.block, self.pool.block, self.pool.capacity, self.largest, done
        )
        asm.emit(i.ADD, self.place, self.place, 1)
        message = f"there are too many groups to go through: the limit is {limits.GROUPS:,}"
        asm.check(
            self.place, 0, limits.GROUPS, message, "use smaller groups, or take one piece at a time"
        )
        body(self.group)
        asm.emit(i.JUMP, again)
        asm.place(done)


def groups(asm: Assembler, pool: Stream, k: Value | None, origin: Hashable) -> Stream:
    numbers = pool_functions.numbers(asm, pool)
    sizes = (1, limits.NUMBER) if k is None else (pool_functions.group_size(asm, k),) * 2

    def item(group: Cursor) -> Value:
        members = group.stream(asm)
        return Group(
            {
                "size": lambda: Number(group.size),
                "total": partial(pool_functions.total, asm, members),
                "low": partial(pool_functions.extreme, asm, members, "min"),
                "high": partial(pool_functions.extreme, asm, members, "max"),
            }
        )

    def ways(group: Cursor) -> Operand:
        """A product of binomial coefficients."""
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
        lambda body: GroupWalk.begun(asm, numbers, *sizes).each(asm, body),
        item,
        ways,
        limits.USUAL_RUNS,
    )


def distinct(asm: Assembler, pool: Stream) -> Value:
    return Number(pool_functions.faces(asm, pool).run_count)


def largest(asm: Assembler, found: Stream) -> Value:
    """The size of the largest group, or 0."""
    most = asm.copy(0)

    def compare(cursor: Cursor) -> None:
        with asm.when(found.copies(cursor)):
            group = found.item(cursor)
            assert isinstance(group, Group)
            asm.emit(i.MAX, most, most, scalars.number(asm, group.fields["size"]()).top)

    found.walk(compare)
    return Number(most)
