"""The matrix solvers against the definition of an equilibrium, brute force and Gambit."""

import random
import subprocess
import sys
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancebook.engines.matrix import bundles, edits, general_sum, kernel, lemke_howson, zero_sum
from balancebook.engines.matrix.game import expected, in_whole_numbers, prove, shares, transposed


def tables(rows, columns):
    """Few different payoffs, so that ties are everywhere."""
    row = st.lists(st.integers(-2, 2), min_size=columns, max_size=columns)
    return st.lists(row, min_size=rows, max_size=rows)


sizes = st.tuples(st.integers(1, 6), st.integers(1, 6))
zero_sum_games = sizes.flatmap(lambda size: tables(*size))
games = sizes.flatmap(lambda size: st.tuples(tables(*size), tables(*size)))


def negated(table):
    return [[-cell for cell in row] for row in table]


def random_table(rng, rows, columns, top):
    return [[rng.randint(-top, top) for _ in range(columns)] for _ in range(rows)]


def as_shares(solution):
    return {(shares(x), shares(y)) for x, y in solution.listed}


def assert_nobody_gains(first, second, solution):
    first, second = np.array(first, dtype=object), np.array(second, dtype=object)
    assert solution.chosen in solution.listed
    for x, y in as_shares(solution):
        assert min(x + y) >= 0
        assert sum(x) == sum(y) == 1
        assert max(first @ y) == x @ first @ y
        assert max(x @ second) == x @ second @ y


def value(table):
    return expected(table, zero_sum.solve(table, survey=False).chosen)


@settings(max_examples=300)
@given(games)
def test_nobody_gains_by_switching(game):
    first, second = game
    assert_nobody_gains(first, second, general_sum.solve(first, second))
    assert_nobody_gains(first, negated(first), zero_sum.solve(first))


@settings(max_examples=300)
@given(zero_sum_games)
def test_the_two_solvers_agree_on_zero_sum_games(table):
    ours, general = zero_sum.solve(table), general_sum.solve(table, negated(table))
    assert (ours.chosen, ours.count, ours.ranges) == (general.chosen, general.count, general.ranges)
    assert ours.listed == general.listed[: zero_sum.MOST_LISTED]


positives = st.fractions(Fraction(1, 7), 50, max_denominator=9)


@settings(max_examples=150)
@given(games, positives, positives, st.fractions(-50, 50, max_denominator=9))
def test_shifting_and_scaling_leave_the_mixes_alone(game, scale, other_scale, shift):
    def moved(table, by):
        return in_whole_numbers([[cell * by + shift for cell in row] for row in table])

    first, second = game
    assert zero_sum.solve(moved(first, scale)) == zero_sum.solve(first)
    assert general_sum.solve(moved(first, scale), moved(second, other_scale)) == general_sum.solve(
        *game
    )


def test_equilibrium_sets_agree_with_gambit(gambit):
    rng = random.Random(3)
    for number in range(400):
        size, top = (rng.randint(2, 5), rng.randint(2, 5)), rng.choice([1, 2, 9])
        first = random_table(rng, *size, top)
        second = negated(first) if number % 4 == 0 else random_table(rng, *size, top)
        game = gambit.Game.from_arrays(np.array(first), np.array(second))
        theirs = {
            tuple(tuple(Fraction(found[s]) for s in player.strategies) for player in game.players)
            for found in gambit.nash.enummixed_solve(game, rational=True).equilibria
        }
        ours = zero_sum.solve(first) if number % 4 == 0 else general_sum.solve(first, second)
        assert (as_shares(ours), ours.count) == (theirs, len(theirs)), (first, second)


@pytest.mark.parametrize("top", [1, 100, 10**30])
def test_large_tables_give_the_same_with_a_good_guess_a_bad_one_or_none(monkeypatch, top):
    rng = random.Random(top)
    table = random_table(rng, 22, 26, top)
    table += table[:6]
    guessed = zero_sum.solve(table)
    assert_nobody_gains(table, negated(table), guessed)
    assert guessed.count > 1
    for guess in (None, ([0, 1], [0, 1]), ([0, 22], [3, 4])):
        monkeypatch.setattr(kernel, "guessed_kernel", lambda table, guess=guess: guess)
        assert zero_sum.solve(table) == guessed


def test_ranges_are_still_found_when_the_corners_are_too_many(monkeypatch):
    table = [[0, 1, -1], [-1, 0, 1], [1, -1, 0], [0, 0, 0], [1, -1, 0]]
    whole = zero_sum.solve(table)
    monkeypatch.setattr(zero_sum, "LISTING_WORK", 0)
    short = zero_sum.solve(table)
    assert (short.count, short.chosen, short.ranges) == (None, whole.chosen, whole.ranges)
    assert whole.ranges[0][3] == (0, 1)


