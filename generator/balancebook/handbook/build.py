"""Build the handbook off to one side, and put it in place only when all of it worked."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from balancebook.handbook import folders
from balancebook.handbook.mkdocs_run import run_mkdocs
from balancebook.handbook.pages import generate
from balancebook.handbook.studio import Studio
from balancebook.study.cache import Cache
from balancebook.study.games import Game
from balancebook.study.project import Project
from balancebook.study.runner import Progress

SOURCE, OUTPUT = "site", "build"


@dataclass(frozen=True)
class Built:
    front_page: Path
    drawn: int
    reused: int
    warnings: list[str]


def build_handbook(
    project: Project, games: list[Game], cache: Cache, progress: Progress, *, offline: bool
) -> Built:
    work, output = project.work_folder(), (project.root / OUTPUT).resolve()
    staging, aside = work / "staging", work / "previous-build"
    studio = Studio(cache)
    with FileLock(work / "build.lock"):
        folders.recover(output, aside)
        shutil.rmtree(staging, ignore_errors=True)
        source = folders.SourceFolder(project.root / SOURCE)
        try:
            site = generate(games, studio, source.written.__contains__, progress)
            progress("Writing the site", 1, 1)
            source.stage(site.files, staging / SOURCE)
            run_mkdocs(project.root, staging / SOURCE, staging / OUTPUT, offline)
            folders.prepare_output(staging / OUTPUT, output)
            source.update(site.files)
            folders.swap_in(staging / OUTPUT, output, aside)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    cache.forget_unused()
    return Built(project.root / OUTPUT / "index.html", studio.drawn, studio.reused, site.warnings)
