"""The kinds of question. Each folder here is one kind, and exports it as `KIND`.

In a kind's folder, `spec` declares its keys as a pydantic model, built from the types in `fields`.
A validated `Spec` holds plain values and formulas, so it can be hashed for the cache. `results` makes
the figures, often through an engine, and `analysis` assembles the `Report`. A larger kind keeps its
sentences in `findings`, and its charts and tables in `exhibits`.
A *headline* is a figure that sweeps, variants and diffs lead with. No kind imports another:
`chance_fields` and `chance_report` hold what `odds` and `process` share, and `cut_off` what
`game` and `territory` do.
"""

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
