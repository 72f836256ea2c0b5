"""Every mistake gets a file, a line, a key and a way to mend it."""

import re

import pytest

from balancebook.study.files.toml_lines import key_lines
from support.samples import BLAGGARDS, SMALL

GOAL = '[goal.g]\nvalue = "deal.tie"\nmax = 1\n'


@pytest.mark.parametrize(
    ("right", "wrong", "place", "message"),
    [
        ("containers", "containrs", "9: analysis.deal.containrs", "did you mean `containers`?"),
        ("title", "titel", "1: titel", "did you mean `title`?"),
        ('from = "bag"', "", "6: analysis.deal.from", "this key is missing"),
        ('"split"', '"spilt"', "7: analysis.deal.kind", "did you mean `split`?"),
        ('"bag"\n', '"bags"\n', "8: analysis.deal.from", "did you mean `bag`?"),
        ('"bag"\n', '"top"\n', "8: analysis.deal.from", "not a component"),
        ("[1, 1, 1, 1]", "[1, 1,\n1.5, 1]", "10: analysis.deal.containers[3]", "whole number"),
        ("[1, 1, 1, 1]", "[1, 1, -1]", "9: analysis.deal.containers[3]", "use 0 or more"),
        ("[1, 1, 1, 1]", "[2, 2, 2]", "9: analysis.deal.containers", "the bag has only 4"),
        ('"Them"]', '"Us"]', "10: analysis.deal.sides[2]", "listed twice"),
        (', "Them"]', "]", "10: analysis.deal.sides", "give exactly 2"),
        ('"1..3"', '"1..5"', "11: analysis.deal.taken", "cannot take 5 of 4"),
        ('"1..3"', '"3..1"', "11: analysis.deal.taken", "reversed"),
        ('"1..3"', '"1..10000000000"', "11: analysis.deal.taken", "the limit is 100,000"),
        ('"1..3"', '"deal.tie"', "6: analysis.deal", "reads its own figure"),
        ('"1..3"', '1\nties = "us"', "12: analysis.deal.ties", "did you mean `Us`?"),
        ('"1..3"', '1\nmethod = "simulated"', "12: analysis.deal.method", "mean `simulate`?"),
        ('"1..3"', "1\ntrials = 1e12", "12: analysis.deal.trials", "the limit is 100,000,000"),
        ('"1..3"', "1\nweights = [1]", "12: analysis.deal.weights", "give 4"),
        ('"1..3"', "2\nweights = [1, 0, 0, 0]", "12: analysis.deal.weights", "only 1 have"),
        ('"1..3"', '1\nsweep.taken = "1..2"', "12: analysis.deal.sweep.taken", "already an axis"),
        ('"1..3"', '1\nsweep = {a="1..99", b="1..99"}', "12: analysis.deal.sweep.b", "2,000"),
        ('"1..3"', '"k"\nsweep.k = "3..9"', "11: analysis.deal.taken", "(when k=5)"),
        ("top = 4", 'top = "9^9^9"', "3: params.top", "the limit is 1e300"),
        ("top = 4", 'top = "a"\na = "top"', "3: params.top", "cycle of params"),
        ("top = 4", "top = nan", "3: params.top", "not a number"),
        ("top = 4", "top = 2020-01-01", "3: params.top", "a date"),
        ("top = 4", "top = 4\nbag = 1", "5: components.bag", "already the name of a param"),
        ("top = 4", 'top = 4\n"my top" = 1', '4: params."my top"', "cannot be used"),
        ("top = 4", "top = 5%", "3: this is not valid TOML", "in quotes"),
        ('title = "Small"', 'notes = """\nopen', "1: this is not valid TOML", "missing"),
        ('title = "Small"', "title = 3", "1: title", "put it in quotes"),
        ('title = "Small"', "format = 2\nnew = 1", "1: format", "upgrade Balancebook"),
        ('title = "Small"', "notes = '''\n\n{{ tpo }}'''", "3: notes", "did you mean `top`?"),
        ('title = "Small"', 'notes = "{{ deal.tie }}"', "1: notes", "a value for each `taken`"),
        ('title = "Small"', 'notes = "{{ top"', "1: notes", "never closed"),
        ("values =", 'file = "x.csv"\nvalues =', "4: components.bag", "needs one of"),
        ('values = [1, 2, 3, "top"]', 'file = "no.csv"', "5: components.bag.file", "no file"),
        ('values = [1, 2, 3, "top"]', "pieces = [{count = -1}]", "5: components.bag.pieces[1].count", "0 or"),
        ('"deal.tie"', '"deal.ties"', "13: goal.g.value", "did you mean `tie`?"),
        ('"deal.tie"', '"dael.tie(taken=1)"', "13: goal.g.value", "did you mean `deal`?"),
        ('"deal.tie"', '"deal.tie(take=1)"', "13: goal.g.value", "did you mean `taken`?"),
        ('"deal.tie"', '"deal.tie(taken=9)"', "13: goal.g.value", "it has `1`, `2`, `3`"),
        ('"deal.tie"', "\"deal.win(side='Thme')\"", "13: goal.g.value", "did you mean `Them`?"),
        ('"deal.tie"', '"deal.tie.median"', "13: goal.g.value", "not a distribution"),
        ('"1..3"', '"1-3"', "11: analysis.deal.taken", 'write "1..3"'),
        ('"1..3"', '1\nsweep.tpo = "1..2"', "12: analysis.deal.sweep.tpo", "did you mean `top`?"),
        ('"deal.tie"', '"deal.win(side=Us)"', "13: goal.g.value", "`side='Us'`"),
        ("max = 1", "max = 1\n[variant.v]\ncomponents.bags.values = [1]", "16: variant.v.components.bags", "`bag`?"),
        ("max = 1", "max = 1\n[variant.v]\nanalysis.deals.taken = 1", "16: variant.v.analysis.deals", "`deal`?"),
        ("max = 1", "", "12: goal.g", "no target"),
        ("max = 1", "max = 1\nmin = 2", "15: goal.g.min", "above `max`"),
        ("max = 1", 'rising = "side"', "14: goal.g.rising", "no unnamed axis"),
        ("max = 1", "max = 1\n[variant.v]\nparams.topp = 1", "16: variant.v.params.topp", "`top`?"),
        ("max = 1", 'max = 1\n[variant.v]\nunset = ["goal.h"]', "16: variant.v.unset[1]", "no `h`"),
        ("max = 1", "max = 1\n[variant.v]\nanalysis.deal.tie = 1", "16: variant.v.analysis.deal.tie", "`ties`?"),
        ("max = 1", 'max = 1\n[tune]\nvary.tops = "1..2"', "16: tune.vary.tops", "`top`?"),
    ],
)  # fmt: skip
def test_one_mistake_gives_one_located_error(designer, right, wrong, place, message):
    (error,) = designer.errors((SMALL + GOAL).replace(right, wrong, 1))
    assert error.startswith(f"designs/game.toml:{place}:")
    assert message in error


