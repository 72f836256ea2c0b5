"""The figures that each published version keeps. Every later release must go on reading these."""

import json
import re
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from balancebook import __version__
from balancebook.core.errors import DesignError, Problem
from balancebook.core.value import Value
from balancebook.diff.git import Git
from balancebook.diff.records import FigureRecord, GameRecord, GoalRecord
from balancebook.study.json_output import value_json
from balancebook.study.public.columns import FieldsByComponent
from balancebook.study.run.cache import digest

FORMAT = 1
BRANCH = "gh-pages"
FOLDER = "balancebook"
FIGURES = f"{FOLDER}/figures.json"


@dataclass(frozen=True)
class Snapshot:
    """One published version."""

    version: str
    commit: str
    is_edited: bool  # the files differed from that commit
    is_moving: bool  # it may be overwritten, as `dev` is
    sequence: int  # its place in the order of publishing
    games: tuple[GameRecord, ...]
    fingerprint: str = field(default="", compare=False)  # of the file that it was read from

    @property
    def holds_private_data(self) -> bool:
        """Whether it was published with its sources, or by a release that kept every column."""
        return any(game.columns is None for game in self.games)

    @property
    def is_a_prerelease(self) -> bool:
        """Such as `2.0-beta` or `2.0rc1`."""
        return bool(
            re.match(r"(?i)v?[\d.]+[-_]?(alpha|beta|rc|pre|dev|test|draft|[ab]\.?\d)", self.version)
        )

    def is_same_as(self, other: "Snapshot | None") -> bool:
        """Whether both were made from just what one commit holds."""
        return bool(
            other and other.commit == self.commit and not (self.is_edited or other.is_edited)
        )


def _flat(obj: GoalRecord | FigureRecord) -> dict[str, Any]:
    own = {it.name: getattr(obj, it.name) for it in fields(obj)}
    return {**{name: it for name, it in own.items() if it != ""}, **value_json(obj.value)}


def _columns_json(columns: FieldsByComponent | None) -> dict[str, list[str]] | None:
    return None if columns is None else {name: sorted(columns[name]) for name in sorted(columns)}


def to_json(snapshot: Snapshot) -> bytes:
    games = [
        {
            "id": game.id,
            "title": game.title,
            "inputs": game.inputs,
            "goals": {name: _flat(goal) for name, goal in game.goals.items()},
            "figures": {name: _flat(record) for name, record in game.figures.items()},
            "findings": game.findings,
            "variants": game.variants,
            "cells": game.cells,
            "columns": _columns_json(game.columns),
        }
        for game in snapshot.games
    ]
    data = {
        "format": FORMAT,
        "balancebook": __version__,
        "version": snapshot.version,
        "commit": snapshot.commit,
        "edited": snapshot.is_edited,
        "moving": snapshot.is_moving,
        "sequence": snapshot.sequence,
        "games": games,
    }
    return json.dumps(data, separators=(",", ":"), allow_nan=False).encode()


def _value(data: dict[str, Any]) -> Value:
    number = data["value"] if data["exact"] is None else Fraction(data["exact"])
    interval = (data["interval"][0], data["interval"][1]) if data["interval"] else None
    return Value(
        number,
        data["method"],
        interval,
        data.get("trials"),
        data.get("seed"),
        data.get("reason", ""),
    )


def _unflat(kind: Any, data: dict[str, Any]) -> Any:
    if "target" in data:  # the first release worded a trend differently
        data["target"] = re.sub(
            r"never (\w+) along (.*)", r"it never \1 as \2 goes up", data["target"]
        )
    return kind(
        **{
            **{it.name: data.get(it.name, "") for it in fields(kind)},
            "value": _value(data),
        }
    )


def _columns(data: dict[str, list[str]] | None) -> FieldsByComponent | None:
    return None if data is None else {name: frozenset(it) for name, it in data.items()}


def from_json(raw: bytes, where: str) -> Snapshot:
    try:
        data = json.loads(raw)
        if data["format"] > FORMAT:
            raise DesignError(
                [Problem("a newer Balancebook published this", "upgrade Balancebook", file=where)]
            )
        games = tuple(
            GameRecord(
                game["id"],
                game["title"],
                game["inputs"],
                {name: _unflat(GoalRecord, goal) for name, goal in game["goals"].items()},
                {name: _unflat(FigureRecord, record) for name, record in game["figures"].items()},
                game["findings"],
                game["variants"],
                cells=game.get("cells", {}),
                columns=_columns(game.get("columns")),
            )
            for game in data["games"]
        )
        return Snapshot(
            data["version"],
            data["commit"],
            data["edited"],
            data["moving"],
            data["sequence"],
            games,
            digest(raw),
        )
    except DesignError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DesignError(
            [Problem("these stored figures are damaged", "restore the file", file=where)]
        ) from None


def version_list(git: Git, commit: str) -> list[dict[str, Any]]:
    """mike's list of the versions on the branch, newest first."""
    (raw,) = git.blobs([f"{commit}:versions.json"]) if commit else [None]
    try:
        return [
            {"version": it["version"], "aliases": it["aliases"]} for it in json.loads(raw or "[]")
        ]
    except (ValueError, KeyError, TypeError):
        problem = Problem(
            "the list of versions is damaged", "restore it", file=f"{BRANCH}:versions.json"
        )
        raise DesignError([problem]) from None


def snapshots(git: Git, commit: str) -> list[Snapshot]:
    """The versions that have figures. One that another tool published has none."""
    paths = [f"{entry['version']}/{FIGURES}" for entry in version_list(git, commit)]
    found = zip(paths, git.blobs([f"{commit}:{path}" for path in paths]), strict=True)
    stored = [from_json(raw, f"{BRANCH}:{path}") for path, raw in found if raw is not None]
    return sorted(stored, key=lambda snapshot: snapshot.sequence)


def releases(snapshots: list[Snapshot]) -> list[Snapshot]:
    """Oldest first: by number if all are numbered, so that a late 0.9 still comes before 1.0."""
    released = [snapshot for snapshot in snapshots if not snapshot.is_moving]
    numbers = {e.version: re.match(r"v?(\d+(\.\d+)*)", e.version) for e in released}

    def place(snapshot: Snapshot) -> tuple[list[int], bool, int]:
        number = numbers[snapshot.version] if all(numbers.values()) else None
        parts = [int(part) for part in number[1].split(".")] if number else []
        return parts, not (number and snapshot.is_a_prerelease), snapshot.sequence

    return sorted(released, key=place)


def newest_known(git: Git) -> str:
    """The newest commit of the versions' branch that this clone has. Nothing is fetched."""
    local, remote = (git.commit(f"refs/{where}/{BRANCH}") for where in ("heads", "remotes/origin"))
    return (
        remote if remote and (not local or git.ask("merge-base", local, remote) == local) else local
    )
