"""Boards, marks, lasting effects and roles: their finer points, their limits, and their mistakes.

In these tables a `|` starts a new line, and `#!` marks the line that is blamed.
"""

from fractions import Fraction

import pytest

from support.whole_games.designs import game

START = """[components]
board.grid = [3, 3]
clans.pieces = [{ name = "Red", life = 3 }, { name = "Blue", life = 5 }, { name = "Green", life = 4 }]
cards.pieces = [
  { name = "Imp", value = 1, health = 1, red = 2, blue = 3, count = 2 },
  { name = "Ox", value = 0, health = 3, effect = "EFFECT" },
]
[analysis.g]
kind = "game"
players = 3
bots = ["random"]
table.deck = { holds = "cards", ordered = true }
table.row = { ordered = true }
table.shrine = { active = "effect" }
table.parade = { active = "effect", ordered = true }
table.grave = {}
table.pot = 0
table.cubes = { per = "board", start = 0 }
table.kept = { one_of = "cards" }
table.digit = { one_of = "0..9" }
table.boss = { one_of = "players" }
player.gold = "me"
player.front = { marks = { hp = "this.health" }, active = "effect", most = 3 }
player.cage = { marks = { hp = 9, age = 1 } }
"""


def design(rules, effect="", keys=""):
    return f"{START.replace('EFFECT', effect)}{keys}\nrules = '''\n{rules.replace('|', chr(10))}\n'''\n"


# The rules, the Ox's effect, and what is then sure to be so.
CLAIMS = [
    ("move 'Ox' from deck to kept|pot = (not kept) + 2 * (kept and 1)", "", "pot == 2"),
    ("digit = 0|pot = (not digit) + 2 * (1 if digit else 0)", "", "pot == 2"),
    ("boss = seat(2)|boss.gold += 5|boss = none|pot = boss == none", "", "pot == 1 and seat(2).gold == 7"),
    ("as seat(1):|  draw from deck to front as c|  c.hp = 7|  move c to cage|  pot = c.hp + c.age", "", "pot == 8"),
    ("as seat(1):|  draw from deck to cage as c|  move c to front|  c.age = 5|  pot = c.hp + c.age", "", "pot == 9"),
    ("as seat(2):|  add ['Imp', 'Imp'] to front|  for a in front: pot += count(a is b for b in front)", "", "pot == 2"),
    ("as seat(2):|  draw from deck to front as c|  pot = owner(c)|  move c to grave|  pot += not owner(c)", "", "pot == 3"),
    ("add ['Ox', 'Imp'] to row|add 'Imp' to bottom of row|for c in row: pot = 10 * pot + c.health", "", "pot == 311"),
    ("pot = sum(piece(cards, 'Imp')[clan] for clan in clans if clan != 'Green')", "", "pot == 5"),
    ("each player by highest gold % 2: pot = 10 * pot + me", "", "pot == 132"),
    ("take turns by lowest gold where pot < 1000: pot = 10 * pot + me; gold = -me", "", "pot == 1233"),
    ("eliminate seat(2)|as seat(1): pot = left + 10 * size(others)", "", "pot == 13 and seat(2).eliminated"),
    ("each player: add 'Ox' to front|as seat(2): announce bell", "when bell: pot = 10 * pot + me", "pot == 231"),
    ("add 'Ox' to shrine|add 'Ox' to seat(1).front|as seat(3): announce bell", "when bell: pot = 10 * pot + me", "pot == 31"),
    ("each player: add 'Ox' to front|as seat(1): announce bell", "when bell: pot += 1; move all from left.front to grave", "pot == 2"),
    ("rule f(n) = n|each player: add 'Ox' to front|as seat(2): pot = f(10)", "adjust f(n) by n * me if actor != me", "pot == 50"),
    ("add 'Ox' to shrine|announce bell", "when bell: pot += 1", "pot == 1"),
    ("add ['Ox', 'Ox', 'Imp'] to parade|announce bell", "when bell: pot += 1; shuffle parade", "pot == 2"),
    ("each player where me > 1 by highest me: pot = 10 * pot + me", "", "pot == 32"),
    ("n = 5|pot = sum(6 // k + n for k in [2, 0, 3] if k) + n", "", "pot == 20"),
    ("n = 5|pot = sum(step(at, 'S').row + n for at in line('a3', 'S') if at.row > 1) + n", "", "pot == 11"),
    ("cubes['B2'] = 4", "", "cubes['b2'] == 4"),
]  # fmt: skip


