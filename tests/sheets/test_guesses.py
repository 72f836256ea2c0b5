"""Each guess about a file puts in doubt the goals that it could change, and its advice settles it."""

import pytest

DECK = '[components.deck]\nfile = "t.csv"\n'
CHART = '[analysis.m]\nkind = "matchups"\nfile = "t.csv"\n'
TABLE = '[analysis.m]\nkind = "matrix"\nfile = "t.csv"\n'
PAIRS = CHART + 'columns = { mine = "A", theirs = "B", result = "Share" }\n'
SIZE, ASH, VALUE = "size(deck)", "m.average(option='Ash')", "m.value(player='Row')"
GRID = ",Ash,Birch,Cedar\nAsh,5,6,3\nBirch,4,5,8\nCedar,7,2,5\n"
NAMELESS = "where = \"name != ''\""

# The file, the design, a figure, and its value after each piece of advice.
# Advice is a line that the warning gives for the design, or a replacement in the file.
GUESSES = {
    "copies": ("Name,Cards\nA,3\nB,1\n", DECK, SIZE, {'columns.count = "Cards"': 4, 'columns.cards = "Cards"': 2}),
    "two counts": ("Name,In deck,Card count\nA,3,5\nB,1,5\n", DECK, SIZE, {'columns.count = "In deck"': 4}),
    "side table": ("Name,Cost,,Type,Count\nA,1,,Imp,8\nB,3,,Bat,3\nC,2\n", DECK, SIZE,
                   {'columns.count = "Count"': 12, 'columns.beside = "Count"': 3}),
    "misspelt": ("Name,Cuont\nA,3\nB,1\n", DECK, SIZE, {("Cuont", "Count"): 4, 'columns.cuont = "Cuont"': 2}),
    "no header": ("Imp,Demon\nBat,Beast\n", DECK, SIZE, {'header = ["name", "type"]': 2, 'columns.name = "Imp"': 1}),
    "odd count": ("Name,Qty\nA,3\nB,lots\nC,1\n", DECK, SIZE, {("lots", "9"): 13}),
    "lone row": ("Name,Cost,Qty\nA,1,7\nJoker\nB,2,3\n", DECK, "size(deck) + sum(deck.cost)",
                 {'set."Joker" = {}': 24, "where = \"name != 'Joker'\"": 23}),
    "no names": ("Type,Cost,Power\nImp,1,7\nSpells\nBolt,2,3\n", DECK, SIZE,
                 {'set."Spells" = {}': 3, "where = \"type != 'Spells'\"": 2}),
    "unfinished": ("Name,Gold,Wood,Ore,Rarity\nA,1,0,0,C\n,,,,C\nB,0,2,1,R\n,,,,R\n,,,,R\n,,,,R\n", DECK, SIZE,
                   {'set."" = {}': 6, NAMELESS: 2}),
    "coded slots": ("Code,Name,Gold,Wood,Ore,Text,Rarity\nC1,A,1,0,0,a,C\nC2,,,,,,C\nC3,B,0,2,1,b,R\n", DECK, SIZE,
                    {'set."" = {}': 3, NAMELESS: 2}),
    "numbered slots": ("Id,Name,Gold,Wood\n1,A,1,0\n7,,,\n3,B,0,2\n", DECK, SIZE, {'set."" = {}': 3, NAMELESS: 2}),
    "nameless lands": ("Name,Type,Power\n,Land,\n,Land,\nHero,Unit,5\n", DECK, SIZE, {'set."" = {}': 3, NAMELESS: 1}),
    "nameless total": ("Name,Cost,Qty\nA,1,7\nB,2,3\n,3,10\nC,1,1\n", DECK, SIZE, {'set."" = {}': 21, NAMELESS: 11}),
    "run on twice": ("Name,Cost,Text,Lore\nA,1,Draw,Old\n,,a card,and wise\nB,2,Hit,New\n", DECK, "count(deck.text == 'Hit')",
                     {("Draw,Old\n,,a card,and wise", "Draw a card,Old and wise"): 1}),
    "run on last": ("Name,Cost,Text\nA,1,Hit\nB,2,Hit\n,,and run\n", DECK, "count(deck.text == 'Hit')",
                    {("\n,,and", " and"): 1}),
    "comma": ("Name,Cost,Text\nA,1,Hit, then run\nB,2,Hit\n", DECK, "count(deck.text == 'Hit')",
              {("Hit, then run", '"Hit, then run"'): 1, ("Text", "Text,Remark"): 2}),
    "error": ("Name,Type\nA,Land\nB,#N/A\n", DECK, "count(deck.type == 'Land')",
              {'blank = ["#N/A"]': 1, ("#N/A", "Land"): 2}),
    "blank": ("Name,Cost\nA,1\nB,\nC,3\n", DECK, "sum(deck.cost)", {"blank_is = 0": 4, ("B,", "B,2"): 6}),
    "zeros": (",Ash,Birch,Cedar\nAsh,0,6,3\nBirch,0,0,8\nCedar,0,0,0\n", CHART, ASH, {"blank = [0]": 0.45}),
    "slip": (",Cedar,Brich,Ash\nAsh,3,6,5\nBirch,8,5,4\nCedar,5,2,7\n", CHART, ASH, {("Brich", "Birch"): 0.45}),
    "no row": (",Ash,Birch,Fun\nAsh,5,6,1\nBirch,4,5,2\n", CHART, ASH, {("Fun", "Notes"): 0.6, ("5,2\n", "5,2\nFun\n"): 0.35}),
    "no column": (GRID + "Elm,5,5,5\n", CHART, ASH, {("Elm,5,5,5\n", ""): 0.45}),
    "mirrors": ("Ash,6,5,3\nBirch,5,4,8\nCedar,2,7,5\n", CHART, ASH, {("Ash,6", ",Birch,Ash,Cedar\nAsh,6"): 0.45}),
    "corner": ("Column beats row" + GRID, CHART, ASH, {'winner = "column"': 0.55, 'winner = "row"': 0.45}),
    "draws": ("A,B,Share,Draws\nAsh,Birch,60%,2\n", PAIRS, ASH, {("Draws", "Notes"): 0.6}),
    "used once": ("A,B,Share\nAsh,Birch,6\nAsh,Cedar,3\nBirch,Cedar,8\nCedar,Brich,2\n", PAIRS, ASH,
                  {("Brich", "Birch"): 0.45, ("Brich,2\n", "Brich,2\nBrich,Brich,\n"): 1.4 / 3}),
    "division": (",a,b\nx,3/3,4/1\ny,1/2,1/4\n", TABLE, VALUE, {("3/3", "=3/3"): 1}),
    "dash": (",a,b\nx,-,2\ny,2,-\n", TABLE, VALUE, {"blank_is = 0": 1, ("-", "0"): 1}),
    "first row": ("Bid,1,2,3\nx,4,5,6\ny,0,0,9\n", TABLE, VALUE,
                  {'columns = ["1", "2", "3"]': 4, 'rows = ["Bid", "x", "y"]': 4}),
    "first column": ("a,b,c\n3,4,5\n1,0,0\n", TABLE, VALUE, {'columns.name = "a"': 4, 'columns = ["a", "b", "c"]': 3}),
    "last row": (",a,b\nx,1,2\ny,0,1\nBest,5,7\n", TABLE, VALUE, {'rows = ["x", "y", "Best"]': 5, 'rows = ["x", "y"]': 1}),
    "last column": (",a,b,Worst\nx,3,4,1\ny,2,2,0\n", TABLE, VALUE,
                    {'columns = ["a", "b", "Worst"]': 1, 'columns = ["a", "b"]': 3}),
    "lone option": (",a,b\nx,1,2\nPasses\ny,0,1\n", TABLE, VALUE, {'rows = ["x", "y"]': 1}),
}  # fmt: skip


