"""Payoff tables, as designers lay them out."""

import re

import pytest

MATRIX = '[analysis.q]\nkind = "matrix"\nfile = "t.csv"\n'
# Its value is 1/2, and charge is played 3 times in 10.
ROWS = "charge,-3,4{}\nguard,2,-1{}\n"
PLAIN = ROWS.format("", "")


def solved(designer, text, keys="", option="charge"):
    designer.write(text, "designs/t.csv")
    asked = ("q.value(player='Row')", f"q.mix(player='Row', option='{option}')")
    done = designer.run("eval", designer.write(MATRIX + keys), *asked, "--json")
    assert done.status == 0, done.err
    return [it["exact"] for it in done.json], done.err


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Move,dodge,stab,Remarks\n" + ROWS.format(",checked", ",checked"), ""),
        ("Move,dodge,stab,Notes\n" + ROWS.format(",2", ","), ""),
        ("Move,dodge,stab,Verdict\n" + ROWS.format(",far too good", ",fine as it is"), ""),
        (",dodge,stab\n" + ROWS.format(",see above", ""), ""),
        (",dodge,stab,Total\n" + ROWS.format(",1", ",1") + "Total,-1,3,2\n", ""),
        (",dodge,stab,Average\n" + ROWS.format(",0.5", ",0.5") + "Average,-0.5,1.5,\n", ""),
        (",dodge,stab,Row min\n" + ROWS.format(",-3", ",-1") + "Col max,2,4\n", ""),
        ("Duel\n\n,,dodge,stab\n,charge,-3,4\n,guard,2,-1\n", ""),
        (",dodge,stab,,Key\n" + ROWS.format(",,5", ""), ""),
        (",dodge,stab\ncharge,-$3,$4\nguard,$2,-$1\n", ""),
        ("dodge,stab\n" + PLAIN, ""),
        ("Ann \\ Bob,1,2\n" + PLAIN, ""),
        (PLAIN, 'header = ["", "dodge", "stab"]'),
        ("Id,Move,dodge,stab\n7,charge,-3,4\n8,guard,2,-1\n", 'columns.name = "Move"'),
        (",dodge,stab,Rank\n" + ROWS.format(",1", ",2"), 'columns = ["stab", "dodge"]'),
        (",dodge,stab\n" + PLAIN + "flee,9,9\n", "where = \"name != 'flee'\""),
        (",dodge,stab\n" + PLAIN + "flee,9,9\n", 'rows = ["guard", "charge"]'),
    ],
)
def test_layouts(designer, text, keys):
    assert solved(designer, text, keys) == (["1/2", "3/10"], "")


def test_a_chart_with_no_header(designer):
    text = "Ash,0.5,0.6,0.3\nBirch,0.4,0.5,0.8\nCedar,0.7,0.2,0.5\n"
    assert solved(designer, text, option="Ash") == (["1/2", "1/2"], "")
    assert designer.exact(MATRIX, "q.mix(player='Column', option='Cedar')") == ["1/6"]


def test_a_row_that_may_be_a_header_warns_and_either_line_settles_it(designer):
    text = "Bid,1,2\n" + PLAIN
    found, warning = solved(designer, text)
    assert found == ["1/2", "3/10"]
    as_header, as_payoffs = re.findall(r"`(.*?)`", warning)
    assert solved(designer, text, as_header) == (["1/2", "3/10"], "")
    assert solved(designer, text, as_payoffs) == (["5/4", "0"], "")


def test_an_option_may_add_up_the_others(designer):
    text = ",l,r,both\na,1,0,1\nb,0,1,1\ncharge,1,1,2\n"
    assert solved(designer, text) == (["1", "1"], "")


def test_a_column_of_words_is_refused_with_advice_that_works(designer):
    text = "Move,dodge,stab,Tier\n" + ROWS.format(",good", ",bad")
    designer.write(text, "designs/t.csv")
    (error,) = designer.errors(MATRIX)
    assert error.startswith("designs/t.csv:1: cell D1 (Tier): this column holds words")
    assert solved(designer, text, re.search("`(.*?)`", error)[1]) == (["1/2", "3/10"], "")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            ",a,b,Mix\n" + ROWS.format(",0.3", ",0.7"),
            "`Mix` is read as an option, but may be a total",
        ),
        (",a,b\ncharge,3/3,1/5\nguard,5/1,2/2\n", "write a pair of payoffs as `3|3`"),
    ],
)
def test_other_guesses(designer, text, warning):
    assert warning in solved(designer, text)[1]


def test_a_dash_is_a_guess(designer):
    found, warning = solved(designer, ",a,b\ncharge,-,1\nguard,1,-\n")
    assert found == ["1/2", "1/2"]
    assert "cell B2 (a): a dash is read as 0" in warning


def test_a_chart_full_of_bad_cells_gives_one_error(designer):
    names = [f"F{n}" for n in range(60)]
    rows = [",".join([name, "1", *["6-4?"] * 59]) for name in names]
    designer.write(
        "\n".join([",".join(["", *names]), *rows]).replace("F0,1,6-4?", "F0,1,1"), "designs/t.csv"
    )
    (error,) = designer.errors(MATRIX)
    assert "3,538 more like it" in error


def test_a_key_s_error_is_at_that_key(designer):
    designer.write(",a,b\n" + PLAIN, "designs/t.csv")
    (error,) = designer.errors(MATRIX + 'where = "c > 1"')
    assert error.startswith("designs/game.toml:4: analysis.q.where: ")


def test_a_remark_does_not_make_the_first_row_a_header(designer):
    designer.write("Rock,0,-1,2,safe\nPaper,1,0,-1,\nScissors,-2,1,0,risky pick\n", "designs/m.csv")
    design = '[analysis.m]\nkind = "matrix"\nfile = "m.csv"'
    assert designer.exact(design, "m.mix(player='Row', option='Paper')") == ["1/2"]