@pytest.mark.parametrize(("rules", "effect", "claim"), CLAIMS, ids=[it[0] for it in CLAIMS])
def test_what_the_rules_mean(designer, rules, effect, claim):
    assert designer.exact(
        design(rules, effect, f'ask.holds = "{claim}"'), "g.holds(bot='random')"
    ) == ["1"]


# The rules, the message with its hint, and then the text to replace and what the hint puts in its place.
MISTAKES = [
    ("pot = cubes[step('a1', 'S')] #!", "`none`", "'S'", "'N'"),
    ("pot = boss.gold #!", "this is `none`; test it first", "pot =", "if boss: pot ="),
    ("cubes = 1 #!", "for all of them `cubes[board] = …`", "cubes", "cubes[board]"),
    ("cubes['z9'] = 1 #!", "z9", "z9", "a1"),
    ("pot = size(line('a1', 'NE')) #!", "use 'N', 'E', 'S' or 'W'", "NE", "N"),
    ("draw from bottom of grave to row #!", "`grave` has no order, and so no bottom", "grave to row", "deck to row"),
    ("pot = size(top(grave, 1)) #!", "this has no order, and so no top", "grave", "row"),
    ("pot = row[1].health #!", "`row` has no piece at place 1; places count from 1 at the top; test its `size`", "pot =", "if size(row): pot ="),
    ("draw 2 from deck to kept #!", "`kept` holds one piece; move one", "2 ", ""),
    ("repeat 4: add 'Imp' to seat(1).front #!", "`front` holds at most 3; raise its `most`, or test its `size`", "add", "if size(seat(1).front) < 3: add"),
    ("draw from deck to grave as c|pot = c.hp #!", "this piece has no mark `hp`", "grave", "seat(1).front"),
    ("draw from deck to seat(1).front as c|c.health = 1 #!", "a piece's fields never change", "health", "hp"),
    ("draw from deck to grave as c|move c to row #!", "say which pile, with `from`", "c to", "c from grave to"),
    ("as seat(1): choose n from 0..deck[1].health #!", "", "as seat(1): choose n from 0..deck[1].health", "as seat(1): choose n from 0..size(deck)"),
    ("pot = size(regions(cubes > 0)) #!", "as in `only(board, CONDITION)`", "cubes > 0", "only(board, cubes > 0)"),
    ("for at in board: pot += at.cubes #!", "write `cubes[piece]`", "at.cubes", "cubes[at]"),
    ("win seat(2) #!", "for another player `as seat(2): win`", "win seat(2)", "as seat(2): win"),
    ("when bell: pot = 1 #!", "`when` belongs to a piece", "when bell: ", ""),
    ("pot = seat(1).role.life #!", 'deal each player one with `roles = "COMPONENT"`', "role.life", "gold"),
]  # fmt: skip


@pytest.mark.parametrize(
    ("rules", "message", "old", "new"), MISTAKES, ids=[it[0] for it in MISTAKES]
)
def test_a_mistake(designer, rules, message, old, new):
    (line,) = (n for n, it in enumerate(design(rules).splitlines(), 1) if "#!" in it)
    (error,) = designer.errors(design(rules))
    assert error.startswith(f"designs/game.toml:{line}: analysis.g.")
    assert message in error
    designer.checked(design(rules.replace(old, new)))


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        ("when bel: pot = 1", "did you mean `bell`?"),
        ("when bell(a, b): pot = a + b", "bell"),
        ("adjust f(n) by f(n)", "itself"),
        ("adjust g(n) by 1", "`g`"),
    ],
)
def test_a_mistake_in_a_lasting_effect_is_blamed_on_its_piece(designer, effect, message):
    (error,) = designer.errors(
        design("rule f(n) = n|add 'Ox' to shrine|as seat(1): announce bell(f(1))", effect)
    )
    assert error.startswith("designs/game.toml:6: ")
    assert message in error


@pytest.mark.parametrize(
    ("rules", "message", "old", "new"),
    [
        (
            "pot = size(only(board, distance('a1', board) < 2))",
            "give it `board.name`",
            "board)",
            "board.name)",
        ),
        (
            "as seat(1): choose p from players: p.gold += 1",
            "write `everyone` or `others`",
            "players",
            "others",
        ),
    ],
)
def test_one_thing_that_is_meant_as_a_pool_draws_a_warning(designer, rules, message, old, new):
    designer.write(design(rules))
    assert message in designer.run("check").err
    designer.write(design(rules.replace(old, new)))
    assert message not in designer.run("check").err


