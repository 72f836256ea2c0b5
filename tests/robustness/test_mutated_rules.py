"""Mangled or enormous rules give a result or a located error: never a traceback, a hang or a flood."""

import os
import random
import re
import shutil
from contextlib import suppress

import pytest

from balancebook.core.errors import DesignError
from balancebook.engines.games.play.narration import Narrator
from support import ROOT
from support.caps import capped
from support.whole_games.game_writer import GameWriter
from support.whole_games.small_game import START, played, program_of, small_game

CASES = int(os.environ.get("BALANCEBOOK_CASES", 30))
FIRST = int(os.environ.get("BALANCEBOOK_FIRST_CASE", 0))
GAMES = ROOT / "tests" / "games"
EXAMPLES = [
    "bluff",
    "deck-builder",
    "dollar-auction",
    "draft",
    "keep-dice",
    "noughts",
    "pig",
    "vote-market",
]
TERMS = [
    *("0", "-1", "0.5", "10^40", "2^52", "1/0", "'a'", "''", "[]", "[[1], [2, 3]]", "[1, 'a']", "true"),
    *("d6", "roll(d4, 2)", "roll(again(d2))", "explode(d2)", "trial(1)", "sqrt(2)", "sets(d6)", "1..3"),
    *("me", "left", "others", "everyone", "players", "this", "won", "seat(0)", "some", "all"),
    *("from", "to", "where", "as", "else", "if", "in", "not", "stop", "next", "may", "pick", "rule"),
    *["(", ")", "[", "]", ":", ";", ".", ",", "=", "+=", "#", "^"],
]  # fmt: skip
FUNCTIONS = [
    "sum",
    "size",
    "max",
    "sets",
    "runs",
    "groups",
    "roll",
    "d",
    "seat",
    "sqrt",
    "distinct",
    "join",
    "-",
]
PAIRED = [
    "highest",
    "only",
    "without",
    "join",
    "nth",
    "get",
    "piece",
    "roll",
    "groups",
    "explode",
    "min",
]
_WORD = re.compile(r"[\w.]+|'[^']*'|[-+*/<>=:;]+")


def mutated(rules, rng):
    lines, words = rules.splitlines(), _WORD.findall(rules)
    for _ in range(rng.randint(1, 2)):
        row, other = rng.randrange(len(lines)), rng.choice(lines)
        line = lines[row]
        indent = line[: len(line) - len(line.lstrip())]
        how = rng.choice(["drop", "copy", "indent", *["word", "term", "call"] * 3])
        if how == "drop":
            lines[row] = ""
        elif how == "copy":
            lines.insert(row, indent + other.strip())
        elif how == "indent":
            lines[row] = rng.choice([f"  {line}", line[2:], line.strip()])
        elif parts := list(_WORD.finditer(line)):
            part, word = rng.choice(parts), rng.choice(TERMS if rng.random() < 0.4 else words)
            calls = [
                f"{rng.choice(FUNCTIONS)}({part[0]})",
                f"{rng.choice(PAIRED)}({part[0]}, {word})",
                f"[{part[0]}]",
                f"({part[0]} if {rng.choice(words)} else {word})",
            ]
            new = {"word": rng.choice(words), "term": rng.choice(TERMS), "call": rng.choice(calls)}[
                how
            ]
            lines[row] = line[: part.start()] + new + line[part.end() :]
    return "\n".join(lines) + "\n"


def runs(path):
    """Whether it can be read and played. If not, every error says where it is."""
    with capped():
        try:
            program = program_of(path)
        except DesignError as error:
            problems = error.problems
        else:
            with suppress(DesignError):
                for bot in ("random", *program.strategies):
                    played(program, bot, move_cap=60)
                return True
            return False
    assert problems
    assert all(it.file and it.line and it.message for it in problems), problems
    return False


@pytest.mark.slow
@pytest.mark.parametrize("example", [*EXAMPLES, "generated"])
def test_mutated_rules(designer, example):
    shutil.copy(GAMES / "kingdom.csv", designer.write("").parent)
    outcomes = []
    # Most mutants are refused as they are read. Some must run, or the machine would not be tried.
    while len(outcomes) < CASES or outcomes.count(True) < 3:
        assert len(outcomes) < 20 * CASES, "nearly every mutant was refused"
        case = FIRST + len(outcomes)
        if example == "generated":
            design = GameWriter(case, statements=6).design()
        else:
            design = (GAMES / f"{example}.toml").read_text(encoding="utf-8").replace("2..5", "2..2")
        rules = re.search(r"(?s)rules = (?:'''|\"\"\")\n(.*?)(?:'''|\"\"\")", design)[1]
        mutant = mutated(rules, random.Random(f"{example} {case}"))
        try:
            outcomes.append(runs(designer.write(design.replace(rules, mutant))))
        except BaseException as failure:
            failure.add_note(
                "\n".join([f"case {case}", *set(mutant.splitlines()) - set(rules.splitlines())])
            )
            raise
    assert not all(outcomes)


