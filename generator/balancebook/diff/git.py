"""Read a repository without touching its working tree or its index."""

import os
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from balancebook.core import limits
from balancebook.core.errors import DesignError, refuse
from balancebook.study.files.project import LFS_POINTER

_LINK = b"120000"
_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_DEEPEN = (
    "this clone is shallow, so run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'` "
    "(in a workflow, set `fetch-depth: 0`)"
)


@dataclass(frozen=True)
class Git:
    folder: Path

    def attempt(self, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        command = ["git", "--no-optional-locks", *arguments]
        environment = {**os.environ, "LC_ALL": "C"}
        try:
            return subprocess.run(
                command, cwd=self.folder, input=feed, capture_output=True, env=environment
            )
        except FileNotFoundError:
            raise refuse("git is not installed", "install it, and put it on PATH") from None

    def run(self, *arguments: str, feed: bytes = b"") -> bytes:
        """The command's output. Raises DesignError if it fails."""
        done = self.attempt(*arguments, feed=feed)
        if done.returncode:
            raise refuse(f"`git {arguments[0]}` failed: {done.stderr.decode(errors='replace')}")
        return done.stdout

    def ask(self, *arguments: str) -> str:
        """The command's output as text, or "" if it fails."""
        done = self.attempt(*arguments)
        return "" if done.returncode else os.fsdecode(done.stdout).strip()

    def require_repository(self) -> None:
        if (done := self.attempt("rev-parse", "--git-dir")).returncode:
            reason = done.stderr.decode(errors="replace").removeprefix("fatal: ")
            raise refuse(f"git cannot be used here: {reason}", "run `git init`, and commit")

    def commit(self, revision: str) -> str:
        return self.ask(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )

    def named_commit(self, revision: str) -> str:
        if commit := self.commit(revision):
            return commit
        raise self._missing(
            f"`{revision}` is neither a file nor a git revision", "check its spelling"
        )

    def _missing(self, message: str, hint: str) -> DesignError:
        is_shallow = self.ask("rev-parse", "--is-shallow-repository") == "true"
        return refuse(message, _DEEPEN if is_shallow else hint)

    def merge_base(self, target: str = "") -> str:
        """Where this branch left the target, or the default branch. Empty before any commit."""
        if not self.commit("HEAD"):
            return ""
        known = self.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix(
            "origin/"
        )
        usual = [known, *_DEFAULT_BRANCHES, self.ask("config", "init.defaultBranch")]
        for branch in [target] if target else filter(None, usual):
            tips = [self.commit(f"refs/{where}/{branch}") for where in ("heads", "remotes/origin")]
            if any(tips):
                if base := self.ask("merge-base", "HEAD", *filter(None, tips)):
                    return base
                raise self._missing(
                    f"this branch has no commit in common with `{branch}`", "name a BASE"
                )
        branches = set(self.ask("for-each-ref", "--format=%(refname:short)", "refs/heads").split())
        if len(branches - {"gh-pages"}) == 1 and not target and not self.ask("remote"):
            return self.commit("HEAD")
        raise self._missing(
            "the default branch is not here",
            "fetch it and run `git remote set-head origin --auto`, or name a BASE",
        )

    def blobs(self, names: list[str]) -> list[bytes | None]:
        """Each object's contents, or None if there is no such object."""
        output = self.run(
            "cat-file", "--batch", feed="".join(f"{name}\n" for name in names).encode()
        )
        found: list[bytes | None] = []
        position = 0
        for _ in names:
            end = output.index(b"\n", position)
            if output[position:end].endswith(b" missing"):
                found.append(None)
                position = end + 1
            else:
                size = int(output[position:end].split()[-1])
                found.append(output[end + 1 : end + 1 + size])
                position = end + size + 2
        return found

    def has(self, commit: str, remote: str = "") -> bool:
        """Whether a commit is here, once it has been asked for from the remote."""
        if remote and not self.commit(commit) and re.fullmatch(r"[0-9a-f]{40,64}", commit):
            self.attempt("fetch", "--quiet", "--no-recurse-submodules", remote, commit)
        return bool(self.commit(commit))

    def is_ancestor(self, older: str, newer: str) -> bool:
        return not self.attempt("merge-base", "--is-ancestor", older, newer).returncode

    def copy_out(self, tree: str, target: Path, wanted: Callable[[Path], bool]) -> list[Path]:
        """Write this folder's tree into another, and give the parts that could not be had.

        `tree` starts at the top of the repository.
        """
        entries = []
        lacking = []
        for entry in filter(None, self.run("ls-tree", "-rlz", "--full-tree", tree).split(b"\0")):
            facts, _, name = entry.partition(b"\t")
            mode, kind, sha, size = facts.split()
            path = Path(os.fsdecode(name))
            is_inside = not path.anchor and ".." not in path.parts
            if kind == b"blob" and is_inside and int(size) <= 20 * limits.FILE_BYTES:
                if mode == _LINK or wanted(path):
                    entries.append((mode == _LINK, sha.decode(), target / path))
            elif kind == b"commit" and is_inside:
                inner = Git(self.folder / path)
                if (inner.folder / ".git").exists() and inner.has(sha.decode(), "origin"):
                    lacking += inner.copy_out(sha.decode(), target / path, wanted)
                else:
                    lacking.append(target / path)
        # Links go last, so that nothing is written through one.
        entries.sort(key=lambda entry: entry[0])
        for (is_link, _, path), data in zip(
            entries, self.blobs([e[1] for e in entries]), strict=True
        ):
            if data is None:
                raise refuse(f"git has no contents for `{path.name}`", "run `git fetch`")
            if not path.parent.resolve().is_relative_to(target.resolve()):
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if is_link:
                with suppress(OSError, ValueError):
                    path.symlink_to(os.fsdecode(data))
                continue
            if data.startswith(LFS_POINTER):
                data = self.attempt("lfs", "smudge", feed=data).stdout or data
                lacking += [path] if data.startswith(LFS_POINTER) else []
            path.write_bytes(data)
        return lacking
