"""Two histories that look the same to a seat give it the same view, and the same move from every bot."""

import os
from dataclasses import replace

import pytest

from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.narration import Narrator
from balancebook.engines.games.program import registers as r
from support import mostly_slow
from support.whole_games.designs import with_any_weights
from support.whole_games.histories import card_game_with_secrets
from support.whole_games.secret_writer import SEEN_BY, SecretWriter
from support.whole_games.watched_game import Luck, Plays, look_alikes

CASES = int(os.environ.get("BALANCEBOOK_CASES", 40))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))


def after(seating, history):
    match = Match(seating, is_scripted=True)
    for step in history:
        match.take(step.place if isinstance(step, Luck) else match.options().index(step.option))
    assert match.status == r.AT_CHOICE
    return match


def view_and_thoughts(seating, history):
    match = after(seating, history)
    narrator, options = Narrator(match.program, match.seat), match.options()
    view = (
        narrator.lines(match.events),
        list(narrator.position(match.memory)),
        list(narrator.scratch(match.memory, match.site)),
        options,
    )
    made = len(match.driver.moves)
    match.take()
    # All that it worked out must be the same, which is a finer test than the move alone.
    agent = match.driver.agents[seating.bots[0]]
    weighed = edges = []
    if seating.bots[0].name != "random":
        state = (agent.helpers[0] if agent.helpers else agent.choose).state
        ratings = state.ratings[: state.nodes[0].count]
        weighed = int(state.nodes[0].hashed), ratings[["utility", "chance", "hashed"]].tolist()
    if seating.bots[0].name == "search":
        state = agent.choose.state
        edges = state.edges[: state.counters[0].edges].tolist()
        edges += state.candidates[state.candidates["visits"] > 0].tolist()
    return view, options[match.driver.moves[made]], weighed, edges


@pytest.mark.slow
@pytest.mark.parametrize("case", mostly_slow(range(FIRST, FIRST + CASES), 16))
def test_a_seat_learns_nothing_that_it_did_not_see(designer, case):
    text = SecretWriter(case, players=3 if case % 4 == 0 else 2).design()
    plays = Plays(designer.write(text), SEEN_BY)
    _, simulator = with_any_weights(plays.spec.program)
    for one, other in look_alikes(plays.some(60), 25):
        for bot in ("learner", "search", "plain search", "random"):
            seating = simulator.seating([bot] * plays.spec.players)
            assert view_and_thoughts(seating, one) == view_and_thoughts(seating, other), text


@pytest.mark.slow
@pytest.mark.parametrize("case", mostly_slow(range(FIRST, FIRST + CASES), 12))
def test_nor_does_it_learn_an_order_or_a_mark(designer, case):
    text, spec, plays = card_game_with_secrets(designer, case)
    _, simulator = with_any_weights(spec.program)
    for one, other in look_alikes(plays, 25):
        for bot in ("learner", "search"):
            seating = simulator.seating([bot] * spec.players)
            assert view_and_thoughts(seating, one) == view_and_thoughts(seating, other), text


def test_an_eye_that_sees_every_pile_tells_those_histories_apart(designer):
    told_apart = 0
    for case in range(6):
        _, spec, plays = card_game_with_secrets(designer, case)
        program = spec.program
        seating = with_any_weights(program)[1].seating(["random"] * spec.players)
        for pair in look_alikes(plays, 25):
            one, other = (
                list(Narrator(program).position(after(seating, it).memory)) for it in pair
            )
            told_apart += one != other
    assert told_apart > 30


def test_the_generated_games_have_secrets_worth_keeping(designer):
    """Look-alikes stand at different places in the rules, and search looks ahead from some."""
    places = searches = 0
    for case in range(12):
        plays = Plays(designer.write(SecretWriter(case).design()), SEEN_BY)
        seating = with_any_weights(plays.spec.program)[1].seating(["plain search"] * 2)
        for one, other in look_alikes(plays.some(30), 10):
            places += after(seating, one).site is not after(seating, other).site
            searches += bool(view_and_thoughts(seating, one)[-1])
    assert places > 10
    assert searches > 10


def test_a_look_ahead_that_trusts_its_place_in_the_rules_is_caught(designer):
    caught = 0
    for case in range(12):
        plays = Plays(designer.write(SecretWriter(case).design()), SEEN_BY)
        program = plays.spec.program
        sites = {pc: replace(it, allows_look_ahead=True) for pc, it in program.sites.items()}
        seating = with_any_weights(replace(program, sites=sites))[1].seating(["learner"] * 2)
        caught += any(
            view_and_thoughts(seating, one) != view_and_thoughts(seating, other)
            for one, other in look_alikes(plays.some(30), 10)
        )
    assert caught > 3


def test_a_search_that_trusts_its_place_in_the_rules_is_caught(designer):
    caught = 0
    for case in range(12):
        plays = Plays(designer.write(SecretWriter(case).design()), SEEN_BY)
        program = plays.spec.program
        sites = {pc: replace(it, is_in_plain_sight=True) for pc, it in program.sites.items()}
        seating = with_any_weights(replace(program, sites=sites))[1].seating(["search"] * 2)
        caught += any(
            view_and_thoughts(seating, one) != view_and_thoughts(seating, other)
            for one, other in look_alikes(plays.some(30), 10)
        )
    assert caught > 3
