"""The cache and the workers change how long a run takes, and nothing else."""

import os

import pytest

from balancebook.study.games import study_games
from balancebook.study.questions import answer, open_design
from balancebook.study.run import cache, workers
from balancebook.study.run.cache import Cache
from balancebook.study.run.runner import Runner
from support.samples import BLAGGARDS, SMALL
from support.tasks import meet


@pytest.fixture
def computed(designer, tmp_path):
    def count(design):
        runner = Runner(Cache(tmp_path / "cache"))
        study_games([designer.write(design)], runner, pages=False)
        return runner.computed

    return count


def test_only_what_an_edit_touches_is_computed_again(computed):
    assert computed(BLAGGARDS) == 17
    assert computed(BLAGGARDS) == 0
    reworded = BLAGGARDS.replace("Who wins", "Who is ahead").replace('"5%"', '"6%"') + "# A comment"
    assert computed(reworded.replace("skulls = 5", 'skulls = "2 + 3"')) == 0
    assert computed(BLAGGARDS.replace("ones = 17", "ones = 18")) == 4


def test_an_edited_data_file_is_noticed(designer, computed):
    design = SMALL.replace('values = [1, 2, 3, "top"]', 'file = "bag.csv"')
    for values, expected in (("1234", 1), ("1234", 0), ("1235", 1)):
        designer.write("\n".join(["value", *values]), "designs/bag.csv")
        assert computed(design) == expected


def test_new_code_does_not_trust_old_results(computed, monkeypatch):
    computed(SMALL)
    monkeypatch.setattr(cache, "source_digest", lambda: "edited")
    assert computed(SMALL) == 1


@pytest.mark.parametrize("damage", [lambda d: d[:-9], lambda d: d.replace(b"[1,3]", b"[2,3]")])
def test_a_damaged_entry_is_computed_again(computed, tmp_path, damage):
    computed(SMALL)
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert computed(SMALL) == 1


def test_a_cache_that_cannot_be_written_only_costs_time(computed, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert [computed(SMALL), computed(SMALL)] == [1, 1]


def test_eval_runs_only_what_it_needs(designer, tmp_path):
    runner = Runner(Cache(tmp_path / "cache"))
    design = open_design(designer.write(BLAGGARDS), None, {})
    answer(design, ["sum(loot)"], runner)
    assert runner.computed == 0
    answer(design, ["chests.tie(taken=3)"], runner)
    assert runner.computed == 1


def test_neither_workers_nor_other_analyses_move_an_estimate(designer, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_BEFORE_HELP", 0)
    design = SMALL + 'method = "simulate"\ntrials = 400_000\nsweep.top = "4..9"\n'
    earlier = design[design.index("[analysis") :].replace("deal", "earlier")
    found = []
    for jobs, text in ((1, design), (3, design.replace("[analysis", earlier + "[analysis"))):
        runner = Runner(Cache(tmp_path / f"cache{jobs}"), jobs)
        (game,) = study_games([designer.write(text)], runner, pages=False)
        found.append({name: outcome.figures for name, outcome in game.study.outcomes.items()})
    assert found[0]["deal"] == found[1]["deal"] != found[1]["earlier"]


@pytest.mark.parametrize(("helper_dies", "processes"), [(False, 2), (True, 1)])
def test_helpers_share_the_work_and_a_dead_one_loses_none(tmp_path, helper_dies, processes):
    done = []
    tasks = [(os.getpid(), tmp_path / "flag", helper_dies)] * 4
    with workers.WorkerPool(2) as pool:
        pool.run_all(meet, tasks, lambda *_: None, lambda _, pid: done.append(pid))
    assert (tmp_path / "flag").exists()
    assert (len(done), len(set(done))) == (4, processes)
