"""How well the learner and the search play: against OpenSpiel's MCTS, a best reply, and each other."""

import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel

from balancebook.core.value import Value
from balancebook.engines.arrays import Array
from balancebook.engines.games.bots.interface import Bot
from balancebook.engines.games.bots.learner.training import in_each_seat
from balancebook.engines.games.bots.search.bot import SearchBot
from balancebook.engines.games.league.league import GameLeague
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program.endings import aim_of
from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.files.project import Project
from balancebook.study.questions import open_design
from balancebook.study.run.cache import Cache
from balancebook.study.run.workers import available_cores
from benchmarks.timing import Result, duration

HERE = Path(__file__).parent
# Each with its name in OpenSpiel, and its settings here.
BOARD_GAMES: dict[str, tuple[str, dict[str, int]]] = {
    "four-in-a-row": ("connect_four", {}),
    "hex": ("hex(board_size=7)", {"side": 7}),
    "reversi": ("othello", {}),
}
# They are set to take less time for a move than the peer does.
SEARCH_BUDGETS = {"four-in-a-row": 1_300, "hex": 400, "reversi": 1_000}
# With the least that the learner must get against the design's `sensible`, or in `fever` as a team.
LARGE_GAMES = {"gemcutters": 0.6, "duel": 0.68, "shires": 0.7, "thorns": 0.3, "fever": 0.45}
SOLVED_GAMES = [
    *(f"tests/games/{it}" for it in ("bluff", "leduc", "noughts", "pig", "hog", "keep-dice")),
    *(f"tests/games/{it}" for it in ("dollar-auction", "vote-market", "learning/counter")),
]
# Slow games are played fewer times.
GAMES_FOR_THE_LEARNER = {"four-in-a-row": 400, "hex": 200, "reversi": 200}
GAMES_FOR_THE_SEARCH = {"four-in-a-row": 200, "hex": 48, "reversi": 32}
GAMES_BETWEEN_THEM = {"gemcutters": 120, "duel": 240, "shires": 150, "thorns": 2_000, "fever": 240}
_WIDEST_INTERVAL = 0.03


def _results(design: Path, settings: dict[str, int] | None = None) -> Results:
    (analysis,) = open_design(design, None, settings or {}).analyses.values()
    spec: Any = analysis.specs[0][1]
    # Learners are kept as `check` keeps them, so that a second run need not train them.
    keep = Cache.of(Project.holding(design)).kept
    return Results(spec, Context(analysis.id, Request(), available_cores(), keep=keep))


def _share(value: Value) -> str:
    low, high = map(float, value.ends)
    return f"{float(value):.1%} ± {100 * (high - low) / 2:.1f}"


def _square(name: str, state: Any, action: int) -> str:
    if name == "four-in-a-row":
        return f"{'abcdefg'[action]}{state.history().count(action) + 1}"
    return str(state.action_to_string(action))


def _one_game(
    name: str, league: GameLeague, bot: Bot, playouts: int, seed: int
) -> tuple[float, list[list[float]]]:
    """Our share of the win, and the seconds that each of our moves took, and each of theirs."""
    game = pyspiel.load_game(BOARD_GAMES[name][0])
    peer = pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, seed), 2.0, playouts, 1_000, True, seed, False
    )
    state = game.new_initial_state()
    match = Match(league.simulator.seating_of([bot] * 2), seed)
    own = seed % 2
    times: list[list[float]] = [[], []]
    while not state.is_terminal():
        actions = {_square(name, state, it): it for it in state.legal_actions()}
        if "pass" in actions:
            state.apply_action(actions["pass"])
            continue
        options = match.options()
        is_theirs = state.current_player() != own
        start = time.perf_counter()
        if is_theirs:
            action = peer.step(state)
        else:
            match.take()
            action = actions[options[match.driver.moves[-1]]]
        times[is_theirs].append(time.perf_counter() - start)
        if is_theirs:
            match.take(options.index(_square(name, state, action)))
        state.apply_action(action)
    return (state.returns()[own] + 1) / 2, times


