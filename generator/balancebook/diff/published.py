"""A game in the released versions, whatever it was called in each."""

import shutil
from collections.abc import Collection, Sequence
from functools import partial

from balancebook.diff import stored
from balancebook.diff.compare import SAME_GAME, likeness
from balancebook.diff.git import Git
from balancebook.diff.records import GameRecord
from balancebook.diff.stored import Snapshot
from balancebook.study.evidence import PublishedFigures
from balancebook.study.files.project import Project

# A game's record in each release that has it, oldest first.
Lineage = dict[str, GameRecord]


def known_releases(project: Project) -> list[Snapshot]:
    git = Git(project.root)
    commit = stored.newest_known(git) if shutil.which("git") else ""
    return stored.releases(stored.snapshots(git, commit)) if commit else []


def lineage(game: GameRecord, others: Collection[str], releases: Sequence[Snapshot]) -> Lineage:
    """`others` are the ids of today's games. Renames are followed back one release at a time."""
    found: Lineage = {}
    for release in reversed(releases):
        by_id = {it.id: it for it in release.games}
        gone = [
            it for it in release.games if it.id not in others and likeness(it, game) > SAME_GAME
        ]
        if match := by_id.get(game.id) or max(gone, key=partial(likeness, game), default=None):
            found[release.version] = game = match
        others = by_id.keys()
    return dict(reversed(found.items()))


def figures_of(past: Lineage) -> PublishedFigures:
    return {
        version: {
            name: it.value for name, it in record.figures.items() if it.value.number is not None
        }
        for version, record in past.items()
    }
