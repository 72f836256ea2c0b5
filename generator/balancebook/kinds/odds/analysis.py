"""Put the report on a roll or deal together."""

from collections.abc import Iterator
from dataclasses import replace

from balancebook.core import words
from balancebook.core.report import Report
from balancebook.kinds import chance_report
from balancebook.kinds.kind import Context
from balancebook.kinds.odds.one_more import one_more
from balancebook.kinds.odds.results import Results
from balancebook.kinds.odds.spec import OddsSpec


def analyse(spec: OddsSpec, context: Context) -> Report:
    results = Results(spec, context)
    figures = context.allowing_for_inputs(own := results.figures())
    if context.request.figures is not None:
        return Report(figures)
    report = Report(
        figures,
        question=f"What are the odds for {words.series([name.replace('_', ' ') for name in spec.ask], most=3)}?",
        answer=chance_report.answer(figures),
        rules=tuple(chance_report.rules_taken(results.query.script)),
        findings=tuple(chance_report.certainties(figures)),
        headlines=chance_report.headlines(figures),
        inputs=tuple(chance_report.inputs({"let": spec.let, "given": spec.given, "ask": spec.ask})),
    )
    if not context.request.page:
        return report
    exhibits, sections = chance_report.exhibits_and_sections(figures)
    return replace(
        report,
        exhibits=exhibits,
        sections=sections,
        assumptions=tuple(_assumptions(spec)),
        method=tuple(chance_report.methods(own, spec.trials, spec.seed)),
    )


def follow_up(spec: OddsSpec, context: Context, report: Report) -> Report:
    """Each extra die takes about as long as the figures did."""
    if context.inexact:
        return report
    return replace(report, sections=(*report.sections, *one_more(spec, context, report.figures)))


def _assumptions(spec: OddsSpec) -> Iterator[str]:
    yield chance_report.FAIR_PLAY
    yield "A name is one roll, however often it is used. All deals from one component share it."
    if spec.given:
        yield f"Every answer assumes that this holds: {spec.given.source}."
