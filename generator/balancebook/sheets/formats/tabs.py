"""Choose one of a file's sheets."""

from collections.abc import Sequence

from balancebook.core.errors import DesignError, Problem, excerpt, listing, refuse, suggest
from balancebook.language.objects import fold


def chosen_tab(file: str, asked: str, tabs: Sequence[str], with_data: Sequence[str]) -> str:
    if asked:
        named = [tab for tab in tabs if tab == asked] or [t for t in tabs if fold(t) == fold(asked)]
        if not named:
            raise refuse(
                f"`{file}` has no sheet `{excerpt(asked)}`", suggest(asked, tabs), ("sheet",)
            )
        return named[0]
    if len(with_data) > 1:
        message = f"`{file}` has data in several sheets: {listing(with_data)}"
        raise refuse(message, f'say which, as in `sheet = "{with_data[0]}"`', ("file",))
    if not with_data:
        raise empty_file(file)
    return with_data[0]


def empty_file(file: str) -> DesignError:
    return DesignError([Problem("the file is empty", "add a header row", file=file, line=1)])
