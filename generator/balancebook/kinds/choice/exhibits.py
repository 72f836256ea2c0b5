"""The grid of situations, and the figures behind it."""

import math

from balancebook.core import words
from balancebook.core.figure import Place
from balancebook.core.report import Chart, Column, HeatMap, Point, Section, Slice, Table, Tile
from balancebook.core.value import Value
from balancebook.core.words import amount, label, name_in_words, say
from balancebook.kinds.choice.results import Results

_MOST_ALONG_A_SIDE = 40
_MOST_TILES = 6_000
_EVEN = "Break-even"


def _marks(options: list[str]) -> list[str]:
    """A short label for each option: its name if all are short, else the shortest prefix that differs."""
    for length in (6, 3, 4, 5, 8):
        marks = [option[:length] for option in options]
        if len(set(marks)) == len(options) and (length != 6 or marks == options):
            return marks
    return [str(number + 1) for number in range(len(options))]


def grid(results: Results, alt: str) -> HeatMap:
    """The first two names make the grid, and the reader picks among the rest."""
    names = results.names
    options = results.options
    marks = _marks(results.options)
    sides = []
    for position, name in enumerate(names[:2]):
        present = {situation[position] for situation in results.situations}
        labels = [it for it in results.spec.situations[name] if it in present]
        sides.append(labels[:: math.ceil(len(labels) / _MOST_ALONG_A_SIDE)])
    columns, rows = sides if len(sides) == 2 else (sides[0], [""])
    panels = list(dict.fromkeys(situation[2:] for situation in results.situations))
    panels = panels[: max(1, _MOST_TILES // (len(columns) * len(rows)))]
    tiles = []
    for panel, rest in enumerate(panels):
        for row, y in enumerate(rows):
            for column, x in enumerate(columns):
                if best := results.best.get(situation := (x, y, *rest)[: len(names)]):
                    category = options.index(best[0]) if len(best) == 1 else len(options)
                    tip = _tip(results, situation)
                    mark = [*marks, "="][category]
                    tiles.append(Tile(row, column, mark, category, tip=tip, panel=panel))
    caption = "The best option in each situation."
    if len(tiles) < len(results.situations):
        caption += " There are too many to draw them all."
    keys = [
        option if mark == option else f"{option} ({mark})"
        for option, mark in zip(options, marks, strict=True)
    ]
    return HeatMap(
        alt,
        caption,
        name_in_words(names[1]) if len(names) > 1 else "Best option",
        name_in_words(names[0]),
        tuple(map(label, rows)),
        tuple(map(label, columns)),
        tuple(tiles),
        categories=(*keys, f"{_EVEN} (=)"),
        picker=", ".join(map(name_in_words, names[2:])),
        panels=tuple(", ".join(map(label, rest)) for rest in panels),
    )


def in_words(results: Results, situation: Place) -> str:
    return words.situation(dict(zip(results.names, situation, strict=True)))


def _tip(results: Results, situation: Place) -> str:
    payoffs = (
        f"{option} {amount(results.payoffs[option][situation])}" for option in results.options
    )
    return f"{in_words(results, situation)}: {', '.join(payoffs)}"


def payoffs(results: Results) -> Table:
    titles = (*map(name_in_words, results.names), *results.options, "Best")
    rows = tuple(
        (
            *situation,
            *(Value.of(results.payoffs[o][situation]) for o in results.options),
            " = ".join(best),
        )
        for situation, best in results.best.items()
    )
    return Table(tuple(map(Column, titles)), rows, "What each option pays")


def shares(results: Results) -> Section:
    usual = max(results.options, key=results.wins.__getitem__)
    answer = f"The option most often best alone is {usual}, in {say(results.share(usual), 'chance')} of situations."
    if not results.wins[usual]:
        answer = "No option is ever the best alone."
    points = [
        Point(o, results.share(o), shows=Slice("share", {"option": o})) for o in results.options
    ]
    points.append(Point(f"({_EVEN})", results.share(None), shows=Slice("tied")))
    rows = tuple(
        (point.x, results.wins[option], point.y)
        for point, option in zip(points, [*results.options, None], strict=True)
    )
    columns = (Column("Option"), Column("Situations"), Column("Share", "chance"))
    chart = Chart("bars", answer, "Best option", "Share of situations", "chance", tuple(points))
    return Section(
        "shares", "How often is each option best?", answer, (chart, Table(columns, rows))
    )
