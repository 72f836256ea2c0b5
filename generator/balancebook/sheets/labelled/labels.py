"""Compare and check the names of options."""

import re
from collections.abc import Callable, Sequence

from balancebook.core.errors import Problem, Problems
from balancebook.language.objects import fold
from balancebook.sheets.cells.export import unescaped


def name_key(label: str) -> str:
    """A heading may be written `vs. Ash`."""
    return re.sub(r"^(vs?\.?|versus|against)_", "", fold(unescaped(label)))


def abbreviates(heading: str, name: str) -> bool:
    """Whether one has the other's letters in order, and both start alike."""
    short, long = sorted((re.sub(r"[\W_]", "", name_key(it)) for it in (heading, name)), key=len)
    letters = iter(long)
    return bool(short) and short[0] == long[0] and all(it in letters for it in short)


def check_labels(labels: Sequence[str], place: Callable[[Problem, int], Problem]) -> None:
    problems = Problems()
    seen = set()
    for position, label in enumerate(labels):
        if not label:
            problems.extend([place(Problem("this option has no name", "name it"), position)])
        elif label in seen:
            problems.extend([place(Problem(f"`{label}` is listed twice", "rename one"), position)])
        seen.add(label)
    problems.stop_if_any()
