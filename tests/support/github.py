"""A stand-in for GitHub's API, on loopback. A token is the list of what it may write."""

import http.server
import json
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

BOT, PERSON = {"type": "Bot"}, {"type": "User"}
RUN = {"head_repository": {"owner": {"login": "fork"}}, "head_branch": "idea", "head_sha": "abc"}
FORBIDDEN = 403, {"message": "Resource not accessible by integration"}


UNDER_WAY = (
    *("deployment_queued", "deployment_in_progress", "syncing_files", "finished_file_sync"),
    *("updating_pages", "deployment_attempt_error", "unknown_status", "not_found", "purging_cdn"),
)
FAILED = (
    "deployment_failed",
    "deployment_content_failed",
    "deployment_cancelled",
    "deployment_lost",
)
FINAL = ("succeed", *FAILED)
REFUSALS = {
    400: "Invalid deployment branch and no branch protection rules set in the environment",
    401: "Bad credentials",
    403: "You have exceeded a secondary rate limit",
    404: "Not Found",
    410: "Issues are disabled for this repo",
    422: "Validation Failed",
    429: "Too many requests",
    **dict.fromkeys((500, 502, 503, 504), "Server Error"),
}
BROKEN_REPLIES = ("dropped", "cut short", "not JSON", "empty")


@dataclass
class Deployment:
    artifact: int
    course: list
    status: str = UNDER_WAY[0]


class GitHub(http.server.HTTPServer):
    """The repository `o/r`, with pull request 7 open from the fork's branch `idea`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.comments, self.pull_head = [], RUN["head_sha"]
        self.remote, self.artifacts = None, []  # an artifact's id is its place, from 1
        self.deployed, self.served, self.pages_are_down = {}, {}, False
        # The statuses that the next deployment goes through. The last one lasts.
        self.course = [*UNDER_WAY, "succeed"]
        # By the start of a call, such as `GET /pages`: how its next few fail. See `Handler.fails`.
        self.failures = {}

    def deploy(self, artifact, version):
        if self.pages_are_down:
            return 503, {"message": "Unavailable"}
        known = ["git", "cat-file", "-e", f"{version}^{{commit}}"]
        if subprocess.run(known, cwd=self.remote, capture_output=True).returncode:
            return 404, {"message": "Not Found"}
        if running := [name for name, it in self.deployed.items() if it.status not in FINAL]:
            return 400, {
                "message": f"Deployment request failed due to in progress deployment {running[0]}."
            }
        # A second deployment of one version ends as the first did, and is never served.
        self.deployed.setdefault(version, Deployment(artifact, list(self.course)))
        return 200, {"id": version, "page_url": "https://o.example.invalid/r/"}

    def look_at(self, version):
        it = self.deployed[version]
        if it.status not in FINAL and it.course:
            it.status = it.course.pop(0)
            if it.status == "succeed":
                self.served = self.artifacts[it.artifact - 1]
        return it.status

    def commit(self, sent):
        identity = ["-c", "user.name=GitHub", "-c", "user.email=github@example.invalid"]
        command = [
            "git",
            *identity,
            "commit-tree",
            sent["tree"],
            "-p",
            *sent["parents"],
            "-m",
            sent["message"],
        ]
        made = subprocess.run(command, cwd=self.remote, capture_output=True, text=True)
        return (
            (422, {"message": made.stderr})
            if made.returncode
            else (201, {"sha": made.stdout.strip()})
        )


class Handler(http.server.BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def may_write(self, what):
        return what in self.headers["Authorization"].removeprefix("Bearer ").split(",")

    def fails(self):
        """With a status, or in one of the BROKEN_REPLIES."""
        call = f"{self.command} {self.path.removeprefix('/repos/o/r')}"
        waiting = next(
            (it for start, it in self.server.failures.items() if call.startswith(start)), []
        )
        if not waiting:
            return False
        if (how := waiting.pop(0)) in REFUSALS:
            self.reply(how, {"message": REFUSALS[how]})
        elif how != "dropped":
            body = {"cut short": b'{"sta', "not JSON": b"<html>", "empty": b"{}"}[how]
            self.send_response(200)
            self.send_header("Content-Length", "99" if how == "cut short" else str(len(body)))
            self.end_headers()
            self.wfile.write(body)
        return True

    def do_GET(self):
        if self.fails():
            return None
        url, github = urlsplit(self.path), self.server
        if url.path == "/identity":
            return self.reply(
                *((200, {"value": "ours"}) if self.may_write("id-token") else FORBIDDEN)
            )
        if (version := url.path.removeprefix("/repos/o/r/pages/deployments/")) in github.deployed:
            return self.reply(200, {"status": github.look_at(version)})
        query = {key: value for key, (value,) in parse_qs(url.query).items()}
        pull = {"number": 7, "head": {"sha": github.pull_head}}
        items = {
            "/repos/o/r/pulls": [pull] if query.get("head") == "fork:idea" else [],
            "/repos/o/r/issues/7/comments": github.comments,
        }[url.path]
        size = min(int(query["per_page"]), 100)
        return self.reply(200, items[(int(query["page"]) - 1) * size :][:size])

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        if self.fails():
            return None
        if self.path.endswith("/cancel"):
            self.server.deployed[self.path.split("/")[-2]].status = "deployment_cancelled"
            return self.reply(204, "")
        if self.path == "/repos/o/r/git/commits":
            return self.reply(
                *(self.server.commit(sent) if self.may_write("contents") else FORBIDDEN)
            )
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
