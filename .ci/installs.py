"""Install from a wheel and from git, each in a clean environment, then `init` and `build`."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command: object, folder: Path = ROOT) -> None:
    clean = {
        name: it
        for name, it in os.environ.items()
        if name not in ("PYTHONPATH", "BALANCEBOOK_CACHE")
    }
    subprocess.run(list(map(str, command)), cwd=folder, env=clean, check=True)


def files_in(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def try_out(environment: Path, folder: Path) -> None:
    """Root may write anywhere, so this also checks that nothing in the install has changed."""
    (package,) = environment.rglob("site-packages/balancebook")
    modes = {it: it.stat().st_mode for it in (package, *package.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    before = files_in(package)
    try:
        program = next(environment.glob("*/balancebook*"))
        run(program, "init", folder, "--source", "https://example.invalid/balancebook.git")
        for example in package.glob("kinds/*/example.toml"):
            (folder / "designs" / f"{example.parent.name}.toml").write_bytes(example.read_bytes())
        run(program, "build", folder=folder)
    finally:
        for path, mode in modes.items():
            path.chmod(mode)
    if files_in(package) != before or not (folder / "build/games/territory/index.html").is_file():
        sys.exit("the install was written to, or the handbook is not whole")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="mes jeux é ") as temporary:
        folder, environment = Path(temporary), Path(temporary, "environment")
        venv.create(environment, with_pip=True)
        python = environment / ("Scripts" if os.name == "nt" else "bin") / "python"
        run(python, *PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        # Taking only wheels proves that no compiler is needed.
        wheel, pinned = next(folder.glob("*.whl")), ROOT / "constraints.txt"
        run(python, *PIP, "install", "--only-binary=:all:", "--constraint", pinned, wheel)
        try_out(environment, folder / "from a wheel")
        if (ROOT / ".git").exists() and shutil.which("git"):
            run(python, *PIP, "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}")
            try_out(environment, folder / "from git")


if __name__ == "__main__":
    main()
