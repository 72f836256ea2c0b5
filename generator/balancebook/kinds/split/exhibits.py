"""A split's charts and tables."""

import math
from fractions import Fraction

from balancebook.core import words
from balancebook.core.numbers import as_label, common_step, compare_numbers, magnitude
from balancebook.core.report import Chart, Column, Exhibit, Point, Section, Slice, Table
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Value
from balancebook.core.words import capital, counted, plural
from balancebook.kinds.split import findings
from balancebook.kinds.split.results import Results
from balancebook.kinds.split.spec import DRAW

_MOST_BARS = 80
_MOST_PANELS = 13
_MOST_COLUMNS = 6
_MOST_TYPES_DRAWN = 16


def outcomes(results: Results) -> tuple[Exhibit, ...]:
    spec = results.spec
    ours, theirs = (f"Win for {side}" for side in spec.sides)
    level = "Draw" if spec.ties == DRAW else f"Level totals (go to {spec.ties})"
    points = []
    rows = []
    for taken in sorted(spec.taken):
        first, second = (results.win(side, taken) for side in spec.sides)
        tie = results.tie(taken)
        upset = results.upset(taken)
        points += [
            Point(taken, first, ours, shows=Slice("win", {"side": results.first, "taken": taken})),
            Point(taken, tie, level, shows=Slice("tie", {"taken": taken})),
            Point(
                taken, second, theirs, shows=Slice("win", {"side": results.second, "taken": taken})
            ),
        ]
        rows.append((taken, first, tie, second, upset))
    chart = Chart(
        "bars",
        f"Wins and level totals by {results.taken_title.lower()}. {findings.answer(results)}",
        results.taken_title,
        "Chance",
        "chance",
        tuple(points),
        series=(ours, level, theirs),
        neutral=level,
    )
    titles = (ours, "Draw" if spec.ties == DRAW else "Level totals", theirs, "Upset")
    columns = (Column(results.taken_title), *(Column(title, "chance") for title in titles))
    return chart, Table(columns, tuple(rows))


def lead(results: Results) -> Section:
    spec = results.spec
    score = results.spec.words.score
    closest = findings.closest_contest(results)
    shown = sorted(sorted(spec.taken, key=lambda taken: abs(taken - closest))[:_MOST_PANELS])
    names = (f"{results.first} ahead", "Level", f"{results.second} ahead")
    by_sign = dict(zip((1, 0, -1), names, strict=True))
    width, step = _bar_width([results.leads[taken] for taken in shown])
    points = [
        Point(middle, chance, by_sign[compare_numbers(middle, 0)], str(taken))
        for taken in shown
        for middle, chance in _bars(results.leads[taken], width, step)
    ]
    gaps = _sizes_of(results.leads[closest])
    about = "about " if results.simulated else ""
    answer = (
        f"{capital(findings.with_taken(results, closest))}, at least half of all games end within "
        f"{about}{counted(gaps.median().ends[1], score)}, "
        f"and 9 in 10 within {about}{words.amount(gaps.percentile(90).ends[1])}."
    )
    grouped = f", in groups of {words.label(width)}" if width > step else ""
    chart = Chart(
        "histogram",
        f"The chance of each lead. {answer}",
        f"Lead for {results.first} ({plural(score)}{grouped})",
        "Chance",
        "chance",
        tuple(points),
        series=names,
        neutral="Level",
        picker=results.taken_title,
        first_panel=str(closest),
    )
    seen = " seen" if results.simulated else ""
    titles = (
        results.taken_title,
        *(f"Average total for {side}" for side in spec.sides),
        f"Lowest lead{seen}",
        "Middle lead",
        f"Highest lead{seen}",
    )
    rows = []
    for taken in sorted(spec.taken):
        leads = results.leads[taken]
        averages = (total.mean() for total in results.scores[taken])
        rows.append((taken, *averages, leads.outcomes[0], leads.median(), leads.outcomes[-1]))
    table = Table(tuple(map(Column, titles)), tuple(rows))
    return Section("lead", "How big is the lead?", answer, (chart, table))


def _sizes_of(leads: Distribution) -> Distribution:
    """The lead, whichever side has it."""
    sizes: dict[int | Fraction, float] = {}
    for outcome, weight in zip(leads.outcomes, leads.weights, strict=True):
        sizes[magnitude(outcome)] = sizes.get(magnitude(outcome), 0) + weight
    return Distribution.of(sizes, leads.method, leads.seed)


