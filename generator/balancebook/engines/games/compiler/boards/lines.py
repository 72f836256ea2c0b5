"""The functions that go in a straight line."""

from collections.abc import Hashable
from dataclasses import replace
from fractions import Fraction

from balancebook.core.errors import refuse
from balancebook.engines.games.compiler.assembly.assembler import (
    Assembler,
    ConstantTable,
    Operand,
    Target,
)
from balancebook.engines.games.compiler.boards.graph import Graph, possible
from balancebook.engines.games.compiler.pools import streams
from balancebook.engines.games.compiler.singles import scalars
from balancebook.engines.games.compiler.singles.tables import load_whole, tabulate
from balancebook.engines.games.compiler.singles.values import (
    Compiled,
    Indexed,
    Known,
    Ratio,
    Stream,
    is_pool,
)
from balancebook.engines.games.program import instructions as i
from balancebook.language.boards import grids, lines
from balancebook.language.boards.board import Atlas, Board, square_of
from balancebook.language.objects import Direction


def _grid(asm: Assembler, atlas: Atlas, spaces: Compiled) -> tuple[Graph, Board]:
    """Piles may hold the spaces of other boards too, which are then a fault."""
    boards = Graph.about(asm, atlas, [spaces]).boards
    found = [it for it in boards if it.tiling] or boards[:1]
    if len(found) > 1:
        hint = "keep the spaces of each in names of their own"
        raise refuse(f"this may be a space of `{found[0].name}` or of `{found[1].name}`", hint)
    found[0].grid()
    return Graph.of(asm, atlas, found, found), found[0]


def _direction(asm: Assembler, ring: tuple[Direction, ...], direction: Compiled) -> Operand:
    if not isinstance(direction, Known | Indexed) or is_pool(direction):
        raise refuse("expected one direction", "write `'N'`, or take one from `directions(board)`")
    name = ("direction", ring[0].ring)
    return load_whole(
        asm, tabulate(asm, name, lambda it: Fraction(lines.direction_among(ring, it)), direction)
    )


def _steps(board: Board) -> list[list[int]]:
    """By direction. Off the board is the number past the last space."""
    return [
        [len(board.spaces) if it is None else it for it in steps] for steps in board.steps.values()
    ]


def _way(
    asm: Assembler, graph: Graph, board: Board, space: Compiled, direction: Compiled
) -> Operand:
    """A place in a table of each direction from each space."""
    way = _direction(asm, grids.directions_of(board.grid()), direction)
    return asm.add(asm.multiply(way, graph.size), graph.number_of(asm, space))


def directions(asm: Assembler, atlas: Atlas, spaces: Compiled) -> Compiled:
    return Known(lines.directions(atlas, _grid(asm, atlas, spaces)[1].pool))


def turned(asm: Assembler, atlas: Atlas, direction: Compiled, turns: Compiled) -> Compiled:
    entries = possible(asm, direction)
    ring = lines.ring_of(atlas, next((it for it in entries if isinstance(it, Direction)), ""))
    place = asm.add(_direction(asm, ring, direction), scalars.whole(asm, turns))
    return Indexed(asm.compute(i.REMAINDER, place, len(ring)), asm.catalogue.shared(ring))


def step(asm: Assembler, atlas: Atlas, space: Compiled, *way: Compiled) -> Compiled:
    graph, board = _grid(asm, atlas, space)
    if len(way) == 1:
        table = ConstantTable(tuple(it for steps in _steps(board) for it in steps))
        return Indexed(
            asm.load(table, _way(asm, graph, board, space, way[0])), graph.spaces_or_none
        )
    here = graph.number_of(asm, space)
    dx, dy = (scalars.whole(asm, it) for it in way)
    squares = list(map(square_of, board.spaces))
    if isinstance(dx, int) and isinstance(dy, int):
        table = ConstantTable(
            tuple(board.squares.get((x + dx, y + dy), graph.size) for x, y in squares)
        )
        return Indexed(asm.load(table, here), graph.spaces_or_none)
    # A border of no spaces stands for all that lies beyond it.
    width, height = (max(it) + 2 for it in zip(*squares, strict=True))
    column, row = (
        asm.compute(
            i.MAX,
            0,
            asm.compute(i.MIN, most - 1, asm.add(asm.load(ConstantTable(own), here), offset)),
        )
        for own, offset, most in zip(
            zip(*squares, strict=True), (dx, dy), (width, height), strict=True
        )
    )
    table = ConstantTable(
        tuple(board.squares.get((x, y), graph.size) for y in range(height) for x in range(width))
    )
    return Indexed(asm.load(table, asm.add(asm.multiply(row, width), column)), graph.spaces_or_none)


def _rays(board: Board) -> tuple[ConstantTable, ConstantTable, ConstantTable]:
    """Every whole line, and for each direction and space, where the rest of its line starts and how long it is."""
    size = len(board.spaces)
    spaces: list[int] = []
    starts = [0] * size * len(board.steps)
    lengths = starts.copy()
    for way, steps in enumerate(_steps(board)):
        for first in sorted(
            set(board.squares.values()).difference(steps[it] for it in board.squares.values())
        ):
            line = [first]
            while steps[line[-1]] < size:
                line.append(steps[line[-1]])
            for place, here in enumerate(line, 1):
                starts[way * size + here] = len(spaces) + place
                lengths[way * size + here] = len(line) - place
            spaces += line
    return ConstantTable(tuple(spaces)), ConstantTable(tuple(starts)), ConstantTable(tuple(lengths))


def line(
    asm: Assembler, atlas: Atlas, space: Compiled, direction: Compiled, origin: Hashable
) -> Stream:
    graph, board = _grid(asm, atlas, space)
    spaces, starts, lengths = asm.catalogue.remembered(("rays", board), None, lambda: _rays(board))
    way = _way(asm, graph, board, space, direction)
    start, length = (asm.copy(asm.load(it, way)) for it in (starts, lengths))

    def item(place: Operand) -> Compiled:
        return Indexed(asm.load(spaces, asm.add(start, place)), graph.spaces)

    return replace(streams.listing(asm, length, item, max(lengths.values), origin), is_fixed=True)


def longest_line(asm: Assembler, atlas: Atlas, spaces: Compiled) -> Ratio:
    """As each space is added, it joins the lines that end beside it."""
    graph, board = _grid(asm, atlas, spaces)
    steps = [ConstantTable(tuple(it)) for it in _steps(board)]
    asm.emit(i.CLEAR, flags := asm.cell(graph.size + 1), flags.size)
    longest = asm.copy(0)

    def add(space: Compiled, _: Operand) -> None:
        here = graph.number_of(asm, space)
        asm.emit(i.PUT, flags, here, 1)
        half = len(steps) // 2
        for both_ways in zip(steps[:half], steps[half:], strict=True):
            length = asm.copy(1)
            for table in both_ways:
                there = asm.copy(asm.load(table, here))
                asm.place(again := Target())
                with asm.when(asm.load(flags, there)):
                    asm.emit(i.ADD, length, length, 1)
                    asm.emit(i.MOVE, there, asm.load(table, there))
                    asm.emit(i.JUMP, again)
            asm.emit(i.MAX, longest, longest, length)

    streams.each(asm, streams.stream(asm, spaces), add)
    return Ratio(longest)
