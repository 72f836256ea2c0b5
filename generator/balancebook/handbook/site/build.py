"""Build the handbook in a staging folder, and move it into place only if all of it worked."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from balancebook.core.errors import DesignError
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


def writer_for(project: Project, runner: Runner) -> tuple[ChapterWriter, list[str]]:
    """With any warning."""
    written = folders.SourceFolder(project.root / SOURCE).written
    releases, warnings = _releases(project)
    return ChapterWriter(runner, ChartRenderer(runner.cache), written, releases, project), warnings


def build_handbook(
    project: Project,
    chapters_by: Callable[[ChapterWriter], list[Chapter]],
    runner: Runner,
    *,
    offline: bool,
) -> Built:
    work = project.work_folder()
    output = (project.root / OUTPUT).resolve()
    staging = work / "staging"
    aside = work / "previous-build"
    with FileLock(work / "build.lock"):
        folders.recover(output, aside)
        shutil.rmtree(staging, ignore_errors=True)
        source = folders.SourceFolder(project.root / SOURCE)
        writer, warnings = writer_for(project, runner)
        try:
            writer.charts.start_on_scripts()
            chapters = chapters_by(writer)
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
    return Built(project.root / OUTPUT / "index.html", chapters, writer.charts.drawn, warnings)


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
