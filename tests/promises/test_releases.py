"""What each release gave and what users stored with it, held against today's code.

`record.py` made each release's folder. Keys may be added and sentences reworded. No key may go,
and no exact figure may change.
"""

import json
import math
import os
import re
import shlex
import shutil
from pathlib import Path
from unittest.mock import ANY

import pytest
import yaml

from balancebook.diff import stored

HERE = Path(__file__).parent
RELEASES = sorted(file.parent for file in HERE.glob("*/pages.txt"))
CALLS = sorted(HERE.glob("*/calls/*.json"))
# These are sentences, or counts that grow when a kind gains a figure. Only their type is promised.
FREE_TO_CHANGE = {"text", "verdict", "reason", "unchanged_figures"}
SENTENCE_LISTS = {"findings", "new_findings", "gone_findings"}
# A later engine may find a figure more exactly, or from other random numbers.
METHOD_KEYS = {"value", "exact", "method", "interval", "trials", "seed"}
# The items of a list are matched by one of these keys, so that a list may gain items.
IDENTITY_KEYS = ("id", "name", "key")
# A stronger bot is no break, so these figures of whole games keep only their names and keys.
LEARNED = r"^(kuhn|round|duel|draft|five|six|grid|market)\..*('learner'|'search'|worth\()|^(round|duel|draft)\.skill"
# Results that the changelog lists as corrected: `best` took the first of equal options. Its aim is as it was.
CORRECTED = r"^(six|grid|five|market)\.(skill|.*'best')"
STILL_RIGHT = r"(six|grid|five)\.share\(|market\.lead\([^)]*\)$"
# These train learners, or solve a large game.
SLOW_CALLS = r"calls/check|0\.2\.0/calls/(eval-(bluff|courtship|deck-b|draft|keep|kind-game|noughts|pig|take|vote))"


def figure_breaks(old, new, path):
    if old["exact"] is not None or old["value"] is None:
        for key in ("value", "exact", "interval", "method"):
            if new[key] != old[key]:
                yield f"{path}.{key}: {old[key]!r} became {new[key]!r}"
        return
    if new["method"] == "simulated":
        if old["method"] != "simulated":
            yield f"{path}: it is now only an estimate"
        elif not {"trials", "seed"} <= new.keys():
            yield f"{path}: `trials` or `seed` is gone"
    # Together the two intervals' widths are about five standard errors of the difference.
    noise = math.hypot(
        *(it["interval"][1] - it["interval"][0] for it in (old, new) if it["interval"])
    )
    if new["value"] is None or not math.isclose(
        new["value"], old["value"], rel_tol=1e-9, abs_tol=noise + 1e-9
    ):
        yield f"{path}.value: {old['value']} became {new['value']}"


def list_breaks(old, new, path):
    key = next(
        (it for it in IDENTITY_KEYS if old and isinstance(old[0], dict) and it in old[0]), None
    )
    if key:
        by_key = {item.get(key): item for item in new}
        for item in old:
            yield from breaks(item, by_key.get(item[key]), f"{path}[{item[key]}]")
    elif len(old) != len(new):
        yield f"{path}: {len(old)} items became {len(new)}"
    else:
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from breaks(*pair, f"{path}[{position}]")


def breaks(old, new, path=""):
    """Each way in which the new JSON would break a program that was written against the old."""
    if isinstance(old, dict) and isinstance(new, dict):
        yield from table_breaks(old, new, path)
    elif isinstance(old, list) and isinstance(new, list):
        yield from list_breaks(old, new, path)
    elif isinstance(old, float) and isinstance(new, float):
        if not math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-9):
            yield f"{path}: {old} became {new}"
    elif old != new:
        yield f"{path}: {old!r} became {new!r}"


def table_breaks(old, new, path):
    is_figure = isinstance(old.get("method"), str)
    required = old.keys() - {"trials", "seed"}
    if missing := required - new.keys():
        yield f"{path}: {sorted(missing)} gone"
        return
    if is_figure:
        yield from figure_breaks(old, new, path)
    for key in required - METHOD_KEYS if is_figure else required:
        if key in SENTENCE_LISTS:
            if old[key] and not (new[key] and same_shape(old[key][0], new[key][0])):
                yield f"{path}.{key}: they are gone, or have another shape"
        elif key in FREE_TO_CHANGE:
            if not same_shape(old[key], new[key]):
                yield f"{path}.{key}: it has another type"
        else:
            yield from breaks(old[key], new[key], f"{path}.{key}")


def loosened(old):
    """With any value allowed in place of each figure that may rightly have changed."""
    if isinstance(old, list):
        return list(map(loosened, old))
    if not isinstance(old, dict):
        return old
    expression = old.get("expression") or ""
    is_corrected = re.search(CORRECTED, expression) and not re.match(STILL_RIGHT, expression)
    if is_corrected or re.search(LEARNED, expression):
        kept = {key: old[key] for key in ("id", "expression") if key in old}
        return dict.fromkeys(old.keys() - {"reason", *FREE_TO_CHANGE}, ANY) | kept
    return {key: loosened(it) for key, it in old.items()}


