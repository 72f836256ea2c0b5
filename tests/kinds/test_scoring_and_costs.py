"""The figures of the tabulating kinds, against brute force and NumPy."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancebook.engines import pareto, regression
from balancebook.engines.curves import cheapest_trips
from support.builders import BAZAAR, FAIR, SELL, analysis, cards, curves


@settings(max_examples=100)
@given(
    st.dictionaries(
        st.integers(0, 5), st.fractions(-3, 9, max_denominator=4), min_size=1, max_size=4
    ),
    st.integers(1, 6),
)
def test_cheapest_trips_equal_brute_force(costs, distance):
    trips = cheapest_trips(costs, distance)
    for turns in range(1, distance + 1):
        every = [sum(map(costs.get, m)) for m in product(costs, repeat=turns) if sum(m) == distance]
        assert (turns in trips) == bool(every)
        if every:
            moves = trips[turns]
            assert (len(moves), sum(moves), sum(map(costs.get, moves))) == (
                turns,
                distance,
                min(every),
            )


def test_curves_at_their_edges(designer):
    design = "[params]\nprinted = [2, 7]\nn = 99\n" + analysis(
        "scoring",
        'sizes = [0, 2, 5]\ncurves.a = "n + 10"\ncurves.b = "printed"\ncurves.r = "sqrt(n)"\n'
        'curves.odd = "1 / (n - 1)"\nbudget = 7\ndistance = 6',
    )
    asked = {
        "a.total(curve='a', n=0)": "0",
        "a.gain(curve='a', n=2)": "1",
        "a.total(curve='b', n=5)": "7",
        "a.in_two(curve='a', n=5)": "25",
        "a.in_three(curve='b', n=5)": "16",
        "a.reach(curve='a')": "0",
        "a.reach(curve='b')": "5",
        "a.overtakes(curve='a', other='b')": "2",
        "a.cheapest(curve='b', turns=4)": "21",
        "a.cheapest(curve='b', turns=40)": "21",
        "a.overtakes(curve='b', other='a')": None,
        "a.cheapest(curve='b', turns=2)": None,
        "a.per_item(curve='a', n=0)": None,
        "a.gain(curve='odd', n=2)": None,
    }
    found = designer.figures(design, *asked, "a.total(curve='r', n=2)")
    assert [figure["exact"] for figure in found[:-1]] == list(asked.values())
    assert all(figure["reason"] for figure in found[-5:-1])
    assert (found[-1]["method"], found[-1]["value"]) == ("numeric", 2**0.5)
    (no_distance,) = designer.figures(curves("curves.c = [1]"), "a.cheapest(curve='c', turns=3)")
    assert "needs a `distance`" in no_distance["reason"]


def test_collections_equal_brute_force(designer):
    design = analysis(
        "collection", 'supply = { x = 2, y = 3, z = 1 }\nscore = "x * y - 2 * z + y / 2"'
    )
    for n in range(7):
        hands = [h for h in product(range(3), range(4), range(2)) if sum(h) == n]
        scores = [x * y - 2 * z + Fraction(y, 2) for x, y, z in hands]
        found = designer.exact(design, f"a.best(n={n})", f"a.worst(n={n})")
        assert found == [str(max(scores)), str(min(scores))]
    assert designer.exact(design, "a.specialised(n=3)", "a.spread_out(n=3)") == ["3/2", "-1/2"]


def test_odds_zero_costs_and_zero_rewards(designer):
    design = BAZAAR.replace('"0..3", reward = 2', '"0..3", reward = 2, odds = [0, 3, 1, 0]')
    design = design.replace('"2..3", reward = 1', "0, reward = 0")
    asked = ("margin(action='Tent 7')", "best(action='Tent 7')", "worst(action='Tent 7')")
    asked += ("best(action='Tent 2')", "margin(action='Tent 2')", "room")
    assert designer.exact(design, *(f"tents.{it}" for it in asked)) == [
        "3/4",
        "1/2",
        "1",
        None,
        "0",
        "3/10",
    ]
    assert designer.exact(design, "tents.room", "--set", "first_tent=0") == [None]
    for edit in (("first_tent = 3", "first_tent = 0"), ("cost = 3", "cost = 0")):
        designer.write(design.replace(*edit))
        assert "1 game" in designer.build().out


def test_a_choice_counts_only_the_situations_that_can_happen(designer):
    design = SELL.replace("sell = 1", 'sell = "sqrt(2) * sqrt(2)"') + 'where = "x != 3"'
    assert designer.exact(design, "a.share(option='keep')", "a.tied") == ["1/3", "1/3"]
    assert designer.run("eval", "designs/game.toml", "a.payoff(option='keep', x=3)").status == 2


numbers = st.integers(-4, 4).map(lambda n: Fraction(n, 2))
tables = st.integers(2, 4).flatmap(
    lambda k: st.lists(st.tuples(*[numbers] * k), min_size=1, max_size=8)
)


@settings(max_examples=200)
@given(tables)
def test_the_fit_agrees_with_numpy_even_when_collinear(rows):
    *columns, target = zip(*rows, strict=True)
    found, matrix = regression.fit(columns, target), np.array(columns, dtype=float).T
    weights, _, rank, _ = np.linalg.lstsq(matrix, np.array(target, dtype=float))
    assert found.rank == rank
    assert [float(gap) for gap in found.residuals] == pytest.approx(
        np.array(target, float) - matrix @ weights, abs=1e-9
    )
    for position, weight in enumerate(found.weights):
        others = np.delete(matrix, position, axis=1)
        is_needed = (np.linalg.matrix_rank(others) if others.size else 0) < rank
        assert weight == (pytest.approx(weights[position], abs=1e-9) if is_needed else None)


@settings(max_examples=200)
@given(tables)
def test_dominated_rows_equal_brute_force(rows):
    def beats(a, b):
        return a != b and all(x >= y for x, y in zip(a, b, strict=True))

    found = pareto.dominated(list(zip(*rows, strict=True)))
    assert set(found) == {
        n for n, row in enumerate(rows) if any(beats(other, row) for other in rows)
    }
    assert all(beats(rows[winner], rows[loser]) for loser, winner in found.items())


def test_own_weights_are_kept_and_the_rest_are_fitted(designer):
    design = cards([*FAIR, FAIR[0], ("C11", 4, 2, 2)], "weights.hit = 1\nbase = 0")
    asked = (
        "a.base",
        "a.weight(stat='hit')",
        "a.weight(stat='life')",
        "a.overpriced(piece='C11 (2)')",
    )
    assert designer.exact(design, *asked) == ["0", "1", "1", "0"]
    assert designer.exact(
        cards(FAIR, "weights = { hit = 2, life = 1 }\nbase = 0"), "a.overpriced(piece='C31')"
    ) == ["-3"]


@pytest.mark.slow
def test_a_spreadsheet_export_of_5000_cards(designer):
    rng = random.Random(5)
    stats = np.array([[rng.randint(0, 24) / 2, rng.randint(1, 12)] for _ in range(5000)])
    costs = np.round(stats @ [0.5, 0.4] + [rng.gauss(0, 0.6) for _ in stats])
    lines = (
        f"Carte n°{n};{c:g};{h:g};{v:g}".replace(".", ",")
        for n, (c, (h, v)) in enumerate(zip(costs, stats, strict=True))
    )
    designer.write(
        "\r\n".join(["Export;;;", "Name;Mana Cost;Hit;Life", *lines]).encode("cp1252"),
        "designs/c.csv",
    )
    design = '[components.c]\nfile = "c.csv"\n' + analysis(
        "costing", 'from = "c"\ncost = "Mana Cost"\nstats = ["hit", "life"]'
    )
    found = designer.figures(design, "a.base", "a.weight(stat='hit')", "a.weight(stat='life')")
    wanted = np.linalg.lstsq(np.column_stack([np.ones(5000), stats]), costs)[0]
    assert [figure["value"] for figure in found] == pytest.approx(wanted, abs=1e-9)
    designer.build()
    assert designer.read("build/assets/balancebook/downloads/game/a.csv").count("\n") == 5001
    assert len(designer.read("build/games/game/index.html")) < 1_000_000
