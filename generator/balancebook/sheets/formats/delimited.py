"""CSV and its relatives, as spreadsheets really export them."""

import csv
import io
import re

from balancebook.core.errors import DesignError, Problem, excerpt
from balancebook.core.text import decode, encoding_of
from balancebook.sheets.grid import Grid, Row

_DELIMITERS = ",;\t|"


def read_delimited(data: bytes, file: str, encoding: str) -> tuple[list[Grid], list[DesignError]]:
    """The file's grid with each possible delimiter, and the errors of those that give none."""
    encoding = encoding or encoding_of(data)
    content = decode(data, file, encoding)
    # A table copied from a chat or a wiki may come with its code fence.
    text = re.sub(r"(?m)^```\w*$", "", content)
    delimiters, first_line = _DELIMITERS, 1
    if declared := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        delimiters, first_line, text = declared[1], 2, text[declared.end() :]
    grids, failures = [], []
    for delimiter in delimiters:
        try:
            if rows := _rows(text, delimiter, file, first_line):
                grids.append(Grid(rows, content, delimiter, encoding))
        except DesignError as failure:
            failures.append(failure)
    return grids, failures


def _rows(text: str, delimiter: str, file: str, first_line: int) -> tuple[Row, ...]:
    # Strict, so that an unclosed quote cannot swallow the rows after it. Padding would trip it.
    text = re.sub(rf'(?<=") +(?={re.escape(delimiter)}|$)', "", text, flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], first_line
    try:
        for number, record in enumerate(reader, start=1):
            rows.append(Row.of(line, number, record))
            line = reader.line_num + first_line
    except csv.Error as error:
        message = f"the row cannot be read ({excerpt(str(error))})"
        hint = 'close every quote, and write a quote inside a cell as ""'
        raise DesignError([Problem(message, hint, file=file, line=line)]) from None
    return tuple(row for row in rows if row.cells)
