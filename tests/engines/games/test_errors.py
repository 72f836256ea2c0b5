"""Each mistake in a game is reported at its line, and following the hint gives rules that run.

In these tables a `|` starts a new line, and `#!` marks the line that is blamed.
"""

import pytest

from support.whole_games.small_game import program_of, small_game

# The rules, the message, the hint, and then the text to replace and what the hint puts in its place.
FOUND_IN_READING = [
    ("pot = 1|  pot = 2 #!", "indented further than the one above", "line this up with it", "  pot", "pot"),
    ("if pot:|    pot = 1|  pot = 2 #!", "not lined up with any above it", "start it in the same column", "  pot = 2", "    pot = 2"),
    ("repeat 2 #!|pot += 1", "the colon is missing", "end it with `:`, and indent its block below it", " #!|", ":|  "),
    ("if pot: #!|pot = 1", "nothing follows the colon", "indent its block below it", "|", "|  "),
    ("pot = 1|else: pot = 2 #!", "`else` does not follow an `if` or a choice", "line it up with the one that it belongs to", "pot = 1", "if pot: pot = 1"),
    ("if pot = 1: end #!", "unexpected `=`", "write `==` to compare", "=", "=="),
    ("pot == 1 #!", "this is not a statement", "write `=` to set a name", "==", "="),
    ("pot =+ 2 #!", "there is no `=+`", "to add to it write `pot += 2`", "=+", "+="),
    ("pot =- 2 #!", "there is no `=-`", "to set it write `pot = -2`", "=- ", "= -"),
    ("pot *= 2 #!", "there is no `*=`", "write `pot = pot * …`", "*=", "= pot *"),
    ("repeat:|  break #!", "this is not a statement", "write `stop`", "break", "stop"),
    ("shuffle deck #!|end", "has no order to shuffle", "leave it out", "shuffle deck", ""),
    ("repeat 3 times: pot += 1 #!", "`repeat` takes only a number", "write `repeat 3:`", " times", ""),
    ("for each player: gold = 1 #!", "there is no `for each`", "write `each player:`", "for ", ""),
    ("draw 2 to tray #!", "not in its usual form", "write `draw N from PILE to PILE", "to", "from deck to"),
    ("some = 1 #!|pot = 2", "`some` cannot be a name", "use another name", "some", "pot"),
    ("each player:|  pick 2 from hand to stash #!", "the choice has no name", "as in `pick 2 chosen from …`", "2", "2 chosen"),
    ("each player:|  choose act #!", "the choice has no options", 'list them below as `"Label":`', " #!", ':|    "Wait":'),
    ('each player:|  choose act:|    "Go":|    "Go": #!', "already an option `Go`", "give this one another label", '"Go": #!', '"Run":'),
    ("each player:|  choose act:|    Go: gold = 1 #!", "holds only its options", "with the label in quotes", "Go", '"Go"'),
    ("together: #!|  gold = 1", "the first statement of the block is not a choice", "use `each player:`", "together", "each player"),
    ("if pot == 0:|  rule f(): pot = 1 #!|  f()", "a rule is defined inside a block", "move it to the left margin", "if pot == 0:|  rule f(): pot = 1", "rule f(): pot = 1|if pot == 0:"),
    ("rule f(): pot = 1|rule f(): pot = 2 #!|f()", "another rule has this name", "rename one", "f(): pot = 2", "g(): pot = 2"),
    ("pot = 1|pot = pots + 1 #!", "unknown name `pots`", "did you mean `pot`?", "pots", "pot"),
    ("if Axe in market: end #!", "unknown name `Axe`", "for text write `'Axe'`", "Axe", "'Axe'"),
    ("target = 4 #!", "`target` is a param or a component, and cannot change", "use another name", "target", "pot"),
    ("if pot: n = 1|pot = n #!", "`n` may not have been set yet", "set it earlier on every path", "if", "n = 0|if"),
    ("each player:|  may choose n from 1..2|  gold = n #!", "`n` may not have been set yet", "read it in the block that sets it", "2|  gold", "2: gold"),
    ("rule f(): pot = n #!|n = 1|f()", "`n` is a scratch name of other rules", "pass it to the rule", "f()", "f(n)"),
    ("rule f(n): pot = n|f() #!", "`f` takes 1 argument, and is given 0", "write `f(n)`", "f()", "f(1)"),
    ("rule score(): pot = 1|scor() #!", "there is no rule `scor`", "did you mean `score`?", "scor()", "score()"),
    ("rule f() = 1|f() #!", "`f` is a function", "keep its result", "|f()", "|pot = f()"),
    ("rule f(): end|pot = f() #!", "the rule `f` gives no value", "follow it on a line of its own", "pot = ", ""),
    ("rule f(n) = f(n) #!|pot = f(1)", "the function `f` uses itself", "use a loop", "= f(n) #!|", "= n|repeat 2: "),
    ("pot = sum(deal(cards, 2)) #!", "a game cannot `deal`", "write `draw N from PILE to PILE as NAME`", "pot = sum(deal(cards, 2))", "draw 2 from deck to tray as got; pot = sum(got)"),
    ("draw roll(d2) from deck to tray #!", "nothing can be rolled here", "as in `n = roll(d6)`, and use `n`", "draw roll(d2)", "n = roll(d2); draw n"),
    ("each player: choose n from 1..roll(d2) #!", "nothing can be rolled here", "roll in a statement before it", "choose n from 1..roll(d2)", "k = roll(d2); choose n from 1..k"),
    ("pot = roll(d99999) #!", "99,999 sides on a die", "the limit is 50,000", "99999", "9"),
    ("pot = 1|gold = 1 #!", "`gold` needs a current player", "put it under `each player:`", "gold", "each player: gold"),
    ("win #!", "`win` needs a current player", "or `as seat(1):`", "win", "as seat(1): win"),
    ("choose n from 1..2 #!", "a choice needs a current player", "`take turns:`, `together:`", "choose", "together: choose"),
    ("next #!", "`next` is outside any loop", "write `stop`", "next", "stop"),
    ("pot = seat(1).pot #!", "`pot` is on the table", "write `pot` alone", "seat(1).", ""),
    ("pot = seat(1).golf #!", "players have no `golf`", "did you mean `gold`?", "golf", "gold"),
    ("pot = sum(market.cots) #!", "no piece has a field `cots`", "did you mean `cost`?", "cots", "cost"),
    ("everyone.gold = 1 #!", "only one player's name can be set at a time", "write `each player: gold …`", "everyone.", "each player: "),
    ("for c in market: c.cost = 1 #!", "a piece's fields never change", "keep the number in a name under `table`", "c.cost =", "pot ="),
    ("tray = market #!", "`tray` is a pile, and cannot be set", "`add … to tray`", "tray = market", "add market to tray"),
    ("board = 1 #!", "`board` is a list", "set one item with `board[i] = …`", "board", "board[1]"),
    ("pot[1] = 1 #!", "`pot` is one number, and has no items", "declare it as a list", "pot", "board"),
    ("pot = market #!", "expected one number, but this is a pool", "reduce it with `sum`", "market", "sum(market)"),
    ("pot += d6 #!", "this is a pool", "write `roll(d6)`", "d6", "roll(d6)"),
    ("pot = max(d6 - 1, sum(d4)) #!", "this is a pool", "write `roll(d6)`", "d6", "roll(d6)"),
    ("if d20 > 3: pot = 1 #!", "this is a pool", "write `roll(d20)`", "d20", "roll(d20)"),
    ("repeat explode(d6, [6], 1): pot += 1 #!", "this is a pool", "write `roll(explode(…))`", "explode(d6, [6], 1)", "roll(explode(d6, [6], 1))"),
    ("n = d6|pot += n #!", "this is a pool", "write `roll(d6)` in `n = d6`", "d6", "roll(d6)"),
    ("pot += cards #!", "this is a pool", "if `cards` is a die, write `roll(cards)`", "cards", "roll(cards)"),
    ("pot = market + roll(d6) #!", "this is a pool", "reduce it with `sum`", "market", "sum(market)"),
    ("draw 2 cards from deck to tray #!", "`2 cards` is not a number", "write `draw 2 from deck to tray`", " cards", ""),
    ("draw a card from deck to tray #!", "`a card` is not a number", "write `draw 1 from deck to tray`", "a card", "1"),
    ("move two cards from deck to tray #!", "`two cards` is not a number", "write `draw 2 from deck to tray`", "move two cards", "draw 2"),
    ("remove all cards from deck #!", "`all cards` is not a number", "write `remove all from deck`", " cards", ""),
    ("draw all from deck to tray #!", "only `move` and `remove` take `all`", "write `move all from PILE to PILE`", "draw", "move"),
    ("if market.size > 1: end #!", "a pool has no `.size`", "write `size(market)`", "market.size", "size(market)"),
    ("pot = seat(1).hand.length #!", "a pool has no `.length`", "write `size(…)`", "seat(1).hand.length", "size(seat(1).hand)"),
    ("pot = board.total #!", "a pool has no `.total`", "write `sum(board)`", "board.total", "sum(board)"),
    ("each player: glod += 1 #!", "unknown name `glod`", "did you mean `gold`?", "glod", "gold"),
    ("tally += 1 #!|pot = tally", "unknown name `tally`", "start it with `tally = 0`", "tally +=", "tally = 0; tally +="),
    ("rule earn: pot += 1 #!|earn()", "a rule's name needs brackets", "write `rule earn():`", "earn:", "earn():"),
    ("rule tax = 2 #!|pot = tax()", "a rule's name needs brackets", "write `rule tax() = …`", "tax =", "tax() ="),
    ("rule earn(): pot += 1|earn #!", "`earn` needs brackets", "write `earn()`", "earn #!", "earn()"),
    ("rule gain(n): pot += n|gain 2 #!", "`gain` needs brackets", "write `gain(2)`", "gain 2", "gain(2)"),
    ("if roll(d6) in 1..3: pot = 1 #!", "`in` cannot test a range", "write `1 <= x <= 3`", "roll(d6) in 1..3", "1 <= roll(d6) <= 3"),
    ("pot = 5 if pot in (0..target) else 1 #!", "`in` cannot test a range", "write `1 <= x <= 3`", "pot in (0..target)", "0 <= pot <= target"),
    ("as 1:|  pick c from hand to hand|  show c to left #!", "only a pile can be shown", "`move` the piece to `shown`", "show c to left", "move c from hand to stash; show stash to left; move c from stash to hand"),
    ("as 1:|  gold = 1|  show gold to left #!", "only a pile can be shown", "leave this out", "show gold to left", ""),
    ("pot = 'Axe' #!", "`pot` holds numbers", "keep a number, such as `card.cost`", "'Axe'", "piece(cards, 'Axe').cost"),
    ("if market: end #!", "expected a yes or a no", "write `size(pool) > 0`", "market", "size(market) > 0"),
    ("pot = market[1] #!", "only a list has numbered items", "as in `highest(pool, 3)[2]`", "market", "highest(market, 3)"),
    ("n = 1|n = market #!|pot = sum(n)", "`n` holds one thing elsewhere, and is given a pool here", "use two names", "n = 1", "pot = 1"),
    ("best = 0|for c in market: if c.cost == 2: best = c|move best from market to tray #!", "only the piece's `value` is kept", "start the name as a piece, such as `piece(cards, 'Name')`", "= 0", "= piece(cards, 'Bow')"),
    ("best = 0|for c in market: best = c|pot = best.cost #!", "only the piece's `value` is kept", "start the name as a piece", "= 0", "= piece(cards, 'Bow')"),
    ("for n in 3: pot += n #!", "this is one number", "write `1..n`", "3", "1..3"),
    ("each player: choose n from pot #!", "this is one number", "write a range such as `1..n`", "pot", "0..pot"),
    ("each player: choose g from sets(hand) #!", "cannot be options", "as in `choose face from sets(hand).low`", "(hand)", "(hand).low"),
    ("pot = sqrt(pot) #!", "a square root is seldom a fraction", "as in `floor(sqrt(x))`", "sqrt(pot)", "floor(sqrt(pot))"),
    ("pot = size(only(market, deck.cost > 1)) #!", "about another pool", "name one pool twice", "deck", "market"),
    ("draw from cards to tray #!", "`cards` is not a pile", "declare a pile of it", "cards", "deck"),
    ("draw from dekc to tray #!", "unknown name `dekc`", "did you mean `deck`?", "dekc", "deck"),
    ("add 1 to pot #!", "`pot` is not a pile", "write `pot += 1`", "add 1 to pot", "pot += 1"),
    ("move 'Ax' from market to tray #!", "no pile ever holds `Ax`", "did you mean `Axe`?", "Ax", "Axe"),
    ("add 'Pik' to tray #!", "no piece is `Pik`", "did you mean `Pike`?", "Pik", "Pike"),
    ("pass deck left #!", "`deck` is not a pile that each player has", "`hand`", "deck", "hand"),
    ("each player: do hand.effect #!", "`do` needs one piece", "write `for card in POOL: do card.effect`", "do hand", "for card in hand: do card"),
    ("each player: for c in hand: do c.efect #!", "no piece has a field `efect`", "did you mean `effect`?", "efect", "effect"),
    ("together:|  pick c from market to stash #!", "may want the same piece", "pick from a pile of the player's own", "market", "hand"),
    ("each player:|  pick c from left.hand to stash #!", "cannot see `left.hand`", "`show left.hand to me` first", "pick", "show left.hand to me; pick"),
    ("each player:|  choose n from 0..sum(deck) #!", "cannot see `deck`", "use `size(deck)`", "sum", "size"),
    ("each player:|  choose n from 0..size(only(deck, deck > 1)) #!", "cannot see `deck`", "use `size(deck)`", "only(deck, deck > 1)", "deck"),
    ("each player:|  choose act:|    'Wait':|    'Go' if 'Axe' in deck: #!", "cannot see `deck`", "`show deck to me` first", "choose", "show deck to me; choose"),
    ("each player:|  n = sum(left.hand)|  choose k from 0..n #!", "cannot see `n`", "declare it under `table`", "n = sum(left.hand)|  choose k from 0..n", "pot = sum(left.hand)|  choose k from 0..pot"),
    ("each player:|  n = 0|  if 'Axe' in deck: n = 1|  choose k from 0..n #!", "cannot see `n`", "declare it under `table`", "n = 1", "pot = 1"),
    ("each player:|  n = 0|  for v in 1..3:|    if v in deck: stop|    n += 1|  choose k from 0..n #!", "cannot see `n`", "declare it under `table`", "n += 1", "pot += 1"),
    ("each player:|  n = 0|  for v in 1..3:|    if v in deck: next|    n += 1|  choose k from 0..n #!", "cannot see `n`", "declare it under `table`", "n += 1", "pot += 1"),
    ("rule bid(n): choose k from 0..n #!|each player: bid(sum(deck))", "cannot see `n`", "declare it under `table`", "bid(sum(deck))", "pot = sum(deck); bid(pot)"),
    ("as 1:|  show hand to left|  pick c from hand to deck|  as left: choose d from right.hand #!", "cannot see `right.hand`", "`show right.hand to me` first", "as left:", "as left: show right.hand to me;"),
    ("as 1:|  show deck to me|  draw from deck to left.hand|  choose c from deck #!", "cannot see `deck`", "`show deck to me` first", "  choose", "  show deck to me; choose"),
]  # fmt: skip

