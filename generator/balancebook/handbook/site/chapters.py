"""A game's chapter: its page, its playtester sheet, its play pages and their downloads, cached as one entry."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from balancebook.core.errors import DesignError
from balancebook.diff import stored
from balancebook.diff.public import public_record
from balancebook.diff.published import figures_of, lineage
from balancebook.diff.records import GameRecord
from balancebook.diff.stored import Snapshot
from balancebook.handbook.charts.renderer import ChartRenderer
from balancebook.handbook.markdown.escape import slug
from balancebook.handbook.markdown.page import Page, render
from balancebook.handbook.play import pages as play
from balancebook.handbook.play.pictures import Pictures
from balancebook.handbook.sections import sheet
from balancebook.handbook.sections.game_page import game_files
from balancebook.handbook.sections.mends import mend_sections
from balancebook.study.files.project import Project, shown
from balancebook.study.files.source import read_source
from balancebook.study.files.tables import section
from balancebook.study.game_cache import GameCache, data_of
from balancebook.study.games import Game, study_games
from balancebook.study.public.games import public_game
from balancebook.study.run.runner import Runner
from balancebook.study.run.warm_up import warm_up_slow_kinds
from balancebook.tune.nearby import nearby

_INSIDE_THE_SITE = re.compile(
    r"(games|play|playtester-sheets|assets)(/[^./\\:][^/\\:]*)+\.(md|csv|nfg|js)"
)


@dataclass(frozen=True)
class Chapter:
    id: str
    file: str
    title: str
    page: str
    sheet: str
    play_pages: dict[str, str]  # by analysis
    card: str  # its Markdown for the home page
    attention: str  # the same for its goals that are not met
    goals: int
    missed: int
    watched: int  # of those missed
    captions: dict[str, list[str]]  # each name's label and unit
    warnings: list[str]
    data_files: list[str]
    files: dict[str, bytes]
    record: GameRecord | None  # only when there is a release to compare it with
    state: Literal["full", "draft", "pending"] = "full"


def page_name(game_id: str) -> str:
    """Folder names become titles in the navigation, so they too are kept to plain words."""
    *folders, name = (
        "_".join(slug(word) if word else "" for word in part.split("_"))
        for part in game_id.split("/")
    )
    # MkDocs gives these names the folder's own address.
    if name.lower() in ("index", "readme"):
        name += "-game"
    return "/".join([*folders, name]) + ".md"


@dataclass
class ChapterWriter:
    runner: Runner
    charts: ChartRenderer
    written: Collection[str]  # the designer's own files in the site
    releases: Sequence[Snapshot]
    project: Project

    @cached_property
    def game_ids(self) -> list[str]:
        return self.project.game_ids()

    def chapter(self, whole: Game, pictures: Pictures | None = None) -> Chapter:
        pictures = pictures or Pictures(whole.study.design.source)
        game = public_game(whole)
        study = game.study
        name = page_name(game.id)
        is_written = self.written.__contains__
        page = Page(f"games/{name}", self.charts, is_written)
        printed = Page(f"playtester-sheets/{name}", self.charts, is_written)
        near = nearby(whole, self.runner)
        record = public_record(whole) if self.releases else None
        published = figures_of(lineage(record, self.game_ids, self.releases) if record else {})
        folder = f"play/{name.removesuffix('.md')}"
        cases = play.cases_by_analysis(game)
        paths = {it: f"{folder}/{page_name(it)}" for it in cases}
        playing = {analysis: it for analysis, it in paths.items() if not is_written(it)}
        files = game_files(
            game, page, printed.path, playing, near, published, mend_sections(whole, self.runner)
        )
        for analysis, path in playing.items():
            own = Page(path, self.charts, is_written, warnings=page.warnings)
            files |= play.files(game, analysis, cases[analysis], own, page.path, pictures)
        files |= sheet.files(study, printed, page.path)
        verdicts = list(study.verdicts.values())
        unmet = sorted(
            (it for it in verdicts if it.status != "met"),
            key=lambda it: (not it.fails, it.status != "missed"),
        )
        file = study.design.source.name
        return Chapter(
            game.id,
            file,
            study.design.title,
            page.path,
            printed.path,
            playing,
            str(render("sections/card", study=study)),
            str(render("sections/attention", verdicts=unmet)).strip(),
            len(verdicts),
            sum(it.status == "missed" for it in verdicts),
            sum(it.is_watched_miss for it in verdicts),
            {name: [it.label, it.unit] for name, it in study.design.scope.captions.items()},
            [
                *map(str, game.warnings),
                *(f"{file}: {text}" for text in (*page.warnings, *pictures.troubles)),
            ],
            [*data_of(game), *pictures.read],
            files,
            record,
            "draft" if whole.is_draft else "full",
        )

    def placeholder(self, file: Path) -> Chapter:
        """For a game whose results have not come yet."""
        project = Project.holding(file)
        game = project.game_id(file)
        tables = {}
        with suppress(DesignError):
            tables = read_source(project, file).tables
        title = str(tables.get("title") or game)
        analyses = (it for it in section(tables, "analysis").values() if isinstance(it, dict))
        questions = [str(it["title"]) for it in analyses if it.get("title")]
        page, printed = (f"{it}/{page_name(game)}" for it in ("games", "playtester-sheets"))
        files: dict[str, bytes] = {}
        for path in (page, printed):
            own = Page(path, self.charts, self.written.__contains__)
            files |= own.files("pending", title, name=title, questions=questions)
        card = "Being worked out."
        return Chapter(
            game,
            shown(file),
            title,
            page,
            printed,
            {},
            card,
            "",
            0,
            0,
            0,
            {},
            [],
            [],
            files,
            None,
            "pending",
        )

    def _cache_for(self, files: Sequence[Path]) -> GameCache:
        releases = [(it.fingerprint, list(self.game_ids)) for it in self.releases]
        setting = [
            "chapter",
            self.runner.pace,
            self.charts.versions,
            sorted(self.written),
            releases,
        ]
        return GameCache(self.runner.cache, json.dumps(setting), files)

    def kept(self, file: Path) -> Chapter | None:
        return _unpacked(self._cache_for([file]).get(file))

    def chapters(self, files: Sequence[Path]) -> list[Chapter]:
        cache = self._cache_for(files)
        found = {file: kept for file in files if (kept := _unpacked(cache.get(file)))}
        changed = [file for file in files if file not in found]
        with warm_up_slow_kinds(changed, 1 if self.runner.cluster else self.runner.jobs) as rounds:
            for some in rounds:
                for file, game in zip(some, self._studied(some, changed), strict=True):
                    self.runner.progress(f"Drawing {game.id}", len(found), len(files))
                    pictures = Pictures(game.study.design.source)
                    found[file] = self.chapter(game, pictures)
                    if not pictures.troubles:  # a missing file may turn up
                        cache.put(file, game, _packed(found[file]), pictures.read)
        return [found[file] for file in files]

    def _studied(self, some: Sequence[Path], changed: Sequence[Path]) -> list[Game]:
        try:
            return study_games(some, self.runner, pages=True)
        except DesignError:
            if len(some) < len(changed):
                study_games(changed, self.runner, pages=False)  # to report every file's problems
            raise


def _packed(chapter: Chapter) -> str:
    files = {name: content.decode() for name, content in chapter.files.items()}
    snapshot = Snapshot("", "", False, False, 0, (chapter.record,) if chapter.record else ())
    parts = asdict(replace(chapter, record=None))
    return json.dumps(parts | {"files": files, "record": stored.to_json(snapshot).decode()})


def _unpacked(text: str | None) -> Chapter | None:
    if text is None:
        return None
    parts = json.loads(text)
    # A cache can come with a project, so the paths in it are not trusted.
    if not all(map(_INSIDE_THE_SITE.fullmatch, parts["files"])):
        return None
    files = {name: content.encode() for name, content in parts["files"].items()}
    records = stored.from_json(parts["record"].encode(), "the cache").games
    return Chapter(**parts | {"files": files, "record": next(iter(records), None)})
