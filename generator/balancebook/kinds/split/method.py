"""A split's inputs, assumptions and method, in words."""

import math
from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.words import counted, plural, series
from balancebook.engines.split.simulation import Simulation, work_per_trial
from balancebook.kinds.split.results import Results
from balancebook.kinds.split.spec import DRAW

_CHECK_TRIALS = 20_000
_CHECK_WORK = 5_000_000
# Correct engines differ by this many standard errors less than once in a hundred million.
_BEYOND_LUCK = 6


def inputs(results: Results) -> tuple[tuple[str, str], ...]:
    spec = results.spec
    listed = {
        "Bag": series(
            [f"{s.count:,} × {s.name}" for s in results.deal.piece_types if s.count], most=20
        ),
        words.capital(plural(spec.words.container)): ", ".join(map(str, spec.containers)),
        results.taken_title: ", ".join(map(str, spec.taken)),
        "Level totals": "are a draw" if spec.ties == DRAW else f"go to {spec.ties}",
        "Weights": ", ".join(map(words.plain, spec.weights)),
        "Odds of each count": ", ".join(map(words.plain, spec.taken_odds)),
    }
    return tuple((name, text) for name, text in listed.items() if text)


def assumptions(results: Results) -> Iterator[str]:
    spec = results.spec
    deal = results.deal
    containers = plural(spec.words.container)
    spare = deal.pieces - deal.dealt
    yield (
        f"The bag is well mixed, and {counted(deal.dealt, 'piece')} of {deal.pieces:,} are dealt"
        + (f"; the other {spare:,} stay in the box." if spare > 1 else ".")
    )
    how = "one by one, in proportion to their weights" if spec.weights else "at random"
    yield (
        f"{words.capital(containers)} are {spec.words.taken} {how}: nobody knows what is inside. "
        f"Those {spec.words.taken} count for {results.first}, and the rest for {results.second}."
    )
    yield "The higher total wins."
    yield f"An upset is a win by the side with fewer {containers}, whatever their sizes."
    if not spec.taken_odds and len(spec.taken) > 1:
        yield f"Each number of {containers} is looked at alone, not how often it occurs."


def method(results: Results) -> Iterator[str]:
    spec = results.spec
    if results.simulated:
        why = "" if spec.method == "simulate" else "There are too many deals to count. "
        yield (
            f"{why}Figures that say “about” or ≈ are estimates from {spec.trials:,} simulated deals (seed "
            f"{spec.seed}). The true figure lies within the ± margin 95 times in 100."
        )
        return
    if results.leads[spec.taken[0]].method == "exact":
        yield "Every possible deal is counted, so the chances of winning are exact fractions."
    else:
        yield "Every possible deal is counted, in floating point: good to nine decimal places."
    yield _cross_check(results)


def _cross_check(results: Results) -> str:
    """Check the exact figures against a simulation, and say how closely they agree."""
    trials = max(500, min(_CHECK_TRIALS, _CHECK_WORK // work_per_trial(results.deal, False)))
    sampled = Simulation(results.deal, results.trials(trials)).leads()
    widest = 0.0
    for taken, lead in results.leads.items():
        seen = sampled[taken]
        for counted_share, seen_share in (
            (lead.above(0), seen.above(0)),
            (lead.exactly(0), seen.exactly(0)),
        ):
            chance = float(counted_share)
            gap = abs(chance - float(seen_share))
            luck = _BEYOND_LUCK * (math.sqrt(chance * (1 - chance) / trials) + 2 / trials)
            if gap > luck:
                raise RuntimeError(f"the two split engines disagree by {gap} at taken={taken}")
            widest = max(widest, gap)
    return (
        f"As a check, {trials:,} deals were also simulated. No chance of winning or tying differs "
        f"by more than {math.ceil(widest * 1000) / 10:.1f} percentage points, which is within luck."
    )
