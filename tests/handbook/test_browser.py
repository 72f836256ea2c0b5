"""The example handbook in Chromium."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, SMALL_EXAMPLES, example_files
from support.browser import (
    MARKS,
    draw_every_chart,
    faint_marks,
    in_firefox,
    serious_findings,
    visit,
)
from support.samples import ATTACK, HOSTILE, SMALL
from support.whole_games import designs as games

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def handbook(tmp_path_factory):
    root = tmp_path_factory.mktemp("examples")
    (root / "designs").mkdir()
    for file in (*SMALL_EXAMPLES, *example_files("*.csv")):
        shutil.copy(file, root / "designs")
    # Training every game's learners would take minutes. The auction and Kuhn poker are left.
    for file in (root / "designs").glob("*.toml"):
        if re.search(r'bots = .*"(learner|steady)"', file.read_text(encoding="utf-8")):
            file.unlink()
    (root / "designs/kuhn.toml").write_text(
        games.without_learning(games.example("bluff")), encoding="utf-8"
    )
    # Estimates, and a sweep with lines to tell apart, draw marks that the examples may not.
    estimated = SMALL + 'method = "simulate"\ntrials = 500\nsweep.top = "4..5"'
    (root / "designs/estimated.toml").write_text(estimated)
    shutil.copy(
        ROOT / "generator/balancebook/kinds/territory/example.toml", root / "designs/territory.toml"
    )
    # The large examples draw the same from fewer games.
    for file in (root / "designs").glob("dots-and-squares.toml"):
        text = re.sub(r"(?m)^trials = .*\n", "", file.read_text(encoding="utf-8"))
        file.write_text(
            text.replace('kind = "territory"', 'kind = "territory"\ntrials = 100'), encoding="utf-8"
        )
    subprocess.run([sys.executable, "-m", "balancebook", "build"], cwd=root, check=True)
    return root


def pages_of(handbook):
    files = sorted((handbook / "build").rglob("index.html"))
    assert len(files) > 20
    return [file.parent.relative_to(handbook / "build").as_posix() for file in files]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "dark"), (375, "light")])
def test_every_page_fits_and_every_mark_can_be_seen(browser, host, handbook, width, scheme):
    # The site is served from a sub-path, as it is on GitHub Pages.
    address = host(handbook) + "build/"
    with visit(browser, address, width, scheme) as page:
        for path in pages_of(handbook):
            page.goto(f"{address}{path}/")
            if (path, width) == ("games/dots-and-squares", 1280):
                assert page.evaluate("document.documentElement.scrollHeight") < 9000
            assert (draw_every_chart(page, scheme) > 0) == path.startswith("games/"), path
            assert faint_marks(page) == [], path
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
            assert page.locator("article :is(h1, h2, h3):not(:has(.headerlink))").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(browser, host, handbook, scheme):
    address = host(handbook / "build")
    with visit(browser, address, 375 if scheme == "dark" else 1280, scheme) as page:
        for path in (
            "",
            "games/desert-bazaar/",
            "games/kuhn/",
            "games/territory/",
            "playtester-sheets/dice/",
        ):
            page.goto(address + path)
            draw_every_chart(page, scheme)
            assert serious_findings(page) == {}, path


IN_FIREFOX = """async () => {
const frame = document.querySelector("iframe"), drawn = {};
for (const path of PATHS) {
  await new Promise((loaded) => Object.assign(frame, { onload: loaded, src: `build/${path}/` }));
  const charts = [...frame.contentDocument.querySelectorAll(".bb-chart:not(details *)")];
  for (const chart of charts) {
    chart.scrollIntoView();
    for (let tries = 0; !chart.dataset.drawn && tries < 500; tries++) await new Promise((go) => setTimeout(go, 20));
  }
  drawn[path] = charts.map((it) => [...it.querySelectorAll("MARKS")].some((mark) => mark.getBoundingClientRect().width > 1));
}
return drawn;
}"""


def test_the_pages_draw_in_firefox(host, handbook, tmp_path):
    paths = [it for it in pages_of(handbook) if it.startswith("games/")]
    script = IN_FIREFOX.replace("PATHS", json.dumps(paths)).replace("MARKS", MARKS)
    drawn = in_firefox(host, handbook, tmp_path, script)
    assert {path: bool(charts) and all(charts) for path, charts in drawn.items()} == dict.fromkeys(
        paths, True
    )


def test_a_heading_stays_in_place_after_a_reload(browser, host, handbook):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/dice/")
        page.locator(".bb-fold > summary").first.click()
        heading = page.locator("h2#battle")
        heading.evaluate("it => it.scrollIntoView()")
        page.locator("h2#battle ~ section [data-drawn]").first.wait_for()
        top = heading.bounding_box()["y"]
        page.reload()
        page.locator("h2#battle ~ section [data-drawn]").first.wait_for()
        assert heading.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_controls_agree_with_charts_after_back(browser, host, handbook):
    address = host(handbook / "build")

    def there_and_back():
        page.goto(address)
        page.go_back()
        draw_every_chart(page)

    with visit(browser, address) as page:
        page.goto(address + "games/race/")
        chart = page.locator(".bb-chart:has(select)").first
        chart.locator("select").select_option("At least")
        there_and_back()
        is_certain = chart.locator("[aria-label*='Chance: 100%']").count() > 0
        assert is_certain == (chart.locator("select").input_value() == "At least")

        page.goto(address + "games/blaggards/")
        box = page.locator(".bb-what-if").last
        box.get_by_label("Ten-doubloon").press("ArrowLeft")
        there_and_back()
        tens = box.locator("output").last.inner_text()
        assert box.get_by_label("Ten-doubloon").get_attribute("aria-valuetext") == tens
        chance = {"1": "50.8%", "2": "52.0%"}[tens]
        assert box.locator("li", has_text="slight favourites").locator("b").inner_text() == chance
        assert box.locator(f"[aria-label*='What if: {chance}']").count() == 1


def test_the_search_finds_names_and_dice_in_a_few_lines(browser, host, handbook):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        for word, game in (("Ogre", "skirmish"), ("d6", "dice"), ("Risk", "dice")):
            page.goto(address)
            page.get_by_role("textbox", name="Search").press_sequentially(word, delay=60)
            hit = page.locator(f".md-search-result__item:has(a[href*='games/{game}/'])")
            # The list is drawn again for each letter.
            page.wait_for_timeout(300)
            assert 0 < hit.evaluate("(it) => it.offsetHeight") < 500


def test_the_navigation_lists_a_game_once(handbook):
    page = (handbook / "build/index.html").read_text(encoding="utf-8")
    navigation = page.partition("md-nav--primary")[2].partition("md-sidebar--secondary")[0]
    assert len(re.findall(r'href="[^"#]*/blaggards/"', navigation)) == 1


def test_a_reader_can_switch_theme_pick_a_count_and_see_fractions(browser, host, handbook):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/blaggards/")
        draw_every_chart(page)
        label = page.locator(".bb-chart svg .role-axis-title text").first
        light = label.get_attribute("fill")
        page.get_by_title("Switch to dark mode").click()
        draw_every_chart(page, "dark")
        assert label.get_attribute("fill") != light

        lead = page.locator(".bb-chart:has(select)").first
        level = lead.locator("[aria-label*='Level: ']")
        assert "4.1%" in level.get_attribute("aria-label")
        lead.locator("select").select_option("2")
        lead.locator("[aria-label*='Level: 1.2%']").hover()
        assert "1.2%" in page.locator("#vg-tooltip-element.visible").inner_text()

        fraction = page.get_by_text("277652407/533482950").first
        assert not fraction.is_visible()
        page.get_by_label("Show fractions").first.check()
        assert fraction.is_visible()


def test_a_reader_can_step_through_a_game(browser, host, handbook):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/dots-and-squares/")
        page.get_by_text("Step through it").first.click()
        replay = page.locator(".bb-replay").first
        assert replay.get_by_text("Back", exact=True).is_disabled()
        assert replay.locator("svg line").count() == 0
        replay.get_by_text("Next", exact=True).click()
        assert replay.locator("p").inner_text() == "Line 1: Blue draws a line."
        assert replay.locator("svg line").count() > 0
        replay.get_by_label("Move").press("End")
        assert replay.get_by_text("Next", exact=True).is_disabled()
        assert re.search(r"wins|draw", replay.locator("p").inner_text().rpartition(". ")[2])
        assert replay.locator("svg text", has_text="★").count() > 0
        assert replay.locator(".bb-scores b").all_inner_texts() != ["0", "0"]


def test_a_sign_that_no_font_has_gives_way_to_letters(browser, host, designer):
    # Unicode leaves these two unassigned.
    designer.write("""
        title = "Signs"
        [analysis.game]
        kind = "territory"
        board = { rows = 2, columns = 2 }
        bots = ["random"]
        trials = 20
        power_ups.storm = { effect = "add", icon = "\\U000D0001", at = [[1, 1]] }
        power_ups.stash = { effect = "add", icon = "\\U000D0002", at = [[1, 2]] }
        power_ups.prize = { effect = "add", icon = "$", at = [[2, 1]] }
    """)
    designer.build()
    address = host(designer.root / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/game/")
        for signs in (".bb-replay svg text:not(:empty)", ".bb-key .bb-marker"):
            assert page.locator(signs).all_text_contents() == ["St", "St2", "$"]


def test_a_slider_moves_the_chart_and_the_goals(browser, host, handbook):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/blaggards/#what-if")
        box = page.locator(".bb-what-if").last
        box.locator("[data-drawn]").wait_for()
        edge = box.locator("li", has_text="slight favourites")
        assert (edge.locator("b").inner_text(), edge.locator(".bb-badge").inner_text()) == (
            "52.0%",
            "Met",
        )
        box.get_by_label("Ten-doubloon").press("ArrowLeft")
        assert (edge.locator("b").inner_text(), edge.locator(".bb-badge").inner_text()) == (
            "50.8%",
            "Missed",
        )
        box.locator("[aria-label*='What if: 50.8%']").wait_for()
        assert box.locator("[aria-label*='As designed: 52.0%']").count() == 1
        box.get_by_label("Cursed").press("ArrowRight")
        assert edge.is_visible()
        box.get_by_label("One-doubloon").press("End")
        assert "others moved too (Cursed skulls: 5" in box.locator(".bb-case").inner_text()
        assert edge.is_visible()
        box.get_by_text("Reset").click()
        assert edge.locator("b").inner_text() == "52.0%"

        page.goto(address + "games/dice/")
        page.get_by_text("Choose a case").first.click()
        box = page.locator(".bb-what-if").first
        assert "62.5%" in box.locator(".bb-case").inner_text()
        assert box.locator(".bb-badge").inner_text() == "Met"
        box.get_by_label("Target").press("ArrowRight")
        assert "32.3%" in box.locator(".bb-case").inner_text()
        assert "Missed" in box.locator(".bb-badge").inner_text()


def test_a_look_up_table_prints_by_itself(browser, host, handbook):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/dice/")
        page.evaluate("window.print = () => {}")
        page.locator("h2#trait ~ section summary").first.click()
        page.locator(".bb-print:visible").first.click()
        page.emulate_media(media="print")
        assert page.locator("table:visible").count() == 1
        assert "Savage Worlds" in page.locator("h2:visible").inner_text()


def test_each_playtester_sheet_prints_on_one_page(browser, host, handbook):
    address = host(handbook / "build")
    sheets = list((handbook / "build/playtester-sheets").iterdir())
    assert sheets
    with visit(browser, address) as page:
        for sheet in sheets:
            page.goto(f"{address}playtester-sheets/{sheet.name}/")
            for paper in ("A4", "Letter"):
                assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1, sheet.name


def test_the_offline_copy_works_from_a_folder_and_runs_no_text(browser, designer):
    designer.write(HOSTILE)
    designer.build("--offline")
    folder = (designer.root / "build").as_uri()
    with visit(browser, folder) as page:
        page.goto(f"{folder}/index.html")
        page.locator(".bb-games h3 a").first.click()
        page.wait_for_url("**/game.html")
        assert draw_every_chart(page) >= 3
        assert page.title().startswith(ATTACK)
        assert page.locator(".bb-chart svg text", has_text="__proto__").count() == 1
        page.locator(".bb-chart").first.locator(MARKS).nth(3).hover(force=True)
        assert "onerror" in page.locator("#vg-tooltip-element.visible").inner_text()
        page.get_by_role("textbox", name="Search").press_sequentially("onerror", delay=80)
        page.locator(".md-search-result__item").first.wait_for()
        assert page.evaluate("window.hacked") is None
        assert page.locator("img, [onclick]").count() == 0


def test_a_finding_opens_its_evidence_and_the_table_of_pieces_sorts(browser, host, designer):
    points = {ATTACK: 30, "Ant": 2, "Bee": 0, "Cat": 1}
    pieces = (f"{{ name = {json.dumps(it)}, points = {n} }}" for it, n in points.items())
    design = games.game(
        "each player:\n  draw from deck to hand\n  gold = roll(d20) + sum(hand.points)",
        "table.deck = { holds = 'cards' }\nplayer = { hand = {}, gold = 0 }\nscore = 'gold'\n"
        "bots = ['learner']\ntraining = 0.01",
        before=f"[components.cards]\npieces = [{', '.join(pieces)}]",
    )
    designer.write(design)
    designer.build("--jobs", 1)
    address = host(designer.root / "build")
    with visit(browser, address) as page:
        page.goto(f"{address}games/game/")
        page.get_by_role("link", name="See the evidence").first.click()
        table = page.locator(".bb-sortable")

        def order_by(heading):
            table.get_by_role("button", name=heading).click()
            return table.locator("td:first-child").all_inner_texts()

        assert order_by("Edge")[1:] == ["Ant", "Cat", "Bee"]
        assert order_by("Edge")[:3] == ["Bee", "Cat", "Ant"]
        assert order_by("Piece")[1:] == ["Ant", "Bee", "Cat"]
        assert page.evaluate("window.hacked") is None
