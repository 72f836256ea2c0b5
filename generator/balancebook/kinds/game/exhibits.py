"""How the bots fare: by seat, against each other, and over a game."""

from balancebook.core import words
from balancebook.core.figure import value_of
from balancebook.core.histogram import bars_of
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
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
from balancebook.core.value import Unit
from balancebook.engines.games.machine.narration import player, spaced
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import aim_title, bot_name, chance, play_of

_EVERY_SEAT = "Bot in every seat"
_MOST_BARS = 30


def seats(results: Results, alt: str) -> tuple[Exhibit, ...]:
    points, rows, is_for_a_win = [], list[tuple[Entry, ...]](), results.spec.aim == "win"
    figure = "win" if is_for_a_win else results.aim_figure
    titles = [f"{player(seat)} wins" if is_for_a_win else player(seat) for seat in results.seats]
    has_draws = is_for_a_win and any(
        results.play(bot).chance(("draw", 0)).number for bot in results.playing
    )
    for bot in results.playing:
        play = results.play(bot)
        values = [
            play.chance(("win", seat)) if is_for_a_win else results.aim(bot, seat)
            for seat in results.seats
        ]
        shows = [Slice(figure, {"bot": bot, "seat": seat}) for seat in results.seats]
        if has_draws:
            values, shows = (
                [*values, play.chance(("draw", 0))],
                [*shows, Slice("draw", {"bot": bot})],
            )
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
    units: dict[str, Unit] = {
        name: "chance" if it else "number" for name, it in results.program.asks.items()
    }
    if not units:
        return None
    bot, cells = (
        results.strongest,
        {name: {it: results.ask(name, it) for it in results.playing} for name in units},
    )
    told = [
        f"{spaced(name)} {'has a chance of' if unit == 'chance' else 'averages'} "
        f"{words.say(value_of(results.ask(name, bot)), unit)}"
        for name, unit in units.items()
    ]
    answer = f"{words.capital(play_of(bot))}, {words.series(told)}."
    columns = (
        Column(_EVERY_SEAT),
        *(Column(words.name_in_words(name), unit) for name, unit in units.items()),
    )
    rows: Rows = tuple(
        (bot_name(it), *(value_of(cells[name][it]) for name in units)) for it in results.playing
    )
    charts = [
        chart
        for name in list(units)[:3]
        for chart in _histogram({**cells[name]}, words.name_in_words(name), answer, bot)
    ]
    return Section("asks", "How does a game end?", answer, (*charts, Table(columns, rows)))


def pairings(results: Results) -> Section | None:
    bots, seats, top = results.playing, results.spec.players, results.strongest
    if seats < 2 or len(bots) < 2:
        return None
    wins = {(a, b): results.league.beats(a, b) for a in bots for b in bots}
    beaten = [f"{spaced(it)} in {chance(wins[top, it])}" for it in bots if it != top]
    answer = f"{bot_name(top)} beats {words.series(beaten)} of games"
    answer += f", where an even share is 1 in {seats}." if seats > 2 else "."
    tiles = tuple(
        Tile(
            bots.index(a),
            bots.index(b),
            words.percent(value.ends[0] if value.number is None else value.number),
            float(value) - float(wins[b, b] if seats > 2 else wins[b, a]),
            tip=f"{bot_name(a)} beats {spaced(b)} in {chance(value)} of games",
        )
        for (a, b), value in wins.items()
    )
    names, rest = tuple(map(bot_name, bots)), "the other seats" if seats > 2 else "the other seat"
    caption = (
        "How often the bot at the left wins alone. It takes each seat in turn, with the bot at "
        f"the top in {rest}."
    )
    rows: Rows = tuple((bot_name(a), *(wins[a, b] for b in bots)) for a in bots)
    table = Table(
        (Column("Bot"), *(Column(f"Beats {spaced(it)}", "chance") for it in bots)),
        rows,
        is_folded=True,
    )
    board = HeatMap(answer, caption, "Bot", "Against", names, names, tiles, ("Behind", "Ahead"))
    return Section("pairings", "Which way of playing wins?", answer, (board, table))


def course_of_play(results: Results) -> Section:
    bots, top, turns = results.playing, results.strongest, words.plural(results.length_word)
    lengths = {bot: results.play(bot).lengths for bot in bots}
    length, answer = value_of(results.play(top).lengths), words.capital(play_of(top))
    if length.number is None:
        answer += ", some games never end."
    else:
        together = ", counting every player's" if results.spec.players > 1 else ""
        answer += f", a game lasts {words.say(length, 'number')} {turns} on average{together}."
    columns = [Column(_EVERY_SEAT), Column(words.capital(turns))]
    rows: list[list[Entry]] = [[bot_name(bot), value_of(lengths[bot])] for bot in bots]
    caption = "Averages."
    if results.spec.players > 1 and results.has_scores:
        columns += [Column("Winning margin"), Column("Comebacks", "chance")]
        caption += f" A comeback is a win by a player who trailed after half of the {turns}."
        for bot, row in zip(bots, rows, strict=True):
            row += [
                value_of(results.play(bot).spread(("margin", 0))),
                results.league.simulated(bot).comeback,
            ]
    charts = _histogram({**lengths}, f"{words.capital(turns)} in a game", answer, top)
    return Section(
        "course",
        "How long is a game?",
        answer,
        (*charts, Table(tuple(columns), tuple(map(tuple, rows)), caption)),
    )


def picks(results: Results) -> Section | None:
    bot = results.strongest
    picked = results.play(bot).picked
    offered = {option: None for it in results.playing for option in results.play(it).picked}
    if bot == "random" or not picked:
        return None
    names = {option: results.option_name(option) for option in offered}
    by_choice: dict[str, list[Point]] = {}
    for option, value in sorted(picked.items(), key=lambda it: -float(it[1])):
        shows = Slice("picked", {"bot": bot, "choice": option[0], "option": option[1]})
        by_choice.setdefault(option[0], []).append(
            Point(names[option], value, panel=words.name_in_words(option[0]), shows=shows)
        )
    choice, points = max(by_choice.items(), key=lambda it: len(it[1]))
    unused = [str(it.x) for it in points if not it.y.number]
    answer = (
        f"{words.capital(play_of(bot))}, the {spaced(choice)} most often taken when on offer is "
        f"{points[0].x}, at {chance(points[0].y)}."
    )
    if unused:
        answer += f" It never takes {words.series(unused, 'or', most=5)}."
    shown = tuple(it for points in by_choice.values() for it in points[:_MOST_BARS])
    chart = Chart(
        "bars",
        answer,
        "Option",
        "Taken when on offer",
        "chance",
        shown,
        picker="Choice",
        first_panel=words.name_in_words(choice),
    )
    columns = (
        Column("Choice"),
        Column("Option"),
        *(Column(bot_name(it), "chance") for it in results.playing),
    )
    rows: Rows = tuple(
        (
            words.name_in_words(it[0]),
            names[it],
            *(results.play(b).picked.get(it) for b in results.playing),
        )
        for it in offered
    )
    return Section(
        "picks",
        "Which options get taken?",
        answer,
        (
            chart,
            Table(columns, rows, "How often each is taken when it is on offer.", is_folded=True),
        ),
    )
