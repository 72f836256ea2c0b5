"""Check that the pinned versions can be installed, from wheels, wherever the README says that they can."""

import subprocess
import sys
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ("3.11.2", "3.12", "3.13", "3.14", "3.15")
PLATFORMS = ("x86_64-manylinux_2_36", "aarch64-apple-darwin", "x86_64-pc-windows-msvc")
RESOLVE = (
    "-m uv pip compile pyproject.toml --extra=dev -c constraints.txt --only-binary=:all: --quiet"
)


def resolves(python: str, platform: str) -> bool:
    target = [f"--python-version={python}", f"--python-platform={platform}"]
    command = [sys.executable, *RESOLVE.split(), *target]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL).returncode == 0


if __name__ == "__main__":
    if failed := [" on ".join(it) for it in product(PYTHONS, PLATFORMS) if not resolves(*it)]:
        sys.exit(f"the pins do not resolve for {', '.join(failed)}")
