"""Sweeps over pieces, and analyses that read other analyses' figures."""

import pytest

from balancebook.kinds.kind import Request
from balancebook.study.questions import answer, open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner
from balancebook.study.run.schedule import run_analyses
from support.whole_games.designs import game

UNITS = """[components.units]
pieces = [{ name = "Imp", dice = 1, points = 2 }, { name = "Orc", dice = 2, points = 3, count = 4 }]
"""
HIT = '[analysis.hit]\nkind = "odds"\nask.six = "roll(d6) == 6"\n'
SWEPT = (
    UNITS + '[analysis.hit]\nkind = "odds"\nsweep.u = "units"\nask.six = "6 in roll(d6, u.dice)"\n'
)
SIMULATED = 'method = "simulate"\ntrials = 2000\n'


def odds(name, ask):
    return f'[analysis.{name}]\nkind = "odds"\nask.it = "{ask}"\n'


def matrix(body):
    return f'[analysis.m]\nkind = "matrix"\n{body}\n'


def test_a_sweep_goes_over_different_pieces(designer):
    assert designer.exact(SWEPT, "hit.six(u='Orc')", "mean(hit.six)") == ["11/36", "17/72"]


def test_a_sweep_over_values_keeps_them(designer):
    design = """components.cards.pieces = [{ name = "Low", value = 2 }, { name = "High", value = 5 }]
[analysis.hit]\nkind = "odds"\nsweep.c = "cards"\nask.it = "roll(d6) >= c"\n"""
    assert designer.exact(design, "hit.it(c=5)") == ["1/3"]


@pytest.mark.parametrize(
    ("design", "asked", "exact"),
    [
        (odds("b", "roll(d6) * hit.six") + HIT, "b.it.mean", "7/12"),
        (odds("c", "b.it.at_least(n=1) * 6") + odds("b", "roll(d6) * hit.six") + HIT, "c.it.mean", "1"),
        (SWEPT + odds("b", "hit.six(u=deal(units))"), "b.it.mean", "5/18"),
        (SWEPT + odds("b", "max(hit.six) * 36 == 11"), "b.it", "1"),
        (HIT + matrix('payoffs = [["hit.six", 0], [0, 1]]'), "m.value(player='Row')", "1/7"),
        (HIT + '[analysis.p]\nkind = "process"\nstart.x = 0\nnext.x = "x + hit.six"\nuntil = "x >= 1"', "p.steps.mean", "6"),
        (HIT + game("as 1: gold = round(hit.six * 12)", 'player.gold = 0', players=1).replace("bots =", "score = 'gold'\nbots ="), "g.score(bot='random', seat=1).mean", "2"),
    ],
    ids=range(7),
)  # fmt: skip
def test_an_analysis_reads_figures_in_order_of_need(designer, design, asked, exact):
    assert designer.exact(design, asked) == [exact]


@pytest.mark.parametrize(
    ("design", "said"),
    [
        (odds("a", "b.it") + odds("b", "a.it"), "a circle of analyses, each reading the next: "),
        (odds("a", "a.it"), "reads its own figure"),
        (HIT + odds("b", "hit.sixx"), "did you mean `six`?"),
        (SWEPT + odds("b", "hit.six(u='Ork')"), "did you mean `Orc`?"),
        (SWEPT + odds("b", "hit.six"), "`u`"),
        ('params.p = "hit.six"\n' + HIT, "only analyses, goals and notes can read figures"),
    ],
    ids=range(6),
)
def test_mistakes(designer, design, said):
    (error,) = designer.errors(design)
    assert said in error


def test_each_is_cached_apart(designer, tmp_path):
    def computed(design):
        runner = Runner(Cache(tmp_path / "cache"))
        run_analyses([open_design(designer.write(design), None, {})], runner, lambda *_: Request())
        return runner.computed

    design = SWEPT + odds("b", "hit.six(u='Imp') * sum(units.points)")
    assert computed(design) == 3
    assert computed(design.replace("points = 2", "points = 5")) == 1
    assert computed(design.replace("dice = 2", "dice = 3")) == 2


def test_formula_payoffs(designer):
    bids = matrix('rows = "1..3"\ncolumns = [1, 2]\npayoff = "(row > column) * 4 - row"')
    assert designer.exact(bids, "m.value(player='Row')", "m.mix(player='Row', option=3)") == [
        "1",
        "1",
    ]
    pair = matrix(
        'rows = "units"\ncolumns = "units"\npayoff = ["hit.six(u=row)", "column.points - row.dice"]'
    )
    assert designer.exact(SWEPT + pair, "m.value(player='Row')", "m.value(player='Column')") == [
        "11/36",
        "1",
    ]
    names = matrix(
        """rows = ["heads", "tails"]\ncolumns = ["heads", "tails"]\npayoff = "2 if row == column == 'heads' else row == column" """
    )
    assert designer.exact(names, "m.value(player='Row')") == ["2/3"]
    (root,) = designer.figures(bids.replace("- row", "- row ** 0.5"), "m.value(player='Row')")
    assert (root["method"], root["value"]) == ("numeric", pytest.approx(4 - 3**0.5))
    assert "(in `1` against `1`)" in designer.errors(bids.replace("* 4", "/ (row - column)"))[0]


def test_what_rests_on_an_estimate_is_one(designer):
    design = HIT + SIMULATED + odds("b", "roll(d6) * hit.six") + odds("c", "b.it.mean * 2")
    for found in designer.figures(design, "b.it.mean", "c.it.mean"):
        assert found["method"] == "simulated"
        assert found["interval"][0] < found["value"] < found["interval"][1]


COVERED = """
params.luck = 0
[analysis.duel]
kind = "odds"
sweep = { a = "1..3", b = "1..3" }
ask.win = "sum(roll(d6, a)) + 6 - 3 * a > sum(roll(d6, b)) + 5 - 3 * b"
ask.low = "sum(roll(d6, a)) <= 2 * b"
trials = 1000
seed = "luck"

[analysis.m]
kind = "matchups"
from = "1..3"
result = "duel.win(a=mine, b=theirs)"

[analysis.sum]
kind = "odds"
ask.it = "roll(d6) * (duel.win(a=2, b=2) - duel.low(a=2, b=3))"
"""


@pytest.mark.slow
def test_intervals_cover_the_truth_about_95_times_in_100(designer, tmp_path):
    """The second question's two estimates come from the same rolls, and so err together."""
    asked, runner = ["m.average(option=1)", "sum.it.mean"], Runner(Cache(tmp_path / "cache"))
    truth = [it["value"] for it in designer.figures(COVERED, *asked)]
    file, covered = designer.write(COVERED.replace("trials", "method = 'simulate'\ntrials")), []
    for seed in range(SEEDS := 30):
        found = answer(open_design(file, None, {"luck": str(seed)}), asked, runner)
        covered += [
            it.value.ends[0] <= real <= it.value.ends[1]
            for it, real in zip(found, truth, strict=True)
        ]
        assert found[0].value.ends[1] - found[0].value.ends[0] < 0.05
    assert sum(covered) >= 0.88 * 2 * SEEDS


@pytest.mark.parametrize(("safe", "is_said"), [("1 / 6", False), ("1 / 2", True)])
def test_a_finding_must_survive_the_luck_of_its_inputs(designer, safe, is_said):
    choice = f'[analysis.c]\nkind = "choice"\nsituations.n = "1..3"\noptions = {{ swing = "n * hit.six", safe = "n * {safe}" }}'
    assert ("never best" in designer.findings(HIT + SIMULATED + choice)) == is_said
