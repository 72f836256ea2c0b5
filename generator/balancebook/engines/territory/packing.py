"""Write the rules into the record that compiled code reads."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from typing import get_args

from balancebook.engines.jit.records import blank
from balancebook.engines.territory import records
from balancebook.engines.territory.records import PackedRules
from balancebook.engines.territory.rules import (
    EFFECTS,
    MOST_POINTS,
    PLAIN,
    SIDE,
    EffectAction,
    EffectTarget,
    PowerUp,
    Rules,
    Timing,
)


def scale_of(rules: Rules) -> int:
    """Scores are kept as whole numbers of this many parts of a point."""
    return rules.parts_of_a_point if rules.win_by == "points" else 1


def pack_rules(rules: Rules) -> PackedRules:
    packed = blank(PackedRules)
    scale = scale_of(rules)
    packed.seats = rules.seats
    packed.must_capture = rules.must_capture
    packed.move_cap = rules.move_cap
    packed.budget = rules.budget
    packed.counts_points = rules.win_by == "points"
    packed.most_points = MOST_POINTS * scale
    packed.variety = float(rules.variety)
    packed.holes = float(rules.scaled_holes)
    packed.density = float(rules.scaled_density)
    packed.power_ups = len(rules.power_ups)
    packed.heights = len(rules.rows)
    packed.widths = len(rules.columns)
    packed.height[: len(rules.rows)] = sorted(rules.rows)
    packed.width[: len(rules.columns)] = sorted(rules.columns)
    _write_terrain(packed, rules, scale)
    packed.placed[:] = records.NOTHING
    packed.power_odds[: len(rules.power_ups)] = _running(it.weight for it in rules.power_ups)
    for number, power_up in enumerate(rules.power_ups):
        _write_power_up(packed, number, power_up, scale)
    return packed


def _running(weights: Iterable[Fraction | int]) -> list[float]:
    totals = list(accumulate(map(Fraction, weights)))
    return [float(total / (totals[-1] or 1)) for total in totals]


def _write_terrain(packed: PackedRules, rules: Rules, scale: int) -> None:
    terrains = range(len(rules.terrains))
    for terrain in (*terrains, PLAIN):
        packed.terrain_worth[terrain] = int(rules.worth(terrain) * scale)
    packed.terrain_odds[: len(terrains)] = _running(it.weight for it in rules.terrains)
    packed.layout[:] = records.DRAWN_AT_RANDOM if rules.draws_terrain else PLAIN
    for row, squares in enumerate(rules.layout):
        packed.layout[row * SIDE : row * SIDE + len(squares)] = squares
    # With the slider low, some squares get the commonest terrain that is worth something.
    drawn = [n for n in terrains if rules.terrains[n].weight]
    packed.level_terrain = max(
        drawn, key=lambda n: (rules.worth(n) > 0, rules.terrains[n].weight), default=PLAIN
    )


def _write_power_up(packed: PackedRules, number: int, power_up: PowerUp, scale: int) -> None:
    packed.countdown[number] = power_up.countdown
    packed.lasts[number] = power_up.lasts
    packed.vanishes_after[number] = power_up.vanishes_after
    packed.hidden[number] = power_up.hidden
    packed.permanent[number] = power_up.permanent
    packed.is_chancy[number] = power_up.is_chancy
    packed.is_left_out[number] = power_up.is_left_out
    packed.when[number] = get_args(Timing).index(power_up.when)
    packed.is_bonus[number] = power_up.bonus is not None
    packed.bonus[number] = int((power_up.bonus or 0) * scale) if packed.counts_points else 0
    packed.first_effect[number] = number * EFFECTS
    packed.effects[number] = len(power_up.effects)
    for row, column in power_up.at:
        packed.placed[row * SIDE + column] = number
    for slot, effect in enumerate(power_up.effects, number * EFFECTS):
        amount = effect.amount * (scale if effect.does in ("add", "subtract") else 1)
        amount = 1 / amount if effect.does == "divide" else amount
        packed.amount[slot] = amount.numerator
        packed.per[slot] = amount.denominator
        packed.does[slot] = get_args(EffectAction).index(effect.does)
        packed.affects[slot] = get_args(EffectTarget).index(effect.affects)
        packed.at_random[slot] = effect.at_random
