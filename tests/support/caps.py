"""Fail a test that runs on and on, or that takes far too much memory."""

import signal
from contextlib import contextmanager

import psutil
import pytest

SECONDS, BYTES = 90, 2**30


@contextmanager
def capped():
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_DATA)
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail(f"still running after {SECONDS} s"))
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().vms + BYTES, usual[1]))
    signal.alarm(SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        resource.setrlimit(resource.RLIMIT_DATA, usual)