# The same, and then the end of the play that led there.
FOUND_IN_PLAY = [
    ("pot = 2|as 1: choose n from pot..1 #!", "the choice has no option", "write `may choose`", "choose", "may choose", "Pot: 0 → 2."),
    ("as 1:|  move all from hand to stash|  pick c from hand to stash #!", "the choice has no option", "add an `else:` after it", " #!", "|  else: end", "From Player 1's hand to Player 1's stash: Pike, Axe and Bow ×2."),
    ("repeat 2:|  move 'Axe' from market to tray #!", "the pile has no `Axe` to move", "as in `if 'Name' in PILE:`", "move", "if 'Axe' in market: move", "From market to tray: Axe."),
    ("repeat 3:|  remove 3 from market #!", "the pile has no such piece to move", "test for it first with `in`", "remove", "if 3 in market: remove", "Removed from market: Pike and Axe."),
    ("pot = 3|pot = pot / 2 #!", "only whole numbers can be kept", "use `//`", "/", "//", "Pot: 0 → 3."),
    ("pot = 3|n = pot / 2 #!|pot = n", "only whole numbers can be kept", "`floor`", "pot / 2", "floor(pot / 2)", "Pot: 0 → 3."),
    ("pot = 1|while pot: #!|  n = pot", "1,000,000 statements have run with no choice", "a way to `stop` or `end`", "n = pot", "stop", "Pot: 0 → 1."),
    ("rule f(n):|  f(n + 1) #!|pot = 1|f(1)", "rules are nested 50 deep", "does not set itself off for ever", "  f", "  if n < 49: f", "Pot: 0 → 1."),
    ("pot = 2^30|pot = pot * pot #!", "a number grows too large", "hold it down with `min`", "pot * pot", "min(pot, 99) * pot", "Pot: 0 → 1073741824."),
    ("as 1: choose n from 0..0|pot = 6 / n #!", "division by zero", "guard it with `a if condition else b`", "6 / n", "6 / n if n else 0", "Player 1 chooses 0 (n)."),
    ("board[1] = 4|board[board[1]] = 1 #!", "a list of 3 has no item 4", "items count from 1", "4", "3", "Board 1: 0 → 4."),
    ("pot = 3|as pot: gold = 1 #!", "there is no seat 3", "`seat(n)` wraps round", "as pot", "as seat(pot)", "Pot: 0 → 3."),
    ("pot = 1|pot = max(tray) #!", "`max` of an empty pool", "as in `max(pool) if size(pool) else 0`", "(tray)", "(tray) if size(tray) else 0", "Pot: 0 → 1."),
    ("pot = -1|draw pot from deck to tray #!", "cannot draw -1 pieces", "`max(n, 0)`", "draw pot", "draw max(pot, 0)", "Pot: 0 → −1."),
    ("pot = 1|draw from tray to deck as c #!|pot = sum(c)", "the pile is empty", "write `draw 1 … as c`", "draw", "draw 1", "Pot: 0 → 1."),
    ("pot = 3|pot = get(prices, pot) #!", "nothing is listed under that number", "give a default", "pot)", "pot, 0)", "Pot: 0 → 3."),
    ("pot = 0|pot = roll(d(pot)) #!", "a die cannot have 0 sides", "use 1 to", "= 0", "= 1", "This is before any move."),
    ("pot = 500|add pot to tray #!", "a pile has room only for the numbers from 0 to 100", "add `piece(component, n)`", "add pot", "add piece(d500, pot)", "Pot: 0 → 500."),
    ("pot = 200000|as 1: choose n from 1..pot #!", "a choice has too many options", "use a smaller range", "200000", "20", "Pot: 0 → 200000."),
]  # fmt: skip

