"""A swept question as a heat map, as a table to look things up in, and step by step."""

from dataclasses import replace

from balancebook.core import words
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label
from balancebook.core.report import (
    Column,
    Compared,
    Entry,
    Headline,
    HeatMap,
    Rows,
    Table,
    Tile,
    both_ends,
)
from balancebook.core.value import Value
from balancebook.handbook.sections.rankings import Values, averages, has_names


class PivotTable:
    """Names are sorted, so that the highest figures lie toward the top right."""

    def __init__(
        self, headline: Headline, figure: Figure, values: Values, down: str, across: str
    ) -> None:
        self.title = headline.title
        self.shows = headline.shows
        self.unit = figure.unit
        self.down = down
        self.across = across
        self.titles = figure.title_of(down), figure.title_of(across)
        self.cells = {(case[down], case[across]): value for case, value in values}
        self.row_averages = averages(values, down)
        self.column_averages = averages(values, across)
        self.named = [axis for axis in (down, across) if has_names(values, axis)]
        self.rows = self._in_order(values, down, list(self.row_averages))
        self.columns = self._in_order(values, across, list(self.column_averages)[::-1])

    def _in_order(self, values: Values, axis: str, ranked: list[Label]) -> list[Label]:
        swept = (case[axis] for case, _ in values)
        return list(dict.fromkeys([*ranked, *swept] if axis in self.named else swept))

    def heat_map(self, alt: str) -> HeatMap:
        rows = both_ends(self.rows) if self.down in self.named else self.rows
        columns = both_ends(self.columns) if self.across in self.named else self.columns
        tiles = tuple(
            Tile(y, x, words.briefly(value, self.unit), float(value), tip=self._tip(row, column))
            for y, row in enumerate(rows)
            for x, column in enumerate(columns)
            if (value := self.cells.get((row, column))) and value.number is not None
        )
        caption = f"{self.title}."
        if self.named:
            caption += " Names are sorted by their averages, which are along the edge."
        is_whole = len(rows) * len(columns) == len(self.rows) * len(self.columns)
        if not is_whole:
            caption += " Those in the middle are left out, and are in the table."
        return HeatMap(
            alt,
            caption,
            self.titles[0],
            self.titles[1],
            rows=tuple(map(words.label, rows)),
            columns=tuple(map(words.label, columns)),
            tiles=tiles,
            ends=("Below 0" if any(tile.heat < 0 for tile in tiles) else "", "Higher"),
            row_edge=self._edge(rows, self.row_averages),
            column_edge=self._edge(columns, self.column_averages),
            edge_title="Average",
            shows=self.shows if is_whole else None,
        )

    def _tip(self, row: Label, column: Label) -> str:
        said = words.say(self.cells[row, column], self.unit)
        return (
            f"{self.titles[0]} {words.label(row)}, {self.titles[1]} {words.label(column)}: {said}"
        )

    def _edge(self, labels: list[Label], found: dict[Label, Value]) -> tuple[str, ...]:
        if not self.named:
            return ()
        return tuple(words.briefly(found[it], self.unit) if it in found else "" for it in labels)

    def look_up(self) -> Table:
        """Each cell also says what it gains over the one above."""
        corner = f"{self.titles[0]} ↓ {self.titles[1]} →"
        columns = [Column(corner), *(Column(words.label(it), self.unit) for it in self.columns)]
        rows: Rows = tuple(
            (row, *(self.cells.get((row, it)) for it in self.columns)) for row in self.rows
        )
        title = f"Look-up table: {words.lower_first(self.title)}"
        if not self.named:
            return with_gains(Table(tuple(columns), rows, title=title), self.titles[0])
        rows = tuple(
            (*it, self.row_averages.get(row)) for row, it in zip(self.rows, rows, strict=True)
        )
        rows += (("Average", *map(self.column_averages.get, self.columns), None),)
        columns.append(Column("Average", self.unit))
        return Table(tuple(columns), rows, title=title, is_folded=True, is_printable=True)


def with_gains(table: Table, along: str) -> Table:
    def compared(entry: Entry, before: Entry) -> Entry:
        return (
            Compared(entry, before)
            if isinstance(entry, Value) and isinstance(before, Value)
            else entry
        )

    if any(isinstance(row[0], str) for row in table.rows):
        return replace(table, is_printable=True)
    above = [(None,) * len(table.columns), *table.rows]
    rows = tuple(tuple(map(compared, *pair)) for pair in zip(table.rows, above, strict=False))
    caption = f"Beneath each figure is what that step in {words.lower_first(along)} buys."
    return replace(table, rows=rows, caption=caption, is_printable=True)
