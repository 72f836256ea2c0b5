"""A digest of all in a program that can change the result of a game."""

import hashlib
from dataclasses import fields, is_dataclass
from typing import Any

from balancebook.engines.games.program.program import BoardShape, Landmark, Program, Site

_FOR_MESSAGES = {"locations", "faults", "warnings", "misspellings", "lone_lose", "said"}
# A new field counts unless it is named here, so it cannot leave a stale result in the cache.
_IGNORED: dict[type, set[str]] = {
    # What the rules read of `pieces` is in `memory` and `traits`. Only the solver reads `counted_rolls`.
    Program: {*_FOR_MESSAGES, "pieces", "counted_rolls"},
    Site: {"at"},
    Landmark: {"at", "within"},
    BoardShape: {"places"},
}


def _plain(it: Any) -> Any:
    if is_dataclass(it):
        ignored = _IGNORED.get(type(it), ())
        return [_plain(getattr(it, one.name)) for one in fields(it) if one.name not in ignored]
    if isinstance(it, frozenset):
        return sorted(it)
    if isinstance(it, dict):
        return [(key, _plain(one)) for key, one in it.items()]
    is_nested = isinstance(it, tuple | list) and it and is_dataclass(it[0])
    return list(map(_plain, it)) if is_nested else it


def digest_of(program: Program) -> str:
    return hashlib.sha256(ascii(_plain(program)).encode()).hexdigest()
