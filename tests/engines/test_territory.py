"""The compiled game, held against scripted positions, a plain engine and brute force."""

import random
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import get_args

import numpy as np
import pytest

from balancebook.engines.arena.arena import Arena
from balancebook.engines.arena.game import CAPPED
from balancebook.engines.budget import Budget
from balancebook.engines.jit.compiler import entry
from balancebook.engines.jit.records import blank
from balancebook.engines.territory import records, solver
from balancebook.engines.territory.board_setup import set_up
from balancebook.engines.territory.bots.search import search_line
from balancebook.engines.territory.game import Territory
from balancebook.engines.territory.packing import pack_rules, scale_of
from balancebook.engines.territory.rules import (
    GAP,
    PLAIN,
    Effect,
    EffectAction,
    EffectTarget,
    PowerUp,
    Rules,
    Terrain,
    TerritoryBot,
)
from balancebook.engines.territory.simulation import working_memory
from balancebook.engines.territory.turns import draw_line
from balancebook.engines.trials import Trials
from support.plain_territory import PlainGame, best_lead, sides_of
from support.territory_rules import any_rules

START, ASK = -1, -2


@entry
def drive(rules, board, game, line, scratch, copies, table):
    if line == START:
        set_up(rules, board, game)
    elif line == ASK:
        return search_line(rules, board, game, scratch, copies, table)
    else:
        draw_line(rules, board, game, line)
    return 0


def recorded(rules, line_up, seed, deal=0, most_positions=200):
    (deal_seed,) = Arena(Trials(1, seed, "")).seeds(slice(deal, deal + 1))
    return Territory(rules).record(line_up, deal_seed, most_positions)


def number_of(line, board):
    way, row, column = line
    columns = int(board.columns)
    if way == "across":
        return row * columns + column
    return int(board.squares) + columns + row * (columns + 1) + column


def plain_copy(rules, board, game):
    squares = {
        divmod(n, int(board.columns)): n for n in range(board.squares) if board.terrain[n] != GAP
    }
    worth = {square: rules.worth(board.terrain[n]) for square, n in squares.items()}
    tokens = {s: rules.power_ups[game.power[n]] for s, n in squares.items() if game.power[n] >= 0}
    return PlainGame(rules, worth, tokens, int(game.rng[0]), Fraction(1, scale_of(rules)))


def assert_alike(plain, board, game):
    seats, columns = plain.rules.seats, int(board.columns)
    drawn = {number_of(line, board): who for line, (who, _, _) in plain.drawn.items()}
    assert {
        n: who for n, who in enumerate(game.drawn_by[: board.lines].tolist()) if who >= 0
    } == drawn
    owners = game.owner[: board.squares].tolist()
    assert {divmod(n, columns): who for n, who in enumerate(owners) if who >= 0} == {
        s: it[0] for s, it in plain.owned.items()
    }
    assert {divmod(n, columns) for n in range(board.squares) if game.power[n] >= 0} == set(
        plain.tokens
    )
    assert [n * plain.step for n in game.score[:seats].tolist()] == plain.scores
    assert (game.mover, game.turns) == (plain.mover, plain.turn)
    assert (game.extra[:seats].tolist(), game.skips[:seats].tolist()) == (
        plain.extra,
        plain.skips,
    )


class Table:
    """Both engines, driven line by line."""

    def __init__(self, rules, rng=0):
        self.packed = pack_rules(rules)
        self.board, self.game = blank(records.BoardState), blank(records.Position)
        self.memory = working_memory(self.packed)
        self.drive(START)
        self.game.rng[0] = self.memory[0].rng[0] = rng
        self.plain = plain_copy(rules, self.board, self.game)

    def drive(self, line):
        return drive(self.packed, self.board, self.game, line, *self.memory)

    def draw(self, *lines):
        for line in lines:
            self.drive(number_of(line, self.board))
            self.plain.draw(line)
            assert_alike(self.plain, self.board, self.game)
        return self

    def close(self, square):
        return self.draw(*[line for line in sides_of(square) if line not in self.plain.drawn])

    def pass_turns(self, count):
        """Along the bottom edge, where a line touches nothing that matters."""
        edge = [("across", 4, column) for column in range(8)]
        return self.draw(*[line for line in edge if line not in self.plain.drawn][:count])

    @property
    def scores(self):
        return self.game.score[:3].tolist()

    def owner(self, square):
        return self.game.owner[square[0] * 8 + square[1]]


