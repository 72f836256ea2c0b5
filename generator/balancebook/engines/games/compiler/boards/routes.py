"""The functions that follow links."""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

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
from balancebook.engines.games.compiler.boards.graph import Graph, lists_of, possible
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.pools.streams import each, stream
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.sorts import Sort
from balancebook.engines.games.compiler.singles.tables import guard, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Cursor,
    Indexed,
    Known,
    Meld,
    Ratio,
    Stream,
    entries_of,
    index_of,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language.boards import routes
from balancebook.language.boards.board import NO_WAY, Atlas
from balancebook.language.objects import Missing, Object, Pool, exact
from balancebook.language.operations.filters import likeness

# Given a way to fill a region, it does so as seldom as it can.
Hoist = Callable[[Callable[[], Region]], Region]
_LARGEST_TABLE = 100  # spaces, for a table of the distance between each two


def _unused(asm: Assembler, size: int) -> Region:
    """Its cells are written before they are read, so none is cleared."""
    asm.emit(i.CLEAR, found := asm.cell(size), 0)
    return found


@contextmanager
def _exits(asm: Assembler, graph: Graph, here: Operand) -> Iterator[tuple[Operand, Operand]]:
    """A loop over a space's exits. It gives each one's space and link."""
    starts, spaces, links = graph.exit_tables
    way = asm.copy(asm.subtract(asm.load(starts, here), 1))
    past = asm.load(starts, asm.add(here, 1))
    asm.place(again := Target())
    asm.emit(i.COUNT_UP, way, past, done := Target(), body := Target())
    asm.place(body)
    yield asm.load(spaces, way), asm.load(links, way)
    asm.emit(i.JUMP, again)
    asm.place(done)


def neighbours(asm: Assembler, atlas: Atlas, spaces: Compiled, origin: Hashable) -> Stream:
    graph = Graph.about(asm, atlas, [spaces])
    if not is_pool(spaces):
        lists = [sorted({there for there, _ in it}) for it in graph.exits]
        return replace(
            lists_of(asm, lists, graph.number_of(asm, spaces), graph.spaces), origin=origin
        )
    own = graph.flags(asm, spaces)
    asm.emit(i.CLEAR, found := asm.cell(graph.size), found.size)
    with (
        asm.counting(graph.size) as here,
        asm.when(asm.load(own, here)),
        _exits(asm, graph, here) as (there, _),
    ):
        asm.emit(i.PUT, found, there, asm.subtract(1, asm.load(own, there)))
    return graph.flagged(asm, found, origin)


def touching(
    asm: Assembler, atlas: Atlas, things: Compiled, among: Compiled, origin: Hashable
) -> Stream:
    pool = stream(asm, among)
    candidates = asm.catalogue.in_order(possible(asm, among))
    if not candidates and pool.capacity:
        raise refuse(
            "`touching` needs a component of spaces or links", "write `touching(hex, corners)`"
        )

    def places() -> dict[Hashable, list[int]]:
        found: dict[Hashable, list[int]] = {}
        for place, it in enumerate(candidates):
            found.setdefault(routes.contact_key(atlas, it), []).append(place)
        return found

    by_key = asm.catalogue.remembered(("contacts", id(candidates)), candidates, places)

    def touched(obj: Object) -> Object:
        found = {place for it in atlas.touching(obj) for place in by_key.get(likeness(it), ())}
        return Pool.listing(map(Fraction, sorted(found)))

    def beside(thing: Compiled) -> Stream:
        if not isinstance(thing, Known | Indexed):
            graph = Graph.about(asm, atlas, [thing])
            thing = Indexed(graph.number_of(asm, thing), graph.spaces)
        found = tabulate(asm, ("touching", id(candidates)), touched, thing)
        assert isinstance(found, Known | Indexed)
        guard(asm, found)
        lists = [
            [int(exact(n)) for n in it.items()] if isinstance(it, Pool) else []
            for it in entries_of(found)
        ]
        return lists_of(
            asm, lists or [[]], found.index if isinstance(found, Indexed) else 0, candidates
        )

    is_whole = isinstance(among, Known) and pool.size == len(candidates) == pool.capacity
    if is_whole and not is_pool(things):
        return replace(beside(things), origin=origin, length=None)
    asm.emit(i.CLEAR, flags := asm.cell(len(candidates) + 1), flags.size)
    sort = Sort(candidates)

    def flag(thing: Compiled, _: Operand) -> None:
        each(asm, beside(thing), lambda it, _: asm.emit(i.PUT, flags, sort.encode(asm, it), 1))

    each(asm, stream(asm, things), flag)

    def copies(cursor: Cursor) -> Operand:
        kept = asm.copy(0)
        with asm.when(present := pool.copies(cursor)):
            asm.emit(
                i.MULTIPLY, kept, present, asm.load(flags, sort.encode(asm, pool.item(cursor)))
            )
        return kept

    found = replace(pool, copies=copies, size=None, is_fixed=False)
    return found if pool.length is None else streams.collected(asm, found).stream(asm, origin)


