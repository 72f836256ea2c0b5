"""Put the report on reward and cost curves together."""

from dataclasses import replace

from balancebook.core.report import Headline, Report, Slice
from balancebook.core.words import label, singular
from balancebook.kinds.kind import Context
from balancebook.kinds.scoring import exhibits, findings
from balancebook.kinds.scoring.results import Results
from balancebook.kinds.scoring.spec import ScoringSpec


def analyse(spec: ScoringSpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request))
    if context.request.figures is not None:
        return report
    item = singular(spec.words.item)
    asked = exhibits.asked(results)
    report = replace(
        report,
        question=f"What does one more {item} {'cost' if spec.role == 'cost' else 'add'}?",
        answer=asked[0].answer if asked else findings.answer(results),
        findings=tuple(findings.notice(results)),
        headlines=(Headline("Total", Slice("total")),),
        inputs=tuple(
            (name, ", ".join(map(label, curve)) if isinstance(curve, tuple) else curve.source)
            for name, curve in spec.curves.items()
        ),
    )
    if not context.request.page:
        return report
    return replace(
        report,
        exhibits=asked[0].exhibits if asked else exhibits.overview(results),
        sections=tuple(exhibits.sections(results)),
        assumptions=(
            "Size 0 comes to 0, and a list stays at its last entry.",
            "Overtaking, the budget and the distance look only at the sizes listed.",
        ),
        method=("Each curve is worked out at every size, in fractions unless it takes a root.",),
    )
