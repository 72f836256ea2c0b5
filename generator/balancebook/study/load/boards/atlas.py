"""Put a design's boards together, and say what was made of each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import combinations

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem, excerpt, refuse, suggest, under
from balancebook.language.boards import routes
from balancebook.language.boards.board import Atlas, Board, Link, spelling_of
from balancebook.language.objects import Object, Piece, Pool
from balancebook.sheets.reading import Reading
from balancebook.study.load.boards.linked import Cell, Linker, field_called
from balancebook.study.load.components.definition import Component
from balancebook.study.load.components.pieces import Evaluated
from balancebook.study.scope import Definition, DesignScope

_MOST_NAMED = 5


def _pool(scope: DesignScope, name: str) -> Pool:
    found = scope.look_up(name)
    assert isinstance(found, Pool)
    return found


@dataclass(frozen=True)
class Boards:
    components: Mapping[str, Component]
    file: str

    @property
    def own(self) -> list[Component]:
        return [it for it in self.components.values() if it.table.is_board]

    @property
    def names(self) -> list[str]:
        """Of the components that give spaces or links."""
        return list({name: None for it in self.own for name in (it.name, it.table.links) if name})

    def definition(self) -> Definition:
        return Definition(("components",), self.file, frozenset(self.names), self._atlas)

    def _atlas(self, scope: DesignScope) -> Atlas:
        pools: dict[Fraction | str, Object] = {it: _pool(scope, it) for it in self.names}
        return Atlas(pools, {it.name: self._board(it, scope)[0] for it in self.own})

    def _board(self, component: Component, scope: DesignScope) -> tuple[Board, list[Problem]]:
        table = component.table
        board = Board(component.name, _pool(scope, component.name), (), table.tiling)
        if table.corners_of or table.edges_of:
            return self._outlined(component, board, scope), []
        left_out = {spelling_of(it.label) for it in component.rows(scope)} - board.numbers.keys()
        linker = Linker(board.pool, left_out)
        with under(component.name):
            if table.links:
                self._add_listed(linker, component, scope)
            elif table.neighbours:
                _add_neighbours(linker, component, scope)
        links = [*_grid_links(board), *linker.links]
        return replace(board, links=tuple(links), has_lengths=bool(table.length)), linker.warnings

    def _add_listed(self, linker: Linker, component: Component, scope: DesignScope) -> None:
        table = component.table
        listed = self.components[table.links]
        with under("length"):
            length = table.length and field_called(table.length, listed.fields, listed.name)
        rows = listed.kept(listed.rows(scope), scope)
        linker.add_listed(_pool(scope, listed.name), rows, listed.ends(scope), length)

    def _sibling(self, key: str, grid: str) -> str:
        """The name of the component of that grid's corners, or of its edges."""
        return next((it.name for it in self.own if getattr(it.table, key) == grid), "")

    def _outlined(self, component: Component, board: Board, scope: DesignScope) -> Board:
        """`where` may have left some out, so they are found by name."""
        table = component.table
        grid = table.corners_of or table.edges_of
        outline = component.outline(scope)
        parts = outline.corners if table.corners_of else outline.edges
        own = [board.numbers.get(spelling_of(it.name)) for it in parts]
        contacts = [(n, grid, it) for n, part in zip(own, parts, strict=True) for it in part.spaces]
        other = self._sibling("edges_of" if table.corners_of else "corners_of", grid)
        others = Board(other, _pool(scope, other), ()) if other else None
        pairs: list[tuple[int | None, int | None, Piece | None]] = []
        if table.corners_of:
            for edge, (one, two) in zip(outline.edges, outline.ends, strict=True):
                place = others.numbers.get(spelling_of(edge.name)) if others else None
                if not others or place is not None:
                    piece = others.spaces[place] if others and place is not None else None
                    pairs.append((own[one], own[two], piece))
        else:
            at_corner: dict[int, list[int | None]] = {}
            for number, ends in zip(own, outline.ends, strict=True):
                for end in ends:
                    at_corner.setdefault(end, []).append(number)
                    place = (
                        others.numbers.get(spelling_of(outline.corners[end].name))
                        if others
                        else None
                    )
                    contacts += [] if place is None else [(number, other, place)]
            pairs = [(*it, None) for edges in at_corner.values() for it in combinations(edges, 2)]
        return replace(
            board,
            links=tuple(
                Link((a, b), piece=it) for a, b, it in pairs if a is not None and b is not None
            ),
            contacts=tuple((n, name, it) for n, name, it in contacts if n is not None),
        )

    def with_maps(
        self, readings: dict[str, Reading | None], scope: DesignScope
    ) -> Iterator[tuple[str, Reading]]:
        """Each board's reading, with its size and what is in doubt about its links."""
        for component in self.own:
            if component.table.is_plain_grid and not component.table.links:
                continue
            board, warnings = self._board(component, scope)
            groups = _connected(board)
            own = readings[component.name] or Reading(component.name, (), (), "", is_a_file=False)
            whole = "in one piece" if len(groups) == 1 else f"in {len(groups):,} pieces"
            spaces = words.counted(sum(map(len, groups)), "space")
            summary = f"{spaces}, {words.counted(len(board.links), 'link')}, {whole}"
            rest = own.remarks if not component.piece_list else own.remarks[1:]
            tab = own.remarks[0].partition(", from sheet")[1:] if component.piece_list else ()
            guesses = (
                *own.guesses,
                *dict.fromkeys(warnings),
                *_unreached(component, board, groups),
            )
            yield (
                component.name,
                replace(own, remarks=(summary + "".join(tab), *rest), guesses=guesses),
            )


