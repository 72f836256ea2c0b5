"""Both split engines against brute force, Icepool and each other."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import permutations

import icepool
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancebook.engines.split import piles
from balancebook.engines.split.deal import Deal, PieceType
from balancebook.engines.split.exact import ExactCounter
from balancebook.engines.split.shuffle import shuffled
from balancebook.engines.split.simulation import Simulation
from balancebook.engines.trials import Trials

PLENTY = 10**10

values = st.one_of(
    st.integers(-3, 5).map(Fraction),
    st.fractions(-4, 4, max_denominator=6),
    st.sampled_from([Fraction(10**9), Fraction(-123456789, 1000), Fraction(10**15, 7)]),
)


@st.composite
def deals(draw):
    names = st.sampled_from("abcd")
    sorts = draw(
        st.lists(
            st.builds(PieceType, names, values, st.integers(0, 3)), min_size=1, max_size=5
        ).filter(lambda sorts: 1 <= sum(sort.count for sort in sorts) <= 7)
    )
    pieces = sum(sort.count for sort in sorts)
    containers = draw(
        st.lists(st.integers(0, 3), min_size=1, max_size=4).filter(lambda c: 1 <= sum(c) <= pieces)
    )
    weight = st.sampled_from([Fraction(0), Fraction(1), Fraction(1, 2), Fraction(7, 3)])
    weights = draw(st.none() | st.tuples(*[weight] * len(containers)).filter(any))
    most = sum(map(bool, weights or [1] * len(containers)))
    taken = draw(st.lists(st.integers(0, most), min_size=1, unique=True))
    return Deal(tuple(sorts), tuple(containers), tuple(taken), weights)


def brute_force(deal):
    """Play out every order of the bag and of the containers, with no short cut."""
    bag = [sort for sort in deal.piece_types for _ in range(sort.count)]
    orders = Counter(permutations(range(len(bag)), deal.dealt))
    orders = Counter(tuple(bag[index] for index in order) for order in orders)
    weights = deal.weights or [Fraction(1)] * len(deal.containers)
    starts = np.cumsum([0, *deal.containers])
    chances = defaultdict(lambda: defaultdict(Fraction))
    for order, ways in orders.items():
        for name in deal.by_name:
            dealt = sum(piece.name == name for piece in order)
            chances["in play", name][dealt] += Fraction(ways, orders.total())
    for taken in deal.taken:
        choices = defaultdict(Fraction)
        for chosen in permutations(range(len(deal.containers)), taken):
            chance, left = Fraction(1), sum(weights)
            for container in chosen:
                chance *= weights[container] / left if left else 0
                left -= weights[container]
            choices[frozenset(chosen)] += chance
        for chosen, chance in choices.items():
            for order, ways in orders.items() if chance else ():
                ours = [piece for c in chosen for piece in order[starts[c] : starts[c + 1]]]
                first = sum(piece.value for piece in ours)
                second = sum(piece.value for piece in order) - first
                share = chance * Fraction(ways, orders.total())
                for watched, outcome in (
                    ("first", first),
                    ("second", second),
                    ("lead", first - second),
                ):
                    chances[watched, taken][outcome] += share
                for name in {piece.name for piece in ours}:
                    chances["found", taken][name] += share
    return chances


def distributions(engine, taken):
    first, second = engine.scores()[taken]
    return {"lead": engine.leads()[taken], "first": first, "second": second}


@settings(max_examples=120)
@given(deals())
def test_counting_equals_brute_force(deal):
    truth, engine = brute_force(deal), ExactCounter(deal, PLENTY)
    for taken in deal.taken:
        for watched, found in distributions(engine, taken).items():
            assert found.method == "exact"
            assert {o: found.exactly(o).number for o in found.outcomes} == truth[watched, taken]
    for (name, taken), chance in engine.found().items():
        assert chance.number == truth["found", taken][name]
    for (name, n), chance in engine.in_play().items():
        assert chance.number == truth["in play", name][n]


def within_luck(estimate, chance):
    if chance in (0, 1):
        return estimate.number == chance
    error = math.sqrt(chance * (1 - chance) / estimate.trials)
    return abs(estimate.number - chance) <= 5 * error + 3 / estimate.trials


@settings(max_examples=80)
@given(deals(), st.integers(0, 100))
def test_sampling_agrees_with_brute_force(deal, seed):
    truth, engine = brute_force(deal), Simulation(deal, Trials(20_000, seed, "test"), True, True)
    for taken in deal.taken:
        for watched, seen in distributions(engine, taken).items():
            chances = truth[watched, taken]
            assert set(seen.outcomes) <= set(chances)
            assert all(within_luck(seen.exactly(o), chance) for o, chance in chances.items())
            assert seen.bounds[0] <= min(chances) <= max(chances) <= seen.bounds[1]
    for (name, taken), estimate in engine.found().items():
        assert within_luck(estimate, truth["found", taken][name])
    for (name, n), estimate in engine.in_play().items():
        assert within_luck(estimate, truth["in play", name][n])


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(12, 30), st.integers(0, 3), st.integers(0, 3)), min_size=3, max_size=3
    ),
    st.lists(st.tuples(st.integers(0, 45), st.integers(0, 45)), min_size=1, max_size=2),
)
def test_both_ways_of_counting_agree_past_64_bits(sorts, sizes):
    counts, first, second = zip(*sorts, strict=True)
    sizes = [(a % (sum(counts) // 2), b % (sum(counts) // 2)) for a, b in sizes]
    wanted = piles.Piles(counts, first, second, sizes)
    exact = piles.by_table(wanted, exact=True)
    assert exact == piles.by_piece_type(wanted, math.inf)
    for (a, b), totals in piles.by_table(wanted, exact=False).items():
        assert sum(exact[a, b].values()) == math.comb(sum(counts), a) * math.comb(
            sum(counts) - a, b
        )
        assert totals == pytest.approx(exact[a, b], rel=1e-12)


def test_a_large_bag_agrees_with_icepool():
    bag = {-2: 30, 0: 25, 1: 40, 7: 15}
    deal = Deal(tuple(PieceType(str(v), Fraction(v), n) for v, n in bag.items()), (30, 30), (1,))
    ours = ExactCounter(deal, PLENTY).scores()[1][0]
    theirs = icepool.Deck(bag).deal(30).sum()
    assert [ours.exactly(o).number for o in ours.outcomes] == list(theirs.probabilities())


def test_smaller_budgets_give_floats_and_then_nothing():
    sorts = tuple(PieceType(str(v), Fraction(v), 12) for v in (0, 1, 2, 3, 5, 10))
    deal = Deal(sorts, (20, 20, 24), (1,))
    found = [ExactCounter(deal, budget).leads() for budget in (10**9, 10**7, 10**5)]
    exact, numeric = (leads[1].above(0) for leads in found[:2])
    assert (exact.method, numeric.method, found[2]) == ("exact", "numeric", None)
    assert numeric.number == pytest.approx(float(exact.number), rel=1e-12)


def test_many_different_weights_are_numeric_and_right():
    weights = tuple(Fraction(n) for n in range(1, 11))
    deal = Deal(
        (PieceType("a", Fraction(0), 12), PieceType("b", Fraction(1), 8)), (1, 2) * 5, (4,), weights
    )
    exact, numeric = (ExactCounter(deal, budget).found()["b", 4] for budget in (PLENTY, 10**6))
    assert (exact.method, numeric.method) == ("exact", "numeric")
    assert numeric.number == pytest.approx(float(exact.number), rel=1e-12)


@pytest.mark.parametrize(("items", "dealt"), [(4, 4), (22, 20), (300, 10), (70, 66)])
def test_shuffles_are_fair(items, dealt):
    trials = 60_000
    hands = shuffled(np.random.default_rng(1), np.arange(items), dealt, trials)
    assert (np.diff(np.sort(hands, axis=0), axis=0) > 0).all()
    # Every pair of pieces is as likely as any other at the two ends of the deal.
    pairs = np.bincount(hands[0] * items + hands[-1], minlength=items**2)
    pairs = pairs[~np.eye(items, dtype=bool).ravel()]
    chi_square = ((pairs - pairs.mean()) ** 2 / pairs.mean()).sum()
    assert abs(chi_square - len(pairs)) < 5 * math.sqrt(2 * len(pairs))


def test_intervals_hold_the_truth_95_times_in_100():
    deal = Deal(tuple(PieceType(str(v), Fraction(v), 3) for v in (0, 1, 2, 10)), (3, 3, 4), (1,))
    truth = ExactCounter(deal, PLENTY).leads()[1]
    questions = [lambda d: d.above(0), lambda d: d.mean(), lambda d: d.sd(), lambda d: d.median()]
    held = Counter()
    for seed in range(400):
        seen = Simulation(deal, Trials(2_000, seed, "test")).leads()[1]
        for index, ask in enumerate(questions):
            low, high = ask(seen).interval
            held[index] += low <= ask(truth).number <= high
    assert all(held[index] >= 368 for index in range(4)), held
    assert all(held[index] <= 395 for index in range(3)), held
