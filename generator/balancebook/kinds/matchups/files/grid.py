"""A chart as a grid: options down the side, and the same ones across the top or in the same order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problem, Problems, closest, excerpt
from balancebook.kinds.fields import Scope
from balancebook.kinds.matchups.files.cells import Found, Spot, is_blank, is_result
from balancebook.kinds.matchups.files.grid_names import (
    abbreviates,
    header_by_names,
    header_by_shape,
    is_text,
    name_key,
    names_on_the_right,
)
from balancebook.language.objects import field_name
from balancebook.sheets.cells.blanks import Blanks
from balancebook.sheets.cells.export import unescaped
from balancebook.sheets.grid import Row
from balancebook.sheets.labelled.margins import holds_remarks, is_summary
from balancebook.sheets.reader import is_ruled_line
from balancebook.sheets.rows.formula import rows_where
from balancebook.sheets.rows.totals import label_kind
from balancebook.sheets.sheet import Sheet

_NO_HEADER = Row(0, 0, ())
_STATISTICS = re.compile(
    r"tier|games|matches|wins|losses|points|rating|elo|usage|pick_rate|popularity"
)
_COLUMN_WINS = re.compile(
    r"(?i)\bcol(umn)?s?('s)?( \w+)? (beats?|wins?|win rate|defeats?|vs\.? (the )?row|against (the )?row)\b"
    r"|\brows? loses? to\b"
)
# One option more or less leaves the others' results against each other as they are.
_OF_THE_FIELD = ("average", "mix", "edge", "viable")


def read_grid(sheet: Sheet, where: str, winner: str | None, scope: Scope) -> Found:
    grid = _Grid(sheet)
    found = grid.found
    columns = grid.columns_by_option()
    names = dict(grid.names) | {
        key: grid.heading(it) for key, it in columns.items() if key not in grid.names
    }
    limits.check(len(names), limits.OPTIONS, "options")
    rows = found.sheet.with_rows(grid.rows.values()).emptied([grid.side])
    kept = {
        it.number for it in rows_where(rows, where, grid.side, scope, found.remarks, found.guesses)
    }
    keys = [key for key in names if key not in grid.rows or grid.rows[key].number in kept]
    found.options = tuple(names[key] for key in keys)
    found.guesses += [problem for key, problem in grid.guesses if not key or key in keys]
    spots = [
        Spot((i, j), grid.rows[mine], columns[theirs])
        for i, mine in enumerate(keys)
        for j, theirs in enumerate(keys)
        if mine in grid.rows and theirs in columns
    ]
    if winner is None:
        found.guesses += _doubt_of_winner(found)
    elif winner == "column":
        spots = [replace(it, pair=(it.pair[1], it.pair[0])) for it in spots]
    found.spots = _sparing_an_empty_half(found.sheet, spots)
    return found


def _doubt_of_winner(found: Found) -> Iterator[Problem]:
    """If a title, a note or the corner says that the cells are the columns' results."""
    for row in found.sheet.grid.rows:
        for cell in row.cells:
            if _COLUMN_WINS.search(cell):
                message = (
                    f"each cell is read as its row's result, though the file says `{excerpt(cell)}`"
                )
                hint = (
                    'if it is the column\'s, add `winner = "column"`, and if not, `winner = "row"`'
                )
                yield found.sheet.problem(row, message, hint).doubtful()
                return


def _sparing_an_empty_half(sheet: Sheet, spots: list[Spot]) -> list[Spot]:
    """`blank_is` does not fill the unused half of a triangle, which follows from the other half."""
    for side in (1, -1):
        half = {it.pair: it for it in spots if (it.pair[0] - it.pair[1]) * side > 0}
        cells = (it.row.cell(it.column) for it in half.values())
        if all(is_blank(it) or sheet.blanks.matches(it) for it in cells):
            return [replace(it, takes_default=it.pair not in half) for it in spots]
    return spots


def _with_dashes(row: Row, blanks: Blanks) -> Row:
    """A word that `blank` lists would pass for a name, so it becomes a dash."""
    cells = ("-" if blanks.matches(it) and is_text(it) else it for it in row.cells)
    return replace(row, cells=tuple(cells)) if blanks.written else row


