"""Put a worker placement report together."""

from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.report import Headline, Report, Slice
from balancebook.core.words import label, series, settings
from balancebook.engines.placement.lookahead import MOVES
from balancebook.kinds.kind import Context
from balancebook.kinds.placement import exhibits, findings, plans
from balancebook.kinds.placement.results import Results
from balancebook.kinds.placement.spec import PlacementSpec


def analyse(spec: PlacementSpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request))
    context.charge(3 * (MOVES - results.lookahead.budget.left))
    if context.request.figures is not None:
        return report
    report = replace(
        report,
        question="What is going first worth?",
        answer=findings.answer(results),
        findings=tuple(findings.notice(results)),
        headlines=(Headline("Score", Slice("points")),),
        inputs=tuple(_inputs(results)),
    )
    if not context.request.page:
        return report
    sections = (
        exhibits.line_of_play(results),
        exhibits.orders(results),
        exhibits.openings(results),
    )
    return replace(
        report,
        exhibits=exhibits.seats(results),
        sections=tuple(filter(None, sections)),
        assumptions=(
            "This is one round, with everything in the open and nothing carried over.",
            "Each player looks ahead to their own final points, and expects the others to do so.",
            "Between equal outcomes, a player takes the space listed first.",
            "A worker must be placed while there is room, even on a space that the player holds.",
        ),
        method=(
            "Every line of play is followed to its end, so the points are exact."
            if spec.bonus
            else "With no bonus, nobody can beat taking the richest free space, so the points are exact.",
        ),
    )


def follow_up(spec: PlacementSpec, context: Context, report: Report) -> Report:
    """The table of plans takes thousands of rounds, where the figures may take one."""
    if len(spec.players) != 2:
        return report
    return replace(report, sections=(*report.sections, plans.section(Results(spec))))


def _inputs(results: Results) -> Iterator[tuple[str, str]]:
    spec = results.spec
    yield "Workers for each player", f"{spec.workers}, in {spec.order} order"
    yield "Resources", settings(spec.resources)
    spaces = []
    for space, worth in zip(spec.spaces, results.board.space_worths, strict=True):
        slots = "" if space.slots == 1 else f", {space.slots} slots"
        spaces.append(f"{space.name} (worth {label(worth)}{slots})")
    yield "Spaces", series(spaces, most=30)
    if spec.bonus:
        yield "Bonus", spec.bonus.source
