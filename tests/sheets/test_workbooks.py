"""Workbooks and JSON. `saved/` holds one workbook as LibreOffice saves it in each format."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.chart import BarChart

SAVED = Path(__file__).parent / "saved"
HARBOUR = """
[components.deck]
{Cards}
[analysis.duel]
kind = "matrix"
{Duel}
[analysis.q]
kind = "odds"
ask.flies = "deal(deck).flies == 'Yes'"
[playtest.club]
{Plays}
figure = "q.flies"
outcome = "won"
"""
DECK = '[params]\nall = "sum(deck.cost)"\n[components.deck]\nfile = "deck.xlsx"\n'


def harbour(designer, form):
    shutil.copytree(SAVED, designer.root / "designs", dirs_exist_ok=True)
    keys = (
        'file = "harbour-{0}.csv"' if form == "csv" else f'file = "harbour.{form}"\nsheet = "{{0}}"'
    )
    return HARBOUR.format(**{name: keys.format(name) for name in ("Cards", "Duel", "Plays")})


def workbook(*rows, merged=None):
    book, data = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(data)
    return data.getvalue()


@pytest.mark.parametrize("form", ["csv", "xlsx", "xls", "ods"])
def test_every_format_gives_the_same_figures(designer, form):
    design = harbour(designer, form)
    asked = (
        "q.flies",
        "sum(deck.cost)",
        "sum(deck.chance)",
        "count(deck == 'Galère')",
        "duel.value(player='Row')",
    )
    assert designer.exact(design, *asked) == ["3/5", "12036/5", "29/10", "2", "1/2"]
    game = designer.checked(design)
    assert (game["playtests"][0]["plays"], game["playtests"][0]["observed"]) == (4, 0.25)
    assert "2 rows left out as totals" in game["files"][0]["text"]
    assert designer.run("check").err == ""


@pytest.mark.parametrize("form", ["xlsx", "xls", "ods"])
def test_an_error_cell_is_named_if_it_is_read(designer, form):
    (error,) = designer.errors(harbour(designer, form) + '[params]\nr = "sum(deck.ratio)"')
    assert error.startswith(f"designs/harbour.{form}:5: sheet Cards, cell H5 (Ratio): ")
    assert "#DIV/0!" in error


def test_the_sheet_must_be_named_if_several_hold_data(designer):
    design = harbour(designer, "ods")
    (error,) = designer.errors(design.replace('sheet = "Duel"', ""))
    assert "several sheets: `Cards`, `Duel`, `Plays`" in error
    (error,) = designer.errors(design.replace('"Duel"', '"Dual"'))
    assert "analysis.duel.sheet: " in error
    assert "did you mean `Duel`?" in error


@pytest.mark.parametrize("heading", ["Cost", "Qty"])
def test_a_formula_with_no_saved_value(designer, heading):
    rows = (["Name", heading], ["Imp", 1], ["Bat", "=B2*2"], ["Orc", 3])
    designer.write(workbook(*rows), "designs/deck.xlsx")
    (error,) = designer.errors(DECK.replace("deck.cost", f"deck.{heading}"))
    assert f"cell B3 ({heading}): this cell holds a formula with no saved value" in error


def test_a_cell_merged_downward_is_in_each_row(designer):
    rows = (["Name", "Cost"], ["Imp", 2], ["Bat"], ["Orc", 3])
    designer.write(workbook(*rows, merged="B2:B3"), "designs/deck.xlsx")
    assert designer.exact(DECK, "all") == ["7"]


def test_what_is_too_big_or_damaged_is_refused(designer):
    good = workbook(["Name", "Cost"], ["Imp", 2])
    padded = io.BytesIO(good)
    with zipfile.ZipFile(padded, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(50_000_001))
    far = Workbook()
    far.active["A1"] = far.active["XFD1000000"] = 1
    far.save(stray := io.BytesIO())
    for data, message in (
        (padded.getvalue(), "bytes when unpacked: the limit is 50,000,000"),
        (stray.getvalue(), "delete stray cells"),
        (good[: len(good) // 2], "damaged"),
        (b"Name,Cost\nImp,2\n", "is not a workbook"),
    ):
        designer.write(data, "designs/deck.xlsx")
        (error,) = designer.errors(DECK)
        assert message in error


def repacked(data, *changes):
    """The same archive with some text changed, in its members' names and in their contents."""
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(copy := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            text = old.read(name).decode()
            for before, after, is_linked in changes:
                name = name.replace(before, after)
                text = text.replace(before, after) if is_linked else text
            new.writestr(name, text)
    return copy.getvalue()


@pytest.mark.parametrize(
    "changes",
    [
        [("/", "\\", False)],
        [("workbook.xml", "book2.xml", True)],
        [("xl/", "parts/", True)],
        [("sheet1.xml", "Sheet1.xml", False)],
        [("workbook.xml", "book2.xml", True), ("/", "\\", False)],
    ],
)
def test_an_xlsx_that_another_program_packed(designer, changes):
    data = workbook(["Name", "Cost", "Ratio"], ["Imp", 2, "#DIV/0!"], ["Bat", 3, 1])
    designer.write(repacked(data, *changes), "designs/deck.xlsx")
    assert designer.exact(DECK, "all") == ["5"]
    (error,) = designer.errors(DECK.replace("deck.cost", "deck.ratio"))
    assert "cell C2 (Ratio): this cell holds #DIV/0!" in error


def test_an_xls_with_a_chart_sheet(designer):
    data = (SAVED / "harbour.xls").read_bytes()
    for name in (b"Duel", b"Plays"):
        # In the list of sheets, the byte before a name's length says what sort of sheet it is.
        entry = bytes([len(name), 0]) + name
        assert data.count(b"\0" + entry) == 1
        data = data.replace(b"\0" + entry, b"\2" + entry)
    designer.write(data, "designs/deck.xls")
    design = DECK.replace("xlsx", "xls")
    assert designer.exact(design, "all") == ["12036/5"]
    assert "is empty" in designer.errors(design + 'sheet = "Duel"')[0]


def test_an_xlsx_with_a_chart_sheet(designer):
    book = load_workbook(io.BytesIO(workbook(["Name", "Cost"], ["Imp", 2])))
    book.create_chartsheet("Curve", 0).add_chart(BarChart())
    book.save(designer.write("", "designs/deck.xlsx"))
    assert designer.exact(DECK, "all") == ["2"]


def test_a_workbook_is_compared_and_published_by_its_cells(designer):
    designer.write(DECK)
    designer.write(workbook(["Name", "Cost"], ["Imp", 2]), "designs/deck.xlsx")
    designer.commit()
    assert designer.run("publish", "1.0").status == 0
    designer.write(workbook(["Name", "Cost"], [], ["Imp", 2.0]), "designs/deck.xlsx")
    assert designer.run("diff", "HEAD").out.startswith("No change.")
    designer.write(workbook(["Name", "Cost"], ["Imp", 3]), "designs/deck.xlsx")
    assert "Imp's Cost  2       3" in designer.run("diff", "HEAD").out
    designer.commit()
    assert designer.run("publish", "1.1").status == 0
    assert "Cost&#58; 2 → 3" in designer.git("show", "gh-pages:1.1/changes/index.html")


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: {"version": 2, "cards": it}])
def test_json_records(designer, wrap):
    records = [
        {"name": "Imp", "cost": 1.200, "stats": {"hit": 2}, "tags": ["a", "b"], "copies": 3},
        {"name": "Bat", "cost": None, "rare": True},
    ]
    designer.write(json.dumps(wrap(records)), "designs/deck.json")
    design = DECK.replace("xlsx", "json")
    assert designer.exact(design, "all", "sum(deck.stats_hit)", "count(deck.rare)") == [
        "18/5",
        "6",
        "1",
    ]
    (error,) = designer.errors(design.replace("deck.cost", "deck.tags"))
    assert "record 1 (tags): this cell holds a list" in error
