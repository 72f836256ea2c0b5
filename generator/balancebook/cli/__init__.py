"""Arguments, progress and exit codes."""

import gc
import os

from balancebook.study.run.workers import collect_garbage_seldom


def main() -> None:
    collect_garbage_seldom()
    # Otherwise pydantic searches every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Imported here, so that a helper process, which re-imports its parent's script, skips it.
    from balancebook.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # spares a last search for garbage as Python exits
