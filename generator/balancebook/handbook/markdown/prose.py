"""Rewrite a designer's Markdown so that it holds prose and nothing else.

It is parsed as CommonMark and written out again, because MkDocs' own Markdown would also
obey raw HTML, attribute lists and file includes.
"""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import quote, unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from balancebook.core.live_text import FilledNotes
from balancebook.handbook.markdown.escape import code_block, entities, escape, link, slug

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# While the prose is parsed, each figure is replaced by its number between private-use characters.
_HOLDER = re.compile("\ue000([0-9]+)\ue000")
_RULES = {"text-align:right": "--:", "text-align:center": ":-:"}
_WEB = ("http", "https", "mailto")


def prose(
    notes: FilledNotes, page: str, anchor: str, level: int, exists: Callable[[str], bool]
) -> Markup:
    """`exists` says whether a path is a file in the site; links to others become plain text."""
    parts = [part.replace("\ue000", "") for part in notes.prose]
    source = parts[0] + "".join(f"\ue000{n}\ue000{part}" for n, part in enumerate(parts[1:]))
    writer = _ProseWriter(notes.figures, page, anchor, level, exists)
    return Markup(writer.blocks(SyntaxTreeNode(_PARSER.parse(source))))


class _ProseWriter:
    def __init__(
        self,
        figures: tuple[str, ...],
        page: str,
        anchor: str,
        level: int,
        exists: Callable[[str], bool],
    ) -> None:
        self.figures = figures
        self.page = page
        self.anchor = anchor
        self.level = level
        self.exists = exists
        self.anchors: list[str] = []

    def filled(self, text: str) -> str:
        def figure(match: re.Match[str]) -> str:
            return self.figures[int(match[1])] if int(match[1]) < len(self.figures) else ""

        return re.sub(r"[^\S ]|[\x00-\x1f]", " ", _HOLDER.sub(figure, text))

    def blocks(self, parent: SyntaxTreeNode) -> str:
        return "\n\n".join(map(self.block, parent.children))

    def block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "heading":
                words = "".join(part.content for part in node.walk() if part.type == "text")
                anchor = f"{self.anchor}--{slug(_HOLDER.sub('', words).lower())}"
                self.anchors.append(anchor)
                if (repeat := self.anchors.count(anchor)) > 1:
                    anchor += f"-{repeat}"
                return f"{'#' * self.level} {self.inline(node)} {{ #{anchor} }}"
            case "bullet_list" | "ordered_list":
                marker = "-   " if node.type == "bullet_list" else f"{node.attrs.get('start', 1)}. "
                items = (self.blocks(item).replace("\n", "\n    ") for item in node.children)
                return "\n\n".join(marker + item for item in items)
            case "blockquote":
                return "> " + self.blocks(node).replace("\n", "\n> ")
            case "fence" | "code_block":
                return str(code_block("\n".join(map(self.filled, node.content.splitlines()))))
            case "table":
                rows = [row.children for part in node.children for row in part.children]
                lines = (f"| {' | '.join(map(self.inline, row))} |" for row in rows)
                rules = (_RULES.get(str(cell.attrs.get("style")), "---") for cell in rows[0])
                return "\n".join([next(lines), f"|{'|'.join(rules)}|", *lines])
            case "hr":
                return "***"
        return self.inline(node).strip()

    def inline(self, node: SyntaxTreeNode) -> str:
        inner = "".join(map(self.inline, node.children))
        match node.type:
            case "text":
                return entities(self.filled(node.content))
            case "code_inline":
                return f"<code>{entities(self.filled(node.content))}</code>"
            case "em" | "strong" | "s":
                return f"<{node.tag}>{inner}</{node.tag}>"
            case "softbreak":
                return " "
            case "hardbreak":
                return "<br>"
            case "link":
                return self.linked(inner, str(node.attrs["href"]), picture=False)
            case "image":
                return self.linked(inner, str(node.attrs["src"]), picture=True)
        return inner

    def linked(self, text: str, address: str, picture: bool) -> str:
        try:
            parts = urlsplit(address)
        except ValueError:
            return text
        if parts.scheme in _WEB:
            # A picture on another host becomes a link, so that the page makes no outside request.
            return f"[{text or escape(address)}]({quote(address, safe=':/?#&=%+@,;')})"
        fragment = f"#{quote(unquote(parts.fragment))}" if parts.fragment else ""
        if address.startswith("#"):
            return f"[{text}]({fragment})"
        path = posixpath.normpath(unquote(parts.path)).lstrip("/")
        if parts.scheme or parts.netloc or not self.exists(path):
            return text
        markdown = f"[{text}]({link(self.page, path)}{fragment})"
        return f"!{markdown}" if picture else markdown
