"""Filters, groups, more dice, named outcomes and shared decks, as a designer meets them."""

import math
from fractions import Fraction

import icepool
import pytest

from balancebook.engines.budget import Budget, OverBudget
from balancebook.engines.dice.chains.process_solver import ProcessSolution
from balancebook.engines.dice.chains.state_space import StateSpace
from balancebook.study.questions import open_design
from support.intervals import is_near

ODDS, PROCESS = '[analysis.it]\nkind = "odds"\n', '[analysis.it]\nkind = "process"\n'
BOTH = pytest.mark.parametrize("method", ["exact", "simulate"])
CARDS = """
[params]
pile = "deck"
piles = { 1 = "deck", 2 = "other" }
[components]
deck.pieces = [{ name = "Hit", suit = "red", hit = 1 }, { name = "Miss", suit = "red", count = 3 }, { name = "Blank", count = 2 }]
other.pieces = [{ name = "Miss", count = 9 }]
"""


def assert_right(designer, design, method, expected):
    design = design.replace('"\n', f'"\nmethod = "{method}"\ntrials = 4000\n', 1)
    for figure, value in zip(designer.figures(design, *expected), expected.values(), strict=True):
        if figure["interval"]:
            assert is_near(figure, value, max(1, abs(value)) / 10), figure
        else:
            assert figure["value"] == pytest.approx(value, abs=1e-9), figure


@BOTH
@pytest.mark.parametrize(
    "second",
    [
        "pile",
        "(deck if roll(d2) else other)",
        "get(piles, min(roll(d2), 1))",
        "only(deck, deck.hit <= roll(d2))",
        "without(deck, hand)",
        "rest",
    ],
)
def test_one_card_is_never_in_two_hands(designer, method, second):
    design = (
        ODDS
        + f"""let.hand = "deal(deck, 3)"
        let.rest = "without(deck, hand)"
        let.next = "deal({second}, 3)"
        ask.hits = "sum(hand.hit) + sum(next.hit)"
    """
    )
    assert_right(designer, design + CARDS, method, {"it.hits.exactly(n=1)": 1})
    assert designer.run("check").err == ""


@BOTH
def test_a_filtered_deck_runs_down_and_is_reshuffled(designer, method):
    design = (
        PROCESS
        + """start = { turn = 0, hits = 0, least = 0 }
        next.hits = "hits + deal(only(deck, deck.suit == 'red' and deck.hit >= least)).hit"
        next.turn = "turn + 1"
        until = "turn == 8"
        reshuffle = "false"
        ask.twice = "hits == 2"
    """
    )
    assert_right(designer, design + CARDS, method, {"it.twice": 1})


@pytest.mark.parametrize(
    "design",
    [
        PROCESS + 'start = { n = 4, t = 0 }\nnext.t = "t + deal(d(n))"\nuntil = "t > 5"',
        ODDS + 'let.hand = "deal(d6, 3)"\nask.a = "deal(hand) == deal(only(hand, hand > 0))"',
    ],
)
def test_a_deck_that_cannot_be_shared_is_pointed_out(designer, design):
    assert "this deck is made afresh" in designer.run("eval", designer.write(design), "1").err


@BOTH
def test_named_outcomes(designer, method):
    design = (
        ODDS
        + """let.card = "deal(deck)"
        ask.card_name = "card"
        ask.suit = "card.suit"
        ask.tier = "'high' if roll(d6) > 4 else 'never' if roll(d6) > 6 else 'low'"
        ask.is_high = "tier == 'high'"
        [goal.spread]
        value = "it.card_name"
        max = "60%"
    """
    )
    expected = {
        "it.card_name(outcome='Miss')": 1 / 2,
        "it.suit(outcome='red')": 2 / 3,
        "it.suit(outcome=0)": 1 / 3,
        "it.tier(outcome='low')": 2 / 3,
        "it.tier(outcome='never')": 0,
        "it.is_high": 1 / 3,
    }
    assert_right(designer, design + CARDS, method, expected)
    assert designer.checked(design + CARDS)["goals"][0]["at"] == {"outcome": "Miss"}


