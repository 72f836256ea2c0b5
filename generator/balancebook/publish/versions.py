"""Add one version of the handbook to the branch."""

import re
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock

from balancebook.core.errors import refuse
from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.diff.public import abridged, public_record
from balancebook.diff.records import record_of
from balancebook.diff.stored import Snapshot
from balancebook.handbook.site.build import SOURCE, build_into
from balancebook.handbook.site.folders import copy_file
from balancebook.handbook.site.mkdocs_run import (
    CONFIG,
    Destination,
    has_unchosen_line,
    publishes_designs,
)
from balancebook.publish.branch import LATEST, REMOTE, ScratchBranch, is_newest, scratch_branch
from balancebook.study.files.project import Project
from balancebook.study.games import Game, study_games
from balancebook.study.run.runner import Runner

MOVING = ("dev", "main", "nightly", "preview")
ATTEMPTS = 6
ANYONE_CAN_READ = (
    "on GitHub Pages anyone can read a published handbook, even if its repository is private"
)
_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._+-]{0,62}[A-Za-z0-9])?")
_RESERVED = ("index.html", "404.html", "versions.json", "cname")
_NEAR_THE_LIMIT = 800_000_000  # bytes; Pages serves at most 1 GB
_GITHUB = re.compile(r"github\.com[:/]([\w-]+)/([\w.-]+?)(\.git)?/?$")


@dataclass(frozen=True)
class PublishRequest:
    version: str
    aliases: list[str]
    push: bool = False
    force: bool = False
    moving: bool = False


@dataclass(frozen=True)
class Published:
    aliases: list[str]
    warnings: list[str]
    skipped: str = ""  # why nothing was added


def publish(
    project: Project, request: PublishRequest, runner: Runner, warn: Callable[[str], None]
) -> Published:
    """`warn` is for what must be said before anything is pushed."""
    for name in (request.version, *request.aliases):
        if not _NAME.fullmatch(name) or name.lower() in _RESERVED:
            raise refuse(
                f"`{name}` cannot name a version", "use letters, digits and `.`, `-` or `_`"
            )
    if request.version == LATEST:
        raise refuse(f"`{LATEST}` is an alias", f"write `balancebook publish 1.0 {LATEST}`")
    git = Git(project.root)
    git.require_repository()
    if not (commit := git.commit("HEAD")):
        raise refuse("nothing has been committed yet", "commit the designs first")
    games = study_games(project.design_files(), runner, pages=True)
    files = _sources(games)
    is_edited = bool(git.run("status", "--porcelain", "--", *map(str, files), SOURCE, CONFIG))
    is_moving = request.moving or request.version in MOVING
    if publishes_designs(project.root):
        records = tuple(map(record_of, games))
    else:
        records = tuple(abridged(public_record(it)) for it in games)
        files = []
    snapshot = Snapshot(request.version, commit, is_edited, is_moving, 0, records)
    with FileLock(project.work_folder() / "build.lock"), scratch_branch(git) as branch:
        for attempt in range(ATTEMPTS):
            branch.catch_up(fetch=request.push)
            is_first = not stored.version_list(git, branch.tip)
            published = Published([], [], skipped := _why_not(branch, request, snapshot))
            if not skipped:
                published = _add(project, branch, request, snapshot, games, files, runner)
            if not attempt:
                for notice in _notices(project.root, stored.snapshots(git, branch.tip), is_first):
                    warn(notice)
            if not request.push or branch.push():
                branch.keep()
                return published
    raise refuse(f"the push was rejected {ATTEMPTS} times, as others kept pushing", "try again")


def _notices(root: Path, snapshots: list[Snapshot], is_first: bool) -> Iterator[str]:
    """What is public that the designer may not expect."""
    if is_first:
        yield ANYONE_CAN_READ
    if publishes_designs(root):
        yield (
            "this version includes your design files, whole workbooks and playtest logs, "
            f"because {CONFIG} has `publish_designs: true`"
        )
        return
    if has_unchosen_line(root):
        yield (
            f"your design files are left out, as the `publish_designs` line in {CONFIG} is the one "
            "that `init` once wrote; to publish them, delete that line's comment"
        )
    for it in (it for it in snapshots if it.holds_private_data):
        again = f"balancebook publish {it.version} --force --push"
        again += " --moving" if it.is_moving and it.version not in MOVING else ""
        yield (
            f"version {it.version} may still hold private files, columns or names; to replace it, "
            f"run `git switch --detach {it.commit[:12]}`, then `{again}`, then `git switch -`"
        )


