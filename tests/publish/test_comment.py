"""The comment on a pull request, against a stand-in for GitHub's API on loopback."""

import json

from balancebook.publish.github.comments import MARKER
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
