"""Cells that are changed by `set` and `--set`, and how a diff names an edited cell."""

import pytest

UNITS = "Unit,Type,Points,Qty\nGoblin,Horde,4,6\nDr. Ogre,Brute,9,1\n"
DESIGN = '[params]\nBrute = 7\n[components.units]\nfile = "units.csv"\n'
POINTS = "sum(units.points)"


@pytest.fixture(autouse=True)
def units(designer):
    designer.write(UNITS, "designs/units.csv")


@pytest.mark.parametrize(
    ("setting", "asked", "wanted"),
    [
        ("units.Goblin.points=3", POINTS, "27"),
        ("units.goblin.Points=Brute + 1", POINTS, "57"),
        ("units.Dr. Ogre.points=$1", POINTS, "25"),
        ("units.Goblin.count=2", POINTS, "17"),
        ("units.Goblin.qty=2", POINTS, "17"),
        ("units.Goblin.count=2", "sum(units.qty)", "3"),
        ("units.Goblin.type=Brute", "count(units.type == 'Brute')", "7"),
        ("units.Goblin.type='Brute'", "count(units.type == 'Brute')", "7"),
        ("units.Goblin.name=Imp", "count(units == 'Imp')", "6"),
    ],
)
def test_from_the_command_line(designer, setting, asked, wanted):
    assert designer.exact(DESIGN, asked, "--set", setting) == [wanted]
    assert designer.read("designs/units.csv") == UNITS


def test_later_wins(designer):
    design = DESIGN + "set.Goblin = { points = 1, qty = 2 }\n"
    design += f"[goal.cheap]\nvalue = '{POINTS}'\nmax = 20\n"  # a page shows only what is read
    design += "[variant.v]\ncomponents.units.set.Goblin.points = 2"
    later = ([], ["--variant", "v"], ["--variant", "v", "--set", "units.Goblin.points=3"])
    assert [designer.exact(design, POINTS, *it)[0] for it in later] == ["11", "13", "15"]
    designer.build()
    assert "s points&#58; 1 → 2" in designer.read("build/games/game/index.html")


def test_a_cell_follows_a_sweep_and_feeds_where(designer):
    design = DESIGN + 'set.Goblin.points = "Brute"\nwhere = "points < 10"\n'
    design += '[analysis.q]\nkind = "odds"\nsweep.Brute = [2, 12]\nask.p = "deal(units).points"'
    assert designer.exact(design, "q.p(Brute=2)", "q.p(Brute=12)") == ["3", "9"]


def test_a_design_s_own_pieces(designer):
    design = '[components.die]\nvalues = "1..3"\nset.3.count = 2\n'
    design += '[components.bag]\npieces = [{ name = "A", value = 1 }]\nset.A.value = 5'
    assert designer.exact(design, "sum(die)", "sum(bag)") == ["9", "5"]


def test_a_bad_cell_can_be_mended_without_the_sheet(designer):
    designer.write("Name,Count\nGoblin,lots\n", "designs/units.csv")
    assert designer.exact(DESIGN + "set.Goblin.count = 4", "count(units.name)") == ["4"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("units.Gobin.points=3", "did you mean `Goblin`?"),
        ("units.Goblin.pints=3", "did you mean `points`?"),
        ("unit.Goblin.points=3", "did you mean `units`?"),
        ("units.Goblin=3", "`--set units.PIECE.FIELD=VALUE`"),
        ("units.Goblin.points=Brut + 1", "did you mean `Brute`?"),
    ],
)
def test_mistakes(designer, setting, message):
    done = designer.run("eval", designer.write(DESIGN), POINTS, "--set", setting)
    assert done.status == 2
    assert done.err.startswith(f"error: --set {setting.partition('=')[0]}: ")
    assert message in done.err


@pytest.mark.parametrize(
    ("sheet", "keys", "rows"),
    [
        (UNITS.replace(",4,", ",3,"), "", ["Goblin's Points 4 3"]),
        (UNITS, "set.Goblin.points = 3", ["Goblin's Points 4 3"]),
        (UNITS.replace("Goblin", "Imp"), "", ["Goblin's name Goblin Imp"]),
        (UNITS.replace("Brute", ""), "", ["Dr. Ogre's Type Brute blank"]),
        (UNITS + "Bat,Beast,2,1\n", "", ["Bat none Type Beast, Points 2, Qty 1"]),
    ],
)
def test_the_diff_names_the_cell(designer, sheet, keys, rows):
    designer.write(DESIGN)
    designer.commit()
    designer.write(sheet, "designs/units.csv")
    designer.write(DESIGN + keys)
    table = designer.run("diff").out.split("\n\n")[2].splitlines()
    assert [" ".join(line.split()) for line in table] == ["Edited Before After", *rows]


def test_the_diff_names_a_payoff(designer):
    designer.write(",dodge,stab\ncharge,-3,4\nguard,2,-1\n", "designs/duel.csv")
    designer.write('[analysis.duel]\nkind = "matrix"\nfile = "duel.csv"')
    designer.commit()
    designer.write(",dodge,stab\ncharge,-3,5\nguard,2,-1\n", "designs/duel.csv")
    assert "charge's payoff against stab  4       5" in designer.run("diff").out
    (game,) = designer.run("diff", "--format", "json").json["games"]
    assert [it["key"] for it in game["inputs"]] == ["file duel.csv"]
    assert [(it["row"], it["before"], it["after"]) for it in game["cells"]] == [
        ("charge", "4", "5")
    ]
