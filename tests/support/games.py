"""Small whole games, written in a line or two."""

import re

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
