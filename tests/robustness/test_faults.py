"""Whatever goes wrong in a build, the last good site stays whole and written pages stay untouched."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from balancebook.handbook.site import chapters
from support.samples import SMALL

BUILD = [sys.executable, "-m", "balancebook", "build"]
EDITED = SMALL.replace("top = 4", "top = 7")
OTHER = (
    SMALL + 'method = "simulate"\ntrials = 300_000\nsweep.top = "4..6"\n[tune]\nvary.top = "3..5"'
)
RULES = b"# Rules\r\n\r\nMine."
# Runs a build, and dies without warning just before its nth change to the folder.
DYING = """
import os, sys
from balancebook.cli.app import run
left = int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir") or (event == "open" and arguments[2] & os.O_CREAT):
        if "jeu" in str(arguments[0]) or not os.path.isabs(str(arguments[0])):
            left -= 1
            if left < 0:
                os._exit(9)
sys.addaudithook(count)
run(["build", "--jobs=1"])
"""


@pytest.fixture
def sites(designer):
    """The site before an edit and after it. The edit is made, but not yet built."""
    designer.write(RULES, "site/rules.md")
    built = []
    for design in (EDITED, SMALL):
        designer.write(design)
        designer.build()
        built.insert(0, designer.snapshot("build"))
    designer.write(EDITED)
    assert built[0] != built[1]
    return built


def assert_nothing_is_lost(designer, sites):
    assert designer.snapshot("build") in sites
    assert (designer.root / "site/rules.md").read_bytes() == RULES


@pytest.mark.slow
def test_a_build_killed_at_any_point(designer, sites):
    finished = []
    # Each try starts from what the last one left behind.
    for changes in itertools.count(0, 47):
        finished.append(subprocess.run([sys.executable, "-c", DYING, str(changes)]).returncode)
        assert_nothing_is_lost(designer, sites)
        if finished[-1] != 9:
            break
    assert len(finished) > 3
    assert (finished[-1], designer.snapshot("build")) == (0, sites[1])


@pytest.mark.slow
def test_a_disk_that_fills_at_any_point(designer, sites, monkeypatch):
    def filling(write, left):
        def full(*arguments, **keywords):
            if next(left) <= 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return write(*arguments, **keywords)

        return full

    for writes in itertools.chain(range(0, 60, 7), itertools.count(60, 2)):
        left = itertools.count(writes, -1)
        with monkeypatch.context() as patch:
            for owner, name in ((Path, "write_bytes"), (os, "fdopen"), (shutil, "copyfile")):
                patch.setattr(owner, name, filling(getattr(owner, name), left))
            done = designer.run("build", "--jobs=1")
        assert_nothing_is_lost(designer, sites)
        if not done.status:
            break
        assert done.status == 2
        assert "No space left" in done.err
    assert writes
    assert designer.snapshot("build") == sites[1]


@pytest.mark.slow
def test_a_damaged_cache_changes_nothing(designer, sites, tmp_path, monkeypatch):
    cache = shutil.copytree(os.environ["BALANCEBOOK_CACHE"], tmp_path / "cache")
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(cache))
    for number, entry in enumerate(cache.iterdir()):
        data = entry.read_bytes()
        entry.write_bytes(
            [b"", data[: len(data) // 2], data.replace(b"1", b"2") + b" "][number % 3]
        )
    assert "Computed 1 result" in designer.build().out
    assert designer.snapshot("build") == sites[1]


@pytest.mark.slow
def test_a_cache_cannot_write_outside_the_site(designer, tmp_path, monkeypatch):
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path / "cache"))
    designer.write(SMALL)
    with monkeypatch.context() as patch:
        packed = chapters._packed
        patch.setattr(
            chapters,
            "_packed",
            lambda it: packed(replace(it, files={"games/../../../stray.md": b"x"})),
        )
        designer.build()
    assert "drew 3 charts" in designer.build().out
    assert "drew 0 charts" in designer.build().out
    assert not list(tmp_path.rglob("stray.md"))


@pytest.mark.slow
def test_two_builds_at_once(designer, sites):
    builds = [subprocess.Popen(BUILD) for _ in range(2)]
    assert [build.wait() for build in builds] == [0, 0]
    assert_nothing_is_lost(designer, sites[1:])


@pytest.mark.slow
def test_builds_are_byte_for_byte_alike_on_any_cores_on_any_day(designer, tmp_path):
    designer.write(OTHER)
    designer.write(SMALL, "designs/more/small.toml")
    built = []
    for jobs, day in ((1, "86400"), (3, "999999999")):
        folder = shutil.copytree(designer.root, tmp_path / f"copy {jobs}")
        fresh = {"BALANCEBOOK_CACHE": "", "PYTHONHASHSEED": str(jobs), "SOURCE_DATE_EPOCH": day}
        subprocess.run([*BUILD, f"--jobs={jobs}"], cwd=folder, env=os.environ | fresh, check=True)
        files = [
            it for part in ("site", "build") for it in (folder / part).rglob("*") if it.is_file()
        ]
        built.append({file.relative_to(folder): file.read_bytes() for file in files})
    assert [name for name in built[0] | built[1] if built[0].get(name) != built[1].get(name)] == []


def test_games_that_wait_for_compiling_report_their_problems_with_the_rest(designer):
    designer.write('[analysis.dots]\nkind = "territory"', "designs/a.toml")
    designer.write(SMALL.replace("sides", "sids"), "designs/b.toml")
    errors = designer.run("build", "--jobs=2").err
    assert 0 < errors.index("a.toml:1: analysis.dots.board") < errors.index("b.toml")


def test_an_unchanged_game_is_rebuilt_when_what_it_reads_changes(designer):
    designer.write(
        'notes = "[Rules](rules.md)"\n'
        + SMALL.replace('values = [1, 2, 3, "top"]', 'file = "bag.csv"')
    )
    designer.write("value\n1\n2\n3\n4\n", "designs/bag.csv")
    assert "rules.md" in designer.build().err
    assert "rules.md" in designer.build().err
    designer.write(RULES, "site/rules.md")
    assert designer.build().err == ""
    designer.write("value\n1\n2\n3\n40\n", "designs/bag.csv")
    designer.build()
    assert "worth 46 points" in designer.read("site/games/game.md")
