"""What the matrix kind reads, says and offers."""

import random
import tomllib
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancebook.core.report import Attachment, Snippet
from balancebook.kinds.kind import Context, Request
from balancebook.kinds.matrix.findings import edge
from balancebook.study.questions import open_design

BET = [[-3, 4], [5, -6]]
WIDE = [[11, 12, 13], [21, 22, 0]]
NAMES = 'rows = ["up", "down"]\ncolumns = ["l", "m", "r"]'


def matrix(payoffs, extra=""):
    source = f"file = '{payoffs}'" if isinstance(payoffs, str) else f"payoffs = {payoffs}"
    return f'[analysis.m]\nkind = "matrix"\nplayers = ["Ann", "Bob"]\n{extra}\n{source}\n'


def spec_of(designer, design):
    read = open_design(designer.write(design), None, {})
    assert read.problems == []
    (analysis,) = read.analyses.values()
    return analysis.kind, analysis.specs[0][1]


def report_of(designer, design):
    kind, spec = spec_of(designer, design)
    return kind.report(spec, Context("m", Request(page=True)))


def section(report, key):
    return next(found for found in report.sections if found.key == key)


def test_a_constant_sum_is_fair_at_an_even_share(designer):
    design = matrix([[[60, 40], [45, 55]], [[40, 60], [70, 30]]])
    asked = ("m.value(player='Ann')", "m.value(player='Bob')", "m.fair_shift", "m.equilibria")
    assert designer.exact(design, *asked) == ["160/3", "140/3", "-10/3", "1"]


def test_a_general_sum_has_no_fair_shift(designer):
    assert designer.figures(matrix([[[1, 1], [0, 0]]]), "m.fair_shift")[0]["value"] is None


def test_cells_use_params_and_resources_hide_them(designer):
    design = "[params]\ngold = 100\nbonus = 1\n" + matrix(
        [["gold + bonus"]], 'resources = { gold = "gold / 25" }\nsweep.bonus = [1, 2]'
    )
    assert designer.exact(design, "m.value(player='Ann', bonus=2)") == ["6"]


@pytest.mark.parametrize(
    ("gain", "said"),
    [
        ("1/101", "Ann gains 1 point every 101 turns"),
        ("-2/7", "Bob gains 2 points every 7 turns"),
        ("3/301", "Ann gains 1 point about every 100 turns"),
        ("-5/2", "Bob gains 2.5 points a turn"),
        ("4/3", "Ann gains about 1.33 points a turn"),
        ("0", "neither player gains"),
    ],
)
def test_the_edge_in_words(gain, said):
    assert edge(("Ann", "Bob"), Fraction(gain)) == said


DILEMMA = [[[3, 3], [0, 5]], [[5, 0], [1, 1]]]


@pytest.mark.parametrize(
    ("payoffs", "said"),
    [
        ([[1, 2], [0, 3]], "1 against 1 is a saddle point"),
        ([*BET, [-4, 3]], "For Ann, 3 is dominated: 1 is always better"),
        ([*BET, [-3, 3]], "For Ann, 3 is dominated: 1 is never worse, and sometimes better"),
        ([*BET, [0, -1]], "For Ann, 3 is never worth playing"),
        ([*BET, BET[1]], "Ann has more than one best mix, playing 2 (0% to 38.9%)"),
        (DILEMMA, "worse off: 2 against 2 pays 1 and 1, but 1 against 1 would pay 3 and 3"),
    ],
)
def test_findings(designer, payoffs, said):
    assert said in designer.findings(matrix(payoffs))


@pytest.mark.parametrize("payoffs", [BET, [[[1, -1], [0, 1]], [[0, 2], [1, 0]]]])
def test_a_healthy_table_has_no_findings(designer, payoffs):
    assert designer.findings(matrix(payoffs)) == ""