class _Open:
    """The links that may be used and the spaces that may be stepped onto, as far as `over` may hold each."""

    def __init__(self, asm: Assembler, graph: Graph, over: Compiled) -> None:
        self._asm = asm
        links = (graph.atlas.link(it) for it in possible(asm, over))
        has_links = any(it and it.board in graph.boards for it in links)
        asm.emit(i.CLEAR, spaces := asm.cell(graph.size + 1), spaces.size)
        self.spaces = spaces
        self.links = asm.cell(len(graph.links) + 1) if has_links else None
        if self.links:
            asm.emit(i.CLEAR, self.links, self.links.size)

        def allow(item: Compiled, _: Operand) -> None:
            asm.emit(i.PUT, spaces, graph.space_or_past(asm, item), 1)
            if self.links:
                asm.emit(i.PUT, self.links, graph.link_or_past(asm, item), 1)

        each(asm, stream(asm, over), allow)

    def allows(self, space: Operand, link: Operand) -> Operand:
        asm = self._asm
        return asm.add(
            asm.load(self.spaces, space), asm.load(self.links, link) if self.links else 0
        )


def _cost_unit(asm: Assembler, graph: Graph, cost: Compiled | None) -> int:
    """Lengths and costs are kept as whole numbers of one over this."""
    bottoms: list[Operand] = [it.length.denominator for it in graph.links]
    if cost is not None:
        with asm.rehearsal():
            bottoms += [
                scalars.number(asm, it).bottom for it in streams.samples(asm, stream(asm, cost))
            ]
    return fits(math.lcm(*(it for it in bottoms if isinstance(it, int))))


def _costs(asm: Assembler, graph: Graph, cost: Compiled, unit: int) -> Region:
    """Of entering each space. Those of other boards cost nothing."""
    asm.emit(i.CLEAR, found := asm.cell(graph.size), found.size)
    pool = stream(asm, cost)
    board = next((it for it in graph.boards if it.pool.origin == pool.origin), None)
    if is_pool(cost) and not board and pool.length != graph.size:
        raise routes.not_for_each_space(graph.boards[0].name)

    def keep(cursor: Cursor) -> None:
        number = Sort(None, unit).encode(asm, pool.item(cursor) if is_pool(cost) else cost)
        asm.check(number, 0, limits.NUMBER, *routes.NEGATIVE_COST)
        asm.emit(
            i.PUT,
            found,
            asm.add(index_of(cursor), graph.first_space[board] if board else 0),
            number,
        )

    (pool.walk if is_pool(cost) else streams.counter(asm, graph.size))(keep)
    return found


def _reach(
    asm: Assembler,
    graph: Graph,
    starts: Compiled,
    over: Compiled | None,
    cost: Compiled | None,
    unit: int,
) -> Region:
    """For each space, 1 more than its distance, or 0 if there is no way. With a unit of 0, any length will do.

    It is a breadth-first search. Where steps differ in length, a space joins the queue again when a
    shorter way to it is found (Bellman and Ford's method).
    """
    ways = None if over is None else _Open(asm, graph, over)
    costs = None if cost is None else _costs(asm, graph, cost, unit)
    lengths = ConstantTable(
        tuple(
            int(it.length * unit) * (board.has_lengths or not costs)
            for board in graph.boards
            for it in board.links
        )
    )
    is_even = not costs and len(set(lengths.values)) < 2
    asm.emit(i.CLEAR, found := asm.cell(graph.size), found.size)
    queue = _unused(asm, graph.size)
    is_queued = asm.cell(graph.size)
    if not is_even:
        asm.emit(i.CLEAR, is_queued, is_queued.size)
    head = asm.copy(-1)
    tail = asm.copy(0)

    def in_queue(place: Operand) -> Operand:
        return place if is_even else asm.compute(i.REMAINDER, place, graph.size)

    def arrive(space: Operand, length: Operand) -> None:
        before = asm.load(found, space)
        is_shorter = asm.compute(i.EQUAL, before, 0)
        with asm.when(
            is_shorter if is_even else asm.add(is_shorter, asm.compute(i.LESS, length, before))
        ):
            asm.emit(i.PUT, found, space, length)
            with asm.when(1 if is_even else asm.compute(i.EQUAL, asm.load(is_queued, space), 0)):
                asm.emit(i.PUT, queue, in_queue(tail), space)
                asm.emit(i.ADD, tail, tail, 1)
                if not is_even:
                    asm.emit(i.PUT, is_queued, space, 1)

    each(asm, stream(asm, starts), lambda it, _: arrive(graph.number_of(asm, it), 1))
    asm.place(again := Target())
    asm.emit(i.COUNT_UP, head, tail, done := Target(), body := Target())
    asm.place(body)
    here = asm.load(queue, in_queue(head))
    so_far = asm.load(found, here)
    if not is_even:
        asm.emit(i.PUT, is_queued, here, 0)
    with (
        _exits(asm, graph, here) as (there, link),
        asm.when(ways.allows(there, link) if ways else 1),
    ):
        step = asm.add(asm.load(lengths, link), asm.load(costs, there) if costs else 0)
        arrive(there, asm.add(so_far, step))
    asm.emit(i.JUMP, again)
    asm.place(done)
    return found


