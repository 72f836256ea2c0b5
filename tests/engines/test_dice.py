"""Counting, simulating and brute force agree on generated expressions, and with Icepool."""

import math
import os
import tomllib
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from icepool import Deck, d

from balancebook.core.errors import DesignError
from balancebook.core.value import Value
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design
from support import brute_force, mostly_slow
from support.expressions import Sorts, Writer

COMPONENTS = """
[params]
prices = { 1 = 5, 2 = -1, 3 = 0.5 }
[components.cards]
pieces = [
  { name = "Ace", value = 3, suit = "red", gold = 1 },
  { name = "Two", value = 1, suit = "black", count = 3 },
  { name = "Jack", value = 3, suit = "black", gold = 2 },
  { name = "Zero", value = 0, suit = "red", count = 2 },
  { name = "Queen", value = 3, suit = "red", gold = 1 },
]
[components.spare]
pieces = [{ name = "Two", value = 1, suit = "black", count = 4 }, { name = "King", value = 2, suit = "red", gold = 3, count = 2 }]
[components.arms]
pieces = [{ name = "Maul", dice = "D3", hit = 1 }, { name = "Ram", dice = "2d2-1" }, { name = "Pike", dice = 2, hit = 1, count = 2 }]
[components.odd]
pieces = [{ value = -1 }, { value = 0.5, gem = 1, count = 2 }, { value = 2, gold = 3 }]
"""
CASES = int(os.environ.get("BALANCEBOOK_CASES", 100))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))


def analysed(designer, table, kind="odds"):
    design = open_design(
        designer.write(f'{COMPONENTS}[analysis.it]\nkind = "{kind}"\n{table}'), None, {}
    )
    assert design.problems == []
    assert "let.pile" not in table or design.warnings == []
    analysis = design.analyses["it"]
    spec = analysis.specs[0][1]

    def cell(name, **changes):
        report = analysis.kind.analyse(
            spec.model_copy(update=changes), Context("it", Request(frozenset({name})))
        )
        return report.figures[name].cells[()]

    return spec, cell


def chances_in(spread):
    return {
        outcome: Fraction(weight) / Fraction(spread.total)
        for outcome, weight in zip(spread.outcomes, spread.weights, strict=True)
    }


def assert_near(spread, truth):
    assert spread.method == "simulated"
    seen = chances_in(spread)
    assert seen.keys() <= truth.keys()
    for outcome, chance in truth.items():
        assert (
            abs(seen.get(outcome, 0) - chance)
            <= 5 * math.sqrt(chance * (1 - chance) / spread.total) + 3 / spread.total
        )


@pytest.mark.slow
@pytest.mark.parametrize("seed", mostly_slow(range(FIRST, FIRST + CASES), 50))
def test_one_throw_three_ways(designer, seed):
    writer = Writer(seed)
    table = writer.lets()
    given = f'\ngiven = "{writer.test(2)} or {writer.test(1)}"'
    if seed % 4 == 0:
        table += given
    table += (
        f'\nask.it = "{writer.number(3)} + 10 * {writer.number(2)} + 100 * sum({writer.pool(1)})"'
    )
    assert_throw_agrees(designer, table)


def assert_throw_agrees(designer, table):
    print(table)
    _, cell = analysed(designer, table)
    try:
        truth = brute_force.odds(tomllib.loads(designer.read("designs/game.toml")))
    except brute_force.RanShort:
        with pytest.raises(DesignError, match="are left"):
            cell("it", method="simulate", trials=5_000)
        return
    if not truth:
        assert cell("it").number is cell("it", method="simulate").number is None
        return
    assert cell("it").method == "exact"
    assert chances_in(cell("it")) == truth
    assert_near(cell("it", method="simulate", trials=5_000), truth)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST, FIRST + CASES // 4))
def test_a_process_three_ways(designer, seed):
    writer = Writer(seed, 2, ["a", "b"])
    table = f"""start = {{ a = 1, b = "roll(d2)", turn = 0 }}\n{writer.lets()}
        next.a = "clamp(floor(a + {writer.number(2)}), -2, 6)"
        next.b = "clamp({writer.number(1)} + sum({writer.pool(1)}), 0, 2)"
        next.turn = "turn + 1"
        until = "a >= 5 or turn == 3"
        ask.it = "a * 10 + b"
    """
    if seed % 2:
        table += f'reshuffle = "{writer.test(1)} or a == 2"'
    if seed % 3 == 0:
        table += '\ngiven = "b > 0 or a == 1"'
    assert_process_agrees(designer, table)


