"""The figures that released versions gave, for plays that name their version."""

import shutil
from collections.abc import Sequence

from balancebook.core.value import Value
from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.diff.stored import Edition
from balancebook.study.evidence import Published
from balancebook.study.project import Project


def known_releases(project: Project) -> list[Edition]:
    git = Git(project.root)
    commit = stored.newest_known(git) if shutil.which("git") else ""
    return stored.releases(stored.editions(git, commit)) if commit else []


def _plainly(version: str) -> str:
    """A spreadsheet turns 1.0 into 1, or into 1,0."""
    return version.casefold().removeprefix("v").replace(",", ".").removesuffix(".0")


def figures_of(game: str, releases: Sequence[Edition]) -> Published:
    records = {it.version: record for it in releases for record in it.games if record.id == game}
    records = {_plainly(version): record for version, record in records.items()} | records

    def published(version: str, name: str) -> Value | None:
        record = records.get(version) or records.get(_plainly(version))
        reading = record and record.figures.get(name)
        return reading.value if reading and reading.value.number is not None else None

    return published
