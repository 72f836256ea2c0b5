"""Time games between `sensible` bots, and print that as JSON. It runs on this code and on release 0.2.0.

usage: play_one_design.py DESIGN GAMES
"""

import json
import sys
import time
from pathlib import Path

from balancebook.kinds.game.results import Results
from balancebook.kinds.kind import Context, Request
from balancebook.study.questions import open_design

REPEATS = 3
CHOICES = -2  # the column of a game's row


def main(design: Path, games: int) -> None:
    (analysis,) = open_design(design, None, {}).analyses.values()
    spec = analysis.specs[0][1]
    league = Results(spec, Context("g", Request())).league
    line_ups = [["sensible"] * spec.players]
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        batches = league.arena.play(league.simulator, line_ups, games)
        choices = sum(int(it[..., CHOICES].sum()) for it in batches)
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(times), "choices": choices}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
