"""The engines in JavaScript play the same games as those in Python, from the same seeds."""

import json
import os
import random
import re
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from balancebook.core.report import Playable
from balancebook.engines.games.bots.learner.export import exported
from balancebook.engines.games.play.driver import CHOICES, STATUS
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program import instructions as i
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from balancebook.engines.jit.records import blank, blanks
from balancebook.engines.territory.game import Territory
from balancebook.engines.territory.records import NOTHING, BoardState, Position
from balancebook.handbook.play.script import bundled
from balancebook.kinds.game.play.retelling import Retelling
from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.kinds.territory.playable import as_data
from balancebook.study.questions import open_design
from support import LARGE, ROOT, SMALL_EXAMPLES, example_file
from support.territory_rules import any_rules
from support.whole_games.card_table import CardWriter
from support.whole_games.designs import with_any_weights, with_says
from support.whole_games.game_writer import GameWriter
from support.whole_games.secret_writer import SecretWriter

GAMES = 1_000
CASES = int(os.environ.get("BALANCEBOOK_CASES", 20))
MODULES = (
    "random.js",
    "game/instructions.js",
    "game/match.js",
    "game/learner/rating.js",
    "game/naming.js",
    "game/story/storyteller.js",
    "territory/match.js",
)
EXAMPLES = [it for it in SMALL_EXAMPLES if b'kind = "game"' in it.read_bytes()]
EXAMPLES += [ROOT / f"tests/games/boards/{it}.toml" for it in ("beasts", "outbreak", "routes")]
EXAMPLES += [ROOT / f"tests/games/{it}.toml" for it in ("bluff", "keep-dice", "noughts")]
LARGE_EXAMPLES = list(map(example_file, LARGE))


@pytest.fixture(scope="module")
def page(browser):
    harness = Path(__file__).with_name("replays.js").read_text(encoding="utf-8").rstrip(";\n")
    with browser.new_page() as page:
        page.add_script_tag(
            content=f"window.modules = Object.assign({', '.join(map(bundled, MODULES))});"
        )
        page.add_script_tag(content=f"({harness})(modules);")
        yield page


def replayed(page, name, *arguments):
    """JSON crosses to the browser far faster than Playwright's own encoding."""
    call = f"(text) => JSON.stringify(replays.{name}(...JSON.parse(text)))"
    return json.loads(page.evaluate(call, json.dumps(arguments, default=float)))


def checksum(numbers):
    return ((numbers.astype(np.int64) % 65521) @ (np.arange(numbers.shape[-1]) % 1009 + 1)).tolist()


def specs_in(file, kind):
    design = open_design(file, None, {})
    assert design.problems == []
    return [spec for it in design.analyses.values() if it.kind.name == kind for _, spec in it.specs]


def for_the_browser(spec, bots):
    results = Results(spec.model_copy(update={"bots": bots}), Context("it", Request()))
    found = spec.playable(Playable("", "{}", ""))
    return results, json.loads(found.rules), json.loads(found.extras)


def test_the_script_has_every_instruction_and_names_only_what_exists(page):
    folder = ROOT / "generator/balancebook/handbook/play/js"
    script = "".join(it.read_text(encoding="utf-8") for it in folder.rglob("*.js"))
    for module in ("i", "limits"):
        assert (
            set(re.findall(rf"\b{module}\.([A-Z_]+)", script))
            <= page.evaluate(f"modules.{module}").keys()
        )
    interpreter = "".join(
        (folder / f"game/{it}.js").read_text(encoding="utf-8") for it in ("interpreter", "rows")
    )
    cases = re.findall(r"case i\.(\w+):", interpreter)
    assert {it.name for it in i.TABLE} - {*cases} == {
        "COUNTED_ROLL"
    }  # which only the solver reaches


def assert_same_games(page, spec, games):
    results, rules, extras = for_the_browser(spec, ("random",))
    bots, program = ["random", *spec.strategy], spec.program
    cells = [it.address + n for it in program.numbers for n in range(it.length or 1)]
    cells += [it.address + n for it in program.piles for n in range(1 + len(program.kinds))]
    line_ups = [
        [bots[(n + seat) % len(bots)] for seat in range(spec.players)] for n in range(len(bots))
    ]
    deals, expected = [], []
    for number, line_up in enumerate(line_ups):
        player = Driver(results.league.seating(line_up), 200_000)
        for seed in range(number, games, len(line_ups)):
            (row,) = player.play(np.array([seed], np.uint64)).tolist()
            ending = (
                []
                if row[STATUS] == r.FAULTED
                else row[: layout.SEAT_CELLS + layout.SEAT_WIDTH * spec.players]
            )
            # The events hold every change to a number or a pile, and so every position on the way.
            seen = player.machine.take_events().ravel(), player.machine.memory[cells]
            deals.append([seed, line_up])
            expected.append([row[STATUS], row[CHOICES], *map(checksum, seen), ending])
    assert replayed(page, "games", rules, extras, deals) == expected