def test_a_large_general_sum_game_says_that_there_may_be_more(designer):
    rng = random.Random(1)
    design = matrix(
        [[[rng.randint(0, 99), rng.randint(0, 99)] for _ in range(20)] for _ in range(20)]
    )
    assert "there may be more" in designer.findings(design)
    count, least, mix = designer.figures(design, "m.equilibria", "min(m.mix_min)", "sum(m.mix)")
    assert (count["value"], least["value"], mix["exact"]) == (None, None, "2")


def test_oddments_are_worked_by_hand(designer):
    (table,) = section(report_of(designer, matrix(BET)), "by-hand").exhibits
    assert [row[2:4] for row in table.rows[:2]] == [
        ("2: 5 − (−6) = 11", 11),
        ("1: 4 − (−3) = 7", 7),
    ]
    assert "(11 × (−3) + 7 × 5) ÷ 18 = 1/9" in table.caption


@pytest.mark.parametrize("paid_to", ["Ann", "Bob"])
@pytest.mark.parametrize(
    "payoffs", [BET, [[-4, 2, 1], [1, -6, 3], [0, 5, -3]], [[0.5, -1], [-0.25, 2]]]
)
def test_every_table_offered_as_fair_is_fair_when_typed_in(designer, payoffs, paid_to):
    paid = f'paid_to = "{paid_to}"'
    offers = section(report_of(designer, matrix(payoffs, paid)), "fair").exhibits
    shifted, whole, edited, mirrored = ([row[1:] for row in table.rows] for table in offers)
    assert (
        len(
            {
                new - Fraction(old)
                for a, b in zip(shifted, payoffs, strict=True)
                for new, old in zip(a, b, strict=True)
            }
        )
        == 1
    )
    assert all(cell.denominator == 1 for row in whole for cell in row)
    assert mirrored == [tuple(-cell for cell in column) for column in zip(*mirrored, strict=True)]
    for table in (shifted, whole, edited, mirrored):
        typed = [[str(cell) for cell in row] for row in table]
        assert designer.exact(matrix(typed, paid), "m.value(player='Ann')") == ["0"]


def test_a_constant_sum_table_is_scaled_whole(designer):
    design = matrix([[[1, 0], [0, 1]], [[0, 1], [2, -1]]])
    scaled = section(report_of(designer, design), "fair").exhibits[1]
    assert [row[1:] for row in scaled.rows] == [(5, -1), (-1, 11)]
    assert "multiply by 6, so that each cell shares out 6" in scaled.caption


@pytest.mark.parametrize("text", ["1,gem\n3,4", "3,4\n1,2*gem"])
def test_a_resource_does_not_turn_a_row_of_payoffs_into_a_header(designer, text):
    designer.write(text, "designs/t.csv")
    assert designer.exact(matrix("t.csv", "resources.gem = 3"), "m.value(player='Ann')") == ["3"]


cells = st.integers(-6, 6)


@settings(max_examples=40)
@given(
    data=st.data(),
    extra=st.sampled_from(["", 'paid_to = "Bob"', 'score = "lead"']),
    cell=st.sampled_from([cells, st.lists(st.integers(1, 6), min_size=2, max_size=2)]),
)
def test_a_realised_board_gives_back_its_table(designer, data, extra, cell):
    payoffs = data.draw(st.lists(st.lists(cell, min_size=2, max_size=2), min_size=1, max_size=3))
    extra += '\nresources = { "é" = 1, b = "5/2", c = 2, d = 4 }\nrealise = { max_pieces = 2 }'
    design = matrix(payoffs, extra)
    report = report_of(designer, design)
    (snippet,) = [e for e in section(report, "board").exhibits if isinstance(e, Snippet)]
    assert "cannot be made" not in [finding.key for finding in report.findings]
    assert "realise" not in tomllib.loads(snippet.text)["analysis"]["board"]

    def nfg(found):
        return next(e.text for e in found.exhibits if isinstance(e, Attachment) and "nfg" in e.name)

    assert nfg(report_of(designer, snippet.text)) == nfg(report)