def _nearest(asm: Assembler, graph: Graph, reached: Region, ends: Compiled) -> Operand:
    """Of what `_reach` found."""
    if not is_pool(ends):
        return asm.load(reached, graph.number_of(asm, ends))
    least = asm.copy(0)

    def compare(end: Compiled, _: Operand) -> None:
        length = asm.load(reached, graph.number_of(asm, end))
        is_less = asm.add(asm.compute(i.EQUAL, least, 0), asm.compute(i.LESS, length, least))
        with asm.when(length), asm.when(is_less):
            asm.emit(i.MOVE, least, length)

    each(asm, stream(asm, ends), compare)
    return least


def _table(asm: Assembler, graph: Graph, unit: int) -> ConstantTable:
    def work() -> ConstantTable:
        found = [0] * graph.size**2
        for board, first in graph.first_space.items():
            for here in range(len(board.spaces)):
                for there, length in routes.distances(board, [here]).items():
                    found[(first + here) * graph.size + first + there] = 1 + int(length * unit)
        return ConstantTable(tuple(found))

    return asm.catalogue.remembered(("distances", id(graph), unit), graph, work)


def _way(
    asm: Assembler, atlas: Atlas, parts: list[Compiled], hoist: Hoist, needs_length: bool
) -> tuple[Operand, int]:
    """1 more than the length of the shortest way, or 0, and its unit."""
    start, end, over, cost = (*parts, None, None)[:4]
    assert start
    assert end
    graph = Graph.about(asm, atlas, [start, end], over)
    unit = _cost_unit(asm, graph, cost) if needs_length else 0
    if over is None and graph.size <= _LARGEST_TABLE and not is_pool(start) and not is_pool(end):
        pair = asm.add(
            asm.multiply(graph.number_of(asm, start), graph.size), graph.number_of(asm, end)
        )
        return asm.load(_table(asm, graph, unit), pair), unit
    return _nearest(
        asm, graph, hoist(lambda: _reach(asm, graph, start, over, cost, unit)), end
    ), unit


def distance(asm: Assembler, atlas: Atlas, parts: list[Compiled], hoist: Hoist) -> Ratio:
    way, unit = _way(asm, atlas, parts, hoist, needs_length=True)
    length = asm.copy(NO_WAY * unit)
    with asm.when(way):
        asm.emit(i.SUBTRACT, length, way, 1)
    return Ratio(length, unit)


def joined(asm: Assembler, atlas: Atlas, parts: list[Compiled], hoist: Hoist) -> Ratio:
    return Ratio(asm.compute(i.UNEQUAL, _way(asm, atlas, parts, hoist, needs_length=False)[0], 0))


def region(
    asm: Assembler, atlas: Atlas, parts: list[Compiled], hoist: Hoist, origin: Hashable
) -> Stream:
    start, *over = parts
    graph = Graph.about(asm, atlas, [start], *over)
    reached = hoist(lambda: _reach(asm, graph, start, next(iter(over), None), None, 0))
    return graph.flagged(asm, reached, origin)


