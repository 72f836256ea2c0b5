"""Whether the roles are even: a tier list, and a grid of each against each."""

from collections.abc import Iterator

from balancebook.core import words
from balancebook.core.report import (
    Chart,
    Column,
    Exhibit,
    Finding,
    HeatMap,
    Point,
    Rows,
    Section,
    Slice,
    Table,
    Tile,
    both_ends,
)
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.kinds.game.pieces.judgement import Judgement
from balancebook.kinds.game.results import Results
from balancebook.kinds.game.wording import bot_name, chance, play_of
from balancebook.kinds.tiers import GAPS, tier_of

_KEY = "roles"
_VERDICTS = {1: "too strong", -1: "too weak"}


def verdict(judgement: Judgement) -> str:
    said = []
    for side, what in _VERDICTS.items():
        if names := [it.member.name for it in judgement.roles if it.side == side]:
            said.append(f"{words.series(names, most=3)} {'are' if names[1:] else 'is'} {what}.")
    return " ".join(said)


def notice(judgement: Judgement) -> Iterator[Finding]:
    results = judgement.results
    for it in filter(lambda it: it.side, judgement.roles):
        name, what = it.member.name, _VERDICTS[it.side]
        wins = "a team that has it wins" if results.is_one_side else "it wins"
        others = "the other role wins" if len(judgement.roles) == 2 else "other roles win"
        text = (
            f"{name} is {what}: {play_of(results.strongest)}, {wins} {chance(it.member.value)} "
            f"of its games, where {others} about {it.expected:.0%}."
        )
        yield Finding(f"{what} {name}", text, "warning", f"{name} is {what}.", _KEY)


def _tier_list(shares: dict[str, Value]) -> Table:
    average = sum(map(float, shares.values())) / len(shares)
    tiers = {
        tier: [name for name, it in shares.items() if tier_of(float(it) - average) == tier]
        for tier in GAPS
    }
    return Table(
        (Column("Tier"), Column("Against the average"), Column("Roles, best first")),
        tuple((tier, GAPS[tier], ", ".join(names)) for tier, names in tiers.items() if names),
        f"The tier list. The average role wins {average:.0%} of its games.",
    )


def _grid(results: Results, ranked: list[str]) -> Iterator[HeatMap]:
    shown = both_ends(ranked)
    meetings = {
        (row, column): results.role_figure(results.strongest, one, other)
        for row, one in enumerate(shown)
        for column, other in enumerate(shown)
        if row != column
    }
    tiles = tuple(
        Tile(
            row,
            column,
            words.briefly(it, "chance").strip("≈%"),
            float(it) - 0.5,
            tip=f"{shown[row]} finishes ahead of {shown[column]}: {chance(it)}",
        )
        for (row, column), it in meetings.items()
        if it.number is not None
    )
    if tiles and not results.is_one_side:
        yield HeatMap(
            f"Every role against every other. {shown[0]} wins most, and {shown[-1]} least.",
            "How often the row's role finishes ahead of the column's, in percent.",
            "Role",
            "Against",
            tuple(shown),
            tuple(shown),
            tiles,
            ends=("The row finishes behind", "The row finishes ahead"),
        )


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
    exhibits: tuple[Exhibit, ...] = (
        Chart("bars", answer, "Role", title, "chance", points),
        _tier_list({it: shares[it] for it in ranked}),
        *_grid(results, ranked),
        Table(columns, rows, caption),
    )
    return Section(_KEY, "Which roles win?", answer, exhibits, names_outliers=True)
