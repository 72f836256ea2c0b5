"""Sum up a sweep by following the analysis's headline figures across it."""

from itertools import pairwise
from math import comb
from statistics import fmean

from balancebook.core import words
from balancebook.core.figure import Figure, value_of
from balancebook.core.numbers import Label
from balancebook.core.report import Chart, Column, Exhibit, Headline, Point, Slice, Table
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Unit, Value
from balancebook.handbook.sections import grids
from balancebook.handbook.sections.rankings import Values, averages, extremes, has_names
from balancebook.study.figures.evaluator import Case
from balancebook.study.load.analyses import Analysis
from balancebook.study.run.outcomes import AnalysisOutcome

_MOST_ASKS = 3
_MOST_SERIES = 6
_MOST_POINTS = 3_000


def values_by_case(figure: Figure, shows: Slice) -> Values:
    free = [axis for axis in figure.axis_names if axis not in shows.axes]
    cells = figure.where(shows.axes).items()
    return [(dict(zip(free, place, strict=True)), value_of(cell)) for place, cell in cells]


def varying(cases: list[Case]) -> list[str]:
    axes = dict.fromkeys(axis for case in cases for axis in case)
    return [axis for axis in axes if len({case.get(axis) for case in cases}) > 1]


def in_words(figure: Figure, case: Case, axes: list[str]) -> str:
    return words.capital(figure.case_in_words({it: case[it] for it in axes if it in case}))


def summary(outcome: AnalysisOutcome, named: Headline | None = None) -> tuple[str, list[Exhibit]]:
    """The answer in a sentence, then pictures and tables. A `named` headline comes first."""
    headlines = [named] if named else []
    headlines += [h for _, report in outcome.reports for h in report.headlines]
    headlines = list({headline.title: headline for headline in headlines}.values())
    found = [(h, values_by_case(outcome.figures[h.shows.figure], h.shows)) for h in headlines]
    found = [(h, values) for h, values in found if any(v.number is not None for _, v in values)]
    if not found:
        return f"This is worked out for {words.counted(len(outcome.reports), 'case')}.", []
    headline, values = found[0]
    figure = outcome.figures[headline.shows.figure]
    axes = varying([case for case, _ in values])
    # A chart runs along numbers if it can, because nothing lies between one name and the next.
    moving = [it for it in outcome.analysis.swept if it in axes] or [outcome.analysis.swept[0]]
    along = min(moving, key=lambda it: has_names(values, it))
    others = [axis for axis in axes if axis != along]
    swept = [axis for axis in others if axis in outcome.analysis.swept]
    answer = _answer(
        headline,
        figure,
        _most_moved(values, outcome.analysis.swept),
        [along, *swept],
        outcome.analysis,
    )
    covered = {
        tuple(case[it] for it in outcome.analysis.swept)
        for case, value in values
        if value.number is not None
    }
    if (missing := len(outcome.reports) - len(covered)) > 0:
        answer += f" That leaves out {words.counted(missing, 'case')} in which it is undefined."
    if not headline.is_asked:
        picture: Exhibit = chart_of(headline, figure, values, along, others, answer)
        if swept == others and len(others) == 1 and has_names(values, along):
            picture = _grid(headline, figure, values, along, others[0]).heat_map(answer)
        return answer, [picture, _table(outcome, found, [along, *others])]
    exhibits: list[Exhibit] = []
    for asked, own in [pair for pair in found if pair[0].is_asked][:_MOST_ASKS]:
        figure = outcome.figures[asked.shows.figure]
        alt = answer if asked is headline else f"{asked.title}, by {along}."
        grid = _grid(asked, figure, own, along, others[0]) if len(others) == 1 else None
        if grid and (len(figure.labels(others[0])) > _MOST_SERIES or len(grid.named) == 2):
            exhibits.append(grid.heat_map(alt))
        else:
            exhibits.append(chart_of(asked, figure, own, along, others, alt))
        exhibits += [grid.look_up()] if grid else []
    if len(others) == 1 and len(exhibits) == 2 * len(found):
        return answer, exhibits
    table = _table(outcome, found, [along, *others])
    return answer, [*exhibits, table if others else grids.with_gains(table, figure.title_of(along))]


