"""Every option against every other."""

import html
import itertools
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from balancebook.engines.matrix import symmetric
from balancebook.kinds.kind import Request
from balancebook.kinds.matchups.pairings import MatchupResult, reconciled
from balancebook.kinds.matchups.results import Results
from support import example_file

CHART = '[analysis.m]\nkind = "matchups"\nfile = "chart.csv"\n'
CIRCLE = ",A,B,C\nA,,6,3\nB,4,,8\nC,7,2,\n"


def formula(options, result):
    return f'[analysis.m]\nkind = "matchups"\nfrom = {options}\nresult = "{result}"\n'


def findings(designer, chart):
    designer.write(chart, "designs/chart.csv")
    return designer.findings(CHART)


def page(designer, chart):
    designer.write(chart, "designs/chart.csv")
    designer.write(CHART)
    designer.build()
    return html.unescape(designer.read("build/games/game/index.html"))


def skew(size, luck, spread):
    table = [[0] * size for _ in range(size)]
    for i, j in combinations(range(size), 2):
        table[i][j] = luck.randint(-spread, spread)
        table[j][i] = -table[i][j]
    return table


@pytest.mark.parametrize("seed", range(60))
def test_the_mix_has_every_option_that_any_best_mix_has(seed):
    """Small payoffs make many ties. SciPy finds each option's least and most use."""
    luck = random.Random(seed)
    table = skew(size := luck.randint(2, 7), luck, 1)

    def most(option, sign):
        aim = -sign * np.eye(size)[option]
        return -sign * linprog(aim, table, [0] * size, [[1] * size], [1]).fun

    found = symmetric.best_mix(table)
    assert [bool(it) for it in found.shares] == [most(n, 1) > 1e-9 for n in range(size)]
    assert found.is_unique == all(most(n, 1) - most(n, -1) < 1e-9 for n in range(size))
    for row, share in zip(table, found.shares, strict=True):
        edge = np.dot(row, found.shares)
        assert edge == 0 if share else edge < 0


def test_a_circle_may_be_longer_than_three():
    leads = [[0, 1, 0, -1], [-1, 0, 1, 0], [0, -1, 0, 1], [1, 0, -1, 0]]
    found = symmetric.circle(leads, range(4))
    assert [leads[i][j] for i, j in zip(found, found[1:] + found[:1], strict=True)] == [1] * 4
    assert symmetric.circle(leads, range(3)) == []


def test_twins_share_and_all_even_is_uniform(designer):
    design = formula('["a", "b", "c", "d"]', "0.5")
    assert designer.exact(design, "m.mix(option='d')", "m.viable") == ["1/4", "4"]


def test_a_list_of_numbers_or_of_params(designer):
    design = formula('"1..3"', "mine / (mine + theirs)")
    assert designer.exact(design, "m.average(option=1)", "m.edge(option=2)") == ["7/24", "-1/10"]
    design = "params = { low = 1, high = 3 }\n" + formula(
        '["low", "high"]', "mine / (mine + theirs)"
    )
    assert designer.exact(design, "m.result(mine='high', theirs='low')") == ["3/4"]


def test_a_root_is_not_called_exact(designer):
    design = formula('"1..3"', "mine ** 0.5 / (mine ** 0.5 + theirs ** 0.5)")
    found = designer.figures(design, "m.average(option=1)", "m.mix(option=3)", "m.viable")
    assert {it["method"] for it in found} == {"numeric"}


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ("mine * 20", "20 is not from 0 to 1 (in `1` against `2`)"),
        ("1 / (mine - 2) ** 2", "(in `2` against `1`)"),
        ("roll(d6) > mine", "roll it in an `odds` analysis"),
    ],
)
def test_a_bad_result_names_the_pairing(designer, result, said):
    (error,) = designer.errors(formula('"1..3"', result))
    assert error.startswith("designs/game.toml:4: analysis.m.result: ")
    assert said in error


def test_a_misspelt_name_in_a_formula_warns(designer):
    designer.write(formula('["Rock", "Paper"]', "1 if mine == 'Papr' else 0"))
    assert "did you mean" in designer.run("check").err


