"""Excel and OpenDocument workbooks. A formula is read as the value that was saved with it."""

import io
import re
from functools import lru_cache
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, PasswordError, SheetVisibleEnum

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, under
from balancebook.core.text import composed
from balancebook.sheets.formats.survey import WorksheetScan, survey_ods, survey_xls, survey_xlsx
from balancebook.sheets.formats.tabs import chosen_tab, empty_file
from balancebook.sheets.grid import Grid, Row, SavedNumber

_ZIP = b"PK\x03\x04"


@lru_cache(maxsize=8)  # each variant and each point of a sweep asks again
def read_workbook(data: bytes, file: str, asked: str) -> Grid:
    try:
        with under(file=file):
            data, surveys = _surveyed(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
        with_data = [name for name in shown if name in surveys and surveys[name].height]
        tab = chosen_tab(file, asked, book.sheet_names, with_data)
        if tab not in surveys:  # it holds a chart, and no cells
            raise empty_file(file)
        values = book.get_sheet_by_name(tab).to_python(skip_empty_area=False)
    except (DesignError, KeyboardInterrupt, SystemExit):
        raise
    # A damaged file can raise anything in four libraries, and a panic in Rust is no Exception.
    except BaseException as error:
        is_locked = isinstance(error, PasswordError) or "Encrypted".encode("utf-16-le") in data
        message = "it has a password" if is_locked else "it is damaged, or is not a workbook"
        hint = "open it in a spreadsheet, and save it as `.xlsx` with no password"
        raise DesignError([Problem(f"this cannot be read: {message}", hint, file=file)]) from None
    cells = [list(map(_text, row)) for row in values]
    _apply(surveys[tab], cells)
    rows = (Row.of(number, number, row) for number, row in enumerate(cells, start=1))
    if not (filled := tuple(row for row in rows if row.cells)):
        raise empty_file(file)
    content = repr([row.cells for row in filled])
    return Grid(filled, content, tab=tab if len(book.sheet_names) > 1 else "")


def _surveyed(data: bytes) -> tuple[bytes, dict[str, WorksheetScan]]:
    """The bytes to give calamine, and each sheet's survey."""
    if not data.startswith(_ZIP):
        return data, {survey.name: survey for survey in survey_xls(data)}
    # An archive can lie about its sizes. Python stops at the stated size, so calamine gets a copy.
    copy = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as original, ZipFile(copy, "w") as unpacked:
        size = sum(member.file_size for member in original.infolist())
        hint = "copy the table to a workbook of its own"
        limits.check(size, limits.UNPACKED_BYTES, "bytes when unpacked", hint)
        # Some programs on Windows write backslashes in the members' names.
        members = {it.filename.replace("\\", "/"): it for it in original.infolist()}
        for name, member in members.items():
            with original.open(member) as part:
                unpacked.writestr(name, part.read(member.file_size))
    archive = ZipFile(copy)
    surveys = survey_ods(archive) if "content.xml" in archive.namelist() else survey_xlsx(archive)
    return copy.getvalue(), {survey.name: survey for survey in surveys}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # A spreadsheet shows 15 digits, so its 0.1 + 0.2 is 0.3.
        return SavedNumber(f"{value:.15g}")
    return composed(re.sub(r"\r\n?", "\n", str(value)))


def _apply(survey: WorksheetScan, cells: list[list[str]]) -> None:
    """Put in the errors, and repeat a cell that is merged downward in each row that it covers."""
    cells += [[] for _ in range(survey.height - len(cells))]
    for row in cells:
        row += [""] * (survey.width - len(row))
    for (top, column), error in survey.errors.items():
        cells[top][column] = error
    has_own_cells = [any(row) for row in cells]
    for (top, column), height in survey.merged.items():
        if top < survey.height and column < survey.width:
            for below in range(top + 1, min(top + height, survey.height)):
                if has_own_cells[below]:
                    cells[below][column] = cells[top][column]
