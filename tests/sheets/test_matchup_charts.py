"""Matchup charts as players publish them."""

from fractions import Fraction

import openpyxl
import pytest

from support.builders import analysis

RESULTS = [
    "m.result(mine='Ash', theirs='Birch')",
    "m.result(mine='Ash', theirs='Cedar')",
    "m.result(mine='Birch', theirs='Cedar')",
    "m.average(option='Cedar')",
]
PLAIN = "Ash,5,6,3\nBirch,4,5,8\nCedar,7,2,5\n"
HEADED = ",Ash,Birch,Cedar\n" + PLAIN
PAIRS = 'columns = { mine = "A", theirs = "B", result = "Won" }'
COUNTED = 'columns = { mine = "A", theirs = "B", result = "Wins", games = "Games" }'


def chart(designer, text, keys=""):
    designer.write(text, "designs/chart.csv")
    return analysis("matchups", f'file = "chart.csv"\n{keys}').replace("analysis.a", "analysis.m")


SAME_CHART = {
    "headed": (HEADED, ""),
    "bare": (PLAIN, ""),
    "title": ("Season 3 matchups\nby the league,,,\n\n" + HEADED + "\nUpdated in May\n", ""),
    "title, no header": ("Season 3 matchups\n" + PLAIN, ""),
    "corner": ("Row beats column,Ash,Birch,Cedar\n" + PLAIN, ""),
    "no corner": ("Ash,Birch,Cedar\n" + PLAIN, ""),
    "no names": ("Ash,Birch,Cedar\n5,6,3\n4,5,8\n7,2,5\n", ""),
    "empty names": ("Deck,Ash,Birch,Cedar\n,5,6,3\n,4,5,8\n,7,2,5\n", ""),
    "other order": (",Cedar,ash,vs. Birch\nAsh,3,5,6\nBirch,8,4,5\nCedar,5,7,2\n", ""),
    "short, other order": (",CED,ASH,BIR\nAsh,3,5,6\nBirch,8,4,5\nCedar,5,7,2\n", ""),
    "nicknames": (",Grey,Silver,Red\nAsh,-,6,3\nBirch,4,-,8\nCedar,7,2,-\n", ""),
    "cross table": ("#,Name,1,2,3\n1,Ash,X,6,3\n2,Birch,4,X,8\n3,Cedar,7,2,X\n", ""),
    "tiers first": ("Tier,Name,Ash,Birch,Cedar\nS,Ash,,6,3\nA,Birch,4,,8\nB,Cedar,7,2,\n", ""),
    "offset": (",,,,\n,,Ash,Birch,Cedar\n,Ash,5,6,3\n,Birch,4,5,8\n,Cedar,7,2,5\n", ""),
    "percent": (",Ash,Birch,Cedar\nAsh,50%,60%,30%\nBirch,40%,50%,80%\nCedar,70%,20%,50%\n", ""),
    "hundred": (",Ash,Birch,Cedar\nAsh,0,60,30\nBirch,40,0,80\nCedar,70,20,0\n", ""),
    "commas": (";Ash;Birch;Cedar\nAsh;0,5;0,6;0,3\nBirch;0,4;0,5;0,8\nCedar;0,7;0,2;0,5\n", ""),
    "ratios": (",Ash,Birch,Cedar\nAsh,5-5,6-4,3:7\nBirch,4–6,5-5,8-2\nCedar,7-3,2-8,mirror\n", ""),
    "slashes": (",Ash,Birch,Cedar\nAsh,,6/4,3/7\nBirch,4/6,,8/2\nCedar,7/3,2/8,\n", ""),
    "tenths": (",Ash,Birch,Cedar\nAsh,,6/10,3/10\nBirch,4/10,,8/10\nCedar,7/10,2/10,\n", ""),
    "upper": (",Ash,Birch,Cedar\nAsh,,6,3\nBirch,,,8\nCedar,,,\n", ""),
    "lower": (",Ash,Birch,Cedar\nAsh,,,\nBirch,40,,\nCedar,70,20,\n", ""),
    "trimmed triangle": (",Birch,Cedar\nAsh,6,3\nBirch,,8\n", ""),
    "short triangle": (",AS,BI,CE\nAsh,,6,3\nBirch,,,8\nCedar,,,\n", ""),
    "bare triangle": ("Ash,-\nBirch,4,-\nCedar,7,2,-\n", ""),
    "margins": (",Ash,Birch,Cedar,Total,Tier,Notes\nAsh,5,6,3,14,B,needs a buff\nBirch,4,5,8,17,S,\n"
                "Cedar,7,2,5,14,B,ok\nAverage,5.3,4.3,5.3,,,\n", ""),
    "total first": (",Overall,Ash,Birch,Cedar\nAsh,4.5,5,6,3\nBirch,6,4,5,8\nCedar,4.5,7,2,5\n", ""),
    "bare remarks": ("Ash,5,6,3,too slow\nBirch,4,5,8,\nCedar,7,2,5,fine\n", ""),
    "markdown": ("| | Ash | Birch | Cedar |\n|---|---|---|---|\n| Ash | 5 | 6 | 3 |\n"
                 "| Birch | 4 | 5 | 8 |\n| Cedar | 7 | 2 | 5 |\n", ""),
    "header key": (PLAIN, 'header = ["", "Ash", "Birch", "Cedar"]'),
    "where": (",Ash,Birch,Cedar,Boss\nAsh,5,6,3,1\nBirch,4,5,8,1\nCedar,7,2,5,1\nBoss,9,9,9,5\n",
              "where = \"name != 'Boss'\""),
    "listing": ("A,B,Won\nAsh,Birch,60%\ncedar,Ash,70%\nBirch,Cedar,80%\nAverage,,70%\n"
                .replace("cedar,Ash,70%\nBirch,Cedar", "Cedar,ash,70%\nBirch,cedar"), PAIRS),
    "own headings": ("Mine,Theirs,Result\nAsh,Birch,.6\nAsh,Cedar,.3\nBirch,Cedar,.8\n", ""),
    "merged": ("A,B,Won\nAsh,Birch,6\n,Cedar,3\n,Total,9\nBirch,Cedar,8\n", PAIRS),
    "season": ("A,B,Won,Season\nAsh,Birch,6,2\nAsh,Cedar,3,2\nBirch,Cedar,8,2\nAsh,Birch,1,1\n",
               PAIRS + '\nwhere = "season == 2"'),
}  # fmt: skip
FROM_GAMES = {
    "records": (",Ash,Birch,Cedar\nAsh,,12-8,9-21\nBirch,8-12,,4-1\nCedar,21-9,1-4,\n", ""),
    "fractions": (",Ash,Birch,Cedar\nAsh,,12/20,9/30\nBirch,,,4/5\nCedar,,,\n", ""),
    "brackets": (",Ash,Birch,Cedar\nAsh,,60% (20),30% (30)\nBirch,,,80% (n=5)\nCedar,,,\n", ""),
    "records in brackets": (",Ash,Birch,Cedar\nAsh,,60% (12-8),30% 30 matches\nBirch,,,80%* (4-1)\nCedar,,,\n", ""),
    "losses and draws": ("A,B,Won,Draws,Losses\nAsh,Birch,10,4,6\nAsh,Cedar,3,,7\nBirch,Cedar,4,0,1\nAsh,BYE,1,0,0\n", PAIRS),
    "winners": ("A,B,Won\n" + "Ash,Birch,Ash\n" * 12 + "Ash,Birch,birch\n" * 8 + "Ash,Cedar,draw\n" * 3
                + "Ash,Cedar,Cedar\n" * 2 + "Birch,Cedar,Birch\n" * 4 + "Birch,Cedar,Cedar\n", PAIRS),
    "wins": ("A,B,Wins,Games\nAsh,Birch,12,20\nAsh,Cedar,9,30\nBirch,Cedar,4,5\n", COUNTED),
    "events": ("A,B,Wins,Games\nAsh,Birch,1,5\nAsh,Birch,11,15\nAsh,Cedar,9,30\nBirch,Cedar,4,5\n", COUNTED),
    "log": ("A,B,Won\n" + "Ash,Birch,W\n" * 12 + "Ash,Birch,L\n" * 8 + "Ash,Cedar,1\n" * 3 + "Ash,Cedar,0\n" * 7
            + "Birch,Cedar,yes\n" * 4 + "Birch,Cedar,no\n", PAIRS),
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_CHART)
def test_one_chart_in_many_layouts(designer, name):
    design = chart(designer, *SAME_CHART[name])
    assert designer.exact(design, *RESULTS, "m.viable") == ["3/5", "3/10", "4/5", "9/20", "3"]
    assert "warning" not in designer.run("check").err


