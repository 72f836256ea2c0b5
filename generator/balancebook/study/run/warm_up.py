"""Compile a slow kind in another process, while this one works on the other games."""

import multiprocessing
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from balancebook import kinds
from balancebook.core.errors import DesignError
from balancebook.kinds.kind import Context, Request
from balancebook.study.files.project import Project
from balancebook.study.files.source import DesignFile, parse_toml, read_source
from balancebook.study.files.tables import section
from balancebook.study.load.design import read_design
from balancebook.study.run.workers import init_worker_process, start_helper


def slow_kinds(file: Path) -> set[str]:
    with suppress(DesignError):
        tables = section(read_source(Project.holding(file), file).tables, "analysis").values()
        named = [table.get("kind") for table in tables if isinstance(table, dict)]
        return {it for it in kinds.names() if it in named and kinds.find(it).is_slow_to_start}
    return set()


def _warm_up(names: set[str]) -> None:
    """Run each kind's own example. A fault here will be met again, where it can be reported."""
    init_worker_process()
    with suppress(Exception):
        for name in names:
            text = files(f"balancebook.kinds.{name}").joinpath("example.toml").read_text("utf-8")
            source = DesignFile(Project(Path()), Path(name), text, parse_toml(text), ())
            for analysis in read_design(source).analyses.values():
                analysis.kind.analyse(analysis.specs[0][1], Context(name, Request()))


@contextmanager
def warm_up_slow_kinds(designs: Sequence[Path], jobs: int) -> Iterator[list[Sequence[Path]]]:
    """Yield the designs in groups to work on in turn. Those that need a slow kind come last."""
    slow = {}
    if len(designs) > 1 and jobs > 1:
        slow = {file: found for file in designs if (found := slow_kinds(file))}
    if not 0 < len(slow) < len(designs):
        yield [designs]
        return
    names = set[str]().union(*slow.values())
    helper = multiprocessing.get_context("spawn").Process(
        target=_warm_up, args=(names,), daemon=True
    )
    start_helper(helper)
    try:
        yield [[file for file in designs if file not in slow], list(slow)]
    finally:
        helper.kill()
        helper.join()
