"""A picture and a table of the figures that a designer's own answer reads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from balancebook.core import words
from balancebook.core.errors import DesignError
from balancebook.core.figure import Figure
from balancebook.core.numbers import Label
from balancebook.core.report import (
    Chart,
    Column,
    Exhibit,
    Headline,
    HeatMap,
    Point,
    Rows,
    Slice,
    Table,
)
from balancebook.core.stats.distribution import CHANCE_STATISTICS, Distribution
from balancebook.core.value import Value
from balancebook.handbook.sections import sweeps
from balancebook.handbook.sections.rankings import Values
from balancebook.language import objects
from balancebook.study.figures.evaluator import Case, FigureEvaluator
from balancebook.study.figures.notes import Notes
from balancebook.study.figures.references import Reference, as_reference
from balancebook.study.figures.units import unit_of

_MOST_BARS = 8
_STATISTICS = {
    "": "{figure}, on average",
    "mean": "{figure}, on average",
    "sd": "{figure}, typical swing",
    "min": "{figure}, at the least",
    "max": "{figure}, at the most",
    "percentile": "{figure}, percentile {argument}",
    "at_least": "{figure}: chance of {argument} or more",
    "at_most": "{figure}: chance of {argument} or less",
    "exactly": "{figure}: chance of exactly {argument}",
}


@dataclass(frozen=True)
class Quotation:
    """All that an answer reads of one figure."""

    reference: Reference  # the first
    figure: Figure
    title: str
    values: Values

    @property
    def is_plain(self) -> bool:
        """Whether these are the values that a chart of the figure would draw."""
        return self.reference.statistic in ("", "mean")


def title_of(reference: Reference, evaluator: FigureEvaluator) -> str:
    """Such as `Turns, on average`."""
    figure = evaluator.figure(reference)
    if not any(isinstance(it, Distribution) for it in figure.cells.values()):
        return figure.title
    argument = ""
    if reference.argument:
        argument = words.label(objects.definite(evaluator.evaluate(reference.argument)))
    form = _STATISTICS.get(reference.statistic, "{figure}, " + reference.statistic)
    return form.format(figure=figure.title, argument=argument)


def quotations(answer: Notes, evaluator: FigureEvaluator) -> list[Quotation]:
    found: dict[tuple[str, str], Quotation] = {}
    for reference in (it for expression in answer.expressions for it in expression.references):
        with suppress(DesignError):  # it may be in a branch that is not taken
            title = title_of(reference, evaluator)
            figure = evaluator.figure(reference)
            if reference.statistic in CHANCE_STATISTICS:
                figure = replace(figure, unit="chance")
            values = evaluator.readings(reference)
            known = found.setdefault(
                (reference.name, title), Quotation(reference, figure, title, [])
            )
            known.values.extend([it for it in values if it not in known.values])
    return [it for it in found.values() if any(v.number is not None for _, v in it.values)]


def _fits(shows: Slice | None, name: str, case: Case) -> bool:
    return bool(shows and shows.figure == name and shows.axes.items() <= case.items())


def _holding(exhibit: Exhibit, quoted: Quotation) -> Exhibit | None:
    """The exhibit, open at the panel that has every value."""
    name = quoted.reference.figure
    cases = [case for case, value in quoted.values if value.number is not None]
    if isinstance(exhibit, HeatMap):
        return exhibit if all(_fits(exhibit.shows, name, it) for it in cases) else None
    if not isinstance(exhibit, Chart):
        return None
    panels = {it.panel for it in exhibit.points}
    for case in cases:
        panels &= {it.panel for it in exhibit.points if _fits(it.shows, name, case)}
    return replace(exhibit, first_panel=min(panels)) if panels else None


def _among_others(quoted: Quotation, evaluator: FigureEvaluator) -> Values:
    """A lone value says little, so it is drawn beside those along its shortest axis."""
    figure = quoted.figure
    sizes = {it: len(figure.labels(it)) for it in figure.axis_names}
    axes = [it for it, size in sizes.items() if 1 < size <= _MOST_BARS]
    if len(quoted.values) > 1 or not axes:
        return quoted.values
    freed = min(axes, key=sizes.__getitem__)
    kept = tuple(it for it in quoted.reference.axes if it[0] != freed)
    return evaluator.readings(replace(quoted.reference, axes=kept))


def named(label: Label) -> str:
    return words.name_in_words(label) if isinstance(label, str) else words.label(label)


def chart_of(title: str, figure: Figure, name: str, values: Values, alt: str) -> Chart:
    """Bars for a few values, and otherwise as a sweep is drawn. `name` is the figure's, if plain."""
    axes = sweeps.varying([case for case, _ in values])
    if len(values) > _MOST_BARS:
        along, *others = sorted(axes, key=lambda it: -len(figure.labels(it)))
        return sweeps.chart_of(Headline(title, Slice(name)), figure, values, along, others, alt)
    is_a_pairing = axes[1:] == ["other"]
    joint = " against " if is_a_pairing else ", "
    points = tuple(
        Point(joint.join(named(case[it]) for it in axes) or title, value, shows=Slice(name, case))
        for case, value in values
    )
    x_title = "Pairing" if is_a_pairing else words.series([figure.title_of(it) for it in axes])
    return Chart("bars", alt, x_title or "Figure", title, figure.unit, points)


def picture(
    quoted: Quotation, among: Sequence[Exhibit], evaluator: FigureEvaluator, alt: str
) -> tuple[Exhibit, Exhibit | None]:
    """With the exhibit that it was made from, if one holds these values."""
    for exhibit in among if quoted.is_plain else ():
        if found := _holding(exhibit, quoted):
            return found, exhibit
    name = quoted.reference.figure if quoted.is_plain else ""
    return chart_of(quoted.title, quoted.figure, name, _among_others(quoted, evaluator), alt), None


def tables(
    answer: Notes, quoted: Sequence[Quotation], evaluator: FigureEvaluator
) -> Iterator[Table]:
    """One for each figure, and one for the sums that the answer makes of them."""
    for it in quoted:
        axes = it.figure.axis_names
        columns = (
            *(Column(it.figure.title_of(axis)) for axis in axes),
            Column(it.title, it.figure.unit),
        )
        rows: Rows = tuple(
            (*(named(case[axis]) for axis in axes), value) for case, value in it.values
        )
        yield Table(columns, rows, title="What the answer reads")
    known = {value.number for it in quoted for _, value in it.values}
    for expression in answer.expressions:
        if expression.references and not as_reference(expression.tree, evaluator.catalogue):
            found = evaluator.value_or_text(expression)
            if isinstance(found, Value) and found.number not in known:
                column = Column("Worked out from those", unit_of(expression.tree, evaluator))
                yield Table((column,), ((found,),))
