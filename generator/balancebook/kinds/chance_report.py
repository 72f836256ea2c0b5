"""How `odds` and `process` put an ask into figures, words and pictures."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from balancebook.core import histogram, words
from balancebook.core.figure import Axis, Cell, Figure, Place, value_of
from balancebook.core.report import (
    Chart,
    Column,
    Exhibit,
    Finding,
    Headline,
    Point,
    Rows,
    Section,
    Slice,
    Table,
)
from balancebook.core.stats.distribution import Distribution
from balancebook.core.stats.resampling import Resampled
from balancebook.core.value import Value
from balancebook.core.words import Caption
from balancebook.engines.dice.decks import deck_of
from balancebook.engines.dice.resolved import ResolvedScript
from balancebook.language.formula import Formula
from balancebook.language.functions import is_deal

FAIR_PLAY = "Dice are fair, and decks are shuffled thoroughly. Nobody makes a choice that the formulas do not."
_SENTENCES = 2
_MOST_ROWS = 2_000
_MOST_BARS = 30
_NEARLY_ALL = Fraction("99.99")
_PERCENTILES = (5, 25, 50, 75, 95, 99)

FiguresByName = Mapping[str, Figure]


def figure_of(
    name: str, caption: Caption, cell: Cell, is_condition: bool, outcomes: Sequence[str] | None
) -> Figure:
    """With `outcomes`, the cell is the distribution of a position among those."""
    if outcomes:
        cells: dict[Place, Cell] = {
            (text,): cell.exactly(n) if isinstance(cell, Distribution) else cell
            for n, text in enumerate(outcomes)
        }
        return Figure(caption.title(name), "chance", (Axis("outcome", "Outcome"),), cells, caption)
    if is_condition and isinstance(cell, Distribution):
        cell = cell.exactly(1)
    return Figure(
        caption.title(name), "chance" if is_condition else "number", (), {(): cell}, caption
    )


def headlines(figures: FiguresByName) -> tuple[Headline, ...]:
    return tuple(
        Headline(
            f"{'Chance of' if it.unit == 'chance' else 'Average'} {it.caption.quoted(name)}",
            Slice(name),
            not it.axes,
        )
        for name, it in figures.items()
    )


def _subject(name: str, figure: Figure) -> str:
    """To open a sentence."""
    return words.capital(
        f"the {figure.caption.label}" if figure.caption.label else figure.caption.quoted(name)
    )


def usual_range(spread: Distribution) -> str:
    low = spread.percentile(5)
    high = spread.percentile(95)
    if low.number is None or high.number is None:
        return ""
    about = "about " if spread.method == "simulated" else ""
    if (low, high) == (spread.min(), spread.max()) and not about:
        return f", and runs from {words.amount(low.number)} to {words.amount(high.number)}"
    if low.number == high.number:
        return f", and at least 9 times in 10 is {about}{words.amount(low.number)}"
    return f", and at least 9 times in 10 is from {about}{words.amount(low.number)} to {words.amount(high.number)}"


def _likeliest(name: str, figure: Figure) -> str:
    ranked = sorted(figure.cells.items(), key=lambda it: -float(value_of(it[1])))
    first, *others = (f"“{text}” ({words.say(value_of(it), 'chance')})" for (text,), it in ranked)
    named = _subject(name, figure)
    if not others:
        return f"{named} is always “{ranked[0][0][0]}”."
    if value_of(ranked[0][1]).ends[0] <= value_of(ranked[1][1]).ends[1]:
        return f"{named} may be {words.series([first, *others], 'or', most=5)}."
    return f"{named} is most often {first}, then {words.series(others, most=4)}."


def sentence(name: str, figure: Figure) -> str:
    cell = next(iter(figure.cells.values()))
    named = figure.caption.quoted(name)
    unit = figure.caption.unit
    if figure.axes and value_of(cell).number is not None:
        return _likeliest(name, figure)
    if isinstance(cell, Value):
        if cell.number is None:
            return f"{words.capital(named)} is undefined: {cell.reason.replace('`', '')}."
        if cell.interval and cell.number in (0, 1) and cell.trials:
            how_often = "happened every time" if cell.number else "never happened"
            return f"{words.capital(named)} {how_often}, in {words.counted(cell.trials, 'try')}."
        return f"The chance of {named} is {words.chance_and_odds(cell)}."
    named = _subject(name, figure)
    if only := only_outcome(cell, unit):
        return f"{named} {'was' if cell.method == 'simulated' else 'is'} always {only}."
    if cell.mean().number is None:
        return f"{named} has no average{usual_range(cell)}."
    counted_in = f" {words.plural(unit)}" if unit else ""
    return f"{named} averages {words.say(cell.mean(), 'number')}{counted_in}{usual_range(cell)}."


def only_outcome(spread: Distribution, unit: str) -> str:
    """Such as `8 steps, in 1,000 tries`. Empty if it varies."""
    if len(spread.outcomes) > 1 or spread.rest or isinstance(spread, Resampled):
        return ""
    said = words.counted(spread.outcomes[0], unit) if unit else words.amount(spread.outcomes[0])
    return (
        f"{said}, in {words.counted(int(spread.total), 'try')}"
        if spread.method == "simulated"
        else said
    )


def certainties(figures: FiguresByName) -> Iterator[Finding]:
    """A condition that is certain or impossible often means a mistake in a formula."""
    for name, figure in figures.items():
        cell = figure.cells.get(())
        if isinstance(cell, Value) and cell.method == "exact" and cell.number in (0, 1):
            fate = "always happens" if cell.number else "can never happen"
            yield Finding(f"foregone {name}", f"“{figure.title}” {fate}.")


def answer(figures: FiguresByName) -> str:
    return " ".join(sentence(*it) for it in list(figures.items())[:_SENTENCES])


def exhibits_and_sections(
    figures: FiguresByName,
) -> tuple[tuple[Exhibit, ...], tuple[Section, ...]]:
    """All the conditions share one section, and each number has its own. The first is the main exhibit."""
    chances = {name: it for name, it in figures.items() if isinstance(it.cells.get(()), Value)}
    sections = []
    for name, figure in figures.items():
        if figure.axes:
            said = sentence(name, figure)
            sections.append(
                Section(
                    name,
                    _question(name, figure),
                    said,
                    _outcome_bars(name, figure, said),
                )
            )
        elif isinstance(spread := figure.cells[()], Distribution):
            said = sentence(name, figure)
            shown = spread_exhibits(spread, figure.title, said)
            sections.append(Section(name, _question(name, figure), said, shown))
        elif name == next(iter(chances)):
            sections.append(
                Section("chances", "What are the chances?", answer(chances), _bars(chances))
            )
    return (sections[0].exhibits, tuple(sections[1:])) if sections else ((), ())


def _question(name: str, figure: Figure) -> str:
    return (
        f"How does {'the ' if figure.caption.label else ''}{figure.caption.quoted(name)} turn out?"
    )


def _outcome_bars(name: str, figure: Figure, alt: str) -> tuple[Exhibit, ...]:
    values = [(text, value_of(cell)) for (text,), cell in figure.cells.items()]
    likeliest = {
        text for text, _ in sorted(values, key=lambda it: -(it[1].number or 0))[:_MOST_BARS]
    }
    points = tuple(
        Point(text, value, shows=Slice(name, {"outcome": text}))
        for text, value in values
        if text in likeliest
    )
    rows: Rows = tuple((text, value, words.odds(value)) for text, value in values)
    columns = (Column(figure.title), Column("Chance", "chance"), Column("In words"))
    return Chart("bars", alt, figure.title, "Chance", "chance", points), Table(columns, rows)


def _bars(figures: FiguresByName) -> tuple[Exhibit, ...]:
    values = [
        (name, it.title, cell)
        for name, it in figures.items()
        if isinstance(cell := it.cells[()], Value)
    ]
    points = [Point(title, value, shows=Slice(name)) for name, title, value in values]
    if len(values) == 1 and (only := values[0][2]).number is not None:
        interval = only.interval and (1 - only.interval[1], 1 - only.interval[0])
        points.append(Point("Otherwise", replace(only, number=1 - only.number, interval=interval)))
    chart = Chart("bars", answer(figures), "Question", "Chance", "chance", tuple(points))
    rows: Rows = tuple((title, value, words.odds(value)) for _, title, value in values)
    return chart, Table((Column("Question"), Column("Chance", "chance"), Column("In words")), rows)


def spread_exhibits(spread: Distribution, title: str, alt: str) -> tuple[Exhibit, ...]:
    if only_outcome(spread, ""):
        return ()
    bars, x_title = histogram.bars_of({"Exactly": spread}, title)
    bars += tuple(
        Point(it.x, spread.at_least(it.x), panel="At least")
        for it in bars
        if not isinstance(it.x, str)
    )
    chart = Chart("histogram", alt, x_title, "Chance", "chance", bars, picker="Chance of")
    seen = " seen" if spread.method == "simulated" else ""
    ends = [replace(end, interval=None) for end in (spread.min(), spread.max())]
    summary = Table(
        tuple(map(Column, ("Average", "Typical swing", f"Least{seen}", "Middle", f"Most{seen}"))),
        ((spread.mean(), spread.sd(), ends[0], spread.median(), ends[1]),),
    )
    # A length may have no end, so its table stops where 1 in 10,000 is left.
    last = spread.percentile(_NEARLY_ALL).number if spread.known else None
    shown = [it for it in spread.outcomes if last is None or it <= last]
    rows: Rows = tuple(
        (outcome, *chances)
        for outcome, *chances in spread.running(shown[:: 1 + len(shown) // _MOST_ROWS])
    )
    columns = (Column(title), *(Column(it, "chance") for it in ("Exactly", "At least", "At most")))
    return chart, summary, Table(columns, rows, title="Look-up table", is_printable=True)


def tail_table(spread: Distribution, title: str) -> Table:
    rows: Rows = tuple((f"{p} in 100", spread.percentile(p)) for p in _PERCENTILES)
    return Table(
        (Column("Games"), Column(f"Over within this many {words.lower_first(title)}")), rows
    )


def inputs(
    tables: Mapping[str, Mapping[str, Formula] | Formula | None],
) -> Iterator[tuple[str, str]]:
    for key, table in tables.items():
        if isinstance(table, Formula):
            yield words.capital(key), table.source
        elif table:
            yield from ((f"{words.capital(key)} {name}", it.source) for name, it in table.items())


def rules_taken(script: ResolvedScript, is_repeated: bool = False) -> Iterator[str]:
    """How it read those of its rules that a designer could mean in another way."""
    draws = [draw for line in script.lines for draw in script.draws_in(line)]
    if any(it.arguments[1:] and script.explodes(it.arguments[0]) for it in draws):
        yield "An exploded die counts as one die, with its rolls added up."
    decks = [deck_of(it.arguments[0]) for it in draws if is_deal(it)]
    if is_repeated and any(map(script.is_fixed, decks)):
        yield "All deals share one deck, and dealt pieces stay out until it is reshuffled."
    elif len(set(decks)) < len(decks):
        yield "All deals share one deck, so no piece is in two hands."


def methods(figures: FiguresByName, trials: int, seed: int) -> Iterator[str]:
    cells = {name: next(iter(figure.cells.values())) for name, figure in figures.items()}
    said = {
        "exact": "counted exactly, as fractions",
        "numeric": "calculated in floating point with no sampling, good to nine places",
        "simulated": f"estimated from {words.counted(trials, 'trial')} with seed {seed}, with 95% intervals",
    }
    for method, how in said.items():
        if names := [
            figures[name].caption.quoted(name)
            for name, cell in cells.items()
            if cell.method == method
        ]:
            yield f"{words.series(names)}: {how}."
