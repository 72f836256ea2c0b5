"""`best` on generated games: no reply gains against it, and the order of options changes no figure.

The best replies here share no code with the solver. They are given only its chances.
"""

import os
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import count, product

import numpy as np
import pytest

from balancebook.core.figure import value_of
from balancebook.engines.games.play.naming import option_in_words
from balancebook.engines.games.solving.listing.explorer import GraphLimits
from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design
from support import mostly_slow
from support.whole_games.loop_writer import any_states, as_design
from support.whole_games.secret_writer import SEEN_BY, SecretWriter
from support.whole_games.watched_game import Luck, Plays

CASES = int(os.environ.get("BALANCEBOOK_CASES", 40))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))
SEEDS = mostly_slow(range(FIRST, FIRST + CASES), 12)
FIGURES = frozenset({"win", "draw", "capped", "score", "game_length", "beats", "skill", "picked"})


@pytest.fixture(autouse=True)
def small_games(monkeypatch):
    """A game that cannot be solved then says so quickly."""
    monkeypatch.setattr(GraphLimits, "operations", 30_000_000)


def results_of(designer, design):
    opened = open_design(designer.write(design), None, {})
    assert opened.problems == []
    return Results(opened.analyses["g"].specs[0][1], Context("g", Request(FIGURES)))


def chances_at(best, node):
    graph, program = best.graph, best.graph.image.program
    site = program.sites[int(graph.site[node])]
    edges = range(graph.first_edge[node], graph.first_edge[node + 1])
    return {option_in_words(program, site, graph.value[it]): best.policy[it] for it in edges}


def chances_by_state(best):
    found = {}
    for node in np.flatnonzero(best.graph.actor > 0):
        name = best.graph.image.program.sites[int(best.graph.site[node])].name
        chances = chances_at(best, node)
        assert found.setdefault((int(name[1:]), best.graph.actor[node]), chances) == chances
    return found


def averages(states, chances, endless):
    """The first seat's score from each state, and the chance that play ends."""
    size = len(states)
    steps, paid = np.zeros((size, size)), np.zeros((size, 2))
    for number, state in enumerate(states):
        for taken, outcomes in state.outcomes.items():
            pairs = zip(state.options, taken, strict=True)
            chance = np.prod([chances[number, seat].get(it, 0) for seat, it in pairs])
            for outcome in outcomes:
                if isinstance(outcome, list):
                    paid[number] += np.array([outcome[0], 1]) * chance / len(outcomes)
                else:
                    steps[number, outcome] += chance / len(outcomes)
    for _ in range(26):
        paid, steps = paid + steps @ paid, steps @ steps
    return paid[:, 0] + endless * (1 - paid[:, 1]), paid[:, 1]


def pure_ways(states, seat):
    own = [(n, it.options[seat]) for n, it in enumerate(states) if seat in it.options]
    for options in product(*(it for _, it in own)):
        yield {(n, seat): {option: 1} for (n, _), option in zip(own, options, strict=True)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("players", "together"), [(1, False), (2, False), (2, True)])
def test_with_loops_nobody_gains_by_deviating_from_any_position(designer, seed, players, together):
    states = any_states(seed, players, together)
    results = results_of(designer, as_design(states, players))
    if not results.best:
        # With choices made together, there may be only ever better ways to play.
        assert any(len(it.options) > 1 for it in states), results.league.best
        return
    scores = [
        it[0]
        for one in states
        for all in one.outcomes.values()
        for it in all
        if isinstance(it, list)
    ]
    endless = min([0, *scores]) if players == 1 else 0
    chances = chances_by_state(results.best)
    values, _ = averages(states, chances, endless)
    for seat in range(1, players + 1):
        for way in pure_ways(states, seat):
            gains = (3 - 2 * seat) * (averages(states, chances | way, endless)[0] - values)
            assert gains.max() < 1e-6
    assert results.best.aim_at(0, 1) == pytest.approx(values.mean(), abs=1e-6)


@pytest.mark.slow
def test_nearly_all_the_games_with_loops_are_solved(designer):
    solved = sum(bool(results_of(designer, as_design(any_states(it))).best) for it in range(30))
    assert solved >= 27


