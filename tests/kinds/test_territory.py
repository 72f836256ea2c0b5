"""The `territory` kind, as a designer meets it."""

from operator import sub

import pytest

PLAIN = '[analysis.game]\nkind = "territory"\n'
SMALL = PLAIN + "board = { rows = 2, columns = 2 }\ntrials = 200\n"
LAND = """
[components.land]
pieces = [{ name = "Hill", symbol = "é", value = 9 }, { name = "Bog", symbol = 0, value = 0, count = 2 }]
"""


def test_each_bot_beats_the_one_before_it(designer):
    design = (
        PLAIN
        + 'board = { rows = 5, columns = 5 }\nmust_capture = false\ntrials = 200\nbots = ["random", "greedy", "chains", "search"]'
    )
    steps = [("greedy", "random"), ("chains", "greedy"), ("search", "chains")]
    for figure in designer.figures(
        design, *(f"game.beats(bot='{a}', other='{b}')" for a, b in steps)
    ):
        assert figure["method"] == "simulated"
        assert figure["interval"][0] > 0.5


def test_endings_add_up_and_the_order_of_bots_changes_nothing(designer):
    asked = [
        "sum(game.win(bot='greedy')) + game.draw(bot='greedy')",
        "game.beats(bot='greedy', other='random')",
        "game.beats(bot='random', other='greedy')",
    ]
    for seats in (2, 4):
        found = [
            designer.figures(SMALL + f"seats = {seats}\nbots = {bots}", *asked)
            for bots in (["random", "greedy"], ["greedy", "chains", "random"])
        ]
        assert found[0] == found[1]
        assert found[0][0]["value"] == pytest.approx(1)


def test_on_one_square_the_fourth_line_wins(designer):
    design = PLAIN + "board = { rows = 1, columns = 1 }\nseats = 3\ntrials = 300"
    asked = [
        "game.win(bot='random', seat=1)",
        "game.beats(bot='chains', other='random')",
        "game.skill",
        "game.game_length(bot='chains').max",
        "game.margin(bot='chains')",
        "game.comeback(bot='chains')",
    ]
    assert [it["value"] for it in designer.figures(design, *asked)] == pytest.approx(
        [1, 1 / 3, 0.5, 4, 1, 0]
    )


@pytest.mark.parametrize(
    ("keys", "margin"),
    [
        ("", "-9"),
        ("worth = { least = 1, most = 2.5 }", "-5/2"),
        ('win_by = "squares"', "-1"),
        ('power_ups.prize = { effect = "multiply", at = [1, 2] }', "-18"),
        ('power_ups.prize = { effect = "add", amount = 2, at = [[1, 2]] }', "-11"),
        ('chance = 0\npower_ups.prize = { effect = "add", hidden = true, at = [[1, 2]] }', "-9"),
    ],
)
def test_terrain_and_the_way_to_win_set_the_margin(designer, keys, margin):
    # The second seat takes the one square. Its accent is typed as a character of its own.
    design = PLAIN + f'terrain = "land"\nboard.map = ".e\u0301."\nbots = []\n{keys}' + LAND
    assert designer.exact(design, "game.perfect_margin") == [margin]


def test_the_slider_at_nought_is_the_pure_game(designer):
    design = (
        PLAIN
        + 'board = { rows = "1..3", columns = 2, holes = 0.3 }\nterrain = "land"\nmust_capture = false\nsweep.chance = [0, 0.5]\nchance = "chance"\npower_ups.x.effect = "clear"'
        + LAND
    )
    pure, wild = designer.figures(
        design, "game.perfect_margin(chance=0)", "game.perfect_margin(chance=0.5)"
    )
    assert pure["exact"] == "2"
    assert "the board's size, the holes, the terrain and the power-ups" in wild["reason"]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("board = { rows = 4, columns = 4 }", "40 lines are too many"),
        ("board.map = '#'\nseats = 3", "two seats"),
    ],
)
def test_says_why_a_board_is_not_solved(designer, keys, reason):
    assert reason in designer.figures(PLAIN + keys, "game.perfect_margin")[0]["reason"]


def test_notices_the_cap_an_idle_power_up_and_a_lopsided_seat(designer):
    noticed = designer.findings(
        SMALL
        + 'win_by = "squares"\npower_ups.gold.effect = "add"\npower_ups.bomb = { effect = "clear", permanent = true }'
    )
    assert "Gold does nothing" in noticed
    assert "stopped at the move cap" in noticed
    assert "second seat wins over" in designer.findings(PLAIN + "board.map = '#'")


