"""`serve` shows mistakes in the browser, and outlives them."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support.samples import SMALL
from support.whole_games.designs import game

PATIENCE = 60_000


@pytest.mark.slow
def test_it_recovers_from_any_mistake(designer, browser):
    file = designer.write(SMALL.replace("sides", "sids"))
    command = [sys.executable, "-m", "balancebook", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, **pipes) as server, browser.new_context() as context:
        try:
            address = next(filter(None, (re.search(r"http://\S+", it) for it in server.stdout)))[0]
            page, other = context.new_page(), context.new_page()
            mistakes = page.locator("#bb-mistakes")

            page.goto(f"{address}games/game/")
            expect(mistakes).to_contain_text("did you mean `sides`?", timeout=PATIENCE)
            designer.write(SMALL)
            expect(page.locator("h1")).to_contain_text("Small", timeout=PATIENCE)
            expect(mistakes).to_be_hidden()

            other.goto(f"{address}games/new/")
            designer.write(SMALL + 'sweep.top = "<b>"\n[components.more]\nfile = "../more.csv"')
            designer.write(SMALL.replace("Small", "Newcomer"), "designs/new.toml")
            expect(other.locator("h1")).to_contain_text("Newcomer", timeout=PATIENCE)
            expect(mistakes).to_contain_text("<b>", timeout=PATIENCE)
            expect(page.locator("h1")).to_contain_text("Small")

            file.unlink()
            expect(page.locator("body")).to_contain_text("There is no page here", timeout=PATIENCE)
            designer.write(
                SMALL.replace("Small", "Back") + '[components.more]\nfile = "../more.csv"'
            )
            expect(mistakes).to_contain_text("more.csv", timeout=PATIENCE)
            designer.write("name,value\nA,1\n", "more.csv")
            expect(page.locator("h1")).to_contain_text("Back", timeout=PATIENCE)
        finally:
            server.kill()


@pytest.mark.slow
def test_pages_come_at_once_then_drafts_and_an_edit_cancels_stale_work(designer, browser):
    rules = "repeat 20:\n  each player:\n    choose step from 1..3\n    gold += roll(d6) * step % 5"
    keys = "player.gold = 0\nscore = 'gold'\nmethod = 'simulate'\nbots = ['random']\ntrials = {}"
    # Its draft would take minutes.
    designer.write(game(rules, keys.format(100_000_000), before="title = 'Endless'"))
    command = [sys.executable, "-m", "balancebook", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server, browser.new_context() as context:
        try:
            address = next(filter(None, (re.search(r"http://\S+", it) for it in server.stdout)))[0]
            page = context.new_page()
            page.goto(f"{address}games/game/")
            article = page.locator("article")
            expect(article).to_contain_text("being worked out")
            expect(page.locator("#bb-working")).to_contain_text(" left", timeout=PATIENCE)

            designer.write(game(rules, keys.format(600_000), before="title = 'Brisk'"))
            expect(article).to_contain_text("Draft figures.", timeout=PATIENCE)
            expect(article).to_contain_text("Brisk")
            expect(article).to_contain_text("600,000 games", timeout=5 * PATIENCE)
            expect(article).not_to_contain_text("Draft figures.")
            expect(page.locator("#bb-working")).to_be_hidden()
        finally:
            server.kill()
