"""Warn of type mismatches in parts of expressions that no run reaches.

A mismatch that is reached fails with the evaluator's own error, and then no warning is printed.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from balancebook.core.errors import Problem, excerpt
from balancebook.study.scope import strings_in


def mismatch_warnings(
    mismatches: Mapping[str, list[Problem]], tables: dict[str, Any]
) -> Iterator[Problem]:
    """`mismatches` is keyed by source text, so each is placed where the tables hold that text."""
    for source, problems in mismatches.items():
        texts = list(strings_in(tables))
        keys = [key for key, text in texts if text == source]
        keys = keys or [key for key, text in texts if source in text] or [()]
        for problem in dict.fromkeys(problems):
            message = f"part of `{excerpt(source)}` fails if it is ever reached: {problem.message}"
            yield Problem(message, problem.hint, keys[0])
