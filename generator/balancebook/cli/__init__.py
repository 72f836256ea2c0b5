"""The command line: arguments, progress, printing and exit codes.

`app` has the small commands, `site_commands` those for the handbook, and `team_commands` those for
sharing. `check`, `play` and `tune` have their own.
Heavy layers are imported inside the command that needs them, so that the others start quickly. A
DesignError from any layer is printed here, and gives exit status 2.
"""

import gc
import os
import signal

INTERRUPTED = 130


def main() -> None:
    # A library may turn Ctrl-C during its import into an error of its own. Nothing needs tidying yet.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    from balancebook.study.run.workers import collect_garbage_seldom

    collect_garbage_seldom()
    # Otherwise pydantic searches every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # Imported here, so that a helper process, which re-imports its parent's script, skips it.
    from balancebook.cli.app import run

    try:
        signal.signal(signal.SIGINT, usual)
        run()
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    finally:
        gc.freeze()  # skips the last garbage collection as Python exits
