"""The commands for working with others: diff, publish, unpublish, init, and three that workflows run."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from balancebook.cli import terminal
from balancebook.cli.options import DRAFT_NOTE, GOAL_MISSED, ClusterAddress, Draft, Jobs, running
from balancebook.core.errors import DesignError, refuse
from balancebook.core.text import one_line
from balancebook.core.words import series
from balancebook.study.files.project import Project
from balancebook.study.json_output import marked_as_draft

if TYPE_CHECKING:
    from balancebook.diff.compare import GameChange

commands = typer.Typer()
_MOST_PROBLEMS = 30


class Format(StrEnum):
    text = "text"
    markdown = "markdown"
    json = "json"


def _compared(
    base: str | None,
    head: str | None,
    jobs: int | None,
    is_draft: bool,
    cluster: str | None,
    form: Format,
    target: str = "",
) -> tuple[list["GameChange"], str, str]:
    from balancebook.diff.compare import compare
    from balancebook.diff.sides import Recorder, sides

    is_file = base and Path(base).is_file()
    project = Project.holding(Path(head or base or "")) if is_file else Project.around(Path.cwd())
    with running(project, jobs, is_draft, cluster) as runner:
        recorder = Recorder(runner, form is Format.markdown)
        before, after = sides(project, base, head, recorder, target)
    terminal.warn(warning for game in after.games for warning in game.warnings)
    return compare(before.games, after.games, is_one_game=bool(is_file)), before.name, after.name


def _noted(text: str, is_draft: bool) -> str:
    """The note follows the verdict, which is the first line."""
    verdict, _, rest = text.partition("\n")
    return f"{verdict}\n\n{DRAFT_NOTE}\n{rest}" if is_draft else text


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
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """Show what a change does to the balance."""
    from balancebook.diff import formats

    compared = _compared(base, head, jobs, is_draft, cluster, form)
    if form is Format.json:
        data = formats.as_json(*compared)
        terminal.say_json({**marked_as_draft(data), "draft": True} if is_draft else data)
    else:
        text = (formats.as_text if form is Format.text else formats.as_markdown)(*compared)
        terminal.say(_noted(text, is_draft))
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
    is_draft: Annotated[bool, typer.Option("--draft", hidden=True)] = False,
    cluster: ClusterAddress = None,
) -> None:
    """Add this version of the handbook to the gh-pages branch."""
    from balancebook.publish import versions

    if is_draft:
        raise refuse(
            "a draft cannot be published", "leave out `--draft`, or see it with `build --draft`"
        )
    project = Project.around(Path.cwd())
    request = versions.PublishRequest(version, aliases or [], push, force, moving)
    with running(project, jobs, False, cluster) as runner:
        published = versions.publish(project, request, runner, lambda it: terminal.warn([it]))
    terminal.warn(published.warnings)
    also = f" (also {series(published.aliases)})" if published.aliases else ""
    if published.skipped:
        terminal.say(f"{published.skipped}, so it was left as it is.")
    else:
        terminal.say(f"Published {version}{also} on gh-pages{', and pushed it' if push else ''}.")
    if not os.environ.get("GITHUB_ACTIONS"):
        terminal.say(_step_left(project, push))


@commands.command()
def unpublish(
    version: Annotated[str, typer.Argument(help="Such as 1.0.")],
    push: Annotated[
        bool, typer.Option("--push", help="Push the gh-pages branch to origin.")
    ] = False,
) -> None:
    """Take a version off the gh-pages branch. Links to it stop working."""
    from balancebook.publish import removal

    project = Project.around(Path.cwd())
    removal.unpublish(project, version, push)
    terminal.say(f"Removed {one_line(version)} from gh-pages{', and pushed that' if push else ''}.")
    terminal.say(_step_left(project, push))


def _step_left(project: Project, is_pushed: bool) -> str:
    """A push to the versions' branch starts no workflow."""
    from balancebook.diff.git import Git
    from balancebook.publish.versions import on_github

    git = Git(project.root)
    workflow = project.root / git.ask("rev-parse", "--show-cdup") / ".github/workflows/publish.yml"
    steps = [] if is_pushed else ["run `git push origin gh-pages`"]
    if not workflow.is_file() or b"workflow_dispatch" not in workflow.read_bytes():
        steps.append("run `balancebook init --upgrade`, commit and push")
    else:
        found = on_github(git)
        where = (
            f"https://github.com/{'/'.join(found)}/actions/workflows/publish.yml"
            if found
            else "GitHub, under Actions → Publish"
        )
        steps.append(f"press “Run workflow” at {where}")
    return f"To put it on GitHub Pages, {' and then '.join(steps)}"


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
    upgrade: Annotated[
        bool,
        typer.Option(
            "--upgrade", help="Bring the workflows up to date, unless you have edited them."
        ),
    ] = False,
) -> None:
    """Start a repository of your own, with a sample game and the workflows."""
    from balancebook.publish import scaffold
    from balancebook.publish.versions import ANYONE_CAN_READ

    started = scaffold.start(folder, source, upgrade)
    for verb, paths in (("Wrote", started.written), ("Kept your", started.kept)):
        for path in paths:
            terminal.say(f"{verb} {one_line(Path(os.path.normpath(path)).as_posix())}")
    if started.changes:
        terminal.say(
            "\nYou have edited those, so make these changes yourself, or delete them and run this again."
        )
    for change in started.changes:
        terminal.say(f"\n{change}")
    if upgrade and not (started.written or started.kept):
        terminal.say("The workflows are up to date.")
    if started.has_workflows:
        terminal.say(f"\nEvery push to GitHub will be published, and {ANYONE_CAN_READ}.")
    terminal.warn(started.warnings)


