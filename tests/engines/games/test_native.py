"""Native code gives what the interpreter gives: the same moves, log, faults and count of work."""

import os

import numpy as np
import pytest

from balancebook.engines.games import limits
from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine import native
from balancebook.engines.games.machine.control import INTERPRETED
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.driver import STATUS
from balancebook.engines.games.play.seating import Driver, Seating
from balancebook.engines.games.program import registers as r
from support import ROOT, example_file
from support.whole_games.card_table import CardWriter
from support.whole_games.designs import GAMES, game, many_cards
from support.whole_games.game_writer import GameWriter
from support.whole_games.small_game import program_of

CASES = int(os.environ.get("BALANCEBOOK_CASES", 16))


def record_of(image, games, move_cap=80):
    """All that can be seen of some games, with each bot, and with a log and without."""
    found = []
    for bot in simple_bots(image.program).values():
        for events in (0, 100_000):
            driver = Driver(Seating(image, [bot] * image.program.seats, move_cap), events)
            for seed in range(games):
                (row,) = driver.play(np.array([seed], np.uint64), lengths=[-1 if seed % 4 else 3])
                m = driver.machine.memory
                state = m[image.program.declared[0] : m[r.STACK]]
                registers = m[[r.PC, r.WORK, r.FAULT, r.DETAIL, r.STATEMENTS, r.STACK_TOP]]
                ending = row if row[STATUS] != r.FAULTED else row[STATUS:]
                seen = ending, registers, state, driver.machine.take_events()
                found.append([it.tolist() for it in seen])
    return found


def assert_same(program, games, warm_up=None):
    image = Image(program)
    image.native.count = lambda operations: None
    expected = record_of(image, games)
    if warm_up:
        image = Image(program)
        record_of(image, warm_up, move_cap=2)
    image.native.compile()
    assert (image.code["tier"] > INTERPRETED).any()
    assert record_of(image, games) == expected
    return expected


@pytest.mark.slow
@pytest.mark.parametrize("case", range(CASES))
def test_generated_rules(designer, case):
    """In half of them most of the code has not run when it is compiled, so the two keep taking turns."""
    assert_same(program_of(designer.write(GameWriter(case).design())), 8, warm_up=case % 2)


@pytest.mark.parametrize("case", range(CASES // 2))
def test_generated_rules_with_order_and_marks(designer, case):
    assert_same(program_of(designer.write(CardWriter(case, 2, 12).design())), 8, warm_up=case % 2)


@pytest.mark.parametrize("name", ["duel", "fever", "ford", "hex"])
def test_the_larger_examples(name):
    assert_same(program_of(example_file(name)), 2)


@pytest.mark.parametrize("file", [GAMES / "pig.toml", GAMES / "deck-builder.toml", ROOT / "examples/draft.toml"], ids=lambda it: it.stem)  # fmt: skip
def test_the_examples(file):
    assert_same(program_of(file), 8)


def test_many_kinds_of_card(designer):
    assert_same(program_of(designer.write(many_cards(200))), 4)


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        ("repeat: pot = pot * 3 + 1", r.TOO_LARGE),
        ("pot = -1\nrepeat: pot = pot + pot", r.TOO_LARGE),
        ("pot = 2 ^ 40 + roll(d2)\npot = pot * pot", r.TOO_LARGE),
        ("repeat: pot = (pot - 7) // 2 % -5", r.ENDLESS),
        ("rule again(): again()\nagain()", r.TOO_DEEP),
        (f"as seat(1): choose n from 0..{limits.OPTIONS} + pot", r.TOO_MANY_OPTIONS),
    ],
)
def test_a_fault_comes_at_the_same_instruction(designer, rules, fault):
    program = program_of(designer.write(game(rules, "table.pot = 0", 1)))
    assert {registers[2] for _, registers, *_ in assert_same(program, 1)} == {fault}


def test_only_work_that_repays_it_is_compiled(monkeypatch):
    image = Image(program_of(GAMES / "pig.toml"))
    driver = Driver(Seating(image, [simple_bots(image.program)["random"]] * 2, 10_000))
    driver.play(np.arange(100, dtype=np.uint64))
    assert image.code["tier"].max() == INTERPRETED
    driver.play(np.arange(2 * native._OPERATIONS_TO_BEGIN * 100 // driver.work, dtype=np.uint64))
    assert image.code["tier"].max() > INTERPRETED
