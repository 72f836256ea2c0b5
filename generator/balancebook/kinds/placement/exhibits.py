"""Worker placement's pictures and tables."""

from itertools import product

from balancebook.core.report import (
    Chart,
    Column,
    Exhibit,
    HeatMap,
    Point,
    Section,
    Slice,
    Table,
    Tile,
)
from balancebook.core.value import Value
from balancebook.core.words import amount, counted, label, series
from balancebook.engines.placement.lookahead import PlayedRound
from balancebook.kinds.placement import findings
from balancebook.kinds.placement.results import Results

_MOST_DRAWN = 16


def seats(results: Results) -> tuple[Exhibit, ...]:
    scores = list(zip(results.players, results.play.points, strict=True))
    points = (
        Point(name, Value.of(n), shows=Slice("points", {"player": name})) for name, n in scores
    )
    chart = Chart("bars", findings.answer(results), "Seat", "Points", "number", tuple(points))
    rows = tuple((name, n, results.behind(seat)) for seat, (name, n) in enumerate(scores))
    return chart, Table(tuple(map(Column, ("Seat", "Points", "Fair compensation"))), rows)


def line_of_play(results: Results) -> Section:
    line = results.play.line
    spec = results.spec
    steps = list(zip(results.turns, line, strict=True))
    rows = tuple(
        (
            turn,
            results.players[seat],
            results.spaces[space],
            ", ".join(f"{label(n)} {name}" for name, n in spec.spaces[space].gives.items() if n),
            results.board.space_worths[space],
        )
        for turn, (seat, space) in enumerate(steps, start=1)
    )
    picks = (
        f"{name}: {series([results.spaces[s] for p, s in steps if p == seat]) or 'nothing'}"
        for seat, name in enumerate(results.players)
    )
    worth = "Worth, before the bonus" if spec.bonus else "Worth"
    table = Table(tuple(map(Column, ("Turn", "Player", "Space", "Gives", worth))), rows)
    return Section("line", "Who takes what?", "; ".join(picks) + ".", (table,))


def orders(results: Results) -> Section | None:
    if results.other_play is None:
        return None
    plays = {
        f"{results.spec.order.capitalize()} order (the design)": results.play,
        f"{results.other_order.capitalize()} order": results.other_play,
    }
    points = tuple(
        Point(name, Value.of(play.points[seat]), order)
        for order, play in plays.items()
        for seat, name in enumerate(results.players)
    )
    answer = findings.orders(results)
    rows = tuple(
        (name, *(play.points[seat] for play in plays.values()))
        for seat, name in enumerate(results.players)
    )
    caption = "In snake order, every second round goes in reverse."
    return Section(
        "orders",
        "Round order or snake order?",
        answer,
        (
            Chart("bars", answer, "Seat", "Points", "number", points),
            Table(tuple(map(Column, ("Seat", *plays))), rows, caption),
        ),
    )


def openings(results: Results) -> Section | None:
    """The whole round's payouts, by the first two picks."""
    if len(results.turns) < 2:
        return None
    slots = results.board.slots
    first, second = results.players[:2]
    spaces = [space for space, room in enumerate(slots) if room]
    plays: dict[tuple[int, int], PlayedRound] = {
        (a, b): results.lookahead.play((a, b), any_line=True)
        for a, b in product(spaces, repeat=2)
        if a != b or slots[a] > 1
    }
    # Against each opening, the reply that is best for the second player.
    outcomes = {
        a: max((play for (own, _), play in plays.items() if own == a), key=lambda p: p.points[1])
        for a in spaces
    }
    best = results.play.line[0]
    worst = min(spaces, key=lambda a: outcomes[a].points[0])
    best_points, worst_points = (outcomes[a].points[0] for a in (best, worst))
    answer = f"Against the best reply, every opening gives {first} {counted(best_points, 'point')}."
    if worst_points < best_points:
        answer = (
            f"Against the best reply, {first} scores {amount(best_points)} by opening with "
            f"{results.spaces[best]}, and only {amount(worst_points)} with {results.spaces[worst]}."
        )
    drawn = sorted(sorted(spaces, key=lambda a: -outcomes[a].points[0])[:_MOST_DRAWN])
    tiles = []
    for (row, a), (column, b) in product(enumerate(drawn), repeat=2):
        if play := plays.get((a, b)):
            lead = play.points[0] - max(play.points[1:])
            is_best = (a, b) == results.play.line[:2]
            tiles.append(Tile(row, column, amount(lead), float(lead), is_marked=is_best))
    names = tuple(results.spaces[space] for space in drawn)
    heat_map = HeatMap(
        answer,
        f"How far {first} ends ahead of the best rival, if all play well from there. Best play is boxed.",
        f"First pick, by {first}",
        f"Second pick, by {second}",
        names,
        names,
        tuple(tiles),
        ends=(f"{first} behind", f"{first} ahead"),
    )
    table = Table(
        tuple(map(Column, ("First pick", "Second pick", *results.players))),
        tuple(
            (results.spaces[a], results.spaces[b], *play.points) for (a, b), play in plays.items()
        ),
        "Each seat's points for the whole round",
    )
    return Section("openings", "How much do the first two picks matter?", answer, (heat_map, table))
