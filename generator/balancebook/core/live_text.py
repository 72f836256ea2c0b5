"""Text in which `{{ expression }}` stands for a value."""

import re
from dataclasses import dataclass

from balancebook.core.errors import Problem, Problems


@dataclass(frozen=True)
class FilledNotes:
    """`figures[i]` goes between `prose[i]` and `prose[i + 1]`."""

    prose: tuple[str, ...]
    figures: tuple[str, ...]

    @property
    def text(self) -> str:
        return "".join(a + b for a, b in zip(self.prose, (*self.figures, ""), strict=True)).strip()


def split_live_text(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The prose, and the expressions between its parts."""
    parts = re.split(r"\{\{((?:(?!\{\{).)*?)\}\}", text, flags=re.DOTALL)
    problems = Problems()
    for prose in parts[0::2]:
        if "{{" in prose:
            quote = prose[prose.index("{{") :].partition("\n")[0]
            problems.extend([Problem("a `{{` is never closed", "end it with `}}`", quote=quote)])
    problems.stop_if_any()
    return tuple(parts[0::2]), tuple(parts[1::2])
