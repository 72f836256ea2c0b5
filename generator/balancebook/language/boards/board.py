"""A board as a graph, and all of a design's boards together."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from balancebook.core import words
from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.language.boards import grids
from balancebook.language.objects import (
    Lookup,
    Missing,
    NoValue,
    Object,
    Piece,
    Pool,
    Space,
    describe,
    fold,
    is_none,
    whole,
)
from balancebook.language.operations import pools
from balancebook.language.operations.filters import likeness

NO_WAY = 1_000_000  # the distance between spaces that are not joined


@dataclass(frozen=True)
class Link:
    ends: tuple[int, int]
    length: Fraction = Fraction(1)
    piece: Piece | None = None  # its row, if another component lists the links


def spelling_of(obj: Object) -> str:
    """The form in which spaces' names are compared."""
    if isinstance(obj, Piece | str):
        return fold(obj.label if isinstance(obj, Piece) else obj)
    return words.plain(obj) if isinstance(obj, Fraction) else ""


def numbers_of(pool: Pool) -> dict[str, int]:
    """Each space's place in the pool, by its spelling. Failing that, a number is the space of that value."""
    spaces = [
        (n, it) for n, (it, copies) in enumerate(pool.runs) if copies and isinstance(it, Piece)
    ]
    values = {spelling_of(it.fields["value"]): n for n, it in spaces[::-1] if "value" in it.fields}
    values.pop("", None)
    return values | {spelling_of(it): n for n, it in spaces}


def square_of(space: Piece) -> grids.Square:
    return whole(space.fields["column"]), whole(space.fields["row"])


@dataclass(frozen=True, eq=False)
class Board:
    """Its spaces are known by their places in its pool."""

    name: str
    pool: Pool
    links: tuple[Link, ...]
    tiling: grids.Tiling | None = None
    has_lengths: bool = False  # its links' lengths were given
    # For corners and edges: each with a space of another board that it touches.
    contacts: tuple[tuple[int, str, int], ...] = ()

    @cached_property
    def spaces(self) -> tuple[Space, ...]:
        return tuple(it for it, _ in self.pool.runs if isinstance(it, Space))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return numbers_of(self.pool)

    @cached_property
    def exits(self) -> list[list[tuple[int, int]]]:
        """For each space: each neighbour in order, with the place of the link to it."""
        found: list[list[tuple[int, int]]] = [[] for _ in self.spaces]
        for place, link in enumerate(self.links):
            one, other = link.ends
            found[one].append((other, place))
            found[other].append((one, place))
        return [sorted(it) for it in found]

    @cached_property
    def squares(self) -> dict[grids.Square, int]:
        return {square_of(self.spaces[it]): it for it in sorted(set(self.numbers.values()))}

    @cached_property
    def steps(self) -> dict[str, list[int | None]]:
        """For each direction, where it leads from each space."""
        tiling = self.grid()
        return {
            way.label: [
                self.squares.get(grids.beside(tiling, square_of(it), way.label))
                for it in self.spaces
            ]
            for way in grids.directions_of(tiling)
        }

    def grid(self) -> grids.Tiling:
        if not self.tiling:
            hint = "use `neighbours(space)`, or give the board a `grid` or a `map`"
            raise refuse(f"`{self.name}` is not a grid, so it has no directions", hint)
        return self.tiling

    def some(self, numbers: Iterable[int], is_list: bool = False) -> Pool:
        """These spaces. Equal pools pair up."""
        wanted = tuple(numbers)
        found = pools.picked(self.pool, dict.fromkeys(wanted, 1))
        return Pool(found.runs, is_list, (self.name, wanted), deck=found.deck)


class Spot(NamedTuple):
    """A space or a link, by its place on its board."""

    board: Board
    number: int


@dataclass(frozen=True, eq=False)
class Atlas(Lookup):
    """Its entries are the components of its spaces and links."""

    boards: dict[str, Board] = field(default_factory=dict)

    @cached_property
    def _links(self) -> dict[str, dict[Hashable, Spot]]:
        found: dict[str, dict[Hashable, Spot]] = {}
        for board in self.boards.values():
            for number, link in enumerate(board.links):
                if link.piece:
                    alike = found.setdefault(link.piece.label, {})
                    alike.setdefault(likeness(link.piece), Spot(board, number))
        return found

    @cached_property
    def _contacts(self) -> dict[Spot, list[Spot]]:
        found: dict[Spot, list[Spot]] = {}
        for board in self.boards.values():
            for own, name, theirs in board.contacts:
                found.setdefault(Spot(board, own), []).append(Spot(self.boards[name], theirs))
                found.setdefault(Spot(self.boards[name], theirs), []).append(Spot(board, own))
        return found

    def boards_in(self, objects: Iterable[Object]) -> list[Board]:
        """Those to which these spaces and links belong. They settle a name that two boards share."""
        names = dict[str, None]()
        for it in objects:
            if isinstance(it, Space):
                names[it.board] = None
            elif isinstance(it, Piece) and (link := self.link(it)):
                names[link.board.name] = None
        return [self.boards[it] for it in names]

    def link(self, obj: Object) -> Spot | None:
        """A link's name serves for it, unless a space has that name."""
        if isinstance(obj, Piece):
            alike = self._links.get(obj.label)
            return alike.get(likeness(obj)) if alike else None
        if not isinstance(obj, str) or obj not in self._links:
            return None
        return next(iter(self._links[obj].values()))

    def find(self, obj: Object, likely: Sequence[Board] = ()) -> Spot | None:
        """The space that this is, or names."""
        if isinstance(obj, Missing):
            raise obj.error()
        spelling = spelling_of(obj)
        for boards in (
            [self.boards[obj.board]] if isinstance(obj, Space) else likely,
            self.boards.values(),
        ):
            having = [it for it in boards if spelling in it.numbers]
            if len(having) > 1:
                names = words.series([f"`{it.name}`" for it in having])
                first = having[0]
                label = first.spaces[first.numbers[spelling]].label
                hint = f"say which, as in `piece({first.name}, '{label}')`"
                raise refuse(f"{describe(obj)} names a space on each of {names}", hint)
            if having:
                return Spot(having[0], having[0].numbers[spelling])
        return None

    def space(self, obj: Object, likely: Sequence[Board] = ()) -> Spot:
        if is_none(obj):
            raise NoValue("expected a space, but this is `none`")
        if found := self.find(obj, likely):
            return found
        if isinstance(obj, Pool | Lookup):
            raise refuse(f"expected one space, but this is {describe(obj)}", "name one of them")
        names = (it.label for board in self.boards.values() for it in board.spaces)
        hint = suggest(obj, names) if isinstance(obj, str) else ""
        name = obj.label if isinstance(obj, Piece) else words.label(obj)  # type: ignore[arg-type]
        raise refuse(f"no space is `{excerpt(name)}`", hint or "give a space, or its name")

    def touching(self, obj: Object, likely: Sequence[Board] = ()) -> list[Piece]:
        """Every space and link that touches this one."""
        if not isinstance(obj, Space) and (link := self.link(obj)):
            return [link.board.spaces[it] for it in link.board.links[link.number].ends]
        board, number = spot = self.space(obj, likely)
        found: list[Piece] = [it.board.spaces[it.number] for it in self._contacts.get(spot, ())]
        for neighbour, place in board.exits[number]:
            found += filter(None, (board.spaces[neighbour], board.links[place].piece))
        return found
