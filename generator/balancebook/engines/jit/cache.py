"""Keep an entry function's machine code on disk, for as long as its sources stay the same."""

import ast
import hashlib
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from filelock import FileLock

_PACKAGE = Path(__file__).parents[2]


def sources_of(file: Path) -> set[Path]:
    """The file, and every file of this package that it imports, directly or not.

    numba builds called functions and global constants into the machine code, but checks only the
    entry function's own file for changes.
    """
    found = set()
    waiting = [file]
    while waiting:
        if (source := waiting.pop()) not in found and source.is_file():
            found.add(source)
            for module in _imports_in(source):
                if module.startswith(f"{_PACKAGE.name}."):
                    path = _PACKAGE.parent.joinpath(*module.split("."))
                    waiting += [path.with_suffix(".py"), path / "__init__.py"]
    return found


def _imports_in(file: Path) -> Iterator[str]:
    for node in ast.parse(file.read_bytes()).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def _digest(files: Iterable[Path]) -> str:
    hashed = hashlib.sha256(f"{numba.__version__} {sys.version}".encode())
    for file in sorted(files):
        hashed.update(file.name.encode() + file.read_bytes())
    return hashed.hexdigest()[:32]


def cache_folder(file: Path) -> Path:
    """The folder for a file's entry functions.

    It is never in a project, because numba's files are code and a pull request must not supply them.
    """
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("balancebook", False)
    return Path(home, "compiled", _digest(sources_of(file)))


@contextmanager
def numba_setting(name: str, value: object) -> Iterator[None]:
    usual = getattr(numba.config, name)
    setattr(numba.config, name, value)
    try:
        yield
    finally:
        setattr(numba.config, name, usual)


@contextmanager
def disk_cache(function: Callable[..., Any], notice: str = "") -> Iterator[bool]:
    """Compile inside this block. Gives whether the cache can be used.

    If it is damaged or read-only, the function is compiled again.
    """
    folder = cache_folder(Path(function.__code__.co_filename)) / function.__name__
    checksum = folder / "checksum"

    def contents() -> bytes:
        return _digest(folder.rglob("*.nb?")).encode()

    with ExitStack() as held:
        is_usable = False
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            # A second process waits for the first one's result, and so does not compile too.
            held.enter_context(FileLock(f"{folder}.lock"))
            if not checksum.is_file() or checksum.read_bytes() != contents():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
            checksum.touch()
            held.enter_context(numba_setting("CACHE_DIR", str(folder)))
            is_usable = True
        if notice and not any(folder.rglob("*.nbc")):
            logging.getLogger(__name__).warning(notice)
        with suppress(OSError):
            yield is_usable
            if checksum.read_bytes() != (now := contents()):
                checksum.write_bytes(now)
