"""The `odds` and `process` kinds, as a designer meets them."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations

import pytest

from balancebook.kinds.process.results import BUDGETS
from support import ROOT
from support.intervals import is_near

ODDS, PROCESS = '[analysis.it]\nkind = "odds"\n', '[analysis.it]\nkind = "process"\n'
DECK = "\n[components.deck]\nvalues = [1, 2, 3]"
BOTH = pytest.mark.parametrize("method", ["auto", "simulate"])


def assert_right(designer, design, method, expected, widest=0.1):
    design = design.replace('"\n', f'"\nmethod = "{method}"\ntrials = 4000\n', 1)
    for figure, value in zip(designer.figures(design, *expected), expected.values(), strict=True):
        assert (figure["method"] == "simulated") == (method == "simulate")
        if figure["interval"]:
            assert is_near(figure, value, widest * max(1, abs(value))), figure
        else:
            assert figure["value"] == pytest.approx(value, rel=1e-12, abs=1e-9), figure


def test_two_hands_from_sixty_different_cards_are_exact(designer):
    cards = ", ".join(f'{{ name = "c{n}", value = {n}, land = {int(n < 24)} }}' for n in range(60))
    design = (
        ODDS
        + f'let.a = "deal(deck, 7)"\nlet.b = "deal(deck, 7)"\nask.both = "count(a.land) == 3 and count(b.land) == 2"\n[components.deck]\npieces = [{cards}]'
    )
    ways = math.comb(24, 3) * math.comb(36, 4) * math.comb(21, 2) * math.comb(32, 5)
    assert designer.exact(design, "it.both") == [
        str(Fraction(ways, math.comb(60, 7) * math.comb(53, 7)))
    ]


def test_hands_that_are_joined_are_counted_as_one(designer):
    design = (
        ODDS
        + 'let.hand = "deal(deck, 2)"\nlet.board = "deal(deck, 5)"\nask.joined = "largest_set(join(hand, board))"\nask.whole = "largest_set(deal(deck, 7))"\n[components.deck]\nvalues = '
        + str([*range(2, 15)] * 4)
    )
    fours = str(Fraction(13 * math.comb(48, 3), math.comb(52, 7)))
    joined, whole, *found = designer.exact(
        design, "it.joined", "it.whole", "it.joined.exactly(n=4)"
    )
    assert (joined, found) == (whole, [fours])


@pytest.mark.slow
def test_past_the_budget_it_simulates_and_claims_no_more_than_it_saw(designer):
    design = (
        ODDS
        + 'let.dice = "roll(d100, 30)"\nask.easy = "sum(dice)"\nask.hard = "count(dice > mean(dice))"\nask.rare = "hard == 1"\ntrials = 2000'
    )
    easy, most, rare = designer.figures(design, "it.easy", "it.hard.max", "it.rare")
    assert (easy["exact"], most["method"], most["trials"]) == ("1515", "simulated", 2000)
    assert most["interval"][1] > 30
    assert (rare["value"], rare["interval"][1]) == (0, pytest.approx(0.0019, abs=2e-4))
    assert "(the most seen)" in designer.run("eval", "designs/game.toml", "it.hard.max").out
    assert "the limit is 60,000,000 operations" in designer.errors(design + '\nmethod = "exact"')[0]
    designer.write(design)
    designer.build()
    assert "Most seen" in designer.read("site/games/game.md")


@BOTH
def test_given_shields_the_asks(designer, method):
    design = (
        ODDS + 'let.n = "roll(d3) - 1"\nask.share = "6 / n"\nask.root = "sqrt(n)"\ngiven = "n > 0"'
    )
    assert_right(
        designer,
        design,
        method,
        {"it.share": 4.5, "it.root": (1 + 2**0.5) / 2, "it.root.exactly(n=sqrt(2))": 0.5},
    )


def test_what_depends_on_where_an_explosion_is_cut_is_undefined(designer):
    design = ODDS + 'let.x = "roll(explode(d6))"\nask.capped = "min(x, 20)"\nask.wild = "2 ^ x"'
    assert [
        it["value"]
        for it in designer.figures(design, "it.capped.max", "it.wild.min", "it.wild.max", "it.wild")
    ] == [20, 2, None, None]


@BOTH
def test_a_deal_that_runs_short_goes_on_from_the_earlier_steps(designer, method):
    # The second hand has the card that was left, and one of the first two.
    design = (
        PROCESS
        + 'start = { turn = 0, total = 0 }\nlet.hand = "deal(deck, 2)"\nnext.turn = "turn + 1"\nnext.total = "total + sum(hand)"\nuntil = "turn == 2"\nreshuffle = false\nask.extra = "total - 6"'
        + DECK
    )
    assert_right(designer, design, method, {f"it.extra.exactly(n={n})": 1 / 3 for n in (1, 2, 3)})
    (error,) = designer.errors(design.replace("reshuffle = false", f'method = "{method}"'))
    assert "let.hand: this deals 2, but only 1" in error
    assert "add `reshuffle`" in error


@pytest.mark.slow
@BOTH
def test_the_long_run_of_a_cycle_and_of_a_fork(designer, method):
    cycle = (
        PROCESS
        + 'start = { at = 0, laps = 0 }\nnext.at = "(at + 1) % 3"\nnext.laps = "laps + 1"\nask.home = "at == 0"'
    )
    assert_right(designer, cycle, method, {"it.home": 1 / 3})
    fork = (
        PROCESS
        + "start.side = \"'none'\"\nlet.die = \"roll(d4)\"\nnext.side = \"side if side != 'none' else 'left' if die == 1 else 'right'\"\nask.pay = \"die * (side == 'left')\""
    )
    # Each long game takes one branch for good, so it counts as one trial.
    assert_right(designer, fork, method, {"it.pay": 2.5 / 4}, widest=0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "ask", "truth"),
    [
        ("clamp(x + roll(d3) - 2, 0, 100)", "x >= 75", 26 / 101),
        ("x + 1", "x % 100 < 20", 0.2),
        ("(x + 1) % 23", "x < 8", 8 / 23),
    ],
)
def test_a_simulated_long_run_allows_for_slow_starts_and_cycles(designer, step, ask, truth):
    (figure,) = designer.figures(
        PROCESS + f'method = "simulate"\nstart.x = 0\nnext.x = "{step}"\nask.it = "{ask}"', "it.it"
    )
    assert figure["interval"][0] < truth < figure["interval"][1] < truth + 0.1


def test_a_condition_as_rare_as_the_cut_gives_no_wrong_number(designer):
    design = ODDS + 'let.x = "roll(explode(d6))"\ngiven = "x >= LOW"\nask.on = "x >= LOW + 12"'
    found = [
        designer.figures(design.replace("LOW", low), "it.on")[0] for low in ("13", "115", "130")
    ]
    assert [(it["value"], it["method"]) for it in found] == [
        (pytest.approx(1 / 36, abs=1e-12), "numeric"),
        (None, "numeric"),
        (None, "numeric"),
    ]


def test_notices_a_misspelt_piece_and_rounds_a_numeric_half_up(designer):
    design = (
        ODDS
        + 'ask.hits = "count(roll(die, 3) == \'hit\')"\nask.six = "roll(explode(d4)) >= 6"\n[components.die]\npieces = [{ name = "Hit" }, { name = "Blank" }]'
    )
    assert "No piece is “hit”. Did you mean “Hit”?" in designer.findings(design)
    designer.build()
    assert "18.8%" in designer.read("site/games/game.md")


def test_a_chain_too_tangled_to_factor_is_still_solved(designer, monkeypatch):
    for limit in ("_QUICK_TO_FACTOR", "_HARDEST_TO_FACTOR", "_MULTIPLICATIONS"):
        monkeypatch.setattr(f"balancebook.engines.markov.solvers.{limit}", 0)
    design = (
        PROCESS
        + 'start = { x = 0, y = 0, z = 0 }\nlet.r = "roll(d6)"\nuntil = "max(abs(x), abs(y), abs(z)) == 8"\nask.east = "x == 8"\n'
    )
    design += "".join(
        f'next.{it} = "{it} + (r == {n}) - (r == {n + 3})"\n' for n, it in enumerate("xyz", 1)
    )
    assert_right(designer, design, "auto", {"it.east": 1 / 6})


@pytest.mark.slow
def test_an_overshoot_is_named(designer, monkeypatch):
    monkeypatch.setitem(BUDGETS, "auto", (1_000, 10**6))
    assert (
        "lost once x = 31,"
        in designer.errors(PROCESS + 'start.x = 0\nnext.x = "x + roll(d6)"\nuntil = "x == 30"')[0]
    )


@BOTH
def test_an_endless_chain_that_always_stops(designer, method):
    design = (
        PROCESS
        + 'players = 3\nstart = { pot = 0, bust = false }\nlet.die = "roll(d6)"\nnext.bust = "die == 1"\nnext.pot = "pot + die * (die > 1)"\nuntil = "bust"\nask.total = "pot"'
    )
    expected = {
        "it.total": 20,
        "it.steps.sd": 30**0.5,
        "it.steps.at_least(n=20)": (5 / 6) ** 19,
        "it.wins(seat=3)": 25 / 91,
    }
    assert_right(designer, design, method, expected)
    assert [
        it["value"]
        for it in designer.figures(design, "it.total.min", "it.total.max", "it.steps.max")
    ] == [0, None, None]


@pytest.mark.slow
def test_two_hundred_thousand_states_with_loops(designer):
    design = (
        PROCESS
        + 'start.x = 50000\nnext.x = "x + 2 * roll(d2) - 3"\nuntil = "x in [0, 200000]"\nask.rich = "x > 0"'
    )
    rich, steps, far = designer.figures(design, "it.rich", "it.steps", "it.steps.median")
    assert (rich["method"], rich["value"]) == ("numeric", pytest.approx(0.25, abs=1e-10))
    assert steps["value"] == pytest.approx(50_000 * 150_000, rel=1e-9)
    assert "followed only to" in far["reason"]


def test_a_long_track_keeps_its_whole_spread_of_lengths(designer):
    design = PROCESS + 'start.x = 0\nnext.x = "x + (roll(d4) > 1)"\nuntil = "x == 9000"'
    asked = {
        "it.steps": 12_000,
        "it.steps.sd": 4_000**0.5,
        "it.steps.min": 9_000,
        "it.steps.exactly(n=12000)": float(math.comb(11_999, 8_999) * Fraction(3**9000, 4**12_000)),
    }
    assert_right(designer, design, "auto", asked)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            'next.x = "x if x == 3 else x + roll(d2)"\nuntil = "x >= 5"',
            "until: the process can fail to end: once x = 3, `until` can never hold",
        ),
        ('next.x = "1 - x"\nuntil = "x == 2"', "the process never ends"),
        (
            'next.x = "x + 1"\nuntil = "x < 0"\nmethod = "simulate"',
            "it got to x = 20001, and the limit is 20,000 steps",
        ),
        (
            'next.x = "x + 1"\nask.size = "x"\nmethod = "simulate"\ntrials = 500',
            "ask.size: this is still drifting",
        ),
        (
            'next.x = "x + 1 + 0 / (x - 2)"\nuntil = "x > 4"',
            "next.x: division by zero (when x = 2)",
        ),
        ('next.y = "1"\nuntil = "x"', "`y` is not in `start`"),
        ('let.die = "roll(d6)"\nuntil = "die == 6"', "keep it in the state"),
        ('until = "roll(d6) == 6"', "only looks at the state"),
        ('let.a = "b"\nlet.b = "1"\nuntil = "x"', "only those above it"),
        ('next.x = "roll(d6, 2)"\nuntil = "x"', "next.x: expected one number"),
        ('until = "x"\nask.steps = "x"', "already a figure"),
        ('next.x = "1"', "until: this key is missing"),
    ],
)
def test_bad_processes(designer, keys, message):
    (error,) = designer.errors(PROCESS + "start.x = 0\n" + keys)
    assert message in error


def test_flags_an_upgrade_that_backfires_and_not_a_peak(designer):
    noticed = designer.run("check", ROOT / "designs/dice.toml").out
    assert (
        "when the target is 6: taking the die's size from 4 to 6 lowers the chance of success from 32.3% to 30.6%"
        in noticed
    )
    assert "backfires" not in designer.findings(
        ODDS + 'sweep.n = "2..13"\nask.two = "count(roll(d6, n) == 6) == 2"'
    )


def test_the_page_says_what_one_more_die_buys(designer):
    designer.write(ODDS + 'let.dice = "roll(d6, 2)"\nask.six = "max(dice) == 6"')
    designer.build()
    assert "One more die in “dice” takes the chance of “six” from 30.6% to 42.1%" in designer.read(
        "site/games/game.md"
    )


def test_take_stock_stalls_when_no_path_of_cards_reaches_eleven(designer):
    def is_stuck(kept):
        prices = {1}
        for card in sorted(set(range(2, 13)) - set(kept)):
            prices |= {card} if any(0 < card - price <= 4 for price in prices) else set()
        return max(prices) < 11

    @cache
    def stalls(price, left):
        if price >= 11 or not left:
            return Fraction(price < 11)
        return sum(
            stalls(
                card if 0 < card - price <= 4 else price,
                frozenset(it for it in left if card != it > price),
            )
            for card in left
        ) / len(left)

    hands = list(combinations(range(2, 13), 6))
    done = designer.run(
        "eval",
        ROOT / "designs/take-stock.toml",
        "stall.stuck(kept=6)",
        "climb.one_stock_stalls",
        "--json",
    )
    expected = [sum(map(is_stuck, hands)) / len(hands), stalls(1, frozenset(range(2, 13)))]
    assert [figure["value"] for figure in done.json] == pytest.approx(expected, abs=1e-12)