def test_named_outcomes_have_their_own_chart(designer):
    design = (
        PROCESS
        + """start = { fate = "'on'" }
        let.die = "roll(d6)"
        next.fate = "'won' if die > 4 else 'lost' if die == 1 else fate"
        until = "fate != 'on'"
        ask.end = "fate"
    """
    )
    designer.write(design + design.replace("analysis.it", "analysis.swept") + "sweep.n = [1, 2]")
    designer.build()
    page = designer.read("build/games/game/index.html")
    assert "“End” is most often “won” (66.7%), then “lost” (33.3%)" in page


@BOTH
@pytest.mark.parametrize(("step", "lengths"), [("1", 2.5), ("(die > 2)", 3.75)])
def test_given_in_a_process_holds_for_its_length_too(designer, method, step, lengths):
    design = (
        PROCESS
        + f"""start = {{ goal = "roll(d3)", at = 0 }}
        let.die = "roll(d6)"
        next.at = "at + {step}"
        until = "at == goal"
        given = "at > 1"
        ask.far = "at == 3"
        players = 2
    """
    )
    assert_right(designer, design, method, {"it.far": 1 / 2, "it.steps": lengths})
    if method == "exact":
        assert designer.figures(design, "it.steps.min")[0]["value"] == 2
        unconditioned = design.replace('given = "at > 1"', "")
        assert designer.figures(design, "it.wins(seat=1)") == designer.figures(
            unconditioned, "it.wins(seat=1)"
        )


@BOTH
def test_dice_made_from_other_dice(designer, method):
    design = (
        ODDS
        + """let.bonus = "roll(d2)"
        ask.skilled = "sum(roll(trial(max(roll(d6, 2)) + bonus), 2))"
        ask.open = "roll(trial(roll(explode(d6))))"
        ask.kept = "roll(reroll(trial(sum(roll(d2, 2))), [2]))"
        ask.crits = "sum(roll(again(deck, ['Hit']), 2).hit)"
        ask.wide = "roll(explode(d6, [5, 6]))"
        ask.chain = "size(roll(again(d6)))"
        ask.pairs = "count(sets(roll(again(d4, [4], 2), 2)).size >= 2)"
    """
    )
    pairs = icepool.d(4).explode_to_pool(2, [4], depth=2).keep_counts(">=", 2).unique().size()
    expected = {
        "it.skilled": 2 * (161 / 36 + 1.5),
        "it.open": 4.2,
        "it.kept": 3.25,
        "it.crits": 0.4,
        "it.wide": 5.25,
        "it.chain": 1.2,
        "it.pairs": float(pairs.mean()),
    }
    assert_right(designer, design + CARDS, method, expected)
    if method == "exact":
        assert [
            it["value"] for it in designer.figures(design + CARDS, "it.open.max", "it.chain.max")
        ] == [None, None]


@pytest.mark.parametrize(
    ("design", "said"),
    [
        (ODDS + 'ask.a = "count(roll(explode(d6), 3) >= 5)"', "An exploded die counts as one die"),
        (ODDS + 'ask.a = "deal(d6) > deal(d6)"', "All deals share one deck"),
        (
            PROCESS + 'players = 2\nstart.x = 0\nnext.x = "x + roll(d6)"\nuntil = "x > 9"',
            "Seats swap after every step",
        ),
    ],
)
def test_the_answer_says_which_way_a_rule_was_taken(designer, design, said):
    designer.write(
        design + '\n[analysis.plain]\nkind = "odds"\nask.b = "deal(d6) + sum(roll(again(d6), 2))"'
    )
    designer.build()
    first, plain = designer.read("build/games/game/index.html").split('id="plain"')
    assert any(said in line for line in first.split("<details")[0].splitlines())
    assert said not in plain


