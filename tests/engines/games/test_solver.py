"""Best play and calculated figures, against proofs, published values, brute force and simulation."""

import random
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csgraph

from balancebook.engines.games import limits
from balancebook.engines.games.solving.listing.components import (
    CLOSED,
    SINGLE,
    SearchFrame,
    find_components,
)
from balancebook.engines.jit.records import blanks
from balancebook.engines.matrix import zero_sum
from support.intervals import RARELY, errors_off
from support.whole_games import designs as games
from support.whole_games.designs import game, without_learning


def example(name):
    return games.without_learning(games.example(name))


def values(designer, design, *expressions):
    return [it["value"] for it in designer.figures(design, *expressions)]


def reason(designer, design):
    (figure,) = designer.figures(design, "g.draw(bot='best')")
    assert figure["value"] is None
    return figure["reason"]


@pytest.mark.parametrize("seed", range(30))
def test_components_are_scipys_and_come_in_order(seed):
    size = 40
    links = sparse.random_array((size, size), density=0.04, rng=seed, format="csr")
    order, starts, shapes = (
        np.empty(size, np.int32),
        np.zeros(size + 1, np.int32),
        np.empty(size, np.int8),
    )
    edges = links.indptr.astype(np.int64), links.indices.astype(np.int32), links.data
    count = find_components(
        *edges,
        np.arange(size),
        order,
        starts,
        shapes,
        np.zeros(size, np.int32),
        blanks(SearchFrame, size),
    )
    expected, theirs = csgraph.connected_components(links, connection="strong")
    ours = np.repeat(np.arange(count), np.diff(starts[: count + 1]))[np.argsort(order)]
    assert count == expected == len(set(zip(ours, theirs, strict=True)))
    sources, targets = (ours[it] for it in links.nonzero())
    assert (sources >= targets).all()
    loops, leaves = set(sources[sources == targets]), set(sources[sources != targets])
    assert set(np.flatnonzero(shapes[:count] != SINGLE)) == loops
    assert set(np.flatnonzero(shapes[:count] == CLOSED)) == loops - leaves


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("hidden", [False, True])
def test_one_matrix_has_its_exact_value(designer, seed, hidden):
    """Chosen together it is a matrix, and chosen face down it is a linear program."""
    rng = random.Random(seed)
    rows, columns, spread = rng.randint(1, 6), rng.randint(1, 6), rng.choice([1, 2, 50])
    table = [[rng.randint(-spread, spread) for _ in range(columns)] for _ in range(rows)]
    keys = f"""aim = 'score'
player = {{ hand = {{ holds = '1..6' , seen_by = 'owner' }}, down = {{ seen_by = '{"owner" if hidden else "everyone"}' }} }}
score = "(3 - 2 * me) * pay[sum(seat(1).down)][sum(seat(2).down)]" """
    rules = f"{'each player' if hidden else 'together'}:\n  pick x from hand to down where x <= [{rows}, {columns}][me]"
    (found,) = values(
        designer,
        game(rules, keys, before=f"[params]\npay = {table}"),
        "g.score(bot='best', seat=1)",
    )
    mine, theirs = zero_sum.solve(table).chosen
    paid = sum(a * b * table[r][c] for r, a in enumerate(mine) for c, b in enumerate(theirs))
    assert found == pytest.approx(paid / sum(mine) / sum(theirs), abs=1e-9)


LEDUC = without_learning(example("leduc"))


def test_leduc_holdem_has_its_published_value(designer):
    assert values(designer, LEDUC, "g.score(bot='best', seat=1)") == pytest.approx(
        [-0.085606424078], abs=1e-9
    )


@pytest.mark.slow
def test_kuhn_poker_bluffs_as_kuhn_proved(designer):
    """The second player calls with a third of their Queens, and bluffs a third of their Jacks."""
    designer.write(example("bluff"))
    designer.build()
    table = designer.read("site/games/game.md")
    rows = [
        line.replace("&#40;", "(").replace("&#41;", ")").replace("&#37;", "%")
        for line in table.splitlines()
        if line.startswith("| Player 2")
    ]
    assert any("ueen" in it and "Fold (66" in it for it in rows)
    assert any("Jack" in it and "Check (66" in it for it in rows)


GUESS = """
each player:
  draw from deck to secret
  {peek}
  choose guess from 1..3
  if guess == sum(secret): win
  lose
"""


@pytest.mark.parametrize(
    ("peek", "chance"), [("", "1/3"), ("show secret to me", "1"), ("draw from deck to seen", "1/2")]
)
def test_one_player_uses_what_they_saw_and_nothing_else(designer, peek, chance):
    keys = "table = { deck = { holds = [1, 2, 3], seen_by = 'nobody' }, secret = { seen_by = 'nobody' }, seen = {} }"
    design = game(GUESS.format(peek=peek), keys, 1)
    assert designer.exact(design, "g.win(bot='best', seat=1)") == [chance]


