"""Check a written table, and work out its cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problem, Problems, refuse
from balancebook.core.numbers import Number, magnitude
from balancebook.core.validation import wrong_type
from balancebook.core.words import counted
from balancebook.engines.matrix.game import rounded, rounding_step
from balancebook.kinds.fields import Scope
from balancebook.kinds.matrix.raw_table import RawTable
from balancebook.language import objects
from balancebook.language.formula import Formula
from balancebook.language.objects import Object, Pool
from balancebook.sheets.reading import Reading

# What `paid_to` receives from the other, or what the row and column players each receive.
PayoffCell = Fraction | tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Payoffs:
    players: tuple[str, ...]
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[PayoffCell, ...], ...]
    is_rounded: bool = False
    written: tuple[tuple[str, ...], ...] = ()  # the cells as typed, if they name resources
    reading: Reading | None = field(default=None, compare=False)

    @staticmethod
    def of(
        players: tuple[str, ...],
        rows: tuple[str, ...],
        columns: tuple[str, ...],
        cells: Sequence[Sequence[tuple[Number, ...]]],
        reading: Reading | None = None,
    ) -> "Payoffs":
        """A cell has one payoff or two."""
        every = [payoff for row in cells for cell in row for payoff in cell]
        step = rounding_step(every, min(len(rows), len(columns)))

        def kept(cell: tuple[Number, ...]) -> PayoffCell:
            first, *other = (rounded(it, step) for it in cell)
            return (first, other[0]) if other else first

        table = tuple(tuple(map(kept, row)) for row in cells)
        return Payoffs(players or ("Row", "Column"), rows, columns, table, bool(step), (), reading)


def by_formula(
    formulas: Sequence[Formula],
    players: tuple[str, ...],
    rows: Mapping[str, Object],
    columns: Mapping[str, Object],
    resources: Mapping[str, Fraction],
) -> Payoffs:
    def cell(row: str, column: str) -> tuple[Number, ...]:
        names = {**resources, "row": rows[row], "column": columns[column]}
        try:
            return tuple(_in_range(objects.definite(it(names))) for it in formulas)
        except DesignError as error:
            where = f" (in `{row}` against `{column}`)"
            raise DesignError(_as_payoff(it, where) for it in error.problems) from None

    cells = [[cell(row, column) for column in columns] for row in rows]
    return Payoffs.of(players, tuple(rows), tuple(columns), cells)


def inline(raw: Any, scope: Scope) -> RawTable:
    if isinstance(raw, str):
        raw = _as_lists(scope.evaluate(raw))
    if not isinstance(raw, list) or not raw:
        raise wrong_type(raw, "a list of rows", "write `[[1, -1], [-1, 1]]`")
    problems = Problems()
    for position, row in enumerate(raw):
        with problems.at(position):
            raw_row = _as_lists(scope.evaluate(row)) if isinstance(row, str) else row
            if not isinstance(raw_row, list):
                raise wrong_type(row, "a row of payoffs", "put each row in its own square brackets")
            raw = [*raw[:position], raw_row, *raw[position + 1 :]]
    problems.stop_if_any()

    def place(problem: Problem, row: int, column: int | None) -> Problem:
        return problem.under(row) if column is None else problem.under(row, column)

    return RawTable(raw, place)


def _as_lists(obj: Any) -> Any:
    return [_as_lists(item) for item in obj.items()] if isinstance(obj, Pool) else obj


def read_payoffs(raw_table: RawTable, given: Mapping[str, Any], scope: Scope) -> Payoffs:
    """`given` holds the analysis's other keys."""
    widths = [len(row) for row in raw_table.cells]
    limits.check(max(len(widths), *widths), limits.OPTIONS, "options for one player")
    rows = raw_table.rows or given["rows"] or _numbered(len(widths))
    columns = raw_table.columns or given["columns"] or _numbered(max(widths, key=widths.count) or 1)
    problems = Problems()
    if len(rows) != len(widths):
        message = f"the table has {counted(len(widths), 'row')}, but `rows` names {len(rows)}"
        problems.add(message, "give one row of payoffs for each")
    cells: list[list[tuple[Number, ...]]] = []
    for i, row in enumerate(raw_table.cells):
        name = f"`{rows[i]}`" if i < len(rows) else f"row {i + 1}"
        if len(row) != len(columns):
            what = (
                f"no cell against `{columns[len(row)]}`"
                if len(row) < len(columns)
                else "too many cells"
            )
            hint = f"give it {len(columns)}, one for each column, where it has {len(row)}"
            problems.extend([raw_table.place(Problem(f"{name} has {what}", hint), i, None)])
        cells.append([])
        for j, (raw, column) in enumerate(zip(row, columns, strict=False)):
            try:
                cells[-1].append(_cell(raw, given["resources"], scope))
            except DesignError as error:
                problems.failed = True
                where = f" (in {name} against `{column}`)"
                problems.extend(
                    p if p.file else raw_table.place(_as_payoff(p, where), i, j)
                    for p in error.problems
                )
    problems.stop_if_any()
    row_order = _order(rows, given["rows"], "rows")
    column_order = _order(columns, given["columns"], "columns")
    if given["players"] and given["players"] == raw_table.players[::-1]:
        raise refuse("the file has the players the other way round", "swap them in `players`")
    typed = tuple(tuple(_typed(raw_table.cells[i][j]) for j in column_order) for i in row_order)
    has_resources = any(
        name in cell for row in typed for cell in row for name in given["resources"]
    )
    found = Payoffs.of(
        given["players"] or raw_table.players,
        given["rows"] or rows,
        given["columns"] or columns,
        tuple(tuple(cells[i][j] for j in column_order) for i in row_order),
        raw_table.reading,
    )
    return replace(found, written=typed) if has_resources else found


