"""A matrix game's pictures and tables."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from balancebook.core.report import (
    Attachment,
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
)
from balancebook.core.value import Value
from balancebook.core.words import amount, label, percent, series
from balancebook.engines.matrix import dominance
from balancebook.kinds.matrix import findings, nfg, spreadsheet
from balancebook.kinds.matrix.results import SEATS, Results

_MOST_DRAWN = 24
_MOST_EQUILIBRIA = 200


def _drawn(mix: tuple[Fraction, ...]) -> list[int]:
    """The options that fit in a picture: those played most, in their own order."""
    return sorted(sorted(range(len(mix)), key=lambda option: -mix[option])[:_MOST_DRAWN])


def payoff_table(results: Results, cells: Sequence[Sequence[Entry]], caption: str) -> Table:
    rows, columns = results.options
    titles = (" \\ ".join(results.players), *columns)
    return Table(
        tuple(map(Column, titles)),
        tuple((name, *row) for name, row in zip(rows, cells, strict=True)),
        caption,
    )


def overview(results: Results) -> tuple[Exhibit, ...]:
    rows, columns = (_drawn(mix) for mix in results.mixes)
    first, second = results.tables
    paid = results.players[results.paid]
    other = results.players[1 - results.paid]
    is_zero_sum = results.total == 0
    tiles = []
    for row, i in enumerate(rows):
        for column, j in enumerate(columns):
            lead = (first[i][j] - second[i][j]) * (-1 if results.paid else 1)
            text = (
                amount(lead / 2)
                if is_zero_sum
                else f"{amount(first[i][j])}, {amount(second[i][j])}"
            )
            tiles.append(Tile(row, column, text, float(lead)))
    what = (
        f"What {paid} wins from {other}" if is_zero_sum else f"Payoffs to {series(results.players)}"
    )
    is_cut = len(rows) * len(columns) < len(first) * len(first[0])
    shown = f"{what}, for the options played most" if is_cut else what
    heat_map = HeatMap(
        f"{what}. {findings.answer(results)}",
        f"{shown}. The edges show how often to play each.",
        results.players[0],
        results.players[1],
        tuple(results.options[0][i] for i in rows),
        tuple(results.options[1][j] for j in columns),
        tuple(tiles),
        ends=(f"Better for {other}", f"Better for {paid}"),
        row_edge=tuple(percent(results.mixes[0][i]) for i in rows),
        column_edge=tuple(percent(results.mixes[1][j]) for j in columns),
    )
    values = Table(
        (Column("Points a turn"), Column("With best play"), Column("With random play")),
        tuple(
            (results.players[s], Value.of(results.values[s]), Value.of(results.random_values[s]))
            for s in SEATS
        ),
    )
    return heat_map, *_as_written(results), values, *_downloads(results)


def _as_written(results: Results) -> list[Table]:
    if not (written := results.spec.table.written):
        return []
    first, second = results.players
    whose = (
        f"{first}'s and then {second}'s"
        if ";" in written[0][0]
        else f"paid to {results.players[results.paid]}"
    )
    return [
        replace(
            payoff_table(results, written, f"The resources in each cell, {whose}."), is_folded=False
        )
    ]


def _downloads(results: Results) -> list[Attachment]:
    first, second = results.tables
    corner = " \\ ".join(results.players)
    if results.total == 0:
        title = f"Payoffs to {results.players[results.paid]} (CSV)"
        text = spreadsheet.write_csv(corner, *results.options, results.tables[results.paid])
    else:
        pairs = [list(zip(*rows, strict=True)) for rows in zip(first, second, strict=True)]
        title = "Payoffs (CSV)"
        text = spreadsheet.write_csv(corner, *results.options, pairs)
    downloads = [Attachment("payoffs.csv", title, text)]
    if gambit := nfg.write_nfg(results.players, *results.options, results.tables):
        downloads.append(Attachment("payoffs.nfg", "Payoffs for Gambit (.nfg)", gambit))
    return downloads


def mixes(results: Results) -> Section:
    solution = results.solution
    plays = (findings.mix_in_words(results, seat, solution.chosen[seat]) for seat in SEATS)
    answer = "; ".join(f"{p}: {play}" for p, play in zip(results.players, plays, strict=True)) + "."
    points = [
        Point(
            results.options[seat][option],
            Value.of(results.mixes[seat][option]),
            results.players[seat],
            shows=Slice(
                "mix", {"player": results.players[seat], "option": results.options[seat][option]}
            ),
        )
        for seat in SEATS
        for option in _drawn(results.mixes[seat])
    ]
    chart = Chart("bars", answer, "Option", "Share of turns", "chance", tuple(points))
    columns = [Column("Player"), Column("Option"), Column("Share of turns", "chance")]
    has_oddments = max(map(max, solution.chosen)) < 10**9
    has_ranges = solution.ranges is not None and solution.count != 1
    caption = ""
    if has_oddments:
        columns.append(Column("Oddment"))
        caption += "Oddments are the same mix in whole numbers, like cards to draw from."
    if has_ranges:
        columns += [Column("At least", "chance"), Column("At most", "chance")]
        caption += " The least and most are over all equilibria."
    rows = []
    for seat in SEATS:
        for option, name in enumerate(results.options[seat]):
            row: list[Entry] = [results.players[seat], name, Value.of(results.mixes[seat][option])]
            if has_oddments:
                row.append(solution.chosen[seat][option])
            if has_ranges:
                row += [results.mix_end(end, seat, option) for end in (0, 1)]
            rows.append(tuple(row))
    table = Table(tuple(columns), tuple(rows), caption)
    return Section("mixes", "How should each player choose?", answer, (chart, table))


def equilibria(results: Results) -> Section | None:
    solution = results.solution
    if solution.count == 1 or len(solution.listed) == 1:
        return None
    listed = solution.listed[:_MOST_EQUILIBRIA]
    titles = (*results.players, *(f"Points for {player}" for player in results.players))
    rows: tuple[tuple[Entry, ...], ...] = tuple(
        (
            *(findings.mix_in_words(results, seat, equilibrium[seat]) for seat in SEATS),
            *map(Value.of, results.payoffs(equilibrium)),
        )
        for equilibrium in listed
    )
    count = f"{solution.count:,}" if solution.count else f"at least {len(listed)}"
    answer = f"There are {count} ways in which neither player gains by switching alone."
    if results.total is not None:
        answer = f"Any blend of {count} ways to play is as good: neither player gains by switching alone."
    elif findings.has_a_range(results):
        answer = (
            "There is a whole range of ways in which neither player gains by switching alone. The "
            "table has its ends: where two rows agree for one player, any blend of them is a way too."
        )
    caption = "The rest of this page describes the first row."
    if len(listed) != solution.count:
        caption += f" Only the first {len(listed)} are listed."
    table = Table(tuple(map(Column, titles)), rows, caption)
    return Section("equilibria", "How else could play settle?", answer, (table,))


def by_hand(results: Results) -> Section | None:
    """The oddments of a 2 by 2 table, step by step."""
    if results.total is None or tuple(map(len, results.options)) != (2, 2):
        return None
    (a, b), (c, d) = cells = results.tables[results.paid]
    rows, columns = results.options
    paid = results.players[results.paid]
    title = "Can I work it out by hand?"
    if saddles := dominance.saddle_points(results.own_tables[0]):
        i, j = saddles[0]
        answer = (
            f"Yes: {results.players[0]} can do no better than {rows[i]} against {columns[j]}, and "
            f"{results.players[1]} no better than {columns[j]} against {rows[i]}, so no oddments are needed."
        )
        return Section(
            "by-hand", title, answer, (payoff_table(results, cells, f"What {paid} gets"),)
        )

    def term(number: Fraction) -> str:
        return f"({label(number)})" if number < 0 else label(number)

    def step(seat: int, option: int, pair: tuple[Fraction, Fraction]) -> tuple[Entry, ...]:
        names = results.options[seat]
        high = max(pair)
        low = min(pair)
        gap = f"{names[1 - option]}: {label(high)} − {term(low)} = {label(high - low)}"
        oddment = results.solution.chosen[seat][option]
        return (
            results.players[seat],
            names[option],
            gap,
            oddment,
            Value.of(results.mixes[seat][option]),
        )

    steps = (step(0, 0, (c, d)), step(0, 1, (a, b)), step(1, 0, (b, d)), step(1, 1, (a, c)))
    top, bottom = results.solution.chosen[0]
    titles = ("Player", "Option", "Gap in the other option", "Oddment")
    check = (
        f"To check, average what {paid} gets in either column: ({top} × {term(a)} + {bottom} × "
        f"{term(c)}) ÷ {top + bottom} = {label(results.values[results.paid])} a turn."
    )
    answer = (
        "Yes: an option's oddment is the gap between the two payoffs of that player's other option, "
        "with any common factor taken out."
    )
    table = Table((*map(Column, titles), Column("Share of turns", "chance")), steps, check)
    return Section("by-hand", title, answer, (table,))
