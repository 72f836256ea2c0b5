"""The shape of a game: when it is decided, and where the points come from."""

from collections.abc import Iterator

import numpy as np

from balancebook.core import words
from balancebook.core.report import Chart, Column, Point, Section, Table
from balancebook.core.stats.intervals import proportion
from balancebook.core.stats.samples import sample_mean
from balancebook.core.value import Value
from balancebook.engines.games.league import shape
from balancebook.engines.games.league.shape import Course
from balancebook.engines.games.play.naming import player
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import chance

_FEWEST_GAMES = 40
_FEWEST_TURNS = 6
_DECIDED = 0.9
_TENTHS = range(10)
_MOST_TURNS_DRAWN = 60
# Games to show, by their place in the order of how close they were.
_TYPICAL = {"A usual game": 0.5, "A close game": 0.1, "A one-sided game": 0.9}
_MOST_SOURCES = 10
_SLIGHT = 0.02  # of all the points


def _foreseen(course: Course, tenth: int, is_one_side: bool) -> float:
    """How far the likeliest result at that stage is what happens."""
    chances = course.chances[(len(course.chances) - 1) * tenth // 10]
    if is_one_side:
        return float((chances[0] > 0.5) == (course.shares[0] > 0))
    return float(course.shares[chances.argmax()] > 0)


def _typical(results: Results, courses: list[Course]) -> Iterator[Point]:
    def one_sidedness(it: Course) -> float:
        return -float(abs(it.chances - it.shares).mean())

    shortest, longest = np.percentile([len(it.chances) for it in courses], [20, 80])
    usual = (it for it in courses if shortest <= len(it.chances) <= longest)
    ranked = sorted(usual, key=one_sidedness)
    seats = [1] if results.is_one_side else results.seats
    for title, place in _TYPICAL.items():
        course = ranked[int(place * len(ranked))]
        last = len(course.chances) - 1
        for turn in [*range(0, last, -(-last // _MOST_TURNS_DRAWN) or 1), last]:
            chances = course.shares if turn == last else course.chances[turn]
            for seat in seats:
                rating = Value(round(float(chances[seat - 1]), 2), "numeric")
                yield Point(turn, rating, "" if results.is_one_side else player(seat), title)


def deciding(results: Results) -> Section | None:
    if results.is_one_side and results.spec.aim != "win":
        return None
    courses = shape.courses(results.league.learners)
    turns = np.mean([len(it.chances) - 1 for it in courses] or [0])
    endings = {tuple(it.shares) for it in courses}
    if len(courses) < _FEWEST_GAMES or turns < _FEWEST_TURNS or len(endings) < 2:
        return None
    right = {}
    for tenth in _TENTHS:
        hits = sum(_foreseen(it, tenth, results.is_one_side) for it in courses)
        right[tenth] = proportion(round(hits), len(courses), results.spec.seed)
    decided = next(
        (it for it in _TENTHS if all(float(right[n]) >= _DECIDED for n in _TENTHS[it:])), None
    )
    what = "the likelier result is what happens" if results.is_one_side else "the favourite wins"
    if decided is None:
        answer = f"Not until the very end. With a tenth of the game left, {what} only {chance(right[9])} of the time."
    else:
        when = f"About {decided}0% of the way through" if decided else "From the start"
        answer = f"{when}. By then {what} nine times in ten."
    if decided is None or decided > 5:
        answer += f" At halfway it is {chance(right[5])}."
    title = words.capital(what)
    stages = tuple(Point(10 * tenth, it) for tenth, it in right.items())
    unit = words.capital(results.length_word)
    charts = (
        Chart("lines", answer, "Game played, in percent", title, "chance", stages),
        Chart(
            "lines",
            f"The chance of winning, {results.length_word} by {results.length_word}, in three games.",
            unit,
            "Chance of winning, as learners judge it",
            "chance",
            tuple(_typical(results, courses)),
            picker="Game",
        ),
    )
    return Section("decided", "When is a game decided?", answer, charts)


def points(results: Results) -> Section | None:
    games = shape.points(results.league.learners)
    seats = results.spec.players
    names = dict.fromkeys(name for _, sources in games for name in sources)
    by_source = {name: np.array([float(it[name]) for _, it in games]) / seats for name in names}
    size = sum(abs(it.mean()) for it in by_source.values())
    kept = sorted(
        (name for name, it in by_source.items() if abs(it.mean()) > _SLIGHT * size),
        key=lambda it: -abs(by_source[it].mean()),
    )[:_MOST_SOURCES]
    if len(kept) < 2:
        return None
    scores = np.array([total for total, _ in games]) / seats
    parts = [(it, by_source[it]) for it in kept]
    rest = scores - sum(it for _, it in parts)
    if abs(rest.mean()) > _SLIGHT * size / 4:
        parts.append(("The start, and all else", rest))
    means = [(name, sample_mean(it, results.spec.seed)) for name, it in parts]
    said = [f"{name} ({words.rough(it, 'number')})" for name, it in means[: min(len(kept), 3)]]
    rows = tuple((words.capital(name), it) for name, it in means)
    total = sample_mean(scores, results.spec.seed)
    answer = (
        f"A learner scores {words.say(total, 'number')}. What counts most is {words.series(said)}."
    )
    title = "Points for one player in one game"
    chart = Chart("bars", answer, "From", title, "number", tuple(Point(*it) for it in rows))
    table = Table((Column("From"), Column(title)), (*rows, ("In all", total)))
    return Section("points", "Where do the points come from?", answer, (chart, table))