def test_a_coordination_game_of_the_sure_size_has_every_equilibrium():
    table = np.eye(general_sum.SURE_SIZE, dtype=int).tolist()
    assert general_sum.solve(table, table).count == 2**general_sum.SURE_SIZE - 1


@pytest.mark.parametrize("guesses", [0, 3])
@pytest.mark.parametrize("top", [1, 50])
def test_past_the_size_one_equilibrium_is_proved(monkeypatch, top, guesses):
    monkeypatch.setattr(lemke_howson, "_GUESSES", guesses)
    rng = random.Random(top)
    first = random_table(rng, 30, 30, top)
    second = [[rng.randint(0, 1) - 3 * cell for cell in row] for row in first]
    solution = general_sum.solve(first, second)
    assert (solution.count, solution.ranges) == (None, None)
    assert sum(map(bool, solution.chosen[0])) > 1
    assert_nobody_gains(first, second, solution)


def test_the_proof_rejects_a_wrong_answer():
    table = [[-3, 4], [5, -6]]
    prove(table, transposed(table), ((11, 7), (5, 4)), -1)
    with pytest.raises(RuntimeError):
        prove(table, transposed(table), ((11, 8), (5, 4)), -1)


@settings(max_examples=60)
@given(st.sampled_from([(2, 2), (2, 3), (1, 2)]).flatmap(lambda size: tables(*size)).filter(value))
def test_no_smaller_edit_makes_a_table_fair(table):
    found = edits.fair_edits(table, value(table))
    assert found.is_fewest
    assert value(edits.edited(table, found.edits)) == 0
    size = (len(found.edits), sum(abs(edit[2]) for edit in found.edits))
    changes = [change for change in range(-found.reach, found.reach + 1) if change]
    cells = list(product(range(len(table)), range(len(table[0]))))
    for count in range(1, size[0] + 1):
        for places, amounts in product(combinations(cells, count), product(changes, repeat=count)):
            if (count, sum(map(abs, amounts))) < size:
                tried = [(*place, amount) for place, amount in zip(places, amounts, strict=True)]
                assert value(edits.edited(table, tried)) != 0


@settings(max_examples=50)
@given(zero_sum_games.filter(value))
def test_with_no_budget_the_edits_are_still_fair(table):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(edits, "WORK", 0)
        found = edits.fair_edits(table, value(table))
    assert (found.is_fewest, value(edits.edited(table, found.edits))) == (False, 0)


halves = st.integers(-12, 12).map(lambda n: Fraction(n, 2))


@settings(max_examples=150)
@given(
    st.lists(halves, min_size=1, max_size=5),
    st.lists(halves, min_size=1, max_size=3),
    st.integers(0, 2),
)
def test_bundles_pay_the_cell_or_the_nearest_possible(cells, worths, fewest):
    sizes = range(fewest, 3)
    possible = {sum(b) for size in sizes for b in combinations_with_replacement(worths, size)}
    gaps = {a - b for a in possible for b in possible}
    for wanted, filled in zip(cells, bundles.fill(cells, worths, fewest, 2), strict=True):
        first, second = (sum(worths[r] for r in bundle) for bundle in filled.bundles)
        assert all(len(bundle) in sizes for bundle in filled.bundles)
        assert first - second == filled.pays
        assert abs(filled.pays - wanted) == min(abs(gap - wanted) for gap in gaps)


def test_bundles_spread_the_resources_about():
    filled = bundles.fill([Fraction(1)] * 8, [Fraction(n) for n in (1, 2, 3, 4)], 1, 2)
    uses = [sum(b.count(r) for cell in filled for b in cell.bundles) for r in range(4)]
    assert max(uses) - min(uses) <= 2


def test_a_matrix_is_solved_after_a_game_with_secrets_in_the_same_process():
    """HiGHS keeps one pool of threads, and solves nothing if it is later asked for another size."""
    script = """
import highspy
from balancebook.engines.games.solving.imperfect_information import safe_plans
from balancebook.engines.matrix.kernel import guessed_mix
first = highspy.Highs()
for name, value in safe_plans._OPTIONS.items():
    first.setOptionValue(name, value)
first.addVar(0, 1)
first.run()
print(first.getOptionValue("threads")[1], [round(it, 9) for it in guessed_mix([[1, 0], [0, 1]])])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 [0.5, 0.5]\n"