def test_a_cell_that_cannot_be_made_is_named_with_the_nearest(designer):
    extra = f'{NAMES}\npaid_to = "Bob"\nresources = {{ a = 1, b = 3 }}\nrealise.max_pieces = 2'
    said = designer.findings(matrix([[1, 2, 3], [4, 9, 0]], extra))
    assert "No bundles of 1 to 2 pieces can make down against m (9; the nearest is 5)." in said


FILES = {
    "plain.csv": ",l,m,r\nup,11,12,13\ndown,21,22,0\n",
    "corner.csv": "Matchups, draft 2\n\nAnn \\ Bob;l;m;r\nup;11,0;12;13\ndown;21;22;0\n",
    "no corner.csv": "l,m,r\nup,11,12,13\ndown,21,22,0\n",
    "bare.csv": "11,12,13\n21,22,0\n",
    "shuffled.csv": ",r,l,m\ndown,0,21,22\nup,13,11,6*2\n",
    "pairs.csv": ',l,m,r\nup,"[11, -11]","(12,-12)",13|-13\ndown,"21, -21",22;-22,0|0\n',
    "payoffs.nfg": 'NFG 1 R "T" { "Row" "Col" }\r\n{ { "up" "down" } { "l" "m" "r"} }\n"a\\"\nb"\n'
    "11 -11 21 -21 1.2e1 -12. 44/2 -22 13 -13 0 .0",
    "outcomes.nfg": 'NFG 1 D "T" { "" "" } { 2 3 }\n{ { "a" 11, -11 } { "b" 12 -12, } '
    '{ "c" 13, -13 } { "d" 21, -21 } { "e" 22, -22 } }\n1 4 2 5 3 0',
}


def first_payoffs(spec):
    return [
        [cell[0] if isinstance(cell, tuple) else cell for cell in row] for row in spec.table.cells
    ]


@pytest.mark.parametrize("name", FILES)
def test_tables_from_files(designer, name):
    designer.write(FILES[name], f"designs/{name}")
    assert first_payoffs(spec_of(designer, matrix(name, NAMES))[1]) == WIDE


def test_a_file_can_name_everything_and_a_variant_can_replace_it(designer):
    designer.write(FILES["payoffs.nfg"], "designs/t.nfg")
    design = (
        '[analysis.m]\nkind = "matrix"\nfile = "t.nfg"\n[variant.v]\nanalysis.m.payoffs = [[7]]'
    )
    assert designer.exact(design, "m.mix(player='Col', option='m')") == ["0"]
    assert designer.exact(design, "m.value(player='Row')", "--variant", "v") == ["7"]


@pytest.mark.parametrize(
    "payoffs", [[["-1/3", 2, 0.5], [4, 5, -6]], [[[1, 2], ["1/3", 4], [5, 6]]] * 2]
)
def test_both_downloads_read_back(designer, payoffs):
    names = 'rows = ["=up", "a \\"b\\", c"]\ncolumns = ["-1", "2", "e"]'
    report = report_of(designer, matrix(payoffs, names))
    downloads = [exhibit for exhibit in report.exhibits if isinstance(exhibit, Attachment)]
    assert [download.name for download in downloads] == ["payoffs.csv", "payoffs.nfg"]
    assert "\n=up" not in downloads[0].text
    for download in downloads:
        designer.write(download.text, f"designs/{download.name}")
        assert report_of(designer, matrix(download.name)) == report


@pytest.mark.parametrize(("name", "written"), [("épée", '"epee"'), ("剣", None)])
def test_a_download_for_gambit_is_in_ascii(designer, name, written):
    report = report_of(designer, matrix(WIDE, NAMES.replace('"r"', f'"{name}"')))
    downloads = {it.name: it.text for it in report.exhibits if isinstance(it, Attachment)}
    assert name in downloads["payoffs.csv"]
    assert written in downloads["payoffs.nfg"] if written else "payoffs.nfg" not in downloads


def test_gambit_reads_our_download(designer, gambit):
    text = report_of(designer, matrix(WIDE, NAMES)).exhibits[-1].text
    game = gambit.read_nfg(str(designer.write(text, "table.nfg")))
    assert game.to_arrays()[0].tolist() == WIDE