def test_a_state_cannot_change_a_deck(designer):
    design = (
        PROCESS
        + """start.silvers = 0
        next.silvers = "silvers + deal(deck).coins"
        reshuffle = "true"
        until = "silvers > 2"
        [components.deck]
        pieces = [{ coins = 1 }, { coins = 2, count = "silvers" }]
    """
    )
    assert 'use `kind = "game"`' in designer.errors(design)[0]
    warning = designer.run("eval", designer.write(design + "[params]\nsilvers = 0"), "1").err
    assert "analysis.it.start.silvers: `deck` reads the param `silvers`" in warning


def solution(designer, design, operations=25_000_000):
    spec = open_design(designer.write(design), None, {}).analyses["it"].specs[0][1]
    return ProcessSolution(spec.process(), 300_000, Budget(operations))


PIG = (
    PROCESS
    + """start = { bank = 0, pot = 0, turns = 0 }
    let.die = "roll(d6)"
    let.stop = "die != 1 and (pot + die >= 20 or bank + pot + die >= 100)"
    next.bank = "bank + pot + die if stop else bank"
    next.pot = "0 if die == 1 or stop else pot + die"
    next.turns = "turns + (die == 1 or stop)"
    until = "bank >= 100"
    ask.length = "turns"
"""
)


def test_a_name_that_only_adds_up_is_not_in_the_state(designer):
    solved = solution(designer, PIG)
    assert solved.chain.size < 2_000
    turns = solved.ask("length", True)
    # Neller and Presser give 12.637 turns for holding at 20.
    assert (round(turns.mean().number, 3), turns.min().number, turns.max().number) == (
        12.637,
        4,
        None,
    )


@pytest.mark.parametrize("until", ["at >= 6", "at >= 6 or at < -3"])
@pytest.mark.parametrize("gain", ["gold + die / 2 - 1", "gold if die == 1 else 2 + gold - die"])
def test_a_counter_gives_what_it_would_in_the_state(designer, monkeypatch, gain, until):
    design = (
        PROCESS
        + f"""start = {{ at = 0, gold = "roll(d2)" }}
        let.die = "roll(d4)"
        next.at = "at + die - {2 if "or" in until else 0}"
        next.gold = "{gain}"
        until = "{until}"
        given = "at != 7"
        ask.rich = "gold * at + roll(d2)"
    """
    )
    monkeypatch.setattr(ProcessSolution, "_is_small", lambda _: False)
    apart = solution(designer, design)
    assert apart.space.counters == ["gold"]
    monkeypatch.setattr(type(apart.process), "counters", lambda _: [])
    ours, plain = (it.ask("rich", True) for it in (apart, solution(designer, design)))
    for statistic in ("mean", "sd", "min", "max"):
        assert getattr(ours, statistic)().number == pytest.approx(
            getattr(plain, statistic)().number, abs=1e-9
        )
    assert ours.at_least(20).number == pytest.approx(plain.at_least(20).number, abs=1e-12)


def test_an_endless_track_is_solved_only_if_it_settles(designer):
    track = (
        PROCESS + 'start.x = 0\nnext.x = "{}"\nask.level = "x"\nask.home = "x == 0"\ntrials = 500'
    )
    level, most = designer.figures(
        track.format("max(0, x + (1 if roll(d6) >= 5 else -1))"), "it.level", "it.level.max"
    )
    assert (level["method"], level["value"], most["value"]) == (
        "numeric",
        pytest.approx(1, abs=1e-12),
        None,
    )
    # Half of all plays run away, though any part of the track that is cut off leads home.
    design = track.format("0 if x == 0 else x + (1 if roll(d3) > 1 else -1)").replace(
        "x = 0\n", "x = 1\n", 1
    )
    spec = open_design(designer.write(design), None, {}).analyses["it"].specs[0][1]
    with pytest.raises(OverBudget):
        ProcessSolution(spec.process(), 20_000, Budget(25_000_000))


