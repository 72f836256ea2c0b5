"""An expression over the cells of one row, such as `where`."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol, TypeVar

from balancebook.core import words
from balancebook.core.cell_text import BLANK
from balancebook.core.errors import DesignError, Problem, Problems, closest, refuse, suggest, under
from balancebook.core.text import composed
from balancebook.language import evaluator, syntax
from balancebook.language.checking.text_check import Doubt, Possible, TextChecker
from balancebook.language.formula import Formula
from balancebook.language.objects import Object, field_among
from balancebook.language.operations import arithmetic
from balancebook.language.parser import parse
from balancebook.sheets.grid import Row
from balancebook.sheets.sheet import Sheet

T = TypeVar("T")


class DesignNames(Protocol):
    """The design's params and components."""

    names: set[str]

    def formula(self, source: str, own: Collection[str]) -> Formula:
        """An expression that may also use names of its own, which hide the design's."""


@dataclass(frozen=True)
class RowFormula:
    formula: Formula
    fields: dict[str, str]  # the field that each of its own names stands for

    def __call__(self, cell: Callable[[str], Object]) -> Object:
        """`cell` gives the row's value for a field."""
        return self.formula({name: cell(field) for name, field in self.fields.items()})

    def holds(self, cell: Callable[[str], Object]) -> bool:
        return bool(arithmetic.truth(self(cell)))

    def rules_out(self, cell: Callable[[str], Object]) -> bool:
        """Whether it fails for the row whatever the params are, as a sweep may change them."""
        for part in _conjuncts(self.formula.tree):
            if (names := set(syntax.names_in(part))) <= self.fields.keys():
                own = {name: self.fields[name] for name in names}
                with suppress(DesignError):
                    if not RowFormula(replace(self.formula, tree=part), own).holds(cell):
                        return True
        return False

    def doubts(self, column: Callable[[str], Iterable[Object]]) -> Iterator[Doubt]:
        """`column` gives every row's value for a field."""

        def possible_for(name: str) -> Possible:
            if field := self.fields.get(name):
                return Possible.in_column(name, column(field))
            return Possible.of(self.formula.outer[name])

        return TextChecker(possible_for, "row").doubts(self.formula.tree, is_condition=True)

    def kept(
        self,
        rows: Iterable[T],
        cell: Callable[[T, str], Object],
        place: Callable[[Problem, T], Problem],
    ) -> list[T]:
        """The rows for which it holds."""
        problems = Problems()
        kept = []
        for row in rows:
            try:
                kept += [row] if self.holds(partial(cell, row)) else []
            except DesignError as error:
                problems.record(DesignError(place(it, row) for it in error.problems))
        problems.stop_if_any()
        return kept


def _conjuncts(tree: syntax.Node) -> list[syntax.Node]:
    if isinstance(tree, syntax.Binary) and tree.operator == "and":
        return [*_conjuncts(tree.left), *_conjuncts(tree.right)]
    return [tree]


def row_formula(source: str, fields: Collection[str], file: str, scope: DesignNames) -> RowFormula:
    """A column hides a param of the same name."""
    own = {}
    for name in syntax.names_in(parse(composed(source))):
        if (field := field_among(name, fields)) is not None:
            own[name] = field
        elif name not in scope.names and not evaluator.is_standard_die(name):
            hint = suggest(name, fields)
            if not closest(name, fields):
                hint += f", or for text write `'{name}'`"
            raise refuse(f"`{file}` has no column `{name}`", hint)
    return RowFormula(scope.formula(source, own), own)


def rows_where(
    sheet: Sheet,
    where: str,
    name: int | None,
    scope: DesignNames,
    remarks: list[str],
    guesses: list[Problem],
) -> list[Row]:
    """The rows that `where` keeps. `name` is the column of their names. It adds to the two lists."""
    if not where:
        return list(sheet.rows)
    fields = sheet.fields | ({} if name is None else {"name": name})

    def cell(row: Row, field: str) -> Object:
        if field == "name" and name is not None:
            return str(row.cell(name))
        return BLANK if (found := sheet.value(row, fields[field])) is None else found

    with under("where"):
        formula = row_formula(where, fields, sheet.file, scope)
    doubts = list(formula.doubts(lambda field: (cell(row, field) for row in sheet.rows)))
    if not (kept := formula.kept(sheet.rows, cell, sheet.place)):
        raise DesignError([keeps_nothing(doubts)])
    guesses += [Problem(it.message, it.hint, ("where",)).doubtful() for it in doubts]
    remarks.append(f"{words.counted(len(sheet.rows) - len(kept), 'row')} left out by “where”")
    return kept


def keeps_nothing(doubts: Iterable[Doubt]) -> Problem:
    """For a `where` that no row passes."""
    doubt = next(iter(doubts), None)
    hint = f"{doubt.message}; {doubt.hint}" if doubt else "widen it, or remove it"
    return Problem("this holds for no row", hint, ("where",))
