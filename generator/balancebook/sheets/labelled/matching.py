"""Pair each column of a square grid with the row of the same option."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from balancebook.core import limits, words
from balancebook.core.errors import DesignError, Problem, closest
from balancebook.sheets.grid import Row
from balancebook.sheets.labelled.labels import abbreviates, name_key
from balancebook.sheets.labelled.square import SquareGrid
from balancebook.sheets.rows.formula import DesignNames


@dataclass(frozen=True)
class MatchedOptions:
    names: tuple[str, ...]
    # For each pair of options that has a cell, by their positions: its row and its column.
    cells: dict[tuple[int, int], tuple[Row, int]]


def match_options(
    grid: SquareGrid, where: str, scope: DesignNames, affected: Sequence[str]
) -> MatchedOptions:
    """The options that `where` keeps. `affected` are the figures that one option more or less would change."""
    matcher = _ColumnMatcher(grid, affected)
    columns = matcher.columns_by_option()
    names = grid.names | {
        key: grid.heading(it) for key, it in columns.items() if key not in grid.names
    }
    limits.check(len(names), limits.OPTIONS, "options")
    kept = {it.number for it in grid.rows_where(grid.rows.values(), where, scope)}
    keys = [key for key in names if key not in grid.rows or grid.rows[key].number in kept]
    grid.guesses += [problem for key, problem in matcher.guesses if not key or key in keys]
    cells = {
        (i, j): (grid.rows[mine], columns[theirs])
        for i, mine in enumerate(keys)
        for j, theirs in enumerate(keys)
        if mine in grid.rows and theirs in columns
    }
    return MatchedOptions(tuple(names[key] for key in keys), cells)


class _ColumnMatcher:
    def __init__(self, grid: SquareGrid, affected: Sequence[str]) -> None:
        self.grid = grid
        self.affected = affected
        # Each with the option that it is about, if any.
        self.guesses: list[tuple[str, Problem]] = []

    def columns_by_option(self) -> dict[str, int]:
        """A column with no row of its own is keyed by its heading."""
        keys = [name_key(self.grid.heading(it)) for it in self.grid.columns]
        if not any(keys):
            return self._without_headings()
        for position, key in enumerate(keys):
            if key in self.grid.rows and key in keys[:position]:
                column = self.grid.columns[position]
                raise DesignError(
                    [self.grid.header_problem("two columns have this name", "rename one", column)]
                )
        by_name = dict(zip(keys, self.grid.columns, strict=True))
        if by_name.keys() == self.grid.rows.keys():
            return by_name
        found = {key: it for key, it in by_name.items() if key in self.grid.rows}
        in_order = dict(zip(self.grid.rows, self.grid.columns, strict=False))
        is_square = (
            len(self.grid.columns) == len(self.grid.rows) and found.items() <= in_order.items()
        )
        if is_square and all(
            abbreviates(self.grid.heading(it), key) for key, it in in_order.items()
        ):
            return self._in_order(in_order)
        found |= self._by_likeness(
            [it for it in self.grid.columns if it not in found.values()], found
        )
        if len(found) < len(self.grid.rows) and is_square and found.items() <= in_order.items():
            if self._has_a_diagonal(in_order):
                return self._in_order(in_order)
        return self._with_strays(found)

    def _in_order(self, columns: dict[str, int]) -> dict[str, int]:
        self.grid.remarks.append("the columns taken in the order of the rows")
        return columns

    def _by_likeness(self, columns: list[int], taken: dict[str, int]) -> dict[str, int]:
        """Each heading that is short for only one name, or a slip for it."""
        free = [key for key in self.grid.rows if key not in taken]
        likely = {}
        for column in columns:
            heading = self.grid.heading(column)
            keys = [it for it in free if it.startswith(name_key(heading))]
            keys = keys or [it for it in free if abbreviates(heading, it)]
            if len(keys) == 1:
                likely[column] = keys[0]
            elif not keys and (meant := closest(name_key(heading), free, cutoff=0.75)):
                likely[column] = meant
                message = f"`{heading}` is taken for `{self.grid.names[meant]}`"
                problem = self.grid.header_problem(message, "spell them alike", column)
                self.guesses.append((meant, problem.doubtful()))
        claims = Counter(likely.values())
        found = {key: column for column, key in likely.items() if claims[key] == 1}
        if found:
            pairs = [
                f"{self.grid.heading(it)} for {self.grid.names[key]}" for key, it in found.items()
            ]
            self.grid.remarks.append(f"headings matched to names ({words.series(pairs, most=4)})")
        return found

    def _has_a_diagonal(self, columns: dict[str, int]) -> bool:
        """Whether the mirror matches are all blank or all alike, as they are when the order is right."""
        mirrors = [self.grid.rows[key].cell(it) for key, it in columns.items()]
        blanks = self.grid.sheet.blanks
        return (
            len(
                {"" if self.grid.tests.is_blank(it) or blanks.matches(it) else it for it in mirrors}
            )
            == 1
        )

    def _with_strays(self, found: dict[str, int]) -> dict[str, int]:
        """A triangle may have no row for one option, and no column for another."""
        sheet = self.grid.sheet
        strays = [it for it in self.grid.columns if it not in found.values()]
        unmatched = [key for key in self.grid.rows if key not in found]
        if not found or (len(strays) > 1 and len(unmatched) > 1):
            column = strays[0] if strays else None
            name = self.grid.names[unmatched[0]] if unmatched else ""
            message = "the headings are not the names of the rows"
            hint = f"head a column `{name}`, and so on; for two different sets of options, use a `matrix`"
            raise DesignError([self.grid.header_problem(message, hint, column)])
        both_ways = (
            self.grid.tests.is_value(self.grid.rows[a].cell(found[b]))
            and self.grid.tests.is_value(self.grid.rows[b].cell(found[a]))
            for a in found
            for b in found
            if a != b
        )
        if not any(both_ways) and len(strays) == 1:
            return found | {name_key(self.grid.heading(it)): it for it in strays}
        for column in strays:
            message = f"`{self.grid.heading(column)}` has no row, so it is left out"
            hint = "if it is an option, add a row with its name, and if not, head it `Notes`"
            problem = self.grid.header_problem(message, hint, column)
            self.guesses.append(("", problem.doubtful(*self.affected)))
        for key in unmatched:
            message = f"`{self.grid.names[key]}` has no column, and is read as an option"
            problem = sheet.problem(
                self.grid.rows[key],
                message,
                "give it a column, or delete its row",
                self.grid.name_column,
            )
            self.guesses.append((key, problem.doubtful(*self.affected)))
        return found

    def _without_headings(self) -> dict[str, int]:
        sheet = self.grid.sheet
        count = len(self.grid.rows)
        # A triangle may have nothing in its first column or its last.
        start = (
            self.grid.columns[0]
            if self.grid.name_column is None and self.grid.columns
            else (self.grid.name_column or 0) + 1
        )
        in_order = {key: start + n for n, key in enumerate(self.grid.rows)}
        is_plain = self._has_a_diagonal(in_order)
        extra = [it for it in self.grid.columns if it >= start + count]
        if count and (extra or (not is_plain and len(self.grid.columns) < count)):
            columns = words.counted(len(self.grid.columns), "column")
            message = f"there are {words.counted(count, 'row')}, but {columns} of results"
            hint = "add a header row that names the columns"
            raise DesignError([Problem(message, hint, file=sheet.file)])
        if count and not is_plain:
            message = (
                "the columns are taken in the order of the rows, but the mirror matches differ"
            )
            first = next(iter(self.grid.rows.values()))
            problem = sheet.problem(first, message, "add a header row that names them")
            self.guesses.append(("", problem.doubtful()))
        self.grid.remarks.append("no header row")
        return in_order
