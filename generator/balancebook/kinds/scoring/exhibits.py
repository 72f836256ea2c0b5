"""The charts and tables of reward and cost curves."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from balancebook.core.numbers import compare_numbers
from balancebook.core.report import (
    Chart,
    Column,
    Compared,
    Entry,
    Exhibit,
    Point,
    Section,
    Slice,
    Table,
)
from balancebook.core.value import Value
from balancebook.core.words import amount, capital, counted, plural, series, singular
from balancebook.kinds.scoring import findings
from balancebook.kinds.scoring.results import Results

_MOST_NAMED = 6


def _lines(
    results: Results,
    figure: str,
    axis: str,
    xs: Sequence[int],
    value: Callable[[str, int], Value],
    titles: tuple[str, str],
    alt: str,
) -> Chart:
    points = tuple(
        Point(x, value(name, x), name, shows=Slice(figure, {"curve": name, axis: x}))
        for name in results.names
        for x in xs
    )
    return Chart("lines", alt, *titles, "number", points)


def overview(results: Results) -> tuple[Exhibit, ...]:
    spec = results.spec
    sizes = results.sizes
    alt = findings.answer(results)
    score = plural(spec.words.score)
    item = singular(spec.words.item)
    step = "Price of" if spec.role == "cost" else "Gain from"

    total = results.total_value

    def cell(name: str, n: int) -> Entry:
        gain = results.gain(name, n).number
        return (
            total(name, n)
            if gain is None
            else Compared(total(name, n), Value.of(results.total(name, n - 1)))
        )

    rows = tuple((n, *(cell(name, n) for name in results.names)) for n in sizes)
    caption = f"Total {score}, with the {step.lower()} the last {item} beneath"
    return (
        _lines(results, "total", "n", sizes, total, (results.size_title, f"Total {score}"), alt),
        _lines(
            results,
            "gain",
            "n",
            sizes,
            results.gain,
            (results.size_title, f"{step} the last {item}"),
            alt,
        ),
        Table(tuple(map(Column, (results.size_title, *results.names))), rows, caption),
    )


def asked(results: Results) -> list[Section]:
    """The sections for a distance and a budget, which come first when the design gives them."""
    journey = [_journey(results)] if any(results.trips.values()) else []
    return journey + ([] if results.spec.budget is None else [_within_budget(results)])


def sections(results: Results) -> Iterator[Section]:
    spec = results.spec
    if spec.role == "reward" and results.sizes[-1] > 1:
        yield _one_set_or_several(results)
    if first := asked(results):
        yield from first[1:]
        title = "What does each step cost?" if spec.role == "cost" else "What does each step add?"
        yield Section("steps", title, findings.answer(results), overview(results))


def _one_set_or_several(results: Results) -> Section:
    hand = results.sizes[-1]
    item = results.spec.words.item
    one_and_two = {
        name: (results.total(name, hand), two)
        for name in results.names
        if (two := results.in_sets(name, hand, 2).number) is not None
    }
    pulls = {
        name: (one - two) * abs(compare_numbers(one, two))
        for name, (one, two) in one_and_two.items()
    }

    def story(name: str) -> str:
        one, two = one_and_two[name]
        return f"{name} pays {amount(one)} for one set and {amount(two)} for two"

    answer = "These curves have no value for a smaller set."
    if pulls:
        ends = dict.fromkeys((max(pulls, key=pulls.__getitem__), min(pulls, key=pulls.__getitem__)))
        stories = [story(name) for name in ends]
        if len(ends) > 1 and max(pulls.values()) > 0:
            stories[0] += ", the hardest push toward one set"
        answer = f"With {counted(hand, item)}, {'; '.join(stories)}."
    hands = [n for n in results.sizes if n > 1][-24:]
    ways = ("One set", "Two sets", "Three sets")

    def totals(name: str, n: int) -> list[Value]:
        return [results.in_sets(name, n, sets) for sets in (1, 2, 3)]

    points = tuple(
        Point(name, total, way, str(n))
        for n in hands
        for name in results.names
        for way, total in zip(ways, totals(name, n), strict=True)
    )
    score = capital(plural(results.spec.words.score))
    picker = f"{results.size_title} in hand"
    chart = Chart(
        "bars", answer, "Curve", score, "number", points, picker=picker, first_panel=str(hand)
    )
    rows: tuple[tuple[Entry, ...], ...] = tuple(
        (n, name, *totals(name, n)) for n in reversed(hands) for name in results.names
    )
    columns = tuple(map(Column, (results.size_title, "Curve", *ways)))
    table = Table(columns, rows, "A hand as one set, or shared as evenly as possible")
    return Section("sets", "One big set, or several small ones?", answer, (chart, table))


def _within_budget(results: Results) -> Section:
    spec = results.spec
    assert spec.budget is not None
    legal = {name: results.affordable(name) for name in results.names}
    reaches = [f"{max(sizes) if sizes else 'none'} with {name}" for name, sizes in legal.items()]
    answer = (
        f"The most {plural(spec.words.item)} within {counted(spec.budget, spec.words.score)} "
        f"is {series(reaches, most=_MOST_NAMED)}."
    )
    rows: tuple[tuple[Entry, ...], ...] = tuple(
        (
            name,
            max(sizes, default=None),
            len(sizes),
            series([amount(results.total(name, n)) for n in sizes], most=25),
        )
        for name, sizes in legal.items()
    )
    titles = ("Curve", f"Most {plural(spec.words.item)}", "Legal choices", "Their prices")
    table = Table(tuple(map(Column, titles)), rows)
    shown = [
        n for n in results.sizes if n <= 2 + max(max(sizes, default=0) for sizes in legal.values())
    ]
    axes = (results.size_title, f"Total {plural(spec.words.score)}")
    chart = _lines(results, "total", "n", shown or results.sizes, results.total_value, axes, answer)
    chart = replace(chart, guide="The budget", guide_at=float(spec.budget))
    return Section("budget", "What does the budget allow?", answer, (chart, table))


def _journey(results: Results) -> Section:
    spec = results.spec
    assert spec.distance
    turns = sorted({count for trips in results.trips.values() for count in trips})

    def costs(name: str) -> str:
        ends = ((results.cheapest(name, t), t) for t in dict.fromkeys((turns[0], turns[-1])))
        return series(
            [
                f"{counted(it.number, spec.words.score)} in {counted(t, 'turn')}"
                for it, t in ends
                if it.number is not None
            ],
            "or",
        )

    first, *others = [name for name in results.names if costs(name)][:_MOST_NAMED] or results.names
    answer = (
        f"With {first}, covering {counted(spec.distance, spec.words.item)} costs {costs(first)}."
    )
    answer += "".join(f" With {name}, it costs {costs(name)}." for name in others)
    titles = ("Turns taken", f"Least cost ({plural(spec.words.score)})")
    chart = _lines(results, "cheapest", "turns", turns, results.cheapest, titles, answer)
    columns = [Column("Turns"), *(Column(t) for name in results.names for t in (name, "Its moves"))]
    rows = tuple(
        (
            t,
            *(
                it
                for n in results.names
                for it in (results.cheapest(n, t), _moves(results.trips[n][t]))
            ),
        )
        for t in turns
    )
    return Section(
        "journey", "Spend more, or take longer?", answer, (chart, Table(tuple(columns), rows))
    )


def _moves(sizes: tuple[int, ...]) -> str:
    counts = {size: sizes.count(size) for size in sizes}
    return ", ".join(
        f"{times} of {size}" if times > 1 else str(size) for size, times in counts.items()
    )
