"""A small game that tests give rules to."""

from balancebook.core.errors import DesignError
from balancebook.engines.games.bots.simple import simple_bots
from balancebook.engines.games.machine.machine import Image
from balancebook.engines.games.play.match import Match
from balancebook.engines.games.play.seating import Seating
from balancebook.engines.games.program import registers as r
from balancebook.study.questions import open_design, problems_of

START = """[params]
target = 3
prices = { 1 = 5, 2 = 7 }
[components.cards]
pieces = [
  { name = "Pike", value = 3, cost = 1, suit = "red", effect = "gold += this.cost" },
  { name = "Axe", value = 3, cost = 2, suit = "black" },
  { name = "Bow", value = 1, cost = 4, suit = "red", count = 2 },
]
[analysis.it]
kind = "game"
players = 2
bots = ["random"]
table.deck = { holds = "cards", seen_by = "nobody" }
table.market = { holds = "cards" }
table.tray = {}
table.pot = 0
table.board = [0, 0, 0]
player.hand = { holds = "cards", seen_by = "owner" }
player.stash = {}
player.gold = 0
"""


def small_game(rules, keys=""):
    return f"{START}{keys}\nrules = '''\n{rules}\n'''\n"


def program_of(path):
    """Raises DesignError with the design's problems, at their lines."""
    design = open_design(path, None, {})
    if design.problems:
        raise DesignError(problems_of(design))
    return next(iter(design.analyses.values())).specs[0][1].program


def played(program, bot="random", seed=0, move_cap=10_000):
    """A finished match. Raises DesignError at a fault."""
    match = Match(
        Seating(Image(program), [simple_bots(program)[bot]] * program.seats, move_cap), seed
    )
    match.play_out()
    if match.status == r.FAULTED:
        raise match.fault()
    return match
