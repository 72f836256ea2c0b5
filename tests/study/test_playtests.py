"""Logs of real plays, held against the model."""

import numpy as np
import pytest

from balancebook.core.stats.goodness_of_fit import ModelSpread, Sample, assess_fit
from balancebook.core.value import Value

DESIGN = """
[params]
target = 4
[analysis.attack]
kind = "odds"
sweep.dice = "1..2"
ask.best = "max(roll(d6, dice))"
ask.hit = "best >= target"
[playtest.club]
file = "log.csv"
figure = "attack.hit"
outcome = "result == 'Struck home'"
axes.dice = "thrown"
"""


def logged(designer, text, design=DESIGN):
    designer.write(text, "designs/log.csv")
    return designer.checked(design)["playtests"][0]


def share_flagged(chances, plays, bias=0.0, logs=1000):
    rng, flagged = np.random.default_rng(plays), 0
    for _ in range(logs):
        sizes = rng.multinomial(plays, [1 / len(chances)] * len(chances))
        samples = [
            Sample((rng.random(n) < p + bias).tolist(), Value.of(p), True)
            for p, n in zip(chances, sizes, strict=True)
            if n
        ]
        flagged += assess_fit(samples).is_flagged
    return flagged / logs


@pytest.mark.slow
@pytest.mark.parametrize("plays", [40, 200, 600])
@pytest.mark.parametrize(
    "chances", [[0.52], [0.13], [0.13, 0.52, 0.88], [0.0, 0.01, 0.13, 0.52, 0.88, 0.99]]
)
def test_a_log_from_the_model_is_flagged_about_one_time_in_twenty(chances, plays):
    assert 0.025 < share_flagged(chances, plays) < 0.075


@pytest.mark.parametrize(
    ("chances", "bias"), [([0.52], 0.2), ([0.52], -0.2), ([0.13, 0.52, 0.7], 0.2)]
)
def test_a_twenty_point_bias_over_200_plays_is_nearly_always_flagged(chances, bias):
    assert share_flagged(chances, 200, bias, 300) > 0.99


@pytest.mark.parametrize("sd", [2.0, None])
def test_averages_are_flagged_one_time_in_twenty(sd):
    rng = np.random.default_rng(0)
    flagged = [
        assess_fit(
            [Sample(rng.normal(7, 2, 6).tolist(), Value.of(7), False, ModelSpread(sd))]
        ).is_flagged
        for _ in range(2000)
    ]
    assert 0.035 < np.mean(flagged) < 0.065


def test_opposite_gaps_do_not_hide_each_other_and_the_impossible_is_flagged():
    verdict = assess_fit(
        [
            Sample([1] * 40 + [0] * 10, Value.of(0.5), True),
            Sample([0] * 40 + [1] * 10, Value.of(0.5), True),
        ]
    )
    assert (verdict.is_significant, verdict.outlying_cases) == (False, [0, 1])
    assert assess_fit(
        [Sample([1], Value.of(0), True), Sample([0, 1] * 500, Value.of(0.5), True)]
    ).is_significant


def test_says_how_many_more_plays_would_tell(designer):
    # A gap of 10 points from an even chance shows 4 times in 5 over 2.8² × 0.25 / 0.01 = 196 plays.
    log = logged(designer, "thrown,result\n" + "1,struck HOME\n" * 12 + "1,Missed\n" * 8)
    assert (log["plays"], log["observed"], log["predicted"], log["flagged"]) == (
        20,
        0.6,
        0.5,
        False,
    )
    assert "about 180 more plays would tell" in log["text"]


def test_an_impossible_number_and_a_slip_are_pointed_out(designer):
    design = DESIGN.replace("attack.hit", "attack.best").replace(" == 'Struck home'", "")
    log = logged(designer, "thrown,result\n1,1\n1,7\n1,n/a\n", design)
    assert (log["plays"], log["flagged"]) == (2, True)
    assert "line 3 of the log impossible" in log["text"]
    assert (
        logged(designer, "thrown,result\n1,Stuck home\n\uff11,\uff33truck home\n")["observed"]
        == 0.5
    )
    assert "`Stuck home` is not `Struck home`" in designer.run("check").err


def test_a_log_as_a_spreadsheet_saves_it(designer):
    text = "Club night;;\r\n\r\n Thrown ;Best Die;Café\r\n1;6,0;x\r\n2;5;\r\n;;\r\n2;;rain\r\n7;1;\r\n".encode(
        "cp1252"
    )
    design = DESIGN.replace("attack.hit", "attack.best").replace(
        "result == 'Struck home'", "best_die"
    )
    log = logged(designer, text, design)
    assert (log["plays"], log["left_out"], log["observed"]) == (2, 2, 5.5)
    assert log["predicted"] == pytest.approx((3.5 + 161 / 36) / 2)
    warnings = designer.run("check").err
    assert "log.csv:7: this play is left out" in warnings
    assert "log.csv:8: the design has no prediction for dice=7" in warnings


