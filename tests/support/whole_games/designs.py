"""Small whole games, written in a line or two."""

import re
from dataclasses import replace

import numpy as np

from balancebook.engines.games.bots.learner.bot import copied
from balancebook.engines.games.bots.learner.survey import survey_of
from balancebook.engines.games.bots.learner.training import Trainee, untrained
from balancebook.engines.games.bots.search.bot import SearchBot
from balancebook.engines.games.league.simulator import Simulator
from balancebook.engines.games.machine.machine import Image
from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design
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


def results_of(designer, design, variant=None, case=0):
    opened = open_design(designer.write(design), variant, {})
    assert opened.problems == []
    (analysis,) = opened.analyses.values()
    return Results(analysis.specs[case][1], Context("g", Request()))


def with_any_weights(program):
    """A learner, and a simulator to seat it. With large random weights it is swayed by all that it is given."""
    simulator = Simulator(Image(program), 1_000)
    survey = survey_of(simulator.features("lead"), simulator.for_training)
    rng = np.random.default_rng(0)
    start = untrained(survey, rng)
    start.network.header[0].first_weight = 0.3
    trainee = Trainee(survey, start, simulator.for_training, 5_000_000, rng)
    trainee.train()
    learner = trainee.as_it_is()
    learner = replace(learner, policy=copied(learner.policy, temperature=0.1))
    # A guided search tries only the options that are rated well, and often there is just one.
    searches = {
        "search": SearchBot(learner, 40),
        "plain search": SearchBot(learner, 40, is_guided=False),
    }
    return learner, simulator.with_bots({"learner": learner, **searches})


def many_cards(kinds):
    """A card game that moves, passes, adds up and goes through its piles in every way."""
    cards = (
        f'{{ name = "Card {n}", cost = {n % 7}, points = {n % 5 - 1}, weight = {n % 3 / 2}, '
        f'suit = "{"abc"[n % 3]}", count = {1 + n % 2}, effect = "gold += {n % 4}" }}'
        for n in range(kinds)
    )
    rules = """
rule pay(few): gold += sum(few.cost) % 3
each player: draw 6 from deck to hand
repeat 6:
  together:
    pick card from hand to built where card.cost <= gold + count(built.suit == card.suit) + 6
    do card.effect
  pass hand left
  each player:
    may pick 2 spare from hand to discard: pay(spare)
    for card in built: pay(only(hand, hand.suit == card.suit))
    if 'Card 64' in hand or 'a' not in built.suit: gold += floor(sum(built.weight))
    gold += size(only(hand, hand.cost > 3 and hand.points > 0)) - count(left.built.suit == 'b')
    draw 6 - size(hand) from deck to hand refill from discard
  move all from discard to deck
"""
    keys = """table = { deck = { holds = "cards", seen_by = "nobody" }, discard = {} }
player = { hand = { seen_by = "owner" }, built = {}, gold = 0 }
score = "gold + sum(built.points)"
strategy.greedy.card = "card.points + sum(built.cost) * count(hand.suit == 'c')"
bots = ["random", "greedy"]"""
    return game(rules, keys, 3, f"[components.cards]\npieces = [{', '.join(cards)}]")


def with_says(design, quoted="me"):
    """A `say` before each statement of the rules that may have one. Those in a player's block quote something."""
    start = re.search(r"(?m)^rules = ('''|\"\"\")\n", design)
    end = design.index(start[1], start.end())
    lines, heads = [], []
    for number, line in enumerate(design[start.end() : end].splitlines()):
        indent = len(line) - len(line.lstrip())
        is_first = bool(heads) and heads[-1][0] < indent
        heads = [it for it in heads if it[0] < indent]
        follows_together = is_first and heads[-1][1].startswith("together")
        if (
            line.strip()
            and not follows_together
            and not re.match(r"\s*(else|elif|rule\b|['\"])", line)
        ):
            has_player = any(re.match(r"(each|take|as|together)\b", head) for _, head in heads)
            quote = " {{ " + quoted + " }}" if has_player else ""
            lines.append(" " * indent + f'say "Line {number}{quote}."')
        lines.append(line)
        heads.append((indent, line.strip()))
    return design[: start.end()] + "\n".join([*lines, ""]) + design[end:]
