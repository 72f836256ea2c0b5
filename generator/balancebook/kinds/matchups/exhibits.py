"""The tier list, the heat map and the rest of a page."""

from itertools import combinations, pairwise

from balancebook.core import words
from balancebook.core.report import (
    Chart,
    Column,
    Entry,
    Exhibit,
    HeatMap,
    Point,
    Section,
    Slice,
    Table,
    Tile,
    both_ends,
)
from balancebook.core.stats.significance import change_between
from balancebook.core.value import Value
from balancebook.kinds.matchups.standings import TIERS, Standings

_MOST_BARS = 24


def _share(it: Standings, mine: int, theirs: int) -> str:
    return words.say(it.result(mine, theirs), "chance")


def _in_percent(value: Value) -> str:
    return words.briefly(value, "chance").strip("≈%")


def overview(it: Standings) -> tuple[Exhibit, ...]:
    tiers = {tier: [n for n in it.ranked if it.tier(n) == tier] for tier in TIERS}
    tier_list = Table(
        (Column("Tier"), Column("Average"), Column("Options, best first")),
        tuple(
            (
                tier,
                TIERS[tier],
                ", ".join(it.names[n] + ("*" if n in it.viable else "") for n in options),
            )
            for tier, options in tiers.items()
            if options
        ),
        "The tier list, by average against all the others. A star marks those in the best mix.",
    )
    averages = tuple((it.names[n], it.average[n]) for n in it.ranked)
    columns = (Column("Option"), Column("Average against the others", "chance"))
    return tier_list, _heat_map(it), Table(columns, averages, title="Each one's average")


def _heat_map(it: Standings) -> HeatMap:
    shown = both_ends(it.ranked)
    tiles = tuple(
        Tile(
            row,
            column,
            "?" if it.is_blank(i, j) else _in_percent(it.result(i, j)),
            it.shares[i][j] - 0.5,
            is_marked=it.is_estimated and bool(it.sides[i][j]),
            tip=f"{it.names[i]} against {it.names[j]}: "
            + ("no result" if it.is_blank(i, j) else _share(it, i, j)),
        )
        for row, i in enumerate(shown)
        for column, j in enumerate(shown)
        if i != j
    )
    caption = (
        "The row's share of the wins against the column, in percent. The strongest come first."
    )
    if it.is_estimated:
        caption += " These are estimates, and a box marks those too far from even to be luck."
    if len(shown) < len(it.names):
        caption += f" Only the {len(shown) // 2} strongest and weakest are drawn."
    names = tuple(it.names[n] for n in shown)
    return HeatMap(
        f"Every option against every other. {names[0]} has the best average, and {names[-1]} the worst.",
        caption,
        "Option",
        "Against",
        names,
        names,
        tiles,
        ends=("The row loses", "The row wins"),
        row_edge=tuple(_in_percent(it.average[n]) for n in shown),
        edge_title="Average",
    )


def pairings(it: Standings) -> Section:
    rows: list[tuple[Entry, ...]] = []
    for option in it.ranked:
        others = it.opponents(option)
        ends: list[Entry] = [None] * 4
        if others:
            best = others[0]
            worst = others[-1]
            ends = [
                it.names[best],
                it.result(option, best),
                it.names[worst],
                it.result(option, worst),
            ]
        rows.append((it.names[option], it.average[option], *ends))
    titles = ("Average", "Best against", "Share there", "Worst against", "Share there")
    table = Table((Column("Option"), *(Column(title, "chance") for title in titles)), tuple(rows))
    winner, loser = max(
        ((i, j) for i in it.ranked for j in it.ranked if i != j),
        key=lambda pair: it.shares[pair[0]][pair[1]],
    )
    answer = "Every pairing is even."
    if it.results.table[winner][loser]:
        answer = (
            f"The most one-sided pairing is {it.names[winner]} against {it.names[loser]}, "
            f"where {it.names[winner]} takes {_share(it, winner, loser)} of the wins."
        )
    every = Table(
        (Column("Option"), *(Column(it.names[n], "chance") for n in it.ranked)),
        tuple((it.names[i], *(it.result(i, j) for j in it.ranked)) for i in it.ranked),
        title="Every pairing",
        is_folded=True,
    )
    return Section(
        "pairings", "What is each good and bad against?", answer, (_averages(it), table, every)
    )


