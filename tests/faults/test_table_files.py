"""Table files that were once misread, each in the design that showed it."""

import shutil
from pathlib import Path

import pytest

DESIGNS = Path(__file__).parent / "table_files"


@pytest.fixture
def fault(designer):
    """The text of a design, with the data files beside it."""
    (designer.root / "designs").mkdir()
    for file in (DESIGNS / "sheets").iterdir():
        shutil.copy(file, designer.root / "designs")
    return lambda name: (DESIGNS / f"{name}.toml").read_text(encoding="utf-8")


def with_key(design, line):
    return design.replace("file", f"{line}\nfile", 1)


def statuses(designer, design):
    return [it["status"] for it in designer.checked(design)["goals"]]


def test_absent_points(designer, fault):
    (log,) = designer.checked(fault("absent-points"))["playtests"]
    assert (log["plays"], log["observed"]) == (5, 0.6)
    assert designer.run("check").err == ""


def test_absent_points_with_no_blank_is(designer, fault):
    designer.write(fault("absent-points").replace("blank_is = 0", ""))
    done = designer.run("check")
    assert done.status == 0
    assert "which leaves none to compare with the design" in done.err
    assert "add `blank_is = 0`" in done.err


def test_blank_cost(designer, fault):
    design = fault("blank-cost")
    assert statuses(designer, design) == ["inconclusive"]
    (warning,) = designer.run("check").err.splitlines()
    assert "cell B3 (Cost): this cell is blank" in warning
    assert statuses(designer, with_key(design, "blank_is = 0")) == ["met"]
    assert designer.run("check").err == ""
    assert designer.exact(with_key(design, "blank_is = 2"), "q.a") == ["3"]


def test_borders(designer, fault):
    assert designer.exact(fault("borders"), "q.borders") == ["4"]
    assert designer.run("check").err == ""
    designer.write("Land" + designer.read("designs/borders.csv"), "designs/borders.csv")
    design = with_key(fault("borders"), 'columns.name = "Land"')
    assert designer.exact(design, "q.borders", "size(lands)") == ["4", "5"]
    assert designer.run("check").err == ""


def test_column_wins(designer, fault):
    design = fault("column-wins")
    asked = ("q.average(option='Ash')", "q.average(option='Cedar')")
    assert designer.exact(design, *asked) == ["7/10", "11/30"]
    assert "Ash beats Birch 70% of the time" in designer.run("check").out
    designer.write(design.replace('winner = "column"', ""))
    assert "Ash beats Birch 30% of the time" in designer.run("check").out


def test_copies(designer, fault):
    assert designer.exact(fault("copies"), "q.x") == ["3/4"]
    assert statuses(designer, fault("copies")) == ["missed", "inconclusive"]


@pytest.mark.parametrize(
    "cell", ["#NAME?", "#REF!", "#ERROR!", "#N/A", "#SPILL!", "Err:509", "#¿NOMBRE?", "#NV"]
)
def test_error_cell(designer, fault, cell):
    designer.write(
        designer.read("designs/error-cell.csv").replace("#NAME?", cell), "designs/error-cell.csv"
    )
    (error,) = designer.errors(fault("error-cell"))
    assert error.startswith(f"designs/error-cell.csv:2: cell C2 (Effect): this cell holds {cell}; ")


def test_qty_as_field(designer, fault):
    design = fault("qty-as-field").replace('file="', 'file ="')
    assert statuses(designer, design) == ["inconclusive"]
    assert statuses(designer, design.replace("file =", 'columns.qty = "Qty"\nfile =')) == ["met"]
    copies = design.replace("file =", 'columns.count = "Qty"\nfile =')
    assert designer.exact(copies, "q.a", "r.common") == ["9/10", "9/10"]


def test_run_on_row(designer, fault):
    design = fault("run-on-row") + '[goal.g]\nvalue = "g.score"\nmax = 50\n'
    design += '[goal.cost]\nvalue = "sum(cards.cost)"\nmax = 7'
    assert statuses(designer, design) == ["inconclusive", "met"]
    assert "cell C3 (Effect): `vp += 1` is left out" in designer.run("check").err


def test_unfinished(designer, fault):
    assert designer.exact(fault("unfinished"), "q.cost") == ["11/3"]
    assert "7 rows left out as unfinished pieces" in designer.run("check").out
