"""Keep what was made from a whole game, until its design file or one of its data files changes."""

import json
from collections.abc import Iterable
from pathlib import Path

from balancebook.core.errors import DesignError
from balancebook.study.files.project import Project, shown
from balancebook.study.games import Game
from balancebook.study.run.cache import Cache, digest


def data_of(game: Game) -> dict[str, bytes]:
    """Each data file as it was read, by its path."""
    designs = [study.design for study in (game.study, *game.variants)]
    return dict(
        sorted((shown(path), data) for it in designs for path, data in it.data_files.items())
    )


def _stamp(design: Path, data: dict[str, bytes]) -> str:
    """A new `Cards.csv` beside `cards.csv` may change which of them the design reads."""
    project = Project.holding(design)
    spellings = [project.spellings_along(Path(it)) for it in data]
    return digest(json.dumps(spellings), *data.values())


class GameCache:
    def __init__(self, cache: Cache, setting: str, files: Iterable[Path]) -> None:
        """`setting` names whatever else the entries depend on."""
        self._cache = cache
        self._setting = setting
        self._keys = {file: self._key(file) for file in files}

    def _key(self, file: Path) -> str:
        project = Project.holding(file)
        try:
            return digest(self._setting, project.game_id(file), shown(file), project.read(file))
        except DesignError:
            return ""

    def get(self, file: Path) -> str | None:
        if (entry := self._cache.get(self._keys[file])) is None:
            return None
        header, _, text = entry.partition("\n")
        paths, then = json.loads(header)
        try:
            now = _stamp(file, {it: Project.holding(file).read(Path(it)) for it in paths})
        except DesignError:
            return None
        return text if now == then else None

    def put(
        self, file: Path, game: Game, text: str, pictures: dict[str, bytes] | None = None
    ) -> None:
        # If the file was edited during the work, this result must not be kept.
        if self._keys[file] == self._key(file):
            data = data_of(game) | (pictures or {})
            header = json.dumps([list(data), _stamp(file, data)])
            self._cache.put(self._keys[file], f"{header}\n{text}")