def judged(designer, text, design, figure):
    """The goal on a figure, and the warnings."""
    designer.write(text, "designs/t.csv")
    designer.write(f'{design}\n[goal.g]\nvalue = "{figure}"\nmin = -99')
    done = designer.run("check", "--json")
    assert done.status == 0, done.err
    return done.json["games"][0]["goals"][0], done.err


@pytest.mark.parametrize("name", GUESSES)
def test_a_guess_leaves_a_goal_in_doubt_until_it_is_settled(designer, name):
    text, design, figure, settlements = GUESSES[name]
    goal, warnings = judged(designer, text, design, figure)
    assert goal["status"] == "inconclusive"
    for advice, value in settlements.items():
        if isinstance(advice, str):
            assert f"`{advice}`" in warnings
            goal, left = judged(designer, text, design + advice, figure)
        else:
            goal, left = judged(designer, text.replace(*advice), design, figure)
        assert (goal["status"], goal["value"], left) == ("met", pytest.approx(value), "")


BESIDE_THE_POINT = {
    "another column": ("Name,Cost,Power\nA,1,1\nB,,2\nC,3,4\n", DECK + '[params]\nc = "sum(deck.cost)"', "sum(deck.power)"),
    "a remark": ("Name,Text,Cost\nA,Hit,1,too cheap\nB,Run,2\n", DECK, "count(deck.text == 'Hit')"),
    "one of each": ("Name,Num\nA,1\nB,1\n", DECK, SIZE),
    "a field like name": ("Fame,Cost\n1,2\n3,4\n", DECK, "sum(deck.cost)"),
    "a field like count": ("Name,Mount\nA,2\nB,4\n", DECK, "sum(deck.mount)"),
    "one pairing": (GRID + "Elm,5,5,5\n", CHART, "m.result(mine='Ash', theirs='Birch')"),
}  # fmt: skip


@pytest.mark.parametrize("name", BESIDE_THE_POINT)
def test_a_guess_that_cannot_change_a_goal_only_warns(designer, name):
    goal, warnings = judged(designer, *BESIDE_THE_POINT[name])
    assert goal["status"] == "met"
    assert warnings.startswith("warning: designs/t.csv:")


