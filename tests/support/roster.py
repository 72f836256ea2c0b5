"""A generated roster for the skirmish design, and its averages by plain arithmetic."""

import csv
import io
import random
from functools import cache
from math import comb

HEADINGS = ("Name", "Dice", "To Hit", "Damage", "Armour", "HP", "Points")


@cache
def destroyed(attacker, target):
    """Each die wounds if it hits and is not saved."""
    (dice, to_hit, damage, *_), (*_, armour, hp) = attacker, target
    chance = (7 - to_hit) / 6 * (armour - 1) / 6
    return sum(
        comb(dice, n) * chance**n * (1 - chance) ** (dice - n) * min(n * damage, hp) / hp
        for n in range(dice + 1)
    )


def averages(units, points):
    def share(i, j):
        gain = destroyed(units[i], units[j]) * points[j] / points[i]
        return gain / (gain + destroyed(units[j], units[i]) * points[i] / points[j])

    places = range(len(units))
    return [sum(share(i, j) for j in places if j != i) / (len(units) - 1) for i in places]


def averages_in(text):
    rows = [[int(it.rstrip("+")) for it in row[1:]] for row in [*csv.reader(io.StringIO(text))][1:]]
    return averages([tuple(row[:-1]) for row in rows], [row[-1] for row in rows])


def roster(count, seed):
    """As CSV. Each unit's points are its fair ones, put out by up to 30%."""
    luck = random.Random(seed)
    spans = ((1, 5), (3, 5), (1, 3), (2, 6), (1, 7))
    units = [tuple(luck.randint(*span) for span in spans) for _ in range(count)]
    fair = [1.0] * count
    for _ in range(30):
        fair = [
            it * (2 * share) ** 0.8 for it, share in zip(fair, averages(units, fair), strict=True)
        ]
    points = [round(it * 8 / min(fair) * luck.uniform(0.7, 1.3)) for it in fair]
    rows = (
        f"Unit {n + 1},{dice},{to_hit}+,{damage},{armour}+,{hp},{points[n]}\n"
        for n, (dice, to_hit, damage, armour, hp) in enumerate(units)
    )
    return ",".join(HEADINGS) + "\n" + "".join(rows)


def design_for_a_roster(skirmish):
    return skirmish.partition("[variant")[0].replace('"1..40"', '"1..200"')
