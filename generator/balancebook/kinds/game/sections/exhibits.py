"""How the bots fare: by seat, and over a game."""

from fractions import Fraction

from balancebook.core import words
from balancebook.core.figure import Cell, value_of
from balancebook.core.histogram import bars_of
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
    Exhibit,
    Point,
    Rows,
    Section,
    Slice,
    Table,
)
from balancebook.core.stats.distribution import Distribution
from balancebook.core.value import Unit
from balancebook.engines.games.play.naming import player
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import (
    aim_title,
    ask_units,
    asks_in_words,
    bot_name,
    chance,
    play_of,
)

_EVERY_SEAT = "Bot in every seat"


def seats(results: Results, alt: str) -> tuple[Exhibit, ...]:
    points = []
    rows = list[tuple[Entry, ...]]()
    is_for_a_win = results.spec.aim == "win"
    figure = "win" if is_for_a_win else results.aim_figure
    shown = [1] if results.is_one_side else list(results.seats)
    titles = [f"{player(seat)} wins" if is_for_a_win else player(seat) for seat in shown]
    if results.is_one_side:
        titles = [aim_title(results)]
    has_draws = is_for_a_win and any(
        results.play(bot).chance(("draw", 0)).number for bot in results.playing
    )
    for bot in results.playing:
        play = results.play(bot)
        values = [
            play.chance(("win", seat)) if is_for_a_win else results.aim(bot, seat) for seat in shown
        ]
        shows = [Slice(figure, {"bot": bot, "seat": seat}) for seat in shown]
        if has_draws:
            values = [*values, play.chance(("draw", 0))]
            shows = [*shows, Slice("draw", {"bot": bot})]
        points += [
            Point(bot_name(bot), value, title, shows=it)
            for value, title, it in zip(values, [*titles, "Draw"], shows, strict=False)
        ]
        rows.append((bot_name(bot), *values))
    unit: Unit = "chance" if is_for_a_win else "number"
    y_title = "Share of games" if is_for_a_win else aim_title(results)
    columns = (
        Column(_EVERY_SEAT),
        *(Column(it, unit) for it in [*titles, *(["Draw"] if has_draws else [])]),
    )
    chart = Chart(
        "bars", alt, _EVERY_SEAT, y_title, unit, tuple(points), neutral="Draw" if has_draws else ""
    )
    return chart, Table(
        columns, tuple(rows), "" if is_for_a_win else f"{y_title}s.", is_folded=True
    )


def _entry(cell: Cell) -> Entry:
    """A number that was the same in every simulated game is shown as it is, with no margin."""
    if isinstance(cell, Distribution) and cell.method == "simulated" and len(cell.outcomes) == 1:
        return Fraction(cell.outcomes[0])
    return value_of(cell)


def _histogram(cells: dict[str, object], title: str, alt: str, first: str) -> list[Exhibit]:
    points, title = bars_of(
        {bot_name(bot): it for bot, it in cells.items() if isinstance(it, Distribution)}, title
    )
    if len({it.x for it in points}) < 2:
        return []
    return [
        Chart(
            "histogram",
            alt,
            title,
            "Share of games",
            "chance",
            points,
            picker=_EVERY_SEAT,
            first_panel=bot_name(first),
        )
    ]


def asks(results: Results) -> Section | None:
    units = ask_units(results)
    if not units:
        return None
    bot = results.strongest
    cells = {name: {it: results.ask(name, it) for it in results.playing} for name in units}
    answer = f"{words.capital(play_of(bot))}, {asks_in_words(results, bot)}."
    columns = (
        Column(_EVERY_SEAT),
        *(Column(results.spec.caption(name).title(name), unit) for name, unit in units.items()),
    )
    rows: Rows = tuple(
        (bot_name(it), *(_entry(cells[name][it]) for name in units)) for it in results.playing
    )
    charts = [
        chart
        for name in list(units)[:3]
        for chart in _histogram(
            {**cells[name]}, results.spec.caption(name).title(name), answer, bot
        )
    ]
    return Section("asks", "How does a game end?", answer, (*charts, Table(columns, rows)))


def course_of_play(results: Results) -> Section:
    bots = results.playing
    top = results.strongest
    turns = words.plural(results.length_word)
    lengths = {bot: results.play(bot).lengths for bot in bots}
    length = value_of(results.play(top).lengths)
    answer = words.capital(play_of(top))
    if length.number is None:
        answer += ", some games never end."
    elif isinstance(fixed := _entry(lengths[top]), int | Fraction):
        answer += (
            f", every game that was played lasted {words.counted(fixed, results.length_word)}."
        )
    else:
        together = (
            ", counting every player's"
            if results.spec.players > 1
            and not any(it.is_together for it in results.program.sites.values())
            else ""
        )
        noun = results.length_word if length.number == 1 else turns
        answer += f", a game lasts {words.say(length, 'number')} {noun} on average{together}."
        if length.method == "simulated" and results.league.simulated(top).capped.number:
            answer += " Some were stopped unfinished, so the true average is higher."
    columns = [Column(_EVERY_SEAT), Column(words.capital(turns))]
    rows: list[list[Entry]] = [[bot_name(bot), _entry(lengths[bot])] for bot in bots]
    caption = "Averages."
    if not results.is_one_side and results.has_scores:
        columns += [
            Column("Winning margin"),
            Column("Comebacks", "chance"),
            Column("Halfway leader wins", "chance"),
        ]
        caption += f" A comeback is a win by a player who trailed after half of the {turns}."
        if (leader := results.league.simulated(top).leader_wins).number is not None:
            answer += f" Whoever leads at halfway wins {chance(leader)} of the time."
        for bot, row in zip(bots, rows, strict=True):
            row += [
                value_of(results.play(bot).spread(("margin", 0))),
                results.league.simulated(bot).comeback,
                results.league.simulated(bot).leader_wins,
            ]
    charts = _histogram({**lengths}, f"{words.capital(turns)} in a game", answer, top)
    return Section(
        "course",
        "How long is a game, and how close?" if len(columns) > 2 else "How long is a game?",
        answer,
        (*charts, Table(tuple(columns), tuple(map(tuple, rows)), caption)),
    )