@pytest.mark.parametrize("name", FROM_GAMES)
def test_counts_of_games_give_intervals(designer, name):
    found = designer.figures(chart(designer, *FROM_GAMES[name]), *RESULTS)
    assert [it["value"] for it in found] == pytest.approx([0.6, 0.3, 0.8, 0.45])
    assert (found[0]["method"], found[0]["trials"]) == ("simulated", 20)
    assert found[0]["interval"] == pytest.approx([0.3866, 0.7812], abs=1e-4)


@pytest.mark.parametrize(("back", "games"), [("8,20", 20), ("10,20", 40)])
def test_opposite_rows_are_the_same_games_if_they_agree(designer, back, games):
    design = chart(designer, f"A,B,Wins,Games\nAsh,Birch,12,20\nBirch,Ash,{back}\n", COUNTED)
    assert designer.figures(design, RESULTS[0])[0]["trials"] == games


@pytest.mark.parametrize("names", [("Max", "Min", "Rank"), ("A", "D", "L"), ("1", "2", "3")])
def test_names_that_look_like_something_else(designer, names):
    text = HEADED
    for old, new in zip(("Ash", "Birch", "Cedar"), names, strict=True):
        text = text.replace(old, new)
    asked = [f"m.average(option='{it}')" for it in names]
    assert designer.exact(chart(designer, text), *asked) == ["9/20", "3/5", "9/20"]


