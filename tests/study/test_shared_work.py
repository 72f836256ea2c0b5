"""`check` and `build` never compute the same thing, whichever runs first."""

import shutil
from importlib.resources import files

import pytest

from balancebook import kinds
from balancebook.core.errors import refuse
from balancebook.kinds.kind import Kind, Request
from balancebook.study.run.runner import Task

SWEPT_AND_TUNED = """
[params]
dice = 3
need = 2

[analysis.attack]
kind = "odds"
method = "simulate"
trials = 2000
sweep.top = "1..8"
ask.hit = "count(roll(d8, dice) >= top) >= min(top, need)"
ask.total = "sum(roll(d8, dice))"

[analysis.twice]
kind = "odds"
ask.hits = "attack.hit(top=5) * sum(roll(d2, need))"

[goal.hits]
value = "twice.hits.mean"
min = 0.1

[goal.gap]
value = "attack.hit(top=4) - attack.hit(top=6)"
min = 0

[variant.more]
params.dice = 4

[variant.same]
title = "No change"

[tune]
vary.dice = "2..4"
vary.need = "1..2"
"""
ONE_ROLL = '[analysis.q]\nkind = "odds"\nask.total = "sum(roll(d6, 2))"\n'


@pytest.fixture
def run(designer, tmp_path, monkeypatch):
    """Run a command, and give it with a key for each report that a kind worked out."""
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / "cache"))
    # Bundling the charts' script for each new cache would take most of the time.
    monkeypatch.setattr("balancebook.handbook.charts.renderer._bundled_vega", lambda: "")
    asked = []
    outline = Kind._outline

    def noted(self, spec, context):
        request = Request(pilots=context.request.pilots)
        asked.append(Task("", context.analysis_id, spec, request, context.inexact).cache_keys[0])
        return outline(self, spec, context)

    def run(*arguments):
        asked.clear()
        done = designer.run(*arguments, "--jobs", 1)
        assert done.status in (0, 1), done.err
        return done, set(asked)

    monkeypatch.setattr(Kind, "_outline", noted)
    return run


def forget(tmp_path):
    shutil.rmtree(tmp_path / "cache")


@pytest.mark.parametrize("name", kinds.names())
def test_every_kind_is_computed_once_in_either_order(hasty_learners, designer, run, tmp_path, name):
    designer.write(files(f"balancebook.kinds.{name}").joinpath("example.toml").read_bytes())
    checked, by_check = run("check", "--json")
    assert by_check
    assert run("build")[1] == set()
    pages = designer.snapshot("site")

    forget(tmp_path)
    assert run("build")[1] == by_check
    assert designer.snapshot("site") == pages
    assert run("check", "--json") == (checked, set())


@pytest.mark.slow
def test_sweeps_variants_pilots_and_sliders_repeat_nothing(designer, run, tmp_path):
    designer.write(SWEPT_AND_TUNED)
    checked, by_check = run("check", "--json")
    _, by_build = run("build")
    assert by_build, "the sliders need other designs"
    assert not by_build & by_check
    pages = designer.snapshot("site")
    assert "#what-if" in designer.read("site/games/game.md")

    forget(tmp_path)
    run("build")
    assert designer.snapshot("site") == pages
    assert run("check", "--json") == (checked, set())


def test_a_simulation_too_slow_for_sliders_is_not_run_to_find_that_out(designer, run, monkeypatch):
    monkeypatch.setattr("balancebook.tune.nearby._EFFORT_FOR_STEPS", 10_000)
    designer.write(SWEPT_AND_TUNED)
    run("check")
    assert run("build")[1] == set()


def test_check_leaves_a_follow_up_to_build(designer, run, monkeypatch):
    designer.write(ONE_ROLL)
    with monkeypatch.context() as patch:
        patch.setattr("balancebook.kinds.odds.analysis.one_more", lambda *_: pytest.fail("it ran"))
        run("check")
    assert "Computed 0 results" in run("build")[0].out
    assert "What does one more buy?" in designer.read("site/games/game.md")


@pytest.mark.parametrize("fault", [refuse("no room on the page"), RuntimeError("a fault of ours")])
def test_a_fault_in_a_page_does_not_fail_check(designer, run, tmp_path, monkeypatch, fault):
    def fail(figures):
        raise fault

    designer.write(ONE_ROLL)
    usual, _ = run("check")
    forget(tmp_path)
    monkeypatch.setattr("balancebook.kinds.chance_report.exhibits_and_sections", fail)
    assert run("check")[0] == usual
