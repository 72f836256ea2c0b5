"""A log of real plays: what happened in each, and under which of a figure's cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from balancebook.core import limits, words
from balancebook.core.errors import (
    DesignError,
    Key,
    Problem,
    Problems,
    listing,
    refuse,
    suggest,
    under,
)
from balancebook.core.numbers import Label, as_label
from balancebook.core.text import composed
from balancebook.core.validation import read_table
from balancebook.language import objects, syntax
from balancebook.language.objects import field_among, field_name, fold
from balancebook.language.parser import parse
from balancebook.sheets.grid import Row
from balancebook.sheets.reader import overflows, read_sheet
from balancebook.sheets.reading import Reading, left_out_in_words
from balancebook.sheets.rows.formula import RowFormula, keeps_nothing, row_formula
from balancebook.study.figures.references import Expression
from balancebook.study.files.tables import PlaytestTable
from balancebook.study.load.playtests.entries import LogEntries
from balancebook.study.scope import DesignScope

_OUTCOME = ("outcome",)
_WHERE = ("where",)
_RULES = "rules_code"  # as `handbook/play/js/page/results.js` writes it


@dataclass(frozen=True)
class LoggedPlay:
    line: int
    case: dict[str, Label]
    version: str
    outcome: float
    rules: str = ""  # the code of those that a play page had, if its version may change


@dataclass(frozen=True)
class Playtest:
    id: str
    title: str
    file: str
    figure: Expression
    is_generated: bool
    columns: tuple[str, ...]  # the log's headings, for a blank one
    plays: tuple[LoggedPlay, ...]
    unfinished: int
    reads_params: bool
    texts: list[tuple[str, int]]  # in the columns that are read, so that a stray one can be seen
    reading: Reading
    accepted: dict[
        str, list[str]
    ]  # by heading: the texts that the design looks for, and any others entered
    axis_columns: dict[str, str]  # the heading of each axis that is simply a column
    outcome_column: str  # the same for the outcome
    near_misses: dict[str, str]  # entries that look meant for one of the design's texts
    absent: list[str]  # the texts that `outcome` looks for, and that no row has
    why_none: str  # if there are rows, and no plays


def read_playtest(
    name: str,
    raw: Any,
    scope: DesignScope,
    read: Callable[[str, bool], Expression],
) -> Playtest:
    table = read_table(PlaytestTable, raw)
    with under("figure"):
        if not (figure := read(table.figure, False)).references:
            raise refuse("this names no figure", "write one such as `chests.tie`")
    for axis in table.axes.keys() - set(figure.free_axes):
        hint = suggest(axis, figure.free_axes) or "leave it unnamed in `figure`, or remove it here"
        raise refuse(f"`figure` has no unnamed axis `{axis}`", hint, ("axes", axis))
    sources: dict[Key, str] = {("axes", it): table.axes.get(it, it) for it in figure.free_axes}
    sources |= {_OUTCOME: table.outcome} | ({_WHERE: table.where} if table.where else {})
    entries = _read_entries(table, sources, scope)
    sheet = entries.sheet
    formulas = {}
    problems = Problems()
    version = field_among(table.version, sheet.fields)
    if "version" in table.model_fields_set and version is None:
        hint = suggest(table.version, sheet.fields)
        problems.add(f"the log has no column `{table.version}`", hint, ("version",))
    for key, source in sources.items():
        with problems.at(*key):
            formulas[key] = row_formula(source, sheet.fields, sheet.file, scope)
            entries.check_distinct(formulas[key].fields.values())
    problems.stop_if_any()
    log = _LogReader(entries, formulas, version)
    plain = {
        key: entries.heading(field)
        for key, it in formulas.items()
        for field in it.fields.values()
        if isinstance(it.formula.tree, syntax.Name)
    }
    return Playtest(
        name,
        table.title,
        sheet.file,
        figure,
        table.generated,
        tuple(filter(None, sheet.header.cells)),
        log.plays,
        len(log.unfinished),
        any(it.formula.outer for it in formulas.values()),
        log.texts,
        log.reading(),
        log.accepted(),
        {str(key[1]): heading for key, heading in plain.items() if key[0] == "axes"},
        plain.get(_OUTCOME, ""),
        entries.near_misses(text for text, _ in log.texts),
        log.absent,
        log.why_none(),
    )


def _read_entries(
    table: PlaytestTable, sources: Mapping[Key, str], scope: DesignScope
) -> LogEntries:
    nodes = []
    for key, source in sources.items():
        with under(*key):
            nodes += syntax.walk(parse(composed(source)))
    used = {field_name(it.name) for it in nodes if isinstance(it, syntax.Name)}
    constants = (it.value for it in nodes if isinstance(it, syntax.Constant))
    with under("file"):
        file, data = scope.read_file(table.file)

    def is_header(row: Row) -> bool:
        return not used.isdisjoint(map(field_name, row.cells))

    sheet = read_sheet(file, data, table, table.columns, is_header)
    return LogEntries(sheet, [it for it in constants if isinstance(it, str)])


class _LogReader:
    def __init__(
        self, entries: LogEntries, formulas: dict[Key, RowFormula], version: str | None
    ) -> None:
        self.entries = entries
        self.sheet = entries.sheet
        self.version = version
        self.guesses: list[Problem] = []
        self.formulas = {key: it for key, it in formulas.items() if key != _WHERE}
        self.read = list({it: None for one in self.formulas.values() for it in one.fields.values()})
        problems = Problems()
        for it in overflows(entries.written):
            (problems if it.is_error else self.guesses).extend([it.problem])
        self.kept = self._kept(formulas[_WHERE]) if _WHERE in formulas else self.sheet.rows
        is_finished = {it.number: not entries.lacking(it, self.read) for it in self.kept}
        self.unfinished = [row for row in self.kept if not is_finished[row.number]]
        finished = [row for row in self.kept if is_finished[row.number]]
        plays = []
        for row in finished:
            try:
                plays.append(self._play(row))
            except DesignError as error:
                problems.record(DesignError(self.sheet.place(it, row) for it in error.problems))
        problems.stop_if_any()
        self.plays = tuple(plays)
        self.texts, slips = entries.texts_in(finished, self.read)
        self.guesses += slips
        # A side that has not won yet is no mistake, so a text that no row has is let pass.
        doubts = list(self.formulas[_OUTCOME].doubts(partial(entries.column, finished)))
        self.absent = [it.text for it in doubts if it.is_missing and it.text]
        self.guesses += [
            Problem(it.message, it.hint, _OUTCOME) for it in doubts if not it.is_missing
        ]

    def _kept(self, where: RowFormula) -> tuple[Row, ...]:
        rows = self.sheet.rows
        kept = where.kept(rows, self.entries.value, self.sheet.place)
        doubts = list(where.doubts(partial(self.entries.column, rows)))
        if rows and not kept:
            self.guesses.append(keeps_nothing(doubts))
        elif rows:
            self.guesses += [Problem(it.message, it.hint, _WHERE) for it in doubts]
        return tuple(kept)

    def _play(self, row: Row) -> LoggedPlay:
        cell = partial(self.entries.value, row)
        found = {key: objects.single(formula(cell)) for key, formula in self.formulas.items()}
        outcome = float(objects.definite(found.pop(_OUTCOME)))
        limits.check(int(abs(outcome)), limits.AMOUNT, "as an outcome")
        case = {
            str(key[1]): str(it) if isinstance(it, str) else as_label(objects.definite(it))
            for key, it in found.items()
        }
        version = str(row.cell(self.sheet.fields[self.version])) if self.version else ""
        column = self.sheet.fields.get(_RULES)
        may_change = version in ("", "draft", "dev")
        rules = str(row.cell(column)) if column is not None and may_change else ""
        return LoggedPlay(row.line, case, version, outcome, rules.removeprefix("rules "))

    def accepted(self) -> dict[str, list[str]]:
        found: dict[str, dict[str, str]] = {}
        for formula in self.formulas.values():
            for node in syntax.walk(formula.formula.tree):
                parts = list(syntax.walk(node)) if isinstance(node, syntax.Comparison) else []
                texts = [
                    it.value
                    for it in parts
                    if isinstance(it, syntax.Constant) and isinstance(it.value, str)
                ]
                for name in syntax.names_in(node) if texts else ():
                    if field := formula.fields.get(name):
                        entered = (
                            it
                            for it in self.entries.column(self.kept, field)
                            if isinstance(it, str)
                        )
                        others = [
                            str(it) for it in entered if it and not self.entries.near_misses([it])
                        ]
                        known = found.setdefault(self.entries.heading(field), {})
                        known |= {fold(it): it for it in (*texts, *others) if fold(it) not in known}
        return {heading: list(texts.values()) for heading, texts in found.items()}

    def why_none(self) -> str:
        if self.plays or not self.sheet.rows:
            return ""
        if not self.kept:
            return "“where” keeps none of them"
        headings = [f"“{self.entries.heading(it)}”" for it in self.read]
        return f"each needs something under {words.series(headings)}"

    def _warning_of_unfinished(self) -> Problem:
        entries = self.entries
        first, *others = self.unfinished
        message = "this play is left out"
        if others:
            message += f", and so {'are' if others[1:] else 'is'} {len(others):,} more"
        if not self.plays:
            message += ", which leaves none to compare with the design"
        lacking = [(row, it) for row in self.unfinished for it in entries.lacking(row, self.read)]
        hint = f"fill in {listing(dict.fromkeys(field for _, field in lacking))}"
        if self.sheet.blanks.number is None and any(
            entries.is_absent(row, field) and entries.is_played(row, self.read)
            for row, field in lacking
        ):
            hint += ", or if an absent number means 0, add `blank_is = 0`"
        return self.sheet.problem(first, message, hint)

    def reading(self) -> Reading:
        remarks = [words.counted(len(self.plays), "play"), *left_out_in_words(self.entries.rulings)]
        guesses = [*self.guesses, *self.entries.guesses]
        if dropped := len(self.sheet.rows) - len(self.kept):
            remarks.append(f"{words.counted(dropped, 'row')} left out by “where”")
        if self.unfinished:
            remarks.append(f"{words.counted(len(self.unfinished), 'row')} left out as unfinished")
            guesses.append(self._warning_of_unfinished())
        if (number := self.sheet.blanks.number) is not None:
            finished = set(self.kept).difference(self.unfinished)
            if absent := sum(
                self.entries.is_absent(row, it) for row in finished for it in self.read
            ):
                remarks.append(f"{words.counted(absent, 'blank')} read as {words.label(number)}")
        for field in self.read:
            if self.entries.is_ticked(field):
                remarks.append(f"a blank under {self.entries.heading(field)} read as no")
        return Reading.of(self.sheet, remarks, guesses)
