"""Following each of the language's hints mends the mistake."""

import ast
import re
from pathlib import Path

import pytest

import balancebook

DESIGN = """
[params]
prices = {{ wood = 1, gold = 3 }}
list = [4, 5, 6]
{params}
[components]
cards.pieces = [{{ name = "Imp", cost = 1, count = 3 }}, {{ name = "Ogre", cost = 4, count = 2 }}]
none.pieces = [{{ name = "Ghost", count = {ghosts} }}]
[analysis.q]
kind = "odds"
let.hand = "deal(cards, 2)"
ask.it = "{ask}"
"""

# A mistake, part of its hint, and the expression once the hint is followed.
HINTS = [
    ("get(cards, 'Imp')", "write `piece(component, 'Name')`, and then a field such as `.cost`", "piece(cards, 'Imp').cost"),
    ("nth(cards, 1)", "sort it first, as in `nth(highest(pool, 3), 2)`, or write `piece(component, 'Name')`", "piece(cards, 'Imp').cost"),
    ("nth(hand.cost, 1)", "sort it first", "nth(highest(hand.cost, 3), 2)"),
    ("get(list, 1)", "write `nth(list, i)`", "nth(list, 1)"),
    ("get(3, 1)", "define one under `[params]`, as in `prices = { wood = 1, gold = 3 }`", "get(prices, 'wood')"),
    ("nth(prices, 1)", "write `get(table, key)`", "get(prices, 'wood')"),
    ("nth(3, 1)", "write the items in square brackets", "nth([3], 1)"),
    ("nth(list, 0)", "`nth` counts from 1", "nth(list, 1)"),
    ("get(prices, 'ore')", "add it, or give a default: `get(table, key, 0)`", "get(prices, 'ore', 0)"),
    ("prices + 1", "use `get(table, key)`", "get(prices, 'wood') + 1"),
    ("prices.wood", "write `get(table, 'wood')`", "get(prices, 'wood')"),
    ("sum(list.cost)", "only pieces do", "sum(cards.cost)"),
    ("piece(3, 'Imp')", "write `piece(component, 'Name')`", "piece(cards, 'Imp').cost"),
    ("piece(list, 9)", "write `nth(list, i)` for an item of a list", "nth(list, 1)"),
    ("piece(cards, 'Ipm').cost", "did you mean `Imp`?", "piece(cards, 'Imp').cost"),
    ("piece(hand, 'Imp').cost", "write `only(hand, hand == 'Name')`", "sum(only(hand, hand == 'Imp').cost)"),
    ("sum(only(roll(d6, 3), roll(d6, 3) > 2))", "name the pool with `let` and use it twice, as in `only(hand, hand.cost > 2)`", "size(only(hand, hand.cost > 2))"),
    ("roll(d6) + '2d6'", "roll it, as in `roll(card.damage)`", "roll(d6) + roll('2d6')"),
    ("size(without(hand, highest(hand.cost, 2) > 2))", "say which to keep, as in `only(hand, hand.cost <= 2)`", "size(only(hand, hand.cost <= 2))"),
    ("roll(reroll(explode(d6), d6 >= 5))", "give the faces themselves, as in `[5, 6]` or `only(d6, d6 >= 5)`", "roll(reroll(explode(d6), only(d6, d6 >= 5)))"),
    ("sum(sets(hand).total)", "read `.size`, or make sets of a field that holds numbers", "sum(sets(hand).size) + sum(sets(hand.cost).total)"),
    ("size(groups(list, 0))", "use 1 or more", "size(groups(list, 1))"),
    ("size(groups(d(60) ^ 3))", "give a size, as in `groups(pool, 2)`", "size(groups(d(60) ^ 3, 2))"),
    ("sum(hand.count)", "to count every piece, write `size(pool)`", "size(hand)"),
    ("hand.cost", "reduce it with `sum`, `count`, `min` or `max`", "sum(hand.cost)"),
    ("d6 + 1", "for one at random write `roll(d6)`; to add them all up, `sum`", "roll(d6) + sum(d6)"),
    ("sum(roll(d6, 2) + roll(d6, 2))", "sort them with `highest` or `lowest`, or `sum` each one first", "sum(highest(roll(d6, 2), 2) + highest(roll(d6, 2), 2))"),
    ("sum(list + [1, 2])", "take the same number from each", "sum(list + [1, 2, 3])"),
    ("1 in 3", "write `x in [1, 2]`", "1 in [3]"),
    ("'Imp' < 'Ogre'", "compare text with `==`, `!=` or `in`", "'Imp' == 'Ogre'"),
    ("'1' + 1", "check its spelling", "1 + 1"),
    ("6 / (roll(d2) - 1)", "guard it with `a if condition else b`", "6 / sum(hand.cost) if sum(hand.cost) else 0"),
    ("sum(roll(d6, 1.5))", "use `round`, `floor` or `ceil`", "sum(roll(d6, round(1.5)))"),
    ("sum(roll(d6, roll(d2) - 2))", "keep it at 0 or more with `max(n, 0)`", "sum(roll(d6, max(roll(d2) - 2, 0)))"),
    ("sum(highest(list, -1))", "use 0 or more", "sum(highest(list, 0))"),
    ("roll(d(0))", "use 1 or more", "roll(d(1))"),
    ("clamp(1, 3, 2)", "write `clamp(x, lo, hi)`", "clamp(1, 2, 3)"),
    ("roll(6)", "write `roll(d6, 2)`", "sum(roll(d6, 2))"),
    ("size(deal(cards, 4))", "deal fewer, or add pieces", "size(deal(cards, 3))"),
    ("roll(explode(d1))", "give the faces and a limit, as in `explode(d6, [6], 3)`", "roll(explode(d1, [1], 3))"),
    ("roll(explode(d6, [6], -1))", "use a limit of 0 or more", "roll(explode(d6, [6], 0))"),
    ("roll(explode(d6, [6], 999))", "leave the limit out", "roll(explode(d6, [6]))"),
    ("size(roll(again(d2), 9000))", "roll fewer dice", "size(roll(again(d2), 9))"),
    ("size(roll(again(d6, [6], 400), 20))", "lower the limit", "size(roll(again(d6, [6], 4), 20))"),
    ("sum(roll(reroll(again(d6), [1]), 3))", "write `roll(explode(d6), 3)`, or with `again` outermost, `roll(again(reroll(d6, [1])), 3)`", "sum(roll(again(reroll(d6, [1])), 3))"),
    ("sum(roll(trial(sum(hand.cost)), 2))", "write the roll itself inside it, as in `trial(sum(roll(d6, 3)))`", "sum(roll(trial(sum(deal(cards, 2).cost)), 2))"),
    ("'none' if roll(d2) == 1 else 2", "give text in every case, or ask whether it is so", "'none' if roll(d2) == 1 else '2'"),
    ("sum", "write `sum(pool)`", "sum(list)"),
    ("size(list, 2)", "write `size(pool)`", "size(list)"),
    ("filter(list)", "`without`", "size(without(list, 4))"),
    ("hand == Imp", "define it under `[params]`, or for text write `'Imp'`", "count(hand == 'Imp')"),
    ("sum(hand.cots)", "did you mean `cost`?", "sum(hand.cost)"),
    ("", "write a number or a formula", "1"),
    ("5% + 1", "inside an expression `%` is the remainder, so write 5% as 0.05", "0.05 + 1"),
    ("roll(d6) = 6", "write `==` to compare", "roll(d6) == 6"),
    ("list[1]", "write `nth(list, i)` or `get(table, key)`", "nth(list, 1)"),
    ("2d6", "write `*` to multiply, and `roll(d6, 2)` for 2d6", "sum(roll(d6, 2))"),
    ("1,5", "write decimals with a point, and lists in square brackets", "1.5"),
    ("1 & 1", "write `and`", "1 and 1"),
    ("1 | 1", "write `or`", "1 or 1"),
    ("!1", "write `not`, or `!=` for unequal", "not 1"),
    ("hand.cost(1)", "remove the brackets", "sum(hand.cost)"),
]  # fmt: skip
# Likewise for a param.
PARAM_HINTS = [
    ("roll(d6)", "roll and deal in the `let` of an `odds` or `process` analysis", "3"),
    ("0.5..2", "`round` its ends, or give the step: `0..1 by 0.25`", "0.5..2 by 0.5"),
    ("3..1", "put the smaller end first", "1..3"),
    ("1..3 by 0", "use a step above 0", "1..3 by 1"),
    ("1..1000000", "narrow it, or add `by`", "1..1000000 by 1000"),
    ("1..sqrt(2) by 0.1", "round it, as in `round(x * 100) / 100`", "1..round(sqrt(2) * 100) / 100 by 0.1"),
]  # fmt: skip


