"""Describe each board, so that a page can draw it."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from statistics import fmean

from balancebook.engines.games.program.program import BoardShape
from balancebook.engines.games.rules.definition import GameDefinition
from balancebook.language.boards import grids
from balancebook.language.boards.board import Atlas, Board, square_of
from balancebook.language.boards.calls import ATLAS

Point = tuple[float, float]


def outline_of(grid: Board) -> dict[str, tuple[Point, ...]]:
    """By name: the place of each corner, and the two ends of each edge."""
    assert grid.tiling
    found: dict[str, tuple[Point, ...]] = {}
    for space in grid.spaces:
        corners = list(grids.outline(grid.tiling, square_of(space)))
        points = [grids.place_of(grid.tiling, it) for _, it, _ in corners]
        for n, (corner, _, edge) in enumerate(corners):
            found[f"{space.label} {corner} corner"] = (points[n],)
            found[f"{space.label} {edge} edge"] = points[n], points[(n + 1) % len(points)]
    return found


def _places(board: Board, others: Iterable[Board]) -> tuple[Point, ...]:
    if tiling := board.tiling:
        return tuple(grids.centre(tiling, square_of(it)) for it in board.spaces)
    touched = {name for _, name, _ in board.contacts}
    if grid := next((it for it in others if it.tiling and it.name in touched), None):
        outline = outline_of(grid)
        ends = (outline[it.label] for it in board.spaces)
        return tuple((fmean(x for x, _ in it), fmean(y for _, y in it)) for it in ends)
    found = []
    for space in board.spaces:
        x, y = (space.fields.get(it) for it in "xy")
        if not isinstance(x, Fraction) or not isinstance(y, Fraction):
            return ()
        found.append((float(x), float(y)))
    return tuple(found)


def shape_of(board: Board, others: Iterable[Board] = ()) -> BoardShape:
    """Corners and edges are placed by their grid, if it is among the `others`."""
    return BoardShape(
        board.name,
        tuple(it.label for it in board.spaces),
        tuple(it.ends for it in board.links),
        _places(board, others),
        {None: 0, "squares": 4, "diagonals": 4}.get(board.tiling, 6),
    )


def shapes_of(game: GameDefinition) -> Iterator[BoardShape]:
    atlas = game.outer.get(ATLAS)
    boards = list(atlas.boards.values()) if isinstance(atlas, Atlas) else []
    return (shape_of(it, boards) for it in boards)
