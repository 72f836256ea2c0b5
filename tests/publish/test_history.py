"""What lasts from one release to the next: old versions, renamed games, and data outside plain git."""

import json
import shutil

import pytest

from support import ROOT, unavailable
from support.browser import visit
from support.samples import SMALL

DECK = """[components.deck]\nfile = "data/deck.csv"\n[analysis.a]\nkind = "odds"
ask.dear = "deal(deck).cost > 1"\n[goal.g]\nvalue = "a.dear"\nmax = "50%"\n"""


def release(designer, version):
    designer.commit()
    done = designer.run("publish", version)
    assert done.status == 0, done.err
    return done


@pytest.mark.slow
def test_a_game_renamed_twice_keeps_its_addresses_and_its_history(
    designer, tmp_path, browser, host
):
    design = SMALL + '[goal.g]\ntext = "Few ties"\nvalue = "deal.tie(taken=2)"\nmax = "50%"'
    file = designer.write(design, "designs/first.toml")
    release(designer, "1.0")
    for version, name in (("1.1", "second"), ("1.2", "third")):
        file = file.rename(file.with_stem(name))
        file.write_text(design.replace("top = 4", f"top = {len(name)}"))
        release(designer, version)
    designer.git("clone", "--branch=gh-pages", designer.root, tmp_path / "www/games")
    address = host(tmp_path / "www") + "games/"
    with visit(browser, address) as page:
        for old in ("games/first/#goals", "games/second/", "playtester-sheets/first/"):
            page.goto(f"{address}latest/{old}")
            page.wait_for_url(
                address + "latest/" + old.replace("first", "third").replace("second", "third")
            )
        page.goto(f"{address}1.2/changes/")
        assert (
            "Its page has a new address, and the old one leads there."
            in page.locator("article").inner_text()
        )
        assert all(
            f'"{it}"' in page.locator("article").inner_html() for it in ("1.0", "1.1", "1.2")
        )

        page.goto(f"{address}1.2/games/third/")
        page.locator(".md-version").hover()
        assert page.locator(".bb-banner").count() == 0
        page.locator(".md-version__link", has_text="1.0").click()
        page.wait_for_url(f"{address}1.0/games/first/")
        page.locator(".bb-banner a[href$='1.2/games/first/']").click()
        page.wait_for_url(f"{address}1.2/games/third/")


def test_a_version_from_the_first_release_stays_byte_for_byte(designer):
    # The branch as that release wrote it for this design, less the theme's files and the alias's copy.
    shutil.copytree(ROOT / "tests/promises/0.1.0/published", designer.root, dirs_exist_ok=True)
    designer.commit()
    designer.git("branch", "-m", "gh-pages")
    designer.git("switch", "--orphan", "main")
    before = designer.git("rev-parse", "gh-pages:1.0")
    designer.write(SMALL.replace("top = 4", "top = 5"))
    release(designer, "1.1")
    assert designer.git("rev-parse", "gh-pages:1.0") == before
    listed = json.loads(designer.git("show", "gh-pages:versions.json"))
    assert {it["version"]: it["aliases"] for it in listed} == {"1.1": ["latest"], "1.0": []}
    assert "4 → 5" in designer.git("show", "gh-pages:1.1/changes/index.html")


@pytest.mark.parametrize("store", ["lfs", "submodule"])
def test_a_diff_reads_its_base_from_lfs_and_submodules(designer, monkeypatch, store):
    data = designer.root / "games/designs/data"
    designer.write(DECK, "games/designs/game.toml")
    designer.git("init", "-b", "main")

    def save(cost):
        designer.write(f"name,cost\nImp,{cost}\nOgre,3\n", "games/designs/data/deck.csv")
        for command in (
            (["init"], ["add", "."], ["commit", "-m", "Edit"]) if store == "submodule" else ()
        ):
            designer.git(*command, folder=data)

    if store == "lfs":
        if not shutil.which("git-lfs"):
            unavailable("git-lfs is not on PATH")
        designer.git("lfs", "install", "--local")
        designer.git("lfs", "track", "*.csv")
    save(1)
    if store == "submodule":
        designer.git("submodule", "add", "./games/designs/data", "games/designs/data")
    designer.commit()
    save(2)
    designer.commit()
    monkeypatch.chdir(designer.root / "games")
    done = designer.run("diff", "HEAD~1")
    assert (done.status, "newly missed" in done.out, "Imp's cost" in done.out) == (1, True, True), (
        done
    )
    designer.write("extra:\n  publish_designs: true\n", "games/mkdocs.yml")
    assert designer.run("publish", "1.0").status == 0
    assert "Imp,2" in designer.git("show", "gh-pages:1.0/balancebook/source/designs/data/deck.csv")
