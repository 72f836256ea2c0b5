"""JSON that holds a list of records."""

import json
from collections.abc import Iterator
from typing import Any

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, under
from balancebook.core.text import composed, decode
from balancebook.sheets.formats.tabs import chosen_tab, empty_file
from balancebook.sheets.grid import Grid, Row, SavedError, SavedNumber

_SHAPE = 'write a list of records, as in `[{"name": "Imp", "cost": 1}]`'


def read_records(data: bytes, file: str, encoding: str, tab: str) -> Grid:
    """A list may be wrapped, as in `{"cards": [...]}`. Each such key then counts as a sheet."""
    content = decode(data, file, encoding)
    try:
        found = json.loads(
            content, parse_int=SavedNumber, parse_float=SavedNumber, parse_constant=SavedError
        )
        if isinstance(found, dict) and (tabs := [key for key in found if _is_table(found[key])]):
            tab = chosen_tab(file, tab, tabs, tabs)
            found = found[tab]
        if found == []:
            raise empty_file(file)
        if not _is_table(found):
            raise DesignError([Problem("this is not a list of records", _SHAPE, file=file, line=1)])
        records = [dict(_cells(record)) for record in found]
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg.lower()} at column {error.colno}"
        raise DesignError([Problem(message, _SHAPE, file=file, line=error.lineno)]) from None
    except RecursionError:
        raise DesignError([Problem("this is nested too deeply", _SHAPE, file=file)]) from None
    headings = list(dict.fromkeys(key for record in records for key in record))
    with under(file=file):
        limits.check(len(headings) * len(records), limits.SHEET_CELLS, "cells")
    rows = [Row.of(0, 0, headings)]
    for number, record in enumerate(records, start=1):
        rows.append(Row.of(number, number, [record.get(key, "") for key in headings]))
    if not rows[0].cells:
        raise empty_file(file)
    return Grid(tuple(row for row in rows if row.cells), content, tab=tab, is_records=True)


def _is_table(found: Any) -> bool:
    return isinstance(found, list) and bool(found) and all(isinstance(it, dict) for it in found)


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """An inner record's keys are joined to their parent's: `stats attack`."""
    for key, item in record.items():
        if isinstance(item, dict):
            yield from _cells(item, f"{prefix}{key} ")
        else:
            yield _cell(prefix + key), _cell(item)


def _cell(item: Any) -> str:
    if item is None or item == []:
        return ""
    if isinstance(item, bool):
        return str(item).lower()
    if isinstance(item, SavedNumber | SavedError):
        return item
    if isinstance(item, str):
        # JSON can spell half of a character, which no page could be written with.
        return composed(item.encode(errors="replace").decode())
    return _cell(item[0]) if isinstance(item, list) and len(item) == 1 else SavedError("a list")
