"""Notice an upgrade that makes things worse: one step of a sweep that goes against the rest."""

from collections.abc import Iterator
from itertools import pairwise

from balancebook.core import words
from balancebook.core.figure import Figure, Place, value_of
from balancebook.core.numbers import Label
from balancebook.core.report import Finding, Headline
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.study.load.analyses import Analysis

_Series = list[tuple[Label, Value]]
# The share of steps that must go one way, for a step the other way to be a surprise.
_USUAL = 2 / 3


def dips(headline: Headline, figure: Figure, analysis: Analysis) -> Iterator[Finding]:
    for position, axis in enumerate(figure.axis_names):
        if any(isinstance(label, str) for label in figure.labels(axis)):
            continue
        lines: dict[Place, _Series] = {}
        for place in sorted(figure.cells, key=lambda place: place[position]):
            if (value := value_of(figure.cells[place])).number is not None:
                lines.setdefault(place[:position] + place[position + 1 :], []).append(
                    (place[position], value)
                )
        steps = sum(len(line) - 1 for line in lines.values())
        moves = [
            change_between(a, b, steps).direction
            for line in lines.values()
            for (_, a), (_, b) in pairwise(line)
        ]
        usual = max((1, -1), key=moves.count)
        if moves.count(usual) < _USUAL * (len(moves) - moves.count(0)):
            continue
        found = [
            (rest, line[n], line[n + 1])
            for rest, line in lines.items()
            for n in _reversals(line, usual, len(lines) > 2, steps)
        ]
        if found:
            rest, (start, before), (end, after) = max(
                found, key=lambda it: abs(float(it[1][1]) - float(it[2][1]))
            )
            names = [name for name in figure.axis_names if name != axis]
            where = analysis.situation(dict(zip(names, rest, strict=True)))
            extra = words.places_to_tell_apart(before.ends[0], [after.ends[0]], figure.unit)
            goes, went = ("raises", "lowers") if usual > 0 else ("lowers", "raises")
            when = f" when {where}" if where else ""
            others = ""
            if len(found) > 1:
                others = f" That happens in {words.counted(len(found) - 1, 'other case')} too."
            yield Finding(
                f"dip {headline.shows.figure} {axis}",
                f"A step up backfires{when}: taking {analysis.caption(axis).named(axis)} from {words.label(start)} to "
                f"{words.label(end)} {went} the {words.lower_first(headline.title)} from "
                f"{words.say(before, figure.unit, extra)} to {words.say(after, figure.unit, extra)}, "
                f"though it usually {goes} it.{others}",
                "warning",
            )


def _reversals(line: _Series, usual: int, is_one_of_many: bool, comparisons: int) -> Iterator[int]:
    """The steps that go against the usual direction.

    A fall that never recovers is a peak, not a dip. The last step cannot recover, so it counts
    only when there are other lines to show what is usual.
    """

    def direction(before: Value, after: Value) -> int:
        return change_between(before, after, comparisons).direction

    values = [value for _, value in line]
    for n, (before, after) in enumerate(pairwise(values)):
        if direction(before, after) == -usual:
            recovers = any(direction(before, later) == usual for later in values[n + 2 :])
            is_the_first = all(direction(a, b) != -usual for a, b in pairwise(values[: n + 1]))
            if recovers or (is_one_of_many and is_the_first and n == len(line) - 2):
                yield n
