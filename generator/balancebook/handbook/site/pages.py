"""Every generated file of the site, in memory."""

import re
from dataclasses import dataclass, replace

from balancebook.core import words
from balancebook.core.errors import DesignError, Problem
from balancebook.diff.published import lineage, unabridged
from balancebook.handbook.charts.renderer import ASSETS, SCRIPT_MARK
from balancebook.handbook.markdown.page import Page
from balancebook.handbook.play.script import bundled
from balancebook.handbook.sections import changes, sheet
from balancebook.handbook.sections.changes import History, Story
from balancebook.handbook.site import renames
from balancebook.handbook.site.chapters import Chapter, ChapterWriter

DRAFT = "this draft"
_TITLE = re.compile(rb"^# .*\n", re.MULTILINE)
_DRAFT_NOTE = (
    b'\n<p class="bb-draft"><b>Draft figures.</b> The bots had a tenth of their training, and estimates '
    b"a tenth of their trials. Take what follows as a first look.</p>\n"
)


@dataclass(frozen=True)
class _News:
    since: str
    path: str
    stories: list[Story]


def generate(
    chapters: list[Chapter], writer: ChapterWriter, version: str
) -> tuple[dict[str, bytes], list[str]]:
    """The files, and the pages among them that the navigation must leave out."""
    _check_addresses(chapters)
    pasts = {
        it.id: lineage(it.record, writer.game_ids, writer.releases) if it.record else {}
        for it in chapters
    }
    forwarding = renames.forwarding_pages(chapters, pasts, writer)
    files = dict(forwarding)
    for chapter in chapters:
        files |= chapter.files | renames.with_former_addresses(chapter, pasts[chapter.id])
        for path in (chapter.sheet, *chapter.play_pages.values()):
            files[path] = sheet.with_version(files[path], "draft" if version == DRAFT else version)
        for path in chapter.files if chapter.state == "draft" else ():
            files[path] = _marked_as_draft(path, files[path])
    charts = writer.charts
    is_written = writer.written.__contains__
    news = None
    if writer.releases:
        captions = {
            it.id: {name: words.Caption(label, unit) for name, (label, unit) in it.captions.items()}
            for it in chapters
        }
        games = [it.record for it in chapters if it.record]
        last = unabridged(writer.project, writer.releases[-1])
        # A game that has a mistake, or was not asked for, has not been removed.
        unbuilt = set(writer.game_ids) - {it.id for it in chapters if it.record}
        last = replace(last, games=tuple(it for it in last.games if it.id not in unbuilt))
        history = History(version, games, [*writer.releases[:-1], last], captions, pasts)
        page = Page(
            "what-changed.md" if is_written(changes.PATH) else changes.PATH, charts, is_written
        )
        page_files, stories = changes.files(history, page)
        files |= page_files
        news = _News(history.earlier[-1].version, page.path, stories)
    has_own_home = is_written("index.md") or is_written("README.md")
    home = Page("all-games.md" if has_own_home else "index.md", charts, is_written)
    needy = sorted(
        (it for it in chapters if it.attention),
        key=lambda it: (it.missed == it.watched, not it.missed),
    )
    files |= home.files(
        "home", "All games", summary=_summary(chapters), needy=needy, news=news, chapters=chapters
    )
    if any(it.state == "draft" for it in chapters):
        for path in (home.path, *([news.path] if news else [])):
            files[path] = _marked_as_draft(path, files[path])
    files[f"{ASSETS}/play.js"] = SCRIPT_MARK + f"{bundled('main.js')};\n".encode()
    return files | charts.assets(), list(forwarding)


def _marked_as_draft(path: str, content: bytes) -> bytes:
    """A page gets a note beneath its title."""
    return _TITLE.sub(rb"\g<0>" + _DRAFT_NOTE, content, 1) if path.endswith(".md") else content


def _summary(chapters: list[Chapter]) -> str:
    if pending := sum(it.state == "pending" for it in chapters):
        return f"Still being worked out: {pending:,} of {words.counted(len(chapters), 'game')}."
    goals = sum(it.goals for it in chapters)
    missed = sum(it.missed for it in chapters)
    if not goals:
        return "No goals are set yet."
    if missed:
        games = words.series([it.title for it in chapters if it.missed], most=4)
        return f"{missed:,} of {words.counted(goals, 'goal')} {'is' if missed == 1 else 'are'} missed, in {games}."
    if any(it.attention for it in chapters):
        return "No goal is missed, but not all are clearly met."
    return "Every goal is met."


def _check_addresses(chapters: list[Chapter]) -> None:
    owners: dict[str, Chapter] = {}
    for chapter in chapters:
        if (other := owners.setdefault(chapter.page.casefold(), chapter)) is not chapter:
            message = f"its page would have the same address as `{other.file}`"
            raise DesignError([Problem(message, "rename one", file=chapter.file)])
