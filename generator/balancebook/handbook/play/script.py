"""Join ES modules into one classic script, because a browser loads no modules from a `file:` address.

A module may use only `import { a, b } from "./file.js";`, and `export` before a declaration.
"""

import posixpath
import re
from importlib.resources import files

_IMPORT = re.compile(r'(?m)^import (\{[^}]*\}) from "([^"]+)";')
_EXPORT = re.compile(r"(?m)^export (?=(?:const|class|function) \[?((?:\w+, )*\w+))")


def bundled(entry: str) -> str:
    """A JavaScript expression that runs the module, and gives its exports."""
    bodies: dict[str, str] = {}
    _add(entry, bodies)
    made = "".join(f'modules["{path}"] = (() => {{\n{it}\n}})();\n' for path, it in bodies.items())
    return (
        f'(() => {{\n"use strict";\nconst modules = {{}};\n{made}return modules["{entry}"];\n}})()'
    )


def _add(path: str, bodies: dict[str, str]) -> None:
    """After those that it imports."""

    def imported(match: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2]))
        if other not in bodies:
            _add(other, bodies)
        return f'const {match[1]} = modules["{other}"];'

    source = files(__package__).joinpath("js", *path.split("/")).read_text(encoding="utf-8")
    body = _EXPORT.sub("", _IMPORT.sub(imported, source))
    bodies[path] = f"{body}return {{ {', '.join(_EXPORT.findall(source))} }};"