class _Grid:
    def __init__(self, sheet: Sheet) -> None:
        rows = (
            sheet.grid.rows
            if sheet.header.number or sheet.grid.is_records
            else (sheet.header, *sheet.rows)
        )
        rows = tuple(_with_dashes(row, sheet.blanks) for row in rows if not is_ruled_line(row))
        position, self.side = header_by_names(rows) or header_by_shape(rows)
        header = rows[position] if position >= 0 else _NO_HEADER
        body = rows[position + 1 :]
        header = header if header.filled > 1 else _NO_HEADER
        if self.side is None:
            self.side = names_on_the_right(header, body)
        elif self._lacks_its_corner(header, body):
            header = replace(header, cells=("", *header.cells))
        self.found = Found(replace(sheet, header=header, rows=tuple(body)))
        start = 0 if self.side is None else self.side + 1
        width = max((len(row.cells) for row in (header, *body)), default=0)
        names = {name_key(row.cell(start - 1)) for row in body if start} - {""}
        self.columns = [it for it in range(start - 1) if name_key(self.heading(it)) in names]
        self.columns += [
            it
            for it in range(start, width)
            if self.heading(it) or any(row.cell(it) for row in body)
        ]
        if self.side is None and len(self.columns) == len(body) + 1:
            # The column of names may be there, and empty.
            if not any(row.cell(self.columns[0]) for row in body):
                del self.columns[0]
        self.guesses: list[
            tuple[str, Problem]
        ] = []  # each with the option that it is about, if any
        self.rows: dict[str, Row] = {}
        self.names: dict[str, str] = {}
        self._name_rows(body)
        self._leave_out_columns()

    def heading(self, column: int) -> str:
        return str(unescaped(self.found.sheet.header.cell(column)))

    def _lacks_its_corner(self, header: Row, body: Sequence[Row]) -> bool:
        assert self.side is not None
        first = name_key(header.cell(self.side))
        return bool(body and first) and first == name_key(body[0].cell(self.side))

    def _name_rows(self, body: Sequence[Row]) -> None:
        headings = {name_key(self.heading(it)) for it in self.columns} - {""}
        sheet = self.found.sheet
        problems = Problems()
        left_out = []
        for row in body:
            cells = [row.cell(it) for it in self.columns]
            has_results = any(map(is_result, cells))
            name = self._name_of(row) if has_results or self.side is not None else ""
            is_total = bool(name) and is_summary(name) and not self._is_mirrored(row, name)
            is_empty_row = not any(map(is_text, cells)) and any(cells)
            if (
                name
                and not is_total
                and (has_results or is_empty_row or self._is_headed(name, headings))
            ):
                if self.rows.setdefault(name_key(name), row) is not row:
                    hint = "rename one, or move a second table to a sheet of its own"
                    problems.extend(
                        [sheet.problem(row, f"`{excerpt(name)}` is listed twice", hint, self.side)]
                    )
                self.names[name_key(name)] = name
            elif has_results and not name and row is not body[-1]:
                problems.extend([sheet.problem(row, "this row has no name", "name it", self.side)])
            elif name or has_results:
                left_out.append(excerpt(name, 30) or f"row {row.number}")
        problems.stop_if_any()
        self._remark(left_out, "row")

    def _name_of(self, row: Row) -> str:
        if self.side is not None:
            return str(unescaped(row.cell(self.side)))
        place = len(self.rows)
        return (self.heading(self.columns[place]) if place < len(self.columns) else "") or str(
            place + 1
        )

    def _is_headed(self, name: str, headings: set[str]) -> bool:
        return name_key(name) in headings or (
            len(self.rows) < len(headings) and any(abbreviates(it, name) for it in headings)
        )

    def _is_mirrored(self, row: Row, name: str) -> bool:
        """Whether a name such as Max is an option, and not a statistic."""
        if label_kind(name, ()) in ("total", "average"):
            return False
        own = [it for it in self.columns if abbreviates(self.heading(it), name)]
        is_last = row is self.found.sheet.rows[-1]
        return (
            bool(own)
            if self.found.sheet.header.cells
            else not is_last or len(self.rows) < len(self.columns)
        )

    def _leave_out_columns(self) -> None:
        is_headed = bool(self.found.sheet.header.cells)
        left_out = []
        for column in list(self.columns):
            heading = self.heading(column)
            cells = [it.cell(column) for it in self.rows.values()]
            if name_key(heading) in self.rows:
                continue
            is_wordy = any(map(is_text, cells)) and not any(map(is_result, cells))
            is_statistic = is_summary(heading) or bool(_STATISTICS.fullmatch(field_name(heading)))
            if is_wordy or holds_remarks(heading) or is_statistic or (is_headed and not heading):
                self.columns.remove(column)
                left_out.append(excerpt(heading, 30) or f"column {column + 1}")
        self._remark(left_out, "column")

    def _remark(self, left_out: list[str], line: str) -> None:
        if left_out:
            count = words.counted(len(left_out), line)
            named = words.series(left_out, most=4)
            self.found.remarks.append(f"{count} left out as totals or notes ({named})")

    def columns_by_option(self) -> dict[str, int]:
        """A column with no row of its own is keyed by its heading."""
        keys = [name_key(self.heading(it)) for it in self.columns]
        if not any(keys):
            return self._without_headings()
        sheet = self.found.sheet
        for position, key in enumerate(keys):
            if key in self.rows and key in keys[:position]:
                column = self.columns[position]
                raise DesignError(
                    [
                        sheet.problem(
                            sheet.header, "two columns have this name", "rename one", column
                        )
                    ]
                )
        by_name = dict(zip(keys, self.columns, strict=True))
        if by_name.keys() == self.rows.keys():
            return by_name
        found = {key: it for key, it in by_name.items() if key in self.rows}
        in_order = dict(zip(self.rows, self.columns, strict=False))
        is_square = len(self.columns) == len(self.rows) and found.items() <= in_order.items()
        if is_square and all(abbreviates(self.heading(it), key) for key, it in in_order.items()):
            return self._in_order(in_order)
        found |= self._by_likeness([it for it in self.columns if it not in found.values()], found)
        if len(found) < len(self.rows) and is_square and found.items() <= in_order.items():
            if self._has_a_diagonal(in_order):
                return self._in_order(in_order)
        return self._with_strays(found)

    def _in_order(self, columns: dict[str, int]) -> dict[str, int]:
        self.found.remarks.append("the columns taken in the order of the rows")
        return columns

    def _by_likeness(self, columns: list[int], taken: dict[str, int]) -> dict[str, int]:
        """Each heading that is short for only one name, or a slip for it."""
        sheet = self.found.sheet
        free = [key for key in self.rows if key not in taken]
        likely = {}
        for column in columns:
            heading = self.heading(column)
            keys = [it for it in free if it.startswith(name_key(heading))]
            keys = keys or [it for it in free if abbreviates(heading, it)]
            if len(keys) == 1:
                likely[column] = keys[0]
            elif not keys and (meant := closest(name_key(heading), free, cutoff=0.75)):
                likely[column] = meant
                message = f"`{heading}` is taken for `{self.names[meant]}`"
                problem = sheet.problem(sheet.header, message, "spell them alike", column)
                self.guesses.append((meant, problem.doubtful()))
        claims = Counter(likely.values())
        found = {key: column for column, key in likely.items() if claims[key] == 1}
        if found:
            pairs = [f"{self.heading(it)} for {self.names[key]}" for key, it in found.items()]
            self.found.remarks.append(f"headings matched to names ({words.series(pairs, most=4)})")
        return found

    def _has_a_diagonal(self, columns: dict[str, int]) -> bool:
        """Whether the mirror matches are all blank or all alike, as they are when the order is right."""
        mirrors = [self.rows[key].cell(it) for key, it in columns.items()]
        blanks = self.found.sheet.blanks
        return len({"" if is_blank(it) or blanks.matches(it) else it for it in mirrors}) == 1

    def _with_strays(self, found: dict[str, int]) -> dict[str, int]:
        """A triangle may have no row for one option, and no column for another."""
        sheet = self.found.sheet
        header = self.found.sheet.header
        strays = [it for it in self.columns if it not in found.values()]
        unmatched = [key for key in self.rows if key not in found]
        if not found or (len(strays) > 1 and len(unmatched) > 1):
            column = strays[0] if strays else None
            name = self.names[unmatched[0]] if unmatched else ""
            message = "the headings are not the names of the rows"
            hint = f"head a column `{name}`, and so on; for two different sets of options, use a `matrix`"
            raise DesignError([self.found.sheet.problem(header, message, hint, column)])
        both_ways = (
            is_result(self.rows[a].cell(found[b])) and is_result(self.rows[b].cell(found[a]))
            for a in found
            for b in found
            if a != b
        )
        if not any(both_ways) and len(strays) == 1:
            return found | {name_key(self.heading(it)): it for it in strays}
        for column in strays:
            message = f"`{self.heading(column)}` has no row, so it is left out"
            hint = "if it is an option, add a row with its name, and if not, head it `Notes`"
            problem = sheet.problem(header, message, hint, column)
            self.guesses.append(("", problem.doubtful(*_OF_THE_FIELD)))
        for key in unmatched:
            message = f"`{self.names[key]}` has no column, and is read as an option"
            problem = sheet.problem(
                self.rows[key], message, "give it a column, or delete its row", self.side
            )
            self.guesses.append((key, problem.doubtful(*_OF_THE_FIELD)))
        return found

    def _without_headings(self) -> dict[str, int]:
        sheet = self.found.sheet
        count = len(self.rows)
        # A triangle may have nothing in its first column or its last.
        start = self.columns[0] if self.side is None and self.columns else (self.side or 0) + 1
        in_order = {key: start + n for n, key in enumerate(self.rows)}
        is_plain = self._has_a_diagonal(in_order)
        extra = [it for it in self.columns if it >= start + count]
        if count and (extra or (not is_plain and len(self.columns) < count)):
            columns = words.counted(len(self.columns), "column")
            message = f"there are {words.counted(count, 'row')}, but {columns} of results"
            hint = "add a header row that names the columns"
            raise DesignError([Problem(message, hint, file=sheet.file)])
        if count and not is_plain:
            message = (
                "the columns are taken in the order of the rows, but the mirror matches differ"
            )
            first = next(iter(self.rows.values()))
            problem = sheet.problem(first, message, "add a header row that names them")
            self.guesses.append(("", problem.doubtful()))
        self.found.remarks.append("no header row")
        return in_order
