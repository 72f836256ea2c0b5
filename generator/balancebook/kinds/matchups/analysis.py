"""Put a matchups report together."""

from collections.abc import Iterator
from dataclasses import replace

from balancebook.core.report import Headline, Report, Slice
from balancebook.kinds.kind import Context
from balancebook.kinds.matchups import exhibits, findings, formulas
from balancebook.kinds.matchups.results import Results
from balancebook.kinds.matchups.spec import MatchupsSpec
from balancebook.kinds.matchups.standings import Standings


def analyse(spec: MatchupsSpec, context: Context) -> Report:
    results = Results(spec.file or formulas.worked_out(spec, context))
    request = context.request
    figures = context.allowing_for_inputs(results.figures(request))
    count = len(results.options)
    context.charge(count**2 * (10 + min(count, 30) * request.wants("mix", "edge", "viable")))
    if request.figures is not None:
        return Report(figures)
    standings = Standings(results, figures)
    report = Report(
        figures,
        question="Which are worth picking?",
        answer=findings.answer(standings),
        findings=tuple(findings.notice(standings)),
        headlines=(
            Headline("Average share of the wins", Slice("average")),
            Headline("Number worth picking", Slice("viable")),
        ),
        arbitrary=() if results.best.is_unique else ("mix", "edge"),
        rules=tuple(findings.gaps_and_disagreements(results.pairings)),
    )
    if not request.page:
        return report
    sections = (exhibits.pairings, exhibits.best_mix, exhibits.circle, exhibits.luck)
    return replace(
        report,
        exhibits=exhibits.overview(standings),
        sections=tuple(found for section in sections if (found := section(standings))),
        assumptions=(
            "Both players pick without seeing the other's choice, and want only to win.",
            "An option is worth picking if it is in a best mix: one that nothing beats on average.",
            "An average counts every other option equally, however often each is really played.",
        ),
        method=tuple(_method(results)),
    )


def _method(results: Results) -> Iterator[str]:
    if results.step:
        yield "The results are rounded to 15 digits before the best mix is found, so it is not exact."
    yield "The best mix is solved in fractions, and proved against every option."
    if results.sampling:
        yield (
            "Each result has a Wilson interval from its number of games. The intervals of the mix and "
            "the edges come from solving it again with the results moved as luck might have moved them."
        )
        yield "A difference counts as clear only after allowing for how many were compared."
