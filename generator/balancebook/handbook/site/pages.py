"""Every generated file of the site, in memory."""

from balancebook.core.errors import DesignError, Problem
from balancebook.handbook.markdown.page import Page
from balancebook.handbook.sections import changes
from balancebook.handbook.sections.changes import History
from balancebook.handbook.site.chapters import Chapter, ChapterWriter


def generate(chapters: list[Chapter], writer: ChapterWriter, version: str) -> dict[str, bytes]:
    _check_addresses(chapters)
    files = {name: content for chapter in chapters for name, content in chapter.files.items()}
    charts, is_written, news = writer.charts, writer.written.__contains__, {}
    if writer.releases:
        history = History(
            version, [it.record for it in chapters if it.record], list(writer.releases)
        )
        path = "what-changed.md" if is_written(changes.PATH) else changes.PATH
        page = Page(path, charts, is_written)
        stories = changes.stories(history, page)
        files |= page.files("changes", "What changed", history=history, stories=stories)
        news = {story.id: (story, path, history.earlier[-1].version) for story in stories}
    has_own_home = is_written("index.md") or is_written("README.md")
    home = Page("all-games.md" if has_own_home else "index.md", charts, is_written)
    return files | home.files("home", "All games", chapters=chapters, news=news) | charts.assets()


def _check_addresses(chapters: list[Chapter]) -> None:
    owners: dict[str, Chapter] = {}
    for chapter in chapters:
        if (other := owners.setdefault(chapter.page.casefold(), chapter)) is not chapter:
            message = f"its page would have the same address as `{other.file}`"
            raise DesignError([Problem(message, "rename one", file=chapter.file)])
