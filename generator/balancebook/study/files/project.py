"""A designer's folder: where its games are, and the only way that a design reads a file."""

import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from balancebook.core import limits
from balancebook.core.errors import DesignError, Problem, closest, excerpt, listing, refuse
from balancebook.sheets.reader import SUFFIXES

LFS_POINTER = b"version https://git-lfs.github.com/spec/"
DESIGNS = "designs"
WORK_FOLDER = ".balancebook"
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
DATA_SUFFIXES = (*SUFFIXES, ".nfg")


@dataclass(frozen=True)
class Project:
    root: Path

    @staticmethod
    def around(folder: Path) -> "Project":
        """The nearest folder at or above this one that has `designs/`."""
        for candidate in (folder, *folder.parents):
            if (candidate / DESIGNS).is_dir():
                return Project(candidate.resolve())
        raise refuse(
            "there is no `designs` folder here",
            "make one and put a game's TOML file in it, or name a file",
        )

    @staticmethod
    def holding(file: Path) -> "Project":
        """A file outside any `designs/` folder is a project of its own folder."""
        folder = Path(os.path.abspath(file)).parent
        for candidate in (folder, *folder.parents):
            if candidate.name == DESIGNS:
                return Project(candidate.parent.resolve())
        return Project(folder.resolve())

    @property
    def has_designs(self) -> bool:
        return (self.root / DESIGNS).is_dir()

    def design_files(self) -> list[Path]:
        return designs_under(self.root / DESIGNS)

    def game_ids(self) -> list[str]:
        return list(map(self.game_id, designs_under(self.root / DESIGNS, or_none=True)))

    def game_id(self, file: Path) -> str:
        path = file.parent.resolve() / file.name
        top = (self.root / DESIGNS).resolve()
        inside = path.relative_to(top) if path.is_relative_to(top) else Path(path.name)
        return inside.with_suffix("").as_posix()

    def work_folder(self) -> Path:
        """The folder for the cache and for staging. It has its own `.gitignore`."""
        folder = self.root / WORK_FOLDER
        folder.mkdir(exist_ok=True)
        if not (ignore := folder / ".gitignore").exists():
            ignore.write_text("*\n", encoding="utf-8")
        return folder

    def read(self, path: Path) -> bytes:
        name = shown(path)
        try:
            # Resolving follows links, so a link cannot lead out either.
            real = path.resolve()
            if not real.is_relative_to(self.root):
                raise refuse(f"`{name}` is outside the project", "move it beside the design")
            if not real.is_file():
                message = f"there is no file `{name}`"
                raise DesignError([Problem(message, _similar(real), missing=str(real))])
            limits.check(real.stat().st_size, limits.FILE_BYTES, f"bytes in `{name}`")
            if (data := real.read_bytes()).startswith(LFS_POINTER):
                raise refuse(
                    f"`{name}` is kept in Git LFS, and is not here yet", "run `git lfs pull`"
                )
            return data
        except (OSError, RuntimeError) as error:
            reason = getattr(error, "strerror", None) or "its links form a loop"
            raise refuse(f"`{excerpt(name)}` cannot be read: {reason}") from None

    def data_path(self, design: Path, written: str) -> Path:
        """Where a design's `file = "..."` points. It is relative to the design."""
        path = self._inside(design, written)
        # Errors quote a file's cells, so a design may not point at, say, `.git/config`.
        if not os.path.realpath(path).lower().endswith(DATA_SUFFIXES):
            raise refuse(
                f"`{excerpt(written)}` is not a data file", "save it as `.csv`, `.xlsx` or `.ods`"
            )
        return path

    def picture_path(self, design: Path, written: str) -> Path:
        path = self._inside(design, written)
        if not os.path.realpath(path).lower().endswith(IMAGE_SUFFIXES):
            raise refuse("it is not in a form that can be shown", "save it as PNG or JPEG")
        return path

    def _inside(self, design: Path, written: str) -> Path:
        relative = written.replace("\\", "/")
        if "\0" in relative or relative.startswith("/") or ":" in relative:
            raise refuse(
                f"`{excerpt(written)}` is outside the project",
                "give a path from the design's own folder",
            )
        path = Path(os.path.normpath(design.parent.resolve() / relative))
        if not path.is_relative_to(self.root):
            raise refuse(
                f"`{excerpt(written)}` is outside the project", "move it beside the design"
            )
        return self._as_on_disk(path)

    def _as_on_disk(self, path: Path) -> Path:
        """Windows and macOS find `cards.csv` under the name `Cards.csv`, so every system must."""
        found = self.root
        for name in path.relative_to(self.root).parts:
            matches = _spellings(found, name)
            if name not in matches and len(matches) > 1:
                raise refuse(
                    f"`{excerpt(name)}` could be any of {listing(matches)}", "rename all but one"
                )
            found /= matches[0] if len(matches) == 1 else name
        return found

    def spellings_along(self, path: Path) -> list[list[str]]:
        """For each part of a data file's path, the names on disk that could be meant by it."""
        whole = Path(os.path.abspath(path))
        inside = (it for it in (whole, *whole.parents) if self.root in it.parents)
        return [_spellings(it.parent, it.name) for it in inside]


def _spellings(folder: Path, name: str) -> list[str]:
    try:
        return sorted(it for it in os.listdir(folder) if _folded(it) == _folded(name))
    except OSError:
        return []


def _folded(name: str) -> str:
    """macOS ignores how an accent is encoded, and Windows a dot or a space at the end."""
    return unicodedata.normalize("NFD", name).casefold().rstrip(". ")


def designs_under(folder: Path, or_none: bool = False) -> list[Path]:
    """Hidden files are left out: editors keep their locks and backups in them."""
    files = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == ".toml"
        and not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not files and not or_none:
        raise DesignError(
            [Problem("there are no designs here", "add a TOML file", file=shown(folder))]
        )
    return sorted(files, key=Path.as_posix)


def problems_in(error: DesignError | OSError) -> tuple[Problem, ...]:
    if isinstance(error, DesignError):
        return error.problems
    file = shown(Path(error.filename)) if isinstance(error.filename, str | Path) else ""
    return (Problem(error.strerror or str(error), file=file),)


def shown(path: Path) -> str:
    """A path as the user would type it from where they are."""
    try:
        relative = Path(os.path.relpath(path))
    except ValueError:
        return str(path)
    return (path if relative.parts[:3] == ("..",) * 3 else relative).as_posix()


def _similar(path: Path) -> str:
    siblings = [sibling.name for sibling in path.parent.glob("*") if sibling.is_file()]
    match = closest(path.name, siblings, cutoff=0.75)
    return f"did you mean `{match}`?" if match else "check its name and folder"
