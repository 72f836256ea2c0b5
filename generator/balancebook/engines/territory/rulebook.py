"""Write the rules into the record that compiled code reads."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from typing import get_args

from balancebook.engines.territory import records
from balancebook.engines.territory.records import Rulebook
from balancebook.engines.territory.rules import (
    EFFECTS,
    MOST_POINTS,
    PLAIN,
    SIDE,
    Action,
    PowerUp,
    Rules,
    Target,
    Timing,
)


def scale_of(rules: Rules) -> int:
    """Scores are kept as whole numbers of this many parts of a point."""
    return rules.parts_of_a_point if rules.win_by == "points" else 1


def rulebook_of(rules: Rules) -> Rulebook:
    book, scale = records.blank(records.RULEBOOK), scale_of(rules)
    settings = {
        "seats": rules.seats,
        "must_capture": rules.must_capture,
        "move_cap": rules.move_cap,
        "budget": rules.budget,
        "counts_points": rules.win_by == "points",
        "most_points": MOST_POINTS * scale,
        "variety": float(rules.variety),
        "holes": float(rules.scaled_holes),
        "density": float(rules.scaled_density),
        "heights": len(rules.rows),
        "widths": len(rules.columns),
        "power_ups": len(rules.power_ups),
    }
    for name, setting in settings.items():
        book[name] = setting
    book["height"][: len(rules.rows)] = sorted(rules.rows)
    book["width"][: len(rules.columns)] = sorted(rules.columns)
    _write_terrain(book, rules, scale)
    book["placed"] = records.NOTHING
    book["power_odds"][: len(rules.power_ups)] = _running(it.weight for it in rules.power_ups)
    for number, power_up in enumerate(rules.power_ups):
        _write_power_up(book, number, power_up, scale)
    return book


def _running(weights: Iterable[Fraction | int]) -> list[float]:
    totals = list(accumulate(map(Fraction, weights)))
    return [float(total / (totals[-1] or 1)) for total in totals]


def _write_terrain(book: Rulebook, rules: Rules, scale: int) -> None:
    terrains = range(len(rules.terrains))
    for terrain in (*terrains, PLAIN):
        book["terrain_worth"][terrain] = int(rules.worth(terrain) * scale)
    book["terrain_odds"][: len(terrains)] = _running(it.weight for it in rules.terrains)
    book["layout"] = records.DRAWN_AT_RANDOM if rules.draws_terrain else PLAIN
    for row, squares in enumerate(rules.layout):
        book["layout"][row * SIDE : row * SIDE + len(squares)] = squares
    # A low slider levels squares to the commonest terrain that counts for something.
    drawn = [n for n in terrains if rules.terrains[n].weight]
    book["level_terrain"] = max(
        drawn, key=lambda n: (rules.worth(n) > 0, rules.terrains[n].weight), default=PLAIN
    )


def _write_power_up(book: Rulebook, number: int, power_up: PowerUp, scale: int) -> None:
    for name in ("countdown", "lasts", "vanishes_after", "hidden", "permanent"):
        book[name][number] = getattr(power_up, name)
    book["is_chancy"][number] = power_up.is_chancy
    book["is_left_out"][number] = power_up.is_left_out
    book["when"][number] = get_args(Timing).index(power_up.when)
    book["is_bonus"][number] = power_up.bonus is not None
    book["bonus"][number] = int((power_up.bonus or 0) * scale) * book["counts_points"]
    book["first_effect"][number] = number * EFFECTS
    book["effects"][number] = len(power_up.effects)
    for row, column in power_up.at:
        book["placed"][row * SIDE + column] = number
    for slot, effect in enumerate(power_up.effects, number * EFFECTS):
        amount = effect.amount * (scale if effect.does in ("add", "subtract") else 1)
        amount = 1 / amount if effect.does == "divide" else amount
        book["amount"][slot], book["per"][slot] = amount.numerator, amount.denominator
        book["does"][slot] = get_args(Action).index(effect.does)
        book["affects"][slot] = get_args(Target).index(effect.affects)
        book["at_random"][slot] = effect.at_random