def test_a_hidden_die_stays_hidden(designer):
    rules = "each player:\n  add roll(d6) to cup\n  choose guess from 1..6\n  if guess == sum(cup): win\n  lose"
    for seen_by, chance in (("nobody", "1/6"), ("owner", "1")):
        design = game(rules, f"player.cup = {{ seen_by = '{seen_by}' }}", 1)
        assert designer.exact(design, "g.win(bot='best', seat=1)") == [chance]


def test_three_players_each_play_for_their_own_score(designer):
    @cache
    def scores(pot, seat):
        if pot <= 0:
            return (Fraction(0),) * 3
        options = []
        for grab in (1, 2, 3):
            after = [scores(pot - grab - spilt, (seat + 1) % 3) for spilt in (1, 2)]
            options.append(
                tuple(
                    sum(it) / 2 + (n == seat) * (grab if grab < pot else -4)
                    for n, it in enumerate(zip(*after, strict=True))
                )
            )
        return max(options, key=lambda it: it[seat])

    rules = "take turns where pot > 0:\n  choose grab from 1..3\n  gold += grab if grab < pot else -4\n  pot -= grab + roll(d2)"
    design = game(rules, "aim = 'score'\nscore = 'gold'\ntable.pot = 14\nplayer.gold = 0", 3)
    assert designer.exact(design, *(f"g.score(bot='best', seat={n})" for n in (1, 2, 3))) == list(
        map(str, scores(14, 0))
    )


def test_a_matrix_inside_a_loop(designer):
    """Matching on 1 wins, matching on 2 goes again, and anything else loses or draws."""
    rules = """
repeat:
  together:
    choose side from 1..2
    shown = side
  a = seat(1).shown; b = seat(2).shown
  each player: shown = 0
  if a == 1 and b == 1:
    as seat(1): win
  if a != b or roll(d2) == 1:
    as seat(1 + (a != b)): win
"""
    # The matrix is [[1, 0], [0, (1 + v) / 2]], so v = (1 + v) / (3 + v).
    (found,) = values(designer, game(rules, "player.shown = 0"), "g.win(bot='best', seat=1)")
    assert found == pytest.approx(2**0.5 - 1, abs=1e-9)


DAWDLE = 'take turns:\n  choose move:\n    "Wait":\n    "Finish" if {who}: {ending}'


@pytest.mark.parametrize("players", [1, 2])
def test_best_does_not_stall_when_it_can_win(designer, players):
    design = game(
        DAWDLE.format(who="me == 1", ending="win"), "strategy.idle.move = ['Wait']", players
    )
    asked = (
        "g.win(bot='best', seat=1)",
        "g.game_length(bot='best')",
        "g.capped(bot='idle')",
        "g.win(bot='idle', seat=1)",
    )
    assert values(designer, design, *asked) == [1, 1, 1, 0]


def test_best_stalls_rather_than_lose_and_draws_rather_than_stall(designer):
    asked = ("g.capped(bot='best')", "g.draw(bot='best')")
    assert values(designer, game(DAWDLE.format(who="1", ending="as left: win")), *asked) == [1, 0]
    assert values(designer, game(DAWDLE.format(who="1", ending="end")), *asked) == [0, 1]


def test_a_rare_way_out_of_a_loop_is_followed(designer):
    rules = "take turns:\n  if roll(d10) + roll(d10) + roll(d10) == 3: win"
    win, length = values(
        designer, game(rules), "g.win(bot='random', seat=1)", "g.game_length(bot='random')"
    )
    assert (win, length) == pytest.approx((1000 / 1999, 1000), rel=1e-9)


def test_lengths_have_their_whole_spread(designer):
    geometric = game("take turns:\n  if roll(d6) == 6: win")
    assert values(designer, geometric, "g.game_length(bot='random').exactly(n=3)") == pytest.approx(
        [25 / 216]
    )
    # The numbers of noughts-and-crosses games that end on the fifth and the ninth move are well known.
    asked = (f"grid.game_length(bot='random').exactly(n={n})" for n in (5, 9))
    assert designer.exact(example("noughts"), *asked) == [
        str(Fraction(1440 * 24, 362880)),
        str(Fraction(127872, 362880)),
    ]


