"""Define a component, so that the scope can build it for any params."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

from balancebook.core import limits, words
from balancebook.core.cell_text import BLANK, CellText
from balancebook.core.errors import DesignError, Problem, excerpt, refuse, under
from balancebook.core.validation import read_table
from balancebook.language.boards.board import numbers_of, spelling_of
from balancebook.language.checking.text_check import Doubt
from balancebook.language.objects import Object, Pool, Space, field_among
from balancebook.sheets.keys import SheetKeys
from balancebook.sheets.reading import Reading
from balancebook.sheets.rows.formula import RowFormula, keeps_nothing, row_formula
from balancebook.study.files.tables import BOARD_SOURCES, SOURCES, ComponentTable
from balancebook.study.load.boards import drawn, linked
from balancebook.study.load.boards.keys import check_board_keys
from balancebook.study.load.boards.outlines import Outline, outline_of
from balancebook.study.load.components import inline
from balancebook.study.load.components.edits import PieceEdit, ProblemLocator, edited, read_edits
from balancebook.study.load.components.faces import read_face, with_faces
from balancebook.study.load.components.guesses import guesses_about
from balancebook.study.load.components.piece_list import PieceList
from balancebook.study.load.components.pieces import (
    Computed,
    Evaluated,
    PieceEntry,
    TypedField,
    pool_of,
)
from balancebook.study.load.components.summary import reading_of
from balancebook.study.load.components.usage import Usage
from balancebook.study.scope import Definition, DesignScope, mentions


@dataclass
class Component:
    name: str
    table: ComponentTable
    at: partial[Problem]  # places a problem at a key within the component
    usage: Usage
    entries: list[PieceEntry] = field(default_factory=list)  # none if they need the params
    piece_list: PieceList | None = None
    edits: list[PieceEdit] = field(default_factory=list)
    face: tuple[str, ...] | None = None
    drawing: drawn.Drawing | None = None
    grid: "Component | None" = None  # whose corners or edges it has
    links_of: "Component | None" = None  # the board whose links it lists

    @property
    def fields(self) -> list[str]:
        if self.piece_list:
            return self.piece_list.fields
        if self.table.is_plain_grid:
            return ["name", "column", "row"] if self.table.tiling else ["name"]
        return list({it: None for entry in self.entries for it in entry.fields} or ["value"])

    @property
    def fields_by_column(self) -> dict[str, Sequence[str]]:
        """Each field, with all those that its column gives."""
        columns = self.piece_list.columns if self.piece_list else {}
        return {
            field: [it for it in columns if columns[it] == columns.get(field)] or [field]
            for field in (*self.fields, "name", "count")
        }

    @property
    def defaults(self) -> dict[str, Fraction]:
        """What a blank is, in the fields for which the design says."""
        return self.piece_list.defaults if self.piece_list else {}

    @property
    def sizes(self) -> list[str]:
        """The expressions that give a grid's size."""
        return list(self.table.grid) if isinstance(self.table.grid, tuple) else [self.table.hexagon]

    @property
    def link_fields(self) -> list[str]:
        """Those that a board's links may be read from."""
        if self.links_of:
            return list(filter(None, [*self.links_of.table.ends, self.links_of.table.length]))
        return self.fields if self.table.neighbours == ("columns",) else list(self.table.neighbours)

    def definition(self, file: str) -> Definition:
        formulas = [it for entry in self.entries for it in entry.formulas]
        formulas += [it.written.source for it in self.edits if isinstance(it.written, Computed)]
        needs = mentions([self.table.values, self.sizes, formulas])
        needs |= {it.name for it in (self.grid, self.links_of) if it}
        own = [*self.fields, "name", "count"]
        needs |= {it for it in mentions(self.table.where) if field_among(it, own) is None}
        if self.piece_list:
            needs -= {self.name}  # a column that nothing reads must not make a cycle
        return Definition(("components", self.name), file, needs, self._pool, places=self._places)

    def with_cells(self, values: Mapping[tuple[str, str], TypedField]) -> "Component":
        """Each value goes with a piece's name and a field."""
        columns = self.fields_by_column
        edits = (
            PieceEdit(piece, tuple(columns[field]), it, self.at)
            for (piece, field), it in values.items()
        )
        return replace(self, edits=[*self.edits, *edits])

    def _places(self, scope: DesignScope, field: str) -> dict[tuple[str, Object], Problem]:
        rows = (row for row in self.rows(scope) if field in row.fields)
        return {(row.label, row.fields[field]): row.entry.place(Problem(""), field) for row in rows}

    def warnings(self) -> list[Problem]:
        if self.drawing:
            return self.drawing.warnings
        return [] if self.piece_list else list(inline.misspellings(self.entries, self.usage))

    def reading(self, scope: DesignScope) -> Reading | None:
        if self.drawing:
            return self.drawing.reading
        if not self.piece_list or not isinstance(pool := scope.look_up(self.name), Pool):
            return None
        edits = sum(bool(edit.fields) for edit in self.edits)
        rows = self.rows(scope)
        rules_out = self._where(scope).rules_out if self.table.where else lambda _: False
        possible = {
            line.number: row
            for line, row in zip(self.piece_list.sheet.rows, rows, strict=True)
            if not rules_out(partial(self._cell_of, row))
        }
        guesses = guesses_about(self.piece_list, possible, rules_out)
        return reading_of(
            self.piece_list, self.name, self.kept(rows, scope), pool.size, edits, guesses
        )

    def outline(self, scope: DesignScope) -> Outline:
        assert self.grid
        spaces = scope.look_up(self.grid.name)
        assert isinstance(spaces, Pool)
        assert self.grid.table.tiling
        return outline_of(spaces, self.grid.table.tiling)

    def _entries(self, scope: DesignScope) -> list[PieceEntry]:
        if self.grid:
            outline = self.outline(scope)
            parts = outline.corners if self.table.corners_of else outline.edges
            return [PieceEntry({"name": it.name}, lambda it, _: self.at(it)) for it in parts]
        if self.table.is_plain_grid:
            return drawn.sized(self.table, self.at, scope)
        return self.entries or inline.listed_values(self.table.values, scope, self.at)

    def _unedited(self, scope: DesignScope) -> list[Evaluated]:
        entries = self._entries(scope)
        limits.check(len(entries), limits.COMPONENT_ROWS, "sorts of piece")
        return [Evaluated.of(entry, position, scope) for position, entry in enumerate(entries)]

    def rows(self, scope: DesignScope) -> list[Evaluated]:
        rows = self._unedited(scope)
        if self.links_of:
            ends = self.ends(scope)
            rows = linked.respelled(rows, ends, [it.label for it in self.links_of.rows(scope)])
            rows = rows if "name" in self.fields else linked.named_by_ends(rows, ends)
        return edited(rows, self.edits, scope)

    def ends(self, scope: DesignScope) -> list[str]:
        """The two fields of a list of links that name spaces."""
        assert self.links_of
        board = self.links_of
        try:
            if board.table.ends:
                with under("ends"):
                    return [
                        linked.field_called(it, self.fields, self.name) for it in board.table.ends
                    ]
            scope.look_up(board.name)
            spaces = pool_of(board.name, board.rows(scope), board.fields, ())
            length = field_among(board.table.length, self.fields)
            aliases = self.fields_by_column["name"]
            fields = [
                it for it in self.fields if it != length and (it != "name" or not aliases[1:])
            ]
            found = linked.likely_ends(self._unedited(scope), fields, numbers_of(spaces))
            if len(found) != 2:
                have = words.series([f"`{it}`" for it in found])
                raise refuse(
                    f"a link has two ends, but in `{self.name}` "
                    + (
                        f"the fields that name a space are {have}"
                        if found
                        else "no field names a space"
                    ),
                    'name the two, as in `ends = ["from", "to"]`',
                    ("links",),
                )
        except DesignError as error:
            raise DesignError(map(board.at, error.problems)) from None
        return found

    def _pool(self, scope: DesignScope) -> Pool:
        pool = with_faces(self._pieces(scope), self.face, self.usage.strings)
        return self._as_spaces(pool, scope) if self.table.is_board else pool

    def _as_spaces(self, pool: Pool, scope: DesignScope) -> Pool:
        drawn.check_size(len(pool.runs))
        seen = set()
        for row in self.kept(self.rows(scope), scope):
            if spelling_of(row.label) in seen:
                hint = "give each a name of its own, and put a sort of space in a field such as `terrain`"
                problem = Problem(f"two spaces are called `{excerpt(row.label)}`", hint)
                raise DesignError([row.entry.place(problem, "name")])
            seen.add(spelling_of(row.label))
        runs = tuple((Space(**vars(it), board=self.name), copies) for it, copies in pool.runs)
        return replace(pool, runs=runs)

    def _pieces(self, scope: DesignScope) -> Pool:
        rows = self.kept(self.rows(scope), scope)
        fields = [*self.fields, "name", "count"]
        if not self.piece_list:
            return pool_of(self.name, rows, fields, needed=fields)
        computed = [f for it in self.edits if isinstance(it.written, Computed) for f in it.fields]
        needed = ["name", "count", *computed]
        return pool_of(
            self.name, rows, fields, needed, self.piece_list.headings.counted_by, self.defaults
        )

    def _where(self, scope: DesignScope) -> RowFormula:
        file = self.piece_list.sheet.file if self.piece_list else self.name
        with under("where"):
            return row_formula(self.table.where, [*self.fields, "name", "count"], file, scope)

    def kept(self, rows: list[Evaluated], scope: DesignScope) -> list[Evaluated]:
        if not self.table.where:
            return rows
        kept = self._where(scope).kept(rows, self._cell_of, lambda it, row: row.entry.place(it, ""))
        if not kept:
            raise DesignError([keeps_nothing(self.doubts(scope))])
        return kept

    def doubts(self, scope: DesignScope) -> list[Doubt]:
        """About the text in `where`. It may name a row that was already left out."""
        if not self.table.where:
            return []
        rows = self.rows(scope)
        left_out = {it.label for it in self.piece_list.rulings} if self.piece_list else set()
        doubts = self._where(scope).doubts(
            lambda field: (self._cell_of(row, field) for row in rows)
        )
        return [it for it in doubts if it.text not in left_out]

    def _cell_of(self, row: Evaluated, field: str) -> Object:
        """As `where` sees it. A blank equals both '' and its number."""
        if field == "name":
            # A piece with no name has a label such as `Piece 3`, unless `where` looks for no name.
            is_nameless = self.piece_list and "name" in self.fields and "name" not in row.fields
            return "" if is_nameless and "''" in self.table.where else row.label
        if field in row.fields:
            return row.fields[field]
        if field in self.defaults:
            return CellText("", self.defaults[field])
        return Fraction(1) if field == "count" else BLANK