def scripted(does, amount=1, affects="capturer", at_random=False, rng=0, others=(), **timing):
    """Seats 0, 1 and 2 own (0, 0), (0, 2) and (0, 4), worth 10 each. Then seat 2 takes (0, 1).

    Two lines lie loose on row 2: seat 0's, and then seat 1's.
    """
    effects = (Effect(does, affects, Fraction(amount), at_random), *others)
    power_up = PowerUp("it", effects, at=((0, 1),), **timing)
    layout = ((0,) * 8,) * 4
    rules = Rules(
        (4,),
        (8,),
        layout,
        terrains=(Terrain("land", Fraction(10), 1),),
        must_capture=False,
        seats=3,
        power_ups=(power_up,),
    )
    table = Table(rules, rng).close((0, 0))
    table.draw(("across", 3, 7)).close((0, 2)).draw(("across", 3, 6)).close((0, 4))
    table.draw(("across", 0, 1), ("across", 2, 0), ("across", 2, 2))
    assert (table.scores, table.game.mover) == ([10, 10, 10], 2)
    return table.close((0, 1))


@pytest.mark.parametrize(
    ("does", "amount", "affects", "scores"),
    [
        ("add", 3, "capturer", [10, 10, 23]),
        ("add", 3, "opponents", [13, 13, 20]),
        ("add", 3, "everyone", [13, 13, 23]),
        ("subtract", 15, "neighbours", [-5, -5, 20]),
        ("multiply", "1.55", "everyone", [15, 15, 31]),
        ("divide", 3, "everyone", [3, 3, 6]),
        ("give_squares", 1, "capturer", [10, 0, 30]),
        ("give_squares", 9, "capturer", [0, 0, 40]),
        ("remove_squares", 1, "capturer", [10, 10, 10]),
        ("remove_squares", 2, "opponents", [0, 0, 20]),
        ("clear", 0, "everyone", [10, 10, 10]),
        ("clear", 1, "everyone", [0, 0, 10]),
        ("clear", 3, "opponents", [0, 0, 20]),
        ("clear", 3, "capturer", [10, 10, 0]),
    ],
)
def test_each_target_and_effect_on_the_scores(does, amount, affects, scores):
    assert scripted(does, amount, affects).scores == scores


def test_neighbours_are_only_those_beside_it():
    table = scripted("add", 1, "neighbours", when="countdown", countdown=1)
    assert table.pass_turns(1).scores == [11, 11, 20]


def test_a_removed_square_stays_closed_and_a_cleared_one_opens():
    removed, cleared = scripted("remove_squares"), scripted("clear", 0, "everyone")
    assert (removed.owner((0, 1)), removed.game.sides[1]) == (-1, 4)
    # Its neighbours still stand, and keep the two sides that they share with it.
    assert (cleared.owner((0, 1)), cleared.game.sides[1]) == (-1, 2)


def movers(table, lines):
    return [int(table.pass_turns(1).game.mover) for _ in range(lines)]


def test_turns_given_and_cost():
    assert movers(scripted("give_turns", 2), 5) == [2, 2, 0, 1, 2]
    assert movers(scripted("give_turns", 1, "opponents"), 6) == [0, 0, 1, 1, 2, 0]
    assert movers(scripted("cost_turns"), 5) == [0, 1, 0, 1, 2]
    assert movers(scripted("cost_turns", 2, "opponents"), 3) == [2, 2, 0]
    assert movers(scripted("cost_turns", 3, "everyone"), 3) == [0, 1, 2]