CHOICES = "each player:|  may pick card from hand to stash|  may choose some rest from hand|  choose act: 'Work hard':"
# The keys, the message, the hint, and the change that follows it.
IN_OTHER_KEYS = [
    ('strategy.s.card = ["Ax"] #!', "the choice has no option `Ax`", "did you mean `Axe`?", "Ax", "Axe"),
    ('strategy.s.cart = ["Axe"] #!', "the rules have no choice named `cart`", "did you mean `card`?", "cart", "card"),
    ('strategy.s.card = ["Axe if sum(left.hand) > 1"] #!', "cannot see `left.hand`", "use `size(left.hand)`", "sum", "size"),
    ('strategy.s.card = "card.cost - sum(deck)" #!', "cannot see `deck`", "use `size(deck)`", "sum", "size"),
    ('strategy.s.rest = ["Axe"] #!', "a list cannot name a group", 'such as `"sum(rest)"`', '["Axe"]', '"sum(rest)"'),
    ("strategy.s.card = \"'Axe'\" #!", "a rating is a number", "to name options write a list", "\"'Axe'\"", '["Axe"]'),
    ('strategy.s.card = "Axe" #!', "names options in a list", 'write `["Axe"]`', '"Axe"', '["Axe"]'),
    ('strategy.s.card = "Pass if gold > 1" #!', "names options in a list", 'write `["Pass if gold > 1"]`', '"Pass if gold > 1"', '["Pass if gold > 1"]'),
    ('strategy.s.act = "Work hard" #!', "names options in a list", 'write `["Work hard"]`', '"Work hard"', '["Work hard"]'),
    ('ask.rich = "gold > 1" #!', "`gold` needs a current player", "write `seat(1).gold`", "gold", "seat(1).gold"),
    ('score = "hand" #!', "expected one number, but this is a pool", "reduce it with `sum`", "hand", "sum(hand)"),
    ('score = [|"gold",|"golf", #!|]', "unknown name `golf`", "did you mean `gold`?", "golf", "gold"),
    ('table.loot = "cards" #!', "these are pieces, so they need a pile", 'write `{ holds = "cards" }`', '"cards"', '{ holds = "cards" }'),
    ("table.loot = [] #!", "the list is empty", "for an empty pile write `{}`", "[]", "{}"),
    ('table.loot = { seen_by = "owner" } #!', "a pile on the table has no owner", "declare it under `player`", "table", "player"),
    ("table.loot = 0.5 #!", "expected a whole number", "use `round`", "0.5", '"round(0.5)"'),
    ("player.pot = 0 #!", "`pot` is already on the table", "rename one", "pot", "pan"),
]  # fmt: skip

