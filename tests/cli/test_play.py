"""`balancebook play`, with bots and with people."""

import io
import re

import pytest

from support.whole_games.designs import example, game


@pytest.fixture
def play(designer, monkeypatch):
    def run(design, *arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return designer.run("play", designer.write(design), *arguments)

    return run


def test_bots_play_a_whole_game_that_its_seed_repeats(play):
    first, again, other = (
        play(example("pig"), "--variant", "short", "--seats", "best,steady", "--seed", n)
        for n in (4, 4, 5)
    )
    assert first.status == 0
    assert first.out == again.out
    assert first.out.splitlines()[1:] != other.out.splitlines()[1:]
    assert first.out.startswith(
        "First to 10, with seed 4: Player 1 is best, Player 2 is steady.\n  Player 1 rolls a"
    )
    assert " wins. Scores: " in first.out.splitlines()[-1]


def test_people_type_options_and_are_asked_again_after_a_slip(play):
    done = play(example("noughts"), "--seats", "person", typed="1\n1\nfour\n4\n2\n5\n3\n")
    assert done.out.count("Type one of these: 2; 3; 4") == 2
    assert "board: 1, 1, 0, 2, 2, 0, 0, 0, 0" in done.out
    assert done.out.endswith("Player 1 wins.\n")


def test_a_label_is_typed_by_name_or_by_place(play):
    rules = 'each player:\n  choose path:\n    "High road": gold = 1\n    "Low road": gold = 2'
    done = play(
        game(rules, "player.gold = 0\nscore = 'gold'"),
        "--seats",
        "person",
        typed="hig road\nHIGH road\n2\n",
    )
    assert "Did you mean High road?" in done.out
    assert done.out.endswith("Player 2 wins. Scores: 1 and 2.\n")


def test_a_group_is_listed_by_its_pieces(play):
    rules = "each player:\n  choose some kept from bag\n  gold = sum(kept)"
    done = play(
        game(rules, "table.bag = { holds = [1, 1, 5] }\nplayer.gold = 0\nscore = 'gold'", 1),
        typed="1 ×2\n",
    )
    assert "nothing; 1; 5; 1 ×2; 1 and 5; 1 ×2 and 5" in done.out
    assert done.out.endswith("Score: 2.\n")


@pytest.mark.parametrize("seed", range(6))
def test_a_person_sees_only_their_own_card(play, seed):
    both = play(example("bluff"), "--seats", "person", "--seed", seed, typed="Check\n\nCheck\n").out
    own, other = re.findall(r"hand: ([A-Z]\w+)", both)
    seen = play(example("bluff"), "--seed", seed, typed="Check\nFold\n").out
    assert own in seen
    assert other not in seen
    assert "hand: 1 unseen piece" in seen


def test_two_people_with_secrets_pass_the_keyboard(play):
    done = play(example("bluff"), "--seats", "person,person", "--seed", 1, typed="Check\n\nCheck\n")
    first, second = done.out.split("Pass the keyboard to Player 2")
    assert re.search(r"\[Player 2\].*hand: 1 unseen piece", first)
    assert re.search(r"\[Player 1\].*hand: 1 unseen piece", second)


def test_the_end_of_input_ends_the_game(play):
    done = play(example("noughts"))
    assert (done.status, done.out.splitlines()[-1]) == (0, "The game was left unfinished.")


def test_a_case_of_a_sweep_is_picked_by_set(play):
    done = play(example("draft"), "--seats", "random", "--set", "seats=4", "--set", "rounds=1")
    assert done.out.startswith("A draft (seats = 4)")
    assert done.out.count("Player 4 takes") == 8


@pytest.mark.parametrize(
    ("design", "arguments", "said"),
    [
        (example("pig"), ["--seats", "stedy"], "--seats: there is no bot `stedy`; did you mean `steady`?"),
        (example("pig"), ["--seats", "random,random,random"], "the game has 2 seats"),
        (example("pig"), ["pug"], "there is no game `pug`; did you mean `pig`?"),
        (example("draft"), ["--seats", "best"], "`best` cannot play: the game is too large"),
        (example("draft"), ["--set", "seats=9"], "the sweep has no case seats = 9"),
        ("[analysis.a]\nkind = 'odds'\nask.x = 'roll(d6)'", [], "there is no whole game to play"),
        (game("end") + game("end").replace("analysis.g", "analysis.h"), [], "name one after the file: `g`, `h`"),
        (game("each player:\n  gold = 1 / 2", "player.gold = 0"), ["--seats", "random"], "game.toml:9: analysis.g.rules: in `gold = 1 / 2`"),
    ],
)  # fmt: skip
def test_what_cannot_be_played_is_refused(play, design, arguments, said):
    done = play(design, *arguments)
    assert done.status == 2
    assert said in done.err


def test_the_command_in_a_faults_message_shows_that_game(designer, play):
    design = game(
        "take turns:\n  choose step from 1..2\n  gold += step\n  if gold > 40: gold = gold / 7",
        "player.gold = 0",
    )
    (error,) = designer.errors(design)
    done = play(design, *error.split("`")[-2].split())
    assert done.status == 2
    assert error.split("… ")[1].split(" To see")[0] in done.err
    assert done.out.count("turn.") > 40


def test_the_number_of_cores_changes_no_game(play):
    arguments = (example("pig"), "--variant", "short", "--seats", "random", "--seed", 4)
    one, two = (play(*arguments, "--jobs", jobs) for jobs in (1, 2))
    assert (one.status, one.out) == (0, two.out)
