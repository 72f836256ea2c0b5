"""The spaces of a grid: given by its size, drawn as text, or drawn in a sheet."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, excerpt, refuse, under
from balancebook.core.numbers import lone_number
from balancebook.language import objects
from balancebook.language.boards import grids
from balancebook.sheets.grid import shows_an_error
from balancebook.sheets.reader import is_ruled_line, read_sheet
from balancebook.sheets.reading import Reading, cells_of
from balancebook.study.files.tables import ComponentTable
from balancebook.study.load.components import inline
from balancebook.study.load.components.pieces import PieceEntry, TypedField
from balancebook.study.scope import DesignScope

Placer = Callable[[Problem], Problem]
_NO_SPACE = ("", ".")
_OWN_FIELDS = ("column", "row", "symbol", "count")
_LARGEST_LEGEND = 100  # a sheet with more different cells than this holds names or numbers


def check_size(spaces: int) -> None:
    limits.check(spaces, limits.SPACES, "spaces on a board")


def _fields_of(square: grids.Square) -> dict[str, TypedField]:
    return {
        "name": grids.name_of(square),
        "column": Fraction(square[0]),
        "row": Fraction(square[1]),
    }


def _side(raw: Any, scope: DesignScope) -> int:
    if (size := objects.whole(scope.evaluate(raw))) < 1:
        raise refuse(f"a board cannot be {size:,} across", "use 1 or more")
    return size


def sized(table: ComponentTable, at: partial[Problem], scope: DesignScope) -> list[PieceEntry]:
    """For `grid = [7, 6]` or `hexagon = 3`."""
    key = "grid" if isinstance(table.grid, tuple) else "hexagon"
    with under(key):
        if isinstance(table.grid, tuple):
            columns, rows = (_side(it, scope) for it in table.grid)
            check_size(columns * rows)
            squares = [(x + 1, y + 1) for y in range(rows) for x in range(columns)]
        else:
            side = _side(table.hexagon, scope)
            check_size(3 * side * (side - 1) + 1)
            squares = grids.hexagon(side)
    return [PieceEntry(_fields_of(it), lambda problem, _: at(problem, key)) for it in squares]


@dataclass
class Drawing:
    """Symbols, by their columns from the left and their rows from the top."""

    symbols: Mapping[tuple[int, int], tuple[str, Placer]]
    warnings: list[Problem] = field(default_factory=list)
    reading: Reading | None = None

    def entries(self, legend: Mapping[str, Any] | None, at: partial[Problem]) -> list[PieceEntry]:
        """It also warns of the symbols that the legend lacks."""
        check_size(len(self.symbols))
        meanings = _legend(legend or {}, at)
        bottom = max((y for _, y in self.symbols), default=0)
        unexplained: dict[str, Placer] = {}
        found = []
        for x, y in sorted(self.symbols, key=lambda it: (-it[1], it[0])):
            symbol, place = self.symbols[x, y]
            number = lone_number(symbol)
            fields = _fields_of((x + 1, bottom - y + 1))
            fields["symbol"] = symbol if number is None else number
            meaning = meanings.get(symbol)
            if not meaning:
                unexplained.setdefault(symbol, place)
            found.append(
                PieceEntry(
                    fields | (meaning.fields if meaning else {}), partial(_placed, place, meaning)
                )
            )
        if meanings and len(unexplained) <= _LARGEST_LEGEND:
            for symbol, place in unexplained.items():
                message = f"the legend has no `{excerpt(symbol)}`, so its fields are 0"
                hint = f'correct it, or add `legend."{excerpt(symbol)}" = {{}}`'
                self.warnings.append(place(Problem(message, hint).doubtful()))
        return found


def _placed(place: Placer, meaning: PieceEntry | None, problem: Problem, name: str) -> Problem:
    return meaning.place(problem, name) if meaning and name in meaning.fields else place(problem)


def _legend(legend: Mapping[str, Any], at: partial[Problem]) -> dict[str, PieceEntry]:
    symbols = list(legend)

    def in_the_legend(problem: Problem, _: str, position: int, *key: str) -> Problem:
        return at(problem, "legend", symbols[position], *key)

    for symbol, fields in legend.items():
        if not isinstance(fields, dict):
            hint = f'write `legend."{excerpt(symbol)}" = {{ terrain = "Forest", cost = 2 }}`'
            raise refuse("a symbol's meaning is a table of fields", hint, ("legend", symbol))
        for name, item in fields.items():
            if name in _OWN_FIELDS or isinstance(item, list | dict):
                message = (
                    f"`{name}` comes from the map"
                    if name in _OWN_FIELDS
                    else "this is not a number or text"
                )
                raise refuse(message, "change it, or leave it out", ("legend", symbol, name))
    entries = inline.listed_pieces(list(legend.values()), partial(in_the_legend))
    return dict(zip(symbols, entries, strict=True))


def _doubts_about(lines: list[str], shape: str) -> Iterator[Problem]:
    """Indents are not read, so one that seems to mean something draws a warning."""
    indents = [len(it) - len(it.lstrip()) for it in reversed(lines)]
    counts = {len(it.split()) for it in lines}
    if (
        len(counts) > 1
        and len(set(indents)) > (2 if shape == "hexes" else 1)
        and shape != "rhombus"
    ):
        yield Problem(
            "each row is read from its first symbol, however far it is indented",
            "write `.` for each place that has no space, to the left of the first",
        )
    elif shape == "hexes" and len(indents) > 1 and indents[0] > indents[1]:
        yield Problem(
            "the bottom row is drawn further right than the next, but is read as further left",
            "indent every second row from the bottom, and start it with `.` where it needs one",
        )
    if (
        counts == {1}
        and len(lines) > 1
        and all(len(it.strip()) == len(lines[0].strip()) > 2 for it in lines)
    ):
        yield Problem(
            "each row of the map is read as one space",
            "put a blank between one symbol and the next",
        )


def drawn_as_text(table: ComponentTable, at: partial[Problem]) -> Drawing:
    def place(problem: Problem) -> Problem:
        return at(problem, "map")

    lines = [it.expandtabs() for it in table.map.splitlines() if it.strip()]
    symbols = {
        (x, y): (symbol, place)
        for y, line in enumerate(lines)
        for x, symbol in enumerate(line.split())
        if symbol not in _NO_SPACE
    }
    return Drawing(symbols, [place(it.doubtful()) for it in _doubts_about(lines, table.shape)])


def _counts_along(cells: list[str]) -> bool:
    """Whether they are 1, 2, 3… or a, b, c…, either way round."""
    folded = [it.casefold() for it in cells]
    numbers = [str(n) for n in range(len(cells) + 1)]
    letters = [grids.name_of((n + 1, 1))[:-1] for n in range(len(cells))]
    return any(it in (folded, folded[::-1]) for it in (numbers[1:], numbers[:-1], letters))


def _has_headings(cells: dict[tuple[int, int], str]) -> bool:
    """Whether its top row and its left column only number the others."""
    left = min(x for x, _ in cells)
    top = min(y for _, y in cells)
    across = [it for (_, y), it in sorted(cells.items()) if y == top]
    down = [it for (x, _), it in sorted(cells.items()) if x == left]
    is_long = min(len(across), len(down)) > 1
    return (left, top) not in cells and is_long and _counts_along(across) and _counts_along(down)


def _likely_notes(symbols: Mapping[tuple[int, int], tuple[str, Placer]]) -> Iterator[Problem]:
    """An outer row or column whose cells are long and like no others, among cells that mostly repeat."""
    for axis, end in product((0, 1), (min, max)):
        outer = end(it[axis] for it in symbols)
        line = [it for square, it in symbols.items() if square[axis] == outer]
        others = [symbol for square, (symbol, _) in symbols.items() if square[axis] != outer]
        longest, place = max(line, key=lambda it: len(it[0]))
        is_apart = {symbol for symbol, _ in line}.isdisjoint(others)
        if (
            is_apart
            and 0 < 2 * len(set(others)) <= len(others)
            and len(longest) > max(map(len, others))
        ):
            message = f"`{excerpt(longest)}` is read as a space, but looks like a heading or a note"
            hint = "take it out of the sheet, or if it is a space, give a `legend` that lists it"
            yield place(Problem(message, hint).doubtful())


def drawn_in_a_sheet(file: str, data: bytes, table: ComponentTable) -> Drawing:
    sheet = read_sheet(file, data, table.model_copy(update={"header": []}), {}, lambda row: True)
    rows = {it.number: it for it in sheet.grid.rows if not is_ruled_line(it)}
    cells = {
        (x, y): str(cell)
        for y, row in rows.items()
        for x, cell in enumerate(row.cells)
        if cell not in _NO_SPACE and not sheet.blanks.matches(cell)
    }
    if not cells:
        raise refuse(f"`{file}` has no spaces", "fill in a cell for each", ("file",))
    remarks = []
    if _has_headings(cells):
        left = min(x for x, _ in cells)
        top = min(y for _, y in cells)
        cells = {(x, y): it for (x, y), it in cells.items() if x > left and y > top}
        remarks.append("its first row and column left out as headings")
    unheaded = sheet.without_header()
    left = min((x for x, _ in cells), default=0)
    symbols = {}
    for (x, y), cell in cells.items():
        place = partial(unheaded.place, row=rows[y], column=x)
        if shows_an_error(rows[y].cells[x]):
            raise DesignError(
                [place(Problem(f"this cell holds {cell}", "mend it, and save the file"))]
            )
        symbols[x - left, y] = cell, place
    bottom = max((y for _, y in cells), default=0)
    named = (
        (grids.name_of((x + 1, bottom - y + 1)), {"symbol": it})
        for (x, y), (it, _) in symbols.items()
    )
    size = f"a grid of {len({x for x, _ in cells}):,} by {len({y for _, y in cells}):,}"
    doubts = [] if table.legend or not symbols else list(dict.fromkeys(_likely_notes(symbols)))
    return Drawing(symbols, doubts, Reading.of(sheet, [size, *remarks], (), cells_of(named)))