def _grid(
    headline: Headline, figure: Figure, values: Values, along: str, other: str
) -> grids.PivotTable:
    """Names go down the side, where there is room for them."""
    is_turned = has_names(values, other) and not has_names(values, along)
    down, across = (other, along) if is_turned else (along, other)
    return grids.PivotTable(headline, figure, values, down, across)


def _most_moved(values: Values, swept: tuple[str, ...]) -> Values:
    """The values at the one setting of the kind's own axes where the sweep makes most difference."""
    groups: dict[tuple[Label, ...], Values] = {}
    for case, value in values:
        if value.number is not None:
            own = tuple(label for axis, label in case.items() if axis not in swept)
            groups.setdefault(own, []).append((case, value))

    def spread(group: Values) -> float:
        return max(float(v) for _, v in group) - min(float(v) for _, v in group)

    # On a tie the middle setting wins, because the outer ones are often certain.
    found = list(groups.values())
    return max([found[len(found) // 2], *found], key=spread)


def _answer(
    headline: Headline,
    figure: Figure,
    defined: Values,
    axes: list[str],
    analysis: Analysis,
) -> str:
    along, *others = axes
    names = {axis: analysis.caption(axis).named(axis) for axis in axes}
    is_a_name = headline.title.startswith("Player ")
    subject = headline.title if is_a_name else f"the {words.lower_first(headline.title)}"
    constant = [a for a in defined[0][0] if a != along and a not in others]
    if constant:
        subject += f" ({words.lower_first(in_words(figure, defined[0][0], constant))})"
    low, high = (pick(defined, key=lambda pair: float(pair[1])) for pick in (min, max))

    def say(value: Value) -> str:
        return words.say(value, figure.unit)

    # The highest and the lowest were picked from all the pairs.
    if not change_between(low[1], high[1], comb(len(defined), 2)).is_real:
        verb = "shows no clear change from" if high[1].interval else "stays at"
        return (
            f"{words.capital(subject)} {verb} {say(low[1])}, whatever the value of {names[along]}."
        )
    if not others and not has_names(defined, along):
        ordered = sorted(defined, key=lambda pair: pair[0][along])
        steps = [float(b) - float(a) for (_, a), (_, b) in pairwise(ordered)]
        if min(steps) >= 0 or max(steps) <= 0:
            first, start = ordered[0]
            last, end = ordered[-1]
            moves = "rises" if min(steps) >= 0 else "falls"
            return (
                f"As {names[along]} goes from {words.label(first[along])} to {words.label(last[along])}, "
                f"{subject} {moves} from {say(start)} to {say(end)}."
            )
    trends = _steady_trends(defined, names, figure.unit)
    said = [f"On average, {subject} {words.series(trends[:3])}."] if trends else []
    for axis in [it for it in axes if others and has_names(defined, it)][:2]:
        by_name = [({axis: name}, value) for name, value in averages(defined, axis).items()]
        if ends := extremes(by_name, figure.unit, analysis.situation):
            rest = words.series([names[it] for it in axes if it != axis])
            said.append(f"Averaged over {rest}, {'it' if said else subject} is {ends}.")
    if said:
        return " ".join(said)
    cases = [({it: case[it] for it in axes}, value) for case, value in defined]
    return f"{words.capital(subject)} is {extremes(cases, figure.unit, analysis.situation)}."


def _steady_trends(values: Values, axes: dict[str, str], unit: Unit) -> list[str]:
    """Of several swept names, each that only ever moves the figure one way."""
    if len(axes) < 2 or any(value.interval for _, value in values):
        return []
    trends = []
    for axis in axes:
        if has_names(values, axis):
            continue
        lines: dict[tuple[Label, ...], dict[Label, float]] = {}
        for case, value in sorted(values, key=lambda pair: pair[0][axis]):
            rest = tuple(case[name] for name in axes if name != axis)
            lines.setdefault(rest, {})[case[axis]] = float(value)
        steps = [b - a for line in lines.values() for a, b in pairwise(line.values())]
        labels = list(next(iter(lines.values())))
        is_even = all(list(line) == labels for line in lines.values())
        if is_even and any(steps) and (min(steps) >= 0 or max(steps) <= 0):
            first, last = (fmean(line[labels[end]] for line in lines.values()) for end in (0, -1))
            trends.append(
                f"{'rises' if last > first else 'falls'} from {words.number_in(first, unit)} "
                f"to {words.number_in(last, unit)} as {axes[axis]} goes "
                f"from {words.label(labels[0])} to {words.label(labels[-1])}"
            )
    return trends


def chart_of(
    headline: Headline,
    figure: Figure,
    values: Values,
    along: str,
    others: list[str],
    answer: str,
) -> Chart:
    """One other axis makes the lines, if it is short enough. The reader picks among the rest."""
    by_line = [axis for axis in others if len(figure.labels(axis)) <= _MOST_SERIES][:1]
    by_panel = [axis for axis in others if axis not in by_line]
    if has_names(values, along):
        ranks = {name: n for n, name in enumerate(averages(values, along))}
        values = sorted(values, key=lambda it: ranks.get(it[0][along], len(ranks)))
    points = [
        Point(
            case[along],
            value,
            in_words(figure, case, by_line),
            in_words(figure, case, by_panel),
            Slice(headline.shows.figure, {**headline.shows.axes, **case}),
        )
        for case, value in values
    ]
    panels = list(dict.fromkeys(point.panel for point in points))
    kept = set(panels[: max(1, len(panels) * _MOST_POINTS // len(points))])
    return Chart(
        "bars" if has_names(values, along) else "lines",
        answer,
        figure.title_of(along),
        headline.title,
        figure.unit,
        tuple(point for point in points if point.panel in kept),
        picker="Show" if by_panel else "",
    )


def _table(
    outcome: AnalysisOutcome,
    found: list[tuple[Headline, Values]],
    axes: list[str],
) -> Table:
    """A column for each headline that has the same cases as the first."""
    cases = [case for case, _ in found[0][1]]
    alike = [(h, values) for h, values in found if [case for case, _ in values] == cases]
    figure = outcome.figures[found[0][0].shows.figure]
    columns = [Column(figure.title_of(axis)) for axis in axes]
    columns += [Column(h.title, outcome.figures[h.shows.figure].unit) for h, _ in alike]
    rows = tuple(
        (*(case[axis] for axis in axes), *(values[row][1] for _, values in alike))
        for row, case in enumerate(cases)
    )
    return Table(tuple(columns), rows)


def of_one_figure(outcome: AnalysisOutcome, headline: Headline) -> tuple[str, list[Exhibit]]:
    """The same for an analysis with no sweep, whose design names the figure to lead with."""
    figure = outcome.figures[headline.shows.figure]
    values = values_by_case(figure, headline.shows)
    defined = [it for it in values if it[1].number is not None]
    subject = f"The {words.lower_first(headline.title)}"
    axes = varying([case for case, _ in defined])
    if not axes:
        return f"{subject} is {words.say((defined or values)[0][1], figure.unit)}.", []
    captions = {it: words.Caption(words.lower_first(figure.title_of(it))) for it in axes}
    cases = [({it: case[it] for it in axes}, value) for case, value in defined]
    ends = extremes(cases, figure.unit, lambda case: words.situation(case, captions=captions))
    answer = f"{subject} is {ends or words.say(defined[0][1], figure.unit) + ' in every case'}."
    chart = chart_of(headline, figure, values, axes[0], axes[1:], answer)
    return answer, [chart, _table(outcome, [(headline, values)], axes)]
