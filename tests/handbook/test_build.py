"""The handbook's files: what is written, what is kept, and what a failure leaves."""

import csv
import html
import io
import json
import re

import pytest

from balancebook.handbook.site import build, folders
from support import ROOT
from support.samples import ATTACK, BLAGGARDS, HOSTILE, SMALL


def charts(page):
    return [
        json.loads(s) for s in re.findall(r'<script type="application/json">(.*?)</script>', page)
    ]


def rows_of(file):
    return list(csv.reader(io.StringIO(file.read_text(encoding="utf-8-sig"))))


def test_the_blaggards_page(designer):
    designer.write(BLAGGARDS)
    designer.build()
    page = designer.read("build/games/game/index.html")
    text = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())
    assert "the Pirates win 52.0% of games" in text
    assert "52.0% (about 1 in 2) for Pirates" in text
    assert "Ties are impossible: the pieces add up to an odd number, 17." in text
    assert "277652407/<wbr>533482950" in page
    outcomes = charts(page)[0]["datasets"]
    assert len(outcomes["rows"]) == 18
    bands = {(band["x"], band["series"], band["low"], band["high"]) for band in outcomes["bands"]}
    ties = {(taken, 1, 0, 0.05) for taken in range(6)}
    assert bands == {(3, 0, 0.51, 0.55), (2, 0, 0.08, 0.2), (4, 2, 0.08, 0.2), *ties}
    downloads = designer.root / "build/assets/balancebook/downloads/game"
    tables = [file for file in downloads.iterdir() if file.name != "blank-log.csv"]
    assert page.count("<table>") == len(tables) == page.count("Download CSV")
    (compared,) = downloads.glob("variants-chests-chance-of-a-win*")
    titles, *rows = rows_of(compared)
    change = float(rows[3][titles.index("A, change (percentage points)")])
    assert change == pytest.approx(100 * (1 / 2 - 277652407 / 533482950))


def test_notes_keep_their_lists_and_tables(designer):
    notes = "- a\n  - b\n\n3. c\n4. d\n\n| x |\n|--:|\n| 1 |\n\n# Same\n# Same"
    designer.write(f"notes = '''{notes}'''")
    designer.build()
    page = designer.read("build/games/game/index.html")
    assert all(
        part in page for part in ('<ol start="3">', "text-align: right", 'id="notes--same-2"')
    )


def test_a_missed_goal_is_shown_and_does_not_fail_the_build(designer):
    designer.write(SMALL + '[goal.g]\ntext = "No ties"\nvalue = "deal.tie"\nmax = 0')
    assert "1 goal missed" in designer.build().out
    assert "1 of 1 goal is missed, in Small" in designer.read("build/index.html")


def test_a_second_build_computes_and_draws_nothing_and_is_the_same(designer, monkeypatch):
    monkeypatch.delenv("BALANCEBOOK_CACHE")
    designer.write(SMALL)
    assert "Computed 1 result and drew 3 charts" in designer.build().out
    before = designer.snapshot("site", "build")
    assert "Computed 0 results and drew 0 charts" in designer.build().out
    assert designer.snapshot("site", "build") == before


def test_written_pages_and_new_games_join_the_navigation(designer):
    designer.write("site_name: Ours\ntheme: material\n", "mkdocs.yml")
    designer.write("# House rules", "site/rules.md")
    designer.write(f'notes = "See [the rules](rules.md) and [this](gone.md)."\n{SMALL}')
    designer.write(SMALL.replace("Small", "Newcomer"), "designs/new ones/index.toml")
    assert "`gone.md`, which is not a file" in designer.build().err
    page = designer.read("build/games/game/index.html")
    assert all(word in page for word in ("Ours", "House rules", "Newcomer", "handbook.css"))
    assert '<a href="../../rules/">the rules</a>' in page
    assert "fonts.g" not in page