def design(ask="1", params="", ghosts=0):
    return DESIGN.format(ask=ask, params=params, ghosts=ghosts)


def assert_mended(designer, wrong, hint, right):
    assert hint in designer.errors(wrong)[0]
    assert designer.checked(right)["ok"]


@pytest.mark.parametrize(("wrong", "hint", "right"), HINTS, ids=[it[0] for it in HINTS])
def test_a_hint_in_an_ask(designer, wrong, hint, right):
    assert_mended(designer, design(wrong), hint, design(right))


@pytest.mark.parametrize(("wrong", "hint", "right"), PARAM_HINTS)
def test_a_hint_in_a_param(designer, wrong, hint, right):
    assert_mended(designer, design(params=f'p = "{wrong}"'), hint, design(params=f'p = "{right}"'))


BOARDS = """[components.squares]
grid = [2, 2]
[components.hexes]
grid = [3, 2]
shape = "hexes"
[components.towns]
pieces = [{ name = "Ash" }, { name = "Bay" }]
links = "routes"
[components.routes]
pieces = [{ a = "Ash", b = "Bay" }]
"""
BOARD_HINTS = [
    ("size(x for x in hand)", "write `sum(x.cost for x in hand if x.cost > 1)`, or use `count`, `min`, `max` or `mean`", "count(x.cost for x in hand)"),
    ("sum(x * y for x in list for y in list)", "put one inside the other, as in `sum(sum(… for y in b) for x in a)`", "sum(sum(x * y for y in list) for x in list)"),
    ("size(line('Ash', 'N'))", "use `neighbours(space)`, or give the board a `grid` or a `map`", "size(neighbours('Ash'))"),
    ("size(neighbours(7))", "give a space, or its name", "size(neighbours('Ash'))"),
    ("size(neighbours('a1'))", "say which, as in `piece(squares, 'a1')`", "size(neighbours(piece(squares, 'a1')))"),
    ("size(line(hexes, 'E'))", "name one of them", "size(line('c1', 'E'))"),
    ("turned('E', 1).dy", "take it from its board, as in `piece(directions(board), 'N')`", "turned(piece(directions(squares), 'E'), 1).dy"),
    ("size(directions(join(squares, hexes)))", "write `directions(board)`", "size(directions(hexes))"),
    ("distance('c1', 'c2', hexes, [1, 2])", "give a field of the board, such as `hexes.cost`", "distance('c1', 'c2', hexes, hexes.row)"),
    ("size(regions(hexes.row == 1))", "give those that meet it, as in `only(board, CONDITION)`", "size(regions(only(hexes, hexes.row == 1)))"),
    ("longest_path(towns)", 'give the board `links = "routes"`, or add components with `corners_of` and `edges_of`', "longest_path(routes)"),
    ("piece(directions(hexes), 'NE').dx", "write `step(space, direction)`", "step('c1', 'NE').column"),
]  # fmt: skip


