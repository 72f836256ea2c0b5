"""The commands for working with others: diff, publish, init, and two that workflows run."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from balancebook.cli import terminal
from balancebook.cli.options import GOAL_MISSED, Jobs, runner_for
from balancebook.core.errors import DesignError
from balancebook.core.text import one_line
from balancebook.core.words import series
from balancebook.study.load.project import Project

if TYPE_CHECKING:
    from balancebook.diff.compare import GameChange

commands = typer.Typer()
_MOST_PROBLEMS = 30


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"


def _compared(
    base: str | None, head: str | None, jobs: int | None, target: str = ""
) -> tuple[list["GameChange"], str, str]:
    from balancebook.diff.compare import compare
    from balancebook.diff.sides import sides

    is_file = base and Path(base).is_file()
    project = Project.holding(Path(head or base or "")) if is_file else Project.around(Path.cwd())
    with terminal.progress_bar() as progress:
        before, after = sides(project, base, head, runner_for(project, jobs, progress), target)
    terminal.warn(warning for game in after.games for warning in game.warnings)
    return compare(before.games, after.games), before.name, after.name


@commands.command()
def diff(
    base: Annotated[
        str | None,
        typer.Argument(help="A git revision or a file. By default, where this branch began."),
    ] = None,
    head: Annotated[
        str | None, typer.Argument(help="A git revision or a file. By default, the working tree.")
    ] = None,
    form: Annotated[Format, typer.Option("--format", help="Who will read it.")] = Format.text,
    jobs: Jobs = None,
) -> None:
    """Show what a change does to the balance."""
    from balancebook.diff import formats

    compared = _compared(base, head, jobs)
    if form is Format.json:
        terminal.say_json(formats.as_json(*compared))
    else:
        terminal.say((formats.as_text if form is Format.text else formats.as_markdown)(*compared))
    if any(goal.fails for change in compared[0] for goal in change.goals):
        raise typer.Exit(GOAL_MISSED)


@commands.command()
def publish(
    version: Annotated[str, typer.Argument(help="Such as 1.0, or dev.")],
    aliases: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ALIAS]...", help="By default, latest for the newest release."),
    ] = None,
    push: Annotated[
        bool, typer.Option("--push", help="Push the gh-pages branch to origin.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Overwrite a released version.")] = False,
    moving: Annotated[
        bool, typer.Option("--moving", help="Let it be overwritten, as dev may be.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Add this version of the handbook to the gh-pages branch."""
    from balancebook.publish import versions

    project, request = (
        Project.around(Path.cwd()),
        versions.PublishRequest(version, aliases or [], push, force, moving),
    )
    with terminal.progress_bar() as progress:
        published = versions.publish(project, request, runner_for(project, jobs, progress))
    terminal.warn(published.warnings)
    also = f" (also {series(published.aliases)})" if published.aliases else ""
    sent = ", and pushed it" if push else ". To share it, run `git push origin gh-pages`"
    terminal.say(f"Published {version}{also} on gh-pages{sent}.")


@commands.command()
def init(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="By default, this folder.")
    ] = Path(),
    source: Annotated[
        str,
        typer.Option(
            metavar="URL", help="The git URL that the workflows install Balancebook from."
        ),
    ] = "",
) -> None:
    """Start a repository of your own, with a sample game and the workflows."""
    from balancebook.publish import scaffold

    source = source or scaffold.installed_from()
    written, kept = scaffold.start(folder, source)
    for verb, names in (("Wrote", written), ("Kept your", kept)):
        for name in names:
            terminal.say(f"{verb} {one_line((folder / name).as_posix())}")
    if not source and any(name.startswith(".github/workflows") for name in written):
        terminal.warn(
            [
                "Balancebook was not installed from a git URL, so set BALANCEBOOK_SOURCE in .github/workflows"
            ]
        )


@commands.command()
def review(
    file: Annotated[Path, typer.Argument(help="Where to save the Markdown.")], jobs: Jobs = None
) -> None:
    """For workflows: save a pull request's diff, and add it to the job summary."""
    from balancebook.diff.formats import as_markdown, inert

    try:
        text = as_markdown(*_compared(None, None, jobs, os.environ.get("GITHUB_BASE_REF", "")))
    except DesignError as error:
        # The errors go in the comment. It is the `check` step that fails the job.
        lines = (f"- {inert(str(problem)[:300])}" for problem in error.problems[:_MOST_PROBLEMS])
        text = "\n".join(["## ❌ Balance: the designs could not be compared.", "", *lines])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text + "\n", encoding="utf-8")
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as page:
            page.write(text + "\n")
    terminal.say(text.partition("\n")[0].lstrip("# "))


@commands.command()
def comment(
    file: Annotated[Path, typer.Argument(help="The Markdown that `review` saved.")],
) -> None:
    """For workflows: post a diff on the pull request, or edit the one posted before."""
    from balancebook.publish.github import post_comment

    terminal.say(post_comment(file.read_text(encoding="utf-8", errors="replace"), os.environ))
