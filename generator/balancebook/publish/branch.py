"""The branch that stores the versions. mike works on a scratch branch, so a failure moves nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

from mike import commands, git_utils

from balancebook.core.errors import refuse
from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.diff.stored import BRANCH, Snapshot

REMOTE = "origin"
LATEST = "latest"
_SCRATCH = "balancebook-publishing"
_OURS = b"<!-- Copied here by Balancebook. -->\n"
_LOCAL = f"refs/heads/{BRANCH}"
_TRACKING = f"refs/remotes/{REMOTE}/{BRANCH}"


class ScratchBranch:
    """A temporary branch that becomes the versions' branch once everything has worked."""

    def __init__(self, git: Git) -> None:
        self.git = git

    @property
    def tip(self) -> str:
        return self.git.commit(f"refs/heads/{_SCRATCH}")

    def start_at(self, commit: str) -> None:
        self.git.run(
            "update-ref",
            *([f"refs/heads/{_SCRATCH}", commit] if commit else ["-d", f"refs/heads/{_SCRATCH}"]),
        )

    def add(self, site: Path, version: str, aliases: list[str]) -> None:
        # Symbolic links are reported to break GitHub Pages, so an alias is a copy.
        settings = {
            "branch": _SCRATCH,
            "message": f"Publish {version}",
            "alias_type": commands.AliasType.copy,
        }
        with chdir(self.git.folder), _identity(self.git):
            try:
                # mike commits as this block ends. The site is already built.
                with (
                    suppress(git_utils.GitEmptyCommit),
                    commands.deploy(
                        {"site_dir": str(site)}, version, None, aliases, True, **settings
                    ),
                ):
                    pass
                self._open_at(version)
            except (ValueError, git_utils.GitError) as error:
                raise refuse(f"`{version}` cannot be published: {error}") from None

    def remove(self, version: str) -> None:
        """If it was `latest`, the newest of the rest takes its place."""
        listed = stored.version_list(self.git, self.tip)
        was_latest = any(it["version"] == version and LATEST in it["aliases"] for it in listed)
        with chdir(self.git.folder), _identity(self.git):
            commands.delete([version], branch=_SCRATCH, message=f"Remove {version}")
            if was_latest and (newest := _newest(stored.snapshots(self.git, self.tip))):
                commands.alias(
                    {"use_directory_urls": True},
                    newest.version,
                    [LATEST],
                    alias_type=commands.AliasType.copy,
                    branch=_SCRATCH,
                    message=f"Make {newest.version} {LATEST}",
                )
            self._open_at(next(it["version"] for it in listed if it["version"] != version))

    def _open_at(self, otherwise: str) -> None:
        """Point the site's root at `latest`, and give it a 404 page, since Pages serves only the root's."""
        listed = stored.version_list(self.git, self.tip)
        front = LATEST if any(LATEST in entry["aliases"] for entry in listed) else otherwise
        with suppress(git_utils.GitEmptyCommit):
            commands.set_default(front, branch=_SCRATCH, message=f"Open the handbook at {front}")
        page, present = self.git.blobs([f"{self.tip}:{it}404.html" for it in (f"{front}/", "")])
        if page and (present is None or present.endswith(_OURS)):
            with (
                suppress(git_utils.GitEmptyCommit),
                git_utils.Commit(_SCRATCH, f"Use the 404 page of {front}") as commit,
            ):
                commit.add_file(git_utils.FileInfo("404.html", page + _OURS))

    @property
    def size(self) -> int:
        """In bytes, as it is served."""
        listing = self.git.ask("ls-tree", "-r", "--long", "--full-tree", self.tip).splitlines()
        return sum(int(size) for it in listing if (size := it.split()[3]).isdecimal())

    def catch_up(self, fetch: bool) -> None:
        """Start from the remote's versions, and keep any that were published here but not pushed."""
        git = self.git
        if fetch:
            if git.run("ls-remote", "--heads", REMOTE, _LOCAL):
                git.run("fetch", "--quiet", REMOTE, f"+{_LOCAL}:{_TRACKING}")
            else:
                git.run("update-ref", "-d", _TRACKING)
        local = git.commit(_LOCAL)
        remote = git.commit(_TRACKING)
        shared = git.ask("merge-base", local, remote) if local and remote else ""
        if not local or not remote or shared in (local, remote):
            self.start_at(remote if remote and shared != remote else local)
            return
        self.start_at(remote)
        snapshots = {snapshot.version: snapshot for snapshot in stored.snapshots(git, local)}
        theirs_by_name = {snapshot.version: snapshot for snapshot in stored.snapshots(git, remote)}
        moving = {version for version, snapshot in snapshots.items() if snapshot.is_moving}
        for entry in reversed(stored.version_list(git, local)):
            version = entry["version"]
            base, ours, theirs = (
                c and git.ask("rev-parse", "--verify", "--quiet", f"{c}:{version}")
                for c in (shared, local, remote)
            )
            if ours in (base, theirs) or (theirs != base and version in moving):
                continue
            if (
                theirs != base
                and version in snapshots
                and snapshots[version].is_same_as(theirs_by_name.get(version))
            ):
                continue
            if theirs != base:
                raise refuse(
                    f"`{version}` was published both here and on `{REMOTE}`, and the two differ",
                    f"to keep the remote's, run `git branch -m {BRANCH} {BRANCH}-old`",
                )
            with tempfile.TemporaryDirectory() as folder:
                git.copy_out(ours, Path(folder), lambda path: True)
                takes_latest = version in snapshots and is_newest(git, self.tip, snapshots[version])
                self.add(
                    Path(folder),
                    version,
                    [a for a in entry["aliases"] if a != LATEST or takes_latest],
                )

    def push(self) -> bool:
        """False if someone else pushed first. Nothing is ever forced."""
        before = self.git.commit(_TRACKING)
        done = self.git.attempt("push", "--quiet", REMOTE, f"{self.tip}:{_LOCAL}")
        if done.returncode == 0:
            self.git.run("update-ref", _TRACKING, self.tip)
            return True
        if self.git.ask("ls-remote", "--heads", REMOTE, _LOCAL).partition("\t")[0] not in (
            "",
            before,
        ):
            return False
        raise refuse(
            f"the push was refused: {done.stderr.decode(errors='replace')}",
            "check that you may push",
        )

    def keep(self) -> None:
        self.git.run("update-ref", _LOCAL, self.tip)


