"""Nothing private leaves the repository, and “What changed” still says what was edited."""

import base64
import html
import json
import re
import shutil

import pytest

from support import ROOT
from support.planted import (
    CARDS,
    DESIGN,
    FEE,
    GAME,
    plant,
    plant_examples,
    traces_in,
    traces_under,
    workbook,
)

OLD = ROOT / "tests/promises/0.2.0/private"
EDITED = DESIGN.replace("params.fee = 2", "params.fee = 1").replace("zqx inline", "zqx again")
EDITED_CARDS = [*CARDS[:3], ["Ogre", 2, 4, 5, "Stamps", "zqx is paid", FEE + 5, 3], *CARDS[4:]]
EDITS = ["Ogre's Cost: 3 → 4", "Fee: 2 → 1"]


def release(designer, version, *flags):
    done = designer.run("publish", version, *flags)
    assert done.status == 0, done.err
    return done


def published(designer, tmp_path):
    shutil.rmtree(folder := tmp_path / "published", ignore_errors=True)
    designer.git("clone", "--branch=gh-pages", designer.root, folder)
    shutil.rmtree(folder / ".git")
    return folder


def edits_in(page):
    text = page.read_text(encoding="utf-8")
    listed = re.search(
        r"(?s)What the designer changed.*?<ul>(.*?)</ul>", text.partition("<article")[2]
    )
    found = re.findall(r"<li>(.*?)</li>", listed[1])
    return [re.sub(r" \(in \w+\)", "", html.unescape(it)) for it in found]


def test_the_search_finds_what_is_hidden():
    book = workbook([["plain"]])
    hidden = [book, base64.b64encode(book), b'"\\u007aqx"', b"&#122;qx", b"%7Aqx", b"918,273"]
    assert all(map(traces_in, hidden))


