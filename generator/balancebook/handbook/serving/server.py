"""Serve the built handbook on loopback.

MkDocs' own server cannot show a mistake, reload a missing page, or watch a file that is not there yet.
"""

import errno
import json
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path
from typing import Any

from balancebook.core.errors import refuse

_LOOPBACK = "127.0.0.1"
_STATUS = "/.status"
_NO_PAGE = (
    b'<!doctype html><html lang="en"><meta charset="utf-8"><title>No page here yet</title><body>'
    b'<p>There is no page here. It will appear if you make one. <a href="/">All games</a></p></body></html>'
)


@dataclass
class Status:
    """What each open page asks for, twice a second."""

    build: str = ""  # changes whenever the site does
    mistakes: Sequence[str] = field(default_factory=list)
    working: str = ""  # on what, and for how long


class _Server(ThreadingHTTPServer):
    # On Windows, this would let a second server take a port that is in use.
    allow_reuse_address = sys.platform != "win32"


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, status: Status, *arguments: Any, directory: str) -> None:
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
        script = (
            files("balancebook.handbook.serving").joinpath("live.js").read_text(encoding="utf-8")
        )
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


@contextmanager
def serving(folder: Path, status: Status, port: int) -> Iterator[str]:
    """Gives the address."""
    try:
        server = _Server((_LOOPBACK, port), partial(_Handler, status, directory=str(folder)))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        raise refuse(f"port {port} is in use", "choose another with `--port`") from None
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{_LOOPBACK}:{server.server_port}/"
