"""Where something was written, for messages about it."""

from dataclasses import dataclass, replace

from balancebook.core.errors import DesignError, Problem, excerpt


@dataclass(frozen=True)
class Location:
    """Where a statement or an expression was written."""

    place: Problem  # its key or cell, with no message
    text: str = ""
    line: int | None = None  # within the rules, from 0
    owner: str = ""  # the piece whose effect it is

    def problem(self, message: str, hint: str = "") -> Problem:
        if self.text and f"`{excerpt(self.text)}`" not in message:
            message = f"in `{excerpt(self.text)}`, {message}"
        found = replace(self.place, message=message, hint=hint)
        return found if self.owner else replace(found, offset=self.line, quote=self.text[:40])

    def error(self, message: str, hint: str = "") -> DesignError:
        return DesignError([self.problem(message, hint)])

    def placed(self, error: DesignError) -> list[Problem]:
        """The error's problems, here unless they already have a place."""
        return [
            it if it.file or it.key else self.problem(it.message, it.hint) for it in error.problems
        ]
