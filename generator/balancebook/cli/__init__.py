"""Arguments, progress and exit codes."""


def main() -> None:
    # Imported here, so that a helper process, which re-imports its parent's script, skips it.
    from balancebook.cli.app import run

    run()
