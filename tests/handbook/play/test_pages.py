"""Playing from the handbook, in Chromium."""

import csv
import io
import random
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect

from support import ROOT
from support import browser as browsing
from support.browser import serious_findings
from support.whole_games.designs import game

pytestmark = pytest.mark.slow

MOVE, OVER, STATUS = "[data-move]", "[data-over]", "#bb-play > [role=status]"
PIG, DRAFT, DOTS = "play/pig/pig", "play/draft/draft", "play/dots-and-squares/frontier"
# Quicker than a pointer, for the moves that are not what is being tested.
PLAY_ON = "() => { for (let it; (it = [...document.querySelectorAll('[data-move]')].at(-1)); ) it.click(); }"
ATTACK = "=1+1 <img src=x onerror=alert(1)>"
RACE = game(
    "take turns:\n  choose step from 1..2\n  gold += step\n  if gold >= 5: end",
    "player.gold = 0\nscore = 'gold'",
)


@contextmanager
def visit(*arguments):
    """In each profile the seeds count up from 1, so that every run deals the same games."""
    with browsing.visit(*arguments) as page:
        page.add_init_script(
            "crypto.getRandomValues = () => [(localStorage.seed = Number(localStorage.seed ?? 0) + 1)]"
        )
        yield page


def built(root, *flags):
    subprocess.run([sys.executable, "-m", "balancebook", "build", *flags], cwd=root, check=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The examples' own rules, with less to work out. `www/book/` is the site, and `build/` the offline copy."""
    root = tmp_path_factory.mktemp("play")
    (root / "designs").mkdir()
    for name in ("pig", "draft", "dots-and-squares"):
        text = (ROOT / f"designs/{name}.toml").read_text(encoding="utf-8")
        text = re.sub(
            r'(?ms)^(notes|answer) = """.*?"""|^(trials|bots|answer|headline) = [^\n]*', "", text
        )
        text = re.split(r"\[goal|\[analysis.classic", text)[0].replace(
            "target = 100", "target = 15"
        )
        bots = {"pig": "['random', 'learner']", "draft": "['random']"}.get(name, "['chains']")
        text = re.sub(r'(kind = "\w+")', rf"\1\ntrials = 40\nbots = {bots}", text)
        (root / f"designs/{name}.toml").write_text(text, encoding="utf-8")
    for file in (ROOT / "designs").glob("*.csv"):
        shutil.copy(file, root / "designs")
    built(root)
    shutil.copytree(root / "build", root / "www/book")
    built(root, "--offline")
    return root


@pytest.fixture
def site(project, host):
    return host(project / "www") + "book/"


@pytest.fixture
def page(browser, site):
    with visit(browser, site) as page:
        page.emulate_media(reduced_motion="reduce")  # the bots then move at once
        yield page


def set_seats(page, *who):
    page.get_by_text("Players and rules").click()
    for seat, it in enumerate(who):
        page.get_by_label("Played by").nth(seat).select_option(it)


def finish(page):
    page.evaluate(PLAY_ON)
    expect(page.locator(OVER)).to_be_visible()


def scene(page):
    return page.locator(".bb-scene").inner_html()


@pytest.mark.parametrize("is_offline", [False, True], ids=["under a sub-path", "offline"])
@pytest.mark.parametrize("path", [PIG, DRAFT, DOTS])
def test_two_friends_play_to_the_end_by_link(browser, project, site, path, is_offline):
    within, rng = (project / "build").as_uri() + "/" if is_offline else site, random.Random(0)
    with ExitStack() as profiles:
        here, there = (profiles.enter_context(visit(browser, within, 375)) for _ in range(2))
        here.goto(f"{within}games/{path.split('/')[1]}{'.html' if is_offline else '/'}")
        here.locator(f"article a[href*='{path}']").click()
        set_seats(here, "here", "link")
        if path == DOTS:
            here.get_by_label("Rows").select_option("2")
            here.get_by_label("Columns").select_option("3")
        handovers = 0
        while not here.locator(OVER).count():
            if count := here.locator(MOVE).count():
                here.locator(MOVE).nth(rng.randrange(count)).dispatch_event("click")
                continue
            assert here.inner_text(STATUS).startswith("Send the link to")
            there.goto(here.get_by_label("The link to this game").input_value())
            expect(there.locator(STATUS)).to_contain_text("to move")
            here, there, handovers = there, here, handovers + 1
        there.goto(here.url)
        expect(there.locator(OVER)).to_have_text(here.inner_text(OVER))
        assert handovers > 0
        assert there.inner_text("#bb-results") == here.inner_text("#bb-results") != ""


def test_a_reload_and_back_lose_nothing(page, site):
    page.goto(f"{site}{DOTS}/")
    scenes = [scene(page)]
    for _ in range(3):
        page.locator(MOVE).first.click()
        scenes.append(scene(page))
    page.reload()
    assert scene(page) == scenes[3]
    page.go_back()
    page.wait_for_function(
        "(it) => document.querySelector('.bb-scene').innerHTML === it", arg=scenes[2]
    )
    page.go_forward()
    page.locator("article p a").first.click()
    page.wait_for_url("**/games/**")
    page.go_back()
    assert (scene(page), len(set(scenes))) == (scenes[3], 4)


def test_a_damaged_link_gets_a_plain_message(page, site):
    page.goto(f"{site}{PIG}/")
    good = page.url
    for link in (good[:-7], good.replace(".W", ".X"), f"{site}{PIG}/#nonsense"):
        page.goto("about:blank")
        page.goto(link)
        assert (page.inner_text(STATUS)[:20], page.locator(MOVE).count()) == (
            "This link is damaged",
            0,
        )
    page.get_by_text("Start a new game").click()
    assert page.locator(MOVE).count() == 2


def test_hands_are_covered_between_players(page, site):
    page.goto(f"{site}{DRAFT}/")
    assert "rests on trust" in page.inner_text("#bb-play")
    assert "unseen pieces" in page.locator(".bb-area", has_text="Player 2").inner_text()
    chosen = page.locator(f"{MOVE} b").first.inner_text()
    page.locator(MOVE).first.click()
    for _ in range(2):
        assert page.inner_text(STATUS) == "Pass the screen to Player 2."
        assert chosen not in scene(page)
        page.reload()
    page.go_back()
    expect(page.locator(STATUS)).to_have_text("Pass the screen to Player 1.")
    assert chosen not in scene(page)
    page.go_forward()
    page.get_by_text("I am Player 2").click()
    assert "Player 1 chooses" not in page.inner_text(".bb-story")
    assert "unseen pieces" in page.locator(".bb-area", has_text="Player 1").inner_text()


def test_a_browser_keeps_to_its_own_seat(browser, page, site):
    page.goto(f"{site}{DRAFT}/")
    set_seats(page, "link", "here")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    assert page.inner_text(STATUS) == "Send the link to Player 1."
    with visit(browser, site) as friend:
        one, other = friend, page
        while not (page.locator(OVER).count() and friend.locator(OVER).count()):
            one.goto("about:blank")
            one.goto(other.url)
            one.evaluate(PLAY_ON)
            one, other = other, one
        for one, said in ((friend, "Send the link to Player 2."), (page, "Player 2 to move.")):
            one.get_by_text("Rematch").click()
            assert one.inner_text(STATUS) == said
        friend.get_by_text("New game").click()
        assert friend.locator(MOVE).count() == 0


def test_a_team_shares_its_score(designer, browser):
    keys = "player.gold = 0\nscore = 'gold'\nteam = 'me % 2'"
    designer.write(game("each player: gold = me", keys, 4))
    designer.build("--offline")
    said = "Player 2 and Player 4 win"
    assert f"{said} 100% of games, and Player 1 and Player 3 win 0%" in designer.read(
        "site/games/game.md"
    )
    with visit(browser, within := (designer.root / "build").as_uri()) as page:
        page.goto(f"{within}/play/game/g.html")
        assert page.inner_text(OVER).startswith(
            f"{said}. The team of Player 1 and Player 3 scores 3 and"
        )


def test_the_learner_plays_and_gives_hints(page, site):
    page.goto(f"{site}{PIG}/")
    page.get_by_text("Ask the learner").click()
    assert page.locator(".bb-hinted").inner_text() in page.inner_text(".bb-choice [role=status]")
    set_seats(page, "bot:learner", "bot:random")
    expect(page.locator(OVER)).to_contain_text("bot wins")


def test_a_log_is_kept_downloaded_and_checked(page, site, project, designer):
    page.goto(f"{site}{DOTS}/")
    page.get_by_text("Players and rules").click()
    page.get_by_label("Name").first.fill(ATTACK)
    results = []
    for _ in range(3):
        finish(page)
        results.append(page.inner_text(OVER))
        page.reload()
        page.get_by_text("Rematch").click()
    wins = sum(it.startswith(f"{ATTACK} wins") for it in results)
    assert page.locator(".bb-tally tr", has_text=ATTACK).locator("td").first.inner_text() == str(
        wins
    )
    page.get_by_label("From strategy to chance").press("Home")
    finish(page)
    page.get_by_text("Rematch").click()
    page.get_by_label("From strategy to chance").fill("2")
    set_seats(page, "bot:chains", "bot:greedy")
    expect(page.locator(OVER)).to_be_visible()

    with page.expect_download() as started:
        page.get_by_text("Download the playtest log").click()
    log = designer.write(
        started.value.path().read_bytes(), f"designs/{started.value.suggested_filename}"
    )
    rows = list(csv.DictReader(io.StringIO(log.read_text(encoding="utf-8-sig"))))
    assert [(it["Changed rules"], it["With bots"]) for it in rows[2:]] == [
        ("no", "no"),
        ("yes", "no"),
        ("no", "yes"),
    ]
    assert (rows[0]["Player 1"], rows[0]["Version"]) == (f"'{ATTACK}", "draft")
    design = (project / "designs/dots-and-squares.toml").read_text(encoding="utf-8")
    (read,) = designer.checked(design + page.text_content("article pre"))["playtests"]
    first_seat_wins = sum(it["Result 1"] == "win" for it in rows[:3])
    assert f"Over 3 plays it came to {first_seat_wins * 100 // 3}"[:-1] in read["text"]


def test_the_log_of_a_sweep_has_its_case(page, site, project, designer):
    page.goto(f"{site}{DRAFT}/")
    page.get_by_text("Players and rules").click()
    page.get_by_label("Play with").select_option(index=1)
    while not page.locator(OVER).count():
        page.locator(f"{MOVE}, button:has-text('I am')").first.dispatch_event("click")
    with page.expect_download() as started:
        page.get_by_text("Download the playtest log").click()
    shutil.copytree(
        project / "designs", designer.root / "designs", ignore=shutil.ignore_patterns("*.toml")
    )
    designer.write(started.value.path().read_bytes(), f"designs/{started.value.suggested_filename}")
    checked = designer.checked(
        (project / "designs/draft.toml").read_text(encoding="utf-8")
        + page.text_content("article pre")
    )
    assert "Over 1 play" in checked["playtests"][0]["text"]
    assert page.locator(".bb-tally tr").count() == 1 + 3


def test_the_rules_and_the_markers_can_be_changed(page, site, tmp_path):
    page.goto(f"{site}{DOTS}/")
    assert re.search(r"As designed.*finishes ahead in .*\d%", page.inner_text(".bb-opening"))
    page.get_by_text("Players and rules").click()
    page.get_by_label("Players", exact=True).select_option("4")
    for label, option in (("Rows", "3"), ("Columns", "3"), ("The winner has", "Most squares")):
        page.get_by_label(label).select_option(label=option)
    for switch in page.get_by_role("checkbox").locator("visible=true").all():
        switch.uncheck()
    page.screenshot(path=tmp_path / "me.png", clip={"x": 0, "y": 0, "width": 60, "height": 40})
    link = page.url
    page.get_by_label("Or a picture").first.set_input_files(tmp_path / "me.png")
    expect(page.locator(".bb-scores img")).to_have_count(1)
    assert (page.url, page.get_by_label("Colour").first.locator("option").count()) == (link, 16)
    finish(page)
    scores = list(map(int, page.locator(".bb-scores b").all_inner_texts()))
    assert (len(scores), sum(scores)) == (4, 8)  # one of the nine is a hole
    assert page.get_by_label("Rows").is_disabled()


def test_an_effect_is_shown_as_it_fires(page, site):
    page.goto(f"{site}play/dots-and-squares/island/")
    while not page.locator(".bb-fired").count():
        page.locator(MOVE).first.dispatch_event("click")
    assert re.search(r"Dynamite \(\w+\) clears the lines", page.inner_text(".bb-effects"))


def test_dots_and_squares_from_the_keyboard(page, site):
    page.goto(f"{site}play/dots-and-squares/island/")
    page.locator(f"{MOVE}[tabindex='0']").focus()
    start = page.locator(":focus").bounding_box()
    page.keyboard.press("ArrowDown")
    assert page.locator(":focus").bounding_box()["y"] > start["y"]
    while page.locator(f"{MOVE}:focus").count():
        page.keyboard.press("Enter")
    assert page.locator(f"{OVER}:focus").count() == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone(browser, site, scheme):
    with visit(browser, site, 375, scheme) as page:
        for path in (DRAFT, DOTS):
            page.goto(f"{site}{path}/")
            page.get_by_text("Players and rules").click()
            box = page.locator(MOVE).last.bounding_box()
            assert min(box["width"], box["height"]) >= 44
            assert page.evaluate("document.documentElement.scrollWidth") == 375
            assert serious_findings(page) == {}


def test_a_link_is_tied_to_its_rules(designer, browser, host, tmp_path):
    for version, target, name in (("1.0", 5, "game"), ("1.1", 6, "renamed")):
        file = designer.write(RACE.replace(">= 5", f">= {target}"), f"designs/{name}.toml")
        designer.commit()
        assert designer.run("publish", version).status == 0
        file.unlink()
    designer.git("clone", "--branch=gh-pages", designer.root, tmp_path / "www/book")
    site = host(tmp_path / "www") + "book/"
    with visit(browser, site) as page:
        page.goto(f"{site}1.0/play/game/g/")
        page.locator(MOVE).last.click()
        before = scene(page)
        page.goto(page.url.replace("/1.0/", "/latest/"))
        expect(page.locator(STATUS)).to_contain_text("The rules have changed")
        assert page.locator(MOVE).count() == 0
        page.get_by_text("Play it in version 1.0").click()
        page.wait_for_url(f"{site}1.0/**")
        assert scene(page) == before
        finish(page)
        assert page.inner_text(OVER) == "Player 1 wins. Player 1 scores 6 and Player 2 scores 4."


def test_a_card_shows_its_fields_and_play_can_be_switched_off(designer):
    design = game(
        "as 1: pick card from deck to hand",
        "table = { deck.holds = 'cards', hand = {} }",
        1,
        "[components.cards]\nfile = 'c.csv'",
    )
    designer.write(design)
    for text in ("Hisses", "Bites"):
        designer.write(f"Name,Text,Qty\nImp,{text},2\nOgre,,1\n", "designs/c.csv")
        designer.build()
        assert f'"faces":[[["text","{text}"]],[]]' in designer.read("site/play/game/g.md")
    designer.write(design + "play = false")
    designer.build()
    assert not (designer.root / "build/play").exists()
    assert "play/" not in designer.read("site/games/game.md")
