"""Kinds of question. Each folder here is one kind, and exports it as `KIND`."""

import pkgutil
from functools import cache
from importlib import import_module

from balancebook.core.errors import excerpt, refuse, suggest
from balancebook.kinds.kind import Kind


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg))


def find(name: str) -> Kind:
    if name not in names():
        raise refuse(f"there is no kind `{excerpt(name)}`", suggest(name, names()))
    kind: Kind = import_module(f"{__name__}.{name}").KIND
    return kind