# An effect in a spreadsheet, the message, the hint, the change, and any play that led there.
IN_A_CELL = [
    ("gold += ", "the expression is empty", "write a number", "+= ", "+= 1", ""),
    ("golf += 1", "unknown name `golf`", "did you mean `gold`?", "golf", "gold", ""),
    ("gold += this.cots", "no piece has a field `cots`", "did you mean `cost`?", "cots", "cost", ""),
    ("gain", "`gain` needs brackets", "write `gain()`", "gain", "gain()", ""),
    ("cards(2)", "there is no rule `cards`", "define it with `rule cards():`", "cards(2)", "gain()", ""),
    ("pick c from left.hand to hand", "cannot see `left.hand`", "`draw` from it", "pick c", "draw", ""),
    ("gold = this.cost / 2", "only whole numbers can be kept", "use `//`", "/", "//", "Player 1's gold: 0 → 1."),
    ("do this.effect", "rules are nested 50 deep", "does not set itself off for ever", "do", "if gold > 1: do", "Player 1's gold: 0 → 1."),
]  # fmt: skip
WITH_A_SPREADSHEET = """[components.spells]
file = "spells.csv"
[analysis.it]
kind = "game"
players = 2
bots = ["random"]
player = { gold = 0, hand = { holds = "spells", seen_by = "owner" } }
rules = '''
rule gain(): gold += 1
as 1:
  for spell in hand: do spell.effect
'''
"""


