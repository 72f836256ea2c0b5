"""The workflows, `init`, and the comment, against a stand-in for GitHub's API on loopback."""

import json
import shutil
import subprocess
import sysconfig
import tomllib

import jsonschema
import pytest

from balancebook.publish import scaffold
from balancebook.publish.github import MARKER
from support import ROOT, unavailable
from support.github import BOT, PERSON, RUN
from support.samples import MET, MISSED


def post(designer, text):
    done = designer.run("comment", designer.write(text, "diff.md"))
    assert done.status == 0, done.err
    return done.out


def test_the_first_comment_is_posted_and_then_edited_in_place(designer, comments):
    post(designer, "one")
    post(designer, "two @team " + "x" * 70_000)
    (comment,) = comments
    assert comment["body"].startswith(f"{MARKER}\ntwo @\u200bteam")
    assert len(comment["body"]) < 65_536


def test_ours_is_found_on_a_later_page_and_a_persons_copy_is_left_alone(designer, comments):
    comments += [{"id": n, "user": PERSON, "body": MARKER} for n in range(230)]
    comments.append({"id": 230, "user": BOT, "body": MARKER})
    post(designer, "new")
    assert [c["body"] for c in comments] == [MARKER] * 230 + [f"{MARKER}\nnew"]


def test_a_read_only_token_is_no_failure(designer, comments, monkeypatch):
    designer.write(json.dumps({"pull_request": {"number": 7}}), "event.json")
    monkeypatch.setenv("GITHUB_TOKEN", "reader")
    assert ("read-only" in post(designer, "text"), comments) == (True, [])


def test_a_run_for_an_older_commit_posts_nothing(designer, comments):
    designer.write(json.dumps({"workflow_run": {**RUN, "head_sha": "old"}}), "event.json")
    assert ("moved on" in post(designer, "stale"), comments) == (True, [])


def test_review_writes_the_summary_even_when_a_design_is_broken(designer, monkeypatch):
    designer.write(MET)
    designer.commit()
    designer.git("branch", "-m", "release")
    monkeypatch.setenv("GITHUB_BASE_REF", "release")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(designer.root / "summary.md"))
    for design, said in ((MISSED, "1 goal newly missed"), ("titel = '@x'", "game.toml:1: titel")):
        designer.write(design)
        assert designer.run("review", "review/diff.md").status == 0
        assert said in designer.read("review/diff.md")
        assert designer.read("summary.md").endswith(designer.read("review/diff.md"))


def test_init_never_overwrites_and_wires_in_the_schema(designer):
    designer.write("mine", "new game/mkdocs.yml")
    done = designer.run(
        "init", "new game", "--source", "https://me:secret@example.invalid/b.git@v1"
    )
    assert "Kept your new game/mkdocs.yml" in done.out
    before = designer.snapshot("new game")
    assert designer.read("new game/mkdocs.yml") == "mine"
    for name in scaffold.WORKFLOWS:
        assert '"git+https://example.invalid/b.git@v1"' in designer.read(
            f"new game/.github/workflows/{name}"
        )
    sample = designer.read("new game/designs/first-game.toml")
    schema = designer.read(
        "new game/designs/" + sample.partition("\n")[0].removeprefix("#:schema ")
    )
    jsonschema.validate(tomllib.loads(sample), json.loads(schema))
    assert "Wrote" not in designer.run("init", "new game").out
    assert designer.snapshot("new game") == before
    designer.run("init", "ssh", "--source", "ssh://git:secret@example.invalid/b.git")
    assert '"git+ssh://git@example.invalid/b.git"' in designer.read(
        "ssh/.github/workflows/publish.yml"
    )
    assert designer.run("init", "--source", "https://x/${{ secrets.A }}").status == 2


def test_init_uses_the_git_url_that_it_was_installed_from(designer, monkeypatch):
    class Installed:
        def read_text(self, name):
            return '{"url": "https://example.invalid/b.git", "vcs_info": {"vcs": "git", "commit_id": "c0"}}'

    monkeypatch.setattr(scaffold, "distribution", lambda name: Installed())
    assert designer.run("init").err == ""
    assert "git+https://example.invalid/b.git@c0" in designer.read(".github/workflows/publish.yml")


def test_our_workflows_are_the_ones_that_init_writes():
    for name in scaffold.WORKFLOWS:
        assert (ROOT / ".github/workflows" / name).read_text(encoding="utf-8") == scaffold.workflow(
            name, "."
        )


@pytest.mark.parametrize(
    "command", [["actionlint"], ["zizmor", "--offline", "--strict-collection"]]
)
def test_the_workflows_pass_their_linters(designer, command):
    program = shutil.which(command[0], path=sysconfig.get_path("scripts")) or shutil.which(
        command[0]
    )
    if not program:
        unavailable(f"{command[0]} is not on PATH")
    designer.run("init", "--source", "https://example.invalid/b.git")
    designer.commit()
    for folder in (ROOT, designer.root):
        workflows = sorted((folder / ".github/workflows").iterdir())
        done = subprocess.run(
            [program, *command[1:], *workflows], cwd=folder, capture_output=True, text=True
        )
        assert (done.returncode, len(workflows) >= 3) == (0, True), done.stdout + done.stderr
