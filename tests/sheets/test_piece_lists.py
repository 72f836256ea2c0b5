"""Lists of pieces, as designers lay them out and fill them in."""

import re

import pytest

DECK = '[components.deck]\nfile = "deck.csv"\n'


def odds(*asks, extra=""):
    lines = "".join(f'ask.a{n} = "{ask}"\n' for n, ask in enumerate(asks))
    return f'[analysis.q]\nkind = "odds"\n{extra}\n{lines}'


def warnings(designer, design):
    done = designer.run("eval", designer.write(design), "1")
    assert done.status == 0, done.err
    return done.err.splitlines()


def reading(designer, design):
    return designer.checked(design)["files"][0]["text"]


@pytest.fixture
def sheet(designer):
    return lambda text: designer.write(text, "designs/deck.csv")


@pytest.mark.parametrize(
    "heading", ["Qty", "Qty.", "QUANTITY", "Copies", "# of copies", "No. in deck", "Anzahl"]
)
def test_copies(designer, sheet, heading):
    sheet(f"Name,{heading},Cost\nImp,3x,1\nBat,,2\nOgre,-,3\n")
    assert designer.exact(DECK, "count(deck == 'Imp')", "count(deck.name)") == ["3", "4"]
    assert warnings(designer, DECK) == []
    assert f"3 kinds and 4 cards; copies from {heading}; 1 row with no" in reading(designer, DECK)


@pytest.mark.parametrize("heading", ["Number", "Num", "#", "Amount", "Qty (2p)"])
def test_a_guess_warns_and_either_line_settles_it(designer, sheet, heading):
    sheet(f"Name,Value,{heading}\nCopper,1,7\nEstate,0,3\n")
    assert designer.exact(DECK, "mean(deck)") == ["1/2"]
    (warning,) = warnings(designer, DECK)
    assert warning.startswith(f"warning: designs/deck.csv:1: cell C1 ({heading}): ")
    for line, mean in zip(re.findall(r"`(columns.*?)`", warning), ("7/10", "1/2"), strict=True):
        assert designer.exact(DECK + line, "mean(deck)") == [mean]
        assert warnings(designer, DECK + line) == []


@pytest.mark.parametrize("command", [["check"], ["build"], ["diff"], ["tune", "designs/game.toml"]])
def test_every_command_warns_of_a_guess(designer, sheet, command):
    sheet("Name,Number\nImp,7\n")
    designer.write(
        DECK + '[params]\nn = 1\n[goal.g]\nvalue = "n"\nmin = 1\n[tune]\nvary.n = "1..2"'
    )
    designer.commit()
    assert 'columns.count = "Number"' in designer.run(*command).err


def test_a_design_that_adds_up_the_copies_itself_is_still_right(designer, sheet):
    sheet("Name,Cost,Qty\nImp,1,3\nBat,5,1\nOgre,9,0\n")
    design = DECK + '[params]\nmean_cost = "sum(deck.cost * deck.qty) / sum(deck.qty)"\n'
    design += odds("deal(deck) == 'Imp'", "sum(deck.qty) + roll(d2)")
    assert designer.exact(design, "mean_cost", "q.a0", "q.a1") == ["2", "3/4", "11/2"]
    assert warnings(designer, design) == []


def test_a_quantity_that_is_read_from_a_card_stays_a_field(designer, sheet):
    sheet("Name,Quantity\nGrove,3\nTree,1\n")
    design = DECK + odds("deal(deck).quantity")
    assert designer.exact(design, "q.a0") == ["2"]
    assert "because the design reads `quantity`" in warnings(designer, design)[0]


def test_a_card_name_is_the_name_and_keeps_its_own(designer, sheet):
    sheet("Card Name,Cost\nImp,1\nBat,2\n")
    asked = ("count(deck == 'Imp')", "count(deck.card_name == 'Imp')")
    assert designer.exact(DECK, *asked) == ["1", "1"]
    numbered = DECK + odds("deal(deck) == 'Piece 2'")
    assert designer.exact(numbered, "q.a0") == ["1/2"]
    assert 'columns.name = "Card Name"' in warnings(designer, numbered)[0]


