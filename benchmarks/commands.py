"""Whole commands, each in a new process, against a bare MkDocs and against each other."""

import compileall
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import balancebook
from benchmarks.timing import Result, race, within

ROOT = Path(__file__).parent.parent
REPEATS = 5
BUILD, CHECK = (("-m", "balancebook", command) for command in ("build", "check"))
BARE = ("-m", "mkdocs", "build", "--quiet", "--site-dir", "bare")
SIMULATION = """
[analysis.battle]
kind = "territory"
board = { rows = 5, columns = 5 }
bots = ["chains"]
trials = 1_500_000
"""


SWEEP = """
params = { hand = 7, mana = 3 }
components.cards.file = "cards.csv"
[analysis.opening]
kind = "odds"
ask.playable = "count(deal(cards, hand).cost <= mana) >= 1"
"""


def _start(
    folder: Path,
    arguments: tuple[str, ...],
    fresh_compile: bool = False,
    source: Path | None = None,
) -> psutil.Popen:
    environment = {**os.environ, "NO_MKDOCS_2_WARNING": "1"}
    environment.pop("BALANCEBOOK_CACHE", None)
    environment |= {"NUMBA_CACHE_DIR": str(folder / "compiled")} if fresh_compile else {}
    environment |= {"PYTHONPATH": str(source)} if source else {}
    return psutil.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )


def timed(folder: Path, arguments: tuple[str, ...], fresh_compile: bool = False) -> float:
    start = time.perf_counter()
    if _start(folder, arguments, fresh_compile).wait():
        raise SystemExit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - start


def first_build(folder: Path, source: Path | None = None) -> tuple[float, int]:
    """Its time, and the most memory that all its processes held at once."""
    start = time.perf_counter()
    process = _start(folder, BUILD, fresh_compile=True, source=source)
    most = 0
    while process.poll() is None:
        try:
            most = max(
                most,
                sum(it.memory_info().rss for it in (process, *process.children(recursive=True))),
            )
        except psutil.Error:
            continue
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit("the first build failed")
    return time.perf_counter() - start, most


def copy_of_the_designs(folder: Path) -> Path:
    shutil.copytree(ROOT / "designs", folder / "designs")
    shutil.copy(ROOT / "mkdocs.yml", folder)
    (folder / "site").mkdir()
    shutil.copy(ROOT / "site/about.md", folder / "site")
    return folder


def _examples(folder: Path) -> Iterator[Result]:
    timed(copy_of_the_designs(folder), BUILD)
    blaggards = folder / "designs/blaggards.toml"
    design = blaggards.read_text(encoding="utf-8")
    bares = []
    edits = []
    for ones in range(9, 9 + REPEATS):
        bares.append(timed(folder, BARE))
        blaggards.write_text(design.replace("\nones = 8", f"\nones = {ones}"), encoding="utf-8")
        edits.append(timed(folder, BUILD, fresh_compile=True))
    yield within("`build` after an edit to Blaggards", min(edits), "bare MkDocs", min(bares), 2)
    blaggards.write_text(design, encoding="utf-8")
    pairs = [
        (timed(folder, CHECK), timed(folder, ("-c", "import pandas, altair")))
        for _ in range(REPEATS + 1)
    ]
    check, imports = map(min, zip(*pairs, strict=True))
    yield within("`check` with nothing changed", check, "importing pandas and Altair", imports, 1)


def _many_games(folder: Path, games: int) -> float:
    """All different, so that none can use another's results."""
    (folder / "designs").mkdir(parents=True)
    design = (ROOT / "designs/blaggards.toml").read_text(encoding="utf-8")
    for number in range(games):
        text = re.sub(r"(chests|jackpots)(?=\.\w|\])", rf"\g<1>{number}", design)
        (folder / f"designs/game{number}.toml").write_text(text, encoding="utf-8")
    return timed(folder, BUILD)


def _simulation(folder: Path, jobs: int) -> float:
    (folder / "designs").mkdir(parents=True)
    (folder / "designs/game.toml").write_text(SIMULATION, encoding="utf-8")
    asked = ("eval", "designs/game.toml", "battle.draw(bot='chains')", f"--jobs={jobs}")
    return timed(folder, ("-m", "balancebook", *asked))


def _sweep(folder: Path) -> Iterator[Result]:
    (designs := folder / "designs").mkdir(parents=True)
    rows = "".join(f"Card {n},{1 + n * n % 97}\n" for n in range(5_000))
    (designs / "cards.csv").write_text(f"name,cost\n{rows}", encoding="utf-8")

    def check(design: str, is_cached: bool = False) -> float:
        (designs / "game.toml").write_text(design, encoding="utf-8")
        if not is_cached:
            shutil.rmtree(folder / ".balancebook", ignore_errors=True)
        return timed(folder, CHECK)

    swept = SWEEP + 'sweep = { hand = "1..20", mana = "1..100" }'
    runs = [(check(SWEEP), check(swept), check(swept, is_cached=True)) for _ in range(3)]
    one, every, cached = map(min, zip(*runs, strict=True))
    yield within("`check` of a 2,000-point sweep over 5,000 cards", every, "one point", one, 10)
    yield within("The same, cached", cached, "one point, not cached", one, 2)


def run() -> Iterator[Result]:
    # pip does this when it installs, as it did for the packages that we are timed against.
    compileall.compile_dir(Path(balancebook.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        yield from _examples(folder / "examples")
        yield from _sweep(folder / "sweep")
        few, many = (_many_games(folder / f"games{count}", count) for count in (5, 50))
        yield within("First `build` of 50 games", many, "5 games", few, 11)
        times = [_simulation(folder / f"jobs{n}", jobs) for n, jobs in enumerate((2, 1, 2, 1, 2))]
        yield race(
            "1,500,000 games between bots, on two workers",
            min(times[::2]),
            "one worker",
            min(times[1::2]),
            1.6,
        )
