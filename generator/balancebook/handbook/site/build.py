"""Build the handbook in a staging folder, and move it into place only if all of it worked."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from balancebook.core.errors import DesignError, Problem
from balancebook.diff.published import known_releases
from balancebook.diff.stored import Snapshot
from balancebook.handbook.charts.renderer import ChartRenderer
from balancebook.handbook.site import folders
from balancebook.handbook.site.chapters import Chapter, ChapterWriter
from balancebook.handbook.site.mkdocs_run import Destination, run_mkdocs
from balancebook.handbook.site.pages import DRAFT, generate
from balancebook.study.files.project import Project
from balancebook.study.games import Game
from balancebook.study.run.runner import Runner

SOURCE = "site"
OUTPUT = "build"


@dataclass(frozen=True)
class Built:
    front_page: Path
    chapters: list[Chapter]
    drawn: int
    warnings: list[str]
    mistakes: list[Problem]  # in the games that were not built again


def build_handbook(
    project: Project,
    files: list[Path],
    runner: Runner,
    *,
    offline: bool,
    last_good: dict[Path, Chapter] | None = None,
) -> Built:
    """With `last_good`, a game that has a mistake keeps the chapter there, and the others are built."""
    work = project.work_folder()
    output = (project.root / OUTPUT).resolve()
    staging = work / "staging"
    aside = work / "previous-build"
    with FileLock(work / "build.lock"):
        folders.recover(output, aside)
        shutil.rmtree(staging, ignore_errors=True)
        source = folders.SourceFolder(project.root / SOURCE)
        releases, warnings = _releases(project)
        writer = ChapterWriter(
            runner, ChartRenderer(runner.cache), source.written, releases, project
        )
        try:
            writer.charts.start_on_scripts()
            chapters, mistakes = _chapters(writer, files, last_good)
            site, unlisted = generate(chapters, writer, DRAFT)
            runner.progress("Writing the site", 1, 1)
            source.stage(site, staging / SOURCE)
            run_mkdocs(
                project.root,
                staging / SOURCE,
                staging / OUTPUT,
                Destination(offline=offline),
                unlisted,
            )
            folders.prepare_output(staging / OUTPUT, output)
            source.update(site)
            folders.swap_in(staging / OUTPUT, output, aside)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    runner.cache.forget_unused()
    warnings = [*(it for chapter in chapters for it in chapter.warnings), *warnings]
    return Built(
        project.root / OUTPUT / "index.html", chapters, writer.charts.drawn, warnings, mistakes
    )


def _chapters(
    writer: ChapterWriter, files: list[Path], last_good: dict[Path, Chapter] | None
) -> tuple[list[Chapter], list[Problem]]:
    mistakes: list[Problem] = []
    if last_good is None:
        return writer.chapters(files), mistakes
    try:
        last_good.update(zip(files, writer.chapters(files), strict=True))
    except DesignError:
        for file in files:
            try:
                (last_good[file],) = writer.chapters([file])
            except DesignError as error:
                mistakes += error.problems
    if not (chapters := [last_good[file] for file in files if file in last_good]):
        raise DesignError(mistakes)
    return chapters, mistakes


def build_into(
    folder: Path,
    project: Project,
    games: list[Game],
    runner: Runner,
    releases: list[Snapshot],
    destination: Destination,
) -> tuple[Path, list[str]]:
    """Build somewhere else, leaving `site/` and `build/` alone. Gives the site and any warnings."""
    source = folders.SourceFolder(project.root / SOURCE)
    writer = ChapterWriter(runner, ChartRenderer(runner.cache), source.written, releases, project)
    chapters = list(map(writer.chapter, games))
    site, unlisted = generate(chapters, writer, destination.version)
    source.stage(site, folder / SOURCE)
    run_mkdocs(project.root, folder / SOURCE, folder / OUTPUT, destination, unlisted)
    return folder / OUTPUT, [warning for chapter in chapters for warning in chapter.warnings]


def _releases(project: Project) -> tuple[list[Snapshot], list[str]]:
    """The published releases and any warning. Failing to read them must not stop a build."""
    try:
        return known_releases(project), []
    except DesignError as error:
        return [], [f"there is no page of changes: {error}"]