def _bar_width(leads: list[Distribution]) -> tuple[Fraction, Fraction]:
    """A round width that keeps the bars few enough to see, and the step between leads."""
    step = common_step([Fraction(o) for lead in leads for o in lead.outcomes[:200]])
    span = max(lead.outcomes[-1] for lead in leads) - min(lead.outcomes[0] for lead in leads)
    if span <= 1.25 * _MOST_BARS * step:
        return step, step
    power = Fraction(10) ** math.floor(math.log10(span / step / _MOST_BARS))
    widths = (step * power * multiple for multiple in (2, 4, 10))
    return next(width for width in widths if span <= _MOST_BARS * width), step


def _bars(
    leads: Distribution, width: Fraction, step: Fraction
) -> list[tuple[int | Fraction, Value]]:
    """Each lead is rounded away from zero, so that no bar mixes a win with a tie or a loss."""
    bars: dict[int | Fraction, float] = {}
    for outcome, weight in zip(leads.outcomes, leads.weights, strict=True):
        if width > step:
            outcome = math.ceil(magnitude(outcome) / width) * width * (1 if outcome > 0 else -1)
        bars[outcome] = bars.get(outcome, 0) + weight
    grouped = Distribution.of(bars, leads.method, leads.seed)
    return [(as_label(Fraction(end)), grouped.exactly(end)) for end in grouped.outcomes]


def bag(results: Results) -> Section:
    deal = results.deal
    names = results.spec.words
    total = sum(piece_type.value * piece_type.count for piece_type in deal.piece_types)
    spare = deal.pieces - deal.dealt
    containers = counted(len(deal.containers), names.container)
    answer = (
        f"The bag holds {counted(deal.pieces, 'piece')} worth {counted(total, names.score)}: "
        + (
            f"{deal.dealt:,} go into {containers}, leaving {spare:,} in the box."
            if spare
            else f"all of them go into {containers}."
        )
    )
    if len(deal.by_name) <= _MOST_TYPES_DRAWN:
        points = [Point(name, Value.of(count)) for name, count in deal.by_name.items() if count]
        chart = Chart("bars", answer, "Piece", "Number in the bag", "number", tuple(points))
    else:
        points = [Point(as_label(s * deal.step), Value.of(n)) for s, n in deal.by_steps.items()]
        value_title = f"Value ({plural(names.score)})"
        chart = Chart(
            "histogram", answer, value_title, "Number in the bag", "number", tuple(points)
        )
    rows = tuple(
        (
            piece_type.name,
            piece_type.value,
            piece_type.count,
            Value.of(Fraction(piece_type.count * deal.dealt, deal.pieces)),
        )
        for piece_type in deal.piece_types
    )
    titles = ("Piece", f"Value ({plural(names.score)})", "In the bag", "Average in play")
    return Section(
        "bag", "What is in the bag?", answer, (chart, Table(tuple(map(Column, titles)), rows))
    )


def finds(results: Results) -> Section:
    deal = results.deal
    present = [name for name, count in deal.by_name.items() if count]
    best = max(
        (piece_type for piece_type in deal.piece_types if piece_type.count),
        key=lambda piece_type: piece_type.value,
    )
    counts = sorted(filter(None, deal.taken)) or [0]
    found = Table(
        (
            Column("Piece"),
            *(Column(f"{n} {results.spec.words.taken}", "chance") for n in counts),
        ),
        tuple((name, *(results.found[name, n] for n in counts)) for name in present),
        f"The chance that {results.first} will find at least one",
    )
    exhibits = [found]
    if spare := deal.pieces - deal.dealt:
        exhibits.append(_in_play(results, present, spare))
    answer = findings.piece_story(results, best.name)
    return Section("pieces", "Which pieces turn up?", answer, tuple(exhibits))


def _in_play(results: Results, present: list[str], spare: int) -> Table:
    counts = results.deal.by_name
    dealt = results.deal.dealt
    if (most_out := min(spare, max(counts.values()))) < _MOST_COLUMNS:
        titles = ["All in play", *(f"{out} in the box" for out in range(1, most_out + 1))]
        return Table(
            (Column("Piece"), *(Column(title, "chance") for title in titles)),
            tuple(
                (
                    f"{counts[name]} × {name}",
                    *(
                        results.in_play.get((name, counts[name] - out))
                        for out in range(len(titles))
                    ),
                )
                for name in present
            ),
            "How many of each piece are dealt",
        )
    rows = tuple(
        (name, n, results.in_play[name, n])
        for name in present
        for n in range(min(counts[name], dealt), max(0, counts[name] - spare) - 1, -1)
    )
    columns = (Column("Piece"), Column("Number in play"), Column("Chance", "chance"))
    return Table(columns, rows, "How many of each piece are dealt")
