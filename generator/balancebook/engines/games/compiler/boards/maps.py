"""Describe each board, so that a page can draw it."""

from collections.abc import Iterator
from fractions import Fraction

from balancebook.engines.games.program.program import BoardShape
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language.boards import grids
from balancebook.language.boards.board import Atlas, Board, square_of
from balancebook.language.boards.calls import ATLAS


def _places(board: Board) -> tuple[tuple[float, float], ...]:
    if tiling := board.tiling:
        return tuple(grids.centre(tiling, square_of(it)) for it in board.spaces)
    found = []
    for space in board.spaces:
        x, y = (space.fields.get(it) for it in "xy")
        if not isinstance(x, Fraction) or not isinstance(y, Fraction):
            return ()
        found.append((float(x), float(y)))
    return tuple(found)


def shape_of(board: Board) -> BoardShape:
    return BoardShape(
        board.name,
        tuple(it.label for it in board.spaces),
        tuple(it.ends for it in board.links),
        _places(board),
        {None: 0, "squares": 4, "diagonals": 4}.get(board.tiling, 6),
    )


def shapes_of(game: GameDefinition) -> Iterator[BoardShape]:
    atlas = game.outer.get(ATLAS)
    return map(shape_of, atlas.boards.values() if isinstance(atlas, Atlas) else ())
