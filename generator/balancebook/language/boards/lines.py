"""The functions that go in a straight line across a grid."""

from fractions import Fraction

from balancebook.core import words
from balancebook.core.errors import excerpt, refuse
from balancebook.language.boards import grids
from balancebook.language.boards.board import Atlas, Board, spelling_of, square_of
from balancebook.language.boards.routes import by_board, items_in
from balancebook.language.objects import NONE, Direction, Object, Pool, describe, whole
from balancebook.language.operations import pools


def direction_among(ring: tuple[Direction, ...], obj: Object) -> int:
    for place, it in enumerate(ring):
        if spelling_of(it) == spelling_of(obj):
            return place
    hint = f"use {words.series([repr(it.label) for it in ring], 'or')}"
    given = f"`{excerpt(obj.label)}`" if isinstance(obj, Direction) else describe(obj)
    raise refuse(f"{given} is not one of the board's directions", hint)


def _steps(board: Board, direction: Object) -> list[int | None]:
    ring = grids.directions_of(board.grid())
    return board.steps[ring[direction_among(ring, direction)].label]


def directions(atlas: Atlas, spaces: Object) -> Pool:
    items = [it for it, _ in pools.as_pool(spaces).runs]
    boards = atlas.boards_in(items) or list(by_board(atlas, spaces))
    if len({it.grid() for it in boards}) != 1:
        raise refuse("`directions` needs one board", "write `directions(board)`")
    ring = grids.directions_of(boards[0].grid())
    return Pool(Pool.listing(ring).runs, ordered=True, origin=ring[0].ring, deck="directions")


def ring_of(atlas: Atlas, direction: Object) -> tuple[Direction, ...]:
    """The directions of which this is one."""
    rings = dict.fromkeys(
        grids.directions_of(it.tiling) for it in atlas.boards.values() if it.tiling
    )
    if isinstance(direction, Direction):
        return next(it for it in rings if direction.ring == it[0].ring)
    if len({it[0].ring for it in rings}) != 1:
        hint = "take it from its board, as in `piece(directions(board), 'N')`"
        raise refuse("it is not clear which board this direction is on", hint)
    return next(iter(rings))


def turned(atlas: Atlas, direction: Object, turns: Object) -> Object:
    def single(one: Object, count: Object) -> Object:
        ring = ring_of(atlas, one)
        return ring[(direction_among(ring, one) + whole(count)) % len(ring)]

    return pools.each(single, direction, turns)


def step(atlas: Atlas, space: Object, *way: Object) -> Object:
    def single(start: Object, *offset: Object) -> Object:
        board, here = atlas.space(start)
        if len(offset) == 1:
            there = _steps(board, offset[0])[here]
        else:
            board.grid()
            column, row = square_of(board.spaces[here])
            there = board.squares.get((column + whole(offset[0]), row + whole(offset[1])))
        return NONE if there is None else board.spaces[there]

    return pools.each(single, space, *way)


def line(atlas: Atlas, space: Object, direction: Object) -> Pool:
    board, here = atlas.space(space)
    steps = _steps(board, direction)
    found = [here]
    while (there := steps[found[-1]]) is not None:
        found.append(there)
    return board.some(found[1:], is_list=True)


def longest_line(atlas: Atlas, spaces: Object) -> Fraction:
    longest = min(len(items_in(spaces)), 1)
    for board, own in by_board(atlas, spaces).items():
        for steps in board.steps.values():
            for here in own.difference(steps[it] for it in own):
                length = 0
                there: int | None = here
                while there is not None and there in own:
                    length += 1
                    there = steps[there]
                longest = max(longest, length)
    return Fraction(longest)