def test_only_generated_files_are_removed(designer):
    old = designer.write(SMALL, "designs/old.toml")
    designer.write(SMALL)
    designer.build()
    own = {
        "site/games/mine.md": "# Mine",
        "site/games/copy.md": "# Copy\n" + designer.read("site/games/old.md").splitlines()[-1],
        "site/index.md": "# Welcome",
        "site/assets/balancebook/downloads/old/mine.csv": "a,b",
        "build/CNAME": "example.org",
    }
    for name, text in own.items():
        designer.write(text, name)
    old.unlink()
    designer.build()
    assert {name: designer.read(name) for name in own} == own
    left = [str(name) for name in designer.snapshot("site", "build") if "old" in name.parts[-2:]]
    assert [name for name in left if not name.endswith("mine.csv")] == []
    assert not (designer.root / "site/games/old.md").exists()
    assert "Welcome" in designer.read("build/index.html")
    assert "Small" in designer.read("build/all-games/index.html")


@pytest.mark.parametrize("name", ["site/games/game.md", "build/index.html"])
def test_a_written_file_is_never_overwritten(designer, name):
    designer.write(SMALL)
    designer.write("Mine", name)
    done = designer.run("build")
    assert (done.status, designer.read(name)) == (2, "Mine")
    assert f"{name}: a generated file belongs here" in done.err


def test_a_list_of_generated_files_cannot_reach_outside_the_site(designer):
    designer.write(SMALL)
    designer.write('["../designs/game.toml"]', f"site/{folders.MANIFEST}")
    designer.build()
    assert designer.read("designs/game.toml") == SMALL


def test_a_failed_build_leaves_the_last_good_site(designer, monkeypatch):
    designer.write(SMALL)
    page = designer.write("# Rules", "site/rules.md")
    designer.build()
    before = designer.snapshot("site", "build")

    designer.write(SMALL.replace("top = 4", "top = 5").replace("sides", "sids"))
    assert designer.run("build").status == 2
    assert designer.snapshot("site", "build") == before

    designer.write(SMALL.replace("top = 4", "top = 5"))
    page.write_text("[broken](nowhere.md)")
    done = designer.run("build")
    assert (done.status, "nowhere.md" in done.err) == (2, True)
    page.write_text("# Rules")
    assert designer.snapshot("site", "build") == before

    def interrupted(root, source, output, *others):
        output.mkdir()
        (output / "index.html").write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(build, "run_mkdocs", interrupted)
    assert designer.run("build").status == 130
    assert designer.snapshot("site", "build") == before


def test_the_swap_works_and_recovers_without_the_systems_help(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_exchange", lambda *_: False)
    fresh, output, aside = (tmp_path / name for name in ("fresh", "output", "aside"))
    (fresh / "new").mkdir(parents=True)
    (output / "old").mkdir(parents=True)
    folders.swap_in(fresh, output, aside)
    with pytest.raises(FileNotFoundError):
        folders.swap_in(fresh, output, aside)
    assert [path.name for path in tmp_path.glob("*/*")] == ["new"]
    assert (output / "new").is_dir()


def test_text_stays_text_in_pages_and_downloads(designer):
    extensions = "markdown_extensions: [pymdownx.snippets, pymdownx.superfences, pymdownx.details]"
    designer.write(f"site_name: SECRET\n{extensions}", "mkdocs.yml")
    designer.write(HOSTILE, "designs/<b>/a#b.toml")
    designer.build()
    for name, data in designer.snapshot("build").items():
        if name.suffix == ".html":
            page = data.decode()
            assert not re.search(r"<img src=x|<script>window|href=.javascript", page)
            assert not re.search(r"<[^>]* onclick=", re.sub(r'="[^"]*"', "=", page))
            assert "site_name" not in page
    page = designer.read("build/games/b/a-b/index.html")
    assert html.unescape(re.search(r"<h1[^>]*>(.*?)<a", page)[1]) == ATTACK
    assert "<strong>bold</strong>" in page
    cells = [cell for file in designer.root.rglob("*.csv") for row in rows_of(file) for cell in row]
    assert {"'=1+1", "'@SUM(A1);'=2+2"} <= set(cells)
    assert [cell for cell in cells if re.match(r"[=+@]|-(?!\d)", cell)] == []


def test_the_projects_settings_are_the_built_in_ones():
    packaged = ROOT / "generator/balancebook/handbook/mkdocs.yml"
    assert (ROOT / "mkdocs.yml").read_bytes() == packaged.read_bytes()
