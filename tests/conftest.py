import functools
import http.server
import importlib.util
import json
import os
import shutil
import threading

import pytest
from hypothesis import HealthCheck, settings

from support import unavailable
from support.designer import Designer
from support.github import RUN, running

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """One cache for most tests, so that the chart scripts are bundled only once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BALANCEBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        # `init` asks a source's address for its commit, and no test may leave this machine.
        patch.setenv("GIT_ALLOW_PROTOCOL", "file")
        yield


@pytest.fixture
def designer(tmp_path, monkeypatch, capsys):
    root = tmp_path / "mon jeu é"
    root.mkdir()
    monkeypatch.chdir(root)
    return Designer(root, capsys)


@pytest.fixture
def hasty_learners(monkeypatch, tmp_path_factory):
    """For tests in which it does not matter how well they play. It holds only in this process."""
    from balancebook.engines.games.league import learners, losses

    # Other tests must not be given their results.
    monkeypatch.setenv("BALANCEBOOK_CACHE", str(tmp_path_factory.getbasetemp() / "hasty cache"))
    monkeypatch.setattr(learners, "OPERATIONS", 30_000_000)
    monkeypatch.setattr(losses, "_LEAST_EFFORT", 100_000_000)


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
        self.server.on_request(getattr(self, "path", ""))


@pytest.fixture
def host():
    """Serve a folder on loopback, and give its address."""
    servers = []

    def serve(folder, on_request=lambda path: None):
        handler = functools.partial(_QuietHandler, directory=folder)
        servers.append(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        servers[-1].on_request = on_request
        threading.Thread(target=servers[-1].serve_forever, args=(0.05,), daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}/"

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def github():
    with running() as server:
        yield server


@pytest.fixture
def comments(designer, github, monkeypatch):
    """The comments on a pull request, as a workflow finds them."""
    event = designer.write(json.dumps({"workflow_run": RUN}), "event.json")
    variables = {"TOKEN": "pull-requests", "REPOSITORY": "o/r", "EVENT_PATH": str(event)}
    for name, value in {**variables, "API_URL": github.address}.items():
        monkeypatch.setenv(f"GITHUB_{name}", value)
    monkeypatch.setenv("no_proxy", "*")
    return github.comments


@pytest.fixture
def remote(designer, tmp_path, monkeypatch):
    # Like a workflow's machine, this one has no git identity.
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "no config"))
    designer.git("init", "--bare", "-b", "main", tmp_path / "remote.git")
    designer.git("init", "-b", "main")
    designer.git("remote", "add", "origin", tmp_path / "remote.git")
    return tmp_path / "remote.git"
