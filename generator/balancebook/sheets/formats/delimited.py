"""CSV and its relatives, as spreadsheets really export them."""

import csv
import io
import re
from collections.abc import Mapping

from balancebook.core.errors import DesignError, Problem, excerpt
from balancebook.core.text import decode, encoding_of, lossless_encoding
from balancebook.sheets.grid import Grid, Row

_DELIMITERS = ",;\t|"


def read_delimited(data: bytes, file: str, encoding: str) -> tuple[list[Grid], list[DesignError]]:
    """The file's grid with each possible delimiter, and the errors of those that give none."""
    encoding = encoding or encoding_of(data)
    content = decode(data, file, encoding)
    # A table copied from a chat or a wiki may come with its code fence.
    text = re.sub(r"(?m)^```\w*$", "", content)
    delimiters = _DELIMITERS
    first_line = 1
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        delimiters = declared[1]
        first_line = 2
        text = text[declared.end() :]
    grids = []
    failures = []
    for delimiter in delimiters:
        try:
            if rows := _rows(text, delimiter, file, first_line):
                grids.append(Grid(rows, content, delimiter, encoding))
        except DesignError as failure:
            failures.append(failure)
    return grids, failures


def with_cells(data: bytes, grid: Grid, cells: Mapping[tuple[int, int], str]) -> bytes:
    """The file with new text in some cells, by line and column. Every other byte stays as it was."""
    text = data.decode(encoding := lossless_encoding(data, grid.encoding))
    starts = [0, *(it.end() for it in re.finditer(r"\r+\n|\r|\n", text))]
    delimiter = re.escape(grid.delimiter)
    field = re.compile(
        rf' *"((?:[^"]|"")*)" *| *([^{delimiter}\r\n]*?) *(?=[{delimiter}\r\n\x1a]|\Z)'
    )
    # Later cells go first, so that earlier ones stay where they are.
    for (line, column), new in sorted(cells.items(), reverse=True):
        found = field.match(text, starts[line - 1] + (line == 1 and text.startswith("\ufeff")))
        for _ in range(column):
            assert found
            if not text.startswith(grid.delimiter, found.end()):  # the row stops short
                text = text[: found.end()] + grid.delimiter + text[found.end() :]
            found = field.match(text, found.end() + 1)
        assert found
        is_quoted = found[1] is not None
        new = new.replace('"', '""')
        if not is_quoted and re.search(rf'[{delimiter}"]', new):
            new = f'"{new}"'
        start, end = found.span(1 if is_quoted else 2)
        text = text[:start] + new + text[end:]
    return text.encode(encoding)


def _rows(text: str, delimiter: str, file: str, first_line: int) -> tuple[Row, ...]:
    # Strict, so that an unclosed quote cannot swallow the rows after it. Padding would trip it.
    text = re.sub(rf'(?<=") +(?={re.escape(delimiter)}|$)', "", text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = []
    line = first_line
    try:
        for number, record in enumerate(reader, start=1):
            rows.append(Row.of(line, number, record))
            line = reader.line_num + first_line
    except csv.Error as error:
        message = f"the row cannot be read ({excerpt(str(error))})"
        hint = 'close every quote, and write a quote inside a cell as ""'
        raise DesignError([Problem(message, hint, file=file, line=line)]) from None
    return tuple(row for row in rows if row.cells)
