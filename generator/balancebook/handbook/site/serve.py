"""Serve the built handbook on loopback, and rebuild it when its sources change."""

import errno
import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from balancebook.core.errors import refuse
from balancebook.handbook.site.build import OUTPUT, SOURCE
from balancebook.handbook.site.mkdocs_run import CONFIG
from balancebook.study.load.project import DESIGNS, Project

_LOOPBACK = "127.0.0.1"


def serve_live(
    project: Project,
    also_watch: Iterable[Path],
    rebuild: Callable[[], Iterable[Path]],
    port: int,
    announce: Callable[[str], None],
) -> None:
    """`rebuild` returns the data files that it read, which are then watched too."""

    class Server(LiveReloadServer):
        def server_activate(self) -> None:
            super().server_activate()
            announce(f"http://{_LOOPBACK}:{self.server_port}/")

    def watch(paths: Iterable[Path]) -> None:
        for path in filter(Path.exists, paths):
            server.watch(str(path))

    # The server logs each missing favicon, which is no concern of a designer's.
    logging.getLogger("mkdocs.livereload").setLevel(logging.ERROR)
    server = Server(lambda: watch(rebuild()), _LOOPBACK, port, str(project.root / OUTPUT))
    watch([*(project.root / name for name in (DESIGNS, SOURCE, CONFIG)), *also_watch])
    try:
        server.serve()  # type: ignore[no-untyped-call]
    except KeyboardInterrupt:
        pass
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise refuse(f"port {port} is in use", "choose another with `--port`") from None
    finally:
        server.shutdown()
