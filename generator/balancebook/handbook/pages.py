"""Every generated file of the site, in memory."""

from balancebook.core.errors import DesignError, Problem
from balancebook.handbook import changes
from balancebook.handbook.changes import History
from balancebook.handbook.chapters import Author, Chapter
from balancebook.handbook.page import Page


def generate(chapters: list[Chapter], author: Author, version: str) -> dict[str, bytes]:
    _check_addresses(chapters)
    files = {name: content for chapter in chapters for name, content in chapter.files.items()}
    studio, is_written, news = author.studio, author.written.__contains__, {}
    if author.releases:
        history = History(
            version, [it.record for it in chapters if it.record], list(author.releases)
        )
        path = "what-changed.md" if is_written(changes.PATH) else changes.PATH
        page = Page(path, studio, is_written)
        stories = changes.stories(history, page)
        files |= page.files("changes", "What changed", history=history, stories=stories)
        news = {story.id: (story, path, history.earlier[-1].version) for story in stories}
    has_own_home = is_written("index.md") or is_written("README.md")
    home = Page("all-games.md" if has_own_home else "index.md", studio, is_written)
    return files | home.files("home", "All games", chapters=chapters, news=news) | studio.assets()


def _check_addresses(chapters: list[Chapter]) -> None:
    owners: dict[str, Chapter] = {}
    for chapter in chapters:
        if (other := owners.setdefault(chapter.page.casefold(), chapter)) is not chapter:
            message = f"its page would have the same address as `{other.file}`"
            raise DesignError([Problem(message, "rename one", file=chapter.file)])
