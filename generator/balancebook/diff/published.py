"""The figures that released versions gave, for plays that name their version."""

import shutil
from collections.abc import Sequence

from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.diff.stored import Edition
from balancebook.study.evidence import Published
from balancebook.study.project import Project


def known_releases(project: Project) -> list[Edition]:
    git = Git(project.root)
    commit = stored.newest_known(git) if shutil.which("git") else ""
    return stored.releases(stored.editions(git, commit)) if commit else []


def figures_of(game: str, releases: Sequence[Edition]) -> Published:
    return {
        edition.version: {
            name: it.value for name, it in record.figures.items() if it.value.number is not None
        }
        for edition in releases
        for record in edition.games
        if record.id == game
    }