@commands.command()
def review(
    file: Annotated[Path, typer.Argument(help="Where to save the Markdown.")],
    jobs: Jobs = None,
    is_draft: Draft = False,
    cluster: ClusterAddress = None,
) -> None:
    """For workflows: save a pull request's diff, and add it to the job summary."""
    from balancebook.diff.formats import as_markdown, inert
    from balancebook.study.public.quotes import Censor

    target = os.environ.get("GITHUB_BASE_REF", "")
    try:
        compared = _compared(None, None, jobs, is_draft, cluster, Format.markdown, target)
        text = _noted(as_markdown(*compared), is_draft)
    except DesignError as error:
        # The errors go in the comment. It is the `check` step that fails the job.
        terminal.print_errors(error.problems)
        problems = map(Censor().error, error.problems[:_MOST_PROBLEMS])
        lines = (f"- {inert(str(problem)[:300])}" for problem in problems)
        heading = "## ❌ Balance: the designs could not be compared."
        text = "\n".join([heading, "", *lines, "", "The job's log says how to mend each."])
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text + "\n", encoding="utf-8")
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as page:
            page.write(text + "\n")
    terminal.say(text.partition("\n")[0].lstrip("# "))


@commands.command()
def comment(
    file: Annotated[Path, typer.Argument(help="The Markdown that `review` saved.")],
    if_missing: Annotated[
        bool,
        typer.Option(
            "--may-be-missing", help="With no such file, mark the comment as out of date."
        ),
    ] = False,
) -> None:
    """For workflows: post a diff on the pull request, or edit the one posted before."""
    from balancebook.publish.github.comments import post_comment

    is_lost = if_missing and not file.exists()
    text = None if is_lost else file.read_text(encoding="utf-8", errors="replace")
    terminal.say(post_comment(text, os.environ))


@commands.command()
def deploy(
    folder: Annotated[Path, typer.Argument(help="A checkout of the gh-pages branch.")],
    artifact: Annotated[int, typer.Argument(help="The id of its upload.")],
) -> None:
    """For workflows: put the published versions on GitHub Pages."""
    from balancebook.diff.git import Git
    from balancebook.publish.github import pages

    git = Git(folder)
    commit = git.named_commit("HEAD")
    address = pages.deploy(artifact, commit, git.ask("rev-parse", f"{commit}^{{tree}}"), os.environ)
    if outputs := os.environ.get("GITHUB_OUTPUT"):
        with open(outputs, "a", encoding="utf-8") as file:
            file.write(f"page_url={one_line(address)}\n")
    terminal.say(f"The handbook is at {address}")
