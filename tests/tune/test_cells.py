"""Tune the cells of a spreadsheet."""

import csv
import io
from itertools import product

import openpyxl
import pytest

from balancebook.study.questions import open_design
from balancebook.tune.reach import names_reaching
from support import ROOT
from support.roster import averages, averages_in, design_for_a_roster, roster

DESIGNS = ROOT / "examples"
SKIRMISH, UNITS = (
    (DESIGNS / it).read_text(encoding="utf-8") for it in ("skirmish.toml", "units.csv")
)
SMALL = """components.units.file = "units.csv"
goal.total = { value = "sum(units.cost)", min = 9, max = 9 }
[tune]
vary."units.Imp.cost" = "cost - 1..cost + 3"
"""


def tuned(designer, design, sheet, *arguments):
    designer.write(sheet, "designs/units.csv")
    done = designer.run("tune", designer.write(design), *arguments, "--json")
    assert done.status == 0, done.err
    return done.json


def test_the_skirmish_takes_seven_points_and_no_other_byte(designer):
    sheet = "\ufeff" + UNITS.replace("\n", "\r\n").replace("Ogre", '"Ogre"')
    best = tuned(designer, SKIRMISH, sheet, "--write")["solutions"][0]
    assert best["change"] == 7
    expected = sheet.split("\r\n")
    for n, (name, points) in enumerate(best["params"].items(), 1):
        assert name == f"units.{UNITS.splitlines()[n].partition(',')[0]}.points"
        expected[n] = f"{expected[n].rpartition(',')[0]},{points}"
    assert (designer.root / "designs/units.csv").read_bytes() == "\r\n".join(expected).encode()
    assert designer.read("designs/game.toml") == SKIRMISH
    found = averages_in(designer.read("designs/units.csv"))
    assert 0.45 <= min(found) <= max(found) <= 0.55


@pytest.mark.slow
def test_forty_units(designer):
    sheet = roster(40, seed=1)
    assert max(averages_in(sheet)) > 0.6
    tuned(designer, design_for_a_roster(SKIRMISH), sheet, "--write", "--budget", 120)
    found = averages_in(designer.read("designs/units.csv"))
    assert 0.45 <= min(found) <= max(found) <= 0.55


@pytest.mark.parametrize("seed", range(3))
def test_no_smaller_change_would_do(designer, seed):
    sheet = roster(4, seed)
    rows = [
        [int(it.rstrip("+")) for it in row[1:]] for row in [*csv.reader(io.StringIO(sheet))][1:]
    ]
    units, points = [tuple(row[:-1]) for row in rows], [row[-1] for row in rows]
    change = tuned(designer, design_for_a_roster(SKIRMISH), sheet)["solutions"][0]["change"]
    for moves in product(range(1 - change, change), repeat=4):
        if sum(map(abs, moves)) < change:
            found = averages(units, [max(a + b, 1) for a, b in zip(points, moves, strict=True)])
            assert min(found) < 0.45 or max(found) > 0.55


def test_a_kept_total_and_a_goal_on_the_spread(designer):
    design = SKIRMISH.replace('"roster.average"', '"max(roster.average) - min(roster.average)"')
    design = design.replace('min = "45%"\nmax = "55%"', 'max = "7%"')
    keep = 'keep = ["sum(units.points) == 124", "units.Ogre.points >= units.Berserker.points + 9"]'
    best = tuned(designer, design.replace("[tune]", f"[tune]\n{keep}"), UNITS, "--write")[
        "solutions"
    ][0]
    found, points = averages_in(designer.read("designs/units.csv")), best["params"]
    assert max(found) - min(found) <= 0.07
    assert sum(points.values()) == 124
    assert points["units.Ogre.points"] >= points["units.Berserker.points"] + 9


def test_points_do_not_reach_the_dice(designer):
    designer.write(UNITS, "designs/units.csv")
    file = designer.write(SKIRMISH.replace("[tune]", '[tune]\nvary.units.Ogre.to_hit = "2..6"'))
    design = open_design(file, None, {})
    found = names_reaching(design, design.tune_ranges.ranges, design.tune_ranges.cells)
    assert (found["attack"], len(found["roster"])) == (["units.Ogre.to_hit"], 9)


