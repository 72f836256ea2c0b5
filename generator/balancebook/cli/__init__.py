"""Arguments, progress and exit codes."""

import gc

from balancebook.study.workers import collect_garbage_seldom


def main() -> None:
    collect_garbage_seldom()
    # Imported here, so that a helper process, which re-imports its parent's script, skips it.
    from balancebook.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # spares a last search for garbage as Python exits
