"""What a designer should notice about a cost curve, in sentences."""

from collections.abc import Iterator

from balancebook.core.report import Finding
from balancebook.core.words import amount, counted, percent, series
from balancebook.engines import regression
from balancebook.kinds.costing.results import Results

_MOST_NAMED = 5


def answer(results: Results) -> str:
    cost, piece = results.spec.cost, results.furthest_first[0]
    if not (gap := results.gaps[piece]):
        forced = ", as so few pieces must" if len(results.names) <= results.fit.rank else ""
        return f"Every piece lies exactly on the curve{forced}."
    furthest = (
        f"{results.names[piece]}, at {amount(abs(gap))} {cost} too {'dear' if gap > 0 else 'cheap'}"
    )
    if count := len(results.outliers):
        verb = "is" if count == 1 else "are"
        return f"{count:,} of {counted(len(results.names), 'piece')} {verb} far off the curve; the worst is {furthest}."
    return f"No piece is far off the curve; the furthest is {furthest}."


def notice(results: Results) -> Iterator[Finding]:
    yield from _doubts(results)
    for sign, word in ((-1, "cheap"), (1, "dear")):
        if pieces := [piece for piece in results.outliers if results.gaps[piece] * sign > 0]:
            named = [f"{results.names[p]} (by {amount(abs(results.gaps[p]))})" for p in pieces]
            text = f"Too {word} for their stats, in {results.spec.cost}: {series(named, most=_MOST_NAMED)}."
            yield Finding(f"too {word}", text, "warning")
    if beaten := results.beaten:
        pairs = [
            f"{results.names[loser]} by {results.names[winner]}" for loser, winner in beaten.items()
        ]
        text = (
            "Beaten outright, by a piece that costs no more and is no worse in any stat: "
            f"{series(pairs, most=_MOST_NAMED)}."
        )
        yield Finding("beaten", text, "warning")


def _doubts(results: Results) -> Iterator[Finding]:
    """Reasons not to trust the fitted weights."""
    spec, pieces, fitted = results.spec, len(results.names), len(results.fitted)
    stats = [stat for stat in results.fitted if stat is not None]
    if pieces <= fitted or pieces < spec.thresholds.pieces_per_weight * fitted:
        text = f"There are too few pieces to trust the curve: {pieces:,} for {counted(fitted, 'weight')}."
        yield Finding(
            "too few", f"{text} Add pieces, drop a stat, or give your own weights.", "warning"
        )
    if tangled := [stat for stat in stats if results.weights[stat] is None]:
        constant = [stat for stat in tangled if len(set(results.stats[stat])) == 1]
        if constant:
            text = f"Every piece has the same {series(constant)}, so the list cannot show what that costs."
            yield Finding("constant", text, "warning")
        if moving := [stat for stat in tangled if stat not in constant]:
            text = f"The stats {series(moving)} are collinear: they move in step, so their weights are unknown."
            yield Finding("collinear", text, "warning")
    elif len(stats) > 1 and pieces > fitted:
        shares = {
            stat: regression.explained(
                [results.stats[s] for s in stats if s != stat], results.stats[stat]
            )
            or 0
            for stat in stats
        }
        if close := [stat for stat in stats if shares[stat] >= spec.thresholds.collinear]:
            text = (
                f"The weights of {series(close)} are unsure, because the stats are nearly collinear: "
                f"the others predict {percent(shares[close[0]])} of the variation in {close[0]}."
            )
            yield Finding("collinear", text, "warning")
    negative = [s for s in stats if (results.weights[s] or 0) < 0 and s not in spec.drawbacks]
    if negative:
        text = f"More {series(negative, 'or')} goes with a lower cost. If less is better, list it under drawbacks."
        yield Finding("negative weight", text)
