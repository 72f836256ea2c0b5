"""A stand-in for GitHub's API, on loopback. A token is the list of what it may write."""

import http.server
import json
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, urlsplit

BOT, PERSON = {"type": "Bot"}, {"type": "User"}
RUN = {"head_repository": {"owner": {"login": "fork"}}, "head_branch": "idea", "head_sha": "abc"}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}


class GitHub(http.server.HTTPServer):
    """The repository `o/r`, with pull request 7 open from the fork's branch `idea`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.pull_head = [], RUN["head_sha"]
        self.remote, self.artifacts = None, []  # an artifact's id is its place, from 1
        self.deployed, self.served, self.pages_are_down = set(), {}, False

    def deploy(self, artifact, version):
        if self.pages_are_down:
            return 503, {"message": "Unavailable"}
        known = ["git", "cat-file", "-e", f"{version}^{{commit}}"]
        if subprocess.run(known, cwd=self.remote, capture_output=True).returncode:
            return 404, {"message": "Not Found"}
        # A second deployment of one version succeeds, and is never served.
        if version not in self.deployed:
            self.served = self.artifacts[artifact - 1]
        self.deployed.add(version)
        return 200, {"id": version, "page_url": "https://o.example.invalid/r/"}


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def may_write(self, what):
        return what in self.headers["Authorization"].removeprefix("Bearer ").split(",")

    def do_GET(self):
        url, github = urlsplit(self.path), self.server
        if url.path == "/identity":
            return self.reply(
                *((200, {"value": "ours"}) if self.may_write("id-token") else FORBIDDEN)
            )
        if url.path.removeprefix("/repos/o/r/pages/deployments/") in github.deployed:
            return self.reply(200, {"status": "succeed"})
        query = {key: value for key, (value,) in parse_qs(url.query).items()}
        pull = {"number": 7, "head": {"sha": github.pull_head}}
        items = {
            "/repos/o/r/pulls": [pull] if query.get("head") == "fork:idea" else [],
            "/repos/o/r/issues/7/comments": github.comments,
        }[url.path]
        size = min(int(query["per_page"]), 100)
        return self.reply(200, items[(int(query["page"]) - 1) * size :][:size])

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/repos/o/r/pages/deployments":
            if not self.may_write("pages") or sent["oidc_token"] != "ours":
                return self.reply(*FORBIDDEN)
            return self.reply(*self.server.deploy(sent["artifact_id"], sent["pages_build_version"]))
        comments = self.server.comments
        if not self.may_write("pull-requests"):
            return self.reply(*FORBIDDEN)
        if len(sent["body"]) > 65_536:
            return self.reply(422, {"message": "Body is too long"})
        if self.command == "POST" and self.path == "/repos/o/r/issues/7/comments":
            comments.append({"id": len(comments), "user": BOT, "body": sent["body"]})
        else:
            comments[int(self.path.removeprefix("/repos/o/r/issues/comments/"))]["body"] = sent[
                "body"
            ]
        return self.reply(200, {})

    do_PATCH = do_POST


@contextmanager
def running():
    with GitHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()
