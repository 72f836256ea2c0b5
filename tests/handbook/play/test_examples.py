"""Every example can be played on a phone, and none shows a hand to the wrong person."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import ROOT
from support.browser import seeded_visit, serious_findings, set_seats

pytestmark = pytest.mark.slow

FILES = [*ROOT.glob("designs/*.toml"), *ROOT.glob("examples/*.toml")]
PLAYED = sorted(
    it for it in FILES if re.search(r'kind = "(game|territory)"', it.read_text("utf-8"))
)
BY_SIGHT = Path(__file__).with_name("by_sight.js").read_text(encoding="utf-8").rstrip(";\n")
MOVE, OVER, STATUS = "[data-move]", "[data-over]", ".bb-status"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The examples' own rules and words, with no learner."""
    root = tmp_path_factory.mktemp("examples")
    (root / "designs").mkdir()
    for file in (*ROOT.glob("designs/*.csv"), *ROOT.glob("examples/*.csv")):
        shutil.copy(file, root / "designs")
    for file in PLAYED:
        text = file.read_text(encoding="utf-8")
        text = re.sub(
            r'(?ms)^(notes|answer) = """.*?"""|^(trials|bots|answer|headline|method) = [^\n]*',
            "",
            text,
        )
        text = re.sub(r"(?ms)^\[(goal\.\w+|tune)\].*?(?=^\[|\Z)", "", text)
        text = text.replace(
            '"game"\n', '"game"\nmethod = "simulate"\ntrials = 10\nbots = ["random"]\n'
        )
        text = text.replace('"territory"\n', '"territory"\ntrials = 10\nbots = ["chains"]\n')
        (root / "designs" / file.name).write_text(text, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "balancebook", "build"], cwd=root, check=True)
    return root / "build"


@pytest.fixture
def site(built, host):
    return host(built)


@pytest.mark.parametrize("name", [it.stem for it in PLAYED])
def test_it_is_played_to_its_end_by_what_is_on_a_phone(browser, built, site, name):
    for folder in (built / "play" / name).iterdir():
        with seeded_visit(browser, site, 375, "dark" if len(name) % 2 else "light") as page:
            page.set_viewport_size({"width": 375, "height": 667})
            page.goto(f"{site}play/{name}/{folder.name}/")
            page.get_by_role("button", name="How to play").click()
            assert page.locator("dialog strong").count()
            page.get_by_role("button", name="Close").click()
            page.get_by_text("Play the computer").click()
            if name in ("deck-builder", "homesteads", "fever"):
                assert serious_findings(page) == {}
            played = page.evaluate(BY_SIGHT, 1)
            assert played["troubles"] == []
            assert played["moves"]


def hands_shown(page):
    """Whose cards are face up anywhere in the page, apart from those that the viewer was shown."""
    return page.evaluate("""() => {
      const isUp = (pile) => pile.querySelector(".bb-card:not(.bb-back)") && !pile.textContent.includes("You know of");
      const hands = (within) => [...within.querySelectorAll(".bb-pile")].filter((it) => /hand/i.test(it.firstChild.textContent) && isUp(it));
      const name = (area) => area.querySelector(".bb-numbers > b").textContent.replace(" (you)", "");
      const areas = [...document.querySelectorAll(".bb-area")].filter((it) => it.querySelector(".bb-badge-of-seat"));
      const own = areas.filter((it) => it.textContent.includes("(you)") && document.querySelector(".bb-hand .bb-card"));
      return [...new Set([...areas.filter((it) => hands(it).length), ...own].map(name))];
    }""")


def assert_only_for(page, person):
    if not page.locator(OVER).count():
        assert set(hands_shown(page)) <= {person}
        story = page.text_content(".bb-story")
        assert not re.search(r"Player \d (draws (?!a card)|sees)", story)
        assert person or not re.search(r"\b[Yy]ou\b", story)


def test_a_shared_screen_shows_a_hand_only_to_who_uncovered_it(browser, site):
    seen = set()
    with seeded_visit(browser, site, 375) as page:
        page.goto(f"{site}play/courtship/round/")
        for deal in range(25):
            holder = None
            assert page.inner_text(STATUS).endswith("should look away.")
            for step in range(200):
                assert_only_for(page, holder)
                if page.locator(OVER).count():
                    break
                status = page.inner_text(STATUS)
                if (uncover := page.locator("button:has-text('show my side')")).count():
                    assert_only_for(page, None)
                    holder = re.search(r"Player \d", uncover.inner_text())[0]
                    uncover.dispatch_event("click")
                elif status.startswith("Read what"):
                    assert re.search(
                        r"[Yy]ou see \w+ in Player \d's hand", page.text_content(".bb-story")
                    )
                    assert "You know of" in page.text_content(
                        ".bb-scene"
                    ) or "out" in page.text_content(".bb-story")
                    seen.add("a peek")
                    page.get_by_text("cover my side").dispatch_event("click")
                else:
                    assert status == f"Your move, {holder}."
                    seen |= (
                        {"a forced move"}
                        if "just one option" in page.inner_text(".bb-controls")
                        else set()
                    )
                    page.locator(MOVE).nth(
                        (deal + step) % page.locator(MOVE).count()
                    ).dispatch_event("click")
                    if step == 3 and deal % 3 == 0:
                        page.go_back()
                        page.wait_for_selector("button:has-text('show my side')")
                        holder = None
            if not re.search(r"face down", page.text_content(".bb-area:has(.bb-badge-of-seat)")):
                seen.add("a showdown")
            page.get_by_text("Rematch" if deal % 2 else "New game").dispatch_event("click")
        assert sum(map(int, page.locator(".bb-tally tr:nth-child(2) td").all_inner_texts())) == 25
    assert seen == {"a peek", "a forced move", "a showdown"}


def test_links_among_three_show_each_only_their_own_hand(browser, site):
    with ExitStack() as profiles:
        pages = {
            f"Player {n}": profiles.enter_context(seeded_visit(browser, site, 375))
            for n in (1, 2, 3)
        }
        host = pages["Player 1"]
        host.goto(f"{site}play/courtship/round/")
        set_seats(host)
        host.get_by_label("Play with").select_option(index=1)
        host.get_by_label("Played by").nth(2).wait_for()
        for seat in (1, 2):
            host.get_by_label("Played by").nth(seat).select_option("link")
        for _ in range(2):
            sender = host
            while True:
                # Each link goes to all three, from before the first move.
                link = sender.get_by_label("The link to this game").input_value()
                for person, page in pages.items():
                    page.goto("about:blank")
                    page.goto(link)
                    if page.inner_text(STATUS).endswith("Who are you?"):
                        assert_only_for(page, None)
                        page.get_by_text(f"I am {person}").click()
                    assert_only_for(page, person)
                if host.locator(OVER).count():
                    break
                assert (
                    sum(it.inner_text(STATUS).startswith("Send the link") for it in pages.values())
                    <= 1
                )
                (sender,) = [it for it in pages.values() if it.locator(MOVE).count()]
                while sender.locator(MOVE).count():
                    sender.locator(MOVE).last.dispatch_event("click")
            assert "Send this last link" in sender.inner_text(".bb-dock")
            assert len({it.inner_text("#bb-results") for it in pages.values()}) == 1
            host.get_by_text("Rematch").click()