def long_list(designer):
    rows = "".join(f"Card {n},{1 + n % 10}\n" for n in range(5_000))
    designer.write(f"name,cost\n{rows}", "designs/cards.csv")
    return '\n[components.cards]\nfile = "cards.csv"'


@pytest.mark.slow
def test_a_deck_with_too_many_states_is_seen_early(designer, monkeypatch):
    design = (
        PROCESS
        + 'trials = 500\nstart.total = 0\nnext.total = "total + deal(cards).cost"\nuntil = "total >= {}"'
    )
    explore, furthest = StateSpace.explore, []
    monkeypatch.setattr(
        StateSpace, "explore", lambda space, most: (furthest.append(most), explore(space, most))
    )
    assert (
        designer.figures(design.format(40) + long_list(designer), "it.steps")[0]["method"]
        == "simulated"
    )
    assert max(furthest) <= 2_000
    assert (
        designer.figures(design.format(22) + long_list(designer), "it.steps")[0]["method"]
        == "numeric"
    )


def test_a_sweep_over_a_long_list(designer):
    design = (
        ODDS
        + 'ask.ok = "count(deal(cards, hand).cost <= mana) >= 1"\nsweep = { hand = "1..5", mana = "1..9" }'
    )
    (found,) = designer.exact(design + long_list(designer), "it.ok(hand=4, mana=3)", "--jobs", 2)
    assert Fraction(found) == 1 - Fraction(math.comb(3_500, 4), math.comb(5_000, 4))


MODIFIERS = """
[components]
mods.pieces = [{ name = "Plus", value = 1, count = 2 }, { name = "Rolling", value = 1, rolls = true }, { name = "Zero", value = 0 }]
red.pieces = [{ name = "Blank", count = 2 }, { name = "Hit", hit = 1, count = 3 }, { name = "Crit", hit = 1, crit = 1 }]
"""


@BOTH
@pytest.mark.parametrize(
    ("ask", "mean"),
    [
        ("roll(explode(d6, d6 >= 5, 1))", 14 / 3),
        ("roll(reroll(d6, d6 <= 2))", 25 / 6),
        ("roll(reroll(d6, d6 <= roll(d2)))", (47 / 12 + 25 / 6) / 2),
        ("size(roll(again(reroll(d4, [1]), d4 >= 3, 1)))", 1 + 10 / 16),
        ("size(roll(again(mods, mods.rolls, 1)))", 5 / 4),
        ("size(roll(again(mods, only(mods, mods.rolls), 1)))", 5 / 4),
        ("size(roll(again(mods, piece(mods, 'Rolling'), 1)))", 5 / 4),
        ("size(roll(again(mods, roll(mods), 1)))", 1 + 6 / 16),
        ("sum(without(mods, [roll(mods)]).rolls)", 3 / 4),
        ("sum(join([roll(mods)], [roll(mods)]).rolls)", 1 / 2),
        ("size(roll(again(mods, [0, 1], 1)))", 2),
        ("roll(explode(red, red.crit == 1, 1)).hit", 7 / 9),
        ("roll(explode(red, only(red, red.crit), 1)).hit", 7 / 9),
    ],
)
def test_faces_are_chosen_by_a_condition_or_as_pieces(designer, method, ask, mean):
    assert_right(designer, ODDS + f'ask.it = "{ask}"' + MODIFIERS, method, {"it.it": mean})


@BOTH
def test_part_of_a_hand_is_shuffled_back_in(designer, method):
    design = (
        ODDS
        + """let.hand = "deal(deck, 3)"
        let.returned = "only(hand, hand.hit)"
        ask.hits = "sum(deal(join(without(deck, hand), returned), 1).hit)"
    """
    )
    assert_right(designer, design + CARDS, method, {"it.hits": (1 / 4 + 1 / 3) / 2})
