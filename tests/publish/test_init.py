"""`init`, its upgrades, and the linters' view of what it writes."""

import json
import shutil
import subprocess
import sysconfig
import tomllib

import jsonschema
import pytest

from balancebook.publish import install_source, scaffold
from support import ROOT, unavailable

COMMIT = "a" * 40
SOURCE = f"https://example.invalid/b.git@{COMMIT}"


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
    assert '"git+https://example.invalid/b.git' in designer.read(
        "ssh/.github/workflows/publish.yml"
    )
    assert designer.run("init", "--source", "https://x/${{ secrets.A }}").status == 2


def test_init_uses_the_git_url_that_it_was_installed_from(designer, monkeypatch):
    class Installed:
        def read_text(self, name):
            return '{"url": "https://example.invalid/b.git", "vcs_info": {"vcs": "git", "commit_id": "c0"}}'.replace(
                "c0", COMMIT
            )

    monkeypatch.setattr(install_source, "distribution", lambda name: Installed())
    assert designer.run("init").err == ""
    assert f"git+{SOURCE}" in designer.read(".github/workflows/publish.yml")


def test_our_workflows_and_pins_are_the_ones_that_init_writes():
    theirs = ROOT / "generator/balancebook/publish/starter/constraints.txt"
    assert theirs.read_bytes() == (ROOT / "constraints.txt").read_bytes()
    for name in scaffold.WORKFLOWS:
        assert (ROOT / ".github/workflows" / name).read_text(encoding="utf-8") == scaffold.workflow(
            name, ".", pins="constraints.txt"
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


def test_init_from_a_clone_pins_its_commit_at_its_https_address(designer):
    designer.write("", "clone/file")
    for command in (["init"], ["add", "."], ["commit", "-m", "One"]):
        designer.git(*command, folder=designer.root / "clone")
    designer.git("-C", "clone", "remote", "add", "origin", "git@example.invalid:me/b.git")
    commit, done = (
        designer.git("-C", "clone", "rev-parse", "HEAD"),
        designer.run("init", "new", "--source", "clone"),
    )
    assert f'"git+https://example.invalid/me/b.git@{commit}"' in designer.read(
        "new/.github/workflows/publish.yml"
    )
    assert f"install commit {commit[:8]}, so push it" in done.err
    assert "anyone can read a published handbook, even if its repository is private" in done.out


def test_an_upgrade_replaces_only_what_was_not_edited(designer):
    shutil.copytree(ROOT / "tests/promises/0.1.0/starter", designer.root, dirs_exist_ok=True)
    edited = designer.read(".github/workflows/balance.yml") + "      - run: echo ours\n"
    designer.write(edited, ".github/workflows/balance.yml")
    (designer.root / "designs/first-game.toml").unlink()
    done = designer.run("init", "--upgrade", "--source", SOURCE)
    assert designer.read(".github/workflows/balance.yml") == edited
    assert "+          lfs: true" in done.out
    assert "workflow_dispatch" in designer.read(".github/workflows/publish.yml")
    assert "numpy==" in designer.read(scaffold.PINS)
    assert not (designer.root / "designs/first-game.toml").exists()

    (designer.root / ".github/workflows/balance.yml").unlink()
    designer.run("init", "--upgrade", "--source", SOURCE.replace(COMMIT, "b" * 40))
    assert all("b" * 40 in designer.read(f".github/workflows/{it}") for it in scaffold.WORKFLOWS)
    again = designer.run("init", "--upgrade", "--source", SOURCE.replace(COMMIT, "b" * 40))
    assert again.out == "The workflows are up to date.\n"
