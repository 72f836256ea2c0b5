"""Build the handbook off to one side, and put it in place only when all of it worked."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from balancebook.core.errors import DesignError
from balancebook.diff.published import known_releases
from balancebook.diff.records import record_of
from balancebook.handbook import folders
from balancebook.handbook.changes import History
from balancebook.handbook.mkdocs_run import Audience, run_mkdocs
from balancebook.handbook.pages import generate
from balancebook.handbook.studio import Studio
from balancebook.study.games import Game
from balancebook.study.project import Project
from balancebook.study.runner import Runner

SOURCE, OUTPUT = "site", "build"


@dataclass(frozen=True)
class Built:
    front_page: Path
    drawn: int
    reused: int
    warnings: list[str]


def build_handbook(project: Project, games: list[Game], runner: Runner, *, offline: bool) -> Built:
    work, output = project.work_folder(), (project.root / OUTPUT).resolve()
    staging, aside = work / "staging", work / "previous-build"
    studio = Studio(runner.cache)
    with FileLock(work / "build.lock"):
        folders.recover(output, aside)
        shutil.rmtree(staging, ignore_errors=True)
        source = folders.SourceFolder(project.root / SOURCE)
        history, warnings = _history(project, games)
        try:
            site = generate(games, studio, source.written.__contains__, runner, history)
            runner.progress("Writing the site", 1, 1)
            source.stage(site.files, staging / SOURCE)
            run_mkdocs(project.root, staging / SOURCE, staging / OUTPUT, Audience(offline=offline))
            folders.prepare_output(staging / OUTPUT, output)
            source.update(site.files)
            folders.swap_in(staging / OUTPUT, output, aside)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    runner.cache.forget_unused()
    return Built(
        project.root / OUTPUT / "index.html", studio.drawn, studio.reused, warnings + site.warnings
    )


def build_into(
    folder: Path,
    project: Project,
    games: list[Game],
    runner: Runner,
    history: History,
    audience: Audience,
) -> tuple[Path, list[str]]:
    """Build somewhere else, leaving `site/` and `build/` alone. Gives the site and any warnings."""
    source = folders.SourceFolder(project.root / SOURCE)
    site = generate(games, Studio(runner.cache), source.written.__contains__, runner, history)
    source.stage(site.files, folder / SOURCE)
    run_mkdocs(project.root, folder / SOURCE, folder / OUTPUT, audience)
    return folder / OUTPUT, site.warnings


def _history(project: Project, games: list[Game]) -> tuple[History | None, list[str]]:
    """The releases that this clone knows of. Trouble with them must not stop a build."""
    try:
        released = known_releases(project)
    except DesignError as error:
        return None, [f"there is no page of changes: {error}"]
    return History("this draft", list(map(record_of, games)), released) if released else None, []
