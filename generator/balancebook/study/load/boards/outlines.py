"""The corners and the edges of a grid's spaces."""

from dataclasses import dataclass, field

from balancebook.language.boards import grids
from balancebook.language.boards.board import square_of
from balancebook.language.objects import Piece, Pool


@dataclass
class Part:
    """A corner or an edge. It is named after the first space that has it."""

    number: int
    name: str
    spaces: list[int] = field(default_factory=list)


@dataclass
class Outline:
    corners: list[Part]
    edges: list[Part]
    ends: list[tuple[int, int]]  # of each edge


def outline_of(spaces: Pool, tiling: grids.Tiling) -> Outline:
    corners: dict[grids.Point, Part] = {}
    edges: dict[tuple[int, int], Part] = {}
    for number, (space, copies) in enumerate(spaces.runs):
        assert isinstance(space, Piece)
        points = list(grids.outline(tiling, square_of(space))) if copies else []
        for compass, point, _ in points:
            corner = Part(len(corners), f"{space.label} {compass} corner")
            corners.setdefault(point, corner).spaces.append(number)
        for (_, one, compass), (_, other, _) in zip(points, points[1:] + points[:1], strict=True):
            low, high = sorted(corners[it].number for it in (one, other))
            edge = Part(len(edges), f"{space.label} {compass} edge")
            edges.setdefault((low, high), edge).spaces.append(number)
    return Outline(list(corners.values()), list(edges.values()), list(edges))