def _newest(snapshots: list[Snapshot]) -> Snapshot | None:
    """A prerelease counts only while there is nothing else."""
    released = stored.releases(snapshots)
    return next(reversed([it for it in released if not it.is_a_prerelease] or released), None)


def is_newest(git: Git, commit: str, snapshot: Snapshot) -> bool:
    others = [other for other in stored.snapshots(git, commit) if other.version != snapshot.version]
    return _newest([*others, snapshot]) == snapshot


@contextmanager
def scratch_branch(git: Git) -> Iterator[ScratchBranch]:
    if f"branch {_LOCAL}" in git.ask("worktree", "list", "--porcelain").splitlines():
        raise refuse(
            f"the `{BRANCH}` branch is checked out", "switch to the branch with your designs"
        )
    scratch = ScratchBranch(git)
    try:
        yield scratch
    finally:
        scratch.start_at("")


@contextmanager
def _identity(git: Git) -> Iterator[None]:
    """A workflow's machine has no git identity, and mike needs one."""
    defaults = {"name": "Balancebook", "email": "balancebook@invalid"}
    lacking = {
        variable: text
        for key, text in defaults.items()
        if not os.environ.get(variable := f"GIT_COMMITTER_{key.upper()}")
        and not git.ask("config", f"user.{key}")
    }
    os.environ.update(lacking)
    try:
        yield
    finally:
        for variable in lacking:
            del os.environ[variable]
