"""The rules of a game with one rule changed at a time, each with a name for the page."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import median_low

from balancebook.engines.territory.rules import GAP, PLAIN, SEATS, SIDE, Rules


def rule_options(rules: Rules) -> Iterator[tuple[str, Rules]]:
    capturing = "optional" if rules.must_capture else "compulsory"
    yield f"Capturing is {capturing}", replace(rules, must_capture=not rules.must_capture)
    for seats in range(2, SEATS + 1):
        if seats != rules.seats:
            yield f"{seats} players", replace(rules, seats=seats)
    yield from _other_boards(rules)
    yield from _other_ways_to_win(rules)
    yield from _other_power_ups(rules)


def _other_boards(rules: Rules) -> Iterator[tuple[str, Rules]]:
    if not rules.layout:
        spots = [spot for power_up in rules.power_ups for spot in power_up.at] or [(0, 0)]
        for name, step in (("One row and column more", 1), ("One row and column fewer", -1)):
            rows, columns = (
                tuple(n + step for n in sizes) for sizes in (rules.rows, rules.columns)
            )
            fits = all(row < min(rows) and column < min(columns) for row, column in spots)
            if fits and max(*rows, *columns) <= SIDE:
                yield name, replace(rules, rows=rows, columns=columns)
        if len(rules.rows) * len(rules.columns) > 1:
            down = median_low(rules.rows)
            across = median_low(rules.columns)
            yield f"Always {down}×{across}", replace(rules, rows=(down,), columns=(across,))
    if rules.holes:
        yield "No holes", replace(rules, holes=Fraction(0))


def _other_ways_to_win(rules: Rules) -> Iterator[tuple[str, Rules]]:
    if not rules.terrains:
        return
    ways = {"points": "Most points wins", "squares": "Most squares wins"}
    if used := rules.terrains_in_use:
        richest = max(used, key=lambda terrain: terrain.worth).name
        ways.setdefault(richest, f"Most {richest} squares wins")
    for way, name in ways.items():
        if way != rules.win_by:
            yield name, replace(rules, win_by=way)
    if rules.win_by == "points":
        layout = tuple(tuple(GAP if it == GAP else PLAIN for it in row) for row in rules.layout)
        yield "No terrain", replace(rules, terrains=(), layout=layout)


def _other_power_ups(rules: Rules) -> Iterator[tuple[str, Rules]]:
    if not rules.power_ups:
        return
    yield "No power-ups", replace(rules, power_ups=())
    if 0 < rules.scaled_density < 1:
        yield "Twice as many power-ups", replace(rules, density=2 * rules.density)


def hiding_options(rules: Rules) -> Iterator[tuple[str, Rules]]:
    for name, hidden in (("All power-ups hidden", True), ("All power-ups visible", False)):
        changed = tuple(replace(power_up, hidden=hidden) for power_up in rules.power_ups)
        if changed != rules.power_ups:
            yield name, replace(rules, power_ups=changed)