@pytest.mark.parametrize(
    ("text", "edit", "message"),
    [
        (
            "throws,result\n",
            (),
            "axes.dice: `designs/log.csv` has no column `thrown`; did you mean `throws`?",
        ),
        ("thrown,result\n1,a,5\n", (), "log.csv:2: this row has 3 cells"),
        (
            "thrown,result\n1,3\n",
            (" == 'Struck home'", ""),
            "log.csv:2: the figure is a chance, but this play's outcome is 3",
        ),
        (
            "thrown,result\n1,three\n",
            (" == 'Struck home'", ""),
            "log.csv:2: cell B2 (result): expected a number",
        ),
        ("thrown,result\n", ("axes.dice", "axes.die"), "did you mean `dice`?"),
        ("thrown,result\n", ("attack.hit", "target"), "names no figure"),
        ("thrown,result\n", ("log.csv", "../../log.csv"), "outside the project"),
    ],
)
def test_bad_logs(designer, text, edit, message):
    designer.write(text, "designs/log.csv")
    (error,) = designer.errors(DESIGN.replace(*edit or ("", "")))
    assert message in error


COIN = """
[analysis.q]
kind = "odds"
ask.w = "roll(d2) == 1"
[playtest.a]
file = "log.csv"
figure = "q.w"
"""


@pytest.mark.parametrize(
    ("text", "keys", "plays", "observed"),
    [
        ("Won,Close\nW,yes\nL,yes\nL,yes\nW,no\n", "outcome = \"won == 'W' and close\"", 4, 0.25),
        ("Game,Day,Tie?\n1,Mon,x\n2,Mon,\n3,Tue,-\n4,Tue,\n5,,\n", 'outcome = "tie"', 4, 0.25),
        (
            "Day,Won\nMon,1\nTue,0\nSubtotal,1\nWed,0\nThu,0\nTotal,1\nAverage,0.25\n",
            'outcome = "won"',
            4,
            0.25,
        ),
        ("Level,Won\nAverage,1\nHard,0\nEasy,0\nAverage,0\n", 'outcome = "won"', 4, 0.25),
        (
            "Winner,Notes\nRed,long\nBlue\nBlue,short\nBlue\n",
            "outcome = \"winner == 'Red'\"",
            4,
            0.25,
        ),
        (
            "Who won?,Seat\nAnn,1\nBob,1\nAnn,2\n",
            'outcome = "w == \'Ann\'"\nwhere = "seat == 1"\ncolumns.w = "Who won?"',
            2,
            0.5,
        ),
        ("Mon,yes\nTue,no\n", 'outcome = "won"\nheader = ["day", "won"]', 2, 0.5),
        ('Won,Notes,Notes\n1,"1,200",#REF!\n0,a,b\n', 'outcome = "won"', 2, 0.5),
    ],
)
def test_logs_as_people_keep_them(designer, text, keys, plays, observed):
    log = logged(designer, text, COIN + keys)
    assert (log["plays"], log["observed"]) == (plays, observed)


def test_a_tally_under_the_log_is_not_played(designer):
    text = "Game,Winner\n1,Pirates\n2,Navy\n3,Pirates\n\nPirates wins,2\nNavy wins,1\n"
    assert logged(designer, text, COIN + "outcome = \"winner == 'Pirates'\"")["plays"] == 3


def test_wins_and_losses_are_not_all_true(designer):
    text = "Won,Close\n" + "".join(f"{it},yes\n" for it in "WLLLWLLW")
    assert logged(designer, text, COIN + 'outcome = "won and close"')["observed"] == 3 / 8
    assert "to be sure, write `won == 'W'`" in designer.run("eval", "designs/game.toml", "1").err
    logged(designer, "Won,Close\nVictory,yes\nDefeat,yes\n", COIN + 'outcome = "won and close"')
    assert "any text counts as true" in designer.run("check").err


def test_a_where_that_keeps_no_play_says_why(designer):
    design = COIN + 'outcome = "won"\nwhere = "seat == \'frist\'"'
    assert logged(designer, "Seat,Won\nfirst,1\n", design)["plays"] == 0
    assert "did you mean `first`?" in designer.run("check").err


def test_rows_are_held_against_the_version_that_they_played(designer):
    assert "No plays" in logged(designer, "thrown,result,version\n")["text"]
    designer.commit()
    assert designer.run("publish", "v1.0").status == 0
    rows = "1,Struck home,1\n1,Missed,1.0\n" * 40 + "1,Missed,\n1,Missed,9\n"
    log = logged(
        designer,
        "thrown,result,version\n" + rows,
        DESIGN.replace("target = 4", "target = 6") + "generated = true",
    )
    assert (log["predicted"], log["flagged"]) == (pytest.approx((40 + 2 / 6) / 82), False)
    designer.build()
    page = designer.read("site/games/game.md")
    assert "It is not real play" in page
    assert "Plays of version 9" in page
    assert "Blank log" in designer.read("site/playtester-sheets/game.md")
    (blank,) = (designer.root / "build").rglob("blank-log*.csv")
    assert blank.read_text(encoding="utf-8-sig") == "thrown,result,version\n"
