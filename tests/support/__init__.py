"""What tests share: helpers, sample designs, and the plain engines that ours are checked against."""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support.designer", "support.browser")

ROOT = Path(__file__).parents[2]


def unavailable(reason):
    """Skip, except in CI, where everything has to run."""
    if os.environ.get("BALANCEBOOK_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


def mostly_slow(cases, quick):
    """Parameters, of which the quick tests take only the first few."""
    return [
        pytest.param(it, marks=[pytest.mark.slow] if n >= quick else [])
        for n, it in enumerate(cases)
    ]


def example_file(name):
    """From `designs/` or `examples/`."""
    (found,) = [
        it for folder in ("designs", "examples") for it in (ROOT / folder).glob(f"{name}.toml")
    ]
    return found
