"""What a designer should notice about efficiency, in sentences."""

from collections.abc import Iterator
from fractions import Fraction

from balancebook.core.report import Finding
from balancebook.core.words import amount, counted, say, series, singular
from balancebook.kinds.efficiency.results import Exchange, Results


def rate(results: Results, cost: Fraction | float) -> str:
    units = results.spec.units
    return f"{counted(cost, units.cost)} a {singular(units.reward)}"


def cheapest(results: Results, exchanges: dict[str, Exchange]) -> str:
    if not (
        rates := {
            name: exchange.least / exchange.reward
            for name, exchange in exchanges.items()
            if exchange.reward
        }
    ):
        return "None of these wins anything, so there is no cost for each point."
    least = min(rates.values())
    names = series([name for name, own in rates.items() if own == least])
    return f"The best rate is {rate(results, least)}, from {names}."


def answer(results: Results) -> str:
    if (par := results.par()) is None or not results.rivals:
        return cheapest(results, results.exchanges)
    return (
        f"{results.spec.baseline} costs {rate(results, par)}. On average another action beats that "
        f"{say(results.room(), 'chance')} of the time."
    )


def is_narrow(results: Results, reward: Fraction | None = None) -> bool:
    room = results.room(reward).number
    return room is not None and room < results.spec.thresholds.narrow


def remedy(results: Results) -> str:
    """The least cut in the baseline's reward that ends a narrow margin."""
    assert results.baseline
    spec = results.spec
    own = results.baseline.reward
    # The room only grows as the reward falls, so a binary search finds it.
    enough = 0
    too_high = int(own / results.step)
    while too_high - enough > 1:
        middle = (enough + too_high) // 2
        enough, too_high = (
            (enough, middle) if is_narrow(results, middle * results.step) else (middle, too_high)
        )
    if not (reward := enough * results.step):
        return ""
    return (
        f"If {spec.baseline} gave {counted(reward, spec.units.reward)} and not {amount(own)}, "
        f"another action would beat it {say(results.room(reward), 'chance')} of the time."
    )


def notice(results: Results) -> Iterator[Finding]:
    baseline = results.spec.baseline
    par = results.par()
    if idle := [name for name, exchange in results.exchanges.items() if not exchange.reward]:
        text = f"There is no reward for {series(idle, 'or')}, and so no cost for each point."
        yield Finding("no reward", text, "warning" if baseline in idle else "note")
    if par is None:
        return
    if is_narrow(results):
        text = (
            f"The margin for cleverness is narrow: an action must cost under {rate(results, par)} "
            f"to beat {baseline}, which on average happens {say(results.room(), 'chance')} of the time. "
            + remedy(results)
        )
        yield Finding("narrow", text.strip(), "warning", "the margin for cleverness is narrow.")
    if never := [name for name in results.rivals if not results.margin(name).number]:
        yield Finding("never beats", f"{series(never)} can never beat {baseline}.", "warning")
    losing = [
        name
        for name, plan in results.plans.items()
        if plan.least >= par * plan.reward and set(results.spec.plans[name]) != {baseline}
    ]
    if losing:
        text = f"Even at best, there is no beating {baseline} with the plan {series(losing, 'or')}."
        yield Finding("plan never beats", text, "warning")
