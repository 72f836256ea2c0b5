"""A process's length, its race, and one play of it."""

from dataclasses import replace
from fractions import Fraction

from balancebook.core import words
from balancebook.core.report import Chart, Column, Entry, Point, Rows, Section, Slice, Table
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.significance import gap_between_shares
from balancebook.core.value import Value
from balancebook.engines.dice.simulation.process_runs import one_play
from balancebook.kinds import chance_report
from balancebook.kinds.process.results import Results
from balancebook.kinds.process.spec import ProcessSpec
from balancebook.language.objects import Object, Piece, Pool, describe

_LONGEST_PLAY = 40
_ENDLESS_PLAY = 12
_PLAYS_TRIED = 8
_PIECES_SHOWN = 12


def length_in_words(results: Results, steps: Distribution) -> str:
    unit = words.plural(results.spec.words.step)
    who = "One player" if results.spec.players > 1 else "It"
    if only := chance_report.only_outcome(steps, results.spec.words.step):
        return f"{who} always {'took' if steps.method == 'simulated' else 'takes'} {only}."
    said = f"{who} takes {words.say(steps.mean(), 'number')} {unit} on average"
    if (long := steps.percentile(95).number) is None or long >= steps.outcomes[-1]:
        return f"{said}."
    about = "about " if steps.method == "simulated" else ""
    return f"{said}, and more than {about}{words.amount(long)} at most 1 time in 20."


def length(results: Results, steps: Distribution) -> Section:
    title = words.capital(words.plural(results.spec.words.step))
    said = length_in_words(results, steps)
    shown = chance_report.spread_exhibits(steps, title, said)
    tail = [chance_report.tail_table(steps, title)] if shown else []
    return Section("steps", "How long does it take?", said, (*shown[:-1], *tail, *shown[-1:]))


def seat_advantage(results: Results) -> tuple[str, Value]:
    """In words, and the gap between the first seat and the last."""
    first = results.wins[0]
    last = results.wins[-1]
    change = gap_between_shares(last, first)
    gap = change.size
    if gap.number is None:
        return f"The race is not worked out: {gap.reason}.", gap
    shares = f"The first seat wins {words.say(first, 'chance')} of races and the last {words.say(last, 'chance')}"
    return shares + ("." if change.direction > 0 else ", which is no clear advantage."), gap


def seat_rule(spec: ProcessSpec) -> str:
    step = words.singular(spec.words.step)
    if step == "turn":
        return "Seats swap after every turn."
    return f"Seats swap after every {step}, so one {step} must be a player's whole turn."


def race(results: Results) -> Section:
    said = seat_advantage(results)[0]
    seats = list(enumerate(results.wins, 1))
    points = tuple(Point(seat, win, shows=Slice("wins", {"seat": seat})) for seat, win in seats)
    chart = Chart(
        "bars",
        said,
        "Seat",
        "Chance of winning",
        "chance",
        points,
        guide="An even share",
        guide_at=1 / len(seats),
    )
    rows: Rows = tuple(seats)
    table = Table((Column("Seat"), Column("Chance of winning", "chance")), rows)
    return Section("race", "Does the seat matter?", said, (chart, table))


def _name_of(obj: Object) -> str:
    if isinstance(obj, Piece):
        return obj.label
    return obj if isinstance(obj, str) else describe(obj)


def _shown(obj: Object | None) -> Entry:
    if isinstance(obj, Pool):
        items = [item for item, copies in obj.present() for _ in range(min(copies, _PIECES_SHOWN))]
        names = [_name_of(item) for item in items[:_PIECES_SHOWN]]
        if obj.size > _PIECES_SHOWN:
            names.append("…")
        return ", ".join(names) or "none"
    if isinstance(obj, float):
        return Value.of(obj)
    return obj if obj is None or isinstance(obj, Fraction) else _name_of(obj)


def example(results: Results) -> Section:
    spec = results.spec
    trials = results.context.trials(results.spec)
    for attempt in range(_PLAYS_TRIED if spec.until else 1):
        rng = replace(trials, stream=f"{trials.stream} example").generator(attempt)
        told, is_over = one_play(
            results.process, rng, _LONGEST_PLAY if spec.until else _ENDLESS_PLAY
        )
        if is_over:
            break
    steps = words.counted(len(told) - 1, spec.words.step)
    names = [*spec.let, *spec.start]
    said = f"This one ends after {steps}." if is_over else f"These are the first {steps} of one."
    rows: Rows = tuple(
        (n or "Start", *(_shown(it.get(name)) for name in names)) for n, it in enumerate(told)
    )
    columns = (Column("No."), *(Column(words.name_in_words(name)) for name in names))
    caption = f"A row for each {words.singular(spec.words.step)}: what came up, and where things stood after it."
    return Section(
        "example",
        "What does one play look like?",
        said,
        (Table(columns, rows if spec.start else rows[1:], caption, "An example play"),),
    )