def test_findings_fire_and_a_circle_silences_them(designer):
    said = findings(designer, ",A,B,C\nA,,6,8\nB,4,,7\nC,2,3,\n")
    assert "A beats the field: it takes 70.0% of the wins against the others, and has no" in said
    assert "Nobody should pick C and B: against the best mix, they take at most 40.0%" in said
    assert "A replaces C and B outright" in said
    assert findings(designer, CIRCLE) == ""


def test_few_games_conclude_nothing(designer):
    few = ",A,B,C\nA,,3-2,4-1\nB,,,4-2\nC,,,\n"
    assert findings(designer, few) == ""
    assert "Of the 3 pairings, 3 could be even" in page(designer, few)
    assert "A beats the field" in findings(
        designer, ",A,B,C\nA,,300-200,400-100\nB,,,400-200\nC,,,\n"
    )


def test_the_page_says_what_was_filled_in(designer):
    said = page(designer, ",A,B,C,D\nA,,7,3,\nB,4,,8,5\nC,7,,,5\nD,,5,5,\n")
    assert "1 blank pairing was taken from its opposite" in said
    assert "1 pairing has no result, and counts as even: A against D" in said
    assert "A has 70.0% against B, but B has 40.0% against A" in said
    assert "C beats A (70.0%)" in said
    assert designer.exact(CHART, "m.result(mine='B', theirs='A')") == ["7/20"]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_a_grid_reads_alike_with_its_columns_in_any_order(designer, order):
    rows = [
        ["Deck", "Ash", "Elm", "Oak"],
        ["Ash", 50, 60, 45],
        ["Elm", 40, 50, 55],
        ["Oak", 55, 45, 50],
    ]
    designer.write(
        "".join(",".join(str(row[n]) for n in order) + "\n" for row in rows), "designs/c.csv"
    )
    design = "analysis.m = { kind = 'matchups', file = 'c.csv' }"
    assert designer.exact(design, "m.average(option='Ash')", "m.average(option='Oak')") == [
        "21/40",
        "1/2",
    ]


@pytest.mark.slow
def test_three_hundred_options(designer):
    table, names = skew(300, random.Random(1), 20), [f"Deck {n}" for n in range(300)]
    rows = (
        f"{name},{','.join(str(50 + it) for it in row)}"
        for name, row in zip(names, table, strict=True)
    )
    designer.write("\n".join([f",{','.join(names)}", *rows]), "designs/chart.csv")
    mix = linprog([0] * 300, table, [0] * 300, [[1] * 300], [1]).x
    found = designer.figures(CHART, "m.viable", f"m.mix(option='Deck {mix.argmax()}')")
    assert [it["value"] for it in found] == pytest.approx([sum(mix > 1e-9), mix.max()])


def test_intervals_from_games_cover_the_truth():
    names, luck = tuple("ABCDE"), np.random.default_rng(0)
    truth = dict(
        zip(combinations(range(5), 2), (62, 35, 55, 60, 66, 48, 58, 54, 57, 52), strict=True)
    )

    def cells(given):
        figures = Results(reconciled(names, given)).figures(Request())
        return {name: list(figures[name].cells.values()) for name in ("average", "mix", "edge")}

    true = cells({pair: MatchupResult(Fraction(it, 100)) for pair, it in truth.items()})
    covered = {name: [] for name in true}
    for _ in range(50):
        wins = {pair: int(luck.binomial(300, it / 100)) for pair, it in truth.items()}
        for name, found in cells(
            {pair: MatchupResult(Fraction(it, 300), 300) for pair, it in wins.items()}
        ).items():
            covered[name] += [
                it.ends[0] <= real.number <= it.ends[1]
                for it, real in zip(found, true[name], strict=True)
            ]
    assert all(np.mean(it) >= 0.91 for it in covered.values()), {
        k: np.mean(v) for k, v in covered.items()
    }
    assert np.mean(covered["average"]) <= 0.985


def test_a_sweep_over_pieces_is_a_sorted_heat_map(designer):
    for name in ("skirmish.toml", "units.csv"):
        designer.write(example_file(name).read_bytes(), f"designs/{name}")
    designer.build()
    said = html.unescape(designer.read("build/games/skirmish/index.html"))
    assert "is highest when the attacker is Knight" in said
    assert '["Knight","Berserker","Paladin","Ogre","Archer","Spearman",' in said.replace(
        '", "', '","'
    )
    assert '"type":"line"' not in said.replace(": ", ":")
