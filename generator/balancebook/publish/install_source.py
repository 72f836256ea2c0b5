"""Where the workflows install Balancebook from: one commit, at an address that a runner can reach."""

import json
import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from balancebook.core.errors import refuse
from balancebook.diff.git import Git

UNKNOWN = "git+https://example.invalid/set-this-with-init--source"
_AGAIN = "run `balancebook init --upgrade --source URL`"
_COMMIT = re.compile(r"[0-9a-f]{40}")
_SECONDS_TO_ASK = 15


@dataclass(frozen=True)
class InstallSource:
    requirement: str  # as pip takes it
    warnings: list[str]


def install_source(given: str, earlier: str = "") -> InstallSource:
    """`earlier` is what the workflows have now. It is the last resort."""
    recorded, commit = _installed_from()
    address = given or recorded or ("" if earlier == UNKNOWN else earlier)
    if not address:
        return InstallSource(UNKNOWN, [f"Balancebook was not installed from git, so {_AGAIN}"])
    address, revision = _split(address)
    if not given and recorded:
        revision = commit
    warnings = []
    if address.startswith("file:"):
        clone = Git(Path(url2pathname(urlsplit(address).path)))
        revision = (
            clone.commit(revision or "HEAD") or revision if clone.folder.is_dir() else revision
        )
        remote = clone.ask("remote", "get-url", "origin") if clone.folder.is_dir() else ""
        if "@" in remote or "://" in remote:
            address = _split(remote)[0]
            if not clone.ask("branch", "--remotes", "--contains", revision):
                warnings.append(
                    f"the workflows install commit {revision[:8]}, so push it to {address}"
                )
    if not address.startswith("http"):
        warnings.append(f"GitHub cannot reach {address}, so {_AGAIN} with a public address")
    if not _COMMIT.fullmatch(revision):
        if found := _commit_at(address, revision) or ("" if revision else commit):
            revision = found
        else:
            warnings.append(
                f"{address} could not be read, so the workflows are tied to no commit: {_AGAIN}@COMMIT"
            )
    return InstallSource(f"git+{address}" + (f"@{revision}" if revision else ""), warnings)


def _split(typed: str) -> tuple[str, str]:
    """The address without any password, and the revision. A runner has no SSH key, so SSH becomes HTTPS."""
    address = re.sub(r"^\w[\w.-]*@([\w.-]+):(?!//)/?", r"https://\1/", typed.removeprefix("git+"))
    if Path(address).is_dir():
        address = Path(address).resolve().as_uri()
    if not re.fullmatch(r"(https?|ssh|git|file)://[^\s\"'`$\\]+", address):
        raise refuse(
            f"`{address}` is not a git URL", "write `--source https://host/you/balancebook.git`"
        )
    scheme, host, path = re.findall(r"(\w+)://(?:[^/]*@)?([^/]*)(.*)", address)[0]
    if scheme in ("ssh", "git"):
        scheme = "https"
        host = host.partition(":")[0]
    path, _, revision = path.partition("@")
    return f"{scheme}://{host}{path}", revision


def _installed_from() -> tuple[str, str]:
    """The git address or the clone that pip recorded, and its commit."""
    record = json.loads(distribution("balancebook").read_text("direct_url.json") or "{}")
    if record.get("vcs_info", {}).get("vcs") == "git":
        return record["url"], record["vcs_info"]["commit_id"]
    folder = Path(url2pathname(urlsplit(record.get("url", "")).path))
    if "dir_info" in record and (folder / ".git").exists():
        return record["url"], Git(folder).commit("HEAD")
    return "", ""


def _commit_at(address: str, revision: str) -> str:
    names = [revision, f"{revision}^{{}}"] if revision else ["HEAD"]
    command = ["git", "ls-remote", "--", address, *names]
    with suppress(OSError, subprocess.TimeoutExpired):
        environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        done = subprocess.run(
            command, capture_output=True, text=True, env=environment, timeout=_SECONDS_TO_ASK
        )
        # A tag's own line comes before that of its commit.
        return "".join(done.stdout.splitlines()[-1:]).partition("\t")[0]
    return ""
