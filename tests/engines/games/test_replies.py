"""What a best reply gets, against published values and a search over every plan."""

from fractions import Fraction
from itertools import product

import pytest

from support.whole_games.designs import example, game, results_of, without_learning

pytestmark = pytest.mark.slow


def test_in_leduc_holdem_it_gets_the_published_exploitability_of_random_play(designer):
    """OpenSpiel gives 4.747222 as the two seats' gains together."""
    league = results_of(designer, without_learning(example("leduc"))).league
    assert float(league.calculated_reply("random", "score")) == pytest.approx(
        4.747222 / 2, abs=1e-6
    )
    assert float(league.calculated_reply("best", "score")) == pytest.approx(0, abs=1e-8)


def test_in_noughts_and_crosses_it_is_an_exact_fraction(designer):
    lines = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
    known = {}

    def share(board, own):
        if (board, own) not in known:
            winner = next(
                (board[a] for a, b, c in lines if board[a] == board[b] == board[c] != 0), 0
            )
            mover = 1 + (9 - board.count(0)) % 2
            after = (
                []
                if winner
                else [
                    share((*board[:n], mover, *board[n + 1 :]), own)
                    for n in range(9)
                    if not board[n]
                ]
            )
            if not after:
                known[board, own] = Fraction(winner == own) if winner else Fraction(1, 2)
            else:
                known[board, own] = max(after) if mover == own else sum(after) / len(after)
        return known[board, own]

    expected = (share((0,) * 9, 1) + share((0,) * 9, 2)) / 2
    asked = ("grid.best_reply(bot='random')", "grid.best_reply(bot='best')")
    assert designer.exact(without_learning(example("noughts")), *asked) == [str(expected), "1/2"]


@pytest.mark.parametrize("players", [2, 3, 4])
def test_it_cannot_see_what_the_others_choose_together(designer, players):
    """The lowest number that nobody else chose wins. The others never choose 2."""
    rules = "together:\n  choose n from 1..3\n  said = n"
    keys = """player.said = 0
score = "(count(everyone.said == said) == 1) * (4 - said)"
strategy.odd.n = ["3 if me == 1", "1 if me == 2"]"""

    def share(said, seat):
        scores = [(said.count(it) == 1) * (4 - it) for it in said]
        return Fraction(scores[seat] == max(scores), scores.count(max(scores)))

    def against(options, seat):
        return max(
            sum(share(it, seat) for it in plays) / len(plays)
            for own in (1, 2, 3)
            if (plays := list(product(*options[:seat], [own], *options[seat + 1 :])))
        )

    plans = {"random": [(1, 2, 3)] * players, "odd": [(3,), (1,), (1, 2, 3), (1, 2, 3)][:players]}
    found = designer.figures(
        game(rules, keys, players), *(f"g.best_reply(bot='{it}')" for it in plans)
    )
    expected = [
        sum(against(it, seat) for seat in range(players)) / players for it in plans.values()
    ]
    assert [it["value"] for it in found] == pytest.approx(expected, abs=1e-12)


def test_a_game_that_it_could_keep_going_is_worth_only_its_endings(designer):
    rules = 'take turns:\n  choose move:\n    "Wait":\n    "Strike":\n      if roll(d3) == 1: win\n      as left: win'
    keys = 'strategy.patient.move = ["Wait"]'
    found = designer.figures(
        game(rules, keys), "g.best_reply(bot='patient')", "g.best_reply(bot='random')"
    )
    assert [it["value"] for it in found] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("name", ["bluff", "pig", "learning/counter"])
def test_the_learners_chances_in_a_listed_game_are_those_that_it_plays_by(
    designer, hasty_learners, name
):
    """Followed through the graph, they give what its simulated games give."""
    from balancebook.engines.games.league import learned_policy
    from balancebook.engines.games.program.endings import aim_of
    from balancebook.engines.games.solving.flow import follow

    results = results_of(designer, example(name).replace("target = 100", "target = 20"))
    best, learner = results.best, results.league.learners.trained[0]
    policy = (
        learned_policy.in_tree(best.tree, learner)
        if best.tree
        else learned_policy.in_graph(best.graph, learner)
    )
    tops, bottoms = aim_of(best.graph.ending_rows, "win", 1)
    calculated = follow(best.graph, policy).visits[best.graph.endings] @ (tops / bottoms)
    simulator = results.league.simulator.with_bots({"learner": learner})
    tops, bottoms = aim_of(
        simulator.play([["learner"] * 2], results.league.arena.seeds(slice(0, 40_000)))[:, 0],
        "win",
        1,
    )
    assert (tops / bottoms).mean() == pytest.approx(calculated, abs=0.01)


def test_in_a_game_that_cannot_be_listed_a_learner_is_trained_to_it(designer):
    rules = "repeat 3:\n  together:\n    choose hand from 1..3\n    shown = hand\n  each player: points += (shown - left.shown) % 3 == 1"
    keys = """player = { shown = 0, points = 0 }
score = "points"
method = "simulate"
trials = 2000
strategy.rock.hand = ["1"]
bots = ["rock"{}]"""
    (found,) = designer.figures(
        game(rules, keys.replace("{}", ', "learner"')), "g.best_reply(bot='rock')"
    )
    assert found["method"] == "simulated"
    assert found["value"] > 0.95
    (found,) = designer.figures(game(rules, keys.replace("{}", "")), "g.best_reply(bot='rock')")
    assert found["value"] is None