def _against_mcts(
    name: str, league: GameLeague, bots: list[Bot], playouts: int, games: int
) -> tuple[float, str, float, float]:
    """Each learner's bot plays both seats equally. Gives its share, that in words, and both sides' time for a move."""
    found = [
        _one_game(name, league, bots[seed // 2 % len(bots)], playouts, seed)
        for seed in range(games)
    ]
    share = sum(it for it, _ in found) / games
    error = 1.96 * math.sqrt(share * (1 - share) / games)
    ours, theirs = ([it for _, times in found for it in times[side]] for side in (0, 1))
    return (
        share,
        f"{share:.0%} ± {100 * error:.0f}",
        sum(ours) / len(ours),
        sum(theirs) / len(theirs),
    )


def boards() -> Iterator[Result]:
    for name, (_, settings) in BOARD_GAMES.items():
        results = _results(HERE.parent / f"examples/{name}.toml", settings)
        league = results.league
        learners = league.learners_of_the_whole.trained
        games = GAMES_FOR_THE_LEARNER[name]
        share, said, *_ = _against_mcts(name, league, [*learners], 100, games)
        job = f"`learner` in `{name}`"
        yield Result(job, said, "MCTS with 100 play-outs", "", "65%", share >= 0.65)
        searches: list[Bot] = [SearchBot(it, SEARCH_BUDGETS[name]) for it in learners]
        share, said, ours, theirs = _against_mcts(
            name, league, searches, 1_000, GAMES_FOR_THE_SEARCH[name]
        )
        yield Result(
            f"`search` in `{name}`, with a budget of {SEARCH_BUDGETS[name]:,}",
            f"{said}, in {duration(ours)} a move",
            f"MCTS with 1,000, in {duration(theirs)}",
            f"{ours / theirs:.2f}× as long",
            "75%, in 1× at most",
            share >= 0.75 and ours <= theirs,
        )


def poker() -> Iterator[Result]:
    for name, file in (("Kuhn", "bluff"), ("Leduc", "leduc")):
        results = _results(HERE.parent / f"tests/games/{file}.toml")
        found = (
            results.league.calculated_reply(it, results.spec.aim) for it in ("learner", "random")
        )
        ours, theirs = (float(it or math.nan) for it in found)
        job = f"What the exact best reply gains from `learner` in {name} poker"
        ratio = f"{ours / theirs:.3f}× as much"
        yield Result(
            job,
            f"{ours:.3f}",
            f"from `random` {theirs:.3f}",
            ratio,
            "0.1× at most",
            ours <= theirs / 10,
        )


def solved_games() -> Iterator[Result]:
    gaps = {}
    for name in SOLVED_GAMES:
        results = _results(HERE.parent / f"{name}.toml")
        for seat in results.seats:
            low, high = results.play("learner").chance(("share", seat)).ends
            best = float(results.play("best").chance(("share", seat)))
            gaps[Path(name).name, seat] = max(float(low) - best, best - float(high))
    far = dict.fromkeys(name for (name, _), gap in gaps.items() if gap > 0.02)
    near = sum(it <= 0.02 for it in gaps.values())
    yield Result(
        "Seats of solved games whose share with `learner` comes within 2 points of best play's",
        f"{near} of {len(gaps)}",
        f"but not in {', '.join(far)}" if far else "",
        "",
        "9 in 10",
        near >= 0.9 * len(gaps),
    )


def _gains_of_search(results: Results, games: int) -> Array:
    """In its aim, over the first learner on the same deals. It takes each seat in turn, or all of one side."""
    simulator, spec = results.league.simulator, results.spec
    learner = results.league.learners_of_the_whole.trained[0]
    search: Bot = SearchBot(learner, spec.search_budget)
    alone = [[search] * spec.players]
    line_ups = alone if results.is_one_side else in_each_seat(search, learner, spec.players)
    seeds = np.arange(games // len(line_ups), dtype=np.uint64)

    def aims(bots: list[Bot], seat: int) -> Array:
        rows = simulator.played(Driver(simulator.seating_of(bots)), seeds)
        found: Array = np.divide(*aim_of(rows, spec.aim, seat))
        return found

    usual: list[Bot] = [learner] * spec.players
    return np.concatenate([aims(it, n) - aims(usual, n) for n, it in enumerate(line_ups, 1)])


def large_game(name: str) -> Iterator[Result]:
    results = _results(HERE / f"designs/{name}.toml")
    league = results.league
    is_a_team = results.is_one_side
    wins = league.beats("learner", "learner" if is_a_team else "sensible")
    peer = f"`sensible` {float(league.beats('sensible', 'sensible')):.1%}"
    job = f"`learner`'s wins in `{name}`" + ("" if is_a_team else ", against `sensible`")
    yield Result(
        job, _share(wins), peer, "", f"{LARGE_GAMES[name]:.0%}", float(wins) >= LARGE_GAMES[name]
    )
    shares = (results.play("learner").chance(("share", it)) for it in results.seats)
    widest = max(shares, key=lambda it: it.ends[1] - it.ends[0])
    is_steady = widest.ends[1] - widest.ends[0] <= 2 * _WIDEST_INTERVAL
    yield Result("Its least sure share of a seat", _share(widest), "", "", "± 3 at most", is_steady)
    gains = _gains_of_search(results, GAMES_BETWEEN_THEM[name])
    gain, reach = gains.mean(), 1.96 * gains.std() / math.sqrt(len(gains))
    is_a_share = results.spec.aim == "win"
    scale, unit = (100, "points") if is_a_share else (1, f"of {results.spec.aim}")
    said = f"{scale * gain:.1f} ± {scale * reach:.1f} {unit}"
    yield Result("What `search` gains in a learner's place", said, "", "", "over 0", gain > reach)


def run() -> Iterator[Result]:
    yield from boards()
    yield from poker()
    yield from solved_games()
    for name in LARGE_GAMES:
        yield from large_game(name)
