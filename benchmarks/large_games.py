"""Games of a published size: against release 0.2.0, and with ten times the kinds of card. One core."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from benchmarks.timing import Result, race, require_agreement, within

HERE = Path(__file__).parent
EARLIER_RELEASE = "68ef4e7"
# With the target for each, if it has one of its own.
DESIGNS = {"gemcutters": 5, "duel": 0, "fever": 0, "shires": 0, "thorns": 0}
GAMES = 5_000

MANY_CARDS = '''
[components.cards]
pieces = [{cards}]

[analysis.g]
kind = "game"
players = 2
table = {{ deck = {{ holds = "cards", seen_by = "nobody" }}, market = {{}}, discard = {{}} }}
player = {{ hand = {{ seen_by = "owner" }}, built = {{}}, gold = 0 }}
score = "gold + sum(built.points)"
strategy.sensible.card = "card.points - card.cost + count(built.suit == card.suit)"
rules = """
draw 5 from deck to market
each player: draw 7 from deck to hand
repeat 15:
  each player:
    gold += 2 + count(built.suit == 'a')
    may pick card from hand to built where card.cost <= gold:
      gold -= card.cost
      do card.effect
    for held in hand: gold += held.suit == 'b' and held.cost == 0
    pick spare from hand to discard
    pick wanted from market to hand
    draw from deck to market refill from discard
    draw 7 - size(hand) from deck to hand refill from discard
  pass hand left
"""
'''


def _many_cards(kinds: int) -> str:
    cards = (
        f'{{ name = "Card {n}", cost = {n % 7}, points = {n % 5}, suit = "{"abcd"[n % 4]}", '
        f'effect = "gold += {n % 3}" }}'
        for n in range(kinds)
    )
    return MANY_CARDS.format(cards=", ".join(cards))


def _played(source: Path, design: Path, games: int) -> dict[str, float]:
    """In a process of its own, which imports the package from this folder."""
    command = [sys.executable, str(HERE / "play_one_design.py"), str(design), str(games)]
    environment = {**os.environ, "PYTHONPATH": str(source)}
    return dict(json.loads(subprocess.check_output(command, env=environment)))


def earlier_release(folder: Path) -> None:
    """Unpack its code and its examples there."""
    command = ["git", "archive", EARLIER_RELEASE, "generator", "designs", "site", "mkdocs.yml"]
    with tarfile.open(
        fileobj=io.BytesIO(subprocess.check_output(command, cwd=HERE.parent))
    ) as files:
        files.extractall(folder, filter="data")


def _against_the_earlier_release(folder: Path) -> Iterator[Result]:
    earlier_release(folder)
    times = []
    for name, target in DESIGNS.items():
        design = HERE / f"designs/{name}.toml"
        theirs = _played(folder / "generator", design, GAMES)
        ours = _played(HERE.parent / "generator", design, GAMES)
        job = f"{GAMES:,} games of `{name}`"
        require_agreement(job, abs(ours["choices"] / theirs["choices"] - 1) < 0.02)
        times.append((ours["seconds"], theirs["seconds"]))
        yield race(job, ours["seconds"], "0.2.0", theirs["seconds"], target)
    ours_in_all, theirs_in_all = map(geometric_mean, zip(*times, strict=True))
    yield race("The geometric mean of those five", ours_in_all, "0.2.0", theirs_in_all, 3)


def _with_more_kinds(folder: Path) -> Result:
    times = []
    for kinds in (1_000, 100):
        (design := folder / f"cards-{kinds}.toml").write_text(_many_cards(kinds), encoding="utf-8")
        found = _played(HERE.parent / "generator", design, 10 * GAMES)
        times.append(found["seconds"] / found["choices"] * 1_000_000)
    return within("A million moves, with 1,000 different cards", times[0], "with 100", times[1], 2)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _against_the_earlier_release(Path(folder))
        yield _with_more_kinds(Path(folder))
