"""A log of real plays: what happened in each, and under which of a figure's cases."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import (
    DesignError,
    Problem,
    Problems,
    closest,
    listing,
    refuse,
    suggest,
    under,
)
from balancebook.core.numbers import Label, as_label
from balancebook.core.text import composed
from balancebook.core.validation import read_table
from balancebook.language import objects, syntax
from balancebook.language.formula import Formula
from balancebook.language.objects import Object, fold
from balancebook.language.parser import parse
from balancebook.sheets.reader import read_sheet
from balancebook.sheets.sheet import TOTALS, Row, Sheet
from balancebook.study.figures.references import Expression
from balancebook.study.load.scope import Scope
from balancebook.study.load.tables import PlaytestTable

_BLANKS = {"", "?", "??", "-", "–", "n/a", "#n/a", "na", "tbd", "unknown"}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "x"), Fraction(1)) | dict.fromkeys(
    ("no", "n", "false"), Fraction(0)
)


@dataclass(frozen=True)
class Play:
    line: int
    case: dict[str, Label]
    version: str
    outcome: float


@dataclass(frozen=True)
class Playtest:
    id: str
    title: str
    file: str
    figure: Expression
    is_generated: bool
    columns: tuple[str, ...]  # the log's headings, for a blank one
    plays: tuple[Play, ...]
    unfinished: int
    reads_params: bool
    texts: list[tuple[str, int]]  # in the columns that are read, so that a stray one can be seen


def read_playtest(
    name: str,
    raw: Any,
    scope: Scope,
    read: Callable[[str, bool], Expression],
    warnings: list[Problem],
) -> Playtest:
    table = read_table(PlaytestTable, raw)
    with under("figure"):
        if not (figure := read(table.figure, False)).references:
            raise refuse("this names no figure", "write one such as `chests.tie`")
    for axis in table.axes.keys() - set(figure.free_axes):
        hint = suggest(axis, figure.free_axes) or "leave it unnamed in `figure`, or remove it here"
        raise refuse(f"`figure` has no unnamed axis `{axis}`", hint, ("axes", axis))
    sources = {("axes", axis): table.axes.get(axis, axis) for axis in figure.free_axes} | {
        ("outcome",): table.outcome
    }
    trees = {}
    for key, source in sources.items():
        with under(*key):
            trees[key] = parse(composed(source))
    used = {fold(it) for tree in trees.values() for it in syntax.names_in(tree)}
    with under("file"):
        file, data = scope.read_file(table.file)
        sheet = read_sheet(data, file, lambda row: any(fold(cell) in used for cell in row.cells))
        limits.check(len(sheet.rows), limits.COMPONENT_ROWS, f"rows in `{file}`")
    log = _Log(sheet, trees, table.version, warnings)
    if "version" in table.model_fields_set and fold(table.version) not in log.columns:
        raise refuse(
            f"the log has no column `{table.version}`",
            suggest(table.version, log.columns),
            ("version",),
        )
    formulas, problems = {}, Problems()
    for key, source in sources.items():
        with problems.at(*key):
            formulas[key] = log.formula(source, trees[key], scope)
    problems.stop_if_any()
    plays = tuple(log.plays(formulas))
    return Playtest(
        name,
        table.title,
        file,
        figure,
        table.generated,
        tuple(filter(None, sheet.header.cells)),
        plays,
        len(log.unfinished),
        any(formula.outer for formula in formulas.values()),
        log.seen.most_common(),
    )


class _Log:
    def __init__(
        self, sheet: Sheet, trees: dict[Any, syntax.Node], version: str, warnings: list[Problem]
    ) -> None:
        self.sheet, self.version, self.warnings = sheet, fold(version), warnings
        self.columns = [fold(cell) for cell in sheet.header.cells]
        nodes = (node for tree in trees.values() for node in syntax.walk(tree))
        texts = (node.value for node in nodes if isinstance(node, syntax.Constant))
        # People type `pirates` for `Pirates`.
        self.texts = {
            fold(unicodedata.normalize("NFKC", text)): text
            for text in texts
            if isinstance(text, str)
        }
        self.used: dict[str, int] = {}
        self.unfinished: list[Row] = []
        self.seen: Counter[str] = Counter()

    def formula(self, source: str, tree: syntax.Node, scope: Scope) -> Formula:
        for name in syntax.names_in(tree):
            if self.columns.count(fold(name)) > 1:
                raise DesignError(
                    [
                        self.sheet.problem(
                            self.sheet.header, "two columns have this name", "rename one", name
                        )
                    ]
                )
            if fold(name) in self.columns:
                self.used[name] = self.columns.index(fold(name))
            elif name not in scope.names:
                known = list(filter(None, self.columns))
                raise refuse(f"`{self.sheet.file}` has no column `{name}`", suggest(name, known))
        return scope.formula(source, self.used)

    def plays(self, formulas: dict[Any, Formula]) -> Iterator[Play]:
        problems, unfinished = Problems(), self.unfinished
        for row in self.sheet.rows:
            cells = dict(enumerate(row.cells))
            if [fold(cell) for cell in row.cells] == self.columns:
                continue
            if len(row.cells) > len(self.columns):
                hint = "put quotes around a cell that holds the separator"
                problems.extend(
                    [self.sheet.problem(row, "this row has more cells than the header", hint)]
                )
            elif self._is_a_summary(row):
                problems.extend(
                    [
                        self.sheet.problem(
                            row, "this row sums up the others", "delete it from the file"
                        )
                    ]
                )
            elif any(
                fold(cells.get(place, "")) in _BLANKS - self.texts.keys()
                for place in self.used.values()
            ):
                unfinished.append(row)
            else:
                try:
                    yield self._play(row, cells, formulas)
                except DesignError as error:
                    problems.extend(
                        self.sheet.problem(row, it.message, it.hint) for it in error.problems
                    )
        problems.stop_if_any()
        if unfinished:
            message = "this play is left out"
            if len(unfinished) > 1:
                message += f", and so are {len(unfinished) - 1:,} more"
            hint = f"fill in {listing(self.used)}"
            self.warnings.append(self.sheet.problem(unfinished[0], message, hint))

    def _is_a_summary(self, row: Row) -> bool:
        first = fold(next(filter(None, row.cells))).rstrip(":")
        return first in (*TOTALS, "average", "mean", "avg") and first not in self.texts

    def _play(self, row: Row, cells: dict[int, str], formulas: dict[Any, Formula]) -> Play:
        own = {name: self._object(row, name, cells[place]) for name, place in self.used.items()}
        found = {key: objects.single(formula(own)) for key, formula in formulas.items()}
        outcome = float(objects.definite(found.pop(("outcome",))))
        limits.check(int(abs(outcome)), limits.AMOUNT, "as an outcome")
        case = {
            key[1]: it if isinstance(it, str) else as_label(objects.definite(it))
            for key, it in found.items()
        }
        version = (
            cells.get(self.columns.index(self.version), "") if self.version in self.columns else ""
        )
        return Play(row.line, case, version, outcome)

    def _object(self, row: Row, column: str, cell: str) -> Object:
        cell = unicodedata.normalize("NFKC", cell)
        if (folded := fold(cell)) in self.texts:
            self.seen[self.texts[folded]] += 1
            return self.texts[folded]
        if (number := _ANSWERS.get(folded, None)) is not None or (
            number := self.sheet.number(cell)
        ) is not None:
            return number
        self.seen[cell] += 1
        within = (text for key, text in self.texts.items() if key in re.split(r"\W+", folded))
        if meant := next(within, None) or closest(cell, self.texts.values(), cutoff=0.8):
            self.warnings.append(
                self.sheet.problem(
                    row, f"`{cell}` is not `{meant}`", "mend it if it is a slip", column
                )
            )
        return cell
