"""Notice an upgrade that makes things worse: one step of a sweep that goes against the rest."""

from collections.abc import Iterator
from itertools import pairwise

from balancebook.core import words
from balancebook.core.figure import Figure, Place, value_of
from balancebook.core.numbers import TOLERANCE, Label
from balancebook.core.report import Finding, Headline
from balancebook.core.value import Value, difference

_Line = list[tuple[Label, Value]]
# The share of steps that must go one way, for a step the other way to be a surprise.
_USUAL = 2 / 3


def _direction(before: Value, after: Value) -> int:
    change = difference(after, before)
    slack = 0 if change.method == "exact" else TOLERANCE
    return 1 if change.ends[0] > slack else -1 if change.ends[1] < -slack else 0


def dips(headline: Headline, figure: Figure) -> Iterator[Finding]:
    for position, axis in enumerate(figure.axis_names):
        if any(isinstance(label, str) for label in figure.labels(axis)):
            continue
        lines: dict[Place, _Line] = {}
        for place in sorted(figure.cells, key=lambda place: place[position]):
            if (value := value_of(figure.cells[place])).number is not None:
                lines.setdefault(place[:position] + place[position + 1 :], []).append(
                    (place[position], value)
                )
        moves = [_direction(a, b) for line in lines.values() for (_, a), (_, b) in pairwise(line)]
        usual = max((1, -1), key=moves.count)
        if moves.count(usual) < _USUAL * (len(moves) - moves.count(0)):
            continue
        found = [
            (rest, line[n], line[n + 1])
            for rest, line in lines.items()
            for n in _slips(line, usual, len(lines) > 2)
        ]
        if found:
            rest, (start, before), (end, after) = max(
                found, key=lambda it: abs(float(it[1][1]) - float(it[2][1]))
            )
            names = [name for name in figure.axis_names if name != axis]
            where = words.situation(dict(zip(names, rest, strict=True)))
            extra = words.places_to_tell_apart(before.ends[0], [after.ends[0]], figure.unit)
            goes, went = ("raises", "lowers")[::usual]
            yield Finding(
                f"dip {headline.shows.figure} {axis}",
                f"A step up backfires{f' when {where}' * bool(where)}: taking {axis} from {words.label(start)} to "
                f"{words.label(end)} {went} the {words.lower_first(headline.title)} from "
                f"{words.say(before, figure.unit, extra)} to {words.say(after, figure.unit, extra)}, "
                f"though it usually {goes} it."
                + f" That happens in {words.counted(len(found) - 1, 'other case')} too."
                * (len(found) > 1),
                "warning",
            )


def _slips(line: _Line, usual: int, is_one_of_many: bool) -> Iterator[int]:
    """A hill that never climbs back is a peak. A last step is judged by the other lines'."""
    for n, ((_, before), (_, after)) in enumerate(pairwise(line)):
        if _direction(before, after) == -usual:
            recovers = any(_direction(before, later) == usual for _, later in line[n + 2 :])
            is_the_only = all(
                _direction(a, b) != -usual for (_, a), (_, b) in pairwise(line[: n + 1])
            )
            if recovers or (is_one_of_many and is_the_only and n == len(line) - 2):
                yield n
