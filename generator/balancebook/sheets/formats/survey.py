"""What calamine does not tell of a workbook.

It reads an error cell, or a formula with no saved value, as an empty cell. It gives no merged cells
for OpenDocument. And it allocates a sheet's whole rectangle, so the size must be known beforehand.
"""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from balancebook.core import limits
from balancebook.sheets.grid import SavedError, address

UNSAVED = SavedError("a formula with no saved value")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"

CellPosition = tuple[int, int]  # a row and a column, each from 0


@dataclass
class WorksheetScan:
    """Of one sheet."""

    name: str
    height: int = 0
    width: int = 0
    errors: dict[CellPosition, SavedError] = field(default_factory=dict)
    # For each merged cell: its top left corner, and how many rows it covers.
    merged: dict[CellPosition, int] = field(default_factory=dict)

    def reach(self, height: int, width: int) -> None:
        self.height = max(self.height, height)
        self.width = max(self.width, width)
        if (cells := self.height * self.width) > limits.SHEET_CELLS:
            what = f"cells in sheet `{self.name}`, out to {address(self.width - 1, self.height)}"
            hint = "delete stray cells that lie far from the table"
            raise limits.over_limit(cells, limits.SHEET_CELLS, what, hint)


def survey_xlsx(archive: ZipFile) -> Iterator[WorksheetScan]:
    members = {name.lower(): name for name in archive.namelist()}

    def read(path: str) -> bytes:
        return archive.read(members[path.lower()])

    def links_of(path: str) -> dict[str, str]:
        """The path of each part that this one links to, by the link's id and by its type."""
        folder, name = posixpath.split(path)
        found = {}
        for link in fromstring(read(posixpath.join(folder, "_rels", f"{name}.rels"))):
            target = posixpath.join("/", folder, link.attrib["Target"].replace("\\", "/"))
            kind = posixpath.basename(link.get("Type", ""))
            found[link.attrib["Id"]] = found[kind] = posixpath.normpath(target).lstrip("/")
        return found

    main = links_of("")["officeDocument"] if "_rels/.rels" in members else "xl/workbook.xml"
    book = fromstring(read(main))
    targets = links_of(main)
    is_uncalculated = any(it.get("fullCalcOnLoad") in ("1", "true") for it in book.iter())
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        target = targets.get(next(it for key, it in sheet.items() if key.endswith("}id")), "")
        if target.lower() in members:
            yield _xlsx_sheet(sheet.attrib["name"], read(target), is_uncalculated)


def _xlsx_sheet(name: str, part: bytes, is_uncalculated: bool) -> WorksheetScan:
    survey = WorksheetScan(name)
    row = -1
    results: dict[CellPosition, str] = {}
    for _, element in iterparse(io.BytesIO(part)):
        if element.tag.endswith("}mergeCell"):
            corners = [_place(it) for it in element.attrib["ref"].split(":")]
            survey.merged[corners[0]] = corners[-1][0] - corners[0][0] + 1
        if not element.tag.endswith("}row"):
            continue
        row = int(element.get("r", row + 2)) - 1
        column = -1
        for cell in element:
            row, column = _place(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
            parts = {it.tag.rpartition("}")[2]: it.text or "" for it in cell}
            if parts:
                survey.reach(row + 1, column + 1)
            if cell.get("t") == "e":
                survey.errors[row, column] = SavedError(parts.get("v") or "an error")
            elif "f" in parts and not parts.get("v") and cell.get("t") not in ("str", "inlineStr"):
                survey.errors[row, column] = UNSAVED
            elif "f" in parts:
                results[row, column] = parts.get("v", "")
        element.clear()
    # Some libraries save 0 for every formula, and ask the spreadsheet to calculate on opening.
    if is_uncalculated and set(results.values()) == {"0"}:
        survey.errors |= dict.fromkeys(results, UNSAVED)
    return survey


def _place(name: str) -> CellPosition:
    _, letters, digits = re.split(r"([A-Z]+)", name.upper())
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(digits) - 1, column - 1


def survey_ods(archive: ZipFile) -> Iterator[WorksheetScan]:
    survey = WorksheetScan("")
    row = 0
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        if element.tag == f"{_TABLE}table" and event == "start":
            survey = WorksheetScan(element.attrib[f"{_TABLE}name"])
            row = 0
        elif element.tag == f"{_TABLE}table":
            yield survey
        elif element.tag == f"{_TABLE}table-row" and event == "end":
            rows = range(row, row + int(element.get(f"{_TABLE}number-rows-repeated", 1)))
            _ods_row(survey, element, rows)
            row = rows.stop
            element.clear()


def _ods_row(survey: WorksheetScan, cells: Element, rows: range) -> None:
    columns = range(0)
    for cell in cells:
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        columns = range(columns.stop, columns.stop + repeats)
        has_value = f"{_OFFICE}value-type" in cell.attrib
        if not has_value and f"{_TABLE}formula" not in cell.attrib:
            continue
        survey.reach(rows.stop, columns.stop)
        survey.merged[rows.start, columns.start] = int(cell.get(f"{_TABLE}number-rows-spanned", 1))
        if cell.get(f"{_CALC}value-type") == "error":
            error = SavedError("".join(cell.itertext()))
            survey.errors |= dict.fromkeys(product(rows, columns), error)
        elif not has_value and not len(cell):
            survey.errors |= dict.fromkeys(product(rows, columns), UNSAVED)


def survey_xls(data: bytes) -> Iterator[WorksheetScan]:
    import xlrd  # few designers have this format

    book = xlrd.open_workbook(
        file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True
    )
    for sheet in book.sheets():
        survey = WorksheetScan(sheet.name)
        survey.merged = {(top, left): end - top for top, end, left, _ in sheet.merged_cells}
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.value != "":
                    survey.reach(row + 1, column + 1)
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    text = xlrd.error_text_from_code.get(cell.value, "an error")
                    survey.errors[row, column] = SavedError(text)
        yield survey