def misses_a_learned_goal(output):
    """A hasty learner may, and then `check` rightly fails."""
    games = output.get("games", []) if isinstance(output, dict) else []
    return any(
        re.search(LEARNED, goal.get("expression") or "") and goal["level"] != "watch"
        for game in games
        for goal in game.get("goals", [])
        if goal.get("status") == "missed"
    )


def same_shape(old, new):
    return type(old) is type(new) and (not isinstance(old, dict) or old.keys() <= new.keys())


def test_there_are_releases_to_hold_the_code_to():
    assert RELEASES
    for release in RELEASES:
        commands = {call.stem.partition("-")[0] for call in release.glob("calls/*.json")}
        assert commands == {"check", "diff", "eval", "tune"}


EXACT = {"value": 0.5, "exact": "1/2", "method": "exact", "interval": None}
NUMERIC = {"value": 0.5, "exact": None, "method": "numeric", "interval": None}
ESTIMATE = {**NUMERIC, "method": "simulated", "interval": [0.49, 0.51], "trials": 9, "seed": 0}


@pytest.mark.parametrize(
    ("old", "new", "is_broken"),
    [
        (EXACT, {**EXACT, "more": 1}, False),
        (EXACT, {**EXACT, "exact": "1/3"}, True),
        (EXACT, NUMERIC, True),
        (NUMERIC, EXACT, False),
        (NUMERIC, {**NUMERIC, "value": 0.500001}, True),
        (NUMERIC, ESTIMATE, True),
        (ESTIMATE, EXACT, False),
        (ESTIMATE, {**ESTIMATE, "value": 0.51}, False),
        (ESTIMATE, {**ESTIMATE, "value": 0.55}, True),
        ({"ok": True}, {}, True),
        ({"text": "Before."}, {"text": "After."}, False),
        ({"findings": [{"tone": "note"}]}, {"findings": [{"mood": "note"}]}, True),
        ([{"id": "a", "ok": True}], [{"id": "b"}, {"id": "a", "ok": True}], False),
        ([{"id": "a", "ok": True}], [{"id": "a", "ok": False}], True),
        ([{"id": "a"}], [], True),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(old, new, is_broken):
    assert bool(list(breaks(old, new))) == is_broken


@pytest.mark.parametrize("release", RELEASES, ids=lambda it: it.name)
@pytest.mark.slow
@pytest.mark.usefixtures("hasty_learners")
def test_every_page_keeps_its_address(designer, release):
    shutil.copytree(release / "examples", designer.root, dirs_exist_ok=True)
    designer.build("--jobs=1", "--draft")
    pages = (release / "pages.txt").read_text().split()
    assert [page for page in pages if not (designer.root / "build" / page).is_file()] == []


@pytest.mark.parametrize(
    "file",
    [
        pytest.param(it, marks=[pytest.mark.slow] if re.search(SLOW_CALLS, it.as_posix()) else [])
        for it in CALLS
    ],
    ids=lambda it: f"{it.parent.parent.name}/{it.stem}",
)
@pytest.mark.usefixtures("hasty_learners")
def test_a_call_gives_every_key_and_figure_again(designer, file):
    call = json.loads(file.read_text(encoding="utf-8"))
    shutil.copytree(file.parent.parent / "examples", designer.root, dirs_exist_ok=True)
    # Helper processes would train in full.
    done = designer.run(*call["arguments"], "--jobs=1")
    found = list(breaks(loosened(call["output"]), done.json))
    if misses_a_learned_goal(done.json):
        call["status"] = 1
        found = [it for it in found if ".ok: True became False" not in it]
    assert done.status == call["status"], done.err
    assert found == []


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES, ids=lambda it: it.name)
def test_the_workflows_that_init_wrote_still_run(designer, remote, comments, monkeypatch, release):
    shutil.copytree(release / "starter", designer.root, dirs_exist_ok=True)
    designer.commit()
    monkeypatch.setenv("GITHUB_REF_NAME", "v1.0")
    monkeypatch.setenv("RUNNER_TEMP", str(designer.root))
    for name in ("GITHUB_BASE_REF", "GITHUB_STEP_SUMMARY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("balance.yml", "balance-comment.yml", "publish.yml"):
        jobs = yaml.safe_load(designer.read(f".github/workflows/{name}"))["jobs"].values()
        for step in (step for job in jobs for step in job["steps"]):
            # `deploy` needs an uploaded artifact. `publish/test_workflows.py` runs it.
            if re.match("balancebook (?!deploy)", step.get("run", "")):
                done = designer.run(*map(os.path.expandvars, shlex.split(step["run"])[1:]))
                assert done.status == 0, (step, done.err)
    assert (designer.root / "build/index.html").is_file()
    assert "Balance: No change" in comments[0]["body"]
    published = designer.git("ls-tree", "--name-only", "gh-pages", folder=remote).split()
    assert {"dev", "v1.0", "latest"} <= set(published)


def test_figures_stored_in_the_first_format_still_open():
    snapshot = stored.from_json((HERE / "0.1.0/figures.json").read_bytes(), "old")
    (game,) = snapshot.games
    assert (snapshot.version, game.goals["g"].status, game.goals["g"].max) == ("1.0", "missed", 0.2)
    assert str(game.figures["deal.tie(taken=2)"].value.number) == "1/3"
