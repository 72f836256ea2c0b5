"""Components and params are worked out once, so they cannot follow a name that changes in play."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from balancebook.core.errors import Problem
from balancebook.study.files.tables import PROSE, section
from balancebook.study.scope import DesignScope, mentions

_ADVICE = 'for a deck that grows, use `kind = "game"`'


def hidden_params(tables: Mapping[str, Any], scope: DesignScope) -> Iterator[Problem]:
    """A warning for each state name or let that hides a param which the analysis also reads through another name."""
    for analysis, table in section(tables, "analysis").items():
        if not isinstance(table, dict):
            continue
        own = {name: part for part in ("start", "let") for name in section(table, part)}
        for name in sorted(own.keys() & section(tables, "params").keys()):
            later = {key: it for key, it in table.items() if key not in ("start", "sweep", *PROSE)}
            for reader in sorted(scope.depending_on([name]) & mentions(later) - own.keys())[:1]:
                message = f"`{reader}` reads the param `{name}`, and does not change when this `{name}` does"
                hint = f"rename one if that is meant, or {_ADVICE}"
                yield Problem(message, hint, ("analysis", analysis, own[name], name)).doubtful()


def with_state_hint(problem: Problem, tables: Mapping[str, Any]) -> Problem:
    """Adding a param is no remedy for a component that names a process's state."""
    if problem.key[:1] == ("analysis",) or not problem.message.startswith("unknown name"):
        return problem
    states = (
        section(it, "start") for it in section(tables, "analysis").values() if isinstance(it, dict)
    )
    if problem.key[:1] != ("goal",) and any(
        f"`{name}`" in problem.message for state in states for name in state
    ):
        return replace(
            problem, hint=f"a process's state cannot change a component or a param; {_ADVICE}"
        )
    return problem
