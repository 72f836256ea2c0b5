"""How long a designer waits: for a first build, and under `serve` after an edit."""

import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import ROOT, copy_of_the_designs, first_build
from benchmarks.large_games import EARLIER_RELEASE, earlier_release
from benchmarks.timing import Result, within


def _first_builds(folder: Path) -> Iterator[Result]:
    earlier_release(then := folder / "then")
    before, _ = first_build(then, then / "generator")
    now, memory = first_build(copy_of_the_designs(folder / "now"))
    yield within("First `build` of `designs/`", now, f"commit {EARLIER_RELEASE}", before, 0.5)
    yield Result(
        "Its memory, over all processes",
        f"{memory / 1e9:.2f} GB",
        "",
        "",
        "2 GB at most",
        memory < 2e9,
    )


def _seconds_until(address: str, title: str, is_draft: bool, since: float) -> float:
    while True:
        page = urllib.request.urlopen(address).read().decode()
        if title in page and "being worked out" not in page:
            if ("Draft figures." in page) == is_draft:
                return time.perf_counter() - since
        time.sleep(0.2)


def _an_edit(folder: Path) -> Iterator[Result]:
    (designs := folder / "designs").mkdir(parents=True)
    for name in ("gemcutters.toml", "gems.csv", "patrons.csv"):
        shutil.copy(ROOT / "examples" / name, designs)
    file = designs / "gemcutters.toml"
    design = file.read_text(encoding="utf-8")
    edited, count = re.subn(
        r"(?m)^target = 15", "target = 14", design.replace('"Gemcutters"', '"Edited"', 1)
    )
    assert count == 1
    command = [sys.executable, "-m", "balancebook", "serve", "--port=0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            found = next(filter(None, (re.search(r"http://\S+", it) for it in server.stdout)))
            address = f"{found[0]}games/gemcutters/"
            _seconds_until(address, "Gemcutters", True, 0)
            start = time.perf_counter()
            file.write_text(edited, encoding="utf-8")
            draft, full = (_seconds_until(address, "Edited", it, start) for it in (True, False))
        finally:
            server.kill()
    yield within("Draft figures after an edit to `gemcutters`", draft, "full ones", full, 0.1)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as temporary:
        yield from _an_edit(Path(temporary, "edit"))
        yield from _first_builds(Path(temporary))
