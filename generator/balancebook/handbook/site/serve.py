"""Serve the built handbook on loopback, and rebuild it when its sources change.

MkDocs' own server cannot show a mistake, reload a missing page, or watch a file that is not there yet.
"""

import errno
import json
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import uuid4

from balancebook.core.errors import refuse
from balancebook.handbook.site.build import OUTPUT, SOURCE
from balancebook.handbook.site.folders import files_in, listed_in
from balancebook.handbook.site.mkdocs_run import CONFIG
from balancebook.study.files.project import DESIGNS, Project

_LOOPBACK = "127.0.0.1"
_STATUS = "/.status"
_SECONDS_BETWEEN_LOOKS = 0.3
_NO_PAGE = (
    b'<!doctype html><html lang="en"><meta charset="utf-8"><title>No page here yet</title><body>'
    b'<p>There is no page here. It will appear if you make one. <a href="/">All games</a></p></body></html>'
)


@dataclass(frozen=True)
class Attempt:
    """One build."""

    mistakes: Sequence[str]
    is_built: bool
    read: Sequence[Path]  # the data files that it read, or wanted to


@dataclass
class _BuildStatus:
    build: str = ""  # changes whenever the site does
    mistakes: Sequence[str] = ()


class _Server(ThreadingHTTPServer):
    # On Windows, this would let a second server take a port that is in use.
    allow_reuse_address = sys.platform != "win32"


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, status: _BuildStatus, *arguments: Any, directory: str) -> None:
        self.status = status
        super().__init__(*arguments, directory=directory)

    def log_message(self, *_: Any) -> None:
        pass

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def do_GET(self) -> None:
        address = self.path.partition("?")[0]
        path = Path(self.translate_path(self.path))
        path = path / "index.html" if address.endswith("/") else path
        if address == _STATUS:
            self._send(json.dumps(vars(self.status)).encode(), "application/json")
        elif path.suffix == ".html" or not (path.suffix or path.exists()):
            self._send_page(path)
        else:
            super().do_GET()

    def _send_page(self, path: Path) -> None:
        script = files("balancebook.handbook.site").joinpath("live.js").read_text(encoding="utf-8")
        tag = f'<script data-build="{self.status.build}" data-status="{_STATUS}">{script}</script>'
        try:
            page = path.read_bytes()
            code = HTTPStatus.OK
        except (OSError, ValueError):
            page = _NO_PAGE
            code = HTTPStatus.NOT_FOUND
        self._send(page + tag.encode(), "text/html; charset=utf-8", code)

    def _send(self, body: bytes, content_type: str, code: HTTPStatus = HTTPStatus.OK) -> None:
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def _stamps(project: Project, others: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    """When each source was last written, and its size. The generated pages are not sources."""
    site = project.root / SOURCE
    generated = listed_in(site)
    paths = [project.root / CONFIG]
    paths += [
        site / it
        for it in files_in(site, follow_links=True)
        if it not in generated and it[0] != "."
    ]
    for path in (project.root / DESIGNS, *others):
        paths += [path / it for it in files_in(path, follow_links=True)] or [path]
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path] = (stat := path.stat()).st_mtime_ns, stat.st_size
    return found


def serve_live(
    project: Project,
    named: Sequence[Path],
    rebuild: Callable[[], Attempt],
    port: int,
    announce: Callable[[str], None],
) -> None:
    status = _BuildStatus()
    read = list(named)
    try:
        server = _Server(
            (_LOOPBACK, port), partial(_Handler, status, directory=str(project.root / OUTPUT))
        )
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise refuse(f"port {port} is in use", "choose another with `--port`") from None

    def build() -> dict[Path, tuple[int, int]]:
        """Gives the sources as they were beforehand, so that an edit during the build is noticed."""
        before = _stamps(project, read)
        attempt = rebuild()
        # A file that is new here is not in `before`, so one more build follows.
        read.extend(set(attempt.read) - set(read))
        status.mistakes = attempt.mistakes
        if attempt.is_built:
            status.build = uuid4().hex
        return before

    with server, suppress(KeyboardInterrupt):
        seen = build()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        announce(f"http://{_LOOPBACK}:{server.server_port}/")
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            if _stamps(project, read) != seen:
                seen = build()
