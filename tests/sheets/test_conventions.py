"""`blank`, `blank_is` and `winner`, with which a design says how its file is written."""

import json
import re

import openpyxl
import pytest

DECK = '[components.deck]\nfile = "t.csv"\n'
CHART = '[analysis.m]\nkind = "matchups"\nfile = "t.csv"\n'
TABLE = '[analysis.m]\nkind = "matrix"\nfile = "t.csv"\n'
LOG = '[analysis.q]\nkind = "odds"\nask.w = "roll(d2) == 1"\n[playtest.a]\nfile = "t.csv"\nfigure = "q.w"\n'
RESULTS = [f"m.result(mine='{a}', theirs='{b}')" for a, b in ("AB", "AC", "BC")]


@pytest.fixture
def sheet(designer):
    return lambda text: designer.write(text, "designs/t.csv")


def test_blank_cells_of_pieces(designer, sheet):
    sheet("Name;Cost;Type;Qty\nA;2;Imp;2\nX;N/A;x;n/a\nC;−2,0;Imp;1\nD;X;Bat;3\n")
    design = DECK + 'blank = [-2, "n/a", "X"]\n'
    asked = ("size(deck)", "sum(deck.cost)", "count(deck == 'X')", "count(deck.type)")
    assert designer.exact(design, *asked) == ["7", "4", "1", "6"]
    # It is not a number of copies, and not a type.
    assert designer.exact(design + "blank_is = 10", *asked) == ["7", "54", "1", "6"]


def test_a_row_of_blank_cells_is_no_heading(designer, sheet):
    sheet("Name,Cost,Power\nA,0,0\nRats,n/a,n/a\nC,1,2\n")
    assert designer.exact(DECK + 'blank = "n/a"', "size(deck)") == ["3"]


def test_where_sees_a_default_as_both_blank_and_its_number(designer, sheet):
    sheet("Name,Players\nA,3\nB,\nC,5\n")
    for where, size in (("players == 2", "1"), ("players != ''", "2"), ("players >= 2", "3")):
        assert designer.exact(DECK + f'blank_is = 2\nwhere = "{where}"', "size(deck)") == [size]


def test_an_error_in_a_workbook_may_be_a_blank(designer):
    book = openpyxl.Workbook()
    for row in (["Name", "Cost"], ["A", 2], ["B", "#N/A"], ["C", -0.5]):
        book.active.append(row)
    book.save(designer.write("", "designs/t.xlsx"))
    design = DECK.replace("csv", "xlsx") + 'blank = ["#N/A", -0.5]\nblank_is = 1'
    assert designer.exact(design, "sum(deck.cost)") == ["4"]


def test_the_advice_for_text_among_numbers_keeps_what_is_there(designer, sheet):
    sheet("Name,Cost\nA,1\nB,-9\nC,tbd\n")
    (error,) = designer.errors(DECK + 'blank = -9\n[params]\nall = "sum(deck.cost)"')
    assert designer.exact(DECK + re.search("`(blank.*?)`", error)[1], "sum(deck.cost)") == ["1"]


def test_tune_starts_from_the_default(designer, sheet):
    sheet("Name,Cost\nA,1\nB,\n")
    design = DECK + 'blank_is = 5\n[goal.g]\nvalue = "sum(deck.cost)"\nmax = 5\n'
    file = designer.write(design + '[tune]\nvary."deck.B.cost" = "0..9"')
    assert "B: 5 → 4 cost" in designer.run("tune", file, "--write").out
    assert designer.read("designs/t.csv") == "Name,Cost\nA,1\nB,4\n"


def test_a_variant_may_replace_the_file(designer, sheet):
    sheet("Name,Cost\nA,1\n")
    design = DECK + 'blank = "?"\nblank_is = 0\n[variant.v]\ncomponents.deck.values = [1, 2]'
    assert designer.exact(design, "sum(deck)", "--variant", "v") == ["3"]


@pytest.mark.parametrize("code", ["-2", "-1", "999", "never", "not met"])
@pytest.mark.parametrize("header", [",A,B,C\n", ""])
def test_the_advice_for_a_pairing_that_never_met(designer, sheet, code, header):
    sheet(header + "A,?,0.6,?\nB,0.4,?,0.8\nC,?,0.2,?\n".replace("?", code))
    error = designer.errors(CHART + "out_of = 1")[0]
    assert "matrix" not in error
    design = CHART + re.search("`(blank.*?)`", error)[1]
    assert designer.exact(design, *RESULTS) == ["3/5", "1/2", "4/5"]
    assert designer.run("check").err == ""


