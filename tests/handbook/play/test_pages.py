"""Playing from the handbook, in Chromium."""

import csv
import io
import random
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support import ROOT, example_file
from support.browser import seeded_visit as visit
from support.browser import serious_findings, set_seats
from support.whole_games.designs import game

pytestmark = pytest.mark.slow

MOVE, OVER, STATUS = "[data-move]", "[data-over]", ".bb-status"
PIG, DRAFT, DOTS = "play/pig/pig", "play/draft/draft", "play/dots-and-squares/frontier"
# Quicker than a pointer, for the moves that are not what is being tested.
PLAY_ON = "() => { for (let it; (it = [...document.querySelectorAll('[data-move]')].at(-1)); ) it.click(); }"
ATTACK = "=1+1 <img src=x onerror=alert(1)>"
RACE = game(
    "take turns:\n  choose step from 1..2\n  gold += step\n  if gold >= 5: end",
    "player.gold = 0\nscore = 'gold'",
)


def built(root, *flags):
    subprocess.run([sys.executable, "-m", "balancebook", "build", *flags], cwd=root, check=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The examples' own rules, with less to work out. `www/book/` is the site, and `build/` the offline copy."""
    root = tmp_path_factory.mktemp("play")
    (root / "designs").mkdir()
    for name in ("pig", "draft", "dots-and-squares"):
        text = example_file(name).read_text(encoding="utf-8")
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
        yield page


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
            if is_offline:
                if not handovers:
                    there.goto(here.url.partition("#")[0])
                code = here.get_by_label("The code of this game").input_value()
                assert "file:" not in code
                there.get_by_label("A code from a friend").fill(code)
                there.get_by_text("Open a code").click()
            else:
                there.goto(here.get_by_label("The link to this game").input_value())
            if not handovers:
                there.get_by_role("button", name="I am").last.click()
            expect(there.locator(STATUS)).to_contain_text("Your move")
            here, there, handovers = there, here, handovers + 1
        assert "Send this last link" in here.inner_text(".bb-dock")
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
    page.get_by_text("What the numbers say").click()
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
    assert page.locator(MOVE).count() > 0


def test_hands_are_covered_between_players(page, site):
    page.goto(f"{site}{DRAFT}/")
    assert "rests on trust" in page.inner_text("#bb-play")
    assert page.locator(".bb-card:not(.bb-back)").count() == 0
    page.get_by_text("I am Player 1").click()
    assert "8 cards face down" in page.locator(".bb-area", has_text="Player 2").inner_text()
    page.locator(MOVE).first.click()
    for go, seat in ((page.reload, 2), (page.go_back, 1), (page.go_forward, 2)):
        go()
        expect(page.locator(".bb-dock .bb-prompt")).to_have_text(
            f"I am Player {seat}: show my side"
        )
        assert page.locator(".bb-card:not(.bb-back)").count() == 0
    page.get_by_text("I am Player 2").click()
    assert "Player 1" not in page.text_content(".bb-story")
    assert "8 cards face down" in page.locator(".bb-area", has_text="Player 1").inner_text()


def test_a_browser_keeps_to_its_own_seat(browser, page, site):
    page.goto(f"{site}{DRAFT}/")
    set_seats(page, "link", "here")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    assert page.inner_text(STATUS) == "Send the link to Player 1."
    with visit(browser, site) as friend:
        friend.goto(link)
        friend.get_by_text("I am Player 1").click()
        one, other = friend, page
        while not (page.locator(OVER).count() and friend.locator(OVER).count()):
            one.goto("about:blank")
            one.goto(other.url)
            one.evaluate(PLAY_ON)
            one, other = other, one
        for one, said in ((friend, "Send the link to Player 2."), (page, "Your move, Player 2.")):
            one.get_by_text("Rematch").click()
            assert one.inner_text(STATUS) == said
        friend.get_by_text("New game").click()
        assert friend.locator(MOVE).count() == 0


def test_a_double_click_makes_one_move(page, site):
    page.goto(f"{site}{PIG}/")
    page.locator(MOVE).first.click()
    told = page.locator(".bb-story li").count()
    page.locator(MOVE).first.dblclick()
    assert page.locator(".bb-story li").count() == told + 1


def test_a_finished_game_is_never_rewritten(page, site):
    page.goto(f"{site}{PIG}/")
    finish(page)
    stored = page.evaluate("JSON.stringify(localStorage)")
    page.get_by_text("Players and rules").click()
    assert page.get_by_label("Name").first.is_disabled()
    page.evaluate("history.go(-3)")
    page.get_by_label("Name").first.fill("Cheat")
    page.evaluate(PLAY_ON.replace("at(-1)", "at(0)"))
    assert "first result is the one that counts" in page.inner_text(".bb-dock")
    assert page.evaluate("JSON.stringify(localStorage)") == stored


def test_play_goes_on_when_the_address_cannot_be_changed(page, site):
    page.goto(f"{site}{PIG}/")
    before = page.url
    page.evaluate(
        "() => { history.pushState = () => { delete history.pushState; throw new DOMException('', 'SecurityError'); }; }"
    )
    page.locator(MOVE).first.click()
    assert ("Player 1 rolls" in page.inner_text(".bb-story"), page.url) == (True, before)
    page.wait_for_url(lambda url: url != before)


def downloaded_log(page, designer):
    with page.expect_download() as started:
        page.get_by_text("Download the playtest log").click()
    file = designer.write(
        started.value.path().read_bytes(), f"designs/{started.value.suggested_filename}"
    )
    return list(csv.DictReader(io.StringIO(file.read_text(encoding="utf-8-sig"))))


def test_a_log_names_its_variant_its_rules_and_how_it_was(designer, browser, host):
    design = (
        RACE.replace(">= 5", ">= target")
        + "[params]\ntarget = 5\n[variant.long]\nparams.target = 9\n"
    )
    designer.write(design)
    designer.build()
    with visit(browser, site := host(designer.root / "build")) as page:
        page.goto(f"{site}play/game/g/")
        finish(page)
        page.get_by_role("button", name="Dull").click()
        page.get_by_text("Rematch").click()
        set_seats(page)
        page.get_by_label("Play with").select_option(label="long")
        expect(page.locator(".bb-caution")).to_have_text("You are playing: long.")
        finish(page)
        page.reload()
        page.get_by_label("How was it?").last.fill("=Long")
        rows = downloaded_log(page, designer)
        lines = page.text_content("article pre")
    columns = ("Variant", "Changed rules", "Score 1", "How was it")
    assert [[row[it] for it in columns] for row in rows] == [
        ["", "no", "6", "Dull"],
        ["long", "yes", "10", "'=Long"],
    ]
    assert "Over 1 play" in designer.checked(design + lines)["playtests"][0]["text"]
    designer.write(design.replace("target = 5", "target = 6") + lines)
    assert "under other rules than today's; so 1 play will be left out" in designer.run("check").err


def test_a_group_is_picked_out_card_by_card(designer, browser, host):
    cards = "[components.cards]\nvalues = '1..6'"
    keys = "player = { hand.holds = 'cards', kept = {} }\nscore = 'sum(kept)'"
    designer.write(game("as 1: pick 2 two from hand to kept where sum(two) >= 7", keys, 1, cards))
    designer.build()
    with visit(browser, site := host(designer.root / "build")) as page:
        page.goto(f"{site}play/game/g/")
        page.locator("[aria-pressed]", has_text="2").click()
        assert page.locator("[aria-pressed]:enabled").all_inner_texts() == ["2", "5", "6"]
        page.locator("[aria-pressed]", has_text="6").click()
        page.get_by_text("Confirm: 2 and 6").click()
        assert page.inner_text(OVER).endswith("scores 8.")


def test_a_half_made_move_is_taken_back_and_a_faulty_say_stops_nothing(designer, browser, host):
    rules = """as 1:
  choose act:
    'Add':
      choose n from 1..2 : gold = n
    'Rest':
  choose last from 1..500
  say "{{ 1 / (last - 1) }}"
  gold += last"""
    designer.write(game(rules, "player.gold = 0\nscore = 'gold'\nbots = ['random']", 1))
    designer.build()
    with visit(browser, site := host(designer.root / "build")) as page:
        page.goto(f"{site}play/game/g/")
        for name in ("Add", "Go back", "Rest", "1"):
            page.get_by_role("button", name=name, exact=True).click()
        assert page.inner_text(OVER) == "The game is over. Player 1 scores 1."


def test_a_board_is_played_from_the_keyboard(designer, browser, host):
    rules = (
        "take turns:\n  choose cell from board where not disc[cell]: disc[cell] = me\n  else: end"
    )
    designer.write(
        game(
            rules,
            "table.disc = { per = 'board', one_of = 'players' }\nbots = ['random']",
            2,
            "[components.board]\ngrid = [3, 3]",
        )
    )
    designer.build()
    with visit(browser, site := host(designer.root / "build")) as page:
        page.goto(f"{site}play/game/g/")
        page.locator(f"{MOVE}[tabindex='0']").focus()
        for key in ("ArrowUp", "ArrowRight", "Enter", "Enter"):
            page.keyboard.press(key)
        assert page.locator(".bb-story li").all_inner_texts() == [
            "Player 1 takes c3.",
            "Player 2 takes b2.",
        ]
        shapes = [it.get_attribute("d") for it in page.locator(".bb-plan .bb-token").all()]
        assert len({*shapes}) == len(shapes) == 2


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
    page.locator(MOVE).first.click()
    while page.locator(MOVE).count() < 2:
        page.locator(MOVE).first.click()
    page.get_by_role("button", name="Hint").click()
    assert page.locator(".bb-hinted").inner_text() in page.inner_text(".bb-controls [role=status]")
    page.goto("about:blank")
    page.goto(f"{site}{PIG}/")
    set_seats(page, "here", "bot:random")
    page.get_by_label("Played by").first.select_option("bot:learner")
    expect(page.locator(OVER)).to_contain_text("bot wins", timeout=20_000)


def test_a_review_finds_the_moves_that_cost_most(page, site):
    """To 15, holding after every roll is a mistake, and the learner rolls."""
    page.goto(f"{site}{PIG}/")
    page.get_by_text("Play the computer").click()
    finish(page)
    page.get_by_text("Review the game").click()
    expect(page.locator(".bb-review li").first).to_contain_text(
        "Player 1 chose Hold. Roll looked worth"
    )
    lines = [it.get_attribute("points").split() for it in page.locator(".bb-course polyline").all()]
    heights = [[float(point.split(",")[1]) for point in it] for it in lines]
    assert [a + b for a, b in zip(*heights, strict=True)] == pytest.approx(
        [2 * heights[0][0]] * len(heights[0])
    )
    assert (heights[0][-1] < heights[1][-1]) == page.inner_text(OVER).startswith("Player 1 wins")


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

    rows = downloaded_log(page, designer)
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
    page.get_by_label("Played by").nth(2).wait_for()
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
    page.get_by_label("Name").first.fill("Ann Lee")
    page.get_by_label("Colour").nth(1).select_option(
        page.get_by_label("Colour").first.input_value()
    )
    assert page.get_by_text("Ann Lee has that already.").is_visible()
    assert page.locator(".bb-scores .bb-disc").first.inner_text() == "AL"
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
    assert re.search(r"Dynamite \(\w+\) clears the lines", page.inner_text(".bb-story"))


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
            if path == DRAFT:
                page.get_by_text("I am Player 1").click()
            box = page.locator(MOVE).last.bounding_box()
            assert min(box["width"], box["height"]) >= 44
            assert page.evaluate("document.documentElement.scrollWidth") == 375
            assert serious_findings(page) == {}


def test_a_link_is_tied_to_its_rules(designer, browser, host, tmp_path):
    for version, target, name in (("1.0", 5, "game"), ("1.1", 6, "renamed")):
        file = designer.write(
            RACE.replace(">= 5", f">= {target}").replace(".g]", f".{name[0]}]"),
            f"designs/{name}.toml",
        )
        designer.commit()
        assert designer.run("publish", version).status == 0
        file.unlink()
    designer.git("clone", "--branch=gh-pages", designer.root, tmp_path / "www/book")
    site = host(tmp_path / "www") + "book/"
    with visit(browser, site) as page:
        page.goto(f"{site}1.0/play/game/g/")
        page.goto(page.url.replace("/1.0/", "/latest/"))
        expect(page.locator(STATUS)).to_have_text("Player 1 to move.")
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
        assert (
            page.inner_text(OVER)
            == "Player 1 wins. Player 1 scores 6 and Player 2 scores 4. The rule: “The game ends when your gold is at least 5.”"
        )
        page.goto(f"{site}latest/play/renamed/r/")
        assert page.locator(".bb-tally td").all_inner_texts() == list("100010")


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
        assert f'"text":"{text}"' in designer.read("site/play/game/g.md")
    designer.write(design + "play = false")
    designer.build()
    assert not (designer.root / "build/play").exists()
    assert "play/" not in designer.read("site/games/game.md")