def test_a_cross_table_with_draws(designer):
    design = chart(designer, "Player,1,2,3\nAsh,X,1,0\nBirch,0,X,½\nCedar,1,½,X\n")
    assert designer.exact(design, *RESULTS) == ["1", "0", "1/2", "3/4"]


def test_a_triangle_padded_with_zeros(designer):
    design = chart(designer, ",Ash,Birch,Cedar\nAsh,0,6,3\nBirch,0,0,8\nCedar,0,0,0\n")
    assert designer.exact(design, *RESULTS) == ["3/5", "3/10", "4/5", "9/20"]
    assert "all zeros" in designer.run("check").err


def test_a_workbook_with_percentages(designer):
    book = openpyxl.Workbook()
    for row in ([None, "Ash", "Birch"], ["Ash", None, 0.555], ["Birch", 0.445, None]):
        book.active.append(row)
    book.active["C2"].number_format = "0%"
    design = chart(designer, "").replace("chart.csv", "chart.xlsx")
    book.save(designer.root / "designs/chart.xlsx")
    assert Fraction(designer.exact(design, RESULTS[0])[0]) == Fraction("0.555")


@pytest.mark.parametrize(
    ("text", "keys", "said"),
    [
        (HEADED.replace("6", "04-Jun"), "", "cell C2 (Birch): `04-Jun` looks like a date"),
        (HEADED.replace("6", "six"), "", "cell C2 (Birch): `six` is not a result"),
        (HEADED.replace("6", "#DIV/0!"), "", "cell C2 (Birch): this cell holds #DIV/0!"),
        (HEADED.replace("6", "65"), "", "cell C2 (Birch): 65 is more than 10"),
        (",Ash,Birch\nAsh,0,+1\nBirch,-1,0\n", "", "is an advantage"),
        (",Ash,Birch,Cedar\nAsh,,12,9\nBirch,8,,14\nCedar,21,11,\n", "", "not plain what the results are out of"),
        (",Wall,Moat,Keep\nAsh,5,6,3\nBirch,4,2,8\nCedar,7,2,1\n", "", "use a `matrix`"),
        ("Ash,5,6,3,14\nBirch,4,5,8,17\nCedar,7,2,5,14\n", "", "3 rows, but 4 columns"),
        (HEADED + "Ash,5,5,5\n", "", "`Ash` is listed twice"),
        (HEADED.replace("Birch,4", ",4"), "", "this row has no name"),
        ("P1,P2,Games,Win %\nAsh,Birch,9,60\nAsh,Cedar,9,30\nBirch,Cedar,9,80\n", "",
         '`columns = { mine = "P1", theirs = "P2", result = "Win %", games = "Games" }`'),
        ("A,B,Wins,Games\nAsh,Birch,3,lots\n", COUNTED, "cell D2 (Games): `lots` is not a number of games"),
        ("A,B,Wins,Games\nAsh,Birch,30,20\n", COUNTED, "30 is more than 20"),
        ("A,B,Won\nAsh,Birch,6\n", 'columns = { mine = "A", theirs = "B" }', "no column is given for `result`"),
        ("A,B,Won\nAsh,Birch,6\n", 'columns = { mine = "A", thiers = "B" }', "did you mean `theirs`?"),
        ("Name,Notes\nAsh,slow\nBirch,fast\n", "", "there are no results"),
        (HEADED, "out_of = 5", "use 1, 10 or 100"),
    ],
    ids=range(17),
)  # fmt: skip
def test_refusals_give_the_cause(designer, text, keys, said):
    assert said in designer.errors(chart(designer, text, keys))[0]


@pytest.mark.parametrize(
    ("text", "keys", "said"),
    [
        (",Cedar,Brich,Ash\nAsh,3,6,5\nBirch,8,5,4\nCedar,5,2,7\n", "", "`Brich` is taken for `Birch`"),
        (",Ash,Birch,Cedar,Fun\nAsh,5,6,3,1\nBirch,4,5,8,2\nCedar,7,2,5,3\n", "", "`Fun` has no row"),
        (HEADED + "Elm,5,5,5\n", "", "`Elm` has no column"),
        ("Ash,6,5,3\nBirch,5,4,8\nCedar,2,7,5\n", "", "the mirror matches differ"),
        ("A,B,Won\nAsh,Birch,6\nAsh,Cedar,3\nBirch,Cedar,8\nCedar,Brich,2\n", PAIRS, "did you mean `Birch`?"),
    ],
    ids=range(5),
)  # fmt: skip
def test_guesses_warn(designer, text, keys, said):
    designer.write(chart(designer, text, keys))
    assert said in designer.run("check").err
