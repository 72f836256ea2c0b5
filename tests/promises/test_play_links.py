"""Links and results that a release's play pages left with players open in today's pages."""

import json
import re
import shutil

import pytest

from promises.record_play import HERE, SITE, build, new_profile, results, seen

pytestmark = pytest.mark.slow

FOLDER = HERE / "0.2.0/play"
RECORDED = json.loads((FOLDER / "plays.json").read_text(encoding="utf-8"))
LINKS = {f"{n} {it['link'].split('/')[1]}": it for n, it in enumerate(RECORDED["links"])}
STATUS = "#bb-play > [role=status]"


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
    return seen(page)


def public(shown, link):
    """Less what 0.2.0 gave away: an unread column, and the cards in a deck with no `seen_by`."""
    shown = json.loads(re.sub(r", \w+ studio", "", json.dumps(shown)))
    if "plain-deck" in link:
        shown["story"] = [re.sub(r"(From deck to .*):.*", r"\1", it) for it in shown["story"]]
        played = next(n for n, it in enumerate(shown["piles"]) if it.startswith("Played"))
        del shown["piles"][1:played]
    return shown


@pytest.mark.parametrize("which", ["site", "recompiled"])
def test_each_link_opens_to_the_same_position_and_story(request, profile, which):
    page = profile(request.getfixturevalue(which))
    for name, recorded in LINKS.items():
        expected = public(recorded["seen"], recorded["link"])
        assert public(opened(page, recorded), recorded["link"]) == expected, name
        page.reload()  # the address now has today's link
        assert public(seen(page), recorded["link"]) == expected, name
        assert page.locator(".bb-caution").is_hidden()
        page.evaluate("localStorage.clear()")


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
        assert opened(page, LINKS[name])["status"][0].startswith("The rules have changed")
