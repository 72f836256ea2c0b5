"""Start a designer's own repository."""

import json
import re
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from balancebook.core.errors import refuse
from balancebook.diff.git import Git
from balancebook.study.load.schema import design_schema

WORKFLOWS = ("balance.yml", "balance-comment.yml", "publish.yml")
UNKNOWN_SOURCE = "git+https://example.invalid/set-this-with-init--source"
_STARTER = {
    "designs/first-game.toml": "first-game.toml",
    "site/about.md": "about.md",
    ".gitignore": "gitignore",
    ".taplo.toml": "taplo.toml",
    ".github/zizmor.yml": "zizmor.yml",
    "README.md": "readme.md",
}


def _requirement(address: str) -> str:
    """A git URL as pip takes it, without any password in it."""
    address = re.sub(r"^(\w[\w.-]*@[\w.-]+):(?!//)", r"ssh://\1/", address.removeprefix("git+"))
    if Path(address).is_dir():
        address = Path(address).resolve().as_uri()
    if not re.fullmatch(r"(https?|ssh|git|file)://[^\s\"'`$\\]+", address):
        raise refuse(
            f"`{address}` is not a git URL", "write `--source https://host/you/balancebook.git`"
        )
    address = re.sub(r"^(\w+://[^/:@]*):[^/]*@", r"\1@", address)
    return "git+" + re.sub(r"^(https?://)[^/]*@", r"\1", address)


def installed_from() -> str:
    """The git URL that pip recorded, or else the remote of the clone that it was installed from."""
    record = json.loads(distribution("balancebook").read_text("direct_url.json") or "{}")
    if record.get("vcs_info", {}).get("vcs") == "git":
        return f"{record['url']}@{record['vcs_info']['commit_id']}"
    folder = Path(url2pathname(urlsplit(record.get("url", "")).path))
    if "dir_info" in record and (folder / ".git").exists():
        git = Git(folder)
        if "@" in (remote := git.ask("remote", "get-url", "origin")) or "://" in remote:
            return f"{remote}@{git.commit('HEAD')}"
    return ""


def workflow(name: str, source: str) -> str:
    template = files(__package__).joinpath("starter", "workflows", name).read_text(encoding="utf-8")
    return template.replace("SOURCE_GOES_HERE", json.dumps(source))


def start(folder: Path, source: str) -> tuple[list[str], list[str]]:
    """The files that were written, and those that were already there and were left alone."""
    requirement = _requirement(source) if source else UNKNOWN_SOURCE
    starter = files(__package__).joinpath("starter")
    contents = {path: starter.joinpath(name).read_bytes() for path, name in _STARTER.items()}
    contents["mkdocs.yml"] = files("balancebook.handbook").joinpath("mkdocs.yml").read_bytes()
    contents["design.schema.json"] = (json.dumps(design_schema(), indent=2) + "\n").encode()
    contents |= {
        f".github/workflows/{name}": workflow(name, requirement).encode() for name in WORKFLOWS
    }
    written, kept = [], []
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            with (folder / name).open("xb") as file:
                file.write(data)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return written, kept
