"""A report's table as Markdown for the page, and as CSV to download."""

import csv
from collections.abc import Sequence
from fractions import Fraction

import pandas as pd
from markupsafe import Markup

from balancebook.core import words
from balancebook.core.numbers import Label
from balancebook.core.report import Column, Compared, Entry, Table
from balancebook.core.stats.significance import change_between, difference
from balancebook.core.value import Unit, Value
from balancebook.handbook.markdown.escape import escape
from balancebook.sheets.cells.export import spreadsheet_text

ROWS_SHOWN = 200
_ROWS_TO_SORT = 1_000
COLUMNS_SHOWN = 30
ROWS_UNFOLDED = 14
_LONGEST_FRACTION = 120
_LONGEST_TYPED = 12
FRACTION_CLASS = "bb-fraction"


def _frame(table: Table) -> pd.DataFrame:
    # Columns go by position, because a designer's titles may repeat.
    return pd.DataFrame(list(table.rows), columns=range(len(table.columns)), dtype=object)


def rows_shown(table: Table) -> int:
    return _ROWS_TO_SORT if table.is_sortable else ROWS_SHOWN


def markdown(table: Table) -> Markup:
    frame = _frame(table).iloc[: rows_shown(table), :COLUMNS_SHOWN]
    columns = table.columns[:COLUMNS_SHOWN]
    comparisons = table.comparisons or sum(
        _compares_estimates(it) for row in table.rows for it in row
    )
    rules = []
    cells = []
    for position, column in enumerate(columns):
        entries = frame[position].tolist()
        is_text = position == 0 or any(isinstance(entry, str) and entry for entry in entries)
        rules.append(":--" if is_text else "--:")
        cells.append([_cell(entry, column.unit, comparisons) for entry in entries])
    lines: list[Sequence[str]] = [
        [escape(column.title) for column in columns],
        rules,
        *zip(*cells, strict=True),
    ]
    return Markup("\n".join(f"| {' | '.join(line)} |" for line in lines))


def _compares_estimates(entry: Entry) -> bool:
    return isinstance(entry, Compared) and bool(entry.value.interval or entry.against.interval)


def _cell(entry: Entry, unit: Unit, comparisons: int) -> str:
    if isinstance(entry, Compared):
        return _shown(entry.value, unit) + _change(entry, unit, comparisons)
    return _shown(entry, unit)


def _shown(entry: Value | Label | None, unit: Unit) -> str:
    if isinstance(entry, int | Fraction):
        # A typed number reads best as it was typed, unless that is very long.
        typed = words.label(entry)
        is_short = entry.denominator > 1 and len(typed) <= _LONGEST_TYPED
        return escape(typed) if is_short else _shown(Value.of(entry), "number")
    if not isinstance(entry, Value):
        return escape(entry or "")
    if entry.number is None:
        return f'<span class="bb-quiet" title="Undefined: {escape(entry.reason)}">–</span>'
    shown = words.say(entry, unit)
    margin = words.margin_of(entry, unit)
    if shown.startswith("about"):
        shown = f"≈{words.rough(entry, unit)}"
    # A column of gaps would repeat its unit in every cell.
    shown = shown.replace("percentage point", "point")
    text = str(escape(shown)) + (f"<small>{escape(margin)}</small>" if margin else "")
    fraction = str(entry.number)
    if entry.method == "exact" and "/" in fraction and len(fraction) <= _LONGEST_FRACTION:
        text += f'<small class="{FRACTION_CLASS}">{fraction.replace("/", "/<wbr>")}</small>'
    return text


def _change(entry: Compared, unit: Unit, comparisons: int) -> str:
    change = change_between(entry.against, entry.value, comparisons, entry.paired)
    size = change.size
    if size.number is None or (entry.paired and not change.is_real):
        return ""
    if change.is_real:
        text = words.marked(words.signed(size.number, unit), size)
    elif size.interval and size.number:
        text = "no clear change"
    else:
        text = "same"
    return f"<small>{escape(text)}</small>"


def csv_bytes(table: Table) -> bytes:
    """Numbers stay numbers, at full precision. A byte order mark tells Excel that it is UTF-8."""
    frame = _frame(table)
    titles = []
    columns = []
    for position, column in enumerate(table.columns):
        for title, cells in _csv_columns(column, frame[position].tolist()):
            titles.append(spreadsheet_text(title))
            columns.append(pd.Series(cells, dtype=object))
    text = pd.concat(columns, axis=1).to_csv(
        header=titles, index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\r\n"
    )
    return text.encode("utf-8-sig")


def _csv_columns(column: Column, entries: list[Entry]) -> list[tuple[str, list[object]]]:
    scale = 1 if column.unit == "number" else 100
    title = column.title + (" (%)" if scale > 1 else "")
    values = [entry.value if isinstance(entry, Compared) else entry for entry in entries]
    columns = [(title, [_csv_cell(value, scale) for value in values])]
    intervals = [value.interval if isinstance(value, Value) else None for value in values]
    if any(intervals):
        for end, name in enumerate(("low", "high")):
            ends: list[object] = [pair[end] * scale if pair else None for pair in intervals]
            columns.append((f"{title}, 95% {name}", ends))
    changes = [difference(e.value, e.against) if isinstance(e, Compared) else None for e in entries]
    if any(changes):
        unit = " (percentage points)" if scale > 1 else ""
        columns.append((f"{column.title}, change{unit}", [_csv_cell(c, scale) for c in changes]))
    return columns


def _csv_cell(entry: Entry, scale: int) -> object:
    if isinstance(entry, str):
        return spreadsheet_text(entry)
    number = entry.number if isinstance(entry, Value) else entry
    if not isinstance(number, int | float | Fraction):
        return None
    number *= scale
    return int(number) if number == int(number) and -(10**15) < number < 10**15 else float(number)
