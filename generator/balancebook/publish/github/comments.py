"""Keep one comment on a pull request, edited in place."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from balancebook.core.errors import refuse
from balancebook.diff.formats import COMMENT_BYTES
from balancebook.publish.github.api import Api, Refusal, required

MARKER = "<!-- balancebook diff -->"
_NO_DIFF = (
    "## ⚠️ Balance: there is no diff for the latest commit.\n\n"
    "The Balance workflow failed before it could compare the designs, and any earlier diff is out of date. "
    "Its log says why."
)


def _pull_request(api: Api, event: Mapping[str, Any]) -> int | None:
    """The number comes from GitHub's own event, because a fork could forge the saved text."""
    if "pull_request" in event:
        return int(event["pull_request"]["number"])
    if "workflow_run" not in event:
        raise refuse("this event has no pull request", "run it on `pull_request` or `workflow_run`")
    run = event["workflow_run"]
    # For a fork, the event's own list of pull requests is empty. A deleted fork has no repository.
    if not run.get("head_repository"):
        return None
    head = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
    pulls = api.every("/pulls", state="open", head=head)
    return next(
        (int(pull["number"]) for pull in pulls if pull["head"]["sha"] == run["head_sha"]), None
    )


def _sanitised(text: str) -> str:
    """Break mentions and limit the length again, because a fork may have written the text."""
    text = re.sub(r"(?i)(@|&#0*64;|&#x0*40;|&commat;)(?!\u200b)", "@\u200b", text)
    return f"{MARKER}\n{text.encode()[:COMMENT_BYTES].decode(errors='ignore')}"


def post_comment(text: str | None, environment: Mapping[str, str]) -> str:
    """Post or edit the comment, and say what was done. With no text, it says that there is no diff."""
    api = Api(environment)
    event = Path(required(environment, "GITHUB_EVENT_PATH"))
    number = _pull_request(api, json.loads(event.read_bytes()))
    if number is None:
        return "The pull request has closed or moved on, so nothing was posted."
    body = {"body": _sanitised(_NO_DIFF if text is None else text)}
    try:
        for comment in api.every(f"/issues/{number}/comments"):
            # Anyone can type the marker, but not as a bot.
            if (comment.get("body") or "").startswith(MARKER) and (comment.get("user") or {}).get(
                "type"
            ) == "Bot":
                api.call("PATCH", f"/issues/comments/{int(comment['id'])}", body)
                return "Edited the comment."
        api.call("POST", f"/issues/{number}/comments", body)
    except Refusal as refusal:
        if not refusal.is_forbidden:
            raise
        return "The token is read-only, so nothing was posted. The job summary has the diff."
    return "Posted a comment."
