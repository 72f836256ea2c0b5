"""A swept question as a heat map, as a table to look things up in, and step by step."""

from dataclasses import replace

from balancebook.core import words
from balancebook.core.figure import Figure, value_of
from balancebook.core.numbers import Label
from balancebook.core.report import Column, Compared, Entry, Headline, HeatMap, Rows, Table, Tile
from balancebook.core.value import Value


def _grid(figure: Figure, down: str, across: str) -> dict[tuple[Label, Label], Value]:
    row, column = map(figure.axis_names.index, (down, across))
    return {(place[row], place[column]): value_of(cell) for place, cell in figure.cells.items()}


def heat_map(headline: Headline, figure: Figure, down: str, across: str, alt: str) -> HeatMap:
    rows, columns = figure.labels(down), figure.labels(across)
    tiles = tuple(
        Tile(
            rows.index(row),
            columns.index(column),
            words.marked(_briefly(value, figure), value),
            float(value),
            tip=f"{down} {words.label(row)}, {across} {words.label(column)}: {words.say(value, figure.unit)}",
        )
        for (row, column), value in _grid(figure, down, across).items()
        if value.number is not None
    )
    ends = (("Below 0" if any(tile.heat < 0 for tile in tiles) else ""), "Higher")
    row_title, column_title = map(words.name_in_words, (down, across))
    row_names, column_names = (tuple(map(words.label, labels)) for labels in (rows, columns))
    return HeatMap(
        alt, f"{headline.title}.", row_title, column_title, row_names, column_names, tiles, ends
    )


def _briefly(value: Value, figure: Figure) -> str:
    number = float(value)
    if figure.unit != "chance":
        return words.amount(number)
    is_near_an_end = value.interval or number not in (0, 1)
    if is_near_an_end and not 0.01 <= number <= 0.99:
        return "<1%" if number < 0.01 else ">99%"
    return f"{number:.0%}"


def look_up(headline: Headline, figure: Figure, down: str, across: str) -> Table:
    """Each cell also says what it gains over the one above."""
    grid, labels = _grid(figure, down, across), figure.labels(across)
    columns = (Column(words.label(it), figure.unit) for it in labels)
    rows: Rows = tuple(
        (row, *(grid.get((row, it)) for it in labels)) for row in figure.labels(down)
    )
    table = Table(
        (Column(f"{words.name_in_words(down)} ↓ {words.name_in_words(across)} →"), *columns),
        rows,
        title=f"Look-up table: {words.lower_first(headline.title)}",
    )
    return with_gains(table, down)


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
    caption = f"Beneath each figure is what that step in {along.replace('_', ' ')} buys."
    return replace(table, rows=rows, caption=caption, is_printable=True)
