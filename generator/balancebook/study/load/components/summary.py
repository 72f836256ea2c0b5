"""Say what was made of a list of pieces, as `check` and the game's page show it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from balancebook.core import words
from balancebook.core.errors import Problem, excerpt
from balancebook.language.objects import Missing, field_name
from balancebook.sheets.grid import address
from balancebook.sheets.reading import CellsByRow, Reading, cells_of, left_out_in_words
from balancebook.sheets.rows.roles import Ruling
from balancebook.study.load.components.piece_list import PieceList
from balancebook.study.load.components.pieces import Evaluated

_PIECES = re.compile(r"(card|tile|token|unit)s?|(deck)s?|(di)c?e")


def reading_of(
    pieces: PieceList,
    component: str,
    rows: Sequence[Evaluated],
    size: int,
    edits: int,
    guesses: Sequence[Problem],
) -> Reading:
    """`rows` are those that `where` kept, and hold `size` pieces."""
    header = pieces.sheet.header
    remarks = []
    noun = _noun([component, pieces.sheet.file.rpartition("/")[2], *header.cells])
    if "count" in pieces.columns or size != len(rows):
        remarks.append(f"{words.counted(len(rows), 'kind')} and {words.counted(size, noun)}")
    else:
        remarks.append(f"{words.counted(size, noun)}, one for each row")
    for part, what in (("count", "copies"), ("name", "names"), ("value", "values")):
        if part in pieces.fields:
            heading = excerpt(header.cells[pieces.columns[part]], 30)
            if part == "count" or field_name(heading) != part:
                remarks.append(f"{what} from {heading}")
    if pieces.has_unheaded_names:
        remarks.append("names from the column with no heading")
    if unheaded := _unheaded(pieces):
        count = words.counted(len(unheaded), "column")
        letters = words.series(unheaded, most=4)
        remarks.append(f"{count} with no heading left out ({letters})")
    if "count" in pieces.columns and (once := sum("count" not in it.fields for it in rows)):
        remarks.append(f"{words.counted(once, 'row')} with no number of copies counted once")
    remarks += left_out_in_words([_without_private_text(pieces, it) for it in pieces.rulings])
    if dropped := len(pieces.entries) - len(rows):
        remarks.append(f"{words.counted(dropped, 'row')} left out by “where”")
    if edits:
        remarks.append(f"{words.counted(edits, 'cell')} changed by “set”")
    return Reading.of(pieces.sheet, remarks, guesses, _cells(pieces, rows))


def _without_private_text(pieces: PieceList, ruling: Ruling) -> Ruling:
    """The reading is published, so it quotes no note from a column that the design does not read."""
    columns = [0, *(pieces.columns[it] for it in pieces.fields_read)]
    is_public = ruling.role == "total" or ruling.label in map(ruling.row.cell, columns)
    return ruling if is_public else replace(ruling, label="")


def _unheaded(pieces: PieceList) -> list[str]:
    """The letters of the columns that hold something, and that `header` does not skip."""
    header = pieces.sheet.header
    columns = (it for it in range(header.width) if header.number and not header.cell(it))
    return [address(it, 1).removesuffix("1") for it in columns if any(pieces.sheet.column(it))]


def _cells(pieces: PieceList, rows: Sequence[Evaluated]) -> CellsByRow:
    fields = {column: field for field, column in pieces.columns.items() if field in pieces.fields}
    fields.pop(pieces.columns.get("name", -1), None)
    return cells_of(
        (
            row.label,
            {
                pieces.sheet.header.cells[column]: "unreadable" if isinstance(it, Missing) else it
                for column, field in fields.items()
                if (it := row.fields.get(field)) is not None
            },
        )
        for row in rows
    )


def _noun(texts: Sequence[str]) -> str:
    """What the designer calls the pieces."""
    for word in re.findall(r"[a-z]+", " ".join(texts).lower()):
        if found := _PIECES.fullmatch(word):
            return found[1] or ("card" if found[2] else "face")
    return "piece"
