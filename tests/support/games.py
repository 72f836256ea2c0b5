"""Small whole games, written in a line or two."""

import re
from dataclasses import replace

import numpy as np

from balancebook.engines.games.bots.learner import Learner
from balancebook.engines.games.bots.minds import new_brain
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.machine.machine import Image
from support import ROOT

GAMES = ROOT / "tests/games"


def game(rules, keys="", players=2, before=""):
    """A design with one analysis, `g`. Unless the keys name the bots, no learner plays, which saves training it."""
    if "bots" not in keys:
        bots = ["random", *dict.fromkeys(re.findall(r"strategy\.(\w+)", keys)), "best"]
        keys = f"{keys}\nbots = {bots}" if keys else f"bots = {bots}"
    return f"{before}\n[analysis.g]\nkind = 'game'\nplayers = {players}\n{keys}\nrules = '''\n{rules}\n'''\n"


def example(name):
    return (GAMES / f"{name}.toml").read_text(encoding="utf-8")


def without_learning(design):
    return re.sub(r', "(learner|search)"', "", design)


def with_any_weights(program):
    """A learner, and a simulator to seat it. With random weights it is swayed by all that it is given."""
    simulator = Simulator(Image(program), 1_000, None)
    outline = simulator.outline("lead")
    rows = max(it.stop for it in outline.choices.values())
    brain = new_brain(outline.view, rows, len(outline.choices))
    brain.weights[:] = np.random.default_rng(0).normal(0, 0.1, len(brain.weights))
    learner = Learner(outline, brain, (), 0)
    return learner, simulator.with_minds(replace(learner.minds(), search_budget=40))