@pytest.mark.slow
@pytest.mark.parametrize("file", EXAMPLES, ids=lambda it: it.stem)
def test_a_thousand_games_of_each_example(page, file):
    specs = specs_in(file, "game")
    for spec in specs:
        assert_same_games(page, spec, -(-GAMES // len(specs)))


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
def test_generated_rules(page, designer, case):
    (spec,) = specs_in(designer.write(GameWriter(case).design()), "game")
    assert_same_games(page, spec.model_copy(update={"move_cap": 60}), 10)


@pytest.mark.slow
@pytest.mark.parametrize("case", range(2 * CASES))
def test_generated_rules_with_order_and_marks(page, designer, case):
    (spec,) = specs_in(designer.write(CardWriter(case, 2 + case % 2, 12).design()), "game")
    assert_same_games(page, spec, 20)


@pytest.mark.slow
@pytest.mark.parametrize("file", LARGE_EXAMPLES, ids=lambda it: it.stem)
def test_the_larger_examples(page, file):
    assert_same_games(page, specs_in(file, "game")[-1], 4)


@pytest.mark.slow
@pytest.mark.parametrize(
    "file", [*EXAMPLES, *LARGE_EXAMPLES], ids=lambda it: f"{it.parent.name} {it.stem}"
)
def test_the_examples_have_the_same_words(page, file):
    assert_same_words(page, specs_in(file, "game")[-1])


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
def test_so_have_generated_rules(page, designer, case):
    text = [SecretWriter(case), CardWriter(case, 3, 12)][case % 2].design()
    assert_same_words(
        page, *specs_in(designer.write(with_says(text) if case % 4 < 2 else text), "game")
    )


def assert_same_words(page, spec):
    results, rules, extras = for_the_browser(spec, ("random",))
    match, rng = Match(results.league.seating(["random"] * spec.players), 1), random.Random(0)
    moves, options = [], []
    while match.status == r.AT_CHOICE and len(moves) < 150:
        options.append(match.options())
        moves.append(rng.randrange(len(options[-1])))
        match.take(moves[-1])
    story = [Retelling(spec, match, 1).lines(seat) for seat in (0, 1)]
    assert replayed(page, "words", rules, extras, 1, moves) == [options, story]


def assert_same_chances(page, spec, games, most_moves):
    """Gives the largest gap between two options' chances."""
    _, rules, extras = for_the_browser(spec, ("random",))
    learner, simulator = with_any_weights(spec.program)
    extras["learner"] = exported(learner)
    seating = replace(simulator.seating(["learner"] * spec.players), move_cap=spec.move_cap)
    rng, spread = random.Random(0), 0
    for seed in range(games):
        match, moves, expected = Match(seating, seed), [], []
        player = match.driver
        chances = player.agents[learner].choose.state.ratings["chance"]
        while match.status == r.AT_CHOICE and len(moves) < most_moves:
            count, memory, stream = (
                int(match.memory[r.OPTION_COUNT]),
                match.memory.copy(),
                player.seats.chance_rng[0],
            )
            match.take()
            expected.append(chances[:count].tolist() if count > 1 else [1])
            # That was only to make it think. Go back, and take an option that the browser can be told.
            match.memory[:], player.seats.chance_rng[0] = memory, stream
            moves.append(rng.choices(range(count), expected[-1])[0])
            match.take(moves[-1])
        found = replayed(page, "chances", rules, extras, seed, moves)
        assert found == [pytest.approx(it, abs=1e-4) for it in expected]
        spread = max([spread, *(max(it) - min(it) for it in expected)])
    return spread


@pytest.mark.slow
@pytest.mark.parametrize(
    "file", [*EXAMPLES, *LARGE_EXAMPLES], ids=lambda it: f"{it.parent.name} {it.stem}"
)
def test_the_learner_has_the_same_chances(page, file):
    games = 1 if file in LARGE_EXAMPLES else 4
    assert assert_same_chances(page, specs_in(file, "game")[-1], games, 60) > 0.1


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
def test_so_it_does_with_secrets_order_and_marks(page, designer, case):
    writer = CardWriter(case, 2 + case % 3 // 2, 12) if case % 2 else SecretWriter(case)
    (spec,) = specs_in(designer.write(writer.design()), "game")
    assert_same_chances(page, spec, 6, 30)


def assert_same_boards(page, rules, games):
    """Gives the effects that fired."""
    game, board, history = (
        Territory(rules),
        blank(BoardState),
        blanks(Position, 5 * rules.most_lines + 1),
    )
    line_ups, deals, expected, fired = (
        list(product(["greedy", "chains"], repeat=rules.seats)),
        [],
        [],
        set(),
    )
    for seed in range(games):
        deals.append([seed, line_up := line_ups[seed % len(line_ups)]])
        (result,) = game._play([line_up], np.array([seed], np.uint64), board, history)[0]
        played, present = (
            history[: result["lines"] + 1],
            np.flatnonzero(board.terrain[: board.squares] != NOTHING),
        )
        by_seat = [played[it][:, : rules.seats] for it in ("score", "extra", "skips")]
        squares = np.stack(
            [played[it][:, present] for it in ("owner", "power", "state", "timer")], 2
        )
        columns = [
            played["mover"][:, None],
            *by_seat,
            played["drawn_by"][:, : board.lines],
            squares.reshape(len(played), -1),
        ]
        expected.append([checksum(np.hstack(columns)), max(int(result["winner"]), -1)])
        fired.update(played["event_effect"][played["events"] > 0, 0].tolist())
    assert replayed(page, "boards", as_data(rules), deals) == expected
    return fired


def test_a_thousand_games_of_each_example_of_dots_and_squares(page):
    frontier, island, *_, classic = specs_in(ROOT / "designs/dots-and-squares.toml", "territory")
    for rules in (frontier.rules(), island.rules(), classic.rules()):
        assert len(assert_same_boards(page, rules, GAMES)) == sum(
            len(it.effects) for it in rules.power_ups
        )


def test_dots_and_squares_with_any_rules(page):
    rng = random.Random(1)
    for number in range(5 * CASES):
        rules = any_rules(rng)
        first, *others = rules.power_ups
        first = replace(first, at=((0, 1),), is_left_out=number % 3 == 0)
        assert_same_boards(
            page, replace(rules, power_ups=(first, *others), chance=Fraction(number % 5, 4)), 8
        )