def _why_not(branch: ScratchBranch, request: PublishRequest, snapshot: Snapshot) -> str:
    """Why there is nothing to add, so that running again, or late, is always safe."""
    git = branch.git
    snapshots = stored.snapshots(branch.git, branch.tip)
    same = next((it for it in snapshots if it.version == snapshot.version), None)
    if request.force or not same:
        return ""
    # A moving version is made again after a release, which its page of changes starts from.
    is_current = not same.is_moving or all(
        it.sequence <= same.sequence for it in stored.releases(snapshots)
    )
    if snapshot.is_same_as(same) and is_current:
        return f"{snapshot.version} is already published from this commit"
    if (
        same.is_moving
        and same.commit != snapshot.commit
        and git.has(same.commit, REMOTE if request.push else "")
    ):
        if git.is_ancestor(snapshot.commit, same.commit):
            return f"{snapshot.version} is already published from a newer commit, {same.commit[:8]}"
    return ""


def _sources(games: list[Game]) -> list[Path]:
    designs = [study.design for game in games for study in (game.study, *game.variants)]
    paths = (path for design in designs for path in (design.source.path, *design.data_files))
    return sorted({path.parent.resolve() / path.name for path in paths})


def _add(
    project: Project,
    branch: ScratchBranch,
    request: PublishRequest,
    snapshot: Snapshot,
    games: list[Game],
    sources: list[Path],
    runner: Runner,
) -> Published:
    git = branch.git
    version = request.version
    snapshots = stored.snapshots(git, branch.tip)
    same = next((other for other in snapshots if other.version == version), None)
    listed = stored.version_list(git, branch.tip)
    if any(version in entry["aliases"] for entry in listed):
        raise refuse(f"`{version}` is an alias of another version", "choose another name")
    exists = any(entry["version"] == version for entry in listed)
    if exists and not (same.is_moving if same else version in MOVING) and not request.force:
        raise refuse(
            f"`{version}` is already published, from other files",
            "choose a new version, or overwrite it with `--force`",
        )
    newest = max((other.sequence for other in snapshots), default=0)
    snapshot = replace(
        snapshot, sequence=same.sequence if same and not same.is_moving else newest + 1
    )
    released = stored.releases([*(other for other in snapshots if other is not same), snapshot])
    earlier = list(takewhile(lambda other: other is not snapshot, released))
    aliases = request.aliases
    if not aliases and is_newest(git, branch.tip, snapshot):
        aliases = [LATEST]
    if not request.force:
        _spare_other_files(git, branch.tip, listed, [version, *aliases])
    address = _pages_address(git)
    with tempfile.TemporaryDirectory() as temporary:
        destination = Destination(version=version, address=address)
        site, warnings = build_into(Path(temporary), project, games, runner, earlier, destination)
        (site / stored.FOLDER).mkdir(exist_ok=True)
        (site / stored.FIGURES).write_bytes(stored.to_json(snapshot))
        for file in sources:
            copy_file(file, site / stored.FOLDER / "source" / file.relative_to(project.root))
        branch.add(site, version, aliases)
    if (size := branch.size) > _NEAR_THE_LIMIT:
        warnings.append(
            f"the published versions take {size / 1e6:,.0f} MB, and GitHub Pages stops at 1,000; "
            "remove an old one with `balancebook unpublish VERSION --push`"
        )
    if snapshot.is_edited:
        warnings.append(f"this version includes edits that are not in commit {snapshot.commit[:8]}")
    return Published(aliases, warnings)


def _spare_other_files(
    git: Git, commit: str, listed: list[dict[str, Any]], names: list[str]
) -> None:
    """Refuse to overwrite files that were on the branch before it held versions."""
    ours = {
        name for entry in listed for name in (entry["version"], *entry["aliases"], "index.html")
    }
    present = (
        git.ask("ls-tree", "--name-only", "--full-tree", commit).splitlines() if commit else []
    )
    for name in (*names, "index.html"):
        if name in present and name not in ours:
            raise refuse(
                f"`{stored.BRANCH}` already has a `{name}` of its own", "replace it with `--force`"
            )


def on_github(git: Git) -> tuple[str, str] | None:
    """The owner and the name of the repository that is pushed to."""
    match = _GITHUB.search(git.ask("remote", "get-url", REMOTE))
    return (match[1], match[2]) if match else None


def _pages_address(git: Git) -> str:
    if not (found := on_github(git)):
        return ""
    host = f"{found[0].lower()}.github.io"
    name = found[1]
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"