def in_lines(text):
    return text.replace("|", "\n")


def check_report(error, message, hint, story):
    assert message in error
    assert hint in error.partition(message)[2]
    assert error.endswith(story)


def check_design(designer, design, mended, message, hint, story=""):
    (line,) = (n for n, it in enumerate(design.splitlines(), 1) if "#!" in it)
    (error,) = designer.errors(design)
    assert error.startswith(f"designs/game.toml:{line}: analysis.it.")
    check_report(error, message, hint, story)
    designer.checked(mended)


@pytest.mark.parametrize("row", FOUND_IN_READING + FOUND_IN_PLAY, ids=lambda row: row[0])
def test_a_mistake_in_the_rules(designer, row):
    rules, message, hint, old, new, *story = row
    designs = (small_game(in_lines(it)) for it in (rules, rules.replace(old, new)))
    check_design(designer, *designs, message, hint, *story)


@pytest.mark.parametrize(("keys", "message", "hint", "old", "new"), IN_OTHER_KEYS)
def test_a_mistake_in_another_key(designer, keys, message, hint, old, new):
    designs = (small_game(in_lines(CHOICES), in_lines(it)) for it in (keys, keys.replace(old, new)))
    check_design(designer, *designs, message, hint)


@pytest.mark.parametrize(("effect", "message", "hint", "old", "new", "story"), IN_A_CELL)
def test_a_mistake_in_an_effect(designer, effect, message, hint, old, new, story):
    sheet = "name,cost,effect\nSpark,2,gain()\nFlame,3,{}\n"
    designer.write(sheet.format(effect), "designs/spells.csv")
    (error,) = designer.errors(WITH_A_SPREADSHEET)
    assert error.startswith("designs/spells.csv:3: cell C3 (effect): ")
    check_report(error, message, hint, story)
    designer.write(sheet.format(effect.replace(old, new)), "designs/spells.csv")
    designer.checked(WITH_A_SPREADSHEET)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("pots = 1 #!", "`pots` is set and never read"),
        ("pott = 1 #!", "did you mean `pot`?"),
        ("move 3 from deck to tray #!", "for any 3, write `draw 3 from … to …`"),
        ("draw 4 from deck to tray|remove 1 from tray #!", "one piece whose value is 1"),
        ("add 'Bow' to tray|remove 1 from tray #!", "one piece whose value is 1"),
        ("pot =-1 #!", "to change it write `pot -= 1`"),
        ("pot=+1 #!", "this sets `pot` to +1"),
        ("end|pot = 1 #!", "play can never get here"),
        ("rule f(): pot = 1 #!|end", "nothing follows this rule"),
        ("if 'Ax' in market: pot = 1 #!", "nothing here is ever `Ax`"),
    ],
)
def test_a_warning(designer, rules, message):
    design = designer.write(small_game(in_lines(rules))).read_text(encoding="utf-8")
    (line,) = (n for n, it in enumerate(design.splitlines(), 1) if "#!" in it)
    done = designer.run("check")
    assert done.status == 0
    assert any(f"game.toml:{line}: " in it and message in it for it in done.err.splitlines())


@pytest.mark.parametrize(
    "rules",
    [
        "add 3 to tray|remove 3 from tray",
        "add roll(d1, 2) to tray|move 1 from tray to market",
        "move piece(cards, 1) from deck to tray",
    ],
)
def test_moving_a_plain_number_or_a_named_piece_gives_no_warning(designer, rules):
    assert not program_of(designer.write(small_game(in_lines(rules)))).warnings


@pytest.mark.parametrize("value", ["it.share * stake", "it.share(stake=stake)"])
def test_a_goal_that_reads_a_swept_name(designer, value):
    design = (
        small_game("pot = stake", 'sweep.stake = "1..2"') + '[goal.fair]\nmin = 0\nvalue = "VALUE"'
    )
    (error,) = designer.errors(design.replace("VALUE", value))
    check_report(error, "`stake` has several values", "as in `it.share(stake=...)`", "")
    designer.checked(design.replace("VALUE", "it.share(stake=2) * 2"))
