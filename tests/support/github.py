"""A stand-in for GitHub's API."""

import http.server
import json
from urllib.parse import parse_qs, urlsplit

BOT, PERSON = {"type": "Bot"}, {"type": "User"}
RUN = {"head_repository": {"owner": {"login": "fork"}}, "head_branch": "idea", "head_sha": "abc"}


class StandIn(http.server.BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self):
        url = urlsplit(self.path)
        query = {key: value for key, (value,) in parse_qs(url.query).items()}
        pulls = [{"number": 7, "head": {"sha": "abc"}}] if query.get("head") == "fork:idea" else []
        items = {"/repos/o/r/pulls": pulls, "/repos/o/r/issues/7/comments": self.server.comments}[
            url.path
        ]
        size = min(int(query["per_page"]), 100)
        self.reply(200, items[(int(query["page"]) - 1) * size :][:size])

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        comments = self.server.comments
        if self.headers["Authorization"] != "Bearer writer":
            return self.reply(403, {"message": "Resource not accessible by integration"})
        if self.command == "POST" and self.path == "/repos/o/r/issues/7/comments":
            comments.append({"id": len(comments), "user": BOT, "body": body})
        else:
            comments[int(self.path.removeprefix("/repos/o/r/issues/comments/"))]["body"] = body
        return self.reply(200, {})

    do_PATCH = do_POST