def test_undo_takes_the_latest_loose_lines_or_any():
    def gone(table):
        return set(scripted("add").plain.drawn) - set(table.plain.drawn)

    loose = {("across", 3, 7), ("across", 3, 6), ("across", 2, 0), ("across", 2, 2)}
    assert gone(scripted("undo", 1, "everyone")) == {("across", 2, 2)}
    assert gone(scripted("undo", 99, "everyone")) == loose
    assert gone(scripted("undo", 99, "capturer")) == set()
    assert {gone(scripted("undo", 1, "everyone", True, rng)).pop() for rng in range(25)} == loose


def test_one_of_several_effects():
    others = (Effect("subtract"), Effect("multiply", amount=Fraction(2)))
    assert {scripted("add", rng=rng, others=others).scores[2] for rng in range(20)} == {
        21,
        19,
        40,
    }


def scores_by_turn(table, turns):
    return [table.scores[2]] + [table.pass_turns(1).scores[2] for _ in range(turns)]


def test_each_timing():
    assert scores_by_turn(scripted("add"), 3) == [21, 21, 21, 21]
    assert scores_by_turn(scripted("add", when="countdown", countdown=2), 5) == [
        20,
        20,
        21,
        21,
        21,
        21,
    ]
    assert scores_by_turn(scripted("add", when="held"), 6) == [20, 20, 20, 21, 21, 21, 22]
    assert scores_by_turn(scripted("add", when="held", lasts=1), 6) == [20, 20, 20, 21, 21, 21, 21]
    # The capture comes in the fifteenth turn.
    assert scripted("add", vanishes_after=14).scores[2] == 20
    assert scripted("add", vanishes_after=15).scores[2] == 21


def test_a_permanent_one_fires_again_and_a_single_use_one_does_not():
    once, permanent = (
        scripted("clear", 0, "everyone", permanent=it).close((0, 1)) for it in (False, True)
    )
    assert (once.owner((0, 1)), permanent.owner((0, 1))) == (0, -1)


def test_a_held_one_stops_with_its_square():
    table = scripted("remove_squares", when="held", permanent=True)
    assert scores_by_turn(table, 7) == [20, 20, 20, 10, 10, 10, 10, 10]


def test_an_oil_well_adds_one_line_to_every_turn():
    assert movers(scripted("give_turns", when="held", permanent=True), 8) == [
        0,
        1,
        2,
        2,
        0,
        1,
        2,
        2,
    ]


