"""Decide where each of a solution's values goes, and write it there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path

from balancebook.core.errors import DesignError, Key, Problem, toml_string
from balancebook.core.numbers import Label
from balancebook.core.text import decode
from balancebook.language.objects import field_among, fold
from balancebook.study.files.project import shown
from balancebook.study.files.tables import section
from balancebook.study.load.components.cells import TunedCell
from balancebook.study.load.components.definition import Component
from balancebook.study.load.components.pieces import Computed
from balancebook.study.load.design import Design, read_design
from balancebook.tune.evaluation import scope_with
from balancebook.tune.writing import design_file, spreadsheet
from balancebook.tune.writing.files import replace_all


@dataclass
class SavedSolution:
    params: dict[str, Label] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    variants: list[str] = field(default_factory=list)  # those that change with it
    warnings: list[str] = field(default_factory=list)


def write_solution(design: Design, params: Mapping[str, Label]) -> SavedSolution:
    """Nothing is written unless all of it can be."""
    assert design.tune_ranges
    source = design.source
    cells = design.tune_ranges.cells
    saved = read_design(source, design.variant)  # without `--set`
    writer = _SolutionWriter(saved)
    writer.add_params({name: it for name, it in params.items() if name not in cells})
    # A cell may be a formula of a param, and so have moved with it.
    scope = scope_with(saved, writer.written.params)
    for name, component in saved.components.items():
        rows = component.rows(scope)
        values = {cell: params[cell.name] for cell in cells.values() if cell.component == name}
        writer.add_cells(
            component, {cell: it for cell, it in values.items() if not cell.holds(it, rows)}
        )
    if writer.typed:
        data = source.project.read(source.path)
        if decode(data, source.name) != source.text:
            raise _edited_meanwhile(source.name)
        writer.files[source.path] = design_file.with_values(source, data, writer.typed)
    for path, data in design.data_files.items():
        if path in writer.files and source.project.read(path) != data:
            raise _edited_meanwhile(shown(path))
    scratch = source.project.work_folder() if source.project.has_designs else None
    replace_all(writer.files, scratch)
    writer.written.files = list(map(shown, writer.files))
    writer.written.variants = writer.variants_reached()
    return writer.written


def _edited_meanwhile(file: str) -> DesignError:
    return DesignError([Problem("it was edited during the search", "run `tune` again", file=file)])


class _SolutionWriter:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.written = SavedSolution()
        self.top: Key = ("variant", design.variant) if design.variant else ()
        self.typed: dict[Key, str] = {}
        self.files: dict[Path, bytes] = {}
        self._overriding: list[
            tuple[str, ...]
        ] = []  # for each value, the key by which a variant ignores it

    def add_params(self, params: Mapping[str, Label]) -> None:
        scope = self.design.scope
        # A param that is a formula of a changed one must be written too, or it would change with it.
        moved = scope.depending_on(name for name, it in params.items() if scope.slots[name] != it)
        for name in (it for it in params if it in moved):
            was = scope.definitions[name]
            self.typed[*self.top, "params", name] = design_file.spelled(params[name], was.raw)
            self._record(name, params[name], ("params", name), bool(was.needs))

    def _record(self, name: str, value: Label, key: tuple[str, ...], was_a_formula: bool) -> None:
        self.written.params[name] = value
        self._overriding.append(key)
        if was_a_formula:
            self.written.warnings.append(f"`{name}` was a formula, and is now a plain value")

    def add_cells(self, component: Component, values: Mapping[TunedCell, Label]) -> None:
        keys = {cell: self._key_under_set(component, cell) for cell in values}
        unset = {cell: it for cell, it in values.items() if not keys[cell] and not self.top}
        in_file = unset if unset and self._into_spreadsheet(component, unset) else {}
        for cell, value in values.items():
            key = ("components", component.name, "set", *(keys[cell] or (cell.piece, cell.field)))
            entries = [component.entries[it] for it in cell.positions if component.entries]
            is_formula = any(isinstance(it.fields.get(cell.field), Computed) for it in entries)
            self._record(cell.name, value, key, is_formula and not keys[cell])
            new = cell.holding(value)
            typed = toml_string(new) if isinstance(new, str) else design_file.spelled(new, None)
            if cell in unset and component.table.pieces:
                typed = f'"={typed[1:]}' if "/" in typed and not isinstance(new, str) else typed
                self.typed |= {(*key[:2], "pieces", it, cell.field): typed for it in cell.positions}
            elif cell not in in_file:
                self.typed[*self.top, *key] = typed

    def _key_under_set(self, component: Component, cell: TunedCell) -> tuple[str, str] | None:
        """The piece and the field as `set` already spells them."""
        found = (
            (piece, typed)
            for piece, row in component.table.edits.items()
            for typed in row
            if fold(piece) == fold(cell.piece)
            and field_among(typed, component.fields_by_column[cell.field])
        )
        return next(found, None)

    def _into_spreadsheet(self, component: Component, values: Mapping[TunedCell, Label]) -> bool:
        """False if it cannot be edited in place, or if another component would change with it."""
        source = self.design.source
        pieces = component.piece_list
        others = (it.piece_list for it in self.design.components.values() if it is not component)
        if not pieces or any(it and it.sheet.file == pieces.sheet.file for it in others):
            return False
        path = source.project.data_path(source.path, component.table.file)
        if (
            data := spreadsheet.with_values(component, self.design.data_files[path], values)
        ) is None:
            return False
        self.files[path] = data
        totals = [it.row for it in pieces.rulings if it.role == "total" and it.is_left_out]
        if any(row.cell(pieces.columns[cell.field]) for row in totals for cell in values):
            self.written.warnings.append(
                f"the totals in `{shown(path)}` were not brought up to date"
            )
        return True

    def variants_reached(self) -> list[str]:
        if self.design.variant:
            return [self.design.variant] if self._overriding else []
        variants = section(self.design.source.tables, "variant").items()
        return [
            name
            for name, table in variants
            if any(key[-1] not in reduce(section, key[:-1], table) for key in self._overriding)
        ]
