"""Links and results that a release's play pages left with players open in today's pages."""

import json
import re
import shutil

import pytest

from promises.record_play import HERE, SITE, build, new_profile, results
from support import ROOT
from support.browser import in_firefox

pytestmark = pytest.mark.slow

FOLDER = HERE / "0.2.0/play"
RECORDED = json.loads((FOLDER / "plays.json").read_text(encoding="utf-8"))
LINKS = {f"{n} {it['link'].split('/')[1]}": it for n, it in enumerate(RECORDED["links"])}
STATUS = ".bb-status"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build(FOLDER / "designs", tmp_path_factory.mktemp("today"))


@pytest.fixture(scope="module")
def recompiled(site, tmp_path_factory):
    """The site as after a change to the compiler, which gives the code another digest."""
    folder = shutil.copytree(site, tmp_path_factory.mktemp("recompiled") / "build")
    for page in (it for it in folder.glob("play/*/*/index.html") if "dots" not in it.parts):
        text = page.read_text(encoding="utf-8")
        text, count = re.subn(r'"dataDigest":"\w+"', '"dataDigest":"0000000000"', text)
        assert count
        page.write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def profile(browser):
    pages = []

    def open_one(site):
        pages.append(new_profile(browser, site))
        return pages[-1]

    yield open_one
    for page in pages:
        page.context.close()


def opened(page, recorded):
    page.goto("about:blank")
    page.goto(SITE + recorded["link"])
    if page.inner_text(STATUS).endswith("Which was it?"):
        page.locator(".bb-prompt button").nth(recorded["case"]).click()
    return seen(page, recorded)


def seen(page, recorded):
    """As the player to move: the result, the options and the players' numbers."""
    mover = recorded["seen"]["status"][0].removesuffix(" to move.")
    if (asked := page.get_by_role("button", name=f"I am {mover}")).count():
        asked.click()
    status = re.sub(
        r"Your move, (.*)\.|( The rule: .*)",
        lambda it: f"{it[1]} to move." if it[1] else "",
        page.inner_text(STATUS),
    )
    options = page.eval_on_selector_all(
        ".bb-dock [data-move]",
        "(all) => all.sort((a, b) => a.dataset.move - b.dataset.move).map((it) => it.querySelector('b').textContent)",
    )
    numbers = page.locator(".bb-scene .bb-number, .bb-scores b").all_text_contents()
    return status, options, sorted(it for it in numbers if not it.startswith("Score"))


def as_released(recorded):
    """Less an unread column, which 0.2.0 gave away."""
    shown = json.loads(re.sub(r", \w+ studio", "", json.dumps(recorded["seen"])))
    return (
        shown["status"][0],
        shown["options"],
        sorted(it.replace(":", "") for it in shown["numbers"]),
    )


@pytest.mark.parametrize("which", ["site", "recompiled"])
def test_each_link_opens_to_the_same_position(request, profile, which):
    page = profile(request.getfixturevalue(which))
    for name, recorded in LINKS.items():
        assert opened(page, recorded) == as_released(recorded), name
        page.reload()  # the address now has today's link
        assert seen(page, recorded) == as_released(recorded), name
        assert "older handbook" not in page.text_content(".bb-caution")
        page.evaluate("localStorage.clear()")


def test_links_and_stored_results_in_firefox(site, host, tmp_path):
    harness = (ROOT / "tests/handbook/play/in_a_frame.js").read_text(encoding="utf-8").rstrip(";\n")
    found = in_firefox(
        host,
        site,
        tmp_path,
        f"() => ({harness}\n)(`${{location.origin}}/`, {json.dumps(RECORDED)})",
    )
    assert found["goesBack"]
    assert found["statuses"][:3] == [
        "This game is played by link. Who are you?",
        "Your move, Player 1.",
        "Your move, Player 2.",
    ]
    assert found["boards"][0] == found["boards"][1]
    assert sum(found["boards"][0]) == 2
    assert found["damaged"].startswith("This link is damaged")
    assert found["released"]
    assert [it for it in found["released"] if not it or "damaged" in it or "changed" in it] == []
    assert sorted(found["earlierBoards"]) == sorted(
        RECORDED["results"]["play/hands/duel/"]["boards"]
    )


def test_stored_results_are_shown_and_opening_their_links_changes_none(profile, recompiled):
    page = profile(recompiled)
    page.goto(SITE)
    page.evaluate("(it) => Object.assign(localStorage, it)", RECORDED["stored"])
    for recorded in LINKS.values():
        opened(page, recorded)
    for address, shown in RECORDED["results"].items():
        page.goto(SITE + address)
        assert results(page) == shown


def test_a_link_that_fits_two_cases_is_not_guessed(profile, recompiled):
    page = profile(recompiled)
    page.goto(SITE + LINKS["14 race"]["link"])
    assert page.locator("[data-move]").count() == 0
    page.locator(".bb-prompt button", has_text="20").click()
    assert "today's rules" in page.inner_text(".bb-caution")
    assert page.get_by_label("Play with").input_value() == "1"


def test_a_link_whose_moves_now_lead_elsewhere_is_refused(profile, tmp_path):
    (designs := tmp_path / "edited").mkdir()
    design = (FOLDER / "designs/bids.toml").read_text(encoding="utf-8")
    (designs / "bids.toml").write_text(design.replace("bid = offer", "bid = offer + 1"))
    page = profile(build(designs, tmp_path))
    for name in ("8 bids", "9 bids", "10 bids", "11 bids"):
        assert opened(page, LINKS[name])[0].startswith("The rules have changed")
