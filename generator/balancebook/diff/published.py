"""The figures that released versions gave, for plays that name their version."""

import shutil
from collections.abc import Sequence

from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.diff.stored import Snapshot
from balancebook.study.load.project import Project
from balancebook.study.playtests.evidence import Published


def known_releases(project: Project) -> list[Snapshot]:
    git = Git(project.root)
    commit = stored.newest_known(git) if shutil.which("git") else ""
    return stored.releases(stored.snapshots(git, commit)) if commit else []


def figures_of(game: str, releases: Sequence[Snapshot]) -> Published:
    return {
        snapshot.version: {
            name: it.value for name, it in record.figures.items() if it.value.number is not None
        }
        for snapshot in releases
        for record in snapshot.games
        if record.id == game
    }