def test_agrees_move_for_move_with_the_plain_engine():
    rng, fired, capped = random.Random(1), set(), 0
    for number in range(300):
        rules = any_rules(rng)
        line_up = rng.choices(get_args(TerritoryBot), k=rules.seats)
        board, history = recorded(rules, line_up, seed=number)
        plain = plain_copy(rules, board, history[0])
        for before, game in pairwise(history):
            assert not plain.is_over()
            (line,) = [it for it in plain.legal() if number_of(it, board) == game.last_line]
            plain.draw(line)
            assert_alike(plain, board, game)
            slots = game.event_effect[: game.events].tolist()
            fired |= {
                (it.does, it.affects)
                for it in (rules.power_ups[n // 12].effects[n % 12] for n in slots)
            }
            assert game.moves == before.moves + 1
        assert plain.is_over()
        capped += not plain.is_finished()
    assert len(fired) == len(get_args(EffectAction)) * len(get_args(EffectTarget))
    assert capped


@pytest.mark.parametrize("bot", get_args(TerritoryBot))
def test_moving_a_hidden_power_up_changes_no_move_until_one_is_revealed(bot):
    def lines_until_revealed(spot, hidden, number):
        jackpot = PowerUp(
            "jackpot", (Effect("add", amount=Fraction(50)),), hidden=hidden, at=(spot,)
        )
        gamble = PowerUp("gamble", (Effect("divide"), Effect("clear")), at=((1, 1),) * (number % 2))
        rules = Rules((3,), (3,), must_capture=False, power_ups=(jackpot, gamble), budget=5_000)
        history = recorded(rules, [bot, bot], seed=number)[1]
        revealed = next(n for n, game in enumerate(history) if game.first_holder[0] >= 0)
        return [game.last_line for game in history[: revealed + 1]]

    def differs(hidden, number):
        one, other = (lines_until_revealed(spot, hidden, number) for spot in ((0, 0), (2, 1)))
        return any(a != b for a, b in zip(one, other, strict=False))

    assert not any(differs(True, number) for number in range(40))
    # The check can fail: a bot that weighs power-ups does play otherwise when it sees them.
    assert any(differs(False, number) for number in range(40)) == (bot == "search")


def results_of(rules, line_ups, boards):
    return np.concatenate(
        list(Arena(Trials(boards, 0, "")).play(Territory(rules), line_ups, boards))
    )


def test_permanent_dynamite_ends_at_the_cap():
    dynamite = PowerUp("dynamite", (Effect("clear", "everyone"),), permanent=True, at=((0, 0),))
    results = results_of(Rules((2,), (2,), power_ups=(dynamite,)), [["search", "random"]], 20)
    assert (set(results["winner"].flat), set(results["lines"].flat)) == ({CAPPED}, {60})


def boards_of(rules, count=400):
    games = (recorded(rules, ["random"] * 2, 0, deal, 1) for deal in range(count))
    return [
        (board.terrain[: board.squares], history[0].power[: board.squares])
        for board, history in games
    ]


@pytest.mark.parametrize(
    ("chance", "holes", "density", "rich"),
    [(0, 0, 0, 0), ("1/4", 2, 0.1, 0.125), ("1/2", 4, 0.2, 0.25), (1, 8, 0.4, 0.25)],
)
def test_the_slider_scales_what_is_random(chance, holes, density, rich):
    terrains = (Terrain("poor", Fraction(1), 3), Terrain("rich", Fraction(5), 1))
    power_ups = tuple(
        PowerUp(str(weight), (Effect("add"),), weight=Fraction(weight)) for weight in (1, 4)
    )
    rules = Rules(
        (4,),
        (5,),
        (),
        Fraction(1, 5),
        terrains,
        power_ups=power_ups,
        density=Fraction(1, 5),
        chance=Fraction(chance),
    )
    terrain, power = (np.array(it) for it in zip(*boards_of(rules), strict=True))
    assert set((terrain == GAP).sum(1)) == {holes}
    assert np.ptp((terrain == GAP).mean(0)) < 0.13
    assert (terrain[terrain != GAP] == 1).mean() == pytest.approx(rich, abs=0.02)
    assert [(power[terrain != GAP] == n).mean() for n in (0, 1)] == pytest.approx(
        [density / 5, density * 4 / 5], abs=0.02
    )
    assert (power[terrain == GAP] == -1).all()
    assert (terrain == PLAIN).all() == (rules.random_elements() == []) == (chance == 0)
    sizes = {len(terrain) for terrain, _ in boards_of(replace(rules, rows=(3, 4, 5)), 60)}
    assert sizes == ({15, 20, 25} if chance else {20})


def test_leaving_a_power_up_out_moves_nothing_else():
    rules = any_rules(random.Random(3))
    idle = replace(rules, power_ups=tuple(replace(it, is_left_out=True) for it in rules.power_ups))
    assert str(boards_of(rules, 30)) == str(boards_of(idle, 30))
    games = [
        results_of(it, [["search"] * rules.seats], 30)
        for it in (idle, replace(rules, power_ups=()))
    ]
    assert (games[0]["score"] == games[1]["score"]).all()


@pytest.mark.parametrize("must_capture", [False, True])
@pytest.mark.parametrize(
    "power_up",
    [
        PowerUp("bonus", (Effect("add", amount=Fraction(5, 2)),)),
        PowerUp("gift", (Effect("add", "opponents", Fraction(9)),)),
        PowerUp("double", (Effect("multiply", amount=Fraction(3)),)),
        PowerUp("levy", (Effect("subtract", "neighbours", Fraction(4)),)),
        PowerUp("well", (Effect("give_turns"),), "held"),
        PowerUp("rent", (Effect("add"),), "held"),
        PowerUp("fuse", (Effect("cost_turns", "opponents"),), "countdown", countdown=1),
        PowerUp("dynamite", (Effect("clear", "everyone", Fraction(0)),)),
    ],
    ids=lambda power_up: power_up.name,
)
def test_best_play_agrees_with_brute_force(power_up, must_capture):
    terrains = (Terrain("swamp", Fraction(-1), 1), Terrain("hill", Fraction(3), 1))
    rules = Rules(
        (1,),
        (2,),
        ((0, 1),),
        terrains=terrains,
        must_capture=must_capture,
        power_ups=(replace(power_up, at=((0, 0),)),),
    )
    assert solver.perfect_margin(rules, Budget(10**6)) == best_lead(Table(rules).plain, {})


@pytest.mark.parametrize("must_capture", [False, True])
def test_the_search_and_the_table_solve_alike(must_capture):
    rules = Rules(
        (2,),
        (3,),
        ((0, 1, GAP), (1, PLAIN, 0)),
        terrains=(Terrain("a", Fraction(0), 1), Terrain("b", Fraction(3), 1)),
        must_capture=must_capture,
    )
    idle = replace(rules, power_ups=(PowerUp("idle", (Effect("multiply"),), at=((0, 0),)),))
    assert (solver.needs_search(rules), solver.needs_search(idle)) == (False, True)
    assert solver.perfect_margin(idle, Budget(10**6)) == solver.perfect_margin(rules, Budget(0))


@pytest.mark.parametrize("seat", [0, 1])
def test_search_gets_the_solved_margin_against_perfect_play(seat):
    rules = Rules((2,), (3,), must_capture=False, budget=200_000)
    start = Table(rules).plain
    bit = {line: 1 << n for n, line in enumerate(start.lines)}
    needs = {
        it: [sum(bit[side] for side in sides_of(s)) for s in start.beside(line)]
        for line, it in bit.items()
    }

    def after(drawn, line):
        closed = sum((drawn | line) & need == need for need in needs[line])
        return closed + ahead(drawn | line) if closed else -ahead(drawn | line)

    @cache
    def ahead(drawn):
        return max((after(drawn, line) for line in needs if not drawn & line), default=0)

    for rng in range(10):
        table, rng = Table(rules, rng), random.Random(rng)
        while not table.plain.is_over():
            drawn, legal = sum(bit[line] for line in table.plain.drawn), table.plain.legal()
            if table.plain.mover == seat:
                chosen = table.drive(ASK)
                table.draw(*[line for line in legal if number_of(line, table.board) == chosen])
            else:
                table.draw(
                    rng.choice([line for line in legal if after(drawn, bit[line]) == ahead(drawn)])
                )
        assert table.plain.scores[0] - table.plain.scores[1] == ahead(0) == -2


def test_greedy_captures_and_avoids_third_sides_and_only_chains_declines():
    declined = {"greedy": 0, "chains": 0}
    for bot in declined:
        for number in range(10):
            rules = Rules((4,), (4,), must_capture=False)
            board, history = recorded(rules, [bot, bot], seed=number)
            for game, after in pairwise(history):
                sides = np.maximum(game.sides[board.first], game.sides[board.second])
                drawn, offered = (
                    sides[after.last_line],
                    sides[game.open_lines[: game.open]],
                )
                if 3 in offered and drawn != 3:
                    declined[bot] += 1
                    assert after.capturable in (2, 4)
                elif drawn == 2:
                    assert set(offered) == {2}
    assert declined["greedy"] == 0 < declined["chains"]
