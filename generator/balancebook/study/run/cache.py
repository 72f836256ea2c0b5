"""Keep what was computed, under a key made of everything that went into it."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

import balancebook
from balancebook.study.files.project import Project

_KEEP_SECONDS = 30 * 24 * 3600
_MOST_BYTES = 4 * 10**9
_NAME_LENGTH = 32


def digest(*parts: str | bytes) -> str:
    hashed = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        hashed.update(len(data).to_bytes(8, "big") + data)
    return hashed.hexdigest()[:_NAME_LENGTH]


@cache
def source_digest() -> str:
    """A digest of the package's code. It is part of every key, so that an upgrade empties the cache."""
    tree = os.walk(Path(balancebook.__file__).parent)
    files = (os.path.join(top, name) for top, _, names in tree for name in names)
    code = sorted(file for file in files if file.endswith((".py", ".jinja")))
    return digest(*(Path(file).read_bytes() for file in code))


def write_atomically(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, never half of either."""
    with staged(path, data) as temporary:
        os.replace(temporary, path)


@contextmanager
def staged(
    path: Path, data: bytes, mode: int = 0o644, scratch: Path | None = None
) -> Iterator[Path]:
    """A temporary file with this data, ready to be renamed to `path`.

    If the program is killed, it stays beside `path`, or in `scratch` if that is on the same disk.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if not scratch or scratch.stat().st_dev != path.parent.stat().st_dev:
        scratch = path.parent
    handle, temporary = tempfile.mkstemp(prefix=".writing-", dir=scratch)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
        os.chmod(temporary, mode)
        yield Path(temporary)
    finally:
        Path(temporary).unlink(missing_ok=True)


@dataclass(frozen=True)
class Cache:
    """Failing to read or write an entry is never an error: the result is computed again."""

    folder: Path

    @staticmethod
    def of(project: Project) -> "Cache":
        if chosen := os.environ.get("BALANCEBOOK_CACHE"):
            return Cache(Path(chosen))
        # For a file outside any project, the cache goes in the user's cache folder.
        if project.has_designs:
            with suppress(OSError):
                return Cache(project.work_folder() / "cache")
        return Cache(platformdirs.user_cache_path("balancebook", appauthor=False))

    def _path(self, key: str) -> Path:
        return self.folder / f"{digest(source_digest(), key)}.entry"

    def get(self, key: str) -> str | None:
        path = self._path(key)
        try:
            checksum, _, body = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if checksum != digest(path.name, body).encode():
            return None
        with suppress(OSError):
            path.touch()
        return body.decode()

    def put(self, key: str, text: str) -> None:
        path = self._path(key)
        body = text.encode()
        with suppress(OSError):
            write_atomically(path, digest(path.name, body).encode() + b"\n" + body)

    def kept(self, key: str, make: Callable[[], str]) -> str:
        """If another process is making the same, this waits for it."""
        from filelock import FileLock  # a cached run never needs it

        with ExitStack() as held:
            with suppress(OSError):
                self.folder.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(self._path(key).with_suffix(".lock")))
            if (text := self.get(key)) is None:
                self.put(key, text := make())
            return text

    def forget_unused(self) -> None:
        """The oldest also go while there is too much, since each edit to a large game leaves its learners."""
        patterns = ("?" * _NAME_LENGTH + suffix for suffix in (".entry", ".lock"))
        entries = []
        for entry in (it for pattern in patterns for it in self.folder.glob(pattern)):
            with suppress(OSError):
                entries.append((entry.stat(), entry))
        size = 0
        for stat, entry in sorted(entries, key=lambda it: -it[0].st_mtime):
            size += stat.st_size
            is_surplus = size > _MOST_BYTES and stat.st_size
            if is_surplus or time.time() - stat.st_mtime > _KEEP_SECONDS:
                with suppress(OSError):
                    entry.unlink()
