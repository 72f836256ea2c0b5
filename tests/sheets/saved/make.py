"""Make the files in this folder. It needs LibreOffice, which calculates and saves each of them."""

import subprocess
import tempfile
from pathlib import Path

from openpyxl import Workbook

FOLDER = Path(__file__).parent
SHEETS = {
    "Cards": [
        ["Harbour, third draft"],
        [],
        ["Card Name", "Id", "Cost ($)", "Flies?", "Chance", "Qty", "Cost in all", "Ratio"],
        ["SHIPS"],
        ["Skiff", 1, 1.5, "No", 0.1, 4, "=C5*F5", "=1/0"],
        ["Galère", 2, 1200, "Yes", 0.25, "=1+1", "=C6*F6", "=1/2"],
        ["Subtotal", None, None, None, None, "=SUM(F5:F6)", "=SUM(G5:G6)"],
        ["BIRDS"],
        ["Gull", 3, "=0.1+0.2", "Yes", 0.5, 4, "=C9*F9", "=1/3"],
        [None, None, None, None, None, None, "=C10*F10"],
        [None, None, None, None, None, None, "=C11*F11"],
        ["Total", None, None, None, None, "=F7+F9", "=G7+G9"],
    ],
    "Duel": [
        ["Who wins a duel"],
        [None, "Move", "dodge", "stab", "Average", "Notes"],
        [None, "charge", -3, 4, "=AVERAGE(C3:D3)", "too good?"],
        [None, "guard", 2, -1, "=AVERAGE(C4:D4)"],
    ],
    "Plays": [
        ["Club night"],
        ["Play", "Table", "Won?"],
        [1, "A", True],
        [2, "A", False],
        [3, "B", False],
        [4, "B", False],
        ["Total", None, "=COUNTIF(C3:C6,TRUE)"],
    ],
}


def main():
    book = Workbook()
    book.remove(book.active)
    for name, rows in SHEETS.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        sheet.merge_cells("A1:C1")
    cards = book["Cards"]
    cards.merge_cells("A4:G4")
    cards.column_dimensions["B"].hidden = cards.column_dimensions["F"].hidden = True
    for row in (5, 6, 9):
        cards[f"C{row}"].number_format, cards[f"E{row}"].number_format = '"$"#,##0.00', "0%"
    every_sheet_as_shown = (
        "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
    )
    with tempfile.TemporaryDirectory() as temporary:
        book.save(source := Path(temporary) / "harbour.xlsx")
        for form in ("xlsx", "xls", "ods", every_sheet_as_shown):
            command = ["soffice", "--headless", "--convert-to", form, "--outdir", FOLDER, source]
            subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
