"""`serve` shows mistakes in the browser, and outlives them."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support.samples import SMALL

PATIENCE = 60_000


@pytest.mark.slow
def test_it_recovers_from_any_mistake(designer, browser):
    game = designer.write(SMALL.replace("sides", "sids"))
    command = [sys.executable, "-m", "balancebook", "serve", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    with subprocess.Popen(command, **pipes) as server, browser.new_context() as context:
        try:
            address = next(filter(None, (re.search(r"http://\S+", it) for it in server.stdout)))[0]
            page, other = context.new_page(), context.new_page()
            mistakes = page.locator("#bb-mistakes")

            page.goto(f"{address}games/game/")
            expect(mistakes).to_contain_text("did you mean `sides`?")
            designer.write(SMALL)
            expect(page.locator("h1")).to_contain_text("Small", timeout=PATIENCE)
            expect(mistakes).to_be_hidden()

            other.goto(f"{address}games/new/")
            designer.write(SMALL + 'sweep.top = "<b>"\n[components.more]\nfile = "../more.csv"')
            designer.write(SMALL.replace("Small", "Newcomer"), "designs/new.toml")
            expect(other.locator("h1")).to_contain_text("Newcomer", timeout=PATIENCE)
            expect(mistakes).to_contain_text("<b>", timeout=PATIENCE)
            expect(page.locator("h1")).to_contain_text("Small")

            game.unlink()
            expect(page.locator("body")).to_contain_text("There is no page here", timeout=PATIENCE)
            designer.write(
                SMALL.replace("Small", "Back") + '[components.more]\nfile = "../more.csv"'
            )
            expect(mistakes).to_contain_text("more.csv", timeout=PATIENCE)
            designer.write("name,value\nA,1\n", "more.csv")
            expect(page.locator("h1")).to_contain_text("Back", timeout=PATIENCE)
        finally:
            server.kill()
