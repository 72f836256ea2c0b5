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


def example_files(pattern="*.toml"):
    """From `designs/` and `examples/`."""
    return sorted(it for folder in ("designs", "examples") for it in (ROOT / folder).glob(pattern))


def example_file(name):
    (found,) = example_files(name if "." in name else f"{name}.toml")
    return found


# The games of a published size, which most tests leave out.
LARGE = ("breakthrough", "duel", "fever", "ford", "four-in-a-row", "gemcutters", "hex", "homesteads", "mosaics", "reversi", "shires")  # fmt: skip
SMALL_EXAMPLES = [it for it in example_files() if it.stem not in LARGE]
