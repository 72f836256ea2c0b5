"""Set everything up in `.venv/`, then run it. Only Python 3.11+ is needed.

python3 run.py build          any `balancebook` command: build, serve, check, eval, schema
python3 run.py test [ARGS]    pytest
python3 run.py lint           ruff, mypy and the import check
python3 run.py bench [NAME]   the benchmarks
python3 run.py disassemble DESIGN   the instructions that a game compiles to
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

TASKS = {
    "test": [[PYTHON, "-m", "pytest"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(PROGRAMS / "lint-imports")],
    ],
    "bench": [[PYTHON, "-m", "benchmarks"]],
    "disassemble": [[PYTHON, "-m", "balancebook.cli.disassemble"]],
}


def install(extra: str) -> None:
    """Install once, and again only when the requirements change."""
    requirements = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    wanted = hashlib.sha256(requirements + f"{ROOT} {sys.version}".encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{extra or 'package'}"
    if stamp.is_file() and stamp.read_text() == wanted:
        return
    print("Installing into .venv/ (once; this takes a few minutes)", file=sys.stderr)
    if not stamp.exists() and not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    package = f".[{extra}]" if extra else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "-c", "constraints.txt", "-e", package]
    subprocess.run(pip, cwd=ROOT, check=True, stdout=sys.stderr)
    stamp.write_text(wanted)


def main(arguments: list[str]) -> None:
    if not arguments:
        sys.exit(__doc__)
    task, *rest = arguments
    needs_peers = task == "bench" or os.environ.get("BALANCEBOOK_REQUIRE_ALL")
    install(("dev,peers" if needs_peers else "dev") if task in TASKS else "")
    if task not in TASKS:
        subprocess.run([PYTHON, "-m", "balancebook", *arguments], check=True)
    for command in TASKS.get(task, []):
        subprocess.run([*command, *rest], cwd=ROOT, check=True)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Balancebook needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
