"""Time two ways of getting one answer, and hold their ratio to a target."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    job: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool


def best_time(
    work: Callable[[], T], repeats: int, before: Callable[[], None] = lambda: None
) -> tuple[float, T]:
    """The quickest of several runs, since noise only ever adds time."""
    times = []
    for _ in range(repeats):
        before()
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def race(job: str, ours: float, peer_name: str, peer: float, times_faster: float = 0) -> Result:
    target = f"{times_faster:.2g}×" if times_faster < 1 else f"{times_faster:g}×"
    return Result(
        job,
        duration(ours),
        f"{peer_name} {duration(peer)}",
        f"{peer / ours:,.{0 if peer > 10 * ours else 2}f}× as fast",
        target if times_faster else "none",
        peer / ours >= times_faster,
    )


def within(job: str, ours: float, peer_name: str, peer: float, times_as_long: float) -> Result:
    ratio = f"{ours / peer:.2f}× as long"
    target = f"{times_as_long:g}× at most"
    return Result(
        job,
        duration(ours),
        f"{peer_name} {duration(peer)}",
        ratio,
        target,
        ours <= times_as_long * peer,
    )


def first_run(code: str, cache: str) -> float:
    """How long a new process takes, with its compiled code kept in this folder."""
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    return best_time(
        lambda: subprocess.run([sys.executable, "-c", code], env=environment, check=True), 1
    )[0]


def require_agreement(job: str, agree: bool) -> None:
    if not agree:
        raise SystemExit(f"{job}: the peer's answer differs from ours, so the times mean nothing")
