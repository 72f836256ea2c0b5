"""Two histories that look the same to a seat give it the same page, and the same hint."""

import json
import os
import re
from pathlib import Path

import pytest

from balancebook.core.report import Playable
from balancebook.engines.games.bots.learner.export import exported
from balancebook.handbook.play.script import bundled
from balancebook.study.questions import open_design
from support.whole_games.designs import with_any_weights, with_says
from support.whole_games.histories import card_game_with_secrets
from support.whole_games.secret_writer import SEEN_BY, SecretWriter
from support.whole_games.watched_game import Luck, Plays, look_alikes

pytestmark = pytest.mark.slow

CASES = int(os.environ.get("BALANCEBOOK_CASES", 24))
MODULES = ("game/match.js", "game/naming.js", "game/learner/rating.js", "game/engine.js")


@pytest.fixture(scope="module")
def page(browser):
    harness = Path(__file__).with_name("secrets.js").read_text(encoding="utf-8").rstrip(";\n")
    with browser.new_page() as page:
        modules = f"Object.assign({', '.join(map(bundled, MODULES))})"
        page.add_script_tag(content=f"({harness})({modules});")
        yield page


def script_of(history):
    """The middle of each outcome's share of the random numbers, and the options."""
    luck = [
        (sum(it.weights[: it.place]) + it.weights[it.place] / 2) / sum(it.weights)
        for it in history
        if isinstance(it, Luck)
    ]
    return luck, [it.option for it in history if not isinstance(it, Luck)]


@pytest.mark.parametrize("case", range(CASES))
def test_the_page_shows_nothing_that_its_seat_did_not_see(page, designer, case):
    text = SecretWriter(f"page {case}", players=3 if case % 4 == 0 else 2).design()
    plays = Plays(designer.write(text), SEEN_BY)
    assert_same_pages(page, plays.spec, plays.some(60), text)


@pytest.mark.parametrize("case", range(CASES))
def test_nor_does_it_show_an_order_or_a_mark(page, designer, case):
    text, spec, plays = card_game_with_secrets(designer, 100 + case)
    assert_same_pages(page, spec, plays, text)


@pytest.mark.parametrize("case", range(CASES // 2))
def test_nor_does_a_say_tell_it_more(page, designer, case):
    text = SecretWriter(f"say {case}", players=3 if case % 4 == 0 else 2).design()
    plays = Plays(designer.write(text), SEEN_BY)
    text = with_says(text, ["me", "hand", "left.hand"][case % 3])
    spec = open_design(designer.write(text), None, {}).analyses["g"].specs[0][1]
    assert_same_pages(page, spec, plays.some(60), text)


def assert_same_pages(page, spec, plays, text):
    found = spec.playable(Playable("", "{}", ""))
    learner = None if spec.story_program.said else exported(with_any_weights(spec.program)[0])
    data = [json.loads(found.rules), json.loads(found.extras) | {"learner": learner}]
    pairs = [list(map(script_of, it)) for it in look_alikes(plays, 25)]
    call = """(text) => {
      const [rules, extras, pairs] = JSON.parse(text);
      return pairs.map((pair) => pair.map((it) => viewAfter(rules, extras, ...it)));
    }"""
    for one, other in page.evaluate(call, json.dumps([*data, pairs])):
        # A line tells how far play has got, as any event does. So one story may run on past the other.
        said = [
            re.findall(r"Line \d+[^.]*", str(it.pop("story")))
            for it in (one, other)
            if spec.story_program.said
        ]
        assert all(a == b for a, b in zip(*said, strict=False)), text
        assert one == other, text
        assert one["luckLeft"] == 0
        assert "data-move" in one["page"] or "aria-pressed" in one["page"]
