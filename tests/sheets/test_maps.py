"""Maps as designers keep them. Each sheet here is the same five towns, or the same small grid."""

import pytest

TOWNS = "Town\nAsh\nBay\nCove End\nDock\nElm\n"
ROADS = "From,To,Miles\nAsh,Bay,2\nBay,Cove End,1\nAsh,Cove End,4\nCove End,Dock,1\nDock,Elm,3\n"
MAPS = {
    "a list of links": (TOWNS, 'links = "roads"\n[components.roads]\nfile = "roads.csv"'),
    "neighbours in one cell": (
        'Town,Next to\nAsh,"Bay, Cove End"\nBay,Ash; Cove End\nCove End,Bay and Dock\nDock,Elm\nElm,\n',
        'neighbours = ["next_to"]',
    ),
    "neighbours in columns": (
        "Town,One,Two\nAsh,Bay,Cove End\nBay,cove end,\nCove End,Dock,-\nDock,Elm,\nElm,,\n",
        'neighbours = ["one", "two"]',
    ),
    "half a table of marks": (
        ",Ash,Bay,Cove End,Dock,Elm\nAsh,,x,x,,\nBay,,,x,,\nCove End,,,,x,\nDock,,,,,x\nElm,,,,,\n",
        'neighbours = "columns"',
    ),
    "a whole table of marks": (
        "Town,Ash,Bay,Cove End,Dock,Elm\nAsh,0,1,1,0,0\nBay,1,0,1,0,0\nCove End,1,1,0,1,0\nDock,0,0,1,0,1\nElm,0,0,0,1,0\n",
        'neighbours = "columns"',
    ),
}
ASK = "[analysis.q]\nkind = 'odds'\nask.far = \"distance('Ash', deal(towns))\"\n"


def design_for(designer, towns, keys, roads=ROADS):
    designer.write(towns, "designs/towns.csv")
    designer.write(roads, "designs/roads.csv")
    return f"{ASK}[components.towns]\nfile = 'towns.csv'\n{keys}"


@pytest.mark.parametrize("form", MAPS)
def test_each_form_gives_the_same_map(designer, form):
    design = design_for(designer, *MAPS[form])
    assert designer.exact(design, "q.far", "size(neighbours('Cove End'))") == ["7/5", "3"]
    done = designer.run("check")
    assert "5 spaces, 5 links, in one piece" in done.out
    assert done.err == ""


def test_lengths(designer):
    towns, keys = MAPS["a list of links"]
    assert designer.exact(design_for(designer, towns, f"length = 'miles'\n{keys}"), "q.far") == [
        "16/5"
    ]


def test_an_end_in_other_letters_equals_its_space(designer):
    design = design_for(designer, *MAPS["a list of links"], ROADS.replace("Ash,Bay", "ash,BAY"))
    assert designer.exact(design, "count(roads.from == 'Ash')", "count(roads.to in towns)") == [
        "2",
        "5",
    ]


def test_a_name_that_is_no_space_puts_the_goals_in_doubt(designer):
    design = design_for(designer, *MAPS["a list of links"], ROADS.replace("Dock,Elm", "Dock,Elms"))
    designer.write(f"{design}\n[goal.far]\nvalue = 'q.far'\nmin = 1")
    done = designer.run("check")
    assert (
        "roads.csv:6: cell B6 (To): no space is `Elms`, so this link is left out; did you mean `Elm`?"
        in done.err
    )
    assert "nothing leads to `Elm` from the rest of the board" in done.err
    assert "5 spaces, 4 links, in 2 pieces" in done.out
    assert designer.run("check", "--json").json["games"][0]["goals"][0]["status"] == "inconclusive"


@pytest.mark.parametrize(
    "sheet", ["o,W,o\no,,o\n", ",A,B,C\n2,o,W,o\n1,o,,o\n", ",,,\n,o,W,o\n,o,.,o\n"]
)
def test_a_grid_in_a_sheet(designer, sheet):
    designer.write(sheet, "designs/land.csv")
    design = (
        "[components.land]\nfile = 'land.csv'\ngrid = true\nlegend = { o.going = 1, W.going = 3 }"
    )
    found = designer.exact(
        design, "size(land)", "distance('a1', 'c1', land, land.going)", "piece(land, 'b2').going"
    )
    assert found == ["5", "6", "3"]


@pytest.mark.parametrize("sheet", ["The island,,\no,W,o\no,o,o\n", "o,W,o,check this\no,o,o,\n"])
def test_a_note_beside_a_grid_draws_a_warning(designer, sheet):
    designer.write(sheet, "designs/land.csv")
    designer.write(
        "[components.land]\nfile = 'land.csv'\ngrid = true\n[analysis.q]\nkind = 'odds'\nask.n = 'size(land)'"
    )
    assert "is read as a space, but looks like a heading or a note" in designer.run("check").err


@pytest.mark.parametrize(
    ("keys", "message", "old", "new"),
    [
        ("grid = [0, 3]", "a board cannot be 0 across", "0", "1"),
        ("grid = [200, 200]", "spaces on a board", "200", "50"),
        ("grid = 5", "write `grid = [7, 6]`", "5", "[5, 5]"),
        (
            "hexagon = 2\ndiagonals = true",
            "this goes with a grid of squares; remove it",
            "diagonals = true",
            "",
        ),
        (
            "map = 'o'\nlegend.o = 2",
            "a symbol's meaning is a table of fields",
            "= 2",
            "= { cost = 2 }",
        ),
        ("corners_of = 'gird'", "did you mean `grid`?", "gird", "grid"),
        ("edges_of = 'cards'", "`cards` is not a grid", "cards", "grid"),
        ("values = [1, 2]\nlinks = 'card'", "did you mean `cards`?", "'card'", "'cards'"),
    ],
)
def test_a_mistake_in_a_board(designer, keys, message, old, new):
    start = (
        "[components]\ngrid.grid = [2, 2]\ncards.pieces = [{ name = 'A', a = 1, b = 2 }]\n"
        "[analysis.q]\nkind = 'odds'\nask.n = 'size(neighbours(deal(land)))'\n[components.land]\n"
    )
    (error,) = designer.errors(start + keys)
    assert "components.land" in error
    assert message in error
    designer.checked(start + keys.replace(old, new))
