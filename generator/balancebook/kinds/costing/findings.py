"""What a designer should notice about a cost curve, in sentences."""

from collections.abc import Iterator

from balancebook.core.errors import Problem
from balancebook.core.report import Finding
from balancebook.core.words import amount, counted, percent, series
from balancebook.engines import regression
from balancebook.kinds.costing.results import Results

_MOST_NAMED = 5


def answer(results: Results) -> str:
    if not (count := len(results.left_out)):
        return _verdict(results)
    who = next(iter(results.left_out)) if count == 1 else counted(count, "piece")
    return f"{_verdict(results)} {who} {'is' if count == 1 else 'are'} left out."


def _verdict(results: Results) -> str:
    cost = results.spec.cost
    piece = results.worst_first[0]
    if not (gap := results.gaps[piece]):
        forced = ", as so few pieces must" if len(results.names) <= results.fit.rank else ""
        every = "Every piece that has numbers" if results.left_out else "Every piece"
        return f"{every} lies exactly on the curve{forced}."
    furthest = f"{results.names[piece]}, whose {cost} is {amount(abs(gap))} too {'high' if gap > 0 else 'low'}"
    if count := len(results.outliers):
        verb = "is" if count == 1 else "are"
        return f"{count:,} of {counted(len(results.names), 'piece')} {verb} far off the curve; the worst is {furthest}."
    return f"No piece is far off the curve; the furthest is {furthest}."


def notice(results: Results) -> Iterator[Finding]:
    yield from _doubts(results)
    yield from _wrong_signs(results)
    yield from _not_judged(results)
    outliers = results.worst_first[: len(results.outliers)]
    for sign, word in ((-1, "cheap"), (1, "dear")):
        if pieces := [piece for piece in outliers if results.gaps[piece] * sign > 0]:
            named = [f"{results.names[p]} (by {amount(abs(results.gaps[p]))})" for p in pieces]
            text = (
                f"Too {word} for their stats{results.in_unit}: {series(named, most=_MOST_NAMED)}."
            )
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
    spec = results.spec
    pieces = len(results.names)
    fitted = len(results.fitted)
    stats = [stat for stat in results.fitted if stat is not None]
    if pieces <= fitted or pieces < spec.thresholds.pieces_per_weight * fitted:
        text = f"There are too few pieces to trust the curve: {pieces:,} for {counted(fitted, 'weight')}."
        yield Finding(
            "too few", f"{text} Add pieces, drop a stat, or give your own weights.", "warning"
        )
    worths = {piece: results.costs[piece] - results.gaps[piece] for piece in results.outliers}
    if worthless := [
        results.names[it] for it, worth in worths.items() if worth < 0 < results.costs[it]
    ]:
        text = (
            f"The other pieces put {series(worthless, most=_MOST_NAMED)} at less than nothing, so a "
            "straight line suits the cheap end poorly. Stats that multiply each other do this."
        )
        yield Finding("below nothing", text)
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


def _wrong_signs(results: Results) -> Iterator[Finding]:
    drawbacks = results.spec.drawbacks
    weights = results.weights
    stats = [stat for stat in results.stats if stat in results.fitted]
    # An outlier alone can turn a small weight negative.
    negative = [it for it in stats if max(weights[it] or 0, results.sound_weights[it] or 0) < 0]
    if negative := [it for it in negative if it not in drawbacks]:
        text = (
            f"More {series(negative, 'or')} goes with a lower cost, so the weight has the wrong sign. "
            "If less is better, list it under drawbacks."
        )
        yield Finding("negative weight", text)
    if positive := [it for it in drawbacks if (weights[it] or 0) > 0]:
        text = (
            f"More {series(positive, 'or')} is a drawback, yet goes with a higher cost, so the weight "
            "has the wrong sign. Check the costs, or give your own negative weight."
        )
        yield Finding("positive drawback", text, "warning")


def _not_judged(results: Results) -> Iterator[Finding]:
    if left_out := [f"{name} ({reason})" for name, reason in results.left_out.items()]:
        text = f"Left out of the curve: {series(left_out, most=_MOST_NAMED)}."
        yield Finding("left out", text, "warning")
    if results.statless:
        text = (
            f"Every stat is blank for {series(results.statless, most=_MOST_NAMED)}, and is read as 0. "
            "Leave out with “where” any piece that these stats do not describe."
        )
        yield Finding("no stats", text, "warning")
    if 0 < len(results.unjudged) < len(results.names):
        names = series([results.names[piece] for piece in results.unjudged], most=_MOST_NAMED)
        yield Finding("not judged", f"No other piece has stats that show a fair cost for {names}.")


def guesses(results: Results) -> tuple[Problem, ...]:
    if not results.statless:
        return ()
    message = (
        f"every stat is blank for {series(results.statless, most=_MOST_NAMED)}, and is read as 0"
    )
    hint = "write a 0 if that is meant, or leave the piece out with `where`"
    return (Problem(message, hint, ("stats",)).doubtful(),)
