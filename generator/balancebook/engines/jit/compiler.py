"""Decorators that compile a function with numba."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, TypeVar, cast

import numba

from balancebook.engines.jit.cache import disk_cache, numba_setting

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code must not allocate or divide by zero. Leaving out the support for those compiles faster.
OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
_NOT_A_CALLBACK: Any = {**OPTIONS, "no_cfunc_wrapper": True}
_COMPILE_LOCK = threading.Lock()


def compiled(function: F) -> F:
    """A function that only compiled code calls. It has no Python wrapper, which saves compile time."""
    return _inner(function)


def inlined(function: F) -> F:
    """Like `compiled`, and inlined by LLVM. It suits small functions in the innermost loop."""
    return _inner(function, forceinline=True)


def spliced(function: F) -> F:
    """Like `compiled`, and inlined by numba before it is typed. It suits a large function with one caller.

    Each level of calls optimises all the code below it again, so one level fewer compiles faster.
    """
    return _inner(function, inline="always")


def vectorised(function: F) -> F:
    """Like `compiled`, for one short loop over floats, which it does several at a time."""
    dispatcher: Any = _inner(function, fastmath={"reassoc", "nsz", "nnan"})
    compile_plainly = dispatcher.compile

    def compile_with_vectors(signature: Any) -> Any:
        with numba_setting("LOOP_VECTORIZE", 1):
            return compile_plainly(signature)

    dispatcher.compile = compile_with_vectors
    return cast(F, dispatcher)


def _inner(function: F, **options: Any) -> F:
    options["no_cpython_wrapper"] = True
    dispatcher: Any = numba.njit(**_NOT_A_CALLBACK, **options)(function)
    as_called = dispatcher.get_call_template

    def widened(types: Any, keywords: Any) -> Any:
        """Pass every integer as int64. Otherwise numba compiles a copy for each width and constant."""
        is_int = (isinstance(it, numba.types.Integer) and it != numba.uint64 for it in types)
        wide = (numba.int64 if widen else it for it, widen in zip(types, is_int, strict=True))
        return as_called(tuple(wide), keywords)

    dispatcher.get_call_template = widened
    return cast(F, dispatcher)


@contextmanager
def compiling(function: Callable[..., Any], what: str) -> Iterator[bool]:
    """Compile a function inside this block. Gives whether to cache it.

    If it is slow to compile, `what` names it in a notice on standard error.
    """
    notice = what and f"Compiling {what}. This takes some seconds, once for each install."
    with (
        _COMPILE_LOCK,
        disk_cache(function, notice) as is_cached,
        numba_setting("LOOP_VECTORIZE", 0),
    ):
        yield is_cached


def announced_entry(what: str) -> Callable[[F], F]:
    return partial(entry, what=what)


def entry(function: F, what: str = "") -> F:
    """A function that Python calls, from any thread. Its arguments must always have the same types."""
    dispatcher: Any = numba.njit(nogil=True, **_NOT_A_CALLBACK)(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not dispatcher.overloads:
            with compiling(function, what) as is_cached:
                if is_cached:
                    dispatcher.enable_caching()
                dispatcher.compile(tuple(map(numba.typeof, arguments)))
        return dispatcher(*arguments)

    return cast(F, call)
