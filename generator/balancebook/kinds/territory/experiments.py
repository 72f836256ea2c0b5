"""Change one rule, play the same boards again, and see what moves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from statistics import median_low

import numpy as np

from balancebook.core.intervals import share_seen
from balancebook.core.value import Value
from balancebook.engines.territory import matches, tallies
from balancebook.engines.territory.playing import CAPPED, DRAW
from balancebook.engines.territory.records import NOBODY, Array
from balancebook.engines.territory.rules import GAP, PLAIN, SEATS, SIDE, Rules
from balancebook.kinds.territory.league import League

SLIDER = tuple(Fraction(step, 4) for step in range(5))
MORE_SKILL, MORE_LUCK = "More skill", "More luck"
_FEWEST_BOARDS, _USUAL_BOARDS, _MOST_BOARDS = 100, 2_000, 50_000
_OPERATIONS_FOR_A_BOARD = 200_000
_OFTEN_CAPPED = 0.1


@dataclass(frozen=True)
class Try:
    """One set of rules, played between the rivals and by the stronger one against itself."""

    league: League
    rules: Rules
    boards: int

    def _play(self, line_ups: list[matches.LineUp]) -> Array:
        return np.concatenate(list(self.league.play(self.rules, line_ups, self.boards)))

    @cached_property
    def alone(self) -> Array:
        return self._play([[self.league.spec.rivals[0]] * self.rules.seats])[:, 0]

    @cached_property
    def _halves_ahead(self) -> Array:
        """For each board, 2 for each weaker player that the stronger one led, and 1 if level."""
        seats = self.rules.seats
        strong, weak = self.league.spec.rivals
        results = self._play(matches.rotations(strong, weak, seats))
        scores = results["score"][..., :seats]
        own = np.diagonal(scores, axis1=1, axis2=2)[..., None]
        signs = np.sign(own - scores) * (results["winner"] != CAPPED)[..., None]
        return signs.sum((1, 2)) + seats * (seats - 1)

    def by_board(self, measure: str) -> Array:
        if measure == "skill":
            return self._halves_ahead / (2 * self.rules.seats * (self.rules.seats - 1))
        if measure == "turns":
            return self.alone["turns"].astype(float)
        winner = {"first": 0, "draws": DRAW}[measure]
        return (self.alone["winner"] == winner).astype(float)

    def value(self, measure: str) -> Value:
        seats, seed = self.rules.seats, self.league.spec.seed
        if measure == "skill":
            boards = tallies.count(self._halves_ahead)
            return tallies.share_by_board(boards, 2 * seats * (seats - 1), seats, seed)
        if measure == "turns":
            return tallies.mean_of(self.by_board(measure), seed)
        return share_seen(int(self.by_board(measure).sum()), self.boards, seed)

    def change_from(self, before: "Try", measure: str, comparisons: int) -> Value:
        changes = self.by_board(measure) - before.by_board(measure)
        return tallies.mean_of(changes, self.league.spec.seed, comparisons)

    def verdict(self, before: "Try", comparisons: int) -> str:
        """What the change of rules does, unless that cannot be read from the skill."""
        if any((it.alone["winner"] == CAPPED).mean() > _OFTEN_CAPPED for it in (self, before)):
            return "Often stopped at the cap"
        if any(it.value("skill").ends[1] < 0.5 for it in (self, before)):
            return "The weaker bot leads"
        change = self.change_from(before, "skill", comparisons)
        if not tallies.is_clear(change):
            return "None clear"
        return MORE_SKILL if float(change) > 0 else MORE_LUCK

    def captured(self, power_up: int) -> Value:
        seen = int((self.alone["first_holder"][:, power_up] != NOBODY).sum())
        return share_seen(seen, self.boards, self.league.spec.seed)

    def capturer_wins(self, power_up: int) -> Value:
        holders = self.alone["first_holder"][:, power_up]
        if not (games := int((holders != NOBODY).sum())):
            return Value.undefined("it was captured in no game", "simulated")
        won = int(((holders == self.alone["winner"]) & (holders != NOBODY)).sum())
        return share_seen(won, games, self.league.spec.seed)


class Experiments:
    def __init__(self, league: League) -> None:
        self.league, self.rules = league, league.rules
        work = matches.operations(self.rules, [league.spec.rivals] * 2)
        wanted = min(max(_USUAL_BOARDS, league.spec.trials // 10), _MOST_BOARDS)
        affordable = max(_FEWEST_BOARDS, wanted * _OPERATIONS_FOR_A_BOARD // work)
        self.boards = min(league.spec.trials, wanted, affordable)
        if league.spec.bots:
            tries = len(SLIDER) + len(self.rules.power_ups) + len(self.options())
            league.plan(2 * tries * self.boards * work)
        self.has_chance = bool(replace(self.rules, chance=Fraction(1)).random_elements())
        self._tries: dict[Rules, Try] = {}

    def options(self) -> list[tuple[str, Rules]]:
        # Below the middle of the slider, hiding a power-up on the map also takes it away.
        weighs_hiding = "search" in self.league.spec.rivals and self.rules.variety == 1
        return [*_options(self.rules), *(_hidings(self.rules) if weighs_hiding else ())]

    def tried(self, rules: Rules) -> Try:
        return self._tries.setdefault(rules, Try(self.league, rules, self.boards))

    @property
    def design(self) -> Try:
        return self.tried(self.rules)

    def at(self, slider: Fraction) -> Try:
        return self.tried(replace(self.rules, chance=slider)) if self.has_chance else self.design

    def without(self, power_up: int) -> Try:
        power_ups = list(self.rules.power_ups)
        power_ups[power_up] = replace(power_ups[power_up], is_left_out=True)
        return self.tried(replace(self.rules, power_ups=tuple(power_ups)))


def _options(rules: Rules) -> Iterator[tuple[str, Rules]]:
    """Each rule, changed by itself."""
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
            down, across = median_low(rules.rows), median_low(rules.columns)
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


def _hidings(rules: Rules) -> Iterator[tuple[str, Rules]]:
    for name, hidden in (("All power-ups hidden", True), ("All power-ups visible", False)):
        changed = tuple(replace(power_up, hidden=hidden) for power_up in rules.power_ups)
        if changed != rules.power_ups:
            yield name, replace(rules, power_ups=changed)
