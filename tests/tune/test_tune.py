"""Searching `[tune]`, writing the answer, and the page's steps."""

import json
import tomllib
from itertools import product

import pytest

from support import ROOT
from support.samples import BLAGGARDS

FIRST_BAG = [f"--set={it}" for it in ("skulls=3", "ones=17", "twos=0", "threes=0", "tens=0")]
SIMPLE = """
[goal.big]
value = "a * b"
min = 12
max = 12
[tune]
vary = { a = "1..6", b = "1..6" }
"""


def tune(designer, design, *arguments, status=0):
    done = designer.run(
        "tune",
        designer.write(design) if isinstance(design, str | bytes) else design,
        *arguments,
        "--json",
    )
    assert done.status == status, done.err
    return done.json


def params_of(found):
    return [tuple(it["params"].values()) for it in found["solutions"]]


@pytest.mark.slow
def test_blaggards_from_its_first_bag(designer):
    found = tune(designer, BLAGGARDS, *FIRST_BAG)
    assert (found["tried"], found["met"], found["exhaustive"]) == (2228, 485, True)
    best = found["solutions"][0]
    assert (
        sum(abs(a - b) for a, b in zip(best["params"].values(), (3, 17, 0, 0, 0), strict=True))
        == best["change"]
        == 8
    )
    assert [goal["status"] for goal in best["goals"]] == ["met"] * 5


@pytest.mark.slow
def test_with_drawn_ties_no_bag_gives_the_pirates_their_edge(designer):
    found = tune(designer, BLAGGARDS, "--variant", "first_draft", "--write", status=1)
    assert (found["solutions"], found["conflicts"], found["exhaustive"]) == (
        [],
        [["pirate_edge"]],
        True,
    )
    assert [goal["id"] for goal in found["closest"][0]["goals"] if goal["status"] != "met"] == [
        "pirate_edge"
    ]
    assert designer.read("designs/game.toml") == BLAGGARDS


def test_the_other_examples(designer):
    assert params_of(tune(designer, ROOT / "designs/desert-bazaar.toml"))[0] == (2,)
    best = tune(designer, file := ROOT / "designs/food-gold-meeples.toml")["solutions"][0]
    settings = [f"--set={name}={value}" for name, value in best["params"].items()]
    assert designer.run("eval", file, "workers.spread", *settings, "--json").json[0]["exact"] == "0"


def test_names_the_goals_that_conflict_and_counts_what_is_not_valid(designer):
    design = (
        '[params]\na = 2\nb = 2\n[goal.small]\nvalue = "a + b"\nmax = 6\n[goal.easy]\nvalue = "1 / (a - 1)"\nmin = 0'
        + SIMPLE
    )
    found = tune(designer, design, status=1)
    assert (found["conflicts"], found["tried"], found["skipped"]) == ([["small", "big"]], 36, 6)
    assert (
        "None meets `small` (a + b) and `big` (a * b) together."
        in designer.run("tune", "designs/game.toml").out
    )


def test_keep_may_read_what_follows_from_the_params(designer):
    design = '[params]\na = 2\nb = 2\ngap = "b - a"' + SIMPLE + 'keep = ["gap > 1", "a != 1"]'
    assert params_of(tune(designer, design)) == [(2, 6)]


def test_a_solution_must_be_valid_where_no_goal_looks(designer):
    design = (
        '[params]\na = 3\nb = 3\n[analysis.other]\nkind = "scoring"\nsizes = "a..b"\ncurves.flat = "n"'
        + SIMPLE
    )
    assert params_of(tune(designer, design)) == [(3, 4), (2, 6)]


@pytest.mark.slow
def test_a_large_space_is_searched_within_its_budget_alike_on_any_cores(designer):
    names = "abcdef"
    design = (
        "[params]\n"
        + "".join(f"{it} = 50\n" for it in names)
        + "[tune]\nkeep = ['a + b + c + d + e + f == 300']\n"
    )
    design += "".join(f'vary.{it} = "0..100"\n' for it in names)
    design += '[goal.far]\nvalue = "a - b"\nmin = 60\n[goal.narrow]\nvalue = "c * c"\nmin = 400\nmax = 441'
    found = tune(designer, design, "--budget=3000", "--jobs=1")
    assert not found["exhaustive"]
    assert found["tried"] <= 3000
    best = min(
        abs(a - 50) + abs(b - 50) + 29 + abs(a + b - 129)
        for a, b in product(range(101), repeat=2)
        if a - b >= 60
    )
    assert best <= found["solutions"][0]["change"] <= best + 4
    assert tune(designer, design, "--budget=3000", "--jobs=2") == found


