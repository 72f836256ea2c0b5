"""Whether the roles are even."""

from balancebook.core import words
from balancebook.core.report import Chart, Column, Point, Rows, Section, Slice, Table
from balancebook.core.stats.significance import change_between
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import bot_name, chance, play_of


def section(results: Results) -> Section | None:
    bot = results.strongest
    shares = {it: results.role_figure(bot, it) for it in results.program.roles}
    ranked = sorted(
        (it for it in shares if shares[it].number is not None), key=lambda it: -float(shares[it])
    )
    if len(ranked) < 2 or not float(shares[ranked[0]]):
        return None
    first, last = ranked[0], ranked[-1]
    title = "Chance of winning with it" if results.is_one_side else "Share of the wins"
    pairs = len(ranked) * (len(ranked) - 1) // 2
    if change_between(shares[last], shares[first], pairs).direction > 0:
        answer = (
            f"{words.capital(play_of(bot))}, {first} wins most ({chance(shares[first])} of the games "
            f"that it is in), and {last} least ({chance(shares[last])})."
        )
    else:
        answer = f"{words.capital(play_of(bot))}, no role clearly wins more than another."
    points = tuple(
        Point(it, shares[it], shows=Slice("role_share", {"bot": bot, "role": it})) for it in ranked
    )
    columns = (Column("Role"), *(Column(bot_name(it), "chance") for it in results.playing))
    rows: Rows = tuple(
        (role, *(results.role_figure(it, role) for it in results.playing)) for role in ranked
    )
    caption = f"{title}, with that bot in every seat. A shared win is split."
    chart = Chart("bars", answer, "Role", title, "chance", points)
    return Section("roles", "Which roles win?", answer, (chart, Table(columns, rows, caption)))