def test_it_reads_as_a_list_of_edits(designer):
    designer.write("Name,Cost\nImp,3\nOrc,5\n", "designs/units.csv")
    assert (
        "1 edit (total change 1)\n  Imp: 3 → 4 cost\n"
        in designer.run("tune", designer.write(SMALL)).out
    )


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        ("Name,Cost\nImp, 3 \nOrc,5", "Name,Cost\nImp, 4 \nOrc,5", "utf-8"),
        ('Name,Text,Cost\n"Orc","a,\n""b""",$5\nImp,"3,3","$3"\n', 'Name,Text,Cost\n"Orc","a,\n""b""",$5\nImp,"3,3","$4"\n', "utf-8"),
        ("Units\r\rName;Cost\rOrc é;5,5\rImp;2,5\r", "Units\r\rName;Cost\rOrc é;5,5\rImp;3,5\r", "cp1252"),
        ("sep=\t\nName\tCost\nImp\t3+\nOrc\t5+\n", "sep=\t\nName\tCost\nImp\t4+\nOrc\t5+\n", "utf-16"),
        ("Name,Text,Cost\nOrc,x,7\nImp\n".replace("Imp", "Imp,y"), "Name,Text,Cost\nOrc,x,7\nImp,y,2\n", "utf-8"),
        ("Name,Cost\nImp,3\nOrc,4\nElf,1\nTotal,8\n", "Name,Cost\nImp,4\nOrc,4\nElf,1\nTotal,8\n", "utf-8"),
    ],
    ids=range(6),
)  # fmt: skip
def test_a_cell_is_written_in_its_own_style(designer, before, after, encoding):
    tuned(designer, SMALL, before.encode(encoding), "--write")
    assert (designer.root / "designs/units.csv").read_bytes() == after.encode(encoding)
    assert designer.run("check").status == 0


@pytest.mark.parametrize(
    ("design", "arguments", "line"),
    [
        (SMALL.replace("units.csv", "units.xlsx"), [], "set.Imp.cost = 4"),
        ("components.units.set.imp.Cost = 2 # dear\n" + SMALL, [], "set.imp.Cost = 4 # dear"),
        ('components.all.file = "units.csv"\n' + SMALL, [], "set.Imp.cost = 4"),
        (SMALL + "[variant.v]\n", ["--variant", "v"], "[variant.v]\ncomponents.units.set.Imp.cost = 4"),
        (SMALL.replace('file = "units.csv"', 'pieces = [{ name = "Imp", cost = 3 }, { name = "Orc", cost = 5 }]'), [], '{ name = "Imp", cost = 4 }'),
    ],
    ids=["workbook", "set", "shared", "variant", "listed"],
)  # fmt: skip
def test_otherwise_it_goes_in_the_design(designer, design, arguments, line):
    book, sheet = openpyxl.Workbook(), "Name,Cost\nImp,3\nOrc,5\n"
    for row in (["Name", "Cost"], ["Imp", 3], ["Orc", 5]):
        book.active.append(row)
    book.save(designer.write(b"", "designs/units.xlsx"))
    tuned(designer, design, sheet, "--write", *arguments)
    assert line in designer.read("designs/game.toml")
    assert designer.read("designs/units.csv") == sheet
    assert designer.exact(designer.read("designs/game.toml"), "sum(units.cost)", *arguments) == [
        "9"
    ]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("units.Imq.cost", "did you mean `Imp`?"),
        ("units.*.costs", "did you mean `cost`?"),
        ("unit.Imp.cost", "did you mean `units`?"),
        ("units.cost", '"units.*.FIELD"'),
        ("cost", '`"units.*.cost"`'),
    ],
)
def test_a_wrong_name_gets_advice(designer, name, said):
    designer.write("Name,Cost\nImp,3\nOrc,5\n", "designs/units.csv")
    (error,) = designer.errors(SMALL.replace("units.Imp.cost", name))
    assert error.startswith("designs/game.toml:4: ")
    assert said in error


def test_ranges_and_conditions_in_the_sheets_own_style(designer):
    design = """components.units.file = "units.csv"
goal.total = { value = "sum(units.save)", min = 22, max = 22 }
[tune]
vary = { "units.*.save" = ["3+", "4+", "5+"], "units.*.copies" = "1..4" }
keep = ["units.Peasant Mob.save == 5", "size(units) == 5"]
"""
    tuned(designer, design, "Name,Save,Copies\nPeasant Mob,5+,2x\nOrc,3+,3x\n", "--write")
    assert designer.read("designs/units.csv") == "Name,Save,Copies\nPeasant Mob,5+,2x\nOrc,4+,3x\n"


def test_a_plain_design_stays_utf8(designer):
    design = f"# {'words ' * 100}\n" + SMALL.replace("Imp", "*") + "[variant.v]\n"
    tuned(designer, design, "Name,Cost\nŻołnierz,8\n", "--write", "--variant", "v")
    assert '"Żołnierz".cost = 9' in designer.read("designs/game.toml")


@pytest.mark.slow
def test_a_goal_on_a_game_that_bots_learn(designer):
    """Two dishes' pick rates come within a band, in a short draft for three."""
    design = (DESIGNS / "draft.toml").read_text(encoding="utf-8")
    for old, new in (
        ('"2..5"', "[3]"),
        ("seats=4", "seats=3"),
        ("rounds = 2", "rounds = 1"),
        ('"35%"', '"30%"'),
        ("trio = 10", "trio = 14"),
        ("bots =", "training = 0.1\nbots ="),
    ):
        design = design.replace(old, new)
    design = design.replace('"3..8"', "[5]").replace('"6..14"', "[9, 14]")
    found = tuned(designer, design, "")
    assert [it["params"] for it in found["solutions"]] == [{"tempura_pair": 5, "sashimi_trio": 9}]
