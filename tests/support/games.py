"""Small whole games, written in a line or two."""

from support import ROOT

GAMES = ROOT / "tests/games"


def game(rules, keys="", players=2, before=""):
    """A design with one analysis, `g`."""
    return f"{before}\n[analysis.g]\nkind = 'game'\nplayers = {players}\n{keys}\nrules = '''\n{rules}\n'''\n"


def example(name):
    return (GAMES / f"{name}.toml").read_text(encoding="utf-8")
