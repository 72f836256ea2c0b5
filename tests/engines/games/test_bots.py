"""The learner and the search: they play well, and never use what their seat has not seen."""

from dataclasses import replace

import numpy as np
import pytest

from balancebook.engines.games.bots import recall
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.program import events as ev
from balancebook.engines.games.program import registers as r
from support import ROOT, example_file
from support.whole_games.designs import example, game, results_of, with_any_weights

pytestmark = pytest.mark.slow


def moves(seating, path, seeds=range(40)):
    """What the bot takes at the end of a path of rolls, draws and choices."""
    found = []
    for seed in seeds:
        match = Match(seating, seed, is_scripted=True)
        for option in path:
            match.take(option)
        assert match.status == r.AT_CHOICE
        match.events.clear()
        match.take()
        found.append([it[3] for it in match.events if it[0] == ev.CHOSE][-1])
    return found


GUESS = "as seat(2):\n  choose guess from 1..3\n  if guess == {}: win\nas seat(1): win"
SECRETS = {
    "a card": ("draw from deck to seat(1).hand\n" + GUESS.format("sum(left.hand)"), "table.deck = {{ holds = '1..3', seen_by = 'nobody' }}\nplayer.hand.seen_by = '{}'"),
    "a die": ("add roll(d3) to seat(1).cup\n" + GUESS.format("sum(left.cup)"), "player.cup.seen_by = '{}'"),
    "a pick": ("as seat(1):\n  pick card from hand to down\n" + GUESS.format("sum(left.down)"), "player.hand = {{ holds = '1..3', seen_by = 'owner' }}\nplayer.down.seen_by = '{}'"),
    "a scratch name": ("draw from deck to seat(1).hand as card\n" + GUESS.format("card"), "table.deck = {{ holds = '1..3', seen_by = 'nobody' }}\nplayer.hand.seen_by = '{}'"),
    "a caller's scratch name": ("rule ask():\n  as seat(2):\n    choose guess from 1..3\n    said = guess\ndraw from deck to seat(1).hand as card\nask()\nas seat(1 + (said == card)): win", "table.said = 0\ntable.deck = {{ holds = '1..3', seen_by = 'nobody' }}\nplayer.hand.seen_by = '{}'"),
}  # fmt: skip


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_never_changes_a_move_and_the_same_in_the_open_does(designer, secret):
    rules, keys = SECRETS[secret]
    for seen_by, different in (("owner", 1), ("everyone", 3)):
        league = results_of(designer, game(rules, keys.format(seen_by))).league
        for bot in ("learner", "search"):
            seating = league.seating(["person", bot])
            assert len({tuple(moves(seating, [hidden])) for hidden in range(3)}) == different, (
                bot,
                seen_by,
            )


@pytest.mark.parametrize("bot", ["learner", "search"])
def test_a_choice_made_together_never_changes_a_move(designer, bot):
    rules = "together:\n  choose side from 1..3\n  shown = side\nas seat(1 + (seat(1).shown == seat(2).shown)): win"
    seating = results_of(designer, game(rules, "player.shown = 0")).league.seating(["person", bot])
    found = {tuple(moves(seating, [first])) for first in range(3)}
    assert len(found) == 1
    assert len(set(found.pop())) == 3


def test_search_by_itself_uses_a_card_that_it_was_shown(designer):
    rules = (
        "draw from deck to seat(1).hand\nshow seat(1).hand to seat(2)\ndraw from deck to aside\n"
        + GUESS.format("sum(left.hand)")
    )
    keys = "table = { deck = { holds = '1..3', seen_by = 'nobody' }, aside = { seen_by = 'nobody' } }\nplayer.hand.seen_by = 'owner'"
    seating = results_of(designer, game(rules, keys)).league.seating(["person", "search"])
    unguided = replace(seating, bots=[seating.bots[0], replace(seating.bots[1], is_guided=False)])
    assert [set(moves(unguided, [card, 0])) for card in range(3)] == [{1}, {2}, {3}]


