"""Find the rows or columns at the edge of a grid that only sum it up."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean

from balancebook.language.objects import field_name
from balancebook.sheets.rows.roles import RowDecision
from balancebook.sheets.rows.totals import label_kind

_SUMMARY = re.compile(
    r"(row_|col_|column_)?(min|max|minimum|maximum|worst|best)(_case)?|maximin|minimax|overall"
    r"|ev|expected(_value)?|mix|odds|oddments?|probability|win_rate|winrate|win|rank|score"
)
_REMARKS = re.compile(r"(.*_)?(remark|note|comment|description|source|status|todo|why)s?")
# A CSV holds an average as it was shown, which may be rounded.
_ROUNDING = 0.02

# One row or column: its label, and its numbers, with None for any other cell.
LabelledLine = tuple[str, Sequence[float | None]]


def holds_remarks(heading: str) -> bool:
    return bool(_REMARKS.fullmatch(field_name(heading)))


def is_summary(label: str) -> bool:
    """Whether it may head a total, an average or a rank."""
    is_named = bool(_SUMMARY.fullmatch(field_name(label)))
    return is_named or label_kind(label, ()) not in ("", "generic")


def margins(
    lines: Sequence[LabelledLine], across: Collection[str], listed: Collection[str]
) -> Iterator[tuple[int, RowDecision]]:
    """Each line that is not plainly an option. `across` are the other player's labels."""
    suspects = [n for n, (label, _) in enumerate(lines) if _is_suspect(label, across, listed)]
    options = [n for n in range(len(lines)) if n not in suspects]
    is_chart = all(lines[n][0] in across for n in options)
    for position in suspects if options else ():
        label, numbers = lines[position]
        is_last = position > options[-1]
        if _sums_up(numbers, [lines[n][1] for n in options]) and (label or is_last):
            yield position, "out"
        elif label and is_last:
            says_so = label_kind(label, ()) in ("total", "average") or None in numbers
            yield position, "probably out" if says_so or is_chart else "probably data"


def _is_suspect(label: str, across: Collection[str], listed: Collection[str]) -> bool:
    kind = label_kind(label, ())
    if label in listed or (label in across and label and kind not in ("total", "average")):
        return False
    return not label or is_summary(label)


def _sums_up(numbers: Sequence[float | None], options: Sequence[Sequence[float | None]]) -> bool:
    pairs = [
        (number, others)
        for number, *cells in zip(numbers, *options, strict=True)
        if number is not None and (others := [it for it in cells if it is not None])
    ]
    return bool(pairs) and any(
        all(
            math.isclose(it, summary(others), rel_tol=_ROUNDING, abs_tol=1e-9)
            for it, others in pairs
        )
        for summary in (sum, fmean, min, max)
    )
