"""The games in `examples/`: against OpenSpiel, against their plainer forms, and against their rulebooks."""

import random
import re
import shutil
from collections import Counter
from importlib import import_module

import numpy as np
import pytest

from balancebook.core import words
from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import layout
from balancebook.engines.games.program import registers as r
from support import ROOT, example_file, unavailable
from support.whole_games.small_game import program_of

# OpenSpiel's name, how many of our choices make a move, and how deep to count.
BOARD_GAMES = {
    "four-in-a-row": ("connect_four", 1, 5),
    "hex": ("hex", 1, 2),
    "reversi": ("othello", 1, 6),
    "breakthrough": ("breakthrough", 2, 3),
}


@pytest.fixture(scope="module")
def pyspiel():
    try:
        return import_module("pyspiel")
    except ImportError:
        return unavailable("OpenSpiel is in the `peers` extra")


def match_of(name, seed=0):
    program = program_of(example_file(name))
    return Match(
        Seating(Image(program), [simple_bots(program)["random"]] * program.seats, 10_000), seed
    )


def sequences(match, choices):
    if match.status != r.AT_CHOICE:
        return 0
    count = int(match.memory[r.OPTION_COUNT])
    if choices == 1:
        return count
    saved, found = match.memory[: match.memory[r.OPTIONS] + count].copy(), 0
    for option in range(count):
        match.take(option)
        found += sequences(match, choices - 1)
        match.memory[: len(saved)], match.status = saved, r.AT_CHOICE
        match.events.clear()
    return found


def their_sequences(state, moves):
    actions = state.legal_actions()
    return (
        len(actions)
        if moves == 1
        else sum(their_sequences(state.child(it), moves - 1) for it in actions)
    )


@pytest.mark.parametrize("name", BOARD_GAMES)
def test_the_number_of_move_sequences(pyspiel, name):
    theirs, choices, depth = BOARD_GAMES[name]
    expected = their_sequences(pyspiel.load_game(theirs).new_initial_state(), depth)
    assert sequences(match_of(name), choices * depth) == expected


def choices_for(name, state, action):
    """OpenSpiel numbers rows from the top in Othello, and in Breakthrough the first player starts there."""
    text = state.action_to_string(action)
    if name == "four-in-a-row":
        height = sum(it == action for it in state.history())
        return [f"{'abcdefg'[action]}{height + 1}"]
    if name == "breakthrough":
        return [f"{text[0]}{9 - int(text[1])}", words.label(ord(text[2]) - ord(text[0]))]
    return [] if text == "pass" else [text]


@pytest.mark.parametrize("name", BOARD_GAMES)
def test_whole_games_have_the_same_moves_and_winner(pyspiel, name):
    """Counting sequences seldom reaches an ending."""
    seating = match_of(name).driver.seating
    for seed in range(30):
        state = pyspiel.load_game(BOARD_GAMES[name][0]).new_initial_state()
        match, rng = Match(seating), random.Random(seed)
        while not state.is_terminal():
            moves = [choices_for(name, state, it) for it in state.legal_actions()]
            place = rng.randrange(len(moves))
            for step, choice in enumerate(moves[place]):
                assert match.seat == state.current_player() + 1
                assert set(match.options()) == {
                    it[step] for it in moves if it[:step] == moves[place][:step]
                }
                match.take(match.options().index(choice))
            state.apply_action(state.legal_actions()[place])
        assert match.status == r.OVER
        won = match.ending[layout.SEAT_CELLS + layout.WON :: layout.SEAT_WIDTH][:2]
        assert won.tolist() == [it > 0 for it in state.returns()]


def random_figures(designer, folder, name, figures, *changes):
    shutil.copytree(folder, designer.root / "designs", dirs_exist_ok=True)
    design = (
        (folder / f"{name}.toml")
        .read_text(encoding="utf-8")
        .replace("analysis.game", "analysis.g")
        .partition("[goal")[0]
    )
    design = design.replace('kind = "game"', 'kind = "game"\nbots = ["random"]\ntrials = 8_000')
    return designer.figures(
        design.replace(*changes or ("", "")), *(f"g.{it}" for it in figures), "--jobs=1"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "own", "changes"),
    [
        ("fever", "overrun(bot='random')", ()),
        # Creatures that are alike are one option, where the plainer form has one for each place.
        ("duel", "margin(bot='random')", ("{ hp =", '{ born = "size(grave) + size(front)", hp =')),
        ("shires", "wasted(bot='random')", ()),
        ("gemcutters", "margin(bot='random')", ()),
    ],
)
def test_random_play_is_as_with_lists_and_plain_piles(designer, name, own, changes):
    figures = (
        own,
        "win(bot='random', seat=1)",
        "score(bot='random', seat=2)",
        "game_length(bot='random')",
    )
    new = random_figures(designer, example_file(name).parent, name, figures, *changes)
    old = random_figures(designer, ROOT / "benchmarks/designs", name, figures)
    for one, other in zip(new, old, strict=True):
        noise = np.hypot(*(np.ptp(it["interval"]) / 2 for it in (one, other)))
        assert abs(one["value"] - other["value"]) <= 1.7 * noise, one["expression"]


def positions(name, games):
    """At each choice of some random games: the match, and what each seat's names hold in words."""
    seating = match_of(name).driver.seating
    for seed in range(games):
        match = Match(seating, seed)
        while True:
            yield (
                match,
                {
                    (seat, key): it
                    for seat, key, it in Narrator(match.program).position(match.memory)
                },
            )
            if match.status != r.AT_CHOICE:
                break
            match.take()
        assert match.status == r.OVER


def test_mosaics_keeps_its_hundred_tiles_and_one_colour_to_a_line():
    for match, held in positions("mosaics", 3):
        in_piles = sum(match.memory[it.address] for it in match.program.piles)
        assert in_piles + sum(held[seat, "set"].count(" 1") for seat in (1, 2)) == 100
        for length, colours, copies in re.findall(
            r"(\d): (\D+?)(?: ×(\d))?(?:;|$)", held[1, "lines"]
        ):
            assert " " not in colours
            assert int(copies or 1) <= int(length)


def test_homesteads_ends_at_ten_points_with_no_two_villages_side_by_side():
    for match, held in positions("homesteads", 2):
        if match.status == r.OVER:
            assert (
                10
                <= match.ending[layout.SEAT_CELLS + layout.SCORE :: layout.SEAT_WIDTH][:3].max()
                <= 12
            )
            tokens = Counter(it.count(",") + 1 for it in held[0, "token"].split("; "))
            assert tokens == {1: 2, 2: 8}
            north, others = (
                set(re.findall(rf"(\w\d) {it} corner", held[0, "settler"])) for it in ("N", "N[EW]")
            )
            assert not north & others


def test_at_the_ford_no_two_units_share_a_hex_and_none_wades_the_river():
    river = {"f1", "f3", "f4", "f6", "f7"}
    for _, held in positions("ford", 3):
        places = re.findall(r"\(at (\w+)", held[1, "army"] + held[2, "army"])
        assert len(set(places)) == len(places) > 0
        assert river.isdisjoint(places)
