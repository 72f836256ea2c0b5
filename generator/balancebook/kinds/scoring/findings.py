"""What a designer should notice about reward and cost curves, in sentences."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from balancebook.core import words
from balancebook.core.numbers import Number, compare_numbers
from balancebook.core.report import Finding
from balancebook.core.words import amount, counted, ordinal, series, signed, singular
from balancebook.engines import curves
from balancebook.kinds.scoring.results import Results

_MOST_CROSSINGS = 8


def _extremes(values: dict[str, Number], score: str) -> str:
    """`5 points with linear`, or the range from the lowest curve to the highest."""
    low = min(values, key=values.__getitem__)
    high = max(values, key=values.__getitem__)
    if values[low] == values[high]:
        same = counted(values[low], score)
        return f"{same} on every curve" if len(values) > 1 else same
    return f"from {counted(values[low], score)} ({low}) to {amount(values[high])} ({high})"


def answer(results: Results) -> str:
    spec = results.spec
    n = results.sizes[-1]
    totals = _extremes({name: results.total(name, n) for name in results.names}, spec.words.score)
    verb = "costs" if spec.role == "cost" else "scores"
    gains = {name: g for name in results.names if (g := results.gain(name, n).number) is not None}
    last = f", and the last one adds {_extremes(gains, spec.words.score)}" if gains else ""
    return f"A total of {counted(n, spec.words.item)} {verb} {totals}{last}."


def notice(results: Results) -> Iterator[Finding]:
    for name in results.names:
        yield from _pattern(results, name)
        yield from _dips(results, name)
        yield from _budget(results, name)
    yield from list(_crossings(results))[:_MOST_CROSSINGS]


def _pattern(results: Results, name: str) -> Iterator[Finding]:
    if not isinstance(totals := results.spec.curves[name], tuple):
        return
    if found := curves.patterns(totals):
        named = [p if times == 1 else f"{p} times {amount(times)}" for p, times in found]
        yield Finding(f"pattern {name}", f"The list for {name} is {series(named, 'or')}.")
    if (end := len(curves.rising_part(totals))) < results.sizes[-1]:
        item = singular(results.spec.words.item)
        yield Finding(
            f"cap {name}", f"With {name}, nothing is added after the {ordinal(end)} {item}."
        )


def _dips(results: Results, name: str) -> Iterator[Finding]:
    """Gains that only shrink are usually meant to. A dip is reported only if they also grow somewhere."""
    gains = [(n, g) for n in results.sizes if (g := results.gain(name, n).number) is not None]
    while gains and gains[-1][1] == 0:
        gains.pop()
    steps = [
        (n, before, gain, compare_numbers(gain, before))
        for (_, before), (n, gain) in pairwise(gains)
    ]
    item = singular(results.spec.words.item)
    dips = [step for step in steps if step[3] < 0]
    if dips and any(step[3] > 0 for step in steps):
        n, before, gain, _ = dips[0]
        again = (
            f" They dip again at {words.spans(d[0] for d in dips[1:])}." if len(dips) > 1 else ""
        )
        text = (
            f"The gains of {name} dip at the {ordinal(n)} {item}: {signed(gain, 'number')} "
            f"after {signed(before, 'number')}.{again}"
        )
        yield Finding(f"dip {name}", text, "warning", f"the gains of {name} dip.")
    falls = [n for n, gain in gains if gain < 0]
    if falls and any(gain > 0 for _, gain in gains):
        text = f"With {name}, the {ordinal(falls[0])} {item} lowers the total."
        yield Finding(f"fall {name}", text, "warning", f"one more {item} can lower {name}.")


def _budget(results: Results, name: str) -> Iterator[Finding]:
    if (budget := results.spec.budget) is not None and not results.affordable(name):
        text = f"With {name}, a budget of {counted(budget, results.spec.words.score)} buys nothing."
        yield Finding(f"nothing affordable {name}", text, "warning")


def _crossings(results: Results) -> Iterator[Finding]:
    """Only a curve that was once behind can be said to pass another."""
    item = singular(results.spec.words.item)
    passed: dict[tuple[str, int], list[str]] = {}
    for name, other in permutations(results.names, 2):
        if (n := results.overtakes(name, other)) and -1 in results.leads(name, other).values():
            passed.setdefault((name, n), []).append(other)
    for (name, n), others in sorted(passed.items(), key=lambda item: item[0][1]):
        text = f"At the {ordinal(n)} {item}, {name} passes {series(others)} and stays ahead."
        yield Finding(f"crossing {name} {others[0]}", text)