def test_every_problem_in_every_file_at_once(designer):
    designer.write("title = oops\nsummary = 'fine'\nnotes = again", "designs/other.toml")
    broken = BLAGGARDS.replace("containers", "containrs", 1).replace('"chests.tie"', '"chests.tye"')
    broken = broken.replace('"distinct(loot.value)"', "\"jackpots.win(side='Pirate')\"")
    broken = broken.replace("summary", "sumary")
    places = [
        re.match(r"designs/(\w+).toml:\d+: ([\w.]+)", e).groups() for e in designer.errors(broken)
    ]
    assert places == [
        ("game", "sumary"),
        ("game", "analysis.chests.containrs"),
        ("game", "goal.rare_ties.value"),
        ("game", "goal.variety.value"),
        ("other", "this"),
        ("other", "this"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "designs/gam.toml", "1"], "did you mean `game.toml`?"),
        (["eval", "designs/game.toml", "1", "--variant", "x"], "no variant `x`"),
        (["eval", "designs/game.toml", "1", "--set", "tip=1"], "did you mean `top`?"),
        (["eval", "designs/game.toml", "1", "--set", "top"], "NAME=VALUE"),
        (["eval", "designs/game.toml", "1", "--set", "top=1/0"], "--set: params.top: division"),
        (["eval", "designs/game.toml", "1", "--jsno"], "did you mean `--json`?"),
        (["eval", "designs/game.toml", "deal.win(side='Us')"], "a value for each `taken`"),
        (["check", "--jobs", "0"], "--jobs"),
        (["chek"], "chek"),
    ],
)
def test_bad_usage(designer, arguments, message):
    designer.write(SMALL)
    done = designer.run(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_folder_without_designs(designer):
    assert "no `designs` folder" in designer.run("build").err
    assert list(designer.root.iterdir()) == []


@pytest.mark.parametrize("path", ["../../secret.csv", "{outside}", "link.csv", "../.git/config"])
def test_a_design_reads_nothing_outside_its_project(designer, path):
    outside = designer.write("value\nSECRET", "../secret.csv").resolve()
    designer.write("value\nSECRET", ".git/config")
    designer.write("").with_name("link.csv").symlink_to(outside)
    (error,) = designer.errors(f"[components.bag]\nfile = '{path.format(outside=outside)}'")
    assert re.search("outside the project|not a data file", error)
    assert "SECRET" not in error


def test_the_warning_for_a_misspelt_count(designer):
    designer.write("[components.bag]\npieces = [{ value = 1, cuont = 3 }]")
    assert "game.toml:2: components.bag.pieces[1].cuont" in designer.run("check").err


@pytest.mark.parametrize(
    ("extra", "warning"),
    [
        ("[variant.v]\nparams.jackpots = 2", "13: variant.v.params.jackpots: nothing uses this"),
        ("[variant.v]\ncomponents.bag.values = [1]", "9: analysis.deal.containers: the containers hold 4 pieces, but the bag has only 1 (with variant `v`)"),
        ("sweep.players = [2, 3]", "12: analysis.deal.sweep.players: nothing uses this"),
        (GOAL.replace("max = 1", "max = 5"), '14: goal.g.max: a chance is never above 1; for a percentage write "5%"'),
    ],
)  # fmt: skip
def test_likely_slips_get_a_warning(designer, extra, warning):
    designer.write(SMALL + extra)
    done = designer.run("check")
    assert (done.status, warning in done.err) == (0, True), done.err


def test_lines_are_found_through_every_kind_of_toml():
    text = '''\
a = """
b = 1 ]
""""  # c = 2
"d.e" . f = [ # [
  { g = 'x#' }, [
  1 ],
]
[[h]]
[[h]]
[h.i]
j = 1979-05-27 07:32:00
'''
    wanted = {("a",): 1, ("d.e", "f", 0, "g"): 5, ("d.e", "f", 1, 0): 6, ("h", 1, "i", "j"): 11}
    assert wanted.items() <= key_lines(text).items()
