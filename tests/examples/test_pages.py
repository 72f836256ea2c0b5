"""Build every example, and read its page."""

import re
import shutil
import subprocess
import sys

import pytest

from support import LARGE, ROOT, example_files
from support.browser import draw_every_chart, visit
from support.reading import Part, article, leaks, parts_of

pytestmark = pytest.mark.slow
NAMES = [it.stem for it in example_files()]


@pytest.fixture(scope="module")
def handbook(tmp_path_factory):
    """A draft, with even less training for the large games."""
    root = tmp_path_factory.mktemp("examples")
    (root / "designs").mkdir()
    for file in example_files("*"):
        text = file.read_bytes()
        if file.stem in LARGE and file.suffix == ".toml":
            text = text.replace(b'kind = "game"', b'kind = "game"\ntraining = 0.03').partition(
                b"\n[variant"
            )[0]
        (root / "designs" / file.name).write_bytes(text)
    shutil.copy(ROOT / "mkdocs.yml", root)
    subprocess.run([sys.executable, "-m", "balancebook", "build", "--draft"], cwd=root, check=True)
    return root


def page_of(handbook, name):
    return article(handbook / f"build/games/{name}/index.html")


@pytest.mark.parametrize("name", NAMES)
def test_each_number_in_a_sentence_is_shown_and_nothing_raw_is(handbook, name):
    markup = page_of(handbook, name)
    assert [it for part in parts_of(markup) for it in part.unsupported()] == []
    assert list(leaks(markup)) == []


def test_the_reader_notices_a_number_that_is_not_shown_and_raw_text():
    part = Part(
        "Who wins?", '<p class="bb-answer">Ann wins 52.0%, and Bo 48.0%.</p><td>52.04%</td>'
    )
    assert list(part.unsupported()) == ["Who wins?: 48.0 in “Ann wins 52.0%, and Bo 48.0%.”"]
    assert len(list(leaks("For kept, it takes hand_size >= 8.33e−17"))) == 4


@pytest.mark.parametrize("name", NAMES)
def test_each_goal_on_a_figure_links_to_a_chart(handbook, name):
    markup = page_of(handbook, name)
    linked = re.findall(r'href="#(chart-of-goal--[^"]+)"', markup)
    design = (handbook / f"designs/{name}.toml").read_text(encoding="utf-8")
    analyses = "|".join(re.findall(r"(?m)^\[analysis\.(\w+)\]", design))
    values = re.findall(r"(?ms)^\[goal\..*?^value = ([^\n]*)", design)
    assert len(linked) == sum(bool(re.search(rf"\b({analyses})\.", it)) for it in values)
    assert all(f'id="{it}"' in markup for it in linked)


def test_a_swept_game_keeps_its_sections(handbook):
    titles = [it.title for it in parts_of(page_of(handbook, "draft"))]
    assert {"What is too strong, or too weak?", "What does a game look like?"} <= set(titles)


@pytest.mark.parametrize(("words", "game"), [("Sushi Go", "draft"), ("Matchmaker", "courtship")])
def test_the_search_finds_a_modelled_game_and_a_card(handbook, browser, host, words, game):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address)
        page.get_by_placeholder("Search").press_sequentially(words, delay=50)
        page.locator(
            f".md-search-result__item:first-child > a[href*='games/{game}/']"
        ).first.wait_for()


def test_sliders_answer_everywhere_and_are_kept_in_the_address(handbook, browser, host):
    address = host(handbook / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/blaggards/")
        box = page.locator(".bb-what-if").last
        blanks = box.evaluate("""(box) => {
          const [first, second] = box.querySelectorAll("input"), blanks = [];
          const move = (it, at) => { it.value = at; it.oninput(); };
          for (let a = 0; a <= first.max; a++) for (let b = 0; b <= second.max; b++) {
            move(first, a); move(second, b);
            const isInvalid = box.querySelector(".bb-case").textContent.includes("not a valid design");
            if ((box.querySelector(".bb-goals .bb-absent") && !isInvalid) || second.value != b) blanks.push([a, b]);
          }
          return blanks;
        }""")
        assert blanks == []
        box.locator("input").nth(1).press("ArrowLeft")
        before = box.inner_text()
        page.goto(page.url)
        assert box.locator(".bb-goals").inner_text() in before
        assert box.get_by_text("Reset").is_visible()


def test_zensical_builds_the_same_pages(handbook, browser, host, tmp_path):
    shutil.copytree(handbook / "site", tmp_path / "site")
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=tmp_path, check=True)
    address = host(tmp_path / "build")
    with visit(browser, address) as page:
        page.goto(address + "games/blaggards/")
        assert draw_every_chart(page) > 8
        page.goto(address + "games/pig/")
        page.get_by_role("link", name="Play it").click()
        page.locator("[data-move]").first.click()
        assert "move" in page.url or "#" in page.url
