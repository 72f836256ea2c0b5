"""Board games against OpenSpiel's C++, and games with marks and triggers against their plainer forms. One core."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design
from benchmarks.timing import Result, best_time, race
from benchmarks.with_open_spiel import seconds_for_a_rollout

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"
ON_A_MAP = HERE.parent / "designs"  # where `fever` is
# Each with its name in OpenSpiel.
BOARD_GAMES = {
    "four-in-a-row": "connect_four",
    "hex": "hex",
    "reversi": "othello",
    "breakthrough": "breakthrough",
}
REWRITTEN = ("fever", "duel", "shires", "gemcutters")
GAMES = 2_000
ROUNDS = 5


def _timer(design: Path, bot: str) -> Callable[[], float]:
    """It gives the seconds for some games, played by native code as a long run's would be."""
    (analysis,) = open_design(design, None, {}).analyses.values()
    spec: Any = analysis.specs[0][1]
    league = Results(spec, Context("game", Request())).league

    def play() -> object:
        return list(league.arena.play(league.simulator, [[bot] * spec.players], GAMES))

    play()
    league.simulator.image.native.compile()
    return lambda: best_time(play, 3)[0]


def _quickest(ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
    """They take turns, so that a busy spell slows both."""
    times = [(ours(), theirs()) for _ in range(ROUNDS)]
    return min(it for it, _ in times), min(it for _, it in times)


def _means(times: list[tuple[float, float]]) -> list[float]:
    return list(map(geometric_mean, zip(*times, strict=True)))


def run() -> Iterator[Result]:
    times = []
    for name, theirs in BOARD_GAMES.items():

        def peer(game: str = theirs) -> float:
            return GAMES * seconds_for_a_rollout(game, GAMES)

        times.append(found := _quickest(_timer(EXAMPLES / f"{name}.toml", "random"), peer))
        yield race(f"{GAMES:,} random games of `{name}`", found[0], "OpenSpiel in C++", found[1], 0)
    ours_in_all, theirs_in_all = _means(times)
    yield race(
        "The geometric mean of those four", ours_in_all, "OpenSpiel in C++", theirs_in_all, 1
    )
    for name in REWRITTEN:
        new, old = _quickest(
            *(
                _timer(it / f"{name}.toml", "random")
                for it in (ON_A_MAP if name == "fever" else EXAMPLES, HERE / "designs")
            )
        )
        yield race(f"{GAMES:,} random games of `{name}`", new, "with lists and plain piles", old, 1)
