"""The boards that a call may be about, as one set of tables."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Region,
)
from balancebook.engines.games.compiler.assembly.catalogue import Entries
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Stream,
    entries_of,
    index_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language.boards.board import Atlas, Board, Link, Spot, spelling_of
from balancebook.language.objects import NONE, Missing, Object, Space, describe


def possible(asm: Assembler, value: Compiled) -> Entries:
    """What it, or any of its items, may be."""
    items = streams.samples(asm, streams.stream(asm, value)) if is_pool(value) else [value]
    return (
        entries_of(items[0])
        if len(items) == 1
        else asm.catalogue.shared(it for item in items for it in entries_of(item))
    )


def lists_of(
    asm: Assembler, lists: Sequence[Sequence[int]], which: Operand, entries: Entries
) -> Stream:
    """One of some known lists of places in the entries."""
    lengths = tuple(map(len, lists))
    start = asm.copy(asm.load(ConstantTable((0, *accumulate(lengths))[:-1]), which))
    length = asm.copy(asm.load(ConstantTable(lengths), which))
    table = ConstantTable(tuple(it for one in lists for it in one))
    found = streams.listing(
        asm, length, lambda at: Indexed(asm.load(table, asm.add(start, at)), entries), max(lengths)
    )
    return replace(found, is_distinct=True, is_fixed=True)


@dataclass(frozen=True, eq=False)
class Graph:
    """Its spaces and links are numbered through its boards in turn."""

    atlas: Atlas
    boards: tuple[Board, ...]
    likely: tuple[Board, ...]  # those that settle a name which two boards have
    spaces: Entries
    spaces_or_none: Entries  # with `none` last

    @staticmethod
    def about(
        asm: Assembler, atlas: Atlas, ends: Iterable[Compiled], over: Compiled | None = None
    ) -> "Graph":
        """Of the boards on which these ends may lie."""
        entries = [possible(asm, it) for it in ends]
        others = () if over is None else possible(asm, over)

        def work() -> Graph:
            items = [it for one in entries for it in one]
            likely = atlas.boards_in(items) or atlas.boards_in(others)
            spellings = set(map(spelling_of, items)).difference(*(it.numbers for it in likely))
            found = [
                *likely,
                *(it for it in atlas.boards.values() if spellings & it.numbers.keys()),
            ]
            boards = [it for it in atlas.boards.values() if it in found or not found]
            return Graph.of(asm, atlas, boards, likely)

        return asm.catalogue.remembered(
            ("graph", *map(id, (*entries, others))), (entries, others), work
        )

    @staticmethod
    def of(
        asm: Assembler, atlas: Atlas, boards: Sequence[Board], likely: Sequence[Board] = ()
    ) -> "Graph":
        def work() -> Graph:
            spaces = asm.catalogue.shared(it for board in boards for it in board.spaces)
            return Graph(
                atlas, tuple(boards), tuple(likely), spaces, asm.catalogue.shared((*spaces, NONE))
            )

        return asm.catalogue.remembered(("boards", *boards, None, *likely), None, work)

    @property
    def size(self) -> int:
        return len(self.spaces)

    @cached_property
    def first_space(self) -> dict[Board, int]:
        return dict(
            zip(
                self.boards,
                accumulate((len(it.spaces) for it in self.boards), initial=0),
                strict=False,
            )
        )

    @cached_property
    def first_link(self) -> dict[Board, int]:
        return dict(
            zip(
                self.boards,
                accumulate((len(it.links) for it in self.boards), initial=0),
                strict=False,
            )
        )

    @cached_property
    def links(self) -> list[Link]:
        return [it for board in self.boards for it in board.links]

    @cached_property
    def exits(self) -> list[list[tuple[int, int]]]:
        return [
            [
                (self.first_space[board] + there, self.first_link[board] + link)
                for there, link in exits
            ]
            for board in self.boards
            for exits in board.exits
        ]

    @cached_property
    def exit_tables(self) -> tuple[ConstantTable, ConstantTable, ConstantTable]:
        """Where each space's exits begin and the last one's end, and each exit's space and link."""
        exits = [it for one in self.exits for it in one]
        starts = ConstantTable((0, *accumulate(map(len, self.exits))))
        return starts, *(ConstantTable(tuple(it[n] for it in exits)) for n in (0, 1))  # type: ignore[return-value]

    def _numbered(
        self, asm: Assembler, name: Hashable, number: Callable[[Object], int], item: Compiled
    ) -> Operand:
        if not isinstance(item, Known | Indexed):
            spellings = (it for board in self.boards for it in board.numbers)
            values = {Fraction(it) for it in spellings if it.removeprefix("-").isdecimal()}
            if not values:
                scalars.number(asm, item)
                raise refuse(
                    "expected a space, but this is a number or a seat", "give a space, or its name"
                )
            absent = Missing.of(refuse("no space has this number", "give a space, or its name"))
            item = scalars.among(asm, item, sorted(values), absent)
        return load_whole(
            asm, tabulate(asm, (name, id(self)), lambda it: Fraction(number(it)), item)
        )

    def _space_number(self, spot: Spot | None) -> int:
        return (
            self.first_space[spot.board] + spot.number
            if spot and spot.board in self.first_space
            else self.size
        )

    def number_of(self, asm: Assembler, space: Compiled) -> Operand:
        if is_pool(space):
            raise refuse(
                "expected one space, but this is a pool", "name one of them, or loop with `for`"
            )

        def number(obj: Object) -> int:
            if (found := self._space_number(self.atlas.space(obj, self.likely))) == self.size:
                raise refuse(
                    f"{describe(obj)} is not on `{self.boards[0].name}`", "give one of its spaces"
                )
            return found

        return self._numbered(asm, "space", number, space)

    def space_or_past(self, asm: Assembler, item: Compiled) -> Operand:
        """Anything that is no space has the number past the last."""

        def number(obj: Object) -> int:
            is_only_a_link = self.atlas.link(obj) and not isinstance(obj, Space)
            return self._space_number(None if is_only_a_link else self.atlas.find(obj, self.boards))

        return self._numbered(asm, "space or past", number, item)

    def link_or_past(self, asm: Assembler, item: Compiled) -> Operand:
        def number(obj: Object) -> int:
            link = self.atlas.link(obj)
            return (
                self.first_link[link.board] + link.number
                if link and link.board in self.first_link
                else len(self.links)
            )

        return (
            self._numbered(asm, "link or past", number, item)
            if entries_of(item)
            else len(self.links)
        )

    def flags(self, asm: Assembler, spaces: Compiled) -> Region:
        """A 1 for each of these. The cell past the last stays 0."""
        asm.emit(i.CLEAR, found := asm.cell(self.size + 1), found.size)
        streams.each(
            asm,
            streams.stream(asm, spaces),
            lambda it, _: asm.emit(i.PUT, found, self.number_of(asm, it), 1),
        )
        return found

    def flagged(self, asm: Assembler, flags: Region, origin: Hashable) -> Stream:
        """The spaces whose cells are not 0. They pair up with their board."""
        return Stream(
            self.boards[0].pool.origin if len(self.boards) == 1 else origin,
            streams.counter(asm, self.size),
            lambda at: Indexed(index_of(at), self.spaces),
            lambda at: asm.compute(i.UNEQUAL, asm.load(flags, index_of(at)), 0),
            self.size,
            is_distinct=True,
        )
