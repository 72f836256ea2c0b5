"""Even out a roster of 40 units, against one uncached `check` of it."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support.roster import averages_in, design_for_a_roster, roster

from benchmarks.commands import CHECK, ROOT, timed
from benchmarks.timing import Result, require_agreement, within

TUNE = ("-m", "balancebook", "tune", "designs/roster.toml", "--write")


def run() -> Iterator[Result]:
    job = "`tune` of 40 units' points"
    skirmish = ROOT / "examples/skirmish.toml"
    with tempfile.TemporaryDirectory() as temporary:
        (designs := Path(temporary) / "designs").mkdir()
        design = design_for_a_roster(skirmish.read_text(encoding="utf-8"))
        (designs / "roster.toml").write_text(design, encoding="utf-8")

        def uncached(arguments: tuple[str, ...]) -> float:
            (designs / "units.csv").write_text(roster(40, seed=0), encoding="utf-8")
            shutil.rmtree(designs.parent / ".balancebook", ignore_errors=True)
            return timed(designs.parent, arguments)

        check = min(uncached(CHECK) for _ in range(3))
        tune = uncached(TUNE)
        found = averages_in((designs / "units.csv").read_text(encoding="utf-8"))
    require_agreement(job, 0.45 <= min(found) <= max(found) <= 0.55)
    yield within(job, tune, "one uncached `check`", check, 20)
