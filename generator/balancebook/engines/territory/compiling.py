"""Compile on first use, and keep the machine code for as long as this folder's source is the same."""

import hashlib
import os
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from filelock import FileLock

F = TypeVar("F", bound=Callable[..., Any])

# Nothing here allocates or divides by zero, and leaving out the code for that compiles sooner.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ONE_AT_A_TIME = threading.Lock()


def compiled(function: F) -> F:
    """For compiled code to call. Leaving out the way in from Python saves compile time."""
    return _inner(function)


def inlined(function: F) -> F:
    """For the few steps that run for every line drawn."""
    return _inner(function, forceinline=True)


def pasted(function: F) -> F:
    """For a large function with one caller: each level of calls optimises all below it again."""
    return _inner(function, inline="always")


def _inner(function: F, **options: Any) -> F:
    options["no_cpython_wrapper"] = True
    dispatcher: Any = numba.njit(**_OPTIONS, **options)(function)
    as_called = dispatcher.get_call_template

    def widened(types: Any, keywords: Any) -> Any:
        """Left alone, numba compiles a copy for each width of integer and each constant."""
        is_int = (isinstance(it, numba.types.Integer) and it != numba.uint64 for it in types)
        wide = (numba.int64 if widen else it for it, widen in zip(types, is_int, strict=True))
        return as_called(tuple(wide), keywords)

    dispatcher.get_call_template = widened
    return cast(F, dispatcher)


def entry(function: F) -> F:
    """For Python to call, from any thread, always with arguments of the same types."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not dispatcher.overloads:
            with _ONE_AT_A_TIME, _disk_cache(dispatcher), _set("LOOP_VECTORIZE", 0):
                dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return dispatcher(*arguments)

    return cast(F, call)


@contextmanager
def _set(setting: str, value: object) -> Iterator[None]:
    usual = getattr(numba.config, setting)
    setattr(numba.config, setting, value)
    try:
        yield
    finally:
        setattr(numba.config, setting, usual)


def _digest(files: list[Path]) -> str:
    hashed = hashlib.sha256(f"{numba.__version__} {sys.version}".encode())
    for file in sorted(files):
        hashed.update(file.name.encode() + file.read_bytes())
    return hashed.hexdigest()[:32]


def cache_folder() -> Path:
    """Never in a project: what numba keeps is code, which a pull request must not supply."""
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("balancebook", False)
    # numba itself does not notice when a function in another file changes.
    return Path(home, "compiled", _digest(list(Path(__file__).parent.glob("*.py"))))


@contextmanager
def _disk_cache(dispatcher: Any) -> Iterator[None]:
    """A cache that is damaged, or cannot be written, only costs time."""
    folder = cache_folder() / dispatcher.__name__
    seal = folder / "seal"

    def contents() -> bytes:
        return _digest(list(folder.rglob("*.nb?"))).encode()

    with suppress(OSError), ExitStack() as held:
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            # A second process waits for the first one's result, in place of compiling too.
            held.enter_context(FileLock(f"{folder}.lock"))
            if not seal.is_file() or seal.read_bytes() != contents():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
            seal.touch()
            with _set("CACHE_DIR", str(folder)):
                dispatcher.enable_caching()
        yield
        if seal.read_bytes() != (now := contents()):
            seal.write_bytes(now)
