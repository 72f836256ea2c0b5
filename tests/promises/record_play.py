"""Record links and stored results from a release's play pages, for `test_play_links.py`.

    .venv/bin/python tests/promises/record_play.py VERSION

Run it with the release's code, once `VERSION/play/designs/` has the games. It needs `chromium` on PATH.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
# Stored results are kept by address, so the site is always shown at this one. No request leaves the browser.
SITE = "http://127.0.0.1:8000/"
# Each has a page, the case of its sweep, who sits where, and the moves made before its first link.
PLAYS = [
    ("hands/duel", 0, ["here", "link"], 3),
    ("hands/duel", 0, ["here", "bot:strong"], 2),
    ("plain-deck/highs", 0, ["here", "link"], 2),
    ("plain-deck/highs", 0, ["bot:random", "here"], 0),
    ("bids/bids", 0, ["here", "link"], 3),
    ("bids/bids", 1, ["here", "here", "bot:random"], 3),
    ("race/race", 0, ["here", "bot:random"], 1),
    ("race/race", 1, ["here", "here"], 3),
    ("dots/dots", 0, ["here", "link"], 9),
    ("dots/dots", 0, ["here", "bot:greedy"], 5),
]
TEXTS = "(all) => all.map((it) => it.textContent)"


def build(designs, folder):
    shutil.copytree(designs, folder / "designs")
    subprocess.run([sys.executable, "-m", "balancebook", "build"], cwd=folder, check=True)
    return folder / "build"


def new_profile(browser, site):
    """A page in a browser that has stored nothing. Its bots move at once."""

    def serve(route):
        file = site / route.request.url.removeprefix(SITE)
        route.fulfill(path=file / "index.html" if file.is_dir() else file)

    page = browser.new_context(reduced_motion="reduce").new_page()
    page.context.route("**", serve)
    return page


def seen(page):
    """The game as the page shows it, less the cards' faces."""
    parts = {
        "status": ".bb-status",
        "options": ".bb-dock [data-move] .bb-card-name b, .bb-dock [data-move] > b",
        "story": ".bb-story li",
        "numbers": ".bb-scene .bb-number, .bb-scores b",
        "piles": ".bb-pile > p, .bb-pile b, .bb-pile i, .bb-back",
    }
    return {name: page.eval_on_selector_all(it, TEXTS) for name, it in parts.items()}


def results(page):
    """The boards and the log."""
    with page.expect_download() as started:
        page.get_by_text("Download the playtest log").click()
    log = started.value.path().read_text(encoding="utf-8-sig")
    return {"boards": page.eval_on_selector_all(".bb-tally tr > *", TEXTS), "log": log}


def move(page, rng):
    while (handover := page.locator(".bb-dock .bb-prompt > button")).count():
        handover.last.click()
    options = page.locator("[data-move]")
    options.nth(rng.randrange(options.count())).dispatch_event("click")


def links_of_a_play(page, address, case, seats, moves, rng):
    page.goto("about:blank")
    page.goto(f"{SITE}play/{address}/")
    page.get_by_text("Players and rules").click()
    if case:
        page.get_by_label("Play with").select_option(index=case)
    page.get_by_label("Name").first.fill("Café")
    for seat, who in enumerate(seats):
        page.get_by_label("Played by").nth(seat).select_option(who)
    for _ in range(moves):
        move(page, rng)
    yield page.url
    while not page.locator("[data-over]").count():
        move(page, rng)
    yield page.url


def record(browser, site):
    player, rng, links = new_profile(browser, site), random.Random(0), []
    for address, case, seats, moves in PLAYS:
        for link in links_of_a_play(player, address, case, seats, moves, rng):
            friend = new_profile(browser, site)
            friend.goto(link)
            links.append({"link": link.removeprefix(SITE), "case": case, "seen": seen(friend)})
            friend.context.close()
    stored = player.evaluate("({ ...localStorage })")
    shown = {}
    for address in dict.fromkeys(it[0] for it in PLAYS):
        player.goto(f"{SITE}play/{address}/")
        shown[f"play/{address}/"] = results(player)
    return {"links": links, "stored": stored, "results": shown}


if __name__ == "__main__":
    folder = HERE / sys.argv[1] / "play"
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        found = record(browser, build(folder / "designs", Path(temporary)))
    text = json.dumps(found, indent=1, ensure_ascii=False)
    (folder / "plays.json").write_text(text + "\n", encoding="utf-8")