CELLS = "Name,Flies?,Rare,Cost ($),To-hit,Kind\nA,Yes,x,$3,4+,X\nB,no,,3 €,2+,Y\nC,-,-,1,6+,X\n"


@pytest.mark.parametrize("method", ["exact", "simulate"])
def test_a_cell_is_both_its_number_and_its_text(designer, sheet, method):
    sheet(CELLS)
    asks = {
        "card.flies": 1 / 3,
        "card.flies == 'Yes'": 1 / 3,
        "card.flies == '-'": 1 / 3,
        "not card.rare": 2 / 3,
        "card.cost == 3": 2 / 3,
        "card.cost == '$3'": 1 / 3,
        "roll(d6) >= card.to_hit": 1 / 2,
        "card.to_hit in ['4+', '6+']": 2 / 3,
        "card.kind == 'X'": 2 / 3,
        "largest_set(roll(deck, 2).cost) == 2": 5 / 9,
        "sum(roll(deck, 2).flies)": 2 / 3,
    }
    design = DECK + odds(*asks, extra=f'method = "{method}"\nlet.card = "deal(deck)"')
    found = designer.figures(design, *(f"q.a{n}" for n in range(len(asks))))
    slack = 1e-12 if method == "exact" else 0.01
    assert [it["value"] for it in found] == pytest.approx(list(asks.values()), abs=slack)
    assert warnings(designer, design) == []


def test_pieces_in_a_design_read_as_cells_do(designer):
    design = '[components.c]\npieces = [{ on = "No", cost = "$3" }, { on = "Yes", cost = 1 }]'
    assert designer.exact(design, "count(c.on)", "sum(c.cost)") == ["1", "4"]


@pytest.mark.parametrize("heading", ["Damage", "Value"])
def test_dice_in_cells_stay_as_they_were_written(designer, sheet, heading):
    sheet(f"Name,{heading}\nMaul,D6+1\nFlail,2d3\nPike,4\nSling,d3\nBow,1\n")
    design = DECK + f'set.Bow.{heading} = "d8"'
    asked = [f"piece(deck, '{it}').{heading}" for it in ("Maul", "Flail", "Pike", "Sling", "Bow")]
    assert [it["value"] for it in designer.figures(design, *asked)] == [
        "D6+1",
        "2d3",
        4,
        "d3",
        "d8",
    ]
    assert warnings(designer, design) == []
    errors = designer.errors(DECK + f'[params]\nall = "sum(deck.{heading})"')
    assert f"roll it, as in `roll(card.{heading.lower()})`" in errors[0]


def test_a_column_with_no_heading_is_not_dropped_in_silence(designer, sheet):
    sheet("Type,,Cost,Power,\nImp,a,1,2,new\nBat,b,2,2,old\n")
    assert "2 columns with no heading left out (B and E)" in reading(
        designer, DECK + 'columns.name = "Type"'
    )
    sheet("Type,Cost,Power,\nImp,1,2,new\nBat,2,2,old\n")
    assert designer.exact(DECK, "sum(deck.cost)") == ["3"]


def test_the_reading_quotes_no_note_from_an_unread_column(designer, sheet):
    sheet("Name,Cost,Fee\nImp,1,paid\nBat,2,due\n\n,,Kim is owed 300 for these\n")
    assert "1 row left out as a note (row 5)" in reading(designer, DECK)


def test_a_minus_sign_is_not_a_blank(designer, sheet):
    sheet("Name,Sign\nPlus,+\nMinus,-\nNone,\n")
    assert designer.exact(DECK, "distinct(deck.sign)") == ["3"]