@pytest.mark.parametrize(
    ("design", "place", "message"),
    [
        (matrix([[1, 2, 3], [4, 5]], NAMES).replace("], [", "],\n["), "7: analysis.m.payoffs[2]", "`down` has no cell against `r`"),
        (matrix(WIDE, NAMES.replace('"r"', '"l"')), "5: analysis.m.columns[3]", "`l` is listed twice"),
        (matrix([[1, "2*glod"]], "resources.gold = 4"), "5: analysis.m.payoffs[1][2]", "(in `1` against `2`); did you mean `gold`?"),
        (matrix([[1, [1, 2, 3]]]), "5: analysis.m.payoffs[1][2]", "has 3 payoffs"),
        (matrix(WIDE[:1], NAMES), "6: analysis.m.payoffs", "1 row, but `rows` names 2"),
        (matrix([1]), "5: analysis.m.payoffs[1]", "its own square brackets"),
        (matrix([[]]), "5: analysis.m.payoffs[1]", "no cell"),
        (matrix(BET, 'paid_to = "bob"'), "4: analysis.m.paid_to", "did you mean `Bob`?"),
        (matrix(BET, "realise = {}"), "4: analysis.m.realise", "no resources"),
        (matrix([[0] * 301]), "5: analysis.m.payoffs", "the limit is 300"),
        ('[analysis.m]\nkind = "matrix"', "1: analysis.m", "needs `payoffs`, `payoff` or `file`"),
    ],
    ids=range(11),
)  # fmt: skip
def test_errors_point_at_the_cell(designer, design, place, message):
    (error,) = designer.errors(design)
    assert error.startswith(f"designs/game.toml:{place}: ")
    assert message in error


NFG = 'NFG 1 R "T" { "A" "B" }\n{ 1 2 }\n'


@pytest.mark.parametrize(
    ("name", "text", "place", "message"),
    [
        ("t.csv", ",l,m\nup,1,2\ndown,3\n", "3: cell C3 (m)", "`down` has no cell against `m`"),
        ("t.csv", ",l,m\nup,1,2\ndown,3,4,5\n", "3: cell D3", "too many cells"),
        ("t.csv", ",l,m\nup,1,2\nup,3,4\n", "3: cell A3", "`up` is listed twice"),
        ("t.csv", ",l,l\nup,1,2\n", "1: cell C1 (l)", "`l` is listed twice"),
        ("t.csv", ",l,m\nup,,2\n", "2: cell B2 (l)", "empty"),
        ("t.csv", ",l,m\nup,1,glod\ndown,1,2\n", "2: cell C2 (m)", "unknown name `glod`"),
        ("t.csv", ',l,m\nup,"3,3","0,5"\n', "2: cell B2 (l)", "a pair of payoffs or a decimal"),
        ("t.nfg", NFG + "1 2\n3", "4", "a payoff for `1` against `2`, but found the end"),
        ("t.nfg", NFG + "1 2 3 4\n5", "4", "expected the end of the file"),
        ("t.nfg", NFG + "1 2 - 4", "3", "found `-`"),
        ("t.nfg", NFG + "1 2 1/0 4", "3", "found `1/0`"),
        ("t.nfg", NFG + '{ { "" 1 2 } }\n1 2', "4", "from 0 to 1"),
        ("t.nfg", NFG.replace("1 2", "0 2"), "2", "from 1 to 300"),
        ("t.nfg", NFG.replace("1 2", '{ "a"\n"a" } { "b" }'), "3", "`a` is listed twice"),
        ("t.nfg", NFG.replace('"B"', '"B" "C"'), "1", "3 players"),
        ("t.nfg", "EFG 2 R", "1", "starts with `NFG 1 R`"),
    ],
)
def test_errors_in_files_point_at_the_cell(designer, name, text, place, message):
    designer.write(text, f"designs/{name}")
    (error,) = designer.errors(matrix(name))
    assert error.startswith(f"designs/{name}:{place}: ")
    assert message in error