@pytest.mark.slow
@pytest.mark.parametrize("is_whole", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_no_trace_in_a_version_the_next_a_comment_or_an_offline_copy(
    designer, tmp_path, monkeypatch, hasty_learners, is_whole
):
    game = GAME if is_whole else ""
    plant(designer, DESIGN + game)
    if is_whole:
        assert {"costing", "matchups", "split", "territory"} <= set(plant_examples(designer))
    designer.commit()
    assert traces_in(designer.run("check").err.encode())  # the designer is still told
    release(designer, "1.0")

    designer.git("switch", "-c", "edit")
    plant(designer, EDITED + game, EDITED_CARDS)
    designer.commit()
    assert designer.run("review", tmp_path / "diff.md").status == 0
    comment = (tmp_path / "diff.md").read_bytes()
    assert (traces_in(comment), b"Ogre's Cost" in comment) == ([], True)
    assert "zqx is paid" in designer.run("diff").out
    designer.build("--offline")
    assert traces_under(designer.root / "build") == {}
    assert edits_in(designer.root / "build/changes.html") == EDITS

    designer.git(
        "clone", "--depth=1", "--no-single-branch", designer.root.as_uri(), tmp_path / "shallow"
    )
    monkeypatch.chdir(tmp_path / "shallow")
    release(designer, "1.1", "--push")
    site = published(designer, tmp_path)
    assert traces_under(site) == {}
    assert edits_in(site / "1.1/changes/index.html") == EDITS
    assert "each player" not in (site / "1.1/balancebook/figures.json").read_text(encoding="utf-8")
    assert not is_whole or "Stamps" in (site / "1.1/play/game/duel/index.html").read_text(
        encoding="utf-8"
    )


def test_errors_in_a_comment_quote_no_file(designer, tmp_path):
    plant(designer, DESIGN.replace(".cost > fee", ".cots > fee"))
    designer.commit()
    design = DESIGN.replace(".cost > fee", ".qqq > fee").replace("winner == first", "winner + 1")
    for edited in (DESIGN, design, DESIGN.replace('"grid.xlsx"', '"grid.xlsx", sheet = "Qqq"')):
        plant(designer, edited)
        assert designer.run("review", tmp_path / "diff.md").status == 0
        comment = (tmp_path / "diff.md").read_bytes()
        assert (traces_in(comment), b"game.toml:" in comment) == ([], True)


def test_a_column_that_comes_to_be_read_is_not_taken_for_an_edit(designer):
    design = 'components.deck.file = "deck.csv"\nanalysis.a = { kind = "odds", ask.b = "deal(deck).cost" }'
    designer.write(design)
    designer.write("name,cost,power\nImp,1,2\nOgre,3,4\n", "designs/deck.csv")
    designer.commit()
    release(designer, "1.0")
    designer.write(design.replace(".cost", ".power"))
    designer.build()
    assert edits_in(designer.root / "build/changes/index.html") == [
        "“A”, ask b: deal(deck).cost → deal(deck).power"
    ]


def test_sources_are_published_only_when_asked_for(designer, tmp_path):
    plant(designer)
    designer.write("extra:\n  publish_designs: true\n", "mkdocs.yml")
    designer.commit()
    assert "whole workbooks and playtest logs" in release(designer, "1.0").err
    source = published(designer, tmp_path) / "1.0/balancebook/source/designs"
    assert (source / "game.toml").read_text(encoding="utf-8") == DESIGN
    assert (source / "cards.xlsx").read_bytes() == (
        designer.root / "designs/cards.xlsx"
    ).read_bytes()


@pytest.fixture
def upgraded(designer):
    """A project that 0.2.0 started, and published as 1.0. Gives that version's commit."""
    plant(designer)
    shutil.copy(OLD / "mkdocs.yml", designer.root)
    designer.commit()
    commit = designer.git("rev-parse", "HEAD")
    designer.git("switch", "--orphan", "gh-pages")
    figures = json.loads((OLD / "figures.json").read_bytes()) | {"commit": commit}
    for folder in ("1.0", "latest"):
        designer.write(json.dumps(figures), f"{folder}/balancebook/figures.json")
        designer.write(DESIGN, f"{folder}/balancebook/source/designs/game.toml")
    designer.write('[{"version": "1.0", "title": "1.0", "aliases": ["latest"]}]', "versions.json")
    designer.commit()
    designer.git("switch", "main")
    return commit


@pytest.mark.slow
def test_an_old_version_is_compared_with_and_the_advice_replaces_it(
    remote, upgraded, designer, tmp_path
):
    plant(designer, EDITED, EDITED_CARDS)
    designer.commit()
    warnings = release(designer, "1.1").err
    assert "your design files are left out" in warnings
    site = published(designer, tmp_path)
    assert {name.partition("/")[0] for name in traces_under(site)} == {"1.0"}
    assert edits_in(site / "1.1/changes/index.html") == EDITS

    (advice,) = re.findall(r"may still hold.*", warnings)
    away, again, back = re.findall(r"`\w+ (.*?)`", advice)
    designer.git(*away.split())
    assert "may still hold" not in release(designer, *again.split()[1:]).err
    designer.git(*back.split())
    site = published(designer, tmp_path)
    assert traces_under(site) == {}
    assert json.loads((site / "latest/balancebook/figures.json").read_bytes())["version"] == "1.1"


def test_an_upgrade_mends_the_setting_that_init_wrote(upgraded, designer):
    assert (
        designer.run("init", "--upgrade", "--source", "https://example.invalid/b.git").status == 0
    )
    before, after = (OLD / "mkdocs.yml").read_text(encoding="utf-8"), designer.read("mkdocs.yml")
    (line,) = set(after.splitlines()) - set(before.splitlines())
    assert line.startswith("  publish_designs: false  #")


def test_a_version_that_stored_no_cells_gives_away_no_column(upgraded, designer):
    designer.git("switch", "gh-pages")
    figures = json.loads(designer.read("1.0/balancebook/figures.json"))
    del figures["games"][0]["cells"]  # as in 0.1.0
    designer.write(json.dumps(figures).replace(", cost zqx", ""), "1.0/balancebook/figures.json")
    designer.commit()
    designer.git("switch", "main")
    plant(designer, DESIGN, EDITED_CARDS)
    designer.build()
    assert traces_under(designer.root / "build") == {}
    (edit,) = edits_in(designer.root / "build/changes/index.html")
    assert re.fullmatch(r"Cards, Ogre: cost 3, .* → cost 4, .*", edit)