NO_GUESS = {
    **{heading: (f"Name,{heading}\nA,3\nB,1\n", DECK, SIZE, 4)
       for heading in ("Card count", "Number of cards", "# of cards", "In deck", "No. of tiles")},
    "the surer count": ("Name,Qty,Card count\nA,3,9\nB,1,9\n", DECK, SIZE, 4),
    "cards to draw": ("Name,Cards\nA,3\nB,1\n", DECK, "piece(deck, 'A').cards", 3),
    "a zero": ("Name,Cost,Type\nA,1,x\nB,,x\nC,0,x\n", DECK, "sum(deck.cost)", 1),
    "many blanks": ("Name,Cost,Type\nA,2,x\nB,,x\nC,,x\nD,,x\n", DECK, "sum(deck.cost)", 2),
    "spells": ("Name,Type,Life\nA,Imp,2\nB,Spell,\nC,Imp,3\nD,Spell,\nE,Bat,1\n", DECK, "sum(deck.life)", 6),
    "an unread blank": ("Name,Cost,Type\nA,1,x\nB,,x\nC,3,x\n", DECK, SIZE, 3),
    "a blank that is set": ("Name,Cost\nA,1\nB,\nC,3\n", DECK + "set.B.cost = 2", "sum(deck.cost)", 6),
    "a blank left out": ("Name,Cost\nA,1\nB,\nC,3\n", DECK + "where = \"name != 'B'\"", "sum(deck.cost)", 4),
    "blanks left out": ("Name,Cost\nA,1\nB,\nC,3\n", DECK + "where = \"cost != ''\"", "mean(deck.cost)", 2),
    "a count left out": ("Name,Qty\nA,3\nB,lots\nC,1\n", DECK + "where = \"name != 'B'\"", SIZE, 4),
    "a row left out": ("Name,Type,Qty\nA,Imp,7\nJoker\nB,Imp,3\n", DECK + "where = \"type == 'Imp'\"", SIZE, 10),
    "an unread run-on": ("Name,Cost,Text\nA,1,Hit\n,,and run\nB,2,Hit\n", DECK, "sum(deck.cost)", 3),
    "an error looked for": ("Name,Cost\nA,1\nB,#N/A\n", DECK + "where = \"cost != '#N/A'\"", "sum(deck.cost)", 1),
    "sections by type": ("Name,Type,Cost\n,Beasts,\nA,Beast,1\n,Spell,\nB,Spell,2\nC,Spell,2\n", DECK, "count(deck.type == 'Spell')", 2),
    "number cards": ("Name,Value,Text,Suit,Art\n,1,,,\n,2,,,\nDragon,25,Wins,Red,Kim\n", DECK, "sum(deck)", 28),
    "sparse ones": ("Name,Fly,Swim,Dig\nBat,1,,1\nEel,,1,1\nDucks,1,1,\nMole,,,1\n", DECK, SIZE, 4),
    "only rows that may be pieces": ("Name,Cost,Rarity,Text\nA,1,C,Hit\n,,,and run\nB,2,C,Hit\n,,C,\nC,2,R,Hit\n",
                                     DECK + 'set."" = {}', SIZE, 4),
    "no tags": ("Name,Fly,Swim\nWall,,\nBat,1,\nElves,,\nEel,,1\nRats,,\nOrc,1,1\n", DECK, SIZE, 6),
    "names with no heading": (",Cost\nA,1\nB,2\n", DECK, "piece(deck, 'B').cost", 2),
    "numbered as before": (",Cost\nA,1\nB,2\n", DECK, "piece(deck, 'Piece 2').cost", 2),
    "an option left out": (GRID + "Elm,5,5,5\n", CHART + "where = \"name != 'Elm'\"", ASH, 0.45),
    "no draws": ("A,B,Share,Draws\nAsh,Birch,60%,0\n", PAIRS, ASH, 0.6),
}  # fmt: skip


@pytest.mark.parametrize("name", NO_GUESS)
def test_what_needs_no_warning(designer, name):
    *given, value = NO_GUESS[name]
    goal, warnings = judged(designer, *given)
    assert (goal["status"], goal["value"], warnings) == ("met", pytest.approx(value), "")


def test_a_row_that_a_sweep_may_keep_is_still_in_doubt(designer):
    design = DECK + 'where = "players <= n"\n[params]\nn = 2\n'
    design += '[analysis.q]\nkind = "odds"\nsweep.n = [2, 4]\nask.c = "deal(deck).cost"'
    text = "Name,Players,Cost\nA,2,1\nB,4,\nC,2,3\n"
    assert judged(designer, text, design, "q.c")[0]["status"] == "inconclusive"


def test_a_listed_piece_with_a_field_like_count(designer):
    design = '[components.deck]\npieces = [{ name = "A", qty = 3 }]'
    goal, warning = judged(designer, "", design, SIZE)
    assert goal["status"] == "inconclusive"
    assert "add `count = 1`" in warning
    goal, warning = judged(designer, "", design.replace("3", "3, count = 1"), SIZE)
    assert (goal["status"], warning) == ("met", "")