@pytest.mark.parametrize(
    "rows",
    [
        "Imp,1,7\nBolt,2,3\n,,10",
        "Imp,1,7\nBolt,2,3\nTotal pieces,,10",
        "Total,,10\nImp,1,7\nBolt,2,3",
        "Imp,1,7\nTotal,,7\n\nBolt,2,3\nTotal,,3\n\nGrand total,13,10",
        "Imp,1,7\nBolt,2,3\nAverage,1.3,\nMax,2,",
        "-- Creatures --\nImp,1,7\n-- Spells --\nBolt,2,3",
        "Creatures\nImp,1,7\nSpells\nBolt,2,3",
        "Imp,1,7\nName,Value,Count\nBolt,2,3",
        "Imp,1,7\nBolt,2,3\n,#DIV/0!,0\n,#DIV/0!,0",
        "Imp,1,7\nBolt,2,3\n\nRemember to nerf the Imp before Friday",
        "Imp,1,7\nBolt,2,3\nNote: Bolt may be too cheap",
        "Creatures (7)\nImp,1,7\nSpells (3)\nBolt,2,3",
        "Imp,1,7\nBolt,2,3\n,1.5,10",
        "Imp,1,7\nBolt,2,3\nMax,2,7\nMin,1,3\nMedian,1.5,5",
        "Imp,1,7\nBolt,2,3\nWhole deck,1.3,10",
    ],
)
def test_rows_that_are_not_pieces(designer, sheet, rows):
    sheet(f"Name,Value,Count\n{rows}\n")
    assert designer.exact(DECK, "count(deck.name)", "sum(deck)") == ["10", "13"]
    assert warnings(designer, DECK) == []


@pytest.mark.parametrize("name", ["Total War", "Average Joe", "Max", "Sum of All Fears"])
def test_a_card_may_be_named_like_a_total(designer, sheet, name):
    sheet(f"Name,Type,Count\nImp,Demon,7\nBolt,Spell,2\n{name},Spell,1\n")
    assert designer.exact(DECK, "count(deck.name)") == ["10"]


@pytest.mark.parametrize(
    "text",
    [
        "Name,Cost,Qty\nImp,1,4\nOgre,3,2\nCreatures,,6\nBolt,1,3\nHeal,2,2\nSpells,,5",
        "Name,Cost,Qty\nCreatures,,6\nImp,1,4\nOgre,3,2\nSpells,,5\nBolt,1,3\nHeal,2,2",
        "Name,Cost,Qty\nImp,1,8\nOgre,3,3\nArmy total,17,11\nPoints limit,500,",
        "Name,Cost,Qty,,Type,Count\nImp,1,6,,Creature,8\nOgre,3,2,,Spell,3\nBolt,2,3",
        "Name,Stats,Stats,Qty\n,Hit,Life,\nImp,1,1,8\nOgre,3,4,3",
        "Name,Hit,Life\n" + "Imp,1,1\n" * 5 + "MISS,,\n" + "Orc,2,3\n" * 5,
    ],
)
def test_eleven_cards_among_other_rows(designer, sheet, text):
    sheet(text)
    assert designer.exact(DECK, "count(deck.name)") == ["11"]


def test_one_odd_cell_does_not_make_every_no_true(designer, sheet):
    sheet("Name,Flying,Type\nImp,Y,Beast\nOgre,N,beast\nBat,?,Beast\n")
    design = DECK + "[params]\nn = \"count(deck.flying and deck.type == 'Beast')\""
    assert designer.exact(design, "count(not deck.flying)") == ["1"]
    assert [it.split("; ")[0].split("params.n: ")[1] for it in warnings(designer, design)] == [
        "`type` is spelled both `Beast` and `beast`",
        "`flying` holds text such as `?`, and any text counts as true",
    ]


def test_a_doubtful_row_warns_and_either_line_settles_it(designer, sheet):
    sheet("Name,Value,Count\nImp,1,7\nJoker\nBolt,2,3\n")
    (warning,) = warnings(designer, DECK)
    lines = re.findall(r"`((?:set|where).*?)`", warning)
    for line, size in zip(lines, ("11", "10"), strict=True):
        assert designer.exact(DECK + line, "count(deck.name)") == [size]
        assert warnings(designer, DECK + line) == []


@pytest.mark.parametrize("cell", ["=> nerf?", '"1,200"', "=deck", "=1/0", "1e999", "2026-01-02"])
@pytest.mark.parametrize("heading", ["Notes", "Value", "Notes,Notes"])
def test_a_column_that_nothing_reads_cannot_fail(designer, sheet, heading, cell):
    sheet(f"Name,Count,{heading}\nImp,7,{cell}\nBat,3,1\n")
    assert designer.exact(DECK + odds("deal(deck) == 'Imp'"), "q.a0") == ["7/10"]


