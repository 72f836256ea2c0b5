"""Keep a renamed game's or analysis's old addresses working, and its place in the version menu."""

from collections.abc import Iterator, Mapping, Sequence

from balancebook.diff.published import Lineage
from balancebook.diff.records import GameRecord
from balancebook.diff.renames import renamed_analyses
from balancebook.handbook.markdown.escape import script_data
from balancebook.handbook.markdown.page import MARK, Page
from balancebook.handbook.site.chapters import Chapter, ChapterWriter, page_name

_SETTINGS = {"search": {"exclude": True}}


def _moved(chapter: Chapter, former: GameRecord) -> Iterator[tuple[str, str]]:
    """Each of its pages that had another path then, with that path."""
    now, then = (page_name(it).removesuffix(".md") for it in (chapter.id, former.id))
    renamed = renamed_analyses(former, chapter.record) if chapter.record else {}
    played = {
        path: f"play/{then}/{page_name(renamed[name])}"
        for name, path in chapter.play_pages.items()
        if name in renamed
    }
    for path in (it for it in chapter.files if it.endswith(".md")):
        folder, _, rest = path.partition("/")
        if (old := played.get(path, f"{folder}/{then}{rest.removeprefix(now)}")) != path:
            yield path, old


def forwarding_pages(
    chapters: Sequence[Chapter], pasts: Mapping[str, Lineage], writer: ChapterWriter
) -> dict[str, bytes]:
    """One for each old address that nothing else has taken."""
    taken = {
        path.casefold() for path in (*writer.written, *(it for one in chapters for it in one.files))
    }
    found: dict[str, bytes] = {}
    for chapter in chapters:
        for former in pasts[chapter.id].values():
            for path, old in _moved(chapter, former):
                if old.casefold() not in taken:
                    page = Page(old, writer.charts, writer.written.__contains__)
                    found |= page.files(
                        "moved", chapter.title, _SETTINGS, chapter=chapter, path=path
                    )
                    taken.add(old.casefold())
    return found


def with_former_addresses(chapter: Chapter, past: Lineage) -> dict[str, bytes]:
    """Its pages, each with its address in the versions where that was different."""
    addresses: dict[str, dict[str, str]] = {}
    for version, record in past.items():
        for path, old in _moved(chapter, record):
            addresses.setdefault(path, {})[version] = old.removesuffix(".md") + "/"
    return {
        path: chapter.files[path].replace(
            MARK.encode(),
            f'<script type="application/json" id="bb-formerly">{script_data(it)}</script>\n\n{MARK}'.encode(),
        )
        for path, it in addresses.items()
    }