def test_a_roles_power_in_another_field_draws_a_warning(designer):
    text = design("announce bell", keys="roles = 'clans'")
    designer.write(text.replace("life = 3", "power = 'when bell: gold += 1'"))
    assert (
        "the `power` of `Red` is never in force; a role's power goes in `effect`"
        in designer.run("check").err
    )


def test_a_designs_own_actor_hides_the_built_in_one(designer):
    text = design(
        "as seat(2): add 'Ox' to front; announce bell",
        "when my bell: pot = actor",
        "table.actor = 5\nask.it = 'pot'",
    )
    assert designer.exact(text, "g.it(bot='random')") == ["5"]


def test_one_who_is_out_keeps_an_adjusted_score(designer):
    text = design(
        "rule fame() = 1|each player: add 'Ox' to front|eliminate seat(1)",
        "adjust fame() by 10",
        "score = 'fame()'",
    )
    assert designer.exact(text, *(f"g.score(bot='random', seat={it})" for it in (1, 2))) == [
        "31",
        "21",
    ]


def test_a_loop_of_triggers_is_told_with_its_story(designer):
    (error,) = designer.errors(
        design("add 'Ox' to seat(2).front|announce bell", "when bell: gold += 1; announce bell")
    )
    assert error.startswith("designs/game.toml:6: ")
    assert (
        "rules are nested 50 deep; see that a rule, an effect or a `when` does not set itself off"
        in error
    )
    assert "Ox acts for Player 2 (bell). Player 2's gold: " in error


def test_those_who_go_out_first_place_last(designer):
    keys = "roles = 'clans'\nscore = 'role.life'"
    rules = (
        "each player where role == 'Blue': eliminate|each player where role == 'Green': eliminate"
    )
    beats = "g.role_beats(bot='random', role='{}', other='{}')"
    found = designer.exact(
        design(rules, keys=keys),
        beats.format("Green", "Blue"),
        beats.format("Green", "Red"),
        "g.role_share(bot='random', role='Red')",
    )
    assert found == ["1", "0", "1"]


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_role_with_two_copies_in_a_game_of_luck(designer, method):
    """A Bear is level with a Cub when its die is one lower."""
    roles = "components.kin.pieces = [{ name = 'Bear', size = 1 }, { name = 'Cub', size = 0, count = 2 }]"
    keys = f"roles = 'kin'\nplayer.n = 0\nscore = 'n'\nbots = ['random']\nmethod = '{method}'"
    asked = {
        "role_share(bot='random', role='Bear')": Fraction(7, 8),
        "role_share(bot='random', role='Cub')": Fraction(5, 16),
        "role_beats(bot='random', role='Cub', other='Bear')": Fraction(1, 8),
        "role_beats(bot='random', role='Cub', other='Cub')": Fraction(1, 2),
    }
    found = designer.figures(
        game("each player: n = roll(d2) + role.size", keys, 2, roles), *(f"g.{it}" for it in asked)
    )
    for figure, expected in zip(found, asked.values(), strict=True):
        low, high = figure["interval"] or (figure["value"],) * 2
        assert high - low < 0.03
        assert abs(figure["value"] - expected) <= high - low


def test_a_board_of_2500_spaces(designer):
    rules = "each player:\n  choose at from board where distance(at, 'a1') == 98\n  cubes[region(at, board)] += me"
    keys = "table.cubes = { per = 'board', start = 0 }\nask.all = 'sum(cubes)'\nbots = ['random']"
    assert designer.exact(
        game(rules, keys, 2, "components.board.grid = [50, 50]"), "g.all(bot='random')"
    ) == ["7500"]


@pytest.mark.slow
def test_200_marked_pieces_of_1000_with_effects(designer):
    cards = (
        f'{{ name = "Card {n}", effect = "when bell(k): this.hp += k + {n}\\nadjust worth() by {n % 7}" }}'
        for n in range(1_000)
    )
    rules = "rule worth() = 0\nas seat(1):\n  add only(cards, cards.name in deck) to front\n  announce bell(1)"
    first = ", ".join(f"'Card {n}'" for n in range(800, 1_000))
    keys = (
        f'table.deck.holds = "only(cards, cards.name in [{first}])"\nbots = ["random"]\nmethod = "simulate"\ntrials = 3\n'
        "player.front = { marks.hp = 0, active = 'effect', most = 200 }\nscore = 'sum(front.hp) + worth()'"
    )
    before = f"components.cards.pieces = [{', '.join(cards)}]"
    (found,) = designer.figures(game(rules, keys, 1, before), "g.score(bot='random', seat=1)")
    assert found["value"] == sum(1 + n + n % 7 for n in range(800, 1_000))