def _averages(it: Standings) -> Chart:
    shown = both_ends(it.ranked)
    points = (
        Point(it.names[n], it.average[n], shows=Slice("average", {"option": it.names[n]}))
        for n in shown
    )
    return Chart(
        "bars" if len(shown) <= _MOST_BARS else "dots",
        "Each option's average against the others, highest first. The table below has the figures.",
        "Option" if len(shown) == len(it.names) else "The strongest and weakest options",
        "Average share of the wins",
        "chance",
        tuple(points),
        guide="Even",
        guide_at=0.5,
    )


def best_mix(it: Standings) -> Section:
    parts = [f"{it.names[n]} {words.say(it.mix[n], 'chance')}" for n in it.viable]
    answer = f"Pick {words.series(parts, most=6)}. Nothing wins more than half its games against that mix."
    if len(it.viable) == 1:
        answer = f"Always pick {it.names[it.viable[0]]}. Nothing wins more than half its games against it."
    if not it.results.best.is_unique:
        answer += (
            " Other mixes do just as well, and this one uses every option that any of them does."
        )
    order = [
        *it.viable,
        *sorted((n for n in it.ranked if n not in it.viable), key=lambda n: -float(it.edge[n])),
    ]
    table = Table(
        (
            Column("Option"),
            Column("How often to pick it", "chance"),
            Column("Edge against that mix", "chance gap"),
        ),
        tuple((it.names[n], it.mix[n], it.edge[n]) for n in order),
        "An edge is an option's share of the wins against the best mix, less a half.",
    )
    points = (
        Point(it.names[n], it.mix[n], shows=Slice("mix", {"option": it.names[n]}))
        for n in it.viable[:_MOST_BARS]
    )
    chart = Chart("bars", answer, "Option", "How often to pick it", "chance", tuple(points))
    title = "What should a player pick, not knowing the other's choice?"
    return Section("mix", title, answer, (chart, table) if it.viable[1:] else (table,))


def circle(it: Standings) -> Section | None:
    if len(it.names) < 3:
        return None
    title = "Is there a circle of counters?"
    if not it.circle:
        return Section(
            "circle", title, "No. The options can be lined up so that none beats one ahead of it."
        )
    steps = list(pairwise([*it.circle, it.circle[0]]))
    beats = [f"{it.names[i]} beats {it.names[j]} ({_share(it, i, j)})" for i, j in steps]
    is_clear = all(it.sides[i][j] for i, j in steps)
    answer = f"{'Yes' if is_clear else 'Perhaps'}. {words.series(beats)}."
    answer += "" if is_clear else " Some of those wins could be luck."
    rows = tuple((it.names[i], it.names[j], it.result(i, j)) for i, j in steps)
    columns = (Column("Option"), Column("Against"), Column("Share of the wins", "chance"))
    return Section("circle", title, answer, (Table(columns, rows),))


def luck(it: Standings) -> Section | None:
    if not it.is_estimated:
        return None
    played = [(i, j) for i, j in combinations(it.ranked, 2) if not it.is_blank(i, j)]
    clear = sum(bool(it.sides[i][j]) for i, j in played)
    answer = (
        f"Of the {words.counted(len(played), 'pairing')}, {len(played) - clear or 'none'} "
        "could be even, with the difference down to luck."
    )
    for side, word in ((1, "above"), (-1, "below")):
        if options := [n for n in it.ranked if it.stands_out(n) == side]:
            answer += (
                f" {it.listed(options, 5)} {'are' if options[1:] else 'is'} clearly {word} average."
            )
    if not any(map(it.stands_out, it.ranked)):
        answer += " No option is clearly above or below average, so the tiers could all be luck."
    comparisons = len(it.names) * (len(it.names) - 1) // 2

    def clearly_above(option: int) -> str:
        below = [
            n
            for n in it.ranked
            if change_between(it.average[n], it.average[option], comparisons).direction > 0
        ]
        return it.listed(below, 5) or "None"

    table = Table(
        (Column("Option"), Column("Average", "chance"), Column("Clearly stronger than")),
        tuple((it.names[n], it.average[n], clearly_above(n)) for n in it.ranked),
        "Any other difference in the ranking could be luck.",
    )
    return Section("luck", "Which differences could be luck?", answer, (table,))
