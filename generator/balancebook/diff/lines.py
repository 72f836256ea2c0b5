"""The lines that an edit changed in some rules, or in any other long formula."""

import difflib
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from balancebook.engines.games.rules.clauses import without_comment
from balancebook.study.files.tables import PROSE

_PROSE = re.compile(rf"(^|\.)({'|'.join((*PROSE, 'summary', 'text'))})(\.|$)")
_LONGEST_IN_A_CELL = 60


@dataclass(frozen=True)
class LineEdit:
    key: str
    lines: tuple[str, ...]  # each starts with `+`, `-` or a space, and a gap is `…`


def has_lines(key: str, *texts: str | None) -> bool:
    """Whether it is better shown line by line than side by side."""
    if _PROSE.search(key) or not key.startswith(
        ("analysis.", "components.", "params.", "variant.")
    ):
        return False
    is_long = any(it and ("\n" in it or len(it) > _LONGEST_IN_A_CELL) for it in texts)
    return None not in texts and not key.endswith("]") and (is_long or key.endswith(".rules"))


def _statements(text: str) -> list[str]:
    """Comments are left out, since they change nothing and may be private."""
    lines = (without_comment(it).rstrip().expandtabs(4) for it in text.splitlines())
    return textwrap.dedent("\n".join(filter(None, lines))).splitlines()


def line_edit(key: str, before: str, after: str) -> LineEdit:
    """It has no lines if only comments and blank lines changed."""
    old, new = map(_statements, (before, after))

    def lines() -> Iterator[str]:
        hunks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(1)
        for number, hunk in enumerate(hunks):
            yield from ["…"] if number else []
            for tag, a, b, c, d in hunk:
                yield from (f"{' ' if tag == 'equal' else '-'} {it}" for it in old[a:b])
                yield from (f"+ {it}" for it in new[c:d] if tag != "equal")

    return LineEdit(key, tuple(lines()))
