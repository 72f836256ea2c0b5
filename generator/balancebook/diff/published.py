"""A game in the released versions, whatever it was called in each."""

import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import tomli

from balancebook.diff import stored
from balancebook.diff.git import Git
from balancebook.diff.public import with_texts
from balancebook.diff.records import GameRecord, typed_inputs
from balancebook.diff.renames import paired_games
from balancebook.diff.stored import Snapshot
from balancebook.study.evidence import PublishedFigures
from balancebook.study.files.project import DESIGNS, Project

# A game's record in each release that has it, oldest first.
Lineage = dict[str, GameRecord]


def known_releases(project: Project) -> list[Snapshot]:
    git = Git(project.root)
    commit = stored.newest_known(git) if shutil.which("git") else ""
    return stored.releases(stored.snapshots(git, commit)) if commit else []


def unabridged(project: Project, release: Snapshot) -> Snapshot:
    """With the rules and long formulas that it stored only digests of, if its commit is in this clone."""
    names = [f"{release.commit}:./{DESIGNS}/{it.id}.toml" for it in release.games]
    games = []
    for game, text in zip(release.games, Git(project.root).blobs(names), strict=True):
        inputs = {}
        with suppress(ValueError):
            inputs = dict(
                typed_inputs(tomli.loads((text or b"").decode("utf-8-sig"), parse_float=Fraction))
            )
        games.append(with_texts(game, inputs))
    return replace(release, games=tuple(games))


def lineage(game: GameRecord, others: Collection[str], releases: Sequence[Snapshot]) -> Lineage:
    """`others` are the ids of today's games. Renames are followed back one release at a time."""
    found: Lineage = {}
    for release in reversed(releases):
        # A game whose file is still there was renamed only if this one has its title.
        free = [
            it
            for it in release.games
            if it.id == game.id or it.id not in others or it.title == game.title
        ]
        if match := paired_games(free, [game]).get(game.id):
            found[release.version] = game = match
        others = [it.id for it in release.games]
    return dict(reversed(found.items()))


def figures_of(past: Lineage) -> PublishedFigures:
    return {
        version: {
            name: it.value for name, it in record.figures.items() if it.value.number is not None
        }
        for version, record in past.items()
    }