@pytest.mark.parametrize(("name", "case"), [("courtship", 1), ("draft", 1), ("deck-builder", 0)])
def test_what_a_seat_recalls_is_true_and_accounts_for_every_piece(designer, name, case):
    designer.write((ROOT / "designs/kingdom.csv").read_bytes(), "designs/kingdom.csv")
    results = results_of(designer, example_file(name).read_text(encoding="utf-8"), case=case)
    program = results.program
    _, simulator = with_any_weights(program)
    seating = simulator.seating(["learner"] * program.seats)
    kinds, sure_of_hidden = len(program.kinds), 0
    for seed in range(4):
        match = Match(seating, seed)
        for _ in range(80):
            if match.status != r.AT_CHOICE:
                break
            for seat in range(1, program.seats + 1):
                unplaced = {}
                for number, pile in enumerate(program.piles):
                    at = recall.address_of_counts(
                        simulator.image.first_bot_cell, program, seat, number
                    )
                    sure, true = match.memory[at:][:kinds], match.memory[pile.address + 1 :][:kinds]
                    assert (sure >= 0).all()
                    assert (sure <= true).all()
                    lot = match.memory[at - recall.COUNTS + recall.LOT]
                    unplaced[lot] = unplaced.get(lot, 0) + true - sure
                    sure_of_hidden += (
                        pile.seat not in (0, seat) and pile.name == "hand" and sure.sum()
                    )
                for lot, pieces in unplaced.items():
                    assert np.array_equal(match.memory[lot + recall.COUNTS :][:kinds], pieces)
            match.take()
    assert sure_of_hidden


@pytest.mark.parametrize("name", ["pig", "bluff", "noughts", "keep-dice", "vote-market"])
def test_both_close_three_quarters_of_the_gap_to_best(designer, name):
    design = (
        example(name)
        .replace("target = 100", "target = 40")
        .replace("players =", "search_budget = 300\ntrials = 6000\nplayers =")
    )
    results = results_of(designer, design)

    def against_best(bot):
        if bot == "best" or results.is_one_side:
            return float(results.average_aim(bot))
        return float(results.league.pairing(bot, "best").aim)

    low, high = against_best("random"), against_best("best")
    assert min(against_best("learner"), against_best("search")) >= low + 0.75 * (high - low)


def test_in_the_auction_a_best_reply_gains_little_from_the_learner(designer):
    """Both may lose here, so two sound players with different habits can ruin each other."""
    results = results_of(designer, example("dollar-auction"))
    learner, random = (
        float(results.league.calculated_reply(it, "score")) - float(results.average_aim(it))
        for it in ("learner", "random")
    )
    assert learner < random / 10


def test_the_same_figures_on_any_number_of_cores(designer, monkeypatch, tmp_path):
    found = []
    for jobs in (1, 3):
        monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / str(jobs)))
        asked = (
            "kuhn.beats(bot='search', other='learner')",
            "kuhn.worth(choice='opening', option='Bet')",
        )
        found.append(
            designer.figures(
                example("bluff").replace("players =", "trials = 200\nplayers ="),
                *asked,
                "--jobs",
                jobs,
            )
        )
    assert found[0] == found[1]


def test_search_shuffles_a_rivals_ordered_pile_in_its_mind(designer):
    """The top card is a 1 two times in three. Taken in sorted order, it would always be the 2."""
    rules = """as seat(1):
  choose guess from 1..2
  gold = guess == left.stack[1]
  move 1 from left.stack to tray"""
    keys = """player = { stack = { holds = "[1, 1, 2]", ordered = true, seen_by = "owner" }, gold = 0 }
table.tray = {}
score = "gold"
aim = "lead"
trials = 200
search_budget = 200
bots = ["search"]"""
    (found,) = designer.figures(
        game(rules, keys), "g.picked(bot='search', choice='guess', option=1)"
    )
    assert found["value"] > 0.8
