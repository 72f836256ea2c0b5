"""Put an efficiency report together, with its charts and tables."""

from dataclasses import replace

from balancebook.core.numbers import as_label
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
    Headline,
    Point,
    Report,
    Section,
    Slice,
    Table,
)
from balancebook.core.words import capital, counted, label, plural, say, series
from balancebook.kinds.efficiency import findings
from balancebook.kinds.efficiency.results import Exchange, Results
from balancebook.kinds.efficiency.spec import EfficiencySpec
from balancebook.kinds.kind import Context

_MOST_DRAWN = 30


def analyse(spec: EfficiencySpec, context: Context) -> Report:
    results = Results(spec)
    report = Report(results.figures(context.request))
    if context.request.figures is not None:
        return report
    has_margins = results.room().number is not None
    headlines = [
        Headline("Room for cleverness", Slice("room")),
        Headline("Chance of beating the baseline", Slice("margin")),
    ]
    report = replace(
        report,
        question="Which actions are worth their cost?",
        answer=findings.answer(results),
        findings=tuple(findings.notice(results)),
        headlines=tuple(headlines if has_margins else [Headline("Best rate", Slice("best"))]),
        inputs=tuple((name, series(steps, most=20)) for name, steps in spec.plans.items()),
    )
    if not context.request.page:
        return report
    sections = [_margins(results)] if has_margins else []
    if spec.plans:
        answer = findings.cheapest(results, results.plans)
        sections.append(
            Section("plans", "How do the plans compare?", answer, _rates(results, "plan", answer))
        )
    return replace(
        report,
        exhibits=(*_rates(results, "action", report.answer), *_room(results)),
        sections=tuple(sections),
        assumptions=(
            "An action's costs are equally likely, unless it gives their odds.",
            "The baseline is taken at its best rate, and only a strictly lower rate beats it.",
            "The room for cleverness is the other actions' average chance of beating it. "
            f"Under {label(spec.thresholds.narrow * 100)}% is called narrow.",
        ),
        method=("Every rate is an exact fraction. A plan adds up its costs, and its rewards.",),
    )


def _rates(results: Results, axis: str, alt: str) -> tuple[Chart, Table]:
    exchanges: dict[str, Exchange] = results.plans if axis == "plan" else results.exchanges
    prefix = "plan_" if axis == "plan" else ""
    par = results.par()
    units = results.spec.units
    points = tuple(
        Point(name, getattr(exchange, end), f"At {end}", shows=Slice(prefix + end, {axis: name}))
        for name, exchange in list(exchanges.items())[:_MOST_DRAWN]
        for end in ("best", "worst")
    )
    chart = Chart("bars", alt, capital(axis), results.rate_title, "number", points)
    if par is not None:
        chart = replace(
            chart, guide=f"{results.spec.baseline} (lower beats it)", guide_at=float(par)
        )
    costs = plural(units.cost)
    titles = (capital(axis), f"Least {costs}", f"Most {costs}", capital(plural(units.reward)))
    columns = tuple(map(Column, (*titles, "Best rate", "Worst rate")))
    rows = tuple(
        (name, d.least, d.most, d.reward, d.best, d.worst) for name, d in exchanges.items()
    )
    return chart, Table(
        columns, rows, f"A rate is {costs} for each {units.reward.partition('/')[0]}."
    )


def _room(results: Results) -> list[Table]:
    if results.par() is None or not results.rivals:
        return []
    columns = (Column("Action"), Column("Average chance that another beats it", "chance"))
    return [Table(columns, ((results.spec.baseline, results.room()),))]


def _margins(results: Results) -> Section:
    assert results.baseline
    spec = results.spec
    own = results.baseline.reward
    rewards = results.other_rewards()
    answer = findings.remedy(results) if findings.is_narrow(results) else ""
    answer = answer or (
        f"On average another action beats {spec.baseline} {say(results.room(rewards[0]), 'chance')} of the time "
        f"if it gives {counted(rewards[0], spec.units.reward)}, "
        f"and {say(results.room(rewards[-1]), 'chance')} if it gives {label(rewards[-1])}."
    )
    chart = Chart(
        "bars",
        answer,
        f"{capital(plural(spec.units.reward))} for {spec.baseline}",
        "Average chance of beating it",
        "chance",
        tuple(
            Point(as_label(r), results.room(r), "The design" if r == own else "Another reward")
            for r in rewards
        ),
        series=("The design", "Another reward"),
        neutral="Another reward",
        guide="Narrow below this",
        guide_at=float(spec.thresholds.narrow),
    )
    nearby = sorted(sorted(rewards, key=lambda reward: abs(reward - own))[:5])
    columns = (
        Column("Action"),
        Column("Break-even cost"),
        *(
            Column(f"At {label(r)} (now)" if r == own else f"At {label(r)}", "chance")
            for r in nearby
        ),
    )
    rows: list[tuple[Entry, ...]] = [
        (name, results.break_even(name), *(results.margin(name, r) for r in nearby))
        for name in results.rivals
    ]
    rows.append(("Average", None, *map(results.room, nearby)))
    caption = f"How often each action beats {spec.baseline}, at each reward for {spec.baseline}"
    title = "What if the baseline's reward changed?"
    return Section("margins", title, answer, (chart, Table(columns, tuple(rows), caption)))