@pytest.mark.parametrize(
    ("design", "why"),
    [
        (game("take turns:\n  choose x from 1..2\n  if roll(d2) == x: win", "bots = ['best']", 3), "more than two play and positions come round again"),
        (game("together:\n  choose x from 1..2\n  gold = x", "bots = ['best']\naim = 'score'\nscore = 'gold'\nplayer.gold = 0"), "not always the other's loss and players choose together"),
        (game("take turns:\n  remove all from cup\n  add roll(d2) to cup\n  choose x from 1..2\n  if x == sum(cup): win", "bots = ['best']\ntable.cup = { seen_by = 'nobody' }"), "hidden and positions come round again"),
        (game("take turns:\n  choose x from 1..9\n  gold += x * roll(d100)\n  if gold > 99999: win", "bots = ['best']\nplayer.gold = 0"), "too large to solve"),
    ],
)  # fmt: skip
def test_best_is_undefined_with_the_reason(designer, design, why):
    assert why in reason(designer, design)


def test_a_game_far_too_large_is_never_explored(designer, monkeypatch):
    monkeypatch.setattr("balancebook.engines.games.league.solvability.explore", None)
    (figure,) = designer.figures(
        example("draft").replace('sweep.seats = "2..5"', "trials = 10").replace('"seats"', "3"),
        "draft.draw(bot='random')",
    )
    assert figure["method"] == "simulated"


def test_past_the_limit_auto_simulates_and_exact_refuses(designer, monkeypatch):
    monkeypatch.setattr(limits, "POSITIONS", 1_200)
    monkeypatch.setattr(limits, "MOST_POSITIONS", 3_600)
    noughts = example("noughts").replace("bots =", "seed = 99\nbots =")
    assert designer.figures(noughts, "grid.draw(bot='random')")[0]["method"] == "simulated"
    (error,) = designer.errors(noughts.replace("bots =", "method = 'exact'\nbots ="))
    assert "method: the game is too large to solve: the limit is 3,600 positions" in error


TEAMS = game(
    "repeat 2:\n  each player:\n    choose some kept from [1, 2]\n    gold += sum(kept) * roll(d2) % 4",
    "player.gold = 0\nscore = ['gold / 2', 'me % 3']\nteam = 'me % 2'\nask.rich = 'max(everyone.gold) > 3'\nask.total = 'sum(everyone.gold)'",
    3,
)


@pytest.mark.parametrize(
    ("design", "arguments"),
    [(example("pig"), ["--variant", "short"]), (example("bluff"), []), (example("vote-market"), []), (example("keep-dice"), []), (LEDUC, []), (TEAMS, [])],
    ids=["pig", "kuhn", "market", "dice", "leduc", "teams"],
)  # fmt: skip
def test_every_calculated_figure_agrees_with_simulation(designer, design, arguments):
    from balancebook.core.figure import value_of
    from balancebook.kinds.kind import Context, Request
    from balancebook.study.questions import open_design

    def figures(method):
        text = design.replace(
            "players =", f"method = '{method}'\ntrials = 5000\nplayers ="
        ).replace('"learner", "search", ', "")
        (analysis,) = open_design(
            designer.write(text), arguments[-1] if arguments else None, {}
        ).analyses.values()
        wanted = frozenset(
            analysis.kind.Spec.FIGURES.keys() - {"comeback", "leader_wins", "worth"}
            | {"rich", "total"}
        )
        found = analysis.kind.analyse(analysis.specs[0][1], Context("g", Request(wanted))).figures
        return {
            (name, place): value_of(cell)
            for name, it in found.items()
            for place, cell in it.cells.items()
        }

    calculated = figures("auto")
    estimates = {key: it for key, it in figures("simulate").items() if it.number is not None}
    for key, estimate in estimates.items():
        assert calculated[key].method != "simulated"
        assert abs(errors_off(float(estimate), estimate.ends, calculated[key].number)) < RARELY, key
    assert len(estimates) > 20


@pytest.mark.parametrize(
    "rules",
    [
        "add roll(d10, 20) to tray\n  choose x from 1..2\n  gold = count(tray >= 7 + x)",
        "dice = roll(d6, 20)\n  choose x from 1..2\n  dice = join(only(dice, dice > 2 * x), roll(d6, count(dice <= 2 * x)))\n  gold = count(dice >= 5)",
    ],
)  # fmt: skip
def test_a_roll_that_makes_a_game_too_large_is_named_without_listing_it(
    designer, monkeypatch, rules
):
    monkeypatch.setattr("balancebook.engines.games.league.solvability.explore", None)
    keys = "bots = ['best']\nscore = 'gold'\nplayer = { gold = 0, tray = {} }"
    assert "most come from what can be rolled in `" in reason(
        designer, game(f"as seat(1):\n  {rules}", keys, 1)
    )