def doubling(formula, first="x + 1", depth=40):
    """Functions up to `f40`, each of which uses the one before."""
    later = (f"rule f{n + 1}(x) = {formula.replace('F', f'f{n}')}" for n in range(depth))
    return "\n".join([f"rule f0(x) = {first}", *later])


TOO_LONG = "the expression is too long"
HUGE_TRAY = "repeat 40: add join(tray, cards) to tray\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("for n in 1..10^15: pot = 1", "1,000,000 statements"),
        ("repeat 10^15: pot = 1", "1,000,000 statements"),
        ("repeat 10^40: pot = 1", "the limit is 2^53"),
        ("take turns: next", "1,000,000 statements"),
        ("as 1: choose n from 1..10^15", "too many options"),
        ("as 1: choose some n from 1..60", "too many options"),
        ("as 1: choose some n from 1..10^15", "more different things than the 10,000"),
        ("as 1: choose 12 n from 1..24 where size(n) < 0", "too many groups"),
        ("n = 1..10^15; pot = sum(n)", "more different things than the 10,000"),
        ("pot = 2; pot = pot ^ 10^15", "the limit is 2^53"),
        ("pot = 9^9^9", "too large"),
        ("pot = sum(roll(d6, 10^9))", "the limit is 10,000"),
        ("repeat: add join(tray, cards) to tray", "the limit is 2^53"),
        (HUGE_TRAY + "pot = size(groups(tray))", "the limit is 2^53"),
        (HUGE_TRAY + "pot = sum(highest(tray, 10^12))", "more different things than the 10,000"),
        (HUGE_TRAY + "as 1: choose some n from tray", "too many to choose a group from"),
        ("rule f(): f()\nf()", "nested 50 deep"),
        ("rule f(n): if n > 0: f(n - 1); f(n - 1)\nf(45)", "1,000,000 statements"),
        ("pot = f40(1)\n" + doubling("F(F(x))", "x"), TOO_LONG),
        ("pot = f40(pot)\n" + doubling("F(x) + F(x + 1)"), TOO_LONG),
        ("pot = sum(f40(market))\n" + doubling("F(x + x)"), TOO_LONG),
        ("pot = size(f40(market))\n" + doubling("join(F(x), F(x))", "x"), TOO_LONG),
        ("pot = f190(pot)\n" + doubling("F(x)", depth=190), "functions are nested too deeply"),
        ("pot = " + " < ".join(["pot"] * 900), TOO_LONG),
        ("".join(f"{' ' * n}each player:\n{' ' * n} n = sum(hand)\n" for n in range(18)), "nested too deeply to check"),
        ("if 1: " * 5_000 + "pot = 1", "blocks are nested too deeply"),
        ("pot = 1\n" * 30_000, "the limit is 20,000"),
    ],
    ids=lambda it: it[:40],
)  # fmt: skip
def test_enormous_rules_are_refused(designer, monkeypatch, rules, message):
    monkeypatch.setattr("balancebook.engines.games.limits.CHECKED_STATEMENTS", 2_000)
    with capped(), pytest.raises(DesignError, match=re.escape(message)):
        played(program_of(designer.write(small_game(rules))))


def test_an_ask_through_many_functions_is_still_a_condition(designer):
    rules = "pot = 1\n" + doubling("F(x) if 1 else F(x)", "x > 1")
    with capped():
        assert program_of(designer.write(small_game(rules, 'ask.a = "f40(1)"'))).asks == {"a": True}


@pytest.mark.slow
def test_500_cards_with_an_effect_each_and_2000_lines_of_rules(designer):
    rows = (
        f"Card {n},{n},gold += {n}; if this.cost % 2: draw from deck to hand" for n in range(500)
    )
    designer.write("\n".join(["name,cost,effect", *rows]), "designs/cards.csv")
    turns = "".join(
        f"  pick card from market to stash where card.cost == {n}:\n"
        "    do card.effect\n"
        f"  if 'Card {n}' in stash:\n"
        "    pot += 1\n"
        for n in range(500)
    )
    design = small_game(f"as 1:\n{turns}", 'score = "gold + pot + size(hand)"')
    design = design.replace(re.search(r"(?s)pieces = .*?\n]", START)[0], 'file = "cards.csv"')
    with capped():
        match = played(program_of(designer.write(design)))
    scores = sum(range(500)) + 500 + 750, 500 + 500
    assert (
        Narrator(match.program)
        .result(match.ending, match.status)
        .endswith("{:,} and {:,}.".format(*scores))
    )
