"""The rule for a real change, and intervals, against the exact chances of binomial counts."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from balancebook.core.report import Column, Compared, Table
from balancebook.core.stats import goodness_of_fit
from balancebook.core.stats.intervals import proportion
from balancebook.core.stats.samples import clustered_proportion, tally
from balancebook.core.stats.significance import change_between, gap_between_shares
from balancebook.core.value import Value
from balancebook.diff.compare import compare
from balancebook.diff.records import FigureRecord, GameRecord
from balancebook.handbook.markdown import tables


def likely_counts(trials, chance):
    counts = stats.binom(trials, chance)
    seen = range(int(counts.ppf(1e-7)), int(counts.isf(1e-7)) + 1)
    return [(proportion(n, trials, 0), p) for n, p in zip(seen, counts.pmf(seen), strict=True)]


def alarm_rate(before, after, comparisons=1):
    """The exact chance that two independent estimates are said to differ."""
    afters = likely_counts(*after)
    return sum(
        p * q
        for old, p in likely_counts(*before)
        for new, q in afters
        if change_between(old, new, comparisons).is_real
    )


@pytest.mark.parametrize("chance", [0.002, 0.05, 0.3, 0.5, 0.98])
@pytest.mark.parametrize("trials", [(30, 30), (200, 200), (2_000, 2_000), (100, 2_000)])
def test_one_comparison_has_about_one_false_alarm_in_twenty(trials, chance):
    rate = alarm_rate((trials[0], chance), (trials[1], chance))
    # Counts are whole, so no rule is exactly 5% for small ones.
    assert rate <= 0.06
    if min(trials) * min(chance, 1 - chance) >= 30:
        assert rate >= 0.04


@pytest.mark.parametrize("chance", [0.02, 0.5])
@pytest.mark.parametrize("comparisons", [10, 200])
def test_many_comparisons_share_that_one_in_twenty(comparisons, chance):
    assert comparisons * alarm_rate((2_000, chance), (2_000, chance), comparisons) <= 0.06


def test_a_real_change_is_nearly_always_found():
    assert alarm_rate((2_000, 0.5), (2_000, 0.56)) > 0.95


@pytest.mark.parametrize("each", [0.5, 0.4, 0.25, 0.05])
def test_two_even_seats_are_seldom_said_to_differ(each):
    trials, rate = 300, 0.0
    for first, p in enumerate(stats.binom.pmf(range(trials + 1), trials, each)):
        seconds = stats.binom.pmf(range(trials - first + 1), trials - first, each / (1 - each))
        for second, q in enumerate(seconds):
            if p * q > 1e-9:
                shares = (proportion(n, trials, 0) for n in (first, second))
                rate += p * q * gap_between_shares(*shares).is_real
    assert 0.03 <= rate <= 0.06


@pytest.mark.parametrize(("after", "is_real"), [(1_075, True), (1_050, False)])
def test_a_page_and_the_diff_agree(after, is_real):
    old, new = proportion(1_000, 2_000, 0), proportion(after, 2_000, 0)
    sides = (
        [GameRecord("g", "G", figures={"a.win": FigureRecord("a", "Win", "", "chance", value)})]
        for value in (old, new)
    )
    (change,) = compare(*sides)
    page = tables.markdown(Table((Column("Win", "chance"),), ((Compared(new, old),),)))
    assert bool(change.figures) == is_real
    assert ("no clear change" not in page) == is_real


def test_any_exact_change_is_real_and_rounding_is_not():
    third = Value.of(Fraction(1, 3))
    assert change_between(third, Value.of(Fraction(1, 3) - Fraction(1, 10**30))).direction == -1
    assert not change_between(third, third).is_real
    assert not change_between(third, Value.of(1 / 3 + 1e-13)).is_real
    assert change_between(third, Value.of(1 / 3 + 1e-7)).direction == 1
    assert change_between(third, Value.undefined("no")).is_real
    assert not change_between(Value.undefined("no"), Value.undefined("no")).is_real


@pytest.mark.parametrize("link", [-1, 0, 1])
def test_intervals_allow_for_games_that_share_a_deal(link):
    rng, missed = np.random.default_rng(5), 0
    for _ in range(1000):
        first = rng.random(300)
        second = {1: first, 0: rng.random(300), -1: 1 - first}[link]
        wins = (first < 0.3).astype(int) + (second < 0.3)
        share = clustered_proportion(Counter(tally(wins)), 2, 2, 0)
        missed += not share.interval[0] <= 0.3 <= share.interval[1]
    assert missed < 70


@pytest.mark.parametrize("seen", [0, 3, 9, 17, 19])
def test_the_mid_p_value_of_mixed_cases_matches_the_poisson_binomial(seen):
    cases = [(12, 0.3), (7, 0.85), (4, 0.0)]
    samples = [goodness_of_fit.Sample([0.0] * n, Value.of(p), is_chance=True) for n, p in cases]
    total = stats.poisson_binom([p for n, p in cases for _ in range(n)])
    below = total.cdf(seen) - total.pmf(seen) / 2
    assert goodness_of_fit._mid_p(samples, seen) == pytest.approx(
        2 * min(below, 1 - below), abs=1e-12
    )
