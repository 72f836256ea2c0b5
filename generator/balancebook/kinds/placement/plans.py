"""For two players: the matrix in which each cell is a whole round."""

import math
from fractions import Fraction

from balancebook.core.report import Column, HeatMap, Section, Table, Tile
from balancebook.core.value import Value
from balancebook.core.words import amount, counted, percent
from balancebook.engines.matrix import zero_sum
from balancebook.engines.matrix.game import expected, in_whole_numbers, shares
from balancebook.engines.placement.plans import plan_table
from balancebook.kinds.placement.results import Results

_MOST_DRAWN = 10


def _plans_to_draw(mix: tuple[Fraction, ...]) -> list[int]:
    """The plans in use, and then others at even intervals."""
    stride = math.ceil(len(mix) / _MOST_DRAWN)
    ranked = sorted(range(len(mix)), key=lambda n: (-mix[n], n % stride))
    return sorted(ranked[:_MOST_DRAWN])


def section(results: Results) -> Section:
    first, second = results.players
    table = plan_table(results.board, results.turns)
    best = zero_sum.solve(in_whole_numbers(table.leads), survey=False).chosen
    lead = expected(table.leads, best)
    mixes = [shares(oddments) for oddments in best]
    tags = [[f"{'AB'[seat]}{n + 1}" for n in range(len(table.plans[seat]))] for seat in (0, 1)]
    orders = [
        [" > ".join(results.spaces[s] for s in plan) for plan in plans] for plans in table.plans
    ]
    rows, columns = (_plans_to_draw(mix) for mix in mixes)
    outcome = "the players are level"
    if lead:
        outcome = f"{first if lead > 0 else second} leads by {counted(abs(lead), 'point')}"
    if any(max(mix) < 1 for mix in mixes):
        outcome += " on average"
    answer = f"If each secretly fixes an order of preference and plays for the lead, {outcome}."
    caption = (
        f"The lead for {first} after a whole round. The edges show how often to use each plan."
    )
    if (len(rows), len(columns)) != tuple(map(len, mixes)):
        caption += (
            f" These are some of the {len(mixes[0]):,} × {len(mixes[1]):,} plans that differ."
        )
    if table.reordered < len(results.spaces):
        caption += (
            f" There are too many plans to try all, so only the {table.reordered} richest spaces "
            "are reordered, and the rest follow by worth."
        )
    tiles = tuple(
        Tile(row, column, amount(table.leads[i][j]), float(table.leads[i][j]))
        for row, i in enumerate(rows)
        for column, j in enumerate(columns)
    )
    heat_map = HeatMap(
        answer,
        caption,
        f"Plans for {first}",
        f"Plans for {second}",
        tuple(tags[0][i] for i in rows),
        tuple(tags[1][j] for j in columns),
        tiles,
        ends=(f"{second} ahead", f"{first} ahead"),
        row_edge=tuple(percent(mixes[0][i]) for i in rows),
        column_edge=tuple(percent(mixes[1][j]) for j in columns),
    )
    key = Table(
        (Column("Plan"), Column("Order of preference"), Column("Share of rounds", "chance")),
        tuple(
            (tags[seat][n], orders[seat][n], Value.of(mixes[seat][n]))
            for seat, drawn in enumerate((rows, columns))
            for n in sorted(drawn, key=lambda n: -mixes[seat][n])
        ),
        "The plans in the picture",
    )
    whole = Table(
        tuple(map(Column, (f"{first} \\ {second}", *orders[1]))),
        tuple((order, *row) for order, row in zip(orders[0], table.leads, strict=True)),
        f"The lead for {first}, plan against plan",
    )
    return Section(
        "plans", "What if both plan the round in advance?", answer, (heat_map, key, whole)
    )
