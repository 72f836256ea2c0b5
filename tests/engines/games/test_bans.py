"""A learner that is barred from an option never takes it when it could have avoided it."""

import random
from dataclasses import replace

import numpy as np
import pytest

from balancebook.engines.games.bots.learner.arrays import NO_BAN
from balancebook.engines.games.bots.network.arrays import copy_of
from balancebook.engines.games.play.seating import Driver
from balancebook.engines.games.program.endings import answer
from balancebook.study.questions import open_design
from support.whole_games.designs import game, with_any_weights
from support.whole_games.game_writer import indented

SHOP = """[components.shop]
pieces = [{ name = "Goat", cost = 1 }, { name = "Cow", cost = 4 }]
[components.scrolls]
pieces = [{ name = "Scroll", effect = "buy(0)" }]
"""
BUY = [
    "rule buy(help):",
    "  choose item from shop where item.cost <= purse + help",
    "  if item == 'Goat': goats += 1; needless += [{}][purse]",
]


def any_menu(rng, depth):
    """Its lines, and the purses with which it can be got through with no Goat."""
    if depth == 0 or (depth < 3 and rng.random() < 0.4):
        lines, help = rng.choice(
            [
                (["buy(0)"], 0),
                (["buy(1)"], 1),
                (["spare += 1", "if purse > 0: buy(2)"], 2),
                (["for scroll in scrolls: do scroll.effect"], 0),
                (["buy(3)", "buy(1)"], 1),
            ]
        )
        return lines, {purse for purse in (1, 2, 3) if purse + help >= 4}
    parts = [any_menu(rng, depth - 1) for _ in range(rng.randint(1, 3))]
    options = [line for n, it in enumerate(parts) for line in [f'"Way {n}":', *indented(it[0])]]
    return [f"choose step{depth}:", *indented(options)], set().union(*(it[1] for it in parts))


@pytest.mark.parametrize("is_training", [False, True])
@pytest.mark.parametrize("seed", range(16))
def test_through_menus_rules_and_effects(designer, seed, is_training):
    menu, avoidable = any_menu(random.Random(seed), 3)
    head = ("each player:", "together:")[seed % 2]
    turn = ["each player: purse = roll(d3); add roll(d2) to cup", head, *indented(menu)]
    rules = "\n".join([*BUY, "repeat 3:", *indented(turn)])
    keys = f"""player = {{ purse = 0, goats = 0, needless = 0, spare = 0 }}
table.cup.seen_by = '{("everyone", "nobody")[seed // 2 % 2]}'
ask = {{ goats = 'seat(2).goats', needless = 'seat(2).needless' }}"""
    flags = ", ".join(str(int(purse in avoidable)) for purse in (1, 2, 3))
    design = open_design(designer.write(game(rules.format(flags), keys, before=SHOP)), None, {})
    assert design.problems == []
    program = design.analyses["g"].specs[0][1].program
    learner, simulator = with_any_weights(program)
    bans = [0 if it.name == "item" else NO_BAN for it in program.sites.values()]
    barred = learner.banned(np.array(bans))
    if is_training:
        barred = replace(barred, network=copy_of(barred.network, is_growing=False))
        barred.policy[0].epsilon = 0.5
        barred = replace(barred, state=barred.new_state(learns=True))
    endings = Driver(simulator.seating_of([learner, barred])).play(np.arange(200, dtype=np.uint64))
    goats, needless = (answer(endings, 2, ask)[0].sum() for ask in (0, 1))
    assert needless == 0
    assert (goats > 0) == (len(avoidable) < 3)
