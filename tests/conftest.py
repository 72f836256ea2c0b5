import functools
import http.server
import importlib.util
import json
import os
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from balancebook.cli.app import run

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def unavailable(reason):
    """Skip, except in CI, where everything has to run."""
    if os.environ.get("BALANCEBOOK_REQUIRE_ALL"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """One cache for most tests, so that the chart scripts are bundled only once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALANCEBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Designer:
    """Someone with a folder of designs and a terminal."""

    def __init__(self, root, capsys):
        self.root, self.capsys = root, capsys

    def write(self, content, name="designs/game.toml"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def run(self, *arguments):
        with pytest.raises(SystemExit) as stopped:
            run([str(argument) for argument in arguments])
        return Done(stopped.value.code, *self.capsys.readouterr())

    def figures(self, design, *arguments):
        done = self.run("eval", self.write(design), *arguments, "--json")
        assert done.status == 0, done.err
        return done.json

    def exact(self, design, *arguments):
        return [figure["exact"] for figure in self.figures(design, *arguments)]

    def checked(self, design):
        self.write(design)
        done = self.run("check", "--json")
        assert done.status in (0, 1), done.err
        return done.json["games"][0]

    def findings(self, design):
        return " ".join(finding["text"] for finding in self.checked(design)["findings"])

    def errors(self, design):
        self.write(design)
        done = self.run("check")
        assert (done.status, done.out) == (2, ""), done.err
        return [line[7:] for line in done.err.splitlines() if line.startswith("error: ")]

    def build(self, *arguments):
        done = self.run("build", *arguments)
        assert done.status == 0, done.err
        return done

    def git(self, *arguments, folder=None):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder or self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self):
        if not (self.root / ".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-m", "Edit")

    def snapshot(self, *folders):
        files = (file for folder in folders for file in (self.root / folder).rglob("*"))
        return {file.relative_to(self.root): file.read_bytes() for file in files if file.is_file()}


@pytest.fixture
def designer(tmp_path, monkeypatch, capsys):
    root = tmp_path / "mon jeu é"
    root.mkdir()
    monkeypatch.chdir(root)
    return Designer(root, capsys)


@pytest.fixture(scope="session")
def gambit():
    if not importlib.util.find_spec("pygambit"):
        unavailable("pygambit is not installed; it is in the `peers` extra, and needs a compiler")
    return importlib.import_module("pygambit")


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    program = os.environ.get("BALANCEBOOK_BROWSER") or next(
        filter(None, map(shutil.which, names)), ""
    )
    if not program:
        unavailable("no Chromium on PATH; set BALANCEBOOK_BROWSER to run the browser tests")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()


class _QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def host():
    """Serve a folder on loopback, and give its address."""
    servers = []

    def serve(folder):
        handler = functools.partial(_QuietHandler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()