def _typed(raw: Any) -> str:
    parts = raw if isinstance(raw, list) else [raw]
    return "; ".join(re.sub(r"\s*\*\s*", " × ", words.typed(it)) for it in parts)


def _as_payoff(problem: Problem, where: str) -> Problem:
    """Quoting a name is no remedy here, because a payoff is never text."""
    hint = problem.hint.partition(", or for text")[0]
    return replace(problem, message=problem.message + where, hint=hint)


def _numbered(count: int) -> tuple[str, ...]:
    return tuple(str(number + 1) for number in range(count))


def _order(in_file: tuple[str, ...], in_design: tuple[str, ...], key: str) -> list[int]:
    """A design may put a file's options in another order, or name those that are only numbered."""
    if set(in_file) == set(in_design):
        return [in_file.index(name) for name in in_design]
    if not in_design or in_file == _numbered(len(in_design)):
        return list(range(len(in_file)))
    odd = next(name for name in (*in_design, *in_file) if (name in in_file) != (name in in_design))
    raise refuse(f"`{odd}` is not in both the file and `{key}`", f"remove `{key}`, or match them")


def _cell(raw: Any, resources: Mapping[str, Fraction], scope: Scope) -> tuple[Number, ...]:
    if not isinstance(raw, list):
        return (_payoff(raw, resources, scope),)
    if len(raw) != 2:
        raise refuse(
            f"a cell has {counted(len(raw), 'payoff')}", "give one, or `[row's, column's]`"
        )
    return _payoff(raw[0], resources, scope), _payoff(raw[1], resources, scope)


def _payoff(raw: Any, resources: Mapping[str, Fraction], scope: Scope) -> Number:
    if isinstance(raw, bool | list | dict):
        raise wrong_type(raw, "a payoff")
    found = (
        scope.formula(raw, resources)(resources) if isinstance(raw, str) else scope.evaluate(raw)
    )
    return _in_range(objects.exact(found))


def _in_range(payoff: Number) -> Number:
    if magnitude(payoff) > limits.AMOUNT:
        raise refuse(f"the payoff is too large: the limit is {limits.AMOUNT:,}")
    return payoff