def assert_process_agrees(designer, table):
    print(table)
    _, cell = analysed(designer, table, "process")
    try:
        ended = brute_force.process(tomllib.loads(designer.read("designs/game.toml")), 3)
    except brute_force.RanShort:
        with pytest.raises(DesignError, match="are left"):
            cell("it", method="simulate", trials=5_000)
        return
    if not ended:
        assert cell("it").number is cell("steps", method="simulate", trials=500).number is None
        return
    for position, name in enumerate(("steps", "it")):
        truth = Counter()
        for outcome, chance in ended.items():
            truth[outcome[position]] += chance
        assert chances_in(cell(name)) == truth
        if isinstance(seen := cell(name, method="simulate", trials=5_000), Value):
            assert "given" in table
        else:
            assert_near(seen, truth)


SORTS = ["returned_cards", "removed_by_condition", "dice_in_cells"]


@pytest.mark.parametrize("seed", range(FIRST, FIRST + CASES // 10))
@pytest.mark.parametrize("sort", SORTS)
def test_a_throw_of_each_sort(designer, sort, seed):
    lets, answer = getattr(Sorts(seed), sort)()
    given = (
        '\ngiven = "size(hand) + sum(hand.gold) != 3"' if "let.hand" in lets and seed % 3 else ""
    )
    assert_throw_agrees(designer, f'{lets}\nask.it = "{answer}"{given}')


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(FIRST, FIRST + CASES // 50))
@pytest.mark.parametrize("sort", SORTS)
def test_a_process_of_each_sort(designer, sort, seed):
    lets, answer = getattr(Sorts(seed, is_small=True), sort)()
    table = f"""start = {{ a = 0, turn = 0 }}\n{lets}
        next = {{ a = "(2 * a + {answer}) % 7", turn = "turn + 1" }}
        until = "turn == 2"
        ask.it = "a"
    """
    assert_process_agrees(designer, table + ("", 'reshuffle = "a == 1"')[seed % 2])


CARDS = Deck({0: 2, 1: 3, 3: 3})
WITH_ICEPOOL = {
    "sum(roll(d6, 100))": lambda: 100 @ d(6),
    "sum(highest(roll(d10, 30), 10))": lambda: d(10).highest(30, 10),
    "sum(lowest(roll(d12, 9), 4))": lambda: d(12).lowest(9, 4),
    "count(roll(d10, 10) >= 8) - count(roll(d10, 10) >= 8)": lambda: (
        10 @ (d(10) >= 8) - 10 @ (d(10) >= 8)
    ),
    "sum(roll(reroll(d6, [1, 2]), 8))": lambda: 8 @ d(6).reroll([1, 2], depth=1),
    "sum(roll(d6, roll(d20)))": lambda: d(20) @ d(6),
    "largest_set(roll(d10, 20))": lambda: d(10).pool(20).largest_count(),
    "longest_run(roll(d12, 12))": lambda: d(12).pool(12).largest_straight(),
    "distinct(roll(d20, 15))": lambda: d(20).pool(15).unique().size(),
    "max(join(roll(d8, 12), roll(d10, 12)))": lambda: icepool.highest(
        d(8).highest(12), d(10).highest(12)
    ),
    "sum(highest(join(roll(d6, 9), roll(d8, 9)), 2))": lambda: (
        icepool.Pool([d(6)] * 9 + [d(8)] * 9).highest(2).sum()
    ),
    "count(roll(d10, 25) >= roll(d10))": lambda: d(10).map(lambda target: 25 @ (d(10) >= target)),
    "count(highest(roll(d6, 20), 3) > highest(roll(d6, 15), 3))": lambda: icepool.map(
        lambda a, b: sum(x > y for x, y in zip(a, b, strict=True)),
        d(6).pool(20).highest(3),
        d(6).pool(15).highest(3),
    ),
    " + ".join(["roll(d20)"] * 12): lambda: 12 @ d(20),
    "sum(highest(deal(cards, 5), 2))": lambda: CARDS.deal(5).highest(2).sum(),
    "sum(highest(without(roll(d10, 8), roll(d10, 6)), 2))": lambda: (
        (d(10).pool(8) - d(10).pool(6)).highest(2).sum()
    ),
    "count(highest(roll(d12, 7), 5) >= highest(roll(d10, 6), 5))": lambda: (
        d(12).pool(7).highest(5).sort_pair(">=", d(10).pool(6).highest(5)).size()
    ),
    "count(lowest(roll(d12, 6), 6) < lowest(roll(d12, 6), 6))": lambda: (
        d(12).pool(6).sort_pair("<", d(12).pool(6)).size()
    ),
    "count(runs(roll(d12, 9)).size >= 3)": lambda: (
        d(12)
        .pool(9)
        .unique()
        .all_straights()
        .map(lambda sizes: sum(n >= 3 for n in sizes), star=False)
    ),
    "count(sets(deal(join(d10, d10, d10), 9)).size == 2)": lambda: (
        Deck(range(10), times=3).deal(9).keep_counts("==", 2).unique().size()
    ),
    "sum(deal(d(30), 12))": lambda: Deck(range(1, 31)).deal(12).sum(),
}


@pytest.mark.parametrize("source", WITH_ICEPOOL)
def test_large_throws_agree_with_icepool(designer, source):
    theirs, (_, cell) = WITH_ICEPOOL[source](), analysed(designer, f'ask.it = "{source}"')
    truth = {outcome: Fraction(ways, theirs.denominator()) for outcome, ways in theirs.items()}
    assert (cell("it").method, chances_in(cell("it"))) == ("exact", truth)
    assert_near(cell("it", method="simulate", trials=5_000), truth)


def test_exploding_dice_agree_with_icepool(designer):
    theirs = d(6).explode(depth=25).highest(5, 3)
    _, cell = analysed(designer, 'ask.it = "sum(highest(roll(explode(d6), 5), 3))"')
    ours = cell("it")
    assert (ours.method, ours.min().number, ours.max().number) == ("numeric", 3, None)
    assert (ours.mean().number, ours.sd().number) == pytest.approx(
        (theirs.mean(), theirs.sd()), abs=1e-11
    )
    assert ours.at_least(30).number == pytest.approx(theirs.probability(">=", 30), abs=1e-13)


@pytest.mark.parametrize("method", ["exact", "simulate"])
@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / (roll(d6) - 3)", "division by zero"),
        ("sum(1 / (roll(d6, 2) - 3))", "division by zero"),
        ("max(roll(d6, roll(d2) - 1))", "`max` of an empty pool"),
        ("sum(roll(d6, roll(d6) - 3))", "cannot roll or deal -"),
        ("sum(roll(d6, 1.5))", "expected a whole number"),
        ("sum(deal(cards, 5)) + sum(deal(cards, 4))", "this deals 4, but only 3 are left"),
        ("sum(deal(cards, roll(d10)))", "but only 8 are left"),
        ("roll(d6, 2)", "reduce it with `sum`"),
        ("d6 + 1", "write `roll(d6)`"),
        ("sum(explode(d6))", "can only be rolled"),
        ("roll(explode(d1))", "explode for ever"),
        ("roll(6)", "needs a component first"),
        ("sum(deal(cards, 2).glod)", "did you mean `gold`?"),
        ("deal(cards).suit if roll(d2) == 1 else 2", "this is the text"),
        ("sum(roll(d6, 2) + roll(d6, 2))", "pair up only when"),
        (
            "sum(highest(roll(d6, 3), 3) - highest(roll(d6, 3), 2))",
            "a pool of 2 cannot pair up with a pool of 3",
        ),
        ("nth(highest(roll(d6, 2), 2), roll(d3))", "a list of 2 has no item 3"),
        ("get(prices, roll(d4))", "the table has no key `4`"),
        ("sum(roll(d6, 10001))", "the limit is 10,000"),
        ("roll(d6) ^ 200", "too large"),
    ],
)
def test_both_engines_refuse_alike(designer, source, message, method):
    with pytest.raises(DesignError) as refused:
        analysed(designer, f'ask.it = "{source}"')[1]("it", method=method, trials=500)
    assert message in str(refused.value)
    assert refused.value.problems[0].key == ("ask", "it")