def test_a_lucky_simulation_is_not_taken_for_a_solution(designer):
    # The true chance is just under the goal whatever the seed, but a few seeds will flatter it.
    design = '[params]\nluck = 0\n[analysis.coin]\nkind = "odds"\nmethod = "simulate"\ntrials = 400\nseed = "luck"\nask.heads = "roll(d2) == 1"\n[goal.heads]\nvalue = "coin.heads"\nmin = 0.501\n[tune]\nvary.luck = "0..200"'
    tune(designer, design, status=1)
    assert "but not on fresh seeds" in designer.run("tune", "designs/game.toml").out
    (goal,) = (best := tune(designer, design.replace("0.501", "0.4"))["solutions"][0])["goals"]
    assert (best["confirmed"], goal["trials"]) == (True, 1600)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_write_changes_only_the_values(designer, encoding, ending):
    design = (
        "# Cafe\u0301\n[params]\na   =  4   # stays\nb = 2 # moves\n"
        + SIMPLE
        + "[variant.own]\nparams.b = 1\n[variant.heir]\nparams.a = 1\n"
    )
    file = designer.write(design.replace("\n", ending).encode(encoding))
    file.chmod(0o600)
    written = tune(designer, file, "--write")["written"]
    assert (written["params"], written["variants"]) == ({"b": 3}, ["heir"])
    assert file.read_bytes() == design.replace("b = 2", "b = 3").replace("\n", ending).encode(
        encoding
    )
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "variant",
    [
        "[variant.it]\nparams.a = 4 # why\ntitle = 'It'",
        "[variant.it]\nparams = { a = 4 }",
        "[variant.it.params]\na = 4",
        "[variant]\nit = { params = { a = 4 } }",
        "[variant.it]\ngoal.big.max = 13",
        "[variant.it.goal.big]\nmax = 13",
        "[variant.it]\ntitle = 'It'\n[variant.it.goal.big]\nmax = 13",
    ],
)
def test_write_to_a_variant(designer, variant):
    design = f"[params]\na = 4\nb = 2\n{variant}\n{SIMPLE}"
    tune(designer, design, "--variant=it", "--write")
    before, after = tomllib.loads(design), tomllib.loads(designer.read("designs/game.toml"))
    before["variant"]["it"].setdefault("params", {})["b"] = 3
    assert after == before


def test_write_keeps_each_value_in_its_own_style(designer):
    design = "[params]\nshare = '5%'\nthird = 0\nside = \"'a'\"\nfixed = 1\n[goal.all]\nvalue = \"share == 0.125 and third * 3 == 1 and side == 'b' and fixed == 2\"\nmin = 1\n[tune]\nvary = { share = '0..1 by 0.125', third = '0..1 by 1/3', side = ['a', 'b'] }"
    done = designer.run("tune", designer.write(design), "--write", "--set=fixed=2")
    assert "found with `--set fixed`" in done.err
    assert tomllib.loads(designer.read("designs/game.toml"))["params"] == {
        "share": "12.5%",
        "third": "1/3",
        "side": "'b'",
        "fixed": 1,
    }


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ("", "nothing is allowed to vary"),
        ("[tune]\nvary.a = '1..2'", "no goal to meet"),
        (SIMPLE + "keep = ['a.x']", "tune.keep[1]: "),
    ],
)
def test_nothing_to_search(designer, design, message):
    done = designer.run("tune", designer.write(f"[params]\na = 1\nb = 1\n{design}"))
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_the_page_says_which_steps_break_or_fix_a_goal(designer):
    designer.write(
        '[params]\na = 3\nb = 3\n[goal.low]\ntext = "Low"\nvalue = "a"\nmax = 3' + SIMPLE
    )
    designer.build()
    page = designer.read("site/games/game.md")
    assert (
        "A step in a matters most. Of 4 single steps, 1 would break a goal and 2 would fix one."
        in page
    )
    assert "| A&#58; 3 → 4 | Breaks “Low”. Fixes" in page
    data = json.loads(page.split('<script type="application/json">')[-1].split("</script>")[0])
    assert {key: case["goals"][1][2] for key, case in data["cases"].items()} == {
        f"{a},{b}": str((a + 1) * (b + 1)) for a, b in product(range(6), repeat=2)
    }
