"""Start a designer's own repository, and keep its workflows up to date."""

import difflib
import hashlib
import json
import re
import shutil
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from balancebook.core.errors import refuse
from balancebook.diff.git import Git
from balancebook.handbook.site.mkdocs_run import CONFIG, UNCHOSEN_LINE, has_unchosen_line
from balancebook.publish.install_source import install_source
from balancebook.study.files.schema import design_schema

WORKFLOWS = ("balance.yml", "balance-comment.yml", "publish.yml")
PINS = ".github/balancebook-constraints.txt"
_SCHEMA = "design.schema.json"
_STARTER = {
    "designs/first-game.toml": "first-game.toml",
    "site/about.md": "about.md",
    ".gitignore": "gitignore",
    ".taplo.toml": "taplo.toml",
    "README.md": "readme.md",
}
_STAMP = "# `balancebook init --upgrade` replaces this file unless it has been edited. Checksum: "
_SOURCE = re.compile(r'(?m)^(  BALANCEBOOK_SOURCE:) *"?([^"\n]*)"?')
# The first release's workflows had no stamp.
_UNSTAMPED = ("da7bbe7206fb", "c9ee1f6442e4", "a40f132fde26")


@dataclass
class Started:
    written: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    changes: list[str] = field(
        default_factory=list
    )  # a diff for each edited file that is out of date
    warnings: list[str] = field(default_factory=list)
    has_workflows: bool = False  # it wrote some


def _starter(name: str) -> str:
    return files(__package__).joinpath("starter", *name.split("/")).read_text(encoding="utf-8")


def _our_config() -> str:
    return files("balancebook.handbook").joinpath(CONFIG).read_text(encoding="utf-8")


def _private_line() -> bytes:
    (line,) = re.findall(r"publish_designs:.*", _our_config())
    return str(line).encode()


def _checksum(text: str) -> str:
    """Changing where Balancebook is installed from does not count as an edit."""
    return hashlib.sha256(_SOURCE.sub(r"\1", text).encode()).hexdigest()[:12]


def _stamped(text: str) -> str:
    return f"{_STAMP}{_checksum(text)}\n{text}"


def _is_unedited(text: str) -> bool:
    return text == _stamped(text.partition("\n")[2]) or _checksum(text) in _UNSTAMPED


def workflow(name: str, source: str, folder: str = ".", pins: str = PINS) -> str:
    """`folder` is the project's, from the top of its repository."""
    if re.search(r"\$\{\{|[\n*?\[!]", folder):
        raise refuse(f"a workflow cannot name the folder `{folder}`", "rename it")
    text = (
        _starter(f"workflows/{name}")
        .replace("SOURCE_GOES_HERE", json.dumps(source))
        .replace("PINS_GO_HERE", pins)
    )
    text = text.replace("FOLDER_GOES_HERE/", "" if folder == "." else "FOLDER_GOES_HERE/")
    return text.replace("FOLDER_GOES_HERE", json.dumps(folder, ensure_ascii=False)[1:-1])


def _top_of(folder: Path) -> tuple[Path, str]:
    """GitHub finds workflows only at the top of a repository. Gives that, and the way back down."""
    if not shutil.which("git"):
        return folder, "."
    git = Git(folder)
    return folder / git.ask("rev-parse", "--show-cdup"), git.ask(
        "rev-parse", "--show-prefix"
    ).rstrip("/") or "."


def start(folder: Path, source: str, upgrade: bool) -> Started:
    """With `upgrade`, it replaces what it wrote before, and adds no sample files."""
    folder.mkdir(parents=True, exist_ok=True)
    top, way_down = _top_of(folder)
    earlier = (_SOURCE.search(_read(it / ".github/workflows/publish.yml")) for it in (top, folder))
    found = install_source(source, next((it[2] for it in earlier if it), ""))
    ours = {
        top / ".github/workflows" / it: workflow(it, found.requirement, way_down)
        for it in WORKFLOWS
    }
    ours[top / PINS] = _starter("constraints.txt")
    contents = {path: _stamped(text) for path, text in ours.items()}
    contents[top / ".github/zizmor.yml"] = _starter("zizmor.yml")
    contents[folder / _SCHEMA] = json.dumps(design_schema(), indent=2) + "\n"
    if not upgrade:
        contents |= {folder / path: _starter(name) for path, name in _STARTER.items()}
        contents[folder / "mkdocs.yml"] = _our_config()
    started = Started()
    for path, text in contents.items():
        was = _read(path)
        is_there = path.exists() or path.is_symlink()
        may_replace = (
            upgrade
            and not path.is_symlink()
            and (path.name == _SCHEMA or (path in ours and _is_unedited(was)))
        )
        if not is_there or (may_replace and was != text):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            started.written.append(path)
            started.has_workflows |= path in ours
        elif not upgrade or (was != text and path in ours):
            started.kept.append(path)
            lines = difflib.unified_diff(
                was.splitlines(), text.splitlines(), "yours", "new", lineterm=""
            )
            started.changes += ["\n".join([f"{path.name}:", *lines])] if upgrade else []
    if upgrade and has_unchosen_line(folder):
        config = folder / CONFIG
        config.write_bytes(config.read_bytes().replace(UNCHOSEN_LINE, _private_line()))
        started.written.append(config)
    started.warnings = found.warnings if started.has_workflows or started.changes else []
    return started


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
