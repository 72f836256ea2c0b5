"""Tell which games an edit has touched, and whether it could have moved their figures."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from balancebook.core.errors import DesignError
from balancebook.handbook.site.build import SOURCE
from balancebook.handbook.site.folders import files_in, listed_in
from balancebook.handbook.site.mkdocs_run import CONFIG
from balancebook.study.files.project import DESIGNS, Project
from balancebook.study.files.source import read_source

# When each file was last written, and its size.
Stamps = dict[Path, tuple[int, int]]

# Nothing is trained again after an edit to these keys, or to such lines of the rules.
_WORDS = {
    "title",
    "summary",
    "notes",
    "answer",
    "how_to_play",
    "labels",
    "goal",
    "playtest",
    "strategy",
    "bots",
}
_SAID = re.compile(r"^[ \t]*(say |#).*\n?", re.MULTILINE)


def stamps_of(project: Project, others: Iterable[Path]) -> Stamps:
    """The generated pages are not sources."""
    site = project.root / SOURCE
    generated = listed_in(site)
    paths = [project.root / CONFIG]
    paths += [
        site / it
        for it in files_in(site, follow_links=True)
        if it not in generated and it[0] != "."
    ]
    for path in (project.root / DESIGNS, *others):
        paths += [path / it for it in files_in(path, follow_links=True)] or [path]
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path.absolute()] = (stat := path.stat()).st_mtime_ns, stat.st_size
    return found


class Fingerprint(NamedTuple):
    whole: object  # of all that its chapter is made from
    substance: object  # of what its learners are trained on


def _without_words(raw: Any) -> Any:
    if isinstance(raw, dict):
        return {key: _without_words(it) for key, it in raw.items() if key not in _WORDS}
    return _SAID.sub("", raw) if isinstance(raw, str) else raw


def fingerprint(
    project: Project, file: Path, stamps: Mapping[Path, tuple[int, int]], read: Iterable[Path]
) -> Fingerprint:
    """Its data files are those that it has `read`, and those that its text names."""
    try:
        source = read_source(Project.holding(file), file)
    except DesignError:
        return Fingerprint(stamps.get(file.absolute()), None)
    text = source.text.casefold()
    named = {it for it in stamps if it.suffix != ".toml" and it.name.casefold() in text}
    data = {it: stamps[it] for it in {*named, *read} if it in stamps and it != file.absolute()}
    pages = sorted(it for it in stamps if it.is_relative_to(project.root / SOURCE))
    return Fingerprint((source.text, data, pages), (_without_words(source.tables), data))
