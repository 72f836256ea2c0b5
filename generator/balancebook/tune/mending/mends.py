"""For each piece that a page names, the change that would bring it into line."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from balancebook.core.errors import DesignError
from balancebook.core.report import Report, Standing
from balancebook.kinds.kind import Request
from balancebook.study.games import Study
from balancebook.study.load.analyses import SweepPoint, read_analysis
from balancebook.study.load.design import Design
from balancebook.study.load.tune_ranges import TuneRanges
from balancebook.study.run.outcomes import tasks_for
from balancebook.study.run.runner import Runner, Task
from balancebook.tune.evaluation import scope_with
from balancebook.tune.mending.levers import levers_of
from balancebook.tune.mending.search import Change, smallest_change

_MOST_MENDS = 5
# A mended piece must be this far inside the line, so that other learners will not name it again.
_WELL_INSIDE = 0.6


@dataclass(frozen=True)
class Mend:
    piece: str
    point: SweepPoint  # the first at which it is named
    before: Standing
    has_levers: bool
    change: Change | None = None
    after: Standing | None = None


def _trial(
    design: Design, analysis: str, case: int, before: Standing, change: Change
) -> Task | None:
    cell = change.lever.cell
    tuned = replace(design, tune_ranges=TuneRanges(cells={cell.name: cell}))
    try:
        scope = scope_with(tuned, {cell.name: change.value})
        read = read_analysis(analysis, design.tables["analysis"][analysis], scope)
    except DesignError:
        return None
    request = Request(frozenset([before.figure]), standings=True)
    label = f"{design.label(analysis)}, mending {cell.piece}"
    as_written = partial(design.as_written, analysis)
    unmended = tasks_for(design.analyses[analysis], request, label, as_written)[case]
    # Learners that never met the fault may not find it in a short trial, and would call it mended.
    origins = (unmended.spec, *unmended.origins)
    return replace(unmended, spec=read.specs[case][1].hurried(before.bot), origins=origins)


def mend_of(
    design: Design, analysis: str, case: int, report: Report, piece: str, runner: Runner
) -> Mend:
    point, spec = design.analyses[analysis].specs[case]
    before = report.standings[piece]
    side = 1 if before.excess > 0 else -1
    tried: dict[Change, Standing] = {}

    def gaps(changes: Sequence[Change]) -> list[float]:
        tasks = {it: task for it in changes if (task := _trial(design, analysis, case, before, it))}
        for change, found in zip(tasks, runner.run(list(tasks.values())), strict=True):
            if isinstance(found, Report) and piece in found.standings:
                tried[change] = found.standings[piece]
        return [
            side * tried[it].excess - _WELL_INSIDE if it in tried else math.inf for it in changes
        ]

    levers = levers_of(design, piece, before.levers, spec.also_reads_fields)
    change = smallest_change(levers, -side, abs(before.excess) - _WELL_INSIDE, gaps)
    if not change or tried[change].is_out_of_line:  # one step takes it from too strong to too weak
        return Mend(piece, point, before, bool(levers))
    return Mend(piece, point, before, True, change, tried[change])


def mends(
    study: Study, analysis: str, runner: Runner, known: Study | None = None
) -> Iterator[Mend]:
    """But for pieces that are named in the `known` study too."""

    def named(it: Study | None) -> dict[str, int]:
        reports = it.outcomes[analysis].reports if it and analysis in it.outcomes else ()
        found: dict[str, int] = {}
        for case, (_, report) in enumerate(reports):
            found |= {piece: case for piece in report.outliers if piece not in found}
        return found

    if analysis not in study.design.needs and not runner.is_brief:
        already = named(known)
        fresh = [it for it in named(study).items() if it[0] not in already]
        reports = [it for _, it in study.outcomes[analysis].reports]
        yield from runner.each(
            lambda it: mend_of(study.design, analysis, it[1], reports[it[1]], it[0], runner),
            fresh[:_MOST_MENDS],
        )
