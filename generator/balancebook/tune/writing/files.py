"""Replace several files as one step."""

import os
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from balancebook.study.run.cache import staged


def replace_all(files: Mapping[Path, bytes], scratch: Path | None) -> None:
    """After an error or Ctrl-C, either every file has its new bytes or none has."""
    with ExitStack() as stack:
        # The old bytes are staged too, so that undoing needs no room on the disk.
        old = dict[Path, Path]()
        new = dict[Path, Path]()
        for link, data in files.items():
            path = link.resolve()
            mode = path.stat().st_mode
            old[path] = stack.enter_context(staged(path, path.read_bytes(), mode, scratch))
            new[path] = stack.enter_context(staged(path, data, mode, scratch))
        with _without_interrupts():
            try:
                for path, temporary in new.items():
                    os.replace(temporary, path)
            except BaseException:
                for path, temporary in new.items():
                    if not temporary.exists():
                        os.replace(old[path], path)
                raise


@contextmanager
def _without_interrupts() -> Iterator[None]:
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
