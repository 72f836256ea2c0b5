"""The boards that a play page draws. A grid's corners and edges, and a map's links, go on its drawing."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from balancebook.core import words
from balancebook.engines.games.compiler.boards.maps import Point, outline_of, shape_of
from balancebook.engines.games.program.program import Program
from balancebook.kinds.game.play.colours import colour_in
from balancebook.kinds.game.play.faces import FaceMaker
from balancebook.language.boards.board import Board
from balancebook.language.objects import Piece, Space
from balancebook.language.operations.filters import likeness

_MOST_SORTS = 8
_RIM = 0.38
_APART = 0.22  # two links between the same spaces


@dataclass(frozen=True)
class Spot:
    """Something that can be chosen or owned. Neighbouring spaces are about 1 apart, and y goes up."""

    label: str
    shape: Literal["square", "hexagon", "circle", "corner", "edge"]
    points: tuple[Point, ...]  # its middle, or the two ends of an edge
    sort: int = -1  # its place in the map's key
    length: str = ""  # of a link, if the design gives it


@dataclass(frozen=True)
class Map:
    spots: tuple[Spot, ...]
    links: tuple[tuple[Point, Point], ...]
    key: tuple[
        tuple[str, str, str], ...
    ]  # for each sort of space: its symbol, its words, its colour
    boards: tuple[str, ...]  # the components that it shows


class _Mapper:
    def __init__(self, boards: list[Board], program: Program, faces: FaceMaker) -> None:
        self.boards = boards
        self.faces = faces
        self.labels = {likeness(it): program.labels[n] for n, it in program.pieces.items()}

    def label(self, piece: Piece) -> str:
        return self.labels.get(likeness(piece), piece.label)

    def is_used(self, board: Board) -> bool:
        links = (it.piece for it in board.links if it.piece)
        return any(likeness(it) in self.labels for it in (*board.spaces, *links))

    def sort_of(self, space: Space) -> tuple[str, str, str]:
        face = self.faces.face(space)
        said = ", ".join([*face.tags, *(f"{name} {it}" for name, it, _ in face.stats)])
        named = (*face.tags, *(it for _, it, _ in face.stats))
        grounds = (it for name in named if (it := colour_in(name, True)).startswith("#"))
        colour = colour_in(space.fields.get("colour")) or next(grounds, "")
        symbol = space.fields.get("symbol")
        return symbol if isinstance(symbol, str) else "", said, colour

    def outlines(self, grid: Board, part: Board) -> Iterator[Spot]:
        places = outline_of(grid)
        for it in part.spaces:
            own = places[it.label]
            yield Spot(self.label(it), "edge" if own[1:] else "corner", own)

    def routes(self, board: Board, places: list[Point]) -> Iterator[Spot]:
        for number, link in enumerate(board.links):
            if link.piece and likeness(link.piece) in self.labels:
                twins = [n for n, it in enumerate(board.links) if {*it.ends} == {*link.ends}]
                (x, y), (u, v) = (places[it] for it in sorted(link.ends))
                shift = _APART * (twins.index(number) - fmean(range(len(twins))))
                shift /= abs(complex(u - x, v - y)) or 1
                dx, dy = shift * (y - v), shift * (u - x)
                # It stops at the rim of each space.
                inset = min(_RIM / (abs(complex(u - x, v - y)) or 1), 0.4)
                ends = tuple(
                    (x + dx + it * (u - x), y + dy + it * (v - y)) for it in (inset, 1 - inset)
                )
                length = words.label(link.length) if board.has_lengths else ""
                yield Spot(self.label(link.piece), "edge", ends, length=length)

    def map(self, board: Board) -> Map | None:
        parts = [it for it in self.boards if any(name == board.name for _, name, _ in it.contacts)]
        shape = shape_of(board)
        if not any(map(self.is_used, (board, *parts))):
            return None
        places = list(shape.places)
        if not board.tiling:
            from balancebook.kinds.game.board_layout import MOST_TO_LAY_OUT, places_of

            if not places and len(board.spaces) > MOST_TO_LAY_OUT:
                return None
            places = [(round(x, 3), round(y, 3)) for x, y in places_of(shape).tolist()]
        sorts = list(map(self.sort_of, board.spaces))
        key = list(dict.fromkeys(sorts))
        if len(key) > _MOST_SORTS:
            key = list(
                dict.fromkeys(sorts := [(symbol, "", colour) for symbol, _, colour in sorts])
            )
        key = [it for it in key if any(it)] if len(key) > 1 else []
        form: Literal["square", "hexagon", "circle"] = (
            "circle" if not shape.sides else "square" if shape.sides == 4 else "hexagon"
        )
        spots = [
            Spot(self.label(it), form, (place,), key.index(sort) if sort in key else -1)
            for it, place, sort in zip(board.spaces, places, sorts, strict=True)
        ]
        spots += [it for part in parts for it in self.outlines(board, part)]
        spots += self.routes(board, places)
        links = () if board.tiling else [(places[a], places[b]) for a, b in shape.links]
        return Map(tuple(spots), tuple(links), tuple(key), (board.name, *(it.name for it in parts)))


def maps_of(boards: list[Board], program: Program, faces: FaceMaker) -> list[Map]:
    mapper = _Mapper(boards, program, faces)
    whole = (it for it in boards if not it.contacts and it.spaces)
    return list(filter(None, map(mapper.map, whole)))