@pytest.mark.parametrize(("wrong", "hint", "right"), BOARD_HINTS, ids=[it[0] for it in BOARD_HINTS])
def test_a_hint_about_a_board(designer, wrong, hint, right):
    assert_mended(designer, design(wrong) + BOARDS, hint, design(right) + BOARDS)


def test_no_board(designer):
    wrong = design("size(neighbours('Ash'))")
    assert_mended(
        designer, wrong, "give a component a `grid`, `links` or `neighbours`", wrong + BOARDS
    )


def test_nothing_to_roll(designer):
    ask = "roll(none) == 'Ghost'"
    assert_mended(designer, design(ask), "give a piece a `count` above 0", design(ask, ghosts=1))


def test_a_bad_name(designer):
    hint = "use letters, digits and `_`, start with a letter, and avoid words like `if` and `in`"
    assert_mended(designer, design(params="in = 1"), hint, design(params="inside = 1"))


def test_too_long_a_chain(designer):
    half = " + ".join(["1"] * 100)
    wrong, right = design(f"{half} + {half}"), design("half + half", f'half = "{half}"')
    assert_mended(designer, wrong, "move parts of it into params", right)


def test_a_list_of_choices_is_whole(designer):
    (error,) = designer.errors(
        '[analysis.t]\nkind = "territory"\nboard = { rows = 2, columns = 2 }\nzzz = 1'
    )
    assert "choose from" in error
    assert not re.search(r"and \d+ more", error + designer.errors(design("zzz(1)"))[0])


def hints_in(file):
    """The longest fixed part of each hint that the file raises."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        match node:
            case ast.Call(ast.Name("refuse"), [_, hint, *_]) | ast.Assign([ast.Name("hint")], hint):
                parts = [it.value for it in ast.walk(hint) if isinstance(it, ast.Constant)]
                yield from sorted((it for it in parts if isinstance(it, str)), key=len)[-1:]


def test_every_hint_in_the_language_is_followed():
    # The hints of `text_check` and `typecheck` are warnings, which have tests of their own.
    folder, tested = (
        Path(balancebook.__file__).parent / "language",
        Path(__file__).read_text(encoding="utf-8"),
    )
    files = [it for it in folder.rglob("*.py") if it.stem not in ("text_check", "typecheck")]
    hints = [hint for file in files for hint in hints_in(file)]
    assert len(hints) > 40
    assert [hint for hint in hints if hint not in tested] == []