def _grid_links(board: Board) -> Iterator[Link]:
    for steps in board.steps.values() if board.tiling else ():
        for here in board.squares.values():
            if (there := steps[here]) is not None and here < there:
                yield Link((here, there))


def _cell(component: Component, position: int, row: Evaluated, name: str) -> Cell:
    value = row.fields.get(name, "")
    text = str(words.plain(value) if isinstance(value, Fraction) else value)
    pieces = component.piece_list
    if pieces and row.fields.get(name) is pieces.entries[position].fields.get(name):
        text = str(pieces.sheet.rows[position].cell(pieces.columns[name]))
    return Cell(text, lambda problem: row.entry.place(problem, name))


def _add_neighbours(linker: Linker, component: Component, scope: DesignScope) -> None:
    rows = list(enumerate(component.rows(scope)))
    cell = partial(_cell, component)
    if component.table.neighbours != ("columns",):
        with under("neighbours"):
            fields = [
                field_called(it, component.fields, component.name)
                for it in component.table.neighbours
            ]
        for position, row in rows:
            linker.add_neighbours(row.label, [cell(position, row, it) for it in fields])
        return
    pieces = component.piece_list
    headings = {
        it: pieces.sheet.header.cells[pieces.columns[it]] if pieces else it
        for it in component.fields
        if it != "name"
    }
    if not any(spelling_of(it) in linker.numbers for it in headings.values()):
        hint = "head each column with a space's name, or list the fields that name neighbours"
        raise refuse("no column is named after a space", hint, ("neighbours",))
    linker.add_marks(
        {row.label: {it: cell(n, row, name) for name, it in headings.items()} for n, row in rows}
    )


def _connected(board: Board) -> list[list[int]]:
    """The largest group comes first."""
    left = set(board.numbers.values())
    groups = []
    while left:
        groups.append(sorted(routes.distances(board, [min(left)])))
        left.difference_update(groups[-1])
    return sorted(groups, key=len, reverse=True)


def _unreached(component: Component, board: Board, groups: list[list[int]]) -> Iterator[Problem]:
    if apart := [f"`{excerpt(board.spaces[it].label)}`" for group in groups[1:] for it in group]:
        message = f"nothing leads to {words.series(apart, 'or', most=_MOST_NAMED)} from the rest of the board"
        yield component.at(Problem(message, "add a link, unless that is what you mean"))


def connect(components: Mapping[str, Component], component: Component, known: list[str]) -> None:
    """Tie a board to the components that it names. Raises DesignError unless they are of the right sort."""
    table = component.table
    for key in ("links", "corners_of", "edges_of"):
        if not (name := getattr(table, key)):
            continue
        if name not in known:
            raise refuse(f"there is no component `{excerpt(name)}`", suggest(name, known), (key,))
        if name not in components:
            raise DesignError  # it has its own error
        other = components[name]
        if key == "links" and (other.table.is_board or other.links_of):
            hint = "name a component that has a row for each link of this board alone"
            raise refuse(f"`{name}` cannot be this board's links", hint, (key,))
        if key != "links" and not other.table.tiling:
            raise refuse(f"`{name}` is not a grid", "give it `grid`, `hexagon` or `map`", (key,))
        if key == "links":
            other.links_of = component
        else:
            component.grid = other