@pytest.mark.parametrize("method", ["exact", "simulate"])
@pytest.mark.parametrize("cell", ["X", "=nothing"])
def test_many_bad_cells_are_reported_once(designer, sheet, cell, method):
    sheet("Name,Cost\nImp,1\n" + "".join(f"C{n},{cell}\n" for n in range(300)))
    (error,) = designer.errors(DECK + odds("sum(deal(deck, 2).cost)", extra=f'method = "{method}"'))
    assert error.startswith("designs/deck.csv:3: cell B3 (Cost): ")
    assert "299 more like it" in error


def test_the_advice_for_text_among_numbers_works(designer, sheet):
    sheet("Name,Cost\nImp,1\nKing's Ransom,X\n")
    (error,) = designer.errors(DECK + '[params]\nall = "sum(deck.cost)"')
    assert designer.exact(DECK + re.search("`(where.*)`", error)[1], "sum(deck.cost)") == ["1"]


def test_where_reads_cells_and_params(designer, sheet):
    sheet("Name,Players,Promo,Qty\nImp,2,,3\nBat,4,,1\nOgre,2,gift,9\n")
    design = DECK + "where = \"players <= seats and promo == ''\"\n[params]\nseats = 2\n"
    design += odds("deal(deck) == 'Bat'", extra="sweep.seats = [2, 4]")
    assert designer.exact(design, "q.a0(seats=2)", "q.a0(seats=4)") == ["0", "1/4"]
    assert warnings(designer, design) == []
    assert "2 rows left out by “where”" in reading(designer, design)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            "where = \"name == 'imp'\"",
            "game.toml:3: components.deck.where: this holds for no row; no row is `imp`; did you mean `Imp`?",
        ),
        ('where = "cots > 1"', "has no column `cots`; did you mean `cost`?"),
        (
            'columns.count = "Nmu"',
            "components.deck.columns.count: `designs/deck.csv` has no column `Nmu`",
        ),
        ('columns.Cost = "price"', "has no column `price`"),
        ('sheet = "Cards"', "components.deck.sheet: `designs/deck.csv` is not a workbook"),
        ('encoding = "klingon"', "there is no encoding `klingon`"),
        (
            "set.Ipm.cost = 2",
            "components.deck.set.Ipm.cost: no piece is `Ipm`; did you mean `Imp`?",
        ),
        ("set.Imp.cots = 2", "no piece has a field `cots`; did you mean `cost`?"),
        ("set.Imp = 2", "name the field"),
        ("set.Imp.count = -1", "components.deck.set.Imp.count: there cannot be -1"),
    ],
)
def test_bad_keys(designer, sheet, keys, message):
    sheet("Name,Cost\nImp,1\nBat,2\n")
    (error,) = designer.errors(DECK + keys)
    assert message in error


def test_a_file_with_no_header(designer, sheet):
    sheet("Imp,7\nBat,3\n")
    (error,) = designer.errors(DECK)
    assert designer.exact(DECK + re.search("`(header.*)`", error)[1], "count(deck.name)") == ["10"]
    sheet("Imp,Demon\nBat,Beast\n")
    (warning,) = warnings(designer, DECK)
    assert designer.exact(DECK + re.search("`(header.*?)`", warning)[1], "count(deck.name)") == [
        "2"
    ]


def test_an_encoding_can_be_given(designer, sheet):
    sheet("Name,Count\nŁucznik,2\n".encode("cp1250"))
    assert designer.exact(DECK + 'encoding = "windows-1250"', "count(deck == 'Łucznik')") == ["2"]


def test_the_page_shows_the_reading_and_its_guesses(designer, sheet):
    sheet("Name,<b>Qty,Num\nImp,7,1\nBolt,3,2\nTotal,10,\n")
    designer.write(DECK + 'columns.count = "<b>Qty"\n[components.other]\nfile = "deck.csv"')
    designer.build()
    page = designer.read("build/games/game/index.html")
    assert "2 kinds and 10 cards" in page
    assert "1 row left out as a total" in page
    assert "“…” may be the number of copies" in page  # an unread heading is private
    assert "<b>Qty" not in page
