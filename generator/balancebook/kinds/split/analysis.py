"""Put a split's report together."""

from dataclasses import replace

from balancebook.core.report import Headline, Report, Slice
from balancebook.core.words import plural
from balancebook.kinds.kind import Context
from balancebook.kinds.split import exhibits, findings, method
from balancebook.kinds.split.results import Results
from balancebook.kinds.split.spec import SplitSpec


def analyse(spec: SplitSpec, context: Context) -> Report:
    results = Results(spec, context)
    report = Report(results.figures())
    if context.request.figures is not None:
        return report
    report = replace(
        report,
        question=f"Who wins, by {plural(spec.words.container)} {spec.words.taken}?",
        answer=findings.answer(results),
        findings=tuple(findings.notice(results)),
        headlines=(
            Headline(f"Chance of a win for {results.first}", Slice("win", {"side": results.first})),
            Headline("Chance of level totals", Slice("tie")),
        ),
        inputs=method.inputs(results),
    )
    if not context.request.page:
        return report
    return replace(
        report,
        exhibits=exhibits.outcomes(results),
        sections=(exhibits.lead(results), exhibits.bag(results), exhibits.finds(results)),
        assumptions=tuple(method.assumptions(results)),
        method=tuple(method.method(results)),
    )
