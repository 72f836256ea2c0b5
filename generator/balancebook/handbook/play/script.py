"""Join ES modules into one classic script, because a browser loads no modules from a `file:` address.

A module may use only `import { a, b } from "./file.js";`, and `export` before a declaration.
"""

import json
import posixpath
import re
from importlib.resources import files
from types import ModuleType

from balancebook.engines.games import limits
from balancebook.engines.games.bots import constants
from balancebook.engines.games.program import events, instructions, layout, registers

_CONSTANTS = "game/instructions.js"
_IMPORT = re.compile(r'(?m)^import (\{[^}]*\}) from "([^"]+)";')
_EXPORT = re.compile(r"(?m)^export (?=(?:const|class|function\*?) \[?((?:\w+, )*\w+))")


def bundled(entry: str) -> str:
    """A JavaScript expression that runs the module, and gives its exports."""
    bodies: dict[str, str] = {}
    _add(entry, bodies)
    made = "".join(f'modules["{path}"] = (() => {{\n{it}\n}})();\n' for path, it in bodies.items())
    return (
        f'(() => {{\n"use strict";\nconst modules = {{}};\n{made}return modules["{entry}"];\n}})()'
    )


def _constants() -> str:
    """The game engine's numbers, from the tables that Python uses."""

    def numbers(*modules: ModuleType) -> str:
        pairs = (it for module in modules for it in vars(module).items())
        return json.dumps(
            {name: it for name, it in pairs if name.isupper() and type(it) in (int, float)}
        )

    engine = numbers(instructions, registers, layout, events, constants)
    return f"export const i = {engine};\nexport const limits = {numbers(limits)};\n"


def _source(path: str) -> str:
    return files(__package__).joinpath("js", *path.split("/")).read_text(encoding="utf-8")


def _add(path: str, bodies: dict[str, str]) -> None:
    """After those that it imports."""

    def imported(match: re.Match[str]) -> str:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(path), match[2]))
        if other not in bodies:
            _add(other, bodies)
        return f'const {match[1]} = modules["{other}"];'

    source = _constants() if path == _CONSTANTS else _source(path)
    body = _EXPORT.sub("", _IMPORT.sub(imported, source))
    bodies[path] = f"{body}return {{ {', '.join(_EXPORT.findall(source))} }};"
