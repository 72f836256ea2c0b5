"""What a designer should notice about a round of worker placement, in sentences."""

from collections.abc import Iterator

from balancebook.core.report import Finding
from balancebook.core.words import amount, counted, series
from balancebook.kinds.placement.results import Results, spread


def answer(results: Results) -> str:
    points = results.play.points
    if not spread(results.play):
        return f"The seats are level: with best play each scores {counted(points[0], 'point')}."
    scores = series(
        [f"{amount(n)} for {name}" for name, n in zip(results.players, points, strict=True)]
    )
    return f"Best play scores {scores}, so the seat is worth up to {counted(spread(results.play), 'point')}."


def orders(results: Results) -> str:
    assert results.other_play
    own = spread(results.play)
    other = spread(results.other_play)
    name = f"{results.other_order.capitalize()} order"
    if own == other:
        return f"{name} would leave the gap between the seats at {counted(own, 'point')}."
    return (
        f"{name} would {'narrow' if other < own else 'widen'} the gap between the seats "
        f"from {amount(own)} to {counted(other, 'point')}."
    )


def notice(results: Results) -> Iterator[Finding]:
    spec = results.spec
    play = results.play
    if spread(play):
        seats = [seat for seat in range(len(results.players)) if results.behind(seat)]
        gifts = [f"{results.players[s]} {counted(results.behind(s), 'point')}" for s in seats]
        yield Finding("compensation", f"To level the seats, give {series(gifts)}.")
    if results.other_play and spread(results.other_play) < spread(play):
        yield Finding("fairer order", orders(results))
    if unused := [s.name for n, s in enumerate(spec.spaces) if s.slots and n not in play.line]:
        yield Finding(
            "unused spaces", f"With best play nobody takes {series(unused, 'or')}.", "warning"
        )
    if idle := len(spec.players) * spec.workers - len(results.turns):
        text = f"The board fills up, which leaves {counted(idle, 'worker')} with nowhere to go."
        yield Finding("idle workers", text, "warning")
