"""The workflows that `init` writes, run step by step. The first release's fail where they had faults."""

import json
import shutil

import pytest

from support import ROOT
from support.actions import Run
from support.github import BROKEN_REPLIES, FAILED, REFUSALS, RUN
from support.samples import MET, MISSED, SMALL

pytestmark = pytest.mark.slow

SOURCE = "https://example.invalid/b.git@" + "a" * 40
FIRST_RELEASE = ROOT / "tests/promises/0.1.0/starter"


class Repository:
    """The new workflows have the designs in a subfolder, which the old ones could not."""

    def __init__(self, designer, github, is_old):
        self.designer, self.github, self.is_old = designer, github, is_old
        self.folder = "." if is_old else "our games"
        if is_old:
            shutil.copytree(FIRST_RELEASE, designer.root, dirs_exist_ok=True)
        else:
            assert designer.run("init", self.folder, "--source", SOURCE).status == 0
        (designer.root / self.folder / "designs/first-game.toml").unlink()

    def push(self, design, ref="refs/heads/main"):
        self.designer.write(design, f"{self.folder}/designs/game.toml")
        self.designer.commit()
        return self.send(ref)

    def send(self, ref):
        self.designer.git("push", "origin", f"HEAD:{ref}")
        return self.run("publish.yml", "push", ref)

    def run(self, *arguments, **more):
        return Run(self.designer, self.github, *arguments, **more)

    def served(self, version):
        """The commit that readers see."""
        figures = self.github.served.get(f"{version}/balancebook/figures.json")
        return figures and json.loads(figures)["commit"]


@pytest.fixture(params=[False, True], ids=["new", "first release"])
def repository(request, designer, github, remote):
    github.remote = remote
    return Repository(designer, github, request.param)


def test_a_push_and_then_a_tag_on_the_same_commit(repository, designer):
    push = repository.push(SMALL)
    assert push.attempt(), push.log
    assert repository.served("dev") == push.facts["sha"]
    tag = repository.send("refs/tags/1.0")
    assert tag.attempt(), tag.log
    if repository.is_old:
        assert repository.served("1.0") is None
        return
    assert repository.served("1.0") == repository.served("latest") == push.facts["sha"]
    assert any("compiled" in it for it in tag.saved_caches)

    tip = designer.git("rev-parse", "gh-pages", folder=repository.github.remote)
    assert tag.attempt(), tag.log
    assert designer.git("rev-parse", "gh-pages", folder=repository.github.remote) == tip
    assert not repository.send("refs/heads/idea").attempt()


def test_a_failed_run_is_run_again(repository, github):
    push, github.pages_are_down = repository.push(SMALL), True
    assert not push.attempt()
    assert (push.results, github.served) == ({"publish": "success", "deploy": "failure"}, {})
    github.pages_are_down = False
    assert push.attempt(only_failed=True) != repository.is_old, push.log
    assert repository.served("dev") == (None if repository.is_old else push.facts["sha"])


@pytest.mark.parametrize("repository", [False], indirect=True)
def test_each_failure_of_pages_is_explained_and_a_later_attempt_is_served(repository, github):
    push = repository.push(SMALL)
    usual = github.course
    mishaps = [
        *((["syncing_files", it], {}, f"reported `{it}`") for it in FAILED),
        (["updating_pages"], {}, "had not finished after ten minutes"),
        (usual, {"GET /pages": [502] * 10}, "answered 502"),
        *((usual, {"POST /pages": [it]}, "Source to GitHub Actions") for it in (400, 404)),
        *((usual, {"POST /pages": [it]}, f"answered {it}") for it in REFUSALS),
        *(
            (usual, {call: [it]}, "run this again")
            for it in BROKEN_REPLIES
            for call in ("POST /pages", "POST /git", "GET /identity")
        ),
    ]
    for github.course, github.failures, said in mishaps:
        push.log = ""
        assert not push.attempt(only_failed=bool(push.results))
        assert (said in push.log, "Traceback" in push.log, github.served) == (True, False, {}), (
            push.log
        )
    github.failures = {"GET /pages": [404, 403, 429, 500, 503, *BROKEN_REPLIES]}
    assert push.attempt(only_failed=True), push.log
    assert repository.served("dev") == push.facts["sha"]
    assert b"dev/assets/" in github.served["404.html"]
    assert not any(it.endswith(".map") or "/lunr/" in it for it in github.served)


def test_two_pushes_out_of_order(repository):
    older, newer = repository.push(SMALL), repository.push(SMALL.replace("top = 4", "top = 5"))
    assert (newer.attempt(), older.attempt()) == (True, True), newer.log + older.log
    assert repository.served("dev") == newer.facts["sha"]


def test_a_version_from_a_laptop_is_served_by_hand(repository, designer, monkeypatch):
    repository.push(SMALL)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.chdir(designer.root / repository.folder)
    said = designer.run("publish", "1.0", "--push").out
    assert ("init --upgrade" if repository.is_old else "press “Run workflow”") in said
    repository.push("titel = 'A mistake on the default branch does not hold it up'")
    repository.run("publish.yml", "workflow_dispatch", "refs/heads/main").attempt()
    assert bool(repository.served("1.0")) != repository.is_old


@pytest.mark.parametrize("repository", [False], indirect=True)
def test_a_pull_request_from_a_fork(repository, github):
    repository.push(MET)
    github.pull_head = repository.push(MISSED, "refs/pull/7/merge").facts["sha"]
    event = {"pull_request": {"number": 7}}
    review = repository.run("balance.yml", "pull_request", "refs/pull/7/merge", event)
    for _ in range(2):
        assert not review.attempt()
        assert review.log.startswith("balancebook check")
        # For a fork, GitHub's event lists no pull request.
        ended = {**RUN, "head_sha": github.pull_head, "pull_requests": [], "id": 1}
        event = {"workflow_run": {**ended, "event": "pull_request", "conclusion": "failure"}}
        comment = repository.run(
            "balance-comment.yml", "workflow_run", "refs/heads/main", event, review
        )
        assert comment.attempt(), comment.log
    (posted,) = github.comments
    assert "1 goal newly missed" in posted["body"]
    assert {it.rpartition("/")[2] for it in review.saved_caches} == {"cache"}
    assert github.served == {}

    broken = repository.run("balance.yml", "pull_request", "refs/pull/7/merge")
    broken.cannot_install = True
    assert not broken.attempt()
    comment = repository.run(
        "balance-comment.yml", "workflow_run", "refs/heads/main", event, broken
    )
    for failure in (*REFUSALS, *BROKEN_REPLIES[:3]):
        github.failures = {"PATCH /issues": [failure]}
        assert not comment.attempt()
    assert (comment.log.count("error: GitHub"), "newly missed" in posted["body"]) == (
        len(REFUSALS) + 3,
        True,
    )
    assert comment.attempt(), comment.log
    assert "no diff for the latest commit" in posted["body"]