def read_component(
    name: str,
    raw: Any,
    file: str,
    usage: Usage,
    settings: Collection[str],
    read_file: Callable[[str], tuple[str, bytes]],
) -> Component:
    """`settings` are the names given to `--set`."""
    table = read_table(ComponentTable, raw)
    source = _source_of(raw)
    check_board_keys(table)

    def at(problem: Problem, *key: str | int) -> Problem:
        return problem.under("components", name, *key, file=file)

    def placer(*key: str) -> ProblemLocator:
        if (setting := ".".join([name, *key])) in settings:
            return lambda problem: replace(problem, key=(), file=f"--set {setting}")
        return lambda problem: at(problem, "set", *key)

    component = Component(name, table, partial(at), usage)
    if source == "file":
        with under("file"):
            found = read_file(table.file)
        if table.grid:
            component.drawing = drawn.drawn_in_a_sheet(*found, table)
        else:
            component.piece_list = PieceList(*found, table, usage)
            component.entries = component.piece_list.entries
    elif source == "map":
        component.drawing = drawn.drawn_as_text(table, component.at)
    elif source == "pieces":
        pieces = [inline.with_lists_joined(it, table.neighbours) for it in table.pieces]
        component.entries = inline.listed_pieces(pieces, component.at)
    if component.drawing:
        component.entries = component.drawing.entries(table.legend, component.at)
    if source in ("file", "map", "pieces") and not component.entries:
        raise refuse("there are no pieces", "add at least one", (source,))
    fields = component.fields_by_column
    component.face = read_face(table.face, list(fields))
    edits = table.edits
    if component.piece_list:
        # `set."Joker" = {}` may only say that a row is a piece, and the row may have no name.
        edits = {
            piece: it
            for piece, it in edits.items()
            if it != {} or not component.piece_list.is_unlabelled(piece)
        }
    component.edits = read_edits(edits, component.entries, fields, usage.names, placer)
    return component


def _source_of(raw: Mapping[str, Any]) -> str:
    given = [it for it in (*SOURCES, *BOARD_SOURCES) if it in raw and raw[it] is not True]
    found = f"this one has {words.series([f'`{source}`' for source in given])}"
    if len(given) > 1 and not set(given) <= set(SOURCES):
        raise refuse("a board's spaces are given in just one way", found)
    if raw.get("grid") is True and given != ["file"]:
        raise refuse(
            "this goes with `file`", "give the columns and rows, as in `[7, 6]`", ("grid",)
        )
    if len(given) != 1:
        raise refuse(
            "a component needs one of `values`, `pieces` and `file`", found if given else ""
        )
    for key in (*SheetKeys.model_fields, "columns"):
        if key in raw and key != "where" and given != ["file"]:
            raise refuse("this goes with `file`", "remove it", (key,))
    return given[0]
