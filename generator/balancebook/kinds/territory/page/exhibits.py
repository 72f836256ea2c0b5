"""How the bots fare: against each other, by seat, and over a game."""

from balancebook.core import words
from balancebook.core.figure import value_of
from balancebook.core.histogram import bars_of
from balancebook.core.report import (
    Chart,
    Column,
    Exhibit,
    HeatMap,
    Point,
    Rows,
    Section,
    Slice,
    Table,
    Tile,
)
from balancebook.core.stats.distribution import Distribution
from balancebook.engines.arena.league import Pairing
from balancebook.kinds.territory import findings
from balancebook.kinds.territory.findings import chance, weakest_first
from balancebook.kinds.territory.results import Results
from balancebook.kinds.territory.wording import board_in_words


def solution(results: Results) -> Table:
    columns = (Column("Board"), Column("First seat's lead under best play"))
    return Table(columns, ((words.capital(board_in_words(results.rules)), results.perfect_margin),))


def pairings(results: Results, alt: str) -> tuple[Exhibit, ...]:
    bots = weakest_first(results)
    seats = results.spec.seats
    pairs = {(a, b): results.league.pairing(a, b)._asdict() for a in bots for b in bots}
    tiles = []
    for (bot, other), ends in pairs.items():
        wins = words.briefly(ends["wins"], "chance")
        told = ", ".join(f"{end} {chance(ends[end])}" for end in ("wins", "draws", "losses"))
        heat = float(ends["wins"]) - float(ends["losses"]) / (seats - 1)
        place = (bots.index(bot), bots.index(other))
        tiles.append(Tile(*place, wins, heat, tip=f"{bot} against {other}: {told}"))
    how = "Seats are rotated on the same boards."
    if seats > 2:
        how += " The other bot fills all the other seats."
    names = tuple(map(words.capital, bots))
    board = HeatMap(
        alt,
        f"How often the bot at the left wins. The figures below have the draws too. {how}",
        "Bot",
        "Against",
        names,
        names,
        tuple(tiles),
        ("Behind", "Ahead"),
    )
    shown = [
        end
        for end in Pairing._fields
        if end != "capped" or any(float(it[end]) for it in pairs.values())
    ]
    rows: Rows = tuple(
        (f"{words.capital(bot)} v {other}", *(ends[end] for end in shown))
        for (bot, other), ends in pairs.items()
        if seats > 2 or bots.index(bot) >= bots.index(other)
    )
    table = Table(
        (Column("Pairing"), *(Column(words.capital(end), "chance") for end in shown)), rows
    )
    return (board, table) if len(bots) > 1 else (table,)


def seats(results: Results) -> Section:
    league = results.league
    bots = weakest_first(results)
    answer = findings.seat_advantage(results, bots[-1])[0]
    points = []
    for bot in bots:
        name = words.capital(bot)
        for seat in league.seats:
            shows = Slice("win", {"bot": bot, "seat": seat})
            points.append(Point(name, league.win(bot, seat), f"Seat {seat} wins", shows=shows))
        points.append(Point(name, league.draw(bot), "Draw", shows=Slice("draw", {"bot": bot})))
    chart = Chart(
        "bars", answer, "Bot in every seat", "Chance", "chance", tuple(points), neutral="Draw"
    )
    titles = [*(f"Seat {seat} wins" for seat in league.seats), "Draw"]
    rows: Rows = tuple(
        (words.capital(bot), *(league.win(bot, seat) for seat in league.seats), league.draw(bot))
        for bot in bots
    )
    table = Table((Column("Bot"), *(Column(title, "chance") for title in titles)), rows)
    return Section("seats", "Does the seat matter?", answer, (chart, table))


def course_of_play(results: Results) -> Section:
    league = results.league
    bots = weakest_first(results)
    best = bots[-1]
    word = results.score_word
    margins = {bot: league.margin(bot) for bot in bots}
    lengths = {bot: league.game_length(bot) for bot in bots}
    answer = f"Between {best} bots a game lasts {words.say(lengths[best].mean(), 'number')} turns"
    if league.comeback(best).number is not None:
        answer += (
            f", the margin is {words.say(value_of(margins[best]), 'number')} {words.plural(word)}, "
            f"and {chance(league.comeback(best))} of winners were behind at halfway"
        )
    answer += "."
    charts = []
    for title, spreads in (
        ("Turns in a game", lengths),
        (f"Margin, in {words.plural(word)}", margins),
    ):
        points, title = bars_of(
            {words.capital(b): it for b, it in spreads.items() if isinstance(it, Distribution)},
            title,
        )
        first = words.capital(best)
        if points:
            charts.append(
                Chart(
                    "histogram",
                    answer,
                    title,
                    "Share of games",
                    "chance",
                    points,
                    picker="Bot in every seat",
                    first_panel=first,
                )
            )
    columns = [Column(it) for it in ("Bot", "Turns", "Margin")]
    columns += [Column("Comebacks", "chance"), Column("Stopped at the cap", "chance")]
    rows = [
        (
            words.capital(b),
            lengths[b].mean(),
            value_of(margins[b]),
            league.comeback(b),
            league.capped(b),
        )
        for b in bots
    ]
    kept = len(columns) if any(float(league.capped(bot)) for bot in bots) else len(columns) - 1
    caption = (
        "Averages. A comeback is a win by a player who trailed when half the squares were closed."
    )
    table = Table(tuple(columns[:kept]), tuple(row[:kept] for row in rows), caption)
    return Section("course", "How long is a game, and how close?", answer, (*charts, table))