def test_notices_the_power_up_that_adds_luck(designer):
    design = (
        PLAIN
        + 'board = { rows = 4, columns = 4 }\nmust_capture = false\npower_ups.penny = { effect = "add", amount = 0 }\npower_ups.lottery.one_of = [{ effect = "add", amount = 99 }, { effect = "subtract", amount = 99 }]'
    )
    assert "Lottery adds the most luck" in designer.findings(design)
    skill, without = designer.figures(design, "game.skill", "game.skill_without(power_up='penny')")
    assert skill["value"] == without["value"]


def test_does_not_call_it_luck_when_the_stronger_bot_walks_into_a_trap(designer):
    noticed = designer.findings(
        PLAIN
        + 'board = { rows = 3, columns = 2 }\nmust_capture = false\ntrials = 300\npower_ups.trap = { effect = "subtract", amount = 20, at = [[1, 1], [2, 2], [3, 1]] }'
    )
    assert "greedy bot does better than chains" in noticed
    assert "luck" not in noticed


def test_a_game_that_cannot_finish_is_not_called_a_draw(designer):
    assert "stopped at the move cap" in designer.findings(
        PLAIN + "board.map = '#'\nmove_cap = 3\nbots = []"
    )


def test_margins_claim_no_limit_that_was_not_found(designer):
    most, mean = designer.figures(
        SMALL + 'power_ups.gem.effect = "add"',
        "game.margin(bot='random').max",
        "game.margin(bot='random')",
    )
    assert most["interval"][1] > 1e100
    assert mean["interval"][1] < 5
    # Two million games put this near 306,000, nearly all of it from a few runaway scores.
    design = (
        PLAIN
        + 'board = { rows = 5, columns = 5 }\ndensity = "5%"\nseed = 6\nbots = ["random"]\npower_ups.bank = { effect = "multiply", when = "held" }'
    )
    assert designer.figures(design, "game.margin(bot='random')")[0]["interval"][1] > 306_000


def test_more_trials_narrow_the_skill(designer):
    widths = [
        -sub(*designer.figures(SMALL.replace("200", trials), "game.skill")[0]["interval"])
        for trials in ("2000", "80000")
    ]
    assert widths[1] < 0.6 * widths[0]


def test_a_variants_map_replaces_the_designs_size(designer):
    design = SMALL + "[variant.one]\nanalysis.game.board.map = '#'"
    assert designer.exact(design, "game.perfect_margin", "--variant", "one") == ["-1"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("board.rows = 2", "board.columns: this key is missing"),
        ("board = { rows = 21, columns = 2 }", "the limit is 20"),
        ("board = { rows = 2, columns = 2, holes = 1 }", "the limit is 90%"),
        ("board = { rows = 2, map = '#' }", "a map has its own size"),
        ("board.map = '''\n##\n#\n'''", "row 2 has 1 square, but row 1 has 2"),
        ("board.map = '''\n##\n#x\n'''", ":5: analysis.game.board.map: `x` in row 2 is unknown"),
        ("board.map = '..'", "the map has no squares"),
        ("board.map = '#'\nseats = 5", "the limit is 4"),
        ("board.map = '#'\nbots = ['gredy']", "did you mean `greedy`?"),
        ("board.map = '#'\nwin_by = 'sqares'", "did you mean `squares`?"),
        ("board.map = '#'\nchance = 2", "the limit is 1"),
        ("board.map = '#'\nworth = { least = 3, most = 1 }", "`least` is above `most`"),
        ("board.map = '#'\nmarkers = [{ colour = 'bleu' }]", "did you mean `blue`?"),
        ("board.map = '#'\npower_ups.x = {}", "power_ups.x.effect: this key is missing"),
        ("board.map = '#'\npower_ups.x = { effect = 'divide', amount = 0 }", "divided by 0"),
        ("board.map = '#'\npower_ups.x = { effect = 'undo', amount = 1.5 }", "come whole"),
        (
            "board.map = '#'\npower_ups.x = { effect = 'add', countdown = 2 }",
            'add `when = "countdown"`',
        ),
        (
            "board.map = '#'\npower_ups.x.one_of = [{ effect = 'add' }, { effect = 'add', radius = 1 }]",
            "one_of[2].radius: this key does nothing",
        ),
        (
            "board.map = '#.'\npower_ups.x = { effect = 'add', at = [[1, 2]] }",
            "at[1]: the map has no square at row 1, column 2",
        ),
        ("board.map = '#.'\npower_ups.x = { effect = 'add', at = [[2, 1]] }", "off the board"),
        (
            "board = { rows = 20, columns = 20 }\nbots = ['search']\ntrials = 100000",
            "operations to play these games",
        ),
    ],
)
def test_bad_input(designer, keys, message):
    (error,) = designer.errors(PLAIN + keys)
    assert message in error
