"""The story in players' words, and `say`."""

import os

import pytest

from balancebook.engines.games.bots.simple import RandomBot
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import events as ev
from balancebook.kinds.game.play.retelling import Retelling
from balancebook.study.questions import open_design
from support.whole_games.card_table import CardWriter
from support.whole_games.designs import game, with_says
from support.whole_games.game_writer import GameWriter
from support.whole_games.secret_writer import SecretWriter

CASES = int(os.environ.get("BALANCEBOOK_CASES", 12))
CARDS = """[components.cards]
pieces = [{ name = "Gold", cost = 2, count = 9, effect = "coins += 3" }]
[components.board]
grid = [3, 1]"""
KEYS = """table = { supply.holds = "cards", deck.holds = "cards", price = 1, disc = { per = "board", one_of = "players" } }
player = { hand.seen_by = "owner", discard = {}, coins = 0, turns = 0, points = 0, out = 0 }
score = "points"
"""


def spec_of(designer, text):
    design = open_design(designer.write(text), None, {})
    assert design.problems == []
    return next(iter(design.analyses.values())).specs[0][1]


def played(program, seed=0, moves=()):
    match = Match(Seating(Image(program), [RandomBot()] * program.seats, 60), seed)
    match.play_out(moves)
    return match


def story(designer, turn, seat=0, keys=""):
    """Of one turn by the first seat, which takes its first option."""
    rules = "take turns:\n" + "".join(f"  {line}\n" for line in turn.split("\n")) + "  end"
    spec = spec_of(designer, game(rules, KEYS + keys, before=CARDS))
    return " / ".join(Retelling(spec, played(spec.program), 0).lines(seat))


@pytest.mark.parametrize(
    ("turn", "seat", "told"),
    [
        ("turns += 1\npick buy from supply to discard", 2, "Player 1 buys Gold."),
        ("pick buy from supply to discard\ndo buy.effect", 1, "You buy Gold, and gain 3 coins."),
        ("draw 2 from deck to hand", 1, "You draw Gold ×2."),
        ("draw 2 from deck to hand", 2, "Player 1 draws 2 cards."),
        (
            "choose dare:\n  'Roll': left.coins -= roll(d1)",
            1,
            "You roll a 1. Player 2 loses 1 coin.",
        ),
        ("choose bid from 7..7: coins = bid", 2, "Player 1 bids 7."),
        ("choose cell from ['b1']: disc[cell] = me", 2, "Player 1 takes b1."),
        ("choose rival from others: rival.out = 1", 2, "Player 1 chooses you. You are out."),
        (
            "choose act:\n  'Invest': price += 4; points += 2",
            0,
            "Player 1 chooses Invest, and scores 2. The price rises to 5.",
        ),
        ("add roll(d1, 2) to discard", 1, "You roll 1 ×2."),
        ("may choose n from 1..2 where n > 2", 0, "Player 1 passes."),
    ],
)
def test_a_move_is_one_line_from_names_alone(designer, turn, seat, told):
    assert story(designer, turn, seat) == told


def test_a_choice_is_told_though_another_piece_of_its_name_follows(designer):
    turn = "choose attacker from cards\nchoose target from cards\nmove target from supply to left.discard"
    assert story(designer, turn).startswith(
        "Player 1 chooses Gold as the attacker, and targets Gold."
    )
    turn = "choose attacker from cards\ndraw from deck to hand"
    assert story(designer, turn) == "Player 1 chooses Gold as the attacker, and draws Gold."


def test_without_turns_a_draw_goes_with_the_move_that_follows_it(designer):
    rules = "each player:\n  draw from deck to hand\n  choose bid from 7..7\neach player: draw from deck to hand"
    spec = spec_of(designer, game(rules, KEYS, before=CARDS))
    assert Retelling(spec, played(spec.program), 0).lines(0) == [
        "Player 1 bids 7.",
        "Player 2 draws Gold, and bids 7.",
        "Player 1 draws Gold. Player 2 draws Gold.",
    ]


def test_labels_reword_a_name_or_hide_it(designer):
    turn = "pick card from supply to discard: coins += 2; price += 1"
    keys = 'labels = { card = "Hire a card", coins = "ducats", price = false }'
    assert story(designer, turn, 2, keys) == "Player 1 hires Gold, and gains 2 ducats."


@pytest.mark.parametrize(
    ("turn", "own", "other"),
    [
        (
            'say "{{ me }}: {{ 1 / 4 }}; {{ [1, 1, 2] }} # {{ none }}"',
            *["Player 1: 0.25; 1, 1 and 2 # nothing."] * 2,
        ),
        (
            'draw from deck to hand as c\nsay "It is {{ c }}."',
            "You draw Gold. It is Gold.",
            "Player 1 draws a card.",
        ),
        ('if sum(hand.cost) == 0: say "Poor."', "Poor.", ""),
        ('if sum(left.hand.cost) == 0: say "Poor."', "", ""),
        ('for k in 1..1:\n  if sum(hand.cost) > 0: next\n  say "Poor."', "Poor.", ""),
        (
            'pick c from supply to discard\nsay "{{ me }} digs up {{ c }}."',
            *["Player 1 digs up Gold."] * 2,
        ),
    ],
)
def test_a_line_is_said_only_to_those_who_could_know_it(designer, turn, own, other):
    assert [story(designer, turn, seat) for seat in (1, 2)] == [own, other]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("say hello", "`say` takes one line in quotes"),
        ('say "{{ coins"', "a `{{` is never closed"),
        ('say "{{ coinz }}"', "did you mean `coins`?"),
        ('say "{{ roll(d6) }}"', "roll"),
    ],
)
def test_mistakes_in_a_say(designer, line, error):
    (found,) = designer.errors(game(f"take turns:\n  {line}\n  end", KEYS, before=CARDS))
    assert error in found
    assert "game.toml:" in found


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
def test_a_say_changes_nothing_else(designer, case):
    text = [GameWriter(case), SecretWriter(case), CardWriter(case, 2, 12)][case % 3].design()
    plain = spec_of(designer, text)
    told = spec_of(designer, with_says(text))
    assert (told.program.code, told.program.memory) == (plain.program.code, plain.program.memory)
    assert told.canonical_rules == plain.canonical_rules
    assert told.story_program.said
    for seed in range(5):
        match = played(plain.program, seed)
        again = played(told.story_program, seed, match.driver.moves)
        moved = [[it[4:] for it in one.events if it[0] == ev.MOVED] for one in (match, again)]
        assert (again.status, again.driver.moves, moved[1]) == (
            match.status,
            match.driver.moves,
            moved[0],
        )


def test_a_say_in_an_effect_or_before_a_choice_changes_nothing(designer):
    rules = "as 1:\n  choose act:\n    'Sell':\n      SAY\n      pick c from hand to supply\n    'Buy':\n      pick c from supply to hand: do c.effect"
    plain = spec_of(designer, game(rules.replace("      SAY\n", ""), KEYS, before=CARDS))
    cards = CARDS.replace("coins += 3", "coins += 3; say 'Rich!'")
    told = spec_of(designer, game(rules.replace("SAY", "say 'Selling.'"), KEYS, before=cards))
    assert told.canonical_rules == plain.canonical_rules
    assert Retelling(told, played(told.program), 0).lines(1) == [
        "You buy Gold, and gain 3 coins. Rich!"
    ]
