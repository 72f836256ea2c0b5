"""Worker placement against a search with no short cuts."""

from fractions import Fraction
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balancebook.engines.matrix import zero_sum
from balancebook.engines.matrix.game import expected, in_whole_numbers
from balancebook.engines.placement import lookahead
from balancebook.engines.placement.lookahead import Lookahead, PlacementBoard
from balancebook.engines.placement.plans import plan_table
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design

BONUSES = [None, lambda held: Fraction(4 * min(held)), lambda held: Fraction(held[0] ** 2, 2) - 1]


@st.composite
def boards(draw, most_spaces=5):
    count = draw(st.integers(1, most_spaces))
    gives = draw(st.tuples(*[st.tuples(st.integers(-1, 2), st.integers(0, 2))] * count))
    slots = draw(st.tuples(*[st.sampled_from([1, 1, 1, 2, 0])] * count).filter(any))
    return PlacementBoard(
        gives, slots, (Fraction(1), Fraction(3, 2)), draw(st.sampled_from(BONUSES))
    )


def scores(board, players, turns, line):
    def score(player):
        taken = [
            board.gives[space] for who, space in zip(turns, line, strict=True) if who == player
        ]
        held = tuple(sum(gives[r] for gives in taken) for r in (0, 1))
        return held[0] + held[1] * Fraction(3, 2) + (board.bonus(held) if board.bonus else 0)

    return tuple(map(score, range(players)))


def brute_force(board, players, turns, line=()):
    if len(line) == len(turns):
        return line, scores(board, players, turns, line)
    free = [space for space, slots in enumerate(board.slots) if line.count(space) < slots]
    plays = [brute_force(board, players, turns, (*line, space)) for space in free]
    return max(plays, key=lambda play: play[1][turns[len(line)]])


@settings(max_examples=250)
@given(
    boards(), st.sampled_from([(2, 1), (2, 2), (2, 3), (3, 2), (5, 1)]), st.booleans(), st.data()
)
def test_the_line_and_points_equal_brute_force(board, table, snake, data):
    players, workers = table
    turns = board.turns(players, workers, snake)
    lookahead = Lookahead(board, players, turns)
    first = data.draw(st.sampled_from([space for space, slots in enumerate(board.slots) if slots]))
    for opening in ((), (first,)):
        play = lookahead.play(opening)
        assert (play.line, play.points) == brute_force(board, players, turns, opening)
        assert lookahead.play(opening, any_line=True).points == play.points


@settings(max_examples=100)
@given(boards(most_spaces=4), st.integers(1, 3), st.booleans())
def test_the_plan_matrix_holds_what_every_full_order_would(board, workers, snake):
    turns = board.turns(2, workers, snake)

    def lead(*plans):
        line = []
        for player in turns:
            line.append(next(s for s in plans[player] if line.count(s) < board.slots[s]))
        first, second = scores(board, 2, turns, line)
        return Fraction(first - second)

    def value(table):
        return expected(table, zero_sum.solve(in_whole_numbers(table), survey=False).chosen)

    table, orders = plan_table(board, turns), list(permutations(range(len(board.slots))))
    assert table.leads == [[lead(a, b) for b in table.plans[1]] for a in table.plans[0]]
    full = [[lead(a, b) for b in orders] for a in orders]
    assert len(table.leads) == len({tuple(row) for row in full})
    assert value(table.leads) == value(full)
    if not board.bonus:
        first, second = Lookahead(board, 2, turns).play().points
        assert value(full) == first - second


def design(worths, players=2, workers=1, extra=""):
    spaces = ", ".join(f'{{ name = "S{n}", gives.gold = {w} }}' for n, w in enumerate(worths))
    return f"""[analysis.p]
kind = "placement"
players = {list("ABCDE"[:players])}
workers = {workers}
resources.gold = 1
spaces = [{spaces}]
{extra}"""


def test_four_players_with_three_workers_on_twelve_spaces(designer):
    analysis = open_design(designer.write(design(range(1, 13), 4, 3)), None, {}).analyses["p"]
    report = analysis.kind.report(analysis.specs[0][1], Context("p", Request(page=True)))
    assert [cell.number for cell in report.figures["points"].cells.values()] == [24, 21, 18, 15]
    assert len(report.sections[-1].exhibits[-1].rows) == 12 * 11


@pytest.mark.parametrize(
    ("worths", "workers", "said"),
    [
        ([4, 3, 2, 1], 2, "To level the seats, give B 2 points."),
        ([4, 3, 2, 1], 2, "Snake order would narrow the gap between the seats from 2 to 0 points."),
        ([2, 1, 2], 1, "With best play nobody takes S1."),
        ([1, 1], 2, "leaves 2 workers with nowhere to go"),
    ],
)
def test_findings(designer, worths, workers, said):
    assert said in designer.findings(design(worths, workers=workers))


def test_a_level_board_has_no_findings(designer):
    assert designer.findings(design([4, 3, 2, 1], workers=2, extra='order = "snake"')) == ""


@pytest.mark.parametrize(
    ("right", "wrong", "place", "message"),
    [
        ("gives.gold = 2", "gives.glod = 2", "6: analysis.p.spaces[2].gives.glod", "mean `gold`?"),
        ('"S1"', '"S0"', "6: analysis.p.spaces[2].name", "listed twice"),
        ("gives.gold = 2", "give.gold = 2", "6: analysis.p.spaces[2].give", "mean `gives`?"),
        ("'A', 'B'", "'A'", "3: analysis.p.players", "at least 2"),
        ('"gold"', '"glod"', "7: analysis.p.bonus", "did you mean `gold`?"),
        (
            '"gold"',
            '"1 / (gold - 2)"',
            "7: analysis.p.bonus",
            "division by zero in `1 / (gold - 2)` (when gold=2)",
        ),
    ],
)
def test_errors(designer, right, wrong, place, message):
    (error,) = designer.errors(design([1, 2], extra='bonus = "gold"').replace(right, wrong))
    assert error.startswith(f"designs/game.toml:{place}: ")
    assert message in error


def test_the_limit_with_a_bonus_is_named(designer, monkeypatch):
    monkeypatch.setattr(lookahead, "MOVES", 100)
    (error,) = designer.errors(design(range(9), 3, 3, 'bonus = "gold^2"'))
    assert "too much to look ahead through: the limit is" in error
