"""Publishing versions, in real repositories with a bare remote."""

import json

import pytest

from balancebook.publish.branch import ScratchBranch
from support.browser import draw_every_chart, visit
from support.samples import BLAGGARDS, SMALL


def publish(designer, *arguments):
    done = designer.run("publish", *arguments)
    assert done.status == 0, done.err


def menu(designer, folder):
    listed = json.loads(designer.git("show", "gh-pages:versions.json", folder=folder))
    return {entry["version"]: entry["aliases"] for entry in listed}


def test_the_whole_story(designer, remote, tmp_path, browser, host):
    assert designer.run("init", "--source", "https://example.invalid/balancebook.git").status == 0
    designer.write(BLAGGARDS, "designs/blaggards.toml")
    assert designer.run("check").status == 0
    designer.commit()
    designer.git("push", "-u", "origin", "main")
    publish(designer, "1.0", "latest", "--push")
    first_tree, first_commit = designer.git("rev-parse", "gh-pages:1.0", "HEAD").split()

    designer.git("switch", "-c", "fewer-tens")
    designer.write(BLAGGARDS.replace("tens = 2\n", "tens = 1\n"), "designs/blaggards.toml")
    designer.commit()
    review = designer.run("diff", "--format", "markdown")
    assert (review.status, "| params.tens | 2 | 1 |" in review.out) == (1, True), review.err
    designer.git("switch", "main")
    designer.git("merge", "fewer-tens")
    publish(designer, "1.1", "--push")

    assert menu(designer, remote) == {"1.1": ["latest"], "1.0": []}
    assert designer.git("rev-parse", "gh-pages:1.0", folder=remote) == first_tree
    assert designer.git("status", "--porcelain") == ""
    site = tmp_path / "www" / "our-games"
    designer.git("clone", "--branch=gh-pages", remote, site)
    figures = json.loads((site / "1.0/balancebook/figures.json").read_bytes())
    assert (figures["commit"], figures["edited"]) == (first_commit, False)
    edge = figures["games"][0]["figures"]["chests.win(side='Pirates', taken=3)"]
    assert edge["exact"] == "277652407/533482950"
    assert not (site / "1.0/balancebook/source").exists()

    address = host(site.parent) + "our-games/"
    with visit(browser, address) as page:
        page.goto(address)
        page.wait_for_url(address + "latest/")
        page.locator("#news + ul a").first.click()
        page.wait_for_url("**/changes/*")
        assert "is now missed" in page.locator("article").inner_text()
        assert "Across versions: Level totals are rare" in page.locator("article").text_content()
        assert draw_every_chart(page) >= 8
        page.goto(address + "1.1/games/blaggards/")
        assert "the Pirates win 52.0%" not in page.locator("article").inner_text()
        page.locator(".md-version").hover()
        page.locator(".md-version__link", has_text="1.0").click()
        page.wait_for_url(address + "1.0/games/blaggards/")
        assert "the Pirates win 52.0%" in page.locator("article").inner_text()
        assert draw_every_chart(page) > 0


@pytest.mark.slow
def test_a_release_is_kept_and_a_moving_version_moves(designer, remote):
    designer.write(SMALL)
    assert "nothing has been committed" in designer.run("publish", "1.0").err
    designer.commit()
    publish(designer, "1.0")
    publish(designer, "dev")
    designer.write(SMALL.replace("top = 4", "top = 5"))
    tip = designer.git("rev-parse", "gh-pages")
    for name, message in (("1.0", "--force"), ("../x", "cannot name"), ("latest", "alias")):
        done = designer.run("publish", name)
        assert (done.status, message in done.err) == (2, True)
    assert designer.git("rev-parse", "gh-pages") == tip
    assert "edits that are not in commit" in designer.run("publish", "dev").err
    assert "This compares dev with 1.0" in designer.git("show", "gh-pages:dev/changes/index.html")
    publish(designer, "0.9")
    assert menu(designer, designer.root) == {"dev": [], "1.0": ["latest"], "0.9": []}
    assert "changes" not in designer.git("ls-tree", "gh-pages:0.9")
    publish(designer, "1.0", "--force")
    assert '"params.top":"5"' in designer.git("show", "gh-pages:latest/balancebook/figures.json")
    assert designer.git("branch", "--format=%(refname:short)").split() == ["gh-pages", "main"]
    assert not (designer.root / "build").exists()


@pytest.mark.slow
def test_a_rejected_push_is_retried_and_loses_no_version(designer, remote, tmp_path, monkeypatch):
    designer.write(SMALL)
    designer.commit()
    designer.git("push", "origin", "main")
    other = tmp_path / "other"
    designer.git("clone", remote, other)
    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(other)
        publish(designer, "1.1")
    publish(designer, "1.0")  # here, and never pushed
    push, attempts = ScratchBranch.push, []

    def beaten_to_it(self):
        if not attempts:
            designer.git("push", "origin", "gh-pages", folder=other)
        attempts.append(push(self))
        return attempts[-1]

    monkeypatch.setattr(ScratchBranch, "push", beaten_to_it)
    publish(designer, "1.2", "--push")
    assert attempts == [False, True]
    assert menu(designer, remote) == {"1.2": ["latest"], "1.1": [], "1.0": []}
    theirs = designer.git("rev-parse", "gh-pages:1.1", folder=other)
    assert designer.git("rev-parse", "gh-pages:1.1", folder=remote) == theirs
    assert "compares 1.2 with 1.1" in designer.git("show", "gh-pages:1.2/changes/index.html")
    monkeypatch.chdir(other)
    assert "already published from this commit" in designer.run("publish", "1.2", "--push").out


def test_a_site_already_on_the_branch_is_spared_and_named_releases_go_in_order(designer, remote):
    designer.write(SMALL)
    designer.write("Our old site", "index.html")
    designer.commit()
    designer.git("branch", "gh-pages")
    assert "already has a `index.html`" in designer.run("publish", "playtest").err
    publish(designer, "playtest", "--force")
    assert "already has a `designs`" in designer.run("publish", "designs").err
    publish(designer, "1.0")
    assert menu(designer, designer.root) == {"playtest": [], "1.0": ["latest"]}


def test_a_trial_release_is_not_the_latest_and_a_version_can_be_removed(designer, remote):
    designer.write(SMALL)
    designer.commit()
    for version in ("1.0", "1.1", "2.0-beta"):
        publish(designer, version, "--push")
    assert menu(designer, remote) == {"2.0-beta": [], "1.1": ["latest"], "1.0": []}
    files = designer.git("ls-tree", "-r", "--name-only", "gh-pages").split()
    assert "404.html" in files
    assert not [it for it in files if it.endswith(".map") or "lunr.de" in it]
    assert designer.run("unpublish", "1.0", "--push").status == 0
    assert menu(designer, remote) == {"2.0-beta": [], "1.1": ["latest"]}
    assert "1.0" not in designer.git("ls-tree", "--name-only", "gh-pages", folder=remote).split()
    assert designer.run("unpublish", "1.0").status == 2
