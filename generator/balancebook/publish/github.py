"""Keep one comment on a pull request, edited in place."""

import json
import re
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from balancebook.core.errors import refuse
from balancebook.diff.formats import COMMENT_BYTES

MARKER = "<!-- balancebook diff -->"
_PAGE = 100
_NEEDED = ("GITHUB_TOKEN", "GITHUB_REPOSITORY", "GITHUB_EVENT_PATH")


class ReadOnly(Exception):
    """The token may not write, as on a pull request from a fork."""


class _Api:
    def __init__(self, environment: Mapping[str, str]) -> None:
        root = environment.get("GITHUB_API_URL", "https://api.github.com").rstrip("/")
        self.root = f"{root}/repos/{environment['GITHUB_REPOSITORY']}"
        self.token = environment["GITHUB_TOKEN"]

    def call(self, method: str, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = urllib.request.Request(self.root + path, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urllib.request.urlopen(request, timeout=30) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.code == 403 and method != "GET" and b"rate limit" not in error.read():
                raise ReadOnly from None
            raise refuse(f"GitHub answered {error.code} to {method} {path}") from None
        except (OSError, ValueError) as error:
            raise refuse(f"GitHub could not be reached: {error}") from None

    def every(self, path: str, **query: str) -> Iterator[Any]:
        for page in count(1):
            items = self.call(
                "GET", f"{path}?{urlencode({**query, 'per_page': _PAGE, 'page': page})}"
            )
            yield from items
            if len(items) < _PAGE:
                return


def _pull_request(api: _Api, event: Mapping[str, Any]) -> int | None:
    """The number comes from GitHub's own event, because a fork could forge the saved text."""
    if "pull_request" in event:
        return int(event["pull_request"]["number"])
    if "workflow_run" not in event:
        raise refuse("this event has no pull request", "run it on `pull_request` or `workflow_run`")
    run = event["workflow_run"]
    head = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
    pulls = api.every("/pulls", state="open", head=head)
    return next(
        (int(pull["number"]) for pull in pulls if pull["head"]["sha"] == run["head_sha"]), None
    )


def _sanitised(text: str) -> str:
    """Break mentions and limit the length again, because a fork may have written the text."""
    text = re.sub(r"(?i)(@|&#0*64;|&#x0*40;|&commat;)(?!\u200b)", "@\u200b", text)
    return f"{MARKER}\n{text.encode()[:COMMENT_BYTES].decode(errors='ignore')}"


def post_comment(text: str, environment: Mapping[str, str]) -> str:
    """Post or edit the comment, and return a sentence that says what was done."""
    if missing := [name for name in _NEEDED if not environment.get(name)]:
        raise refuse(f"`{missing[0]}` is not set", "this command runs in a GitHub workflow")
    api = _Api(environment)
    number = _pull_request(api, json.loads(Path(environment["GITHUB_EVENT_PATH"]).read_bytes()))
    if number is None:
        return "The pull request has closed or moved on, so nothing was posted."
    body = {"body": _sanitised(text)}
    try:
        for comment in api.every(f"/issues/{number}/comments"):
            # Anyone can type the marker, but not as a bot.
            if (comment.get("body") or "").startswith(MARKER) and (comment.get("user") or {}).get(
                "type"
            ) == "Bot":
                api.call("PATCH", f"/issues/comments/{int(comment['id'])}", body)
                return "Edited the comment."
        api.call("POST", f"/issues/{number}/comments", body)
    except ReadOnly:
        return "The token is read-only, so nothing was posted. The job summary has the diff."
    return "Posted a comment."
