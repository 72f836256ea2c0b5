"""Rules whose result is known by hand. Each leaves it in `pot`. A `|` starts a new line."""

import pytest

from balancebook.engines.games.play.narration import Narrator
from support.whole_games.small_game import played, program_of, small_game

MORE = """
table.dice = { holds = [2, 0, 7] }
table.best = { holds = "lowest(cards, 4)" }
[components.coins]
pieces = [{ value = 0.5 }]
[components.ranks]
pieces = [{ name = "Ace", value = 1 }, { value = 2 }, { value = 3 }, { name = "Jack", value = 4 }]
"""
DIGITS = "pot = 10 * pot +"


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        # A piece moves itself and not another of its value, though some pile holds plain numbers.
        ("as 1: pick c from market to tray where c.cost == 2|pot = sum(tray.cost)", 2),
        ("move only(market, market.cost == 2) from market to tray|pot = sum(tray.cost)", 2),
        ("add 3 to market|remove 3 from market|pot = sum(market.cost)", 11),
        ("remove only(d3, d3 == 3) from market|pot = sum(market.cost)", 10),
        # Order does not depend on what the rules happen to name first.
        (f"if pot: pot = roll(d6)|for n in dice: {DIGITS} n + 1", 138),
        (f"if pot: pot = piece(cards, 'Bow')|for c in best: {DIGITS} c.cost", 1244),
        (f"if pot: pot = roll(d6)|add ranks to tray|for c in tray: {DIGITS} c", 1234),
        (f"rule f(p): for n in p: {DIGITS} n|f([3, 1, 3, 2]); f(join(market.cost, dice))", 31320122447),
        (f"for n in [3, 1, 2] if pot == 0 else dice: {DIGITS} n", 312),
        # As in any other expression.
        ("pot = 7 + (0 < pot < 6 / pot)", 7),
        ("pot = sum(without(market, 3).cost) - sum(without(cards, 3).cost) + 1", 1),
        ("add 3 to market|pot = sum(without(market, 3).cost)", 11),
        ("pot = size(only(without(market, 'Bow'), market.cost > 1))", 2),
        ("pot = size(only(without(join(market, deck), 'Bow'), without(join(market, deck), 'Bow').cost > 1))", 5),
        ("pot = size(only(join(board, dice), join(board, dice) < 1))", 4),
        ("for c in market: pot += size(only(join(tray, c), join(tray, c).cost > 1))", 3),
        ("rule rival() = left|as 1: pot = size(only(rival().hand, rival().hand.cost > 1))", 3),
        (f"for g in sets(market): {DIGITS} g.total", 26),
        ("g = groups(market, 2)|pot = count(g.total == 4)", 4),
        ("for g in sets(market.suit): pot += g.size * g.size", 10),
        ("for g in sets(cards): pot += g.total|for g in sets(market): pot += g.total", 16),
        ("coin = roll(coins)|pot = coin * 4", 2),
        ("n = 40|add n + 2 to tray|pot = sum(tray)", 42),
        # What a player can see.
        ("as 1: draw 2 from deck to hand as got|as 2: choose pot from size(got)..size(got)", 2),
        ("as 1: theirs = left.hand; choose pot from size(theirs)..4", 4),
        ("as 1: show deck to me; move 'Axe' from deck to tray; choose pot from deck where pot > 1", 3),
        ("take turns:|  n = 5; choose pot from n..n|  if 'Axe' in hand: stop", 5),
    ],
)  # fmt: skip
def test_the_result(designer, rules, expected):
    keys, _, components = MORE.partition("[components")
    design = small_game(rules.replace("|", "\n"), keys) + f"[components{components}"
    program = program_of(designer.write(design))
    position = Narrator(program).position(played(program).memory)
    assert {name: held for _, name, held in position}["pot"] == str(expected)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("end", "The game is over. Score: 0."),
        ("as 1: win", "Player 1 wins. Score: 0."),
        ("if pot: lose", "Player 1 wins. Score: 0."),
        ("lose", "The game is lost. Score: 0."),
    ],
)
def test_the_last_line_of_a_game_for_one(designer, rules, expected):
    design = small_game(rules, 'score = "gold"').replace("players = 2", "players = 1")
    match = played(program_of(designer.write(design)))
    assert Narrator(match.program).result(match.ending, match.status) == expected


def test_the_best_play_table_has_one_row_whatever_the_order_of_draws(designer):
    rules = """as 1:
  draw 2 from deck to stash
  led = ''
  pick card from stash to tray
  if led == '': gold = card.cost"""
    design = small_game(rules, 'score = "gold"').replace('["random"]', '["random", "best"]')
    designer.write(design.replace("stash = {}", 'stash = { seen_by = "owner" }'))
    designer.build()
    pages = "\n".join(it.read_text(encoding="utf-8") for it in designer.root.glob("site/**/*.md"))
    rows = [it for it in pages.splitlines() if it.startswith("| Player 1 | Nothing yet. |")]
    assert len(rows) == 3
    assert sorted(it.split("|")[-2].strip() for it in rows) == ["0.17", "0.33", "0.33"]
