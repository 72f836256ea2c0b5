"""Keep a renamed game's old addresses working, and its place in the version menu."""

from collections.abc import Iterator, Mapping, Sequence

from balancebook.diff.published import Lineage
from balancebook.handbook.markdown.escape import script_data
from balancebook.handbook.markdown.page import MARK, Page
from balancebook.handbook.site.chapters import Chapter, ChapterWriter, page_name

_SETTINGS = {"search": {"exclude": True}}


def _pages(chapter: Chapter, game_id: str) -> Iterator[tuple[str, str]]:
    """Each of its pages, with the path that it would have under another id."""
    now, then = (page_name(it).removesuffix(".md") for it in (chapter.id, game_id))
    for path in (it for it in chapter.files if it.endswith(".md")):
        folder, _, rest = path.partition("/")
        yield path, f"{folder}/{then}{rest.removeprefix(now)}"


def forwarding_pages(
    chapters: Sequence[Chapter], pasts: Mapping[str, Lineage], writer: ChapterWriter
) -> dict[str, bytes]:
    """One for each old address that nothing else has taken."""
    taken = {
        path.casefold() for path in (*writer.written, *(it for one in chapters for it in one.files))
    }
    found: dict[str, bytes] = {}
    for chapter in chapters:
        for former in dict.fromkeys(it.id for it in pasts[chapter.id].values()):
            for path, old in _pages(chapter, former):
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
        for path, old in _pages(chapter, record.id) if record.id != chapter.id else ():
            addresses.setdefault(path, {})[version] = old.removesuffix(".md") + "/"
    return {
        path: chapter.files[path].replace(
            MARK.encode(),
            f'<script type="application/json" id="bb-formerly">{script_data(it)}</script>\n\n{MARK}'.encode(),
        )
        for path, it in addresses.items()
    }