def regions(asm: Assembler, atlas: Atlas, spaces: Compiled, origin: Hashable) -> Stream:
    """Each group is kept under its first space."""
    graph = Graph.about(asm, atlas, [spaces])
    left = graph.flags(asm, spaces)
    has_values = all(
        isinstance(it.fields.get("value"), Fraction)
        for board in graph.boards
        for it in board.spaces
    )
    combined = {"total": i.ADD, "low": i.MIN, "high": i.MAX} if has_values else {}
    cells = {name: asm.cell(graph.size) for name in ("size", *combined)}
    for it in cells.values():
        asm.emit(i.CLEAR, it, it.size)
    queue = _unused(asm, graph.size)

    def value(space: Operand) -> Ratio:
        return scalars.number(asm, Indexed(space, graph.spaces))

    with asm.counting(graph.size) as first, asm.when(asm.load(left, first)):
        size = asm.copy(1)
        asm.emit(i.PUT, left, first, 0)
        asm.emit(i.PUT, queue, 0, first)
        for name in combined:
            asm.emit(i.PUT, cells[name], first, value(first).top)
        with (
            asm.counting(size) as place,
            _exits(asm, graph, asm.load(queue, place)) as (there, _),
            asm.when(asm.load(left, there)),
        ):
            asm.emit(i.PUT, left, there, 0)
            asm.emit(i.PUT, queue, size, there)
            asm.emit(i.ADD, size, size, 1)
            for name, op in combined.items():
                asm.emit(
                    i.PUT,
                    cells[name],
                    first,
                    asm.compute(op, asm.load(cells[name], first), value(there).top),
                )
        asm.emit(i.PUT, cells["size"], first, size)

    def field(name: str, first: Operand) -> Compiled:
        if name not in cells:
            return Known(Missing.of(refuse(*routes.NO_VALUES)))
        return Ratio(asm.load(cells[name], first), 1 if name == "size" else value(first).bottom)

    def group(cursor: Cursor) -> Compiled:
        fields = {
            name: lambda name=name: field(name, index_of(cursor))
            for name in ("size", "total", "low", "high")
        }
        return Meld(dict(fields), lambda: int(has_values))

    return replace(
        graph.flagged(asm, cells["size"], origin), origin=origin, item=group, is_distinct=False
    )


def longest_path(asm: Assembler, atlas: Atlas, links: Compiled, over: Compiled | None) -> Ratio:
    """A depth-first search from each space, with a stack of its own."""
    found = {it.board for it in map(atlas.link, possible(asm, links)) if it}
    if not found:
        raise routes.no_links()
    graph = Graph.of(asm, atlas, [it for it in atlas.boards.values() if it in found])
    starts, targets, exit_links = graph.exit_tables
    unit = _cost_unit(asm, graph, None)
    lengths = ConstantTable(tuple(int(it.length * unit) for it in graph.links))
    passable = None if over is None else _Open(asm, graph, over).spaces
    asm.emit(i.CLEAR, left := asm.cell(len(graph.links) + 1), left.size)

    def change(link: Operand, copies: Operand) -> None:
        asm.emit(i.PUT, left, link, asm.add(asm.load(left, link), copies))

    each(asm, stream(asm, links), lambda it, copies: change(graph.link_or_past(asm, it), copies))
    deepest = 2 * len(graph.links)
    ways, ends, used = (_unused(asm, deepest + 1) for _ in range(3))
    longest = asm.copy(0)
    with asm.counting(graph.size) as start:
        depth, length = asm.copy(0), asm.copy(0)
        way = asm.copy(asm.load(starts, start))
        end = asm.copy(asm.load(starts, asm.add(start, 1)))
        asm.place(again := Target())
        with asm.when(asm.compute(i.LESS, way, end)):
            link = asm.copy(asm.load(exit_links, way))
            there = asm.copy(asm.load(targets, way))
            asm.emit(i.ADD, way, way, 1)
            asm.jump_unless(asm.load(left, link), again)
            change(link, -1)
            asm.check(
                depth, 0, deepest, "a path has too many links", "use fewer copies of each link"
            )
            for stack, it in ((ways, way), (ends, end), (used, link)):
                asm.emit(i.PUT, stack, depth, it)
            asm.emit(i.ADD, depth, depth, 1)
            asm.emit(i.ADD, length, length, asm.load(lengths, link))
            asm.emit(i.MAX, longest, longest, length)
            asm.emit(i.MOVE, way, asm.load(starts, there))
            onward = asm.load(passable, there) if passable else 1
            asm.emit(i.MOVE, end, asm.load(starts, asm.add(there, onward)))
            asm.emit(i.LOOP, again, 0)
        with asm.when(depth):
            asm.emit(i.SUBTRACT, depth, depth, 1)
            change(back := asm.load(used, depth), 1)
            asm.emit(i.SUBTRACT, length, length, asm.load(lengths, back))
            asm.emit(i.LOAD, way, ways, depth)
            asm.emit(i.LOAD, end, ends, depth)
            asm.emit(i.JUMP, again)
    return Ratio(longest, unit)
