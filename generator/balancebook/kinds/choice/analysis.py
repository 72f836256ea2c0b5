"""What to say about a choice."""

import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from balancebook.core.report import Finding, Headline, Report, Slice
from balancebook.core.words import counted, label, series
from balancebook.kinds.choice import exhibits
from balancebook.kinds.choice.results import Results
from balancebook.kinds.choice.spec import ChoiceSpec
from balancebook.kinds.kind import Context


def analyse(spec: ChoiceSpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request))
    context.charge(30 * len(spec.options) * math.prod(map(len, spec.situations.values())))
    if context.request.figures is not None:
        return report
    inputs = [(option, formula.source) for option, formula in spec.options.items()]
    inputs += [("Only where", spec.where.source)] if spec.where else []
    report = replace(
        report,
        question="Which option pays best?",
        answer=_answer(results),
        findings=tuple(_notice(results)),
        headlines=tuple(
            Headline(
                f"Share of situations where {option} is best", Slice("share", {"option": option})
            )
            for option in results.options[:4]
        ),
        inputs=tuple(inputs),
    )
    if not context.request.page or not results.situations:
        return report
    return replace(
        report,
        exhibits=(exhibits.grid(results, report.answer), exhibits.payoffs(results)),
        sections=(exhibits.shares(results),),
        assumptions=(
            "Every situation counts once, however often it comes up in play.",
            "The option with the highest payoff is best. A break-even counts for none of them.",
            f"Best in under {label(spec.thresholds.hardly_ever * 100)}% of situations is called hardly ever.",
        ),
        method=("Every option is worked out in every situation.",),
    )


def _answer(results: Results) -> str:
    if not results.situations:
        return "No situation meets the condition, so there is nothing to choose."
    wins = results.wins
    first = results.options[0]
    parts = [f"{option} in {wins[option]:,}" for option in results.options[1:]]
    opening = f"{first} in {wins[first]:,} of {counted(len(results.situations), 'situation')}"
    even = f"; in {wins[None]:,} the best options break even" if wins[None] else ""
    return f"The best option is {series([opening, *parts])}{even}."


def _notice(results: Results) -> Iterator[Finding]:
    total = len(results.situations)
    if not total:
        yield Finding("no situations", "No situation meets the condition.", "warning")
        return
    for option in results.options:
        wins = results.wins[option]
        if wins and Fraction(wins, total) >= results.spec.thresholds.hardly_ever:
            continue
        if wins:
            text = f"Choosing {option} is hardly ever best: it pays in {wins:,} of {total:,} situations"
            only = next(situation for situation, best in results.best.items() if best == [option])
            text += f", when {exhibits.in_words(results, only)}." if wins == 1 else "."
        else:
            evens = sum(option in best for best in results.best.values())
            text = f"Choosing {option} is never best, in any of {counted(total, 'situation')}"
            text += f"; it only breaks even, in {evens:,}." if evens else "."
        gist = f"choosing {option} is never or hardly ever best, so nobody wants to be the one who does it."
        yield Finding(f"weak {option}", text, "warning", gist)