@pytest.mark.parametrize("cells", ["A,0,2\nB,-2,0", "A,0,+1\nB,,0"])
def test_advantages_are_not_offered_as_blanks(designer, sheet, cells):
    sheet(f",A,B\n{cells}\n")
    assert all("matrix" in it and "blank" not in it for it in designer.errors(CHART))


@pytest.mark.parametrize(
    ("text", "keys", "results"),
    [
        (",A,B,C\nA,,6-4,3-7\nB,,,8-2\nC,,,\n", 'winner = "column"', ["2/5", "7/10", "1/5"]),
        (",C,A,B\nA,L,,W\nB,D,L,\nC,,W,D\n", 'winner = "column"', ["0", "1", "1/2"]),
        (",A,B,C\nA,,6,3\nB,,,\nC,,,\n", "blank_is = 4", ["3/5", "3/10", "2/5"]),
        ("Mine,Theirs,Result\nA,B,6\nA,C,-2\nB,C,8\n", "blank = -2", ["3/5", "1/2", "4/5"]),
        ("Mine,Theirs,Result\nA,B,6\nA,C,\nB,C,8\n", "blank_is = 0", ["3/5", "0", "4/5"]),
    ],
)
def test_charts(designer, sheet, text, keys, results):
    sheet(text)
    assert designer.exact(CHART + keys, *RESULTS) == results


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (",a,b\nx,,3\ny,3,\n", "blank_is = 1"),
        (",a,b\nx,n/a,3\ny,3,-9\n", 'blank = ["n/a", -9]\nblank_is = 1'),
        ("x,n/a,3\ny,3,n/a\n", 'blank = "n/a"\nblank_is = 1'),
        (",a,b,c\nx,0,3,3\ny,3,0,0\nz,,,\n", "blank_is = 2"),
        (",a,b,c\nx,3,3,n/a\ny,4,4,n/a\n", 'blank = "n/a"\nblank_is = 2'),
    ],
)
def test_payoff_tables(designer, sheet, text, keys):
    sheet(text)
    assert designer.exact(TABLE + keys, "m.value(player='Row')") == ["2"]


@pytest.mark.parametrize(
    ("text", "keys", "plays", "observed"),
    [
        ("Game,Day,A,B\n1,Mon,3,\n2,Mon,-,2\n3,Tue,?,1\n4,Tue,,\n", "blank_is = 0", 2, 0.5),
        ("Game,A,B\n-,-,-\n1,3,\n2,1,2\n3,-,-\n", "blank_is = 0", 2, 0.5),
        ("Game,A,B\n1,3,-1\n2,1,2\n", "blank = -1", 1, 0),
        ("Game,A,B\n1,3,none\n2,1,2\n", 'blank = "none"\nblank_is = 0', 2, 0.5),
        ("Game,A,B\n1,3,#REF!\n2,1,2\n", "blank_is = 0", 1, 0),
    ],
)
def test_logs(designer, sheet, text, keys, plays, observed):
    sheet(text)
    (log,) = designer.checked(LOG + f'outcome = "a > b"\n{keys}')["playtests"]
    assert (log["plays"], log["observed"]) == (plays, observed)


def test_a_missing_winner_is_not_a_loss(designer, sheet):
    sheet("Game,Day,Winner\n1,Mon,Red\n2,Mon,\n3,Tue,#REF!\n4,Tue,Blue\n")
    (log,) = designer.checked(LOG + "outcome = \"winner == 'Red'\"\nblank_is = 0")["playtests"]
    assert (log["plays"], log["observed"]) == (2, 0.5)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (DECK + "blank = [1, true]", "components.deck.blank[2]: expected a number or text"),
        (DECK + 'blank_is = "n/a"', "components.deck.blank_is: expected a number"),
        ("[components.deck]\nvalues = [1]\nblank_is = 0", "blank_is: this goes with `file`"),
        (CHART + 'winner = "colum"', "analysis.m.winner: "),
        (CHART + 'winner = "column"', "analysis.m.winner: this goes with a grid"),
        ('[analysis.m]\nkind = "matchups"\nfrom = [1, 2]\nresult = "0.5"\nwinner = "row"', "goes with `file`"),
        ('[analysis.m]\nkind = "matrix"\npayoffs = [[1]]\nblank = 1', "goes with a spreadsheet"),
    ],
)  # fmt: skip
def test_bad_keys(designer, sheet, design, message):
    sheet("Mine,Theirs,Result\nA,B,6\n")
    (error,) = designer.errors(design)
    assert message in error


def test_the_schema_has_the_keys(designer):
    schema = json.dumps(designer.run("schema").json)
    # Each table is there twice, the second time as a variant may change it.
    assert [schema.count(f'"{it}": {{') for it in ("blank", "blank_is", "winner")] == [8, 8, 2]