@pytest.mark.parametrize("seed", SEEDS)
def test_equal_options_are_settled_as_the_manual_says(designer, seed):
    states = any_states(seed, together=False, loops=False)
    columns, expected = {}, {}  # by state: the value, and what each seat gets against random play
    for number, state in reversed(list(enumerate(states))):
        ((seat, options),) = state.options.items()
        after = {
            option: np.mean(
                [
                    [Fraction(it[0])] * 3 if isinstance(it, list) else columns[it]
                    for it in state.outcomes[(option,)]
                ],
                0,
            )
            for option in options
        }
        kept = options
        for column in (0, seat):
            most = max((3 - 2 * seat) * after[it][column] for it in kept)
            kept = [it for it in kept if (3 - 2 * seat) * after[it][column] == most]
            kept = ["Pass"] if "Pass" in kept else kept
        expected[number, seat] = {it: (it in kept) / len(kept) for it in options}
        columns[number] = np.mean([after[it] for it in kept], 0)
        columns[number][3 - seat] = np.mean([after[it][3 - seat] for it in options])
    assert chances_by_state(results_of(designer, as_design(states)).best) == expected
    # A game that is too large for fractions is settled in floats.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("balancebook.engines.games.solving.exact.POSITIONS", 0)
        assert chances_by_state(results_of(designer, as_design(states)).best) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_secret_a_mistake_is_still_punished(designer, seed):
    """The hidden die changes nothing, so each position that `best` can be led to has its value in the open."""
    states = any_states(seed, loops=False)
    in_the_open = chances_by_state(results_of(designer, as_design(states)).best)
    values, _ = averages(states, in_the_open, 0)
    best = results_of(designer, as_design(states, is_hidden=True)).best
    graph, sites = best.graph, best.graph.image.program.sites
    assert best.is_tree
    assert best.are_ties_settled

    def check(node, seat):
        edges = range(graph.first_edge[node], graph.first_edge[node + 1])
        if graph.actor[node] > 0 and not graph.is_blind[node]:
            number = int(sites[int(graph.site[node])].name[1:])
            assert sure_of(node, seat) == pytest.approx((3 - 2 * seat) * values[number], abs=1e-7)
        for edge in edges:
            if graph.actor[node] != seat or best.policy[edge] > 0:
                check(graph.target[edge], seat)

    def sure_of(node, seat):
        """What the seat gets against the other's best reply."""
        if graph.actor[node] < 0:
            return (3 - 2 * seat) * best.values[node, 0]
        edges = np.arange(graph.first_edge[node], graph.first_edge[node + 1])
        if graph.actor[node] == seat and graph.is_blind[graph.target[edges[0]]]:
            replies = [graph.target[graph.edges_of(graph.target[[it]])] for it in edges]
            table = [[sure_of(cell, seat) for cell in row] for row in replies]
            return (best.policy[edges] @ table).min()
        after = np.array([sure_of(it, seat) for it in graph.target[edges]])
        return best.policy[edges] @ after if graph.actor[node] in (0, seat) else after.min()

    check(0, 1)
    check(0, 2)


def small_secret_game(designer, seed):
    for attempt in count():
        name = f"{seed} {attempt}"
        plays = Plays(designer.write(SecretWriter(name, statements=3).design()), SEEN_BY)
        if every := plays.every(400):
            return name, every
    raise AssertionError


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_with_secrets_nobody_gains_by_deviating(designer, seed):
    name, plays = small_secret_game(designer, seed)
    best = results_of(designer, SecretWriter(name, statements=3).design()).best
    assert best.are_ties_settled
    graph, by_view = best.graph, {}
    # For each seat: what each of its own last choices pays, and the views that follow each.
    paid = {seat: Counter() for seat in (1, 2)}
    followers = {seat: defaultdict(dict) for seat in (1, 2)}
    value = 0
    for steps, ending in plays:
        node, reach, last = 0, {0: 1.0, 1: 1.0, 2: 1.0}, {1: None, 2: None}
        for step in steps:
            if isinstance(step, Luck):
                place = step.place
                reach[0] *= step.chance
            else:
                chances = chances_at(best, node)
                assert by_view.setdefault((step.seat, step.view), chances) == chances
                place = list(chances).index(step.option)
                reach[step.seat] *= chances[step.option]
                followers[step.seat][last[step.seat]][step.view] = step.options
                last[step.seat] = step.view, step.option
            node = graph.target[graph.first_edge[node] + place]
        value += np.prod(list(reach.values())) * ending.leads[0]
        for seat in (1, 2):
            paid[seat][last[seat]] += reach[0] * reach[3 - seat] * ending.leads[seat - 1]

    def most(seat, last):
        return paid[seat][last] + sum(
            max(most(seat, (view, it)) for it in options)
            for view, options in followers[seat][last].items()
        )

    assert (most(1, None), -most(2, None)) == pytest.approx((value, value), abs=1e-8)
    assert best.aim_at(0, 1) == pytest.approx(value, abs=1e-8)


def assert_same_figures(designer, designs):
    found = []
    for design in designs:
        figures = results_of(designer, design).figures()
        cells = {
            (name, place): value_of(cell)
            for name, figure in figures.items()
            for place, cell in figure.cells.items()
        }
        found.append({key: it.number for key, it in cells.items() if it.method != "simulated"})
    assert len(found[0]) > 20
    assert found[1] == pytest.approx(found[0], abs=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
@pytest.mark.parametrize("sort", ["loops", "no loops", "a hidden die"])
def test_the_order_of_options_changes_no_figure(designer, seed, sort):
    states = any_states(seed, loops=sort == "loops")
    designs = [as_design(states, order=it, is_hidden=sort == "a hidden die") for it in (0, 1)]
    assert_same_figures(designer, designs)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_nor_does_the_order_of_hidden_pieces(designer, seed):
    name, _ = small_secret_game(designer, seed)
    designs = [SecretWriter(name, statements=3, order=it).design() for it in (0, 1)]
    assert_same_figures(designer, designs)
